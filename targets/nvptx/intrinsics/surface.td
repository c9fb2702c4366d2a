// Surfaces.

// What one access moves. A byte travels in a 16-bit register.
class Texel<int count, int width> {
  string Name = "." # !if(!eq(count, 1), "", "v" # count) # "i" # width;
  string Qualifiers = !if(!eq(count, 1), "", ".v" # count) # ".b" # width;
  int Count = count;
  list<ValueType> Registers = !listsplat(!cast<Int>("i" # !if(!eq(width, 8), 16, width)), count);
}

class SurfaceAddress<Geometry geometry> {
  list<ValueType> Operands = !listconcat([i64], !listsplat(i32, geometry.Count));
  string Text = "[${a0:address}, " # Position<geometry.Count, 1>.Text # "]";
}

class SurfaceStore<string format, Geometry geometry, Texel texel, string outOfRange, list<Condition> when = []>
    : Nvvm<"sust" # format # geometry.Name # texel.Name # outOfRange, [],
           !listconcat(SurfaceAddress<geometry>.Operands, texel.Registers),
           "sust" # format # geometry.Qualifier # texel.Qualifiers # outOfRange # " " # SurfaceAddress<geometry>.Text
           # ", " # Position<texel.Count, !add(1, geometry.Count)>.Text, WritesMemory, when>;

foreach geometry = SurfaceGeometries in
  foreach count = [1, 2, 4] in {
    foreach width = !filter(width, [8, 16, 32, 64], !le(!mul(count, width), 128)) in
      foreach outOfRange = [".trap", ".clamp", ".zero"] in {
        defvar texel = Texel<count, width>;
        defvar address = SurfaceAddress<geometry>;
        def : Nvvm<"suld" # geometry.Name # texel.Name # outOfRange, texel.Registers, address.Operands,
                   "suld.b" # geometry.Qualifier # texel.Qualifiers # outOfRange # " " # ResultVector<count>.Text
                   # ", " # address.Text, ReadsMemory>;
        def : SurfaceStore<".b", geometry, texel, outOfRange>;
      }
    def : SurfaceStore<".p", geometry, Texel<count, 32>, ".trap", !if(geometry.Indices, [Needs<30, 41>], [])>;
  }
