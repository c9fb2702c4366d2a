; IEEE binary128 arithmetic on bit patterns: a sign, 15 exponent bits and 112 fraction bits.
;
; An unpacked number is sig * 2^exp, with a float stand-in, its "kind": 0, 1 (any other finite
; value), infinity or NaN, with the number's sign. Running an operation on the kinds lets the
; hardware work out the sign and the special cases.
;
; Where low bits are dropped, bit 0 is set if any of them was ("sticky"). That is enough to round
; correctly, as long as bit 0 lies at least two places below the result's last.

define internal i128 @__tdgen_quad_add(i128 %x, i128 %y) {
entry:
  %x.abs = and i128 %x, u0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  %y.abs = and i128 %y, u0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  %swap = icmp ult i128 %x.abs, %y.abs
  %big = select i1 %swap, i128 %y, i128 %x
  %small = select i1 %swap, i128 %x, i128 %y
  %big.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %big)
  %big.sig = extractvalue { i128, i32, float } %big.parts, 0
  %big.exp = extractvalue { i128, i32, float } %big.parts, 1
  %big.kind = extractvalue { i128, i32, float } %big.parts, 2
  %small.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %small)
  %small.sig = extractvalue { i128, i32, float } %small.parts, 0
  %small.exp = extractvalue { i128, i32, float } %small.parts, 1
  %small.kind = extractvalue { i128, i32, float } %small.parts, 2
  %kind = fadd float %big.kind, %small.kind
  %finite = call i1 @__tdgen_quad_is_finite(float %kind)
  br i1 %finite, label %compute, label %special
special:
  %exceptional = call i128 @__tdgen_quad_special(float %kind, i128 %x, i128 %y, i128 0)
  ret i128 %exceptional
compute:
  ; Both move down one place, to make room for a carry.
  %exp = add i32 %big.exp, 1
  %gap = sub i32 %exp, %small.exp
  %big.aligned = lshr i128 %big.sig, 1
  %small.aligned = call i128 @__tdgen_quad_shift_sticky(i128 %small.sig, i32 %gap)
  %signs = xor i128 %x, %y
  %opposite = icmp slt i128 %signs, 0
  %small.negated = sub i128 0, %small.aligned
  %term = select i1 %opposite, i128 %small.negated, i128 %small.aligned
  %sig = add i128 %big.aligned, %term
  %is_zero = icmp eq i128 %sig, 0
  %sign = select i1 %is_zero, float %kind, float %big.kind
  %result = call i128 @__tdgen_quad_pack(float %sign, i128 %sig, i32 %exp)
  ret i128 %result
}

define internal i128 @__tdgen_quad_mul(i128 %x, i128 %y) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %y.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %y)
  %y.sig = extractvalue { i128, i32, float } %y.parts, 0
  %y.exp = extractvalue { i128, i32, float } %y.parts, 1
  %y.kind = extractvalue { i128, i32, float } %y.parts, 2
  %kind = fmul float %x.kind, %y.kind
  %finite = call i1 @__tdgen_quad_is_finite(float %kind)
  br i1 %finite, label %compute, label %special
special:
  %exceptional = call i128 @__tdgen_quad_special(float %kind, i128 %x, i128 %y, i128 0)
  ret i128 %exceptional
compute:
  %x.wide = zext i128 %x.sig to i256
  %y.wide = zext i128 %y.sig to i256
  %product = mul i256 %x.wide, %y.wide
  %product.exp = add i32 %x.exp, %y.exp
  %result = call i128 @__tdgen_quad_pack_wide(float %kind, i256 %product, i32 %product.exp)
  ret i128 %result
}

define internal i128 @__tdgen_quad_fma(i128 %x, i128 %y, i128 %z) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %y.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %y)
  %y.sig = extractvalue { i128, i32, float } %y.parts, 0
  %y.exp = extractvalue { i128, i32, float } %y.parts, 1
  %y.kind = extractvalue { i128, i32, float } %y.parts, 2
  %z.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %z)
  %z.sig = extractvalue { i128, i32, float } %z.parts, 0
  %z.exp = extractvalue { i128, i32, float } %z.parts, 1
  %z.kind = extractvalue { i128, i32, float } %z.parts, 2
  %product.kind = fmul float %x.kind, %y.kind
  %kind = fadd float %product.kind, %z.kind
  %finite = call i1 @__tdgen_quad_is_finite(float %kind)
  br i1 %finite, label %compute, label %special
special:
  %exceptional = call i128 @__tdgen_quad_special(float %kind, i128 %x, i128 %y, i128 %z)
  ret i128 %exceptional
compute:
  ; Both terms go just under 2^254, which leaves room for a carry and a sign.
  %x.wide = zext i128 %x.sig to i256
  %y.wide = zext i128 %y.sig to i256
  %z.wide = zext i128 %z.sig to i256
  %full = mul i256 %x.wide, %y.wide
  %full.exp = add i32 %x.exp, %y.exp
  %product = lshr i256 %full, 2
  %product.exp = add i32 %full.exp, 2
  %addend = shl i256 %z.wide, 126
  %addend.exp = sub i32 %z.exp, 126
  %swap = icmp slt i32 %product.exp, %addend.exp
  %upper = select i1 %swap, i256 %addend, i256 %product
  %lower = select i1 %swap, i256 %product, i256 %addend
  %upper.kind = select i1 %swap, float %z.kind, float %product.kind
  %lower.kind = select i1 %swap, float %product.kind, float %z.kind
  %upper.exp = select i1 %swap, i32 %addend.exp, i32 %product.exp
  %lower.exp = select i1 %swap, i32 %product.exp, i32 %addend.exp

  ; Both end in many zeros, so bits are lost only when the terms are too far apart to cancel.
  %gap = sub i32 %upper.exp, %lower.exp
  %gap.clamped = call i32 @llvm.umin.i32(i32 %gap, i32 255)
  %amount = zext i32 %gap.clamped to i256
  %kept = lshr i256 %lower, %amount
  %restored = shl i256 %kept, %amount
  %inexact = icmp ne i256 %restored, %lower
  %sticky = zext i1 %inexact to i256
  %aligned = or i256 %kept, %sticky
  %opposite = fcmp one float %upper.kind, %lower.kind
  %negated = sub i256 0, %aligned
  %term = select i1 %opposite, i256 %negated, i256 %aligned
  %sum = add i256 %upper, %term
  %overtaken = icmp slt i256 %sum, 0
  %winner = select i1 %overtaken, float %lower.kind, float %upper.kind
  %is_zero = icmp eq i256 %sum, 0
  %sign = select i1 %is_zero, float %kind, float %winner

  ; Cancellation may have left the leading bit anywhere.
  %sum.negated = sub i256 0, %sum
  %abs = select i1 %overtaken, i256 %sum.negated, i256 %sum
  %zeros.wide = call i256 @llvm.ctlz.i256(i256 %abs, i1 false)
  %shift = and i256 %zeros.wide, 255
  %sig = shl i256 %abs, %shift
  %zeros = trunc i256 %shift to i32
  %exp = sub i32 %upper.exp, %zeros
  %result = call i128 @__tdgen_quad_pack_wide(float %sign, i256 %sig, i32 %exp)
  ret i128 %result
}

define internal i128 @__tdgen_quad_div(i128 %x, i128 %y) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %y.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %y)
  %y.sig = extractvalue { i128, i32, float } %y.parts, 0
  %y.exp = extractvalue { i128, i32, float } %y.parts, 1
  %y.kind = extractvalue { i128, i32, float } %y.parts, 2
  %kind = fdiv float %x.kind, %y.kind
  %size = call float @llvm.fabs.f32(float %kind)
  %ordinary = fcmp oeq float %size, 1.0
  br i1 %ordinary, label %compute, label %special
special:
  %exceptional = call i128 @__tdgen_quad_special(float %kind, i128 %x, i128 %y, i128 0)
  ret i128 %exceptional
compute:
  %division = call { i128, i128 } @__tdgen_quad_long_divide(i128 %x.sig, i128 %y.sig, i32 116)
  %quotient = extractvalue { i128, i128 } %division, 0
  %rest = extractvalue { i128, i128 } %division, 1
  %inexact = icmp ne i128 %rest, 0
  %sticky = zext i1 %inexact to i128
  %sig = or i128 %quotient, %sticky
  %gap = sub i32 %x.exp, %y.exp
  %exp = sub i32 %gap, 116
  %result = call i128 @__tdgen_quad_pack(float %kind, i128 %sig, i32 %exp)
  ret i128 %result
}

define internal i128 @__tdgen_quad_fmod(i128 %x, i128 %y) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %y.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %y)
  %y.sig = extractvalue { i128, i32, float } %y.parts, 0
  %y.exp = extractvalue { i128, i32, float } %y.parts, 1
  %y.kind = extractvalue { i128, i32, float } %y.parts, 2
  %x.valid = call i1 @__tdgen_quad_is_finite(float %x.kind)
  %y.valid = fcmp one float %y.kind, 0.0
  %valid = and i1 %x.valid, %y.valid
  br i1 %valid, label %compare, label %special
special:
  %nan = call i128 @__tdgen_quad_special(float 0x7FF8000000000000, i128 %x, i128 %y, i128 0)
  ret i128 %nan
compare:
  %gap = sub i32 %x.exp, %y.exp
  %smaller = icmp slt i32 %gap, 0
  br i1 %smaller, label %unchanged, label %compute
unchanged:
  ret i128 %x
compute:
  %division = call { i128, i128 } @__tdgen_quad_long_divide(i128 %x.sig, i128 %y.sig, i32 %gap)
  %rest = extractvalue { i128, i128 } %division, 1
  %result = call i128 @__tdgen_quad_pack(float %x.kind, i128 %rest, i32 %y.exp)
  ret i128 %result
}

; Starts from the double-precision root, and adds 29 bits in each of two Newton steps.
define internal i128 @__tdgen_quad_sqrt(i128 %x) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %ordinary = fcmp oeq float %x.kind, 1.0
  br i1 %ordinary, label %start, label %special
special:
  %negative = fcmp olt float %x.kind, 0.0
  %kind = select i1 %negative, float 0x7FF8000000000000, float %x.kind
  %exceptional = call i128 @__tdgen_quad_special(float %kind, i128 %x, i128 0, i128 0)
  ret i128 %exceptional
start:
  ; A radicand of 113 or 114 bits, whichever makes its exponent even.
  %parity = and i32 %x.exp, 1
  %shift = add i32 %parity, 14
  %shift.wide = zext i32 %shift to i128
  %radicand = lshr i128 %x.sig, %shift.wide
  %radicand.exp = add i32 %x.exp, %shift
  %head = call double @__tdgen_quad_slice(i128 %radicand, i128 51)
  %whole = fmul double %head, 0x4320000000000000 ; 2^51
  %seed = call double @llvm.sqrt.f64(double %whole)
  %seed.word = fptoui double %seed to i64
  %root.first = zext i64 %seed.word to i128
  %square = mul i128 %root.first, %root.first
  %rest.first = sub i128 %radicand, %square
  %slope.first = fdiv double 0x4350000000000000, %seed ; 2^54 = 2^26 * 2^29 / 2
  br label %step
step:
  ; %rest is the signed excess of the radicand over %root squared; the terms wrap, but it fits.
  %root = phi i128 [ %root.first, %start ], [ %root.next, %step ]
  %rest = phi i128 [ %rest.first, %start ], [ %rest.next, %step ]
  %slope = phi double [ %slope.first, %start ], [ %slope.next, %step ]
  %last = phi i1 [ false, %start ], [ true, %step ]
  %rest.head = call double @__tdgen_quad_slice(i128 %rest, i128 26)
  %estimate = fmul double %rest.head, %slope
  %digit = call i128 @__tdgen_quad_nearest(double %estimate)
  %root.raised = shl i128 %root, 29
  %root.next = add i128 %root.raised, %digit
  %both = add i128 %root.raised, %root.next
  %taken = mul i128 %both, %digit
  %rest.raised = shl i128 %rest, 58
  %rest.next = sub i128 %rest.raised, %taken
  %slope.next = fmul double %slope, 0x3E20000000000000 ; 2^-29
  br i1 %last, label %done, label %step
done:
  ; The root is off by less than one, and the rest tells in which direction.
  %overshoot = lshr i128 %rest.next, 127
  %floor = sub i128 %root.next, %overshoot
  %inexact = icmp ne i128 %rest.next, 0
  %sticky = zext i1 %inexact to i128
  %sig = or i128 %floor, %sticky
  %half.exp = ashr i32 %radicand.exp, 1
  %exp = sub i32 %half.exp, 58
  %result = call i128 @__tdgen_quad_pack(float 1.0, i128 %sig, i32 %exp)
  ret i128 %result
}

define internal i128 @__tdgen_quad_ldexp(i128 %x, i32 %scale) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %finite = call i1 @__tdgen_quad_is_finite(float %x.kind)
  br i1 %finite, label %compute, label %special
special:
  %exceptional = call i128 @__tdgen_quad_special(float %x.kind, i128 %x, i128 0, i128 0)
  ret i128 %exceptional
compute:
  %clamped = call i32 @__tdgen_quad_clamp_scale(i32 %scale)
  %exp = add i32 %x.exp, %clamped
  %result = call i128 @__tdgen_quad_pack(float %x.kind, i128 %x.sig, i32 %exp)
  ret i128 %result
}

; %mode is 0 for nearest even, 1 toward zero, 2 down, 3 up, or 4 for nearest with ties away.
define internal i128 @__tdgen_quad_to_integral(i128 %x, i32 %mode) {
entry:
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %finite = call i1 @__tdgen_quad_is_finite(float %x.kind)
  br i1 %finite, label %compute, label %special
special:
  %exceptional = call i128 @__tdgen_quad_special(float %x.kind, i128 %x, i128 0, i128 0)
  ret i128 %exceptional
compute:
  ; A number that is already whole drops only the zeros that unpacking appended.
  %point = sub i32 0, %x.exp
  %drop = call i32 @llvm.smax.i32(i32 %point, i32 15)
  %negative = icmp slt i128 %x, 0
  %outward.mode = select i1 %negative, i32 2, i32 3
  %outward = icmp eq i32 %mode, %outward.mode
  %ties_away = icmp eq i32 %mode, 4
  %ties_even = icmp eq i32 %mode, 0
  %nudge.directed = select i1 %outward, i32 3, i32 0
  %nudge.away = select i1 %ties_away, i32 2, i32 %nudge.directed
  %nudge = select i1 %ties_even, i32 1, i32 %nudge.away
  %sig = call i128 @__tdgen_quad_round_off(i128 %x.sig, i32 %drop, i32 %nudge)
  %exp = add i32 %x.exp, %drop
  %result = call i128 @__tdgen_quad_pack(float %x.kind, i128 %sig, i32 %exp)
  ret i128 %result
}

; %value * 2^%scale, rounded once.
define internal i128 @__tdgen_quad_from_unsigned(i128 %value, i32 %scale) {
  %exp = call i32 @__tdgen_quad_clamp_scale(i32 %scale)
  %result = call i128 @__tdgen_quad_pack(float 1.0, i128 %value, i32 %exp)
  ret i128 %result
}

; Always exact: the fields move up, and the exponent takes the new bias.
define internal i128 @__tdgen_quad_from_double(double %x) {
  %bits = bitcast double %x to i64
  %sign = and i64 %bits, u0x8000000000000000
  %abs = xor i64 %bits, %sign
  %tiny = icmp ult i64 %abs, u0x0010000000000000
  %is_zero = icmp eq i64 %abs, 0
  %finite = icmp ult i64 %abs, u0x7FF0000000000000
  %is_nan = icmp ugt i64 %abs, u0x7FF0000000000000
  ; A subnormal's bits, read as an integer, are its value * 2^1074; converting them normalizes it.
  %scaled = uitofp i64 %abs to double
  %scaled.bits = bitcast double %scaled to i64
  %normal = select i1 %tiny, i64 %scaled.bits, i64 %abs
  %quiet = or i64 %abs, u0x0008000000000000
  %fields = select i1 %is_nan, i64 %quiet, i64 %normal
  %rebias.normal = select i1 %finite, i128 15360, i128 30720 ; 16383 - 1023, or 32767 - 2047
  %rebias.tiny = select i1 %is_zero, i128 0, i128 14286 ; 15360 - 1074
  %rebias = select i1 %tiny, i128 %rebias.tiny, i128 %rebias.normal
  %rebias.placed = shl i128 %rebias, 112
  %fields.wide = zext i64 %fields to i128
  %fields.placed = shl i128 %fields.wide, 60
  %magnitude = add i128 %fields.placed, %rebias.placed
  %sign.wide = zext i64 %sign to i128
  %sign.placed = shl i128 %sign.wide, 64
  %result = or i128 %sign.placed, %magnitude
  ret i128 %result
}

define internal double @__tdgen_quad_to_double(i128 %x) {
  %result = call double @__tdgen_quad_narrow(i128 %x, i1 false)
  ret double %result
}

; Rounds to odd, so that narrowing the result further rounds as if only once.
define internal double @__tdgen_quad_to_odd_double(i128 %x) {
  %result = call double @__tdgen_quad_narrow(i128 %x, i1 true)
  ret double %result
}

define internal double @__tdgen_quad_narrow(i128 %x, i1 %to_odd) {
  %x.parts = call { i128, i32, float } @__tdgen_quad_unpack(i128 %x)
  %x.sig = extractvalue { i128, i32, float } %x.parts, 0
  %x.exp = extractvalue { i128, i32, float } %x.parts, 1
  %x.kind = extractvalue { i128, i32, float } %x.parts, 2
  %rounded.wide = call i128 @__tdgen_quad_encode(i128 %x.sig, i32 %x.exp, i32 52, i32 1023, i1 %to_odd)
  %rounded = trunc i128 %rounded.wide to i64
  ; For an infinity or NaN, these bits are already a full exponent and the top of the payload.
  %lowered = lshr i128 %x, 60
  %lowered.word = trunc i128 %lowered to i64
  %payload = and i64 %lowered.word, u0x7FFFFFFFFFFFFFFF
  %is_nan = fcmp uno float %x.kind, 0.0
  %quiet_bit = select i1 %is_nan, i64 u0x0008000000000000, i64 0
  %exceptional = or i64 %payload, %quiet_bit
  %finite = call i1 @__tdgen_quad_is_finite(float %x.kind)
  %abs = select i1 %finite, i64 %rounded, i64 %exceptional
  %negative = icmp slt i128 %x, 0
  %sign = select i1 %negative, i64 u0x8000000000000000, i64 0
  %bits = or i64 %sign, %abs
  %result = bitcast i64 %bits to double
  ret double %result
}

; Returns { sig, exp, kind }. A nonzero sig has bit 127 set and ends in at least 15 zeros. Zero gets
; an exponent so low that it stays below every other, even in a product.
define internal { i128, i32, float } @__tdgen_quad_unpack(i128 %x) {
  %abs = and i128 %x, u0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  %field.wide = lshr i128 %abs, 112
  %field = trunc i128 %field.wide to i32
  ; Taking all but one out of the exponent field leaves the implicit bit.
  %steps = call i32 @llvm.usub.sat.i32(i32 %field, i32 1)
  %steps.wide = zext i32 %steps to i128
  %base = shl i128 %steps.wide, 112
  %raw = sub i128 %abs, %base
  %zeros.wide = call i128 @llvm.ctlz.i128(i128 %raw, i1 false)
  %shift = and i128 %zeros.wide, 127
  %sig = shl i128 %raw, %shift
  %zeros = trunc i128 %shift to i32
  %raw.exp = sub i32 %steps, 16494 ; the least subnormal is 2^-16494
  %nonzero.exp = sub i32 %raw.exp, %zeros
  %is_zero = icmp eq i128 %abs, 0
  %exp = select i1 %is_zero, i32 -100000, i32 %nonzero.exp
  %finite = icmp ne i32 %field, 32767
  %is_infinite = icmp eq i128 %abs, u0x7FFF0000000000000000000000000000
  %size.finite = select i1 %is_zero, float 0.0, float 1.0
  %size.other = select i1 %is_infinite, float 0x7FF0000000000000, float 0x7FF8000000000000
  %size = select i1 %finite, float %size.finite, float %size.other
  %negative = icmp slt i128 %x, 0
  %size.negated = fneg float %size
  %kind = select i1 %negative, float %size.negated, float %size
  %with_sig = insertvalue { i128, i32, float } zeroinitializer, i128 %sig, 0
  %with_exp = insertvalue { i128, i32, float } %with_sig, i32 %exp, 1
  %parts = insertvalue { i128, i32, float } %with_exp, float %kind, 2
  ret { i128, i32, float } %parts
}

define internal i1 @__tdgen_quad_is_finite(float %kind) {
  %size = call float @llvm.fabs.f32(float %kind)
  %finite = fcmp olt float %size, 0x7FF0000000000000
  ret i1 %finite
}

; The zero, infinity or NaN that %kind stands for. A NaN copies the first operand that is one.
define internal i128 @__tdgen_quad_special(float %kind, i128 %x, i128 %y, i128 %z) {
  %from_z = call i128 @__tdgen_quad_nan_or(i128 %z, i128 u0x7FFF0000000000000000000000000000)
  %from_y = call i128 @__tdgen_quad_nan_or(i128 %y, i128 %from_z)
  %from_x = call i128 @__tdgen_quad_nan_or(i128 %x, i128 %from_y)
  %nan = or i128 %from_x, u0x00008000000000000000000000000000
  %is_zero = fcmp oeq float %kind, 0.0
  %abs = select i1 %is_zero, i128 0, i128 u0x7FFF0000000000000000000000000000
  %signed = call i128 @__tdgen_quad_with_sign(float %kind, i128 %abs)
  %is_nan = fcmp uno float %kind, 0.0
  %result = select i1 %is_nan, i128 %nan, i128 %signed
  ret i128 %result
}

define internal i128 @__tdgen_quad_nan_or(i128 %x, i128 %otherwise) {
  %abs = and i128 %x, u0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  %is_nan = icmp ugt i128 %abs, u0x7FFF0000000000000000000000000000
  %result = select i1 %is_nan, i128 %x, i128 %otherwise
  ret i128 %result
}

define internal i128 @__tdgen_quad_with_sign(float %sign, i128 %abs) {
  %bits = bitcast float %sign to i32
  %negative = icmp slt i32 %bits, 0
  %sign_bit = select i1 %negative, i128 u0x80000000000000000000000000000000, i128 0
  %result = or i128 %sign_bit, %abs
  ret i128 %result
}

; The quad nearest to %sig * 2^%exp, with the sign of %sign.
define internal i128 @__tdgen_quad_pack(float %sign, i128 %sig, i32 %exp) {
  %abs = call i128 @__tdgen_quad_encode(i128 %sig, i32 %exp, i32 112, i32 16383, i1 false)
  %result = call i128 @__tdgen_quad_with_sign(float %sign, i128 %abs)
  ret i128 %result
}

; The same for a wide %sig, which is zero or has its leading bit among the top few.
define internal i128 @__tdgen_quad_pack_wide(float %sign, i256 %sig, i32 %exp) {
  %high.wide = lshr i256 %sig, 128
  %high = trunc i256 %high.wide to i128
  %low = trunc i256 %sig to i128
  %inexact = icmp ne i128 %low, 0
  %sticky = zext i1 %inexact to i128
  %narrow = or i128 %high, %sticky
  %narrow.exp = add i32 %exp, 128
  %result = call i128 @__tdgen_quad_pack(float %sign, i128 %narrow, i32 %narrow.exp)
  ret i128 %result
}

; Rounds %sig * 2^%exp, to nearest even or to odd, into the format with this fraction width and bias.
define internal i128 @__tdgen_quad_encode(i128 %sig, i32 %exp, i32 %fraction_bits, i32 %bias, i1 %to_odd) {
  %zeros.wide = call i128 @llvm.ctlz.i128(i128 %sig, i1 false)
  %shift = and i128 %zeros.wide, 127
  %normal = shl i128 %sig, %shift
  %zeros = trunc i128 %shift to i32
  ; %steps is the exponent field less one. The implicit bit adds that one back, and a carry out of
  ; the rounding adds another.
  %normal.exp = sub i32 %exp, %zeros
  %offset = add i32 %bias, 126
  %steps.wanted = add i32 %normal.exp, %offset
  %steps.floored = call i32 @llvm.smax.i32(i32 %steps.wanted, i32 0)
  %steps.most = shl i32 %bias, 1
  %steps = call i32 @llvm.smin.i32(i32 %steps.floored, i32 %steps.most)
  %underflow = sub i32 %steps.floored, %steps.wanted
  %spare = sub i32 127, %fraction_bits
  %drop = add i32 %spare, %underflow
  %nearest = call i128 @__tdgen_quad_round_off(i128 %normal, i32 %drop, i32 1)
  %odd = call i128 @__tdgen_quad_shift_sticky(i128 %normal, i32 %drop)
  %rounded = select i1 %to_odd, i128 %odd, i128 %nearest
  %place = zext i32 %fraction_bits to i128
  %steps.wide = zext i32 %steps to i128
  %base = shl i128 %steps.wide, %place
  %packed = add i128 %base, %rounded
  ; Overflow gives infinity or, when rounding to odd, the finite number just below it.
  %full = or i32 %steps.most, 1
  %full.wide = zext i32 %full to i128
  %infinity = shl i128 %full.wide, %place
  %below = zext i1 %to_odd to i128
  %limit = sub i128 %infinity, %below
  %limited = call i128 @llvm.umin.i128(i128 %packed, i128 %limit)
  %is_zero = icmp eq i128 %sig, 0
  %result = select i1 %is_zero, i128 0, i128 %limited
  ret i128 %result
}

; Drops %drop > 2 low bits, after adding %nudge quarters of the last place that stays:
; 0 truncates, 1 rounds to nearest even, 2 to nearest with ties away, and 3 away from zero.
define internal i128 @__tdgen_quad_round_off(i128 %value, i32 %drop, i32 %nudge) {
  %amount = sub i32 %drop, 2
  %quarters = call i128 @__tdgen_quad_shift_sticky(i128 %value, i32 %amount)
  %low = trunc i128 %quarters to i32
  %last_three = and i32 %low, 7
  %odd_tie = icmp eq i32 %last_three, 6
  %ties_even = icmp eq i32 %nudge, 1
  %tie_rises = and i1 %odd_tie, %ties_even
  %added = select i1 %tie_rises, i32 2, i32 %nudge
  %added.wide = zext i32 %added to i128
  %nudged = add i128 %quarters, %added.wide
  %result = lshr i128 %nudged, 2
  ret i128 %result
}

; Shifts right by any amount. Past 127, only the sticky bit is left, just as at 127.
define internal i128 @__tdgen_quad_shift_sticky(i128 %value, i32 %amount) {
  %clamped = call i32 @llvm.umin.i32(i32 %amount, i32 127)
  %shift = zext i32 %clamped to i128
  %kept = lshr i128 %value, %shift
  %restored = shl i128 %kept, %shift
  %inexact = icmp ne i128 %restored, %value
  %sticky = zext i1 %inexact to i128
  %result = or i128 %kept, %sticky
  ret i128 %result
}

; Beyond this range every result overflows or vanishes; within it, exponent sums cannot wrap.
define internal i32 @__tdgen_quad_clamp_scale(i32 %scale) {
  %floored = call i32 @llvm.smax.i32(i32 %scale, i32 -40000)
  %clamped = call i32 @llvm.smin.i32(i32 %floored, i32 40000)
  ret i32 %clamped
}

; Divides %x * 2^%gap by %y, both nonzero unpacked significands, 48 bits a step. Returns the low
; 128 bits of the quotient, and the remainder.
define internal { i128, i128 } @__tdgen_quad_long_divide(i128 %x, i128 %y, i32 %gap) {
entry:
  %dividend = lshr i128 %x, 15
  %divisor = lshr i128 %y, 15
  %divisor.head = call double @__tdgen_quad_slice(i128 %divisor, i128 50)
  %reciprocal = fdiv double 1.0, %divisor.head
  br label %step
step:
  %rest = phi i128 [ %dividend, %entry ], [ %rest.next, %step ]
  %quotient = phi i128 [ 0, %entry ], [ %quotient.next, %step ]
  %left = phi i32 [ %gap, %entry ], [ %left.next, %step ]
  %width = call i32 @llvm.umin.i32(i32 %left, i32 48)
  %width.word = zext i32 %width to i64
  %width.wide = zext i32 %width to i128
  %power = shl i64 1, %width.word
  %scale = uitofp i64 %power to double
  %rest.head = call double @__tdgen_quad_slice(i128 %rest, i128 50)
  %ratio = fmul double %rest.head, %reciprocal
  %estimate = fmul double %ratio, %scale
  ; The estimate is good to about a quarter, so the nearest integer is right or one too large.
  ; The terms below wrap, but their difference fits, and its sign tells which.
  %guess = call i128 @__tdgen_quad_nearest(double %estimate)
  %rest.raised = shl i128 %rest, %width.wide
  %taken = mul i128 %guess, %divisor
  %trial = sub i128 %rest.raised, %taken
  %overshoot = ashr i128 %trial, 127
  %refund = and i128 %divisor, %overshoot
  %rest.next = add i128 %trial, %refund
  %digit = add i128 %guess, %overshoot
  %quotient.raised = shl i128 %quotient, %width.wide
  %quotient.next = add i128 %quotient.raised, %digit
  %left.next = sub i32 %left, %width
  %more = icmp ne i32 %left.next, 0
  br i1 %more, label %step, label %done
done:
  %remainder = shl i128 %rest.next, 15
  %with_quotient = insertvalue { i128, i128 } zeroinitializer, i128 %quotient.next, 0
  %both = insertvalue { i128, i128 } %with_quotient, i128 %remainder, 1
  ret { i128, i128 } %both
}

; The signed 64 bits of %value from bit %start up, as a double.
define internal double @__tdgen_quad_slice(i128 %value, i128 %start) {
  %lowered = lshr i128 %value, %start
  %word = trunc i128 %lowered to i64
  %result = sitofp i64 %word to double
  ret double %result
}

define internal i128 @__tdgen_quad_nearest(double %estimate) {
  %whole = call double @llvm.rint.f64(double %estimate)
  %word = fptosi double %whole to i64
  %result = sext i64 %word to i128
  ret i128 %result
}
