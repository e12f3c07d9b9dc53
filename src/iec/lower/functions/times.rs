//! Arithmetic on times and dates, whose operands are not all of one type.

use super::FunctionCall;
use super::conversions::result_of;
use super::naming::on_dates;
use crate::iec::lower::operand::{Operand, constant, conversion};
use crate::iec::problem::{Checked, Problem};
use crate::model::network::Term;
use crate::source::Code;
use crate::value::{Scalar, Temporal, Type};

pub fn is_duration(wire: &Operand) -> bool {
    wire.ty.temporal() == Some(Temporal::Duration)
}

pub fn is_date(wire: &Operand) -> bool {
    wire.ty.temporal().is_some() && !is_duration(wire)
}

impl FunctionCall<'_> {
    /// MUL or DIV. One of the wires is a TIME or an LTIME.
    pub(super) fn scaled_time(&self, name: &str, mut wires: Vec<Operand>) -> Checked<Operand> {
        let first = wires.iter().position(is_duration).unwrap_or(0);
        let (who, real, ty) = (|| self.who.to_owned(), Type::from(Scalar::Lreal), wires[first].ty.clone());
        let time = wires.remove(if name == "MUL" { first } else { 0 }).fitted(&ty, who)?;
        let number = |factor: Operand| match factor.ty.as_scalar().filter(|ty| ty.is_integer()) {
            Some(_) if factor.is_typed() => Ok(factor.converted(Scalar::Lreal)),
            _ => factor.exactly(&real, who),
        };
        let mut factors = wires.into_iter().map(number).collect::<Checked<Vec<_>>>()?;
        let factor = match factors.len() {
            0 | 1 => factors.pop().unwrap_or(constant(Scalar::Lreal, 1)),
            _ => Term::call("MUL", &real, factors),
        };
        if ty == Type::TIME {
            return Ok(result_of(&format!("{name}_TIME"), &Type::BOOL, [time, factor]));
        }
        let nanos = Term::operator(name, &real, [conversion(time, Scalar::Ltime, Scalar::Lreal), factor]);
        Ok(Operand::new(conversion(nanos, Scalar::Lreal, Scalar::Ltime), ty))
    }

    /// ADD or SUB, of two times or dates.
    pub(super) fn date_sum(&self, name: &str, left: Operand, right: Operand) -> Checked<Operand> {
        let sides = if name == "ADD" && is_duration(&left) { [right, left] } else { [left, right] };
        let is_long = sides.iter().any(|side| side.ty.as_scalar().is_some_and(Scalar::counts_nanos));
        let in_common = |side: &Operand| {
            let kind = side.ty.temporal()?;
            Scalar::all().find(|ty| ty.temporal() == Some(kind) && ty.counts_nanos() == is_long)
        };
        let types = in_common(&sides[0]).zip(in_common(&sides[1]));
        let block = types.and_then(|(left, right)| on_dates(&format!("{name}_{}_{}", left.name(), right.name())));
        let Some((block, (left, right))) = block.zip(types) else {
            let message = format!("{} cannot work on {} and {}", self.who, sides[0].nominal(), sides[1].nominal());
            let hint = "add a TIME to a TOD or a DT, or take one date from another of its type; DATE_TO_DT makes a DT";
            return Err(Problem::new(Code::TypeMismatch, message).hint(hint));
        };
        Ok(result_of(block.name.as_str(), &Type::BOOL, [sides[0].converted(left), sides[1].converted(right)]))
    }
}
