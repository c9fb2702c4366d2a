//! The architecture, processor and PTX version that one compilation is for.

use tdgen_rules::{Action, FeatureId, Query, RuleId, Traits};

use super::{Architecture, Target, capability, op};
use crate::support::diagnostic::Diagnostic;
use crate::support::options::Options;

#[derive(Clone, Copy)]
pub struct Subtarget {
    pub target: &'static Target,
    pub layout: &'static str,
    /// Indices into the target's `processors` and `versions`.
    pub processor: usize,
    pub version: usize,
    /// Whether the user chose the version, so that it cannot rise.
    pub is_pinned: bool,
    /// OpenCL's kernels can be given generic pointers to any space.
    pub is_opencl: bool,
    /// Some kernel takes a pointer into a space that is `widened_by_parameters`.
    pub has_widening_parameter: bool,
}

impl Subtarget {
    /// `is_narrow` says that the module's layout has 32-bit pointers.
    pub fn choose(
        target: &'static Target,
        options: &Options,
        module_triple: &str,
        is_narrow: bool,
    ) -> Result<Subtarget, Diagnostic> {
        let triple = options.triple.as_deref().unwrap_or(module_triple);
        let name = options.architecture.as_deref().or(triple.split('-').next()).unwrap_or_default();
        let suits = |known: &&Architecture| match name {
            "" => known.layout.contains("-p:32") == is_narrow,
            _ => known.spelling == name,
        };
        let Some(architecture) = target.architectures.iter().find(suits) else {
            let known: Vec<_> = target.architectures.iter().map(|known| known.spelling).collect();
            return Err(Diagnostic::new(format!(
                "cannot compile for `{name}`; pass -march={}",
                known.join(" or -march=")
            )));
        };
        let processor_named = |name: &str| {
            target.processors.iter().position(|processor| processor.name == name || processor.virtual_name == name)
        };
        let name = options
            .processor
            .as_deref()
            .filter(|name| !name.is_empty())
            .unwrap_or(target.conventions.default_processor);
        let mut processor = processor_named(name)
            .ok_or_else(|| Diagnostic::new(format!("unknown processor `{name}`; -mcpu=help lists the known ones")))?;
        let mut pinned = None;
        for feature in options.features.iter().filter(|feature| !feature.is_empty()) {
            let name = feature.trim_start_matches(['+', '-']);
            match (target.versions.iter().position(|version| version.name == name), processor_named(name)) {
                (None, None) => {
                    return Err(Diagnostic::new(format!("unknown feature `{name}`; -mattr=help lists the known ones")));
                }
                _ if feature.starts_with('-') => {}
                (version @ Some(_), _) => pinned = pinned.max(version),
                (_, Some(named)) => processor = processor.max(named),
            }
        }
        let first = Subtarget::first_version(target, processor);
        if pinned.is_some_and(|pinned| pinned < first) {
            let (name, first) = (target.processors[processor].name, target.versions[first].name);
            return Err(Diagnostic::new(format!("{name} needs -mattr=+{first} or later")));
        }
        let subtarget = Subtarget {
            target,
            layout: architecture.layout,
            processor,
            version: pinned.unwrap_or(first),
            is_pinned: pinned.is_some(),
            is_opencl: triple.split('-').any(|part| part == "nvcl"),
            has_widening_parameter: false,
        };
        let raised = options.wants_inlined_locations.then(|| subtarget.require(capability::INLINED_LOCATIONS, "").ok());
        Ok(Subtarget { version: raised.flatten().unwrap_or(subtarget.version), ..subtarget })
    }

    fn first_version(target: &Target, processor: usize) -> usize {
        target.versions.partition_point(|version| version.number < target.processors[processor].first_version)
    }

    #[inline]
    pub fn has(&self, feature: FeatureId) -> bool {
        feature.0 == 0 || self.target.versions(feature, self.processor) >> self.version & 1 != 0
    }

    /// The rule that prints a query, if one instruction does it.
    #[inline]
    pub fn instruction(&self, query: Query) -> Option<RuleId> {
        let rule = self.target.lowering(query, |features| self.has(features))?;
        matches!(self.target.rules[rule.index()].action, Action::Instruction(_)).then_some(rule)
    }

    pub fn jump_table(&self) -> Option<RuleId> {
        self.instruction(Query { op: op::JUMP_TABLE, types: Default::default(), traits: Traits::NONE })
    }

    fn with_later_versions(self) -> impl Iterator<Item = Subtarget> {
        (self.version..self.target.versions.len()).map(move |version| Subtarget { version, ..self })
    }

    /// What `attempt` gives with the lowest version that it can have, and that version.
    pub fn lowest_that<T>(self, attempt: impl Fn(&Subtarget) -> Option<T>) -> Option<(T, usize)> {
        let allowed = self.with_later_versions().take(if self.is_pinned { 1 } else { usize::MAX });
        allowed.into_iter().find_map(|subtarget| Some((attempt(&subtarget)?, subtarget.version)))
    }

    /// The version that a feature needs, or else a message that says what to pass.
    pub fn require(self, feature: FeatureId, what: &str) -> Result<usize, String> {
        let found = self.lowest_that(|subtarget| subtarget.has(feature).then_some(()));
        found.map(|((), version)| version).ok_or_else(|| {
            format!("{what} {}", self.remedy(|subtarget| subtarget.has(feature)).unwrap_or("is not supported".into()))
        })
    }

    /// Names the nearest flags under which `works` holds: "needs -mcpu=sm_80, but...".
    pub fn remedy(self, works: impl Fn(&Subtarget) -> bool) -> Option<String> {
        let others = (self.processor..self.target.processors.len()).chain((0..self.processor).rev());
        let on = |processor| Subtarget { processor, version: Subtarget::first_version(self.target, processor), ..self };
        let found =
            others.flat_map(|processor| on(processor).with_later_versions()).find(|subtarget| works(subtarget))?;
        let mut flags = Vec::new();
        if found.processor != self.processor {
            flags.push(format!("-mcpu={}", self.target.processors[found.processor].name));
        }
        if flags.is_empty() || self.is_pinned && !works(&Subtarget { version: self.version, ..found }) {
            flags.push(format!("-mattr=+{}", self.target.versions[found.version].name));
        }
        let (name, number) = (self.target.processors[self.processor].name, self.target.versions[self.version].number);
        Some(format!("needs {}, but the target is {name} with PTX {}.{}", flags.join(" "), number / 10, number % 10))
    }
}
