//! A function body in SSA form. Passes rewrite it in place: new instructions are appended to one arena, and each
//! block is a run of `order`.

mod blocks;
mod constants;

use std::borrow::Cow;
use std::ops::{Index, IndexMut, Range};

use smallvec::SmallVec;
use tdgen_rules::{Op, RuleId, Traits, Type};

use super::{Effects, NodeRef, ValueAttributes};
use crate::support::diagnostic::Position;
use crate::target::{Target, op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Value(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Block(pub u32);

impl Value {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Block {
    pub const ENTRY: Block = Block(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The structural operations use their fields like this:
///
/// | Operation | Operands | `data` |
/// |---|---|---|
/// | `constant` | | up to 64 bits, of a scalar or a whole vector |
/// | `wide_constant` | | where its limbs start in `words` |
/// | `zero` | | (an aggregate) |
/// | `symbol`, `block_label`, `argument`, `parameter`, `stack_slot` | | its index |
/// | `undefined` | | `POISON`, or zero for `undef` |
/// | `routine_call` | arguments | its name, as a range of `text` |
/// | `assume` | condition | |
/// | `text`, `directive`, `refused` | | a range of `text` |
/// | `debug_record` | as `DebugRecord` says | its variable or label |
/// | `parts` | an aggregate's fields, or what holds a value | |
/// | `result` | a tuple, which its results follow in the arena | |
/// | `replaced` | | the value that took its place |
/// | `extract_value`, `insert_value` | aggregate, field | the field's index |
/// | `extract_lane`, `insert_lane` | vector, lane, index | |
/// | `shuffle` | two vectors | where its lane numbers start in `words` |
/// | `load_group`, `store_group` | as for a load or store, of adjacent values | the traits |
/// | `lifetime_start`, `lifetime_end` | pointer | how many bytes it marks |
/// | `phi` | value, label, value, label... | its carrier, after coalescing |
/// | `call` | callee, arguments | index into `calls` |
/// | `inline_asm` | arguments | index into `asms` |
/// | `br`, `br_if` | any condition, labels | `NO_UNROLLING`, on a loop's back edge |
/// | `switch` | value, default label, then constant, label... | |
/// | `switch`, lowered | an `i32` index, then the label for each; once selected, the table's name too | `TABLE` |
///
/// For all other operations, `data` holds the traits.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// The rule that prints it, once it is legal. Before that it may be `FOLDED`.
    pub rule: RuleId,
    pub ty: Type,
    first: u32,
    count: u32,
    pub data: u64,
    pub position: Position,
    /// Its place in the function's `locations`, plus one.
    pub debug: u32,
}

impl Inst {
    /// The rule of a result that is its operand's register.
    pub const ALIAS: RuleId = RuleId(u16::MAX);
    /// It has been folded and has not changed since, so folding it again would most likely be in vain.
    pub const FOLDED: RuleId = RuleId(u16::MAX - 1);

    #[inline]
    pub fn traits(&self) -> Traits {
        Traits(self.data)
    }

    #[inline]
    fn operands(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// What a front end has said of an instruction. Nodes stay undecoded until a pass asks.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Annotation {
    Tbaa(NodeRef),
    /// Each inlined copy has scopes of its own, which the number tells apart.
    AliasScopes(NodeRef, u32),
    NoAliasScopes(NodeRef, u32),
    Ranges(NodeRef),
    /// As `ValueAttributes::range`, for an intrinsic.
    Range([u64; 2]),
    /// On a loop's back edge.
    LoopHints(NodeRef),
}

/// A `!dbg` node, which may name calls that a front end inlined it at, and the call that we then inlined that at.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Location {
    pub node: NodeRef,
    /// As `Inst::debug`. It is always an earlier location.
    pub inlined_at: u32,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub signature: Type,
    pub result: ValueAttributes,
    pub arguments: Vec<ValueAttributes>,
    pub effects: Effects,
    /// It is inlined when this function is.
    pub is_deferred: bool,
}

impl Call {
    /// With no attributes.
    pub fn plain(signature: Type, argument_count: usize) -> Call {
        let (result, effects) = Default::default();
        Call { signature, result, arguments: vec![Default::default(); argument_count], effects, is_deferred: false }
    }
}

#[derive(Clone, Debug)]
pub struct InlineAsm {
    /// A range of `text`.
    pub template: u64,
    /// One for each operand that the template can name. Outputs are its results, and the rest its operands.
    pub constraints: SmallVec<[Constraint; 4]>,
    /// It must run even if its results are unused, and no access moves across it.
    pub is_observable: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Constraint {
    /// The natural type of a register class.
    Output(Type),
    Input(Type),
    /// An input in the register of this output.
    Tied(u32),
    Immediate,
    ImmediateOrInput(Type),
    /// The operand is its address.
    Memory,
}

#[derive(Clone, Copy, Debug)]
pub struct StackSlot {
    pub size: u64,
    pub alignment: u64,
}

/// The operations that a function has ever had. The intrinsics come last, and most share one place.
#[derive(Clone, Default)]
struct Census([u64; 8]);

impl Census {
    /// A word, and a bit in it.
    #[inline]
    fn place(op: Op) -> (usize, u64) {
        let index = op.index().min(511);
        (index / 64, 1 << (index % 64))
    }

    #[inline]
    fn note(&mut self, op: Op) {
        let (word, bit) = Census::place(op);
        self.0[word] |= bit;
    }
}

#[derive(Clone)]
pub struct Function {
    pub target: &'static Target,
    insts: Vec<Inst>,
    operands: Vec<Value>,
    constants: constants::Table,
    /// Each block's label, and its run of `order`.
    blocks: Vec<(Value, Range<u32>)>,
    order: Vec<Value>,
    census: Census,
    /// The blocks that exist, as they are printed. The entry is first.
    pub layout: Vec<Block>,
    pub words: Vec<u64>,
    pub text: Vec<u8>,
    pub calls: Vec<Call>,
    pub asms: Vec<InlineAsm>,
    pub slots: Vec<StackSlot>,
    pub locations: Vec<Location>,
    /// In no order. One of an instruction that is gone, or has become another operation, means nothing.
    pub annotations: Vec<(Value, Annotation)>,
    /// How many copies of callees' alias scopes there are.
    pub scope_instances: u32,
    /// It came as a front end wrote it, and no other optimizer has been over it.
    pub is_raw: bool,
    /// An operation whose result has only so many bits in this function.
    pub narrow_result: Option<(Op, u8)>,
    /// Its `!dbg` node, if variables are described.
    pub subprogram: Option<NodeRef>,
    /// What new instructions get.
    pub position: Position,
    pub debug: u32,
}

impl Index<Value> for Function {
    type Output = Inst;
    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value.index()]
    }
}

/// Calls `$then` with the names of a function's tables.
macro_rules! with_tables {
    ($then:ident) => {
        $then!(
            insts,
            operands,
            constants,
            blocks,
            order,
            layout,
            words,
            text,
            calls,
            asms,
            slots,
            locations,
            annotations
        )
    };
}

impl Function {
    pub const NO_UNROLLING: u64 = 1;
    pub const TABLE: u64 = 2;
    pub const POISON: u64 = 1;

    pub fn new(target: &'static Target) -> Function {
        let (census, position, debug, scope_instances, is_raw, narrow_result, subprogram) = Default::default();
        macro_rules! empty {
            ($($table:ident),*) => { Function { target, census, position, debug, scope_instances, is_raw, narrow_result, subprogram, $($table: Default::default()),* } };
        }
        with_tables!(empty)
    }

    /// Empties it, keeping its memory for the next function.
    pub fn clear(&mut self) {
        macro_rules! clear {
            ($($table:ident),*) => {{ $(self.$table.clear();)* }};
        }
        with_tables!(clear);
        // Clearing takes time by capacity, which one huge function must not leave to all the others.
        self.constants.shrink_to(1024);
        (self.debug, self.census, self.scope_instances, self.is_raw, self.narrow_result, self.subprogram) =
            Default::default();
    }

    /// Becomes `other`, in the memory that it has if there is room, since a function goes on growing.
    pub fn refill(&mut self, other: Cow<Function>) {
        let other = match other {
            Cow::Owned(other) if other.insts.capacity() >= self.insts.capacity() => return *self = other,
            other => other,
        };
        macro_rules! copy {
            ($($table:ident),*) => {{ $(self.$table.clone_from(&other.$table);)* }};
        }
        with_tables!(copy);
        copy!(census, position, debug, scope_instances, is_raw, narrow_result, subprogram);
    }

    /// Makes room for about so many more instructions and blocks.
    pub fn reserve(&mut self, instructions: usize, blocks: usize) {
        self.insts.reserve(instructions + instructions / 2 + blocks);
        self.operands.reserve(2 * instructions);
        self.order.reserve(instructions);
        self.blocks.reserve(blocks);
    }

    /// For keeping. It takes the memory too, unless most of that would lie idle.
    pub fn take_or_copy(&mut self) -> Function {
        match 3 * self.insts.len() >= self.insts.capacity() {
            true => std::mem::replace(self, Function::new(self.target)),
            false => self.clone(),
        }
    }

    /// If not, a pass for these operations need not look.
    #[inline]
    pub fn may_have(&self, ops: &[Op]) -> bool {
        ops.iter().map(|&op| Census::place(op)).any(|(word, bit)| self.census.0[word] & bit != 0)
    }

    /// Those that it may have, leaving out most intrinsics.
    pub fn operations(&self) -> impl Iterator<Item = Op> {
        self.census.0.into_iter().zip(0..).flat_map(|(bits, word)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0);
            rests.map(move |rest| Op(64 * word + rest.trailing_zeros() as u16))
        })
    }

    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// The memory of its instructions and their operands, counted in instructions.
    #[inline]
    pub fn size(&self) -> usize {
        self.insts.len() + self.operands.len() * size_of::<Value>() / size_of::<Inst>()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Makes an instruction without putting it in a block.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value], data: u64) -> Value {
        let (first, count) = (self.operands.len() as u32, operands.len() as u32);
        // Most lists are too short for a call of `memcpy` to pay.
        match *operands {
            [] => {}
            [only] => self.operands.push(only),
            [a, b] => self.operands.extend([a, b]),
            _ => self.operands.extend_from_slice(operands),
        }
        self.census.note(op);
        self.insts.push(Inst {
            op,
            rule: RuleId(0),
            ty,
            first,
            count,
            data,
            position: self.position,
            debug: self.debug,
        });
        Value(self.insts.len() as u32 - 1)
    }

    /// Makes an instruction with any number of results. Several make a tuple.
    pub fn create_with_results(&mut self, op: Op, results: &[Type], operands: &[Value], data: u64) -> Value {
        if results.len() < 2 {
            return self.create(op, results.first().copied().unwrap_or_default(), operands, data);
        }
        let tuple = self.create(op, Type::TUPLE, operands, data);
        results.iter().for_each(|&ty| _ = self.create(op::RESULT, ty, &[tuple], 0));
        tuple
    }

    /// The values that an instruction defines.
    pub fn results(&self, value: Value) -> impl Iterator<Item = Value> + use<> {
        let count = match self[value].ty {
            Type::TUPLE => {
                self.insts[value.index() + 1..].iter().take_while(|inst| inst.op == op::RESULT).count() as u32
            }
            ty => u32::from(ty != Type::VOID),
        };
        let first = value.0 + u32::from(self[value].ty == Type::TUPLE);
        (first..first + count).map(Value)
    }

    /// The instruction that gives a value: its tuple, or itself.
    #[inline]
    pub fn definer(&self, value: Value) -> Value {
        if self[value].op == op::RESULT { self.operands(value)[0] } else { value }
    }

    /// Makes an instruction at the end of the block being filled.
    #[inline]
    pub fn append(&mut self, op: Op, ty: Type, operands: &[Value], data: u64) -> Value {
        let value = self.create(op, ty, operands, data);
        self.place(value);
        value
    }

    #[inline]
    pub fn place(&mut self, value: Value) {
        self.order.push(value);
    }

    /// New instructions take their source position from this one.
    #[inline]
    pub fn stand_at(&mut self, value: Value) {
        (self.position, self.debug) = (self[value].position, self[value].debug);
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        &self.operands[self[value].operands()]
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        self.touch(value);
        let range = self[value].operands();
        &mut self.operands[range]
    }

    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        if operands.len() > self[value].count as usize {
            self[value].first = self.operands.len() as u32;
            self.operands.resize(self.operands.len() + operands.len(), Value(0));
        }
        self[value].count = operands.len() as u32;
        self.operands_mut(value).copy_from_slice(operands);
    }

    pub fn push_operands(&mut self, value: Value, more: &[Value]) {
        let old = self[value].operands();
        if old.end != self.operands.len() {
            self[value].first = self.operands.len() as u32;
            self.operands.extend_from_within(old);
        }
        self.operands.extend_from_slice(more);
        self[value].count += more.len() as u32;
    }

    /// Turns an instruction into another, keeping its users.
    pub fn redefine(&mut self, value: Value, op: Op, operands: &[Value], data: u64) {
        self.set_operands(value, operands);
        self.census.note(op);
        (self[value].op, self[value].data) = (op, data);
    }

    /// Uses of `old` mean `new` from now on. They are brought up to date when somebody resolves them.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        (self[old].op, self[old].data) = (op::REPLACED, new.0.into());
    }

    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        if self[value].op != op::REPLACED {
            return value;
        }
        let mut last = value;
        while self[last].op == op::REPLACED {
            last = Value(self[last].data as u32);
        }
        let mut step = value;
        while step != last {
            step = Value(std::mem::replace(&mut self[step].data, last.0.into()) as u32);
        }
        last
    }

    /// Returns whether any had been replaced.
    #[inline(always)]
    pub fn resolve_operands(&mut self, value: Value) -> bool {
        let is_stale = self.operands(value).iter().any(|&operand| self[operand].op == op::REPLACED);
        if is_stale {
            self.resolve_stale_operands(value);
        }
        is_stale
    }

    #[inline(never)]
    fn resolve_stale_operands(&mut self, value: Value) {
        self[value].operands().for_each(|index| self.operands[index] = self.resolve(self.operands[index]));
        self.touch(value);
    }

    /// For all instructions that stand in blocks.
    pub fn resolve_all(&mut self) {
        for index in 0..self.layout.len() {
            self.places(self.layout[index]).for_each(|place| _ = self.resolve_operands(self.at(place)));
        }
    }

    #[inline]
    fn touch(&mut self, value: Value) {
        if self[value].rule == Inst::FOLDED {
            self[value].rule = RuleId(0);
        }
    }

    /// Keeps what `write` appends, and returns its range in one word.
    pub fn add_text(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> u64 {
        let start = self.text.len() as u64;
        write(&mut self.text);
        start << 32 | self.text.len() as u64
    }

    pub fn text(&self, range: u64) -> &[u8] {
        &self.text[(range >> 32) as usize..range as u32 as usize]
    }

    /// Gives what `Inst::debug` is for it.
    #[inline]
    pub fn add_location(&mut self, location: Location) -> u32 {
        if self.locations.last() != Some(&location) {
            self.locations.push(location);
        }
        self.locations.len() as u32
    }

    pub fn add_slot(&mut self, slot: StackSlot, pointer: Type) -> Value {
        self.slots.push(slot);
        self.create(op::STACK_SLOT, pointer, &[], self.slots.len() as u64 - 1)
    }

    /// The passes on stack variables then need not look. `uses` counts those of each value.
    pub fn forget_slots_if_unused(&mut self, uses: &[u32]) {
        let is_slot = |inst: &Inst| inst.op == op::STACK_SLOT;
        if !self.slots.is_empty() && !self.insts.iter().zip(uses).any(|(inst, &count)| count != 0 && is_slot(inst)) {
            self.insts
                .iter_mut()
                .filter(|inst| is_slot(inst))
                .for_each(|inst| (inst.op, inst.data) = (op::UNDEFINED, 0));
            self.constants.retain(|key, _| key.0 != op::STACK_SLOT);
            self.slots.clear();
        }
    }

    #[inline(always)]
    pub fn copy_operands(&self, value: Value) -> SmallVec<[Value; 8]> {
        let range = self[value].operands();
        match self.operands.get(range.start..).and_then(<[Value]>::first_chunk).filter(|_| range.len() <= 8) {
            Some(&chunk) => SmallVec::from_buf_and_len(chunk, range.len()),
            None => SmallVec::from_slice(&self.operands[range]),
        }
    }
}
