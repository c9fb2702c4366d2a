//! The tree of entries, and its encoding. An entry can be referred to before it has a parent or attributes.

use gimli::{DwAt, DwForm, DwTag, constants as dw};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::data::{Address, Data, Extent, Relocation, Section};
use crate::support::diagnostic::{Position, Result};

const VERSION: u64 = 2;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entry(u32);

impl Entry {
    pub const FIRST: Entry = Entry(0);
}

struct Item {
    tag: DwTag,
    /// Children are in the order of this, and then of their making.
    rank: u16,
    parent: u32,
    /// Its first attribute and its last.
    attributes: [u32; 2],
    /// The entry that must be understood before it can be, such as the type that it renames.
    basis: u32,
    position: Position,
}

struct Attribute {
    name: DwAt,
    form: DwForm,
    next: u32,
    /// In `Tree::values`. For a reference, the start of its bytes is the entry.
    value: Extent,
}

pub struct Tree {
    pub address_size: u8,
    items: Vec<Item>,
    attributes: Vec<Attribute>,
    values: Data,
}

impl Tree {
    pub fn new(address_size: u8) -> Tree {
        Tree { address_size, items: Vec::new(), attributes: Vec::new(), values: Data::default() }
    }

    /// About the bytes that it will take.
    pub fn size(&self) -> usize {
        self.items.len() + 4 * self.attributes.len() + self.values.bytes.len()
    }

    pub fn add(&mut self, tag: DwTag, position: Position) -> Entry {
        self.items.push(Item { tag, rank: u16::MAX, parent: NONE, attributes: [NONE; 2], basis: NONE, position });
        Entry(self.items.len() as u32 - 1)
    }

    pub fn add_child(&mut self, parent: Entry, tag: DwTag) -> Entry {
        let child = self.add(tag, self.items[parent.0 as usize].position);
        self.adopt(parent, child);
        child
    }

    pub fn adopt(&mut self, parent: Entry, child: Entry) {
        self.items[child.0 as usize].parent = parent.0;
    }

    pub fn tag(&self, entry: Entry) -> DwTag {
        self.items[entry.0 as usize].tag
    }

    /// Parameters come first, in the order of their numbers. Anything else has zero.
    pub fn number_parameter(&mut self, entry: Entry, number: u64) {
        self.items[entry.0 as usize].rank = number.wrapping_sub(1).try_into().unwrap_or(u16::MAX);
    }

    fn attributes_of(&self, index: u32) -> impl Iterator<Item = &Attribute> + Clone {
        let at = |index: u32| self.attributes.get(index as usize);
        std::iter::successors(at(self.items[index as usize].attributes[0]), move |attribute| at(attribute.next))
    }

    pub fn has(&self, entry: Entry, name: DwAt) -> bool {
        self.attributes_of(entry.0).any(|attribute| attribute.name == name)
    }

    #[inline]
    fn push(&mut self, entry: Entry, name: DwAt, form: DwForm, value: Extent) {
        let (index, [first, last]) = (self.attributes.len() as u32, &mut self.items[entry.0 as usize].attributes);
        match std::mem::replace(last, index) {
            NONE => *first = index,
            before => self.attributes[before as usize].next = index,
        }
        self.attributes.push(Attribute { name, form, next: NONE, value });
    }

    #[inline]
    pub fn set(&mut self, entry: Entry, name: DwAt, form: DwForm, write: impl FnOnce(&mut Data)) {
        let value = self.values.extent_of(write);
        self.push(entry, name, form, value);
    }

    #[inline]
    pub fn flag(&mut self, entry: Entry, name: DwAt, is_set: bool) {
        if is_set {
            self.set(entry, name, dw::DW_FORM_flag, |data| data.bytes.push(1));
        }
    }

    /// In as few bytes as hold it.
    pub fn number(&mut self, entry: Entry, name: DwAt, number: u64) {
        let (form, size) = match number {
            0..=0xff => (dw::DW_FORM_data1, 1),
            0x100..=0xffff => (dw::DW_FORM_data2, 2),
            0x1_0000..=0xffff_ffff => (dw::DW_FORM_data4, 4),
            _ => (dw::DW_FORM_data8, 8),
        };
        self.set(entry, name, form, |data| data.fixed(number, size));
    }

    #[inline]
    pub fn nonzero(&mut self, entry: Entry, name: DwAt, number: u64) {
        if number != 0 {
            self.number(entry, name, number);
        }
    }

    /// Nothing for an empty one. A zero byte would end it early, so that is spelled out.
    #[inline]
    pub fn text(&mut self, entry: Entry, name: DwAt, text: &[u8]) {
        if text.is_empty() {
            return;
        }
        self.set(entry, name, dw::DW_FORM_string, |data| {
            match text.contains(&0) {
                true => data.bytes.extend(text.split(|&byte| byte == 0).collect::<Vec<_>>().join(&b"\\0"[..])),
                false => data.bytes.extend_from_slice(text),
            }
            data.bytes.push(0);
        });
    }

    /// An expression, or the bytes of a constant.
    pub fn block(&mut self, entry: Entry, name: DwAt, write: impl FnOnce(&mut Data)) {
        let value = self.values.extent_of(write);
        self.push(entry, name, if value.bytes.len() < 256 { dw::DW_FORM_block1 } else { dw::DW_FORM_block4 }, value);
    }

    pub fn address(&mut self, entry: Entry, name: DwAt, address: Address) {
        let (form, size) = match address {
            Address::Within(..) => (dw::DW_FORM_data4, 4),
            _ => (dw::DW_FORM_addr, self.address_size),
        };
        self.set(entry, name, form, |data| data.address(address, size));
    }

    pub fn refer(&mut self, entry: Entry, name: DwAt, target: Entry) {
        if matches!(name, dw::DW_AT_specification | dw::DW_AT_import)
            || name == dw::DW_AT_type && self.items[entry.0 as usize].basis == NONE
        {
            self.items[entry.0 as usize].basis = target.0;
        }
        let mut value = Extent::default();
        value.bytes = target.0..target.0;
        self.push(entry, name, dw::DW_FORM_ref4, value);
    }

    /// A debugger would follow such a chain for ever.
    fn check_bases(&self) -> Result<()> {
        let mut walks = vec![NONE; self.items.len()];
        for start in 0..self.items.len() as u32 {
            let mut at = start;
            while at != NONE && walks[at as usize] == NONE {
                walks[at as usize] = start;
                at = self.items[at as usize].basis;
            }
            if at != NONE && walks[at as usize] == start {
                return self.items[at as usize].position.fail("this node is defined in terms of itself");
            }
        }
        Ok(())
    }

    /// All entries in the order of the section, each with its depth. A block that declares nothing is left out, and its
    /// children go to its parent.
    fn flatten(&self) -> Result<Vec<(u32, u32)>> {
        let count = self.items.len();
        // A counting sort by parent, with the units last.
        let parent = |item: &Item| (item.parent as usize).min(count);
        let mut ends = vec![0u32; count + 2];
        self.items.iter().for_each(|item| ends[parent(item) + 1] += 1);
        (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
        let mut children = vec![0; count];
        for (item, index) in self.items.iter().zip(0..) {
            children[ends[parent(item)] as usize] = index;
            ends[parent(item)] += 1;
        }
        let range = |index: usize| index.checked_sub(1).map_or(0, |before| ends[before]) as usize..ends[index] as usize;
        let is_scope = |&child: &u32| {
            matches!(self.items[child as usize].tag, dw::DW_TAG_lexical_block | dw::DW_TAG_inlined_subroutine)
        };
        let (mut order, mut is_reached) = (Vec::with_capacity(count), vec![false; count]);
        let mut pending: Vec<(u32, u32)> = children[range(count)].iter().rev().map(|&unit| (unit, 0)).collect();
        while let Some((index, depth)) = pending.pop() {
            is_reached[index as usize] = true;
            let own = &mut children[range(index as usize)];
            own.sort_by_key(|&child| self.items[child as usize].rank);
            let is_kept = self.items[index as usize].tag != dw::DW_TAG_lexical_block || !own.iter().all(is_scope);
            order.extend(is_kept.then_some((index, depth)));
            pending.extend(own.iter().rev().map(|&child| (child, depth + u32::from(is_kept))));
        }
        // What no unit leads to is in a cycle of parents, or below one.
        let Some(lost) = is_reached.iter().position(|&is_reached| !is_reached) else { return Ok(order) };
        let in_cycle = (0..count).fold(lost, |at, _| self.items[at].parent as usize);
        self.items[in_cycle].position.fail("this scope lies within itself")
    }

    /// Gives the abbreviations and the entries.
    pub fn encode(&self) -> Result<[(Section, Data); 2]> {
        self.check_bases()?;
        let order = self.flatten()?;
        let units = || order.chunk_by(|_, &(_, depth)| depth > 0);
        let mut homes = vec![0; self.items.len()];
        units().zip(0..).for_each(|(unit, number)| unit.iter().for_each(|&(index, _)| homes[index as usize] = number));
        let mut encoder = Encoder::new(self, homes);
        units().for_each(|unit| encoder.unit(unit));
        Ok(encoder.finish())
    }
}

struct Encoder<'e> {
    tree: &'e Tree,
    /// The unit of each entry, and its offset in the section.
    homes: Vec<u32>,
    offsets: Vec<u32>,
    /// A tag, whether it has children, and the name and form of each attribute.
    abbreviations: IndexSet<Vec<u16>, FxBuildHasher>,
    abbreviation: Vec<u16>,
    /// Where each reference within a unit is, the entry that it names, and where the unit starts.
    references: Vec<(u32, u32, u32)>,
    out: Data,
}

impl<'e> Encoder<'e> {
    fn new(tree: &'e Tree, homes: Vec<u32>) -> Self {
        let (abbreviations, abbreviation, references) = Default::default();
        let (offsets, mut out) = (vec![0; homes.len()], Data::default());
        out.bytes.reserve(tree.size());
        Encoder { tree, homes, offsets, abbreviations, abbreviation, references, out }
    }

    fn unit(&mut self, entries: &[(u32, u32)]) {
        let start = self.out.len();
        self.out.fixed(0, 4);
        self.out.fixed(VERSION, 2);
        self.out.address(Address::Within(Section::Abbreviations, 0), 4);
        self.out.bytes.push(self.tree.address_size);
        for (place, &(index, depth)) in entries.iter().enumerate() {
            let next_depth = entries.get(place + 1).map_or(0, |&(_, depth)| depth);
            self.entry(index, next_depth > depth, start);
            self.out.bytes.extend((next_depth..depth).map(|_| 0));
        }
        self.out.patch(start, self.out.len() - start - 4, 4);
    }

    fn entry(&mut self, index: u32, has_children: bool, unit_start: u32) {
        let (tree, item, attributes) = (self.tree, &self.tree.items[index as usize], self.tree.attributes_of(index));
        let form = |attribute: &Attribute| match attribute.form {
            dw::DW_FORM_ref4 if self.homes[attribute.value.bytes.start as usize] != self.homes[index as usize] => {
                dw::DW_FORM_ref_addr
            }
            form => form,
        };
        self.abbreviation.clear();
        self.abbreviation.extend([item.tag.0, has_children.into()]);
        attributes.clone().for_each(|attribute| self.abbreviation.extend([attribute.name.0, form(attribute).0]));
        let known = self.abbreviations.get_index_of(&self.abbreviation);
        let number = known.unwrap_or_else(|| self.abbreviations.insert_full(self.abbreviation.clone()).0);
        self.offsets[index as usize] = self.out.len();
        self.out.unsigned(number as u64 + 1);
        for attribute @ Attribute { value, .. } in attributes {
            match form(attribute) {
                dw::DW_FORM_ref4 => {
                    self.references.push((self.out.len(), value.bytes.start, unit_start));
                    self.out.fixed(0, 4);
                }
                // The entry stands in for its offset until that is known.
                dw::DW_FORM_ref_addr => {
                    self.out.address(Address::Within(Section::Entries, value.bytes.start), tree.address_size)
                }
                dw::DW_FORM_block1 => self.out.fixed(value.bytes.len() as u64, 1),
                dw::DW_FORM_block4 => self.out.fixed(value.bytes.len() as u64, 4),
                _ => {}
            }
            if !value.bytes.is_empty() {
                self.out.append(&tree.values, value);
            }
        }
    }

    fn finish(mut self) -> [(Section, Data); 2] {
        for (offset, entry, unit_start) in self.references {
            self.out.patch(offset, self.offsets[entry as usize] - unit_start, 4);
        }
        for Relocation { address, .. } in &mut self.out.relocations {
            if let Address::Within(Section::Entries, entry) = address {
                *entry = self.offsets[*entry as usize];
            }
        }
        let mut table = Data::default();
        for (abbreviation, number) in self.abbreviations.iter().zip(1..) {
            table.unsigned(number);
            abbreviation.iter().chain(&[0, 0]).for_each(|&field| table.unsigned(field.into()));
        }
        table.bytes.push(0);
        [(Section::Abbreviations, table), (Section::Entries, self.out)]
    }
}
