//! The parts of a function's header that bitcode keeps at the end of its body: parameter names and metadata.

use super::Index;
use super::codes::{block, name};
use super::record::{Record, bytes_of};
use super::stream::Entry;
use crate::ir::{Definition, Symbol};
use crate::read::LazyModule;
use crate::support::diagnostic::Result;

pub fn complete(module: &mut LazyModule, function: Symbol) -> Result<()> {
    let index = Index::of(module, module[function].source);
    let body = index.body_of(module, function);
    let (mut outer, mut record) = (index.open(body.extent), Record::default());
    let (mut names, mut metadata) = (Vec::new(), Vec::new());
    while let Some(entry) = outer.next(&mut record)? {
        let Entry::Block(extent) = entry else { continue };
        let mut inner = index.open(extent);
        while matches!(extent.id, block::NAMES | block::ATTACHMENTS) && inner.next_record(&mut record)? {
            let mut fields = record.read();
            if extent.id == block::NAMES && record.code == name::VALUE {
                names.push(((fields.next()? as usize).wrapping_sub(index.value_count()), bytes_of(fields.rest)));
            }
            // An instruction's attachments have one field more: its number.
            while extent.id == block::ATTACHMENTS && !fields.rest.is_empty() && fields.rest.len() % 2 == 0 {
                let kind = index.metadata_kinds.get(&fields.next()?).cloned().unwrap_or_default();
                metadata.push((kind.into(), index.node_in(body, fields.next()?, record.position)?));
            }
        }
    }
    if let Definition::Function(header) = &mut module[function].definition {
        header.metadata = metadata;
        for (position, name) in names {
            if let Some(parameter) = header.parameters.get_mut(position) {
                parameter.name = name.into();
            }
        }
    }
    Ok(())
}
