// What the operations that only this target has compute.

defvar least_i64 = (shl_by (i64 1), 63);
defm : DivisionMeanings<long_udiv, long_urem, "u", divisor_may_be_zero>;
defm : DivisionMeanings<long_sdiv, long_srem, "s",
                        (or divisor_may_be_zero, (and (eq $b, -1), (or (eq $a, least_i64), PoisonOperand<(seq $a)>.Value)))>;

foreach op = [add, sub] in
  def : Meaning<(!cast<Operation>(op # "_pair") $a0, $a1, $b0, $b1),
                (seq (op (join $a0, $a1), (join $b0, $b1)):$both, (results (trunc $both), (high_half $both)))>;

class Quad<string x> {
  defvar word = !foreach(n, [0, 1, 2, 3], !dag(seq, ?, [x # n]));
  dag Value = (or (zext i256, (join word[0], word[1])), (shl_by (zext i256, (join word[2], word[3])), 128));
}
foreach op = [add, sub] in
  def : Meaning<(!cast<Operation>(op # "_quad") $a0, $a1, $a2, $a3, $b0, $b1, $b2, $b3),
                (seq (op Quad<"a">.Value, Quad<"b">.Value):$all,
                     (results (trunc $all), (trunc (lshr_by $all, 64)), (trunc (lshr_by $all, 128)), (trunc (lshr_by $all, 192))))>;

def : Meaning<(byte_of $x, $index), (zext (extract_byte $x, $index)), (ugt $index, 3)>;
def : Meaning<(pair_bytes $low, $high, $i, $j), (anyext (join (extract_byte $low, $i), (extract_byte $high, $j))),
              (ugt (or $i, $j), 3)>;

def : Meaning<(pack_b128 $low, $high), (reinterpret (join $low, $high))>;
def : Meaning<(unpack_b128 $x), (seq (reinterpret i128, $x):$bits, (results (trunc $bits), (high_half $bits)))>;

def : Meaning<(fadd_toward_zero $a, $b), (Smt<"fp.add", "RTZ"> $a, $b)>;
def : Meaning<(fadd_down $a, $b), (Smt<"fp.add", "RTN"> $a, $b)>;
def : Meaning<(fadd_up $a, $b), (Smt<"fp.add", "RTP"> $a, $b)>;
def : Meaning<(narrow_toward_zero $x), (Smt<"to_fp", "RTZ"> $x)>;

foreach sign = ["s", "u"] in
  def : Meaning<(!cast<Operation>("fpto" # sign # "i_clamped") $x),
                (select FloatTest<"NaN">.Value, (Logic<"any">), (!cast<Operation>("fpto" # sign # "i_sat") T, $x))>;

// LLVM defines these operations as the functions of C's maths library, which libdevice has under a prefix.
foreach op = MathFunctions in {
  def : CallMeaning<"__nv_" # op.Function # "f", op, f32>;
  def : CallMeaning<"__nv_" # op.Function, op, f64>;
}
