//! Finding the macros inside a unit, and the nodes of one instance.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Instance, Unit};
use crate::circuit::{NodeId, Op};
use crate::value::Name;

impl Unit {
    /// The first unit called `name` that is, or lies inside, this macro.
    pub fn find_macro(self: &Arc<Self>, name: &Name) -> Option<Arc<Self>> {
        self.macros().into_iter().find(|unit| unit.name == *name)
    }

    /// This macro and all those inside it, outermost first, each once.
    pub fn macros(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let (mut found, mut seen, mut next) = (vec![self.clone()], rustc_hash::FxHashSet::default(), 0);
        while let Some(unit) = found.get(next).cloned() {
            let inner = unit.members.iter().flat_map(|member| &member.instances).map(|instance| &instance.unit);
            found.extend(inner.filter(|unit| unit.is_macro() && seen.insert(Arc::as_ptr(unit))).cloned());
            next += 1;
        }
        found
    }
}

impl Instance {
    /// For each node that its statements read through `prev`, the node that holds the old value.
    pub fn delayed_nodes(&self) -> FxHashMap<NodeId, NodeId> {
        let circuit = &self.unit.circuit;
        let gates = circuit.nodes.iter().filter(|each| each.node.op == Op::Gate);
        let gated: FxHashMap<_, _> = gates.map(|gate| (gate.id, circuit.operands(gate)[2])).collect();
        let delays = circuit.nodes.iter().filter_map(|each| {
            let Op::Prev { source, .. } = each.node.op else { return None };
            Some((gated.get(&source).unwrap_or(&source) + self.offset, each.id + self.offset))
        });
        delays.collect()
    }

    /// Its own nodes and those of all the boxes inside it.
    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        self.offset..self.offset + self.unit.circuit.size as NodeId
    }
}
