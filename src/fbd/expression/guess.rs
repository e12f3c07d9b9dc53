//! What can be said of an expression's type before it is built, perhaps while other types are still unknown.

use super::{Preference, Wiring};
use crate::fbd::scope::{Meaning, Scope};
use crate::fbd::syntax::ast::{Call, Expr, ExprKind};
use crate::primitives::PinType;
use crate::source::{Fault, Outcome, fail};
use crate::value::{Bounds, Number, Type};

#[derive(Clone, Debug)]
pub enum Guess {
    Known(Type),
    /// It takes the type of where it goes, or else this one.
    Loose(Type),
    Unknown,
}

impl Guess {
    /// The type that several expressions can all be given. If there is none, the mismatch shows when they are built.
    pub fn of_all(guesses: impl IntoIterator<Item = Self>) -> Self {
        guesses.into_iter().fold(Self::Unknown, |all, next| match (all, next) {
            (Self::Known(a), Self::Known(b)) => Self::Known(a.join(&b).unwrap_or(a)),
            (Self::Loose(a), Self::Loose(b)) => Self::Loose(a.join(&b).unwrap_or(b)),
            (known @ Self::Known(_), _) | (_, known @ Self::Known(_)) => known,
            (Self::Unknown, other) | (other, Self::Unknown) => other,
        })
    }

    pub fn into_type(self) -> Option<Type> {
        if let Self::Known(ty) | Self::Loose(ty) = self { Some(ty) } else { None }
    }

    pub fn map(self, change: impl FnOnce(Type) -> Type) -> Self {
        match self {
            Self::Known(ty) => Self::Known(change(ty)),
            Self::Loose(ty) => Self::Loose(change(ty)),
            Self::Unknown => Self::Unknown,
        }
    }
}

impl Scope<'_> {
    pub fn guess(&self, expr: &Expr) -> Guess {
        self.try_guess(expr).unwrap_or(Guess::Unknown)
    }

    /// Says why an expression's type is unknown, if the cause is an error in it.
    pub fn check_names(&self, expr: &Expr) -> Outcome<()> {
        expr.children().into_iter().try_for_each(|child| self.check_names(child))?;
        match self.try_guess(expr) {
            Err(Fault::New(error)) => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn try_guess(&self, expr: &Expr) -> Outcome<Guess> {
        if let Some(number) = self.loose(expr)? {
            return Ok(Guess::Loose(number.default_type().into()));
        }
        Ok(match &expr.kind {
            ExprKind::Literal(value) => Guess::Known(value.ty.clone()),
            ExprKind::Variant { ty, .. } => Guess::Known(self.named_type(ty)?),
            ExprKind::Read(read) => Guess::Known(self.route(read)?.ty()),
            ExprKind::Call(call) => self.guess_call(call)?,
            ExprKind::Array(elements) => Guess::of_all(elements.iter().map(|element| self.guess(element)))
                .map(|element| element.array(Bounds::from_zero(elements.len()))),
            ExprKind::With { whole, .. } => self.guess(whole),
            ExprKind::Number(_) | ExprKind::Struct(_) | ExprKind::Open => Guess::Unknown,
        })
    }

    fn guess_call(&self, call: &Call) -> Outcome<Guess> {
        let primitive = self.function(call)?;
        let shape = self.shape(primitive, &Wiring::of_primitive(primitive, call)?, &Preference::None)?;
        let output = primitive.outputs[0].ty;
        let ty = shape.typing.of(output);
        Ok(match (output, shape.evidence) {
            (PinType::T | PinType::BitsOfT, evidence) => evidence.map(|_| ty),
            _ => Guess::Known(ty),
        })
    }

    /// The exact value of arithmetic on numbers that have no type: bare literals, indices and untyped constants.
    pub fn loose(&self, expr: &Expr) -> Outcome<Option<Number>> {
        match &expr.kind {
            ExprKind::Number(number) => Ok(Some(*number)),
            ExprKind::Read(read) if read.steps.is_empty() && !read.is_prev && read.fallback.is_none() => {
                Ok(if let Meaning::Number(number) = self.meaning(&read.root)? { Some(number) } else { None })
            }
            ExprKind::Call(call) if call.is_operator => self.loose_operation(call),
            _ => Ok(None),
        }
    }

    fn loose_operation(&self, call: &Call) -> Outcome<Option<Number>> {
        let name = call.callee.name.as_str();
        if !matches!(name, "ADD" | "SUB" | "MUL" | "DIV" | "MOD" | "NEG") {
            return Ok(None);
        }
        let Some(first) = self.loose(&call.arguments[0].value)? else { return Ok(None) };
        let (left, right) = match call.arguments.get(1).map(|right| self.loose(&right.value)).transpose()? {
            Some(Some(right)) => (first, right),
            Some(None) => return Ok(None),
            None => (Number::Integer(0), first),
        };
        if matches!(name, "DIV" | "MOD") && right.as_f64() == 0.0 {
            return fail(call.callee.span, "this divides by zero");
        }
        let result = match (left, right) {
            (Number::Integer(a), Number::Integer(b)) => match name {
                "ADD" => a.checked_add(b),
                "MUL" => a.checked_mul(b),
                "DIV" => a.checked_div(b),
                "MOD" => a.checked_rem(b),
                _ => a.checked_sub(b),
            }
            .map(Number::Integer),
            (a, b) => Some(Number::Real(match (name, a.as_f64(), b.as_f64()) {
                ("ADD", a, b) => a + b,
                ("MUL", a, b) => a * b,
                ("DIV", a, b) => a / b,
                ("MOD", a, b) => a % b,
                (_, a, b) => a - b,
            })),
        };
        if result.is_some() { Ok(result) } else { fail(call.callee.span, "the result is too large for any type") }
    }
}
