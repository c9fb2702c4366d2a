//! Metadata as text.

pub mod json;
pub mod table;
pub mod yaml;

use super::Value;
use crate::support::diagnostic::show;

/// A value on one short line, for messages.
pub fn brief(value: &Value) -> String {
    match value {
        Value::Text(_) | Value::Bytes(_) => format!("\"{}\"", show(value.as_bytes().unwrap_or_default())),
        _ => show(yaml::line(value).as_bytes()),
    }
}
