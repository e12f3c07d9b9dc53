//! Which wires pass a command on, and in which scans.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Builder, Dataflow, NodeId, Op, Wire};
use crate::value::Repr;

/// That a wire shows the effect of a command, which it will not show for long.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// TRUE in the scan of the command. It is always good.
    pub is_now: Wire,
    /// Whether the wire depends on the value that the command carries, and not only on its presence.
    pub carries_value: bool,
}

pub struct CommandSources {
    /// For each leaf of a command: the leaf that says that it is present, and whether it is sent from outside.
    commands: FxHashMap<NodeId, (NodeId, bool)>,
    /// What some register holds.
    remembered: FxHashSet<NodeId>,
    arrivals: FxHashMap<NodeId, Option<Arrival>>,
}

impl CommandSources {
    pub fn new(flow: &Dataflow) -> Self {
        let remembered = flow.nodes().filter_map(|(id, _)| Some(flow.origin(flow.remembered(id)?))).collect();
        Self { commands: FxHashMap::default(), remembered, arrivals: FxHashMap::default() }
    }

    pub fn add_command(&mut self, leaves: &[NodeId], is_sent: bool) {
        self.commands.extend(leaves.iter().map(|leaf| (*leaf, (leaves[0], is_sent))));
    }

    pub fn set_arrival(&mut self, node: NodeId, arrival: Arrival) {
        self.arrivals.insert(node, Some(arrival));
    }

    /// None if no command reaches `node`, or only through a latch, which keeps the effect by itself.
    pub fn arrival(&mut self, b: &mut Builder, flow: &Dataflow, node: NodeId) -> Option<Arrival> {
        let mut stack = vec![(node, false)];
        while let Some((id, has_operands)) = stack.pop() {
            // What a disabled box holds lasts, so only the new value counts at the gate of an EN.
            let operands = || flow.operands(id).skip(if flow.node(id).op == Op::Gate { 2 } else { 0 });
            let arrival = match flow.remembered(id) {
                _ if self.arrivals.contains_key(&id) => continue,
                _ if self.commands.contains_key(&id) => self.of_command(b, id),
                Some(source) => {
                    let command = self.of_command(b, flow.driver(source));
                    command.map(|earlier| Arrival { is_now: b.prev(earlier.is_now, 0), ..earlier })
                }
                None if has_operands => any(b, operands().filter_map(|operand| self.arrivals[&operand])),
                None if self.remembered.contains(&id) && is_latch(flow, id) => None,
                None => {
                    stack.push((id, true));
                    stack.extend(operands().map(|operand| (operand, false)));
                    continue;
                }
            };
            self.arrivals.insert(id, arrival);
        }
        self.arrivals[&node]
    }

    fn of_command(&self, b: &mut Builder, leaf: NodeId) -> Option<Arrival> {
        let (presence, is_sent) = *self.commands.get(&leaf)?;
        let is_present = b.is_surely(Wire::Node(Repr::Bool, presence));
        // Logic may keep its command TRUE for many scans, and that is still one command.
        let is_now = if is_sent { is_present } else { b.rising(is_present) };
        Some(Arrival { is_now, carries_value: leaf != presence })
    }
}

fn any(b: &mut Builder, arrivals: impl Iterator<Item = Arrival>) -> Option<Arrival> {
    let (mut wires, mut carries_value) = (Vec::new(), false);
    for arrival in arrivals {
        wires.push(arrival.is_now);
        carries_value |= arrival.carries_value;
    }
    wires.dedup();
    (!wires.is_empty()).then(|| Arrival { is_now: b.or(&wires), carries_value })
}

/// Whether a value depends on what it was in the scan before.
fn is_latch(flow: &Dataflow, node: NodeId) -> bool {
    let (mut due, mut seen) = (std::collections::VecDeque::from([node]), FxHashSet::default());
    while let Some(id) = due.pop_front() {
        if flow.remembered(id).is_some_and(|source| flow.origin(source) == node) {
            return true;
        }
        due.extend(flow.operands(id).filter(|operand| seen.insert(*operand)));
    }
    false
}
