//! libNVVM's options and defaults, as ours.

use super::{Error, Failure};
use crate::support::diagnostic::Diagnostic;
use crate::support::options::{Division, Options};
use crate::target::{NVPTX, Subtarget};

const NO_LTO: &str = "-gen-lto is an unsupported option: LTO IR is private to NVIDIA's compiler, and tdgen writes only \
                      PTX. Turn link-time optimization off; nvJitLink links PTX too";

/// Whether `-arch` takes this, such as `compute_90a`.
pub fn is_architecture(name: &str) -> bool {
    NVPTX.processors.iter().any(|processor| processor.virtual_name == name)
}

pub fn parse(words: &[String]) -> Result<Options, Failure> {
    let invalid = |message: String| (Error::InvalidOption, Diagnostic::new(message));
    let mut options = Options {
        always_contract: true,
        division: Some(Division::Exact),
        extern_libdevice: true,
        drops_unused: true,
        wants_inlined_locations: true,
        ..Options::default()
    };
    options.processor = Some(NVPTX.conventions.default_nvvm_processor.into());
    let mut seen = Vec::new();
    for word in words {
        let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
        if name == "-gen-lto" {
            return Err(invalid(NO_LTO.into()));
        }
        apply(&mut options, name, value).ok_or_else(|| invalid(format!("{word} is an unsupported option")))?;
        if value.is_some() && seen.contains(&name) {
            return Err(invalid(format!("{name} is given more than once")));
        }
        seen.push(name);
    }
    options.always_contract &= !options.unoptimized;
    // The version may be too old for the processor.
    Subtarget::choose(&NVPTX, &options, "", false).map_err(|problem| invalid(problem.message))?;
    Ok(options)
}

/// Gives nothing if there is no such option or value.
fn apply(options: &mut Options, name: &str, value: Option<&str>) -> Option<()> {
    let number = |most: u32| value?.parse::<u32>().ok().filter(|&number| number <= most);
    let is_on = || number(1).map(|number| number == 1);
    match (name, value) {
        ("-arch", Some(name)) if is_architecture(name) => options.processor = Some(name.into()),
        // Variables can be described only in code that is not optimized, so this wins over `-opt`.
        ("-g", None) => options.unoptimized = true,
        ("-opt", _) => options.unoptimized |= number(3)? == 0,
        ("-ftz", _) => options.flush_subnormals = is_on()?,
        ("-prec-sqrt", _) => options.approximate_root = !is_on()?,
        ("-prec-div", _) => options.division = Some(if is_on()? { Division::Exact } else { Division::TwoUlp }),
        ("-fma", _) => (options.always_contract, options.never_contract) = (is_on()?, !is_on()?),
        ("-ptx-version-target", _) => {
            let wanted = number(u32::MAX)?;
            let version = NVPTX.versions.iter().find(|version| version.number == wanted)?;
            options.features.push(version.name.into());
        }
        ("-split-compile", _) => options.threads = number(u32::MAX)? as usize,
        // These change no meaning. Source lines are always kept, and nothing warns.
        ("-jump-table-density", _) => _ = number(101)?,
        ("-generate-line-info" | "-numba-debug" | "-nvvm-latest" | "--device-c" | "-w", None) => {}
        _ => return None,
    }
    Some(())
}
