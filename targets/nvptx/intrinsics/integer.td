// Integer arithmetic, logic and shifts.

// An integer type by the letters that C gives it.
class CInteger<string letters, Int type, string sign> {
  string Letters = letters;
  Int Type = type;
  string Sign = sign;
  string Suffix = "." # sign # type.Width;
}
defvar CWords = [CInteger<"i", i32, "s">, CInteger<"ui", i32, "u">];
defvar CLongs = [CInteger<"ll", i64, "s">, CInteger<"ull", i64, "u">];
defvar CIntegers = !listconcat([CInteger<"s", i16, "s">, CInteger<"us", i16, "u">], CWords, CLongs);

foreach c = CIntegers in {
  def : NvvmExpand<"mulhi." # c.Letters, [c.Type], [c.Type, c.Type], (!cast<Operation>(c.Sign # "mul_high") $a0, $a1)>;
  def : Function<"sad." # c.Letters, c.Type, 3, "sad" # c.Suffix>;
}
foreach c = CWords in
  def : Function<"mul24." # c.Letters, i32, 2, "mul24.lo" # c.Suffix>;

foreach sign = ["s", "u"] in
  foreach t = [i32, i64] in
    foreach asShift = [0, 1] in
      def : Nvvm<"flo." # sign, [i32], [t, Switch<asShift>],
                 "bfind" # !if(asShift, ".shiftamt", "") # "." # sign # t.Width # " $d, $a0", Pure>;

def : Function<"fns", i32, 3, "fns.b32", [Needs<30, 60>]>;

foreach mode = [".clamp", ".wrap"] in {
  def : Function<"bmsk" # mode, i32, 2, "bmsk" # mode # ".b32", [Needs<70, 76>]>;
  def : Function<"sext" # mode, i32, 2, "szext" # mode # ".s32", [Needs<70, 76>]>;
  def : Function<"zext" # mode, i32, 2, "szext" # mode # ".u32", [Needs<70, 76>]>;
}

foreach a = [".s", ".u"] in
  foreach b = [".s", ".u"] in {
    defvar types = a # "32" # b # "32";
    def : Function<"idp4a" # a # b, i32, 3, "dp4a" # types, [Needs<61, 50>]>;
    foreach high = [0, 1] in
      def : Nvvm<"idp2a" # a # b, [i32], [i32, i32, Switch<high>, i32],
                 "dp2a" # !if(high, ".hi", ".lo") # types # " $d, $a0, $a1, $a3", Pure, [Needs<61, 50>]>;
  }

foreach direction = ["l", "r"] in
  def : Nvvm<"fsh" # direction # ".clamp", [i32], [i32, i32, i32],
             "shf." # direction # ".clamp.b32 $d, $a1, $a0, $a2", Pure, [Needs<32>]>;

foreach mode = ["", ".f4e", ".b4e"] in
  def : Function<"prmt" # mode, i32, 3, "prmt.b32" # mode>;
foreach mode = [".rc8", ".ecl", ".ecr", ".rc16"] in
  def : Nvvm<"prmt" # mode, [i32], [i32, i32], "prmt.b32" # mode # " $d, $a0, 0, $a1", Pure>;
