//! The stages in a row: evaluate, read, check and emit.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::check::{self, Findings};
use crate::diagnostic::Severity;
use crate::extension::apply_edits;
use crate::lang::{Loader, Records};
use crate::model::Purpose;
use crate::{Diagnostic, Error, Target};

const MOST_ERRORS: usize = 20;

impl Target {
    /// Reads and checks the target whose main file is `main`. Its includes are relative to `root`.
    pub fn load(root: &Path, main: &Path) -> Result<Target, Error> {
        Target::from_records(&Loader::new().include_dir(root).load(main)?, root, main)
    }

    /// As [`Target::load`], where `main` has been evaluated already.
    pub fn from_records(records: &Records, root: &Path, main: &Path) -> Result<Target, Error> {
        Target::with_findings(records, root, main).map(|(target, _)| target)
    }

    pub(crate) fn with_findings(records: &Records, root: &Path, main: &Path) -> Result<(Target, Findings), Error> {
        Target::checked(records, root, main, Purpose::Compiling)
    }

    pub(crate) fn with_meanings(records: &Records, root: &Path, main: &Path) -> Result<Target, Error> {
        Target::checked(records, root, main, Purpose::Proving).map(|(target, _)| target)
    }

    fn checked(records: &Records, root: &Path, main: &Path, purpose: Purpose) -> Result<(Target, Findings), Error> {
        let edited = apply_edits(records).map_err(|errors| report(records, errors))?;
        let target = Target::read(&edited, root, main, purpose).map_err(|errors| report(records, errors))?;
        match check::check(&target) {
            findings if findings.errors.is_empty() => Ok((target, findings)),
            findings => Err(report(records, findings.errors)),
        }
    }

    /// The files of routines that it read.
    pub(crate) fn routine_paths(&self) -> impl Iterator<Item = &Path> {
        self.routines.iter().filter(|file| file.is_on_disk).map(|file| file.path.as_path())
    }
}

/// A mistake in a loop is reported for its first turn only.
pub(crate) fn report(records: &Records, mut errors: Vec<Diagnostic>) -> Error {
    let place = |error: &Diagnostic| error.labels.first().map(|(at, _)| records.position(*at).to_string());
    let mut seen = FxHashSet::default();
    errors.retain(|error| seen.insert((error.message.clone(), place(error))));
    if errors.len() > MOST_ERRORS {
        let more = errors.drain(MOST_ERRORS..).count();
        errors.push(Diagnostic::new(Severity::Note, format!("{more} more errors are not shown")));
    }
    records.report(errors)
}
