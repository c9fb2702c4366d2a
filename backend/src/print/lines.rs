//! Source lines: `.loc` in functions, and the files and function names that those refer to.
//!
//! Files and names are numbered in the order of their first use, which is known only when the module is put together.
//! Until then, a function's text has a marker and a node in place of each number.

use std::collections::hash_map::Entry;
use std::io::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::body::Printer;
use super::write_number;
use crate::diagnostic::Result;
use crate::ir::{Module, NodeRef, Value};
use crate::search::first_of;
use crate::target::capability;
use crate::{limits, read};

/// All other output is ASCII.
const FILE_MARKER: u8 = 0x80;
const NAME_MARKER: u8 = 0x81;

#[derive(Clone, Copy, PartialEq)]
struct Scope {
    file: NodeRef,
    subprogram: NodeRef,
}

#[derive(Clone, Copy, PartialEq)]
struct Location {
    scope: Scope,
    line: u32,
    column: u32,
    inlined_at: Option<NodeRef>,
}

/// The nodes that have been decoded, and what the function being printed has said so far.
#[derive(Default)]
pub struct Lines {
    locations: FxHashMap<NodeRef, Option<Location>>,
    scopes: FxHashMap<NodeRef, Option<Scope>>,
    /// The last location, and before it those that it is inlined at.
    chain: Vec<Location>,
    next_chain: Vec<Location>,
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
            let location = match self.locations.entry(node) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => *entry.insert(decode(printer.unit.module, node, &mut self.scopes)?),
            };
            let Some(location) = location else { break };
            next = location.inlined_at;
            self.next_chain.push(location);
        }
        self.next_chain.reverse();
        if self.next_chain == self.chain {
            return Ok(());
        }
        // A call site must be named before what is inlined at it.
        let shared = self.chain.iter().zip(&self.next_chain).take_while(|(old, new)| old == new).count();
        let (chain, out) = (&self.next_chain, &mut *printer.out);
        for index in shared.min(chain.len().saturating_sub(1))..chain.len() {
            out.extend(b"\t.loc\t");
            chain[index].write(out);
            if index > 0 {
                out.extend(b", function_name $L__name");
                write_marker(out, NAME_MARKER, chain[index].scope.subprogram);
                out.extend(b", inlined_at ");
                chain[index - 1].write(out);
            }
            out.push(b'\n');
        }
        std::mem::swap(&mut self.chain, &mut self.next_chain);
        Ok(())
    }
}

impl Location {
    fn write(&self, out: &mut Vec<u8>) {
        write_marker(out, FILE_MARKER, self.scope.file);
        for number in [self.line, self.column] {
            out.push(b' ');
            write_number(out, number);
        }
    }
}

fn decode(
    module: &Module,
    location: NodeRef,
    scopes: &mut FxHashMap<NodeRef, Option<Scope>>,
) -> Result<Option<Location>> {
    let node = read::node(module, location)?;
    let Some(scope) = node.field("scope").node() else {
        return node.position.fail("a `!dbg` location must have a scope");
    };
    let scope = match scopes.entry(scope) {
        Entry::Occupied(entry) => *entry.get(),
        Entry::Vacant(entry) => *entry.insert(decode_scope(module, scope)?),
    };
    let [line, column] =
        ["line", "column"].map(|field| node.field(field).number().unwrap_or(0).min(i32::MAX as u64) as u32);
    Ok(scope.map(|scope| Location { scope, line, column, inlined_at: node.field("inlinedAt").node() }))
}

fn decode_scope(module: &Module, mut scope: NodeRef) -> Result<Option<Scope>> {
    let mut file = None;
    for _ in 0..limits::NESTING {
        let node = read::node(module, scope)?;
        file = file.or(node.field("file").node());
        match node.field("scope").node().filter(|_| node.kind != b"DISubprogram") {
            Some(outer) => scope = outer,
            None => break,
        }
    }
    Ok(file.map(|file| Scope { file, subprogram: scope }))
}

fn write_marker(out: &mut Vec<u8>, marker: u8, node: NodeRef) {
    let ([a, b], [c, d, e, f]) = (node.source.to_le_bytes(), node.id.to_le_bytes());
    out.extend([marker, a, b, c, d, e, f]);
}

/// The files and function names of the whole module.
#[derive(Default)]
pub(super) struct Tables {
    numbers: FxHashMap<(u8, NodeRef), usize>,
    paths: IndexSet<Vec<u8>, FxBuildHasher>,
    names: IndexSet<Vec<u8>, FxBuildHasher>,
}

impl Tables {
    /// Copies a function's text, with numbers in place of its markers.
    pub fn copy(&mut self, module: &Module, mut text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        while let Some(at) = first_of([FILE_MARKER, NAME_MARKER], text) {
            let (&[marker, a, b, c, d, e, f], rest) = text[at..].split_first_chunk().expect("a node follows a marker");
            let node = NodeRef { source: u16::from_le_bytes([a, b]), id: u32::from_le_bytes([c, d, e, f]) };
            out.extend_from_slice(&text[..at]);
            write_number(out, self.number(module, marker, node)?);
            text = rest;
        }
        out.extend_from_slice(text);
        Ok(())
    }

    fn number(&mut self, module: &Module, marker: u8, node: NodeRef) -> Result<usize> {
        let entry = match self.numbers.entry((marker, node)) {
            Entry::Occupied(entry) => return Ok(*entry.get()),
            Entry::Vacant(entry) => entry,
        };
        let node = read::node(module, node)?;
        let (index, _) = if marker == FILE_MARKER {
            let [name, folder] = ["filename", "directory"].map(|field| node.field(field).string().unwrap_or_default());
            let is_whole = folder.is_empty() || name.starts_with(b"/") || name.get(1) == Some(&b':');
            self.paths.insert_full(if is_whole { name.to_vec() } else { [folder, b"/", name].concat() })
        } else {
            let mut names = ["linkageName", "name"].into_iter().filter_map(|field| node.field(field).string());
            self.names.insert_full(names.find(|name| !name.is_empty()).unwrap_or_default().to_vec())
        };
        Ok(*entry.insert(index + 1))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        for (path, number) in self.paths.iter().zip(1..) {
            _ = write!(out, "\t.file\t{number} \"");
            for &byte in path {
                _ = match byte {
                    b' '..=b'~' if !matches!(byte, b'"' | b'\\') => out.write_all(&[byte]),
                    _ => write!(out, "\\{byte:03o}"),
                };
            }
            out.extend(b"\"\n");
        }
        if self.names.is_empty() {
            return;
        }
        out.extend(b"\t.section\t.debug_str\n\t{\n");
        for (name, number) in self.names.iter().zip(1..) {
            _ = write!(out, "$L__name{number}:\n.b8 ");
            for &byte in name {
                write_number(out, byte);
                out.push(b',');
            }
            out.extend(b"0\n");
        }
        out.extend(b"\t}\n");
    }
}
