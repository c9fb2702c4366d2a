//! A counterexample in words: the types, the inputs by the rule's own names, and what each side gives.

use std::io;

use tdgen_rules::{Kind, Machine, Query, Traits, Type};

use super::instances::Instance;
use super::machine::{Lane, Value};
use super::obligation::Obligation;
use super::solver::Solver;
use super::terms::{Substitution, Term, WORD, ones};

pub struct Counterexample<'a, 's, 't> {
    pub obligation: &'a mut Obligation<'t>,
    pub solver: &'a mut Solver<'s>,
    pub model: Substitution,
}

impl Counterexample<'_, '_, '_> {
    /// A rule with no pattern has no `names`.
    pub fn describe(&mut self, instance: &Instance, names: &[String]) -> io::Result<String> {
        let target = self.obligation.machine.target;
        let mut traits = instance.root.traits;
        for (flag, variable) in self.obligation.machine.open_flags.clone() {
            if self.evaluate(variable)? != Some(1) {
                traits = traits.without(Traits(flag));
            }
        }
        let mut text = format!("counterexample for {}:", target.describe_query(Query { traits, ..instance.root }));
        for (index, input) in self.obligation.inputs.clone().into_iter().enumerate() {
            let name = names.get(index).filter(|name| !name.is_empty());
            let name = name.map_or_else(|| format!("operand {index}"), |name| format!("${name}"));
            text += &format!("\n  {name} = {}", self.value(input)?);
        }
        let sides =
            [&self.obligation.source, &self.obligation.target].map(|side| (side.undefined, side.results.clone()));
        for (subject, (undefined, results)) in ["the original", "its replacement"].into_iter().zip(sides) {
            let outcome = if self.evaluate(undefined)? == Some(1) {
                "has undefined behaviour".to_owned()
            } else {
                let results = results.into_iter().map(|result| self.value(result)).collect::<io::Result<Vec<_>>>()?;
                format!("gives {}", results.join(" and "))
            };
            text += &format!("\n{subject} {outcome}");
        }
        Ok(text)
    }

    fn evaluate(&mut self, term: Term) -> io::Result<Option<u128>> {
        let terms = &mut self.obligation.machine.terms;
        let term = terms.substitute(term, &self.model);
        self.solver.evaluate(terms, term)
    }

    fn value(&mut self, value: Value) -> io::Result<String> {
        let machine = &self.obligation.machine;
        let (ty, lanes) = (machine.type_of(value), machine.lanes(value).to_vec());
        let name = machine.target.universe.name_of(ty);
        let lanes = lanes.into_iter().map(|lane| self.lane(lane, ty.element())).collect::<io::Result<Vec<_>>>()?;
        Ok(if ty.is_vector() { format!("{name} <{}>", lanes.join(", ")) } else { format!("{name} {}", lanes[0]) })
    }

    fn lane(&mut self, lane: Lane, ty: Type) -> io::Result<String> {
        if self.evaluate(lane.poison)? == Some(1) {
            return Ok("poison".into());
        }
        let mut words = Vec::new();
        for start in (0..ty.bits()).step_by(WORD as usize).rev() {
            let word = self.obligation.machine.terms.extract(lane.bits, start, WORD.min(ty.bits() - start));
            let Some(word) = self.evaluate(word)? else { return Ok("of unknown value".into()) };
            words.push(word);
        }
        Ok(match words[..] {
            [bits] => scalar(bits, ty),
            _ => words.iter().fold("0x".into(), |text, word| format!("{text}{word:032x}")),
        })
    }
}

fn scalar(bits: u128, ty: Type) -> String {
    let unused = WORD - ty.bits();
    match (ty.kind(), (bits << unused) as i128 >> unused) {
        (Kind::Float, _) => format!("{:?} ({bits:#x})", approximately(bits, ty)),
        _ if bits < 10 => bits.to_string(),
        (Kind::Int, signed) => format!("{signed} ({bits:#x})"),
        _ => format!("{bits:#x}"),
    }
}

/// Exact for formats up to a double.
fn approximately(bits: u128, ty: Type) -> f64 {
    let (all, places) = (ones(ty.exponent_bits()), ty.fraction_bits());
    let (exponent, fraction) = (bits >> places & all, (bits & ones(places)) as f64 / 2f64.powi(places as i32));
    let scale = |exponent: u128| f64::from(exponent as i32 - (all / 2) as i32).exp2();
    let size = match exponent {
        _ if exponent == all && fraction == 0.0 => f64::INFINITY,
        _ if exponent == all => f64::NAN,
        0 => fraction * scale(1),
        _ => (1.0 + fraction) * scale(exponent),
    };
    if bits >> (ty.bits() - 1) == 1 { -size } else { size }
}
