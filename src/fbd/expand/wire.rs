//! Feeding the pins of a body's boxes, and its named wires.

use super::body::{Body, BoxCall};
use crate::circuit::Builder;
use crate::fbd::Callee;
use crate::fbd::expression::Lowering;
use crate::fbd::scope::Scope;
use crate::model::{Instance, Member, Role, Schedule, feed_enable, feed_named_wire};
use crate::source::{Code, CompileError, CompileResult, fail_with_hint};
use crate::value::{Bounds, Name, Type};

/// So many elements show what the rest of an array will cost, so that one that is too large is refused early.
const SAMPLE: usize = 64;

impl Body<'_, '_> {
    pub(super) fn wire(&mut self, position: usize, builder: &mut Builder) -> CompileResult<()> {
        let (member, pending) = (&self.members[position], &self.pending[position]);
        let (Some(value), false) = (&pending.statement.value, member.role == Role::Input) else { return Ok(()) };
        let own_pins = member.signal.as_ref().filter(|_| !pending.is_direct).map(|signal| {
            let element =
                member.dimensions.iter().fold(&signal.ty, |ty, _| ty.element().map_or(ty, |(_, inner)| inner));
            (element, signal.wires.chunks(element.leaf_count()).collect::<Vec<_>>())
        });
        let period = pending.call.as_ref().map(|call| call.task.period).filter(|period| *period != self.task.period);
        let mut schedule = period.map(|period| Box::new(Schedule::new(builder, period, self.task.period)));

        let count = Bounds::product(&member.dimensions);
        let mut after_first = [0; 3];
        for element in 0..count {
            let used = [builder.circuit().size, builder.circuit().edges, self.expander.budget.spent()];
            if element == 1 {
                after_first = used;
            } else if element == 1 + SAMPLE {
                let [nodes, edges, budget] = [0, 1, 2].map(|n| (used[n] - after_first[n]) / SAMPLE * (count - element));
                Lowering { scope: self.scope(), builder }.check_size(nodes, edges, pending.statement.name.span)?;
                self.expander.budget.check(budget, pending.statement.name.span)?;
            }
            let indices = self.indices(position, element);
            let mut lowering = Lowering { scope: Scope { indices: &indices, ..self.scope() }, builder };
            let instance = member.instances.get(element);
            if let (Some(call), Some(instance)) = (&pending.call, instance) {
                wire_box(&mut lowering, call, instance, schedule.as_deref_mut())?;
            }
            if let Some((ty, pins)) = &own_pins {
                let source = match instance {
                    Some(instance) => {
                        let output = instance.unit.sole_output().and_then(|output| output.signal.as_ref());
                        lowering.widen(
                            output.ok_or(CompileError::Secondary)?.shifted(instance.offset),
                            ty,
                            value.span,
                        )?
                    }
                    None => lowering.lower_as(value, ty)?,
                };
                feed_named_wire(builder, pins[element], &source, pending.statement.is_command);
            }
        }
        Lowering { scope: self.scope(), builder }.check_size(0, 0, pending.statement.name.span)?;
        drop(own_pins);
        self.members.at_mut(position).schedule = schedule;
        Ok(())
    }
}

/// Text gets a located variable's last value through a pin. With no wire there, a seal-in would silently forget.
fn check_is_no_feedback(lowering: &Lowering, call: &BoxCall, instance: &Instance, pin: &Member) -> CompileResult<()> {
    let is_answer = lowering.scope.workspace.block_of(&instance.unit).is_some_and(|block| block.is_answer);
    let output = pin.name.as_str().strip_suffix("_in").map(Name::new).filter(|_| is_answer);
    match output.filter(|name| instance.unit.pins(Role::Output).any(|output| output.name == *name)) {
        Some(output) => fail_with_hint(
            Code::UnwiredPin,
            call.wiring.span,
            format!("`{output}` has an address inside the answer, so its value would not be kept from scan to scan"),
            "take the address off; the exercise gives it one",
        ),
        None => Ok(()),
    }
}

fn wire_box(
    lowering: &mut Lowering,
    call: &BoxCall,
    instance: &Instance,
    schedule: Option<&mut Schedule>,
) -> CompileResult<()> {
    let pins = instance.unit.pins(Role::Input).filter_map(|pin| Some((pin.signal.as_ref()?, pin)));
    for (position, ((pin, member), wire)) in pins.zip(&call.wiring.pins).enumerate() {
        let declared = if let Callee::Primitive(primitive) = call.callee { primitive.pin(position) } else { None };
        lowering.check_size(0, pin.wires.len(), call.wiring.span)?;
        if wire.is_none() {
            check_is_no_feedback(lowering, call, instance, member)?;
        }
        let source = lowering.pin(*wire, &pin.ty, member.default.as_ref(), declared)?;
        for (pin, source) in pin.wires.iter().zip(source.wires) {
            match source.constant().filter(|_| wire.is_none() && member.is_operable()) {
                Some(initial) => lowering.builder.leave_open(pin.shifted(instance.offset), initial),
                None => lowering.builder.link(pin.shifted(instance.offset), source),
            }
        }
    }
    if call.task.is_gated {
        let own = call.wiring.enable.map(|enable| lowering.lower_as(enable, &Type::BOOL)).transpose()?;
        feed_enable(lowering.builder, instance, own.map(|own| own.wire()), schedule);
    }
    Ok(())
}
