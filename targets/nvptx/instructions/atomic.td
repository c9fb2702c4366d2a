// Atomic and fence instructions.

defvar atom = "atom${order}${scope}${p:space}";

class Atom<Operation op, TypeSet t, int width, string operation, list<Condition> when = []>
    : Instruction<(op CommonPtr:$p, t:$v), atom # operation # " $d, [$p], $v",
                  !listconcat(when, [AlignedTo<!div(width, 8)>])>;

foreach registers = [B32, B64] in {
  defvar width = registers.Width;
  defvar t = registers.Natural;
  defvar when = !if(!eq(width, 64), [Needs<32>], []<Condition>);

  def : Atom<atomic_xchg, registers.Types, width, ".exch.b" # width>;
  def : Atom<atomic_add, t, width, ".add.u" # width>;
  def : Atom<atomic_and, t, width, ".and.b" # width, when>;
  def : Atom<atomic_or, t, width, ".or.b" # width, when>;
  def : Atom<atomic_xor, t, width, ".xor.b" # width, when>;
  def : Atom<atomic_smin, t, width, ".min.s" # width, when>;
  def : Atom<atomic_smax, t, width, ".max.s" # width, when>;
  def : Atom<atomic_umin, t, width, ".min.u" # width, when>;
  def : Atom<atomic_umax, t, width, ".max.u" # width, when>;
}
def : Atom<atomic_increment, i32, 32, ".inc.u32">;
def : Atom<atomic_decrement, i32, 32, ".dec.u32">;

// It flushes subnormals, except in shared memory.
def : Atom<atomic_fadd, f32, 32, ".add.f32", [flush_subnormals]>;
def : Instruction<(atomic_fadd SharedPtr:$p, f32:$v), atom # ".add.f32 $d, [$p], $v",
                  [Without<flush_subnormals>, AlignedTo<4>]>;
def : Atom<atomic_fadd, f64, 64, ".add.f64", [Needs<60, 50>]>;
def : Atom<atomic_fadd, f16, 16, ".add.noftz.f16", [Needs<70, 63>]>;
def : Atom<atomic_fadd, v2f16, 32, ".add.noftz.f16x2", [Needs<60, 62>]>;
def : Atom<atomic_fadd, bf16, 16, ".add.noftz.bf16", [Hopper]>;
def : Atom<atomic_fadd, v2bf16, 32, ".add.noftz.bf16x2", [Hopper]>;

foreach t = [i16, i32, i64] in
  def : Instruction<(compare_and_swap CommonPtr:$p, t:$expected, $new),
                    atom # ".cas.b" # t.Width # " $d, [$p], $expected, $new",
                    [AlignedTo<!div(t.Width, 8)>, !if(!eq(t, i16), Needs<70, 63>, Needs<20>)]>;

// 128-bit atomics, on low and high halves.
class PairAccess<list<TypeExpr> results, list<TypeExpr> operands> : Access<"", results, operands, UpdatesMemory, AnyType> {
  let UIn = CommonPtr;
}
def load_pair : PairAccess<[i64, i64], [U]>;
def store_pair : PairAccess<[], [U, i64, i64]>;
def compare_and_swap_pair : PairAccess<[i64, i64], [U, i64, i64, i64, i64]>;

// The system scope of these accesses came one version after the rest.
def : Instruction<(load_pair $p),
                  "{ .reg .b128 whole;\nld${load_order}${access_scope}${p:space}.b128 whole, [$p];\n"
                  # "mov.b128 {$d0, $d1}, whole; }", [Needs<70, 84>]>;
def : Instruction<(store_pair $p, $low, $high),
                  "{ .reg .b128 whole;\nmov.b128 whole, {${low:reg}, ${high:reg}};\n"
                  # "st${store_order}${access_scope}${p:space}.b128 [$p], whole; }", [Needs<70, 84>]>;
def : Instruction<(compare_and_swap_pair $p, $a0, $a1, $b0, $b1),
                  "{ .reg .b128 expected, new, found;\nmov.b128 expected, {${a0:reg}, ${a1:reg}};\n"
                  # "mov.b128 new, {${b0:reg}, ${b1:reg}};\n"
                  # !strconcat(atom, ".cas.b128 found, [$p], expected, new;\n")
                  # "mov.b128 {$d0, $d1}, found; }", [Needs<90, 84>]>;
def : Unsupported<[load_pair, store_pair, compare_and_swap_pair], "there are no 128-bit atomics">;

def : Qualifier<"fence_order", [Case<[seq_cst], ".sc">, Case<[], ".acq_rel">]>;
def : Qualifier<"membar_level", [Case<[block_scope], ".cta">, Case<[system_scope], ".sys">, Case<[], ".gl">]>;

def : Instruction<(fence), "fence${fence_order}${scope}", [MemoryModel]>;
def : Instruction<(fence), "membar${membar_level}", [Lacking<MemoryModel>]>;
