//! A built-in block as a unit.

use std::sync::Arc;

use super::{Definitions, Member, Members, Origin, Role, Task, Unit, add_enable};
use crate::circuit::{Builder, Signal};
use crate::primitives::{Inputs, Primitive, Typing};
use crate::value::{Name, Type};

impl Unit {
    /// `pin_types` has the type of each input. An array on a numbered input counts as one.
    pub fn of_primitive(primitive: &'static Primitive, typing: &Typing, pin_types: &[Type], task: Task) -> Self {
        let (mut builder, mut members) = (Builder::default(), Members::default());
        let pins: Vec<_> = pin_types.iter().map(|ty| builder.pins(ty)).collect();
        for (position, pin) in pins.iter().enumerate() {
            let default = primitive.default_of(position, &pin.ty);
            members.push(Member { default, ..Member::pin(primitive.pin_name(position), Role::Input, pin.clone()) });
        }
        if task.is_gated {
            add_enable(&mut builder, &mut members);
        }

        let first_inner = builder.next_id();
        let inputs = Inputs { signals: &primitive.spread(pins), typing, period: task.period };
        let results = (primitive.behaviour)(&mut builder, &inputs);
        let mut leaves = results.iter();
        for pin in &primitive.outputs {
            let ty = typing.of(pin.ty);
            let wires: Vec<_> = (ty.default_leaves().into_iter().zip(&mut leaves))
                .map(|(initial, wire)| {
                    let held = builder.hold(*wire, initial, None);
                    builder.own(held, first_inner)
                })
                .collect();
            members.push(Member::pin(pin.name.clone(), Role::Output, Signal::new(ty, wires)));
        }

        let success = primitive.success.map(|success| success(&mut builder, &inputs, results[0]));
        let conditions: Vec<_> = builder.enable().into_iter().chain(success).collect();
        if !conditions.is_empty() {
            let ok = builder.and(&conditions);
            members.push(Member::pin(
                Name::new("ENO"),
                Role::Output,
                Signal::new(Type::BOOL, [builder.own(ok, first_inner)]),
            ));
        }
        Self {
            name: primitive.name.clone(),
            origin: Origin::Primitive(primitive),
            members,
            circuit: Arc::new(builder.finish()),
            period: task.period,
            has_slow_box: false,
            locals: Definitions::default(),
            owners: Vec::new(),
        }
    }
}
