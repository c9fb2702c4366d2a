//! Walks of directed graphs that may have cycles. Nothing here recurses.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Tarjan's algorithm. `visit` sees each strongly connected component that `roots` lead to, after all that it leads to.
pub fn for_each_component<N: Copy + Eq + Hash, I: Iterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
    mut visit: impl FnMut(&[N]),
) {
    const DONE: usize = usize::MAX;
    // The place of each node in `open`, which serves as its number until its component is done.
    let mut places = FxHashMap::<N, usize>::default();
    let mut open = Vec::new();
    // The place of each node on the path, the lowest place that it is known to reach, and its other successors.
    let mut path: Vec<(usize, usize, I)> = Vec::new();
    let mut roots = roots.into_iter();
    loop {
        let next = match path.last_mut() {
            Some((.., rest)) => rest.next(),
            None => roots.next(),
        };
        let reached = match next {
            Some(node) if !places.contains_key(&node) => {
                places.insert(node, open.len());
                path.push((open.len(), open.len(), successors(node)));
                open.push(node);
                continue;
            }
            Some(node) => places[&node],
            None => match path.pop() {
                Some((place, lowest, _)) if lowest == place => {
                    visit(&open[place..]);
                    places.extend(open.drain(place..).map(|node| (node, DONE)));
                    continue;
                }
                Some((_, lowest, _)) => lowest,
                None => return,
            },
        };
        if let Some((_, lowest, _)) = path.last_mut() {
            *lowest = reached.min(*lowest);
        }
    }
}

/// The goals that each node leads to. Equal sets are kept once, so a node that adds nothing takes no time or memory.
pub struct Reach<N> {
    sets: IndexSet<Vec<N>, FxBuildHasher>,
    numbers: FxHashMap<N, usize>,
}

impl<N: Copy + Ord + Hash> Reach<N> {
    pub fn new<I: Iterator<Item = N>>(
        roots: impl IntoIterator<Item = N>,
        successors: impl Fn(N) -> I,
        is_goal: impl Fn(N) -> bool,
    ) -> Self {
        let (mut sets, mut numbers) = (IndexSet::<Vec<N>, _>::default(), FxHashMap::<N, usize>::default());
        for_each_component(roots, &successors, |nodes| {
            let following = nodes.iter().flat_map(|&node| successors(node));
            let mut parts: Vec<usize> = following.filter_map(|next| numbers.get(&next).copied()).collect();
            parts.retain(|&part| !sets[part].is_empty());
            parts.sort_unstable();
            parts.dedup();
            let mut goals: Vec<N> = nodes.iter().copied().filter(|&node| is_goal(node)).collect();
            let number = match parts[..] {
                [only] if goals.is_empty() => only,
                _ => {
                    goals.extend(parts.iter().flat_map(|&part| &sets[part]));
                    goals.sort();
                    goals.dedup();
                    sets.insert_full(goals).0
                }
            };
            numbers.extend(nodes.iter().map(|&node| (node, number)));
        });
        Reach { sets, numbers }
    }

    /// Nodes with the same goals have the same number.
    pub fn number(&self, root: N) -> usize {
        self.numbers[&root]
    }

    /// In their order.
    pub fn goals(&self, number: usize) -> &[N] {
        &self.sets[number]
    }
}
