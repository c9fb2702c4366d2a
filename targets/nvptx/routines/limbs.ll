; Arithmetic on integers too wide to expand inline. They are little-endian and 8-byte aligned, and
; %bits is a multiple of 64. No two buffers overlap, and inputs may be clobbered.

define internal void @__tdgen_shift_left_limbs(ptr %value, ptr %result, i32 %amount, i32 %bits) {
  %clamped = call i32 @llvm.umin.i32(i32 %amount, i32 %bits)
  %start = sub i32 0, %clamped
  call void @__tdgen_copy_bits(ptr %value, ptr %result, i32 %start, i32 %bits, i64 0)
  ret void
}

; %fill is 0 for a logical shift, or the sign (0 or -1) for an arithmetic one.
define internal void @__tdgen_shift_right_limbs(ptr %value, ptr %result, i32 %amount, i32 %bits, i32 %fill) {
  %start = call i32 @llvm.umin.i32(i32 %amount, i32 %bits)
  %fill.word = sext i32 %fill to i64
  call void @__tdgen_copy_bits(ptr %value, ptr %result, i32 %start, i32 %bits, i64 %fill.word)
  ret void
}

; The low half of the product, one row for each nonzero limb of %a.
define internal void @__tdgen_multiply_limbs(ptr %a, ptr %b, ptr %product, i32 %bits) {
entry:
  %count = lshr i32 %bits, 5
  call void @__tdgen_clear_limbs(ptr %product, i32 %bits)
  br label %row
row:
  %i = phi i32 [ 0, %entry ], [ %i.next, %next ]
  %factor.at = getelementptr i32, ptr %a, i32 %i
  %factor = load i32, ptr %factor.at, align 4
  %skip = icmp eq i32 %factor, 0
  br i1 %skip, label %next, label %add
add:
  %sum = getelementptr i32, ptr %product, i32 %i
  %length = sub i32 %count, %i
  %dropped = call i64 @__tdgen_add_multiple(ptr %sum, ptr %b, i32 %factor, i32 %length, i32 0)
  br label %next
next:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %count
  br i1 %more, label %row, label %done
done:
  ret void
}

; Unsigned long division on 32-bit limbs (Knuth's algorithm D). Dividing by zero gives a quotient
; of zero and leaves the dividend as the remainder.
define internal void @__tdgen_divide_limbs(ptr %dividend, ptr %divisor, ptr %quotient, ptr %remainder, i32 %bits) {
entry:
  %count = lshr i32 %bits, 5
  call void @__tdgen_clear_limbs(ptr %quotient, i32 %bits)
  br label %measure
measure:
  %length = phi i32 [ %count, %entry ], [ %last, %shorten ]
  %last = sub i32 %length, 1
  %leading.at = getelementptr i32, ptr %divisor, i32 %last
  %leading = load i32, ptr %leading.at, align 4
  %found = icmp ne i32 %leading, 0
  br i1 %found, label %normalize, label %shorten
shorten:
  %exhausted = icmp eq i32 %last, 0
  br i1 %exhausted, label %by_zero, label %measure
by_zero:
  call void @__tdgen_copy_bits(ptr %dividend, ptr %remainder, i32 0, i32 %bits, i64 0)
  ret void

normalize:
  ; Shift both until the divisor's leading bit tops a limb. From here on %remainder holds that
  ; divisor, v, and %divisor holds the running remainder, u, whose top limb stays in a register.
  %shift = call i32 @llvm.ctlz.i32(i32 %leading, i1 false)
  call void @__tdgen_shift_left_limbs(ptr %divisor, ptr %remainder, i32 %shift, i32 %bits)
  call void @__tdgen_shift_left_limbs(ptr %dividend, ptr %divisor, i32 %shift, i32 %bits)
  %highest = sub i32 %count, 1
  %highest.at = getelementptr i32, ptr %dividend, i32 %highest
  %highest.limb = load i32, ptr %highest.at, align 4
  %spilled = call i32 @llvm.fshl.i32(i32 0, i32 %highest.limb, i32 %shift)
  %v1.at = getelementptr i32, ptr %remainder, i32 %last
  %v1.limb = load i32, ptr %v1.at, align 4
  %v1 = zext i32 %v1.limb to i64
  %second = call i32 @llvm.usub.sat.i32(i32 %last, i32 1)
  %v2.at = getelementptr i32, ptr %remainder, i32 %second
  %v2.limb = load i32, ptr %v2.at, align 4
  %v2.wide = zext i32 %v2.limb to i64
  %single = icmp eq i32 %last, 0
  %v2 = select i1 %single, i64 0, i64 %v2.wide
  %first = sub i32 %count, %length
  br label %digit

digit:
  %j = phi i32 [ %first, %normalize ], [ %j.next, %advance ]
  %u0.limb = phi i32 [ %spilled, %normalize ], [ %u0.next, %advance ]
  %window = getelementptr i32, ptr %divisor, i32 %j
  %u1.at = getelementptr i32, ptr %window, i32 %last
  %u1.limb = load i32, ptr %u1.at, align 4
  %u0 = zext i32 %u0.limb to i64
  %u1 = zext i32 %u1.limb to i64
  %u0.high = shl i64 %u0, 32
  %head = or i64 %u0.high, %u1
  %digit.zero = icmp ult i64 %head, %v1
  br i1 %digit.zero, label %next, label %estimate
estimate:
  ; The guess is at most two too large. Trying it on one more limb spares most of the adding back.
  %ratio = udiv i64 %head, %v1
  %guess = call i64 @llvm.umin.i64(i64 %ratio, i64 u0xFFFFFFFF)
  %taken = mul i64 %guess, %v1
  %slack = sub i64 %head, %taken
  %needed = mul i64 %guess, %v2
  %needed.high = lshr i64 %needed, 32
  %too_large = icmp ugt i64 %needed.high, %slack
  %excess = zext i1 %too_large to i64
  %refined = sub i64 %guess, %excess
  %q.first = trunc i64 %refined to i32
  %borrow = call i64 @__tdgen_add_multiple(ptr %window, ptr %remainder, i32 %q.first, i32 %length, i32 -1)
  %top.first = sub i64 %u0, %borrow
  br label %check
check:
  %q = phi i32 [ %q.first, %estimate ], [ %q.less, %add_back ]
  %top = phi i64 [ %top.first, %estimate ], [ %top.more, %add_back ]
  %negative = icmp slt i64 %top, 0
  br i1 %negative, label %add_back, label %accept
add_back:
  %carry = call i64 @__tdgen_add_multiple(ptr %window, ptr %remainder, i32 1, i32 %length, i32 0)
  %top.more = add i64 %top, %carry
  %q.less = sub i32 %q, 1
  br label %check
accept:
  %q.at = getelementptr i32, ptr %quotient, i32 %j
  store i32 %q, ptr %q.at, align 4
  br label %next
next:
  %finished = icmp eq i32 %j, 0
  br i1 %finished, label %done, label %advance
advance:
  %u0.next = load i32, ptr %u1.at, align 4
  store i32 0, ptr %u1.at, align 4
  %j.next = sub i32 %j, 1
  br label %digit
done:
  call void @__tdgen_copy_bits(ptr %divisor, ptr %remainder, i32 %shift, i32 %bits, i64 0)
  ret void
}

; Adds %factor * %value to %sum, over %count > 0 limbs, and returns the carry. With %flip = -1 it
; subtracts and returns the borrow, because s - p = ~(~s + p).
define internal i64 @__tdgen_add_multiple(ptr %sum, ptr %value, i32 %factor, i32 %count, i32 %flip) {
entry:
  %factor.wide = zext i32 %factor to i64
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %carry = phi i64 [ 0, %entry ], [ %carry.next, %loop ]
  %limb.at = getelementptr i32, ptr %value, i32 %i
  %limb = load i32, ptr %limb.at, align 4
  %limb.wide = zext i32 %limb to i64
  %sum.at = getelementptr i32, ptr %sum, i32 %i
  %old = load i32, ptr %sum.at, align 4
  %old.flipped = xor i32 %old, %flip
  %old.wide = zext i32 %old.flipped to i64
  %product = mul i64 %limb.wide, %factor.wide
  %partial = add i64 %product, %old.wide
  %total = add i64 %partial, %carry
  %new.flipped = trunc i64 %total to i32
  %new = xor i32 %new.flipped, %flip
  store i32 %new, ptr %sum.at, align 4
  %carry.next = lshr i64 %total, 32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %count
  br i1 %more, label %loop, label %done
done:
  ret i64 %carry.next
}

; Fills %result with the bits of %value from bit %start up. %start may be negative; bits outside
; %value come from %fill.
define internal void @__tdgen_copy_bits(ptr %value, ptr %result, i32 %start, i32 %bits, i64 %fill) {
entry:
  %count = lshr i32 %bits, 6
  %first = ashr i32 %start, 6
  %offset = and i32 %start, 63
  %offset.wide = zext i32 %offset to i64
  %low.first = call i64 @__tdgen_word_or_fill(ptr %value, i32 %first, i32 %count, i64 %fill)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %low = phi i64 [ %low.first, %entry ], [ %high, %loop ]
  %i.next = add i32 %i, 1
  %source = add i32 %first, %i.next
  %high = call i64 @__tdgen_word_or_fill(ptr %value, i32 %source, i32 %count, i64 %fill)
  %word = call i64 @llvm.fshr.i64(i64 %high, i64 %low, i64 %offset.wide)
  %word.at = getelementptr i64, ptr %result, i32 %i
  store i64 %word, ptr %word.at, align 8
  %more = icmp ult i32 %i.next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal i64 @__tdgen_word_or_fill(ptr %value, i32 %index, i32 %count, i64 %fill) {
  %inside = icmp ult i32 %index, %count
  %safe = select i1 %inside, i32 %index, i32 0
  %word.at = getelementptr i64, ptr %value, i32 %safe
  %word = load i64, ptr %word.at, align 8
  %result = select i1 %inside, i64 %word, i64 %fill
  ret i64 %result
}

define internal void @__tdgen_clear_limbs(ptr %value, i32 %bits) {
entry:
  %count = lshr i32 %bits, 6
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %word.at = getelementptr i64, ptr %value, i32 %i
  store i64 0, ptr %word.at, align 8
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
