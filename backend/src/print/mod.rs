//! Writes PTX. The directives are spelled here; every instruction comes from a template in the tables.

mod assembly;
mod body;
mod headers;
mod initializers;
mod lines;
mod module;
mod names;
mod operands;
mod variables;

pub use body::{Lowered, Scratch, print_function};
pub use module::{Compiled, print_module};
pub use names::Names;

#[inline]
fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// `+8` or `+-8`, as PTX wants them.
#[inline]
fn write_offset(out: &mut Vec<u8>, offset: i64) {
    if offset != 0 {
        out.push(b'+');
        write_number(out, offset);
    }
}
