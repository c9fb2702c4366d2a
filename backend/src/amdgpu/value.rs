//! Metadata as a tree, which can hold all that MessagePack can.

use std::borrow::Cow;

/// A node of the metadata.
#[derive(Clone, PartialEq, Debug)]
pub enum Value {
    /// MessagePack's nil.
    Nil,
    /// True or false.
    Bool(bool),
    /// An integer that is not below zero.
    Unsigned(u64),
    /// An integer below zero.
    Negative(i64),
    /// A float of either width.
    Float(f64),
    /// A string, or the label of an enumerator.
    Text(Cow<'static, str>),
    /// Binary data, or a string that is not UTF-8.
    Bytes(Vec<u8>),
    /// A MessagePack extension: its type and its data.
    Extension(i8, Vec<u8>),
    /// Values in order.
    List(Vec<Value>),
    /// Keys and their values, in the order written.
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

    /// The number, if it is an integer that is not below zero.
    pub fn as_unsigned(&self) -> Option<u64> {
        if let Value::Unsigned(number) = self { Some(*number) } else { None }
    }

    /// The string, if it is one in UTF-8.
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
