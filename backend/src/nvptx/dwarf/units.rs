//! Compile units, and what they list: global variables, types and imported names.

use gimli::constants as dw;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::data::{Address, Section};
use super::describer::{Describer, Role};
use super::description::{Base, Piece};
use super::tree::Entry;
use crate::ir::debug::{DebugExpression, FULL_DEBUG, Fragment, Step};
use crate::ir::{Node, NodeRef, SourceKind};
use crate::read::{self, LazyModule};
use crate::support::diagnostic::Result;

const LISTS: [&str; 4] = ["globals", "enums", "retainedTypes", "imports"];

pub fn is_full(unit: &Node) -> Result<bool> {
    unit.expect_kind("DICompileUnit")?;
    Ok(unit.integer("emissionKind")? == FULL_DEBUG)
}

fn program_units<'m>(module: &'m LazyModule) -> impl Iterator<Item = NodeRef> + 'm {
    module.named_metadata("llvm.dbg.cu").filter(|unit| module.sources[unit.source as usize].kind == SourceKind::Program)
}

/// Whether the program asks for its variables to be described.
pub fn has_full_unit(module: &LazyModule) -> Result<bool> {
    program_units(module).try_fold(false, |found, unit| Ok(found || is_full(&read::node(module, unit)?)?))
}

impl Describer<'_, '_> {
    /// Those that list nothing, and those of libraries, are described only if one of their functions is.
    pub fn program_units(&mut self) -> Result<()> {
        for unit in program_units(self.module) {
            let node = self.decode(unit)?;
            if is_full(&node)?
                && LISTS.iter().try_fold(false, |found, field| Ok(found || !self.list(&node, field)?.is_empty()))?
            {
                self.unit_entry(unit)?;
                self.fill_all()?;
            }
        }
        Ok(())
    }

    pub fn unit_entry(&mut self, unit: NodeRef) -> Result<Entry> {
        if let Some(&entry) = self.units.get(&unit) {
            return Ok(entry);
        }
        let node = self.decode(unit)?;
        node.expect_kind("DICompileUnit")?;
        let (entry, file) =
            (self.tree.add(dw::DW_TAG_compile_unit, node.position), self.decode(node.required("file")?)?);
        file.expect_kind("DIFile")?;
        self.units.insert(unit, entry);
        self.tree.text(entry, dw::DW_AT_producer, node.text("producer")?);
        let language = node.integer("language")?;
        self.tree.set(entry, dw::DW_AT_language, dw::DW_FORM_data2, |data| data.fixed(language, 2));
        self.tree.text(
            entry,
            dw::DW_AT_name,
            Some(file.text("filename")?).filter(|name| !name.is_empty()).unwrap_or(b"<unknown>"),
        );
        self.tree.address(entry, dw::DW_AT_stmt_list, Address::Within(Section::Lines, 0));
        self.tree.text(entry, dw::DW_AT_comp_dir, file.text("directory")?);
        // The base of the addresses in lists of locations.
        let size = self.tree.address_size;
        self.tree.set(entry, dw::DW_AT_low_pc, dw::DW_FORM_addr, |data| data.fixed(0, size));
        self.unlisted.push((entry, node));
        Ok(entry)
    }

    pub fn unit_lists(&mut self, unit: &Node) -> Result<()> {
        // An optimizer may have split a variable, which then has an expression for each piece.
        let mut globals = IndexMap::<NodeRef, (Vec<Piece>, Option<u64>), FxBuildHasher>::default();
        for reference in self.list(unit, "globals")?.into_iter().flatten() {
            let node = self.decode(reference)?;
            // Before LLVM 4, a variable was listed by itself.
            if node.kind == b"DIGlobalVariable" {
                globals.entry(reference).or_default();
                continue;
            }
            node.expect_kind("DIGlobalVariableExpression")?;
            let (pieces, constant) = globals.entry(node.required("var")?).or_default();
            let expression = match node.reference("expr")? {
                Some(expression) => DebugExpression::of(&self.decode(expression)?)?,
                None => DebugExpression::EMPTY,
            };
            match (self.symbols.get(&reference), expression.offsets(), &expression.steps[..]) {
                (Some(&symbol), Some(offsets), _) => {
                    let conventions = &self.module.target.conventions;
                    let space = match self.module[symbol].space {
                        _ if offsets.len() > 1 => conventions.generic,
                        space if space == conventions.generic => conventions.global,
                        space => space,
                    };
                    pieces.push(Piece { fragment: expression.fragment, base: Base::Variable(symbol), offsets, space });
                }
                (.., &[Step::Constant(value)]) if expression.is_value && expression.fragment == Fragment::WHOLE => {
                    *constant = Some(value)
                }
                _ => {}
            }
        }
        for (variable, (mut pieces, constant)) in globals {
            let node = self.decode(variable)?;
            node.expect_kind("DIGlobalVariable")?;
            let ty = node.reference("type")?;
            let entry = self.entry_of(variable, node, &[Role::Global])?;
            pieces.sort_by_key(|piece| piece.fragment);
            pieces.dedup_by(|next, kept| next.fragment.overlaps(kept.fragment) || next.space != kept.space);
            match constant.filter(|_| pieces.is_empty()) {
                _ if self.tree.has(entry, dw::DW_AT_location) || self.tree.has(entry, dw::DW_AT_const_value) => {}
                Some(value) => {
                    let value = if self.is_unsigned(ty)? { value.into() } else { (value as i64).into() };
                    self.constant(entry, dw::DW_AT_const_value, value);
                }
                None => self.locate(entry, &pieces),
            }
        }
        for field in &LISTS[1..] {
            for reference in self.list(unit, field)?.into_iter().flatten() {
                // The declarations of functions among the retained types are for call sites, which are not described.
                match self.decode(reference)? {
                    Node { kind: b"DISubprogram", .. } => {}
                    node if *field == "imports" => _ = self.entry_of(reference, node, &[Role::Global])?,
                    _ => _ = self.type_entry(Some(reference))?,
                }
            }
        }
        Ok(())
    }

    pub fn global(&mut self, entry: Entry, node: &Node) -> Result<()> {
        match node.reference("declaration")? {
            Some(member) => {
                let declaration = self.entry(member, &[Role::Global])?;
                self.tree.refer(entry, dw::DW_AT_specification, declaration);
                // A definition can complete the type of an array.
                if self.decode(member)?.reference("baseType")? != node.reference("type")? {
                    self.set_type(entry, node.reference("type")?)?;
                }
            }
            None => {
                self.name(entry, node)?;
                self.set_type(entry, node.reference("type")?)?;
                self.tree.flag(entry, dw::DW_AT_external, node.integer("isLocal")? == 0);
                self.source_line(entry, node)?;
            }
        }
        self.tree.flag(entry, dw::DW_AT_declaration, node.optional_integer("isDefinition")? == Some(0));
        self.tree.text(entry, dw::DW_AT_MIPS_linkage_name, node.text("linkageName")?);
        self.alignment(entry, node)?;
        self.template_parameters(entry, node, "templateParams", 0)
    }

    pub fn import(&mut self, entry: Entry, node: &Node) -> Result<()> {
        let roles = [Role::Global, Role::Type, Role::Subprogram, Role::Namespace];
        self.source_line(entry, node)?;
        if let Some(imported) = node.reference("entity")? {
            let imported = self.entry(imported, &roles)?;
            self.tree.refer(entry, dw::DW_AT_import, imported);
        }
        self.name(entry, node)
    }
}
