//! Type sets and computed types.

use tdgen_rules::{Kind, SetId, Type, TypeExpr, TypeId};

use super::{Reader, Result, error_at, written};
use crate::lang::Record;

impl<'r> Reader<'r> {
    /// Reads a set, and notes how the record being read spells it.
    pub(super) fn set(&mut self, record: Record<'r>) -> Result<SetId> {
        let set = self.inner_set(record)?;
        if self.mentioned.iter().all(|(known, _)| *known != set) {
            let spelling = self.spell_set(record)?;
            self.mentioned.push((set, spelling));
        }
        Ok(set)
    }

    fn inner_set(&mut self, record: Record<'r>) -> Result<SetId> {
        if let Some(&set) = self.sets.get(&record) {
            return Ok(set);
        }
        let set = self.read_set(record)?;
        self.sets.insert(record, set);
        Ok(set)
    }

    pub(super) fn set_in(&mut self, record: Record<'r>, field: &str) -> Result<SetId> {
        self.set(record.get(field)?)
    }

    pub(super) fn intersect(&mut self, a: SetId, b: SetId) -> Result<SetId> {
        let both = self.target.universe.combine(a, b, |a, b| a & b)?;
        let [first, second] = [a, b].map(|set| written::spelling(&self.mentioned, set));
        self.mentioned.push((both, format!("({first} & {second})").into()));
        Ok(both)
    }

    pub(super) fn read_named_sets(&mut self) -> Result<()> {
        for record in self.records.derived_from("TypeSet").filter(|record| !record.is_anonymous()) {
            self.inner_set(record)?;
            if let Some(definition) = self.define_set(record)?.filter(|definition| definition != record.name()) {
                self.target.named_sets.push([self.file_of(record), record.name().to_owned(), definition]);
            }
        }
        Ok(())
    }

    pub(super) fn read_literals(&mut self) -> Result<()> {
        for record in self.records.derived_from("Literal") {
            let types = self.set_in(record, "Types")?;
            self.target.literals.push((types, record.location()));
        }
        Ok(())
    }

    fn fold_sets(&mut self, start: SetId, sets: Vec<Record<'r>>, by: fn(u64, u64) -> u64) -> Result<SetId> {
        sets.into_iter().try_fold(start, |total, set| {
            let set = self.inner_set(set)?;
            self.target.universe.combine(total, set, by)
        })
    }

    fn read_set(&mut self, record: Record<'r>) -> Result<SetId> {
        let universe = &mut self.target.universe;
        let bounds = || Ok(record.get::<u32>("Least")?..=record.get("Most")?);
        let is_scalar = |ty: Type, kind| ty.kind() == kind && !ty.is_vector();
        if record.is_a("ValueType") {
            let only = universe.value_type(record)?;
            universe.add_set(|ty| ty == only)
        } else if record.is_a("AddressSpace") {
            let number: u32 = record.get("Number")?;
            universe.add_set(|ty| ty.is_pointer() && ty.space() == number)
        } else if record.is_a("Ints") {
            let widths: Result<_> = bounds();
            let widths = widths?;
            universe.add_set(|ty| ty.is_int() && widths.contains(&ty.bits()))
        } else if record.is_a("IntsMultipleOf") {
            let step = record.get("Step")?;
            universe.add_set(|ty| ty.is_int() && ty.bits().is_multiple_of(step))
        } else if record.is_a("Pointers") {
            let bits: u32 = record.get("Width")?;
            universe.add_set(|ty| ty.is_pointer() && ty.bits() == bits)
        } else if record.is_a("Vectors") {
            let (lanes, element) = (bounds()?, self.inner_set(record.get("Element")?)?);
            let universe = &mut self.target.universe;
            let firsts = universe.elements.iter().map(|&[first, _]| first);
            let elements: Vec<Type> =
                firsts.filter(|&ty| universe.holds_element(universe.words(element), ty)).collect();
            universe.add_set(|ty| ty.is_vector() && lanes.contains(&ty.lanes()) && elements.contains(&ty.element()))
        } else if record.is_a("AnyOf") {
            let empty = universe.add_set(|_| false)?;
            self.fold_sets(empty, record.get("Sets")?, |a, b| a | b)
        } else if record.is_a("AllOf") {
            self.fold_sets(SetId(0), record.get("Sets")?, |a, b| a & b)
        } else if record.is_a("Except") {
            let start = self.inner_set(record.get("Set")?)?;
            self.fold_sets(start, record.get("Sets")?, |a, b| a & !b)
        } else {
            match record.name() {
                "AnyType" => Ok(SetId(0)),
                "AnyFloat" => universe.add_set(|ty| is_scalar(ty, Kind::Float)),
                "AnyPointer" => universe.add_set(Type::is_pointer),
                "PowerOfTwoInts" => universe.add_set(|ty| ty.is_int() && ty.bits().is_power_of_two()),
                "AnyOpaque" => {
                    let spelled = universe.spellings.iter().filter(|(_, spelling)| !spelling.is_empty());
                    let spelled: Vec<Type> = spelled.map(|&(ty, _)| ty).collect();
                    universe.add_set(|ty| is_scalar(ty, Kind::Opaque) && spelled.contains(&ty))
                }
                "InRegisters" => {
                    let empty = universe.add_set(|_| false)?;
                    // A class that mentions this set sees it as empty, where it would otherwise recurse.
                    self.sets.insert(record, empty);
                    let classes = self.records.derived_from("RegisterClass").map(|class| class.get("TIn"));
                    self.fold_sets(empty, classes.collect::<Result<_>>()?, |a, b| a | b)
                }
                name => Err(error_at(record, format!("`{name}` is not a set of types"))),
            }
        }
    }

    pub(super) fn type_in(&mut self, record: Record<'r>, field: &str) -> Result<TypeId> {
        self.type_expr(record.get(field)?)
    }

    pub(super) fn type_expr(&mut self, record: Record<'r>) -> Result<TypeId> {
        type Function = fn(TypeId) -> TypeExpr;
        const FUNCTIONS: [(&str, Function); 7] = [
            ("Half", TypeExpr::Half),
            ("Double", TypeExpr::Double),
            ("NextPowerOfTwo", TypeExpr::NextPowerOfTwo),
            ("Holder", TypeExpr::Holder),
            ("Element", TypeExpr::Element),
            ("IntsLike", TypeExpr::IntsLike),
            ("AllBits", TypeExpr::AllBits),
        ];
        let expr = if record.is_a("ValueType") {
            TypeExpr::Fixed(self.target.universe.value_type(record)?)
        } else if record.is_a("Widened") {
            return self.type_in(record, "Of");
        } else if record.is_a("PointerIn") {
            TypeExpr::PointerIn(record.get::<Record>("Space")?.get("Number")?)
        } else if record.is_a("Like") {
            TypeExpr::Like(self.type_in(record, "Of")?, self.type_in(record, "With")?)
        } else if let Some((_, function)) = FUNCTIONS.iter().find(|(class, _)| record.is_a(class)) {
            function(self.type_in(record, "Of")?)
        } else {
            match record.name() {
                "T" => TypeExpr::Variable(0),
                "U" => TypeExpr::Variable(1),
                name => return Err(error_at(record, format!("`{name}` is not a type"))),
            }
        };
        Ok(TypeId(self.target.types.add(expr)?))
    }
}
