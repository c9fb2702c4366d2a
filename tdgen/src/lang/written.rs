//! How records were written: their statements, and the arguments of their classes. It takes a loader that keeps them.

use super::source::Span;
use super::store::{Kind, RecordId, Store};
use super::syntax::{Token, TokenKind};
use super::{Location, Record, Records, Value};

/// A statement that is in no other.
pub struct Statement<'a> {
    store: &'a Store,
    tokens: &'a [Token],
}

const KEYWORDS: [&str; 12] =
    ["assert", "class", "def", "defm", "defset", "deftype", "defvar", "dump", "foreach", "if", "let", "multiclass"];

impl Records {
    /// In the order of evaluation.
    pub(crate) fn statements(&self) -> Vec<Statement<'_>> {
        let (mut statements, mut start, mut depth) = (Vec::new(), 0, 0);
        for (index, token) in self.tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Fixed(b'{') => depth += 1,
                TokenKind::Fixed(b'}') => depth -= 1,
                _ => {}
            }
            // Braces also enclose bits, and `else` goes on with an `if`, so the next word decides.
            let next = self.tokens.get(index + 1).map(|next| self.store.sources.text(next.span));
            if depth == 0
                && matches!(token.kind, TokenKind::Fixed(b';' | b'}'))
                && next.is_none_or(|next| KEYWORDS.contains(&next))
            {
                statements.push(Statement { store: &self.store, tokens: &self.tokens[start..=index] });
                start = index + 1;
            }
        }
        statements
    }

    /// How many template arguments a class takes, if there is such a class.
    pub(crate) fn parameter_count(&self, class: &str) -> Option<usize> {
        self.store.class_named(class).map(|class| self.store[class].parameters().len())
    }
}

impl<'a> Statement<'a> {
    pub fn location(&self) -> Location {
        self.tokens[0].span.location()
    }

    /// Its tokens, and so no comments or layout.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let store = self.store;
        self.tokens.iter().map(move |token| store.sources.text(token.span))
    }

    /// The offset of each token, among which is the [`Record::anchor`] of each def that it makes.
    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        self.tokens.iter().map(|token| token.span.start)
    }

    /// The classes, multiclasses, types and global variables that it defines.
    pub fn definitions(&self) -> Vec<&'a str> {
        let words: Vec<&str> = self.words().collect();
        let name = |(index, pair): (usize, &[&'a str])| match pair[0] {
            "class" | "multiclass" | "deftype" => Some(pair[1]),
            "defvar" if index == 0 => Some(pair[1]),
            "defset" => words[index..].windows(2).find(|pair| pair[1] == "=").map(|pair| pair[0]),
            _ => None,
        };
        words.windows(2).enumerate().filter_map(name).collect()
    }

    /// Its text with the comments above it and after it, unless an `include` or a `#` directive cuts through it.
    pub fn text(&self) -> Option<&'a str> {
        let file = self.store.sources.file_at(self.tokens[0].span.start);
        let range = |span: Span| Some((span.start.checked_sub(file.base)? as usize, (span.end - file.base) as usize));
        let (start, mut end) = range(self.tokens[0].span)?;
        for token in &self.tokens[1..] {
            let (next, after) = range(token.span)?;
            let is_cut = |line: &str| line.trim_start().starts_with('#') || line.trim_start().starts_with("include");
            if file.text.get(end..next)?.lines().any(is_cut) {
                return None;
            }
            end = after;
        }
        let has_no_code = |line: &&str| matches!(line.trim_start().as_bytes(), [] | [b'/', b'/', ..]);
        let above = file.text[..start].split_inclusive('\n').rev().take_while(has_no_code).map(str::len).sum::<usize>();
        let after = file.text[end..].lines().next().filter(has_no_code).map_or(0, str::len);
        Some(file.text[start - above..end + after].trim())
    }
}

/// One of the classes of a def.
#[derive(Clone, Copy)]
pub struct Superclass<'a> {
    def: Record<'a>,
    class: RecordId,
}

impl<'a> Record<'a> {
    /// The offset of a token in the statement that made it.
    pub(crate) fn anchor(self) -> u32 {
        self.store.outermost(self.location()).start
    }

    pub(crate) fn parents(self) -> impl Iterator<Item = Superclass<'a>> {
        self.store[self.id].parents.iter().map(move |&class| Superclass { def: self, class })
    }

    pub(crate) fn field_type(self, field: &str) -> String {
        self.field(field).map_or(String::new(), |field| self.store.type_text(field.ty))
    }
}

impl<'a> Superclass<'a> {
    pub fn name(self) -> &'a str {
        self.def.store.name(self.class)
    }

    pub fn parameter_count(self) -> usize {
        self.def.store[self.class].parameters().len()
    }

    pub fn parents(self) -> impl Iterator<Item = Superclass<'a>> {
        self.def.store[self.class].parents.iter().map(move |&class| Superclass { class, ..self })
    }

    /// Those that it was given, some of them by name.
    pub fn arguments(self) -> impl Iterator<Item = (Option<&'a str>, Value<'a>)> {
        let store = self.def.store;
        let given = store[self.def.id].arguments.iter().find(|(class, _)| *class == self.class);
        given.into_iter().flat_map(|&(_, list)| store.values.parts(list)).map(move |&argument| {
            match store.values.kind(argument) {
                Kind::NamedArgument(index) => {
                    let name = store[self.class].parameters()[index as usize].name;
                    (Some(&store.symbols[name]), Value::new(store, store.values.parts(argument)[0]))
                }
                _ => (None, Value::new(store, argument)),
            }
        })
    }

    /// Nothing if it lacks the field, and otherwise whether the def has the value that this class gave it.
    pub fn gave(self, field: &str) -> Option<bool> {
        let own = self.def.field(field)?;
        self.def.store[self.class].field(own.name).map(|inherited| inherited.span == own.span)
    }
}
