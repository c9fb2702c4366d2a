// A machine with 32-bit registers, condition flags and no memory.

include "generic/generic.td"

def toy : Processor<1>;

// Each type of IR comes down to registers.
def Flags : RegisterClass<"c", "", [i1]>;
def Words : RegisterClass<"r", "", [i32]>;
def : Literal<InRegisters, "", true>;

def WordInts : AnyOf<[i32]>;
def WideInts : AllOf<[PowerOfTwoInts, Ints<64>]>;
def WidenedInts : Except<Ints<2>, [WordInts, WideInts]>;
def : WidenType<Ints<2, 31>, i32>;
def : WidenType<Except<Ints<33>, [WideInts]>, NextPowerOfTwo<T>>;
def : HalveType<WideInts>;
def : BitcastType<AnyFloat>;
def : ScalarizeType<AnyVector>;

// What every machine has.
def : Instruction<(copy $a), "mov $d, $a">;
def : Instruction<(jump $to), "jmp $to">;
def : Instruction<(jump_if $c, $to), "jt $c, $to">;
def : Instruction<(jump_unless $c, $to), "jf $c, $to">;
def : Instruction<(return), "ret">;
def : Instruction<(end_thread), "halt">;

foreach op = [add, sub, mul, and, or, xor] in
  def : Instruction<(op i32:$a, $b), op # " $d, $a, $b">;
def : Instruction<(add_carry i32:$a, $b, $carry), "adc $d0, $d1, $a, $b, $carry">;

// Narrow integers are widened, wide ones are left to the generic expansions, and all else is refused for now.
def : Widen<WidenableIntOps, WidenedInts>;
include "generic/rules.td"
def : Todo<!instances<Operation>(), "the toy has no rule for it">;
