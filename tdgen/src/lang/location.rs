use super::source::Span;

/// A place in the `.td` files, with the chain of `defm`s, loops and class instances that led there.
///
/// It has meaning only for the [`Records`](super::Records) that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub(super) span: Span,
    pub(super) trail: Option<TrailId>,
}

/// The outermost step of a chain of instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TrailId(pub std::num::NonZeroU32);

impl Span {
    pub(super) fn location(self) -> Location {
        Location { span: self, trail: None }
    }
}
