//! The Rust source that the back end includes.

use heck::ToShoutySnakeCase;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use tdgen_rules::{Op, Traits};

use super::{Data, Emit, structure};
use crate::model::{Cell, RoutineFile, RowTable, Target, field_name};

impl Target {
    /// The whole target. It expects `tdgen_rules::*` and the structs of its rows to be in scope.
    pub fn to_rust(&self) -> String {
        let (tables, routines) = (self.tables_tokens(), self.routine_files().emit());
        let (names, rows) = (self.names_tokens(), self.rows.iter().map(rows_tokens));
        let routines = quote!(pub static ROUTINE_FILES: &[RoutineFile] = #routines;);
        // Nobody reads the bulk of the tables here, and formatting it would slow each rebuild.
        format!("{}\n{tables}\n{routines}\n", formatted(quote!(#names #(#rows)*)))
    }

    /// The structs that [`Target::to_rust`] expects, for a back end that has none of its own.
    pub fn row_structs(&self) -> String {
        let declare = |table: &RowTable| {
            let name = format_ident!("{}", table.name);
            let fields = table.columns.iter().map(|column| format_ident!("{}", field_name(column)));
            let types =
                (0..table.columns.len()).map(|index| type_of(table.rows.iter().map(|row| &row[index]).collect()));
            quote!(pub struct #name { #(pub #fields: #types),* })
        };
        let rows = self.rows.iter().map(declare);
        formatted(quote! {
            pub struct RoutineFile { pub name: &'static str, pub defines: &'static [&'static str], pub text: &'static str }
            #(#rows)*
        })
    }

    fn names_tokens(&self) -> TokenStream {
        let sources = self.operation_sources.iter().zip((0..=u16::MAX).map(Op));
        let ops = constants(quote!(Op), sources.filter_map(|(source, op)| Some((source.name.as_ref()?, op))));
        let traits = constants(quote!(Traits), self.conditions.traits.iter().zip((0..).map(|bit| Traits(1 << bit))));
        let types = constants(quote!(Type), self.universe.named_types.iter().map(|(name, ty)| (name, *ty)));
        let capabilities =
            constants(quote!(FeatureId), self.conditions.capabilities.iter().map(|(name, id)| (name, *id)));
        let opaque = self.opaque_types().emit();
        quote! {
            pub mod op { #ops }
            pub mod traits { #traits }
            pub mod ty { #types }
            pub mod capability { #capabilities }
            pub static OPAQUE_TYPES: &[(&str, Type)] = #opaque;
        }
    }

    fn tables_tokens(&self) -> TokenStream {
        let tables = self.tables();
        let mut fields = Vec::new();
        macro_rules! fields {
            ($emit:expr; $($field:ident),*) => {$(
                let value = $emit(tables.$field);
                fields.push(quote!($field: #value));
            )*};
        }
        fields!(Literal::byte_string; text, int_classes, lane_classes);
        fields!(Emit::emit; operations, signatures, spelled, slots, rules, origins, patterns, nodes, arguments, types);
        fields!(Emit::emit; tests, qualifiers, cases, features, dimensions, other_classes, sets, shapes);
        fields!(Emit::emit; decisions, branches, candidates);
        fields!(|value| Emit::emit(&value); combines_count_uses);
        fields!(|value| Emit::emit(&value); processor_count, hash_factor, inherited, survive_widening, lane_class_count, set_words, builtins);
        quote!(pub static TABLES: Tables<'static> = Tables { #(#fields),* };)
    }

    pub(crate) fn opaque_types(&self) -> Data {
        let spellings = self.universe.spellings.iter();
        let opaque = spellings.filter(|(ty, name)| ty.kind() == tdgen_rules::Kind::Opaque && !name.is_empty());
        opaque.map(|(ty, name)| Data::Tuple(vec![name.as_str().into(), Data::Cell(Cell::Type(*ty))])).collect()
    }

    pub(crate) fn routine_files(&self) -> Data {
        let to_data = |file: &RoutineFile| {
            let defines = Data::from_iter(file.routines.iter().map(|routine| routine.name.as_str()));
            structure!(RoutineFile { name: file.name().as_str(), defines: defines, text: file.text.as_str() })
        };
        self.routines.iter().map(to_data).collect()
    }

    /// What each constant of the source stands for, by its record's name.
    pub(crate) fn numbering(&self) -> impl Iterator<Item = (&str, String)> {
        let ops = self.operation_sources.iter().enumerate();
        let ops = ops.filter_map(|(op, source)| Some((source.name.as_deref()?, op.to_string())));
        let traits = self.conditions.traits.iter().enumerate().map(|(bit, name)| (name.as_str(), bit.to_string()));
        let types = self.universe.named_types.iter().map(|(name, ty)| (name.as_str(), ty.emit().to_string()));
        let capabilities = self.conditions.capabilities.iter().map(|(name, id)| (name.as_str(), id.0.to_string()));
        ops.chain(traits).chain(types).chain(capabilities)
    }
}

/// The type of a column, or of the items of all its lists.
fn type_of(cells: Vec<&Cell>) -> TokenStream {
    match cells.first() {
        Some(Cell::Bool(_)) => quote!(bool),
        Some(Cell::Int(_)) | None => quote!(i64),
        Some(Cell::Text(_)) => quote!(&'static str),
        Some(Cell::Type(_)) => quote!(Type),
        Some(Cell::Set(_)) => quote!(SetId),
        Some(Cell::Traits(_)) => quote!(Traits),
        Some(Cell::Feature(_)) => quote!(FeatureId),
        Some(Cell::Op(_)) => quote!(Op),
        Some(Cell::List(_)) => {
            let item = type_of(
                cells.iter().flat_map(|cell| if let Cell::List(items) = cell { &items[..] } else { &[] }).collect(),
            );
            quote!(&'static [#item])
        }
    }
}

pub fn formatted(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the emitters write valid Rust"))
}

fn constants<'a, T: Emit>(ty: TokenStream, named: impl Iterator<Item = (&'a String, T)>) -> TokenStream {
    let constant = |(name, value): (&String, T)| {
        let (name, value) = (syn::parse_str::<syn::Ident>(&name.to_shouty_snake_case()).ok()?, value.emit());
        Some(quote!(pub const #name: #ty = #value;))
    };
    let constants = named.filter_map(constant);
    let constants = Vec::from_iter(constants);
    if constants.is_empty() { quote!() } else { quote!(use super::#ty; #(#constants)*) }
}

pub fn rows_tokens(table: &RowTable) -> TokenStream {
    let name = format_ident!("{}", table.name);
    let rows = table.to_data().emit();
    quote!(impl #name { pub const ALL: &[#name] = #rows; })
}
