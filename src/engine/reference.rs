//! The scan rules with nothing clever: each node of the graph, one at a time. The engine has to agree with this.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Override, Runnable};
use crate::circuit::{Dataflow, NodeId, Op, Sample, System, step};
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
                _ => step(node, flow.operands(id).len(), |position| self.samples[flow.operand(id, position) as usize]),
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
}
