//! Adds sources to the module: the inputs at first, and libdevice and the routines when something calls them.

use tdgen_rules::ROUTINE_PREFIX;

use super::Driver;
use crate::ir::{Definition, Global, SourceKind, Symbol};
use crate::legalize::RoutineCall;
use crate::nvptx::layouts;
use crate::read;
use crate::support::diagnostic::{Position, Result, show};
use crate::support::libdevice::Libdevice;

fn is_declaration(global: &Global) -> bool {
    matches!(global.definition, Definition::Function(_) | Definition::Variable(_)) && !global.is_defined()
}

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

    /// Adds the lazy libraries and libdevice, if the inputs declare something that those may define.
    pub(super) fn add_wanted_libraries(&mut self) -> Result<()> {
        if self.module.globals.iter().any(|global| is_declaration(global) && !global.name.starts_with(b"llvm.")) {
            self.add_lazy_libraries()?;
        }
        match self.module.symbols().find(|&symbol| self.lacks_from_libdevice(symbol)) {
            Some(symbol) => self.add_libdevice(self.module[symbol].position),
            None => Ok(()),
        }
    }

    fn lacks_from_libdevice(&self, symbol: Symbol) -> bool {
        let (global, prefix) = (&self.module[symbol], self.job.target.conventions.library_prefix);
        global.function().is_some() && !global.is_defined() && global.name.starts_with(prefix.as_bytes())
    }

    /// No linker of PTX has libdevice, so a call that is left would only fail later, and less clearly.
    pub(super) fn check_libdevice_calls(&self) -> Result<()> {
        let is_missing = |&symbol: &Symbol| self.is_emitted[symbol.0 as usize] && self.lacks_from_libdevice(symbol);
        let Some(symbol) = self.module.symbols().find(is_missing).filter(|_| !self.job.options.extern_libdevice) else {
            return Ok(());
        };
        let cause = match self.job.libdevice.and_then(|libdevice| libdevice.get().ok()?) {
            Some(libdevice) => format!("nor does {}; define it", libdevice.name),
            None => "and libdevice was not found; name that file with --libdevice".into(),
        };
        let (name, position) = (show(&self.module[symbol].name), self.module[symbol].position);
        position.fail(format!("no input defines `@{name}`, {cause}, or leave it external with --extern-libdevice"))
    }

    fn add_lazy_libraries(&mut self) -> Result<()> {
        let libraries = std::mem::take(&mut self.job.lazy_libraries);
        libraries.into_iter().try_for_each(|input| self.add_source(input.name, input.bytes, SourceKind::Library))
    }

    pub(super) fn add_libdevice(&mut self, wanted_at: Position) -> Result<()> {
        self.add_lazy_libraries()?;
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
