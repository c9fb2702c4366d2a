//! The syntax tree. It lives in an arena that is emptied after each batch of statements.

use super::Op;
use crate::lang::source::Span;
use crate::lang::symbol::Symbol;

#[derive(Clone, Copy)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// Blocks arrive flat and balanced: `Open`, the statements inside, `Close`.
#[derive(Clone, Copy)]
pub enum Statement<'a> {
    Class {
        name: Name,
        parameters: &'a [Declaration<'a>],
        body: Body<'a>,
    },
    Def {
        keyword: Span,
        name: Option<&'a Expr<'a>>,
        body: Body<'a>,
    },
    Defm {
        name: Option<&'a Expr<'a>>,
        parents: &'a [ClassUse<'a>],
    },
    Deftype {
        name: Name,
        ty: &'a TypeName<'a>,
    },
    Defvar(Name, &'a Expr<'a>),
    Check(Check<'a>),
    Open(Block<'a>),
    /// Divides an `if` block.
    Else,
    Close,
}

#[derive(Clone, Copy)]
pub enum Block<'a> {
    Let { bindings: &'a [Binding<'a>], braced: bool },
    Foreach { variable: Name, ranges: &'a [Range<'a>], braced_ranges: bool },
    If(&'a Expr<'a>),
    Defset { ty: &'a TypeName<'a>, name: Name },
    Multiclass { name: Name, parameters: &'a [Declaration<'a>], parents: &'a [ClassUse<'a>] },
}

#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub parents: &'a [ClassUse<'a>],
    pub items: &'a [Item<'a>],
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Field(Declaration<'a>),
    Let(Binding<'a>),
    Defvar(Name, &'a Expr<'a>),
    Check(Check<'a>),
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub condition: Option<&'a Expr<'a>>,
    pub message: &'a Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub has_field_keyword: bool,
    pub ty: &'a TypeName<'a>,
    pub name: Name,
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub name: Name,
    /// Empty when the whole field is set.
    pub bits: &'a [Range<'a>],
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct ClassUse<'a> {
    pub name: Name,
    pub arguments: &'a [Argument<'a>],
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub name: Option<Name>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum TypeKind<'a> {
    Bit,
    Int,
    String,
    /// An old word for `string`.
    Code,
    Dag,
    Bits(i64),
    List(&'a TypeName<'a>),
    Named(Symbol),
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Unset,
    Int(i64),
    Binary {
        value: i64,
        width: u32,
    },
    String(Symbol),
    Code(Symbol),
    Name(Symbol),
    Bits(&'a [Expr<'a>]),
    List(&'a [Expr<'a>], Option<&'a TypeName<'a>>),
    /// The operator, then the arguments.
    Dag(&'a [(Expr<'a>, Option<Symbol>)]),
    Instance(&'a ClassUse<'a>),
    Operation(&'a Operation<'a>),
    Suffixed(&'a Expr<'a>, &'a [Suffix<'a>]),
    /// `a # b # c`. With `trailing`, a last `#` has nothing after it.
    Paste {
        terms: &'a [Expr<'a>],
        trailing: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub op: Op,
    pub ty: Option<&'a TypeName<'a>>,
    /// For `!cond`, conditions and values in turn.
    pub operands: &'a [Expr<'a>],
}

#[derive(Clone, Copy)]
pub enum Suffix<'a> {
    Field(Name),
    Bits(&'a [Range<'a>]),
    Slice { ranges: &'a [Range<'a>], trailing_comma: bool, span: Span },
}

#[derive(Clone, Copy)]
pub struct Range<'a> {
    pub first: Expr<'a>,
    pub last: Option<Expr<'a>>,
}

impl Expr<'_> {
    /// The simple value that the expression starts with.
    pub fn leftmost(&self) -> &Self {
        match self.kind {
            ExprKind::Suffixed(first, _) | ExprKind::Paste { terms: [first, ..], .. } => first.leftmost(),
            _ => self,
        }
    }
}

impl Range<'_> {
    pub fn span(&self) -> Span {
        self.first.span.to(self.last.unwrap_or(self.first).span)
    }
}
