//! Metadata as bytes.

pub mod elf;
mod message_pack;
pub mod stream;

use std::fmt;

use super::tables::{Format, Tables, Wire};
use super::{Form, Metadata, Value};

/// Data that is cut short or corrupt.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DecodeError {
    /// From the start of the bytes that were given.
    pub offset: usize,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at offset {0} ({0:#x}): {1}", self.offset, self.message)
    }
}

impl std::error::Error for DecodeError {}

type Result<T> = std::result::Result<T, DecodeError>;

fn fail<T>(offset: usize, message: impl Into<String>) -> Result<T> {
    Err(DecodeError { offset, message: message.into() })
}

pub fn encode(format: &Format, root: &Value) -> std::result::Result<Vec<u8>, String> {
    match format.wire {
        Wire::ByteStream { .. } => stream::encode(format, root),
        Wire::MessagePack { .. } => message_pack::encode(root),
    }
}

/// `offset` is where the bytes lie in their file.
pub fn decode(tables: &Tables, form: Form, bytes: &[u8], offset: usize) -> Result<Vec<Metadata>> {
    let (format, reader) = (tables.format(form), Reader { rest: bytes, offset });
    let roots = match format.wire {
        Wire::ByteStream { padding } => stream::decode(&format.root, padding, reader)?,
        Wire::MessagePack { .. } => vec![message_pack::decode(reader)?],
    };
    Ok(roots.into_iter().map(|root| Metadata { form, root }).collect())
}

struct Reader<'b> {
    rest: &'b [u8],
    offset: usize,
}

impl<'b> Reader<'b> {
    fn take(&mut self, length: u64, what: &str) -> Result<&'b [u8]> {
        let Some(taken) = usize::try_from(length).ok().and_then(|length| self.rest.split_off(..length)) else {
            return fail(self.offset, format!("{what} is cut short: it has {} of {length} bytes", self.rest.len()));
        };
        self.offset += taken.len();
        Ok(taken)
    }
}
