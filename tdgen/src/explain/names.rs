//! Finds what users name: processors, versions, operations, types and traits.

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Query, Traits, Type};

use super::Explainer;
use crate::check::has_variable;
use crate::model::Target;
use crate::{Diagnostic, Error};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Wider types take long to follow, and show nothing new.
const WIDEST: u32 = 1 << 16;

impl Target {
    /// By default, the processor is the last that is no variant of another. Without a `version`, such as `8.7` or
    /// `ptx87`, any that the processor has may be used.
    pub fn explainer(
        &self,
        processor: Option<&str>,
        version: Option<&str>,
    ) -> std::result::Result<Explainer<'_>, Error> {
        let (processor, versions) = self.find_machine(processor, version).map_err(Error::unlocated)?;
        Ok(Explainer {
            target: self,
            tables: self.tables(),
            processor,
            versions,
            steps: Vec::new(),
            known: FxHashMap::default(),
        })
    }

    fn find_machine(&self, processor: Option<&str>, version: Option<&str>) -> Result<(usize, u64)> {
        let (processors, numbers) = (&self.conditions.processors, &self.conditions.versions);
        let names = || processors.iter().map(|processor| processor.name.as_str());
        let index = match processor {
            None => processors.iter().rposition(|processor| !processor.has_variant).unwrap_or_default(),
            Some(name) => names().position(|known| known == name).ok_or_else(|| {
                let known = names().collect::<Vec<_>>().join(", ");
                Diagnostic::error(format!("no processor is named `{name}`")).note(format!("there are {known}"))
            })?,
        };
        let Some(text) = version else { return Ok((index, processors[index].versions)) };
        let number = text.trim_start_matches(char::is_alphabetic).replace('.', "").parse().ok();
        let Some(bit) = numbers.iter().position(|&known| Some(known) == number) else {
            return Err(Diagnostic::error(format!("there is no version `{text}`")));
        };
        match processors[index].versions & 1 << bit {
            0 => {
                let first = self.conditions.machine_name(index, processors[index].versions.trailing_zeros() as usize);
                Err(Diagnostic::error(format!("version `{text}` is too old")).help(format!("the earliest is {first}")))
            }
            version => Ok((index, version)),
        }
    }
}

impl Explainer<'_> {
    /// By the name of its record, or by its spelling in IR.
    pub(super) fn find_operation(&self, name: &str) -> Result<Op> {
        let ops = || (0..self.tables.operations.len()).map(|index| Op(index as u16));
        let found = ops().find(|&op| self.target.op_name(op) == name).or_else(|| self.tables.find(name.as_bytes()));
        let found = found.or_else(|| {
            ops().find(|op| !name.is_empty() && self.target.operation_sources[op.index()].read_from == name)
        });
        let known = ops().flat_map(|op| [self.target.op_name(op), self.tables.name(op)]);
        found.ok_or_else(|| Diagnostic::error(format!("no operation is named `{name}`")).suggest(name, known))
    }

    /// As target files or IR write it.
    pub(super) fn find_type(&self, name: &str) -> Result<Type> {
        match self.parse_type(name.trim()) {
            Some(ty) if ty.bits() > WIDEST => Err(Diagnostic::error(format!("`{name}` has more than {WIDEST} bits"))),
            Some(ty) if self.tables.class(ty.element()).0 != 0 => Ok(ty),
            _ => Err(Diagnostic::error(format!("the target has no type `{name}`"))
                .note("types are written like i32, f16, half, v4i8, <4 x i8>, ptr, p3, or p3:32 for a 32-bit pointer")
                .suggest(name, self.target.universe.named_types.iter().map(|(name, _)| name.as_str()))),
        }
    }

    fn parse_type(&self, name: &str) -> Option<Type> {
        let ir_vector = || name.strip_prefix('<')?.strip_suffix('>')?.split_once(" x ");
        let short_vector =
            || name.strip_prefix('v').and_then(|rest| Some(rest.split_at(rest.find(char::is_alphabetic)?)));
        self.parse_scalar(name).or_else(|| {
            let (lanes, element) = ir_vector().or_else(short_vector)?;
            let element = self.parse_scalar(element).filter(|element| !element.is_vector())?;
            Some(element.with_lanes(number_within(lanes, 1, Type::MAX_LANES)?))
        })
    }

    fn parse_scalar(&self, name: &str) -> Option<Type> {
        let universe = &self.target.universe;
        let inside = |before, after| name.strip_prefix(before)?.strip_suffix(after);
        let spelling = inside("target(\"", "\")").unwrap_or(name);
        let named = universe.named_types.iter().find(|(known, _)| known == name).map(|&(_, ty)| ty);
        let spelled = || universe.spellings.iter().find(|(_, known)| known == spelling && !known.is_empty());
        let int = || number_within(name.strip_prefix('i')?, 1, Type::MAX_BITS).map(Type::int);
        let pointer = || {
            let rest = if name == "ptr" { "0" } else { inside("ptr addrspace(", ")").or(name.strip_prefix('p'))? };
            let (space, bits) = rest.split_once(':').unwrap_or((rest, "64"));
            let bits = bits.parse().ok().filter(|bits| [32, 64].contains(bits))?;
            Some(Type::pointer(number_within(space, 0, Type::MAX_SPACE)?, bits))
        };
        named.or_else(|| spelled().map(|&(ty, _)| ty)).or_else(int).or_else(pointer)
    }

    /// A `U` that is left out is a generic pointer, if it can be.
    pub(super) fn find_query(&self, op: Op, names: &[&str], traits: &[&str]) -> Result<Query> {
        let (tables, name) = (&self.tables, self.target.op_name(op));
        let signature = || format!("it is {}", self.target.describe_signature(op));
        let variables: Vec<usize> = (0..2).filter(|&variable| has_variable(tables, op, variable)).collect();
        let mut given = names.iter().map(|name| self.find_type(name)).collect::<Result<Vec<_>>>()?;
        let pointer = Type::pointer(0, 64);
        if given.len() == 1 && variables.len() == 2 && tables.holds(tables.signature(op).domain[1], pointer) {
            given.push(pointer);
        }
        if given.len() != variables.len() {
            let wanted = ["no type", "one type", "two types, T and U"][variables.len()];
            return Err(Diagnostic::error(format!("`{name}` takes {wanted}")).note(signature()));
        }
        let mut query = Query { op, types: [Type::VOID; 2], traits: Traits::NONE };
        variables.into_iter().zip(given).for_each(|(variable, ty)| query.types[variable] = ty);
        if !tables.accepts(op, query.types) {
            return Err(
                Diagnostic::error(format!("there is no {}", self.target.describe_query(query))).note(signature())
            );
        }
        for name in traits {
            query.traits |= self.find_trait(query, name)?;
        }
        Ok(self.with_usual_traits(query))
    }

    fn find_trait(&self, query: Query, name: &str) -> Result<Traits> {
        let (conditions, possible) = (&self.target.conditions, self.tables.signature(query.op).traits.0);
        let bit = conditions.traits.iter().position(|known| known == name).map_or(0, |bit| 1 << bit);
        if bit & possible == 0 {
            let known: Vec<&str> = self.target.trait_names(possible).collect();
            let error = Diagnostic::error(format!("`{}` has no trait `{name}`", self.target.op_name(query.op)));
            let list = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(error.note(format!("it has {list}")).suggest(name, known));
        }
        match self.target.trait_names(conditions.whole_dimensions(bit) & query.traits.0 & !bit).next() {
            Some(other) => Err(Diagnostic::error(format!("`{other}` and `{name}` exclude each other"))),
            None => Ok(Traits(bit)),
        }
    }
}

fn number_within(text: &str, least: u32, most: u32) -> Option<u32> {
    text.parse().ok().filter(|number| (least..=most).contains(number))
}
