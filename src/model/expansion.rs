//! From the top unit to one sorted graph.

use super::{Role, Unit, command_queues};
use crate::circuit::{Dataflow, NodeId};
use crate::source::CompileError;

pub enum ExpansionError {
    /// Wires form loops within one scan. Each is listed in the direction of its wires.
    Loops(Vec<Vec<NodeId>>),
    TooLarge(CompileError),
}

impl Unit {
    /// The graph of this unit as a whole diagram, whose inputs are set from outside.
    pub fn expand(&self) -> Result<Dataflow, ExpansionError> {
        let mut flow = Dataflow::new(&self.circuit);
        for input in self.pins(Role::Input) {
            let Some(signal) = &input.signal else { continue };
            let leaves = input.default.as_ref().map_or_else(|| signal.ty.default_leaves(), |it| it.leaves.clone());
            for (id, initial) in input.nodes(0).zip(leaves) {
                flow.make_input(id, initial);
            }
        }
        flow.sort().map_err(ExpansionError::Loops)?;
        if command_queues::add(self, &mut flow).map_err(ExpansionError::TooLarge)? {
            flow.sort().map_err(ExpansionError::Loops)?;
        }
        Ok(flow)
    }
}
