class Dimension;

// One of this unit is `Numerator / Denominator` of the dimension's base unit.
class Unit<Dimension dimension, string symbol, int numerator, int denominator = 1> {
  Dimension Measures = dimension;
  string Symbol = symbol;
  int Numerator = numerator;
  int Denominator = denominator;

  assert !and(!gt(Numerator, 0), !gt(Denominator, 0)), "the size of " # NAME # " must be positive";
}

class Multiple<string symbol, int count, Unit of>
    : Unit<of.Measures, symbol, !mul(count, of.Numerator), of.Denominator>;

class Prefix<string symbol, int numerator, int denominator = 1> {
  string Symbol = symbol;
  int Numerator = numerator;
  int Denominator = denominator;
}

def Kilo : Prefix<"k", 1000>;
def Centi : Prefix<"c", 1, 100>;
def Milli : Prefix<"m", 1, 1000>;

// A base unit, and one more for each prefix: Metre, Kilometre, ...
multiclass Metric<Dimension dimension, string symbol, list<Prefix> prefixes> {
  def NAME : Unit<dimension, symbol, 1>;
  foreach prefix = prefixes in
    def prefix # !tolower(NAME) : Unit<dimension, prefix.Symbol # symbol, prefix.Numerator, prefix.Denominator>;
}
