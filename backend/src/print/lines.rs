//! Source lines: `.loc` in functions, and the files and function names that those refer to.

use std::collections::hash_map::Entry;
use std::io::Write;

use rustc_hash::FxHashMap;

use super::body::Printer;
use crate::diagnostic::Result;
use crate::ir::{Module, NodeRef, Value};
use crate::target::capability;
use crate::{limits, read};

#[derive(Clone)]
struct Location {
    /// The file's number, the line and the column.
    place: String,
    subprogram: NodeRef,
    inlined_at: Option<NodeRef>,
}

/// The nodes that have been decoded, and what the function being printed has said so far.
#[derive(Default)]
pub struct Lines {
    locations: FxHashMap<NodeRef, Option<Location>>,
    /// Each scope's file number and subprogram.
    scopes: FxHashMap<NodeRef, Option<(usize, NodeRef)>>,
    /// The last location, and before it those that it is inlined at.
    chain: Vec<NodeRef>,
    next_chain: Vec<NodeRef>,
    current: u32,
}

impl Lines {
    pub(super) fn start_function(&mut self) {
        self.chain.clear();
        self.current = 0;
    }

    #[inline]
    pub(super) fn locate(&mut self, printer: &mut Printer, value: Value) -> Result<()> {
        let debug = printer.function[value].debug;
        if debug == 0 || debug == std::mem::replace(&mut self.current, debug) {
            return Ok(());
        }
        self.write(printer, NodeRef { source: printer.unit.module[printer.unit.symbol].source, id: debug - 1 })
    }

    fn write(&mut self, printer: &mut Printer, innermost: NodeRef) -> Result<()> {
        let depth =
            if printer.unit.subtarget.has(capability::INLINED_LOCATIONS) { limits::NESTING as usize } else { 1 };
        let mut next = Some(innermost);
        self.next_chain.clear();
        while let Some(node) = next.filter(|_| self.next_chain.len() < depth) {
            if !self.locations.contains_key(&node) {
                let location = self.decode(printer.unit.module, node)?;
                self.locations.insert(node, location);
            }
            let Some(location) = &self.locations[&node] else { break };
            next = location.inlined_at;
            self.next_chain.push(node);
        }
        self.next_chain.reverse();
        // A call site must be named before what is inlined at it.
        let shared = self.chain.iter().zip(&self.next_chain).take_while(|(old, new)| old == new).count();
        let location =
            |index: usize| self.locations[&self.next_chain[index]].as_ref().expect("the chain has only decoded nodes");
        for index in shared.min(self.next_chain.len().saturating_sub(1))..self.next_chain.len() {
            printer.out.extend(b"\t.loc\t");
            printer.out.extend(location(index).place.bytes());
            if index > 0 {
                printer.out.extend(b", function_name ");
                write_name_label(printer.out, location(index).subprogram);
                printer.out.extend(b", inlined_at ");
                printer.out.extend(location(index - 1).place.bytes());
                printer.needs.inlined.push(location(index).subprogram);
            }
            printer.out.push(b'\n');
            printer.needs.has_lines = true;
        }
        std::mem::swap(&mut self.chain, &mut self.next_chain);
        Ok(())
    }

    fn decode(&mut self, module: &Module, location: NodeRef) -> Result<Option<Location>> {
        let node = read::node(module, location)?;
        let Some(scope) = node.field("scope").node() else {
            return node.position.fail("a `!dbg` location must have a scope");
        };
        if let Entry::Vacant(entry) = self.scopes.entry(scope) {
            entry.insert(decode_scope(module, scope)?);
        }
        let [line, column] =
            ["line", "column"].map(|field| node.field(field).number().unwrap_or(0).min(i32::MAX as u64));
        let inlined_at = node.field("inlinedAt").node();
        Ok(self.scopes[&scope].map(|(file, subprogram)| Location {
            place: format!("{file} {line} {column}"),
            subprogram,
            inlined_at,
        }))
    }
}

fn decode_scope(module: &Module, mut scope: NodeRef) -> Result<Option<(usize, NodeRef)>> {
    let mut file = None;
    for _ in 0..limits::NESTING {
        let node = read::node(module, scope)?;
        file = file.or(node.field("file").node());
        match node.field("scope").node().filter(|_| node.kind != b"DISubprogram") {
            Some(outer) => scope = outer,
            None => break,
        }
    }
    Ok(file.and_then(|file| module.debug_files.get_index_of(&file)).map(|index| (index + 1, scope)))
}

fn write_name_label(out: &mut Vec<u8>, subprogram: NodeRef) {
    out.extend(b"$L__name");
    super::write_number(out, u64::from(subprogram.source) << 32 | u64::from(subprogram.id));
}

pub(super) fn write_tables(module: &Module, mut inlined: Vec<NodeRef>, out: &mut Vec<u8>) -> Result<()> {
    for (index, &file) in module.debug_files.iter().enumerate() {
        let node = read::node(module, file)?;
        let [name, folder] = ["filename", "directory"].map(|field| node.field(field).string().unwrap_or_default());
        let is_whole = folder.is_empty() || name.starts_with(b"/") || name.get(1) == Some(&b':');
        _ = write!(out, "\t.file\t{} \"", index + 1);
        for &byte in if is_whole { [name].concat() } else { [folder, b"/", name].concat() }.iter() {
            _ = match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => out.write_all(&[byte]),
                _ => write!(out, "\\{byte:03o}"),
            };
        }
        out.extend(b"\"\n");
    }
    inlined.sort_unstable_by_key(|node| (node.source, node.id));
    inlined.dedup();
    if inlined.is_empty() {
        return Ok(());
    }
    out.extend(b"\t.section\t.debug_str\n\t{\n");
    for subprogram in inlined {
        let node = read::node(module, subprogram)?;
        write_name_label(out, subprogram);
        out.extend(b":\n.b8 ");
        for &byte in node.field("linkageName").string().or(node.field("name").string()).unwrap_or_default() {
            super::write_number(out, byte);
            out.push(b',');
        }
        out.extend(b"0\n");
    }
    out.extend(b"\t}\n");
    Ok(())
}
