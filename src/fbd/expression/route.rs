//! Checking a path such as `row[3].cell[c].closed` against the types, before any wire is looked at.

use std::ops::Range;

use crate::circuit::Signal;
use crate::fbd::scope::{Meaning, Scope};
use crate::fbd::syntax::ast::{Expr, Ident, Read, Step};
use crate::model::{Constant, Member, Role, Unit};
use crate::source::{Diagnostic, Fault, Outcome, Span, fail, fail_with_hint};
use crate::value::{Bounds, Name, Part, Scalar, Type};

pub struct Route<'a, 'e> {
    pub start: Start<'a>,
    pub hops: Vec<Hop<'a, 'e>>,
    /// The type at the end of the path, leaving `[*]` aside.
    pub end: Type,
}

pub enum Start<'a> {
    Boxes(&'a Member),
    Wires(&'a Member),
    Constant(&'a Signal),
    Literal(Signal),
    Seed,
}

pub enum Hop<'a, 'e> {
    /// Into an array of boxes or of values. `[*]` has no index.
    Index {
        bounds: Bounds,
        index: Option<&'e Expr>,
        wraps: bool,
    },
    /// From a box to one of its members: to that member's own boxes, or to its wires.
    Member {
        name: &'a Name,
        to_boxes: bool,
    },
    /// The ENO of a box that has no EN and cannot fail.
    AlwaysEnabled,
    Field {
        suffix: String,
        leaves: Range<usize>,
    },
}

impl Route<'_, '_> {
    pub fn ty(&self) -> Type {
        self.hops.iter().rev().fold(self.end.clone(), |ty, hop| match hop {
            Hop::Index { bounds, index: None, .. } => ty.array(*bounds),
            _ => ty,
        })
    }
}

impl<'a> Scope<'a> {
    pub fn route<'e>(&self, read: &'e Read) -> Outcome<Route<'a, 'e>> {
        let (start, ty) = match self.meaning(&read.root)? {
            Meaning::Member(member) => return self.route_from(member, read),
            Meaning::Constant(Constant::Typed(signal)) => (Start::Constant(signal), signal.ty.clone()),
            Meaning::Variant(value) => (Start::Literal(Signal::constant(&value)), value.ty),
            Meaning::Seed => (Start::Seed, Scalar::Ulint.into()),
            Meaning::Number(_) | Meaning::Constant(Constant::Loose(_)) => {
                return fail(read.span, format!("`{}` is just a number, not a signal", read.root.name));
            }
        };
        let mut hops = Vec::new();
        Ok(Route { start, end: into_value(ty, &read.steps, &mut hops)?, hops })
    }

    fn route_from<'e>(&self, root: &'a Member, read: &'e Read) -> Outcome<Route<'a, 'e>> {
        let (mut member, mut steps, mut hops) = (root, &read.steps[..], Vec::new());
        let start = if self.pin_after(root, steps).is_some() { Start::Boxes(root) } else { Start::Wires(root) };
        while let Some(pin) = self.pin_after(member, steps) {
            let (indices, rest) = steps.split_at(member.dimensions.len());
            for (bounds, step) in member.dimensions.iter().zip(indices) {
                hops.push(index_hop(*bounds, step).ok_or_else(|| needs_index(member, read.span))?);
            }
            steps = &rest[1..];
            let Some(pin) = pin else {
                hops.push(Hop::AlwaysEnabled);
                return Ok(Route { start, end: into_value(Type::BOOL, steps, &mut hops)?, hops });
            };
            hops.push(Hop::Member { name: &pin.name, to_boxes: self.pin_after(pin, steps).is_some() });
            member = pin;
        }
        let ty = self.value_of(member, steps, read.span)?;
        Ok(Route { start, end: into_value(ty, steps, &mut hops)?, hops })
    }

    /// The member of a box that `steps` lead to, if they do; the inner `None` is an ENO that is always TRUE.
    fn pin_after(&self, member: &'a Member, steps: &[Step]) -> Option<Option<&'a Member>> {
        let Some(Step::Field(field)) = steps.get(member.dimensions.len()) else { return None };
        let pin = member.instances.first()?.unit.members.get(&field.name);
        let pin = pin.filter(|pin| self.is_observer || pin.role != Role::Local);
        (pin.is_some() || field.name.is("ENO")).then_some(pin)
    }

    /// The type of what a member's name alone reads, when `steps` name none of its pins.
    fn value_of(&self, member: &Member, steps: &[Step], span: Span) -> Outcome<Type> {
        let ty = member.signal.as_ref().map(|signal| &signal.ty);
        let Some(unit) = member.instances.first().map(|instance| &*instance.unit) else {
            return ty.cloned().ok_or(Fault::Secondary);
        };
        match (steps.get(member.dimensions.len()), ty) {
            _ if steps.iter().take(member.dimensions.len()).any(|step| matches!(step, Step::Field(_))) => {
                Err(needs_index(member, span))
            }
            (Some(Step::Field(field)), _) if ty.is_none_or(|ty| ty.innermost().fields().is_empty()) => {
                Err(self.unknown_pin(unit, field).into())
            }
            (_, Some(ty)) => Ok(ty.clone()),
            (_, None) => {
                let outputs: Vec<_> = unit.pins(Role::Output).map(|pin| format!("`.{}`", pin.name)).collect();
                if outputs.is_empty() {
                    return fail(span, format!("{} has no output", unit.name));
                }
                fail_with_hint(
                    span,
                    format!("{} has several outputs", unit.name),
                    format!("add one of {}", outputs.join(", ")),
                )
            }
        }
    }

    fn unknown_pin(&self, unit: &Unit, field: &Ident) -> Diagnostic {
        let error = Diagnostic::error(field.span, format!("{} has no pin called `{}`", unit.name, field.name));
        if unit.members.get(&field.name).is_some() {
            return error.hint(format!("it is private to {}; declare it `out` to wire it from here", unit.name));
        }
        let visible = unit.members.iter().filter(|member| self.is_observer || member.role != Role::Local);
        error.suggest(field.name.as_str(), visible.map(|member| member.name.as_str()))
    }
}

fn needs_index(member: &Member, span: Span) -> Fault {
    Diagnostic::error(span, format!("`{}` is an array of boxes", member.name))
        .hint(format!(
            "choose one, as in `{}{}`, or all with `[*]`",
            member.name,
            Bounds::suffix(&member.dimensions, 0)
        ))
        .into()
}

fn index_hop<'a>(bounds: Bounds, step: &Step) -> Option<Hop<'a, '_>> {
    match step {
        Step::Index { index, wraps } => Some(Hop::Index { bounds, index: Some(index), wraps: *wraps }),
        Step::All(_) => Some(Hop::Index { bounds, index: None, wraps: false }),
        Step::Field(_) => None,
    }
}

/// Follows `steps` into a value of type `ty`, and gives the type that they end at.
pub fn into_value<'e>(mut ty: Type, steps: &'e [Step], hops: &mut Vec<Hop<'_, 'e>>) -> Outcome<Type> {
    for step in steps {
        ty = match (step, ty.element()) {
            (Step::Field(field), _) => {
                let part = field_of(&ty, field)?;
                hops.push(Hop::Field { leaves: part.leaves(), suffix: part.suffix });
                part.ty
            }
            (_, Some((bounds, element))) => {
                hops.extend(index_hop(bounds, step));
                element.clone()
            }
            (Step::Index { index: Expr { span, .. }, .. } | Step::All(span), None) => {
                return fail(*span, format!("{ty} is not an array, so it takes no index"));
            }
        };
    }
    Ok(ty)
}

pub fn field_of(ty: &Type, field: &Ident) -> Outcome<Part> {
    ty.field(&field.name).ok_or_else(|| {
        Diagnostic::error(field.span, format!("{ty} has no field called `{}`", field.name))
            .suggest(field.name.as_str(), ty.fields().iter().map(|field| field.name.as_str()))
            .into()
    })
}
