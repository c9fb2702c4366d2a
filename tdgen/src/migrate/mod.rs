//! Turns an edited copy of a release's target files into one file that extends today's.

mod changes;
mod draft;
mod releases;
mod spell;
mod version;

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use self::draft::{Draft, Versions};
use self::releases::{Release, releases};
use self::version::{Version, schema_classes, wordings};
use crate::diagnostic::Severity;
use crate::extension::{AMDGPU, AMDGPU_MACRO, NVPTX};
use crate::lang::{Folder, Loader, Records};
use crate::model::RoutineFile;
use crate::{Diagnostic, Error, Metadata, Target};

const BY_PRIORITY: &str = "
// As in the copy, the rules below rank among the shipped ones by priority. A rule above this goes before them all.
def : RankByPriority;
";

#[derive(Default)]
pub struct Report {
    pub warnings: Vec<Error>,
    /// What was lost, or does not pass the checks.
    pub errors: Vec<Error>,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
    /// A statement in a loop is named once.
    places: FxHashSet<(String, Option<String>)>,
}

impl Report {
    fn add(&mut self, records: &Records, diagnostic: Diagnostic) {
        let rendered = records.report(vec![diagnostic]);
        let first = &rendered.0[0];
        // What is lost is named turn by turn, as the rest of its loop may be carried over.
        if first.severity == Severity::Error {
            self.errors.push(rendered);
        } else if self.places.insert((first.message.clone(), first.position.as_ref().map(ToString::to_string))) {
            self.warnings.push(rendered);
        }
    }

    fn warn(&mut self, message: String) {
        self.warnings.push(Error::unlocated(Diagnostic::new(Severity::Warning, message)));
    }
}

struct Migration<'a> {
    folder: &'a Path,
    shipped: &'a Folder,
    /// What messages call the result.
    output: &'a Path,
    release: Release,
    report: Report,
}

/// Gives the text of the file. An `Err` means that there is none.
pub fn migrate(
    folder: &Path,
    include_dirs: &[PathBuf],
    shipped: &Folder,
    output: &Path,
) -> Result<(String, Report), Error> {
    let folders: Vec<Folder> = [folder.into()].into_iter().chain(include_dirs.to_vec()).map(Folder::OnDisk).collect();
    let mains = [NVPTX, AMDGPU].into_iter().filter(|main| folder.join(main).is_file());
    let copies = mains.map(|main| Ok((main, load(&folders, main)?))).collect::<Result<Vec<_>, Error>>()?;
    if copies.is_empty() {
        return Err(Error::new(format_args!("`{}` holds neither {NVPTX} nor {AMDGPU}", folder.display())));
    }
    let (release, released) = nearest_release(&copies, shipped)?;
    let mut migration = Migration { folder, shipped, output, release, report: Report::default() };
    let mut sections = Vec::new();
    for ((main, copy), released) in copies.iter().zip(&released) {
        migration.report.inputs.extend(copy.files().map(PathBuf::from));
        sections.extend(migration.section(main, copy, released)?.map(|section| (*main, section)));
    }
    migration.warn_of_unread_files();
    let text = match &sections[..] {
        [] => include(copies[0].0),
        [(_, only)] => only.text.clone(),
        [(_, rules), (_, metadata), ..] => {
            format!("#ifndef {AMDGPU_MACRO}\n{}\n#else\n{}#endif\n", rules.text, metadata.text)
        }
    };
    // Again, so that the errors have the lines of the whole file.
    for (main, _) in sections.iter().filter(|(_, section)| !section.passes) {
        migration.report.errors.extend(migration.check(main, &text).err());
    }
    Ok((text, migration.report))
}

fn include(main: &str) -> String {
    format!("include \"{main}\"\n")
}

fn load(folders: &[Folder], main: &str) -> Result<Records, Error> {
    Loader::searching(folders.to_vec()).keep_writing().load_str("copy", &include(main))
}

/// The one with the fewest statements that differ, and its records. A copy may be of today's files too.
fn nearest_release(copies: &[(&str, Records)], shipped: &Folder) -> Result<(Release, Vec<Records>), Error> {
    let mut candidates = Vec::new();
    for release in releases().into_iter().chain([Release { name: "this release".into(), files: shipped.clone() }]) {
        let folders = [release.files.clone()];
        let released = copies.iter().map(|(main, _)| load(&folders, main)).collect::<Result<Vec<_>, _>>()?;
        let distance =
            |((_, copy), old): (&(_, Records), _)| wordings(copy).symmetric_difference(&wordings(old)).count();
        candidates.push((copies.iter().zip(&released).map(distance).sum::<usize>(), release, released));
    }
    let nearest = candidates.into_iter().min_by_key(|(distance, ..)| *distance);
    Ok(nearest.map(|(_, release, released)| (release, released)).expect("today's files are a candidate"))
}

/// The extension of one target.
struct Section {
    text: String,
    passes: bool,
}

impl Migration<'_> {
    /// Nothing if the copy has no edit to this target.
    fn section(&mut self, main: &str, copy: &Records, released: &Records) -> Result<Option<Section>, Error> {
        let (today, schema) = (load(std::slice::from_ref(self.shipped), main)?, &schema_classes(released));
        let versions = Versions {
            main,
            schema,
            copy: Version::new(copy, schema),
            release: Version::new(released, schema),
            today: Version::new(&today, schema),
            release_name: &self.release.name,
            release_files: &self.release.files,
            shipped: self.shipped,
        };
        let (records, adds_rules) = Draft::new(&versions, &mut self.report).finish()?;
        let body = records + &self.routines(main)?;
        if body.is_empty() {
            return Ok(None);
        }
        let [plain, ranked] = ["", BY_PRIORITY].map(|marker| [&include(main), marker, &body].concat());
        Ok(Some(match self.check(main, if adds_rules { &ranked } else { &plain }) {
            Ok(shipped_rule_wins) => Section { text: if shipped_rule_wins { ranked } else { plain }, passes: true },
            Err(error) if adds_rules && self.check(main, &plain).is_ok() => {
                let why = &error.0[0].message;
                self.report.warn(format!("your rules now go before all shipped ones, since by their priorities {why}"));
                Section { text: plain, passes: true }
            }
            Err(_) => Section { text: if adds_rules { ranked } else { plain }, passes: false },
        }))
    }

    /// Says whether a shipped rule takes something that a rule of the user matches.
    fn check(&self, main: &str, text: &str) -> Result<bool, Error> {
        let loader = Loader::searching(vec![self.shipped.clone()]);
        if main == AMDGPU {
            return Metadata::from_records(&loader.define(AMDGPU_MACRO).load_str(self.output, text)?).map(|_| false);
        }
        let checked = Target::with_findings(&loader.load_str(self.output, text)?, Path::new(""), self.output);
        checked.map(|(_, findings)| findings.shipped_rule_wins)
    }

    /// A record for each file of routines that was added, changed or deleted.
    fn routines(&mut self, main: &str) -> Result<String, Error> {
        let read = |folder| RoutineFile::beside(folder, main).map_err(Error::unlocated);
        let on_disk = Folder::OnDisk(self.folder.into());
        let (copy, released, today) = (read(&on_disk)?, read(&self.release.files)?, read(self.shipped)?);
        let text_in = |files: &[RoutineFile], name: &str| {
            files.iter().find(|file| file.name() == name).map_or(String::new(), |file| file.text.clone())
        };
        let (mut records, mut seen) = (String::new(), FxHashSet::default());
        for file in copy.iter().chain(&released).filter(|file| seen.insert(file.name())) {
            let name = file.name();
            let [text, old, new] = [&copy, &released, &today].map(|files| text_in(files, &name));
            if text != old && text != new {
                records += &format!("\ndef : RoutineFile<{}, {}>;\n", spell::quoted(&name), spell::code(&text));
                if old != new {
                    let path = file.path.display();
                    self.report.warn(format!("{path}:1: your version hides the shipped one, which has changed since"));
                }
            }
        }
        self.report.inputs.extend(copy.into_iter().map(|file| file.path));
        Ok(records)
    }

    fn warn_of_unread_files(&mut self) {
        let read: FxHashSet<PathBuf> = self.report.inputs.iter().cloned().chain([self.output.into()]).collect();
        let (mut pending, on_disk) = (vec![PathBuf::new()], Folder::OnDisk(self.folder.into()));
        while let Some(inner) = pending.pop() {
            let entries = fs::read_dir(self.folder.join(&inner)).into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending.extend(folders.map(|entry| inner.join(entry.file_name())));
            for name in on_disk.list(&inner, "td") {
                let lines = |folder: &Folder| Some(folder.read(&name).ok()?.replace('\r', ""));
                let path = on_disk.path(&name);
                if !read.contains(&path) && lines(&on_disk) != lines(&self.release.files) {
                    self.report.warn(format!("{}:1: no target includes this file, so it is left out", path.display()));
                    self.report.inputs.push(path);
                }
            }
        }
    }
}
