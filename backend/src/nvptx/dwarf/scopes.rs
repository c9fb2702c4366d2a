//! Decodes a function's locations into a tree of scopes, which has a copy of a callee's for each inlined call.

use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::description::{Instance, Place, Scope};
use crate::ir::{Function, NodeRef};
use crate::read;
use crate::rules::Context;
use crate::support::diagnostic::{Position, Result};
use crate::support::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SourceLine {
    pub file: Option<NodeRef>,
    pub line: u32,
    pub column: u32,
}

/// A decoded scope.
#[derive(Clone, Copy)]
struct LocalScope {
    position: Position,
    file: Option<NodeRef>,
    /// A subprogram has none.
    parent: Option<NodeRef>,
    /// It says only that the file changes.
    is_transparent: bool,
}

#[derive(Default)]
pub struct Scopes {
    /// It lasts from function to function.
    decoded: FxHashMap<NodeRef, LocalScope>,
    pub scopes: IndexMap<Instance, Scope, FxBuildHasher>,
    pub places: Vec<Place>,
    /// The index of each scope, or for a transparent one of that around it, and its file.
    known_scopes: FxHashMap<Instance, (u32, Option<NodeRef>)>,
    known_places: FxHashMap<Instance, u32>,
    /// The place of each of the function's locations that has been asked for.
    of_locations: Vec<Option<u32>>,
}

/// Floyd's test, for a walk that has visited `path` and now comes to `next`.
fn has_come_round<T>(path: &[(NodeRef, T)], next: NodeRef) -> bool {
    path.get(path.len() / 2).is_some_and(|&(earlier, _)| earlier == next)
}

impl Scopes {
    pub fn start_function(&mut self, context: Context, function: &Function, subprogram: NodeRef) -> Result<()> {
        (self.scopes, self.places, self.known_scopes) = Default::default();
        self.known_places.clear();
        self.known_places.shrink_to(2 * function.locations.len());
        self.of_locations.clear();
        self.of_locations.resize(function.locations.len(), None);
        self.scope(context, (subprogram, None)).map(drop)
    }

    /// `debug` is an instruction's, and not zero.
    #[inline]
    pub fn place_of(&mut self, context: Context, function: &Function, mut debug: u32) -> Result<Place> {
        let (mut unknown, mut place) = (SmallVec::<[usize; 4]>::new(), None);
        while let Some(index) = (debug as usize).checked_sub(1).filter(|_| place.is_none()) {
            place = self.of_locations[index];
            unknown.extend(place.is_none().then_some(index));
            debug = function.locations[index].inlined_at;
        }
        for index in unknown.into_iter().rev() {
            place = Some(self.place(context, function.locations[index].node, place)?);
            self.of_locations[index] = place;
        }
        Ok(self.places[place.expect("there is a location") as usize])
    }

    /// `outer` is the call that we inlined it at.
    fn place(&mut self, context: Context, innermost: NodeRef, outer: Option<u32>) -> Result<u32> {
        let (mut unknown, mut next, mut call) = (SmallVec::<[_; 4]>::new(), Some(innermost), outer);
        while let Some(reference) = next {
            if let Some(&known) = self.known_places.get(&(reference, outer)) {
                call = Some(known);
                break;
            }
            let node = read::node(context.module, reference)?;
            node.expect_kind("DILocation")?;
            if has_come_round(&unknown, reference) {
                return node.position.fail("this location is inlined at itself");
            }
            let [line, column] =
                [node.integer("line")?, node.integer("column")?].map(|n| n.min(i32::MAX as u64) as u32);
            unknown.push((reference, (node.required("scope")?, line, column, node.position)));
            next = node.reference("inlinedAt")?;
        }
        for (reference, (scope, line, column, position)) in unknown.into_iter().rev() {
            let (scope, file) = self.scope(context, (scope, call))?;
            self.places.push(Place { source: SourceLine { file, line, column }, scope, call });
            self.known_places.insert((reference, outer), self.places.len() as u32 - 1);
            call = Some(self.places.len() as u32 - 1);
            self.charge(context, position)?;
        }
        Ok(call.expect("there is a node"))
    }

    fn scope(&mut self, context: Context, (innermost, call): Instance) -> Result<(u32, Option<NodeRef>)> {
        let (mut unknown, mut next) = (SmallVec::<[(NodeRef, LocalScope); 4]>::new(), Some(innermost));
        // Code from a call that has no location is taken to be inlined in the function's outermost scope.
        let mut around = (call.map_or(0, |call| self.places[call as usize].scope), None);
        while let Some(reference) = next {
            if let Some(&known) = self.known_scopes.get(&(reference, call)) {
                around = known;
                break;
            }
            let local = self.decode(context, reference)?;
            if has_come_round(&unknown, reference) {
                return local.position.fail("this scope lies within itself");
            }
            unknown.push((reference, local));
            next = local.parent;
        }
        for (reference, local) in unknown.into_iter().rev() {
            if !local.is_transparent {
                let (parent, is_subprogram) = (around.0, local.parent.is_none());
                let is_inlined =
                    self.scopes.get_index(parent as usize).is_some_and(|(_, up)| is_subprogram || up.is_inlined);
                around.0 = self
                    .scopes
                    .insert_full((reference, call), Scope { parent, is_subprogram, is_inlined, span: None })
                    .0 as u32;
            }
            around.1 = local.file.or(around.1);
            self.known_scopes.insert((reference, call), around);
            self.charge(context, local.position)?;
        }
        Ok(around)
    }

    fn decode(&mut self, context: Context, reference: NodeRef) -> Result<LocalScope> {
        if let Some(&known) = self.decoded.get(&reference) {
            return Ok(known);
        }
        let node = read::node(context.module, reference)?;
        let parent = match node.kind {
            b"DISubprogram" => None,
            b"DILexicalBlock" | b"DILexicalBlockFile" => Some(node.required("scope")?),
            _ => return node.misplaced("a subprogram or a block"),
        };
        let (file, is_transparent) = (node.reference("file")?, node.kind == b"DILexicalBlockFile");
        Ok(*self.decoded.entry(reference).or_insert(LocalScope {
            position: node.position,
            file,
            parent,
            is_transparent,
        }))
    }

    /// Many calls can share one long chain of scopes, and each has its own copy.
    fn charge(&self, context: Context, position: Position) -> Result<()> {
        const STEPS_EACH: usize = 8;
        let is_free =
            self.known_scopes.len() + self.places.len() < limits::LARGE_EXPANSION + 16 * self.of_locations.len();
        if is_free || context.expanded.fetch_add(STEPS_EACH, Relaxed) < limits::EXPANDED_STEPS {
            return Ok(());
        }
        position.fail("there are too many scopes, counting each once for each call that it is inlined at")
    }
}
