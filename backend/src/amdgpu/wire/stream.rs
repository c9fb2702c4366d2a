//! Numbered keys, each followed by its value in little-endian bytes.

use std::fmt::Write;

use super::{Reader, Result, fail};
use crate::amdgpu::tables::{Format, Group, Key, ValueType};
use crate::amdgpu::value::fits;
use crate::amdgpu::{Value, show};

const LENGTH_BYTES: u8 = 4;

/// What takes one directive in assembly.
enum Item<'v> {
    Number(u64, u8),
    Bytes(&'v [u8]),
}

type Written<T = ()> = std::result::Result<T, String>;

pub fn encode(format: &Format, root: &Value) -> Written<Vec<u8>> {
    let mut bytes = Vec::new();
    write_group(&format.root, root, &mut |item| match item {
        Item::Number(number, size) => bytes.extend(&number.to_le_bytes()[..size.into()]),
        Item::Bytes(text) => bytes.extend(text),
    })?;
    Ok(bytes)
}

pub fn directives(format: &Format, root: &Value) -> Written<String> {
    let mut text = format!("\t.section {}\n", format.section);
    write_group(&format.root, root, &mut |item| match item {
        Item::Number(number, size) => {
            let directive = ["\t.byte ", "\t.short ", "\t.long ", "\t.quad "][size.ilog2() as usize];
            text.extend([directive, itoa::Buffer::new().format(number), "\n"]);
        }
        Item::Bytes(bytes) => {
            text.push_str("\t.ascii \"");
            for &byte in bytes {
                match byte {
                    b'"' | b'\\' => text.extend(['\\', byte.into()]),
                    b' '..=b'~' => text.push(byte.into()),
                    _ => _ = write!(text, "\\{byte:03o}"),
                }
            }
            text.push_str("\"\n");
        }
    })?;
    Ok(text)
}

fn write_group(group: &Group, map: &Value, write: &mut dyn FnMut(Item)) -> Written {
    let Value::Map(entries) = map else { return Err(format!("expected a map, found {}", show::brief(map))) };
    for (name, value) in entries {
        let key = group.keys.iter().find(|key| Some(key.name) == name.as_text());
        let key = key.ok_or_else(|| format!("the stream has no key {} in this place", show::brief(name)))?;
        let (ty, values) = match (&key.ty, value) {
            (ValueType::Repeated(element), Value::List(items)) => (*element, &items[..]),
            (ValueType::Groups(_), Value::List(items)) => (&key.ty, &items[..]),
            (ValueType::Groups(_), _) => return Err(format!("`{}` must be a list", key.name)),
            (ty, _) => (ty, std::slice::from_ref(value)),
        };
        for value in values {
            write(Item::Number(key.number.into(), 1));
            write_value(key, ty, value, write)?;
        }
    }
    Ok(())
}

fn write_value(key: &Key, ty: &ValueType, value: &Value, write: &mut dyn FnMut(Item)) -> Written {
    let unsuited = || format!("`{}` cannot hold {}", key.name, show::brief(value));
    match (ty, value) {
        (ValueType::Flag, Value::Bool(true)) => {}
        (ValueType::Boolean, &Value::Bool(truth)) => write(Item::Number(truth.into(), 1)),
        (&(ValueType::Unsigned(size) | ValueType::Enumeration(size, _)), &Value::Unsigned(number))
            if fits(number, size) =>
        {
            write(Item::Number(number, size))
        }
        (ValueType::Enumeration(size, members), Value::Text(label)) => {
            let member = members.iter().find(|member| member.label == label).ok_or_else(unsuited)?;
            write(Item::Number(member.number.into(), *size));
        }
        (ValueType::Text, _) => {
            let bytes = value.as_bytes().filter(|bytes| fits(bytes.len() as u64, LENGTH_BYTES)).ok_or_else(unsuited)?;
            write(Item::Number(bytes.len() as u64, LENGTH_BYTES));
            write(Item::Bytes(bytes));
        }
        (ValueType::Array(element, count), Value::List(items)) if items.len() == *count as usize => {
            items.iter().try_for_each(|item| write_value(key, element, item, write))?
        }
        (ValueType::Groups(group), _) => {
            write_group(group, value, write)?;
            write(Item::Number(key.end_number.into(), 1));
        }
        _ => return Err(unsuited()),
    }
    Ok(())
}

/// The first key of the outermost group starts a new stream.
pub(super) fn decode(root: &Group, padding: u8, reader: Reader) -> Result<Vec<Value>> {
    let (mut decoder, mut roots) = (Decoder { reader, padding }, Vec::<Entries>::new());
    while let Some(number) = decoder.key_number() {
        if roots.is_empty() || root.keys.first().is_some_and(|key| key.number == number) {
            roots.push(Entries::default());
        }
        decoder.entry(root, number, roots.last_mut().expect("one has been pushed"))?;
    }
    Ok(roots.into_iter().map(|entries| Value::Map(entries.list)).collect())
}

struct Decoder<'b> {
    reader: Reader<'b>,
    padding: u8,
}

#[derive(Default)]
struct Entries {
    list: Vec<(Value, Value)>,
    /// The number of each key that is not a flag, and its index in the list.
    places: Vec<(u8, usize)>,
}

impl Decoder<'_> {
    fn key_number(&mut self) -> Option<u8> {
        std::iter::from_fn(|| Some(self.reader.take(1, "a key").ok()?[0])).find(|&number| number != self.padding)
    }

    fn entry(&mut self, group: &Group, number: u8, entries: &mut Entries) -> Result<()> {
        let offset = self.reader.offset - 1;
        let Some(key) = group.keys.iter().find(|key| key.number == number) else {
            return fail(offset, format!("key {number} is unknown or out of place"));
        };
        let value = self.value(key, &key.ty)?;
        let place = entries.places.iter().find(|place| place.0 == number);
        match (&key.ty, place.map(|place| &mut entries.list[place.1].1)) {
            (ValueType::Flag, _) => entries.list.push((key.name.into(), value)),
            (ValueType::Repeated(_) | ValueType::Groups(_), Some(Value::List(items))) => items.push(value),
            (_, Some(_)) => return fail(offset, format!("`{}` is given twice", key.name)),
            (ty, None) => {
                let is_list = matches!(ty, ValueType::Repeated(_) | ValueType::Groups(_));
                entries.places.push((number, entries.list.len()));
                entries.list.push((key.name.into(), if is_list { Value::List(vec![value]) } else { value }));
            }
        }
        Ok(())
    }

    fn number(&mut self, key: &Key, size: u8) -> Result<u64> {
        let bytes = self.reader.take(size.into(), key.name)?;
        Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// One value, even of a key that is repeated.
    fn value(&mut self, key: &Key, ty: &ValueType) -> Result<Value> {
        let start = self.reader.offset - 1;
        Ok(match ty {
            ValueType::Flag => true.into(),
            ValueType::Boolean => (self.number(key, 1)? != 0).into(),
            ValueType::Unsigned(size) => self.number(key, *size)?.into(),
            ValueType::Enumeration(size, members) => {
                let number = self.number(key, *size)?;
                let member = members.iter().find(|member| u64::from(member.number) == number);
                member.map_or(number.into(), |member| member.label.into())
            }
            ValueType::Text => {
                let length = self.number(key, LENGTH_BYTES)?;
                Value::string(self.reader.take(length, key.name)?)
            }
            ValueType::Array(element, count) => {
                Value::List((0..*count).map(|_| self.value(key, element)).collect::<Result<_>>()?)
            }
            ValueType::Repeated(element) => self.value(key, element)?,
            ValueType::Groups(group) => {
                let mut entries = Entries::default();
                loop {
                    match self.key_number() {
                        Some(number) if number == key.end_number => break Value::Map(entries.list),
                        Some(number) => self.entry(group, number, &mut entries)?,
                        None => {
                            let message =
                                format!("the data ends inside the entry of `{}` from offset {start}", key.name);
                            return fail(self.reader.offset, message);
                        }
                    }
                }
            }
            ValueType::Reserved => return fail(start, format!("`{}` is reserved, and has no known value", key.name)),
        })
    }
}
