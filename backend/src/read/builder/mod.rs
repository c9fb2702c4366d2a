//! Builds a body from LLVM's instructions. It checks their types, and upgrades them to the operations of the tables.

mod assembly;
mod calls;
mod constants;
mod control;
mod derived;
mod intrinsics;
mod members;
mod memory;
mod variables;

use std::ops::Range;

pub use assembly::Assembly;
pub use calls::{CallSite, Callee};
pub use intrinsics::{intrinsic_named, is_intrinsic};
use smallvec::SmallVec;
use tdgen_rules::{Kind, Op, Role, Traits, Type};
pub use variables::{Assignment, Place, RecordKind, VariableRecord};

use crate::ir::{Annotation, Block, Function, Location, NodeRef, Symbol, Types, Value, sign_extend};
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::{Position, Result};
use crate::target::{Target, op, traits};

pub struct BodyBuilder<'b, 'a> {
    pub target: &'static Target,
    pub module: &'b LazyModule<'a>,
    pub types: &'b Types,
    pub function: &'b mut Function,
    source: u16,
    /// The types that the source lays out as the module does.
    alike: rustc_hash::FxHashMap<Type, u64>,
    result: Type,
    /// The block being filled, until its terminator.
    block: Option<Block>,
    /// The instructions of constant expressions, which go first in the entry block.
    preamble: Vec<Value>,
    in_preamble: bool,
    records: Vec<variables::Waiting>,
    /// The `!DIAssignID` nodes that instructions have.
    assignments: rustc_hash::FxHashSet<NodeRef>,
}

impl<'b, 'a> BodyBuilder<'b, 'a> {
    /// Starts the entry block, which is the first, and returns the arguments too.
    pub fn new(module: &'b LazyModule<'a>, symbol: Symbol, function: &'b mut Function) -> Result<(Self, Vec<Value>)> {
        function.clear();
        function.position = module[symbol].position;
        function.add_block();
        let (signature, types) = (module.signature(symbol), &module.types);
        let mut builder = BodyBuilder {
            target: module.target,
            module,
            types,
            function,
            source: module[symbol].source,
            alike: Default::default(),
            result: signature.result,
            block: None,
            preamble: vec![],
            in_preamble: false,
            records: Vec::new(),
            assignments: Default::default(),
        };
        builder.start_block(Block::ENTRY)?;
        let arguments = signature.parameters.iter().zip(0..).map(|(&ty, index)| {
            builder.check_value(ty)?;
            Ok(builder.function.append(op::ARGUMENT, ty, &[], index))
        });
        let arguments = arguments.collect::<Result<_>>()?;
        Ok((builder, arguments))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.block.is_some() {
            return self.fail("the last block does not end with a terminator");
        }
        if self.module.describes_variables {
            self.place_records()?;
            // They have the line of their first use, where a breakpoint would then stop in the entry block.
            self.preamble.iter().for_each(|&value| self.function[value].debug = 0);
        }
        if !self.preamble.is_empty() {
            self.function.prepend(Block::ENTRY, &self.preamble);
        }
        self.function.resolve_all();
        Ok(())
    }

    pub fn stand_at(&mut self, position: Position) {
        self.function.position = position;
    }

    /// Gives the instructions from this index on a `!dbg` location.
    pub fn locate_since(&mut self, first: usize, location: NodeRef) {
        self.locate_record(location);
        if first == self.function.value_count() {
            return;
        }
        let debug = self.function.add_location(Location { node: location, inlined_at: 0 });
        (first..self.function.value_count()).for_each(|index| self.function[Value(index as u32)].debug = debug);
    }

    /// Takes what matters from the metadata of an instruction, which became `values`.
    #[inline]
    pub fn attach(&mut self, kind: &[u8], node: impl Fn() -> Result<NodeRef>, values: Range<usize>) -> Result<()> {
        let (annotation, (ops, flag)) = match kind {
            b"tbaa" => (Some(Annotation::Tbaa(node()?)), Default::default()),
            b"alias.scope" => (Some(Annotation::AliasScopes(node()?, 0)), Default::default()),
            b"noalias" => (Some(Annotation::NoAliasScopes(node()?, 0)), Default::default()),
            b"range" => (Some(Annotation::Ranges(node()?)), Default::default()),
            b"llvm.loop" => {
                let flag = if self.forbids_unrolling(node()?)? { Function::NO_UNROLLING } else { 0 };
                (Some(Annotation::LoopHints(node()?)), (&[op::BR, op::BR_IF][..], flag))
            }
            b"invariant.load" => (None, (&[op::LOAD][..], traits::INVARIANT.0)),
            b"atomic.ignore.denormal.mode" => (None, (&[op::ATOMIC_FADD][..], traits::FLUSH_SUBNORMALS.0)),
            b"DIAssignID" if self.module.describes_variables => {
                return node().map(|id| _ = self.assignments.insert(id));
            }
            b"callalign" => return self.align_arguments(node()?, values),
            _ => return Ok(()),
        };
        let (function, values) = (&mut *self.function, values.map(|index| Value(index as u32)));
        for value in values.clone() {
            function[value].data |= if ops.contains(&function[value].op) { flag } else { 0 };
        }
        // An aggregate's access has become several, of which none is all that was meant. A call may have results.
        let is_subject = |&value: &Value| {
            let operation = self.target.operation(function[value].op);
            !operation.properties.is_pure() || operation.role == Role::Intrinsic
        };
        let mut subjects = values.filter(is_subject);
        if let (Some(annotation), Some(only), None) = (annotation, subjects.next(), subjects.next()) {
            function.annotations.push((only, annotation));
        }
        Ok(())
    }

    fn forbids_unrolling(&self, hints: NodeRef) -> Result<bool> {
        for hint in read::node(self.module, hints)?.operands.iter().skip(1).filter_map(|(_, hint)| hint.node()) {
            let hint = read::node(self.module, hint)?;
            if let (Some(b"llvm.loop.unroll.disable"), _) | (Some(b"llvm.loop.unroll.count"), Some(1)) =
                (hint.at(0).string(), hint.at(1).number())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        self.function.position.fail(message)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.function[value].ty
    }

    #[inline]
    pub(super) fn check_value(&self, ty: Type) -> Result<()> {
        if ty.kind() != Kind::Empty && !ty.is_aggregate() && !ty.is_vector() && self.types.foreign_space(ty).is_none() {
            return Ok(());
        }
        self.types.check_value(ty).or_else(|problem| self.fail(problem))
    }

    #[inline]
    pub fn expect(&self, value: Value, wanted: Type) -> Result<()> {
        match self.type_of(value) {
            found if found == wanted => Ok(()),
            found => self.fail(format!(
                "found a value of type `{}` where `{}` is needed",
                self.types.show(found),
                self.types.show(wanted)
            )),
        }
    }

    #[inline]
    fn place(&mut self, value: Value) -> Value {
        if self.in_preamble {
            self.preamble.push(value)
        } else {
            self.function.place(value)
        }
        value
    }

    #[inline]
    fn add(&mut self, op: Op, ty: Type, operands: &[Value], data: u64) -> Value {
        let value = self.function.create(op, ty, operands, data);
        self.place(value)
    }

    /// Stands for a value that is defined further on, until the reader replaces it.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.function.create(op::PLACEHOLDER, ty, &[], 0)
    }

    pub fn define_placeholder(&mut self, placeholder: Value, value: Value) -> Result<()> {
        if placeholder == self.function.resolve(value) {
            return self.fail("only a phi may use its own value");
        }
        self.stand_at(self.function[placeholder].position);
        self.expect(value, self.type_of(placeholder))?;
        self.function.replace(placeholder, value);
        Ok(())
    }

    /// Any generic operation. `result` matters only where the operands do not determine it. Traits that the
    /// operation cannot have are dropped. Several results make a tuple.
    pub fn operation(&mut self, op: Op, result: Type, operands: &[Value], traits: Traits) -> Result<Value> {
        let slots = self.target.operands(op);
        if slots.len() != operands.len() {
            return self.misfit(op, result, operands);
        }
        let types = self.target.bind(op, result, |index| self.type_of(operands[index]));
        let type_of = |slot: &tdgen_rules::Slot| match self.target.variable(slot) {
            Some(variable) => types[variable],
            None => self.target.evaluate(slot.ty, types, &|space| self.types.layout.pointer(space)),
        };
        if !self.target.accepts(op, types)
            || !slots.iter().zip(operands).all(|(slot, &value)| type_of(slot) == self.type_of(value))
        {
            return self.misfit(op, result, operands);
        }
        let data = (traits & self.target.signature(op).traits).0;
        if let [only] = self.target.results(op) {
            return Ok(self.add(op, type_of(only), operands, data));
        }
        let results: SmallVec<[Type; 2]> = self.target.results(op).iter().map(type_of).collect();
        let value = self.function.create_with_results(op, &results, operands, data);
        Ok(self.place(value))
    }

    #[cold]
    fn misfit<T>(&self, op: Op, result: Type, operands: &[Value]) -> Result<T> {
        let types: Vec<String> = operands.iter().map(|&value| self.types.show(self.type_of(value))).collect();
        let result =
            if result == Type::VOID { String::new() } else { format!(" and give {}", self.types.show(result)) };
        self.fail(format!("`{}` cannot take ({}){result}", self.target.name(op), types.join(", ")))
    }

    /// An operation whose operands determine its types.
    #[inline]
    pub fn compute(&mut self, op: Op, operands: &[Value], traits: Traits) -> Result<Value> {
        self.operation(op, Type::VOID, operands, traits)
    }

    /// Extends by `extend`, truncates or does nothing.
    pub(super) fn resize(&mut self, extend: Op, to: Type, value: Value) -> Result<Value> {
        let from = self.type_of(value);
        match self.function.known(value).filter(|_| from.is_int()) {
            _ if from == to => Ok(value),
            Some(bits) if to.is_int() && to.bits() <= 64 => Ok(self
                .function
                .small_constant(to, if extend == op::SEXT { sign_extend(bits, from.bits()) as u64 } else { bits })),
            _ => self.operation(if to.bits() < from.bits() { op::TRUNC } else { extend }, to, &[value], Traits::NONE),
        }
    }

    /// A cast by its keyword's operation, where `ptrtoint` and `inttoptr` have none.
    pub fn cast(&mut self, op: Option<Op>, to: Type, value: Value, traits: Traits) -> Result<Value> {
        self.check_value(to)?;
        let from = self.type_of(value);
        let is_pointer = |ty: Type| ty.kind() == Kind::Pointer;
        match op {
            None if from.lanes() == to.lanes() && is_pointer(from) && to.kind() == Kind::Int => {
                let bits = self.add(op::BITCAST, from.as_ints(), &[value], 0);
                self.resize(op::ZEXT, to, bits)
            }
            None if from.lanes() == to.lanes() && is_pointer(to) && from.kind() == Kind::Int => {
                let bits = self.resize(op::ZEXT, to.as_ints(), value)?;
                Ok(self.add(op::BITCAST, to, &[bits], 0))
            }
            Some(op::BITCAST) if from == to && from.bits() != 0 => Ok(value),
            Some(op::BITCAST)
                if from.bits() == to.bits()
                    && from.bits() != 0
                    && (is_pointer(from) || is_pointer(to)) <= (from.element() == to.element()) =>
            {
                Ok(self.add(op::BITCAST, to, &[value], 0))
            }
            Some(op) if op != op::BITCAST && from != to => self.operation(op, to, &[value], traits),
            _ => self.fail(format!("this cast cannot turn `{}` into `{}`", self.types.show(from), self.types.show(to))),
        }
    }

    pub fn select(&mut self, operands: [Value; 3], traits: Traits) -> Result<Value> {
        let ty = self.type_of(operands[1]);
        if !ty.is_aggregate() {
            let op = if self.type_of(operands[0]).is_vector() { op::SELECT_LANES } else { op::SELECT };
            return self.compute(op, &operands, traits);
        }
        self.expect(operands[0], Type::I1)?;
        self.expect(operands[2], ty)?;
        Ok(self.add(op::SELECT_AGGREGATE, ty, &operands, 0))
    }

    pub fn freeze(&mut self, value: Value) -> Result<Value> {
        Ok(self.add(op::FREEZE, self.type_of(value), &[value], 0))
    }
}
