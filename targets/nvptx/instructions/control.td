// Control flow instructions.

def : Instruction<(jump $target), "bra.uni $target">;
def : Instruction<(jump_if $c, $target), "@$c bra $target">;
def : Instruction<(jump_unless $c, $target), "@!$c bra $target">;

// To the label at an index in a `.branchtargets` list. Without it, a switch is a tree of comparisons.
let Kind = Optional, Builtin = true, Effect = AnyEffect in def jump_table : Operation<[], [i32, label]>;
def : Instruction<(jump_table $index, $list), "brx.idx ${index:reg}, $list", [Needs<30, 60>]>;

def : Instruction<(return), "ret">;
def : Instruction<(end_thread), "exit">;

def : Instruction<(call_direct $result, $callee, $arguments), "call.uni $result$callee, $arguments">;
def : Instruction<(call_indirect $result, $callee, $arguments, $prototype),
                  "call $result${callee:reg}, $arguments, $prototype">;

def : Instruction<(trap), "trap">;
def : Instruction<(debug_trap), "brkpt">;
def : Instruction<(read_cycles), "mov.u64 $d, %clock64">;
def : Instruction<(read_time), "mov.u64 $d, %globaltimer", [Needs<30>]>;
def : Unsupported<[read_time], "there is no global timer">;
