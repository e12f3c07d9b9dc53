//! The loops and the checks of a network.

use super::elements::{note_arrays, position_of};
use super::wires::Wiring;
use crate::circuit::{Scope, Signal};
use crate::model::network::{IndexCheck, Loop, NodeKind};
use crate::value::Type;

impl Wiring<'_> {
    /// The scope in the circuit of a loop of the network.
    pub fn enter(&mut self, in_loop: Option<usize>) -> Scope {
        let scope = in_loop.map(|position| self.builder.circuit().loops[position]);
        self.builder.enter(scope)
    }

    /// Feeds the wires that a loop carries, and says when it ends.
    pub fn close_loop(&mut self, position: usize) -> Option<()> {
        let Loop { outer, starts, goes_on, carried, .. } = &self.network.loops[position];
        self.enter(*outer);
        let conditions = [self.builder.is_active(), self.term_as(starts, &Type::BOOL)?.wire()];
        let starts = self.builder.and(&conditions);
        self.enter(Some(position));
        let goes_on = self.term_as(goes_on, &Type::BOOL)?.wire();
        let running = self.builder.carried(starts, goes_on);
        self.builder.repeat_while(running);

        for (node, next) in carried {
            let node = &self.network.nodes[*node];
            let (NodeKind::Wire(initial), pins) = (&node.kind, self.members.get(&node.name)?.signal.as_ref()?) else {
                return None;
            };
            self.enter(*outer);
            let initial = self.term_as(initial, &pins.ty)?;
            self.enter(Some(position));
            let pairs = initial.wires.into_iter().zip(self.term_as(next, &pins.ty)?.wires);
            let values = Signal::new(pins.ty.clone(), pairs.map(|(initial, next)| self.builder.carried(initial, next)));
            note_arrays(self.builder, &values);
            pins.wires.iter().zip(values.wires).for_each(|(pin, value)| self.builder.link(*pin, value));
        }
        Some(())
    }

    pub fn check(&mut self, IndexCheck { in_loop, bounds, index, is_reached, .. }: &IndexCheck) -> Option<()> {
        self.enter(*in_loop);
        let (index, is_reached) = (self.term(index)?.wire(), self.term_as(is_reached, &Type::BOOL)?.wire());
        let position = position_of(self.builder, index, bounds.first);
        let fits = self.builder.is_below(position, bounds.count);
        let fails = self.builder.and_not(is_reached, fits);
        self.builder.check(fails, index);
        Some(())
    }
}
