// Relaxed atomics with a scope. They take generic addresses, whatever the pointer's space.

defvar asGeneric = (addrspacecast PointerIn<GenericPtr>, $a0);

multiclass ScopedAtomic<string name, list<ValueType> types, list<string> suffixes, int count = 1> {
  defvar operation = !subst(".gen.f", "", !subst(".gen.i", "", name));
  defvar names = !foreach(n, !range(count), "a" # !add(n, 1));

  def "" : Access<"", [T], !listconcat([U], !listsplat(T, count)), UpdatesMemory, AnyOf<types>> {
    let UIn = GenericPtr;
  }
  defvar op = !cast<Operation>(NAME);
  defvar values = !dag(op, ?, names);
  def : Unsupported<[op], "the processor lacks this atomic with a scope">;

  foreach n = !range(types) in {
    defvar when = [!if(!eq(types[n], i16), Needs<70, 63>, ScopedAtomics)];
    def : Instruction<!con((op $a0), !dag(op, !listsplat(types[n], count), names)),
                      "atom${scope}." # operation # suffixes[n] # " $d, [$a0], " # Names<"a", count, 1>.Text, when>;
    foreach scope = [block_scope, system_scope] in
      def : NvvmExpand<"atomic." # name # !if(!eq(scope, block_scope), ".cta", ".sys"), [types[n]],
                       !listconcat([CommonPtr], !listsplat(types[n], count)),
                       (With<[scope]> !con((op asGeneric), values)), UpdatesMemory>;
  }
}

defm scoped_fadd : ScopedAtomic<"add.gen.f", [f32, f64], [".f32", ".f64"]>;
defm scoped_add : ScopedAtomic<"add.gen.i", [i32, i64], [".s32", ".u64"]>;
foreach name = ["min", "max"] in defm scoped_ # name : ScopedAtomic<name # ".gen.i", [i32, i64], [".s32", ".s64"]>;
foreach name = ["inc", "dec"] in defm scoped_ # name : ScopedAtomic<name # ".gen.i", [i32], [".u32"]>;
foreach name = ["and", "or", "xor", "exch"] in
  defm scoped_ # name : ScopedAtomic<name # ".gen.i", [i32, i64], [".b32", ".b64"]>;
defm scoped_cas : ScopedAtomic<"cas.gen.i", [i16, i32, i64], [".b16", ".b32", ".b64"], 2>;
