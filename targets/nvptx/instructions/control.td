// Control flow instructions.

def : Instruction<(jump $target), "bra.uni $target">;
def : Instruction<(jump_if $c, $target), "@$c bra $target">;
def : Instruction<(jump_unless $c, $target), "@!$c bra $target">;

def : Instruction<(jump_table $index, $list), "brx.idx ${index:reg}, $list", [Needs<30, 60>]>;

def : Instruction<(return), "ret">;
def : Instruction<(end_thread), "exit">;

def : Instruction<(call_direct $result, $callee, $arguments), "call.uni $result$callee, $arguments">;
def : Instruction<(call_indirect $result, $callee, $arguments, $prototype),
                  "call $result${callee:reg}, $arguments, $prototype">;

// The place of a thread among those of its block, and their number.
def thread_in_block : Operation<[i32], []>;
def block_size : Operation<[i32], []>;
def : Instruction<(thread_in_block),
                  "{ .reg .b32 index, size;\nmov.u32 $d, %tid.z;\n"
                  # !interleave(!foreach(axis, ["y", "x"], "mov.u32 index, %tid." # axis # ";\nmov.u32 size, %ntid." # axis
                                                           # ";\nmad.lo.s32 $d, $d, size, index;"), "\n") # " }">;
def : Instruction<(block_size),
                  "{ .reg .b32 size;\nmov.u32 $d, %ntid.z;\n"
                  # !interleave(!foreach(axis, ["y", "x"], "mov.u32 size, %ntid." # axis # ";\nmul.lo.s32 $d, $d, size;"),
                                "\n") # " }">;
def : Instruction<(block_barrier), "bar.sync 0">;

def : Instruction<(trap), "trap">;
def : Instruction<(debug_trap), "brkpt">;
def : Instruction<(read_cycles), "mov.u64 $d, %clock64">;
def : Instruction<(read_time), "mov.u64 $d, %globaltimer", [Needs<30>]>;
def : Unsupported<[read_time], "there is no global timer">;
