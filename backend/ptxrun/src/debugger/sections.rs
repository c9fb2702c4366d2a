//! Turns the directives of `.section` into bytes.

use rustc_hash::FxHashMap;

use crate::code::{Definition, Function, Name};
use crate::error::{Result, invalid};
use crate::syntax::{Datum, Source};

pub type Sections = FxHashMap<String, Vec<u8>>;

/// It is never zero, which would end a list of locations.
pub fn code_address(function: usize, step: usize) -> u64 {
    (function as u64 + 1) << 32 | step as u64
}

/// A variable may be somewhere else in each call, so an index into the names that this gives stands for its address.
pub fn assemble(source: &Source, functions: &[Function]) -> Result<(Sections, Vec<String>)> {
    let mut labels = FxHashMap::<&str, u64>::default();
    for (index, function) in functions.iter().enumerate() {
        let Definition::Body(Ok(body)) = &function.definition else { continue };
        for (name, meaning) in &body.names {
            if let Name::Label(label) = *meaning {
                labels.insert(name, code_address(index, body.labels[label as usize] as usize));
            }
        }
    }
    let (mut sections, mut names) = (Sections::default(), Vec::new());
    for (section, data) in &source.sections {
        let bytes = sections.entry(format!(".{section}")).or_default();
        for &Datum { size, symbol, number } in data {
            let base = match symbol {
                None => 0,
                Some(section) if section.starts_with("debug_") => 0,
                Some(name) => labels.get(name).copied().unwrap_or_else(|| {
                    names.push(name.to_string());
                    names.len() as u64 - 1
                }),
            };
            let value = base.wrapping_add_signed(number);
            if size < 8 && value >> (8 * size) != 0 && number >= 0 {
                invalid!("{value} does not fit {size} bytes in `.{section}`");
            }
            bytes.extend(&value.to_le_bytes()[..size]);
        }
    }
    Ok((sections, names))
}
