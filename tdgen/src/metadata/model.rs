//! Formats as trees of keys. Each part keeps its record, for errors.

use std::ops::RangeInclusive;

use heck::{ToShoutySnakeCase, ToUpperCamelCase};

use crate::Diagnostic;
use crate::lang::{Record, Records, Value};
use crate::model::{check_nesting, error_at, is_ident};

type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Model<'r> {
    pub formats: Vec<Format<'r>>,
    pub enumerators: Vec<Enumerator<'r>>,
    pub distinct: Vec<DistinctRow<'r>>,
}

pub struct DistinctRow<'r> {
    pub record: Record<'r>,
    pub table: &'r str,
    /// What no other row of the table may have, by field.
    pub values: Vec<(&'r str, Value<'r>)>,
}

pub struct Format<'r> {
    pub record: Record<'r>,
    pub wire: Wire<'r>,
    pub root: Group<'r>,
    pub selects: Expression<'r>,
    pub checks: Expression<'r>,
    pub tolerates_short_lists: bool,
    pub hidden_condition: Expression<'r>,
    pub hidden_alignment: u32,
    pub most_hidden_bytes: Option<u32>,
    pub section: &'r str,
    pub section_alignment: u32,
    pub name_key: &'r str,
    pub offset_key: Option<&'r str>,
    pub size_key: &'r str,
    pub alignment_key: Option<&'r str>,
    /// Titles and key names.
    pub columns: Vec<(&'r str, &'r str)>,
}

pub enum Wire<'r> {
    ByteStream { padding: u8 },
    MessagePack { begin: &'r str, end: &'r str, note_owner: &'r str, note_type: u32 },
}

pub struct Group<'r> {
    pub record: Record<'r>,
    pub keys: Vec<Key<'r>>,
    /// By rising offset.
    pub hidden: Vec<Hidden<'r>>,
}

pub struct Key<'r> {
    pub record: Record<'r>,
    pub name: &'r str,
    pub number: Option<u8>,
    pub end_number: Option<u8>,
    pub ty: Type<'r>,
    pub value: Expression<'r>,
    pub versions: RangeInclusive<u8>,
    pub word: &'r str,
    pub on_hidden: bool,
    pub given: bool,
    pub required: bool,
}

pub enum Type<'r> {
    /// `Flag`, `Boolean`, `Text` or `Reserved`.
    Plain(&'r str),
    Unsigned(u8),
    Enumeration(Record<'r>, u8),
    Array(Box<Type<'r>>, u32),
    Repeated(Box<Type<'r>>),
    Groups(Group<'r>),
}

pub struct Enumerator<'r> {
    pub record: Record<'r>,
    pub of: Record<'r>,
    pub name: &'r str,
    pub label: &'r str,
    pub number: Option<u32>,
}

pub struct Hidden<'r> {
    pub record: Record<'r>,
    pub offset: u32,
    pub size: u32,
    pub versions: RangeInclusive<u8>,
    pub condition: Expression<'r>,
    /// By the index of the key in the group, rising.
    pub values: Vec<(usize, Expression<'r>)>,
}

#[derive(Clone)]
pub enum Expression<'r> {
    Number(u64),
    Text(&'r str),
    Enumerator(Record<'r>, &'r str),
    Apply(&'r str, Vec<Expression<'r>>),
}

const KERNEL_DEPTH: u8 = 1;
const ARGUMENT_DEPTH: u8 = 2;
/// Each gets its own copy of the group that it holds, so their numbers multiply.
const MOST_INNER_GROUPS: usize = 16;

impl<'r> Model<'r> {
    pub fn read(records: &'r Records) -> Result<Model<'r>> {
        let dags = ["Value", "Condition", "Selects", "Checks", "HiddenCondition"];
        check_nesting(records, &["ValueType"], &["Key", "Set", "HiddenArgument", "Format"], &dags)?;
        for record in records.derived_from("Key") {
            record.get::<Record>("In")?;
        }
        Ok(Model {
            formats: records.derived_from("Format").map(|record| format(records, record)).collect::<Result<_>>()?,
            enumerators: records.derived_from("Enumerator").map(enumerator).collect::<Result<_>>()?,
            distinct: records.derived_from("Distinct").map(distinct_values).collect::<Result<_>>()?,
        })
    }
}

impl<'r> Group<'r> {
    /// This group and those inside it, from the outside in.
    pub fn with_inner(&self) -> Vec<&Group<'r>> {
        let inner =
            self.keys.iter().filter_map(|key| if let Type::Groups(group) = &key.ty { Some(group) } else { None });
        [self].into_iter().chain(inner.flat_map(Group::with_inner)).collect()
    }
}

fn format<'r>(records: &'r Records, record: Record<'r>) -> Result<Format<'r>> {
    require_ident(record, &record.name().to_shouty_snake_case())?;
    let name_of = |key: Record<'r>| key.get::<&str>("Name");
    let optional_key = |field| record.get::<Option<Record>>(field)?.map(name_of).transpose();
    let column = |column: Record<'r>| Ok((column.get("Title")?, name_of(column.get("Shows")?)?));
    let wire = match record.is_a("ByteStream") {
        true => Wire::ByteStream { padding: record.get("Padding")? },
        false => Wire::MessagePack {
            begin: record.get("Begin")?,
            end: record.get("End")?,
            note_owner: record.get("NoteOwner")?,
            note_type: record.get("NoteType")?,
        },
    };
    Ok(Format {
        record,
        wire,
        root: group(records, record.get("Root")?, record, 0)?,
        selects: expression(record.get("Selects")?, record, KERNEL_DEPTH)?,
        checks: expression(record.get("Checks")?, record, ARGUMENT_DEPTH)?,
        tolerates_short_lists: record.get("ToleratesShortLists")?,
        hidden_condition: expression(record.get("HiddenCondition")?, record, KERNEL_DEPTH)?,
        hidden_alignment: power_of_two(record, "HiddenAlignment")?,
        most_hidden_bytes: record.get("MostHiddenBytes")?,
        section: record.get("Section")?,
        section_alignment: power_of_two(record, "SectionAlignment")?,
        name_key: name_of(record.get("NameKey")?)?,
        offset_key: optional_key("OffsetKey")?,
        size_key: name_of(record.get("SizeKey")?)?,
        alignment_key: optional_key("AlignmentKey")?,
        columns: record.get::<Vec<Record>>("Columns")?.into_iter().map(column).collect::<Result<_>>()?,
    })
}

fn require_ident(record: Record, spelled: &str) -> Result<()> {
    if is_ident(spelled) { Ok(()) } else { Err(error_at(record, format!("\"{record}\" cannot be a name in Rust"))) }
}

/// Each group is one scope deeper than its `user`, so none can hold itself.
fn group<'r>(records: &'r Records, record: Record<'r>, user: Record<'r>, depth: u8) -> Result<Group<'r>> {
    let scope: Record = record.get("For")?;
    if scope.get::<u8>("Depth")? != depth || depth > ARGUMENT_DEPTH {
        return Err(error_at(user, format!("`{record}` is a group for `{scope}`, and cannot stand here"))
            .note("a module holds kernels, and a kernel holds arguments"));
    }
    let members = |class| records.derived_from(class).filter(move |member| member.get("In") == Ok(record));
    let holds_group = |key: &Record| {
        key.get::<Record>("Type").and_then(|ty| ty.get("Element")).is_ok_and(|element: Record| element.is_a("Group"))
    };
    if let Some(extra) = members("Key").filter(holds_group).nth(MOST_INNER_GROUPS) {
        return Err(error_at(extra, format!("at most {MOST_INNER_GROUPS} keys of a group can hold groups")));
    }
    let keys: Vec<Key> = members("Key").map(|member| key(records, member, depth)).collect::<Result<_>>()?;
    let mut hidden: Vec<Hidden> =
        members("HiddenArgument").map(|member| hidden(member, &keys, depth)).collect::<Result<_>>()?;
    hidden.sort_by_key(|hidden| hidden.offset);
    Ok(Group { record, keys, hidden })
}

fn key<'r>(records: &'r Records, record: Record<'r>, depth: u8) -> Result<Key<'r>> {
    let ty: Record = record.get("Type")?;
    let element = if ty.is_a("Repeated") { Some(ty.get::<Record>("Element")?) } else { None };
    let ty = match element {
        Some(element) if element.is_a("Group") => Type::Groups(group(records, element, record, depth + 1)?),
        Some(element) => Type::Repeated(value_type(element, record)?.into()),
        None => value_type(ty, record)?,
    };
    let key = Key {
        record,
        name: record.get("Name")?,
        number: record.get("Number")?,
        end_number: record.get("EndNumber")?,
        ty,
        value: expression(record.get("Value")?, record, depth)?,
        versions: versions(record)?,
        word: record.get("Word")?,
        on_hidden: record.get("OnHidden")?,
        given: record.get("Given")?,
        required: record.get("Required")?,
    };
    if key.given && !(depth == KERNEL_DEPTH && matches!(key.ty, Type::Unsigned(_) | Type::Plain("Boolean"))) {
        return Err(error_at(record, "only a kernel's numbers and booleans can be given by the user"));
    }
    Ok(key)
}

fn value_type<'r>(ty: Record<'r>, key: Record<'r>) -> Result<Type<'r>> {
    let bytes = || match ty.get("Bytes")? {
        bytes @ (1 | 2 | 4 | 8) => Ok(bytes),
        _ => Err(error_at(ty, "a number must have 1, 2, 4 or 8 bytes")),
    };
    Ok(match ty.name() {
        name @ ("Flag" | "Boolean" | "Text" | "Reserved") => Type::Plain(name),
        _ if ty.is_a("Unsigned") => Type::Unsigned(bytes()?),
        _ if ty.is_a("Enumeration") => Type::Enumeration(ty, bytes()?),
        _ if ty.is_a("Array") => Type::Array(value_type(ty.get("Element")?, key)?.into(), ty.get("Count")?),
        _ => return Err(error_at(key, "a group must be `Repeated`, and nothing can hold what is `Repeated`")),
    })
}

fn hidden<'r>(record: Record<'r>, keys: &[Key<'r>], depth: u8) -> Result<Hidden<'r>> {
    if depth != ARGUMENT_DEPTH {
        return Err(error_at(record, "a hidden argument must be in a group of arguments"));
    }
    let mut values: Vec<_> = keys.iter().map(|key| key.on_hidden.then(|| key.value.clone())).collect();
    for set in record.get::<Vec<Record>>("Values")? {
        let target: Record = set.get("Target")?;
        let index = keys.iter().position(|key| key.record == target);
        let index = index.ok_or_else(|| error_at(record, format!("`{target}` is a key of another group")))?;
        values[index] = Some(expression(set.get("Value")?, record, ARGUMENT_DEPTH)?);
    }
    Ok(Hidden {
        record,
        offset: record.get("Offset")?,
        size: power_of_two(record, "Size")?,
        versions: versions(record)?,
        condition: expression(record.get("Condition")?, record, KERNEL_DEPTH)?,
        values: values.into_iter().enumerate().filter_map(|(index, value)| Some((index, value?))).collect(),
    })
}

fn versions(record: Record) -> Result<RangeInclusive<u8>> {
    let versions = record.get("Since")?..=record.get("Until")?;
    if versions.is_empty() {
        Err(error_at(record, "no version lies between `Since` and `Until`"))
    } else {
        Ok(versions)
    }
}

fn power_of_two(record: Record, field: &str) -> Result<u32> {
    Some(record.get::<u32>(field)?)
        .filter(|number| number.is_power_of_two())
        .ok_or_else(|| error_at(record, format!("`{field}` must be a power of two")))
}

fn enumerator(record: Record<'_>) -> Result<Enumerator<'_>> {
    Ok(Enumerator {
        record,
        of: record.get("Of")?,
        name: record.get("Name")?,
        label: record.get("Label")?,
        number: record.get("Number")?,
    })
}

fn distinct_values(record: Record<'_>) -> Result<DistinctRow<'_>> {
    let mut values = Vec::new();
    for field in record.get::<Vec<&str>>("DistinctFields")? {
        match record.get(field)? {
            Value::List(items) => values.extend(items.iter().map(|item| (field, item))),
            value => values.push((field, value)),
        }
    }
    Ok(DistinctRow { record, table: record.get("Table")?, values })
}

fn expression<'r>(value: Value<'r>, user: Record<'r>, depth: u8) -> Result<Expression<'r>> {
    let not_a_value = || error_at(user, format!("`{value}` is not a number, string, enumerator or function call"));
    let dag = match value {
        Value::Int(number @ 0..) => return Ok(Expression::Number(number.cast_unsigned())),
        Value::String(text) => return Ok(Expression::Text(text)),
        Value::Record(record) if record.is_a("Enumerator") => {
            return Ok(Expression::Enumerator(record, record.get("Name")?));
        }
        Value::Dag(dag) => dag,
        _ => return Err(not_a_value()),
    };
    let function =
        dag.operator().to::<Record>().ok().filter(|record| record.is_a("Function")).ok_or_else(not_a_value)?;
    require_ident(function, &function.name().to_upper_camel_case())?;
    let scope: Record = function.get("Needs")?;
    if scope.get::<u8>("Depth")? > depth {
        return Err(error_at(user, format!("`{function}` needs `{scope}`, which this value is outside of")));
    }
    let count = dag.args().len();
    if !(function.get("FewestOperands")?..=function.get("MostOperands")?).contains(&count) {
        return Err(error_at(user, format!("`{function}` cannot take {count} operands"))
            .label(function.location(), "defined here"));
    }
    let operands = dag.args().map(|(operand, _)| expression(operand, user, depth)).collect::<Result<_>>()?;
    Ok(Expression::Apply(function.name(), operands))
}
