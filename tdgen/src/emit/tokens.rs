//! Table rows as Rust expressions.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use tdgen_rules::*;

use crate::model::Cell;

pub trait Emit {
    fn emit(&self) -> TokenStream;
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Emit for $ty {
            fn emit(&self) -> TokenStream {
                let literal = Literal::i128_unsuffixed(*self as i128);
                quote!(#literal)
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i64, usize);

macro_rules! tuple_structs {
    ($($name:ident($($field:tt),*)),*) => {$(
        impl Emit for $name {
            fn emit(&self) -> TokenStream {
                let fields = [$(self.$field.emit()),*];
                quote!($name(#(#fields),*))
            }
        }
    )*};
}
tuple_structs! {
    Op(0), SetId(0), FeatureId(0), TestId(0), TypeId(0), NodeId(0), RuleId(0), DecisionId(0), Traits(0), Properties(0),
    Span(0, 1), Origin(0, 1), Case(0, 1, 2), Place(0, 1), Candidate(0, 1)
}

macro_rules! structs {
    ($($name:ident { $($field:ident),* }),*) => {$(
        impl Emit for $name {
            fn emit(&self) -> TokenStream {
                let $name { $($field),* } = self;
                let fields = [$({ let value = $field.emit(); quote!($field: #value) }),*];
                quote!($name { #(#fields),* })
            }
        }
    )*};
}
structs! {
    Slot { ty, widen_by },
    TraitTest { required, forbidden },
    Operation { name, role, properties, combines, lowerings, fusions, combine_tree, fusion_tree, signature, result_bits },
    Signature { results, operands, domain, sources, relation, opposite, traits, flag_argument },
    Rule { types, test, features, pattern, guard, while_legalizing, reassociates, action, origin },
    Branches { ops, cases, otherwise },
    Builtins {
        anyext, zext, trunc, add, shl, lshr, or, join, high_half, extract_byte, reinterpret, select, ptradd,
        load, load2, load4, load8, store, store2, store4, store8
    }
}

macro_rules! enums {
    ($($name:ident { $($variant:ident $(($($field:ident),*))?),* }),*) => {$(
        impl Emit for $name {
            fn emit(&self) -> TokenStream {
                match self {$(
                    $name::$variant $(($($field),*))? => {
                        let fields: &[TokenStream] = &[$($($field.emit()),*)?];
                        if fields.is_empty() { quote!($name::$variant) } else { quote!($name::$variant(#(#fields),*)) }
                    }
                )*}
            }
        }
    )*};
}
enums! {
    Role { Structural, Generic, Optional, Intrinsic, Folded, Hint },
    Relation { Unrelated, SameLanes, Wider, Narrower, SameBits },
    Decision { Switch(a, b), Leaf(a) },
    Measure { Bits, Bytes, FractionBits, ExponentBias },
    Shape { Register(a), Widened(a), Halves, Pieces(a), Bits, Unknown },
    Pattern { Result(a), Bind(a), Immediate(a, b, c), Same(a), Literal(a), Real(a), Defined(a, b, c, d) },
    TypeExpr {
        Variable(a), Fixed(a), PointerIn(a), Half(a), Double(a), NextPowerOfTwo(a), Holder(a), Element(a),
        IntsLike(a), AllBits(a), Like(a, b)
    },
    Node {
        Name(a), Int(a), Real(a), Measure(a, b), Undef, Typed(a, b), Apply(a, b, c), With(a, b, c), Let(a, b),
        Part(a, b), Whole(a), Result(a, b), Results(a), Splat(a), Freeze(a), LaneNumbers, LanesBefore(a),
        When(a, b, c), Repeat(a, b), Call(a, b), Temporary(a), Nothing
    },
    Action {
        Instruction(a), Alias, Expand(a), Widen(a, b), Split, Scalarize(a), Bitcast, Chunk, Reduce(a), Hold(a),
        Declare(a, b), DeclareBytes, Unsupported(a), Todo(a)
    }
}

impl Emit for bool {
    fn emit(&self) -> TokenStream {
        quote!(#self)
    }
}

impl<T: Emit> Emit for Option<T> {
    fn emit(&self) -> TokenStream {
        self.as_ref().map(T::emit).map_or(quote!(None), |inner| quote!(Some(#inner)))
    }
}

impl<A: Emit, B: Emit> Emit for (A, B) {
    fn emit(&self) -> TokenStream {
        let (first, second) = (self.0.emit(), self.1.emit());
        quote!((#first, #second))
    }
}

impl<T: Emit> Emit for [T; 2] {
    fn emit(&self) -> TokenStream {
        let items = self.iter().map(T::emit);
        quote!([#(#items),*])
    }
}

impl<T: Emit> Emit for [T] {
    fn emit(&self) -> TokenStream {
        let items = self.iter().map(T::emit);
        quote!(&[#(#items),*])
    }
}

impl Emit for Type {
    fn emit(&self) -> TokenStream {
        let bits = self.element_bits();
        let (constructor, arguments) = match self.kind() {
            Kind::Int => ("int", vec![bits]),
            Kind::Float => ("float", vec![bits, self.exponent_bits()]),
            Kind::Pointer => ("pointer", vec![self.space(), bits]),
            Kind::Opaque => ("opaque", vec![self.index(), bits]),
            Kind::Empty | Kind::Aggregate => return quote!(Type::LABEL),
        };
        let (constructor, arguments) = (format_ident!("{constructor}"), arguments.iter().map(u32::emit));
        let lanes = self.is_vector().then(|| self.lanes().emit()).map(|lanes| quote!(.with_lanes(#lanes)));
        quote!(Type::#constructor(#(#arguments),*) #lanes)
    }
}

impl Emit for Cell {
    fn emit(&self) -> TokenStream {
        match self {
            Cell::Bool(value) => value.emit(),
            Cell::Int(value) => value.emit(),
            Cell::Text(text) => quote!(#text),
            Cell::List(items) => items[..].emit(),
            Cell::Type(ty) => ty.emit(),
            Cell::Set(set) => set.emit(),
            Cell::Traits(bits) => Traits(*bits).emit(),
            Cell::Feature(feature) => feature.id.emit(),
            Cell::Op(op) => op.emit(),
        }
    }
}
