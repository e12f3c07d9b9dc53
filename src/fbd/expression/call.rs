//! Matching the arguments of a call to pins, and typing a built-in block.

use super::{InferredType, Lowering};
use crate::circuit::Signal;
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Argument, Call, Expr, Ident};
use crate::fbd::{Callee, Definition};
use crate::model::Role;
use crate::primitives::{self, Class, Inputs, Pin, PinType, Primitive, Typing};
use crate::source::{Code, CompileResult, Diagnostic, Span, fail, fail_with_hint};
use crate::value::{Kind, Name, Scalar, Type, Value};

/// A call's arguments, in the order of its block's pins and parameters.
#[derive(Debug)]
pub struct Wiring<'e> {
    pub pins: Vec<Option<&'e Expr>>,
    pub parameters: Vec<Option<&'e Expr>>,
    pub enable: Option<&'e Expr>,
    /// Of the block's name.
    pub span: Span,
}

enum Slot {
    Pin(usize),
    Parameter(usize),
}

/// What a generic type should be, apart from what the wires on its pins say.
#[derive(Clone, Debug)]
pub enum ExpectedType {
    None,
    /// From where the result goes. It counts only if no wire decides.
    Hint(Type),
    /// The source states it.
    Stated(Type),
}

/// The types in one use of a built-in block.
pub struct CallTypes {
    pub typing: Typing,
    pub pins: Vec<Type>,
    /// How sure `T` is.
    pub evidence: InferredType,
}

impl ExpectedType {
    /// For a function whose result goes where `wanted` is wanted.
    pub fn for_output(function: &Primitive, wanted: Option<&Type>) -> Self {
        wanted.filter(|_| function.outputs[0].ty == PinType::T).map_or(Self::None, |ty| Self::Hint(ty.clone()))
    }

    /// Settles a generic type, given what the wires say and which types could serve.
    pub fn settle(&self, wires: InferredType, admits: impl Fn(&Type) -> bool) -> InferredType {
        match (self, wires) {
            (Self::Stated(ty), _) | (Self::Hint(ty), InferredType::Untyped(_) | InferredType::Unknown)
                if admits(ty) =>
            {
                InferredType::Known(ty.clone())
            }
            (_, wires) => wires,
        }
    }
}

impl<'e> Wiring<'e> {
    /// Pins that have to be wired may be missing from it.
    pub fn as_written(primitive: &Primitive, call: &'e Call) -> CompileResult<Self> {
        let fewest = primitive.inputs.len() + usize::from(primitive.more.is_some());
        let mut wiring =
            Self { pins: vec![None; fewest], parameters: Vec::new(), enable: None, span: call.callee.span };
        let most = if primitive.more.is_some() { usize::MAX } else { fewest };
        let names = || (0..fewest + usize::from(primitive.more.is_some())).map(|pin| primitive.pin_name(pin)).collect();
        wiring.fill(call, most, |name| primitive.pin_position(name).map(Slot::Pin), names)?;
        Ok(wiring)
    }

    pub fn of_primitive(primitive: &Primitive, call: &'e Call) -> CompileResult<Self> {
        let wiring = Self::as_written(primitive, call)?;
        let is_missing =
            |pin: &usize| wiring.pins[*pin].is_none() && primitive.pin(*pin).is_some_and(|p| p.default.is_none());
        match (0..wiring.pins.len()).find(is_missing) {
            Some(pin) => fail_with_hint(
                Code::UnwiredPin,
                wiring.span,
                format!("the pin {} of this {} has no wire", primitive.pin_name(pin), primitive.name),
                format!("`fbdsim blocks {}` lists its pins", primitive.name),
            ),
            None => Ok(wiring),
        }
    }

    pub fn of_macro(definition: &Definition, call: &'e Call) -> CompileResult<Self> {
        let block = &definition.block;
        let pins: Vec<&Name> = block.pins(Role::Input).collect();
        let parameters: Vec<&Name> = block.parameters.iter().map(|parameter| &parameter.name().name).collect();
        let slot = |name: &Name| {
            let among = |names: &[&Name]| names.iter().position(|each| *each == name);
            among(&pins).map(Slot::Pin).or_else(|| among(&parameters).map(Slot::Parameter))
        };
        let span = call.callee.span;
        let mut wiring =
            Self { pins: vec![None; pins.len()], parameters: vec![None; parameters.len()], enable: None, span };
        wiring.fill(call, pins.len(), slot, || pins.iter().chain(&parameters).copied().cloned().collect())?;
        Ok(wiring)
    }

    fn fill(
        &mut self,
        call: &'e Call,
        most_pins: usize,
        slot_named: impl Fn(&Name) -> Option<Slot>,
        names: impl Fn() -> Vec<Name>,
    ) -> CompileResult<()> {
        let block = &call.callee.name;
        let unknown = |pin: &Ident| {
            Diagnostic::error(Code::UnknownName, pin.span, format!("{block} has no input called `{}`", pin.name))
                .suggest(pin.name.as_str(), names().iter().map(Name::as_str))
        };
        let mut unnamed = 0..most_pins;
        for Argument { name, value } in &call.arguments {
            let slot = match name {
                Some(name) if name.name.is("EN") && slot_named(&name.name).is_none() => None,
                Some(name) => Some(slot_named(&name.name).ok_or_else(|| unknown(name))?),
                None => match unnamed.next() {
                    Some(pin) => Some(Slot::Pin(pin)),
                    None => {
                        return fail(
                            Code::ExtraArgument,
                            value.span,
                            format!("{block} has no more inputs: it takes {most_pins}"),
                        );
                    }
                },
            };
            let place = match slot {
                None => &mut self.enable,
                Some(Slot::Parameter(position)) => &mut self.parameters[position],
                Some(Slot::Pin(position)) => {
                    self.pins.resize(self.pins.len().max(position + 1), None);
                    &mut self.pins[position]
                }
            };
            if place.replace(value).is_some() {
                let hint = "arguments with no name fill the pins from the first";
                return fail_with_hint(
                    Code::GivenTwice,
                    name.as_ref().map_or(value.span, |name| name.span),
                    "this pin is wired twice",
                    hint,
                );
            }
        }
        Ok(())
    }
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

    pub fn shape(&self, primitive: &Primitive, wiring: &Wiring, expected: &ExpectedType) -> CompileResult<CallTypes> {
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
        let evidence = expected.settle(wires, |ty| primitive.is_generic() && class.admits(ty));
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
        let shape = self.scope.shape(primitive, &wiring, &ExpectedType::for_output(primitive, wanted))?;
        let pins = wiring.pins.iter().enumerate().map(|(position, wire)| {
            self.pin(
                *wire,
                &shape.pins[position],
                primitive.default_of(position, &shape.pins[position]).as_ref(),
                primitive.pin(position),
            )
        });
        let signals = primitive.spread(pins.collect::<CompileResult<_>>()?);
        let inputs = Inputs { signals: &signals, typing: &shape.typing, period: self.scope.period };
        Ok(Signal::new(shape.typing.of(output), (primitive.behaviour)(self.builder, &inputs)))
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
