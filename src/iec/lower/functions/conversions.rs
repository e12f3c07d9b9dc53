//! The functions that convert one value, and those that measure its type.

use super::FunctionCall;
use super::naming::Measure;
use crate::iec::lower::operand::{Operand, constant, conversion, select};
use crate::iec::overlap::least_bytes;
use crate::iec::problem::{Checked, Problem};
use crate::model::network::{Application, Term};
use crate::primitives::Class;
use crate::source::Code;
use crate::value::{Kind, Number, Scalar, Type, Value};

/// What a built-in block gives.
pub fn result_of(name: &str, t: &Type, arguments: impl Into<Vec<Term>>) -> Operand {
    let application = Application::new(name, t, arguments);
    let ty = application.result_type();
    Operand::new(Term::Apply(Box::new(application)), ty)
}

/// Whether a conversion is between a number and a type whose unit the tools disagree on.
pub fn has_unit(from: Scalar, to: Scalar) -> bool {
    [(from, to), (to, from)].iter().any(|(time, other)| matches!(time, Scalar::Time | Scalar::Tod) && other.is_number())
}

impl FunctionCall<'_> {
    /// The value in the type that the function's name states, or else in its own.
    fn source(&self, value: Operand, stated: Option<Scalar>) -> Checked<(Term, Scalar)> {
        let from = stated.or(value.nominal().as_scalar()).unwrap_or(Scalar::Dint);
        Ok((value.fitted(&from.into(), || self.who.to_owned())?, from))
    }

    pub(super) fn converted(&self, value: Operand, from: Option<Scalar>, to: Scalar) -> Checked<Operand> {
        if from.is_none() && Class::Text.admits(&value.ty) {
            return Ok(result_of(&format!("STRING_TO_{}", to.name()), &value.ty, [value.term]));
        }
        let from = from.or(value.ty.as_scalar());
        let (value, from) = self.source(value, from)?;
        let term = match self.rules.counts_seconds && has_unit(from, to) {
            true if to.is_number() => {
                let wide = if to.is_real() { Scalar::Lreal } else { Scalar::Lint };
                let millis = conversion(value, from, wide);
                conversion(Term::operator("DIV", &wide.into(), [millis, constant(wide, 1000)]), wide, to)
            }
            true => {
                let second = Term::Literal(Value::scalar(Scalar::Time, 1_000_000));
                let time = Term::call("MUL_TIME", &Type::BOOL, [second, conversion(value, from, Scalar::Lreal)]);
                conversion(time, Scalar::Time, to)
            }
            false if from == to => Term::call("MOVE", &to.into(), [value]),
            false => conversion(value, from, to),
        };
        Ok(Operand::new(term, to.into()))
    }

    pub(super) fn as_string(&self, value: Operand, from: Option<Scalar>) -> Checked<Operand> {
        match (from, value.ty.kind()) {
            (None, Kind::String(_)) => Ok(result_of("MOVE", &value.ty, [value.term])),
            // CODESYS gives the name or the number, according to a pragma.
            (None, Kind::Enum(_)) => {
                Err(Problem::unsupported("TO_STRING of an enumeration").hint("DINT_TO_STRING gives its number"))
            }
            _ => {
                let (value, from) = self.source(value, from)?;
                Ok(result_of(&format!("{}_TO_STRING", from.name()), &Type::BOOL, [value]))
            }
        }
    }

    pub(super) fn truncated(&self, value: Operand, to: Scalar) -> Checked<Operand> {
        let real = Type::of(Scalar::Lreal);
        let whole = result_of("TRUNC_LINT", &real, [value.narrowed().exactly(&real, || self.who.to_owned())?]);
        Ok(Operand::new(whole.converted(to), to.into()))
    }

    pub(super) fn decoded(&self, value: Operand, from: Option<Scalar>, to: Scalar) -> Checked<Operand> {
        let own = super::suited(&value.nominal(), Class::Logical).as_scalar().filter(|ty| ty.is_bit_string());
        let (digits, from) = self.source(value, from.or(own).or(Some(Scalar::Lword)))?;
        Ok(result_of(&format!("BCD_TO_{}", to.name()), &Type::BOOL, [conversion(digits, from, Scalar::Lword)]))
    }

    pub(super) fn encoded(&self, value: Operand, from: Option<Scalar>, to: Option<Scalar>) -> Checked<Operand> {
        let is_one_byte = self.rules.has_bcd_of_util && (from, to) == (Some(Scalar::Int), None);
        let (value, from) = self.source(value, from)?;
        let (long, byte) = (Type::of(Scalar::Ulint), Type::of(Scalar::Byte));
        let number = Operand::new(value, from.into()).exactly(&long, || self.who.to_owned())?;
        if is_one_byte {
            let is_large = Term::operator("GT", &long, [number.clone(), constant(Scalar::Ulint, 99)]);
            let digits = Term::call("TO_BCD_BYTE", &Type::BOOL, [number]);
            return Ok(Operand::new(select(is_large, &byte, digits, constant(Scalar::Byte, 255)), byte));
        }
        let to = to.unwrap_or(if from.is_bit_string() { from } else { Scalar::Lword });
        Ok(result_of(&format!("TO_BCD_{}", to.name()), &Type::BOOL, [number]))
    }

    /// A bound is that of the dimension `second`, counted from 1.
    pub(super) fn measured(&self, measure: Measure, value: &Operand, second: Option<&Operand>) -> Checked<Operand> {
        let number = if measure == Measure::Size {
            if !matches!(value.ty.innermost().kind(), Kind::Scalar(_) | Kind::String(_)) {
                let what = "SIZEOF of a structure or an enumeration, which depends on the device and on pragmas";
                return Err(Problem::unsupported(what));
            }
            least_bytes(&value.nominal()).into()
        } else {
            let mut dimensions = std::iter::successors(value.ty.element(), |(_, inner)| inner.element()).zip(1..);
            let wanted = second.and_then(|it| it.term.as_literal()?.as_f64());
            let ((bounds, _), _) =
                dimensions.find(|(_, number)| wanted == Some(f64::from(*number))).ok_or_else(|| {
                    let message = format!("{} needs an array and the number of one of its dimensions", self.who);
                    Problem::new(Code::TypeMismatch, message)
                })?;
            if measure == Measure::LowerBound { bounds.first } else { bounds.last() }.into()
        };
        Ok(Operand::number(Number::Integer(number)))
    }
}
