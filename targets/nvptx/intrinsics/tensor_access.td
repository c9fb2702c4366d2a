// Loads and stores of tensor memory. They finish only at a `tcgen05.wait`.

// `registers` are what each thread moves per repetition. A shape in two halves takes the offset of the second.
multiclass TensorAccesses<string shape, int registers, bit hasHalves = false> {
  foreach times = !filter(times, [1, 2, 4, 8, 16, 32, 64, 128], !le(!mul(times, registers), 128)) in
    foreach packs = [0, 1] in {
      defvar lanes = !mul(times, registers);
      defvar data = !if(!eq(lanes, 1), i32, Vectors<i32, lanes, lanes>);
      defvar form = "." # shape # ".x" # times;
      defvar address = !if(hasHalves, [TensorPtr, Imm<i64>], [TensorPtr]<OperandPattern>);
      defvar addressText = !if(hasHalves, "[$a0], $a1", "[$a0]");

      def : Nvvm<"tcgen05.ld" # form, [data], !listconcat(address, [Switch<packs>]),
                 "tcgen05.ld.sync.aligned" # form # !if(packs, ".pack::16b", "") # ".b32 "
                 # ResultVector<lanes>.Text # ", " # addressText, AnyEffect, [TensorMemory]>;
      def : Tcgen05<"st" # form, !listconcat(address, [data, Switch<packs>]),
                    "st.sync.aligned" # form # !if(packs, ".unpack::16b", "") # ".b32 " # addressText
                    # ", " # SourceVector<lanes, !size(address)>.Text>;
    }
}

defm : TensorAccesses<"32x32b", 1>;
defm : TensorAccesses<"16x32bx2", 1, true>;
defm : TensorAccesses<"16x64b", 1>;
defm : TensorAccesses<"16x128b", 2>;
defm : TensorAccesses<"16x256b", 4>;
