//! Pairs the heads of blocks with their ends, whether a `}` or the end of a single statement.

use super::ast::{Block, Statement};
use super::{Syntax, error};
use crate::lang::limits::NESTING;
use crate::lang::source::Span;

pub struct Clause<'a> {
    pub kind: ClauseKind<'a>,
    pub keyword: Span,
    /// It ends in `{`.
    pub braced: bool,
}

pub enum ClauseKind<'a> {
    Simple(Statement<'a>),
    Head(Block<'a>),
    Else,
    End,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Let,
    Foreach,
    If,
    Else,
    Defset,
    Multiclass,
}

struct OpenBlock {
    kind: Kind,
    keyword: Span,
    braced: bool,
    empty: bool,
}

#[derive(Default)]
pub struct Blocks {
    open: Vec<OpenBlock>,
    /// The innermost block is an `if` whose first branch has ended.
    awaiting_else: bool,
}

impl Blocks {
    pub fn accept<'a>(&mut self, clause: Clause<'a>, out: &mut Vec<Statement<'a>>) -> Syntax<()> {
        let Clause { kind, keyword, braced } = clause;
        if !matches!(kind, ClauseKind::Else) {
            self.close_ifs(out);
        }
        match kind {
            ClauseKind::Simple(statement) => {
                match statement {
                    Statement::Class { .. } => self.forbid_in_templates("class", keyword)?,
                    Statement::Deftype { .. } => self.forbid_inside(&[Kind::Multiclass], "deftype", keyword)?,
                    _ => {}
                }
                out.push(statement);
                self.end_statement(out);
            }
            ClauseKind::Head(block) => {
                let kind = self.admit(&block, keyword)?;
                self.open.push(OpenBlock { kind, keyword, braced, empty: true });
                out.push(Statement::Open(block));
                if kind == Kind::Multiclass && !braced {
                    self.end_statement(out);
                }
            }
            ClauseKind::Else => match self.open.last_mut() {
                Some(block) if self.awaiting_else => {
                    self.awaiting_else = false;
                    *block = OpenBlock { kind: Kind::Else, keyword, braced, empty: true };
                    out.push(Statement::Else);
                }
                _ => return Err(error("`else` without `if`", keyword).into()),
            },
            ClauseKind::End => match self.open.last_mut() {
                None => return Err(error("this `}` closes nothing", keyword).into()),
                Some(OpenBlock { braced: false, .. }) => {
                    return Err(error("expected a statement, found `}`", keyword).into());
                }
                Some(OpenBlock { kind: Kind::Multiclass, empty: true, keyword, .. }) => {
                    return Err(error("a multiclass needs at least one statement", *keyword).into());
                }
                Some(block) => {
                    block.braced = false;
                    self.end_statement(out);
                }
            },
        }
        Ok(())
    }

    pub fn finish(&mut self, out: &mut Vec<Statement>) -> Syntax<()> {
        self.close_ifs(out);
        let innermost = self.open.pop();
        out.extend(innermost.iter().chain(&self.open).map(|_| Statement::Close));
        match innermost {
            None => Ok(()),
            Some(block) if block.braced => Err(error("this block has no closing `}`", block.keyword).into()),
            Some(block) => Err(error("the input ends before the body of this statement", block.keyword).into()),
        }
    }

    fn admit(&self, block: &Block, keyword: Span) -> Syntax<Kind> {
        if self.open.len() == NESTING.most {
            return Err(NESTING.exceeded().label(keyword.location(), "").into());
        }
        match block {
            Block::Let { .. } => Ok(Kind::Let),
            Block::Foreach { .. } => Ok(Kind::Foreach),
            Block::If(_) => Ok(Kind::If),
            Block::Defset { .. } => self.forbid_inside(&[Kind::Multiclass], "defset", keyword).map(|()| Kind::Defset),
            Block::Multiclass { .. } => self.forbid_in_templates("multiclass", keyword).map(|()| Kind::Multiclass),
        }
    }

    fn forbid_in_templates(&self, what: &str, keyword: Span) -> Syntax<()> {
        self.forbid_inside(&[Kind::Multiclass, Kind::Foreach, Kind::If, Kind::Else], what, keyword)
    }

    fn forbid_inside(&self, kinds: &[Kind], what: &str, keyword: Span) -> Syntax<()> {
        match self.open.iter().rfind(|block| kinds.contains(&block.kind)) {
            Some(block) => Err(error(format!("`{what}` is not allowed here"), keyword)
                .label(block.keyword.location(), "inside this block")
                .into()),
            None => Ok(()),
        }
    }

    /// Closes the blocks whose whole body was the statement that has just ended.
    fn end_statement(&mut self, out: &mut Vec<Statement>) {
        while let Some(block) = self.open.last_mut() {
            block.empty = false;
            self.awaiting_else = !block.braced && block.kind == Kind::If;
            if block.braced || self.awaiting_else {
                return;
            }
            self.open.pop();
            out.push(Statement::Close);
        }
    }

    fn close_ifs(&mut self, out: &mut Vec<Statement>) {
        while std::mem::take(&mut self.awaiting_else) {
            self.open.pop();
            out.push(Statement::Close);
            self.end_statement(out);
        }
    }
}
