// Changes to the fields of a tensor map.

def TensorMapEditing : Either<[OnlyOn<[sm_90a], 83>, BlackwellFamilies]>;

multiclass ReplaceField<string member, list<OperandPattern> operands, int width = 32,
                        Feature feature = TensorMapEditing> {
  defvar values = !interleave(!foreach(n, !range(operands), "$a" # !add(n, 1)), ", ");
  foreach space = [GlobalPtr, SharedPtr] in
    def : Nvvm<"tensormap.replace." # !subst("_", ".", member), [], !listconcat([space], operands),
               "tensormap.replace.tile." # member # !if(!eq(space, SharedPtr), ".shared::cta", ".global")
               # ".b1024.b" # width # " [$a0], " # values, UpdatesMemory, [feature]>;
}

defvar TensorAxis = Imm<i32, 0, 4>;

defm : ReplaceField<"global_address", [i64], 64>;
defm : ReplaceField<"rank", [i32]>;
defm : ReplaceField<"global_stride", [TensorAxis, i64], 64>;
foreach name = ["box_dim", "global_dim", "element_stride"] in defm : ReplaceField<name, [TensorAxis, i32]>;

defm : ReplaceField<"elemtype", [Imm<i32, 0, 12>]>;
defm : ReplaceField<"elemtype", [Imm<i32, 13, 15>], feature = InFamily<[100, 110, 120], 87>>;
defm : ReplaceField<"interleave_layout", [Imm<i32, 0, 2>]>;
defm : ReplaceField<"swizzle_mode", [Imm<i32, 0, 3>]>;
defm : ReplaceField<"swizzle_mode", [Is<i32, 4>], feature = OnlyOn<[sm_103a, sm_107a]>>;
defm : ReplaceField<"swizzle_atomicity", [Imm<i32, 0, 3>], feature = BlackwellFamilies>;
defm : ReplaceField<"fill_mode", [Imm<i32, 0, 1>]>;
