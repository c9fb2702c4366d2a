//! Constructors and destructors, as variables and kernels for a runtime to find. `declarations.td` has the protocol.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::ir::{Constant, Definition, Global, Linkage, SourceKind, Variable};
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::Result;
use crate::target::Structors;

pub fn add_kernels(module: &mut LazyModule) -> Result<()> {
    for structors in module.target.structors {
        let objects = objects(module, structors)?;
        let has_kernel = || module.globals.iter().any(|global| *global.name == *structors.kernel.as_bytes());
        if !objects.is_empty() && !has_kernel() {
            read::add_source(module, structors.kernel, structors.definition.as_bytes(), SourceKind::Program)?;
        }
        module.globals.extend(objects);
    }
    Ok(())
}

/// A variable for each function. Its name ends in the priority, and is unlike those of other modules.
fn objects<'a>(module: &LazyModule<'a>, structors: &Structors) -> Result<Vec<Global<'a>>> {
    let module_hash = std::cell::LazyCell::new(|| {
        // Text and bitcode list the symbols in different orders.
        let defined = module.globals.iter().filter(|global| global.is_defined());
        defined.fold(0, |sum: u64, global| sum.wrapping_add(FxBuildHasher.hash_one(&global.name)))
    });
    let is_list = |global: &&Global| global.linkage == Linkage::Appending && *global.name == *structors.list.as_bytes();
    let mut objects = Vec::new();
    for list in module.globals.iter().filter(is_list) {
        let Some(Constant::Members(entries)) = list.variable().and_then(|list| list.initializer.as_ref()) else {
            continue;
        };
        for fields in
            entries.iter().filter_map(|entry| if let Constant::Members(fields) = entry { Some(fields) } else { None })
        {
            let Some((priority, function)) = fields.first().and_then(Constant::as_u64).zip(fields.get(1)) else {
                return list.position.fail("each entry must have a priority and a function");
            };
            if matches!(function, Constant::Zero) {
                continue;
            }
            let name = format!("{}{}_{:x}_{priority}", structors.object_prefix, objects.len(), *module_hash);
            objects.push(Global {
                name: name.into_bytes().into(),
                linkage: Linkage::External,
                space: structors.object_space,
                ty: module.types.layout.pointer(module.target.conventions.generic),
                definition: Definition::Variable(Variable {
                    initializer: Some(function.clone()),
                    ..Variable::default()
                }),
                ..*list
            });
        }
    }
    Ok(objects)
}
