//! Working out an expression's type without building it, perhaps while other types are still unknown.

use super::{ExpectedType, InferredType, Wiring};
use crate::fbd::scope::{Meaning, Scope};
use crate::fbd::syntax::ast::{Call, Expr, ExprKind};
use crate::primitives::PinType;
use crate::source::{Code, CompileError, CompileResult, fail};
use crate::value::{Bounds, Number};

impl Scope<'_> {
    pub fn inferred_type(&self, expr: &Expr) -> InferredType {
        self.try_infer(expr).unwrap_or(InferredType::Unknown)
    }

    /// Says why an expression's type is unknown, if the cause is an error in it.
    pub fn check_names(&self, expr: &Expr) -> CompileResult<()> {
        expr.children().into_iter().try_for_each(|child| self.check_names(child))?;
        match self.try_infer(expr) {
            Err(CompileError::New(error)) => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn try_infer(&self, expr: &Expr) -> CompileResult<InferredType> {
        if let Some(number) = self.untyped(expr)? {
            return Ok(InferredType::Untyped(number.default_type().into()));
        }
        Ok(match &expr.kind {
            ExprKind::Literal(value) => InferredType::Known(value.ty.clone()),
            ExprKind::Variant { ty, .. } => InferredType::Known(self.named_type(ty)?),
            ExprKind::Read(read) => InferredType::Known(self.resolve_path(read)?.ty()),
            ExprKind::Call(call) => self.infer_call(call)?,
            ExprKind::Array(elements) => {
                InferredType::of_all(elements.iter().map(|element| self.inferred_type(element)))
                    .map(|element| element.array(Bounds::from_zero(elements.len())))
            }
            ExprKind::With { whole, .. } => self.inferred_type(whole),
            ExprKind::Number(_) | ExprKind::Struct(_) | ExprKind::Open => InferredType::Unknown,
        })
    }

    fn infer_call(&self, call: &Call) -> CompileResult<InferredType> {
        let primitive = self.function(call)?;
        let types = self.call_types(primitive, &Wiring::of_primitive(primitive, call)?, &ExpectedType::None)?;
        let output = primitive.outputs[0].ty;
        let ty = types.typing.of(output);
        Ok(match (output, types.evidence) {
            (PinType::T | PinType::BitsOfT, evidence) => evidence.map(|_| ty),
            _ => InferredType::Known(ty),
        })
    }

    /// The exact value of arithmetic on numbers that have no type: bare literals, indices and untyped constants.
    pub fn untyped(&self, expr: &Expr) -> CompileResult<Option<Number>> {
        match &expr.kind {
            ExprKind::Number(number) => Ok(Some(*number)),
            ExprKind::Read(read) if read.steps.is_empty() && !read.is_prev && read.fallback.is_none() => {
                Ok(if let Meaning::Number(number) = self.meaning(&read.root)? { Some(number) } else { None })
            }
            ExprKind::Call(call) if call.is_operator => self.untyped_operation(call),
            _ => Ok(None),
        }
    }

    fn untyped_operation(&self, call: &Call) -> CompileResult<Option<Number>> {
        let name = call.callee.name.as_str();
        if !matches!(name, "ADD" | "SUB" | "MUL" | "DIV" | "MOD" | "NEG") {
            return Ok(None);
        }
        let Some(first) = self.untyped(&call.arguments[0].value)? else { return Ok(None) };
        let (left, right) = match call.arguments.get(1).map(|right| self.untyped(&right.value)).transpose()? {
            Some(Some(right)) => (first, right),
            Some(None) => return Ok(None),
            None => (Number::Integer(0), first),
        };
        if matches!(name, "DIV" | "MOD") && right.as_f64() == 0.0 {
            return fail(Code::DivisionByZero, call.callee.span, "this divides by zero");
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
        if result.is_some() {
            Ok(result)
        } else {
            fail(Code::OutOfRange, call.callee.span, "the result is too large for any type")
        }
    }
}
