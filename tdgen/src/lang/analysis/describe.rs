//! What to show of a name, in Markdown.

use super::Analysis;
use crate::lang::index::Entity;
use crate::lang::source::Span;
use crate::lang::store::{Field, Kind, Parameter, RecordId, RecordKind, TypeId, ValueId};

/// Of the defs that one statement makes.
const MOST_NAMED: usize = 20;
const MOST_FIELDS: usize = 200;

impl Analysis {
    pub fn describe(&self, offset: u32) -> Option<(Span, String)> {
        let Some((span, entity)) = self.mention_at(offset) else {
            let &(span, base) = self.links.iter().find(|(span, _)| (span.start..span.end).contains(&offset))?;
            return Some((span, format!("`{}`", self.path_at(base).display())));
        };
        let (store, name, made) = (self.store(), self.written(span), self.defs_at(offset));
        let code = match entity {
            Entity::Record(record) if store[record].template.is_some() => self.show_record(record),
            Entity::Record(record) => self.show_record(made.first().map_or(record, |def| def.id)),
            Entity::Field(record, field) => self.show_field(store[record].field(field)?),
            Entity::Parameter(record, name) => {
                self.show_parameter(store[record].parameters().iter().find(|parameter| parameter.name == name)?)
            }
            Entity::Variable(_, value) => self.show_declaration(store.values.ty(value), name, value),
            Entity::Type(_, ty) => format!("deftype {name} = {};", store.type_text(ty)),
        };
        let mut parts = vec![format!("````tablegen\n{code}\n````")];
        parts.extend(self.declaration(entity).map(|declared| self.comment_above(declared)));
        if made.len() > 1 || self.kind_of(entity) == super::NamedKind::Multiclass && !made.is_empty() {
            let names = Vec::from_iter(made.iter().take(MOST_NAMED).map(|def| format!("`{def}`")));
            let more = if made.len() > MOST_NAMED { ", ..." } else { "" };
            parts.push(format!("It makes {} records: {}{more}", made.len(), names.join(", ")));
        }
        parts.retain(|part| !part.is_empty());
        Some((span, parts.join("\n\n")))
    }

    fn show_declaration(&self, ty: TypeId, name: &str, value: ValueId) -> String {
        let store = self.store();
        match store.values.kind(value) {
            Kind::Variable(own) if &store.symbols[own] == name => format!("{} {name}", store.type_text(ty)),
            _ => format!("{} {name} = {}", store.type_text(ty), store.brief(value)),
        }
    }

    pub(super) fn show_field(&self, field: &Field) -> String {
        self.show_declaration(field.ty, &self.store().symbols[field.name], field.value)
    }

    pub(super) fn show_parameter(&self, parameter: &Parameter) -> String {
        let shown = self.show_declaration(parameter.ty, &self.store().symbols[parameter.name], parameter.default);
        shown.trim_end_matches(" = ?").into()
    }

    /// Its keyword, name, template arguments and classes.
    pub(super) fn show_head(&self, record: RecordId) -> String {
        let (store, data) = (self.store(), &self.store()[record]);
        let keyword = match data.kind {
            RecordKind::Class => "class",
            RecordKind::Multiclass => "multiclass",
            _ => "def",
        };
        let list = |before, items: Vec<String>, after| match items.is_empty() {
            true => String::new(),
            false => format!("{before}{}{after}", items.join(", ")),
        };
        let parameters = list("<", data.parameters().iter().map(|each| self.show_parameter(each)).collect(), ">");
        let parents = list(" : ", data.parents.iter().map(|&class| store.name(class).into()).collect(), "");
        format!("{keyword} {}{parameters}{parents}", store.brief_name(record))
    }

    fn show_record(&self, record: RecordId) -> String {
        let fields = self.store()[record].fields.iter().take(MOST_FIELDS);
        match fields.map(|field| format!("  {};\n", self.show_field(field))).collect::<String>() {
            body if body.is_empty() => self.show_head(record),
            body => format!("{} {{\n{body}}}", self.show_head(record)),
        }
    }

    fn comment_above(&self, span: Span) -> String {
        let file = self.store().sources.file_at(span.start);
        let above = &file.text[..file.line_starts()[file.line(span.start) - 1] as usize];
        let comments = above.lines().rev().map_while(|line| line.trim_start().strip_prefix("//"));
        let mut lines: Vec<&str> = comments.map(|line| line.trim_start_matches('/').trim()).collect();
        lines.reverse();
        lines.join("\n")
    }
}
