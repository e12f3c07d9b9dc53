//! The parameters of one use of a macro: given, read off the wires, or left at their defaults.

use crate::circuit::Signal;
use crate::fbd::expression::{ExpectedType, InferredType, Wiring};
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Block, Expr, Extent, Ident, Parameter, Statement, TypeExpr, TypedName};
use crate::fbd::{Definition, Workspace};
use crate::model::{Constant, Definitions, Role};
use crate::primitives::Class;
use crate::source::{Code, CompileError, CompileResult, declared_twice, fail, fail_with_hint};
use crate::value::{Name, Number, Type, Value};

#[derive(Default)]
pub struct Arguments {
    pub locals: Definitions,
    /// One for each parameter; a type stands as its default value.
    pub values: Vec<Value>,
    /// Whether a type parameter had nothing firm to go on.
    pub is_open: bool,
}

impl Arguments {
    /// The default of each parameter, for a block that runs on its own.
    pub fn defaults(workspace: &Workspace, definition: &Definition) -> CompileResult<Self> {
        let block = &definition.block;
        if let Some(parameter) = block.parameters.iter().find(|parameter| !parameter.has_default()) {
            let Ident { name, span } = parameter.name();
            let message = format!("{} cannot run on its own, because `{name}` has no default", block.name.name);
            return fail_with_hint(
                Code::MissingParameter,
                *span,
                message,
                "give it one, or use the block in a diagram",
            );
        }
        let wiring = Wiring {
            pins: Vec::new(),
            parameters: vec![None; block.parameters.len()],
            enable: None,
            span: block.name.span,
        };
        Self::of_call(Scope::of_file(workspace, definition.file), definition, &wiring, &ExpectedType::None)
    }

    /// `expected` is for the first type parameter.
    pub fn of_call(
        caller: Scope,
        definition: &Definition,
        wiring: &Wiring,
        expected: &ExpectedType,
    ) -> CompileResult<Self> {
        let mut arguments = Self::default();
        let mut expected = expected;
        for (parameter, given) in definition.block.parameters.iter().zip(&wiring.parameters) {
            let inside = Scope {
                locals: &arguments.locals,
                budget: caller.budget,
                ..Scope::of_file(caller.workspace, definition.file)
            };
            let call = MacroCall { caller, inside, block: &definition.block, wiring };
            let Ident { name, span } = parameter.name();
            let (value, is_repeated) = match parameter {
                Parameter::Constant(declared) => {
                    let value = call.constant(declared, *given)?;
                    let constant = Constant::Typed(Signal::constant(&value));
                    (value, arguments.locals.constants.insert(name.clone(), constant).is_some())
                }
                Parameter::Type { default, .. } => {
                    let (ty, is_open) = call.type_argument(name, *given, default.as_ref(), expected)?;
                    caller.spend(ty.leaf_count(), wiring.span)?;
                    expected = &ExpectedType::None;
                    arguments.is_open |= is_open;
                    (Value::default_of(&ty), arguments.locals.types.insert(name.clone(), ty).is_some())
                }
            };
            if is_repeated {
                return Err(declared_twice(*span, name).into());
            }
            arguments.values.push(value);
        }
        Ok(arguments)
    }
}

struct MacroCall<'a> {
    caller: Scope<'a>,
    inside: Scope<'a>,
    block: &'a Block,
    wiring: &'a Wiring<'a>,
}

impl MacroCall<'_> {
    fn constant(&self, declared: &TypedName, given: Option<&Expr>) -> CompileResult<Value> {
        let (name, ty) = (&declared.name.name, self.inside.resolve_type(&declared.ty)?);
        if let Some(given) = given {
            return self.caller.constant(given, Some(&ty));
        }
        if let Some((wire, depth)) =
            self.wired_inputs().find_map(|(pin, wire)| Some((wire, depth_sized_by(pin, name)?)))
        {
            let Some(found) = self.caller.inferred_type(wire).into_type() else {
                return self.caller.check_names(wire).and(Err(CompileError::Secondary));
            };
            let count = inner_type(&found, depth).and_then(Type::element).map(|(bounds, _)| bounds.count as i128);
            let bits = count.and_then(|count| ty.as_scalar()?.accept(Number::Integer(count)));
            return match bits {
                Some(bits) => Ok(Value { ty, leaves: vec![bits] }),
                None => fail(
                    Code::TypeMismatch,
                    wire.span,
                    format!("expected an array whose length can be `{name}`, found {found}"),
                ),
            };
        }
        match &declared.default {
            Some(default) => self.default(default, &ty),
            None => fail_with_hint(
                Code::MissingParameter,
                self.wiring.span,
                format!("{} needs its parameter `{name}`", self.block.name.name),
                format!("add `{name}: ...` with a constant of type {ty}"),
            ),
        }
    }

    /// `pin else value` is the constant on that pin or, if it has a wire, the value.
    fn default(&self, default: &Expr, ty: &Type) -> CompileResult<Value> {
        let of_pin =
            default.as_read().and_then(|read| Some((read.fallback.as_ref()?, self.block.statement(&read.root.name)?)));
        let Some((fallback, pin)) = of_pin else { return self.inside.constant(default, Some(ty)) };
        let on_pin = match self.wired_inputs().find(|(each, _)| each.name.name == pin.name.name) {
            Some((_, wire)) => self.caller.constant(wire, Some(ty)).ok(),
            None if self.wiring.pins.is_empty() || pin.is_operable => None,
            None => pin.value.as_ref().and_then(|value| self.inside.constant(value, Some(ty)).ok()),
        };
        on_pin.map_or_else(|| self.inside.constant(fallback, Some(ty)), Ok)
    }

    fn type_argument(
        &self,
        name: &Name,
        given: Option<&Expr>,
        default: Option<&TypeExpr>,
        expected: &ExpectedType,
    ) -> CompileResult<(Type, bool)> {
        if let Some(given) = given {
            let Some(ty) = given.as_name() else {
                return fail(Code::TypeMismatch, given.span, "expected the name of a type");
            };
            return Ok((self.caller.named_type(ty)?, false));
        }
        let inferred = self.wired_inputs().filter_map(|(pin, wire)| {
            let written = pin.ty.as_ref().filter(|ty| ty.name.name == *name)?;
            let depth = pin.repeats.len() + written.dimensions.len();
            Some(self.caller.inferred_type(wire).map(|ty| match inner_type(&ty, depth).unwrap_or(&ty) {
                command if pin.is_command => command.fields().pop().map_or(command.clone(), |value| value.ty),
                other => other.clone(),
            }))
        });
        Ok(match (expected.settle(InferredType::of_all(inferred), |_| true), default) {
            (InferredType::Known(ty), _) => (ty, false),
            (_, Some(default)) => (self.inside.resolve_type(default)?, true),
            (literals, None) => (Class::Any.default_type(literals.into_type()), true),
        })
    }

    fn wired_inputs(&self) -> impl Iterator<Item = (&Statement, &Expr)> {
        let inputs = self.block.statements.iter().filter(|statement| statement.role == Role::Input);
        inputs.zip(&self.wiring.pins).filter_map(|(pin, wire)| Some((pin, (*wire)?)))
    }
}

/// Which dimension of an input has just `parameter` for its length.
fn depth_sized_by(input: &Statement, parameter: &Name) -> Option<usize> {
    let in_type = input.ty.iter().filter(|ty| !ty.name.name.is("string")).flat_map(|ty| &ty.dimensions);
    (input.repeats.iter().map(|repeat| &repeat.extent).chain(in_type)).position(
        |extent| matches!(extent, Extent::Count(count) if count.as_name().is_some_and(|n| n.name == *parameter)),
    )
}

fn inner_type(ty: &Type, depth: usize) -> Option<&Type> {
    (0..depth).try_fold(ty, |ty, _| Some(ty.element()?.1))
}
