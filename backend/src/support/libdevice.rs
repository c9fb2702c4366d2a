//! libdevice, found and read at most once.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::support::files::{Access, File, Input};

const VARIABLES: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"];
const USUAL_FOLDERS: [&str; 3] = ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"];
const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";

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
    access: Access,
    file: OnceLock<Result<Option<File>, String>>,
}

impl Libdevice {
    /// That of the installed CUDA toolkit, if there is one. It is sought as the command seeks it.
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
        Libdevice { path, access, file: OnceLock::new() }
    }

    /// The file that it was given, or has been found in.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref().or_else(|| self.file.get()?.as_ref().ok()?.as_ref()?.path.as_deref())
    }

    pub(crate) fn get(&self) -> Result<Option<Input<'_>>, &String> {
        let read = || self.path.clone().or_else(find_in_toolkit).map(|path| File::read(&path, self.access)).transpose();
        Ok(self.file.get_or_init(read).as_ref()?.as_ref().map(File::as_input))
    }
}

/// From the toolkit that a variable names, that has the `ptxas` on the path, or that lies in a usual folder.
fn find_in_toolkit() -> Option<PathBuf> {
    let named = VARIABLES.into_iter().filter_map(env::var_os).filter(|value| !value.is_empty()).map(PathBuf::from);
    let (path, assembler) = (env::var_os("PATH").unwrap_or_default(), format!("ptxas{}", env::consts::EXE_SUFFIX));
    let in_use = env::split_paths(&path)
        .filter_map(|folder| Some(folder.join(&assembler).canonicalize().ok()?.ancestors().nth(2)?.to_owned()));
    let toolkits = named.chain(in_use).chain(USUAL_FOLDERS.map(PathBuf::from));
    toolkits.map(|toolkit| toolkit.join(LIBDEVICE)).find(|file| file.is_file())
}
