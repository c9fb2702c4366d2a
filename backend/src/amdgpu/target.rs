//! The triple, processor, features and code object version, from the options and the module.

use super::Options;
use super::tables::{BUILT_IN, CodeObject, Conventions, Mode, Processor, Tables};
use crate::ir::FunctionHeader;
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::{Diagnostic, Position, Result, Warning, show};
use crate::support::options::TargetOptions;

pub struct Gpu {
    pub tables: Tables,
    /// With all four parts.
    triple: String,
    pub processor: &'static Processor,
    pub version: &'static CodeObject,
    features: Vec<String>,
    /// Those that the processor has. Code for a mode with no setting runs either way.
    modes: Vec<(&'static Mode, Option<bool>)>,
}

/// Fails if the PTX compiler has been pointed at this target.
pub fn refuse_instructions(options: &TargetOptions, module_triple: &str) -> std::result::Result<(), Diagnostic> {
    let triple = options.architecture.as_deref().or(options.triple.as_deref()).unwrap_or(module_triple);
    let processor = options.processor.as_deref().and_then(|name| processor_named(&BUILT_IN, name.split(':').next()?));
    if triple.split('-').next() != Some(BUILT_IN.conventions.architecture) && processor.is_none() {
        return Ok(());
    }
    Err(Diagnostic::new(
        "for AMDGPU, tdllc writes kernel metadata only, and no GCN instructions; \
         give --emit=hsa-metadata or --emit=runtime-metadata",
    ))
}

fn processor_named(tables: &Tables, name: &str) -> Option<&'static Processor> {
    tables.processors.iter().find(|processor| processor.names.contains(&name))
}

fn unknown_processor(name: &str) -> String {
    format!("`{}` is not an AMDGPU processor; -mcpu=help lists them", show(name.as_bytes()))
}

/// The last word on a feature in a list such as `+xnack`, `-cumode`.
fn setting<'f>(features: impl DoubleEndedIterator<Item = &'f [u8]>, name: &[u8]) -> Option<bool> {
    features.rev().find_map(|feature| match feature {
        [sign @ (b'+' | b'-'), rest @ ..] => (rest == name).then_some(*sign == b'+'),
        _ => (feature == name).then_some(true),
    })
}

fn own_setting(function: &FunctionHeader, name: &[u8]) -> Option<bool> {
    setting(function.attributes.string("target-features")?.split(|&byte| byte == b','), name)
}

/// Fills in the parts that are left out.
pub fn full_triple(
    options: &Options,
    module_triple: &str,
    needs_system: bool,
) -> std::result::Result<String, Diagnostic> {
    let Conventions { architecture, vendor, system, .. } = *options.tables.conventions;
    let usual = format!("{architecture}-{vendor}-{system}");
    let given = Some(options.triple.as_deref().unwrap_or(module_triple)).filter(|triple| !triple.is_empty());
    let mut parts: Vec<&str> = given.unwrap_or(&usual).splitn(4, '-').collect();
    parts[0] = options.architecture.as_deref().unwrap_or(parts[0]);
    if parts.get(1) == Some(&system) {
        parts.insert(1, "");
    }
    if parts[0] != architecture || needs_system && parts.get(2) != Some(&system) {
        let found = show(parts.join("-").as_bytes());
        return Err(Diagnostic::new(format!("`{found}` has no such metadata; give -mtriple={usual}")));
    }
    parts.resize(parts.len().max(4), "");
    parts[..3].iter_mut().filter(|part| part.is_empty()).for_each(|part| *part = "unknown");
    Ok(parts.join("-"))
}

impl Gpu {
    pub fn choose(
        triple: String,
        options: &Options,
        module: &LazyModule,
        warnings: &mut Vec<Warning>,
    ) -> std::result::Result<Gpu, Diagnostic> {
        let tables = options.tables;
        let functions =
            || module.globals.iter().filter(|global| global.is_defined()).filter_map(|global| global.function());
        let own_processor = functions().find_map(|function| function.attributes.string("target-cpu"));
        let own_processor = own_processor.filter(|name| !name.is_empty()).map(String::from_utf8_lossy);
        let id =
            options.processor.as_deref().or(own_processor.as_deref()).unwrap_or(tables.conventions.default_processor);
        let mut parts = id.split(':');
        let name = parts.next().unwrap_or_default();
        let processor = processor_named(&tables, name).ok_or_else(|| Diagnostic::new(unknown_processor(name)))?;
        let mut features = Vec::new();
        for part in parts {
            let signed = part.split_at_checked(part.len().saturating_sub(1)).filter(|(mode, sign)| {
                matches!(*sign, "+" | "-") && tables.modes.iter().any(|known| known.name == *mode)
            });
            let (mode, sign) = signed.ok_or_else(|| Diagnostic::new(unknown_processor(id)))?;
            features.push(format!("{sign}{mode}"));
        }
        features.extend_from_slice(&options.features);

        let version = choose_version(options, module, warnings)?;
        if version.number < processor.since {
            return Err(Diagnostic::new(format!("{name} needs code object version {} or later", processor.since)));
        }
        let mut modes = Vec::new();
        for mode in tables.modes {
            let asked = setting(features.iter().map(String::as_bytes), mode.name.as_bytes());
            if processor.modes.contains(&mode.name) {
                let own = || functions().find_map(|function| own_setting(function, mode.name.as_bytes()));
                modes.push((mode, asked.or_else(own)));
            } else if asked == Some(true) {
                warnings.push(Warning(Diagnostic::new(format!("{name} has no {}", mode.name))));
            }
        }
        Ok(Gpu { tables, triple, processor, version, features, modes })
    }

    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub fn id(&self) -> String {
        let suffix =
            |&(mode, on): &(&Mode, Option<bool>)| Some(format!(":{}{}", mode.name, if on? { '+' } else { '-' }));
        format!(
            "{}-{}{}",
            self.triple,
            self.processor.names[0],
            self.modes.iter().filter_map(suffix).collect::<String>()
        )
    }

    pub fn elf_flags(&self) -> u32 {
        let bits = |&(mode, on): &(&Mode, Option<bool>)| on.map_or(mode.any, |on| if on { mode.on } else { mode.off });
        self.modes.iter().map(bits).fold(self.processor.elf_flags, |flags, bits| flags | bits)
    }

    /// A function's own processor wins over `-mcpu`, as in llc.
    pub fn processor_of(&self, function: &FunctionHeader, position: Position) -> Result<&'static Processor> {
        match function.attributes.string("target-cpu").map(String::from_utf8_lossy) {
            Some(name) if !name.is_empty() => {
                processor_named(&self.tables, &name).ok_or_else(|| position.fault(unknown_processor(&name)))
            }
            _ => Ok(self.processor),
        }
    }

    pub fn has_feature(&self, function: &FunctionHeader, processor: &Processor, name: &str) -> bool {
        setting(self.features.iter().map(String::as_bytes), name.as_bytes())
            .or_else(|| own_setting(function, name.as_bytes()))
            .unwrap_or_else(|| processor.features.contains(&name))
    }
}

/// The module's flag wins over the option, as in llc: the IR has that version's offsets built in.
fn choose_version(
    options: &Options,
    module: &LazyModule,
    warnings: &mut Vec<Warning>,
) -> std::result::Result<&'static CodeObject, Diagnostic> {
    let tables = &options.tables;
    let asked = options.code_object_version.unwrap_or(tables.conventions.default_version);
    let asked = version_scaled(tables, Some(asked.into()), 1).map_err(Diagnostic::new)?;
    let Some(own) = module_version(tables, module).map_err(|fault| module.diagnose(fault))? else { return Ok(asked) };
    if options.code_object_version.is_some() && own.number != asked.number {
        let message = format!("the module is for code object version {}, so {} is ignored", own.number, asked.number);
        warnings.push(Warning(Diagnostic::new(message)));
    }
    Ok(own)
}

fn module_version(tables: &Tables, module: &LazyModule) -> Result<Option<&'static CodeObject>> {
    for flag in module.named_metadata("llvm.module.flags") {
        let flag = read::node(module, flag)?;
        if flag.at(1).string() == Some(tables.conventions.version_flag.as_bytes()) {
            let version = version_scaled(tables, flag.at(2).number(), tables.conventions.version_flag_scale);
            return version.map(Some).map_err(|problem| flag.position.fault(problem));
        }
    }
    Ok(None)
}

fn version_scaled(
    tables: &Tables,
    number: Option<u64>,
    scale: u64,
) -> std::result::Result<&'static CodeObject, String> {
    let scaled = |version: &CodeObject| u64::from(version.number) * scale;
    tables.code_objects.iter().find(|version| Some(scaled(version)) == number).ok_or_else(|| {
        let known: Vec<String> = tables.code_objects.iter().map(|version| scaled(version).to_string()).collect();
        format!("the code object version must be one of {}", known.join(", "))
    })
}
