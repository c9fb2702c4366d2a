//! Takes an instruction's operands, from left to right. Each method accepts just the modifiers that it can apply.

use rustc_hash::FxHashMap;

use crate::code::{Special, WARP_SIZE};
use crate::error::{Error, Result, invalid};
use crate::float::Format;
use crate::modifiers::Modifiers;
use crate::sass::code::*;
use crate::types::mask;

/// The words of a kernel that follow its registers, each made once.
#[derive(Default)]
pub struct Pool {
    pub code: Code,
    constants: FxHashMap<(usize, u64), Word>,
}

impl Pool {
    fn reserve(&mut self, count: usize) -> Word {
        let start = REGISTER_WORDS + self.code.extra_words;
        self.code.extra_words += count as Word;
        start
    }

    fn constant(&mut self, bank: usize, offset: u64) -> Word {
        self.constants.get(&(bank, offset)).copied().unwrap_or_else(|| {
            let word = self.reserve(1);
            self.constants.insert((bank, offset), word);
            self.code.constants.push((word, bank, offset));
            word
        })
    }

    pub fn special(&mut self, special: Special) -> Source {
        let known = self.code.specials.iter().find(|&&(_, other)| other == special).map(|&(row, _)| row);
        let row = known.unwrap_or_else(|| {
            let row = self.reserve(WARP_SIZE);
            self.code.specials.push((row, special));
            row
        });
        Source::plain(Place::row(row, ZERO))
    }
}

pub struct Decoder<'a, 'p> {
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    /// Those not yet taken.
    pub operands: &'a [&'a str],
    /// The bits of the encoding that hold a literal, as nvdisasm prints no NaN's payload.
    pub encoded_literal: u32,
    /// The byte offset of the next instruction.
    pub next_offset: u64,
    pub labels: &'a FxHashMap<&'a str, u64>,
    pub pool: &'p mut Pool,
}

impl<'a> Modifiers<'a> for Decoder<'a, '_> {
    fn modifiers(&mut self) -> &mut Vec<&'a str> {
        &mut self.modifiers
    }
}

pub fn unknown(operand: &str) -> Error {
    Error::invalid(format!("unknown or misplaced operand `{operand}`"))
}

pub fn number(text: &str) -> Option<u64> {
    match text.strip_prefix('-') {
        Some(magnitude) => number(magnitude).map(u64::wrapping_neg),
        None => u64::from_str_radix(text.strip_prefix("0x")?, 16).ok(),
    }
}

/// The register that is `skipped` after the named one, or a pair from there. `RZ` and any unused word are `blank`.
fn register(name: &str, skipped: Word, is_pair: bool, blank: Word) -> Option<Place> {
    let (digits, first, stride, count) = match name {
        "RZ" | "URZ" => return Some(Place::row(blank, blank)),
        _ if name.starts_with("UR") => (&name[2..], UNIFORM_REGISTERS, 1, 63),
        _ if name.starts_with('B') => (&name[1..], CONVERGENCE_BARRIERS, WARP_SIZE as Word, 16),
        _ => (name.strip_prefix('R')?, REGISTERS, WARP_SIZE as Word, 255),
    };
    let index =
        Some(Word::from(digits.parse::<u8>().ok()?) + skipped).filter(|index| index + Word::from(is_pair) < count)?;
    let low = first + index * stride;
    Some(Place {
        low,
        high: if is_pair { low + stride } else { blank },
        lane_mask: if stride == 1 { 0 } else { stride - 1 },
    })
}

/// The word of predicates that a name is in, and its bit, which `PT` lacks.
fn predicate_bit(name: &str) -> Option<(Place, Option<u32>)> {
    let (place, name) = match name.strip_prefix('U') {
        Some(name) => (Place::uniform(UNIFORM_PREDICATES, ZERO), name),
        None => (Place::row(PREDICATES, ZERO), name),
    };
    match name.strip_prefix('P')? {
        "T" => Some((place, None)),
        digit => Some((place, Some(digit.parse().ok().filter(|&bit| bit < 7)?))),
    }
}

pub fn predicate(text: &str) -> Result<Source> {
    let (name, flip) = text.strip_prefix('!').map_or((text, 0), |name| (name, 1));
    if let Some(place) = name.strip_suffix(".SIGN").and_then(|name| register(name, 0, false, ZERO)) {
        return Ok(Source { shift: 31, flip, ..Source::plain(place) });
    }
    Ok(match predicate_bit(name).ok_or_else(|| unknown(text))? {
        (place, Some(shift)) => Source { shift, keep: 1, flip, ..Source::plain(place) },
        (_, None) => Source::fixed(flip ^ 1),
    })
}

/// The bank and the address of `c[bank][address]`.
pub fn bank_and_address(text: &str) -> Option<(usize, &str)> {
    let (bank, address) = text.strip_prefix("c[")?.split_once(']')?;
    Some((number(bank)? as usize, address))
}

/// `[R2.64+UR4+0x10]`, or any of its terms, for an address of 32 or 64 bits.
pub fn address(text: &str, bits: u32) -> Result<Address> {
    // A descriptor holds only hints for the caches.
    let bracketed = text.strip_prefix("desc[").and_then(|rest| rest.split_once(']')).map_or(text, |(_, rest)| rest);
    let inner = bracketed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).ok_or_else(|| unknown(text))?;
    let mut address = Address { terms: [Source::ZERO; 2], offset: 0, mask: mask(bits) };
    for term in inner.split('+') {
        if let Some(offset) = number(term) {
            address.offset = offset;
            continue;
        }
        let (name, is_pair) = match term.split_once('.') {
            None => (term, bits == 64),
            Some((name, width @ ("64" | "U32"))) => (name, width == "64"),
            Some(_) => return Err(unknown(text)),
        };
        let place = register(name, 0, is_pair, ZERO).ok_or_else(|| unknown(text))?;
        address.terms[usize::from(name.starts_with('U'))] = Source::plain(place);
    }
    Ok(address)
}

impl<'a> Decoder<'a, '_> {
    /// Takes the modifier that a table has, if any, and gives what it stands for.
    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|name| table.iter().find(|(known, _)| *known == name).map(|&(_, meaning)| meaning))
    }

    pub fn next(&mut self) -> Result<&'a str> {
        let Some((first, rest)) = self.operands.split_first() else { invalid!("has too few operands") };
        self.operands = rest;
        Ok(first)
    }

    pub fn is_at_predicate(&self) -> bool {
        self.operands.first().is_some_and(|text| predicate_bit(text.trim_start_matches('!')).is_some())
    }

    pub fn literal(&mut self) -> Result<u64> {
        let text = self.next()?;
        number(text).ok_or_else(|| unknown(text))
    }

    pub fn convergence_barrier(&mut self) -> Result<Word> {
        let text = self.next()?;
        Ok(register(text, 0, false, ZERO).filter(|_| text.starts_with('B')).ok_or_else(|| unknown(text))?.low)
    }

    /// The registers that a value of up to 128 bits takes, in two halves.
    fn registers(&mut self, bits: u32, blank: Word) -> Result<[Place; 2]> {
        let text = self.next()?;
        let half = |skipped| register(text, skipped, bits > 32, blank).ok_or_else(|| unknown(text));
        Ok([half(0)?, if bits > 64 { half(2)? } else { Place::row(blank, blank) }])
    }

    pub fn destinations(&mut self, bits: u32) -> Result<[Destination; 2]> {
        Ok(self.registers(bits, SINK)?.map(|place| Destination { place, bit: None }))
    }

    pub fn sources(&mut self, bits: u32) -> Result<[Source; 2]> {
        Ok(self.registers(bits, ZERO)?.map(|place| Source { keep: mask(bits), ..Source::plain(place) }))
    }

    pub fn destination(&mut self, bits: u32) -> Result<Destination> {
        Ok(self.destinations(bits)?[0])
    }

    pub fn predicate_destination(&mut self) -> Result<Destination> {
        let text = self.next()?;
        Ok(match predicate_bit(text).ok_or_else(|| unknown(text))? {
            (_, None) => Destination::NONE,
            (place, bit) => Destination { place, bit },
        })
    }

    pub fn optional_predicate_destination(&mut self) -> Result<Destination> {
        if self.is_at_predicate() { self.predicate_destination() } else { Ok(Destination::NONE) }
    }

    pub fn predicate(&mut self) -> Result<Source> {
        predicate(self.next()?)
    }

    /// A second predicate beside the guard, which nvdisasm leaves out if it is always true.
    pub fn condition(&mut self) -> Result<Source> {
        if self.is_at_predicate() { self.predicate() } else { Ok(Source::fixed(1)) }
    }

    /// A predicate if the instruction has one, and otherwise false.
    pub fn predicate_if(&mut self, is_present: bool) -> Result<Source> {
        if is_present { self.predicate() } else { Ok(Source::ZERO) }
    }

    /// A register or a word of a bank, or the part of one that a suffix such as `.H1` selects.
    pub fn stored(&mut self, text: &str, bits: u32) -> Result<Source> {
        let (name, part) = text.split_once('.').unwrap_or((text, ""));
        let (shift, kept_bits, spread) = match (part, bits) {
            ("", _) => (0, bits, 1),
            ("H0_H0", 32) => (0, 16, 0x1_0001),
            ("H0_NH1", 32) => {
                // The halves change places, and the one that comes down is negated.
                let whole = self.stored(name, 32)?;
                return Ok(Source {
                    place: Place { high: whole.place.low, ..whole.place },
                    shift: 16,
                    flip: 0x8000,
                    ..whole
                });
            }
            ("H1_H1", 32) => (16, 16, 0x1_0001),
            ("H1", 16) | ("B2", 8) => (16, bits, 1),
            ("B1", 8) => (8, 8, 1),
            ("B3", 8) => (24, 8, 1),
            _ => return Err(unknown(text)),
        };
        let in_bank = |(bank, offset): (usize, &str)| {
            let offset = number(offset.strip_prefix('[')?.strip_suffix(']')?).filter(|offset| offset % 4 == 0)?;
            let low = self.pool.constant(bank, offset);
            Some(Place::uniform(low, if bits > 32 { self.pool.constant(bank, offset + 4) } else { ZERO }))
        };
        let place = register(name, 0, bits > 32, ZERO).or_else(|| bank_and_address(name).and_then(in_bank));
        Ok(Source { place: place.ok_or_else(|| unknown(text))?, shift, keep: mask(kept_bits), spread, flip: 0 })
    }

    /// An integer, perhaps complemented.
    pub fn integer(&mut self, bits: u32) -> Result<Source> {
        let text = self.next()?;
        match (text.strip_prefix('~'), number(text)) {
            (Some(name), _) => Ok(Source { flip: mask(bits), ..self.stored(name, bits)? }),
            // As for a double, a literal of 64 bits is just its upper word.
            (_, Some(value)) if bits == 64 && self.opcode == "I2F" => Ok(Source::fixed(value << 32)),
            (_, Some(value)) if bits < 64 => Ok(Source::fixed(value & mask(bits))),
            _ => self.stored(text, bits),
        }
    }

    pub fn word(&mut self) -> Result<Source> {
        self.integer(32)
    }

    /// A term of a sum, and the 1 to add if it is negated: the adder complements it and carries in.
    pub fn term(&mut self, bits: u32) -> Result<(Source, u64)> {
        match self.operands.first().and_then(|text| text.strip_prefix('-')).filter(|name| number(name).is_none()) {
            Some(name) => self.next().and_then(|_| Ok((Source { flip: mask(bits), ..self.stored(name, bits)? }, 1))),
            None => Ok((self.integer(bits)?, 0)),
        }
    }

    /// Takes a literal float if one is next, and checks that it is the one with these bits.
    fn float_literal(&mut self, format: Format, bits: u64) -> Result<bool> {
        let Some(&text) = self.operands.first() else { return Ok(false) };
        let Ok(value) = text.replace("QNAN", "NAN").replace("SNAN", "NAN").parse::<f64>() else { return Ok(false) };
        if format.encode(value) != format.encode(format.decode(bits)) {
            invalid!("`{text}` is not the literal {bits:#x} of the encoding");
        }
        self.next().map(|_| true)
    }

    /// A stored value with `-` and `|…|`, which act on these sign bits.
    fn signed(&mut self, bits: u32, signs: u64) -> Result<Source> {
        let text = self.next()?;
        let (name, flip) = text.strip_prefix('-').map_or((text, 0), |name| (name, signs));
        let source = self.stored(&name.replace('|', ""), bits)?;
        Ok(Source {
            keep: if name.contains('|') { source.keep & !signs } else { source.keep },
            flip: source.flip ^ flip,
            ..source
        })
    }

    pub fn float(&mut self, format: Format) -> Result<Source> {
        // A literal double is just its upper word.
        let literal = (u64::from(self.encoded_literal) << format.bits().saturating_sub(32)) & mask(format.bits());
        if self.float_literal(format, literal)? {
            return Ok(Source::fixed(literal));
        }
        self.signed(format.bits(), format.sign_bit())
    }

    /// The upper word of a double.
    pub fn upper_word(&mut self) -> Result<Source> {
        let literal = u64::from(self.encoded_literal);
        if self.float_literal(Format::F64, literal << 32)? {
            return Ok(Source::fixed(literal));
        }
        self.signed(32, Format::F32.sign_bit())
    }

    /// Two floats of 16 bits. A literal pair is printed as two operands.
    pub fn halves(&mut self, format: Format) -> Result<Source> {
        let literal = u64::from(self.encoded_literal);
        if self.float_literal(format, literal >> 16)? && self.float_literal(format, literal & mask(16))? {
            return Ok(Source::fixed(literal));
        }
        self.signed(32, 0x8000_8000)
    }
}

pub fn compute(
    destinations: &[Destination],
    sources: &[Source],
    operation: impl Fn(Operands) -> Results + Send + Sync + 'static,
) -> Result<Action> {
    let used = destinations.iter().rposition(Destination::is_kept).map_or(0, |last| last + 1);
    Ok(Action::Compute {
        destinations: destinations[..used].into(),
        sources: sources.into(),
        operation: Box::new(operation),
    })
}

/// A computation with one result.
pub fn value(
    destination: Destination,
    sources: &[Source],
    operation: impl Fn(Operands) -> u64 + Send + Sync + 'static,
) -> Result<Action> {
    compute(&[destination], sources, move |operands| [operation(operands), 0, 0])
}
