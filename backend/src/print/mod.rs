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
pub use names::Names;

/// What `write_start` copies at once.
const FIXED: usize = 32;

#[inline]
fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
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
