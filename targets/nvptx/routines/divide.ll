; Unsigned 128-bit division. Each step estimates what is left of the quotient in double precision,
; never too high, and takes that multiple of the divisor away, which settles about 49 bits.
; Dividing by zero gives all ones.
define internal i128 @__tdgen_udiv_i128(i128 %dividend, i128 %divisor) {
entry:
  %is_zero = icmp eq i128 %divisor, 0
  br i1 %is_zero, label %by_zero, label %classify
by_zero:
  ret i128 -1
classify:
  %either = or i128 %dividend, %divisor
  %fits = icmp ule i128 %either, u0xFFFFFFFFFFFFFFFF
  br i1 %fits, label %narrow, label %wide
narrow:
  %dividend.low = trunc i128 %dividend to i64
  %divisor.low = trunc i128 %divisor to i64
  %quotient.low = udiv i64 %dividend.low, %divisor.low
  %quotient.narrow = zext i64 %quotient.low to i128
  ret i128 %quotient.narrow

wide:
  %divisor.zeros = call i128 @llvm.ctlz.i128(i128 %divisor, i1 false)
  %divisor.head = call double @__tdgen_udiv_head(i128 %divisor, i128 %divisor.zeros)
  ; The numerator is 1 - 2^-50, which outweighs the four roundings in an estimate.
  %reciprocal = fdiv double 0x3FEFFFFFFFFFFFF8, %divisor.head
  br label %check
check:
  %rest = phi i128 [ %dividend, %wide ], [ %rest.next, %step ]
  %quotient = phi i128 [ 0, %wide ], [ %quotient.next, %step ]
  %finished = icmp ult i128 %rest, %divisor
  br i1 %finished, label %done, label %step
step:
  %rest.zeros = call i128 @llvm.ctlz.i128(i128 %rest, i1 false)
  %rest.head = call double @__tdgen_udiv_head(i128 %rest, i128 %rest.zeros)
  %ratio = fmul double %rest.head, %reciprocal
  ; The ratio is below 2, so it converts to an integer with 62 bits after the point.
  %scaled = fmul double %ratio, 0x43D0000000000000
  %fixed = fptoui double %scaled to i64
  %fixed.wide = zext i64 %fixed to i128
  %fixed.top = shl i128 %fixed.wide, 65
  %gap = sub i128 %divisor.zeros, %rest.zeros
  %drop = sub i128 127, %gap
  %estimate = lshr i128 %fixed.top, %drop
  ; The divisor goes at least once, even where the estimate falls just short of that.
  %part = call i128 @llvm.umax.i128(i128 %estimate, i128 1)
  %taken = mul i128 %part, %divisor
  %rest.next = sub i128 %rest, %taken
  %quotient.next = add i128 %quotient, %part
  br label %check
done:
  ret i128 %quotient
}

; The 64 bits that follow the leading zeros of a nonzero value.
define internal double @__tdgen_udiv_head(i128 %value, i128 %zeros) {
  %normal = shl i128 %value, %zeros
  %high = lshr i128 %normal, 64
  %word = trunc i128 %high to i64
  %head = uitofp i64 %word to double
  ret double %head
}
