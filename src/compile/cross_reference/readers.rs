//! The graph's edges, the other way round and as the diagram draws them.

use crate::circuit::{NodeId, Op};
use crate::compile::Program;

/// Each node with one that reads it, in order. A register counts as reading what it remembers.
pub struct Readers(Vec<(NodeId, NodeId)>);

impl Readers {
    pub fn new(program: &Program) -> Self {
        let mut edges = Vec::new();
        for (reader, node) in program.dataflow.nodes().take(program.top.circuit.size) {
            let remembered = if let Op::Prev { source, .. } = node.op { Some(source) } else { None };
            let operands = program.dataflow.operands(reader).chain(remembered);
            edges.extend(operands.map(|operand| (before_queue(program, operand), reader)));
        }
        edges.sort_unstable();
        edges.dedup();
        Self(edges)
    }

    pub fn of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let first = self.0.partition_point(|(read, _)| *read < node);
        self.0[first..].iter().take_while(move |(read, _)| *read == node).map(|(_, reader)| *reader)
    }
}

/// The wire that a slow box's queue hands on. A queue lies outside every unit, and ends in two choices whose first
/// input is that wire.
pub fn before_queue(program: &Program, mut node: NodeId) -> NodeId {
    while node as usize >= program.top.circuit.size && program.dataflow.node(node).op == Op::Select {
        node = program.dataflow.operand(node, 1);
    }
    node
}
