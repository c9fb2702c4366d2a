//! Instruction templates and their qualifiers.

use tdgen_rules::template::{Blank, Piece};
use tdgen_rules::{Case, Span};

use super::patterns::{Matcher, names_in_scope};
use super::{Reader, Result, error_at, error_at_word, narrow};
use crate::lang::Record;

pub const MODIFIERS: [(&str, Blank); 3] =
    [("reg", Blank::Register), ("address", Blank::Address), ("space", Blank::Space)];

impl<'r> Reader<'r> {
    pub(super) fn read_qualifiers(&mut self) -> Result<()> {
        for record in self.records.derived_from("Qualifier") {
            self.target.qualifier_files.push(self.file_of(record));
            let (target, name) = (&mut self.target, record.get::<String>("Name")?);
            if target.qualifier_names.contains(&name) || target.qualifiers.len() > u8::MAX.into() {
                return Err(error_at(record, "qualifiers must have distinct names, and there can be at most 256"));
            }
            let cases: Vec<Record> = record.get("Cases")?;
            target.qualifiers.push(Span(target.cases.len() as u32, narrow(cases.len(), "cases")?));
            target.qualifier_names.push(name);
            for case in cases {
                let (test, features) = target.conditions.when(&case.get::<Vec<_>>("When")?)?;
                target.cases.push(Case(test, features, target.text.add(case.get::<&str>("Text")?.as_bytes())?));
            }
        }
        Ok(())
    }

    /// Encodes a rule's template as it is printed: indented, with a tab after each mnemonic.
    pub(super) fn template(&mut self, rule: Record<'r>, matcher: &Matcher) -> Result<Span> {
        let source: &str = rule.get("Template")?;
        if !source.bytes().all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)) {
            return Err(error_at(rule, "a template must be printable ASCII"));
        }
        let line = |line: &str| match line.starts_with(['{', '@', '.']) {
            true => format!("\t{line}"),
            false => format!("\t{}", line.replacen(' ', " \t", 1)),
        };
        let lines: Vec<String> = with_private_registers(source).lines().map(line).collect();
        let text = lines.join("\n") + if source.starts_with('{') { "\n" } else { ";\n" };

        let (mut encoded, mut rest) = (Vec::new(), text.as_str());
        while let Some((before, after)) = rest.split_once('$') {
            let length = match after.starts_with('{') {
                true => after.find('}').ok_or_else(|| error_at(rule, "a `${` in the template is not closed"))? + 1,
                false => after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len()),
            };
            let (blank, after) = rest[before.len()..].split_at(1 + length);
            let in_brackets = before.ends_with('[') && after.starts_with(']');
            let (blank, index) = self.blank(rule, matcher, blank, in_brackets)?;
            let index = u8::try_from(index).map_err(|_| error_at(rule, "a template can have at most 256 operands"))?;
            Piece::Text(before.as_bytes()).encode(&mut encoded);
            Piece::Blank(blank, index).encode(&mut encoded);
            rest = after;
        }
        Piece::Text(rest.as_bytes()).encode(&mut encoded);
        self.target.text.add(&encoded)
    }

    /// `written` is `$name`, `${name}` or `${name:modifier}`.
    fn blank(&self, rule: Record, matcher: &Matcher, written: &str, in_brackets: bool) -> Result<(Blank, usize)> {
        let at_blank = |message| error_at_word(rule, written, message);
        let text = written.strip_prefix("${").map_or(&written[1..], |braced| &braced[..braced.len() - 1]);
        let (name, modifier) = text.split_once(':').unwrap_or((text, ""));
        // An intrinsic's blanks are numbered by register, so only the checker can tell whether they exist.
        let by_register = rule.is_a("Intrinsic");
        let operand = match by_register {
            true => name.strip_prefix('a').and_then(|index| index.parse().ok()),
            false => matcher.names.iter().position(|known| known == name),
        };
        let result =
            name.strip_prefix('d').and_then(|index| if index.is_empty() { Some(0) } else { index.parse().ok() });
        let qualifier = self.target.qualifier_names.iter().position(|known| known == name);
        if let (Some(index), Some(&(_, blank))) = (operand, MODIFIERS.iter().find(|(name, _)| *name == modifier)) {
            return Ok((blank, index));
        }
        match (modifier, operand, result.filter(|&index| by_register || index < matcher.results), qualifier) {
            ("", Some(index), ..) => Ok((if in_brackets { Blank::Address } else { Blank::Operand }, index)),
            ("", _, Some(index), _) => Ok((Blank::Result, index)),
            ("", .., Some(index)) => Ok((Blank::Qualifier, index)),
            (_, None, None, None) => {
                let error = at_blank(format!("`${name}` in the template is no operand, result or qualifier"));
                let known = matcher.names.iter().chain(&self.target.qualifier_names);
                Err(error.note(names_in_scope(&matcher.names)).suggest(name, known.map(String::as_str)))
            }
            (_, Some(_), ..) => Err(at_blank(format!("`{modifier}` in the template is no way to print an operand"))
                .note(format!("the ways are `{}`", MODIFIERS.map(|(name, _)| name).join("`, `")))
                .suggest(modifier, MODIFIERS.map(|(name, _)| name))),
            _ => Err(at_blank(format!("`${name}` in the template is no operand, so it cannot have `:{modifier}`"))),
        }
    }
}

/// Starts the registers that a template declares with `%_`, as no symbol does, so that they hide none.
fn with_private_registers(template: &str) -> String {
    let declared = template.split(".reg ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0.split_once(' ')?.1));
    let names: Vec<&str> = declared.flat_map(|list| list.split(',')).map(str::trim).collect();
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"_.%$:".contains(c);
    let (mut renamed, mut is_in_blank) = (String::new(), false);
    for piece in template.split_inclusive(is_separator) {
        // A mnemonic is followed by a space, and a register is not.
        let word = piece.strip_suffix(is_separator).filter(|_| !piece.ends_with(' ')).unwrap_or(piece);
        if !is_in_blank && !word.starts_with('%') && names.contains(&word) {
            renamed.push_str("%_");
        }
        is_in_blank = piece.ends_with("${");
        renamed.push_str(piece);
    }
    renamed
}
