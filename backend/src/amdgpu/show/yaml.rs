//! YAML. It is written here because the assembler needs a tag of its own, and quotes that its lexer respects.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::amdgpu::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Standard,
    /// It takes even a quoted string for a number or a boolean, unless that has its tag. It gets only ASCII.
    Assembler,
}

/// What some version of YAML, or C's `strtod`, does not read as a string.
const SPECIAL_WORDS: [&str; 14] =
    ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "infinity", "nan", ".inf", ".nan"];

/// A longer key must be marked as one.
const LONGEST_PLAIN_KEY: usize = 1000;

pub fn document(root: &Value, reader: Reader) -> String {
    let mut writer = Writer { text: "---\n".into(), reader };
    writer.block(root, 0);
    writer.text + "...\n"
}

pub fn line(value: &Value) -> String {
    let mut writer = Writer { text: String::new(), reader: Reader::Standard };
    writer.flow(value);
    writer.text
}

struct Writer {
    text: String,
    reader: Reader,
}

fn fits_a_line(value: &Value) -> bool {
    value.entries().is_empty() && value.items().iter().all(|item| item.as_unsigned().is_some())
}

impl Writer {
    fn indent(&mut self, width: usize) {
        self.text.extend(std::iter::repeat_n(' ', width));
    }

    /// The first line has been indented already.
    fn block(&mut self, value: &Value, indent: usize) {
        if fits_a_line(value) {
            self.flow(value);
            return self.text.push('\n');
        }
        for (index, item) in value.items().iter().enumerate() {
            self.indent(if index == 0 { 0 } else { indent });
            self.text.push_str("- ");
            self.block(item, indent + 2);
        }
        for (index, (key, value)) in value.entries().iter().enumerate() {
            self.indent(if index == 0 { 0 } else { indent });
            let start = self.text.len();
            self.flow(key);
            if self.text.len() - start > LONGEST_PLAIN_KEY {
                self.text.insert_str(start, "? ");
                self.text.push('\n');
                self.indent(indent);
            }
            if fits_a_line(value) {
                self.text.push_str(": ");
            } else {
                self.text.push_str(":\n");
                self.indent(indent + 2);
            }
            self.block(value, indent + 2);
        }
    }

    fn flow(&mut self, value: &Value) {
        let text = &mut self.text;
        match value {
            Value::Nil => text.push_str("null"),
            Value::Bool(truth) => _ = write!(text, "{truth}"),
            Value::Unsigned(number) => text.push_str(itoa::Buffer::new().format(*number)),
            Value::Negative(number) => _ = write!(text, "{number}"),
            Value::Float(number) if number.is_nan() => text.push_str(".nan"),
            Value::Float(number) if number.is_infinite() => text.push_str(if *number < 0.0 { "-.inf" } else { ".inf" }),
            Value::Float(number) => _ = write!(text, "{number}{}", if number.fract() == 0.0 { ".0" } else { "" }),
            Value::Text(string) => self.string(string),
            Value::Bytes(bytes) => _ = write!(text, "!!binary \"{}\"", BASE64_STANDARD.encode(bytes)),
            Value::Extension(kind, bytes) => {
                _ = write!(text, "{{extension: {kind}, bytes: !!binary \"{}\"}}", BASE64_STANDARD.encode(bytes))
            }
            Value::List(items) => {
                text.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.text.push_str(if index == 0 { "" } else { ", " });
                    self.flow(item);
                }
                self.text.push(']');
            }
            Value::Map(entries) => {
                text.push('{');
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.text.push_str(if index == 0 { "? " } else { ", ? " });
                    self.flow(key);
                    self.text.push_str(" : ");
                    self.flow(value);
                }
                self.text.push('}');
            }
        }
    }

    fn string(&mut self, string: &str) {
        let starts_as_word =
            matches!(string.as_bytes(), [b'_' | b'a'..=b'z' | b'A'..=b'Z', ..] | [b'.', b'a'..=b'z', ..]);
        let word = string.split('(').next().unwrap_or_default();
        let is_only_text = starts_as_word && !SPECIAL_WORDS.iter().any(|special| special.eq_ignore_ascii_case(word));
        if is_only_text && string.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-'))
        {
            return self.text.push_str(string);
        }
        let text = &mut self.text;
        // No number or boolean holds one of these, and printf formats and pointer types do.
        let needs_tag = !is_only_text && !string.split('\0').next().is_some_and(|seen| seen.contains([':', '%', '*']));
        text.push_str(if needs_tag && self.reader == Reader::Assembler { "!str \"" } else { "\"" });
        for c in string.chars() {
            match c {
                '"' | '\\' => text.extend(['\\', c]),
                ' '..='~' => text.push(c),
                _ if c.is_alphanumeric() && self.reader == Reader::Standard => text.push(c),
                ..='\u{ffff}' => _ = write!(text, "\\u{:04x}", u32::from(c)),
                _ => _ = write!(text, "\\U{:08x}", u32::from(c)),
            }
        }
        text.push('"');
    }
}
