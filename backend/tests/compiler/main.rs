//! The compiler as its users see it. Results are checked by running the PTX in the interpreter.

mod assembly;
mod command;
mod debugging;
mod derived_intrinsics;
mod embedding;
mod errors;
mod exactness;
mod examples;
mod inlining;
mod interface;
mod intrinsics;
mod layers;
mod layouts;
mod limits;
mod linking;
mod mangled_input;
mod nvvm;
mod optimizations;
mod optimizer;
mod passes;
mod rules;
mod scale;
mod semantics;
mod small_types;
mod stack;
mod switches;
mod syntax;
mod toolkit;

use std::path::{Path, PathBuf};

use ptxrun::{Device, Launch, Module};
use tdgen_backend::{Compilation, Options};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn examples() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = entries.filter(|path| path.extension() == Some("ll".as_ref())).collect();
    files.sort();
    files
}

/// `target` has a processor, and then any of `+ptxNN`, `-O0`, `-O1`, `short` and `nvptx`.
fn options(target: &str) -> Options {
    let mut options = Options::default();
    for word in target.split(' ') {
        match word {
            "-O0" => options.unoptimized = true,
            "-O1" => options.light = true,
            "short" => options.short_pointers = true,
            "nvptx" => options.architecture = Some(word.into()),
            _ if word.starts_with('+') => options.features.push(word.into()),
            _ => options.processor = Some(word.into()),
        }
    }
    options
}

fn try_compile(target: &str, ir: impl AsRef<[u8]>) -> Result<String, String> {
    Compilation::new(&options(target)).input("in.ll", ir.as_ref()).to_ptx().map_err(|error| error.to_string())
}

#[track_caller]
fn compile(target: &str, ir: impl AsRef<[u8]>) -> String {
    try_compile(target, ir).unwrap_or_else(|error| panic!("{error}"))
}

/// Checks that the texts come in this order, whatever the spaces between words.
#[track_caller]
fn assert_has(ptx: &str, texts: &[&str]) {
    let words = ptx.split_whitespace().collect::<Vec<_>>().join(" ");
    texts.iter().fold(words.as_str(), |rest, text| match rest.split_once(text) {
        Some((_, after)) => after,
        None => panic!("`{text}` is not in its place in\n{ptx}"),
    });
}

#[track_caller]
fn assert_lacks(ptx: &str, text: &str) {
    assert!(!ptx.contains(text), "`{text}` is in\n{ptx}");
}

/// Stands in for libdevice.
const SINE: &[u8] = b"define float @__nv_sinf(float %x) {\n%y = fmul float %x, 0.5\nret float %y\n}";

/// The module as IR, after a pass.
#[track_caller]
fn printed_after(pass: &str, mut options: Options, ir: impl AsRef<[u8]>) -> String {
    options.print_after = Some(pass.into());
    let outcome = Compilation::new(&options).input("in.ll", ir.as_ref()).library("sine.ll", SINE).to_ptx_and_report();
    outcome.unwrap_or_else(|error| panic!("{error}")).1
}

/// Runs the kernel `k(in, out)` on one thread, in several ways of compiling it, and after printing it as IR.
#[track_caller]
fn assert_gives(ir: &str, input: &[u8], output: &[u8]) {
    let [early, late] = ["reflect", "extend-loads"].map(|pass| printed_after(pass, options("sm_80"), ir));
    for (target, ir) in [
        ("sm_75", ir),
        ("sm_80 -O0", ir),
        ("sm_80 -O1", ir),
        ("sm_90 +ptx87 short", ir),
        ("sm_80", &early),
        ("sm_80", &late),
    ] {
        let ptx = compile(target, ir);
        let module = Module::parse(&ptx).unwrap_or_else(|error| panic!("{error}\n{ptx}"));
        let found = Device::new(&module).run("k", &Launch::linear(1, 1), input, output.len());
        assert_eq!(found.unwrap_or_else(|error| panic!("{error}\n{ptx}")), output, "for {target}:\n{ptx}");
    }
}

/// The kernel `k(%in, %out)`, whose body makes the word `%r` of the word `%x`.
fn word_kernel(body: &str) -> String {
    format!(
        "define ptx_kernel void @k(ptr %in, ptr %out) {{\n%x = load i32, ptr %in\n{body}\nstore i32 %r, ptr %out\nret void\n}}\n"
    )
}

#[track_caller]
fn assert_maps(ir: &str, from: i32, to: i32) {
    assert_gives(ir, &words([from]), &words([to]));
}

fn bytes<T: Copy, const N: usize>(values: impl IntoIterator<Item = T>, to_bytes: fn(T) -> [u8; N]) -> Vec<u8> {
    values.into_iter().flat_map(to_bytes).collect()
}

fn words(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    bytes(values, i32::to_le_bytes)
}

#[track_caller]
fn snapshot(folder: &str, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(repository().join("snapshots").join(folder));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
