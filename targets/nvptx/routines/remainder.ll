; C's fmod. The result is always representable, so integer arithmetic finds it with no rounding.

define internal float @__tdgen_fmod_f32(float %x, float %y) {
  %x.bits = bitcast float %x to i32
  %y.bits = bitcast float %y to i32
  %x.wide = zext i32 %x.bits to i64
  %y.wide = zext i32 %y.bits to i64
  %wide = call i64 @__tdgen_fmod_bits(i64 %x.wide, i64 %y.wide, i64 23, i64 u0x7F800000)
  %bits = trunc i64 %wide to i32
  %result = bitcast i32 %bits to float
  ret float %result
}

define internal double @__tdgen_fmod_f64(double %x, double %y) {
  %x.bits = bitcast double %x to i64
  %y.bits = bitcast double %y to i64
  %bits = call i64 @__tdgen_fmod_bits(i64 %x.bits, i64 %y.bits, i64 52, i64 u0x7FF0000000000000)
  %result = bitcast i64 %bits to double
  ret double %result
}

; Works on the bit patterns of the format that has this fraction width and this infinity.
define internal i64 @__tdgen_fmod_bits(i64 %x, i64 %y, i64 %fraction_bits, i64 %infinity) {
entry:
  %implicit = shl i64 1, %fraction_bits
  %sign_bit = add i64 %infinity, %implicit
  %abs_mask = sub i64 %sign_bit, 1
  %x.abs = and i64 %x, %abs_mask
  %y.abs = and i64 %y, %abs_mask
  %x.special = icmp uge i64 %x.abs, %infinity
  %y.nan = icmp ugt i64 %y.abs, %infinity
  %y.zero = icmp eq i64 %y.abs, 0
  %y.special = or i1 %y.nan, %y.zero
  %special = or i1 %x.special, %y.special
  br i1 %special, label %nan, label %compare
nan:
  %x.nan = icmp ugt i64 %x.abs, %infinity
  %fallback = select i1 %y.nan, i64 %y, i64 %infinity
  %payload = select i1 %x.nan, i64 %x, i64 %fallback
  %quiet_bit = lshr i64 %implicit, 1
  %quiet = or i64 %payload, %quiet_bit
  ret i64 %quiet
compare:
  %smaller = icmp ult i64 %x.abs, %y.abs
  br i1 %smaller, label %unchanged, label %unpack
unchanged:
  ret i64 %x

unpack:
  ; Exponents count from the subnormals', so taking one out of its field leaves the implicit bit.
  %x.field = lshr i64 %x.abs, %fraction_bits
  %y.field = lshr i64 %y.abs, %fraction_bits
  %x.exponent = call i64 @llvm.usub.sat.i64(i64 %x.field, i64 1)
  %y.exponent = call i64 @llvm.usub.sat.i64(i64 %y.field, i64 1)
  %x.base = shl i64 %x.exponent, %fraction_bits
  %y.base = shl i64 %y.exponent, %fraction_bits
  %x.significand = sub i64 %x.abs, %x.base
  %y.significand = sub i64 %y.abs, %y.base
  ; Put the divisor's leading bit at 52, and the dividend's no higher.
  %x.shift = sub i64 52, %fraction_bits
  %y.zeros = call i64 @llvm.ctlz.i64(i64 %y.significand, i1 false)
  %y.shift = sub i64 %y.zeros, 11
  %dividend = shl i64 %x.significand, %x.shift
  %divisor = shl i64 %y.significand, %y.shift
  %x.scale = sub i64 %x.exponent, %x.shift
  %y.scale = sub i64 %y.exponent, %y.shift
  %gap.wide = sub i64 %x.scale, %y.scale
  %gap = trunc i64 %gap.wide to i32
  %reduced = call i64 @__tdgen_fmod_reduce(i64 %dividend, i64 %divisor, i32 %gap)
  %rest = lshr i64 %reduced, %y.shift

  ; Normalize as far as the exponent allows.
  %rest.zeros = call i64 @llvm.ctlz.i64(i64 %rest, i1 false)
  %normal.zeros = sub i64 63, %fraction_bits
  %wanted = sub i64 %rest.zeros, %normal.zeros
  %shift = call i64 @llvm.umin.i64(i64 %wanted, i64 %y.exponent)
  %significand = shl i64 %rest, %shift
  %exponent = sub i64 %y.exponent, %shift
  %base = shl i64 %exponent, %fraction_bits
  %packed = add i64 %base, %significand
  %is_zero = icmp eq i64 %rest, 0
  %abs = select i1 %is_zero, i64 0, i64 %packed
  %sign = and i64 %x, %sign_bit
  %result = or i64 %sign, %abs
  ret i64 %result
}

; %dividend * 2^%gap modulo %divisor, for 2^52 <= %divisor < 2^53 and %dividend < 2 * %divisor.
; Each step brings down 28 bits. Its digit may be one too small, so the rest stays below twice the
; divisor; the products wrap, but their difference is exact.
define internal i64 @__tdgen_fmod_reduce(i64 %dividend, i64 %divisor, i32 %gap) {
entry:
  %head = lshr i64 %divisor, 21
  %head.above = add i64 %head, 1
  %reciprocal = udiv i64 -1, %head.above ; just under 2^85 / divisor
  br label %step
step:
  %rest = phi i64 [ %dividend, %entry ], [ %rest.next, %step ]
  %left = phi i32 [ %gap, %entry ], [ %left.next, %step ]
  %width = call i32 @llvm.umin.i32(i32 %left, i32 28)
  %width.wide = zext i32 %width to i64
  %rest.head = lshr i64 %rest, 23
  %ratio = mul i64 %rest.head, %reciprocal ; 62 bits after the point
  %drop = sub i64 62, %width.wide
  %digit = lshr i64 %ratio, %drop
  %raised = shl i64 %rest, %width.wide
  %taken = mul i64 %digit, %divisor
  %rest.next = sub i64 %raised, %taken
  %left.next = sub i32 %left, %width
  %more = icmp ne i32 %left.next, 0
  br i1 %more, label %step, label %done
done:
  %once_more = sub i64 %rest.next, %divisor ; wraps if the rest was already in range
  %result = call i64 @llvm.umin.i64(i64 %rest.next, i64 %once_more)
  ret i64 %result
}
