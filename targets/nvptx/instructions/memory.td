// Load and store instructions.

// `$d0, $d1, ...`
class Names<string prefix, int count, int first = 0> {
  string Text = !interleave(!foreach(n, !range(first, !add(first, count)), "$" # prefix # n), ", ");
}

// Spaces, and what an access to them needs.
class Reach<TypeSet spaces, list<Condition> when = []> {
  TypeSet Spaces = spaces;
  list<Condition> When = when;
}
defvar CommonSpaces = [Reach<Except<CommonPtr, [ClusterPtr]>>, Reach<ClusterPtr, [Hopper]>];

class Reaches<TypeSet spaces> { list<Reach> All = !if(!eq(spaces, AnyPointer), CommonSpaces, [Reach<spaces>]); }

multiclass Loads<Operation loads, TypeSet t, string type, list<Condition> when, int count = 1, TypeSet spaces = AnyPointer> {
  defvar rest = type # " " # !if(!eq(count, 1), "$d", "{" # Names<"d", count>.Text # "}") # ", [$p]";
  foreach reach = Reaches<spaces>.All in {
    defvar common = reach.Spaces;
    def : Instruction<(loads t, common:$p), "ld${load_order}${access_scope}${p:space}" # rest, !listconcat(when, reach.When)>;
  }
  let Priority = 61 in
    def : Instruction<(loads t, GlobalPtr:$p), "ld.global.nc" # rest,
                      !listconcat(when, [invariant, Without<volatile>, not_atomic, Needs<32>])>;

  // No other thread writes these, so they take no ordering.
  if !eq(spaces, AnyPointer) then
    def : Instruction<(loads t, AnyOf<[PrivatePtr, ConstPtr]>:$p), "ld${p:space}" # rest, when>;
}

multiclass Stores<Operation stores, TypeSet t, string type, list<Condition> when, int count = 1, TypeSet spaces = AnyPointer> {
  defvar rest = type # " [$p], " # !if(!eq(count, 1), "$a0", "{" # Names<"a", count>.Text # "}");
  defvar values = !dag(stores, !listsplat(t, count), !foreach(n, !range(count), "a" # n));
  foreach reach = Reaches<spaces>.All in {
    defvar common = reach.Spaces;
    def : Instruction<!con(values, (stores common:$p)), "st${store_order}${access_scope}${p:space}" # rest,
                      !listconcat(when, reach.When)>;
  }
  if !eq(spaces, AnyPointer) then
    def : Instruction<!con(values, (stores PrivatePtr:$p)), "st${p:space}" # rest, when>;
}

multiclass Accesses<Operation loads, Operation stores, TypeSet t, string type, list<Condition> when,
                    int count = 1, TypeSet spaces = AnyPointer>
    : Loads<loads, t, type, when, count, spaces>, Stores<stores, t, type, when, count, spaces>;

// A byte, in the low bits of a register.
def load_byte : Access<"", [T], [U], ReadsMemory, i32> {
  let UIn = ReadablePtr;
  let ResultBits = 8;
}
def store_byte : Access<"", [], [T, U], WritesMemory, AnyOf<[i16, i32]>> { let UIn = WritablePtr; }
defm : Accesses<load_byte, store_byte, i32, ".b8", []>;
defm : Stores<store_byte, i16, ".b8", []>;

defm : Loads<load_signed8, i32, ".s8", []>;
defm : Loads<load_signed16, i32, ".s16", [AlignedTo<2>]>;

foreach registers = DataRegisters in {
  defvar type = registers.Declaration;
  defm : Accesses<load, store, registers.Types, type, [AlignedTo<!div(registers.Width, 8)>]>;
  defm : Accesses<load2, store2, registers.Types, ".v2" # type, [], 2>;
  if !le(registers.Width, 32) then
    defm : Accesses<load4, store4, registers.Types, ".v4" # type, [], 4>;
}
defm : Accesses<load4, store4, B64.Types, ".v4.b64", [Needs<100, 88>], 4, GlobalPtr>;
defm : Accesses<load8, store8, B32.Types, ".v8.b32", [Needs<100, 88>], 8, GlobalPtr>;

foreach width = [32, 64] in {
  defvar t = Pointer<LocalPtr, width>;
  let When = [Needs<52, 73>] in {
    def : Instruction<(stack_save t), "stacksave.u" # width # " $d">;
    def : Instruction<(stack_restore t:$p), "stackrestore.u" # width # " ${p:reg}">;
    def : Instruction<(stack_allocate t, $size, $alignment), "alloca.u" # width # " $d, ${size:reg}, $alignment">;
  }
}
