//! Traits, processors, and the conditions that rules put on them.

use rustc_hash::FxHashMap;
use tdgen_rules::{FeatureId, Span, TestId, TraitTest, Traits};

use super::{Pool, Result, Runs, error_at, narrow};
use crate::lang::{Record, Records};

pub struct Processor {
    pub name: String,
    pub number: u32,
    pub has_variant: bool,
    /// The versions that know it.
    pub versions: u64,
}

#[derive(Default)]
pub struct Conditions {
    /// Each trait's name, by its bit.
    pub traits: Vec<String>,
    pub dimensions: Vec<(u64, u64)>,
    pub dimension_names: Vec<String>,
    pub inherited: Traits,
    pub survive_widening: Traits,
    pub make_poison: Traits,
    pub tests: Pool<TraitTest>,
    pub processors: Vec<Processor>,
    pub versions: Vec<u32>,
    pub version_names: Vec<String>,
    pub features: Runs<u64>,
    pub capabilities: Vec<(String, FeatureId)>,
    /// By the names of the features. Thousands of rules share a few lists.
    known_features: FxHashMap<Vec<String>, FeatureId>,
}

impl Conditions {
    pub fn read(records: &Records) -> Result<Conditions> {
        let mut conditions = Conditions { tests: Pool::from([TraitTest::default()]), ..Conditions::default() };
        conditions.read_traits(records)?;
        for record in records.derived_from("Version") {
            let number = record.get("Number")?;
            if conditions.versions.len() == 64 || conditions.versions.last().is_some_and(|&last| last >= number) {
                return Err(error_at(record, "versions must rise, and there can be at most 64"));
            }
            conditions.versions.push(number);
            conditions.version_names.push(record.name().to_owned());
        }
        if conditions.versions.is_empty() {
            (conditions.versions, conditions.version_names) = (vec![0], vec![String::new()]);
        }
        for record in records.derived_from("Processor") {
            let (name, number) = (record.name().to_owned(), record.get("Number")?);
            let has_variant = !record.get::<&str>("Variant")?.is_empty();
            let versions = conditions.versions_from(record)?;
            if versions == 0 {
                return Err(error_at(record, format!("no version is new enough for `{name}`")));
            }
            conditions.processors.push(Processor { name, number, has_variant, versions });
        }
        if conditions.processors.is_empty() {
            return Err(crate::Diagnostic::error("the target has no `Processor`"));
        }
        conditions.feature(&[])?;
        records.derived_from("Feature").try_for_each(|feature| conditions.check_numbers(feature))?;
        for record in records.derived_from("Capability") {
            // Its number must not depend on which others it happens to equal.
            let feature = conditions.add_feature(&[record], Runs::push)?;
            conditions.capabilities.push((record.name().to_owned(), feature));
        }
        Ok(conditions)
    }

    fn read_traits(&mut self, records: &Records) -> Result<()> {
        let mut traits: Vec<Record> = records.derived_from("Trait").collect();
        // The bits of the alignments are fixed.
        traits.sort_by_key(|record| record.get::<u32>("Bytes").unwrap_or(u32::MAX));
        for (bit, &record) in traits.iter().enumerate() {
            let is_alignment = bit < 6 && record.get::<u32>("Bytes").is_ok_and(|bytes| bytes == 1 << bit);
            if bit >= 64 || is_alignment != (bit < 6) {
                return Err(error_at(record, "a target has at most 64 traits, among them alignments of 1 to 32 bytes"));
            }
            self.traits.push(record.name().to_owned());
            self.inherited.0 |= u64::from(record.get::<bool>("Inherited")?) << bit;
            self.make_poison.0 |= u64::from(record.get::<bool>("MakesPoison")?) << bit;
            self.survive_widening.0 |= u64::from(record.get::<bool>("SurvivesWidening")?) << bit;
        }
        for choice in records.derived_from("Choice") {
            let (dimension, bit) = (choice.get::<Record>("Of")?.name(), self.bit(choice));
            match self.dimension_names.iter().position(|name| name == dimension) {
                Some(index) => self.dimensions[index].0 |= bit,
                None => {
                    self.dimension_names.push(dimension.to_owned());
                    self.dimensions.push((bit, bit));
                }
            }
        }
        Ok(())
    }

    /// The bit of a trait, or the bits of a dimension.
    pub fn bit(&self, record: Record) -> u64 {
        let position = |names: &[String]| names.iter().position(|name| name == record.name());
        let dimension = || position(&self.dimension_names).map_or(0, |index| self.dimensions[index].0);
        position(&self.traits).map_or_else(dimension, |bit| 1 << bit)
    }

    /// These traits, and all that they exclude.
    pub fn whole_dimensions(&self, bits: u64) -> u64 {
        self.dimensions.iter().filter(|(choices, _)| choices & bits != 0).fold(bits, |all, (choices, _)| all | choices)
    }

    pub fn bits(&self, records: &[Record]) -> u64 {
        records.iter().fold(0, |all, &record| all | self.bit(record))
    }

    /// Splits a `When` list into its test of traits and its features.
    pub fn when(&mut self, conditions: &[Record]) -> Result<(TestId, FeatureId)> {
        let (features, traits): (Vec<Record>, Vec<Record>) =
            conditions.iter().partition(|record| record.is_a("Feature"));
        let mut test = TraitTest::default();
        for record in traits {
            if record.is_a("Flag") {
                test.required |= self.bit(record);
            } else if record.is_a("Without") {
                test.forbidden |= self.bit(record.get("Of")?);
            } else if !record.is_a("Among") && !record.is_a("Choice") {
                return Err(error_at(record, format!("`{record}` is no flag, choice or feature")));
            } else {
                let allowed =
                    if record.is_a("Among") { self.bits(&record.get::<Vec<_>>("Choices")?) } else { self.bit(record) };
                test.forbidden |= self.whole_dimensions(allowed) & !allowed;
            }
        }
        Ok((TestId(self.tests.add(test)?), self.feature(&features)?))
    }

    pub fn feature(&mut self, all_of: &[Record]) -> Result<FeatureId> {
        let names: Vec<String> = all_of.iter().map(|feature| feature.name().to_owned()).collect();
        if let Some(&known) = self.known_features.get(&names) {
            return Ok(known);
        }
        let feature = self.add_feature(all_of, Runs::add)?;
        self.known_features.insert(names, feature);
        Ok(feature)
    }

    fn add_feature(&mut self, all_of: &[Record], add: fn(&mut Runs<u64>, &[u64]) -> Result<Span>) -> Result<FeatureId> {
        let versions = |processor: &Processor| {
            all_of.iter().try_fold(processor.versions, |all, &feature| Ok(all & self.versions_of(feature, processor)?))
        };
        let row = self.processors.iter().map(versions).collect::<Result<Vec<u64>>>()?;
        Ok(FeatureId(narrow(add(&mut self.features, &row)?.0 as usize / row.len(), "conditions")?))
    }

    /// Such as `sm_80 with PTX 7.0` for the records `sm_80` and `ptx70`, from indices.
    pub fn machine_name(&self, processor: usize, version: usize) -> String {
        let (processor, number) = (&self.processors[processor].name, self.versions[version]);
        match self.version_names[version].trim_end_matches(|letter: char| !letter.is_alphabetic()) {
            "" => processor.clone(),
            language => format!("{processor} with {} {}.{}", language.to_uppercase(), number / 10, number % 10),
        }
    }

    pub fn row(&self, feature: FeatureId) -> &[u64] {
        &self.features[feature.index() * self.processors.len()..][..self.processors.len()]
    }

    /// A number between two known ones would quietly mean the next, and is most often a version in a processor's place.
    fn check_numbers(&self, feature: Record) -> Result<()> {
        if feature.is_a("Lacking") || feature.is_a("Either") {
            return Ok(());
        }
        let numbers: Vec<u32> = match feature {
            _ if feature.is_a("InFamily") => feature.get("Numbers")?,
            _ if feature.is_a("Needs") => vec![feature.get("Number")?],
            _ if feature.is_a("OnlyOn") => Vec::new(),
            _ => {
                return Err(error_at(feature, format!("nothing says which processors have the feature `{feature}`"))
                    .help("derive it from `Needs`, `OnlyOn`, `InFamily`, `Lacking` or `Either`"));
            }
        };
        let processors: Vec<u32> = self.processors.iter().map(|processor| processor.number).collect();
        let check = |what: &str, number: u32, known: &[u32]| {
            // Zero asks for none in particular.
            if known.contains(&number) || number == 0 {
                return Ok(());
            }
            Err(error_at(feature, format!("no {what} has the number {number}"))
                .note("a condition takes the processor first and then the version, as in `Needs<90, 78>`"))
        };
        numbers.into_iter().try_for_each(|number| check("processor", number, &processors))?;
        check("version", feature.get("FirstVersion")?, &self.versions)
    }

    fn versions_from(&self, record: Record) -> Result<u64> {
        let first: u32 = record.get("FirstVersion")?;
        Ok(self.versions.iter().enumerate().fold(0, |all, (bit, &number)| all | u64::from(number >= first) << bit))
    }

    fn versions_of(&self, feature: Record, processor: &Processor) -> Result<u64> {
        let admitted = if feature.is_a("Lacking") {
            return Ok(!self.versions_of(feature.get("Of")?, processor)?);
        } else if feature.is_a("Either") {
            let options: Vec<Record> = feature.get("Features")?;
            return options.into_iter().try_fold(0, |any, option| Ok(any | self.versions_of(option, processor)?));
        } else if feature.is_a("OnlyOn") {
            feature.get::<Vec<Record>>("Processors")?.iter().any(|listed| listed.name() == processor.name)
        } else if feature.is_a("InFamily") {
            let in_family = |first: &u32| first / 10 == processor.number / 10 && *first <= processor.number;
            processor.has_variant && feature.get::<Vec<u32>>("Numbers")?.iter().any(in_family)
        } else {
            processor.number >= feature.get("Number")?
        };
        if admitted { self.versions_from(feature) } else { Ok(0) }
    }
}
