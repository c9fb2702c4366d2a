//! A whole compilation: read the symbols, compile what is needed in waves, and put the module together.

mod reach;
mod threads;

use std::sync::atomic::AtomicUsize;

use rustc_hash::FxHashSet;
use tdgen_rules::ROUTINE_PREFIX;

use crate::diagnostic::{Diagnostic, Result, show};
use crate::ir::{DataLayout, Module, Role, Symbol};
use crate::pipeline::Worker;
use crate::print::{Compiled, Names, print_module};
use crate::target::{CONVENTIONS, ROUTINE_FILES, Subtarget};
use crate::unit::{Needs, RoutineCall, Unit};
use crate::{
    Compilation, Input, Libdevice, Options, Output, annotations, layouts, read, reflection, shared_memory, structors,
};

struct Driver<'a> {
    compilation: Compilation<'a>,
    options: &'a Options,
    subtarget: Subtarget,
    module: Module<'a>,
    names: Names<'a>,
    reflections: Vec<(&'a [u8], u64)>,
    cleared: shared_memory::Cleared,
    expanded: AtomicUsize,
    is_emitted: Vec<bool>,
    /// The functions and kernel aliases for the next wave.
    wave: Vec<Symbol>,
    needs: Needs,
    has_sought_libdevice: bool,
}

pub fn compile<'a>(compilation: &Compilation<'a>) -> std::result::Result<Output, Diagnostic> {
    let header =
        compilation.inputs.first().map(|input| read::header(input.name, input.bytes)).transpose()?.unwrap_or_default();
    crate::amdgpu::refuse_instructions(compilation.options, &header.triple)?;
    let is_narrow = DataLayout::parse(&header.layout).pointer(CONVENTIONS.generic).bits() == 32;
    let subtarget = Subtarget::choose(compilation.options, &header.triple, is_narrow)?;
    let layout = layouts::choose(&header.layout, subtarget.layout, compilation.options).map_err(|problem| {
        let Input { name, bytes } = compilation.inputs[0];
        read::diagnose(name, read::without_byte_order_mark(bytes), header.layout_offset, None, problem)
    })?;
    let mut driver = Driver {
        compilation: compilation.clone(),
        options: compilation.options,
        subtarget,
        module: Module::new(layout),
        cleared: Default::default(),
        names: Names::default(),
        reflections: Vec::new(),
        expanded: AtomicUsize::new(0),
        is_emitted: Vec::new(),
        wave: Vec::new(),
        needs: Needs::default(),
        has_sought_libdevice: false,
    };
    let outcome = driver.run().map_err(|fault| driver.module.diagnose(fault));
    if compilation.options.owns_process {
        std::mem::forget(driver);
    }
    outcome
}

impl<'a> Driver<'a> {
    fn run(&mut self) -> Result<Output> {
        for (inputs, role) in [(&self.compilation.inputs, Role::Program), (&self.compilation.libraries, Role::Library)]
        {
            inputs.iter().try_for_each(|input| read::add_source(&mut self.module, input.name, input.bytes, role))?;
        }
        structors::add_kernels(&mut self.module)?;
        self.take_in_sources(0)?;
        self.subtarget.has_widening_parameter = crate::optimize::has_widening_parameter(&self.module, self.subtarget)?;
        let module = &self.module;
        let is_wanted = |global: &&crate::ir::Global| global.function().is_some() && !global.is_defined();
        if let Some(global) = module
            .globals
            .iter()
            .filter(is_wanted)
            .find(|global| global.name.starts_with(CONVENTIONS.library_prefix.as_bytes()))
        {
            self.add_libdevice(global.position)?;
        }
        self.reflections = reflection::answers(&self.module, self.options, self.subtarget)?;
        self.cleared = shared_memory::find_cleared(&self.module)?;
        self.emit_roots();

        let (mut worker, mut functions, mut repeated) = (Worker::default(), Vec::new(), FxHashSet::default());
        while !self.wave.is_empty() {
            let wave = std::mem::take(&mut self.wave);
            let outcomes = self.in_parallel(&wave, &mut worker, |worker, unit, symbol| {
                let (unit, mut needs) = (Unit { is_repeated: repeated.contains(&symbol), ..unit }, Needs::default());
                worker.compile(unit, symbol, &mut needs).map(|text| (Compiled { symbol, text }, needs))
            })?;
            for (compiled, needs) in outcomes {
                if self.could_inline(&needs)? && repeated.insert(compiled.symbol) {
                    self.wave.push(compiled.symbol);
                    continue;
                }
                functions.push(compiled);
                self.meet(needs)?;
            }
        }
        let module = &self.module;
        let is_unread = |&symbol: &Symbol| !self.is_emitted[symbol.0 as usize] && module.role(symbol) == Role::Program;
        let unused: Vec<Symbol> = module
            .symbols()
            .filter(is_unread)
            .filter(|&symbol| self.body_weight(symbol) > 0 && module[symbol].function().is_some())
            .collect();
        self.in_parallel(&unused, &mut worker, |worker, unit, _| worker.check(unit))?;
        let mut needs = std::mem::take(&mut self.needs);
        let rules = std::mem::take(&mut needs.rules);
        print_module(self.unit(Symbol(0), &[]), functions, &self.is_emitted, needs).map(|ptx| Output { ptx, rules })
    }

    fn unit<'u>(&'u self, symbol: Symbol, name: &'u [u8]) -> Unit<'u, 'a> {
        let Driver { module, options, subtarget, names, reflections, cleared, expanded, .. } = self;
        Unit {
            module,
            options,
            subtarget: *subtarget,
            names,
            reflections,
            cleared,
            expanded,
            symbol,
            name,
            is_repeated: false,
        }
    }

    fn take_in_sources(&mut self, first: usize) -> Result<()> {
        for source in self.module.sources.iter_mut().skip(first.max(1)) {
            let header = read::header(source.name, source.bytes).unwrap_or_default();
            let position = crate::diagnostic::Position(source.start.0 + header.layout_offset as u32);
            if !header.layout.is_empty() {
                let layout = layouts::choose(&header.layout, self.subtarget.layout, self.options);
                let layout = layout.or_else(|problem| position.fail(problem))?;
                source.other_layout = (layout != self.module.types.layout).then(|| layout.into());
            }
        }
        annotations::apply_annotations(&mut self.module, first)?;
        self.names.extend(&self.module);
        self.is_emitted.resize(self.module.globals.len(), false);
        Ok(())
    }

    fn add_source(&mut self, name: &'a str, bytes: &'a [u8], role: Role) -> Result<()> {
        read::add_source(&mut self.module, name, bytes, role)?;
        self.take_in_sources(self.module.sources.len() - 1)
    }

    fn add_libdevice(&mut self, wanted_at: crate::diagnostic::Position) -> Result<()> {
        let libdevice = self.compilation.libdevice.filter(|_| !std::mem::replace(&mut self.has_sought_libdevice, true));
        match libdevice.map(Libdevice::get).transpose().or_else(|problem| wanted_at.fail(problem))?.flatten() {
            Some(input) => self.add_source(input.name, input.bytes, Role::Library),
            None => Ok(()),
        }
    }

    /// Takes on what a compiled function needs.
    fn meet(&mut self, mut needs: Needs) -> Result<()> {
        needs.routines.dedup_by_key(|call| call.name);
        for call in &needs.routines {
            let symbol = self.find_routine(call)?;
            needs.symbols.push(symbol);
        }
        needs.symbols.sort_unstable();
        needs.symbols.dedup();
        needs.symbols.iter().for_each(|&symbol| self.emit(symbol));
        self.needs.absorb(needs);
        Ok(())
    }

    /// Whether a function's rules called a library, which may not have been loaded in time to be inlined.
    fn could_inline(&mut self, needs: &Needs) -> Result<bool> {
        let mut calls_library = false;
        for call in needs.routines.iter().filter(|call| !call.name.starts_with(ROUTINE_PREFIX)) {
            let symbol = self.find_routine(call)?;
            calls_library |= self.module.role(symbol) == Role::Library;
        }
        Ok(calls_library && !self.options.unoptimized)
    }

    fn find_routine(&mut self, call: &RoutineCall) -> Result<Symbol> {
        if self.names.defined_as(&self.module, call.name).is_none() {
            match ROUTINE_FILES.iter().find(|file| file.defines.contains(&call.name)) {
                Some(file) => self.add_source(file.name, file.text.as_bytes(), Role::Routines)?,
                None => self.add_libdevice(call.position)?,
            }
        }
        match self.names.defined_as(&self.module, call.name) {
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
