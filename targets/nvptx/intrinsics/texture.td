// Textures.

// The coordinates of an image: an index if it is an array, and then one for each of `dimensions`.
class Geometry<string name, int dimensions, bit isArray = false> {
  string Name = "." # name # !if(isArray, ".array", "");
  string Qualifier = "." # !if(isArray, "a", "") # name;
  int Dimensions = dimensions;
  int Indices = isArray;
  int Count = !add(dimensions, Indices);
  bit IsCube = !eq(name, "cube");
}
defvar SurfaceGeometries = [Geometry<"1d", 1>, Geometry<"1d", 1, true>, Geometry<"2d", 2>, Geometry<"2d", 2, true>,
                            Geometry<"3d", 3>];
defvar TextureGeometries = !listconcat(SurfaceGeometries, [Geometry<"cube", 3>, Geometry<"cube", 3, true>]);

// PTX has no vectors of three, so the last is repeated.
class Position<int count, int first> {
  string Text = "{" # !interleave(!foreach(n, !if(!eq(count, 3), [0, 1, 2, 2], !range(count)),
                                           "${a" # !add(first, n) # ":reg}"), ", ") # "}";
}

// This prints nothing. It raises the version to the first in which registers can hold a texture and its sampler.
def : Qualifier<"indirect", [Case<[Needs<30, 43>], "">]>;

// A sampler is part of its texture, or else an operand of its own.
class Sampling<string name, int handles, string text> {
  string Name = name;
  int Handles = handles;
  string Text = text;
}
defvar Samplings = [Sampling<".unified", 1, "${a0:address}">,
                    Sampling<"", 2, "${a0:address}, ${a1:address}${indirect}">];

// `more` counts the floats that follow the coordinates, and `rest` is their text.
class TextureFetch<string name, string mnemonic, Sampling sampling, Geometry geometry, string texel, string coordinate,
                   list<Condition> when = [], int more = 0, string rest = "">
    : Nvvm<name # ".v4" # texel # "." # coordinate, !listsplat(!if(!eq(texel, "f32"), f32, i32), 4),
           !listconcat(!listsplat(i64, sampling.Handles), !listsplat(i32, geometry.Indices),
                       !listsplat(!if(!eq(coordinate, "f32"), f32, i32), geometry.Dimensions), !listsplat(f32, more)),
           mnemonic # geometry.Qualifier # ".v4." # texel # "." # coordinate # " " # ResultVector<4>.Text
           # ", [" # sampling.Text # ", " # Position<geometry.Count, sampling.Handles>.Text # "]" # rest,
           ReadsMemory, when>;

foreach sampling = Samplings in
  foreach texel = ["f32", "s32", "u32"] in {
    foreach geometry = TextureGeometries in {
      defvar name = "tex" # sampling.Name # geometry.Name;
      defvar after = !add(sampling.Handles, geometry.Count);
      defvar n = geometry.Dimensions;

      foreach coordinate = !if(geometry.IsCube, ["f32"], ["f32", "s32"]) in
        def : TextureFetch<name, "tex", sampling, geometry, texel, coordinate>;
      def : TextureFetch<name # ".level", "tex.level", sampling, geometry, texel, "f32", [], 1,
                         ", ${a" # after # ":reg}">;
      if !or(!not(geometry.IsCube), !eq(sampling.Handles, 1)) then
        def : TextureFetch<name # ".grad", "tex.grad", sampling, geometry, texel, "f32",
                           !if(geometry.IsCube, [Needs<20, 43>], []), !mul(2, n),
                           ", " # Position<n, after>.Text # ", " # Position<n, !add(after, n)>.Text>;
    }

    foreach component = [".r", ".g", ".b", ".a"] in
      def : TextureFetch<"tld4" # sampling.Name # component # ".2d", "tld4" # component, sampling, Geometry<"2d", 2>,
                         texel, "f32">;
  }

class ImageQuery<string instruction, string query, list<Condition> when = []>
    : Nvvm<instruction # "." # !subst("_", ".", query), [i32], [i64],
           instruction # "." # query # ".b32 $d, [$a0]", MayTrap, when>;

foreach instruction = ["txq", "suq"] in {
  foreach query = ["width", "height", "depth", "channel_data_type", "channel_order"] in
    def : ImageQuery<instruction, query>;
  def : ImageQuery<instruction, "array_size", [Needs<20, 41>]>;
}
def : ImageQuery<"txq", "num_mipmap_levels", [Needs<20, 41>]>;
def : ImageQuery<"txq", "num_samples", [Needs<30, 41>]>;
