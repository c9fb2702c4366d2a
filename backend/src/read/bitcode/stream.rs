//! The container: nested blocks of records, whose fields are packed into bits as abbreviations say.

use super::record::{Record, bytes_of, corrupt};
use crate::support::diagnostic::{Position, Result};
use crate::support::limits;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;
const SIX_BIT_CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A place in a stream. Past the end there are zeros, which whoever reads a whole record notices.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub origin: Position,
    pub bit: usize,
}

impl Cursor<'_> {
    pub fn position_of(&self, bit: usize) -> Position {
        Position(self.origin.0 + (bit / 8).min(self.bytes.len()) as u32)
    }

    /// At least 57 bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.bit / 8..).unwrap_or_default();
        let tail = || rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        rest.first_chunk().map_or_else(tail, |&word| u64::from_le_bytes(word)) >> (self.bit % 8)
    }

    /// A number of up to 32 bits.
    #[inline]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.bit += width as usize;
        value
    }

    /// A number in chunks, each of whose top bit says that another follows.
    #[inline]
    pub fn chunked(&mut self, width: u32) -> u64 {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
            if chunk < more || shift >= 64 {
                return value;
            }
        }
    }

    /// Numbers in chunks of six bits. Most fields are these, so nine chunks are taken from each load.
    #[inline]
    fn plain_fields(&mut self, count: usize, fields: &mut Vec<u64>) {
        let (end, mut value, mut shift) = (fields.len() + count, 0, 0u32);
        while fields.len() < end {
            let (mut word, mut taken) = (self.peek(), 0);
            while taken < 54 && fields.len() < end {
                value |= (word & 31).unbounded_shl(shift);
                shift = shift.saturating_add(5);
                if word & 32 == 0 {
                    fields.push(value);
                    (value, shift) = (0, 0);
                }
                (word, taken) = (word >> 6, taken + 6);
            }
            self.bit += taken;
        }
    }

    #[inline]
    fn scalar(&mut self, encoding: Scalar) -> u64 {
        match encoding {
            Scalar::Literal(value) => value,
            Scalar::Fixed(width) => self.fixed(width),
            Scalar::Chunked(width) => self.chunked(width),
            Scalar::Character => SIX_BIT_CHARACTERS[self.fixed(6) as usize].into(),
        }
    }

    fn align(&mut self) {
        self.bit = self.bit.next_multiple_of(32);
    }
}

#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    Chunked(u32),
    Character,
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Scalar),
    Blob,
}

#[derive(Clone)]
pub struct Abbreviation {
    /// The first is the record's code.
    scalars: Vec<Scalar>,
    tail: Tail,
}

/// Where a block's contents lie, in bits.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub id: u64,
    pub start: usize,
    pub end: usize,
    /// Of the number that starts each entry.
    width: u32,
}

pub enum Entry {
    Record,
    /// A block inside this one, which has been skipped.
    Block(Extent),
}

/// Reads the entries of one block.
pub struct Block<'s, 'a> {
    pub cursor: Cursor<'a>,
    pub extent: Extent,
    /// Those that the block starts with. The ones that it defines are numbered after them.
    inherited: &'s [Abbreviation],
    pub defined: Vec<Abbreviation>,
}

impl<'s, 'a> Block<'s, 'a> {
    pub fn new(stream: Cursor<'a>, extent: Extent, inherited: &'s [Abbreviation]) -> Self {
        Block { cursor: Cursor { bit: extent.start, ..stream }, extent, inherited, defined: Vec::new() }
    }

    /// What follows the magic number.
    pub fn top_level(stream: Cursor<'a>) -> Self {
        Block::new(stream, Extent { id: 0, start: 32, end: stream.bytes.len() * 8, width: 2 }, &[])
    }

    pub fn all_abbreviations(self) -> Vec<Abbreviation> {
        [self.inherited, &self.defined].concat()
    }

    #[cold]
    fn corrupt<T>(&self, problem: &str) -> Result<T> {
        Err(corrupt(self.cursor.position_of(self.cursor.bit), problem))
    }

    /// Gives nothing at the end of the block.
    #[inline]
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Option<Entry>> {
        loop {
            let bit = self.cursor.bit;
            match self.cursor.fixed(self.extent.width) {
                END_BLOCK if self.cursor.bit.next_multiple_of(32) == self.extent.end => return Ok(None),
                END_BLOCK => return self.corrupt("a block does not end where it should"),
                ENTER_BLOCK => return self.skip_block().map(|extent| Some(Entry::Block(extent))),
                DEFINE_ABBREVIATION => self.define_abbreviation()?,
                abbreviation => {
                    (record.bit, record.position) = (bit, self.cursor.position_of(bit));
                    return self.record(abbreviation, record).map(|()| Some(Entry::Record));
                }
            }
        }
    }

    /// Skips blocks, and gives false at the end.
    #[inline]
    pub fn next_record(&mut self, record: &mut Record<'a>) -> Result<bool> {
        loop {
            match self.next(record)? {
                Some(Entry::Block(_)) => {}
                entry => return Ok(entry.is_some()),
            }
        }
    }

    /// Of a block whose records are each a string.
    pub fn strings(mut self) -> Result<Vec<Vec<u8>>> {
        let (mut strings, mut record) = (Vec::new(), Record::default());
        while self.next_record(&mut record)? {
            strings.push(bytes_of(&record.fields));
        }
        Ok(strings)
    }

    /// The next block at the top level, where anything else is padding.
    pub fn next_block(&mut self) -> Result<Option<Extent>> {
        (self.cursor.fixed(self.extent.width) == ENTER_BLOCK).then(|| self.skip_block()).transpose()
    }

    /// The code of the record that is next, without its fields.
    pub fn peek_code(&self) -> Result<u64> {
        let mut ahead = self.cursor;
        Ok(match ahead.fixed(self.extent.width) {
            PLAIN_RECORD => ahead.chunked(6),
            id => ahead.scalar(self.abbreviation(id)?.scalars[0]),
        })
    }

    fn skip_block(&mut self) -> Result<Extent> {
        let (id, width) = (self.cursor.chunked(8), self.cursor.chunked(4));
        self.cursor.align();
        let (words, start) = (self.cursor.fixed(32), self.cursor.bit);
        if start as u64 + words * 32 > self.extent.end as u64 {
            return self.corrupt("a block is cut short");
        }
        if !(2..=32).contains(&width) {
            return self.corrupt("a block has an impossible width");
        }
        self.cursor.bit += words as usize * 32;
        Ok(Extent { id, start, end: self.cursor.bit, width: width as u32 })
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        let count = self.cursor.chunked(5);
        let mut abbreviation = Abbreviation { scalars: Vec::new(), tail: Tail::None };
        let mut is_element = false;
        for left in (0..count.min(limits::ABBREVIATION_FIELDS)).rev() {
            let encoding = if self.cursor.fixed(1) == 1 { None } else { Some(self.cursor.fixed(3)) };
            let scalar = match (encoding, is_element) {
                (None, _) => Scalar::Literal(self.cursor.chunked(8)),
                (Some(encoding @ (1 | 2)), _) => match (encoding, self.cursor.chunked(5)) {
                    (_, 0) => Scalar::Literal(0),
                    (1, width @ ..=32) => Scalar::Fixed(width as u32),
                    (2, width @ 2..=32) => Scalar::Chunked(width as u32),
                    _ => return self.corrupt("a field has an impossible width"),
                },
                (Some(4), _) => Scalar::Character,
                (Some(3), false) if left == 1 => {
                    is_element = true;
                    continue;
                }
                (Some(5), false) if left == 0 => {
                    abbreviation.tail = Tail::Blob;
                    continue;
                }
                _ => return self.corrupt("an abbreviation is malformed"),
            };
            if is_element { abbreviation.tail = Tail::Array(scalar) } else { abbreviation.scalars.push(scalar) }
        }
        let literals = abbreviation.scalars.iter().filter(|scalar| matches!(scalar, Scalar::Literal(_))).count();
        let is_free =
            literals > limits::ABBREVIATION_LITERALS || matches!(abbreviation.tail, Tail::Array(Scalar::Literal(_)));
        if count > limits::ABBREVIATION_FIELDS || abbreviation.scalars.is_empty() || is_free {
            return self.corrupt("an abbreviation is malformed");
        }
        self.defined.push(abbreviation);
        Ok(())
    }

    #[inline]
    fn abbreviation(&self, id: u64) -> Result<&Abbreviation> {
        let index = id.wrapping_sub(FIRST_ABBREVIATION) as usize;
        let found = self.inherited.get(index).or_else(|| self.defined.get(index - self.inherited.len()));
        found.map_or_else(|| self.corrupt("an abbreviation is not defined"), Ok)
    }

    #[inline]
    fn record(&mut self, id: u64, record: &mut Record<'a>) -> Result<()> {
        let mut cursor = self.cursor;
        record.fields.clear();
        record.blob = &[];
        let tail = if id == PLAIN_RECORD {
            record.code = cursor.chunked(6);
            Tail::Array(Scalar::Chunked(6))
        } else {
            let Abbreviation { scalars, tail } = self.abbreviation(id)?;
            record.code = cursor.scalar(scalars[0]);
            record.fields.extend(scalars[1..].iter().map(|&scalar| cursor.scalar(scalar)));
            *tail
        };
        let length = if matches!(tail, Tail::None) { 0 } else { cursor.chunked(6) };
        if length > self.extent.end.saturating_sub(cursor.bit) as u64 {
            return self.corrupt("a record is longer than its block");
        }
        match tail {
            Tail::None => {}
            Tail::Array(Scalar::Chunked(6)) => cursor.plain_fields(length as usize, &mut record.fields),
            Tail::Array(element) => record.fields.extend((0..length).map(|_| cursor.scalar(element))),
            Tail::Blob => {
                cursor.align();
                let start = cursor.bit / 8;
                record.blob = cursor.bytes.get(start..start + length as usize).unwrap_or_default();
                cursor.bit = cursor.bit.saturating_add((length as usize).saturating_mul(8).next_multiple_of(32));
            }
        }
        if cursor.bit > self.extent.end {
            return self.corrupt("a record is longer than its block");
        }
        self.cursor = cursor;
        Ok(())
    }
}
