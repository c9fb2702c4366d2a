//! Subprograms, their blocks and inlined calls, and their variables.
//!
//! The entries of a subprogram that is inlined nowhere are those of its nodes, and get their addresses added. Those of any
//! other are abstract: each copy of its code has entries with only addresses, which refer to them.

use gimli::constants as dw;

use super::data::Address;
use super::describer::{Describer, Role};
use super::description::{Description, Instance, Span, Whereabouts};
use super::tree::Entry;
use crate::ir::debug::{flag, subprogram_flag};
use crate::ir::{Node, NodeRef};
use crate::support::diagnostic::Result;
use crate::support::limits;

/// The entry of a scope that has code, and whether it only refers to an abstract one.
type Concrete = (Entry, bool);

impl<'a> Describer<'_, 'a> {
    pub fn find_inlined(&mut self, functions: &[&Description]) {
        let mut seen = rustc_hash::FxHashSet::default();
        for (&(node, _), scope) in functions.iter().flat_map(|function| &function.scopes) {
            if scope.is_subprogram && scope.span.is_some() && (scope.is_inlined || !seen.insert(node)) {
                self.inlined.insert(node);
            }
        }
    }

    pub fn function(&mut self, function: &Description) -> Result<()> {
        let &(subprogram, _) = function.scopes.first().expect("a function is a scope").0;
        let (node, is_abstract) = (self.decode(subprogram)?, self.inlined.contains(&subprogram));
        let unit = self.unit_entry(node.required("unit")?)?;
        self.fill_all()?;
        self.unit = unit;
        let mut scopes: Vec<Option<Concrete>> = Vec::with_capacity(function.scopes.len());
        for (&(reference, call), scope) in &function.scopes {
            let Some(span) = scope.span else {
                scopes.push(None);
                continue;
            };
            let (parent, is_copy) =
                (scopes.get(scope.parent as usize).copied().flatten(), is_abstract || scope.is_inlined);
            let entry = match (parent, scope.is_subprogram) {
                (None, _) if is_copy => self.copy_of(unit, dw::DW_TAG_subprogram, reference)?,
                (Some((parent, _)), true) => self.copy_of(parent, dw::DW_TAG_inlined_subroutine, reference)?,
                (Some((parent, _)), false) if is_copy => self.tree.add_child(parent, dw::DW_TAG_lexical_block),
                _ => self.entry(reference, &[Role::Subprogram, Role::Block])?,
            };
            self.set_span(entry, function.number, span);
            if parent.is_none() {
                self.tree.block(entry, dw::DW_AT_frame_base, |data| data.bytes.push(dw::DW_OP_call_frame_cfa.0));
            }
            if let Some(site) = call.filter(|_| scope.is_subprogram).map(|call| function.places[call as usize].source) {
                self.file(entry, dw::DW_AT_call_file, site.file)?;
                self.tree.number(entry, dw::DW_AT_call_line, site.line.into());
                self.tree.nonzero(entry, dw::DW_AT_call_column, site.column.into());
            }
            scopes.push(Some((entry, is_copy)));
        }
        for (instance, whereabouts) in &function.variables {
            self.variable(function, &scopes, *instance, whereabouts)?;
        }
        if is_abstract {
            return Ok(());
        }
        self.retained_nodes(&node, |scope| {
            function.scopes.get(&(scope, None)).is_some_and(|scope| scope.span.is_some())
        })
    }

    fn copy_of(&mut self, parent: Entry, tag: gimli::DwTag, subprogram: NodeRef) -> Result<Entry> {
        let (origin, entry) = (self.entry(subprogram, &[Role::Subprogram])?, self.tree.add_child(parent, tag));
        self.tree.refer(entry, dw::DW_AT_abstract_origin, origin);
        Ok(entry)
    }

    fn set_span(&mut self, entry: Entry, function: u32, span: Span) {
        for (name, label) in [dw::DW_AT_low_pc, dw::DW_AT_high_pc].into_iter().zip(span) {
            self.tree.address(entry, name, Address::Label { function, label });
        }
    }

    /// One whose scope has no code is left out, as no debugger can stop there.
    fn variable(
        &mut self,
        function: &Description,
        scopes: &[Option<Concrete>],
        (reference, call): Instance,
        whereabouts: &Whereabouts,
    ) -> Result<()> {
        let node = self.decode(reference)?;
        node.expect_kind(if matches!(whereabouts, Whereabouts::Label(_)) { "DILabel" } else { "DILocalVariable" })?;
        let mut scope = node.required("scope")?;
        if !function.scopes.contains_key(&(scope, call)) {
            scope = self.block_around(scope)?;
        }
        let Some((parent, is_copy)) = function.scopes.get_index_of(&(scope, call)).and_then(|index| scopes[index])
        else {
            return Ok(());
        };
        let (number, flags) = (node.integer("arg")?, node.integer("flags")?);
        let mut entry = self.entry_of(reference, node, &[Role::Local])?;
        if is_copy {
            let origin = entry;
            entry = self.tree.add_child(parent, self.tree.tag(origin));
            self.tree.refer(entry, dw::DW_AT_abstract_origin, origin);
            self.tree.number_parameter(entry, number);
        }
        if flags & flag::OBJECT_POINTER != 0 && !self.tree.has(parent, dw::DW_AT_object_pointer) {
            self.tree.refer(parent, dw::DW_AT_object_pointer, entry);
        }
        match whereabouts {
            &Whereabouts::Label(label) => {
                self.tree.address(entry, dw::DW_AT_low_pc, Address::Label { function: function.number, label })
            }
            Whereabouts::Fixed(pieces) => self.locate(entry, pieces),
            Whereabouts::Ranges(ranges) => self.locate_in_ranges(entry, function.number, ranges),
        }
        Ok(())
    }

    /// A local scope itself, unless it says only that the file changes.
    pub fn block_around(&mut self, mut scope: NodeRef) -> Result<NodeRef> {
        let mut changes = 0..limits::NESTING;
        loop {
            match self.decode(scope)? {
                Node { kind: b"DISubprogram" | b"DILexicalBlock", .. } => return Ok(scope),
                node if node.kind != b"DILexicalBlockFile" => return node.misplaced("a subprogram or a block"),
                node if changes.next().is_none() => {
                    let most = limits::NESTING;
                    return node
                        .position
                        .fail(format!("this scope lies within itself, or in over {most} that only name a file"));
                }
                node => scope = node.required("scope")?,
            }
        }
    }

    /// What a subprogram declares though no record may be left of it, in the scopes that are wanted.
    fn retained_nodes(&mut self, subprogram: &Node, is_wanted: impl Fn(NodeRef) -> bool) -> Result<()> {
        for reference in self.list(subprogram, "retainedNodes")?.into_iter().flatten() {
            if self.entries.contains_key(&reference) {
                continue;
            }
            let node = self.decode(reference)?;
            if is_wanted(self.block_around(node.required("scope")?)?) {
                self.entry_of(reference, node, &[Role::Global, Role::Local, Role::Type])?;
            }
        }
        Ok(())
    }

    pub fn local(&mut self, entry: Entry, node: &Node) -> Result<()> {
        self.name(entry, node)?;
        self.source_line(entry, node)?;
        self.set_type(entry, node.reference("type")?)?;
        self.alignment(entry, node)?;
        self.flags(entry, node.integer("flags")?);
        node.integer("arg").map(|number| self.tree.number_parameter(entry, number))
    }

    pub fn subprogram(&mut self, entry: Entry, node: &Node<'a>) -> Result<()> {
        if let Some(unit) = node.reference("unit")? {
            self.unit = self.unit_entry(unit)?;
        }
        let (types, kind) = (self.signature(node)?, subprogram_flags(node)?);
        self.template_parameters(entry, node, "templateParams", 0)?;
        if self.tree.has(entry, dw::DW_AT_inline) {
            self.retained_nodes(node, |_| true)?;
        }
        if let Some(declaration) = node.reference("declaration")? {
            return self.definition(entry, node, &types, declaration);
        }
        self.put_in_scope(entry, node)?;
        self.tree.text(entry, dw::DW_AT_MIPS_linkage_name, node.text("linkageName")?);
        self.name(entry, node)?;
        self.source_line(entry, node)?;
        self.set_type(entry, types.first().copied().flatten())?;
        self.flags(entry, node.integer("flags")?);
        self.tree.flag(entry, dw::DW_AT_external, kind & subprogram_flag::LOCAL == 0);
        let virtuality = kind & (subprogram_flag::VIRTUAL | subprogram_flag::PURE_VIRTUAL);
        if virtuality != 0 {
            self.tree.number(entry, dw::DW_AT_virtuality, virtuality);
            let index = node.integer("virtualIndex")?;
            self.tree.block(entry, dw::DW_AT_vtable_elem_location, |data| {
                data.bytes.push(dw::DW_OP_constu.0);
                data.unsigned(index);
            });
            self.refer_to_type(entry, dw::DW_AT_containing_type, node.reference("containingType")?)?;
        }
        if kind & subprogram_flag::DEFINITION == 0 {
            self.tree.flag(entry, dw::DW_AT_declaration, true);
            return self.parameter_types(entry, &types);
        }
        self.mark_variadic(entry, &types);
        Ok(())
    }

    /// It stands in its unit, and says only how it differs from its declaration.
    fn definition(&mut self, entry: Entry, node: &Node, types: &[Option<NodeRef>], declaration: NodeRef) -> Result<()> {
        self.tree.adopt(self.unit, entry);
        let declared = self.decode(declaration)?;
        declared.expect_kind("DISubprogram")?;
        let is_like = |field| Ok(declared.reference(field)? == node.reference(field)?);
        if !is_like("type")? && self.signature(&declared)?.first() != types.first() {
            self.set_type(entry, types.first().copied().flatten())?;
        }
        if !is_like("file")? || declared.integer("line")? != node.integer("line")? {
            self.source_line(entry, node)?;
        }
        if declared.text("linkageName")? != node.text("linkageName")? {
            self.tree.text(entry, dw::DW_AT_MIPS_linkage_name, node.text("linkageName")?);
        }
        self.mark_variadic(entry, types);
        let declaration = self.entry_of(declaration, declared, &[Role::Subprogram])?;
        self.tree.refer(entry, dw::DW_AT_specification, declaration);
        Ok(())
    }

    fn mark_variadic(&mut self, entry: Entry, types: &[Option<NodeRef>]) {
        if let [_, .., None] = types {
            self.tree.add_child(entry, dw::DW_TAG_unspecified_parameters);
        }
    }

    /// The types of the result and the parameters.
    fn signature(&mut self, subprogram: &Node) -> Result<Vec<Option<NodeRef>>> {
        let Some(ty) = subprogram.reference("type")? else { return Ok(Vec::new()) };
        let ty = self.decode(ty)?;
        ty.expect_kind("DISubroutineType")?;
        self.list(&ty, "types")
    }
}

/// Before LLVM 8, each was a field of its own.
fn subprogram_flags(node: &Node) -> Result<u64> {
    if let Some(flags) = node.optional_integer("spFlags")? {
        return Ok(flags);
    }
    let is_definition = node.optional_integer("isDefinition")? != Some(0);
    Ok(node.integer("virtuality")? & (subprogram_flag::VIRTUAL | subprogram_flag::PURE_VIRTUAL)
        | if node.integer("isLocal")? != 0 { subprogram_flag::LOCAL } else { 0 }
        | if is_definition { subprogram_flag::DEFINITION } else { 0 })
}
