//! The tree of DWARF entries, as gimli reads it.

use std::ops::Range;

use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, constants as dw};

use super::sections::Sections;

/// Longer chains of references are taken for cycles.
pub const LONGEST_CHAIN: usize = 64;

pub enum Value {
    Number(i128),
    Text(String),
    Bytes(Vec<u8>),
    /// An offset into `.debug_info`.
    Reference(usize),
    /// An expression for each range of code.
    List(Vec<(Range<u64>, Vec<u8>)>),
}

pub struct Entry {
    offset: usize,
    pub tag: DwTag,
    parent: Option<usize>,
    children: Vec<usize>,
    attributes: Vec<(DwAt, Value)>,
}

impl Entry {
    fn own(&self, name: DwAt) -> Option<&Value> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn has(&self, name: DwAt) -> bool {
        self.own(name).is_some()
    }
}

pub struct Entries {
    /// In the order of their offsets.
    pub all: Vec<Entry>,
}

impl Entries {
    pub fn read(sections: &Sections) -> gimli::Result<Entries> {
        let section = |id: gimli::SectionId| {
            Ok::<_, gimli::Error>(EndianSlice::new(
                sections.get(id.name()).map_or(&[][..], Vec::as_slice),
                LittleEndian,
            ))
        };
        let (dwarf, mut all) = (gimli::Dwarf::load(section)?, Vec::<Entry>::new());
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let abbreviations = dwarf.abbreviations(&header)?;
            let (mut cursor, mut around) = (header.entries(&abbreviations), Vec::new());
            let in_section = |offset: gimli::UnitOffset| header.offset().0 + offset.0;
            while let Some(entry) = cursor.next_dfs()? {
                let mut attributes = Vec::new();
                for attribute in entry.attrs() {
                    let value = match attribute.raw_value() {
                        AttributeValue::UnitRef(offset) => Value::Reference(in_section(offset)),
                        AttributeValue::DebugInfoRef(offset) => Value::Reference(offset.0),
                        AttributeValue::String(text) => Value::Text(text.to_string_lossy().into()),
                        AttributeValue::Block(bytes) => Value::Bytes(bytes.to_vec()),
                        AttributeValue::Addr(address) => Value::Number(address.into()),
                        AttributeValue::Sdata(number) => Value::Number(number.into()),
                        AttributeValue::Flag(is_set) => Value::Number(is_set.into()),
                        AttributeValue::SecOffset(offset) if attribute.name() == dw::DW_AT_location => {
                            let offset = gimli::LocationListsOffset(offset);
                            let (mut list, mut ranges) =
                                (dwarf.locations.raw_locations(offset, header.encoding())?, Vec::new());
                            while let Some(gimli::RawLocListEntry::AddressOrOffsetPair { begin, end, data }) =
                                list.next()?
                            {
                                ranges.push((begin..end, data.0.to_vec()));
                            }
                            Value::List(ranges)
                        }
                        other => Value::Number(other.udata_value().unwrap_or(0).into()),
                    };
                    attributes.push((attribute.name(), value));
                }
                around.truncate(entry.depth().max(0) as usize);
                let (parent, index): (Option<usize>, _) = (around.last().copied(), all.len());
                parent.into_iter().for_each(|parent| all[parent].children.push(index));
                all.push(Entry {
                    offset: in_section(entry.offset()),
                    tag: entry.tag(),
                    parent,
                    children: Vec::new(),
                    attributes,
                });
                around.push(index);
            }
        }
        Ok(Entries { all })
    }

    pub fn children<'e>(&'e self, entry: &'e Entry) -> impl Iterator<Item = &'e Entry> {
        entry.children.iter().map(|&child| &self.all[child])
    }

    fn referred_to(&self, value: &Value) -> Option<&Entry> {
        let &Value::Reference(offset) = value else { return None };
        self.all.binary_search_by_key(&offset, |entry| entry.offset).ok().map(|index| &self.all[index])
    }

    /// Its own attribute, or that of the entry that it is a copy or the definition of.
    pub fn value<'e>(&'e self, entry: &'e Entry, name: DwAt) -> Option<&'e Value> {
        let origin = |entry: &&'e Entry| {
            self.referred_to(entry.own(dw::DW_AT_abstract_origin).or(entry.own(dw::DW_AT_specification))?)
        };
        std::iter::successors(Some(entry), origin).take(LONGEST_CHAIN).find_map(|entry| entry.own(name))
    }

    pub fn target<'e>(&'e self, entry: &'e Entry, name: DwAt) -> Option<&'e Entry> {
        self.referred_to(self.value(entry, name)?)
    }

    pub fn text<'e>(&'e self, entry: &'e Entry, name: DwAt) -> Option<&'e str> {
        if let Value::Text(text) = self.value(entry, name)? { Some(text) } else { None }
    }

    pub fn number(&self, entry: &Entry, name: DwAt) -> Option<i128> {
        match self.value(entry, name)? {
            &Value::Number(number) => Some(number),
            Value::Bytes(bytes) => Some(bytes.iter().rfold(0, |number, &byte| number << 8 | i128::from(byte))),
            _ => None,
        }
    }

    pub fn is_in_function(&self, entry: &Entry) -> bool {
        let mut around = std::iter::successors(entry.parent, |&index| self.all[index].parent);
        around.any(|index| self.all[index].tag == dw::DW_TAG_subprogram)
    }

    /// From the innermost block out to its function, or the inlined call that it is in.
    pub fn scopes_at(&self, address: u64) -> Vec<&Entry> {
        let span = |entry: &Entry| Some(self.number(entry, dw::DW_AT_low_pc)?..self.number(entry, dw::DW_AT_high_pc)?);
        let holds = |entry: &&Entry| span(entry).is_some_and(|span| span.contains(&address.into()));
        let function = self.all.iter().filter(|entry| entry.tag == dw::DW_TAG_subprogram).find(holds);
        // Where the spans of neighbours overlap, gdb takes the one that starts last.
        let inner = |&outer: &_| {
            let nested = self.children(outer).filter(|entry| entry.tag != dw::DW_TAG_subprogram);
            nested.filter(holds).max_by_key(|entry| span(entry).map(|span| span.start))
        };
        let mut scopes: Vec<&Entry> = std::iter::successors(function, inner).collect();
        scopes.drain(..scopes.iter().rposition(|scope| scope.tag != dw::DW_TAG_lexical_block).unwrap_or(0));
        scopes.reverse();
        scopes
    }
}
