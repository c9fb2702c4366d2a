//! The result of evaluation, and queries on it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::source::Span;
use super::store::{Field, RecordId, RecordKind, Store, ValueId};
use super::syntax::Token;
use super::{Folder, FromValue, Location, Position, Value, output, report};
use crate::{Diagnostic, Error};

/// Every record that a `.td` file and its includes define.
#[derive(Clone)]
pub struct Records {
    pub(super) store: Store,
    pub(super) warnings: Vec<Diagnostic>,
    /// Empty unless the loader was asked to keep them.
    pub(super) tokens: Vec<Token>,
    pub(super) tested_macros: FxHashSet<String>,
}

impl Records {
    /// Every def, in the order of definition.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> {
        self.store.def_order.iter().map(|&id| Record { store: &self.store, id })
    }

    /// The defs that derive from `class`, in the order of definition. There are none if there is no such class.
    pub fn derived_from<'a>(&'a self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let class = self.store.class_named(class);
        self.defs().filter(move |def| class.is_some_and(|class| self.store.derives_from(def.id, class)))
    }

    /// The def of this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        Some(Record { store: &self.store, id: *self.store.defs.get(&self.store.symbols.find(name)?)? })
    }

    /// Whether a class of this name is defined.
    pub fn has_class(&self, name: &str) -> bool {
        self.store.class_named(name).is_some()
    }

    /// Every file that was read, the root first: what a build script should watch.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.texts().map(|(path, _)| path)
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.store.sources.files().iter().filter(|file| file.on_disk).map(|file| (&*file.path, &**file.text))
    }

    /// The files that `include` read.
    pub fn included_files(&self) -> impl Iterator<Item = &Path> {
        self.store.sources.files()[1..].iter().filter(|file| file.on_disk).map(|file| file.path.as_path())
    }

    /// For each included file: where it was found, and the name that it was asked for by.
    pub(crate) fn includes(&self) -> impl Iterator<Item = (&Folder, &str)> {
        let inclusions = self.store.sources.files().iter().filter_map(|file| file.inclusion.as_ref());
        inclusions.map(|inclusion| (&inclusion.folder, inclusion.name.as_str()))
    }

    /// Whether an `#ifdef` or `#ifndef` asked about this macro.
    pub(crate) fn has_tested(&self, name: &str) -> bool {
        self.tested_macros.contains(name)
    }

    /// The rendered warnings and `dump` output, if there is any.
    pub fn warnings(&self) -> Option<String> {
        self.rendered_warnings().map(|warnings| warnings.to_string())
    }

    pub(crate) fn rendered_warnings(&self) -> Option<Error> {
        (!self.warnings.is_empty()).then(|| report::render(&self.store, &self.warnings))
    }

    /// Renders diagnostics, with their source lines.
    pub fn report(&self, diagnostics: Vec<Diagnostic>) -> Error {
        report::render(&self.store, &diagnostics)
    }

    /// The file, line and column where `location` starts.
    pub fn position(&self, location: Location) -> Position {
        self.store.sources.position(location.span.start)
    }

    /// As [`Records::position`], but for something in a multiclass, where the outermost `defm` is.
    pub fn outermost_position(&self, location: Location) -> Position {
        self.store.sources.position(self.store.outermost(location).start)
    }

    /// Writes all classes and defs as `llvm-tblgen --print-records` does.
    pub fn write_text(&self, out: impl io::Write) -> io::Result<()> {
        output::write_text(&self.store, out)
    }

    /// Writes all defs as `llvm-tblgen --dump-json` does.
    pub fn write_json(&self, out: impl io::Write) -> io::Result<()> {
        output::write_json(&self.store, out)
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.defs()).finish()
    }
}

/// A def. It displays as its name.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) store: &'a Store,
    pub(super) id: RecordId,
}

impl<'a> Record<'a> {
    /// The name. That of an anonymous def is `anonymous_` and a number.
    pub fn name(self) -> &'a str {
        self.store.name(self.id)
    }

    /// Whether it came from `def :` or from a `Class<...>` value.
    pub fn is_anonymous(self) -> bool {
        self.store[self.id].kind.is_anonymous()
    }

    /// Whether it came from a `Class<...>` value.
    pub(crate) fn is_value(self) -> bool {
        self.store[self.id].kind == RecordKind::Value
    }

    /// Whether its name stays when other defs come and go, unlike those that `defm :` gives.
    pub(crate) fn has_own_name(self) -> bool {
        !self.is_anonymous() && !self.name().contains("anonymous_")
    }

    /// The names in the chain of includes that led to its statement, the innermost first.
    pub(crate) fn included_through(self) -> impl Iterator<Item = &'a str> {
        let inclusion = |offset| self.store.sources.file_at(offset).inclusion.as_ref();
        std::iter::successors(inclusion(self.anchor()), move |inner| inclusion(inner.at)).map(|each| each.name.as_str())
    }

    pub(crate) fn value(self, field: &str) -> Option<Value<'a>> {
        self.field(field).map(|field| Value::new(self.store, field.value))
    }

    /// Whether it derives from `class`, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.store.class_named(class).is_some_and(|class| self.store.derives_from(self.id, class))
    }

    /// The names of all its classes, each after that class's own superclasses.
    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.store.ancestors(self.id).map(|class| self.store.name(class))
    }

    /// Where it is defined.
    pub fn location(self) -> Location {
        self.store[self.id].location
    }

    /// Where `field` was last set, or if there is no such field, where the def is.
    pub fn field_location(self, field: &str) -> Location {
        self.field(field).map_or(self.location(), |field| Location { span: field.span, ..self.location() })
    }

    /// The one place between the start of the def and the next `;` that spells `word`, or else where the def is.
    pub(crate) fn word_location(self, word: &str) -> Location {
        let location = self.location();
        let file = self.store.sources.file_at(location.span.start);
        let rest = &file.text[(location.span.start - file.base) as usize..];
        let mut in_string = false;
        let end = rest.find(|next| {
            in_string ^= next == '"';
            next == ';' && !in_string
        });
        let statement = &rest[..end.unwrap_or(rest.len())];
        let goes_on = |at: usize| statement[at..].starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
        let mut places = statement.match_indices(word).map(|(at, _)| at).filter(|at| !goes_on(at + word.len()));
        let (Some(at), None) = (places.next(), places.next()) else { return location };
        let start = location.span.start + at as u32;
        Location { span: Span { start, end: start + word.len() as u32 }, ..location }
    }

    /// The names and values of its fields, in the order of declaration.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let store = self.store;
        store[self.id].fields.iter().map(|field| (&store.symbols[field.name], Value::new(store, field.value)))
    }

    pub(super) fn field(self, name: &str) -> Option<&'a Field> {
        self.store[self.id].field(self.store.symbols.find(name)?)
    }

    /// Reads a field as a `T`. The error points into the `.td` file.
    pub fn get<T: FromValue<'a>>(self, field: &str) -> Result<T, Diagnostic> {
        let Some(&Field { value, span, .. }) = self.field(field) else {
            let missing = Diagnostic::error(format!("`{self}` has no field `{field}`")).label(self.location(), "");
            return Err(missing.suggest(field, self.store.field_names(self.id)));
        };
        T::from_value(Value::new(self.store, value)).map_err(|mismatch| {
            Diagnostic::error(format!("field `{field}` of `{self}`: {mismatch}"))
                .label(self.location(), "")
                .label(span.location(), if value == ValueId::UNSET { "left unset here" } else { "set here" })
        })
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.store, other.store) && self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
