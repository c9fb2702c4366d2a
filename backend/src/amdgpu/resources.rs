//! What only machine code can tell, and so comes from the user.

use rustc_hash::FxHashMap;

use super::tables::{BUILT_IN, Key, Tables, ValueType};
use super::value::fits;
use super::{Form, Value};
use crate::read;
use crate::support::diagnostic::{Diagnostic, Location, show};
use crate::support::files::Input;

const FLAG: &str = "--kernel-resources";

/// One key's value, for one kernel or for all that are not given their own.
#[derive(Clone, Debug)]
pub struct Resource {
    kernel: Option<Vec<u8>>,
    key: &'static str,
    value: Value,
}

fn short_name(key: &Key) -> &'static str {
    key.name.trim_start_matches('.')
}

fn given_keys(tables: &Tables) -> impl Iterator<Item = &'static Key> {
    let kernels = Form::ALL.into_iter().filter_map(|form| tables.format(form).root.inner());
    kernels.flat_map(|(_, kernel)| kernel.keys).filter(|key| key.is_given)
}

impl Resource {
    /// Reads `KERNEL:KEY=VALUE,...`. Without `KERNEL:`, the values are for every kernel.
    pub fn parse(text: &str) -> Result<Vec<Resource>, Diagnostic> {
        BUILT_IN.parse_resources(text)
    }

    /// Reads one such on each line that is not blank or a `#` comment.
    pub fn parse_file(file: Input) -> Result<Vec<Resource>, Diagnostic> {
        BUILT_IN.parse_resource_file(file)
    }
}

impl Tables {
    /// As [`Resource::parse`].
    pub fn parse_resources(&self, text: &str) -> Result<Vec<Resource>, Diagnostic> {
        parse_line(self, text.as_bytes()).map_err(|problem| Diagnostic::new(format!("{FLAG}: {problem}")))
    }

    /// As [`Resource::parse_file`].
    pub fn parse_resource_file(&self, file: Input) -> Result<Vec<Resource>, Diagnostic> {
        let (bytes, mut resources, mut offset) = (read::without_byte_order_mark(file.bytes), Vec::new(), 0);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !matches!(line.trim_ascii(), [] | [b'#', ..]) {
                resources.extend(parse_line(self, line.trim_ascii()).map_err(|message| Diagnostic {
                    message,
                    file: Some(file.name.into()),
                    location: Some(Location::in_text(bytes, offset)),
                })?);
            }
            offset += line.len();
        }
        Ok(resources)
    }
}

fn parse_line(tables: &Tables, line: &[u8]) -> Result<Vec<Resource>, String> {
    let colon = memchr::memrchr(b':', line);
    let pairs = String::from_utf8_lossy(&line[colon.map_or(0, |colon| colon + 1)..]);
    let resource = |pair: &str| {
        let shown = show(pair.trim().as_bytes());
        let (name, text) = pair.split_once('=').ok_or_else(|| format!("expected KEY=VALUE, found `{shown}`"))?;
        let key =
            given_keys(tables).find(|key| [key.name, short_name(key)].contains(&name.trim())).ok_or_else(|| {
                format!("`{shown}` sets none of {}", given_keys(tables).map(short_name).collect::<Vec<_>>().join(", "))
            })?;
        let value = match key.ty {
            ValueType::Unsigned(bytes) => (text.trim().parse().ok().filter(|&number| fits(number, bytes)))
                .map(Value::Unsigned)
                .ok_or_else(|| format!("`{shown}` needs a whole number of at most {} bits", 8 * bytes))?,
            _ => Value::Bool(text.trim().parse().map_err(|_| format!("`{shown}` needs true or false"))?),
        };
        Ok(Resource { kernel: colon.map(|colon| line[..colon].into()), key: key.name, value })
    };
    pairs.split(',').map(resource).collect()
}

/// Resources by kernel and key, where later ones win.
pub struct Given<'o>(FxHashMap<(Option<&'o [u8]>, &'static str), &'o Value>);

impl<'o> Given<'o> {
    pub fn new(resources: &'o [Resource], is_kernel: impl Fn(&[u8]) -> bool) -> Result<Self, Diagnostic> {
        if let Some(name) =
            resources.iter().filter_map(|resource| resource.kernel.as_deref()).find(|name| !is_kernel(name))
        {
            return Err(Diagnostic::new(format!("{FLAG} names `{}`, which is not one of the kernels", show(name))));
        }
        Ok(Given(resources.iter().map(|each| ((each.kernel.as_deref(), each.key), &each.value)).collect()))
    }

    pub fn get(&self, kernel: &[u8], key: &Key) -> Option<Value> {
        [Some(kernel), None].iter().find_map(|&kernel| self.0.get(&(kernel, key.name))).map(|&value| value.clone())
    }
}

/// The keys that were left out because the user did not give them.
#[derive(Default)]
pub struct Missing {
    keys: Vec<&'static str>,
    /// The first kernel that lacks required keys, and those keys.
    required: Option<(Vec<u8>, Vec<&'static str>)>,
}

impl Missing {
    pub fn note(&mut self, kernel: &[u8], key: &Key) {
        if !self.keys.contains(&key.name) {
            self.keys.push(key.name);
        }
        if key.is_required {
            let (first, keys) = self.required.get_or_insert_with(|| (kernel.into(), Vec::new()));
            keys.extend((first == kernel).then_some(short_name(key)));
        }
    }

    pub fn problem(&self) -> Option<String> {
        let (kernel, keys) = self.required.as_ref()?;
        let kernel = show(kernel);
        Some(format!(
            "only machine code can tell some of the metadata of `{kernel}`; give it with {FLAG}={kernel}:{}=N",
            keys.join("=N,")
        ))
    }

    pub fn comment(&self) -> String {
        if self.keys.is_empty() {
            return String::new();
        }
        format!(
            "; These come from machine code, and are left out unless {FLAG} gives them:\n; {}\n",
            self.keys.join(" ")
        )
    }
}
