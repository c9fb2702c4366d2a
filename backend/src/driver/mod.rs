//! A whole compilation: read the symbols, optimize bottom-up, generate code, and put the module together.

mod bottom_up;
mod generate;
mod passes;
mod pipeline;
mod reach;
mod sources;
mod threads;

use std::cell::OnceCell;
use std::sync::atomic::AtomicUsize;

use bottom_up::{Progress, Reading};
use passes::Shared;
use pipeline::Pipeline;
pub use pipeline::pass_names;
use rustc_hash::FxHashMap;
use threads::{Scratch, Worker};

use crate::ir::{DataLayout, SourceKind, Symbol};
use crate::legalize::Requirements;
use crate::nvptx::passes::{Reflections, find_cleared, has_widening_parameter};
use crate::nvptx::print::{Compiled, PrintContext, SymbolNames};
use crate::nvptx::{layouts, print, structors};
use crate::optimize::Budget;
use crate::read::LazyModule;
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::{Diagnostic, Position, Result};
use crate::support::files::Input;
use crate::support::libdevice::Libdevice;
use crate::support::limits;
use crate::support::options::Options;
use crate::target::{Subtarget, Target};
use crate::{ir, read};

#[derive(Clone)]
pub struct Job<'a> {
    pub target: &'static Target,
    pub options: &'a Options,
    pub inputs: Vec<Input<'a>>,
    pub libraries: Vec<Input<'a>>,
    /// Libraries that are not even scanned unless the inputs lack something.
    pub lazy_libraries: Vec<Input<'a>>,
    pub libdevice: Option<&'a Libdevice>,
}

pub struct Output {
    pub ptx: String,
    /// What `--print-after`, `--remarks` and `--time-passes` ask for.
    pub report: String,
    pub rules: RuleSet,
    pub nvvm_ir_version: u64,
}

struct Driver<'a> {
    job: Job<'a>,
    subtarget: Subtarget,
    pipeline: Pipeline,
    module: LazyModule<'a>,
    names: SymbolNames<'a>,
    shared: Shared<'a>,
    budget: Budget,
    expanded: AtomicUsize,
    /// For each symbol.
    progress: Vec<Progress>,
    /// Set once the program's functions have all been read, for those that nothing has reached yet.
    read_ahead: Option<FxHashMap<Symbol, Reading>>,
    is_emitted: Vec<bool>,
    /// The functions that are printed, and have no code yet.
    wave: Vec<Symbol>,
    kernel_aliases: FxHashMap<Symbol, Vec<Symbol>>,
    /// Of each function that may be described, for the names of its labels.
    debug_numbers: FxHashMap<Symbol, u32>,
    required: Requirements,
    has_sought_libdevice: bool,
    /// For each thread.
    tables: Vec<(Workspace, Scratch<'a>)>,
    cores: OnceCell<usize>,
}

pub fn compile(job: &Job) -> std::result::Result<Output, Diagnostic> {
    drive(job, Driver::run)
}

/// Links the inputs and reads them whole, for their errors. Gives their version of NVVM IR.
pub fn verify(job: &Job) -> std::result::Result<u64, Diagnostic> {
    drive(job, |driver, _| {
        driver.read_symbols()?;
        driver.check_unused().map(|()| read::nvvm_ir_version(&driver.module))
    })
}

fn drive<'a, T>(
    job: &Job<'a>,
    run: impl FnOnce(&mut Driver<'a>, &str) -> Result<T>,
) -> std::result::Result<T, Diagnostic> {
    let Job { target, options, .. } = *job;
    let header = job.inputs.first().map(|input| read::header(input.name, input.bytes)).transpose()?.unwrap_or_default();
    crate::amdgpu::refuse_instructions(options, &header.triple)?;
    let is_narrow = DataLayout::parse(&header.layout).pointer(target.conventions.generic).bits() == 32;
    let subtarget = Subtarget::choose(target, options, &header.triple, is_narrow)?;
    let layout = layouts::choose(target, &header.layout, subtarget.layout, options).map_err(|problem| {
        let Input { name, bytes } = job.inputs[0];
        read::diagnose(name, read::without_byte_order_mark(bytes), header.layout_offset, None, problem)
    })?;
    let mut driver = Driver {
        job: job.clone(),
        subtarget,
        pipeline: Pipeline::new(options)?,
        module: LazyModule::new(target, layout),
        names: SymbolNames::default(),
        shared: Shared::default(),
        budget: Budget::default(),
        expanded: AtomicUsize::new(0),
        progress: Vec::new(),
        read_ahead: None,
        is_emitted: Vec::new(),
        wave: Vec::new(),
        kernel_aliases: FxHashMap::default(),
        debug_numbers: FxHashMap::default(),
        required: Requirements::default(),
        has_sought_libdevice: false,
        tables: Vec::new(),
        cores: OnceCell::new(),
    };
    let outcome = run(&mut driver, &header.triple).map_err(|fault| driver.module.diagnose(fault));
    if options.owns_process {
        std::mem::forget(driver);
    }
    outcome
}

impl<'a> Driver<'a> {
    fn run(&mut self, triple: &str) -> Result<Output> {
        self.read_symbols()?;
        self.choose_debug_information()?;
        self.emit_roots();
        let mut functions = self.compile_waves()?;
        self.emit_unmentioned();
        functions.extend(self.compile_waves()?);
        self.check_unused()?;
        self.check_libdevice_calls()?;

        let mut required = std::mem::take(&mut self.required);
        let rules = std::mem::take(&mut required.rules);
        let context = PrintContext { context: self.context(Symbol(0)), names: &self.names, exported_as: Symbol(0) };
        let ptx = print::print_module(context, functions, &self.is_emitted, required)?;
        let ptx = String::from_utf8(ptx).expect("the printer writes ASCII");
        Ok(Output {
            ptx,
            report: self.report_module(triple)? + &self.report_remarks() + &self.pipeline.report_times(),
            rules,
            nvvm_ir_version: read::nvvm_ir_version(&self.module),
        })
    }

    /// After the first wave, only the calls that inlining has left and the routines that rules call remain.
    fn compile_waves(&mut self) -> Result<Vec<Compiled>> {
        let mut functions = Vec::new();
        while !self.wave.is_empty() {
            let wave = std::mem::take(&mut self.wave);
            self.optimize(&wave)?;
            functions.extend(self.generate(&wave)?);
        }
        Ok(functions)
    }

    fn read_symbols(&mut self) -> Result<()> {
        let Driver { job, module, pipeline, .. } = self;
        for (inputs, kind) in [(&job.inputs, SourceKind::Program), (&job.libraries, SourceKind::Library)] {
            let add = |input: &Input<'a>| read::add_source(module, input.name, input.bytes, kind);
            pipeline.time("scan", || inputs.iter().try_for_each(add))?;
        }
        structors::add_kernels(module)?;
        self.take_in_sources(0)?;
        if self.job.options.internalize {
            self.internalize();
        }
        self.subtarget.has_widening_parameter = has_widening_parameter(&self.module, self.subtarget)?;
        self.add_wanted_libraries()?;
        self.shared.reflections = Reflections::new(&self.module, self.job.options, self.subtarget)?;
        self.shared.cleared = find_cleared(&self.module)?;
        Ok(())
    }

    /// Reads the program's functions that nothing reaches, for their errors.
    fn check_unused(&mut self) -> Result<()> {
        let is_checked = |symbol: &Symbol| self.read_ahead.as_ref().is_some_and(|read| read.contains_key(symbol));
        let unused = self
            .module
            .symbols()
            .filter(|symbol| self.is_unread(*symbol) && !is_checked(symbol))
            .map(|symbol| (symbol, ()))
            .collect();
        self.in_parallel(unused, |worker, mut task, ()| worker.check(&mut task)).map(drop)
    }

    fn report_module(&self, triple: &str) -> Result<String> {
        if self.job.options.print_after.is_none() {
            return Ok(String::new());
        }
        let bodies = std::mem::take(&mut *self.pipeline.snapshots.lock().expect("no thread panics"));
        ir::print_module(&self.module, triple, bodies, &|node| read::node(&self.module, node))
    }

    fn report_remarks(&self) -> String {
        let mut remarks = std::mem::take(&mut *self.shared.remarks.lock().expect("no thread panics"));
        remarks.sort_unstable();
        remarks.dedup();
        let line = |(position, text): (Position, String)| {
            let Diagnostic { message, file, location } = self.module.diagnose(position.fault(text));
            let place = location.map_or(String::new(), |place| format!(":{}:{}", place.line, place.column));
            format!("{}{place}: remark: {message}\n", file.unwrap_or_default())
        };
        let rest = remarks.len().checked_sub(limits::REMARKS).filter(|&more| more > 0);
        remarks
            .into_iter()
            .take(limits::REMARKS)
            .map(line)
            .chain(rest.map(|more| format!("and {more} more remarks\n")))
            .collect()
    }

    fn has_body(&self, symbol: Symbol) -> bool {
        self.module[symbol].function().is_some_and(|header| header.body.is_some())
    }

    fn context(&self, symbol: Symbol) -> Context<'_, 'a> {
        let Driver { job: Job { target, options, .. }, module, subtarget, expanded, .. } = self;
        Context { target, module, options, subtarget: *subtarget, expanded, symbol }
    }
}
