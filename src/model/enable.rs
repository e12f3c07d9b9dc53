//! EN and ENO, by which a unit holds its state and its outputs while it does not run.

use super::{Instance, Member, Members, Role, Schedule};
use crate::circuit::{Builder, Signal, Wire};
use crate::value::{Name, Type};

/// Adds the pin EN, and makes all state that is built afterwards obey it.
pub fn add_enable(builder: &mut Builder, members: &mut Members) {
    let enable = builder.pins(&Type::BOOL);
    builder.gate_with(enable.wire());
    members.push(Member::pin(Name::new("EN"), Role::Input, enable));
}

/// A macro cannot fail, so its ENO only repeats its EN.
pub fn add_enable_and_eno(builder: &mut Builder, members: &mut Members) {
    add_enable(builder, members);
    let enabled = builder.enable().map(|enable| builder.own(enable, builder.next_id()));
    members.push(Member::pin(Name::new("ENO"), Role::Output, Signal::new(Type::BOOL, enabled)));
}

/// Makes a box run only while the body around it does, its schedule is due and `own` is TRUE. Its task must be gated.
pub fn feed_enable(builder: &mut Builder, instance: &Instance, own: Option<Wire>, schedule: Option<&mut Schedule>) {
    let mut conditions: Vec<_> = builder.enable().into_iter().collect();
    match schedule {
        Some(schedule) => conditions.extend(schedule.conditions(builder, own)),
        None => conditions.extend(own),
    }
    let is_enabled = builder.and(&conditions);
    let pin = instance.unit.members.get(&Name::new("EN")).and_then(|pin| pin.signal.as_ref());
    builder.link(pin.expect("a gated unit has an EN").wire().shifted(instance.offset), is_enabled);
}

/// While the body is disabled a named wire holds, and a command is absent.
pub fn feed_named_wire(builder: &mut Builder, pins: &[Wire], source: &Signal, is_command: bool) {
    let defaults = source.ty.default_leaves();
    for (leaf, (pin, wire)) in pins.iter().zip(&source.wires).enumerate() {
        let fed = match builder.enable() {
            Some(enable) if is_command && leaf == 0 => builder.and(&[enable, *wire]),
            _ => builder.hold(*wire, defaults[leaf], Some(*pin)),
        };
        builder.link(*pin, fed);
    }
}
