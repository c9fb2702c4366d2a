//! The rows of the generated tables. They refer to each other by index, so loading them costs nothing.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Kind, Query, TraitTest, Traits, Type};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
        pub struct $name(pub u16);

        impl $name {
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// A generic operation or an intrinsic.
    Op,
    RuleId,
    /// Types that no rule tells apart.
    Class,
    /// A set of classes. Set 0 holds every type.
    SetId,
    /// A condition on the processor and PTX version. Condition 0 always holds.
    FeatureId,
    /// A [`TraitTest`]. Test 0 always passes.
    TestId,
    TypeId,
    NodeId
}

impl Op {
    /// Its place in a rough set of operations.
    #[inline]
    pub const fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// The start and length of a run of rows, or of text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Span(pub u32, pub u16);

impl Span {
    #[inline]
    pub const fn range(self) -> Range<usize> {
        self.0 as usize..self.0 as usize + self.1 as usize
    }

    pub const fn is_empty(self) -> bool {
        self.1 == 0
    }
}

/// A type computed from a query's.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeExpr {
    /// 0 is `T` and 1 is `U`.
    Variable(u8),
    Fixed(Type),
    PointerIn(u32),
    Half(TypeId),
    Double(TypeId),
    NextPowerOfTwo(TypeId),
    Holder(TypeId),
    Element(TypeId),
    IntsLike(TypeId),
    AllBits(TypeId),
    /// The lanes of the first, with the element of the second.
    Like(TypeId, TypeId),
}

/// An operand or result of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Slot {
    pub ty: TypeId,
    /// The conversion that takes an operand to a wider type, or a result back.
    pub widen_by: Option<Op>,
}

/// How `T` must relate to `U`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Relation {
    Unrelated,
    SameLanes,
    Wider,
    Narrower,
    SameBits,
}

impl Relation {
    pub fn holds(self, [t, u]: [Type; 2]) -> bool {
        match self {
            Relation::Unrelated => true,
            Relation::SameBits => t.bits() == u.bits() && t != u,
            _ if t.lanes() != u.lanes() => false,
            Relation::SameLanes => true,
            Relation::Wider => t.element_bits() > u.element_bits(),
            Relation::Narrower => t.element_bits() < u.element_bits(),
        }
    }
}

/// Who gives an operation its meaning.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// The back end itself: it shapes programs and computes nothing.
    Structural,
    /// Rules, which cover its whole domain.
    Generic,
    /// Rules, where there are any. Its users ask first.
    Optional,
    /// Rules, each with a signature of its own.
    Intrinsic,
    /// The back end, which always folds it to a constant.
    Folded,
    /// Nobody: the reader drops the call.
    Hint,
}

/// Facts about an operation that passes rely on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Properties(pub u8);

impl Properties {
    pub const READS: Properties = Properties(1);
    pub const WRITES: Properties = Properties(2);
    /// It must run even if its result is unused.
    pub const OBSERVABLE: Properties = Properties(4);
    pub const CONVERGENT: Properties = Properties(8);
    pub const SPECULATABLE: Properties = Properties(16);
    pub const COMMUTATIVE: Properties = Properties(32);
    /// It treats all NaN operands alike.
    pub const ARITHMETIC: Properties = Properties(64);
    /// It is speculatable, and worth computing once before several branches that need it.
    pub const HOISTED: Properties = Properties(128);

    #[inline]
    pub const fn has(self, any: Properties) -> bool {
        self.0 & any.0 != 0
    }

    /// Whether equal operands give equal results anywhere.
    #[inline]
    pub const fn is_pure(self) -> bool {
        self.0 & 15 == 0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    /// Its spelling in LLVM IR, or else its record's name.
    pub name: Span,
    pub role: Role,
    pub properties: Properties,
    /// Runs of `rules`, highest priority first: optional rewrites, the rules that cover the operation, and optional
    /// instructions that take in their operands.
    pub combines: Span,
    pub lowerings: Span,
    pub fusions: Span,
    pub signature: u16,
    /// Only so many low bits of its result can be one. 64 says nothing.
    pub result_bits: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Signature {
    pub results: Span,
    pub operands: Span,
    pub domain: [SetId; 2],
    /// Which operand has each type variable, or else `FROM_RESULT` or `UNUSED`.
    pub sources: [u8; 2],
    pub relation: Relation,
    /// The conversion that stands in when the types relate the other way round.
    pub opposite: Option<Op>,
    /// The traits that it can have.
    pub traits: Traits,
    /// The trait that a last `i1` argument sets, in place of being an operand.
    pub flag_argument: Traits,
}

impl Signature {
    pub const FROM_RESULT: u8 = 254;
    pub const UNUSED: u8 = 255;
}

/// A run of these, in prefix order, matches an operation's results and operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Pattern {
    Result(SetId),
    /// Any operand. It takes the next name.
    Bind(SetId),
    /// A constant that takes the next name, with inclusive bounds.
    Immediate(SetId, i64, i64),
    /// The value that a name already has.
    Same(u8),
    Literal(i64),
    /// The bits of an `f64`.
    Real(u64),
    /// The result of an operation, whose operands follow. The last field demands that nothing else use it.
    Defined(Op, [SetId; 2], TestId, bool),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Measure {
    Bits,
    Bytes,
    FractionBits,
    ExponentBias,
}

/// A step of an expansion. Spans are runs of `arguments`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Name(u8),
    Int(i64),
    Real(u64),
    Measure(Measure, TypeId),
    Undef,
    Typed(TypeId, NodeId),
    /// The last field says that the result type comes from the context.
    Apply(Op, Span, bool),
    /// Clears the first traits and sets the second.
    With(u64, u64, NodeId),
    /// Gives the first node's value the next name, within the second.
    Let(NodeId, NodeId),
    Part(u8, NodeId),
    Whole(Span),
    Result(u8, NodeId),
    Results(Span),
    Splat(NodeId),
    LaneNumbers,
    LanesBefore(NodeId),
    When(NodeId, NodeId, NodeId),
    /// The first value, and a body that gives the next one and whether to go round again.
    Repeat(NodeId, NodeId),
    /// A routine's name and arguments.
    Call(Span, Span),
    Temporary(TypeId),
    Nothing,
}

/// How a value of some type is held.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    /// In a register of this class.
    Register(u8),
    /// In the low bits of each lane of a wider type. The spare bits may hold anything.
    Widened(TypeId),
    Halves,
    /// In vectors of this many lanes, and then one scalar for each lane left over.
    Pieces(u16),
    /// As an integer of the same width.
    Bits,
    /// The target has no such type.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    /// Print this template.
    Instruction(Span),
    /// The result is the first operand's register.
    Alias,
    Expand(NodeId),
    /// Which type variable, and to what.
    Widen(u8, TypeId),
    Split,
    Scalarize,
    Bitcast,
    /// Cut a load or store into accesses that the target has.
    Chunk,
    /// Combine the lanes with this operation.
    Reduce(Op),
    Hold(Shape),
    /// Declare a variable or parameter with this directive, holding this type.
    Declare(Span, TypeId),
    DeclareBytes,
    Unsupported(Span),
    Todo(Span),
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub types: [SetId; 2],
    pub test: TestId,
    pub features: FeatureId,
    /// Empty if the operands simply take the names in order.
    pub pattern: Span,
    /// The `Op::bit` of each operation that the pattern needs among the operands.
    pub operand_ops: u64,
    /// Must fold to true.
    pub guard: Option<NodeId>,
    pub action: Action,
    /// The row of `origins` for the record that it comes from.
    pub origin: u16,
}

/// A file name and line.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Origin(pub Span, pub u32);

/// One text that a template's qualifier can have. The first that applies is printed.
#[derive(Clone, Copy, Debug)]
pub struct Case(pub TestId, pub FeatureId, pub Span);

macro_rules! builtins {
    ($($name:ident),*) => {
        /// The operations that actions are made of, by their record names.
        #[derive(Clone, Copy, Debug)]
        pub struct Builtins {
            $(pub $name: Op),*
        }

        impl Builtins {
            pub const NAMES: &'static [&'static str] = &[$(stringify!($name)),*];

            pub fn find<E>(mut op: impl FnMut(&str) -> Result<Op, E>) -> Result<Builtins, E> {
                Ok(Builtins { $($name: op(stringify!($name))?),* })
            }
        }
    };
}

builtins! {
    anyext, zext, trunc, add, shl, lshr, or, join, high_half, extract_byte, reinterpret, select, ptradd,
    load, load2, load4, load8, store, store2, store4, store8
}

/// Everything that the rules of one target say.
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub text: &'a [u8],
    pub operations: &'a [Operation],
    pub signatures: &'a [Signature],
    /// The operations that have a spelling, sorted by it.
    pub spelled: &'a [Op],
    pub slots: &'a [Slot],
    pub rules: &'a [Rule],
    pub origins: &'a [Origin],
    pub patterns: &'a [Pattern],
    pub nodes: &'a [Node],
    pub arguments: &'a [NodeId],
    pub types: &'a [TypeExpr],
    pub tests: &'a [TraitTest],
    /// The runs of `cases` for each qualifier.
    pub qualifiers: &'a [Span],
    pub cases: &'a [Case],
    /// For each condition and then each processor, a bit for each PTX version.
    pub features: &'a [u64],
    pub processor_count: usize,
    /// Each dimension's choices, and its default.
    pub dimensions: &'a [(u64, u64)],
    /// The traits that the steps of an expansion take over.
    pub inherited: Traits,
    /// The traits that still hold for a widened operation.
    pub survive_widening: Traits,
    /// The element class of each integer width. Class 0 is for types that the target lacks.
    pub int_classes: &'a [u8],
    /// The other element types, each at its `Type::hashed` with this factor.
    pub other_classes: &'a [(Type, u8)],
    pub hash_factor: u32,
    pub lane_classes: &'a [u8],
    pub lane_class_count: usize,
    /// A run of `set_words` words for each set, with a bit for each class.
    pub sets: &'a [u64],
    pub set_words: usize,
    pub shapes: &'a [Shape],
    pub builtins: Builtins,
}

impl<'a> Tables<'a> {
    #[inline]
    pub fn bytes(&self, span: Span) -> &'a [u8] {
        &self.text[span.range()]
    }

    pub fn str(&self, span: Span) -> &'a str {
        std::str::from_utf8(self.bytes(span)).expect("the generator stores names as UTF-8")
    }

    #[inline]
    pub fn operation(&self, op: Op) -> &'a Operation {
        &self.operations[op.index()]
    }

    #[inline]
    pub fn signature(&self, op: Op) -> &'a Signature {
        &self.signatures[self.operation(op).signature as usize]
    }

    pub fn name(&self, op: Op) -> &'a str {
        self.str(self.operation(op).name)
    }

    pub fn find(&self, spelling: &[u8]) -> Option<Op> {
        let found = self.spelled.binary_search_by(|&op| self.bytes(self.operation(op).name).cmp(spelling));
        found.ok().map(|index| self.spelled[index])
    }

    #[inline]
    pub fn results(&self, op: Op) -> &'a [Slot] {
        &self.slots[self.signature(op).results.range()]
    }

    #[inline]
    pub fn operands(&self, op: Op) -> &'a [Slot] {
        &self.slots[self.signature(op).operands.range()]
    }

    /// Which type variable a slot is, if it is one.
    #[inline]
    pub fn variable(&self, slot: &Slot) -> Option<usize> {
        // The generator puts the variables first among the type expressions.
        Some(slot.ty.index()).filter(|&index| index < 2)
    }

    /// Reads `T` and `U` off an operation's operands, or where none has one, off its first result.
    #[inline]
    pub fn bind(&self, op: Op, result: Type, mut operand: impl FnMut(usize) -> Type) -> [Type; 2] {
        let mut read = |source| match source {
            Signature::UNUSED => Type::VOID,
            Signature::FROM_RESULT => result,
            index => operand(index as usize),
        };
        let [t, u] = self.signature(op).sources;
        [read(t), read(u)]
    }

    /// Whether the operation is defined on these types.
    #[inline]
    pub fn accepts(&self, op: Op, types: [Type; 2]) -> bool {
        let signature = self.signature(op);
        self.holds_both(signature.domain, types) && signature.relation.holds(types)
    }

    #[inline]
    pub fn class(&self, ty: Type) -> Class {
        let element = match ty.kind() {
            Kind::Int => self.int_classes.get(ty.element_bits() as usize).copied().unwrap_or(0),
            Kind::Empty | Kind::Aggregate => return Class(0),
            _ => match self.other_classes[ty.element().hashed(self.hash_factor)] {
                (other, class) if other == ty.element() => class,
                _ => 0,
            },
        };
        Class((element as usize * self.lane_class_count + self.lane_classes[ty.lanes() as usize] as usize) as u16)
    }

    #[inline]
    pub fn contains(&self, set: SetId, class: Class) -> bool {
        self.sets[set.index() * self.set_words + class.index() / 64] >> (class.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn holds(&self, set: SetId, ty: Type) -> bool {
        set.0 == 0 || self.contains(set, self.class(ty))
    }

    #[inline]
    pub fn holds_both(&self, sets: [SetId; 2], types: [Type; 2]) -> bool {
        self.holds(sets[0], types[0]) && self.holds(sets[1], types[1])
    }

    #[inline]
    pub fn shape(&self, ty: Type) -> Shape {
        self.shapes[self.class(ty).index()]
    }

    #[inline]
    pub fn passes(&self, test: TestId, traits: Traits) -> bool {
        test.0 == 0 || self.tests[test.index()].passes(self.with_defaults(traits))
    }

    #[inline]
    pub fn with_defaults(&self, traits: Traits) -> Traits {
        let default = |&(choices, default): &(u64, u64)| if traits.0 & choices == 0 { default } else { 0 };
        Traits(self.dimensions.iter().map(default).fold(traits.0, |all, bit| all | bit))
    }

    /// The PTX versions in which a processor meets a condition, a bit for each.
    #[inline]
    pub fn versions(&self, features: FeatureId, processor: usize) -> u64 {
        self.features[features.index() * self.processor_count + processor]
    }

    /// `pointer_in` gives the pointer type of an address space.
    pub fn evaluate(&self, ty: TypeId, types: [Type; 2], pointer_in: &impl Fn(u32) -> Type) -> Type {
        let inner = |ty| self.evaluate(ty, types, pointer_in);
        let resized = |ty, bits: fn(u32) -> u32| {
            let ty: Type = inner(ty);
            Type::int(bits(ty.element_bits())).with_lanes(ty.lanes())
        };
        match self.types[ty.index()] {
            TypeExpr::Variable(variable) => types[variable as usize],
            TypeExpr::Fixed(ty) => ty,
            TypeExpr::PointerIn(space) => pointer_in(space),
            TypeExpr::Half(ty) => resized(ty, |bits| bits / 2),
            TypeExpr::Double(ty) => resized(ty, |bits| bits * 2),
            TypeExpr::NextPowerOfTwo(ty) => resized(ty, u32::next_power_of_two),
            TypeExpr::Holder(ty) => self.holder(inner(ty)),
            TypeExpr::Element(ty) => inner(ty).element(),
            TypeExpr::IntsLike(ty) => inner(ty).as_ints(),
            TypeExpr::AllBits(ty) => Type::int(inner(ty).bits()),
            TypeExpr::Like(lanes, element) => inner(element).with_lanes(inner(lanes).lanes()),
        }
    }

    /// The type that a widened type is held in, and any other type itself.
    pub fn holder(&self, ty: Type) -> Type {
        match self.shape(ty) {
            Shape::Widened(holder) => self.evaluate(holder, [ty, Type::VOID], &|_| Type::VOID),
            _ => ty,
        }
    }

    /// The types of the parts that a value is held in. A register has none.
    pub fn parts(&self, ty: Type) -> SmallVec<[Type; 8]> {
        match self.shape(ty) {
            Shape::Register(_) | Shape::Unknown => SmallVec::new(),
            Shape::Widened(_) => SmallVec::from_elem(self.holder(ty), 1),
            Shape::Bits => SmallVec::from_elem(Type::int(ty.bits()), 1),
            Shape::Halves => SmallVec::from_elem(Type::int(ty.bits() / 2), 2),
            Shape::Pieces(lanes) => {
                let lanes = u32::from(lanes);
                let mut parts = SmallVec::from_elem(piece(ty, lanes), (ty.lanes() / lanes) as usize);
                parts.extend((0..ty.lanes() % lanes).map(|_| ty.element()));
                parts
            }
        }
    }

    /// The types of the registers that hold a value, in order. A type with no shape stands for itself.
    pub fn registers(&self, ty: Type) -> SmallVec<[Type; 8]> {
        match self.parts(ty) {
            parts if parts.is_empty() => SmallVec::from_elem(ty, 1),
            parts => parts.into_iter().flat_map(|part| self.registers(part)).collect(),
        }
    }

    /// The first rule that covers a query, among those whose features `available` accepts.
    #[inline]
    pub fn lowering(&self, query: Query, available: impl Fn(FeatureId) -> bool) -> Option<RuleId> {
        let (rules, classes) =
            (self.operation(query.op).lowerings.range(), [self.class(query.types[0]), self.class(query.types[1])]);
        let fits = |rule: &Rule| {
            self.contains(rule.types[0], classes[0])
                && self.contains(rule.types[1], classes[1])
                && self.passes(rule.test, query.traits)
                && available(rule.features)
        };
        self.rules[rules.clone()].iter().position(fits).map(|index| RuleId((rules.start + index) as u16))
    }
}

/// A piece of a vector. One lane is a scalar.
pub(crate) fn piece(vector: Type, lanes: u32) -> Type {
    vector.with_lanes(if lanes == 1 { 0 } else { lanes })
}
