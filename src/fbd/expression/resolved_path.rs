//! Checking a path such as `row[3].cell[c].closed` against the types, before any wire is looked at.

use std::ops::Range;

use crate::circuit::Signal;
use crate::fbd::scope::{Meaning, Scope, element_at};
use crate::fbd::syntax::ast::{Expr, Ident, Read, Step};
use crate::model::{Constant, Member, Role, Unit};
use crate::source::{Code, CompileError, CompileResult, Diagnostic, SignalPath, Span, fail, fail_with_hint};
use crate::value::{Bounds, Name, Part, PathStep, Scalar, Type};

pub struct ResolvedPath<'a, 'e> {
    pub start: PathRoot<'a>,
    pub projections: Vec<Projection<'a, 'e>>,
    /// The type at the end of the path, leaving `[*]` aside.
    pub end: Type,
}

pub enum PathRoot<'a> {
    Boxes(&'a Member),
    Wires(&'a Member),
    Constant(&'a Signal),
    Literal(Signal),
    Seed,
}

pub enum Projection<'a, 'e> {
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
        steps: Vec<PathStep>,
        leaves: Range<usize>,
    },
}

impl ResolvedPath<'_, '_> {
    pub fn ty(&self) -> Type {
        self.projections.iter().rev().fold(self.end.clone(), |ty, projection| match projection {
            Projection::Index { bounds, index: None, .. } => ty.array(*bounds),
            _ => ty,
        })
    }
}

impl<'a> Scope<'a> {
    pub fn resolve_path<'e>(&self, read: &'e Read) -> CompileResult<ResolvedPath<'a, 'e>> {
        let (start, ty) = match self.meaning(&read.root)? {
            Meaning::Member(member) if let Some(part) = element_at(member, &read.root.name) => {
                let mut projections = vec![Projection::Field { leaves: part.leaves(), steps: part.steps }];
                let end = into_value(part.ty, &read.steps, &mut projections)?;
                return Ok(ResolvedPath { start: PathRoot::Wires(member), projections, end });
            }
            Meaning::Member(member) => return self.resolve_from(member, read),
            Meaning::Constant(Constant::Typed(signal)) => (PathRoot::Constant(signal), signal.ty.clone()),
            Meaning::Variant(value) => (PathRoot::Literal(Signal::constant(&value)), value.ty),
            Meaning::Seed => (PathRoot::Seed, Scalar::Ulint.into()),
            Meaning::Number(_) | Meaning::Constant(Constant::Untyped(_)) => {
                return fail(
                    Code::NotASignal,
                    read.span,
                    format!("`{}` is just a number, not a signal", read.root.name),
                );
            }
        };
        let mut projections = Vec::new();
        Ok(ResolvedPath { start, end: into_value(ty, &read.steps, &mut projections)?, projections })
    }

    fn resolve_from<'e>(&self, root: &'a Member, read: &'e Read) -> CompileResult<ResolvedPath<'a, 'e>> {
        let (mut member, mut steps, mut projections) = (root, &read.steps[..], Vec::new());
        let start = if self.pin_after(root, steps).is_some() { PathRoot::Boxes(root) } else { PathRoot::Wires(root) };
        while let Some(pin) = self.pin_after(member, steps) {
            let (indices, rest) = steps.split_at(member.dimensions.len());
            for (bounds, step) in member.dimensions.iter().zip(indices) {
                projections.push(index_projection(*bounds, step).ok_or_else(|| needs_index(member, read.span))?);
            }
            steps = &rest[1..];
            let Some(pin) = pin else {
                projections.push(Projection::AlwaysEnabled);
                return Ok(ResolvedPath { start, end: into_value(Type::BOOL, steps, &mut projections)?, projections });
            };
            projections.push(Projection::Member { name: &pin.name, to_boxes: self.pin_after(pin, steps).is_some() });
            member = pin;
        }
        let ty = self.value_of(member, steps, read.span)?;
        Ok(ResolvedPath { start, end: into_value(ty, steps, &mut projections)?, projections })
    }

    /// The member of a box that `steps` lead to, if they do; the inner `None` is an ENO that is always TRUE.
    fn pin_after(&self, member: &'a Member, steps: &[Step]) -> Option<Option<&'a Member>> {
        let Some(Step::Field(field)) = steps.get(member.dimensions.len()) else { return None };
        let pin = member.instances.first()?.unit.members.get(&field.name);
        let pin = pin.filter(|pin| self.is_observer || pin.role != Role::Local);
        (pin.is_some() || field.name.is("ENO")).then_some(pin)
    }

    /// The type of what a member's name alone reads, when `steps` name none of its pins.
    fn value_of(&self, member: &Member, steps: &[Step], span: Span) -> CompileResult<Type> {
        let ty = member.signal.as_ref().map(|signal| &signal.ty);
        let Some(unit) = member.instances.first().map(|instance| &*instance.unit) else {
            return ty.cloned().ok_or(CompileError::Secondary);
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
                    return fail(Code::NotASignal, span, format!("{} has no output", unit.name));
                }
                fail_with_hint(
                    Code::NotASignal,
                    span,
                    format!("{} has several outputs", unit.name),
                    format!("add one of {}", outputs.join(", ")),
                )
            }
        }
    }

    fn unknown_pin(&self, unit: &Unit, field: &Ident) -> Diagnostic {
        let error = Diagnostic::error(
            Code::UnknownName,
            field.span,
            format!("{} has no pin called `{}`", unit.name, field.name),
        );
        if unit.members.get(&field.name).is_some() {
            return error.hint(format!("it is private to {}; declare it `out` to wire it from here", unit.name));
        }
        let visible = unit.members.iter().filter(|member| self.is_observer || member.role != Role::Local);
        error.suggest(field.name.as_str(), visible.map(|member| member.name.as_str()))
    }
}

fn needs_index(member: &Member, span: Span) -> CompileError {
    Diagnostic::error(Code::NotASignal, span, format!("`{}` is an array of boxes", member.name))
        .hint(format!("choose one, as in `{}`, or all with `[*]`", member.element_path(&SignalPath::TOP, 0)))
        .into()
}

fn index_projection<'a>(bounds: Bounds, step: &Step) -> Option<Projection<'a, '_>> {
    match step {
        Step::Index { index, wraps } => Some(Projection::Index { bounds, index: Some(index), wraps: *wraps }),
        Step::All(_) => Some(Projection::Index { bounds, index: None, wraps: false }),
        Step::Field(_) => None,
    }
}

/// Follows `steps` into a value of type `ty`, and gives the type that they end at.
pub fn into_value<'e>(
    mut ty: Type,
    steps: &'e [Step],
    projections: &mut Vec<Projection<'_, 'e>>,
) -> CompileResult<Type> {
    for step in steps {
        ty = match (step, ty.element()) {
            (Step::Field(field), _) => {
                let part = field_of(&ty, field)?;
                projections.push(Projection::Field { leaves: part.leaves(), steps: part.steps });
                part.ty
            }
            (_, Some((bounds, element))) => {
                projections.extend(index_projection(bounds, step));
                element.clone()
            }
            (Step::Index { index: Expr { span, .. }, .. } | Step::All(span), None) => {
                return fail(Code::TypeMismatch, *span, format!("{ty} is not an array, so it takes no index"));
            }
        };
    }
    Ok(ty)
}

pub fn field_of(ty: &Type, field: &Ident) -> CompileResult<Part> {
    ty.field(&field.name).ok_or_else(|| {
        Diagnostic::error(Code::UnknownName, field.span, format!("{ty} has no field called `{}`", field.name))
            .suggest(field.name.as_str(), ty.fields().iter().map(|field| field.name.as_str()))
            .into()
    })
}
