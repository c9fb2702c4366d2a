//! No two things that a reader must tell apart share a number, a name or a byte.

use std::ops::RangeInclusive;

use heck::ToShoutySnakeCase;
use rustc_hash::FxHashMap;

use super::model::{DistinctRow, Enumerator, Expression, Format, Group, Key, Model, Type, Wire};
use crate::Diagnostic;
use crate::lang::Record;
use crate::model::error_at;

/// A record's hold on something, such as "the number 7", in some versions.
struct Claim<'r> {
    what: String,
    by: Record<'r>,
    versions: RangeInclusive<u8>,
}

fn claim(by: Record<'_>, what: String) -> Claim<'_> {
    Claim { what, by, versions: 0..=u8::MAX }
}

fn overlap<T: Ord>(one: &RangeInclusive<T>, other: &RangeInclusive<T>) -> bool {
    one.start() <= other.end() && other.start() <= one.end()
}

pub fn check<'r>(model: &Model<'r>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for format in &model.formats {
        for group in format.root.with_inner() {
            let name = |key: &Key<'_>| format!("the name \"{}\" in `{}`", key.name, group.record);
            let names =
                group.keys.iter().map(|key| Claim { what: name(key), by: key.record, versions: key.versions.clone() });
            clashes(names.collect(), &mut errors);
            hidden_offsets(format, group, &mut errors);
            enumerators_fit(format, group, &model.enumerators, &mut errors);
        }
        if let Wire::ByteStream { padding } = format.wire {
            key_numbers(format, padding, &mut errors);
        }
    }
    let in_rust =
        |record: Record<'r>| claim(record, format!("the name `{}` in Rust", record.name().to_shouty_snake_case()));
    let mut claims = Vec::from_iter(model.formats.iter().map(|format| in_rust(format.record)));
    for &Enumerator { record, of, name, label, number } in &model.enumerators {
        claims.push(claim(record, format!("the name \"{name}\" in `{of}`")));
        claims.push(claim(record, format!("the label \"{label}\" in `{of}`")));
        claims.extend(number.map(|number| claim(record, format!("the number {number} in `{of}`"))));
        let bits = of.get::<u32>("Bytes").unwrap_or(8).saturating_mul(8);
        if number.is_some_and(|number| number.unbounded_shr(bits) != 0) {
            errors.push(error_at(record, format!("this number does not fit the {bits} bits of `{of}`")));
        }
    }
    for DistinctRow { record, table, values } in &model.distinct {
        claims.extend(values.iter().map(|(field, value)| claim(*record, format!("{value} in `{field}` of `{table}`"))));
    }
    clashes(claims, &mut errors);
    errors
}

fn clashes(claims: Vec<Claim>, errors: &mut Vec<Diagnostic>) {
    let mut seen = FxHashMap::<&str, Vec<&Claim>>::default();
    for later in &claims {
        let alike = seen.entry(&later.what).or_default();
        errors.extend(alike.iter().find(|earlier| overlap(&earlier.versions, &later.versions)).map(|earlier| {
            Diagnostic::error(format!("{} is taken twice", later.what))
                .label(later.by.location(), "here")
                .label(earlier.by.location(), "and here")
        }));
        alike.push(later);
    }
}

/// A stream does not say which code object version it is for, so its numbers hold for all of them.
fn key_numbers(format: &Format, padding: u8, errors: &mut Vec<Diagnostic>) {
    let number = |by, number: u8| claim(by, format!("the key number {number} in `{}`", format.record));
    let mut claims = vec![number(format.record, padding)];
    for key in format.root.with_inner().into_iter().flat_map(|group| &group.keys) {
        if key.number.is_none() || key.end_number.is_some() != matches!(key.ty, Type::Groups(_)) {
            let message = "a key in a byte stream needs a `Number`, and an `EndNumber` if and only if it holds a group";
            errors.push(error_at(key.record, message));
        }
        claims.extend(key.number.into_iter().chain(key.end_number).map(|each| number(key.record, each)));
    }
    clashes(claims, errors);
}

fn hidden_offsets(format: &Format, group: &Group, errors: &mut Vec<Diagnostic>) {
    for (index, later) in group.hidden.iter().enumerate() {
        let (offset, size) = (later.offset, later.size);
        if offset % size != 0 {
            errors.push(error_at(later.record, format!("offset {offset} is not aligned for {size} bytes")));
        }
        if let Some(most) = format.most_hidden_bytes.filter(|&most| offset.saturating_add(size) > most) {
            let message = format!("{size} bytes at offset {offset} lie past the {most} bytes of hidden arguments");
            errors.push(error_at(later.record, message));
        }
        let earlier = group.hidden[..index]
            .iter()
            .find(|earlier| offset - earlier.offset < earlier.size && overlap(&earlier.versions, &later.versions));
        errors.extend(earlier.map(|earlier| {
            Diagnostic::error(format!("two hidden arguments hold the byte at offset {offset}"))
                .label(later.record.location(), format!("{size} bytes at {offset}"))
                .label(earlier.record.location(), format!("{} bytes at {}", earlier.size, earlier.offset))
        }));
    }
}

/// An enumerator that a value can come to must be one that its key can hold.
fn enumerators_fit(format: &Format, group: &Group, enumerators: &[Enumerator], errors: &mut Vec<Diagnostic>) {
    let own = group.keys.iter().map(|key| (key.record, key, &key.value));
    let hidden = group
        .hidden
        .iter()
        .flat_map(|hidden| hidden.values.iter().map(|(key, value)| (hidden.record, &group.keys[*key], value)));
    for (user, key, value) in own.chain(hidden) {
        let results = results(value);
        for enumerator in enumerators.iter().filter(|enumerator| results.contains(&enumerator.record)) {
            let problem = match key.ty {
                Type::Enumeration(of, _) if of == enumerator.of => match (&format.wire, enumerator.number) {
                    (Wire::ByteStream { .. }, None) => "which has no number",
                    _ => continue,
                },
                _ => "which is of another type",
            };
            errors.push(error_at(user, format!("\"{}\" cannot hold `{}`, {problem}", key.name, enumerator.record)));
        }
    }
}

fn results<'r>(value: &Expression<'r>) -> Vec<Record<'r>> {
    match value {
        Expression::Enumerator(record, _) => vec![*record],
        Expression::Apply("first", operands) => operands.iter().flat_map(results).collect(),
        Expression::Apply("when", operands) => operands.iter().skip(1).flat_map(results).collect(),
        Expression::Apply("lookup", operands) => operands.iter().skip(2).step_by(2).flat_map(results).collect(),
        _ => Vec::new(),
    }
}
