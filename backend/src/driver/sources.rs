//! Adds sources to the module: the inputs at first, and libdevice and the routines when something calls them.

use tdgen_rules::ROUTINE_PREFIX;

use super::Driver;
use crate::ir::{SourceKind, Symbol};
use crate::legalize::RoutineCall;
use crate::nvptx::layouts;
use crate::read;
use crate::support::diagnostic::{Position, Result, show};
use crate::support::libdevice::Libdevice;

impl<'a> Driver<'a> {
    pub(super) fn take_in_sources(&mut self, first: usize) -> Result<()> {
        let own_layout = self.module.types.layout.clone();
        for source in self.module.sources.iter_mut().skip(first.max(1)) {
            let header = read::header(source.name, source.bytes).unwrap_or_default();
            let position = Position(source.start.0 + header.layout_offset as u32);
            if !header.layout.is_empty() {
                let layout = layouts::choose(self.job.target, &header.layout, self.subtarget.layout, self.job.options);
                let layout = layout.or_else(|problem| position.fail(problem))?;
                source.other_layout = (layout != own_layout).then(|| layout.into());
            }
        }
        read::apply_annotations(&mut self.module, first)?;
        self.names.extend(&self.module);
        self.is_emitted.resize(self.module.globals.len(), false);
        self.progress.resize_with(self.module.globals.len(), Default::default);
        Ok(())
    }

    fn add_source(&mut self, name: &'a str, bytes: &'a [u8], kind: SourceKind) -> Result<()> {
        read::add_source(&mut self.module, name, bytes, kind)?;
        self.take_in_sources(self.module.sources.len() - 1)
    }

    pub(super) fn add_libdevice(&mut self, wanted_at: Position) -> Result<()> {
        let libdevice = self.job.libdevice.filter(|_| !std::mem::replace(&mut self.has_sought_libdevice, true));
        match libdevice.map(Libdevice::get).transpose().or_else(|problem| wanted_at.fail(problem))?.flatten() {
            Some(input) => self.add_source(input.name, input.bytes, SourceKind::Library),
            None => Ok(()),
        }
    }

    pub(super) fn find_routine(&mut self, call: &RoutineCall) -> Result<Symbol> {
        if self.names.defined_as(&self.module, &call.name).is_none() {
            match self.job.target.routine_files.iter().find(|file| file.defines.contains(&&*call.name)) {
                Some(file) => self.add_source(file.name, file.text.as_bytes(), SourceKind::Routines)?,
                None => self.add_libdevice(call.position)?,
            }
        }
        match self.names.defined_as(&self.module, &call.name) {
            Some(symbol) if self.module[symbol].ty == call.signature => Ok(symbol),
            Some(symbol) => {
                let (global, wanted) = (&self.module[symbol], self.module.types.show(call.signature));
                global
                    .position
                    .fail(format!("`@{}` must have the type `{wanted}`, as the compiler calls it", show(&global.name)))
            }
            None => call.position.fail(format!(
                "this needs `{}` from libdevice; name that file with --libdevice",
                call.name.trim_start_matches(ROUTINE_PREFIX)
            )),
        }
    }
}
