//! A built-in block as a unit.

use std::sync::Arc;

use super::{BlockId, Expander, Key, Task};
use crate::circuit::{Builder, Signal};
use crate::fbd::declarations::Definitions;
use crate::fbd::expression::{Shape, check_size};
use crate::fbd::syntax::ast::Role;
use crate::model::{Member, Members, Origin, Unit};
use crate::primitives::{Inputs, Primitive};
use crate::source::{Outcome, Span};
use crate::value::{Name, Type, Value};

impl Expander<'_> {
    pub(super) fn primitive_unit(
        &mut self,
        primitive: &'static Primitive,
        shape: &Shape,
        task: Task,
        call: Span,
    ) -> Outcome<Arc<Unit>> {
        let arguments = shape.pins.iter().chain([&shape.typing.t]).map(Value::default_of).collect();
        let key = Key { block: BlockId::Primitive(primitive.name.clone()), arguments, task };
        if let Some(Some(known)) = self.units.get(&key) {
            return Ok(known.clone());
        }
        // Its members and its key take as much memory again as its nodes.
        let leaves: usize = shape.pins.iter().map(Type::leaf_count).sum();
        check_size(self.own_nodes + 2 * leaves, 0, call)?;
        let unit = Arc::new(build(primitive, shape, task));
        self.own_nodes += 2 * unit.circuit.nodes.len();
        self.units.insert(key, Some(unit.clone()));
        Ok(unit)
    }
}

fn build(primitive: &'static Primitive, shape: &Shape, task: Task) -> Unit {
    let (mut builder, mut members) = (Builder::default(), Members::default());
    let pins: Vec<_> = shape.pins.iter().map(|ty| builder.pins(ty)).collect();
    for (position, pin) in pins.iter().enumerate() {
        let default = shape.default_of(primitive, position);
        members.push(Member { default, ..Member::pin(primitive.pin_name(position), Role::Input, pin.clone()) });
    }
    if task.is_gated {
        add_enable(&mut builder, &mut members);
    }

    let first_inner = builder.next_id();
    let inputs = Inputs { signals: &shape.spread(primitive, pins), typing: &shape.typing, period: task.period };
    let results = (primitive.behaviour)(&mut builder, &inputs);
    let mut leaves = results.iter();
    for pin in &primitive.outputs {
        let ty = shape.typing.of(pin.ty);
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
    Unit {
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

/// Adds the pin EN, and makes all state that is built afterwards obey it.
pub(super) fn add_enable(builder: &mut Builder, members: &mut Members) {
    let enable = builder.pins(&Type::BOOL);
    builder.gate_with(enable.wire());
    members.push(Member::pin(Name::new("EN"), Role::Input, enable));
}
