//! Which nodes are copies of one another, so that an engine can run them side by side.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::{Origin, Unit};
use crate::circuit::{NodeId, Op};
use crate::value::Bounds;

/// Nodes at the same place in instances of one macro, or in elements of one array, share a lane group.
/// It is a hash, which is safe because a group only ever affects speed.
pub type LaneGroup = u32;

impl Unit {
    /// The lane group of each node of the expanded unit. A pin has 0, for none.
    pub fn lane_groups(&self) -> Vec<LaneGroup> {
        let mut lane_groups = vec![0; self.circuit.size];
        self.assign_lane_groups(0, &mut lane_groups);
        lane_groups
    }

    fn assign_lane_groups(&self, context: LaneGroup, lane_groups: &mut [LaneGroup]) {
        let mut nodes = &self.circuit.nodes[..];
        nodes
            .iter()
            .filter(|own| own.node.op != Op::Copy)
            .for_each(|own| lane_groups[own.id as usize] = mix(context, own.id));

        let ends = self.owners.iter().skip(1).map(|(start, _)| *start).chain([NodeId::MAX]);
        for ((start, member), end) in self.owners.iter().zip(ends) {
            let count = Bounds::product(&self.members[*member].dimensions);
            if count > 1 {
                nodes = &nodes[nodes.partition_point(|own| own.id < *start)..];
                let all = || nodes.iter().take_while(|own| own.id < end);
                // Elements share their constants and their `prev` wires, so those do not come at regular places.
                let is_shared = |op| matches!(op, Op::Constant(_) | Op::Prev { .. });
                all()
                    .filter(|own| is_shared(own.node.op))
                    .for_each(|own| lane_groups[own.id as usize] = mix(context, start));
                let stretch = || all().filter(|own| !is_shared(own.node.op) && own.node.op != Op::Copy);
                let total = stretch().count();
                let per_element = if total % count == 0 { total / count } else { 1 };
                stretch()
                    .enumerate()
                    .for_each(|(n, own)| lane_groups[own.id as usize] = mix(context, (start, n % per_element)));
            }
        }

        for (position, member) in self.members.iter().enumerate() {
            for instance in &member.instances {
                let inner = match &instance.unit.origin {
                    Origin::Primitive(_) => mix(context, (position, "box")),
                    Origin::Macro(definition) => mix(context, definition.span),
                };
                instance.unit.assign_lane_groups(inner, &mut lane_groups[instance.offset as usize..]);
            }
        }
    }
}

fn mix(context: LaneGroup, place: impl Hash) -> LaneGroup {
    FxBuildHasher.hash_one((context, place)) as LaneGroup
}
