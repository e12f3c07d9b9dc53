//! An expression as a typed formula, in which the indices of its statement stay counters.

use super::resolved_path::{PathRoot, Projection, field_of, into_value};
use super::{ExpectedType, InferredType, Wiring};
use crate::fbd::scope::{Meaning, Scope};
use crate::fbd::syntax::ast::{Call, Expr, ExprKind, Read};
use crate::model::formula::{Counter, Formula, Operator, Selection, SignalName};
use crate::source::{Code, CompileError, CompileResult, fail_with_hint};
use crate::value::{Bounds, Name, Number, PathStep, Scalar, Type, Value};

/// The scope has to be that of a unit which has compiled, with any one value for each counter.
pub struct Formulas<'a> {
    pub scope: Scope<'a>,
    pub counters: &'a [Counter],
    pub seed: u64,
}

impl Formulas<'_> {
    /// With no type given, it has its own.
    pub fn of(&self, expr: &Expr, ty: Option<&Type>) -> CompileResult<Formula> {
        if !expr.reads().iter().any(|read| self.counter(&read.root.name).is_some())
            && let Ok(value) = self.scope.constant(expr, ty)
        {
            let is_constant =
                |name: &&_| matches!(self.scope.meaning(name), Ok(Meaning::Number(_) | Meaning::Constant(_)));
            let name = expr.as_name().filter(is_constant).map(|it| &it.name);
            let name = name.filter(|name| self.scope.indices.iter().all(|(index, _)| index != *name));
            return Ok(name.map_or_else(|| value.clone().into(), |name| Formula::named(name, value.clone())));
        }
        let own = self.in_own_type(expr, ty)?;
        Ok(if let Some(ty) = ty { own.converted(ty) } else { own })
    }

    fn counter(&self, name: &Name) -> Option<&Counter> {
        self.counters.iter().rfind(|counter| counter.name.as_ref() == Some(name))
    }

    fn in_own_type(&self, expr: &Expr, wanted: Option<&Type>) -> CompileResult<Formula> {
        if self.scope.untyped(expr)?.is_some() {
            let narrow = self.arithmetic(expr, Scalar::Dint).ok().filter(|narrow| {
                let mut fits = true;
                narrow.walk(&mut |part| fits &= part.ty.is_real() || part.exact_range().is_some());
                fits
            });
            return narrow.map_or_else(|| self.arithmetic(expr, Scalar::Lint), Ok);
        }
        match &expr.kind {
            ExprKind::Read(read) => self.read(read),
            ExprKind::Call(call) => self.call(call, wanted),
            ExprKind::Array(elements) => {
                let inferred = || self.scope.inferred_type(expr).into_type();
                let element = wanted.cloned().or_else(inferred).and_then(|ty| Some(ty.element()?.1.clone()));
                let element = element.map_or_else(|| self.of(&elements[0], None).map(|first| first.ty), Ok)?;
                let parts = elements.iter().map(|it| self.of(it, Some(&element))).collect::<CompileResult<_>>()?;
                let bounds = wanted.and_then(Type::element).map_or(Bounds::from_zero(elements.len()), |it| it.0);
                Ok(Formula::compose(&element.array(bounds), parts))
            }
            ExprKind::Struct(given) => {
                let (ty, mut parts) = (wanted.ok_or(CompileError::Secondary)?, Vec::new());
                for field in ty.fields() {
                    let mut named = given.iter().filter_map(|it| Some((it.name.as_ref()?, &it.value)));
                    parts.push(match named.find(|(name, _)| name.name == field.name) {
                        Some((name, value)) => self.of(value, Some(&field_of(ty, name)?.ty))?,
                        None => Formula::from(Value::default_of(ty)).field(&field.name),
                    });
                }
                Ok(Formula::compose(ty, parts))
            }
            ExprKind::With { whole, steps, part } => {
                let is_typed = matches!(self.scope.inferred_type(whole), InferredType::Known(_));
                let (whole, mut projections) = (self.of(whole, wanted.filter(|_| !is_typed))?, Vec::new());
                let ty = into_value(whole.ty.clone(), steps, &mut projections)?;
                Ok(whole.replaced(&self.selections(&projections)?, self.of(part, Some(&ty))?))
            }
            _ => self.scope.constant(expr, wanted).map(Formula::from),
        }
    }

    /// On numbers that have no type, which is exact.
    fn arithmetic(&self, expr: &Expr, integer: Scalar) -> CompileResult<Formula> {
        let is_real = matches!(self.scope.untyped(expr)?, Some(Number::Real(_)));
        let ty = Type::of(if is_real { Scalar::Lreal } else { integer });
        match (expr.as_name().and_then(|it| self.counter(&it.name)), expr.as_call()) {
            (Some(counter), _) => Ok(counter.formula().converted(&ty)),
            (_, Some(call)) => {
                let operands = call.arguments.iter().map(|it| Ok(self.arithmetic(&it.value, integer)?.converted(&ty)));
                Ok(Formula::apply(self.scope.function(call)?, &ty, operands.collect::<CompileResult<_>>()?))
            }
            _ => self.of(expr, Some(&ty)),
        }
    }

    fn call(&self, call: &Call, wanted: Option<&Type>) -> CompileResult<Formula> {
        let primitive = self.scope.function(call)?;
        let wiring = Wiring::of_primitive(primitive, call)?;
        let types = self.scope.call_types(primitive, &wiring, &ExpectedType::for_output(primitive, wanted))?;
        let operand = |(position, (wire, ty)): (usize, (&Option<&Expr>, &Type))| match wire {
            Some(wire) => self.of(wire, Some(ty)),
            None => Ok(primitive.default_of(position, ty).unwrap_or_else(|| Value::default_of(ty)).into()),
        };
        let operands = wiring.pins.iter().zip(&types.pins).enumerate().map(operand).collect::<CompileResult<_>>()?;
        Ok(Formula::apply(primitive, &types.typing.of(primitive.outputs[0].ty), operands))
    }

    fn read(&self, read: &Read) -> CompileResult<Formula> {
        let path = self.scope.resolve_path(read)?;
        let refuse = |what: &str, hint: &str| {
            fail_with_hint(Code::NotExported, read.span, format!("an export cannot {what}"), hint)
        };
        let mut pins = path.projections.iter().filter_map(|projection| match projection {
            Projection::Member { name, .. } => Some(Name::clone(name)),
            Projection::AlwaysEnabled => Some(Name::new("ENO")),
            _ => None,
        });
        let (pin, steps) = (pins.next(), self.selections(&path.projections)?);
        let whole = match &path.start {
            _ if pins.next().is_some() => return refuse("read a pin of a box inside a box", "leave out the last pin"),
            PathRoot::Boxes(member) | PathRoot::Wires(member) => {
                let Some(ty) = pin.as_ref().map_or(member.ty().cloned(), |pin| member.type_of_pin(pin)) else {
                    return refuse("read a pin whose type differs from box to box", "give each box a line of its own");
                };
                let name = SignalName { pin, ..SignalName::of(&member.name) };
                let initial = read.initial.as_ref().map(|it| self.scope.constant(it, Some(&path.end))).transpose()?;
                let initial = initial.unwrap_or_else(|| Value::default_of(&path.end));
                match read.is_prev {
                    true => Formula::leaf(
                        ty.clone(),
                        Operator::Previous(name, Selection::spread(&ty, &steps, &initial.leaves)),
                    ),
                    false => Formula::signal(name, &ty),
                }
            }
            _ if read.is_prev => {
                return refuse("have `prev` of a constant", "give the constant to a wire, and read that");
            }
            PathRoot::Constant(signal) => {
                Formula::named(&read.root.name, signal.as_constant().ok_or(CompileError::Secondary)?)
            }
            PathRoot::Literal(signal) => signal.as_constant().ok_or(CompileError::Secondary)?.into(),
            PathRoot::Seed => Formula::named(&Name::new("SEED"), Value::scalar(Scalar::Ulint, self.seed)),
        };
        let fallback = read.fallback.as_ref().map(|it| self.of(it, Some(&path.ty()))).transpose()?;
        Ok(whole.followed(&steps, fallback))
    }

    fn selections(&self, projections: &[Projection]) -> CompileResult<Vec<Selection>> {
        let mut steps = Vec::new();
        for projection in projections {
            match projection {
                Projection::Index { index: None, .. } => steps.push(Selection::All),
                Projection::Index { index: Some(index), wraps, .. } => {
                    steps.push(Selection::Index { index: self.of(index, None)?, wraps: *wraps });
                }
                Projection::Field { steps: fields, .. } => steps.extend(fields.iter().filter_map(|step| {
                    if let PathStep::Name(name) = step { Some(Selection::Field(name.clone())) } else { None }
                })),
                Projection::Member { .. } | Projection::AlwaysEnabled => {}
            }
        }
        Ok(steps)
    }
}
