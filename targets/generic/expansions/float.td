// A float's class, exponent and integral part, from its bits and plain arithmetic.

defvar x_bits = (bitcast IntsLike<T>, $x);
defvar sign_mask = (bitcast IntsLike<T>, (T Real<"-0">));
defvar infinity_bits = (bitcast IntsLike<T>, (T Real<"inf">));
defvar least_normal_bits = (shl_by (IntsLike<T> 1), FractionBits<T>);
defvar x_magnitude = (and x_bits, (xor sign_mask, -1));

// The classes in the order of the mask's bits.
defvar quiet_nan_bits = (or infinity_bits, (lshr_by least_normal_bits, 1));
defvar sizes = [(eq $size, infinity_bits),
                (and (uge $size, least_normal_bits), (ult $size, infinity_bits)),
                (and (ne $size, 0), (ult $size, least_normal_bits)),
                (eq $size, 0)];
defvar classes = !listconcat([(and (ugt $size, infinity_bits), (ult $size, quiet_nan_bits)), (uge $size, quiet_nan_bits)],
                             !foreach(test, sizes, (and test, $negative)),
                             !foreach(n, [3, 2, 1, 0], (and sizes[n], (xor $negative, -1))));
def : Expand<(is_fpclass AnyFloat:$x, $mask),
             (seq x_magnitude:$size, (slt x_bits, 0):$negative,
                  !foldl((i1 0), !range(classes), others, n,
                         (or others, (select (ne (and $mask, !shl(1, n)), 0), classes[n], 0))))>;

//===--- Exponents ---===//

class PowerOfTwo<dag exponent> { dag Value = (bitcast f64, (shl_by (zext i64, (add exponent, 1023)), 52)); }
class Clamped<dag x, int bound> { dag Value = (smax (smin x, bound), !sub(0, bound)); }

def : Expand<(ldexp AnyFloat:$x, Ints<1, 31>:$n), (ldexp $x, (sext i32, $n))>;
def : Expand<(ldexp AnyFloat:$x, Ints<33>:$n), (ldexp $x, (trunc i32, Clamped<(seq $n), 0x100000>.Value))>;
def : Expand<(ldexp AnyOf<[f16, bf16, f32]>:$x, i32:$n),
             (fptrunc (fmul (fpext f64, $x), PowerOfTwo<Clamped<(seq $n), 400>.Value>.Value))>;

// Two large steps if needed, then the rest. Steps down stop 53 bits early, so that only the last one rounds.
class LargeStep<dag n> { dag Value = (select (sgt n, 1023), (i32 1023), (select (slt n, -1022), -969, 0)); }
def : Expand<(ldexp f64:$x, i32:$n),
             (seq LargeStep<(seq $n)>.Value:$one, LargeStep<(sub $n, $one)>.Value:$two,
                  (smax (smin (sub (sub $n, $one), $two), 1023), -1022):$rest,
                  (fmul (fmul (fmul $x, PowerOfTwo<(seq $one)>.Value), PowerOfTwo<(seq $two)>.Value),
                        PowerOfTwo<(seq $rest)>.Value))>;

// `$lift` brings a subnormal's leading one to the place of the hidden bit.
def : Expand<(frexp AnyFloat:$x),
             (seq x_magnitude:$size,
                  (or (eq $size, 0), (uge $size, infinity_bits)):$special,
                  (smax (sub (leading_zeros $size), (sub (sub Bits<T>, FractionBits<T>), 1)), 0):$lift,
                  (shl_by $size, $lift):$normal,
                  (or (and $normal, (sub least_normal_bits, 1)), (bitcast (T Real<"0.5">))):$fraction,
                  (results (select $special, $x, (copysign (bitcast $fraction), $x)),
                           (select $special, 0, (sub (sub (zext i32, (lshr_by $normal, FractionBits<T>)), $lift),
                                                     (sub ExponentBias<T>, 1)))))>;

def : Expand<(modf AnyFloat:$x),
             (seq (ftrunc $x):$integral,
                  (results (copysign (select (foeq $x, $integral), Real<"0">, (fsub $x, $integral)), $x), $integral))>;
