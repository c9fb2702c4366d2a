// When a rule applies: on which processors, and to queries with which traits.

class Condition;

//===--- Traits ---===//

// Traits that exclude each other. The first is the default.
class Dimension;

class Trait : Condition {
  // The steps of an expansion take it over from the query.
  bit Inherited = false;
  bit SurvivesWidening = true;
  // It is a promise, and breaking it gives poison.
  bit MakesPoison = false;
}
class Flag : Trait;
class Choice<Dimension dimension> : Trait {
  Dimension Of = dimension;
  let Inherited = true;
}

class Without<Flag flag> : Condition { Flag Of = flag; }
class Among<list<Choice> choices> : Condition { list<Choice> Choices = choices; }

def Alignment : Dimension;
// An access is known to be aligned to this many bytes and no more. The default is the most.
class Aligned<int bytes> : Choice<Alignment> { int Bytes = bytes; }
foreach bytes = [32, 16, 8, 4, 2, 1] in
  def align # bytes : Aligned<bytes>;

class AlignedTo<int bytes>
    : Among<!filter(choice, [align1, align2, align4, align8, align16, align32], !ge(choice.Bytes, bytes))>;

//===--- Processors ---===//

// A version is written as ten times itself: 78 is 7.8. A target need have none.
class Version<int number> { int Number = number; }

class Processor<int number, int firstVersion = 0, string variant = ""> {
  int Number = number;
  int FirstVersion = firstVersion;
  // "f" has the features of its family, and "a" also those of this one processor.
  string Variant = variant;
}

class Feature : Condition;
class Needs<int processor, int version = 0> : Feature {
  int Number = processor;
  int FirstVersion = version;
}
class OnlyOn<list<Processor> processors, int version = 0> : Feature {
  list<Processor> Processors = processors;
  int FirstVersion = version;
}
// The `a` and `f` variants of these processors, and of later ones of the same family (the same tens).
class InFamily<list<int> processors, int version = 0> : Feature {
  list<int> Numbers = processors;
  int FirstVersion = version;
}
class Lacking<Feature feature> : Feature { Feature Of = feature; }
class Either<list<Feature> features> : Feature { list<Feature> Features = features; }
// A feature that the back end asks about by its record's name.
class Capability<Feature feature> : Either<[feature]>;
