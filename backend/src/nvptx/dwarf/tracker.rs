//! Follows the printing of a function, and marks where its scopes and the ranges of its variables start and end.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::data::write_label;
use super::description::{Base, Description, Instance, Label, Piece, Span};
use super::ranges::{Event, Flow};
use super::scopes::{Scopes, SourceLine};
use super::units::is_full;
use crate::analysis::pointers::Derived;
use crate::ir::debug::DebugRecord;
use crate::ir::{Function, NodeRef, Value};
use crate::read;
use crate::rules::Context;
use crate::support::diagnostic::Result;
use crate::target::op;

#[derive(Default)]
pub struct Tracker {
    scopes: Scopes,
    /// Whether each unit that has been seen describes variables.
    units: FxHashMap<NodeRef, bool>,
    number: u32,
    /// The last label, and how long the text was after it.
    last: (Label, usize),
    /// The scope of the last instruction, and where that run of instructions started.
    current: (u32, Label),
    debug: u32,
    /// What the last `.loc` said.
    source: Option<SourceLine>,
    /// Of each block of the layout so far, if there are records.
    starts: Vec<Label>,
    events: IndexMap<Instance, Vec<Event>, FxBuildHasher>,
}

impl Tracker {
    /// Gives the line at which the function starts, unless it is not to be described. The label of its start comes next.
    pub fn start_function(&mut self, context: Context, function: &Function, number: u32) -> Result<Option<SourceLine>> {
        let Some(subprogram) = function.subprogram else { return Ok(None) };
        let node = read::node(context.module, subprogram)?;
        node.expect_kind("DISubprogram")?;
        let Some(unit) = node.reference("unit")? else { return Ok(None) };
        let is_described =
            self.units.get(&unit).map_or_else(|| is_full(&read::node(context.module, unit)?), |&known| Ok(known))?;
        self.units.insert(unit, is_described);
        if !is_described {
            return Ok(None);
        }
        self.scopes.start_function(context, function, subprogram)?;
        let line =
            Some(node.integer("scopeLine")?).filter(|&line| line != 0).map_or_else(|| node.integer("line"), Ok)?;
        self.source =
            Some(SourceLine { file: node.reference("file")?, line: line.min(i32::MAX as u64) as u32, column: 0 });
        (self.number, self.current, self.debug, self.starts, self.events) =
            (number, Default::default(), 0, Vec::new(), IndexMap::default());
        Ok(self.source)
    }

    pub fn mark_start(&mut self, out: &mut Vec<u8>) {
        self.mark(Label(0), out);
    }

    fn mark(&mut self, label: Label, out: &mut Vec<u8>) {
        write_label(out, self.number, label);
        out.extend(b":\n");
        self.last = (label, out.len());
    }

    /// One for the end of the text.
    fn label(&mut self, out: &mut Vec<u8>) -> Label {
        if self.last.1 != out.len() {
            self.mark(Label(self.last.0.0 + 1), out);
        }
        self.last.0
    }

    /// Gives a line to print first, so that code without a location is not taken for that of the block before.
    pub fn start_block(&mut self, function: &Function, first: Value, out: &mut Vec<u8>) -> Option<SourceLine> {
        let is_entry = self.starts.is_empty();
        let start = if function.may_have(&[op::DEBUG_RECORD]) { self.label(out) } else { Label(0) };
        self.starts.push(start);
        self.debug = 0;
        let unknown = SourceLine { line: 0, column: 0, ..self.source? };
        (!is_entry && function[first].debug == 0).then(|| self.change_line(unknown))?
    }

    /// Before each instruction. Gives its line, if that is not the last one's.
    #[inline]
    pub fn locate(
        &mut self,
        context: Context,
        function: &Function,
        value: Value,
        out: &mut Vec<u8>,
    ) -> Result<Option<SourceLine>> {
        let debug = function[value].debug;
        if debug == 0 || debug == std::mem::replace(&mut self.debug, debug) {
            return Ok(None);
        }
        let place = self.scopes.place_of(context, function, debug)?;
        if place.scope != self.current.0 {
            let here = self.label(out);
            self.cover(self.current.0, [self.current.1, here]);
            self.current = (place.scope, here);
        }
        Ok(self.change_line(place.source))
    }

    /// Whether two instructions are on one line of one scope.
    pub fn share_line(&mut self, context: Context, function: &Function, pair: [Value; 2]) -> Result<bool> {
        let [first, second] = pair.map(|value| {
            let debug = Some(function[value].debug).filter(|&debug| debug != 0);
            let place = debug.map(|debug| self.scopes.place_of(context, function, debug)).transpose()?;
            Ok(place.map(|place| (place.scope, place.source.line)))
        });
        Ok(first? == second?)
    }

    fn change_line(&mut self, source: SourceLine) -> Option<SourceLine> {
        (self.source.replace(source) != Some(source)).then_some(source)
    }

    fn cover(&mut self, scope: u32, [start, end]: Span) {
        let span = &mut self.scopes.scopes[scope as usize].span;
        if start != end {
            *span = Some(span.map_or([start, end], |[first, last]| [first.min(start), last.max(end)]));
        }
    }

    /// `register` spells the one that holds a value. Gives the name that the record refers to, which must be declared.
    pub fn record(
        &mut self,
        context: Context,
        function: &Function,
        value: Value,
        out: &mut Vec<u8>,
        register: impl FnOnce(Value) -> Option<u64>,
    ) -> Result<Option<Value>> {
        let DebugRecord { subject, pointer, fragment, mut offsets } = DebugRecord::of(function, value);
        let call = self.scopes.place_of(context, function, function[value].debug)?.call;
        let (block, label, mut name) = (self.starts.len() as u32 - 1, self.label(out), None);
        let piece = pointer.filter(|&pointer| function[pointer].ty.is_pointer()).and_then(|pointer| {
            let derived = Derived::of(function, pointer);
            let named = derived.offset.zip(self.named_base(context, function, derived.base));
            let (base, holder) = match named {
                Some((offset, base)) => {
                    (offsets[0], name) = (offsets[0].wrapping_add(offset), Some(derived.base));
                    (base, derived.base)
                }
                None => (Base::Register(register(pointer)?), pointer),
            };
            let space =
                if offsets.len() > 1 { context.target.conventions.generic } else { function[holder].ty.space() };
            Some(Piece { fragment, base, offsets, space })
        });
        let event = Event { block, label, fragment, piece, is_label: pointer.is_none() };
        self.events.entry((subject, call)).or_default().push(event);
        Ok(name)
    }

    fn named_base(&self, context: Context, function: &Function, value: Value) -> Option<Base> {
        let index = function[value].data as u32;
        match function[value].op {
            op::STACK_SLOT => Some(Base::Slot { function: self.number, index }),
            op::PARAMETER if context.header().is_kernel => Some(Base::Parameter { kernel: context.symbol, index }),
            _ => {
                function.symbol(value).filter(|&symbol| context.module[symbol].variable().is_some()).map(Base::Variable)
            }
        }
    }

    pub fn finish(&mut self, function: &Function, out: &mut Vec<u8>) -> Description {
        let end = self.label(out);
        self.cover(self.current.0, [self.current.1, end]);
        self.cover(0, [Label(0), end]);
        for index in (1..self.scopes.scopes.len()).rev() {
            let scope = &self.scopes.scopes[index];
            if let (parent, Some(span)) = (scope.parent, scope.span) {
                self.cover(parent, span);
            }
        }
        self.starts.push(end);
        let mut flow = Flow::new(function, &self.starts);
        let variables = self.events.drain(..).map(|(instance, events)| (instance, flow.whereabouts(events))).collect();
        let (scopes, places) = (std::mem::take(&mut self.scopes.scopes), std::mem::take(&mut self.scopes.places));
        Description { number: self.number, scopes, places, variables }
    }
}
