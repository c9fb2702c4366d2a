//! Source lines: `.loc` in functions, and the files and function names that those refer to.
//!
//! Files and names are numbered in the order of their first use, which is known only when the module is put together.
//! Until then, a function's text has a marker and a node in place of each number.

use std::collections::hash_map::Entry;
use std::io::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::body::Printer;
use super::write_number;
use crate::ir::{Function, NodeRef, Value};
use crate::nvptx::dwarf::SourceLine;
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::Result;
use crate::support::limits;
use crate::support::search::first_of;
use crate::target::capability;

/// All other output is ASCII.
const FILE_MARKER: u8 = 0x80;
const NAME_MARKER: u8 = 0x81;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scope {
    file: NodeRef,
    subprogram: NodeRef,
}

/// A source location, in the tree of the calls that are inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Frame {
    scope: Scope,
    line: u32,
    column: u32,
    /// An index into `Lines::frames`.
    inlined_at: Option<u32>,
    /// How many frames it is inlined at.
    depth: u32,
}

/// The nodes that have been decoded, and what the function being printed has said so far.
#[derive(Default)]
pub struct Lines {
    frames: IndexSet<Frame, FxBuildHasher>,
    /// The frame of a node, within the frame that we inlined it at.
    decoded: FxHashMap<(NodeRef, Option<u32>), Option<u32>>,
    scopes: FxHashMap<NodeRef, Option<Scope>>,
    /// The frame of each of the function's locations that has been asked for.
    of_locations: Vec<Option<Option<u32>>>,
    /// The last frame, and before it those that it is inlined at.
    chain: Vec<u32>,
    current: u32,
}

impl Lines {
    pub(super) fn start_function(&mut self, function: &Function) {
        self.chain.clear();
        self.of_locations.clear();
        self.of_locations.resize(function.locations.len(), None);
        self.current = 0;
    }

    #[inline]
    pub(super) fn locate(&mut self, printer: &mut Printer, value: Value) -> Result<()> {
        let debug = printer.function[value].debug;
        if debug == 0 || debug == std::mem::replace(&mut self.current, debug) {
            return Ok(());
        }
        if let Some(frame) = self.frame_of_location(printer, debug)? {
            self.write(frame, printer.out);
        }
        Ok(())
    }

    fn frame_of_location(&mut self, printer: &Printer, mut debug: u32) -> Result<Option<u32>> {
        // Where there is DWARF, that tells the inlined calls.
        let nests =
            printer.context.subtarget.has(capability::INLINED_LOCATIONS) && !printer.context.module.describes_variables;
        let locations = &printer.function.locations;
        let (mut unknown, mut frame) = (SmallVec::<[usize; 8]>::new(), None);
        while let Some(index) = (debug as usize).checked_sub(1) {
            if let Some(known) = self.of_locations[index] {
                frame = known;
                break;
            }
            unknown.push(index);
            debug = if nests { locations[index].inlined_at } else { 0 };
        }
        for index in unknown.into_iter().rev() {
            frame = self.frame_of_node(printer.context.module, locations[index].node, frame, nests)?;
            self.of_locations[index] = Some(frame);
        }
        Ok(frame)
    }

    fn frame_of_node(
        &mut self,
        module: &LazyModule,
        innermost: NodeRef,
        outer: Option<u32>,
        nests: bool,
    ) -> Result<Option<u32>> {
        let (mut unknown, mut next, mut frame) =
            (SmallVec::<[(NodeRef, Option<Scope>, [u32; 2]); 4]>::new(), Some(innermost), outer);
        while let Some(reference) = next {
            if let Some(&known) = self.decoded.get(&(reference, outer)) {
                frame = known;
                break;
            }
            let node = read::node(module, reference)?;
            let Some(scope) = node.field("scope").node() else {
                return node.position.fail("a `!dbg` location must have a scope");
            };
            // Floyd's test for a cycle.
            if unknown.get(unknown.len() / 2).is_some_and(|&(earlier, ..)| earlier == reference) {
                return node.position.fail("this location is inlined at itself");
            }
            let numbers =
                ["line", "column"].map(|field| node.field(field).number().unwrap_or(0).min(i32::MAX as u64) as u32);
            unknown.push((reference, self.scope(module, scope)?, numbers));
            next = node.field("inlinedAt").node().filter(|_| nests);
        }
        for (reference, scope, [line, column]) in unknown.into_iter().rev() {
            let (inlined_at, depth) = match frame.map(|index| self.frames[index as usize]) {
                Some(full) if full.depth + 1 == limits::INLINED_LOCATIONS => (full.inlined_at, full.depth),
                caller => (frame, caller.map_or(0, |caller| caller.depth + 1)),
            };
            let own =
                scope.map(|scope| self.frames.insert_full(Frame { scope, line, column, inlined_at, depth }).0 as u32);
            frame = own.or(frame);
            self.decoded.insert((reference, outer), frame);
        }
        Ok(frame)
    }

    fn scope(&mut self, module: &LazyModule, innermost: NodeRef) -> Result<Option<Scope>> {
        if let Some(&known) = self.scopes.get(&innermost) {
            return Ok(known);
        }
        let (mut scope, mut file) = (innermost, None);
        for _ in 0..limits::NESTING {
            let node = read::node(module, scope)?;
            file = file.or(node.field("file").node());
            match node.field("scope").node().filter(|_| node.kind != b"DISubprogram") {
                Some(outer) => scope = outer,
                None => break,
            }
        }
        Ok(*self.scopes.entry(innermost).or_insert(file.map(|file| Scope { file, subprogram: scope })))
    }

    /// A call site must be named before what is inlined at it.
    fn write(&mut self, innermost: u32, out: &mut Vec<u8>) {
        if self.chain.last() == Some(&innermost) {
            return;
        }
        let mut first = self.frames[innermost as usize].depth as usize;
        self.chain.resize(first + 1, u32::MAX);
        self.chain[first] = innermost;
        while let Some(caller) =
            self.frames[self.chain[first] as usize].inlined_at.filter(|&caller| self.chain[first - 1] != caller)
        {
            first -= 1;
            self.chain[first] = caller;
        }
        for frame in self.chain[first..].iter().map(|&index| &self.frames[index as usize]) {
            out.extend(b"\t.loc\t");
            frame.write(out);
            if let Some(caller) = frame.inlined_at {
                out.extend(b", function_name $L__name");
                write_marker(out, NAME_MARKER, frame.scope.subprogram);
                out.extend(b", inlined_at ");
                self.frames[caller as usize].write(out);
            }
            out.push(b'\n');
        }
    }
}

impl Frame {
    fn write(&self, out: &mut Vec<u8>) {
        write_place(out, self.scope.file, self.line, self.column);
    }
}

/// A `.loc` of a function that is described.
pub(super) fn write_line(out: &mut Vec<u8>, SourceLine { file, line, column }: SourceLine) {
    if let Some(file) = file {
        out.extend(b"\t.loc\t");
        write_place(out, file, line, column);
        out.push(b'\n');
    }
}

#[inline]
fn write_place(out: &mut Vec<u8>, file: NodeRef, line: u32, column: u32) {
    write_marker(out, FILE_MARKER, file);
    for number in [line, column] {
        out.push(b' ');
        write_number(out, number);
    }
}

fn write_marker(out: &mut Vec<u8>, marker: u8, node: NodeRef) {
    let ([a, b], [c, d, e, f]) = (node.source.to_le_bytes(), node.id.to_le_bytes());
    out.extend([marker, a, b, c, d, e, f]);
}

/// The files and function names of the whole module.
#[derive(Default)]
pub(super) struct LineTables {
    numbers: FxHashMap<(u8, NodeRef), usize>,
    paths: IndexSet<Vec<u8>, FxBuildHasher>,
    names: IndexSet<Vec<u8>, FxBuildHasher>,
}

impl LineTables {
    /// Copies a function's text, with numbers in place of its markers.
    pub fn copy(&mut self, module: &LazyModule, mut text: &[u8], out: &mut Vec<u8>) -> Result<()> {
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

    pub fn file_number(&mut self, module: &LazyModule, file: NodeRef) -> Result<usize> {
        self.number(module, FILE_MARKER, file)
    }

    fn number(&mut self, module: &LazyModule, marker: u8, node: NodeRef) -> Result<usize> {
        let entry = match self.numbers.entry((marker, node)) {
            Entry::Occupied(entry) => return Ok(*entry.get()),
            Entry::Vacant(entry) => entry,
        };
        let node = read::node(module, node)?;
        if module.describes_variables {
            node.expect_kind("DIFile")?;
        }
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
