//! Follows `include` and the `#` directives, to give one stream of tokens.

use std::io::{self, Read};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Directive, Lexeme, Lexer};
use super::token::{INCLUDE, Token, TokenKind};
use super::{Syntax, error};
use crate::lang::limits::{INCLUDE_DEPTH, INCLUDES, Limit, SOURCE_BYTES};
use crate::lang::source::{File, Inclusion, Sources, Span};
use crate::lang::symbol::Symbols;
use crate::lang::{Folder, Unsaved};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// An `#ifdef` or `#ifndef` that awaits its `#endif`.
struct Conditional {
    span: Span,
    taken: bool,
    /// Whether the lines around it are read.
    reachable: bool,
    after_else: bool,
}

struct OpenFile {
    lexer: Lexer,
    conditionals: Vec<Conditional>,
}

impl OpenFile {
    fn new(file: &File) -> Self {
        Self { lexer: Lexer::new(file), conditionals: Vec::new() }
    }

    fn reading(&self) -> bool {
        self.conditionals.last().is_none_or(|last| last.reachable && last.taken)
    }
}

pub struct Preprocessor<'a> {
    current: OpenFile,
    includers: Vec<OpenFile>,
    folders: &'a [Folder],
    unsaved: &'a Unsaved,
    macros: FxHashSet<String>,
    /// The name in each `include`, and the base of its file.
    pub links: Vec<(Span, u32)>,
    /// The macros that a conditional has asked about.
    pub tested: FxHashSet<String>,
    /// The base of the file that each include name has led to.
    found: FxHashMap<String, u32>,
    /// For a directive that has excluded lines, the one that ended them. A guarded file is then passed over only once.
    skips: FxHashMap<Span, Span>,
    bytes: usize,
}

/// Reads text, but no more than it takes to see that there is too much.
pub fn read_source(reader: impl Read, size_hint: u64) -> io::Result<String> {
    let most = SOURCE_BYTES.most as u64;
    let mut bytes = Vec::with_capacity(size_hint.min(most) as usize);
    if reader.take(most + 1).read_to_end(&mut bytes)? > SOURCE_BYTES.most {
        return Err(io::Error::other(SOURCE_BYTES.exceeded().message));
    }
    if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    String::from_utf8(bytes).map_err(|invalid| {
        let breaks = memchr::memchr_iter(b'\n', &invalid.as_bytes()[..invalid.utf8_error().valid_up_to()]);
        io::Error::other(format!("line {} is not valid UTF-8", breaks.count() + 1))
    })
}

pub fn read_file(path: &Path) -> io::Result<String> {
    let file = std::fs::File::open(path)?;
    read_source(&file, file.metadata()?.len())
}

impl<'a> Preprocessor<'a> {
    pub fn new(root: &File, folders: &'a [Folder], unsaved: &'a Unsaved, macros: &[String]) -> Self {
        Self {
            current: OpenFile::new(root),
            includers: Vec::new(),
            folders,
            unsaved,
            links: Vec::new(),
            tested: FxHashSet::default(),
            macros: macros.iter().cloned().collect(),
            found: FxHashMap::default(),
            skips: FxHashMap::default(),
            bytes: root.text.len(),
        }
    }

    #[inline]
    pub fn next(&mut self, sources: &mut Sources, symbols: &mut Symbols) -> Syntax<Option<Token>> {
        loop {
            match self.current.lexer.next(symbols)? {
                Lexeme::Token(Token { kind: TokenKind::Fixed(INCLUDE), span }) => {
                    self.include(span, sources, symbols)?
                }
                Lexeme::Token(token) => return Ok(Some(token)),
                Lexeme::Directive(directive, span) => self.follow(directive, span)?,
                Lexeme::End => {
                    if let Some(open) = self.current.conditionals.last() {
                        return Err(error("this conditional has no `#endif` in its file", open.span).into());
                    }
                    let Some(includer) = self.includers.pop() else { return Ok(None) };
                    self.current = includer;
                }
            }
        }
    }

    /// Goes on after an error.
    pub fn skip_fault(&mut self) {
        if self.current.lexer.rest().is_empty() {
            self.current.conditionals.clear();
        }
        self.current.lexer.skip_line();
    }

    /// Obeys a directive, and passes over the lines that it excludes.
    fn follow(&mut self, directive: Directive, span: Span) -> Syntax<()> {
        self.obey(directive, span)?;
        if self.current.reading() {
            return Ok(());
        }
        if let Some(&end) = self.skips.get(&span) {
            self.current.lexer.skip_to(end);
        }
        loop {
            match self.current.lexer.skip_to_directive()? {
                Lexeme::Directive(Directive::Define, _) => {}
                Lexeme::Directive(directive, end) => {
                    self.obey(directive, end)?;
                    if self.current.reading() {
                        self.skips.insert(span, end);
                        return Ok(());
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    fn obey(&mut self, directive: Directive, span: Span) -> Syntax<()> {
        let file = &mut self.current;
        let unmatched = |name| error(format!("`{name}` without `#ifdef` or `#ifndef`"), span);
        match directive {
            Directive::Define => {
                self.macros.insert(file.lexer.macro_name()?);
            }
            Directive::IfDef | Directive::IfNDef => {
                let name = file.lexer.macro_name()?;
                let taken = self.macros.contains(&name) == (directive == Directive::IfDef);
                self.tested.insert(name);
                file.conditionals.push(Conditional { span, taken, reachable: file.reading(), after_else: false });
            }
            Directive::Else => {
                let open = file.conditionals.last_mut().ok_or_else(|| unmatched("#else"))?;
                if open.after_else {
                    return Err(error("a second `#else`", span).label(open.span.location(), "the first").into());
                }
                *open = Conditional { span, taken: !open.taken, reachable: open.reachable, after_else: true };
            }
            Directive::EndIf => {
                file.conditionals.pop().ok_or_else(|| unmatched("#endif"))?;
            }
        }
        file.lexer.end_directive()
    }

    fn include(&mut self, keyword: Span, sources: &mut Sources, symbols: &mut Symbols) -> Syntax<()> {
        let Lexeme::Token(Token { kind: TokenKind::String(name), span }) = self.current.lexer.next(symbols)? else {
            return Err(error("expected a file name in quotes after `include`", keyword).into());
        };
        let name = &symbols[name];
        let file = match self.found.get(name) {
            Some(&base) => sources.file_at(base),
            None => {
                let file = self.find(name, span, sources)?;
                self.found.insert(name.to_owned(), file.base);
                file
            }
        };
        self.links.push((span, file.base));
        self.bytes += file.text.len();
        let exceeded = |limit: Limit| limit.exceeded().label(span.location(), "");
        if self.includers.len() == INCLUDE_DEPTH.most {
            if self.includers.iter().any(|open| open.lexer.base() == file.base) {
                let advice = "guard the file with `#ifndef`, `#define` and `#endif`, or remove an include";
                return Err(error(format!("`{name}` includes itself without end"), span).help(advice).into());
            }
            return Err(exceeded(INCLUDE_DEPTH).into());
        }
        for (limit, used) in [(INCLUDES, self.links.len()), (SOURCE_BYTES, self.bytes)] {
            if used > limit.most {
                return Err(exceeded(limit).into());
            }
        }
        self.includers.push(std::mem::replace(&mut self.current, OpenFile::new(file)));
        Ok(())
    }

    fn find<'s>(&self, name: &str, span: Span, sources: &'s mut Sources) -> Syntax<&'s File> {
        let Some(folder) = self.folders.iter().find(|folder| folder.has(name)) else {
            let mut places: Vec<String> = self.folders.iter().map(Folder::to_string).collect();
            places.dedup();
            let searched = format!("looked in {}", places.join(", then in "));
            let mut missing = error(format!("cannot find `{name}`"), span).note(searched);
            if let Some(dir) = sources.file_at(span.start).path.parent().filter(|dir| dir.join(name).is_file()) {
                missing = missing.help(format!("add `{}` to the include directories", dir.display()));
            }
            return Err(missing.into());
        };
        let path = folder.path(name);
        let text = self.unsaved.text_of(&path).filter(|_| folder.is_on_disk()).map_or_else(|| folder.read(name), Ok);
        let text = text.map_err(|why| error(format!("cannot read `{}`: {why}", path.display()), span))?;
        let inclusion = Inclusion { at: span.start, name: name.to_owned(), folder: folder.clone() };
        Ok(sources.add(path, text, folder.is_on_disk(), Some(inclusion)))
    }
}
