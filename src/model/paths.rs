//! From a path to the box or the signal that it names, and from members to their paths.

use std::sync::Arc;

use super::{Instance, Member, Unit};
use crate::circuit::{NodeId, Signal, Wire};
use crate::source::SignalPath;
use crate::value::{Bounds, PathStep, Type};

impl Unit {
    /// The box at a path such as `row[3].cell[4]`, with its offset among the nodes of this unit.
    pub fn instance_at(self: &Arc<Self>, path: &SignalPath) -> Option<Instance> {
        let (mut unit, mut offset, mut steps) = (self, 0, path.steps().iter());
        while let Some(step) = steps.next() {
            let member = self::member(unit, step)?;
            let element = member
                .dimensions
                .iter()
                .try_fold(0, |element, bounds| Some(element * bounds.count + position(*bounds, steps.next()?)?))?;
            let inner = member.instances.get(element)?;
            (unit, offset) = (&inner.unit, offset + inner.offset);
        }
        Some(Instance { unit: unit.clone(), offset })
    }

    /// The signal at a path, however deep in macros.
    pub fn signal_at(&self, path: &SignalPath) -> Option<Signal> {
        in_unit(self, 0, path.steps())
    }

    /// Each member of this unit or of a macro inside it that `is_wanted`, with the path of the instance that has it.
    pub fn find_members(&self, is_wanted: impl Fn(&Self, &Member) -> bool) -> Vec<(SignalPath, &Member)> {
        let mut found = Vec::new();
        collect(self, &SignalPath::TOP, &is_wanted, &mut found);
        found
    }
}

fn member<'a>(unit: &'a Unit, step: &PathStep) -> Option<&'a Member> {
    if let PathStep::Name(name) = step { unit.members.get(name) } else { None }
}

fn position(bounds: Bounds, step: &PathStep) -> Option<usize> {
    if let PathStep::Index(index) = step { bounds.position((*index).into()) } else { None }
}

/// A name after a box means one of its members if it has one of that name, and otherwise a field of its output.
fn in_unit(unit: &Unit, base: NodeId, steps: &[PathStep]) -> Option<Signal> {
    let (first, steps) = steps.split_first()?;
    let found = member(unit, first)?;
    match found.instances.first().zip(steps.get(found.dimensions.len())) {
        Some((instance, step)) if member(&instance.unit, step).is_some() => {
            in_boxes(&found.instances, &found.dimensions, base, steps)
        }
        _ => found.signal.as_ref().and_then(|signal| in_value(&signal.ty, &signal.wires, base, steps)),
    }
}

fn in_boxes(boxes: &[Instance], dimensions: &[Bounds], base: NodeId, steps: &[PathStep]) -> Option<Signal> {
    match dimensions.split_first() {
        None => in_unit(&boxes[0].unit, base + boxes[0].offset, steps),
        Some((bounds, inner)) => in_array(boxes, *bounds, steps, |boxes, rest| in_boxes(boxes, inner, base, rest)),
    }
}

fn in_value(ty: &Type, wires: &[Wire], base: NodeId, steps: &[PathStep]) -> Option<Signal> {
    match steps {
        [] => Some(Signal::new(ty.clone(), wires.iter().map(|wire| wire.shifted(base)))),
        [PathStep::Name(name), rest @ ..] => {
            let field = ty.field(name)?;
            in_value(&field.ty, &wires[field.leaves()], base, rest)
        }
        _ => {
            let (bounds, element) = ty.element()?;
            in_array(wires, bounds, steps, |wires, rest| in_value(element, wires, base, rest))
        }
    }
}

/// Takes the first step into `all`, which holds the elements in equal shares, and lets `follow` take the others.
fn in_array<T>(
    all: &[T],
    bounds: Bounds,
    steps: &[PathStep],
    follow: impl Fn(&[T], &[PathStep]) -> Option<Signal>,
) -> Option<Signal> {
    let (step, rest) = steps.split_first()?;
    let mut elements = all.chunks(all.len() / bounds.count);
    if *step != PathStep::All {
        return follow(elements.nth(position(bounds, step)?)?, rest);
    }
    let Signal { ty, mut wires } = follow(elements.next()?, rest)?;
    for element in elements {
        wires.extend(follow(element, rest).filter(|next| next.ty == ty)?.wires);
    }
    Some(Signal { ty: ty.array(bounds), wires })
}

fn collect<'a>(
    unit: &'a Unit,
    path: &SignalPath,
    is_wanted: &impl Fn(&Unit, &Member) -> bool,
    found: &mut Vec<(SignalPath, &'a Member)>,
) {
    for member in unit.members.iter() {
        if is_wanted(unit, member) {
            found.push((path.clone(), member));
        }
        for (element, instance) in member.instances.iter().enumerate().filter(|(_, each)| each.unit.is_macro()) {
            collect(&instance.unit, &member.element_path(path, element), is_wanted, found);
        }
    }
}
