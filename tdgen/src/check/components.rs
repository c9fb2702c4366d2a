//! Strongly connected components, by Kosaraju's algorithm.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Groups the edges that lie on cycles by their components. `ends` gives an edge's source and destination.
pub fn cyclic_components<E, N: Copy + Eq + Hash>(edges: Vec<E>, ends: impl Fn(&E) -> [N; 2]) -> Vec<Vec<E>> {
    let mut numbers = FxHashMap::default();
    let mut number = |node| {
        let next = numbers.len();
        *numbers.entry(node).or_insert(next)
    };
    let arcs: Vec<[usize; 2]> = edges.iter().map(|edge| ends(edge).map(&mut number)).collect();
    let count = numbers.len();
    let (mut successors, mut predecessors) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &[from, to] in &arcs {
        successors[from].push(to);
        predecessors[to].push(from);
    }

    let (mut is_seen, mut postorder) = (vec![false; count], Vec::new());
    // The last stands for a root that leads to all nodes.
    successors.push((0..count).collect());
    let mut path = vec![count];
    while let Some(&node) = path.last() {
        match successors[node].pop() {
            Some(next) if !std::mem::replace(&mut is_seen[next], true) => path.push(next),
            Some(_) => {}
            None => postorder.extend(path.pop().filter(|&node| node != count)),
        }
    }

    let mut leaders = vec![None; count];
    for &leader in postorder.iter().rev() {
        let mut pending = vec![leader];
        while let Some(node) = pending.pop() {
            if leaders[node].is_none() {
                leaders[node] = Some(leader);
                pending.extend(&predecessors[node]);
            }
        }
    }

    let mut components: Vec<Vec<E>> = (0..count).map(|_| Vec::new()).collect();
    for (edge, [from, to]) in edges.into_iter().zip(arcs) {
        if let Some(leader) = leaders[from].filter(|_| leaders[from] == leaders[to]) {
            components[leader].push(edge);
        }
    }
    components.retain(|edges| !edges.is_empty());
    components
}

#[test]
fn only_edges_on_cycles_are_kept() {
    let edges = vec![[0, 1], [1, 2], [2, 1], [2, 3], [3, 4], [4, 5], [5, 3], [5, 6], [7, 7]];
    let mut components = cyclic_components(edges, |&edge| edge);
    components.sort();
    assert_eq!(components, [vec![[1, 2], [2, 1]], vec![[3, 4], [4, 5], [5, 3]], vec![[7, 7]]]);
}
