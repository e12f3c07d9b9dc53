//! Named constants and types.

use crate::circuit::Signal;
use crate::value::{Kind, Name, NameMap, Number, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub constants: NameMap<Constant>,
    pub types: NameMap<Type>,
}

#[derive(Clone, Debug)]
pub enum Constant {
    /// Like a literal, it takes the type of where it goes.
    Untyped(Number),
    Typed(Signal),
}

/// The value of an enumeration that has this name.
pub fn variant_of(ty: &Type, name: &Name) -> Option<Value> {
    let Kind::Enum(enumeration) = ty.kind() else { return None };
    let position = enumeration.variants.iter().position(|variant| variant == name)?;
    Some(Value { ty: ty.clone(), leaves: vec![position as u64] })
}
