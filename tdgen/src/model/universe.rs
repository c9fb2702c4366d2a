//! Cuts all types into the finitely many classes that the target's sets can tell apart.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen_rules::{SetId, Type};

use super::{Result, Runs, error_at};
use crate::Diagnostic;
use crate::lang::{Record, Records};

#[derive(Default)]
pub struct Universe {
    pub int_classes: Vec<u8>,
    pub other_classes: Vec<(Type, u8)>,
    pub hash_factor: u32,
    pub lane_classes: Vec<u8>,
    /// The first and last member of each element class. Class 0 stands for all unknown types.
    pub elements: Vec<[Type; 2]>,
    /// The fewest lanes of each lane class.
    pub lane_counts: Vec<u32>,
    pub sets: Runs<u64>,
    /// The names of the opaque types' records, by index.
    pub opaque: Vec<String>,
    /// How IR spells each float and opaque type.
    pub spellings: Vec<(Type, String)>,
    pub named_types: Vec<(String, Type)>,
}

/// Numbers the values by their answers to all tests, and gives the first and last of each class.
fn classify<K: Eq + Hash>(
    values: impl Iterator<Item = u32>,
    answers: impl Fn(u32) -> K,
) -> (Vec<usize>, Vec<[u32; 2]>) {
    let (mut known, mut bounds) = (FxHashMap::default(), Vec::<[u32; 2]>::new());
    let mut class_of = |value| {
        let class = *known.entry(answers(value)).or_insert(bounds.len());
        bounds.resize(bounds.len().max(class + 1), [value; 2]);
        bounds[class][1] = value;
        class
    };
    (values.map(&mut class_of).collect(), bounds)
}

/// The values at which membership of one of the ranges changes.
fn cuts(records: &Records, exact: &[(&str, &str)], range: &str) -> Result<Vec<u32>> {
    let mut cuts = vec![1];
    for &(class, field) in exact {
        for record in records.derived_from(class) {
            let value: u32 = record.get(field)?;
            cuts.extend([value, value.saturating_add(1)]);
        }
    }
    for record in records.derived_from(range) {
        cuts.extend([record.get("Least")?, record.get::<u32>("Most")?.saturating_add(1)]);
    }
    cuts.sort_unstable();
    Ok(cuts)
}

impl Universe {
    pub fn read(records: &Records) -> Result<Universe> {
        let mut universe = Universe::default();
        let mut steps = FxHashSet::<u32>::default();
        for set in records.derived_from("IntsMultipleOf") {
            steps.insert(set.get("Step")?);
            if steps.len() > 64 {
                return Err(error_at(set, "a target has at most 64 different `IntsMultipleOf`"));
            }
        }
        let width_cuts = cuts(records, &[("Int", "Width")], "Ints")?;
        let (int_classes, widths) = classify(0..=Type::MAX_BITS, |bits| {
            let multiples =
                steps.iter().fold(0u64, |all, &step| all.rotate_left(1) ^ u64::from(bits.is_multiple_of(step)));
            (width_cuts.partition_point(|&cut| cut <= bits), bits.is_power_of_two(), multiples)
        });
        // A vector as long as its pieces would be its own part, so it needs a class in which the checker sees that.
        let lane_cuts = cuts(records, &[("Vector", "Lanes"), ("SplitType", "Lanes")], "Vectors")?;
        let (lane_classes, lanes) =
            classify(0..=Type::MAX_LANES, |lanes| lane_cuts.partition_point(|&cut| cut <= lanes));
        universe.elements = widths.iter().map(|bounds| bounds.map(Type::int)).collect();
        universe.elements[0] = [Type::VOID; 2];
        universe.lane_counts = lanes.iter().map(|&[fewest, _]| fewest).collect();

        universe.opaque = records.derived_from("Opaque").map(|record| record.name().to_owned()).collect();
        let mut others = Vec::new();
        for record in records.derived_from("Float").chain(records.derived_from("Opaque")) {
            let ty = universe.value_type(record)?;
            universe.spellings.push((ty, record.get("Spelling")?));
            others.push(ty);
        }
        for space in records.derived_from("AddressSpace") {
            let number = space.get("Number")?;
            if number > Type::MAX_SPACE {
                return Err(error_at(space, format!("an address space's number can be at most {}", Type::MAX_SPACE)));
            }
            others.extend([64, 32].map(|bits| Type::pointer(number, bits)));
        }
        if universe.elements.len() + others.len() > 256 || lanes.len() > 256 {
            let what = if lanes.len() > 256 { "numbers of lanes" } else { "scalar types" };
            return Err(Diagnostic::error(format!("the target's type sets cut the {what} into more than 256 classes")));
        }
        let separates = |&factor: &u32| {
            let mut owners = [None; 256];
            others.iter().all(|&ty| *owners[ty.hashed(factor)].get_or_insert(ty) == ty)
        };
        let factor = (1..1_000_000u32).map(|attempt| attempt.wrapping_mul(0x9e37_79b9)).find(separates);
        universe.hash_factor =
            factor.ok_or_else(|| Diagnostic::error("the target has too many types and address spaces"))?;
        universe.other_classes = vec![(Type::LABEL, 0); 256];
        for &ty in &others {
            universe.other_classes[ty.hashed(universe.hash_factor)] = (ty, universe.elements.len() as u8);
            universe.elements.push([ty; 2]);
        }
        universe.int_classes = int_classes.into_iter().map(|class| class as u8).collect();
        universe.lane_classes = lane_classes.into_iter().map(|class| class as u8).collect();
        universe.add_set(|_| true)?;
        for record in records.derived_from("ValueType").filter(|record| !record.is_anonymous()) {
            universe.named_types.push((record.name().to_owned(), universe.value_type(record)?));
        }
        Ok(universe)
    }

    pub fn value_type(&self, record: Record) -> Result<Type> {
        let within = |field, most: u32| match record.get(field)? {
            value if (1..=most).contains(&value) => Ok(value),
            value => Err(error_at(record, format!("`{field}` is {value}, but must be from 1 to {most}"))),
        };
        Ok(if record.is_a("Int") {
            Type::int(within("Width", Type::MAX_BITS)?)
        } else if record.is_a("Float") {
            Type::float(within("Width", 128)?, within("ExponentWidth", 15)?)
        } else if record.is_a("Opaque") {
            let index = self.opaque.iter().position(|name| name == record.name()).unwrap_or_default();
            Type::opaque(index as u32, within("Width", 128)?)
        } else if record.is_a("Vector") {
            let element = self.value_type(record.get("Element")?)?;
            if element.is_vector() || element == Type::LABEL {
                return Err(error_at(record, format!("a vector's lanes cannot be of type {}", self.name_of(element))));
            }
            element.with_lanes(within("Lanes", Type::MAX_LANES)?)
        } else if record.is_a("Pointer") {
            let width @ (32 | 64) = record.get("Width")? else {
                return Err(error_at(record, "a pointer has 32 or 64 bits"));
            };
            Type::pointer(record.get::<Record>("Space")?.get("Number")?, width)
        } else {
            Type::LABEL
        })
    }

    /// The name that target files use.
    pub fn name_of(&self, ty: Type) -> String {
        self.name_opaque_types(format!("{ty:?}"))
    }

    /// A `Type` knows only the number of an opaque type.
    pub fn name_opaque_types(&self, text: String) -> String {
        let numbered = self.opaque.iter().enumerate().rev();
        numbered.fold(text, |text, (index, name)| text.replace(&format!("opaque{index}"), name))
    }

    pub fn class_count(&self) -> usize {
        self.elements.len() * self.lane_counts.len()
    }

    pub fn set_words(&self) -> usize {
        self.class_count().div_ceil(64)
    }

    /// The smallest type of a class.
    pub fn member(&self, class: usize) -> Type {
        self.elements[class / self.lane_counts.len()][0].with_lanes(self.lane_counts[class % self.lane_counts.len()])
    }

    /// The shortest vector of each class, and both ends of each class of scalars.
    pub fn ends_of_classes(&self) -> impl Iterator<Item = Type> {
        let last = self.elements.iter().filter(|[first, last]| first != last).map(|[_, last]| *last);
        (self.lane_counts.len()..self.class_count()).map(|class| self.member(class)).chain(last)
    }

    /// The ends of classes that stand for all types. Numbers of lanes that none of `sets` tells apart share one.
    pub fn representatives(&self, sets: &FxHashSet<SetId>) -> Vec<Type> {
        let stride = self.lane_counts.len();
        let holds = |set, class: usize| self.words(set)[class / 64] >> (class % 64) & 1 != 0;
        let is_cut = |class| sets.iter().any(|&set| holds(set, class) != holds(set, class - 1));
        let is_distinct: Vec<bool> =
            (0..stride).map(|lanes| lanes < 2 || (lanes..self.class_count()).step_by(stride).any(is_cut)).collect();
        self.ends_of_classes().filter(|ty| is_distinct[self.lane_classes[ty.lanes() as usize] as usize]).collect()
    }

    pub fn words(&self, set: SetId) -> &[u64] {
        &self.sets[set.index() * self.set_words()..][..self.set_words()]
    }

    pub fn add_set(&mut self, holds: impl Fn(Type) -> bool) -> Result<SetId> {
        let mut words = vec![0; self.set_words()];
        for class in (0..self.class_count()).filter(|&class| holds(self.member(class))) {
            words[class / 64] |= 1 << (class % 64);
        }
        self.add_words(&words)
    }

    pub fn combine(&mut self, a: SetId, b: SetId, by: fn(u64, u64) -> u64) -> Result<SetId> {
        let words: Vec<u64> = self.words(a).iter().zip(self.words(b)).map(|(&a, &b)| by(a, b)).collect();
        self.add_words(&words)
    }

    fn add_words(&mut self, words: &[u64]) -> Result<SetId> {
        let start = self.sets.add(words)?.0 as usize;
        Ok(SetId(super::narrow(start / words.len(), "type sets")?))
    }

    pub fn overlap(&self, a: SetId, b: SetId) -> bool {
        self.words(a).iter().zip(self.words(b)).any(|(a, b)| a & b != 0)
    }

    pub fn includes(&self, outer: SetId, inner: SetId) -> bool {
        self.words(outer).iter().zip(self.words(inner)).all(|(outer, inner)| inner & !outer == 0)
    }

    /// Whether a set holds a scalar type.
    pub fn holds_element(&self, words: &[u64], element: Type) -> bool {
        let class = self.elements.iter().position(|[first, _]| *first == element).unwrap_or(0) * self.lane_counts.len();
        words[class / 64] >> (class % 64) & 1 != 0
    }
}
