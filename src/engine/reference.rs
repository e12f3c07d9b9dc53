//! The scan rules with nothing clever: each node of the graph, one at a time. The engine has to agree with this.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Override, Runnable};
use crate::circuit::{Dataflow, LoopEnding, NodeId, Op, Sample, System, step};
use crate::limits;
use crate::value::Duration;

pub struct Reference<'a> {
    flow: &'a Dataflow,
    period: Duration,
    pub samples: Vec<Sample>,
    /// What each `Input` and `Prev` will read in the next scan.
    pub stored: Vec<Sample>,
    pub overrides: BTreeMap<NodeId, Override>,
    seed: u64,
    scans: u64,
}

impl<'a> Reference<'a> {
    pub fn new(program: &'a Arc<impl Runnable>, seed: u64) -> Self {
        let (flow, period) = (program.dataflow(), program.period());
        let initial = |op| if let Op::Input { initial } | Op::Prev { initial, .. } = op { initial } else { 0 };
        let stored: Vec<_> = flow.nodes().map(|(_, node)| Sample::good(initial(node.op))).collect();
        Self { flow, period, samples: stored.clone(), stored, overrides: BTreeMap::new(), seed, scans: 0 }
    }

    pub fn scan(&mut self) {
        let flow = self.flow;
        for id in flow.order().iter().copied() {
            let node = flow.node(id);
            let computed = match node.op {
                Op::Input { .. } | Op::Prev { .. } => self.stored[id as usize],
                Op::System(System::Clock) => Sample::good(self.period.times(self.scans).bits()),
                Op::System(System::Seed) => Sample::good(self.seed),
                Op::Loop { .. } if flow.scope(id).is_none() => Sample::good(self.run_loop(id).bits(id)),
                Op::Carried { .. } if flow.loops_around(id).count() == 1 => continue,
                _ => computed(flow, id, &self.samples),
            };
            self.samples[id as usize] =
                self.overrides.get(&id).map_or(computed, |imposed| imposed.applied_to(computed));
        }
        for (id, node) in flow.nodes() {
            if let Op::Prev { source, .. } = node.op {
                self.stored[id as usize] = self.samples[source as usize];
            }
        }
        self.scans += 1;
    }

    fn run_loop(&mut self, outermost: NodeId) -> LoopEnding {
        let mut run = LoopRun { flow: self.flow, samples: self.samples.clone(), passes: 0, failed: Vec::new() };
        let ended = run.repeat(outermost);
        for id in self.flow.loop_at(outermost).carried.iter().copied() {
            let spoilt = Sample { is_bad: true, ..computed(self.flow, id, &self.samples) };
            self.samples[id as usize] = if ended.is_ok() { run.samples[id as usize] } else { spoilt };
        }
        match (ended, run.failed.into_iter().min()) {
            (Err(endless), _) => LoopEnding::Watchdog(endless.unwrap_or(outermost)),
            (_, failed) => failed.map_or(LoopEnding::Done, LoopEnding::FailedCheck),
        }
    }
}

struct LoopRun<'a> {
    flow: &'a Dataflow,
    samples: Vec<Sample>,
    passes: u64,
    failed: Vec<NodeId>,
}

impl LoopRun<'_> {
    /// The error is for the watchdog, with the innermost loop that has had over half of all the passes.
    fn repeat(&mut self, node: NodeId) -> Result<(), Option<NodeId>> {
        let (flow, own, blamed) =
            (self.flow, self.flow.loop_at(node), Some(node).filter(|_| self.passes < limits::PASSES / 2));
        let Op::Loop { running } = flow.node(node).op else { return Ok(()) };
        own.carried.iter().for_each(|id| self.samples[*id as usize] = computed(flow, *id, &self.samples));
        let body: Vec<_> = flow.order().iter().copied().filter(|id| flow.scope(*id) == Some(node)).collect();
        while self.samples[running as usize].bits != 0 {
            self.passes = Some(self.passes + 1).filter(|passes| *passes <= limits::PASSES).ok_or(blamed)?;
            for id in body.iter().copied() {
                match flow.node(id).op {
                    Op::Loop { .. } => self.repeat(id).map_err(|inner| inner.or(blamed))?,
                    Op::Carried { .. } => {}
                    _ => self.samples[id as usize] = computed(flow, id, &self.samples),
                }
            }
            self.failed.extend(own.checks.iter().filter(|check| self.samples[**check as usize].bits != 0));
            let next = |id: &NodeId| if let Op::Carried { next } = flow.node(*id).op { next } else { *id };
            let nexts: Vec<_> = own.carried.iter().map(|id| self.samples[next(id) as usize]).collect();
            own.carried.iter().zip(nexts).for_each(|(id, next)| self.samples[*id as usize] = next);
        }
        // What it carries is read through pins in its body.
        for id in body.into_iter().filter(|id| flow.node(*id).op == Op::Copy) {
            self.samples[id as usize] = computed(flow, id, &self.samples);
        }
        Ok(())
    }
}

fn computed(flow: &Dataflow, id: NodeId, samples: &[Sample]) -> Sample {
    step(flow.node(id), flow.operands(id).len(), |position| samples[flow.operand(id, position) as usize])
}
