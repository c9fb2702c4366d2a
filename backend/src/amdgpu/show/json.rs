//! JSON. Bytes are lists of numbers, and a key that is not a string is written as YAML in one.

use serde::{Serialize, Serializer};

use super::yaml;
use crate::amdgpu::Value;

pub fn document(root: &Value) -> String {
    serde_json::to_string_pretty(root).expect("every key is a string") + "\n"
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Nil => serializer.serialize_unit(),
            Value::Bool(truth) => truth.serialize(serializer),
            Value::Unsigned(number) => number.serialize(serializer),
            Value::Negative(number) => number.serialize(serializer),
            Value::Float(number) => number.serialize(serializer),
            Value::Text(text) => text.serialize(serializer),
            Value::Bytes(bytes) => bytes.serialize(serializer),
            Value::Extension(kind, bytes) => (kind, bytes).serialize(serializer),
            Value::List(items) => items.serialize(serializer),
            Value::Map(entries) => {
                let name = |key: &Value| key.as_text().map_or_else(|| yaml::line(key), String::from);
                serializer.collect_map(entries.iter().map(|(key, value)| (name(key), value)))
            }
        }
    }
}
