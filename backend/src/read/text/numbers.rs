//! Integer and floating-point literals.

use tdgen_rules::Type;

use super::Parser;
use crate::ir::{Bits, floats};
use crate::support::diagnostic::Result;
use crate::target::Target;

impl Parser<'_, '_> {
    /// Any integer of up to 19 digits, which is nearly all of them.
    #[inline]
    pub(super) fn short_integer(&mut self) -> Option<u64> {
        let sign = usize::from(self.peek() == b'-');
        let (size, length) = self.digits_at(sign);
        (length > 0 && self.ends_word_at(sign + length)).then(|| {
            self.advance(sign + length);
            if sign == 1 { size.wrapping_neg() } else { size }
        })
    }

    /// A literal that is too large is cut to the width, as in LLVM.
    pub(super) fn integer(&mut self, ty: Type) -> Result<Bits> {
        let (word, width) = (self.peek_word(), ty.bits());
        let (digits, radix) = match word {
            [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16),
            [b'-', digits @ ..] | digits => (digits, 10),
        };
        if digits.is_empty() || !digits.iter().all(|&digit| (digit as char).is_digit(radix)) {
            return self.expected("an integer");
        }
        let mut bits = Bits::signed(0, width);
        let multiply_add = |bits: &mut Bits, factor: u32, addend: u32| {
            bits.0.iter_mut().fold(u128::from(addend), |carry, limb| {
                let total = u128::from(*limb) * u128::from(factor) + carry;
                *limb = total as u64;
                total >> 64
            });
        };
        digits
            .iter()
            .filter_map(|&digit| (digit as char).to_digit(radix))
            .for_each(|digit| multiply_add(&mut bits, radix, digit));
        if word[0] == b'-' {
            bits.0.iter_mut().for_each(|limb| *limb = !*limb);
            multiply_add(&mut bits, 1, 1);
        } else if let (b's', Some(top)) = (word[0], (0..width).rfind(|&bit| Bits::word(&bits.0, bit, 1) != 0)) {
            // The highest one is the sign.
            bits.place(top + 1, &Bits::signed(-1, width).0, 0, width - top - 1);
        }
        self.advance(word.len());
        Ok(bits.truncated(width))
    }

    pub(super) fn float(&mut self, ty: Type) -> Result<Bits> {
        let rest = self.rest();
        let length =
            rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte)).unwrap_or(rest.len());
        let (text, start) = (std::str::from_utf8(&rest[..length]).unwrap_or_default(), self.cursor);
        self.advance(length);
        let unsigned = text.trim_start_matches(['+', '-']);
        let quiet = 1 << (ty.fraction_bits() - 1);
        let special = |fraction| Some(floats::special(ty, text.starts_with('-'), fraction));
        let bits = match unsigned {
            "inf" => special(0),
            "qnan" => special(quiet),
            "nan" | "snan" => {
                let payload = self
                    .in_parentheses(|cursor| Ok(hexadecimal(cursor.word().strip_prefix(b"0x").unwrap_or_default())))?;
                payload
                    .filter(|&payload| payload < quiet)
                    .and_then(|payload| special(if unsigned == "nan" { payload | quiet } else { payload }))
            }
            _ if text.starts_with("f0x") => {
                hexadecimal(&text.as_bytes()[3..]).filter(|bits| bits.unbounded_shr(ty.bits()) == 0)
            }
            _ if text.starts_with("0x") && !text.contains(['p', 'P']) => bit_pattern(self.target, ty, &text[2..]),
            _ if unsigned.starts_with(|first: char| first.is_ascii_digit()) && text.contains(['.', 'p', 'P']) => {
                floats::from_text(ty, text)
            }
            _ => None,
        };
        bits.map(Bits::of)
            .ok_or(())
            .or_else(|()| start.expected(&format!("a `{}` constant", self.module().types.show(ty))))
    }
}

fn hexadecimal(digits: &[u8]) -> Option<u128> {
    u128::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

/// The digits after `0x`: the type's own bits after its letter, and otherwise those of a double.
fn bit_pattern(target: &Target, ty: Type, text: &str) -> Option<u128> {
    let letter = target.float_types.iter().find(|float| float.value == ty)?.hex_prefix;
    match text.strip_prefix(letter).filter(|_| !letter.is_empty()) {
        // The low half is written first.
        Some(digits) if ty.bits() == 128 => hexadecimal(digits.as_bytes()).map(|bits| bits.rotate_left(64)),
        Some(digits) => hexadecimal(digits.as_bytes()).filter(|bits| bits >> ty.bits() == 0),
        None => floats::from_double(ty, f64::from_bits(u64::from_str_radix(text, 16).ok()?)),
    }
}
