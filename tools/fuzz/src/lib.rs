//! What the fuzz targets share. Every input is a file that `tdllc` or `tdgen` takes as it is.

mod includes;
mod mutate;

pub use includes::{evaluate, repository};
pub use mutate::mutate_text;
use tdgen_backend::{Compilation, Options};

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

/// The length chooses the options, so an input needs no header for them.
fn options(length: usize) -> Options {
    let mut options = Options::default();
    options.processor = Some(["sm_90a", "sm_100a", "sm_80", "sm_75", "sm_52"][length % 5].into());
    options.unoptimized = length.is_multiple_of(4);
    options.short_pointers = length.is_multiple_of(3);
    options.architecture = Some(if length.is_multiple_of(7) { "nvptx" } else { "nvptx64" }.into());
    options.threads = 1;
    options
}

/// Any module must give PTX, or an error that can be shown.
pub fn compile(bytes: &[u8]) {
    let options = options(bytes.len());
    let mut compilation = Compilation::new(&options).input("input", bytes);
    if bytes.len().is_multiple_of(11) {
        compilation = compilation.library("library", bytes);
    }
    match compilation.to_ptx() {
        Ok(ptx) => assert!(ptx.is_ascii(), "ptxas takes only ASCII"),
        Err(error) => assert!(error.to_string().contains("error: ")),
    }
}
