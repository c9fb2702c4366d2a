//! Writes PTX. The directives are spelled here; every instruction comes from a template in the tables.

mod assembly;
mod body;
mod headers;
mod initializers;
mod lines;
mod module;
mod names;
mod operands;
mod registers;
mod variables;

pub use body::{Lowered, Scratch, print_function};
pub use module::{Compiled, print_module};
pub use names::SymbolNames;

use crate::ir::Symbol;
use crate::rules::Context;

/// A function, and the name that it is printed under.
#[derive(Clone, Copy)]
pub struct PrintContext<'c, 'a> {
    pub context: Context<'c, 'a>,
    pub names: &'c SymbolNames<'a>,
    /// The function itself, or an alias of it.
    pub exported_as: Symbol,
}

impl<'c, 'a> std::ops::Deref for PrintContext<'c, 'a> {
    type Target = Context<'c, 'a>;
    #[inline]
    fn deref(&self) -> &Context<'c, 'a> {
        &self.context
    }
}

impl<'c> PrintContext<'c, '_> {
    fn name(&self) -> &'c [u8] {
        self.names.of(self.exported_as)
    }
}

/// What `write_start` copies at once.
const FIXED: usize = 32;

#[inline]
pub(super) fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Writes the start of some text. Where more follows, it copies a fixed length, which needs no call of `memcpy`.
#[inline]
fn write_start(out: &mut Vec<u8>, text: &[u8], length: usize) {
    match text.first_chunk::<FIXED>().filter(|_| length <= FIXED) {
        Some(chunk) => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        None => out.extend_from_slice(&text[..length]),
    }
}

/// `+8` or `+-8`, as PTX wants them.
#[inline]
fn write_offset(out: &mut Vec<u8>, offset: i64) {
    if offset != 0 {
        out.push(b'+');
        write_number(out, offset);
    }
}
