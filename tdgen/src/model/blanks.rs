//! What the `$` blanks of a template stand for.

use std::ops::Range;

use tdgen_rules::template::Blank;
use tdgen_rules::{Pattern, Span};

use super::patterns::{Matcher, names_in_scope};
use super::{Result, Target, error_at, error_at_word};
use crate::lang::{Dag, Record};

pub const MODIFIERS: [(&str, Blank); 3] =
    [("reg", Blank::Register), ("address", Blank::Address), ("space", Blank::Space)];

/// A name, and the places of its registers among all operands or among all results.
type Named = (String, Range<usize>);

pub enum Names {
    /// `$a0` and `$d0` onwards, by register. Only the checker can tell whether they exist.
    Numbered {
        operands: Vec<String>,
    },
    Written {
        operands: Vec<Named>,
        results: Vec<Named>,
    },
}

impl Names {
    pub(super) fn of(rule: Record, matcher: &Matcher) -> Names {
        if rule.is_a("Intrinsic") {
            return Names::Numbered { operands: matcher.names.clone() };
        }
        let single = |(index, name): (usize, String)| (name, index..index + 1);
        let results = (0..matcher.results).map(|index| (index, format!("d{index}")));
        Names::Written {
            operands: matcher.names.iter().cloned().enumerate().map(single).collect(),
            results: results.chain((matcher.results > 0).then(|| (0, "d".into()))).map(single).collect(),
        }
    }

    /// Those of a `NamedIntrinsic`, whose results and operands are `pattern`.
    pub(super) fn of_signature(rule: Record, target: &Target, pattern: Span) -> Result<Names> {
        let (tables, mut nodes, mut seen) = (target.tables(), target.patterns[pattern.range()].iter(), Vec::new());
        let mut read = |field| {
            let mut named = Vec::<Named>::new();
            for ((_, name), &node) in rule.get::<Dag>(field)?.args().zip(nodes.by_ref()) {
                let (Some(name), Pattern::Result(set) | Pattern::Bind(set) | Pattern::Immediate(set, ..)) =
                    (name, node)
                else {
                    return Err(error_at(rule, "each result and operand needs a name, as in `i32:$count`"));
                };
                if seen.contains(&name) {
                    return Err(error_at(rule, format!("two results or operands are named `${name}`")));
                }
                seen.push(name);
                let members = target.universe.ends_of_classes().filter(|&ty| tables.holds(set, ty));
                let mut counts = members.map(|ty| target.count_registers(ty));
                let (start, count) = (named.last().map_or(0, |(_, places)| places.end), counts.next().unwrap_or(1));
                if counts.any(|other| other != count) {
                    let message = format!("the types of `${name}` are held in different numbers of registers");
                    return Err(error_at_word(rule, &format!("${name}"), message).help("give each number a record"));
                }
                named.push((name.to_owned(), start..start + count));
            }
            Ok(named)
        };
        let results = read("NamedResults")?;
        Ok(Names::Written { results, operands: read("NamedOperands")? })
    }

    /// The places of an operand, and those of a result, with this name.
    fn find(&self, name: &str) -> [Option<Range<usize>>; 2] {
        let numbered = |letter| name.strip_prefix(letter)?.parse::<u16>().ok().map(usize::from);
        match self {
            Names::Numbered { .. } => {
                [numbered('a'), numbered('d').or((name == "d").then_some(0))].map(|index| Some(index?..index? + 1))
            }
            Names::Written { operands, results } => [operands, results]
                .map(|named| named.iter().find(|(known, _)| known == name).map(|(_, places)| places.clone())),
        }
    }

    fn operands(&self) -> Vec<String> {
        match self {
            Names::Numbered { operands } => operands.clone(),
            Names::Written { operands, .. } => operands.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    /// `written` is `$name` or `${name}`. In braces, a register's `.number` and a `:modifier` may follow.
    pub(super) fn resolve(
        &self,
        rule: Record,
        written: &str,
        in_brackets: bool,
        qualifiers: &[String],
    ) -> Result<(Blank, Range<usize>)> {
        let at_blank = |message| error_at_word(rule, written, message);
        let text = written.strip_prefix("${").map_or(&written[1..], |braced| &braced[..braced.len() - 1]);
        let (name, modifier) = text.split_once(':').unwrap_or((text, ""));
        let qualifier = qualifiers.iter().position(|known| known == name);
        let (name, part) = name.split_once('.').map_or((name, None), |(name, part)| (name, Some(part)));
        let [operand, result] = self.find(name);
        let modified = MODIFIERS.iter().find(|(known, _)| *known == modifier).map(|&(_, blank)| blank);
        let (blank, mut places) = match (modifier, operand, result, qualifier) {
            ("", Some(places), ..) => (if in_brackets { Blank::Address } else { Blank::Operand }, places),
            ("", _, Some(places), _) => (Blank::Result, places),
            ("", .., Some(index)) => return Ok((Blank::Qualifier, index..index + 1)),
            (_, None, None, None) => {
                let (error, operands) = (
                    at_blank(format!("`${name}` in the template is no operand, result or qualifier")),
                    self.operands(),
                );
                let known = operands.iter().chain(qualifiers).map(String::as_str);
                return Err(error.note(names_in_scope(&operands)).suggest(name, known));
            }
            (_, Some(places), ..) => {
                let unknown = || {
                    at_blank(format!("`{modifier}` in the template is no way to print an operand"))
                        .note(format!("the ways are `{}`", MODIFIERS.map(|(name, _)| name).join("`, `")))
                        .suggest(modifier, MODIFIERS.map(|(name, _)| name))
                };
                (modified.ok_or_else(unknown)?, places)
            }
            _ => {
                return Err(at_blank(format!(
                    "`${name}` in the template is no operand, so it cannot have `:{modifier}`"
                )));
            }
        };
        let (Some(part), count) = (part, places.len()) else { return Ok((blank, places)) };
        let place = part.parse().ok().and_then(|part| places.nth(part));
        let missing = || at_blank(format!("`${name}` has no register {part}: it is held in {count}, counting from 0"));
        place.map(|place| (blank, place..place + 1)).ok_or_else(missing)
    }
}

impl Target {
    /// Shapes are not checked yet, so a type may be its own part. Such a count is never used.
    fn count_registers(&self, ty: tdgen_rules::Type) -> usize {
        const MOST_STEPS: usize = 1 << 12;
        let (tables, mut pending, mut count) = (self.tables(), vec![ty], 0);
        for _ in 0..MOST_STEPS {
            let Some(parts) = pending.pop().map(|ty| tables.parts(ty)) else { break };
            count += usize::from(parts.is_empty());
            pending.extend(parts);
        }
        count.max(1)
    }
}
