// Shifts that one instruction does.

let HoldsWhenFrozen = true in {
  foreach index = [1, 2] in
    def : Combine<(and (lshr_by i32:$a, !mul(8, index)), 0xff), (byte_of $a, index)>;

  let If = (eq (add $n, $m), 64) in
    def : Combine<(or (shl_by i64:$high, Imm<i32, 1, 63>:$n), (lshr_by $low, Imm<i32, 1, 63>:$m)),
                  (fshl $high, $low, (zext $n)), [Needs<32>]>;
}
