//! A plain directed graph on numbered nodes: what they lead to, and its largest strongly connected set.

pub(super) struct Digraph {
    /// Where each node's successors begin, and where the last one's end.
    starts: Vec<u32>,
    successors: Vec<u32>,
}

impl Digraph {
    /// Each edge leads from its first node to its second.
    pub fn new(nodes: usize, edges: impl Iterator<Item = [u32; 2]> + Clone) -> Self {
        // A counting sort: each node's end, which moves to its start as its successors are placed.
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|[from, _]| starts[from as usize] += 1);
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        let mut successors = vec![0; starts[nodes] as usize];
        for [from, to] in edges {
            starts[from as usize] -= 1;
            successors[starts[from as usize] as usize] = to;
        }
        Self { starts, successors }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn successors(&self, node: u32) -> &[u32] {
        &self.successors[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// For each node, whether it is a seed or one leads to it.
    pub fn closure(&self, seeds: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut is_seen = vec![false; self.len()];
        self.flood(seeds, &mut is_seen);
        is_seen
    }

    /// Marks and lists what the seeds lead to without passing a marked node.
    fn flood(&self, seeds: impl IntoIterator<Item = u32>, is_seen: &mut [bool]) -> Vec<u32> {
        let mut is_new = |&node: &u32| !std::mem::replace(&mut is_seen[node as usize], true);
        let mut found: Vec<u32> = seeds.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found.extend(self.successors(node).iter().copied().filter(&mut is_new));
            next += 1;
        }
        found
    }

    /// The largest set of nodes that all lead to each other, by Kosaraju's algorithm. `reversed` has each edge turned.
    pub fn largest_strong_set(&self, reversed: &Self) -> Vec<u32> {
        let mut is_placed = vec![false; self.len()];
        let sets = self.postorder().into_iter().rev().map(|node| reversed.flood([node], &mut is_placed));
        sets.max_by_key(Vec::len).unwrap_or_default()
    }

    /// The nodes in the order in which a depth-first search leaves them.
    fn postorder(&self) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.len());
        let mut is_seen = vec![false; self.len()];
        let mut is_new = |node: u32| !std::mem::replace(&mut is_seen[node as usize], true);
        let mut stack = Vec::new();
        for root in 0..self.len() as u32 {
            stack.extend(is_new(root).then(|| (root, self.successors(root).iter())));
            while let Some((node, rest)) = stack.last_mut() {
                match rest.find(|&&next| is_new(next)) {
                    Some(&next) => stack.push((next, self.successors(next).iter())),
                    None => {
                        order.push(*node);
                        stack.pop();
                    }
                }
            }
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_way_edges_do_not_join_two_rings() {
        let edges = [[0, 1], [1, 0], [1, 2], [2, 3], [3, 4], [4, 2], [4, 5], [6, 3]];
        let graph = Digraph::new(7, edges.into_iter());
        let mut largest = graph.largest_strong_set(&Digraph::new(7, edges.into_iter().map(|[a, b]| [b, a])));
        largest.sort_unstable();
        assert_eq!(largest, [2, 3, 4]);
        assert_eq!(graph.closure(largest), [false, false, true, true, true, true, false]);
    }
}
