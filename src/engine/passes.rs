//! The values in one pass of a loop.

use std::cell::RefCell;

use super::demand::{self, Found, Results};
use super::region::{PassId, Trace};
use crate::circuit::{Dataflow, NodeId, Op, Sample, System};
use crate::model::NodeValues;
use crate::value::Bits;

pub struct PassValues<'a> {
    flow: &'a Dataflow,
    /// Those of the scan that was traced.
    outside: &'a dyn NodeValues,
    trace: &'a Trace,
    pass: PassId,
    results: RefCell<Results>,
}

impl<'a> PassValues<'a> {
    pub fn new(flow: &'a Dataflow, outside: &'a dyn NodeValues, trace: &'a Trace, pass: PassId) -> Self {
        Self { flow, outside, trace, pass, results: RefCell::default() }
    }
}

impl NodeValues for PassValues<'_> {
    fn sample(&self, node: NodeId) -> Sample {
        let find = |id: NodeId| match (self.flow.scope(id), self.flow.node(id).op) {
            (Some(carrier), Op::Carried { .. }) => {
                Found::Known(self.trace.carried(id, carrier, self.pass).unwrap_or_else(|| self.outside.sample(id)))
            }
            (Some(_), _) => Found::ResultOf(id),
            (None, _) => Found::Known(self.outside.sample(id)),
        };
        demand::deep(self.flow, node, &mut self.results.borrow_mut(), &find)
    }

    fn system(&self, system: System) -> Bits {
        self.outside.system(system)
    }
}
