//! Which functions are inlined, and their bodies, simplified once for all calls.
//!
//! The verdict on a function depends only on what it reaches, so all threads come to the same one.

use rustc_hash::FxHashMap;
use tdgen_rules::Traits;

use crate::diagnostic::Result;
use crate::ir::{Cfg, Function, Role, Symbol, Value};
use crate::optimize::{join_blocks, lower_switches, remove_dead_code};
use crate::rewrite::{Available, Stage, float_modes, rewrite};
use crate::target::{CONVENTIONS, op, traits};
use crate::unit::{Needs, Unit};
use crate::{limits, read};

/// The instructions that a library function may come to without `alwaysinline`.
const SMALL: usize = 200;

pub struct Callee {
    pub body: Function,
    /// Its instructions, with those of all that is inlined into it.
    pub size: usize,
}

enum Verdict {
    Inlined(Box<Callee>),
    Called,
    /// It leads to a cycle of calls, or what it calls is still being looked at.
    Recursive,
}

/// A function whose calls are being looked at.
struct Visit {
    symbol: Symbol,
    callee: Callee,
    limit: usize,
    unvisited: Vec<Symbol>,
}

/// The functions that one thread has met, for callers of each float mode.
#[derive(Default)]
pub struct Callees {
    verdicts: FxHashMap<(Symbol, Traits), Verdict>,
    modes: Traits,
    cfg: Cfg,
    available: Available,
    uses: Vec<u32>,
}

/// The function that an instruction calls, if the call agrees with it and it may be worth inlining.
pub fn candidate(unit: Unit, function: &Function, value: Value) -> Option<Symbol> {
    let call = (function[value].op == op::CALL).then(|| &function.calls[function[value].data as usize])?;
    let symbol = function.symbol(function.operands(value)[0])?;
    let (module, header) = (unit.module, unit.module[symbol].function()?);
    let is_wanted =
        header.attributes.always_inline || module.role(symbol) == Role::Library && !unit.options.unoptimized;
    if !is_wanted || header.attributes.no_inline || header.is_kernel || header.body.is_none() {
        return None;
    }
    let signature = module.signature(symbol);
    let mut parameters = header.parameters.iter().zip(&signature.parameters).zip(&call.arguments);
    let can_pass = parameters.all(|((parameter, ty), given)| match parameter.attributes.by_value {
        Some(held) => *ty == unit.pointer(CONVENTIONS.generic) && module.types.check_value(held).is_ok(),
        None => given.by_value.is_none(),
    });
    (can_pass && module[symbol].ty == call.signature && !signature.is_variadic).then_some(symbol)
}

impl Callees {
    pub fn get(&self, symbol: Symbol) -> Option<&Callee> {
        if let Verdict::Inlined(callee) = self.verdicts.get(&(symbol, self.modes))? { Some(callee) } else { None }
    }

    /// Decides on a function that `caller` calls, and on all that it leads to.
    pub fn consider<'a>(
        &mut self,
        caller: Unit<'_, 'a>,
        symbol: Symbol,
        reader: &mut read::Scratch<'a>,
        needs: &mut Needs,
    ) -> Result<()> {
        self.modes = float_modes(caller);
        let (mut path, mut next) = (Vec::<Visit>::new(), Some(symbol));
        loop {
            if let Some(symbol) = next.filter(|&symbol| !self.verdicts.contains_key(&(symbol, self.modes))) {
                let visit = self.start(caller, symbol, reader, needs).inspect_err(|_| self.verdicts.clear())?;
                self.verdicts
                    .insert((symbol, self.modes), if visit.is_some() { Verdict::Recursive } else { Verdict::Called });
                path.extend(visit);
            }
            let Some(visit) = path.last_mut() else { return Ok(()) };
            next = visit.unvisited.pop();
            if let Some(visit) = path.pop_if(|_| next.is_none()) {
                self.finish(caller, visit);
            }
        }
    }

    /// Gives nothing if the function's own body rules it out.
    fn start<'a>(
        &mut self,
        caller: Unit<'_, 'a>,
        symbol: Symbol,
        reader: &mut read::Scratch<'a>,
        needs: &mut Needs,
    ) -> Result<Option<Visit>> {
        // A library serves callers of all modes, unless it names one.
        let mut options = caller.options.clone();
        if caller.module.role(symbol) == Role::Library {
            options.flush_subnormals = self.modes.has(traits::FLUSH_SUBNORMALS);
        }
        let unit = Unit { symbol, options: &options, ..caller };
        if float_modes(unit) != self.modes {
            return Ok(None);
        }
        let (mut body, cfg) = (Function::default(), &mut self.cfg);
        read::body(unit.module, symbol, reader, &mut body, cfg)?;
        lower_switches(unit, &mut body, cfg);
        rewrite(unit, Stage::Prepare, &mut body, cfg, needs, &mut self.available, &[])?;
        remove_dead_code(&mut body, &mut self.uses);
        join_blocks(&mut body, cfg);
        let limit = if unit.header().attributes.always_inline { limits::INLINED_INSTRUCTIONS } else { SMALL };
        // What simplifying removed still takes a little time in each copy.
        let size = body.instructions().count() + body.value_count() / 128;
        // Stack that is taken as it runs is given back only by returning.
        if size > limit || body.instructions().any(|value| body[value].op == op::STACK_ALLOCATE) {
            return Ok(None);
        }
        let unvisited = body.instructions().filter_map(|value| candidate(caller, &body, value)).collect();
        Ok(Some(Visit { symbol, callee: Callee { body, size }, limit, unvisited }))
    }

    fn finish(&mut self, caller: Unit, Visit { symbol, mut callee, limit, .. }: Visit) {
        for inner in callee.body.instructions().filter_map(|value| candidate(caller, &callee.body, value)) {
            match &self.verdicts[&(inner, self.modes)] {
                Verdict::Inlined(inner) => callee.size = callee.size.saturating_add(inner.size),
                Verdict::Called => {}
                Verdict::Recursive => return,
            }
        }
        let verdict = if callee.size <= limit { Verdict::Inlined(callee.into()) } else { Verdict::Called };
        self.verdicts.insert((symbol, self.modes), verdict);
    }
}
