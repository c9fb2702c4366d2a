//! Records as the TableGen that would define them.

use std::fmt::{self, Write};

use crate::lang::{Record, Superclass, Value, is_plain_name};

/// Values can share their parts, so their text can be far longer than the files that made them.
const LONGEST: usize = 1 << 20;
const DEEPEST: usize = 100;

/// Each function fails on a value that no text gives.
pub struct Speller<'a> {
    /// A class that it refuses is spelt as its superclasses.
    pub is_usable: &'a dyn Fn(Superclass) -> bool,
    pub text: String,
}

impl Speller<'_> {
    /// `marker` is one more class, and makes it anonymous. `forced` are fields to set whatever the classes give them.
    /// A field that none of its classes has is declared if it `is_needed`.
    pub fn def(
        &mut self,
        def: Record,
        marker: Option<&str>,
        forced: &[&str],
        is_needed: impl Fn(&str) -> bool,
    ) -> fmt::Result {
        self.text += "def";
        if def.has_own_name() && marker.is_none() {
            write!(self.text, " {}", if is_plain_name(def.name()) { def.name().into() } else { quoted(def.name()) })?;
        }
        let classes = self.classes(def);
        for (index, &class) in classes.iter().enumerate() {
            self.text += if index == 0 { " : " } else { ", " };
            self.class(class, false, 0)?;
        }
        if let Some(marker) = marker {
            write!(self.text, "{}{marker}", if classes.is_empty() { " : " } else { ", " })?;
        }
        let mut has_body = false;
        for (field, value) in def.fields() {
            let head = match classes.iter().rev().find_map(|class| class.gave(field)) {
                Some(true) if !forced.contains(&field) => continue,
                Some(_) => "let".into(),
                None if is_needed(field) => def.field_type(field),
                None => continue,
            };
            write!(self.text, "{} {head} {field} = ", if has_body { "" } else { " {" })?;
            self.value(value, 0)?;
            self.text += ";";
            has_body = true;
        }
        self.text.write_str(if has_body { " }" } else { ";" })
    }

    fn classes<'r>(&self, def: Record<'r>) -> Vec<Superclass<'r>> {
        let (mut pending, mut classes): (Vec<Superclass>, Vec<Superclass>) = (def.parents().collect(), Vec::new());
        while let Some(class) = pending.pop() {
            if !(self.is_usable)(class) {
                pending.extend(class.parents());
            } else if classes.iter().all(|other| other.name() != class.name()) {
                classes.push(class);
            }
        }
        classes.reverse();
        classes
    }

    fn class(&mut self, class: Superclass, is_value: bool, depth: usize) -> fmt::Result {
        self.text += class.name();
        if !is_value && class.arguments().next().is_none() {
            return Ok(());
        }
        self.separated("<", class.arguments(), ">", |this, (name, value)| {
            name.map_or(Ok(()), |name| write!(this.text, "{name} = "))?;
            this.value(value, depth + 1)
        })
    }

    fn value(&mut self, value: Value, depth: usize) -> fmt::Result {
        if depth > DEEPEST || self.text.len() > LONGEST {
            return Err(fmt::Error);
        }
        match value {
            Value::Unset | Value::Int(_) => write!(self.text, "{value}"),
            Value::Bit(set) => write!(self.text, "{set}"),
            Value::String(text) => self.text.write_str(&quoted(text)),
            Value::Bits(bits) => self.separated("{", bits.iter().rev(), "}", |this, bit| this.value(bit, depth + 1)),
            Value::List(list) => self.separated("[", list.iter(), "]", |this, item| this.value(item, depth + 1)),
            Value::Dag(dag) => {
                self.text += "(";
                self.operand((dag.operator(), dag.operator_name()), depth)?;
                let open = if dag.args().len() == 0 { "" } else { " " };
                self.separated(open, dag.args(), ")", |this, operand| this.operand(operand, depth))
            }
            Value::Record(def) => match (def.has_own_name(), &self.classes(def)[..]) {
                (true, _) if is_plain_name(def.name()) => self.text.write_str(def.name()),
                (true, [class, ..]) => write!(self.text, "!cast<{}>({})", class.name(), quoted(def.name())),
                (false, &[class]) => self.class(class, true, depth),
                _ => Err(fmt::Error),
            },
            Value::Unresolved(_) => Err(fmt::Error),
        }
    }

    fn operand(&mut self, operand: (Value, Option<&str>), depth: usize) -> fmt::Result {
        match operand {
            (Value::Unset, Some(name)) => write!(self.text, "${name}"),
            (value, Some(name)) => self.value(value, depth + 1).and_then(|()| write!(self.text, ":${name}")),
            (value, None) => self.value(value, depth + 1),
        }
    }

    fn separated<T>(
        &mut self,
        open: &str,
        items: impl Iterator<Item = T>,
        close: &str,
        write: impl Fn(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.text += open;
        for (index, item) in items.enumerate() {
            self.text += if index == 0 { "" } else { ", " };
            write(self, item)?;
        }
        self.text.write_str(close)
    }
}

pub fn quoted(text: &str) -> String {
    let escapes = [("\\", r"\\"), ("\"", r#"\""#), ("\n", r"\n"), ("\t", r"\t")];
    format!("\"{}\"", escapes.into_iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped)))
}

/// A code literal has no escapes, so text that would end it is cut in two.
pub fn code(text: &str) -> String {
    format!("[{{{}}}]", text.replace("}]", "}}] # [{]"))
}
