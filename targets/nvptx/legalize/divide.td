// 64-bit division. Most operands are indices that fit in 32 bits, where it takes a quarter of the time.

foreach sign = ["s", "u"] in
  foreach name = ["div", "rem"] in
    def : Expand<(!cast<Operation>(sign # name) i64:$a, $b),
                 (when (eq (high_half (or $a, $b)), 0),
                       (zext i64, (!cast<Operation>("u" # name) (trunc i32, $a), (trunc $b))),
                       (!cast<Operation>("long_" # sign # name) $a, $b))>;

// A hash hardly ever fits. A constant divisor, whose bits are all known, has better rules.
let If = (ne (known_ones $c), (possible_ones $c)) in
  def : Combine<(urem (xor i64:$a, $b), $c), (long_urem (xor $a, $b), $c)>;
