//! One record, and the taking of its fields.

use crate::support::diagnostic::{Fault, Position, Result};

#[cold]
pub fn corrupt(position: Position, problem: &str) -> Fault {
    position.fault(format!("the bitcode is corrupt: {problem}"))
}

#[derive(Default)]
pub struct Record<'a> {
    pub code: u64,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
    pub bit: usize,
    pub position: Position,
}

/// The fields of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub struct Fields<'r> {
    pub rest: &'r [u64],
    pub position: Position,
}

impl Record<'_> {
    #[inline]
    pub fn read(&self) -> Fields<'_> {
        Fields { rest: &self.fields, position: self.position }
    }
}

impl<'r> Fields<'r> {
    #[cold]
    pub fn corrupt<T>(&self, problem: &str) -> Result<T> {
        Err(corrupt(self.position, problem))
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().map_or_else(|| self.corrupt("a record has too few fields"), Ok)
    }

    pub fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        let taken = self.rest.split_off(..count.try_into().unwrap_or(usize::MAX));
        taken.map_or_else(|| self.corrupt("a record has too few fields"), Ok)
    }

    /// A later field, which older writers leave out.
    pub fn ahead(&self, index: usize) -> u64 {
        self.rest.get(index).copied().unwrap_or(0)
    }

    /// What the next field numbers in a table.
    #[inline]
    pub fn pick<'t, T>(&mut self, table: &'t [T], what: &str) -> Result<&'t T> {
        let number = self.next()?;
        self.look_up(table, number, what)
    }

    #[inline]
    pub fn look_up<'t, T>(&self, table: &'t [T], number: u64, what: &str) -> Result<&'t T> {
        let found = usize::try_from(number).ok().and_then(|index| table.get(index));
        found.map_or_else(|| self.corrupt(&format!("there is no {what} {number}")), Ok)
    }
}

/// A string that has a field for each byte.
pub fn bytes_of(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&field| field as u8).collect()
}

/// Signed numbers have their sign in the lowest bit, and minus zero is the most negative.
#[inline]
pub fn signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}
