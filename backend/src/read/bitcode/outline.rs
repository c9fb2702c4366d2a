//! What lies around a module in a file, and the module's first records.

use super::codes::{block, identification, module as code};
use super::record::{Record, bytes_of, corrupt};
use super::stream::{Block, Cursor, Extent};
use crate::read::Header;
use crate::support::diagnostic::{Position, Result};
use crate::support::limits;

const MAGIC: &[u8] = b"BC\xc0\xde";
/// Starts five words, of which the third and fourth are the offset and length of the stream.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// The parts of a file that are read.
pub struct Outline<'a> {
    pub stream: Cursor<'a>,
    pub module: Extent,
    /// The names of the symbols, since LLVM 5.
    pub strings: &'a [u8],
}

pub fn outline(bytes: &[u8], start: Position) -> Result<Outline<'_>> {
    let mut stream = Cursor { bytes, origin: start, bit: 64 };
    if bytes.starts_with(WRAPPER_MAGIC) {
        let (offset, length) = (stream.fixed(32) as usize, stream.fixed(32) as usize);
        let inside = bytes.get(offset..).and_then(|rest| rest.get(..length)).filter(|inside| inside.starts_with(MAGIC));
        stream.bytes = inside.ok_or_else(|| corrupt(start, "its wrapper does not lead to a whole stream"))?;
        stream.origin.0 += offset as u32;
    }
    if bytes.len() > limits::BITCODE_BYTES {
        return start.fail("a bitcode file must be under 512 MiB");
    }
    let (mut top, mut module, mut strings) = (Block::top_level(stream), None, &[][..]);
    while let Some(extent) = top.next_block()? {
        if extent.id == block::MODULE && module.replace(extent).is_some() {
            return stream.position_of(extent.start).fail("a bitcode file must hold only one module");
        }
        let (mut inside, mut record) = (Block::new(stream, extent, &[]), Record::default());
        while matches!(extent.id, block::IDENTIFICATION | block::STRINGS) && inside.next_record(&mut record)? {
            match (extent.id, record.code, record.read().ahead(0)) {
                (block::STRINGS, ..) => strings = record.blob,
                (_, identification::EPOCH, epoch @ 1..) => {
                    return record.position.fail(format!("epoch {epoch} of the bitcode format is unknown"));
                }
                _ => {}
            }
        }
    }
    let module = module.ok_or_else(|| corrupt(stream.position_of(top.cursor.bit), "it has no module"))?;
    Ok(Outline { stream, module, strings })
}

pub fn header(bytes: &[u8]) -> Result<Header> {
    let Outline { stream, module, .. } = outline(bytes, Position(0))?;
    let (mut block, mut record, mut header) = (Block::new(stream, module, &[]), Record::default(), Header::default());
    while block.next_record(&mut record)? {
        let field = match record.code {
            code::TRIPLE => &mut header.triple,
            code::LAYOUT => &mut header.layout,
            code::VARIABLE | code::FUNCTION => break,
            _ => continue,
        };
        *field = String::from_utf8_lossy(&bytes_of(&record.fields)).into_owned();
    }
    Ok(header)
}
