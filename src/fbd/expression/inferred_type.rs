//! What is known of a type before an expression is built: what its wires say, and what its place asks for.

use crate::primitives::{PinType, Primitive};
use crate::value::Type;

#[derive(Clone, Debug)]
pub enum InferredType {
    Known(Type),
    /// A bare number, which takes the type of where it goes, or else this one.
    Untyped(Type),
    Unknown,
}

impl InferredType {
    /// The type that several expressions can all be given. If there is none, the mismatch shows when they are built.
    pub fn of_all(inferred: impl IntoIterator<Item = Self>) -> Self {
        inferred.into_iter().fold(Self::Unknown, |all, next| match (all, next) {
            (Self::Known(a), Self::Known(b)) => Self::Known(a.join(&b).unwrap_or(a)),
            (Self::Untyped(a), Self::Untyped(b)) => Self::Untyped(a.join(&b).unwrap_or(b)),
            (known @ Self::Known(_), _) | (_, known @ Self::Known(_)) => known,
            (Self::Unknown, other) | (other, Self::Unknown) => other,
        })
    }

    pub fn into_type(self) -> Option<Type> {
        if let Self::Known(ty) | Self::Untyped(ty) = self { Some(ty) } else { None }
    }

    pub fn map(self, change: impl FnOnce(Type) -> Type) -> Self {
        match self {
            Self::Known(ty) => Self::Known(change(ty)),
            Self::Untyped(ty) => Self::Untyped(change(ty)),
            Self::Unknown => Self::Unknown,
        }
    }
}

/// What a generic type should be, apart from what the wires on its pins say.
#[derive(Clone, Debug)]
pub enum ExpectedType {
    None,
    /// The type of where the result goes. It counts only if no wire decides.
    Hint(Type),
    /// The type that the source states.
    Stated(Type),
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
