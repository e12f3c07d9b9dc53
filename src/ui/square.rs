//! Which square of the panel's grids has its logic on the sheet.

use std::sync::{Arc, Weak};

use super::navigator::{logic_behind, place_behind, place_of};
use super::panel::grid_cells;
use crate::circuit::NodeId;
use crate::compile::Program;
use crate::source::SignalPath;

/// The search looks at every square, so its answer is kept until the program or the instance changes.
#[derive(Default)]
pub struct SquareInView {
    program: Weak<Program>,
    instance: SignalPath,
    node: Option<NodeId>,
}

impl SquareInView {
    /// The node that the square shows. Logic that several squares share belongs to none of them.
    pub fn find(&mut self, program: &Arc<Program>, instance: &SignalPath) -> Option<NodeId> {
        if self.program.as_ptr() != Arc::as_ptr(program) || self.instance != *instance {
            let mut nodes = grid_cells(&program.panel).filter(|node| {
                let places = [place_behind(program, *node), place_of(program, logic_behind(program, *node))];
                places.iter().flatten().any(|(own, _)| !own.is_top() && instance.starts_with(own))
            });
            let node = nodes.next().filter(|_| nodes.next().is_none());
            *self = Self { program: Arc::downgrade(program), instance: instance.clone(), node };
        }
        self.node
    }
}
