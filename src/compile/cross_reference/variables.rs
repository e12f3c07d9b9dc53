//! The variables of one instance of an imported POU, and the nodes that hold their values.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::NodeId;
use crate::model::Place;
use crate::model::network::{Network, Selector, VariableUse};
use crate::source::SignalPath;
use crate::value::{Name, NameMap};

#[derive(Default)]
pub struct Variables<'a> {
    /// For each node, the variable that it holds a value of, and which leaf of that.
    holders: FxHashMap<NodeId, (&'a Name, usize)>,
    by_name: NameMap<Variable<'a>>,
    /// The nodes that a coil or a box writes.
    assigned: FxHashSet<NodeId>,
}

#[derive(Default)]
pub struct Variable<'a> {
    /// The nodes of each value that it takes in a scan.
    values: Vec<Vec<NodeId>>,
    /// Those that its author can see, each with its title.
    pub uses: Vec<(&'a str, &'a VariableUse)>,
}

impl<'a> Variables<'a> {
    /// `place` is any in the instance.
    pub fn new(network: &'a Network, place: &Place) -> Self {
        let (mut variables, mut seen) = (Self::default(), FxHashSet::default());
        for each in &network.variable_uses {
            let variable = variables.by_name.entry(each.variable.clone()).or_default();
            variable.uses.extend(each.title.as_deref().map(|title| (title, each)));
            let Some(path) = path_of(network, each).filter(|path| seen.insert((path.clone(), each.is_write))) else {
                continue;
            };
            let Some(signal) = place.unit.signal_at(&path) else { continue };
            let nodes: Vec<_> = signal.wires.iter().filter_map(|wire| wire.shifted(place.base).node()).collect();
            variables.holders.extend(nodes.iter().enumerate().map(|(leaf, node)| (*node, (&each.variable, leaf))));
            if each.is_write && each.title.is_some() {
                variables.assigned.extend(&nodes);
            }
            variable.values.push(nodes);
        }
        variables
    }

    pub fn held_by(&self, node: NodeId) -> Option<&Variable<'a>> {
        self.by_name.get(self.holders.get(&node)?.0)
    }

    pub fn name_of(&self, node: NodeId) -> Option<&'a Name> {
        self.holders.get(&node).map(|(name, _)| *name)
    }

    /// The nodes that hold the same part of the same variable, at any point of the scan.
    pub fn other_values(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let held = self.holders.get(&node).zip(self.held_by(node));
        held.into_iter()
            .flat_map(|((_, leaf), variable)| variable.values.iter().filter_map(|nodes| nodes.get(*leaf).copied()))
    }

    pub fn is_assigned(&self, node: NodeId) -> bool {
        self.assigned.contains(&node)
    }
}

/// That of the node or the pin that holds the value, whichever scan it is read from.
fn path_of(network: &Network, each: &VariableUse) -> Option<SignalPath> {
    let read = each.value.as_read()?;
    let node = SignalPath::from(network.nodes[read.node].name.clone());
    Some(if let [Selector::Field(pin)] = &read.steps[..] { node.child(pin) } else { node })
}
