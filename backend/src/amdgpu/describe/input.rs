//! The inputs as one module, in the dialect of IR that they are written in.

use crate::amdgpu::Form;
use crate::amdgpu::tables::{Dialect, ImpliedKernel, Tables};
use crate::ir::{DataLayout, SourceKind};
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Input;
use crate::target::NVPTX;

/// HSA metadata is for today's IR, whatever `layout` says. The stream also takes the IR of its own time.
pub fn module<'a>(
    tables: &Tables,
    form: Form,
    inputs: &[Input<'a>],
    layout: &str,
) -> std::result::Result<(LazyModule<'a>, &'static Dialect), Diagnostic> {
    let read = |dialect: &'static Dialect, layout: &str| {
        let mut module =
            LazyModule::new(&NVPTX, DataLayout::parse(if layout.is_empty() { dialect.layout } else { layout }));
        match fill(tables, &mut module, form, inputs) {
            Ok(()) => Ok((module, dialect)),
            Err(fault) => Err(module.diagnose(fault)),
        }
    };
    let newest = &tables.dialects[0];
    if form == Form::Hsa {
        return read(newest, "");
    }
    let is_marked = |dialect: &&Dialect| dialect.mark.is_empty() || layout.split('-').any(|part| part == dialect.mark);
    let (module, dialect) = read(tables.dialects.iter().find(is_marked).unwrap_or(newest), layout)?;
    // With no layout to go by, opaque pointers date the IR.
    if layout.is_empty() && has_opaque_pointers(&module) { read(newest, "") } else { Ok((module, dialect)) }
}

fn fill<'a>(tables: &Tables, module: &mut LazyModule<'a>, form: Form, inputs: &[Input<'a>]) -> Result<()> {
    inputs.iter().try_for_each(|input| read::add_source(module, input.name, input.bytes, SourceKind::Program))?;
    match form {
        Form::Hsa => tables.implied_kernels.iter().try_for_each(|kernel| add_if_implied(module, kernel)),
        Form::Runtime => complete_headers(module),
    }
}

fn add_if_implied(module: &mut LazyModule, kernel: &ImpliedKernel) -> Result<()> {
    let named = |name: &'static str| module.globals.iter().filter(move |global| *global.name == *name.as_bytes());
    if named(kernel.list).any(|list| module.types.size(list.ty) > 0) && named(kernel.name).next().is_none() {
        read::add_source(module, kernel.name, kernel.definition.as_bytes(), SourceKind::Program)?;
    }
    Ok(())
}

/// In old IR, only its metadata makes a function a kernel.
fn complete_headers(module: &mut LazyModule) -> Result<()> {
    for symbol in module.symbols() {
        if module[symbol].function().is_some_and(|header| header.body.is_some() && !header.is_kernel) {
            read::complete_header(module, symbol)?;
        }
    }
    Ok(())
}

fn has_opaque_pointers(module: &LazyModule) -> bool {
    module.symbols().any(|symbol| {
        let Some(function) = module[symbol].function() else { return false };
        let mut parameters = function.parameters.iter().zip(&module.signature(symbol).parameters);
        parameters.any(|(parameter, ty)| ty.is_pointer() && parameter.pointee.is_none())
    })
}
