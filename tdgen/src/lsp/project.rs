//! Which files are evaluated, and where their includes are sought.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use saphyr_parser::{Event, Parser};
use walkdir::{DirEntry, WalkDir};

use crate::Error;
use crate::extension::TargetLoader;
use crate::lang::analysis::Analysis;
use crate::lang::{Folder, Unsaved, canonical};
use crate::pack::cache;

const COMMANDS: &str = "tablegen_compile_commands.yml";
/// Of the entries that are looked at in one folder and below it.
const MOST_ENTRIES: usize = 500_000;

pub struct Project {
    pub workspace: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub command_files: Vec<PathBuf>,
    /// The include folders of each file that the build evaluates.
    commands: BTreeMap<PathBuf, Vec<PathBuf>>,
    pub shipped: Folder,
}

impl Project {
    pub fn new(shipped: Folder) -> Project {
        let (workspace, include_dirs, command_files, commands) = Default::default();
        Project { workspace, include_dirs, command_files, commands, shipped: write_out(&shipped).unwrap_or(shipped) }
    }

    /// Reads the files that were named, and those in a folder above `document` or in its `build`.
    pub fn read_commands(&mut self, document: &Path) {
        let folders = document.ancestors().skip(1).chain(self.workspace.iter().map(PathBuf::as_path));
        let found = folders.flat_map(|folder| [folder.join(COMMANDS), folder.join("build").join(COMMANDS)]);
        for file in Vec::from_iter(self.command_files.iter().cloned().chain(found)).iter().rev() {
            let (text, folder) = (fs::read_to_string(file).unwrap_or_default(), file.parent().unwrap_or(file));
            let events = Vec::from_iter(Parser::new_from_str(&text).map_while(Result::ok).map(|(event, _)| event));
            for entry in events.split(|event| matches!(event, Event::MappingEnd)) {
                let value = |wanted| {
                    entry.windows(2).find_map(|pair| match pair {
                        [Event::Scalar(key, ..), Event::Scalar(value, ..)] if key == wanted => Some(&**value),
                        _ => None,
                    })
                };
                let dirs = value("includes").unwrap_or_default().split(';').filter(|dir| !dir.is_empty());
                let dirs = dirs.map(|dir| folder.join(dir)).collect();
                self.commands.extend(value("filepath").map(|path| (canonical(&folder.join(path)), dirs)));
            }
        }
    }

    pub fn is_built(&self, file: &Path) -> bool {
        self.commands.contains_key(file)
    }

    pub fn is_shipped(&self, file: &Path) -> bool {
        !file.is_absolute() || matches!(&self.shipped, Folder::OnDisk(folder) if file.starts_with(folder))
    }

    /// Includes are also sought from each folder above the root, which finds most trees with no setting at all.
    pub fn analyze(&self, root: &Path, unsaved: &Unsaved) -> Result<Analysis, Error> {
        let include_dirs = self.commands.get(root).into_iter().flatten().chain(&self.include_dirs).cloned().collect();
        let loader = TargetLoader { include_dirs, shipped: self.shipped.clone() }.for_file(root);
        let above = root.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("include")]);
        let loader = above.chain(self.workspace.iter().cloned()).fold(loader, |loader, dir| loader.include_dir(dir));
        loader.analyze(root, unsaved)
    }

    /// The files that seem to include this one, directly or not, and that nothing includes. The nearest come first.
    pub fn includers(&self, file: &Path, unsaved: &Unsaved) -> Vec<PathBuf> {
        let includes = self.scan(file, unsaved);
        let (mut pending, mut seen, mut roots) = (vec![file], BTreeSet::from([file]), Vec::new());
        while let Some(included) = pending.pop() {
            let leads_here = |includer: &Path, name: &String| {
                Path::new(name).file_name() == included.file_name()
                    && (included.ends_with(name) || canonical(&includer.with_file_name(name)) == included)
            };
            let includers = includes.iter().filter(|(path, names)| names.iter().any(|name| leads_here(path, name)));
            let includers = Vec::from_iter(includers.map(|(path, _)| path.as_path()));
            if included != file && (includers.is_empty() || self.is_built(included)) {
                roots.push(included.to_owned());
            }
            pending.extend(includers.into_iter().filter(|includer| seen.insert(includer)));
        }
        let shared = |root: &Path| root.iter().zip(file).take_while(|(own, other)| own == other).count();
        roots.sort_by_key(|root| (!self.is_built(root), std::cmp::Reverse(shared(root))));
        roots
    }

    /// The names that each file includes, of those in the workspace, beside a built one or near `file`.
    fn scan(&self, file: &Path, unsaved: &Unsaved) -> BTreeMap<PathBuf, Vec<String>> {
        let near = file.ancestors().skip(1).take(3).chain(self.commands.keys().filter_map(|path| path.parent()));
        let folders =
            BTreeSet::from_iter(near.map(|dir| (dir, 1)).chain(self.workspace.iter().map(|dir| (&**dir, usize::MAX))));
        let is_source = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0
                || !(is_hidden || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists())
        };
        let walk =
            |(dir, depth)| WalkDir::new(dir).max_depth(depth).into_iter().filter_entry(is_source).take(MOST_ENTRIES);
        let paths = folders.into_iter().flat_map(walk).flatten().map(DirEntry::into_path);
        let paths = paths.filter(|path| path.extension() == Some("td".as_ref())).map(|path| canonical(&path));
        let with_names = |path: PathBuf| {
            let text = unsaved.text_of(&path).or_else(|| Folder::OnDisk(PathBuf::new()).read(&path).ok())?;
            let name = |line: &str| Some(line.trim_start().strip_prefix("include")?.split('"').nth(1)?.to_owned());
            Some((path, text.lines().filter_map(name).collect()))
        };
        BTreeSet::from_iter(paths.chain(unsaved.0.keys().cloned())).into_iter().filter_map(with_names).collect()
    }
}

/// Copies the shipped files into the user's cache, where an editor can open them.
fn write_out(shipped: &Folder) -> Option<Folder> {
    let (Folder::InMemory(files), mut hasher) = (shipped, xxhash_rust::xxh3::Xxh3::new()) else { return None };
    files.hash(&mut hasher);
    let folder = cache::folder()?.join(format!("targets-{:016x}", hasher.finish()));
    for (name, text) in files.iter() {
        let path = folder.join(name);
        if fs::read_to_string(&path).ok().as_ref() != Some(text) {
            fs::create_dir_all(path.parent()?).ok()?;
            tdgen_files::stage(&path, [], |out| out.write_all(text.as_bytes())).ok()?.commit().ok()?;
        }
    }
    Some(Folder::OnDisk(canonical(&folder)))
}
