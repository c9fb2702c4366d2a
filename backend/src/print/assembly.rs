//! Inline assembly, with its operands filled in.

use smallvec::SmallVec;

use super::body::Printer;
use super::write_number;
use crate::diagnostic::{Result, show};
use crate::ir::{Constraint, Value};
use crate::search::first_of;
use crate::select::unaliased;

/// Outside of comments and strings, ptxas would refuse any other byte anyway.
pub fn write_ascii(out: &mut Vec<u8>, text: &[u8]) {
    out.extend(text.iter().map(|&byte| if byte.is_ascii() && byte != 0 { byte } else { b'?' }));
}

impl Printer<'_, '_> {
    pub(super) fn assembly(&mut self, value: Value) -> Result<()> {
        let (function, inst) = (self.function, &self.function[value]);
        let assembly = &function.asms[inst.data as usize];
        let (results, mut inputs): (SmallVec<[Value; 8]>, _) =
            (function.results(value).collect(), function.operands(value).iter());
        let (mut operands, mut outputs) = (SmallVec::<[(Constraint, Value); 16]>::new(), results.iter());
        for &constraint in &assembly.parsed {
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
        self.out.push(b'\t');
        while let Some(dollar) = first_of([b'$'], rest) {
            write_ascii(self.out, &rest[..dollar]);
            let after = &rest[dollar + 1..];
            let length = match after {
                [b'{', ..] => first_of([b'}'], after).map_or(after.len(), |close| close + 1),
                [b'0'..=b'9', ..] => after.iter().take_while(|byte| byte.is_ascii_digit()).count(),
                _ => after.len().min(1),
            };
            let blank;
            (blank, rest) = after.split_at(length);
            let digits = blank.strip_prefix(b"{").unwrap_or(blank).iter().take_while(|byte| byte.is_ascii_digit());
            let index = digits.fold(None, |index: Option<usize>, digit| {
                Some(index.unwrap_or(0).saturating_mul(10).saturating_add((digit - b'0').into()))
            });
            match (blank, index.and_then(|index| operands.get(index))) {
                (b"$", _) => self.out.push(b'$'),
                (b"{:uid}", _) => write_number(self.out, u64::from(self.unit.symbol.0) << 32 | u64::from(value.0)),
                ([.., b':', modifier, b'}'], Some(_)) if !matches!(modifier, b'r' | b'c') => {
                    return inst.position.fail(format!("the modifier of `${}` is not supported", show(blank)));
                }
                (_, Some(&(Constraint::Immediate, operand))) => self.operand(operand),
                (_, Some(&(Constraint::Memory, operand))) => {
                    self.out.push(b'[');
                    self.source(operand, false);
                    self.out.push(b']');
                }
                (_, Some(&(_, operand))) => self.source(operand, false),
                _ => return inst.position.fail(format!("`${}` in this inline assembly names no operand", show(blank))),
            }
        }
        write_ascii(self.out, rest);
        self.out.push(b'\n');
        self.put_moves_at(start);
        Ok(())
    }
}
