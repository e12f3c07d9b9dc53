//! Compiling a macro with made-up values for the parameters that have no default.

use std::sync::Arc;

use super::Expander;
use super::parameters::Arguments;
use crate::circuit::Signal;
use crate::fbd::Definition;
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::Parameter;
use crate::model::{Constant, Unit};
use crate::source::{CompileResult, declared_twice};
use crate::value::{Duration, Kind, Number, Scalar, Type, Value};

pub struct StandIn {
    /// The type that every type parameter is given.
    pub ty: Type,
    /// The number for the first parameter, and what is added to it for each next one.
    pub first: i128,
    pub step: i128,
}

impl Expander<'_> {
    pub fn on_trial(&mut self, definition: &Definition, stand_in: &StandIn) -> CompileResult<Arc<Unit>> {
        let mut arguments = Arguments::default();
        for (position, parameter) in (0..).zip(&definition.block.parameters) {
            let outer = Scope { budget: Some(&self.budget), ..Scope::of_file(self.workspace, definition.file) };
            let (scope, name) = (Scope { locals: &arguments.locals, ..outer }, parameter.name());
            let (value, is_repeated) = match parameter {
                Parameter::Constant(declared) => {
                    let ty = scope.resolve_type(&declared.ty)?;
                    let value = match &declared.default {
                        Some(default) => scope.constant(default, Some(&ty))?,
                        None => value_near(stand_in.first + position * stand_in.step, &ty),
                    };
                    let constant = Constant::Typed(Signal::constant(&value));
                    (value, arguments.locals.constants.insert(name.name.clone(), constant).is_some())
                }
                Parameter::Type { default, .. } => {
                    let ty = default.as_ref().map_or_else(|| Ok(stand_in.ty.clone()), |ty| scope.resolve_type(ty))?;
                    (Value::default_of(&ty), arguments.locals.types.insert(name.name.clone(), ty).is_some())
                }
            };
            if is_repeated {
                return Err(declared_twice(name.span, &name.name).into());
            }
            arguments.values.push(value);
        }
        self.top_with(definition, arguments, None)
    }
}

/// Each part of it is `number`, or as near to that as its type allows.
fn value_near(number: i128, ty: &Type) -> Value {
    let mut value = Value::default_of(ty);
    for part in ty.atoms() {
        let bits = match part.ty.kind() {
            Kind::Enum(enumeration) => Some(number.rem_euclid(enumeration.variants.len() as i128) as u64),
            Kind::Scalar(Scalar::Bool) => Some(number.rem_euclid(2) as u64),
            Kind::Scalar(Scalar::Time) => Some(Duration::from_millis(number as i64 * 1000).bits()),
            Kind::Scalar(scalar) if scalar.is_real() => scalar.accept(Number::Integer(number)),
            Kind::Scalar(scalar) => scalar.accept(Number::Integer(number.min(*scalar.repr().range().end()))),
            _ => None,
        };
        if let Some(bits) = bits {
            value.leaves[part.first_leaf] = bits;
        }
    }
    value
}
