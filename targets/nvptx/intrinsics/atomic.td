// Relaxed atomics with a scope. They take generic addresses, whatever the pointer's space.

class AtomType<ValueType type, string suffix, Feature feature = ScopedAtomics> {
  ValueType Type = type;
  string Suffix = suffix;
  Feature Needed = feature;
}

// `kind` is the letter for integers or floats, and `count` the number of values.
multiclass ScopedAtomic<string operation, string kind, list<AtomType> types, int count = 1> {
  let UIn = GenericPtr in
    def "" : Access<"", [T], !listconcat([U], !listsplat(T, count)), UpdatesMemory, AnyOf<!foreach(t, types, t.Type)>>;
  defvar op = !cast<Operation>(NAME);
  defvar names = !foreach(n, !range(count), "a" # !add(n, 1));
  def : Unsupported<[op], "the processor lacks this atomic with a scope">;

  foreach t = types in {
    defvar values = !listsplat(t.Type, count);
    def : Instruction<!con((op $a0), !dag(op, values, names)),
                      "atom${scope}." # operation # t.Suffix # " $d, [$a0], " # Names<"a", count, 1>.Text, [t.Needed]>;
    foreach scope = [block_scope, system_scope] in
      def : NvvmExpand<"atomic." # operation # ".gen." # kind # !if(!eq(scope, block_scope), ".cta", ".sys"),
                       [t.Type], !listconcat([CommonPtr], values),
                       (With<[scope]> !con((op (addrspacecast PointerIn<GenericPtr>, $a0)), !dag(op, ?, names))),
                       UpdatesMemory>;
  }
}

defvar AtomBits = [AtomType<i32, ".b32">, AtomType<i64, ".b64">];

defm scoped_fadd : ScopedAtomic<"add", "f", [AtomType<f16, ".noftz.f16", Needs<70, 63>>,
                                             AtomType<bf16, ".noftz.bf16", Hopper>,
                                             AtomType<f32, ".f32">, AtomType<f64, ".f64">]>;
defm scoped_add : ScopedAtomic<"add", "i", [AtomType<i32, ".s32">, AtomType<i64, ".u64">]>;
foreach name = ["min", "max"] in
  defm scoped_ # name : ScopedAtomic<name, "i", [AtomType<i32, ".s32">, AtomType<i64, ".s64">]>;
foreach name = ["inc", "dec"] in defm scoped_ # name : ScopedAtomic<name, "i", [AtomType<i32, ".u32">]>;
foreach name = ["and", "or", "xor", "exch"] in defm scoped_ # name : ScopedAtomic<name, "i", AtomBits>;
defm scoped_cas : ScopedAtomic<"cas", "i", !listconcat([AtomType<i16, ".b16", Needs<70, 63>>], AtomBits), 2>;
