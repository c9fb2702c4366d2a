//! Inline assembly, with its operands filled in.

use smallvec::SmallVec;

use super::body::Printer;
use super::{write_number, write_offset};
use crate::ir::{Constraint, Value};
use crate::legalize::Requirements;
use crate::nvptx::select::{address, unaliased};
use crate::support::diagnostic::{Result, show};
use crate::support::search::first_of;
use crate::target::{Subtarget, op};

/// Outside of comments and strings, ptxas would refuse any other byte anyway.
pub fn write_ascii(out: &mut Vec<u8>, text: &[u8]) {
    out.extend(text.iter().map(|&byte| if byte.is_ascii() && byte != 0 { byte } else { b'?' }));
}

/// Raises a version that is not pinned to one that has the assembly's instructions and special registers.
pub fn raise_version(subtarget: Subtarget, text: &[u8], required: &mut Requirements) {
    // Most statements are repeats of a few.
    if subtarget.is_pinned || required.assembly_words.contains(text) {
        return;
    }
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.:%$".contains(byte);
    for word in text.split(|byte| !is_in_word(byte)).filter(|word| word.len() > 2 && word[0] != b'$') {
        if required.assembly_words.contains(word) {
            continue;
        }
        let has_part = |wanted: &str| {
            let fits = |part: &[u8]| {
                part == wanted.as_bytes() || wanted.ends_with("::") && part.starts_with(wanted.as_bytes())
            };
            word.split(|&byte| byte == b'.').any(fits)
        };
        let found =
            subtarget.target.introduced.iter().filter(|row| {
                !subtarget.has(row.available) && row.forms.iter().any(|form| form.split('.').all(has_part))
            });
        let versions = found.filter_map(|row| subtarget.lowest_that(|on| on.has(row.available).then_some(())));
        required.version = versions.map(|((), version)| version).fold(required.version, usize::max);
        required.assembly_words.insert(word.into());
    }
    required.assembly_words.insert(text.into());
}

/// Where the template is, among variants for several dialects. Only the first is printed.
#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Outside,
    First,
    Later,
}

impl Printer<'_, '_> {
    pub(super) fn assembly(&mut self, value: Value) -> Result<()> {
        let (function, inst) = (self.function, &self.function[value]);
        let assembly = &function.asms[inst.data as usize];
        let (results, mut inputs): (SmallVec<[Value; 8]>, _) =
            (function.results(value).collect(), function.operands(value).iter());
        let (mut operands, mut outputs) = (SmallVec::<[(Constraint, Value); 16]>::new(), results.iter());
        for &constraint in &assembly.constraints {
            let next = if matches!(constraint, Constraint::Output(_)) { outputs.next() } else { inputs.next() };
            let mut operand = next.copied().unwrap_or(value);
            if let Constraint::Tied(index) = constraint {
                self.move_into(
                    results[index as usize],
                    unaliased(function, std::mem::replace(&mut operand, results[index as usize])),
                );
            }
            operands.push((constraint, operand));
        }
        let (start, mut rest) = (self.out.len(), function.text(assembly.template));
        raise_version(self.context.subtarget, rest, self.required);
        self.out.push(b'\t');
        let mut variant = Variant::Outside;
        loop {
            let (plain, after) = rest.split_at(first_of([b'$'], rest).unwrap_or(rest.len()));
            if variant != Variant::Later {
                write_ascii(self.out, plain);
            }
            let Some(after) = after.get(1..) else { break };
            let length = match after {
                [b'{', ..] => first_of([b'}'], after).map_or(after.len(), |close| close + 1),
                [b'0'..=b'9', ..] => after.iter().take_while(|byte| byte.is_ascii_digit()).count(),
                _ => after.len().min(1),
            };
            let blank;
            (blank, rest) = after.split_at(length);
            match (blank, variant) {
                (b"(", Variant::Outside) => variant = Variant::First,
                (b"|", Variant::Outside) => self.out.push(b'|'),
                (b")", Variant::Outside) => self.out.push(b'}'),
                (b"|", _) => variant = Variant::Later,
                (b")", _) => variant = Variant::Outside,
                (_, Variant::Later) | (b"{:private}", _) => {}
                (b"$", _) => self.out.push(b'$'),
                (b"{:comment}", _) => self.out.extend(b"//"),
                (b"{:uid}", _) => write_number(self.out, u64::from(self.context.symbol.0) << 32 | u64::from(value.0)),
                _ => self.assembly_operand(blank, &operands).or_else(|problem| inst.position.fail(problem))?,
            }
        }
        self.out.push(b'\n');
        self.put_moves_at(start);
        Ok(())
    }

    /// `blank` is `0`, `{0}` or `{0:n}`.
    fn assembly_operand(&mut self, blank: &[u8], operands: &[(Constraint, Value)]) -> std::result::Result<(), String> {
        let (digits, modifier) = match blank {
            [b'{', digits @ .., b':', modifier, b'}'] => (digits, *modifier),
            [b'{', digits @ .., b'}'] | digits => (digits, b'r'),
        };
        let add_digit =
            |index: usize, &digit: &u8| index.checked_mul(10)?.checked_add((digit as char).to_digit(10)? as usize);
        let index = digits.iter().try_fold(0, add_digit).filter(|_| !digits.is_empty());
        let Some(&(constraint, operand)) = index.and_then(|index| operands.get(index)) else {
            return Err(format!("`${}` in this inline assembly names no operand", show(blank)));
        };
        match (constraint, modifier, self.function.known_signed(operand)) {
            (Constraint::Immediate, b'n', Some(number)) => write_number(self.out, number.wrapping_neg()),
            (Constraint::Immediate, b's', Some(number)) => write_number(self.out, 32i64.wrapping_sub(number) & 31),
            (Constraint::Immediate, b'r' | b'c' | b'a', _) => {
                let (base, offset) = address(self.function, operand);
                self.operand(if self.function[base].op == op::SYMBOL { base } else { operand });
                write_offset(self.out, offset);
            }
            (Constraint::Memory, b'r' | b'c', _) => {
                self.out.push(b'[');
                self.source(operand, false);
                self.out.push(b']');
            }
            (_, b'r' | b'c', _) => self.source(operand, false),
            _ => return Err(format!("the modifier of `${}` does not suit its operand", show(blank))),
        }
        Ok(())
    }
}
