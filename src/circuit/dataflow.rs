//! The expanded diagram: one petgraph node for each operation, checked for loops and put in order.

use std::collections::VecDeque;

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, Edge, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Circuit, Node, NodeId, Op, Scope};
use crate::limits;
use crate::value::{Bits, Repr};

/// An edge runs from an operand to the node that reads it. `prev` has none, so a sound graph has no cycle.
#[derive(Debug)]
pub struct Dataflow {
    graph: DiGraph<Vertex, ()>,
    order: Vec<NodeId>,
    /// The registers in which commands wait for a slow box, by where that box starts.
    pub queues: FxHashMap<NodeId, Vec<NodeId>>,
    /// The nodes outside all loops that are not 0 when something is wrong: checks, and the outermost loops themselves.
    pub checks: Vec<NodeId>,
    /// The elements of each large array, in order: all of them registers, or all carried by one loop.
    pub arrays: Vec<Vec<NodeId>>,
    pub(super) loops: Loops,
}

#[derive(Debug, Default)]
pub struct Loop {
    /// Its `Carried` nodes.
    pub carried: Vec<NodeId>,
    /// The BOOLs in its own body that are TRUE when something is wrong.
    pub checks: Vec<NodeId>,
}

#[derive(Debug, Default)]
pub(super) struct Loops {
    pub by_node: FxHashMap<NodeId, Loop>,
    /// The scope of each node, or nothing at all while there is no loop.
    pub scopes: Vec<Scope>,
}

#[derive(Clone, Copy, Debug)]
struct Vertex {
    op: Op,
    repr: Repr,
    /// A node's edges are added together, in the order of its operands.
    operand_count: u32,
}

impl Dataflow {
    /// Copies a circuit and all its parts into one graph, which has no order until it is [sorted](Self::sort).
    pub fn new(circuit: &Circuit) -> Self {
        let graph = DiGraph::with_capacity(circuit.size, circuit.edges);
        let (order, queues, checks, arrays, loops) = Default::default();
        let mut flow = Self { graph, order, queues, checks, arrays, loops };
        flow.append(circuit);
        flow.close_loops();
        flow.keep_separate_arrays();
        flow
    }

    /// Leaves out a part of a larger array, and the registers of a later call, which have become plain wires.
    fn keep_separate_arrays(&mut self) {
        let (mut arrays, mut taken) = (std::mem::take(&mut self.arrays), FxHashSet::default());
        arrays.sort_by_key(|array| std::cmp::Reverse(array.len()));
        let is_element = |id: &NodeId| matches!(self.node(*id).op, Op::Prev { .. } | Op::Carried { .. });
        arrays.retain(|array| array.iter().all(|id| is_element(id) && taken.insert(*id)));
        self.arrays = arrays;
    }

    pub(super) fn set_op(&mut self, node: NodeId, op: Op) {
        self.graph[NodeIndex::from(node)].op = op;
    }

    /// Leaves a pin to be set from outside.
    pub fn make_input(&mut self, pin: NodeId, initial: Bits) {
        self.set_op(pin, Op::Input { initial });
    }

    /// Puts the nodes in order, or else gives a shortest cycle from each knot.
    pub fn sort(&mut self) -> Result<(), Vec<Vec<NodeId>>> {
        self.order = self.sorted().ok_or_else(|| self.loops())?;
        Ok(())
    }

    /// Adds a circuit whose own ids start where the graph ends.
    pub fn append(&mut self, circuit: &Circuit) {
        let unfed = Vertex { op: Op::Constant(0), repr: Repr::Bool, operand_count: 0 };
        (self.len()..circuit.size).for_each(|_| _ = self.graph.add_node(unfed));
        self.copy(circuit, 0);
    }

    fn copy(&mut self, circuit: &Circuit, base: NodeId) {
        self.place_in_loops(circuit, base);
        self.checks.extend(circuit.checks.iter().map(|check| base + check.failed));
        self.arrays.extend(circuit.arrays.iter().map(|array| array.iter().map(|id| base + id).collect()));
        for own in &circuit.nodes {
            let mut node = own.node;
            if let Op::Prev { source: other, .. } | Op::Loop { running: other } | Op::Carried { next: other } =
                &mut node.op
            {
                *other += base;
            }
            self.graph[NodeIndex::from(base + own.id)] = Vertex { op: node.op, repr: node.repr, operand_count: 0 };
            self.feed(base + own.id, circuit.operands(own), base);
        }
        circuit.parts.iter().for_each(|(offset, part)| self.copy(part, base + offset));
        for (pin, initial) in &circuit.inputs {
            self.make_input(base + pin, *initial);
        }
        circuit.links.iter().for_each(|(pin, source)| self.feed(base + pin, &[*source], base));
        for (copies, size) in &circuit.shared_states {
            (0..*size as NodeId).for_each(|id| self.share_register(copies.iter().map(|copy| base + copy + id)));
        }
    }

    /// Gives a node its operands, in place of any that it had.
    #[inline]
    pub fn feed(&mut self, reader: NodeId, operands: &[NodeId], base: NodeId) {
        self.graph[NodeIndex::from(reader)].operand_count = operands.len() as u32;
        for operand in operands {
            self.graph.add_edge((base + operand).into(), reader.into(), ());
        }
    }

    /// A topological order, if there is no loop. Unlike petgraph's it stays close to the order of the ids, so that this
    /// and every later pass go through memory in sequence.
    fn sorted(&self) -> Option<Vec<NodeId>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Due,
            Open,
            Done,
        }
        let (mut order, mut visits) = (Vec::with_capacity(self.len()), vec![Visit::Due; self.len()]);
        let mut open = Vec::new();
        for root in 0..self.len() as NodeId {
            if visits[root as usize] == Visit::Done {
                continue;
            }
            let mut next = Some(root);
            loop {
                match next.map(|id| (id, visits[id as usize])) {
                    Some((_, Visit::Open)) => return None,
                    Some((id, Visit::Due)) => {
                        visits[id as usize] = Visit::Open;
                        open.push((id, self.operands(id)));
                    }
                    _ => {}
                }
                let Some((id, operands)) = open.last_mut() else { break };
                next = operands.next();
                if next.is_none() {
                    visits[*id as usize] = Visit::Done;
                    order.push(*id);
                    open.pop();
                }
            }
        }
        Some(order)
    }

    /// A shortest cycle from each knot of the graph, in the direction of the wires.
    fn loops(&self) -> Vec<Vec<NodeId>> {
        let knots = kosaraju_scc(&self.graph).into_iter();
        let knots = knots.filter(|knot| knot.len() > 1 || self.graph.contains_edge(knot[0], knot[0]));
        knots.take(limits::ERRORS).map(|knot| self.shortest_cycle(&knot)).collect()
    }

    fn shortest_cycle(&self, knot: &[NodeIndex]) -> Vec<NodeId> {
        let members: FxHashSet<NodeId> = knot.iter().map(|node| node.index() as NodeId).collect();
        let start = members.iter().copied().min().unwrap_or_default();
        let (mut reader_of, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(reader) = queue.pop_front().filter(|_| !reader_of.contains_key(&start)) {
            for operand in self.operands(reader).filter(|operand| members.contains(operand)) {
                reader_of.entry(operand).or_insert_with(|| {
                    queue.push_back(operand);
                    reader
                });
            }
        }
        std::iter::successors(Some(start), |node| reader_of.get(node).copied().filter(|next| *next != start)).collect()
    }

    pub fn len(&self) -> usize {
        self.graph.node_count()
    }

    /// Every node, each after its operands.
    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, Node)> {
        (0..).zip(self.graph.node_weights().map(|vertex| Node { op: vertex.op, repr: vertex.repr }))
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        let Vertex { op, repr, .. } = self.graph[NodeIndex::from(id)];
        Node { op, repr }
    }

    #[inline]
    pub fn operand(&self, id: NodeId, position: usize) -> NodeId {
        self.edges_into(id)[position].source().index() as NodeId
    }

    #[inline]
    pub fn operands(&self, id: NodeId) -> impl ExactSizeIterator<Item = NodeId> {
        self.edges_into(id).iter().map(|edge| edge.source().index() as NodeId)
    }

    #[inline]
    fn edges_into(&self, id: NodeId) -> &[Edge<()>] {
        // petgraph lists a node's edges from the one that was added last.
        let Some(last) = self.graph.first_edge(id.into(), Direction::Incoming) else { return &[] };
        &self.graph.raw_edges()
            [last.index() + 1 - self.graph[NodeIndex::from(id)].operand_count as usize..=last.index()]
    }

    /// The node that really gives `id` its value, past any pins and named wires.
    pub fn driver(&self, mut id: NodeId) -> NodeId {
        while self.node(id).op == Op::Copy {
            id = self.operand(id, 0);
        }
        id
    }

    /// The node that computes a value, past pins, named wires and the gates of EN.
    pub fn origin(&self, id: NodeId) -> NodeId {
        let mut id = self.driver(id);
        while self.node(id).op == Op::Gate {
            id = self.driver(self.operand(id, 2));
        }
        id
    }

    /// The wire whose last value a `Prev` node holds, past the gate that EN puts before it.
    pub fn remembered(&self, id: NodeId) -> Option<NodeId> {
        let Op::Prev { source, .. } = self.node(id).op else { return None };
        let is_own_gate = self.node(source).op == Op::Gate && self.operand(source, 1) == id;
        Some(if is_own_gate { self.operand(source, 2) } else { source })
    }
}
