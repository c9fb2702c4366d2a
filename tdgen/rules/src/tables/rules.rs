//! Rules: what they match, and what they do.

use serde::{Deserialize, Serialize};

use super::{FeatureId, NodeId, Op, RuleId, SetId, Shape, Span, Tables, TestId, TypeId};
use crate::{Query, Traits};

/// A run of these, in prefix order, matches an operation's results and operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Pattern {
    Result(SetId),
    /// Any operand. It takes the next name.
    Bind(SetId),
    /// A constant that takes the next name, with inclusive bounds on each lane.
    Immediate(SetId, i64, i64),
    /// The value that a name already has.
    Same(u8),
    Literal(i64),
    /// The bits of an `f64`.
    Real(u64),
    /// The result of an operation, whose operands follow. The last field demands that nothing else use it.
    Defined(Op, [SetId; 2], TestId, bool),
}

impl Pattern {
    /// `Immediate` matches no constant with wider lanes.
    pub const IMMEDIATE_BITS: u32 = 64;

    pub fn is_constant(self) -> bool {
        matches!(self, Pattern::Immediate(..) | Pattern::Literal(_) | Pattern::Real(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Measure {
    Bits,
    Bytes,
    FractionBits,
    ExponentBias,
}

/// A step of an expansion. Spans are runs of `arguments`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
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
    Freeze(NodeId),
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

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Action {
    /// Print this template.
    Instruction(Span),
    /// The result is the first operand's register.
    Alias,
    Expand(NodeId),
    /// Which type variable, and to what.
    Widen(u8, TypeId),
    Split,
    /// This many lanes at a time.
    Scalarize(u16),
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

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub types: [SetId; 2],
    pub test: TestId,
    pub features: FeatureId,
    /// Empty if the operands simply take the names in order.
    pub pattern: Span,
    /// Must fold to true, in each lane.
    pub guard: Option<NodeId>,
    /// A combine that holds even though legalizing drops each `freeze`.
    pub while_legalizing: bool,
    /// A combine that moves a constant outwards, past an operand that must therefore be no constant.
    pub reassociates: bool,
    pub action: Action,
    /// The row of `origins` for the record that it comes from.
    pub origin: u16,
}

/// A file name and line.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Origin(pub Span, pub u32);

/// One text that a template's qualifier can have. The first that applies is printed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Case(pub TestId, pub FeatureId, pub Span);

impl Tables<'_> {
    #[inline]
    pub fn passes(&self, test: TestId, traits: Traits) -> bool {
        test.0 == 0 || self.tests[test.index()].passes(self.with_defaults(traits))
    }

    #[inline]
    pub fn with_defaults(&self, traits: Traits) -> Traits {
        let default = |&(choices, default): &(u64, u64)| if traits.0 & choices == 0 { default } else { 0 };
        Traits(self.dimensions.iter().map(default).fold(traits.0, |all, bit| all | bit))
    }

    /// The versions in which a processor meets a condition, a bit for each.
    #[inline]
    pub fn versions(&self, features: FeatureId, processor: usize) -> u64 {
        self.features[features.index() * self.processor_count + processor]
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
