//! The layout of each kernel's arguments, in columns.

use std::fmt::Write;

use super::yaml;
use crate::amdgpu::Value;
use crate::amdgpu::tables::Format;

/// A longer cell pushes its own row out, and no other.
const WIDEST_COLUMN: usize = 48;

pub fn kernels(format: &Format, root: &Value) -> String {
    let mut text = String::new();
    let Some((kernels, kernel)) = format.root.inner() else { return text };
    let arguments = kernel.inner().map_or("", |(name, _)| name);
    for kernel in root.get(kernels).map_or(&[][..], Value::items) {
        _ = writeln!(text, "kernel {}", cell(kernel.get(format.name_key)));
        write_rows(&rows(format, kernel.get(arguments).map_or(&[], Value::items)), &mut text);
        text.push('\n');
    }
    text
}

fn cell(value: Option<&Value>) -> String {
    match value {
        None => "-".into(),
        Some(Value::Text(text)) if !text.contains(char::is_control) => text.to_string(),
        Some(value) => yaml::line(value),
    }
}

fn rows(format: &Format, arguments: &[Value]) -> Vec<Vec<String>> {
    let titles = ["offset", "size"].into_iter().chain(format.columns.iter().map(|column| column.0));
    let mut rows = vec![titles.map(String::from).collect()];
    let mut end = Some(0u64);
    for argument in arguments {
        let number = |key: Option<&str>| argument.get(key?)?.as_unsigned();
        let aligned = || end?.checked_next_multiple_of(number(format.alignment_key)?);
        let (offset, size) = (number(format.offset_key).or_else(aligned), number(Some(format.size_key)));
        end = offset.zip(size).and_then(|(offset, size)| offset.checked_add(size));
        let numbers = [offset, size].map(|number| cell(number.map(Value::from).as_ref()));
        rows.push(
            numbers.into_iter().chain(format.columns.iter().map(|column| cell(argument.get(column.1)))).collect(),
        );
    }
    rows
}

fn write_rows(rows: &[Vec<String>], text: &mut String) {
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(|column| widest(column).min(WIDEST_COLUMN)).collect();
    for row in rows {
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            _ = if column < 2 { write!(text, "  {cell:>width$}") } else { write!(text, "  {cell:width$}") };
        }
        text.truncate(text.trim_end().len());
        text.push('\n');
    }
}
