//! Gives each node one entry. That is made when the node is first referred to and filled in later, from a list, so
//! nothing recurses however the nodes lead to each other.

use gimli::{DwAt, DwTag, constants as dw};
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{Data, Section, Sections};
use super::description::Description;
use super::tree::{Entry, Tree};
use crate::ir::debug::flag;
use crate::ir::{Node, NodeRef, Operand, Symbol};
use crate::read::{self, LazyModule};
use crate::support::diagnostic::Result;
use crate::support::limits;

/// What a field may refer to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Type,
    Subprogram,
    Block,
    Namespace,
    /// A variable of a function, or a label.
    Local,
    /// A global variable, a static member, or a name that is imported.
    Global,
    /// Only a variant part can refer to one.
    Member,
}

/// An entry that has no attributes yet.
pub struct Unfilled<'a> {
    pub entry: Entry,
    pub node: Node<'a>,
    pub unit: Entry,
    /// How many entries around it were made as its parts, and not for a node of their own.
    pub depth: u32,
}

pub struct Describer<'d, 'a> {
    pub module: &'d LazyModule<'a>,
    /// Gives the number of a `DIFile` in `.file`.
    file_number: &'d mut dyn FnMut(NodeRef) -> Result<usize>,
    pub tree: Tree,
    pub location_lists: Data,
    /// Where what has no scope goes.
    pub unit: Entry,
    pub units: FxHashMap<NodeRef, Entry>,
    /// The units whose lists of globals and types are still to be read.
    pub unlisted: Vec<(Entry, Node<'a>)>,
    pub entries: FxHashMap<NodeRef, (Entry, Role)>,
    /// Each unit has its own.
    namespaces: FxHashMap<(NodeRef, Entry), Entry>,
    pub index_types: FxHashMap<Entry, Entry>,
    pub unfilled: Vec<Unfilled<'a>>,
    /// The subprograms whose entries are abstract. Each copy of their code has another that refers to that.
    pub inlined: FxHashSet<NodeRef>,
    /// The printed variable of each `DIGlobalVariableExpression`.
    pub symbols: FxHashMap<NodeRef, Symbol>,
    /// The work of decoding so far, and what that and the output may come to.
    work: usize,
    budget: usize,
}

/// Gives nothing if there is nothing to describe.
pub fn describe(
    module: &LazyModule,
    functions: &[&Description],
    is_emitted: &[bool],
    file_number: &mut dyn FnMut(NodeRef) -> Result<usize>,
) -> Result<Option<Sections>> {
    let input: usize = module.sources.iter().map(|source| source.bytes.len()).sum();
    let code: usize = functions.iter().map(|function| function.scopes.len() + function.variables.len()).sum();
    let is_printed = |&(_, symbol): &(NodeRef, Symbol)| {
        is_emitted[symbol.0 as usize] && module[symbol].variable().is_some_and(|variable| variable.handle.is_none())
    };
    let mut describer = Describer {
        module,
        file_number,
        tree: Tree::new(module.types.layout.pointer(module.target.conventions.generic).bytes() as u8),
        location_lists: Data::default(),
        unit: Entry::FIRST,
        units: FxHashMap::default(),
        unlisted: Vec::new(),
        entries: FxHashMap::default(),
        namespaces: FxHashMap::default(),
        index_types: FxHashMap::default(),
        unfilled: Vec::new(),
        inlined: FxHashSet::default(),
        symbols: module
            .described_variables
            .iter()
            .map(|&(symbol, node)| (node, module.linked(symbol)))
            .filter(is_printed)
            .collect(),
        work: 0,
        budget: (limits::DEBUG_BYTES + limits::DEBUG_GROWTH * (input + 16 * code)).min(limits::INPUT_BYTES),
    };
    describer.find_inlined(functions);
    describer.program_units()?;
    for function in functions {
        describer.function(function)?;
        describer.fill_all()?;
    }
    if describer.units.is_empty() {
        return Ok(None);
    }
    let tree = describer.tree.encode()?;
    Ok(Some(Sections([(Section::Locations, describer.location_lists)].into_iter().chain(tree).collect())))
}

impl<'a> Describer<'_, 'a> {
    /// Many nodes can share one long list or name, and the entry of each has its own copy.
    pub fn decode(&mut self, reference: NodeRef) -> Result<Node<'a>> {
        let node = read::node(self.module, reference)?;
        self.work += node.weight;
        if self.work + self.tree.size() + self.location_lists.bytes.len() > self.budget {
            return node.position.fail("the debug information is too large once the parts that it shares are copied");
        }
        Ok(node)
    }

    /// The members of the list in a field. Any but a node is null.
    pub fn list(&mut self, node: &Node, field: &str) -> Result<Vec<Option<NodeRef>>> {
        let Some(list) = node.reference(field)? else { return Ok(Vec::new()) };
        let list = self.decode(list)?;
        list.expect_kind("")?;
        let member = |(_, operand): &(_, Operand)| match operand {
            Operand::Node(_) | Operand::Null => Ok(operand.node()),
            _ => list.position.fail(format!("as `{field}`, this list must hold only nodes")),
        };
        list.operands.iter().map(member).collect()
    }

    /// The entry of a node that has one of these roles.
    pub fn entry(&mut self, reference: NodeRef, roles: &[Role]) -> Result<Entry> {
        match self.entries.get(&reference) {
            Some(&(entry, role)) if roles.contains(&role) => Ok(entry),
            _ => self.decode(reference).and_then(|node| self.entry_of(reference, node, roles)),
        }
    }

    /// The same for a node that has been decoded.
    pub fn entry_of(&mut self, reference: NodeRef, node: Node<'a>, roles: &[Role]) -> Result<Entry> {
        let Some((tag, role)) = classify(&node)?.filter(|(_, role)| roles.contains(role)) else {
            return node.misplaced(match roles {
                [Role::Type] => "a type",
                [Role::Subprogram] => "a subprogram",
                [Role::Local] => "a local variable or a label",
                [Role::Global, ..] => "a declaration",
                _ => "a scope",
            });
        };
        let known = match role {
            Role::Namespace => self.namespaces.get(&(reference, self.unit)),
            _ => self.entries.get(&reference).map(|(entry, _)| entry),
        };
        if let Some(&entry) = known {
            return Ok(entry);
        }
        let (entry, unit) = (self.tree.add(tag, node.position), self.unit);
        match role {
            Role::Namespace => _ = self.namespaces.insert((reference, unit), entry),
            _ => _ = self.entries.insert(reference, (entry, role)),
        }
        if role == Role::Subprogram && self.inlined.contains(&reference) {
            self.tree.number(entry, dw::DW_AT_inline, dw::DW_INL_inlined.0.into());
        }
        self.unfilled.push(Unfilled { entry, node, unit, depth: 0 });
        Ok(entry)
    }

    pub fn fill_all(&mut self) -> Result<()> {
        loop {
            while let Some(unfilled) = self.unfilled.pop() {
                self.unit = unfilled.unit;
                self.fill(&unfilled)?;
            }
            let Some((unit, node)) = self.unlisted.pop() else { return Ok(()) };
            self.unit = unit;
            self.unit_lists(&node)?;
        }
    }

    fn fill(&mut self, &Unfilled { entry, ref node, depth, .. }: &Unfilled<'a>) -> Result<()> {
        if node.kind == b"DISubprogram" {
            return self.subprogram(entry, node);
        }
        if depth == 0 {
            self.put_in_scope(entry, node)?;
        }
        match node.kind {
            b"DILexicalBlock" => Ok(()),
            b"DILocalVariable" | b"DILabel" => self.local(entry, node),
            b"DIGlobalVariable" => self.global(entry, node),
            b"DIImportedEntity" => self.import(entry, node),
            b"DIDerivedType" => self.derived_type(entry, node),
            b"DICompositeType" => self.composite_type(entry, node, depth),
            b"DISubroutineType" => self.subroutine_type(entry, node),
            b"DITemplateValueParameter" => self.template_parameters(entry, node, "value", depth),
            b"DIBasicType" => self.basic_type(entry, node),
            _ => {
                self.tree.flag(entry, dw::DW_AT_export_symbols, node.integer("exportSymbols")? != 0);
                self.name(entry, node)
            }
        }
    }

    pub fn put_in_scope(&mut self, entry: Entry, node: &Node) -> Result<()> {
        const SCOPES: [Role; 4] = [Role::Type, Role::Subprogram, Role::Block, Role::Namespace];
        let known = |scope| {
            let shared = self.entries.get(&scope).filter(|(_, role)| SCOPES.contains(role)).map(|&(entry, _)| entry);
            shared
                .or_else(|| self.namespaces.get(&(scope, self.unit)).copied())
                .or_else(|| self.units.get(&scope).map(|_| self.unit))
        };
        let parent = match node.reference("scope")?.map(|scope| (scope, known(scope))) {
            None => self.unit,
            Some((_, Some(parent))) => parent,
            Some((scope, None)) => match self.decode(scope)? {
                Node { kind: b"DIFile" | b"DICompileUnit", .. } => self.unit,
                Node { kind: b"DILexicalBlockFile", .. } => {
                    self.block_around(scope).and_then(|block| self.entry(block, &SCOPES))?
                }
                outer => self.entry_of(scope, outer, &SCOPES)?,
            },
        };
        self.tree.adopt(parent, entry);
        Ok(())
    }

    /// Makes a part of `parent`, such as a variant part, to be filled in later.
    pub fn add_part(&mut self, parent: Entry, tag: DwTag, node: Node<'a>, depth: u32) -> Result<Entry> {
        if depth == limits::NESTING {
            return node.position.fail(format!("this node holds itself, or more than {} levels", limits::NESTING));
        }
        let entry = self.tree.add_child(parent, tag);
        self.unfilled.push(Unfilled { entry, node, unit: self.unit, depth: depth + 1 });
        Ok(entry)
    }

    #[inline]
    pub fn name(&mut self, entry: Entry, node: &Node) -> Result<()> {
        node.text("name").map(|name| self.tree.text(entry, dw::DW_AT_name, name))
    }

    /// Where it is declared.
    pub fn source_line(&mut self, entry: Entry, node: &Node) -> Result<()> {
        let line = node.integer("line")?;
        if line != 0 {
            self.file(entry, dw::DW_AT_decl_file, node.reference("file")?)?;
            self.tree.number(entry, dw::DW_AT_decl_line, line);
        }
        Ok(())
    }

    pub fn file(&mut self, entry: Entry, name: DwAt, file: Option<NodeRef>) -> Result<()> {
        let Some(file) = file else { return Ok(()) };
        (self.file_number)(file).map(|number| self.tree.number(entry, name, number as u64))
    }

    pub fn alignment(&mut self, entry: Entry, node: &Node) -> Result<()> {
        node.integer("align").map(|bits| self.tree.nonzero(entry, dw::DW_AT_alignment, bits / 8))
    }

    /// The attributes that these bits of `flags` stand for, whatever has them.
    pub fn flags(&mut self, entry: Entry, flags: u64) {
        let access = match flags & flag::PUBLIC {
            flag::PUBLIC => dw::DW_ACCESS_public.0,
            flag::PROTECTED => dw::DW_ACCESS_protected.0,
            flag::PRIVATE => dw::DW_ACCESS_private.0,
            _ => 0,
        };
        self.tree.nonzero(entry, dw::DW_AT_accessibility, access.into());
        for (bit, name) in [
            (flag::ARTIFICIAL, dw::DW_AT_artificial),
            (flag::EXPLICIT, dw::DW_AT_explicit),
            (flag::PROTOTYPED, dw::DW_AT_prototyped),
            (flag::LVALUE_REFERENCE, dw::DW_AT_reference),
            (flag::RVALUE_REFERENCE, dw::DW_AT_rvalue_reference),
            (flag::EXPORT_SYMBOLS, dw::DW_AT_export_symbols),
            (flag::NO_RETURN, dw::DW_AT_noreturn),
            (flag::VECTOR, dw::DW_AT_GNU_vector),
        ] {
            self.tree.flag(entry, name, flags & bit != 0);
        }
    }
}

/// Nothing for a node that never has an entry of its own, such as a member, which is a part of its structure's.
fn classify(node: &Node) -> Result<Option<(DwTag, Role)>> {
    let tag =
        |default: DwTag| Ok(node.optional_integer("tag")?.map_or(default, |tag| DwTag(tag.try_into().unwrap_or(0))));
    let (tag, role, allowed): (DwTag, Role, &[DwTag]) = match node.kind {
        b"DISubprogram" => (dw::DW_TAG_subprogram, Role::Subprogram, &[]),
        b"DILexicalBlock" => (dw::DW_TAG_lexical_block, Role::Block, &[]),
        b"DILocalVariable" if node.integer("arg")? != 0 => (dw::DW_TAG_formal_parameter, Role::Local, &[]),
        b"DILocalVariable" => (dw::DW_TAG_variable, Role::Local, &[]),
        b"DILabel" => (dw::DW_TAG_label, Role::Local, &[]),
        b"DIGlobalVariable" => (dw::DW_TAG_variable, Role::Global, &[]),
        b"DINamespace" => (dw::DW_TAG_namespace, Role::Namespace, &[]),
        b"DIModule" => (dw::DW_TAG_module, Role::Namespace, &[]),
        b"DISubroutineType" => (dw::DW_TAG_subroutine_type, Role::Type, &[]),
        // Fortran's and Ada's own types have only their names.
        b"DIStringType" | b"DISubrangeType" | b"DIFixedPointType" => (dw::DW_TAG_unspecified_type, Role::Type, &[]),
        b"DIBasicType" => {
            (tag(dw::DW_TAG_base_type)?, Role::Type, &[dw::DW_TAG_base_type, dw::DW_TAG_unspecified_type])
        }
        b"DIImportedEntity" => {
            (tag(dw::DW_TAG_null)?, Role::Global, &[dw::DW_TAG_imported_declaration, dw::DW_TAG_imported_module])
        }
        b"DIDerivedType" if node.integer("flags")? & flag::STATIC_MEMBER != 0 => {
            (tag(dw::DW_TAG_null)?, Role::Global, &[dw::DW_TAG_member, dw::DW_TAG_variable])
        }
        b"DIDerivedType" => (tag(dw::DW_TAG_null)?, Role::Type, super::types::DERIVED),
        b"DICompositeType" => (tag(dw::DW_TAG_null)?, Role::Type, super::types::COMPOSITE),
        _ => return Ok(None),
    };
    Ok((allowed.is_empty() || allowed.contains(&tag)).then_some((tag, role)))
}
