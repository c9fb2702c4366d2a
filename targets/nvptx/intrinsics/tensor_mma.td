// Matrix products into tensor memory: `tcgen05.mma`.

// A qualifier that a constant operand selects.
class Selected<int number, string text, Feature feature = TensorMemory> {
  OperandPattern Operand = Is<i32, number>;
  string Text = text;
  Feature Needed = feature;
}

defvar ScalableKinds = [Selected<0, ".kind::f16">, Selected<1, ".kind::tf32">];
defvar Kinds = !listconcat(ScalableKinds, [Selected<2, ".kind::f8f6f4">,
                                           Selected<3, ".kind::i8", OnlyOn<[sm_100a, sm_101a, sm_110a]>>]);

// What happens to the buffer that collects a matrix.
defvar EmptyingUses = [Selected<0, "::discard">, Selected<1, "::lastuse">];
defvar CollectorUses = !listconcat(EmptyingUses, [Selected<2, "::fill">, Selected<3, "::use">]);

def InputScaling : OnlyOn<[sm_100a, sm_100f, sm_103a, sm_103f, sm_107a, sm_107f]>;

// The operands that every form starts with: d, a, b, the descriptor, whether d is an input, and a's sparsity.
class TensorProduct<bit isSparse, bit isInTensorMemory> {
  string Sparse = !if(isSparse, ".sp", "");
  string Name = Sparse # !if(isInTensorMemory, ".tensor", ".shared");
  bit IsSparse = isSparse;
  bit CanShift = isInTensorMemory;
  list<OperandPattern> Operands = !listconcat([TensorPtr, !if(isInTensorMemory, TensorPtr, i64), i64, i32, i1],
                                       !if(isSparse, [TensorPtr], []));
  int End = !add(5, isSparse);
  string Text = " [$a0], " # !if(isInTensorMemory, "[$a1]", "$a1") # ", $a2" # !if(isSparse, ", [$a5]", "") # ", $a3";
}

// With a `group` in its name, it takes a mask of output lanes to leave alone. Otherwise an operand gives the group.
multiclass PlainProducts<TensorProduct product, bit isScaled, int group, string shift> {
  defvar lanes = !mul(4, group);
  defvar start = !listconcat(product.Operands, !if(isScaled, [Imm<i64, 0, 15>], []));
  defvar next = !size(start);

  foreach kind = !if(isScaled, ScalableKinds, Kinds) in
    foreach use = !if(!empty(shift), CollectorUses, EmptyingUses) in {
      defvar collector = ".collector::a" # use.Text;
      defvar end = ", $a4" # !if(isScaled, ", $a" # product.End, "");
      defvar name = "mma" # product.Name # !if(isScaled, ".scale_d", "");
      defvar mma = "mma" # product.Sparse # ".cta_group::";
      defvar feature = !if(isScaled, InputScaling, kind.Needed);
      if group then
        def : Tcgen05<name # ".disable_output_lane.cg" # group # shift,
                      !listconcat(start, [Vectors<i32, lanes, lanes>, kind.Operand, use.Operand]),
                      mma # group # kind.Text # shift # collector # product.Text # ", "
                      # SourceVector<lanes, next>.Text # end, feature>;
      else
        def : Tcgen05<name # shift, !listconcat(start, [kind.Operand, CtaGroup, use.Operand]),
                      mma # "$a" # !add(next, 1) # kind.Text # collector # shift # product.Text # end, feature>;
    }
}

multiclass BlockScaledProducts<TensorProduct product, string kind, string block> {
  defvar isSparseFp4 = !and(product.IsSparse, !ne(kind, "mxf8f6f4"));
  let When = [!if(isSparseFp4, WholeTensorMemory, TensorMemory), Needs<100, !if(!empty(block), 86, 88)>] in
    foreach use = CollectorUses in
      def : Tcgen05<"mma" # product.Name # "." # kind # ".block_scale" # block,
                    !listconcat(product.Operands, [TensorPtr, TensorPtr, CtaGroup, use.Operand]),
                    "mma" # product.Sparse # ".cta_group::$a" # !add(product.End, 2) # ".kind::" # kind
                    # ".block_scale" # block # ".collector::a" # use.Text # product.Text
                    # ", [$a" # product.End # "], [$a" # !add(product.End, 1) # "], $a4">;
}

// The weight-stationary forms collect b, in one of four buffers.
multiclass StationaryProducts<TensorProduct product, bit masksColumns> {
  foreach kind = Kinds in
    foreach use = CollectorUses in
      def : Tcgen05<"mma.ws" # product.Name # !if(masksColumns, ".zero_col_mask", ""),
                    !listconcat(product.Operands, !if(masksColumns, [i64], []),
                                [kind.Operand, Imm<i32, 0, 3>, use.Operand]),
                    "mma.ws" # product.Sparse # ".cta_group::1" # kind.Text
                    # ".collector::b$a" # !add(product.End, masksColumns, 1) # use.Text # product.Text # ", $a4"
                    # !if(masksColumns, ", $a" # product.End, ""), kind.Needed>;
}

foreach isSparse = [0, 1] in
  foreach product = [TensorProduct<isSparse, false>, TensorProduct<isSparse, true>] in {
    foreach isScaled = [0, 1] in
      foreach group = [0, 1, 2] in
        foreach shift = !if(product.CanShift, ["", ".ashift"], [""]) in
          defm : PlainProducts<product, isScaled, group, shift>;

    foreach kind = ["mxf8f6f4", "mxf4"] in
      foreach block = ["", ".block32"] in defm : BlockScaledProducts<product, kind, block>;
    foreach block = [".block16", ".block32"] in defm : BlockScaledProducts<product, "mxf4nvf4", block>;

    foreach masksColumns = [0, 1] in defm : StationaryProducts<product, masksColumns>;
  }
