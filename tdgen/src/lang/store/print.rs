//! Types, values and records as TableGen text, spelt as `llvm-tblgen` spells them.

use super::{Field, Int, Kind, RecordId, Store, Type, TypeId, ValueId};
use crate::lang::syntax::Op;

fn separated<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
}

fn write_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// The start of `text` on one line, for messages.
pub fn abridged(text: &str) -> String {
    const LONGEST: usize = 80;
    let cut = text.char_indices().nth(LONGEST).map_or(text.len(), |(cut, _)| cut);
    text[..cut].replace('\n', "\\n") + if cut < text.len() { "..." } else { "" }
}

impl Store {
    pub fn type_text(&self, ty: TypeId) -> String {
        let mut text = String::new();
        self.write_type(&mut text, ty);
        text
    }

    pub fn value_text(&self, value: ValueId) -> String {
        let mut text = String::new();
        self.write_value(&mut text, value);
        text
    }

    pub fn brief(&self, value: ValueId) -> String {
        abridged(&self.value_text(value))
    }

    /// A record's name for messages, whether or not it is known yet.
    pub fn brief_name(&self, record: RecordId) -> String {
        let name = self[record].name;
        self.text(name).map_or_else(|| self.brief(name), str::to_owned)
    }

    fn write_type(&self, out: &mut String, ty: TypeId) {
        match &self.types[ty] {
            Type::Unknown => out.push('?'),
            Type::Bit => out.push_str("bit"),
            Type::Int => out.push_str("int"),
            Type::String => out.push_str("string"),
            Type::Dag => out.push_str("dag"),
            Type::Bits(width) => {
                out.push_str("bits<");
                write_number(out, *width);
                out.push('>');
            }
            Type::List(element) => {
                out.push_str("list<");
                self.write_type(out, *element);
                out.push('>');
            }
            Type::Record(classes) if classes.len() == 1 => out.push_str(self.name(classes[0])),
            Type::Record(classes) => {
                out.push('{');
                separated(out, classes, |out, &class| out.push_str(self.name(class)));
                out.push('}');
            }
        }
    }

    pub fn write_value(&self, out: &mut String, value: ValueId) {
        let parts = self.values.parts(value);
        match self.values.kind(value) {
            Kind::Unset => out.push('?'),
            Kind::Bit(set) => out.push(if set { '1' } else { '0' }),
            Kind::Int(Int(number)) => write_number(out, number),
            Kind::String(text) => out.extend(["\"", &self.symbols[text], "\""]),
            Kind::Code(text) => out.extend(["[{", &self.symbols[text], "}]"]),
            Kind::Def(record) => out.push_str(self.name(record)),
            Kind::Variable(name) | Kind::AnonymousName(name) => out.push_str(&self.symbols[name]),
            Kind::Bits => {
                out.push_str("{ ");
                separated(out, parts.iter().rev(), |out, &bit| self.write_value(out, bit));
                out.push_str(" }");
            }
            Kind::List => {
                out.push('[');
                separated(out, parts, |out, &element| self.write_value(out, element));
                out.push(']');
            }
            Kind::Dag => self.write_dag(out, parts),
            Kind::BitOf(index) => {
                self.write_value(out, parts[0]);
                out.push('{');
                write_number(out, index);
                out.push('}');
            }
            Kind::FieldOf(field) => {
                self.write_value(out, parts[0]);
                out.extend([".", &self.symbols[field]]);
            }
            Kind::Instance(class) => self.write_instance(out, class, parts),
            Kind::NamedArgument(_) => self.write_value(out, parts[0]),
            Kind::Operation(op) => self.write_operation(out, op, self.values.ty(value), parts),
            Kind::TypeOperand => self.write_type(out, self.values.ty(value)),
        }
    }

    fn write_dag(&self, out: &mut String, parts: &[ValueId]) {
        for (index, part) in parts.chunks(2).enumerate() {
            out.push_str(["(", " ", ", "][index.min(2)]);
            self.write_value(out, part[0]);
            if let Some(name) = self.text(part[1]) {
                out.extend([":$", name]);
            }
        }
        out.push(')');
    }

    fn write_instance(&self, out: &mut String, class: RecordId, arguments: &[ValueId]) {
        out.extend([self.name(class), "<"]);
        separated(out, arguments.iter().enumerate(), |out, (position, &argument)| {
            match self.values.kind(argument) {
                Kind::NamedArgument(index) => {
                    out.extend(["\"", &self.symbols[self[class].parameters()[index as usize].variable], "\""])
                }
                _ => write_number(out, position),
            }
            out.push_str(": ");
            self.write_value(out, argument);
        });
        out.push('>');
    }

    fn write_operation(&self, out: &mut String, op: Op, ty: TypeId, mut operands: &[ValueId]) {
        if let Op::Element | Op::Slice | Op::Through = op {
            let (between, after) = if op == Op::Through { ("...", "") } else { ("[", "]") };
            self.write_value(out, operands[0]);
            out.push_str(between);
            self.write_value(out, operands[1]);
            return out.push_str(after);
        }
        out.extend(["!", op.name()]);
        let type_operand = match op {
            Op::Cast | Op::GetDagArg => Some(ty),
            Op::IsA | Op::Exists | Op::Instances => operands.split_off_last().map(|&last| self.values.ty(last)),
            _ => None,
        };
        if let Some(ty) = type_operand {
            out.push('<');
            self.write_type(out, ty);
            out.push('>');
        }
        out.push('(');
        for (index, &operand) in operands.iter().enumerate() {
            if index > 0 {
                out.push_str(if op == Op::Cond && index % 2 == 1 { ": " } else { ", " });
            }
            match self.text(operand) {
                Some(variable) if op.bound_operands().contains(&index) => out.push_str(variable),
                _ => self.write_value(out, operand),
            }
        }
        out.push(')');
    }

    fn write_declaration(&self, out: &mut String, ty: TypeId, name: &str, value: ValueId) {
        match self.values.kind(value) {
            Kind::Code(_) => out.push_str("code"),
            _ => self.write_type(out, ty),
        }
        out.extend([" ", name, " = "]);
        self.write_value(out, value);
    }

    /// A class or def, from its name to the end of its last line. Thousands of fields can share one huge value, so
    /// `after_each` gets the chance to empty `out`, or to stop.
    pub fn write_record<E>(
        &self,
        out: &mut String,
        record: RecordId,
        mut after_each: impl FnMut(&mut String) -> Result<(), E>,
    ) -> Result<(), E> {
        let data = &self[record];
        out.push_str(self.name(record));
        for (index, parameter) in data.parameters().iter().enumerate() {
            out.push_str(if index == 0 { "<" } else { ", " });
            self.write_declaration(out, parameter.ty, &self.symbols[parameter.variable], parameter.default);
            after_each(out)?;
        }
        if !data.parameters().is_empty() {
            out.push('>');
        }
        out.push_str(if data.parents.is_empty() { " {" } else { " {\t//" });
        for class in self.ancestors(record) {
            out.extend([" ", self.name(class)]);
        }
        out.push('\n');
        for (lenient, indent) in [(true, "  field "), (false, "  ")] {
            for &Field { name, ty, value, .. } in data.fields.iter().filter(|field| field.lenient == lenient) {
                out.push_str(indent);
                self.write_declaration(out, ty, &self.symbols[name], value);
                out.push_str(";\n");
                after_each(out)?;
            }
        }
        out.push_str("}\n");
        after_each(out)
    }
}
