//! `--dump-json`, written a field at a time.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::drain_if_full;
use crate::lang::source::Span;
use crate::lang::store::{Int, Kind, RecordId, Step, Store, ValueId};

pub fn write_json(store: &Store, mut out: impl Write) -> io::Result<()> {
    let defs = store.sorted_by_name(store.def_order.iter().copied());
    let mut writer = Writer { store, out: String::new(), scratch: String::new() };
    writer.out.push_str("{\"!instanceof\":");
    writer.instances_by_class(&defs);
    writer.out.push_str(",\"!tablegen_json_version\":1");
    for def in defs {
        writer.key(store.name(def));
        writer.def(def, &mut out)?;
    }
    writer.out.push_str("}\n");
    out.write_all(writer.out.as_bytes())
}

struct Writer<'a> {
    store: &'a Store,
    out: String,
    scratch: String,
}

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

    fn names(&mut self, records: impl IntoIterator<Item = RecordId>) {
        self.array(records, |this, record| this.string(this.store.name(record)));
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

    fn def(&mut self, def: RecordId, out: &mut impl Write) -> io::Result<()> {
        let store = self.store;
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
        self.names(store.ancestors(def));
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
            Kind::Bits | Kind::List => self.array(parts.iter().copied(), Self::value),
            kind => {
                self.description(kind, parts);
                self.out.push_str(",\"printable\":");
                self.scratch.clear();
                store.write_value(&mut self.scratch, value);
                write_string(&mut self.out, &self.scratch);
                self.out.push('}');
            }
        }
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
