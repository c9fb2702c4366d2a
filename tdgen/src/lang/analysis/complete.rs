//! The names that can stand at a cursor.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, Word, outer_words};
use super::{Analysis, NamedKind};
use crate::lang::index::{Entity, Namespace};
use crate::lang::store::{Parameter, RecordId, RecordKind, TypeId};
use crate::lang::syntax::{KEYWORDS, Op};
use crate::model::MODIFIERS;

pub struct Candidate {
    pub name: String,
    pub kind: NamedKind,
    pub detail: String,
}

/// The template whose arguments the cursor is among.
pub struct Signature {
    pub head: String,
    pub parameters: Vec<String>,
    pub current: usize,
}

/// Candidates that start with what has been typed, in any case, and each once.
struct Found<'a> {
    analysis: &'a Analysis,
    prefix: &'a str,
    most: usize,
    names: FxHashSet<String>,
    list: Vec<Candidate>,
}

impl Analysis {
    fn cursor(&self, offset: u32) -> Option<Cursor<'_>> {
        let file = self.store().sources.file_at(offset);
        Cursor::new(&file.text[..(offset - file.base) as usize])
    }

    /// The likeliest come first.
    pub fn complete(&self, offset: u32, most: usize) -> Vec<Candidate> {
        let Some(cursor) = self.cursor(offset) else { return Vec::new() };
        let mut found =
            Found { analysis: self, prefix: cursor.prefix, most, names: FxHashSet::default(), list: Vec::new() };
        let (own, is_outer) = (cursor.own_words(), cursor.own_bracket().is_none());
        match own {
            _ if cursor.is_in_string => found.blanks(&cursor),
            _ if cursor.before.ends_with('$') => found.tags(own),
            _ if cursor.before.ends_with('!') => found.words(Op::NAMES.iter().copied(), NamedKind::Operator),
            [holder @ .., (b'.', _)] => found.fields(&self.holders(&cursor, holder)),
            [(b'L', _)] | [(b'L', _), .., (b',', _)] if is_outer => match cursor.record_head() {
                [] => found.fields(&self.templates(RecordKind::Class)),
                head => {
                    found.fields(&self.parents(head));
                    found.words(
                        cursor.declarations().filter(|(_, name)| !head.contains(&(b'a', name))).map(|(_, name)| name),
                        NamedKind::Field,
                    );
                }
            },
            [(b'C' | b'D', _), .., (b':' | b',', _)] if is_outer => found.templates(RecordKind::Class),
            [(b'M' | b'U', _), .., (mark @ (b':' | b','), _)] if is_outer => {
                found.templates(RecordKind::Multiclass);
                if *mark == b',' {
                    found.templates(RecordKind::Class);
                }
            }
            [] => {
                found.words(KEYWORDS.map(|(keyword, _)| keyword), NamedKind::Keyword);
                found.templates(RecordKind::Class);
            }
            _ => found.values(&cursor),
        }
        found.list
    }

    pub fn signature(&self, offset: u32) -> Option<Signature> {
        let cursor = self.cursor(offset)?;
        let mut own = cursor.brackets.iter().rev().take_while(|&&bracket| bracket >= cursor.statement);
        let (template, current) = own.find_map(|&bracket| self.arguments_at(&cursor, bracket))?;
        let parameters = self.store()[template].parameters().iter().map(|each| self.show_parameter(each)).collect();
        Some(Signature { head: self.show_head(template), parameters, current })
    }

    /// If a bracket starts the arguments of a template: that, and the index of the one that is being given.
    fn arguments_at(&self, cursor: &Cursor, bracket: usize) -> Option<(RecordId, usize)> {
        let ([.., (before, _), (b'a', name)], [(b'<', _), given @ ..]) = cursor.words.split_at(bracket) else {
            return None;
        };
        let is_multiclass = matches!(cursor.own_words().first(), Some((b'M' | b'U', _))) && b":,".contains(before);
        let multiclass =
            || self.templates(RecordKind::Multiclass).into_iter().find(|&id| self.store().name(id) == *name);
        let template = is_multiclass.then(multiclass).flatten().or(self.store().class_named(name));
        let given: Vec<Word> = outer_words(given).collect();
        let template = template.filter(|_| !b"CU".contains(before))?;
        let is_named = |name| move |parameter: &Parameter| &self.store().symbols[parameter.name] == name;
        let index = match given.rsplit(|word| word.0 == b',').next()? {
            [(b'a', name), (b'=', _), ..] => self.store()[template].parameters().iter().position(is_named(*name))?,
            _ => given.iter().filter(|word| word.0 == b',').count(),
        };
        Some((template, index))
    }

    fn templates(&self, kind: RecordKind) -> Vec<RecordId> {
        let records = (0..self.store().records.len() as u32).map(RecordId);
        records.filter(|&record| self.store()[record].kind == kind).collect()
    }

    fn parents(&self, head: &[Word]) -> Vec<RecordId> {
        let names = outer_words(head).skip_while(|word| word.0 != b':');
        names.filter_map(|(_, name)| self.store().class_named(name)).collect()
    }

    fn classes_of(&self, ty: TypeId) -> Vec<RecordId> {
        self.store().types.classes(ty).unwrap_or_default().to_vec()
    }

    /// The records whose fields the value at the end of `words` has.
    fn holders(&self, cursor: &Cursor, words: &[Word]) -> Vec<RecordId> {
        const LONGEST_CHAIN: usize = 64;
        let (store, words) = (self.store(), &words[words.len().saturating_sub(LONGEST_CHAIN)..]);
        let field_in = |holders: Vec<RecordId>, name| {
            let name = store.symbols.find(name)?;
            holders.into_iter().find_map(|holder| Some(self.classes_of(store[holder].field(name)?.ty)))
        };
        let found = match *words {
            [ref holder @ .., (b'.', _), (b'a', name)] => field_in(self.holders(cursor, holder), name),
            [.., (b'a', name)] => {
                let declared = cursor.declarations().rfind(|&(_, own)| own == name);
                let variable = || {
                    self.index.mentions.iter().rev().find_map(|&(span, entity)| match entity {
                        Entity::Variable(_, value) if self.written(span) == name => {
                            Some(self.classes_of(store.values.ty(value)))
                        }
                        _ => None,
                    })
                };
                (declared.and_then(|((_, ty), _)| Some(vec![store.class_named(ty)?])))
                    .or_else(|| field_in(self.parents(cursor.record_head()), name))
                    .or_else(|| Some(vec![self.records.def(name).filter(|_| declared.is_none())?.id]))
                    .or_else(variable)
            }
            // An instance, or a cast.
            [.., (b'>' | b')', _)] => (0..words.len()).rev().find_map(|start| match words[start..] {
                [(b'a', class), (b'<', _), ..] if outer_words(&words[start..]).count() == 3 => {
                    Some(vec![store.class_named(class)?])
                }
                [(b'!', _), (b'<', _), (b'a', class), ..] if outer_words(&words[start..]).count() == 5 => {
                    Some(vec![store.class_named(class)?])
                }
                _ => None,
            }),
            _ => None,
        };
        found.unwrap_or_default()
    }
}

impl Found<'_> {
    fn add(&mut self, name: &str, kind: NamedKind, detail: impl FnOnce() -> String) {
        let fits = name.get(..self.prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(self.prefix));
        if fits && self.list.len() < self.most && self.names.insert(name.into()) {
            self.list.push(Candidate { name: name.into(), kind, detail: detail() });
        }
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w str>, kind: NamedKind) {
        words.into_iter().for_each(|word| self.add(word, kind, String::new));
    }

    fn record(&mut self, record: RecordId) {
        let analysis = self.analysis;
        self.add(analysis.store().name(record), analysis.kind_of(Entity::Record(record)), || {
            analysis.show_head(record)
        });
    }

    /// The latest are the nearest to the user's own file.
    fn templates(&mut self, kind: RecordKind) {
        self.analysis.templates(kind).into_iter().rev().for_each(|template| self.record(template));
    }

    fn fields(&mut self, holders: &[RecordId]) {
        let (analysis, store) = (self.analysis, self.analysis.store());
        for field in holders.iter().flat_map(|&holder| &store[holder].fields) {
            self.add(&store.symbols[field.name], NamedKind::Field, || analysis.show_field(field));
        }
    }

    fn values(&mut self, cursor: &Cursor) {
        let (analysis, store) = (self.analysis, self.analysis.store());
        let arguments = cursor.own_bracket().and_then(|bracket| analysis.arguments_at(cursor, bracket));
        let parameters = arguments.map_or(&[][..], |(template, _)| store[template].parameters());
        for parameter in parameters.iter().filter(|_| matches!(cursor.words.last(), Some((b'<' | b',', _)))) {
            self.add(&store.symbols[parameter.name], NamedKind::Parameter, || analysis.show_parameter(parameter));
        }
        self.words(cursor.declarations().rev().map(|(_, name)| name), NamedKind::Variable);
        self.fields(&analysis.parents(cursor.record_head()));
        let wanted = arguments.and_then(|(_, index)| parameters.get(index)).map(|parameter| parameter.ty);
        let defs = || store.def_order.iter().rev().copied().filter(|&def| !store[def].kind.is_anonymous());
        let fits = |&def: &RecordId| wanted.is_some_and(|ty| store.is_subtype(store.values.ty(store[def].value), ty));
        defs().filter(fits).for_each(|def| self.record(def));
        let globals = analysis.index.declarations.keys().filter(|(namespace, _)| *namespace == Namespace::Scope(0));
        self.words(globals.map(|&(_, name)| &store.symbols[name]), NamedKind::Variable);
        self.templates(RecordKind::Class);
        defs().for_each(|def| self.record(def));
        self.words(KEYWORDS.map(|(keyword, _)| keyword), NamedKind::Keyword);
    }

    fn tags(&mut self, words: &[Word]) {
        self.words(words.iter().filter(|word| word.0 == b'$').map(|(_, tag)| &tag[1..]), NamedKind::Variable);
    }

    /// In a template of a target's rule.
    fn blanks(&mut self, cursor: &Cursor) {
        let records = &self.analysis.records;
        let blank = cursor.before.rsplit_once('$').map(|(_, blank)| blank).filter(|_| records.has_class("Qualifier"));
        match blank {
            Some(blank) if blank.starts_with('{') && blank.ends_with(':') && !blank.contains('}') => {
                self.words(MODIFIERS.map(|(name, _)| name), NamedKind::Keyword)
            }
            Some(start @ ("" | "{")) => {
                let own = cursor.own_words();
                self.tags(own);
                // An intrinsic has a list of results and then one of operands.
                let starts = (1..own.len()).filter(|&index| own[index].0 == b'[' && own[index - 1].0 == b',');
                let length = |start: usize| {
                    let inside = outer_words(&own[start + 1..]).take_while(|word| word.0 != b']');
                    inside.fold(0, |count: usize, word| count.max(1) + usize::from(word.0 == b','))
                };
                let has_pattern = own.iter().any(|word| word.0 == b'$');
                let lengths = Vec::from_iter(starts.filter(|_| !has_pattern).map(length));
                let [results, operands] = *lengths.first_chunk().unwrap_or(&[1, 0]);
                self.words((results == 1).then_some("d"), NamedKind::Variable);
                for (letter, count) in [('a', operands), ('d', if results > 1 { results } else { 0 })] {
                    (0..count)
                        .for_each(|index| self.add(&format!("{letter}{index}"), NamedKind::Variable, String::new));
                }
                let qualifiers = records.derived_from("Qualifier").filter(|_| !start.is_empty());
                self.words(qualifiers.flat_map(|qualifier| qualifier.get("Name")), NamedKind::Keyword);
            }
            _ => {}
        }
    }
}
