//! The formats as values of the back end's types.

use heck::ToUpperCamelCase;

use super::model::{Enumerator, Expression, Format, Group, Hidden, Key, Model, Type, Wire};
use crate::emit::{Data, structure};

/// Each by its record's name.
pub fn formats(model: &Model) -> Vec<(String, Data)> {
    let to_data = |format| Emitter { format, enumerators: &model.enumerators }.format();
    model.formats.iter().map(|format| (format.record.name().to_owned(), to_data(format))).collect()
}

struct Emitter<'m, 'r> {
    format: &'m Format<'r>,
    enumerators: &'m [Enumerator<'r>],
}

impl Emitter<'_, '_> {
    fn format(&self) -> Data {
        let format = self.format;
        let wire = match format.wire {
            Wire::ByteStream { padding } => structure!(ByteStream { padding: padding }),
            Wire::MessagePack { begin, end, note_owner, note_type } => {
                structure!(MessagePack { begin: begin, end: end, note_owner: note_owner, note_type: note_type })
            }
        };
        let columns = format.columns.iter().map(|&(title, key)| Data::Tuple(vec![title.into(), key.into()]));
        structure!(Format {
            wire: Data::StructVariant("Wire", wire.into()),
            root: self.group(&format.root),
            selects: expression(&format.selects),
            checks: expression(&format.checks),
            hidden_condition: expression(&format.hidden_condition),
            tolerates_short_lists: format.tolerates_short_lists,
            hidden_alignment: format.hidden_alignment,
            section: format.section,
            section_alignment: format.section_alignment,
            name_key: format.name_key,
            offset_key: format.offset_key,
            size_key: format.size_key,
            alignment_key: format.alignment_key,
            columns: Data::from_iter(columns),
        })
    }

    fn group(&self, group: &Group) -> Data {
        let (keys, hidden) = (group.keys.iter().map(|key| self.key(key)), group.hidden.iter().map(hidden));
        structure!(Group { keys: Data::from_iter(keys), hidden: Data::from_iter(hidden) })
    }

    fn key(&self, key: &Key) -> Data {
        structure!(Key {
            name: key.name,
            number: key.number.unwrap_or_default(),
            end_number: key.end_number.unwrap_or_default(),
            ty: self.ty(&key.ty),
            value: expression(&key.value),
            versions: &key.versions,
            word: key.word,
            is_given: key.given,
            is_required: key.required,
        })
    }

    fn ty(&self, ty: &Type) -> Data {
        let reference = |element| Data::Reference(self.ty(element).into());
        let (variant, operands) = match ty {
            Type::Plain(name) => (*name, vec![]),
            Type::Unsigned(bytes) => ("Unsigned", vec![(*bytes).into()]),
            Type::Enumeration(of, bytes) => {
                let members = self.enumerators.iter().filter(|member| member.of == *of);
                ("Enumeration", vec![(*bytes).into(), members.filter_map(|member| self.enumerator(member)).collect()])
            }
            Type::Array(element, count) => ("Array", vec![reference(element), (*count).into()]),
            Type::Repeated(element) => ("Repeated", vec![reference(element)]),
            Type::Groups(group) => ("Groups", vec![self.group(group)]),
        };
        Data::Variant("ValueType", variant.into(), operands)
    }

    fn enumerator(&self, enumerator: &Enumerator) -> Option<Data> {
        let (label, number) = match self.format.wire {
            Wire::ByteStream { .. } => (enumerator.label, enumerator.number?),
            Wire::MessagePack { .. } => (enumerator.name, 0),
        };
        Some(structure!(Enumerator { name: enumerator.name, label: label, number: number }))
    }
}

fn hidden(hidden: &Hidden) -> Data {
    let values =
        hidden.values.iter().map(|(key, value)| Data::Tuple(vec![Data::Unsigned(*key as u64), expression(value)]));
    structure!(Hidden {
        offset: hidden.offset,
        size: hidden.size,
        versions: &hidden.versions,
        condition: expression(&hidden.condition),
        values: Data::from_iter(values),
    })
}

fn expression(value: &Expression) -> Data {
    let (variant, operands) = match value {
        Expression::Number(number) => ("Number", vec![Data::Unsigned(*number)]),
        Expression::Text(text) | Expression::Enumerator(_, text) => ("Text", vec![Data::from(&**text)]),
        Expression::Apply(function, operands) => {
            let function = Data::Variant("Function", function.to_upper_camel_case(), vec![]);
            ("Apply", vec![function, operands.iter().map(expression).collect()])
        }
    };
    Data::Variant("Expression", variant.into(), operands)
}
