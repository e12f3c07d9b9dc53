//! Looking at a running diagram.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::circuit::{Circuit, Node, NodeId, Op, Sample, Signal, System, Wire, step};
use crate::value::{Bits, Type, Value};

/// The values of a graph's nodes at one moment.
pub trait NodeValues {
    fn sample(&self, node: NodeId) -> Sample;
    fn system(&self, system: System) -> Bits;
}

/// An expression over a diagram's signals. It is worked out when it is read, so it costs the scan nothing.
#[derive(Clone, Debug)]
pub struct Probe {
    signal: Signal,
    /// Its own operations, if it has any. Their ids follow those of the graph.
    circuit: Option<Arc<Circuit>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub value: Value,
    pub is_bad: bool,
}

impl Probe {
    /// `circuit` works the signal out. Its ids have to follow those of the graph.
    pub fn new(signal: Signal, circuit: Circuit) -> Self {
        Self { signal, circuit: (!circuit.nodes.is_empty()).then(|| Arc::new(circuit)) }
    }

    /// Reads wires of the graph as they are.
    pub fn of_signal(signal: Signal) -> Self {
        Self { signal, circuit: None }
    }

    /// Whether it only reads wires.
    pub fn is_signal(&self) -> bool {
        self.circuit.is_none()
    }

    pub fn ty(&self) -> &Type {
        &self.signal.ty
    }

    /// The nodes of the graph that it reads.
    pub fn sources(&self) -> impl Iterator<Item = NodeId> {
        let own = self.circuit.iter().flat_map(|circuit| circuit.nodes.iter().flat_map(|node| circuit.operands(node)));
        let all = own.copied().chain(self.signal.wires.iter().filter_map(|wire| wire.node()));
        all.filter(|node| *node < self.first_own_node())
    }

    /// Its own operations, and its constants as such.
    pub fn operations(&self) -> impl Iterator<Item = Node> {
        self.circuit.iter().flat_map(|circuit| &circuit.nodes).map(|own| own.node)
    }

    /// Works its first leaf out on values of any kind: `source` gives those of the graph's nodes.
    pub fn fold<T: Clone>(&self, source: impl Fn(NodeId) -> T, mut apply: impl FnMut(Node, &[&T]) -> T) -> T {
        let (first, mut own) = (self.first_own_node(), Vec::<T>::new());
        let value =
            |own: &[T], id: NodeId| id.checked_sub(first).map_or_else(|| source(id), |at| own[at as usize].clone());
        for (circuit, each) in
            self.circuit.iter().flat_map(|circuit| circuit.nodes.iter().map(move |each| (circuit, each)))
        {
            let operands: Vec<_> = circuit.operands(each).iter().map(|id| value(&own, *id)).collect();
            own.push(apply(each.node, &operands.iter().collect::<Vec<_>>()));
        }
        match self.signal.wire() {
            Wire::Constant(repr, bits) => apply(Node { op: Op::Constant(bits), repr }, &[]),
            Wire::Node(_, id) => value(&own, id),
        }
    }

    fn first_own_node(&self) -> NodeId {
        self.circuit.as_ref().map_or(NodeId::MAX, |circuit| circuit.nodes[0].id)
    }

    /// The value and quality of each leaf.
    pub fn samples(&self, wires: &dyn NodeValues) -> SmallVec<[Sample; 2]> {
        let first = self.first_own_node();
        let mut own = SmallVec::<[Sample; 16]>::new();
        let sample =
            |own: &[Sample], id: NodeId| id.checked_sub(first).map_or_else(|| wires.sample(id), |at| own[at as usize]);
        for (circuit, each) in
            self.circuit.iter().flat_map(|circuit| circuit.nodes.iter().map(move |each| (circuit, each)))
        {
            let operands = circuit.operands(each);
            own.push(match each.node.op {
                Op::System(system) => Sample::good(wires.system(system)),
                _ => step(each.node, operands.len(), |position| sample(&own, operands[position])),
            });
        }
        let of_wire = |wire: &Wire| match *wire {
            Wire::Constant(_, bits) => Sample::good(bits),
            Wire::Node(_, id) => sample(&own, id),
        };
        self.signal.wires.iter().map(of_wire).collect()
    }

    pub fn read(&self, wires: &dyn NodeValues) -> Reading {
        let samples = self.samples(wires);
        let value = Value { ty: self.signal.ty.clone(), leaves: samples.iter().map(|sample| sample.bits).collect() };
        Reading { value, is_bad: samples.iter().any(|sample| sample.is_bad) }
    }

    pub fn is_true(&self, wires: &dyn NodeValues) -> bool {
        self.samples(wires)[0].bits != 0
    }
}
