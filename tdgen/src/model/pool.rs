//! Table storage in which equal rows, and equal runs of rows, are kept once.

use std::hash::Hash;
use std::ops::Deref;

use rustc_hash::FxHashMap;
use tdgen_rules::Span;

use super::{Result, narrow};

pub struct Pool<T> {
    rows: Vec<T>,
    indices: FxHashMap<T, u16>,
}

impl<T: Copy + Eq + Hash> Pool<T> {
    pub fn add(&mut self, row: T) -> Result<u16> {
        let next = narrow(self.rows.len(), "rows in one table")?;
        Ok(*self.indices.entry(row).or_insert_with(|| {
            self.rows.push(row);
            next
        }))
    }
}

impl<T: Copy + Eq + Hash, const N: usize> From<[T; N]> for Pool<T> {
    fn from(rows: [T; N]) -> Self {
        Pool { rows: rows.to_vec(), indices: rows.into_iter().zip(0..).collect() }
    }
}

pub struct Runs<T> {
    rows: Vec<T>,
    spans: FxHashMap<Vec<T>, Span>,
}

impl<T: Copy + Eq + Hash> Runs<T> {
    pub fn add(&mut self, run: &[T]) -> Result<Span> {
        if let Some(&span) = self.spans.get(run) {
            return Ok(span);
        }
        self.push(run)
    }

    /// Adds it even if it is there already.
    pub fn push(&mut self, run: &[T]) -> Result<Span> {
        let span = Span(self.rows.len() as u32, narrow(run.len(), "items in one text or list")?);
        self.rows.extend(run);
        self.spans.entry(run.to_vec()).or_insert(span);
        Ok(span)
    }
}

macro_rules! rows {
    ($table:ident, $index:ident) => {
        impl<T> Default for $table<T> {
            fn default() -> Self {
                $table { rows: Vec::new(), $index: FxHashMap::default() }
            }
        }

        impl<T> Deref for $table<T> {
            type Target = [T];
            fn deref(&self) -> &[T] {
                &self.rows
            }
        }
    };
}
rows!(Pool, indices);
rows!(Runs, spans);
