//! Instruction templates and their qualifiers.

use tdgen_rules::template::Piece;
use tdgen_rules::{Action, Case, Span};

use super::blanks::Names;
use super::written::spell_features;
use super::{Reader, Result, error_at, located, narrow};
use crate::lang::Record;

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
                let when: Vec<Record> = case.get("When")?;
                let (test, features) = target.conditions.when(&when)?;
                target.case_features.push(spell_features(&when));
                target.cases.push(Case(test, features, target.text.add(case.get::<&str>("Text")?.as_bytes())?));
            }
        }
        Ok(())
    }

    /// Encodes a rule's template as it is printed: indented, with a tab after each mnemonic.
    pub(super) fn template(&mut self, rule: Record<'r>, names: &Names) -> Result<Span> {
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
            let (blank, indices) = names.resolve(rule, blank, in_brackets, &self.target.qualifier_names)?;
            for (count, index) in indices.enumerate() {
                let too_many = |_| error_at(rule, "a template can have at most 256 operands");
                Piece::Text(if count == 0 { before.as_bytes() } else { b", " }).encode(&mut encoded);
                Piece::Blank(blank, index.try_into().map_err(too_many)?).encode(&mut encoded);
            }
            rest = after;
        }
        Piece::Text(rest.as_bytes()).encode(&mut encoded);
        self.target.text.add(&encoded)
    }

    /// Encodes the templates of `NamedIntrinsic`s, which can be done only once it is known how types are held.
    pub(super) fn number_named_blanks(&mut self) {
        for index in 0..self.target.rules.len() {
            let rule = self.target.rules[index];
            let Some(&record) = self.named_intrinsics.get(&rule.origin.into()) else { continue };
            let names = Names::of_signature(record, &self.target, rule.pattern);
            match names.and_then(|names| self.template(record, &names)) {
                Ok(text) => self.target.rules[index].action = Action::Instruction(text),
                Err(error) => self.errors.push(located(error, record)),
            }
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
