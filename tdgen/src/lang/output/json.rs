//! `--dump-json`, written a field at a time.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::parallel::{Pipe, drain_if_full, write_in_order};
use crate::lang::source::Span;
use crate::lang::store::{Int, Kind, RecordId, Step, Store, ValueId};

pub fn write_json(store: &Store, mut out: impl Write) -> io::Result<()> {
    let defs = &store.sorted_by_name(store.def_order.iter().copied());
    // The list of instances comes first.
    let members = Vec::from_iter([None].into_iter().chain(defs.iter().copied().map(Some)));
    write_in_order(&members, &mut out, || {
        let mut writer = Writer { store, out: String::new(), scratch: String::new(), memo: Memo::default() };
        move |member: &Option<RecordId>, text: &mut String, pipe: &Pipe| {
            std::mem::swap(text, &mut writer.out);
            match *member {
                Some(def) => writer.def(def, pipe)?,
                None => writer.heading(defs),
            }
            std::mem::swap(text, &mut writer.out);
            Ok(())
        }
    })?;
    out.write_all(b"}\n")
}

struct Writer<'a> {
    store: &'a Store,
    out: String,
    scratch: String,
    memo: Memo,
}

/// Text that recurs from def to def.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recurring {
    Value(ValueId),
    /// The names of a class's ancestors, and its own.
    Lineage(RecordId),
}

#[derive(Default)]
struct Memo {
    places: FxHashMap<Recurring, (u32, u32)>,
    text: String,
}

/// The memo starts afresh at this size, and so stays in the cache.
const MEMO_BYTES: usize = 1 << 18;

fn first_to_escape(text: &str) -> Option<usize> {
    let is_special = |byte: &u8| (*byte < b' ') | (*byte == b'"') | (*byte == b'\\');
    // Testing a whole chunk, with no early exit, compiles to a few vector instructions.
    let (chunks, _) = text.as_bytes().as_chunks::<16>();
    let plain =
        16 * chunks.iter().take_while(|chunk| !chunk.iter().fold(false, |any, byte| any | is_special(byte))).count();
    text.as_bytes()[plain..].iter().position(is_special).map(|at| plain + at)
}

pub fn write_string(out: &mut String, mut text: &str) {
    out.push('"');
    while let Some(at) = first_to_escape(text) {
        out.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            control @ ..b' ' => out.push_str(&format!("\\u{control:04x}")),
            quoted => out.extend(['\\', char::from(quoted)]),
        }
        text = &text[at + 1..];
    }
    out.push_str(text);
    out.push('"');
}

impl Writer<'_> {
    fn string(&mut self, text: &str) {
        write_string(&mut self.out, text);
    }

    /// Starts a member of an object, other than its first.
    fn key(&mut self, name: &str) {
        self.out.push(',');
        self.string(name);
        self.out.push(':');
    }

    fn sequence<T>(
        &mut self,
        ends: [char; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.out.push(ends[0]);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            write(self, item);
        }
        self.out.push(ends[1]);
    }

    fn array<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Self, T)) {
        self.sequence(['[', ']'], items, write);
    }

    /// Has `write` write `what`, unless it has done so lately.
    fn remembering(&mut self, what: Recurring, write: impl FnOnce(&mut Self)) {
        if let Some(&(start, end)) = self.memo.places.get(&what) {
            return self.out.push_str(&self.memo.text[start as usize..end as usize]);
        }
        let start = self.out.len();
        write(self);
        let (Memo { places, text }, written) = (&mut self.memo, &self.out[start..]);
        if text.len() + written.len() > MEMO_BYTES {
            places.clear();
            text.clear();
        } else {
            places.insert(what, (text.len() as u32, (text.len() + written.len()) as u32));
            text.push_str(written);
        }
    }

    fn lineage(&mut self, class: RecordId) {
        self.remembering(Recurring::Lineage(class), |this| {
            for &ancestor in &this.store[class].template().ancestors {
                this.string(this.store.name(ancestor));
                this.out.push(',');
            }
            this.string(this.store.name(class));
        });
    }

    fn names(&mut self, records: impl IntoIterator<Item = RecordId>) {
        self.array(records, |this, record| this.string(this.store.name(record)));
    }

    fn heading(&mut self, defs: &[RecordId]) {
        self.out.push_str("{\"!instanceof\":");
        self.instances_by_class(defs);
        self.out.push_str(",\"!tablegen_json_version\":1");
    }

    fn instances_by_class(&mut self, defs: &[RecordId]) {
        let store = self.store;
        let mut instances: FxHashMap<RecordId, Vec<RecordId>> = FxHashMap::default();
        for &def in defs {
            store.ancestors(def).for_each(|class| instances.entry(class).or_default().push(def));
        }
        self.sequence(['{', '}'], store.sorted_by_name(store.classes.values().copied()), |this, class| {
            this.string(store.name(class));
            this.out.push(':');
            this.names(instances.remove(&class).unwrap_or_default());
        });
    }

    fn def(&mut self, def: RecordId, out: &Pipe) -> io::Result<()> {
        let store = self.store;
        self.key(store.name(def));
        let data = &store[def];
        let anonymous = if data.kind.is_anonymous() { "true" } else { "false" };
        self.out.extend(["{\"!anonymous\":", anonymous, ",\"!fields\":"]);
        self.array(data.fields.iter().filter(|field| field.lenient), |this, field| {
            this.string(&store.symbols[field.name])
        });
        self.out.push_str(",\"!locs\":");
        let defms = store.trails.steps(data.location.trail).into_iter().filter_map(|step| match step {
            Step::Multiclass { span, listed: true, .. } => Some(span),
            _ => None,
        });
        self.array(std::iter::once(data.location.span).chain(defms), Self::place);
        self.out.push_str(",\"!name\":");
        self.string(store.name(def));
        self.out.push_str(",\"!superclasses\":");
        self.array(data.parents.iter().copied(), Self::lineage);
        for field in &data.fields {
            // A field's name is an identifier, with nothing to escape.
            self.out.extend([",\"", &store.symbols[field.name], "\":"]);
            self.value(field.value);
            drain_if_full(&mut self.out, out)?;
        }
        self.out.push('}');
        drain_if_full(&mut self.out, out)
    }

    fn place(&mut self, span: Span) {
        let file = self.store.sources.file_at(span.start);
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        self.scratch.clear();
        self.scratch.extend([&name, ":", itoa::Buffer::new().format(file.line(span.start))]);
        write_string(&mut self.out, &self.scratch);
    }

    fn value(&mut self, value: ValueId) {
        let store = self.store;
        let parts = store.values.parts(value);
        match store.values.kind(value) {
            Kind::Unset => self.out.push_str("null"),
            Kind::Bit(set) => self.out.push(if set { '1' } else { '0' }),
            Kind::Int(Int(number)) => self.out.push_str(itoa::Buffer::new().format(number)),
            Kind::String(text) | Kind::Code(text) => self.string(&store.symbols[text]),
            Kind::Bits | Kind::List if parts.is_empty() => self.out.push_str("[]"),
            kind => self.remembering(Recurring::Value(value), |this| this.compound(value, kind, parts)),
        }
    }

    fn compound(&mut self, value: ValueId, kind: Kind, parts: &[ValueId]) {
        if let Kind::Bits | Kind::List = kind {
            return self.array(parts.iter().copied(), Self::value);
        }
        self.description(kind, parts);
        self.out.push_str(",\"printable\":");
        self.scratch.clear();
        self.store.write_value(&mut self.scratch, value);
        write_string(&mut self.out, &self.scratch);
        self.out.push('}');
    }

    /// Opens the object that stands for a value that JSON has no form for.
    fn description(&mut self, kind: Kind, parts: &[ValueId]) {
        let store = self.store;
        match (kind, parts.first().map(|&part| store.values.kind(part))) {
            (Kind::Def(def), _) => {
                self.out.push_str("{\"def\":");
                self.string(store.name(def));
                self.out.push_str(",\"kind\":\"def\"");
            }
            (Kind::Variable(name), _) => {
                self.out.push_str("{\"kind\":\"var\",\"var\":");
                self.string(&store.symbols[name]);
            }
            (Kind::BitOf(index), Some(Kind::Variable(name))) => {
                self.out.extend(["{\"index\":", itoa::Buffer::new().format(index), ",\"kind\":\"varbit\",\"var\":"]);
                self.string(&store.symbols[name]);
            }
            (Kind::Dag, _) => {
                self.out.push_str("{\"args\":");
                self.array(parts[2..].chunks(2), |this, pair| this.array(pair.iter().copied(), Self::value));
                self.out.push_str(",\"kind\":\"dag\"");
                if parts[1] != ValueId::UNSET {
                    self.key("name");
                    self.value(parts[1]);
                }
                self.key("operator");
                self.value(parts[0]);
            }
            _ => self.out.push_str("{\"kind\":\"complex\""),
        }
    }
}
