//! llc's command line, where a flag takes one dash or two, and its value follows `=` or stands alone.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::metadata::{self, View};
use super::report::JSON_FLAG;
use crate::amdgpu::Form;
use crate::api::{Failure, LLVM_VERSION, Rules};
use crate::support::options::{Division, Options};

const HELP: &str = include_str!("help.txt");

/// These steer LLVM's insides and change no meaning, so they are accepted and ignored.
const IGNORED: &[&str] = &[
    "asm-verbose",
    "verify-machineinstrs",
    "disable-verify",
    "disable-post-ra",
    "nvptx-sched4reg",
    "nvptx-mad-wide-opt",
    "nvptx-rsqrt-approx-opt",
    "nvptx-early-byval-copy",
    "nvptx-no-f32x2",
    "disable-nvptx-ir-peephole",
    "disable-nvptx-load-store-vectorizer",
    "disable-nvptx-require-structured-cfg",
];

const IGNORED_WITH_VALUE: &[&str] =
    &["relocation-model", "code-model", "frame-pointer", "nvptx-traverse-address-aliasing-limit"];

#[derive(Default)]
pub struct Job {
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub rules: Option<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub libdevice: Option<PathBuf>,
    pub ptxas: Option<PathBuf>,
    pub ptxas_arguments: Vec<OsString>,
    pub site_packages: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub file_type: FileType,
    pub metadata: metadata::Flags,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FileType {
    #[default]
    Assembly,
    Object,
    Null,
}

pub enum Request {
    Compile(Box<Job>),
    Print(String),
}

pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Request, String> {
    let mut job = Job::default();
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy();
        let Some(flag) = text.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
            job.inputs.push(argument.into());
            continue;
        };
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let mut path = || after_equals(&argument).or_else(|| arguments.next()).ok_or(format!("-{name} needs a value"));
        let mut value = || path().map(|value| value.to_string_lossy().into_owned());
        let is_on =
            || choice(name, attached.unwrap_or("1"), &[("1", true), ("true", true), ("0", false), ("false", false)]);
        let options = &mut job.options;
        match name {
            "" => job.inputs.extend(arguments.by_ref().map(PathBuf::from)),
            "h" | "help" => return Ok(Request::Print(HELP.into())),
            "version" => return Ok(Request::Print(version())),
            "o" => job.output = Some(path()?.into()),
            "library" => job.libraries.push(path()?.into()),
            "rules" if job.rules.is_some() => return Err("give -rules once; that file can include others".into()),
            "rules" => job.rules = Some(path()?.into()),
            "I" => job.include_dirs.push(path()?.into()),
            "libdevice" => job.libdevice = Some(path()?.into()),
            "extern-libdevice" => options.extern_libdevice = is_on()?,
            "ptxas" => job.ptxas = Some(path()?.into()),
            "Xptxas" => job.ptxas_arguments.push(path()?),
            "site-packages" => job.site_packages.push(path()?.into()),
            "mtriple" => options.triple = Some(value()?),
            "march" => options.architecture = Some(value()?),
            "mcpu" => options.processor = Some(value()?),
            "mattr" => options.features.extend(value()?.split(',').map(String::from)),
            "O0" | "O1" | "O2" | "O3" => (options.unoptimized, options.light) = (name == "O0", name == "O1"),
            "O" => {
                let level = choice(name, &value()?, &[("0", 0), ("1", 1), ("2", 2), ("3", 3)])?;
                (options.unoptimized, options.light) = (level == 0, level == 1);
            }
            "filetype" => {
                let types = [("asm", FileType::Assembly), ("obj", FileType::Object), ("null", FileType::Null)];
                job.file_type = choice(name, &value()?, &types)?;
            }
            "emit" => {
                let forms =
                    [("ptx", None), ("hsa-metadata", Some(Form::Hsa)), ("runtime-metadata", Some(Form::Runtime))];
                job.metadata.form = choice(name, &value()?, &forms)?;
            }
            "show-metadata" => {
                let views = [("yaml", View::Yaml), ("json", View::Json), ("table", View::Table)];
                job.metadata.view = Some(choice(name, attached.unwrap_or("yaml"), &views)?);
            }
            "amdhsa-code-object-version" => {
                job.metadata.version = Some(value()?.parse().map_err(|_| format!("-{name} takes a number"))?)
            }
            "kernel-resources" => job.metadata.resources.push(value()?),
            "kernel-resources-file" => job.metadata.resource_files.push(path()?.into()),
            "list-passes" => return Ok(Request::Print(crate::api::passes().flat_map(|name| [name, "\n"]).collect())),
            "passes" => {
                options.passes = Some(value()?.split(',').filter(|name| !name.is_empty()).map(String::from).collect())
            }
            "print-after" => options.print_after = Some(value()?),
            "remarks" => options.remarks = is_on()?,
            "internalize" => options.internalize = is_on()?,
            "time-passes" => options.time_passes = is_on()?,
            "annotate" => options.annotate = is_on()?,
            "nvptx-short-ptr" => (options.short_pointers, options.long_pointers) = (is_on()?, !is_on()?),
            "nvptx-allow-ftz-atomics" => options.flushing_atomics = is_on()?,
            "relax-seq-cst-atomics" => options.relax_atomics = is_on()?,
            "fp-contract" => {
                options.always_contract = choice(name, &value()?, &[("fast", true), ("on", false), ("off", false)])?
            }
            "nvptx-fma-level" => {
                options.always_contract = choice(name, &value()?, &[("0", false), ("1", true), ("2", true)])?;
                options.never_contract = !options.always_contract;
            }
            "nvptx-prec-divf32" => {
                let levels = [
                    ("0", Division::Approximate),
                    ("1", Division::TwoUlp),
                    ("2", Division::Exact),
                    ("3", Division::ExactUnflushed),
                ];
                options.division = Some(choice(name, &value()?, &levels)?);
            }
            "nvptx-prec-sqrtf32" => options.approximate_root = !is_on()?,
            "denormal-fp-math" | "denormal-fp-math-f32" => {
                let modes = [("preserve-sign", true), ("ieee", false), ("positive-zero", false), ("dynamic", false)];
                options.flush_subnormals = choice(name, &value()?, &modes)?;
            }
            "nvvm-reflect-add" => {
                for pair in value()?.split(',') {
                    let answer = pair
                        .split_once('=')
                        .and_then(|(question, answer)| Some((question.into(), answer.parse().ok()?)));
                    options.reflections.push(answer.ok_or(format!("-{name} takes NAME=NUMBER, not `{pair}`"))?);
                }
            }
            "threads" => options.threads = value()?.parse().map_err(|_| format!("-{name} takes a number"))?,
            JSON_FLAG if attached.is_none() => {}
            _ if flag.starts_with('I') => job.include_dirs.push(flag[1..].into()),
            _ if IGNORED.contains(&name) => {}
            _ if IGNORED_WITH_VALUE.contains(&name) => _ = value()?,
            _ => return Err(format!("unknown flag `{text}`; --help lists the flags")),
        }
    }
    Ok(Request::Compile(job.into()))
}

impl Job {
    pub fn load_rules(&self) -> Result<Rules, Failure> {
        self.rules
            .as_ref()
            .map_or_else(|| Ok(Rules::default()), |file| Rules::load_or_explain(file, &self.include_dirs))
    }

    pub fn asks_for_processors(&self) -> bool {
        self.options.processor.iter().chain(&self.options.features).any(|name| name == "help")
    }
}

pub fn list_processors(rules: &Rules) -> String {
    let lists = [Vec::from_iter(rules.processors()), rules.versions().collect(), rules.amdgpu.processors().collect()];
    let [processors, versions, gpus] = lists.map(|names| names.join("\n  "));
    format!(
        "Processors, for -mcpu:\n  {processors}\nPTX versions, for -mattr=+:\n  {versions}\n\
         Processors, for AMDGPU metadata:\n  {gpus}\n"
    )
}

/// Programs that drive llc look for `LLVM version` and a number, to choose the IR that they give it.
fn version() -> String {
    format!("tdllc {}\n  Reads the IR of LLVM version {LLVM_VERSION}.1.0 and earlier\n", env!("CARGO_PKG_VERSION"))
}

/// The value in `-flag=value`, which as a path need not be UTF-8.
fn after_equals(argument: &OsStr) -> Option<OsString> {
    let value = argument.as_encoded_bytes().splitn(2, |&byte| byte == b'=').nth(1)?;
    // SAFETY: an `OsStr` may be split just after an ASCII character.
    Some(unsafe { OsStr::from_encoded_bytes_unchecked(value) }.into())
}

fn choice<T: Copy>(flag: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|(name, _)| *name == value).map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        format!("-{flag} takes {}, not `{value}`", names.join(", "))
    })
}
