//! From a node back to the place in the diagram that it was made for.

use super::{Instance, Member, Origin, Role, Unit};
use crate::circuit::{NodeId, Signal, Wire};
use crate::source::SignalPath;
use crate::value::Part;

#[derive(Clone, Debug)]
pub struct Site<'a> {
    /// The members that the node lies in, outermost first. All but the last are boxes.
    pub places: Vec<Place<'a>>,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The unit that has the member, and where this instance of it starts.
    pub unit: &'a Unit,
    pub base: NodeId,
    pub member: &'a Member,
    /// Which of the member's boxes the node lies in.
    pub element: Option<usize>,
}

impl Unit {
    pub fn site(&self, node: NodeId) -> Site<'_> {
        let (mut places, mut unit, mut base) = (Vec::new(), self, 0);
        while let Some(member) = unit.owner(node - base) {
            let before = member.instances.partition_point(|instance| instance.offset <= node - base);
            let holds = |element: &usize| {
                let Instance { unit, offset } = &member.instances[*element];
                ((node - base - offset) as usize) < unit.circuit.size
            };
            let element = before.checked_sub(1).filter(holds);
            places.push(Place { unit, base, member, element });
            let Some(instance) = element.map(|element| &member.instances[element]) else { break };
            (unit, base) = (&instance.unit, base + instance.offset);
        }
        Site { places, node }
    }

    fn owner(&self, node: NodeId) -> Option<&Member> {
        match self.owners.partition_point(|(start, _)| *start <= node).checked_sub(1) {
            Some(stretch) => Some(&self.members[self.owners[stretch].1]),
            None => {
                self.members.iter().find(|member| member.signal.as_ref().is_some_and(|s| leaf_of(s, node).is_some()))
            }
        }
    }
}

fn leaf_of(signal: &Signal, node: NodeId) -> Option<usize> {
    let is_it = |wire: &Wire| wire.node() == Some(node);
    // A pin's nodes are consecutive, which saves searching a large array.
    let likely = node.wrapping_sub(signal.wire().node()?) as usize;
    if signal.wires.get(likely).is_some_and(is_it) { Some(likely) } else { signal.wires.iter().position(is_it) }
}

impl<'a> Site<'a> {
    /// The shortest path of the signal that the node is a leaf of, with the atom that holds the leaf, and the
    /// position in `places` of the member that gives the name. A node inside a block or an expression has none.
    pub fn signal(&self) -> Option<(SignalPath, Part, usize)> {
        self.leaf().map(|(path, atom, depth, _)| (path, atom, depth))
    }

    /// What [`Self::signal`] gives, and which of the atom's leaves the node is.
    pub fn leaf(&self) -> Option<(SignalPath, Part, usize, usize)> {
        let mut named = None;
        for (depth, place) in self.places.iter().enumerate().rev() {
            let Some(signal) = &place.member.signal else { break };
            let leaf = match (place.element, named) {
                (Some(element), Some((_, inner))) => {
                    element * (signal.wires.len() / place.member.instances.len()) + inner
                }
                _ if depth + 1 == self.places.len() => leaf_of(signal, self.node - place.base)?,
                _ => break,
            };
            if signal.wires.get(leaf).and_then(|wire| wire.node()) != Some(self.node - place.base) {
                break;
            }
            named = Some((depth, leaf));
        }
        let (depth, leaf) = named?;
        let member = self.places[depth].member;
        let atom = member.signal.as_ref()?.ty.atom_at(leaf);
        let path = self.instance_path(depth).child(&member.name).with(atom.steps.iter().cloned());
        let leaf = leaf - atom.first_leaf;
        Some((path, atom, depth, leaf))
    }

    /// The path of the instance whose member is `places[depth]`.
    pub fn instance_path(&self, depth: usize) -> SignalPath {
        self.places.iter().take(depth).fold(SignalPath::TOP, |outer, place| place.path_in(&outer))
    }

    /// The path of the built-in box, the pin or the named wire that the node lies in.
    pub fn box_path(&self) -> SignalPath {
        let depth = self.places.iter().take_while(|place| matches!(place.unit.origin, Origin::Macro(_))).count();
        match self.signal() {
            Some((path, ..)) if self.places[depth - 1].element.is_none() => path,
            _ => self.instance_path(depth),
        }
    }

    /// How many macro instances, from the top, hold both this node and another.
    pub fn shared_depth(&self, other: &Self) -> usize {
        let is_shared = |(a, b): &(&Place, &Place)| {
            std::ptr::eq(a.member, b.member)
                && a.element == b.element
                && a.instance().is_some_and(|i| i.unit.is_macro())
        };
        let depth = self.places.iter().zip(&other.places).take_while(is_shared).count();
        // A pin is fed from outside, so a loop through one is closed in the body around its box.
        let is_pin = self.places.get(depth).is_some_and(|place| place.member.role == Role::Input);
        depth - usize::from(is_pin && depth > 0)
    }
}

impl<'a> Place<'a> {
    pub fn instance(&self) -> Option<&'a Instance> {
        self.element.map(|element| &self.member.instances[element])
    }

    /// `outer` and then the member's name, with the indices of the box that the node lies in.
    pub fn path_in(&self, outer: &SignalPath) -> SignalPath {
        self.element.map_or_else(|| outer.child(&self.member.name), |element| self.member.element_path(outer, element))
    }
}
