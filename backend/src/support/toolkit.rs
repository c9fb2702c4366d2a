//! Where NVIDIA's files are sought: in the CUDA toolkit in use, in NVIDIA's pip packages, and in the usual folders.

use std::path::{Path, PathBuf};
use std::{env, fs};

const TOOLKIT_VARIABLES: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"];
const USUAL_TOOLKITS: [&str; 3] = ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"];
const PYTHON_VARIABLES: [&str; 2] = ["VIRTUAL_ENV", "CONDA_PREFIX"];

/// `site_packages` are sought before those of the Python environments that can be found.
pub fn find_libdevice(site_packages: &[PathBuf]) -> Option<PathBuf> {
    let in_use = on_path("ptxas").filter_map(|ptxas| Some(ptxas.canonicalize().ok()?.ancestors().nth(2)?.to_owned()));
    let toolkits = folders_named_by(&TOOLKIT_VARIABLES).chain(in_use).chain(other_toolkits(site_packages));
    toolkits.map(|toolkit| toolkit.join("nvvm/libdevice/libdevice.10.bc")).find(|file| file.is_file())
}

/// In the same order as libdevice.
pub fn find_ptxas(site_packages: &[PathBuf]) -> Option<PathBuf> {
    let within = |toolkit: PathBuf| program_in(&toolkit.join("bin"), "ptxas");
    let named = folders_named_by(&TOOLKIT_VARIABLES).filter_map(within);
    named.chain(on_path("ptxas")).chain(other_toolkits(site_packages).filter_map(within)).next()
}

fn other_toolkits(site_packages: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let packages = site_packages.iter().cloned().chain(search_path("PYTHONPATH"));
    let packages = packages.chain(python_prefixes().flat_map(|prefix| site_packages_in(&prefix)));
    packages.flat_map(|folder| pip_toolkits(&folder)).chain(USUAL_TOOLKITS.map(PathBuf::from))
}

/// From CUDA 13 on, the packages share `nvidia/cu13` and so on. Before, the compiler's was `nvidia/cuda_nvcc`.
fn pip_toolkits(site_packages: &Path) -> Vec<PathBuf> {
    let mut toolkits = entries_starting_with(&site_packages.join("nvidia"), "cu");
    toolkits.sort_by_key(|toolkit| {
        let version = toolkit.file_name().and_then(|name| name.to_str()?.strip_prefix("cu")?.parse::<u32>().ok());
        std::cmp::Reverse(version)
    });
    toolkits
}

/// The active environment, those of the interpreters on the path, and where `pip install --user` puts things.
fn python_prefixes() -> impl Iterator<Item = PathBuf> {
    // The link is not followed, as an environment's interpreter leads out of the environment.
    let interpreters = on_path("python3").chain(on_path("python"));
    let in_use =
        interpreters.flat_map(|python| python.ancestors().skip(1).take(2).map(Path::to_owned).collect::<Vec<_>>());
    folders_named_by(&PYTHON_VARIABLES).chain(in_use).chain(env::home_dir().map(|home| home.join(".local")))
}

fn site_packages_in(prefix: &Path) -> Vec<PathBuf> {
    let versions = ["lib", "local/lib"].map(|folder| entries_starting_with(&prefix.join(folder), "python3"));
    let libraries = versions.into_iter().flatten().chain([prefix.join("Lib")]);
    libraries.flat_map(|library| ["site-packages", "dist-packages"].map(|name| library.join(name))).collect()
}

/// Sorted, so that the choice does not depend on the file system.
fn entries_starting_with(folder: &Path, start: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()));
    let mut paths: Vec<PathBuf> = wanted.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn folders_named_by(variables: &'static [&str]) -> impl Iterator<Item = PathBuf> {
    variables.iter().filter_map(env::var_os).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn search_path(variable: &str) -> Vec<PathBuf> {
    let folders = env::var_os(variable).unwrap_or_default();
    env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn on_path(program: &'static str) -> impl Iterator<Item = PathBuf> {
    search_path("PATH").into_iter().filter_map(move |folder| program_in(&folder, program))
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))).filter(|file| file.is_file())
}
