// How the threads of a warp hold a matrix.

class MatrixElement<string name, int width, ValueType register = i32> {
  string Suffix = "." # name;
  int Width = width;
  ValueType Register = register;
}

def e_f16 : MatrixElement<"f16", 16, v2f16>;
def e_f32 : MatrixElement<"f32", 32, f32>;
def e_f64 : MatrixElement<"f64", 64, f64>;
def e_bf16 : MatrixElement<"bf16", 16>;
def e_b1 : MatrixElement<"b1", 1>;
foreach name = ["tf32", "s32"] in def e_ # name : MatrixElement<name, 32>;
foreach name = ["s4", "u4"] in def e_ # name : MatrixElement<name, 4>;
// The floats of 6 and 4 bits are padded to bytes.
foreach name = ["s8", "u8", "e4m3", "e5m2", "e3m2", "e2m3", "e2m1"] in def e_ # name : MatrixElement<name, 8>;

class Shape<int m, int n, int k> {
  int M = m;
  int N = n;
  int K = k;
  string Suffix = ".m" # m # "n" # n # "k" # k;
}

// One thread's share of a matrix of `elements` elements.
class Fragment<MatrixElement element, int elements> {
  string Suffix = element.Suffix;
  int Count = !div(!mul(elements, element.Width), !mul(32, !if(!eq(element.Width, 64), 64, 32)));
  list<ValueType> Registers = !listsplat(element.Register, Count);
}
class Accumulator<Shape shape, MatrixElement element> : Fragment<element, !mul(shape.M, shape.N)>;

// d = a * b + c. `more` are further operands, and `rest` is their text.
class MatrixProduct<string name, string mnemonic, Fragment d, Fragment a, Fragment b, Fragment c, list<Condition> when,
                    list<OperandPattern> more = [], string rest = "">
    : Nvvm<name, d.Registers, !listconcat(a.Registers, b.Registers, c.Registers, more),
           mnemonic # " " # ResultVector<d.Count>.Text # ", " # SourceVector<a.Count>.Text # ", "
           # SourceVector<b.Count, a.Count>.Text # ", " # SourceVector<c.Count, !add(a.Count, b.Count)>.Text # rest,
           JoinsThreads, when>;

defvar Layouts = [".row", ".col"];
defvar LayoutPairs = [".row.row", ".row.col", ".col.row", ".col.col"];
