//! libdevice, found and read at most once.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::support::files::{Access, File, Input};
use crate::support::toolkit;

/// NVIDIA's maths library. Its file is read when a compilation first needs it, and the bytes, or the failure to find
/// them, are kept. Share one between all compilations and threads.
///
/// ```
/// use std::sync::LazyLock;
/// use tdgen_backend::{Compilation, Diagnostic, Libdevice, Options};
///
/// static LIBDEVICE: LazyLock<Libdevice> = LazyLock::new(Libdevice::from_toolkit);
///
/// fn compile(options: &Options, ir: &[u8]) -> Result<String, Diagnostic> {
///     Compilation::new(options).input("kernel", ir).libdevice(&LIBDEVICE).to_ptx()
/// }
/// ```
pub struct Libdevice {
    path: Option<PathBuf>,
    pub(crate) site_packages: Vec<PathBuf>,
    access: Access,
    file: OnceLock<Result<Option<File>, String>>,
}

impl Libdevice {
    /// That of the installed CUDA toolkit or pip package, if there is one. It is sought as the command seeks it.
    pub fn from_toolkit() -> Libdevice {
        Libdevice::lazy(None, Access::Copy)
    }

    /// The one in a file.
    pub fn from_path(path: impl Into<PathBuf>) -> Libdevice {
        Libdevice::lazy(Some(path.into()), Access::Copy)
    }

    /// One that the program holds already, as bitcode or text.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Libdevice {
        let file = File { name: "libdevice".into(), path: None, bytes: Box::new(bytes) };
        Libdevice { file: Ok(Some(file)).into(), ..Libdevice::from_toolkit() }
    }

    pub(crate) fn lazy(path: Option<PathBuf>, access: Access) -> Libdevice {
        Libdevice { path, site_packages: Vec::new(), access, file: OnceLock::new() }
    }

    /// The file that it was given, or has been found in.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref().or_else(|| self.file.get()?.as_ref().ok()?.as_ref()?.path.as_deref())
    }

    pub(crate) fn get(&self) -> Result<Option<Input<'_>>, &String> {
        let find = || toolkit::find_libdevice(&self.site_packages);
        let read = || self.path.clone().or_else(find).map(|path| File::read(&path, self.access)).transpose();
        Ok(self.file.get_or_init(read).as_ref()?.as_ref().map(File::as_input))
    }
}
