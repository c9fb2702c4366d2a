// Logic, shift and data movement instructions.

foreach op = Bitwise in {
  def : Binary<op, i1, op # ".pred">;
  def : Binary<op, AnyOf<[i32, v2i16, v4i8]>, op # ".b32">;
  def : Binary<op, i64, op # ".b64">;
}
def : Instruction<(xor i1:$a, -1), "not.pred $d, $a">;

foreach t = [i32, i64] in {
  def : Instruction<(xor t:$a, -1), "not.b" # t.Width # " $d, $a">;
  def : Binary<shl_by, t, "shl.b" # t.Width>;
  def : Binary<lshr_by, t, "shr.u" # t.Width>;
  def : Binary<ashr_by, t, "shr.s" # t.Width>;
}

def : Instruction<(fshl i32:$high, $low, $n), "shf.l.wrap.b32 $d, $low, $high, $n", [Needs<32>]>;
def : Instruction<(fshr i32:$high, $low, $n), "shf.r.wrap.b32 $d, $low, $high, $n", [Needs<32>]>;
def : Instruction<(bswap i32:$a), "prmt.b32 $d, $a, 0, 0x0123">;

foreach registers = [Pred, B16, B32, B64, B128] in
  def : Unary<copy, registers.Types, "mov" # registers.Declaration>;

def : Alias<(reinterpret InRegisters, InRegisters:$a)>;

def : Instruction<(join i16:$low, $high), "mov.b32 $d, {${low:reg}, ${high:reg}}">;
def : Instruction<(join i32:$low, $high), "mov.b64 $d, {${low:reg}, ${high:reg}}">;
def : Instruction<(high_half i32:$a), "{ .reg .b16 low; mov.b32 {low, $d}, ${a:reg}; }">;
def : Instruction<(high_half i64:$a), "{ .reg .b32 low; mov.b64 {low, $d}, ${a:reg}; }">;

// A byte of each of two words, side by side and with anything above them; and one byte, with zeros above it.
def pair_bytes : Operation<[i32], [i32, i32, i32, i32]>;
let ResultBits = 8 in def byte_of : Operation<[i32], [i32, i32]>;
def : Instruction<(pair_bytes $low, $high, $i, $j), "prmt.b32 $d, $low, $high, 0x40|$i|$j<<4">;
def : Instruction<(byte_of $a, $index), "prmt.b32 $d, $a, 0, 0x7770|$index">;
def : Instruction<(join (trunc i16, i32:$low), (trunc i16, i32:$high)), "prmt.b32 $d, $low, $high, 0x5410">;

// Four bytes from two words. The bits of `sources` say which of the last three come from `$b`.
defvar place = Imm<i32, 0, 3>;
foreach sources = 0...7 in {
  defvar from = !foreach(n, [0, 1, 2], !if(!and(!srl(sources, n), 1), "b", "a"));
  defvar low = !con(!dag(pair_bytes, ?, ["a", from[0]]), (pair_bytes place:$i, place:$j));
  defvar high = !con(!dag(pair_bytes, ?, [from[1], from[2]]), (pair_bytes place:$k, place:$l));
  defvar offsets = !interleave(!foreach(n, [2, 1, 0], !if(!eq(from[n], "b"), 4, 0)), "");
  let Priority = !sub(69, sources) in
    def : Instruction<(join (trunc i16, low), (trunc i16, high)),
                      "prmt.b32 $d, $a, " # !if(sources, "$b", "0") # ", 0x" # offsets # "0|$i|$j<<4|$k<<8|$l<<12">;
}

def pack_b128 : Operation<[b128], [i64, i64]>;
def unpack_b128 : Operation<[i64, i64], [b128]>;
def : Instruction<(pack_b128 $low, $high), "mov.b128 $d, {${low:reg}, ${high:reg}}", [Needs<70, 83>]>;
def : Instruction<(unpack_b128 $a), "mov.b128 {$d0, $d1}, $a", [Needs<70, 83>]>;
def : Unsupported<[pack_b128, unpack_b128], "there are no 128-bit registers">;
