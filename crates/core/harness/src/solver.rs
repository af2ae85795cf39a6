//! Nodal analysis of a sparse network.
//!
//! Nodes are taken out one by one, each star of resistors becoming a mesh. That never subtracts two
//! conductances, so microohms beside megohms lose no digits, and a part that floats comes out at exactly 0 S.

/// The node that voltages are measured against.
const REFERENCE: usize = 0;

/// The order of work for one shape of network, whatever its values. Conductances are kept in slots, one for
/// each pair of nodes that is joined at some time.
#[derive(Debug, Clone)]
pub(crate) struct Solver {
    node_count: usize,
    slot_count: usize,
    /// The ends and the slot of each edge.
    edges: Vec<([usize; 2], usize)>,
    stars: Vec<Star>,
}

#[derive(Debug, Clone)]
struct Star {
    centre: usize,
    /// Each neighbour, with the slot that joins it to the centre.
    rays: Vec<(usize, usize)>,
    /// The slots of two rays, and then the one between their far ends.
    meshes: Vec<[usize; 3]>,
}

/// A resistor in series with a source, which raises its first end above its second.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Edge {
    pub(crate) siemens: f64,
    pub(crate) volts: f64,
}

/// Room to work in, which a caller can keep from one solution to the next.
#[derive(Debug, Clone, Default)]
pub(crate) struct Solution {
    siemens: Vec<f64>,
    /// The current into each node, until it is replaced by the node's voltage.
    nodes: Vec<f64>,
}

impl Solution {
    /// What floats is at 0 V.
    #[inline]
    pub(crate) fn volts(&self, node: usize) -> f64 {
        self.nodes[node]
    }
}

/// The pairs of nodes that are joined.
struct Neighbours {
    by_node: Vec<Vec<(usize, usize)>>,
    slot_count: usize,
}

impl Neighbours {
    fn slot(&mut self, a: usize, b: usize) -> usize {
        if let Some(&(_, slot)) = self.by_node[a].iter().find(|(node, _)| *node == b) {
            return slot;
        }
        // A node is not its own neighbour, so nothing reads the slot of an edge whose ends are one.
        if a != b {
            self.by_node[a].push((b, self.slot_count));
            self.by_node[b].push((a, self.slot_count));
        }
        self.slot_count += 1;
        self.slot_count - 1
    }

    fn take_out(&mut self, centre: usize) -> Star {
        let rays = std::mem::take(&mut self.by_node[centre]);
        let mut meshes = Vec::new();
        for (place, &(a, slot_a)) in rays.iter().enumerate() {
            self.by_node[a].retain(|(node, _)| *node != centre);
            meshes.extend(rays[..place].iter().map(|&(b, slot_b)| [slot_a, slot_b, self.slot(a, b)]));
        }
        Star { centre, rays, meshes }
    }
}

impl Solver {
    pub(crate) fn new(node_count: usize, ends: impl IntoIterator<Item = [usize; 2]>) -> Solver {
        let mut neighbours = Neighbours { by_node: vec![Vec::new(); node_count], slot_count: 0 };
        let edges = ends.into_iter().map(|[a, b]| ([a, b], neighbours.slot(a, b))).collect();
        let (mut left, mut stars) = (Vec::from_iter(REFERENCE + 1..node_count), Vec::new());
        // The node with the fewest neighbours makes the fewest meshes.
        while let Some(place) = (0..left.len()).min_by_key(|&place| neighbours.by_node[left[place]].len()) {
            stars.push(neighbours.take_out(left.swap_remove(place)));
        }
        Solver { node_count, slot_count: neighbours.slot_count, edges, stars }
    }

    /// `edges` come in the order of their ends.
    #[inline]
    pub(crate) fn solve(&self, edges: impl Iterator<Item = Edge>, solution: &mut Solution) {
        self.enter(edges, solution);
        self.reduce(solution);
    }

    /// The resistance between two nodes, with every source at 0 V. Infinite if nothing joins them.
    pub(crate) fn ohms(&self, edges: impl Iterator<Item = Edge>, [from, to]: [usize; 2]) -> f64 {
        let mut solution = Solution::default();
        self.enter(edges.map(|edge| Edge { volts: 0.0, ..edge }), &mut solution);
        solution.nodes[from] += 1.0;
        solution.nodes[to] -= 1.0;
        let stranded_amps = self.reduce(&mut solution);
        if stranded_amps > 0.5 { f64::INFINITY } else { solution.volts(from) - solution.volts(to) }
    }

    #[inline]
    fn enter(&self, edges: impl Iterator<Item = Edge>, Solution { siemens, nodes }: &mut Solution) {
        siemens.clear();
        siemens.resize(self.slot_count, 0.0);
        nodes.clear();
        nodes.resize(self.node_count, 0.0);
        for (edge, &([a, b], slot)) in edges.zip(&self.edges) {
            siemens[slot] += edge.siemens;
            nodes[a] += edge.siemens * edge.volts;
            nodes[b] -= edge.siemens * edge.volts;
        }
    }

    /// Turns currents into voltages. Returns the current that was fed into parts that float, and has no way out.
    fn reduce(&self, Solution { siemens, nodes }: &mut Solution) -> f64 {
        let total_of =
            |star: &Star, siemens: &[f64]| star.rays.iter().map(|&(_, slot)| siemens[slot]).sum::<f64>();
        let mut stranded_amps = 0.0;
        for star in &self.stars {
            let (total, amps) = (total_of(star, siemens), nodes[star.centre]);
            if total == 0.0 {
                stranded_amps += amps.abs();
                continue;
            }
            for &(node, slot) in &star.rays {
                nodes[node] += amps * (siemens[slot] / total);
            }
            for &[a, b, between] in &star.meshes {
                siemens[between] += siemens[a] * siemens[b] / total;
            }
        }
        nodes[REFERENCE] = 0.0;
        for star in self.stars.iter().rev() {
            let total = total_of(star, siemens);
            let from_rays: f64 = star.rays.iter().map(|&(node, slot)| siemens[slot] * nodes[node]).sum();
            nodes[star.centre] = if total == 0.0 { 0.0 } else { (nodes[star.centre] + from_rays) / total };
        }
        stranded_amps
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Rows of two nodes, ohms and volts.
    type Rows = [(usize, usize, f64, f64)];

    fn solver(rows: &Rows) -> Solver {
        Solver::new(9, rows.iter().map(|&(a, b, ..)| [a, b]))
    }

    fn edges(rows: &Rows) -> impl Iterator<Item = Edge> {
        rows.iter().map(|&(_, _, ohms, volts)| Edge { siemens: 1.0 / ohms, volts })
    }

    fn solved(rows: &Rows) -> Solution {
        let mut solution = Solution::default();
        solver(rows).solve(edges(rows), &mut solution);
        solution
    }

    #[test]
    fn a_cube_of_one_ohm_edges_has_its_textbook_resistances() {
        let corners = (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, corner ^ axis)));
        let rows = Vec::from_iter(corners.filter(|(a, b)| a < b).map(|(a, b)| (a + 1, b + 1, 1.0, 0.0)));
        for (far, ohms) in [(2, 7.0 / 12.0), (4, 3.0 / 4.0), (8, 5.0 / 6.0)] {
            assert!((solver(&rows).ohms(edges(&rows), [1, far]) - ohms).abs() < 1e-12);
        }
        assert_eq!(solver(&rows).ohms(edges(&rows), [1, REFERENCE]), f64::INFINITY);
    }

    #[test]
    fn microohms_beside_megohms_lose_nothing_and_what_floats_is_at_zero() {
        let solution = solved(&[
            (1, 0, 1e-6, 12.0),
            (1, 2, 1e7, 0.0),
            (2, 3, 1e-6, 0.0),
            (3, 0, 2e7, 0.0),
            (4, 5, 1.0, 0.0),
        ]);
        assert!((solution.volts(3) - 8.0).abs() < 1e-9);
        assert_eq!([solution.volts(4), solution.volts(5)], [0.0; 2]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_currents_at_each_node_add_up_to_nothing(rows in vec((0..9usize, 0..9usize, 0.01..1e4, -15.0..15.0), 0..25)) {
            let (solution, mut amps) = (solved(&rows), [0.0; 9]);
            for (a, b, ohms, volts) in rows {
                let from_a = (solution.volts(a) - solution.volts(b) - volts) / ohms;
                amps[a] -= from_a;
                amps[b] += from_a;
            }
            prop_assert!(amps.iter().all(|sum| sum.abs() < 1e-9), "{amps:?}");
        }
    }
}
