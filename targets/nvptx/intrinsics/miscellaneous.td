// Control of the thread itself, and notes to the compiler.

def : Command<"exit", "exit">;
def : InOrder<"nanosleep", [], [i32], "nanosleep.u32", AnyEffect, [Needs<70, 63>]>;

// The mask is unsigned, but constants print with a sign.
def : Nvvm<"pm.event.mask", [], [Imm<i16, 0, 0x7fff>], "pmevent.mask $a0", Unrepeatable>;
def : Nvvm<"pm.event.mask", [], [Imm<i16, -32768, -1>], "pmevent.mask $a0 & 0xffff", Unrepeatable>;

foreach change = [".inc", ".dec"] in
  foreach registers = !range(24, 257, 8) in {
    defvar name = "setmaxnreg" # change # ".sync.aligned.u32";
    def : InOrder<name, [], [Is<i32, registers>], name, AnyEffect, [Either<[OnlyOn<[sm_90a]>, BlackwellFamilies]>]>;
  }

foreach name = ["warn", "error"] in
  let Kind = Hint, Spelling = "llvm.nvvm.compiler." # name in def : Operation<[], []>;

// The kind of check that failed has nowhere to go.
def : ExpandIntrinsic<"llvm.ubsantrap", [], [Imm<i8>], (trap)>;

// There is no dynamic rounding mode, so it is always to nearest.
def : ExpandIntrinsic<"llvm.get.rounding", [i32], [], (i32 1), Pure>;
