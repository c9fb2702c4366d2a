//! Field values, and their conversion to Rust types.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Record;
use super::store::{Int, Kind, Store, ValueId};

/// The value of a field. It displays as TableGen text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    /// `?`
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A `string` or `code`.
    String(&'a str),
    /// A `bits<n>`.
    Bits(Bits<'a>),
    /// A `list<T>`.
    List(List<'a>),
    /// A `dag`.
    Dag(Dag<'a>),
    /// A def.
    Record(Record<'a>),
    /// An expression without a value, such as a bit of an unset field.
    Unresolved(Unresolved<'a>),
}

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a>(&'a Store, ValueId);

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0) && self.1 == other.1
            }
        }

        impl Eq for $name<'_> {}

        impl Hash for $name<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.1.hash(state);
            }
        }

        impl fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0.value_text(self.1))
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

views! {
    /// A fixed number of bits, each of which may be unset or unresolved.
    Bits,
    /// A list of values.
    List,
    /// `(operator argument:$name, ...)`
    Dag,
    /// An expression that evaluation had to leave as it is.
    Unresolved,
}

fn parts<'a>(store: &'a Store, value: ValueId) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
    store.values.parts(value).iter().map(|&part| Value::new(store, part))
}

impl<'a> Bits<'a> {
    /// The bits, lowest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
        parts(self.0, self.1)
    }

    /// The number that the bits spell, if all are known and none above the 64th is set.
    pub fn to_u64(self) -> Option<u64> {
        let fits = self.iter().skip(64).all(|bit| bit == Value::Bit(false));
        self.0.values.number(self.1).filter(|_| fits).map(i64::cast_unsigned)
    }
}

impl<'a> List<'a> {
    /// The elements.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
        parts(self.0, self.1)
    }
}

impl<'a> Dag<'a> {
    /// The operator, which is normally a record.
    pub fn operator(self) -> Value<'a> {
        Value::new(self.0, self.0.values.parts(self.1)[0])
    }

    /// The name in `(operator:$name ...)`, without its `$`.
    pub fn operator_name(self) -> Option<&'a str> {
        self.0.text(self.0.values.parts(self.1)[1])
    }

    /// The arguments, each with its name without the `$`. A lone `$name` has the value [`Value::Unset`].
    pub fn args(self) -> impl DoubleEndedIterator<Item = (Value<'a>, Option<&'a str>)> + ExactSizeIterator {
        let store = self.0;
        store.values.parts(self.1)[2..]
            .chunks(2)
            .map(|argument| (Value::new(store, argument[0]), store.text(argument[1])))
    }
}

impl<'a> Value<'a> {
    pub(super) fn new(store: &'a Store, value: ValueId) -> Self {
        match store.values.kind(value) {
            Kind::Unset => Value::Unset,
            Kind::Bit(set) => Value::Bit(set),
            Kind::Int(Int(number)) => Value::Int(number),
            Kind::String(text) | Kind::Code(text) => Value::String(&store.symbols[text]),
            Kind::Bits => Value::Bits(Bits(store, value)),
            Kind::List => Value::List(List(store, value)),
            Kind::Dag => Value::Dag(Dag(store, value)),
            Kind::Def(id) => Value::Record(Record { store, id }),
            _ => Value::Unresolved(Unresolved(store, value)),
        }
    }

    /// Reads this value as a `T`.
    pub fn to<T: FromValue<'a>>(self) -> Result<T, Mismatch> {
        T::from_value(self)
    }

    fn number(self) -> Option<i128> {
        match self {
            Value::Bit(set) => Some(set.into()),
            Value::Int(number) => Some(number.into()),
            Value::Bits(bits) => bits.to_u64().map(i128::from),
            _ => None,
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Unset => f.write_str("?"),
            Value::Bit(set) => u8::from(*set).fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::String(text) => write!(f, "\"{text}\""),
            Value::Bits(bits) => bits.fmt(f),
            Value::List(list) => list.fmt(f),
            Value::Dag(dag) => dag.fmt(f),
            Value::Record(record) => record.fmt(f),
            Value::Unresolved(expression) => expression.fmt(f),
        }
    }
}

/// A value that is not of the kind asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch(String);

impl Mismatch {
    /// `expected` completes "expected ...", as "a string" does.
    pub fn new(expected: impl fmt::Display, found: Value) -> Self {
        Self(format!("expected {expected}, found `{}`", super::store::abridged(&found.to_string())))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mismatch {}

/// A Rust type that [`Record::get`] can read a field as.
pub trait FromValue<'a>: Sized {
    /// Converts `value`, or says what was expected.
    fn from_value(value: Value<'a>) -> Result<Self, Mismatch>;
}

macro_rules! from_variant {
    ($($ty:ty: $variant:ident, $expected:literal;)*) => {$(
        impl<'a> FromValue<'a> for $ty {
            fn from_value(value: Value<'a>) -> Result<Self, Mismatch> {
                if let Value::$variant(inner) = value { Ok(inner.into()) } else { Err(Mismatch::new($expected, value)) }
            }
        }
    )*};
}

from_variant! {
    &'a str: String, "a string";
    String: String, "a string";
    Bits<'a>: Bits, "bits";
    List<'a>: List, "a list";
    Dag<'a>: Dag, "a dag";
    Record<'a>: Record, "a record";
}

macro_rules! from_number {
    ($($ty:ty)*) => {$(
        impl FromValue<'_> for $ty {
            fn from_value(value: Value) -> Result<Self, Mismatch> {
                let number = value.number().ok_or_else(|| Mismatch::new("a number", value))?;
                let range = || format!("a number from {} to {}", Self::MIN, Self::MAX);
                number.try_into().map_err(|_| Mismatch::new(range(), value))
            }
        }
    )*};
}

from_number!(i32 i64 u8 u16 u32 u64 usize);

impl FromValue<'_> for bool {
    fn from_value(value: Value) -> Result<Self, Mismatch> {
        match value.number() {
            Some(number @ (0 | 1)) => Ok(number == 1),
            _ => Err(Mismatch::new("a bit", value)),
        }
    }
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Value<'a>) -> Result<Self, Mismatch> {
        Ok(value)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: Value<'a>) -> Result<Self, Mismatch> {
        List::from_value(value)?.iter().map(T::from_value).collect()
    }
}

/// `None` for `?`, and for a `bits` field that has no bit set to anything.
impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Result<Self, Mismatch> {
        match value {
            Value::Unset => Ok(None),
            Value::Bits(bits) if bits.iter().len() > 0 && bits.iter().all(|bit| bit == Value::Unset) => Ok(None),
            _ => T::from_value(value).map(Some),
        }
    }
}
