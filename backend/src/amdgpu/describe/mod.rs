//! From a module to its metadata: walks a format's keys and works out the value of each.

mod evaluate;
mod facts;
mod group_memory;
mod input;
mod kernel;
mod nodes;

use evaluate::is_true;
use facts::{Facts, Scope};
use kernel::{Argument, Kernel, PassedTypes};
use rustc_hash::FxHashSet;

use super::resources::{Given, Missing};
use super::tables::{Format, Group, Key, ValueType, Wire};
use super::target::{self, Gpu};
use super::value::fits;
use super::{Description, Form, Metadata, Options, Value, show};
use crate::ir::Linkage;
use crate::read;
use crate::support::diagnostic::{Diagnostic, Result, Warning};
use crate::support::files::Input;

/// Links the inputs and describes their kernels. Function bodies are not checked.
pub fn describe(form: Form, inputs: &[Input], options: &Options) -> std::result::Result<Description, Diagnostic> {
    let format = options.tables.format(form);
    let first = inputs.first().ok_or_else(|| Diagnostic::new("there is no input to describe"))?;
    let header = read::header(first.name, first.bytes)?;
    let triple = target::full_triple(options, &header.triple, form == Form::Hsa)?;
    let (module, dialect) = input::module(&options.tables, form, inputs, &header.layout)?;
    let mut warnings = Vec::new();
    let target = Gpu::choose(triple, options, &module, &mut warnings)?;

    let diagnose = |fault| module.diagnose(fault);
    let facts = Facts::new(format, &module, dialect, &target).map_err(diagnose)?;
    let kernels = select_kernels(format, &facts).map_err(diagnose)?;
    let names: FxHashSet<&[u8]> = kernels.iter().map(Kernel::name).collect();
    let given = Given::new(&options.resources, |name| names.contains(name))?;
    let mut walk = Walk { format, facts: &facts, kernels: &kernels, given, missing: Missing::default() };
    let root = walk.group(&format.root, Scope::default()).map_err(diagnose)?;

    let missing = walk.missing;
    warnings.extend(facts.nodes.take_doubt().map(diagnose).map(Warning));
    warnings.extend(missing.problem().map(|problem| Warning(Diagnostic::new(format!("keys are left out: {problem}")))));
    Ok(Description { metadata: Metadata { form, root }, target, missing, warnings })
}

fn select_kernels<'m>(format: &Format, facts: &Facts<'m>) -> Result<Vec<Kernel<'m>>> {
    let (module, mut kernels, mut passed) = (facts.module, Vec::new(), PassedTypes::default());
    for symbol in module.symbols() {
        let global = &module[symbol];
        let is_emitted = global.is_defined() && global.linkage != Linkage::AvailableExternally;
        let Some(header) = global.function().filter(|_| is_emitted) else { continue };
        let mut kernel = Kernel::new(symbol, global, header, facts.target.processor);
        if is_true(&facts.evaluate(&format.selects, Scope { kernel: Some(&kernel), argument: None })?) {
            kernel.lay_out(module, facts.target, &mut passed)?;
            kernels.push(kernel);
        }
    }
    // Symbols are numbered by their first mention.
    kernels.sort_by_key(|kernel| (kernel.global.source, kernel.header.body.map(|body| body.start)));
    Ok(kernels)
}

struct Walk<'w, 'm> {
    format: &'static Format,
    facts: &'w Facts<'m>,
    kernels: &'w [Kernel<'m>],
    given: Given<'w>,
    missing: Missing,
}

type Entries = Vec<(Value, Value)>;

impl<'m> Walk<'_, 'm> {
    fn is_in_version(&self, key: &Key) -> bool {
        key.versions.contains(&self.facts.target.version.number)
    }

    fn is_stream(&self) -> bool {
        matches!(self.format.wire, Wire::ByteStream { .. })
    }

    fn group(&mut self, group: &Group, scope: Scope<'_, 'm>) -> Result<Value> {
        let mut entries = Vec::new();
        for run in group.keys.chunk_by(|one, next| !one.word.is_empty() && !next.word.is_empty()) {
            let key = &run[0];
            if !self.is_in_version(key) {
                continue;
            }
            if let ValueType::Groups(inner) = &key.ty {
                let groups = match scope.kernel {
                    None => self.each_kernel(inner)?,
                    Some(kernel) => self.each_argument(inner, kernel)?,
                };
                // A stream has no way to write an empty list.
                entries
                    .extend((!groups.is_empty() || !self.is_stream()).then(|| (key.name.into(), Value::List(groups))));
            } else if key.word.is_empty() {
                let value = self.given_or_evaluated(key, scope)?;
                self.add(key, value, scope, &mut entries)?;
            } else if let Some(words) = self.facts.evaluate(&key.value, scope)? {
                let key_for = |word| run.iter().find(|key| key.word.as_bytes() == word);
                entries.extend(evaluate::words(&words).filter_map(key_for).map(|key| (key.name.into(), true.into())));
            }
        }
        Ok(Value::Map(entries))
    }

    fn given_or_evaluated(&mut self, key: &Key, scope: Scope<'_, 'm>) -> Result<Option<Value>> {
        let value = self.facts.evaluate(&key.value, scope)?;
        let Some(kernel) = scope.kernel.filter(|_| key.is_given) else { return Ok(value) };
        let value = self.given.get(kernel.name(), key).or(value);
        if value.is_none() {
            self.missing.note(kernel.name(), key);
        }
        Ok(value)
    }

    fn each_kernel(&mut self, group: &Group) -> Result<Vec<Value>> {
        self.kernels.iter().map(|kernel| self.group(group, Scope { kernel: Some(kernel), argument: None })).collect()
    }

    fn each_argument(&mut self, group: &Group, kernel: &Kernel<'m>) -> Result<Vec<Value>> {
        let mut groups = Vec::new();
        for argument in &kernel.arguments {
            let scope = Scope { kernel: Some(kernel), argument: Some(argument) };
            self.facts.evaluate(&self.format.checks, scope)?;
            groups.push(self.group(group, scope)?);
        }
        let scope = Scope { kernel: Some(kernel), argument: None };
        if !is_true(&self.facts.evaluate(&self.format.hidden_condition, scope)?) {
            return Ok(groups);
        }
        let start = kernel.size.next_multiple_of(self.format.hidden_alignment.into());
        for hidden in group.hidden.iter().filter(|hidden| hidden.versions.contains(&self.facts.target.version.number)) {
            let (offset, size) = (start + u64::from(hidden.offset), hidden.size.into());
            let argument = Argument { offset, size, alignment: size, parameter: None };
            let scope = Scope { kernel: Some(kernel), argument: Some(&argument) };
            if is_true(&self.facts.evaluate(&hidden.condition, scope)?) {
                let mut entries = Vec::with_capacity(hidden.values.len());
                for (key, value) in hidden.values.iter().filter(|(key, _)| self.is_in_version(&group.keys[*key])) {
                    self.add(&group.keys[*key], self.facts.evaluate(value, scope)?, scope, &mut entries)?;
                }
                groups.push(Value::Map(entries));
            }
        }
        Ok(groups)
    }

    fn add(&self, key: &Key, value: Option<Value>, scope: Scope<'_, 'm>, entries: &mut Entries) -> Result<()> {
        let is_flag = matches!(key.ty, ValueType::Flag);
        let value = if is_flag { is_true(&value).then_some(Value::Bool(true)) } else { value };
        let Some(mut value) = value else { return Ok(()) };
        if let Err(problem) = self.conform(&mut value, &key.ty) {
            let position = scope.kernel.map(|kernel| kernel.global.position).or(self.facts.nodes.last_named_position());
            return position.unwrap_or_default().fail(format!("`{}` {problem}", key.name));
        }
        entries.push((key.name.into(), value));
        Ok(())
    }

    /// Checks a value against its key's type, and gives enumerators the names that they have in this format.
    fn conform(&self, value: &mut Value, ty: &ValueType) -> std::result::Result<(), String> {
        let expected = match (ty, &mut *value) {
            (ValueType::Flag | ValueType::Boolean, Value::Bool(_)) | (ValueType::Text, Value::Text(_)) => return Ok(()),
            (ValueType::Text, Value::Bytes(_)) if self.is_stream() => return Ok(()),
            (ValueType::Text, _) => "UTF-8 text".into(),
            (ValueType::Unsigned(bytes), Value::Unsigned(number)) if fits(*number, *bytes) => return Ok(()),
            (ValueType::Unsigned(bytes), _) => format!("a number of at most {} bits", 8 * bytes),
            (ValueType::Enumeration(_, members), value) => {
                if let Some(member) = members.iter().find(|member| Some(member.name) == value.as_text()) {
                    *value = member.label.into();
                    return Ok(());
                }
                format!("one of {}", members.iter().map(|member| member.name).collect::<Vec<_>>().join(", "))
            }
            (ValueType::Array(_, count), Value::List(items)) if items.len() != *count as usize => {
                format!("{count} values")
            }
            (ValueType::Array(element, _) | ValueType::Repeated(element), Value::List(items)) => {
                return items.iter_mut().try_for_each(|item| self.conform(item, element));
            }
            _ => "of the type that the target files give it".into(),
        };
        Err(format!("must be {expected}, but would be {}", show::brief(value)))
    }
}
