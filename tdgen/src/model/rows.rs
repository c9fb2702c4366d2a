//! Records that become plain Rust structs.

use heck::ToSnakeCase;
use serde::Serialize;
use tdgen_rules::{FeatureId, Op, SetId, Type};

use super::written::spell_features;
use super::{Reader, Result, error_at};
use crate::lang::{Record, Records, Value};

/// Lists can share their elements, so a short file can hold more than rustc would compile.
const MOST_CELLS: usize = 1 << 18;
const DEEPEST_LIST: usize = 8;

pub struct RowTable {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Bool(bool),
    Int(i64),
    Text(String),
    List(Vec<Cell>),
    Type(Type),
    Set(SetId),
    Traits(u64),
    Feature(SpelledFeature),
    Op(Op),
}

#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct SpelledFeature {
    pub id: FeatureId,
    #[serde(skip)]
    pub spelling: String,
}

/// Gives the cell for a record that stands in a row, if it has one.
type RecordCell<'f, 'r> = &'f mut dyn FnMut(Record<'r>) -> Result<Option<Cell>>;

pub fn read_rows<'r>(records: &'r Records, record_cell: RecordCell<'_, 'r>) -> Result<Vec<RowTable>> {
    let (mut tables, mut cells) = (Vec::<RowTable>::new(), Cells { record_cell, count: 0 });
    for record in records.derived_from("Row") {
        let (name, columns): (String, Vec<String>) = (record.get("Table")?, record.get("Columns")?);
        let bad_column = columns.iter().find(|column| !is_ident(&field_name(column)));
        if let Some(bad) = bad_column.or(Some(&name).filter(|name| !is_ident(name))) {
            return Err(error_at(record, format!("\"{bad}\" cannot name a Rust struct or field")));
        }
        let fields: Vec<String> = columns.iter().map(|column| field_name(column)).collect();
        if let Some(index) = (0..fields.len()).find(|&index| fields[..index].contains(&fields[index])) {
            return Err(error_at(record, format!("two columns are both `{}` in Rust", fields[index])));
        }
        let mut column_cell = |column: &String| match column.as_str() {
            "Self" => cells.read(record, Value::Record(record), 0),
            "Name" if record.get::<Value>("Name").is_err() => Ok(Cell::Text(record.name().to_owned())),
            field => cells.read(record, record.get(field)?, 0),
        };
        let row = columns.iter().map(&mut column_cell).collect::<Result<_>>()?;
        match tables.iter_mut().find(|table| table.name == name) {
            Some(table) if table.columns == columns => table.rows.push(row),
            Some(_) => return Err(error_at(record, format!("the rows of `{name}` differ in their columns"))),
            None => tables.push(RowTable { name, columns, rows: vec![row] }),
        }
    }
    Ok(tables)
}

/// What a column is called in its Rust struct.
pub fn field_name(column: &str) -> String {
    if column == "Self" { "value".into() } else { column.to_snake_case() }
}

/// Whether generated code can use it as a name.
pub fn is_ident(text: &str) -> bool {
    syn::parse_str::<syn::Ident>(text).is_ok_and(|ident| ident == text)
}

struct Cells<'f, 'r> {
    record_cell: RecordCell<'f, 'r>,
    count: usize,
}

impl<'r> Cells<'_, 'r> {
    fn read(&mut self, row: Record<'r>, value: Value<'r>, depth: usize) -> Result<Cell> {
        self.count += 1;
        if self.count > MOST_CELLS || depth > DEEPEST_LIST {
            let limits = format!("the limits are {MOST_CELLS} values in all rows, and {DEEPEST_LIST} levels of lists");
            return Err(error_at(row, "this row is nested too deeply, or the rows are too large").note(limits));
        }
        let cell = match value {
            Value::Bit(bit) => Some(Cell::Bool(bit)),
            Value::Int(number) => Some(Cell::Int(number)),
            Value::String(text) => Some(Cell::Text(text.to_owned())),
            Value::List(items) => {
                Some(Cell::List(items.iter().map(|item| self.read(row, item, depth + 1)).collect::<Result<_>>()?))
            }
            Value::Record(record) => (self.record_cell)(record)?,
            _ => None,
        };
        cell.ok_or_else(|| error_at(row, format!("`{value}` cannot stand in a row")))
    }
}

impl<'r> Reader<'r> {
    pub(super) fn read_rows(&mut self) -> Result<()> {
        self.target.rows = read_rows(self.records, &mut |record| self.record_cell(record))?;
        Ok(())
    }

    fn record_cell(&mut self, record: Record<'r>) -> Result<Option<Cell>> {
        Ok(Some(match record {
            _ if record.is_a("ValueType") => Cell::Type(self.target.universe.value_type(record)?),
            _ if record.is_a("TypeSet") => Cell::Set(self.set(record)?),
            _ if record.is_a("Trait") => Cell::Traits(self.target.conditions.bit(record)),
            _ if record.is_a("Feature") => Cell::Feature(SpelledFeature {
                id: self.target.conditions.feature(&[record])?,
                spelling: spell_features(&[record]).concat(),
            }),
            _ if record.is_a("Operation") => Cell::Op(self.op(record)?),
            _ => return Ok(None),
        }))
    }
}
