//! MessagePack names its keys and types, so those that the tables lack come through too.

use rmp::Marker;
use rmp::encode::{self, ByteBuf};

use super::{Reader, Result, fail};
use crate::amdgpu::Value;
use crate::support::limits;

pub fn encode(root: &Value) -> std::result::Result<Vec<u8>, String> {
    let mut bytes = ByteBuf::new();
    write(root, &mut bytes, 0).filter(|()| matches!(root, Value::Map(_))).map(|()| bytes.into_vec()).ok_or_else(|| {
        format!("metadata must be a map of at most {} levels, with lengths that fit 32 bits", limits::NESTING)
    })
}

fn write(value: &Value, out: &mut ByteBuf, depth: u32) -> Option<()> {
    let length = |length: usize| u32::try_from(length).ok();
    match value {
        _ if depth > limits::NESTING => None,
        Value::Nil => encode::write_nil(out).ok(),
        Value::Bool(truth) => encode::write_bool(out, *truth).ok(),
        Value::Unsigned(number) => encode::write_uint(out, *number).ok().map(drop),
        Value::Negative(number) => encode::write_sint(out, *number).ok().map(drop),
        Value::Float(number) => encode::write_f64(out, *number).ok(),
        Value::Text(text) => length(text.len()).and_then(|_| encode::write_str(out, text).ok()),
        Value::Bytes(bytes) => length(bytes.len()).and_then(|_| encode::write_bin(out, bytes).ok()),
        Value::Extension(kind, bytes) => {
            encode::write_ext_meta(out, length(bytes.len())?, *kind).ok().map(|_| out.as_mut_vec().extend(bytes))
        }
        Value::List(items) => {
            encode::write_array_len(out, length(items.len())?).ok()?;
            items.iter().try_for_each(|item| write(item, out, depth + 1))
        }
        Value::Map(entries) => {
            encode::write_map_len(out, length(entries.len())?).ok()?;
            entries.iter().flat_map(|(key, value)| [key, value]).try_for_each(|part| write(part, out, depth + 1))
        }
    }
}

pub(super) fn decode(mut reader: Reader) -> Result<Value> {
    let start = reader.offset;
    match read(&mut reader, 0)? {
        root @ Value::Map(_) if reader.rest.is_empty() => Ok(root),
        Value::Map(_) => fail(reader.offset, "there is more data after the end of the metadata"),
        _ => fail(start, "the metadata is not a map"),
    }
}

fn number(reader: &mut Reader, size: u8) -> Result<u64> {
    Ok(reader.take(size.into(), "a value")?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn read(reader: &mut Reader, depth: u32) -> Result<Value> {
    use Marker::*;
    let start = reader.offset;
    if depth > limits::NESTING {
        return fail(start, format!("this is nested more than {} levels deep", limits::NESTING));
    }
    let marker = Marker::from_u8(number(reader, 1)? as u8);
    let size = match marker {
        U8 | I8 | Str8 | Bin8 | Ext8 => 1,
        U16 | I16 | Str16 | Bin16 | Ext16 | Array16 | Map16 => 2,
        U32 | I32 | F32 | Str32 | Bin32 | Ext32 | Array32 | Map32 => 4,
        U64 | I64 | F64 => 8,
        _ => 0,
    };
    // The value, or the length of what follows.
    let operand = match marker {
        FixPos(small) | FixStr(small) | FixArray(small) | FixMap(small) => small.into(),
        FixExt1 => 1,
        FixExt2 => 2,
        FixExt4 => 4,
        FixExt8 => 8,
        FixExt16 => 16,
        _ => number(reader, size)?,
    };
    let mut inner = || read(reader, depth + 1);
    Ok(match marker {
        Null => Value::Nil,
        True | False => (marker == True).into(),
        FixPos(_) | U8 | U16 | U32 | U64 => operand.into(),
        FixNeg(small) => Value::Negative(small.into()),
        I8 | I16 | I32 | I64 => match crate::ir::sign_extend(operand, 8 * u32::from(size)) {
            negative @ ..0 => Value::Negative(negative),
            _ => operand.into(),
        },
        F32 => Value::Float(f32::from_bits(operand as u32).into()),
        F64 => Value::Float(f64::from_bits(operand)),
        FixStr(_) | Str8 | Str16 | Str32 => Value::string(reader.take(operand, "a string")?),
        Bin8 | Bin16 | Bin32 => Value::Bytes(reader.take(operand, "binary data")?.into()),
        FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32 => {
            Value::Extension(number(reader, 1)? as i8, reader.take(operand, "an extension")?.into())
        }
        // Collecting results reserves nothing ahead, so a false length costs no memory.
        FixArray(_) | Array16 | Array32 => Value::List((0..operand).map(|_| inner()).collect::<Result<_>>()?),
        FixMap(_) | Map16 | Map32 => Value::Map((0..operand).map(|_| Ok((inner()?, inner()?))).collect::<Result<_>>()?),
        Reserved => return fail(start, "this byte starts no MessagePack value"),
    })
}
