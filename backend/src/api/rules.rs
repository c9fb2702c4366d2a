//! Tables from a user's target file, checked and loaded as the compiler runs.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Deserialize;
use tdgen::{Packer, Summary};

use crate::amdgpu::tables::Tables;
use crate::support::diagnostic::{Diagnostic, Location, Warning};
use crate::target::{GENERATOR, NUMBERING, NVPTX, Target};

/// The tables that a compilation runs on. The default is those that the compiler was built with.
///
/// ```
/// use tdgen_backend::{Compilation, Options, Rules};
///
/// let rules = Rules::load("../examples/walkthroughs/intrinsic/rules.td", &[])?;
/// let ir = std::fs::read("../examples/walkthroughs/intrinsic/input.ll")?;
/// let mut options = Options::default();
/// options.processor = Some("sm_80".into());
/// assert!(Compilation::new(&options).rules(&rules).input("input.ll", &ir).to_ptx()?.contains("lop3.b32"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Rules {
    pub(crate) nvptx: &'static Target,
    /// For [`amdgpu::Options`](crate::amdgpu::Options).
    pub amdgpu: Tables,
    pub(crate) warnings: Vec<tdgen::Error>,
    pub(crate) files: Vec<PathBuf>,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules { nvptx: &NVPTX, amdgpu: Tables::default(), warnings: Vec::new(), files: Vec::new() }
    }
}

/// Instructions point to their tables, which are therefore never freed. So each that differs is decoded only once.
type Decoded<T> = Mutex<Vec<(&'static [u8], &'static T)>>;
static TARGETS: Decoded<Target> = Mutex::new(Vec::new());
static METADATA: Decoded<Tables> = Mutex::new(Vec::new());

impl Rules {
    /// Checks a file that extends a shipped target, as `tdgen check` does. The tables are kept in the user's cache folder
    /// until a file that they came from changes, and in memory until the process ends.
    pub fn load(file: impl AsRef<Path>, include_dirs: &[PathBuf]) -> Result<Rules, Diagnostic> {
        Rules::load_or_explain(file.as_ref(), include_dirs).map_err(Failure::into_diagnostic)
    }

    pub(crate) fn load_or_explain(file: &Path, include_dirs: &[PathBuf]) -> Result<Rules, Failure> {
        let packer = Packer { shipped: &|| tdgen_targets::files!(), numbering: NUMBERING, generator: GENERATOR };
        let packed = packer.pack(file, include_dirs).map_err(Failure::Check)?;
        let files = packed.files().map(PathBuf::from).collect();
        let unfit = |why| {
            let message = format!("a row does not suit the compiler: {why}");
            Failure::Other(Diagnostic { file: Some(file.display().to_string()), ..Diagnostic::new(message) })
        };
        let nvptx = decode(&TARGETS, packed.rules).map_err(unfit)?.unwrap_or(&NVPTX);
        let amdgpu = decode(&METADATA, packed.metadata).map_err(unfit)?.copied().unwrap_or_default();
        Ok(Rules { nvptx, amdgpu, warnings: packed.warnings, files })
    }

    /// Those of evaluating the file.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.warnings.iter().flat_map(tdgen::Error::summaries).map(to_diagnostic).map(Warning)
    }

    /// The names that `-mcpu` takes for PTX.
    pub fn processors(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.nvptx.processors.iter().map(|processor| processor.name)
    }

    /// The names of the PTX versions that `-mattr` takes.
    pub fn versions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.nvptx.versions.iter().map(|version| version.name)
    }
}

/// The command shows all that the checks found, with every place.
pub enum Failure {
    Check(tdgen::Error),
    Other(Diagnostic),
}

impl Failure {
    pub fn into_diagnostic(self) -> Diagnostic {
        match self {
            Failure::Check(error) => error.summaries().map(to_diagnostic).next().expect("an error says something"),
            Failure::Other(diagnostic) => diagnostic,
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::Other(diagnostic)
    }
}

fn to_diagnostic(Summary { message, position, excerpt }: Summary) -> Diagnostic {
    let location = position.map(|position| {
        let offset = excerpt.chars().take(position.column - 1).map(char::len_utf8).sum();
        Location { line: position.line, ..Location::in_text(excerpt.as_bytes(), offset) }
    });
    Diagnostic { message, file: position.map(|position| position.path.display().to_string()), location }
}

/// Gives nothing for no bytes.
fn decode<T: Deserialize<'static>>(
    decoded: &Decoded<T>,
    bytes: Vec<u8>,
) -> Result<Option<&'static T>, rmp_serde::decode::Error> {
    let mut decoded = decoded.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if !bytes.is_empty() && decoded.iter().all(|(known, _)| *known != bytes) {
        let bytes: &'static [u8] = bytes.leak();
        decoded.push((bytes, Box::leak(rmp_serde::from_slice(bytes)?)));
        return Ok(decoded.last().map(|&(_, tables)| tables));
    }
    Ok(decoded.iter().find(|(known, _)| *known == bytes).map(|&(_, tables)| tables))
}
