//! The state of a program by name, for whatever has to find a register from outside.

mod path;
mod retained;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unit;
use crate::circuit::{Dataflow, NodeId, Purpose};
use crate::value::{Bits, Type};
use path::StatePath;

#[derive(Debug)]
pub struct StateTable {
    /// What outlasts a run. Where two of them restore one register, the later knows better.
    pub retained: Vec<Variable>,
    /// Each wire that is read through `prev`, and a register that does so, in order.
    delays: Vec<(NodeId, NodeId)>,
    /// The registers of the wires that keep what they are set to.
    settings: FxHashMap<Purpose, NodeId>,
    moments: FxHashSet<NodeId>,
}

/// One number or string of state.
#[derive(Debug)]
pub struct Variable {
    pub path: StatePath,
    pub ty: Type,
    /// Where each leaf is read: a register, an input or a wire.
    pub nodes: Vec<NodeId>,
    /// The registers and inputs that restore it, each with its leaf.
    pub registers: Vec<(usize, NodeId)>,
    pub kind: VariableKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// A wire, which is read as it was in the last scan.
    Wire,
    /// An input or a register, which is read as the next scan will find it.
    Stored,
    /// A register that holds a reading of the clock.
    Moment,
}

impl StateTable {
    pub fn new(top: &Unit, flow: &Dataflow) -> Self {
        let mut delays: Vec<_> = flow.nodes().filter_map(|(id, _)| Some((flow.remembered(id)?, id))).collect();
        delays.sort_unstable();
        let (retained, (settings, moments)) = (retained::variables(top, flow, &delays), Default::default());
        let mut table = Self { retained, delays, settings, moments };
        table.add_registers(top, 0);
        table
    }

    fn add_registers(&mut self, unit: &Unit, base: NodeId) {
        for (id, purpose) in &unit.circuit.registers {
            match purpose {
                Purpose::Moment(_) => _ = self.moments.insert(base + id),
                Purpose::Setting(_) | Purpose::IsSet(_) => _ = self.settings.insert(purpose.shifted(base), base + id),
                _ => {}
            }
        }
        for instance in unit.members.iter().flat_map(|member| &member.instances) {
            self.add_registers(&instance.unit, base + instance.offset);
        }
    }

    /// What to store where, to set a `writable` wire.
    pub fn writes_for(&self, wire: NodeId, bits: Bits) -> impl Iterator<Item = (NodeId, Bits)> {
        let kept = [(Purpose::Setting(wire), bits), (Purpose::IsSet(wire), 1)].into_iter();
        let kept = kept.filter_map(|(purpose, bits)| Some((*self.settings.get(&purpose)?, bits)));
        paired_with(&self.delays, wire).map(move |register| (register, bits)).chain(kept)
    }

    /// Whether a register holds a reading of the clock.
    pub fn is_moment(&self, register: NodeId) -> bool {
        self.moments.contains(&register)
    }
}

/// The second of each pair that starts with `first`. The pairs are in order.
fn paired_with(pairs: &[(NodeId, NodeId)], first: NodeId) -> impl Iterator<Item = NodeId> {
    let from = pairs.partition_point(|pair| pair.0 < first);
    pairs[from..].iter().take_while(move |pair| pair.0 == first).map(|pair| pair.1)
}
