//! The state of a program by name, for whatever has to find a register from outside.

mod retained;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::{Dataflow, Unit};
use crate::circuit::{NodeId, Purpose};
use crate::value::Type;

#[derive(Debug)]
pub struct StateTable {
    /// What outlasts a run. Where two of them restore one register, the later knows better.
    pub retained: Vec<Variable>,
    /// Each wire that is read through `prev`, and a register that does so, in order.
    delays: Vec<(NodeId, NodeId)>,
    moments: OnceLock<FxHashSet<NodeId>>,
}

/// One number or string of state.
#[derive(Debug)]
pub struct Variable {
    /// That of a signal, or of a box and what it remembers: `pid.prev integral`, `timer.#start`.
    pub path: String,
    pub ty: Type,
    /// Where each leaf is read: a register, an input or a wire.
    pub nodes: Vec<NodeId>,
    /// The registers and inputs that restore it, each with its leaf.
    pub registers: Vec<(usize, NodeId)>,
    pub kind: VariableKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// It is read as it was in the last scan.
    Wire,
    /// An input or a register, which is read as the next scan will find it.
    Stored,
    /// The same for a reading of the clock.
    Moment,
}

impl StateTable {
    pub fn new(top: &Unit, flow: &Dataflow) -> Self {
        let mut delays: Vec<_> = flow.nodes().filter_map(|(id, _)| Some((flow.remembered(id)?, id))).collect();
        delays.sort_unstable();
        Self { retained: retained::variables(top, flow, &delays), delays, moments: OnceLock::new() }
    }

    /// The registers from which `prev` reads a wire.
    pub fn delays_of(&self, wire: NodeId) -> impl Iterator<Item = NodeId> {
        paired_with(&self.delays, wire)
    }

    /// Whether a register holds a reading of the clock.
    pub fn is_moment(&self, top: &Unit, register: NodeId) -> bool {
        let find = || {
            let mut found = FxHashSet::default();
            add_moments(top, 0, &mut found);
            found
        };
        self.moments.get_or_init(find).contains(&register)
    }
}

fn add_moments(unit: &Unit, base: NodeId, found: &mut FxHashSet<NodeId>) {
    let moments = unit.circuit.registers.iter().filter(|(_, purpose)| matches!(purpose, Purpose::Moment(_)));
    found.extend(moments.map(|(id, _)| base + id));
    for instance in unit.members.iter().flat_map(|member| &member.instances) {
        add_moments(&instance.unit, base + instance.offset, found);
    }
}

/// The second of each pair that starts with `first`. The pairs are in order.
fn paired_with(pairs: &[(NodeId, NodeId)], first: NodeId) -> impl Iterator<Item = NodeId> {
    let from = pairs.partition_point(|pair| pair.0 < first);
    pairs[from..].iter().take_while(move |pair| pair.0 == first).map(|pair| pair.1)
}
