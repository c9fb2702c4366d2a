//! Builds the syntax tree from the rules that matched.

use bumpalo::Bump;

use super::Rule;
use super::ast::*;
use super::blocks::{Clause, ClauseKind};
use super::outline::Node;
use super::token::{Token, TokenKind};
use crate::lang::source::Span;
use crate::lang::symbol::Symbols;

pub struct Builder<'a, 'b> {
    pub arena: &'a Bump,
    pub tokens: &'b [Token],
    pub symbols: &'b mut Symbols,
}

impl<'a> Builder<'a, '_> {
    fn span(&self, node: &Node) -> Span {
        self.tokens[node.first].span.to(self.tokens[node.last].span)
    }

    fn letter(&self, token: usize) -> u8 {
        self.tokens[token].kind.letter()
    }

    fn name(&self, token: usize) -> Name {
        match self.tokens[token] {
            Token { kind: TokenKind::Name(symbol) | TokenKind::String(symbol) | TokenKind::Tag(symbol), span } => {
                Name { symbol, span }
            }
            _ => unreachable!("the grammar requires a name here"),
        }
    }

    fn number(&self, token: usize) -> i64 {
        let TokenKind::Int(number) = self.tokens[token].kind else { unreachable!("the grammar requires a number") };
        number
    }

    /// Builds each of the next `count` children.
    fn several<T>(&mut self, node: &mut Node, count: usize, build: impl Fn(&mut Self, Node) -> T) -> &'a [T] {
        self.arena.alloc_slice_fill_with(count, |_| build(self, node.child()))
    }

    fn all<T>(&mut self, node: Option<Node>, build: impl Fn(&mut Self, Node) -> T) -> &'a [T] {
        let Some(mut node) = node else { return &[] };
        let count = node.children;
        self.several(&mut node, count, build)
    }

    pub fn clause(&mut self, mut node: Node) -> Clause<'a> {
        let (keyword, after_keyword) = (self.tokens[node.first].span, node.first + 1);
        let braced = self.letter(node.last) == b'{';
        let kind = match node.rule {
            Rule::block_end => ClauseKind::End,
            Rule::else_head => ClauseKind::Else,
            Rule::let_head => ClauseKind::Head(Block::Let { bindings: self.all(Some(node), Self::binding), braced }),
            Rule::foreach_head => {
                let list = node.child();
                let braced_ranges = list.rule == Rule::braced_ranges;
                let ranges = match braced_ranges {
                    true => self.all(Some(list), Self::range),
                    false => std::slice::from_ref(self.arena.alloc(self.range(list))),
                };
                ClauseKind::Head(Block::Foreach { variable: self.name(after_keyword), ranges, braced_ranges })
            }
            Rule::if_head => ClauseKind::Head(Block::If(self.boxed_value(node.child()))),
            Rule::defset_head => {
                ClauseKind::Head(Block::Defset { ty: self.type_name(node.child()), name: self.name(node.last - 2) })
            }
            Rule::multiclass_head => ClauseKind::Head(Block::Multiclass {
                name: self.name(after_keyword),
                parameters: self.all(node.next_if(Rule::parameters), Self::declaration),
                parents: self.all(node.next(), Self::class_use),
            }),
            _ => ClauseKind::Simple(self.statement(node)),
        };
        Clause { kind, keyword, braced }
    }

    fn statement(&mut self, mut node: Node) -> Statement<'a> {
        match node.rule {
            Rule::def => Statement::Def {
                keyword: self.tokens[node.first].span,
                name: node.next_if(Rule::object_name).map(|name| self.boxed_value(name)),
                body: self.body(node),
            },
            Rule::class => Statement::Class {
                name: self.name(node.first + 1),
                parameters: self.all(node.next_if(Rule::parameters), Self::declaration),
                body: self.body(node),
            },
            Rule::defm => Statement::Defm {
                name: node.next_if(Rule::object_name).map(|name| self.boxed_value(name)),
                parents: self.all(node.next(), Self::class_use),
            },
            Rule::deftype => Statement::Deftype { name: self.name(node.first + 1), ty: self.type_name(node.child()) },
            Rule::defvar => Statement::Defvar(self.name(node.first + 1), self.boxed_value(node.child())),
            _ => Statement::Check(self.check(node)),
        }
    }

    fn body(&mut self, mut node: Node) -> Body<'a> {
        let parents = self.all(node.next_if(Rule::parents), Self::class_use);
        Body { parents, items: self.all(Some(node), Self::item) }
    }

    fn item(&mut self, mut node: Node) -> Item<'a> {
        match node.rule {
            Rule::declaration => Item::Field(self.declaration(node)),
            Rule::field_let => Item::Let(self.binding(Node { first: node.first + 1, ..node })),
            Rule::defvar => Item::Defvar(self.name(node.first + 1), self.boxed_value(node.child())),
            _ => Item::Check(self.check(node)),
        }
    }

    fn check(&mut self, mut node: Node) -> Check<'a> {
        let condition = (node.rule == Rule::assert).then(|| self.boxed_value(node.child()));
        Check { condition, message: self.boxed_value(node.child()) }
    }

    fn declaration(&mut self, mut node: Node) -> Declaration<'a> {
        let ty = node.child();
        Declaration {
            has_field_keyword: ty.first > node.first,
            name: self.name(ty.last + 1),
            ty: self.type_name(ty),
            value: node.next().map(|value| self.boxed_value(value)),
        }
    }

    fn binding(&mut self, mut node: Node) -> Binding<'a> {
        let bits = (node.children == 2).then(|| node.child());
        Binding {
            name: self.name(node.first),
            bits: self.all(bits, Self::range),
            value: self.boxed_value(node.child()),
        }
    }

    fn class_use(&mut self, node: Node) -> ClassUse<'a> {
        ClassUse { name: self.name(node.first), arguments: self.all(Some(node), Self::argument) }
    }

    fn argument(&mut self, mut node: Node) -> Argument<'a> {
        match node.rule {
            Rule::named_argument => Argument { name: Some(self.name(node.first)), value: self.value(node.child()) },
            _ => Argument { name: None, value: self.value(node) },
        }
    }

    fn type_name(&mut self, mut node: Node) -> &'a TypeName<'a> {
        let kind = match self.letter(node.first) {
            b'B' => TypeKind::Bit,
            b'I' => TypeKind::Int,
            b'S' => TypeKind::String,
            b'K' => TypeKind::Code,
            b'G' => TypeKind::Dag,
            b'W' => TypeKind::Bits(self.number(node.first + 2)),
            b'O' => TypeKind::List(self.type_name(node.child())),
            _ => TypeKind::Named(self.name(node.first).symbol),
        };
        self.arena.alloc(TypeName { kind, span: self.span(&node) })
    }

    fn range(&mut self, mut node: Node) -> Range<'a> {
        let first = node.child();
        let ends_in_number = first.last < node.last;
        let first = self.value(first);
        let last = node.next().map(|last| self.value(last)).or_else(|| {
            let span = self.tokens[node.last].span;
            ends_in_number.then(|| Expr { kind: ExprKind::Int(self.number(node.last).wrapping_neg()), span })
        });
        Range { first, last }
    }

    fn boxed_value(&mut self, node: Node) -> &'a Expr<'a> {
        self.arena.alloc(self.value(node))
    }

    fn value(&mut self, mut node: Node) -> Expr<'a> {
        let first = self.term(&mut node);
        if node.children == 0 {
            return first;
        }
        let mut terms = bumpalo::vec![in self.arena; first];
        let mut trailing = false;
        while let Some(paste) = node.next() {
            trailing = paste.first == paste.last;
            if !trailing {
                terms.push(self.term(&mut Node { first: paste.first + 1, ..paste }));
            }
        }
        Expr { kind: ExprKind::Paste { terms: terms.into_bump_slice(), trailing }, span: self.span(&node) }
    }

    /// The simple value at the start of `node`, with its suffixes.
    fn term(&mut self, node: &mut Node) -> Expr<'a> {
        let simple = self.simple(node);
        if node.children == 0 {
            return simple;
        }
        let mut suffixes = bumpalo::vec![in self.arena];
        let mut span = simple.span;
        while node.next_rule().is_some_and(|rule| rule != Rule::paste) {
            let suffix = node.child();
            span = span.to(self.span(&suffix));
            suffixes.push(match suffix.rule {
                Rule::field_access => Suffix::Field(self.name(suffix.last)),
                Rule::braced_ranges => Suffix::Bits(self.all(Some(suffix), Self::range)),
                _ => Suffix::Slice {
                    trailing_comma: self.letter(suffix.last - 1) == b',',
                    span: self.span(&suffix),
                    ranges: self.all(Some(suffix), Self::range),
                },
            });
        }
        if suffixes.is_empty() {
            return simple;
        }
        Expr { kind: ExprKind::Suffixed(self.arena.alloc(simple), suffixes.into_bump_slice()), span }
    }

    fn simple(&mut self, node: &mut Node) -> Expr<'a> {
        let Token { kind, span } = self.tokens[node.first];
        let following = (node.first < node.last).then(|| self.letter(node.first + 1));
        let kind = match kind {
            TokenKind::Name(symbol) if following != Some(b'<') => ExprKind::Name(symbol),
            TokenKind::Int(value) => ExprKind::Int(value),
            TokenKind::Binary { value, width } => ExprKind::Binary { value, width },
            TokenKind::String(_) if following == Some(b's') => return self.adjacent_strings(node.first),
            TokenKind::String(symbol) => ExprKind::String(symbol),
            TokenKind::Code(symbol) => ExprKind::Code(symbol),
            TokenKind::Fixed(b'?') => ExprKind::Unset,
            TokenKind::Fixed(digit @ (b'0' | b'1')) => ExprKind::Int(i64::from(digit - b'0')),
            _ => return self.compound(node.child()),
        };
        Expr { kind, span }
    }

    fn adjacent_strings(&mut self, first: usize) -> Expr<'a> {
        let (mut text, mut span) = (String::new(), self.tokens[first].span);
        for token in &self.tokens[first..] {
            let TokenKind::String(symbol) = token.kind else { break };
            text.push_str(&self.symbols[symbol]);
            span = span.to(token.span);
        }
        Expr { kind: ExprKind::String(self.symbols.intern(&text)), span }
    }

    fn compound(&mut self, mut node: Node) -> Expr<'a> {
        let span = self.span(&node);
        let kind = match self.tokens[node.first].kind {
            TokenKind::Name(_) => ExprKind::Instance(self.arena.alloc(self.class_use(node))),
            TokenKind::Operator(op) => {
                let ty = node.next_if(Rule::type_name).map(|ty| self.type_name(ty));
                ExprKind::Operation(self.arena.alloc(Operation { op, ty, operands: self.all(Some(node), Self::value) }))
            }
            TokenKind::Fixed(b'[') => {
                let count = node.children - usize::from(self.letter(node.last) == b'>');
                let elements = self.several(&mut node, count, Self::value);
                ExprKind::List(elements, node.next().map(|ty| self.type_name(ty)))
            }
            TokenKind::Fixed(b'{') => ExprKind::Bits(self.all(Some(node), Self::value)),
            _ => self.dag(node),
        };
        Expr { kind, span }
    }

    fn dag(&mut self, mut node: Node) -> ExprKind<'a> {
        let mut parts = bumpalo::collections::Vec::with_capacity_in(node.children, self.arena);
        while let Some(part) = node.next() {
            parts.push(match part.rule {
                Rule::lone_tag => {
                    let tag = self.name(part.first);
                    (Expr { kind: ExprKind::Unset, span: tag.span }, Some(tag.symbol))
                }
                _ => (self.value(part), node.next_if(Rule::tag_name).map(|tag| self.name(tag.first).symbol)),
            });
        }
        ExprKind::Dag(parts.into_bump_slice())
    }
}
