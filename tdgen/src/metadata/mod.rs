//! Kernel metadata formats: read from records, checked for clashes, and written out as Rust.

mod check;
mod emit;
mod listing;
mod model;

use std::path::Path;

use heck::ToShoutySnakeCase;
use quote::{format_ident, quote};

use crate::Error;
use crate::emit::{Data, Emit, formatted, list_rows, rows_tokens};
use crate::extension::apply_edits;
use crate::lang::{Loader, Records};
use crate::model::{RowTable, read_rows};

/// The checked tables of a target that describes kernel metadata.
pub struct Metadata {
    pub(crate) formats: Vec<(String, Data)>,
    pub(crate) rows: Vec<RowTable>,
    listings: Vec<(String, String)>,
}

impl Metadata {
    /// Reads and checks the target whose main file is `main`. Its includes are relative to `root`.
    pub fn load(root: &Path, main: &Path) -> Result<Metadata, Error> {
        Metadata::from_records(&Loader::new().include_dir(root).load(main)?)
    }

    /// Whether the records describe metadata rather than instructions.
    pub fn is_in(records: &Records) -> bool {
        records.has_class("HiddenArgument")
    }

    /// Reads and checks records that follow `schema/metadata.td`.
    pub fn from_records(records: &Records) -> Result<Metadata, Error> {
        let records = &*apply_edits(records).map_err(|errors| crate::generate::report(records, errors))?;
        let report = |error| records.report(vec![error]);
        let model = model::Model::read(records).map_err(report)?;
        let rows = read_rows(records, &mut |_| Ok(None)).map_err(report)?;
        match check::check(&model) {
            errors if errors.is_empty() => {
                let mut listings = listing::listings(&model);
                listings.extend(
                    rows.iter().map(|table| (format!("{}.rows", table.name), list_rows(table, &|_| String::new()))),
                );
                Ok(Metadata { formats: emit::formats(&model), rows, listings })
            }
            errors => Err(crate::generate::report(records, errors)),
        }
    }

    /// A static for each format and a slice for each table of rows. It expects their types to be in scope.
    pub fn to_rust(&self) -> String {
        let formats = self.formats.iter().map(|(name, format)| {
            let (name, format) = (format_ident!("{}", name.to_shouty_snake_case()), format.emit());
            quote!(pub static #name: Format = #format;)
        });
        formatted(formats.chain(self.rows.iter().map(rows_tokens)).collect())
    }

    /// Each table by its name, as text for people.
    pub fn listings(&self) -> &[(String, String)] {
        &self.listings
    }
}
