//! Sorting the operations into few, long groups of the same kind, each after all that it reads.

use rustc_hash::FxHashMap;

use super::operations::{Operations, ValueId};
use crate::compile::Family;

/// From this many alike, running them as vector lanes pays.
pub const FEWEST_LANES: usize = 16;

#[derive(Default)]
struct Queue {
    ready: Vec<ValueId>,
    unscheduled: usize,
    /// Whether it holds one large family, which is worth keeping whole.
    is_wide: bool,
}

pub fn groups(operations: &Operations) -> Vec<Vec<ValueId>> {
    let is_computed = |value: &ValueId| !operations.operands(*value).is_empty();
    let (mut queues, queue_of) = queues(operations);
    let readers = Readers::new(operations);
    let waiting_for = |value| operations.operands(value).iter().filter(|operand| is_computed(operand)).count() as u32;
    let mut waiting: Vec<u32> = operations.ids().map(waiting_for).collect();

    let (mut groups, mut active) = (Vec::new(), Vec::new());
    let mut released: Vec<_> =
        operations.ids().filter(|value| is_computed(value) && waiting[*value as usize] == 0).collect();
    loop {
        for value in released.drain(..) {
            let queue = queue_of[value as usize] as usize;
            if queues[queue].ready.is_empty() {
                active.push(queue);
            }
            queues[queue].ready.push(value);
        }
        // A queue that is all ready gains nothing by waiting, and a family that is not would be cut in two.
        let urgency = |queue: &Queue| (queue.ready.len() == queue.unscheduled, !queue.is_wide, queue.ready.len());
        let Some(best) = (0..active.len()).max_by_key(|place| urgency(&queues[active[*place]])) else { return groups };
        let queue = &mut queues[active.swap_remove(best)];
        let mut group = std::mem::take(&mut queue.ready);
        queue.unscheduled -= group.len();
        group.sort_unstable_by_key(|value| operations.get(*value).owner);
        for reader in group.iter().flat_map(|value| readers.of(*value)) {
            waiting[*reader as usize] -= 1;
            if waiting[*reader as usize] == 0 {
                released.push(*reader);
            }
        }
        groups.push(group);
    }
}

/// A queue for each large family and for each other kind of operation, and the queue of each value.
fn queues(operations: &Operations) -> (Vec<Queue>, Vec<u32>) {
    let mut sizes = FxHashMap::<Family, usize>::default();
    operations.values.iter().for_each(|value| *sizes.entry(value.family).or_default() += 1);
    let (mut queues, mut by_kind) = (Vec::<Queue>::new(), FxHashMap::default());
    let queue_of = operations.ids().map(|id| {
        let (value, arity) = (operations.get(id), operations.operands(id).len());
        if arity == 0 {
            return u32::MAX;
        }
        let family = (sizes[&value.family] >= FEWEST_LANES).then_some(value.family);
        let queue = *by_kind.entry((family, value.node, arity)).or_insert_with(|| {
            queues.push(Queue { is_wide: family.is_some(), ..Queue::default() });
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
    fn new(operations: &Operations) -> Self {
        let edges = || {
            operations.ids().flat_map(|reader| operations.operands(reader).iter().map(move |o| (*o as usize, reader)))
        };
        let mut starts = vec![0; operations.values.len() + 1];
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
