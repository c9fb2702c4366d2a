//! Values of the back end's own types, which become Rust source for a build and MessagePack for loading.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde::{Serialize, Serializer};

use super::tokens::Emit;
use crate::model::{Cell, RowTable, field_name};

#[derive(Clone)]
pub enum Data {
    Cell(Cell),
    Unsigned(u64),
    /// With both ends.
    Range(u8, u8),
    Slice(Vec<Data>),
    Tuple(Vec<Data>),
    Reference(Box<Data>),
    Option(Option<Box<Data>>),
    Struct(String, Vec<(String, Data)>),
    /// An enum's name, and a variant that has these operands.
    Variant(&'static str, String, Vec<Data>),
    /// An enum's name, and a variant that is this `Struct`.
    StructVariant(&'static str, Box<Data>),
}

/// `structure!(Name { field: value, ... })`, where each value converts to `Data`.
macro_rules! structure {
    ($name:ident { $($field:ident: $value:expr),* $(,)? }) => {
        Data::Struct(stringify!($name).into(), vec![$((stringify!($field).into(), Data::from($value))),*])
    };
}
pub(crate) use structure;

macro_rules! conversions {
    ($($from:ty => |$value:ident| $data:expr;)*) => {$(
        impl From<$from> for Data {
            fn from($value: $from) -> Data {
                $data
            }
        }
    )*};
}
conversions! {
    bool => |value| Data::Cell(Cell::Bool(value));
    u8 => |value| Data::Unsigned(value.into());
    u32 => |value| Data::Unsigned(value.into());
    &str => |value| Data::Cell(Cell::Text(value.into()));
    Option<&str> => |value| Data::Option(value.map(|text| Box::new(text.into())));
    &std::ops::RangeInclusive<u8> => |value| Data::Range(*value.start(), *value.end());
}

impl<T: Into<Data>> FromIterator<T> for Data {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Data {
        Data::Slice(items.into_iter().map(T::into).collect())
    }
}

impl RowTable {
    pub fn to_data(&self) -> Data {
        let fields: Vec<String> = self.columns.iter().map(|column| field_name(column)).collect();
        let cells = |row: &[Cell]| fields.iter().cloned().zip(row.iter().cloned().map(Data::Cell)).collect();
        self.rows.iter().map(|row| Data::Struct(self.name.clone(), cells(row))).collect()
    }
}

impl Emit for Data {
    fn emit(&self) -> TokenStream {
        let each = |items: &[Data]| items.iter().map(Data::emit).collect::<Vec<_>>();
        match self {
            Data::Cell(cell) => cell.emit(),
            Data::Unsigned(number) => number.emit(),
            Data::Range(first, last) => quote!(#first..=#last),
            Data::Slice(items) => items[..].emit(),
            Data::Tuple(items) => {
                let items = each(items);
                quote!((#(#items),*))
            }
            Data::Reference(inner) => {
                let inner = inner.emit();
                quote!(&#inner)
            }
            Data::Option(inner) => inner.as_deref().cloned().emit(),
            Data::Struct(name, fields) => {
                let (name, values) = (format_ident!("{name}"), fields.iter().map(|(_, value)| value.emit()));
                let fields = fields.iter().map(|(field, _)| format_ident!("{field}"));
                quote!(#name { #(#fields: #values),* })
            }
            Data::Variant(of, name, operands) => {
                let (of, name, operands) = (format_ident!("{of}"), format_ident!("{name}"), each(operands));
                if operands.is_empty() { quote!(#of::#name) } else { quote!(#of::#name(#(#operands),*)) }
            }
            Data::StructVariant(of, inner) => {
                let (of, inner) = (format_ident!("{of}"), inner.emit());
                quote!(#of::#inner)
            }
        }
    }
}

/// As serde's derived readers expect each form.
impl Serialize for Data {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Data::Cell(cell) => cell.serialize(to),
            Data::Unsigned(number) => number.serialize(to),
            Data::Range(first, last) => (first..=last).serialize(to),
            Data::Slice(items) | Data::Tuple(items) => items.serialize(to),
            Data::Reference(inner) => inner.serialize(to),
            Data::Option(inner) => inner.serialize(to),
            Data::Struct(_, fields) => to.collect_map(fields.iter().map(|(field, value)| (field, value))),
            Data::Variant(_, name, operands) => match &operands[..] {
                [] => name.serialize(to),
                [only] => to.collect_map([(name, only)]),
                _ => to.collect_map([(name, operands)]),
            },
            Data::StructVariant(_, inner) => match &**inner {
                Data::Struct(name, _) => to.collect_map([(name, inner)]),
                _ => unreachable!("a variant with fields is a struct"),
            },
        }
    }
}
