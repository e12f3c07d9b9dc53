//! A program's places in memory, and the batches that make up its scan.
//!
//! Memory holds, in this order: the state as latched for this scan, the clock and the constants, each batch's
//! results, and the state as stored for the next scan. So every batch reads only from below where it writes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Slot;
use super::batch::Batch;
use super::layout::Layout;
use super::memory::Memory;
use super::native::Native;
use super::operations::Operations;
use super::quality::{Dependencies, Quality};
use super::schedule::{self, LaneGroups};
use super::state::State;
use super::values::Values;
use crate::circuit::{Dataflow, NodeId, Op};
use crate::model::LaneGroup;

pub struct Plan {
    pub batches: Vec<Batch>,
    native: Native,
    pub state: State,
    /// The graph's checks that can fail, each with its slot.
    pub checks: Vec<(NodeId, Slot)>,
    pub clock: Slot,
    pub seed: Slot,
    /// The nodes that were asked to have slots of their own.
    pub separate: BTreeSet<NodeId>,
    pub cost: usize,
    /// For each node: its slot or, with the bit [`ON_DEMAND`], the node to work out for it.
    places: Vec<u32>,
    is_owner: Vec<bool>,
}

const ON_DEMAND: u32 = 1 << 31;

/// Where a node's value is found.
pub enum Location {
    Slot(Slot),
    /// The value is not stored, and is worked out from this node's operands when it is read.
    ResultOf(NodeId),
}

impl Plan {
    /// The plan, and its memory as it is before the first scan.
    pub fn new(flow: &Dataflow, lane_groups: Vec<LaneGroup>, separate: BTreeSet<NodeId>) -> (Self, Memory) {
        let lane_groups = LaneGroups::new(lane_groups, flow.len());
        let operations = Operations::new(flow, &separate);
        let values = &operations.values;
        let mut state: Vec<_> = values.ids().filter(|value| values.get(*value).node().op.is_state()).collect();
        let in_arrays: FxHashMap<_, _> = flow.arrays.iter().flatten().copied().zip(0_u32..).collect();
        state.sort_by_cached_key(|value| {
            let id = values.get(*value).node_id;
            (in_arrays.get(&id).copied(), state_order(flow, &lane_groups, id))
        });

        let mut layout = Layout::new(&operations, &state);
        schedule::groups(values, &lane_groups, |group, is_lane_group| layout.compute(group, is_lane_group));
        let state = layout.store(&state);

        let Layout { mut memory, slots, batches, .. } = layout;
        let (mut places, mut is_owner) = (Vec::with_capacity(flow.len()), Vec::with_capacity(flow.len()));
        for (id, value) in (0..).zip(&values.of_node) {
            let (it, slot) = (values.get(*value), slots[*value as usize]);
            places.push(if it.is_on_demand { ON_DEMAND | it.node_id } else { slot });
            is_owner.push(it.is_owned && !it.is_on_demand && it.node_id == id);
        }
        let [clock, seed] = [Values::CLOCK, Values::SEED].map(|value| slots[value as usize]);
        let can_fail = |check: &&NodeId| values.constant(values.of_node[**check as usize]) != Some(0);
        let checks = flow.checks.iter().filter(can_fail).map(|check| (*check, places[*check as usize])).collect();
        let bytes = memory.bytes_mut().len();
        let results = batches.iter().map(Batch::results).collect();
        let dependencies = Dependencies::new(bytes, results, || batches.iter().flat_map(Batch::reads));
        memory.quality = Quality::new(dependencies, batches.iter().map(|batch| batch.count).sum());
        let (native, cost) = (Native::new(&batches, bytes), batches.iter().map(Batch::cost).sum());
        (Self { batches, native, state, checks, clock, seed, separate, cost, places, is_owner }, memory)
    }

    pub fn run(&self, Range { start: mut next, end }: Range<usize>, memory: &mut Memory) {
        while next < end {
            let count = self.native.run(next, end - next, memory).unwrap_or_else(|| {
                self.batches[next].run(memory);
                1
            });
            if memory.quality.has_stale() {
                refresh(&self.batches[next..next + count], memory);
            }
            next += count;
        }
    }

    pub fn place(&self, node: NodeId) -> Location {
        let place = self.places[node as usize];
        if place & ON_DEMAND == 0 { Location::Slot(place) } else { Location::ResultOf(place & !ON_DEMAND) }
    }

    /// The slot of a node that [has its own](Self::has_own_slot), as all state does.
    pub fn own_slot(&self, node: NodeId) -> Slot {
        self.places[node as usize]
    }

    pub fn stored_slot(&self, state: NodeId) -> Slot {
        self.own_slot(state) + self.state.stored.start
    }

    pub fn has_own_slot(&self, node: NodeId) -> bool {
        self.is_owner[node as usize]
    }
}

/// Brings the stale operations of some batches that have just run up to date, in order, as each may make later ones
/// stale. No native operation's value depends on quality, so this can wait for the end of a function.
#[inline(never)]
fn refresh(mut batches: &[Batch], memory: &mut Memory) {
    let mut rest = batches[0].operations().start..batches[batches.len() - 1].operations().end;
    while let Some(operation) = memory.quality.first_stale(rest.clone()) {
        while batches[0].operations().end <= operation {
            batches = &batches[1..];
        }
        batches[0].refresh(operation, memory);
        rest.start = operation + 1;
    }
}

/// Widest first, so that there is no padding. Each lane group is together, in the order of what it remembers, so
/// that storing it is one copy.
fn state_order(flow: &Dataflow, lane_groups: &LaneGroups, id: NodeId) -> impl Ord + use<> {
    let node = flow.node(id);
    let source = flow.remembered(id).map(|source| flow.driver(source)).map(|source| (lane_groups.of(source), source));
    (Reverse(node.repr.bytes() as u8), matches!(node.op, Op::Input { .. }), node.repr, lane_groups.of(id), source, id)
}
