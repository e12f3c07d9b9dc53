//! Sorting the operations into few, long groups of the same kind, each after all that it reads.

use rustc_hash::FxHashMap;

use super::values::{ValueId, Values};
use crate::circuit::NodeId;
use crate::model::LaneGroup;

/// From this many alike, running them as vector lanes pays.
pub const FEWEST_LANES: usize = 16;

/// The lane group of each node, or 0 if its group is too small to matter.
pub struct LaneGroups(Vec<LaneGroup>);

impl LaneGroups {
    pub fn new(mut lane_groups: Vec<LaneGroup>, node_count: usize) -> Self {
        lane_groups.resize(node_count, 0);
        let mut sizes = FxHashMap::<LaneGroup, usize>::default();
        lane_groups
            .iter()
            .filter(|lane_group| **lane_group != 0)
            .for_each(|lane_group| *sizes.entry(*lane_group).or_default() += 1);
        lane_groups
            .iter_mut()
            .filter(|lane_group| **lane_group != 0 && sizes[lane_group] < FEWEST_LANES)
            .for_each(|small| *small = 0);
        Self(lane_groups)
    }

    pub fn of(&self, node: NodeId) -> LaneGroup {
        self.0[node as usize]
    }
}

#[derive(Default)]
struct Queue {
    ready: Vec<ValueId>,
    unscheduled: usize,
    /// Whether it holds one large lane group, which is worth keeping whole.
    is_wide: bool,
}

/// Gives `take` each group in turn, and whether it is one lane group.
pub fn groups(values: &Values, lane_groups: &LaneGroups, mut take: impl FnMut(&mut [ValueId], bool)) {
    let is_computed = |value: &ValueId| values.is_computed(*value);
    let (mut queues, queue_of) = queues(values, lane_groups);
    let readers = Readers::new(values);
    let waiting_for = |value| values.operands(value).iter().filter(|operand| is_computed(operand)).count() as u32;
    let mut waiting: Vec<u32> = values.ids().map(waiting_for).collect();

    let mut active = Vec::new();
    let mut released: Vec<_> =
        values.ids().filter(|value| is_computed(value) && waiting[*value as usize] == 0).collect();
    loop {
        for value in released.drain(..) {
            let queue = queue_of[value as usize] as usize;
            if queues[queue].ready.is_empty() {
                active.push(queue);
            }
            queues[queue].ready.push(value);
        }
        // A queue that is all ready gains nothing by waiting, and a lane group that is not would be cut in two.
        let urgency = |queue: &Queue| (queue.ready.len() == queue.unscheduled, !queue.is_wide, queue.ready.len());
        let Some(best) = (0..active.len()).max_by_key(|place| urgency(&queues[active[*place]])) else { return };
        let queue = &mut queues[active.swap_remove(best)];
        let mut group = std::mem::take(&mut queue.ready);
        queue.unscheduled -= group.len();
        group.sort_by_cached_key(|value| values.get(*value).node_id);
        for reader in group.iter().flat_map(|value| readers.of(*value)) {
            waiting[*reader as usize] -= 1;
            if waiting[*reader as usize] == 0 {
                released.push(*reader);
            }
        }
        take(&mut group, queue.is_wide);
    }
}

/// A queue for each large lane group and for each other kind of operation, and the queue of each value.
fn queues(values: &Values, lane_groups: &LaneGroups) -> (Vec<Queue>, Vec<u32>) {
    let (mut queues, mut by_kind) = (Vec::<Queue>::new(), FxHashMap::default());
    let queue_of = values.ids().map(|id| {
        let (value, arity) = (values.get(id), values.operands(id).len());
        if !values.is_computed(id) {
            return u32::MAX;
        }
        let lane_group = lane_groups.of(value.node_id);
        let queue = *by_kind.entry((lane_group, value.node(), arity)).or_insert_with(|| {
            queues.push(Queue { is_wide: lane_group != 0, ..Queue::default() });
            queues.len() - 1
        });
        queues[queue].unscheduled += 1;
        queue as u32
    });
    let queue_of = queue_of.collect();
    (queues, queue_of)
}

/// For each value, those that read it.
struct Readers {
    starts: Vec<u32>,
    readers: Vec<ValueId>,
}

impl Readers {
    fn new(values: &Values) -> Self {
        let edges = || {
            let readers = values.ids().filter(|value| values.is_computed(*value));
            readers.flat_map(|reader| values.operands(reader).iter().map(move |o| (*o as usize, reader)))
        };
        let mut starts = vec![0; values.ids().len() + 1];
        edges().for_each(|(operand, _)| starts[operand] += 1);
        (1..starts.len()).for_each(|value| starts[value] += starts[value - 1]);
        let mut readers = vec![0; starts[starts.len() - 1] as usize];
        for (operand, reader) in edges() {
            starts[operand] -= 1;
            readers[starts[operand] as usize] = reader;
        }
        Self { starts, readers }
    }

    fn of(&self, value: ValueId) -> &[ValueId] {
        &self.readers[self.starts[value as usize] as usize..self.starts[value as usize + 1] as usize]
    }
}
