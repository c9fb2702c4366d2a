//! The tables as text, for review.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use super::model::{Expression, Group, Hidden, Key, Model, Type};

pub fn listings(model: &Model) -> Vec<(String, String)> {
    let mut listings: Vec<(String, String)> = Vec::new();
    let mut add = |table: String, line: String| match listings.iter_mut().find(|(name, _)| *name == table) {
        Some((_, text)) => text.extend(["\n", line.trim_end()]),
        None => listings.push((table, line.trim_end().into())),
    };
    for group in model.formats.iter().flat_map(|format| format.root.with_inner()) {
        group.keys.iter().for_each(|key| add(group.record.to_string(), key_line(key)));
        let mut hidden: Vec<&Hidden> = group.hidden.iter().collect();
        hidden.sort_by_key(|hidden| hidden.versions.start());
        hidden.iter().for_each(|hidden| add(format!("{}.hidden", group.record), hidden_line(hidden, group)));
    }
    for member in &model.enumerators {
        let number = member.number.map(|number| format!("{number} {}", member.label));
        add("Enumerators".into(), format!("{:16}{:28}{}", member.of, member.name, number.unwrap_or_default()));
    }
    listings
}

fn key_line(key: &Key) -> String {
    let numbers: Vec<String> = key.number.iter().chain(&key.end_number).map(u8::to_string).collect();
    let notes = [(key.given, "given"), (key.required, "required"), (key.on_hidden, "on hidden"), (true, key.word)];
    let notes: Vec<&str> = notes.iter().filter(|(holds, note)| *holds && !note.is_empty()).map(|note| note.1).collect();
    let (numbers, ty, versions) = (numbers.join(","), key.ty.to_string(), versions(&key.versions));
    format!("{numbers:5}{:30}{ty:24}{versions:7}{}", key.name, notes.join(", "))
}

fn hidden_line(hidden: &Hidden, group: &Group) -> String {
    let own = hidden.values.iter().filter(|(key, _)| !group.keys[*key].on_hidden);
    let values: Vec<String> = own.map(|(_, value)| value.to_string()).collect();
    let Hidden { offset, size, condition, .. } = hidden;
    let condition = match condition {
        Expression::Apply("all", tests) if tests.is_empty() => String::new(),
        _ => format!("\n{:16}if {condition}", ""),
    };
    format!("{offset:3} +{size} {:7}{}{condition}", versions(&hidden.versions), values.join(", "))
}

fn versions(versions: &RangeInclusive<u8>) -> String {
    match (*versions.start(), *versions.end()) {
        (0, u8::MAX) => String::new(),
        (0, last) => format!("..v{last}"),
        (first, u8::MAX) => format!("v{first}.."),
        (first, last) => format!("v{first}..v{last}"),
    }
}

impl Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Plain(name) => f.write_str(name),
            Type::Unsigned(bytes) => write!(f, "U{}", 8 * bytes),
            Type::Enumeration(of, bytes) => write!(f, "{of} (U{})", 8 * bytes),
            Type::Array(element, count) => write!(f, "{count} x {element}"),
            Type::Repeated(element) => write!(f, "{element}..."),
            Type::Groups(group) => write!(f, "{}...", group.record),
        }
    }
}

impl Display for Expression<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expression::Number(number) => write!(f, "{number}"),
            Expression::Text(text) => write!(f, "{text:?}"),
            Expression::Enumerator(record, _) => write!(f, "{record}"),
            Expression::Apply("first", operands) if operands.len() == 1 => operands[0].fmt(f),
            Expression::Apply(function, operands) => {
                write!(f, "({function}")?;
                operands.iter().try_for_each(|operand| write!(f, " {operand}"))?;
                f.write_str(")")
            }
        }
    }
}
