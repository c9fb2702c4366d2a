//! A file's checked tables as bytes, for a compiler that loads them as it runs.

pub(crate) mod cache;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::emit::Data;
use crate::extension::{Checked, TargetLoader, base_of, is_shipped};
use crate::lang::{Folder, Records};
use crate::model::{RowTable, error_at};
use crate::{Diagnostic, Error, Metadata, Target};

/// What a compiler was built with.
pub struct Packer<'a> {
    /// Gives the name and text of each shipped target file, as `tdgen_targets::files!` does.
    pub shipped: &'a dyn Fn() -> Vec<(&'a str, &'a str)>,
    /// `NUMBERING` and `GENERATOR`, which [`build_target`](crate::build_target) writes.
    pub numbering: &'a str,
    /// See `numbering`.
    pub generator: u128,
}

/// Each kind of tables is a MessagePack map with the rows of each `Row` table under its name, or else empty.
#[derive(Default, Serialize, Deserialize)]
pub struct Packed {
    /// It also has `tables`, `routine_files` and `opaque_types`.
    #[serde(with = "serde_bytes")]
    pub rules: Vec<u8>,
    /// It also has each format, under its name in lower case.
    #[serde(with = "serde_bytes")]
    pub metadata: Vec<u8>,
    /// Those of evaluating the files.
    pub warnings: Vec<Error>,
    sources: cache::Sources,
}

impl Packed {
    /// The files that it came from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.files()
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'t> {
    Tables(Box<tdgen_rules::Tables<'t>>),
    Data(Data),
}

impl Packer<'_> {
    /// Checks a target's main file, or a file that extends shipped targets. The result is kept in the user's cache
    /// folder until a file that it came from changes.
    pub fn pack(&self, file: &Path, include_dirs: &[PathBuf]) -> Result<Packed, Error> {
        let entry = cache::Entry::new(self.generator, file, include_dirs);
        if let Some(packed) = entry.as_ref().and_then(cache::Entry::read) {
            return Ok(packed);
        }
        let loader = TargetLoader { include_dirs: include_dirs.to_vec(), shipped: Folder::of_files((self.shipped)()) };
        let mut packed = Packed::default();
        for records in loader.load_all(file)? {
            packed.warnings.extend(records.rendered_warnings());
            packed.sources.add_records(&records, &loader.folders_for(file));
            match Checked::new(&records, file)? {
                Checked::Metadata(Metadata { formats, rows, .. }) => {
                    let formats = formats.into_iter().map(|(name, format)| (name.to_snake_case(), Entry::Data(format)));
                    packed.metadata = encode(formats, &rows);
                }
                Checked::Rules(target) => {
                    self.check_numbering(&target, &records)?;
                    packed.sources.add_routines(&target, &records, file);
                    let entries = [
                        ("tables", Entry::Tables(target.tables().into())),
                        ("routine_files", Entry::Data(target.routine_files())),
                        ("opaque_types", Entry::Data(target.opaque_types())),
                    ];
                    packed.rules = encode(entries.map(|(name, entry)| (name.into(), entry)), &target.rows);
                }
            }
        }
        entry.inspect(|entry| entry.write(&packed));
        Ok(packed)
    }

    /// The compiler's code has the numbers of operations, traits, types and capabilities built in.
    fn check_numbering(&self, target: &Target, records: &Records) -> Result<(), Error> {
        let numbers: FxHashMap<&str, String> = target.numbering().collect();
        let mut built_in = self.numbering.lines().filter_map(|line| line.split_once(' '));
        let differs = |(name, number): &(&str, &str)| numbers.get(name).is_none_or(|own| own != number);
        let Some((name, _)) = built_in.find(differs) else { return Ok(()) };
        let message = format!("the compiler has `{name}` built in, and these rules remove, change or renumber it");
        let error = records.def(name).map_or(Diagnostic::error(&message), |record| error_at(record, &message));
        let help = "define new operations and traits after the shipped ones, or rebuild the compiler with these rules";
        Err(records.report(vec![error.help(help)]))
    }
}

/// A line for each constant that the back end can refer to.
pub(crate) fn numbering(target: &Target, records: &Records) -> String {
    let is_usual = |name: &str| base_of(records).is_none() || records.def(name).is_some_and(is_shipped);
    target.numbering().filter(|(name, _)| is_usual(name)).map(|(name, number)| format!("{name} {number}\n")).collect()
}

fn encode<'t>(entries: impl IntoIterator<Item = (String, Entry<'t>)>, rows: &[RowTable]) -> Vec<u8> {
    let rows = rows.iter().map(|table| (table.name.clone(), Entry::Data(table.to_data())));
    rmp_serde::to_vec(&BTreeMap::from_iter(rows.chain(entries))).expect("tables are plain data")
}
