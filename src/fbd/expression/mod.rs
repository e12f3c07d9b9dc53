//! Expressions to wires. Logic, constants, panels, tests and watches all come through here.

mod call;
mod formula;
mod inference;
mod inferred_type;
mod read;
mod resolved_path;
mod wiring;

pub use call::CallTypes;
pub use formula::Formulas;
pub use inferred_type::{ExpectedType, InferredType};
pub use wiring::Wiring;

use super::scope::Scope;
use super::syntax::ast::{Argument, Expr, ExprKind, Ident};
use crate::circuit::{Builder, Signal, Wire};
use crate::model::{Constant, Probe, check_size, variant_of, within_limits};
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Span, fail, fail_with_hint};
use crate::value::{Bounds, Kind, Moment, Name, Number, Scalar, Type, Value};

pub struct Lowering<'a, 'b> {
    pub scope: Scope<'a>,
    pub builder: &'b mut Builder,
}

impl Scope<'_> {
    /// The value of an expression that has to be known at compile time.
    pub fn constant(&self, expr: &Expr, ty: Option<&Type>) -> CompileResult<Value> {
        let signal = Lowering { scope: Scope { has_wires: false, ..*self }, builder: &mut Builder::default() }
            .lower_to(expr, ty)?;
        signal.as_constant().ok_or_else(|| not_constant(expr.span).into())
    }

    /// Builds a probe over a graph of `graph_size` nodes.
    pub fn probe(
        self,
        graph_size: usize,
        lower: impl FnOnce(&mut Lowering) -> CompileResult<Signal>,
    ) -> CompileResult<Probe> {
        let mut builder = Builder::starting_at(graph_size);
        let signal = lower(&mut Lowering { scope: self, builder: &mut builder })?;
        Ok(Probe::new(signal, builder.finish()))
    }

    pub fn integer(&self, expr: &Expr) -> CompileResult<i128> {
        let number = match self.untyped(expr)? {
            None => {
                let value = self.constant(expr, None)?;
                value.ty.as_scalar().filter(|ty| ty.is_integer()).map(|ty| ty.repr().number(value.leaves[0]))
            }
            untyped => untyped,
        };
        if let Some(Number::Integer(integer)) = number {
            Ok(integer)
        } else {
            fail(Code::TypeMismatch, expr.span, "expected an integer")
        }
    }

    fn qualified_variant(&self, ty: &Ident, variant: &Ident) -> CompileResult<Value> {
        let named = self.named_type(ty)?;
        let Kind::Enum(enumeration) = named.kind() else {
            return fail(Code::TypeMismatch, ty.span, format!("`{}` is not an enumeration", ty.name));
        };
        variant_of(&named, &variant.name).ok_or_else(|| {
            Diagnostic::error(
                Code::UnknownName,
                variant.span,
                format!("`{}` has no value called `{}`", ty.name, variant.name),
            )
            .suggest(variant.name.as_str(), enumeration.variants.iter().map(Name::as_str))
            .into()
        })
    }
}

pub fn not_constant(span: Span) -> Diagnostic {
    Diagnostic::error(Code::NotConstant, span, "this has to be known before the diagram runs")
        .hint("use only literals, constants, parameters and indices here, and nothing of bad quality")
}

impl Lowering<'_, '_> {
    pub fn lower_as(&mut self, expr: &Expr, ty: &Type) -> CompileResult<Signal> {
        let mut signal = self.lower(expr, Some(ty))?;
        if !fits(&signal, ty) {
            match expr.as_name().and_then(|name| self.scope.hidden_constant(name)) {
                Some(Constant::Typed(constant)) => signal = constant.clone(),
                Some(Constant::Untyped(number)) => signal = literal(*number, Some(ty), expr.span)?,
                None => {}
            }
        }
        self.widen(signal, ty, expr.span).map_err(|fault| match (fault, expr.as_name()) {
            (CompileError::New(error), Some(name)) if self.scope.hides_constant(name) => {
                error.hint("a signal here hides the constant of the same name: letter case does not count").into()
            }
            (fault, _) => fault,
        })
    }

    pub fn lower_to(&mut self, expr: &Expr, ty: Option<&Type>) -> CompileResult<Signal> {
        if let Some(ty) = ty { self.lower_as(expr, ty) } else { self.lower(expr, None) }
    }

    /// The expression in its own type. What has none of its own, such as a bare number, takes `wanted`.
    pub fn lower(&mut self, expr: &Expr, wanted: Option<&Type>) -> CompileResult<Signal> {
        self.check_size(0, 0, expr.span)?;
        let signal = self.build(expr, wanted)?;
        self.scope.spend(signal.wires.len(), expr.span)?;
        Ok(signal)
    }

    fn build(&mut self, expr: &Expr, wanted: Option<&Type>) -> CompileResult<Signal> {
        if let Some(number) = self.scope.untyped(expr)? {
            return literal(number, wanted, expr.span);
        }
        match &expr.kind {
            ExprKind::Number(number) => literal(*number, wanted, expr.span),
            ExprKind::Literal(value) => Ok(Signal::constant(value)),
            ExprKind::Variant { ty, variant } => Ok(Signal::constant(&self.scope.qualified_variant(ty, variant)?)),
            // It is reported apart. Going on as if it were wired shows what else is wrong.
            ExprKind::Open => Ok(Signal::constant(&Value::default_of(wanted.unwrap_or(&Type::BOOL)))),
            ExprKind::Read(read) => self.read(read),
            ExprKind::Call(call) => self.call(call, wanted),
            ExprKind::Array(elements) => self.array(expr, elements, wanted),
            ExprKind::Struct(fields) => self.structure(expr.span, fields, wanted),
            ExprKind::With { whole, steps, part } => {
                let whole = self.lower(whole, wanted)?;
                self.replace(whole, steps, part)
            }
        }
    }

    /// Refuses a circuit that would pass the limits with so many more nodes and edges.
    pub fn check_size(&self, nodes: usize, edges: usize, span: Span) -> CompileResult<()> {
        let circuit = self.builder.circuit();
        check_size(circuit.size.saturating_add(nodes), circuit.edges.saturating_add(edges), span)
    }

    fn array(&mut self, whole: &Expr, elements: &[Expr], wanted: Option<&Type>) -> CompileResult<Signal> {
        if elements.is_empty() {
            return fail(Code::BadDeclaration, whole.span, "an array needs at least one element");
        }
        let element = match wanted.and_then(Type::element) {
            Some((_, element)) => element.clone(),
            None => match InferredType::of_all(elements.iter().map(|element| self.scope.inferred_type(element)))
                .into_type()
            {
                Some(element) => element,
                None => self.lower(&elements[0], None)?.ty,
            },
        };
        let ty = within_limits(element.clone().array(Bounds::from_zero(elements.len())), whole.span)?;
        let mut array = Signal::new(ty, []);
        for each in elements {
            array.wires.extend(self.lower_as(each, &element)?.wires);
        }
        Ok(array)
    }

    fn structure(&mut self, span: Span, fields: &[Argument], wanted: Option<&Type>) -> CompileResult<Signal> {
        let Some(ty) = wanted.filter(|ty| !ty.fields().is_empty()) else {
            return fail_with_hint(
                Code::UnknownType,
                span,
                "nothing here says which structure this is",
                "state it: `name: TYPE = { ... }`",
            );
        };
        let mut whole = Signal::constant(&Value::default_of(ty));
        for (position, Argument { name, value }) in fields.iter().enumerate() {
            let Some(name) = name else { return fail(Code::Syntax, value.span, "name the field: `field: value`") };
            if fields[..position].iter().flat_map(|field| &field.name).any(|earlier| earlier.name == name.name) {
                return fail(Code::GivenTwice, name.span, format!("`{}` is given twice", name.name));
            }
            let part = resolved_path::field_of(ty, name)?;
            whole.wires[part.leaves()].copy_from_slice(&self.lower_as(value, &part.ty)?.wires);
        }
        Ok(whole)
    }

    pub fn widen(&mut self, signal: Signal, to: &Type, span: Span) -> CompileResult<Signal> {
        if signal.ty == *to {
            return Ok(Signal { ty: to.clone(), ..signal });
        }
        if !fits(&signal, to) {
            return Err(mismatch(&signal.ty, to, span).into());
        }
        self.scope.spend(to.leaf_count(), span)?;
        Ok(self.builder.widen(&signal, to))
    }
}

/// A string on a wire is cut to the room that there is, but a constant that would be is a mistake.
fn fits(signal: &Signal, to: &Type) -> bool {
    let loses_nothing = |constant: Value| {
        let atoms = constant.ty.atoms().into_iter().zip(to.atoms());
        { atoms }.all(|(atom, place)| constant.part(&atom).as_bytes().map(|it| it.len() as u32) <= place.ty.capacity())
    };
    let may_be_cut = || to.as_scalar().is_none() && signal.ty.join(to).as_ref() != Some(to);
    signal.ty.widens_to(to) && (!may_be_cut() || signal.as_constant().is_none_or(loses_nothing))
}

fn literal(number: Number, wanted: Option<&Type>, span: Span) -> CompileResult<Signal> {
    let ty = wanted.cloned().unwrap_or_else(|| number.default_type().into());
    let Some(scalar) = ty.as_scalar() else {
        return fail(Code::TypeMismatch, span, format!("expected {ty}, found the number {number}"));
    };
    if let Some(bits) = scalar.accept(number) {
        return Ok(Signal::new(ty, [Wire::Constant(scalar.repr(), bits)]));
    }
    let range = scalar.repr().range();
    let hint = match (scalar, number) {
        (Scalar::Time, _) => format!("a time has a unit: T#{number}s or T#{number}ms"),
        _ if scalar.temporal().is_some() => format!("write it like {}", Moment::example(scalar)),
        (Scalar::Bool, _) => "a BOOL is TRUE or FALSE".to_owned(),
        _ if scalar.is_real() => "a REAL reaches about 3.4e38, and an LREAL 1.8e308".to_owned(),
        (_, Number::Real(_)) => format!("to compute with fractions, convert the wires first with {ty}_TO_REAL"),
        _ => format!("{ty} holds {} to {}", range.start(), range.end()),
    };
    fail_with_hint(Code::OutOfRange, span, format!("{number} does not fit {ty}"), hint)
}

fn mismatch(found: &Type, wanted: &Type, span: Span) -> Diagnostic {
    let error = Diagnostic::error(Code::TypeMismatch, span, format!("expected {wanted}, found {found}"));
    match (found.kind(), wanted.kind()) {
        (Kind::Scalar(_), Kind::Scalar(_)) => error.hint(format!("convert it with a {found}_TO_{wanted} block")),
        (Kind::Scalar(_), Kind::String(_)) => error.hint(format!("convert it with a {found}_TO_STRING block")),
        (Kind::Array(bounds, _), Kind::Scalar(_)) => {
            error.hint(format!("choose one element, as in `[{}]`", bounds.first))
        }
        (Kind::Command(_), _) => error.hint("what a command carries is its `.value`"),
        (Kind::String(_), Kind::String(capacity)) => error.hint(format!("there is room for {capacity} bytes")),
        _ => error,
    }
}
