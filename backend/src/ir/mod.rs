//! The one IR that every phase works on, and the builder that readers fill it through.

mod attributes;
mod builder;
mod cfg;
mod constant;
pub mod effects;
pub mod floats;
mod function;
mod layout;
mod link;
mod metadata;
mod module;
mod spelling;
mod types;
mod verify;

pub use attributes::{Attributes, ValueAttributes};
pub use builder::{Assembly, Builder, CallSite, Callee, intrinsic_named, is_intrinsic};
pub use cfg::Cfg;
pub use constant::{Bits, Constant, Expression, mask, sign_extend};
pub use effects::Effects;
pub use function::{Block, Call, Constraint, Function, InlineAsm, Inst, Location, StackSlot, Value};
pub use layout::DataLayout;
pub use metadata::{Node, NodeRef, Operand};
pub use module::{
    Body, Definition, FunctionHeader, Global, Linkage, Module, Parameter, Role, Source, Symbol, Variable,
};
pub use types::{Aggregate, Signature, Types};
pub use verify::verify;

/// A name or string: a slice of the input, unless it had escapes.
pub type Text<'a> = std::borrow::Cow<'a, [u8]>;
