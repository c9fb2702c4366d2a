//! Keeps packed tables on disk. An entry holds while each file that was read, or sought in vain, is as it was.
//!
//! Nothing here is an error: an entry that cannot be read is made again, and one that cannot be written is left out.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Packed;
use crate::Target;
use crate::extension::base_of;
use crate::lang::{Folder, Records};
use crate::model::RoutineFile;

/// Each is about a megabyte.
const MOST_ENTRIES: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Sources {
    /// The hash of each text.
    read: Vec<(PathBuf, u64)>,
    /// Each would have been included in the place of another.
    absent: Vec<PathBuf>,
    /// Those that were searched for routines.
    folders: Vec<PathBuf>,
}

/// Routines are kept with plain line ends.
fn hash(text: &str) -> u64 {
    xxh3_64(text.replace("\r\n", "\n").as_bytes())
}

impl Sources {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.read.iter().map(|(path, _)| path.as_path())
    }

    pub fn add_records(&mut self, records: &Records, searched: &[Folder]) {
        self.read.extend(records.texts().map(|(path, text)| (path.to_owned(), hash(text))));
        for (found, name) in records.includes() {
            let earlier = searched.iter().take_while(|folder| !folder.is_same_as(found));
            self.absent.extend(earlier.filter(|folder| folder.is_on_disk()).map(|folder| folder.path(name)));
        }
    }

    pub fn add_routines(&mut self, target: &Target, records: &Records, main: &Path) {
        let on_disk = target.routines.iter().filter(|file| file.is_on_disk);
        self.read.extend(on_disk.map(|file| (file.path.clone(), hash(&file.text))));
        let base = base_of(records).filter(|(folder, _)| folder.is_on_disk()).map(|(folder, name)| folder.path(name));
        self.folders.extend(base.as_deref().into_iter().chain([main]).map(RoutineFile::folder_beside));
    }

    fn are_unchanged(&self) -> bool {
        let disk = Folder::OnDisk(PathBuf::new());
        let was_read = |path: &PathBuf| self.files().any(|read| read == path);
        self.read.iter().all(|(path, old)| disk.read(path).is_ok_and(|text| hash(&text) == *old))
            && !self.absent.iter().any(|path| disk.has(path))
            && self.folders.iter().all(|folder| disk.list(folder, "ll").iter().all(was_read))
    }
}

pub fn folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("tdgen"))
}

/// The file for one command line. It starts with a checksum of the rest.
pub struct Entry(PathBuf);

impl Entry {
    pub fn new(generator: u128, file: &Path, include_dirs: &[PathBuf]) -> Option<Entry> {
        let mut hasher = Xxh3::new();
        (generator, std::env::current_dir().ok()?, file, include_dirs).hash(&mut hasher);
        Some(Entry(folder()?.join(format!("{:032x}.tables", hasher.digest128()))))
    }

    pub fn read(&self) -> Option<Packed> {
        let bytes = fs::read(&self.0).ok()?;
        let (_, rest) = bytes.split_first_chunk().filter(|(sum, rest)| u64::from_le_bytes(**sum) == xxh3_64(rest))?;
        rmp_serde::from_slice(rest).ok().filter(|packed: &Packed| packed.sources.are_unchanged())
    }

    pub fn write(&self, packed: &Packed) {
        let (Some(folder), Ok(bytes)) = (self.0.parent(), rmp_serde::to_vec(packed)) else { return };
        _ = fs::create_dir_all(folder);
        let contents = [&xxh3_64(&bytes).to_le_bytes()[..], &bytes].concat();
        _ = tdgen_files::stage(&self.0, [], |out| out.write_all(&contents)).and_then(tdgen_files::Staged::commit);
        let mut entries = Folder::OnDisk(PathBuf::new()).list(folder, "tables");
        entries.sort_by_cached_key(|path| std::cmp::Reverse(fs::metadata(path).and_then(|file| file.modified()).ok()));
        entries.iter().skip(MOST_ENTRIES).for_each(|oldest| _ = fs::remove_file(oldest));
    }
}
