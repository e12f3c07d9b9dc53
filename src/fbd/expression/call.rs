//! Typing a call of a built-in block, and lowering one that stands inside an expression.

use super::{ExpectedType, InferredType, Lowering, Wiring};
use crate::circuit::Signal;
use crate::fbd::Callee;
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Call, Expr};
use crate::primitives::{self, Class, Inputs, Pin, PinType, Primitive, Typing};
use crate::source::{Code, CompileResult, Diagnostic, Span, fail, fail_with_hint};
use crate::value::{Kind, Scalar, Type, Value};

/// The types in one use of a built-in block.
pub struct CallTypes {
    pub typing: Typing,
    pub pins: Vec<Type>,
    /// How sure `T` is.
    pub evidence: InferredType,
}

impl Scope<'_> {
    /// The block in a call that stands inside an expression.
    pub fn function(&self, call: &Call) -> CompileResult<&'static Primitive> {
        let callee = match primitives::named(&call.callee.name).filter(|_| call.is_operator) {
            Some(operator) => Callee::Primitive(operator),
            None => self.workspace.callee(self.file, &call.callee)?,
        };
        match callee {
            Callee::Primitive(primitive) if !primitive.has_state => Ok(primitive),
            _ => fail_with_hint(
                Code::NeedsBox,
                call.callee.span,
                format!("{} needs a box of its own, since it is a macro or has state", call.callee.name),
                format!("put `name = {}(...)` on a line of its own, and use that name here", call.callee.name),
            ),
        }
    }

    pub fn call_types(
        &self,
        primitive: &Primitive,
        wiring: &Wiring,
        expected: &ExpectedType,
    ) -> CompileResult<CallTypes> {
        let class = primitive.class;
        let pins = || (0..wiring.pins.len()).filter_map(|position| Some((position, primitive.pin(position)?)));
        let spreads = |position: usize| position >= primitive.inputs.len() && primitive.spreads_arrays();
        let inferred: Vec<_> =
            wiring.pins.iter().map(|wire| wire.map_or(InferredType::Unknown, |w| self.inferred_type(w))).collect();

        let mut on_generic_pins = None;
        for (position, _) in pins().filter(|(_, pin)| pin.ty == PinType::T) {
            let inferred_type = inferred[position].clone().map(|ty| match ty.kind() {
                Kind::Array(..) if spreads(position) => as_operand(ty.innermost().clone(), class),
                _ => as_operand(ty, class),
            });
            if let (InferredType::Known(ty), Some(wire)) = (&inferred_type, wiring.pins[position]) {
                admit(primitive, ty, wire.span)?;
            }
            on_generic_pins = Some(InferredType::of_all(on_generic_pins.into_iter().chain([inferred_type])));
        }
        let wires = match on_generic_pins {
            Some(inferred_type) => inferred_type,
            None if primitive.is_generic() => InferredType::Untyped(class.default_type(None)),
            None => InferredType::Known(Type::BOOL),
        };
        let evidence = match class {
            // The wires alone decide, since a string that was first cut to the length of the result would give another.
            Class::Text => wires.map(|_| primitive.string_type(inferred.iter().filter_map(room_for_strings))),
            _ => expected.settle(wires, |ty| primitive.is_generic() && class.admits(ty)),
        };
        let t = match evidence.clone() {
            InferredType::Known(ty) => ty,
            literals => class.default_type(literals.into_type()),
        };

        let on_integer_pin =
            pins().find(|(_, pin)| pin.ty == PinType::Integer).map(|(position, _)| &inferred[position]);
        let integer = on_integer_pin
            .and_then(|inferred_type| inferred_type.clone().into_type()?.as_scalar())
            .filter(|ty| ty.is_integer());
        let typing = Typing { t, integer: integer.unwrap_or(Scalar::Dint) };
        let pin_type = |(position, pin): (usize, &Pin)| match &inferred[position] {
            InferredType::Known(wire) | InferredType::Untyped(wire) if spreads(position) => {
                with_innermost(wire, typing.of(pin.ty))
            }
            _ => typing.of(pin.ty),
        };
        Ok(CallTypes { pins: pins().map(pin_type).collect(), typing, evidence })
    }
}

/// The capacity of a string, or of all those in an array.
fn room_for_strings(wire: &InferredType) -> Option<u32> {
    let ty = wire.clone().into_type()?;
    Some(ty.innermost().capacity()?.saturating_mul((ty.leaf_count() / ty.innermost().leaf_count()) as u32))
}

/// To a block that computes, a command is whether it is present. To one that takes only reals, an integer widens.
fn as_operand(ty: Type, class: Class) -> Type {
    match ty.kind() {
        Kind::Command(_) if class != Class::Any => Type::BOOL,
        Kind::Scalar(_) if class == Class::Real => ty.join(&Scalar::Real.into()).unwrap_or(ty),
        _ => ty,
    }
}

fn admit(primitive: &Primitive, ty: &Type, span: Span) -> CompileResult<()> {
    let (name, class) = (&primitive.name, primitive.class);
    if class.admits(ty) {
        return Ok(());
    }
    let error = Diagnostic::error(Code::TypeMismatch, span, format!("{name} works on {class}, and this is {ty}"));
    Err(match (ty.as_scalar(), class) {
        (Some(Scalar::Time), _) if name.is("MUL") || name.is("DIV") => error.hint(format!("use {name}_TIME")),
        (Some(scalar), Class::Magnitude) if scalar.temporal().is_some() => {
            error.hint("dates have blocks of their own, such as ADD_DT_TIME and SUB_DT_DT")
        }
        (Some(_), Class::Text) => error.hint(format!("convert it with a {ty}_TO_STRING block")),
        (Some(Scalar::Bool), Class::Magnitude) => {
            error.hint("count BOOLs with COUNT_TRUE, or convert with BOOL_TO_INT")
        }
        (Some(_), Class::Logical | Class::Bits) => error.hint(format!("convert it with a block such as {ty}_TO_DWORD")),
        (Some(_), Class::Integer) => error.hint(format!("convert it with a block such as {ty}_TO_DINT")),
        (Some(_), _) => error.hint(format!("convert it with a block such as {ty}_TO_REAL")),
        (None, _) => error,
    }
    .into())
}

fn with_innermost(array: &Type, innermost: Type) -> Type {
    match array.element() {
        Some((bounds, element)) => with_innermost(element, innermost).array(bounds),
        None => innermost,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, wanted: Option<&Type>) -> CompileResult<Signal> {
        let primitive = self.scope.function(call)?;
        let wiring = Wiring::of_primitive(primitive, call)?;
        if let Some(enable) = wiring.enable {
            return fail_with_hint(
                Code::NeedsBox,
                enable.span,
                "only a box has an EN",
                "put this block on a line of its own",
            );
        }
        let output = primitive.outputs[0].ty;
        let types = self.scope.call_types(primitive, &wiring, &ExpectedType::for_output(primitive, wanted))?;
        let pins = wiring.pins.iter().enumerate().map(|(position, wire)| {
            self.pin(
                *wire,
                &types.pins[position],
                primitive.default_of(position, &types.pins[position]).as_ref(),
                primitive.pin(position),
            )
        });
        let signals = primitive.spread(pins.collect::<CompileResult<_>>()?);
        let inputs = Inputs { signals: &signals, typing: &types.typing, period: self.scope.period };
        Ok(Signal::new(types.typing.of(output), (primitive.behaviour)(self.builder, &inputs)))
    }

    /// What feeds an input pin: its wire or else its default. A built-in block passes the pin's declaration.
    pub fn pin(
        &mut self,
        wire: Option<&Expr>,
        ty: &Type,
        default: Option<&Value>,
        declared: Option<&Pin>,
    ) -> CompileResult<Signal> {
        let Some(wire) = wire else {
            return Ok(default.map_or_else(|| Signal::constant(&Value::default_of(ty)), Signal::constant));
        };
        let signal = self.lower_as(wire, ty)?;
        if declared.is_some_and(|pin| pin.is_divisor) && signal.as_constant().and_then(|v| v.as_f64()) == Some(0.0) {
            return fail(Code::DivisionByZero, wire.span, "this divides by zero");
        }
        Ok(signal)
    }
}
