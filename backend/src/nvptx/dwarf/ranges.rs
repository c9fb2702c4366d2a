//! Where a variable is at each point of a function.
//!
//! Most stay in one place. In code that an optimizer has been over, one may move, or be nowhere for a while. A piece of it
//! is then available where every path's last record of that fragment says the same, which is a forward data-flow problem.
//! A path with no record does not count, as the variable has no value yet on that.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::description::{Label, Piece, Span, Whereabouts};
use crate::ir::Function;
use crate::ir::debug::Fragment;
use crate::support::limits;

/// Each range lists all its pieces, so a variable that moves has no more at once.
const MOST_PIECES: usize = 64;

/// A record, as it was printed.
pub struct Event {
    /// An index into the layout.
    pub block: u32,
    pub label: Label,
    pub fragment: Fragment,
    pub piece: Option<Piece>,
    pub is_label: bool,
}

/// The pieces that are available, by their numbers, in the order of their fragments.
type State = SmallVec<[u32; 4]>;

pub struct Flow<'f> {
    function: &'f Function,
    /// The label of each block of the layout, and then of the function's end.
    starts: &'f [Label],
    /// The index in the layout of each block.
    indices: Vec<u32>,
    effort: usize,
}

/// One variable's records in the order of printing, and the pieces that they name.
struct History<'h> {
    events: &'h [Event],
    pieces: IndexSet<&'h Piece, FxBuildHasher>,
}

impl History<'_> {
    fn in_block(&self, block: u32) -> &[Event] {
        let rest = &self.events[self.events.partition_point(|event| event.block < block)..];
        &rest[..rest.partition_point(|event| event.block == block)]
    }

    fn apply(&self, event: &Event, state: &mut State) {
        let fragment = |piece: u32| self.pieces[piece as usize].fragment;
        if event.piece.as_ref().is_some_and(|new| state.iter().any(|&old| self.pieces[old as usize].holds(new))) {
            return;
        }
        state.retain(|&mut piece| !fragment(piece).overlaps(event.fragment));
        if let Some(piece) = event.piece.as_ref().and_then(|piece| self.pieces.get_index_of(piece))
            && state.len() < MOST_PIECES
        {
            state.insert(state.partition_point(|&other| fragment(other) < event.fragment), piece as u32);
        }
    }
}

impl<'f> Flow<'f> {
    pub fn new(function: &'f Function, starts: &'f [Label]) -> Self {
        let mut indices = vec![0; function.block_count()];
        function.layout.iter().zip(0..).for_each(|(block, index)| indices[block.index()] = index);
        Flow { function, starts, indices, effort: limits::effort(function.value_count()) }
    }

    pub fn whereabouts(&mut self, mut events: Vec<Event>) -> Whereabouts {
        if events[0].is_label {
            return Whereabouts::Label(events[0].label);
        }
        if let [only] = &mut events[..] {
            return Whereabouts::Fixed(only.piece.take().into_iter().collect());
        }
        // An entry has just one address class.
        let space = events.iter().find_map(|event| Some(event.piece.as_ref()?.space));
        events.iter_mut().for_each(|event| _ = event.piece.take_if(|piece| Some(piece.space) != space));
        let mut history = History { events: &events, pieces: events.iter().flat_map(|event| &event.piece).collect() };
        history.pieces.sort_by(|a, b| a.fragment.cmp(&b.fragment));
        let mut neighbours = history.pieces.iter().zip(history.pieces.iter().skip(1));
        if events.iter().all(|event| event.piece.is_some()) && neighbours.all(|(a, b)| !a.fragment.overlaps(b.fragment))
        {
            return Whereabouts::Fixed(history.pieces.into_iter().cloned().collect());
        }
        // Once the effort is spent, a record holds only to the end of its block.
        let unknown = || events.iter().map(|event| (event.block, State::new())).collect();
        let mut ranges: Vec<(Span, State)> = Vec::new();
        for (block, mut state) in self.solve(&history).unwrap_or_else(unknown) {
            let mut start = self.starts[block as usize];
            for event in history.in_block(block).iter().map(Some).chain([None]) {
                let end = event.map_or(self.starts[block as usize + 1], |event| event.label);
                match ranges.last_mut() {
                    _ if start == end || state.is_empty() => {}
                    Some(([_, last], same)) if *last == start && *same == state => *last = end,
                    _ => ranges.push(([start, end], state.clone())),
                }
                event.into_iter().for_each(|event| history.apply(event, &mut state));
                start = end;
            }
        }
        let pieces = |state: State| state.into_iter().map(|piece| history.pieces[piece as usize].clone()).collect();
        Whereabouts::Ranges(ranges.into_iter().map(|(span, state)| (span, pieces(state))).collect())
    }

    /// What is available at the start of each block that has a record or follows one.
    fn solve(&mut self, history: &History) -> Option<BTreeMap<u32, State>> {
        // A block that is only here for its own records has no state yet.
        let mut on_entry: BTreeMap<u32, Option<State>> =
            history.events.iter().map(|event| (event.block, None)).collect();
        let mut pending: std::collections::BTreeSet<u32> = on_entry.keys().copied().collect();
        while let Some(block) = pending.pop_first() {
            let (mut state, events) = (on_entry[&block].clone().unwrap_or_default(), history.in_block(block));
            events.iter().for_each(|event| history.apply(event, &mut state));
            self.effort = self.effort.checked_sub(events.len())?;
            for next in self.function.successors(self.function.layout[block as usize]) {
                self.effort = self.effort.checked_sub(1 + state.len())?;
                let next = self.indices[next.index()];
                let known = on_entry.entry(next).or_default();
                let met = known.as_ref().map_or(state.clone(), |known| {
                    known.iter().copied().filter(|piece| state.contains(piece)).collect()
                });
                if known.replace(met.clone()) != Some(met) {
                    pending.insert(next);
                }
            }
        }
        Some(on_entry.into_iter().map(|(block, state)| (block, state.unwrap_or_default())).collect())
    }
}
