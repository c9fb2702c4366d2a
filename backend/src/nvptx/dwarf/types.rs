//! Types, their members, and the parameters of templates.

use gimli::{DwAt, DwAte, DwTag, constants as dw};

use super::describer::{Describer, Role};
use super::tree::Entry;
use crate::ir::debug::flag;
use crate::ir::{Bits, Constant, Node, NodeRef, Operand};
use crate::support::diagnostic::Result;
use crate::support::limits;

const POINTERS: [DwTag; 4] = [
    dw::DW_TAG_pointer_type,
    dw::DW_TAG_reference_type,
    dw::DW_TAG_rvalue_reference_type,
    dw::DW_TAG_ptr_to_member_type,
];

pub const DERIVED: &[DwTag] = &[
    POINTERS[0],
    POINTERS[1],
    POINTERS[2],
    POINTERS[3],
    dw::DW_TAG_typedef,
    dw::DW_TAG_const_type,
    dw::DW_TAG_volatile_type,
    dw::DW_TAG_restrict_type,
    dw::DW_TAG_atomic_type,
    dw::DW_TAG_immutable_type,
    dw::DW_TAG_set_type,
    dw::DW_TAG_template_alias,
];

pub const COMPOSITE: &[DwTag] = &[
    dw::DW_TAG_structure_type,
    dw::DW_TAG_class_type,
    dw::DW_TAG_union_type,
    dw::DW_TAG_array_type,
    dw::DW_TAG_enumeration_type,
];

fn tag_of(node: &Node) -> Result<DwTag> {
    node.integer("tag").map(|tag| DwTag(tag.try_into().unwrap_or(0)))
}

/// The value of an integer of up to 128 bits, or the bits of a float. Those past `i128::MAX` wrap.
fn constant_in(operand: &Operand, is_unsigned: bool) -> Option<i128> {
    let (bits, width, is_signed) = match operand {
        &Operand::Number(number) => (number.into(), 64, !is_unsigned),
        Operand::Constant(ty, _) if ty.is_pointer() || ty.is_vector() || !(1..=128).contains(&ty.bits()) => {
            return None;
        }
        Operand::Constant(_, Constant::Zero) => return Some(0),
        Operand::Constant(ty, Constant::Bits(Bits(limbs))) => {
            let [low, high] = [0, 64].map(|offset| u128::from(Bits::word(limbs, offset, 64)));
            (low | high << 64, ty.bits(), ty.is_int() && !is_unsigned)
        }
        _ => return None,
    };
    Some(if is_signed { (bits << (128 - width)) as i128 >> (128 - width) } else { bits as i128 })
}

impl<'a> Describer<'_, 'a> {
    /// Nothing for `void`.
    pub fn type_entry(&mut self, mut ty: Option<NodeRef>) -> Result<Option<Entry>> {
        let mut qualifiers = 0..limits::NESTING;
        while let Some(reference) = ty {
            if let Some(&(entry, Role::Type)) = self.entries.get(&reference) {
                return Ok(Some(entry));
            }
            let node = self.decode(reference)?;
            // DWARF 2 has neither.
            if node.kind != b"DIDerivedType"
                || !matches!(tag_of(&node)?, dw::DW_TAG_restrict_type | dw::DW_TAG_atomic_type)
            {
                return self.entry_of(reference, node, &[Role::Type]).map(Some);
            }
            if qualifiers.next().is_none() {
                return node.position.fail("this node is defined in terms of itself");
            }
            ty = node.reference("baseType")?;
        }
        Ok(None)
    }

    pub fn refer_to_type(&mut self, entry: Entry, name: DwAt, ty: Option<NodeRef>) -> Result<()> {
        self.type_entry(ty)?.into_iter().for_each(|ty| self.tree.refer(entry, name, ty));
        Ok(())
    }

    pub fn set_type(&mut self, entry: Entry, ty: Option<NodeRef>) -> Result<()> {
        self.refer_to_type(entry, dw::DW_AT_type, ty)
    }

    /// The type behind any names, qualifiers and enumerations.
    fn underlying(&mut self, mut ty: Option<NodeRef>) -> Result<Option<Node<'a>>> {
        for _ in 0..limits::NESTING {
            let Some(node) = ty.map(|ty| self.decode(ty)).transpose()? else { break };
            ty = node.reference("baseType")?;
            let tag = tag_of(&node)?;
            if ty.is_none() || POINTERS.contains(&tag) || tag == dw::DW_TAG_array_type {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    fn bits_of(&mut self, ty: Option<NodeRef>) -> Result<u64> {
        self.underlying(ty)?.map_or(Ok(0), |ty| ty.integer("size"))
    }

    pub fn is_unsigned(&mut self, ty: Option<NodeRef>) -> Result<bool> {
        let Some(node) = self.underlying(ty)? else { return Ok(false) };
        let is_signed = matches!(DwAte(node.integer("encoding")? as u8), dw::DW_ATE_signed | dw::DW_ATE_signed_char);
        Ok(!is_signed && tag_of(&node)? != dw::DW_TAG_enumeration_type)
    }

    pub fn constant(&mut self, entry: Entry, name: DwAt, value: i128) {
        match (u64::try_from(value), i64::try_from(value)) {
            (Ok(value), _) => self.tree.set(entry, name, dw::DW_FORM_udata, |data| data.unsigned(value)),
            (_, Ok(value)) => self.tree.set(entry, name, dw::DW_FORM_sdata, |data| data.signed(value)),
            _ => self.tree.block(entry, name, |data| data.bytes.extend(value.to_le_bytes())),
        }
    }

    /// Nothing for an operand that is no number, such as an address.
    fn typed_constant(&mut self, entry: Entry, name: DwAt, operand: &Operand, ty: Option<NodeRef>) -> Result<()> {
        if matches!(operand, Operand::Number(_) | Operand::Constant(..))
            && let Some(value) = constant_in(operand, self.is_unsigned(ty)?)
        {
            self.constant(entry, name, value);
        }
        Ok(())
    }

    pub fn basic_type(&mut self, entry: Entry, node: &Node) -> Result<()> {
        if self.tree.tag(entry) == dw::DW_TAG_base_type {
            self.tree.number(entry, dw::DW_AT_encoding, node.integer("encoding")?);
            self.tree.number(entry, dw::DW_AT_byte_size, node.integer("size")?.div_ceil(8));
        }
        self.name(entry, node)
    }

    /// Or a static member.
    pub fn derived_type(&mut self, entry: Entry, node: &Node<'a>) -> Result<()> {
        let (tag, flags, base) = (self.tree.tag(entry), node.integer("flags")?, node.reference("baseType")?);
        self.name(entry, node)?;
        self.set_type(entry, base)?;
        self.source_line(entry, node)?;
        self.flags(entry, flags & flag::PUBLIC);
        match tag {
            dw::DW_TAG_member | dw::DW_TAG_variable => {
                self.flags(entry, flags & flag::ARTIFICIAL);
                self.tree.flag(entry, dw::DW_AT_external, true);
                self.tree.flag(entry, dw::DW_AT_declaration, true);
                self.alignment(entry, node)?;
                self.typed_constant(entry, dw::DW_AT_const_value, node.field("extraData"), base)?;
            }
            dw::DW_TAG_ptr_to_member_type => {
                self.refer_to_type(entry, dw::DW_AT_containing_type, node.reference("extraData")?)?
            }
            dw::DW_TAG_template_alias => self.template_parameters(entry, node, "extraData", 0)?,
            _ if POINTERS.contains(&tag) => {}
            _ => self.tree.nonzero(entry, dw::DW_AT_byte_size, node.integer("size")? / 8),
        }
        if let Some(class) = node.optional_integer("dwarfAddressSpace")? {
            self.tree.number(entry, dw::DW_AT_address_class, class);
        }
        Ok(())
    }

    pub fn subroutine_type(&mut self, entry: Entry, node: &Node) -> Result<()> {
        let types = self.list(node, "types")?;
        self.set_type(entry, types.first().copied().flatten())?;
        self.flags(entry, node.integer("flags")? | if matches!(types[..], [_, None]) { 0 } else { flag::PROTOTYPED });
        self.parameter_types(entry, &types)
    }

    /// Of a function that has no body. The first is the result's, and a null stands for variable arguments.
    pub fn parameter_types(&mut self, entry: Entry, types: &[Option<NodeRef>]) -> Result<()> {
        for (place, &ty) in types.iter().enumerate().skip(1) {
            let parameter = self.tree.add_child(
                entry,
                if ty.is_some() { dw::DW_TAG_formal_parameter } else { dw::DW_TAG_unspecified_parameters },
            );
            self.set_type(parameter, ty)?;
            // Only `this` and what follows it can be hidden from the source.
            if let Some(ty) = ty.filter(|_| place <= 2) {
                let flags = self.decode(ty)?.integer("flags")?;
                self.flags(parameter, flags & flag::ARTIFICIAL);
                if flags & flag::OBJECT_POINTER != 0 && place == 1 && self.tree.tag(entry) == dw::DW_TAG_subprogram {
                    self.tree.refer(entry, dw::DW_AT_object_pointer, parameter);
                }
            }
        }
        Ok(())
    }

    pub fn composite_type(&mut self, entry: Entry, node: &Node<'a>, depth: u32) -> Result<()> {
        let (tag, flags, base) = (self.tree.tag(entry), node.integer("flags")?, node.reference("baseType")?);
        self.name(entry, node)?;
        self.flags(entry, flags & !flag::ARTIFICIAL);
        let (elements, size) = (self.list(node, "elements")?, node.integer("size")? / 8);
        let elements = elements.into_iter().flatten();
        match tag {
            dw::DW_TAG_array_type => {
                self.set_type(entry, base)?;
                let mut count = 1u64;
                for dimension in elements {
                    count = count.saturating_mul(self.dimension(entry, dimension)?);
                }
                // A vector may have more bytes than its lanes take.
                if flags & flag::VECTOR != 0 && count.saturating_mul(self.bits_of(base)? / 8) != size {
                    self.tree.number(entry, dw::DW_AT_byte_size, size);
                }
                return Ok(());
            }
            dw::DW_TAG_variant_part => return self.variants(entry, node, elements),
            dw::DW_TAG_enumeration_type => {
                self.set_type(entry, base)?;
                let is_unsigned = self.is_unsigned(base)?;
                elements.into_iter().try_for_each(|element| self.enumerator(entry, element, is_unsigned))?;
            }
            _ => {
                self.template_parameters(entry, node, "templateParams", depth)?;
                elements.into_iter().try_for_each(|element| self.element(entry, element, depth))?;
                self.refer_to_type(entry, dw::DW_AT_containing_type, node.reference("vtableHolder")?)?;
                let passing = [
                    (flag::PASS_BY_VALUE, dw::DW_CC_pass_by_value),
                    (flag::PASS_BY_REFERENCE, dw::DW_CC_pass_by_reference),
                ];
                if let Some((_, convention)) = passing.into_iter().find(|(bit, _)| flags & bit != 0) {
                    self.tree.number(entry, dw::DW_AT_calling_convention, convention.0.into());
                }
            }
        }
        if flags & flag::DECLARATION == 0 {
            self.tree.number(entry, dw::DW_AT_byte_size, size);
            self.source_line(entry, node)?;
        } else {
            self.tree.flag(entry, dw::DW_AT_declaration, true);
            self.tree.nonzero(entry, dw::DW_AT_byte_size, if tag == dw::DW_TAG_enumeration_type { size } else { 0 });
        }
        self.alignment(entry, node)
    }

    /// Gives its count, if that is constant.
    fn dimension(&mut self, array: Entry, reference: NodeRef) -> Result<u64> {
        let node = self.decode(reference)?;
        node.expect_kind("DISubrange")?;
        let (entry, index) = (self.tree.add_child(array, dw::DW_TAG_subrange_type), self.index_type());
        self.tree.refer(entry, dw::DW_AT_type, index);
        for (field, name) in
            [("lowerBound", dw::DW_AT_lower_bound), ("count", dw::DW_AT_count), ("upperBound", dw::DW_AT_upper_bound)]
        {
            let operand = node.field(field);
            match (constant_in(operand, false), operand.node().and_then(|variable| self.entries.get(&variable))) {
                // A count of -1 is unknown, and the languages of GPUs count from zero.
                (Some(-1), _) if name == dw::DW_AT_count => {}
                (Some(0), _) if name == dw::DW_AT_lower_bound => {}
                (Some(bound), _) => self.constant(entry, name, bound),
                (_, Some(&(variable, Role::Local | Role::Global))) => self.tree.refer(entry, name, variable),
                _ => {}
            }
        }
        Ok(node.field("count").number().unwrap_or(0))
    }

    /// It has the name that LLVM gives it, which debuggers know.
    fn index_type(&mut self) -> Entry {
        *self.index_types.entry(self.unit).or_insert_with(|| {
            let entry = self.tree.add_child(self.unit, dw::DW_TAG_base_type);
            self.tree.text(entry, dw::DW_AT_name, b"__ARRAY_SIZE_TYPE__");
            self.tree.number(entry, dw::DW_AT_encoding, dw::DW_ATE_unsigned.0.into());
            self.tree.number(entry, dw::DW_AT_byte_size, 8);
            entry
        })
    }

    fn enumerator(&mut self, enumeration: Entry, reference: NodeRef, is_unsigned: bool) -> Result<()> {
        let (node, entry) = (self.decode(reference)?, self.tree.add_child(enumeration, dw::DW_TAG_enumerator));
        node.expect_kind("DIEnumerator")?;
        let Some(value) = constant_in(node.field("value"), is_unsigned || node.integer("isUnsigned")? != 0) else {
            return node.position.fail("the `value` of this `DIEnumerator` must be a number");
        };
        self.name(entry, &node)?;
        self.constant(entry, dw::DW_AT_const_value, value);
        Ok(())
    }

    /// Of a structure, class or union.
    fn element(&mut self, parent: Entry, reference: NodeRef, depth: u32) -> Result<()> {
        if self.entries.get(&reference).is_some_and(|&(_, role)| role == Role::Subprogram) {
            return Ok(());
        }
        let node = self.decode(reference)?;
        match (node.kind, tag_of(&node)?) {
            (b"DICompositeType", tag @ dw::DW_TAG_variant_part) => self.add_part(parent, tag, node, depth).map(drop),
            // Other types that a class declares are described if something uses them.
            (b"DICompositeType" | b"DIObjCProperty", _) => Ok(()),
            (b"DIDerivedType", tag @ dw::DW_TAG_friend) => {
                let entry = self.tree.add_child(parent, tag);
                self.refer_to_type(entry, dw::DW_AT_friend, node.reference("baseType")?)
            }
            (b"DIDerivedType", _) if node.integer("flags")? & flag::STATIC_MEMBER == 0 => {
                let entry = self.member(parent, &node)?;
                // A variant part may name it.
                if node.integer("flags")? & flag::ARTIFICIAL != 0 {
                    self.entries.entry(reference).or_insert((entry, Role::Member));
                }
                Ok(())
            }
            _ => self.entry_of(reference, node, &[Role::Global, Role::Subprogram]).map(drop),
        }
    }

    /// Or a base class.
    fn member(&mut self, parent: Entry, node: &Node) -> Result<Entry> {
        let (tag, flags, base) = (tag_of(node)?, node.integer("flags")?, node.reference("baseType")?);
        if node.kind != b"DIDerivedType" || !matches!(tag, dw::DW_TAG_member | dw::DW_TAG_inheritance) {
            return node.misplaced("a member");
        }
        let (entry, mut offset) = (self.tree.add_child(parent, tag), node.integer("offset")?);
        self.name(entry, node)?;
        self.set_type(entry, base)?;
        self.source_line(entry, node)?;
        self.flags(entry, flags);
        if tag == dw::DW_TAG_inheritance && flags & flag::VIRTUAL != 0 {
            // The object's table has the distance to the base, so many bytes before its first function.
            self.tree.number(entry, dw::DW_AT_virtuality, dw::DW_VIRTUALITY_virtual.0.into());
            self.tree.block(entry, dw::DW_AT_data_member_location, |data| {
                data.bytes.extend([dw::DW_OP_dup.0, dw::DW_OP_deref.0, dw::DW_OP_constu.0]);
                data.unsigned(offset);
                data.bytes.extend([dw::DW_OP_minus.0, dw::DW_OP_deref.0, dw::DW_OP_plus.0]);
            });
            return Ok(entry);
        }
        if flags & flag::BIT_FIELD != 0 {
            // DWARF 2 counts from the top bit of a word of the field's type. A packed field can reach past that.
            let word = self.bits_of(base)?.max(8);
            let (size, skipped) = (node.integer("size")?, offset % word);
            self.tree.number(entry, dw::DW_AT_byte_size, word / 8);
            self.tree.number(entry, dw::DW_AT_bit_size, size);
            self.constant(entry, dw::DW_AT_bit_offset, i128::from(word - skipped) - i128::from(size));
            offset -= skipped;
        } else {
            self.alignment(entry, node)?;
        }
        self.tree.block(entry, dw::DW_AT_data_member_location, |data| {
            data.bytes.push(dw::DW_OP_plus_uconst.0);
            data.unsigned(offset / 8);
        });
        Ok(entry)
    }

    /// Each member is there when the discriminant has its `extraData`. One without that is there otherwise.
    fn variants(&mut self, part: Entry, node: &Node, members: impl Iterator<Item = NodeRef>) -> Result<()> {
        let mut discriminant_type = None;
        if let Some(reference) = node.reference("discriminator")? {
            let discriminant = self.decode(reference)?;
            let entry = match self.entries.get(&reference) {
                Some(&(entry, Role::Member)) => entry,
                _ => self.member(part, &discriminant)?,
            };
            self.tree.refer(part, dw::DW_AT_discr, entry);
            discriminant_type = discriminant.reference("baseType")?;
        }
        let is_unsigned = self.is_unsigned(discriminant_type)?;
        for member in members {
            let (member, variant) = (self.decode(member)?, self.tree.add_child(part, dw::DW_TAG_variant));
            // Numba wraps the value in a list.
            let wrapped = member.field("extraData").node().map(|list| self.decode(list)).transpose()?;
            if let Some(value) =
                constant_in(wrapped.as_ref().map_or(member.field("extraData"), |list| list.at(0)), is_unsigned)
            {
                self.constant(variant, dw::DW_AT_discr_value, value);
            }
            self.member(variant, &member)?;
        }
        Ok(())
    }

    /// Those in a field of `node`, which may be a pack of parameters itself.
    pub fn template_parameters(&mut self, parent: Entry, node: &Node, field: &str, depth: u32) -> Result<()> {
        for reference in self.list(node, field)?.into_iter().flatten() {
            let node = self.decode(reference)?;
            let tag = match (node.kind, tag_of(&node)?) {
                (b"DITemplateTypeParameter", _) => dw::DW_TAG_template_type_parameter,
                (b"DITemplateValueParameter", dw::DW_TAG_null | dw::DW_TAG_template_value_parameter) => {
                    dw::DW_TAG_template_value_parameter
                }
                (
                    b"DITemplateValueParameter",
                    tag @ (dw::DW_TAG_GNU_template_template_param | dw::DW_TAG_GNU_template_parameter_pack),
                ) => tag,
                _ => return node.misplaced("a parameter of a template"),
            };
            let entry = match tag {
                dw::DW_TAG_GNU_template_parameter_pack => self.add_part(parent, tag, node.clone(), depth)?,
                _ => self.tree.add_child(parent, tag),
            };
            self.name(entry, &node)?;
            self.set_type(entry, node.reference("type")?)?;
            self.tree.flag(entry, dw::DW_AT_default_value, node.integer("defaulted")? != 0);
            match node.field("value") {
                Operand::String(name) => self.tree.text(entry, dw::DW_AT_GNU_template_name, name),
                value => self.typed_constant(entry, dw::DW_AT_const_value, value, node.reference("type")?)?,
            }
        }
        Ok(())
    }
}
