//! The tables in words, for errors, listings and explanations.

mod conditions;
mod rules;

use tdgen_rules::{Op, Properties, Query, Relation, Role, SetId, Slot, Type, TypeExpr, TypeId};

use crate::model::{Target, Written};

const VARIABLES: [&str; 2] = ["T", "U"];

impl Target {
    pub(crate) fn op_name(&self, op: Op) -> &str {
        self.operation_sources[op.index()].name.as_deref().unwrap_or(self.tables().name(op))
    }

    pub(crate) fn describe_query(&self, query: Query) -> String {
        let types = query.types.iter().filter(|&&ty| ty != Type::VOID).map(|&ty| self.universe.name_of(ty));
        let types: String = [" on ", " and "].into_iter().zip(types).map(|(word, ty)| word.to_owned() + &ty).collect();
        let traits: Vec<&str> = self.trait_names(query.traits.0).collect();
        let traits = if traits.is_empty() { String::new() } else { format!(" [{}]", traits.join(", ")) };
        format!("`{}`{types}{traits}", self.op_name(query.op))
    }

    /// Its name, its types and the sets that they range over.
    pub(crate) fn describe_signature(&self, op: Op) -> String {
        let (tables, written) = (self.tables(), &self.operation_sources[op.index()].written);
        let slot = |slot: &Slot| match slot.widen_by {
            Some(by) => format!("{} by {}", self.describe_type(slot.ty), self.op_name(by)),
            None => self.describe_type(slot.ty),
        };
        let [results, operands] =
            [tables.results(op), tables.operands(op)].map(|slots| slots.iter().map(slot).collect());
        let signature = tables.signature(op);
        let relation = match signature.relation {
            Relation::Unrelated => String::new(),
            relation => format!(" {relation:?}"),
        };
        let variables = describe_variables(written, signature.domain);
        format!("{}{}{variables}{relation}", self.op_name(op), describe_call(operands, results))
    }

    /// What passes may assume of it.
    pub(crate) fn describe_properties(&self, op: Op) -> Vec<String> {
        const NAMES: [(Properties, &str); 8] = [
            (Properties::READS, "reads"),
            (Properties::WRITES, "writes"),
            (Properties::OBSERVABLE, "observable"),
            (Properties::CONVERGENT, "convergent"),
            (Properties::SPECULATABLE, "speculatable"),
            (Properties::COMMUTATIVE, "commutative"),
            (Properties::ARITHMETIC, "arithmetic"),
            (Properties::HOISTED, "hoisted"),
        ];
        let operation = &self.operations[op.index()];
        let role =
            (!matches!(operation.role, Role::Generic | Role::Intrinsic)).then(|| format!("{:?}", operation.role));
        let names = NAMES.iter().filter(|(property, _)| operation.properties.has(*property));
        let bits = (operation.result_bits < 64).then(|| format!("{} result bits", operation.result_bits));
        role.into_iter().chain(names.map(|&(_, name)| name.to_owned())).chain(bits).collect()
    }

    fn describe_type(&self, ty: TypeId) -> String {
        let function = |name, of| format!("{name}<{}>", self.describe_type(of));
        match self.types[ty.index()] {
            TypeExpr::Variable(variable) => VARIABLES[variable as usize].into(),
            TypeExpr::Fixed(ty) => self.universe.name_of(ty),
            TypeExpr::PointerIn(space) => format!("p{space}"),
            TypeExpr::Half(of) => function("Half", of),
            TypeExpr::Double(of) => function("Double", of),
            TypeExpr::NextPowerOfTwo(of) => function("NextPowerOfTwo", of),
            TypeExpr::Holder(of) => function("Holder", of),
            TypeExpr::Element(of) => function("Element", of),
            TypeExpr::IntsLike(of) => function("IntsLike", of),
            TypeExpr::AllBits(of) => function("AllBits", of),
            TypeExpr::Like(of, element) => format!("Like<{}, {}>", self.describe_type(of), self.describe_type(element)),
        }
    }
}

/// Nothing if there are no conditions.
pub fn when(conditions: Vec<String>) -> String {
    if conditions.is_empty() { String::new() } else { format!(" when {}", conditions.join(", ")) }
}

/// ` T=i32 U=AnyPointer`, leaving out a variable that may be anything.
fn describe_variables(written: &Written, sets: [SetId; 2]) -> String {
    let constrained = VARIABLES.into_iter().zip(sets).filter(|(_, set)| set.0 != 0);
    constrained.map(|(variable, set)| format!(" {variable}={}", written.set(set))).collect()
}

/// `(operands) -> results`. Long runs of one type, as in matrix instructions, are counted.
fn describe_call(operands: Vec<String>, results: Vec<String>) -> String {
    let run = |run: &[String]| if run.len() > 2 { format!("{} * {}", run.len(), run[0]) } else { run.join(", ") };
    let list = |items: &[String]| items.chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(", ");
    format!("({}){}{}", list(&operands), if results.is_empty() { "" } else { " -> " }, list(&results))
}
