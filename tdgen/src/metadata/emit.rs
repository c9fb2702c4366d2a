//! The Rust source that the back end includes.

use std::ops::RangeInclusive;

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::model::{Enumerator, Expression, Format, Group, Hidden, Key, Model, Type, Wire};
use crate::emit::rows_tokens;
use crate::model::RowTable;

pub fn tokens(model: &Model, rows: &[RowTable]) -> TokenStream {
    let formats = model.formats.iter().map(|format| Emitter { format, enumerators: &model.enumerators }.format());
    formats.chain(rows.iter().map(rows_tokens)).collect()
}

struct Emitter<'m, 'r> {
    format: &'m Format<'r>,
    enumerators: &'m [Enumerator<'r>],
}

impl Emitter<'_, '_> {
    fn format(&self) -> TokenStream {
        let Format { tolerates_short_lists, hidden_alignment, section, section_alignment, name_key, size_key, .. } =
            self.format;
        let format = self.format;
        let name = format_ident!("{}", format.record.name().to_shouty_snake_case());
        let wire = match format.wire {
            Wire::ByteStream { padding } => quote!(Wire::ByteStream { padding: #padding }),
            Wire::MessagePack { begin, end, note_owner, note_type } => {
                quote!(Wire::MessagePack { begin: #begin, end: #end, note_owner: #note_owner, note_type: #note_type })
            }
        };
        let (root, selects) = (self.group(&format.root), expression(&format.selects));
        let (checks, hidden_condition) = (expression(&format.checks), expression(&format.hidden_condition));
        let (offset_key, alignment_key) = (option(format.offset_key), option(format.alignment_key));
        let columns = format.columns.iter().map(|(title, key)| quote!((#title, #key)));
        quote! {
            pub static #name: Format = Format {
                wire: #wire, root: #root, selects: #selects, checks: #checks, hidden_condition: #hidden_condition,
                tolerates_short_lists: #tolerates_short_lists, hidden_alignment: #hidden_alignment,
                section: #section, section_alignment: #section_alignment, name_key: #name_key,
                offset_key: #offset_key, size_key: #size_key, alignment_key: #alignment_key, columns: &[#(#columns),*],
            };
        }
    }

    fn group(&self, group: &Group) -> TokenStream {
        let (keys, hidden) = (group.keys.iter().map(|key| self.key(key)), group.hidden.iter().map(hidden));
        quote!(Group { keys: &[#(#keys),*], hidden: &[#(#hidden),*] })
    }

    fn key(&self, key: &Key) -> TokenStream {
        let Key { name, word, given, required, .. } = key;
        let [number, end_number] = [key.number, key.end_number].map(Option::unwrap_or_default);
        let (ty, value) = (self.ty(&key.ty), expression(&key.value));
        let versions = range(&key.versions);
        quote!(Key {
            name: #name, number: #number, end_number: #end_number, ty: #ty, value: #value, versions: #versions,
            word: #word, is_given: #given, is_required: #required,
        })
    }

    fn ty(&self, ty: &Type) -> TokenStream {
        let (variant, fields) = match ty {
            Type::Plain(name) => (*name, vec![]),
            Type::Unsigned(bytes) => ("Unsigned", vec![quote!(#bytes)]),
            Type::Enumeration(of, bytes) => {
                let members = self.enumerators.iter().filter(|member| member.of == *of);
                let members = members.filter_map(|member| self.enumerator(member));
                ("Enumeration", vec![quote!(#bytes), quote!(&[#(#members),*])])
            }
            Type::Array(element, count) => ("Array", vec![reference(self.ty(element)), quote!(#count)]),
            Type::Repeated(element) => ("Repeated", vec![reference(self.ty(element))]),
            Type::Groups(group) => ("Groups", vec![self.group(group)]),
        };
        let variant = format_ident!("{variant}");
        if fields.is_empty() { quote!(ValueType::#variant) } else { quote!(ValueType::#variant(#(#fields),*)) }
    }

    fn enumerator(&self, enumerator: &Enumerator) -> Option<TokenStream> {
        let name = enumerator.name;
        let (label, number) = match self.format.wire {
            Wire::ByteStream { .. } => (enumerator.label, enumerator.number?),
            Wire::MessagePack { .. } => (name, 0),
        };
        Some(quote!(Enumerator { name: #name, label: #label, number: #number }))
    }
}

fn hidden(hidden: &Hidden) -> TokenStream {
    let (offset, size) = (hidden.offset, hidden.size);
    let (versions, condition) = (range(&hidden.versions), expression(&hidden.condition));
    let values = hidden.values.iter().map(|(key, value)| {
        let value = expression(value);
        quote!((#key, #value))
    });
    quote!(Hidden { offset: #offset, size: #size, versions: #versions, condition: #condition, values: &[#(#values),*] })
}

fn expression(value: &Expression) -> TokenStream {
    match value {
        Expression::Number(number) => quote!(Expression::Number(#number)),
        Expression::Text(text) | Expression::Enumerator(_, text) => quote!(Expression::Text(#text)),
        Expression::Apply(function, operands) => {
            let (function, operands) =
                (format_ident!("{}", function.to_upper_camel_case()), operands.iter().map(expression));
            quote!(Expression::Apply(Function::#function, &[#(#operands),*]))
        }
    }
}

fn range(versions: &RangeInclusive<u8>) -> TokenStream {
    let (start, end) = (versions.start(), versions.end());
    quote!(#start..=#end)
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn reference(value: TokenStream) -> TokenStream {
    quote!(&#value)
}
