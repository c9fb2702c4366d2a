//! The one IR that every stage works on: its data, and the tools that check, edit and print it.

mod attributes;
mod cfg;
mod constant;
mod copy;
pub mod debug;
mod edit;
pub mod effects;
pub mod floats;
mod function;
mod layout;
mod link;
mod metadata;
mod module;
mod print;
mod spelling;
mod types;
mod verify;

pub use attributes::{Attributes, ValueAttributes};
pub use cfg::Cfg;
pub use constant::{Bits, Constant, Expression, mask, sign_extend};
pub use copy::{Copier, compact};
pub use edit::{Insertions, join_blocks, tidy_control_flow};
pub use effects::Effects;
pub use function::{Annotation, Block, Call, Constraint, Function, InlineAsm, Inst, Location, StackSlot, Value};
pub use layout::DataLayout;
pub use metadata::{Node, NodeRef, Operand};
pub use module::{
    Body, Definition, FunctionHeader, Global, Linkage, Module, Parameter, Source, SourceKind, Symbol, Variable,
};
pub use print::{OWN_OPERATIONS, print_module};
pub use types::{Aggregate, Signature, Types};
pub use verify::{Definitions, verify_after_pass, verify_input};

/// A name or string: a slice of the input, unless it had escapes.
pub type Text<'a> = std::borrow::Cow<'a, [u8]>;
