//! Finds libdevice in an installed CUDA toolkit.

use std::env;
use std::path::PathBuf;

const VARIABLES: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"];
const USUAL_FOLDERS: [&str; 3] = ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"];
const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";

/// From the toolkit that a variable names, that has the `ptxas` on the path, or that lies in a usual folder.
pub fn find_libdevice() -> Option<PathBuf> {
    let named = VARIABLES.into_iter().filter_map(env::var_os).filter(|value| !value.is_empty()).map(PathBuf::from);
    let (path, assembler) = (env::var_os("PATH").unwrap_or_default(), format!("ptxas{}", env::consts::EXE_SUFFIX));
    let in_use = env::split_paths(&path)
        .filter_map(|folder| Some(folder.join(&assembler).canonicalize().ok()?.ancestors().nth(2)?.to_owned()));
    let toolkits = named.chain(in_use).chain(USUAL_FOLDERS.map(PathBuf::from));
    toolkits.map(|toolkit| toolkit.join(LIBDEVICE)).find(|file| file.is_file())
}
