//! What to tell of a call whose result depends on a dialect that nobody has stated.

use super::conversions::has_unit;
use super::naming::Function;
use super::{ARITHMETIC, Form, FunctionCall};
use crate::iec::lower::operand::{Operand, TypeOrigin};
use crate::value::{Name, Number, Scalar};

impl FunctionCall<'_> {
    /// How OpenPLC 3 runs it, where OpenPLC 4 does otherwise.
    pub fn guess_of_version(&self, function: Function, inputs: &[(Name, Option<Operand>)]) -> Option<String> {
        match function {
            Function::Conversion(from, to) => {
                let from = from.or_else(|| inputs.iter().find_map(|(_, wire)| wire.as_ref()?.ty.as_scalar()))?;
                let time = if from.is_number() { to } else { from };
                has_unit(from, to).then(|| format!("{} counts a {} in seconds", self.who, time.name()))
            }
            Function::BuiltIn(block) if block.name.is("REPLACE") && self.rules.replace_is_limited => {
                Some(format!("{} puts in no more than L characters", self.who))
            }
            _ => None,
        }
    }

    /// What CODESYS does otherwise, apart from the functions that have a variant.
    pub fn guess_of_tool(&self, function: Function, inputs: &[(Name, Option<Operand>)]) -> Option<String> {
        let wires: Vec<_> = inputs.iter().filter(|_| self.rules.is_guess).filter_map(|(_, it)| it.as_ref()).collect();
        let as_in_openplc =
            |what: &str| Some(format!("{what} as in OpenPLC here, and can give another result in CODESYS"));
        let block = match function {
            _ if wires.is_empty() => return None,
            Function::SignedPower => return as_in_openplc("the sign is taken before `**`"),
            Function::ToBcd(Some(Scalar::Int), None) => return as_in_openplc("INT_TO_BCD gives all its digits"),
            Function::BuiltIn(block) => block,
            _ => return None,
        };
        let is_rounded = |wire: &&Operand| match wire.type_origin {
            TypeOrigin::Number(Number::Real(real)) => f64::from(real as f32) != real,
            origin => origin == TypeOrigin::Widened(Scalar::Real),
        };
        let nominal = || self.generic_type(block, &wires).ok()?.as_scalar();
        let is_narrow = |ty: Scalar| ty.is_number() && ty.repr().width() < 32 && self.wanted != Some(&ty.into());
        match self.form {
            _ if block.name.is("REPLACE") => Some(
                "REPLACE puts in the whole string here, as in CODESYS, and no more than L characters in OpenPLC 3"
                    .into(),
            ),
            Form::Operator if wires.iter().any(is_rounded) && nominal() == Some(Scalar::Real) => {
                as_in_openplc("a real literal is an LREAL")
            }
            Form::Call if ARITHMETIC.contains(&block.name.as_str()) && nominal().is_some_and(is_narrow) => {
                as_in_openplc(&format!("{} wraps at the width of its inputs", block.name))
            }
            _ => None,
        }
    }
}
