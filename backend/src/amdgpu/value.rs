//! Metadata as a tree, which can hold all that MessagePack can.

use std::borrow::Cow;

/// A node of the metadata.
#[derive(Clone, PartialEq, Debug)]
pub enum Value {
    Nil,
    Bool(bool),
    Unsigned(u64),
    /// Below zero.
    Negative(i64),
    Float(f64),
    Text(Cow<'static, str>),
    /// Also a string that is not UTF-8.
    Bytes(Vec<u8>),
    Extension(i8, Vec<u8>),
    List(Vec<Value>),
    /// In the order written.
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// Text, if the bytes are UTF-8.
    pub fn string(bytes: impl Into<Vec<u8>>) -> Value {
        String::from_utf8(bytes.into())
            .map_or_else(|error| Value::Bytes(error.into_bytes()), |text| Value::Text(text.into()))
    }

    /// What a map has under this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.entries().iter().find(|(key, _)| key.as_text() == Some(name)).map(|(_, value)| value)
    }

    /// None, unless it is a map.
    pub fn entries(&self) -> &[(Value, Value)] {
        if let Value::Map(entries) = self { entries } else { &[] }
    }

    /// None, unless it is a list.
    pub fn items(&self) -> &[Value] {
        if let Value::List(items) = self { items } else { &[] }
    }

    pub fn as_unsigned(&self) -> Option<u64> {
        if let Value::Unsigned(number) = self { Some(*number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    /// Those of a string, whether or not it is UTF-8.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Value::Bytes(bytes) = self { Some(bytes) } else { self.as_text().map(str::as_bytes) }
    }
}

impl From<&'static str> for Value {
    fn from(text: &'static str) -> Value {
        Value::Text(text.into())
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Value {
        Value::Unsigned(number)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Bool(truth)
    }
}

pub(super) fn fits(number: u64, bytes: u8) -> bool {
    number.unbounded_shr(8 * u32::from(bytes)) == 0
}
