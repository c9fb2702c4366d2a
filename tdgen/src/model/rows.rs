//! Records that become plain Rust structs.

use tdgen_rules::{FeatureId, Op, SetId, Type};

use super::{Reader, Result, error_at};
use crate::lang::{Record, Value};

pub struct RowTable {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub enum Cell {
    Bool(bool),
    Int(i64),
    Text(String),
    List(Vec<Cell>),
    Type(Type),
    Set(SetId),
    Traits(u64),
    Feature(FeatureId),
    Op(Op),
}

impl<'r> Reader<'r> {
    pub(super) fn read_rows(&mut self) -> Result<()> {
        for record in self.records.derived_from("Row") {
            let (name, columns): (String, Vec<String>) = (record.get("Table")?, record.get("Columns")?);
            if let Some(bad) = columns
                .iter()
                .chain([&name])
                .find(|name| syn::parse_str::<syn::Ident>(name).is_err() && *name != "Self")
            {
                return Err(error_at(record, format!("\"{bad}\" cannot name a Rust struct or field")));
            }
            let mut cell = |column: &String| match column.as_str() {
                "Self" => self.cell(record, Value::Record(record)),
                "Name" if record.get::<Value>("Name").is_err() => Ok(Cell::Text(record.name().to_owned())),
                field => self.cell(record, record.get(field)?),
            };
            let row = columns.iter().map(&mut cell).collect::<Result<_>>()?;
            match self.target.rows.iter_mut().find(|table| table.name == name) {
                Some(table) if table.columns == columns => table.rows.push(row),
                Some(_) => return Err(error_at(record, format!("the rows of `{name}` differ in their columns"))),
                None => self.target.rows.push(RowTable { name, columns, rows: vec![row] }),
            }
        }
        Ok(())
    }

    fn cell(&mut self, row: Record<'r>, value: Value<'r>) -> Result<Cell> {
        Ok(match value {
            Value::Bit(bit) => Cell::Bool(bit),
            Value::Int(number) => Cell::Int(number),
            Value::String(text) => Cell::Text(text.to_owned()),
            Value::List(items) => Cell::List(items.iter().map(|item| self.cell(row, item)).collect::<Result<_>>()?),
            Value::Record(record) if record.is_a("ValueType") => Cell::Type(self.target.universe.value_type(record)?),
            Value::Record(record) if record.is_a("TypeSet") => Cell::Set(self.set(record)?),
            Value::Record(record) if record.is_a("Trait") => Cell::Traits(self.target.conditions.bit(record)),
            Value::Record(record) if record.is_a("Feature") => {
                Cell::Feature(self.target.conditions.feature(&[record])?)
            }
            Value::Record(record) if record.is_a("Operation") => Cell::Op(self.ops[&record]),
            other => return Err(error_at(row, format!("`{other}` cannot stand in a row"))),
        })
    }
}
