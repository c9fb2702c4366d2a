//! Groups of attributes, and the lists of groups that functions and calls name.

use rustc_hash::FxHashMap;

use super::Index;
use super::codes::attribute as kind;
use super::record::{Fields, Record, bytes_of, signed};
use super::stream::Block;
use super::types::TypeTable;
use crate::ir::{Attributes, Effects, Text, ValueAttributes, mask};
use crate::support::diagnostic::Result;

/// The other subjects are the result, which is 0, and the parameters from 1.
const FUNCTION: u32 = u32::MAX;

const OLD_EFFECTS: [(u64, &[u8]); 6] = [
    (kind::READ_NONE, b"readnone"),
    (kind::READ_ONLY, b"readonly"),
    (kind::WRITE_ONLY, b"writeonly"),
    (45, b"argmemonly"),
    (49, b"inaccessiblememonly"),
    (50, b"inaccessiblemem_or_argmemonly"),
];

#[derive(Default)]
struct Group<'a> {
    subject: u32,
    function: Attributes<'a>,
    value: ValueAttributes,
    /// Before LLVM 9, `byval` takes its type from the pointer.
    copies_pointee: bool,
}

#[derive(Default)]
pub struct AttributeTable<'a> {
    groups: Vec<Group<'a>>,
    group_indices: FxHashMap<u64, usize>,
    lists: Vec<Vec<usize>>,
}

impl<'a> AttributeTable<'a> {
    pub fn read_groups(&mut self, mut block: Block, types: &TypeTable) -> Result<()> {
        let mut record = Record::default();
        while block.next_record(&mut record)? {
            let mut fields = record.read();
            self.group_indices.insert(fields.next()?, self.groups.len());
            let mut group = Group { subject: fields.next()? as u32, ..Group::default() };
            while !fields.rest.is_empty() {
                group.read_attribute(&mut fields, types)?;
            }
            self.groups.push(group);
        }
        Ok(())
    }

    pub fn read_lists(&mut self, mut block: Block) -> Result<()> {
        let mut record = Record::default();
        while block.next_record(&mut record)? {
            let list: Option<Vec<usize>> = record.fields.iter().map(|id| self.group_indices.get(id).copied()).collect();
            let Some(mut list) = list else { return record.read().corrupt("an attribute group is not defined") };
            list.sort_by_key(|&group| self.groups[group].subject);
            list.dedup_by_key(|group| self.groups[*group].subject);
            self.lists.push(list);
        }
        Ok(())
    }
}

impl Group<'_> {
    fn read_attribute(&mut self, fields: &mut Fields, types: &TypeTable) -> Result<()> {
        let form = fields.next()?;
        if let 3 | 4 = form {
            let (key, value) = (string(fields)?, if form == 4 { string(fields)? } else { Text::default() });
            self.value.add_string(&key);
            self.function.strings.push((key, value));
            return Ok(());
        }
        let kind = fields.next()?;
        let old_effects = OLD_EFFECTS.iter().find(|old| old.0 == kind).and_then(|old| Effects::of_old_attribute(old.1));
        self.function.effects = self.function.effects.and(old_effects.unwrap_or_default());
        match (form, kind) {
            (0, kind::CONVERGENT) => self.function.effects.is_convergent = true,
            (0, kind::WILL_RETURN) => self.function.effects.will_return = true,
            (1, kind::MEMORY) => self.function.effects = self.function.effects.and(memory_effects(fields.next()?)),
            (0, kind::NO_CAPTURE) => self.value.is_not_captured = true,
            (1, kind::CAPTURES) => self.value.is_not_captured = fields.next()? == 0,
            (6, kind::ELEMENT_TYPE) => self.value.element_type = Some(types.next(fields)?),
            (7, kind::RANGE) if fields.ahead(0) <= 64 => {
                let [bits, least, end] = [fields.next()?, fields.next()?, fields.next()?];
                self.value.range = Some([least, end].map(|number| signed(number) as u64 & mask(bits as u32)));
            }
            (0, kind::ALWAYS_INLINE) => self.function.always_inline = true,
            (0, kind::NO_INLINE) => self.function.no_inline = true,
            (0, kind::NO_RETURN) => self.function.no_return = true,
            (0, kind::SIGN_EXTEND) => self.value.sign_extends = true,
            (0, kind::NO_ALIAS) => self.value.no_alias = true,
            (0, kind::READ_ONLY | kind::READ_NONE) => self.value.read_only = true,
            (0, kind::WRITE_ONLY) => self.value.write_only = true,
            (0 | 5, kind::BY_VALUE) => self.copies_pointee = true,
            (0 | 5, _) => {}
            (1, kind::ALIGN) => self.value.alignment = Some(alignment(fields)?),
            (1, kind::ALIGN_STACK) => self.value.stack_alignment = Some(alignment(fields)?),
            (6, kind::BY_VALUE) => self.value.by_value = Some(types.next(fields)?),
            (6, kind::BY_REFERENCE) => self.value.by_reference = Some(types.next(fields)?),
            (1 | 6, _) => _ = fields.next()?,
            (7 | 8, _) => {
                let (count, bits) = (if form == 8 { fields.next()? } else { 1 }, fields.next()?);
                (0..count).try_for_each(|_| fields.skip_range(bits))?;
            }
            _ => return fields.corrupt("an attribute has an unknown form"),
        }
        Ok(())
    }
}

/// Two bits for each place, and a version in the top byte. Places that we do not tell apart add to the rest.
fn memory_effects(bits: u64) -> Effects {
    let access = |place: u32| (bits >> (2 * place) & 3) as u8;
    Effects::accessing([access(0), access(1), (2..28).map(access).fold(0, |all, each| all | each)])
}

fn string(fields: &mut Fields) -> Result<Text<'static>> {
    let length = fields.rest.iter().take_while(|&&byte| byte != 0).count();
    Ok(bytes_of(&fields.take(length as u64 + 1)?[..length]).into())
}

fn alignment(fields: &mut Fields) -> Result<u64> {
    match fields.next()? {
        bytes if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(bytes),
        _ => fields.corrupt("an alignment is not a power of two, up to 2^32"),
    }
}

/// The attributes of a function or a call.
#[derive(Clone, Copy)]
pub struct AttributeList<'i, 'a> {
    index: &'i Index<'a>,
    /// By rising subject.
    groups: &'i [usize],
}

impl<'i, 'a> AttributeList<'i, 'a> {
    #[inline]
    pub fn next(index: &'i Index<'a>, fields: &mut Fields) -> Result<Self> {
        let groups = match fields.next()?.checked_sub(1) {
            Some(number) => &fields.look_up(&index.attributes.lists, number, "attribute list")?[..],
            None => &[],
        };
        Ok(AttributeList { index, groups })
    }

    #[inline]
    fn group(self, subject: u32) -> Option<&'i Group<'a>> {
        let all = &self.index.attributes.groups;
        let place = self.groups.binary_search_by_key(&subject, |&group| all[group].subject).ok()?;
        Some(&all[self.groups[place]])
    }

    pub fn function(self) -> Attributes<'a> {
        self.group(FUNCTION).map(|group| group.function.clone()).unwrap_or_default()
    }

    #[inline]
    pub fn effects(self) -> Effects {
        self.group(FUNCTION).map(|group| group.function.effects).unwrap_or_default()
    }

    #[inline]
    pub fn result(self) -> ValueAttributes {
        self.group(0).map(|group| group.value).unwrap_or_default()
    }

    pub fn copies_pointee(self, index: usize) -> bool {
        self.group(index as u32 + 1).is_some_and(|group| group.copies_pointee && group.value.by_value.is_none())
    }

    /// `signature` is the number of the function type.
    #[inline]
    pub fn parameter(self, signature: u64, index: usize) -> ValueAttributes {
        match self.group(index as u32 + 1) {
            Some(group) if group.copies_pointee => {
                ValueAttributes { by_value: self.index.types.parameter_pointee(signature, index), ..group.value }
            }
            group => group.map(|group| group.value).unwrap_or_default(),
        }
    }
}
