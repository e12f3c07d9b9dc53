//! State and the scan. The engine knows nodes and operations, and no name, block or file.
//!
//! All values lie in one flat memory. A scan runs a fixed list of batches over it, and allocates nothing.

mod arrays;
mod batch;
mod demand;
mod frame;
mod kernels;
mod layout;
mod loops;
mod memory;
mod native;
mod operands;
mod operations;
mod passes;
mod plan;
mod quality;
#[cfg(any(test, feature = "internals"))]
pub mod reference;
mod region;
mod schedule;
mod state;
#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use passes::PassValues;
pub use region::{PassId, Trace};

use crate::circuit::{Dataflow, NodeId, Op, Sample, System};
use crate::model::{LaneGroup, NodeValues};
use crate::value::{Bits, Duration, Repr};
use demand::Found;
use memory::Memory;
use operations::ON_DEMAND;
use plan::{Location, Plan};

/// The offset of a value's first byte in memory. It is a multiple of the value's size.
type Slot = u32;

/// All that the engine needs of a program.
pub trait Runnable {
    fn dataflow(&self) -> &Dataflow;
    fn period(&self) -> Duration;
    /// The group of each node. Those past the end of the list are in none.
    fn lane_groups(&self) -> Vec<LaneGroup>;
}

pub struct Engine<P> {
    program: Arc<P>,
    plan: Arc<Plan>,
    memory: Memory,
    overrides: BTreeMap<NodeId, Override>,
    /// The overrides, in the order in which a scan reaches them.
    overridden_slots: Vec<(Slot, Repr, Override)>,
    seed: u64,
    scans: u64,
    /// When scan 0 would have been, had the period always been this program's.
    clock_origin: Duration,
}

/// What is imposed on a node in each scan, whatever it computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Override {
    pub forced: Option<Bits>,
    pub is_bad: bool,
}

/// All that decides the scans to come, apart from the program, the seed and the events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    scans: u64,
    state: Box<[u8]>,
    bad_state: Box<[Slot]>,
    overrides: BTreeMap<NodeId, Override>,
}

// Deriving it would ask for a program that can be cloned.
impl<P> Clone for Engine<P> {
    fn clone(&self) -> Self {
        Self {
            program: self.program.clone(),
            plan: self.plan.clone(),
            memory: self.memory.clone(),
            overrides: self.overrides.clone(),
            overridden_slots: self.overridden_slots.clone(),
            ..*self
        }
    }
}

impl<P: Runnable> Engine<P> {
    pub fn new(program: Arc<P>, seed: u64) -> Self {
        let (plan, memory) = Plan::new(program.dataflow(), program.lane_groups(), BTreeSet::new());
        let (overrides, overridden_slots) = Default::default();
        Self {
            program,
            plan: Arc::new(plan),
            memory,
            overrides,
            overridden_slots,
            seed,
            scans: 0,
            clock_origin: Duration::ZERO,
        }
    }

    /// A copy with another seed, which spares planning again.
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { seed, ..self.clone() }
    }

    pub fn program(&self) -> &Arc<P> {
        &self.program
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many scans have run, which is also the number of the next.
    pub fn scans(&self) -> u64 {
        self.scans
    }

    /// The simulated time in a scan of this program.
    pub fn time_at(&self, scan: u64) -> Duration {
        self.clock_origin + self.program.period().times(scan)
    }

    /// About how many operations one scan takes, if its loops have as many passes as in the last.
    pub fn cost(&self) -> usize {
        self.plan.cost + self.loop_work()
    }

    /// The part of that which its loops took.
    pub fn loop_work(&self) -> usize {
        self.memory.loop_work
    }

    /// The graph's checks that were not 0 in the last scan.
    pub fn failed_checks(&self) -> impl Iterator<Item = NodeId> {
        let has_failed = |(check, slot): &&(NodeId, Slot)| {
            self.memory.read(*slot, self.program.dataflow().node(*check).repr).bits != 0
        };
        self.plan.checks.iter().filter(has_failed).map(|(check, _)| *check)
    }

    /// The passes that an outermost loop had in the last scan.
    pub fn trace(&self, node: NodeId) -> Trace {
        let mut loops = self.plan.batches.iter().filter_map(|batch| batch.as_loop.as_ref());
        loops.find(|placed| placed.node == node).map(|placed| placed.trace(&self.memory)).unwrap_or_default()
    }

    /// Whether it is laid out as `other` is, so that it can take the same forces without planning again.
    pub fn shares_plan_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.plan, &other.plan)
    }

    pub fn scan(&mut self) {
        let now = self.time_at(self.scans);
        scan(&self.plan, &mut self.memory, now, self.seed, &self.overridden_slots);
        self.scans += 1;
    }

    /// What an `Input` or `Prev` node will read in the next scan.
    pub fn stored(&self, node: NodeId) -> Sample {
        self.memory.read(self.plan.stored_slot(node), self.program.dataflow().node(node).repr)
    }

    pub fn store(&mut self, node: NodeId, sample: Sample) {
        let (slot, repr) = (self.plan.stored_slot(node), self.program.dataflow().node(node).repr);
        self.plan.state.store(&mut self.memory, slot, repr, sample);
    }

    pub fn overrides(&self) -> &BTreeMap<NodeId, Override> {
        &self.overrides
    }

    pub fn is_marked_bad(&self, node: NodeId) -> bool {
        self.overrides.get(&node).is_some_and(|imposed| imposed.is_bad)
    }

    /// Changes what is imposed on some nodes, from the next scan on. `change` gets each one's position in `nodes`.
    /// A loop, and what is in one, is left as it is.
    pub fn update_overrides(&mut self, nodes: &[NodeId], mut change: impl FnMut(usize, &mut Override)) {
        let flow = self.program.dataflow();
        let is_plain = |node: NodeId| flow.scope(node).is_none() && !matches!(flow.node(node).op, Op::Loop { .. });
        for (position, node) in nodes.iter().enumerate().filter(|(_, node)| is_plain(**node)) {
            change(position, self.overrides.entry(*node).or_default());
        }
        self.overrides.retain(|_, imposed| *imposed != Override::default());
        self.place_overrides();
    }

    /// A pin shares the slot of the wire that feeds it until it is overridden; then it needs a plan that gives it one.
    fn place_overrides(&mut self) {
        let flow = self.program.dataflow();
        if !self.overrides.keys().all(|node| self.plan.has_own_slot(*node)) {
            let separate = self.plan.separate.iter().chain(self.overrides.keys()).copied().collect();
            let (plan, mut memory) = Plan::new(flow, self.program.lane_groups(), separate);
            for (id, node) in flow.nodes() {
                if let Location::Slot(slot) = plan.place(id) {
                    memory.write(slot, node.repr, self.sample(id));
                }
                if node.op.is_state() {
                    plan.state.store(&mut memory, plan.stored_slot(id), node.repr, self.stored(id));
                }
            }
            memory.write(plan.clock, Repr::I64, Sample::good(self.system(System::Clock)));
            memory.write(plan.seed, Repr::U64, Sample::good(self.seed));
            (self.plan, self.memory) = (Arc::new(plan), memory);
        }
        let placed =
            self.overrides.iter().map(|(node, imposed)| (self.plan.own_slot(*node), flow.node(*node).repr, *imposed));
        self.overridden_slots = placed.collect();
        self.overridden_slots.sort_by_key(|(slot, ..)| *slot);
    }

    pub fn snapshot(&self) -> Snapshot {
        let (state, bad_state) = self.memory.save(self.plan.state.stored.clone());
        Snapshot { scans: self.scans, state, bad_state, overrides: self.overrides.clone() }
    }

    /// The wires are stale until the next scan. The snapshot has to come from the same program.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.overrides.clone_from(&snapshot.overrides);
        self.place_overrides();
        self.plan.state.restore(&mut self.memory, &snapshot.state, &snapshot.bad_state);
        self.scans = snapshot.scans;
    }

    /// Takes the count of scans and the clock over from the engine of an earlier program.
    pub fn continue_from(&mut self, earlier: &Self) {
        self.scans = earlier.scans;
        self.clock_origin = earlier.time_at(self.scans) - self.program.period().times(self.scans);
    }
}

fn scan(plan: &Plan, memory: &mut Memory, now: Duration, seed: u64, overridden_slots: &[(Slot, Repr, Override)]) {
    plan.state.latch(memory);
    memory.loop_work = 0;
    memory.write(plan.clock, Repr::I64, Sample::good(now.bits()));
    memory.write(plan.seed, Repr::U64, Sample::good(seed));

    let mut done = 0;
    for (slot, repr, imposed) in overridden_slots {
        let due = plan.batches.partition_point(|batch| batch.output <= *slot);
        plan.run(std::mem::replace(&mut done, due)..due, memory);
        memory.write(*slot, *repr, imposed.applied_to(memory.read(*slot, *repr)));
    }
    plan.run(done..plan.batches.len(), memory);
    plan.state.write_arrays(memory);
}

impl Override {
    fn applied_to(self, computed: Sample) -> Sample {
        self.forced.map_or(Sample { is_bad: computed.is_bad || self.is_bad, ..computed }, Sample::good)
    }
}

impl Snapshot {
    pub fn scans(&self) -> u64 {
        self.scans
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.state.len() + size_of_val(&*self.bad_state) + 32 * self.overrides.len()
    }
}

/// The values at the end of the last scan.
impl<P: Runnable> NodeValues for Engine<P> {
    fn sample(&self, node: NodeId) -> Sample {
        let flow = self.program.dataflow();
        let find = |node| match self.plan.place(node) {
            Location::Slot(slot) => Found::Known(self.memory.read(slot, flow.node(node).repr)),
            Location::ResultOf(id) => Found::ResultOf(id),
        };
        demand::shallow(flow, node, ON_DEMAND, &find)
            .unwrap_or_else(|| demand::deep(flow, node, &mut Default::default(), &find))
    }

    fn system(&self, system: System) -> Bits {
        match system {
            System::Clock => self.time_at(self.scans.saturating_sub(1)).bits(),
            System::Seed => self.seed,
        }
    }
}
