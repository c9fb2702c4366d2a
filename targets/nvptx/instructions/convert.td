// Conversion instructions.

class Convert<Operation op, TypeSet to, TypeSet from, string mnemonic, list<Condition> when = []>
    : Instruction<(op to, from:$a), mnemonic # " $d, ${a:reg}", when>;

foreach wide = [i32, i64] in
  foreach narrow = !filter(t, [i16, i32], !lt(t.Width, wide.Width)) in {
    def : Convert<zext, wide, narrow, "cvt.u" # wide.Width # ".u" # narrow.Width>;
    def : Convert<anyext, wide, narrow, "cvt.u" # wide.Width # ".u" # narrow.Width>;
    def : Convert<sext, wide, narrow, "cvt.s" # wide.Width # ".s" # narrow.Width>;
    def : Convert<trunc, narrow, wide, "cvt.u" # narrow.Width # ".u" # wide.Width>;
  }

def : Instruction<(trunc i16, (select i32, $c, 1, 0)), "selp.b16 $d, 1, 0, $c">;
def : Instruction<(ashr_by (shl_by i32:$a, 24), 24), "cvt.s32.s8 $d, ${a:reg}">;

def : Convert<fpext, f32, f16, "cvt.f32.f16">;
def : Convert<fpext, f32, bf16, "cvt.f32.bf16", [Hopper]>;
def : Convert<fpext, f64, f16, "cvt.f64.f16">;
def : Convert<fpext, f64, f32, "cvt${ftz}.f64.f32">;
def : Convert<fptrunc, f16, f32, "cvt.rn.f16.f32">;
def : Convert<fptrunc, f16, f64, "cvt.rn.f16.f64">;
def : Convert<fptrunc, bf16, f32, "cvt.rn.bf16.f32", [Ampere]>;
def : Convert<fptrunc, bf16, f64, "cvt.rn.bf16.f64", [Hopper]>;
def : Convert<fptrunc, f32, f64, "cvt.rn${ftz}.f32.f64">;

foreach t = [f16, bf16] in
  def : Instruction<(join (reinterpret i16, (fptrunc t, f32:$low)), (reinterpret i16, (fptrunc t, f32:$high))),
                    "cvt.rn." # t # "x2.f32 $d, ${high:reg}, ${low:reg}", [Ampere]>;

def narrow_toward_zero : Operation<[f32], [f64]>;
def : Unary<narrow_toward_zero, f64, "cvt.rz.f32.f64">;

// These clamp to the integer's range, and leave open what a NaN gives.
let Arithmetic = true, Flags = FloatFlags in
  foreach sign = ["s", "u"] in
    def fpto # sign # i_clamped : Operation<[T], [U], AnyOf<[i32, i64]>, AnyOf<[f32, f64]>>;

foreach sign = ["s", "u"] in
  foreach integer = [i16, i32, i64] in
    foreach float = [f16, bf16, f32, f64] in {
      defvar when = !if(!eq(float, bf16), [Hopper], []<Condition>);
      defvar name = "." # sign # integer.Width;
      defvar toInteger = "cvt.rzi" # !if(!eq(float, f32), "${ftz}", "") # name # "." # float;
      def : Convert<!cast<Operation>(sign # "itofp"), float, integer, "cvt.rn." # float # name, when>;
      def : Convert<!cast<Operation>("fpto" # sign # "i"), integer, float, toInteger, when>;
      if !and(!ge(integer.Width, 32), !ge(float.Width, 32)) then
        def : Convert<!cast<Operation>("fpto" # sign # "i_clamped"), integer, float, toInteger>;
    }

// A space whose addresses lie in a window of the generic space.
class Window<StateSpace space, list<Condition> when = []> {
  StateSpace Space = space;
  list<Condition> When = when;
}
defvar Windows = [Window<GlobalPtr>, Window<SharedPtr>, Window<ConstPtr>, Window<LocalPtr>,
                  Window<ClusterPtr, [Hopper]>, Window<ParamPtr, [parameter_addresses]>];

foreach window = Windows in
  foreach width = [32, 64] in {
    defvar specific = Pointer<window.Space, width>;
    defvar suffix = window.Space.Suffix # ".u" # width;
    def : Convert<addrspacecast, Pointer<GenericPtr, width>, specific, "cvta" # suffix, window.When>;
    def : Convert<addrspacecast, specific, Pointer<GenericPtr, width>, "cvta.to" # suffix, window.When>;
  }

def is_local : Operation<[i1], [T], GenericPtr>;
def : Instruction<(is_local $p), "isspacep.local $d, ${p:reg}">;
