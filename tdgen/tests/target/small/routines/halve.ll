; The one routine of the small target.
define internal i64 @__tdgen_halve(i64 %x) {
  %half = lshr i64 %x, 1
  ret i64 %half
}
