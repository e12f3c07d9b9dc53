//! What each operation computes. The engine's fast kernels are tested against this.

use super::{Comparison, Math, Node, Op, Shift};
use crate::value::{Bits, Number, Repr};

/// The result of an operation or, if it has none, the defined value that stands in for it.
pub type Computed = Result<Bits, Bits>;

/// Operations that have no operands, and those about quality or loops, are the caller's.
pub fn compute(node: Node, count: usize, operand: impl Fn(usize) -> Bits) -> Computed {
    result(node, count, operand).map(|bits| with_standard_nan(node.repr, bits))
}

/// Gives every NaN the same bits. Its sign and payload are otherwise up to the processor, and would show wherever
/// samples are compared or sent out.
#[inline]
pub fn with_standard_nan(repr: Repr, bits: Bits) -> Bits {
    match repr {
        Repr::F32 if f32::from_bits(bits as u32).is_nan() => 0x7fc0_0000,
        Repr::F64 if f64::from_bits(bits).is_nan() => 0x7ff8_0000_0000_0000,
        _ => bits,
    }
}

fn result(node: Node, count: usize, operand: impl Fn(usize) -> Bits) -> Computed {
    let repr = node.repr;
    Ok(match node.op {
        Op::Select | Op::Gate => operand(1 + operand(0) as usize),
        Op::Pick if operand(0) < count as u64 - 1 => operand(1 + operand(0) as usize),
        Op::Pick => return Err(0),
        Op::Not => repr.wrap((!operand(0)).into()),
        Op::And => (1..count).fold(operand(0), |all, n| all & operand(n)),
        Op::Or => (1..count).fold(operand(0), |any, n| any | operand(n)),
        Op::Xor => (1..count).fold(operand(0), |odd, n| odd ^ operand(n)),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Min | Op::Max | Op::Power => {
            return (1..count).try_fold(operand(0), |left, n| arithmetic(node, left, operand(n)));
        }
        Op::Neg | Op::Abs => match repr.number(operand(0)) {
            Number::Integer(n) => repr.wrap(if node.op == Op::Neg { -n } else { n.abs() }),
            Number::Real(x) => repr.real_bits(if node.op == Op::Neg { -x } else { x.abs() }),
        },
        Op::Math(function) => return finite(repr, apply(function, repr.number(operand(0)).as_f64())),
        Op::Compare(comparison, of) => compare(comparison, of.number(operand(0)), of.number(operand(1))).into(),
        Op::Shift(direction) => shift(direction, repr, operand(0), operand(1) as i64),
        Op::Convert(from) => return convert(from.number(operand(0)), repr),
        Op::Text(op) => return op.compute(repr, count, operand),
        Op::Constant(bits) => bits,
        Op::Copy | Op::MarkBad | Op::MarkGood | Op::IsBad(_) => operand(0),
        Op::Input { .. } | Op::System(_) | Op::Prev { .. } | Op::Loop { .. } | Op::Carried { .. } => operand(0),
    })
}

fn arithmetic(Node { op, repr }: Node, left: Bits, right: Bits) -> Computed {
    match (op, repr.number(left), repr.number(right)) {
        (Op::Min, a, b) => Ok(if b < a { right } else { left }),
        (Op::Max, a, b) => Ok(if b > a { right } else { left }),
        (Op::Div | Op::Mod, _, divisor) if divisor.as_f64() == 0.0 => Err(0),
        (Op::Power, a, b) => finite(repr, libm::pow(a.as_f64(), b.as_f64())),
        (_, Number::Integer(a), Number::Integer(b)) => Ok(repr.wrap(match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a.wrapping_mul(b),
            Op::Div => a / b,
            _ => a % b,
        })),
        // An LREAL has over twice the digits of a REAL, so rounding twice gives the REAL result exactly.
        (_, a, b) => Ok(repr.real_bits(match (op, a.as_f64(), b.as_f64()) {
            (Op::Add, a, b) => a + b,
            (Op::Sub, a, b) => a - b,
            (Op::Mul, a, b) => a * b,
            (Op::Div, a, b) => a / b,
            (_, a, b) => libm::fmod(a, b),
        })),
    }
}

/// Not by the system's maths library, whose last digit differs from one machine to another.
fn apply(function: Math, x: f64) -> f64 {
    match function {
        Math::Sqrt => libm::sqrt(x),
        Math::Ln => libm::log(x),
        Math::Log => libm::log10(x),
        Math::Exp => libm::exp(x),
        Math::Sin => libm::sin(x),
        Math::Cos => libm::cos(x),
        Math::Tan => libm::tan(x),
        Math::Asin => libm::asin(x),
        Math::Acos => libm::acos(x),
        Math::Atan => libm::atan(x),
        Math::Trunc => libm::trunc(x),
        Math::Floor => libm::floor(x),
    }
}

fn finite(repr: Repr, real: f64) -> Computed {
    let bits = repr.real_bits(real);
    if repr.number(bits).as_f64().is_finite() { Ok(bits) } else { Err(0) }
}

fn compare(comparison: Comparison, a: Number, b: Number) -> bool {
    match comparison {
        Comparison::Equal => a == b,
        Comparison::Unequal => a != b,
        Comparison::Less => a < b,
        Comparison::AtMost => a <= b,
    }
}

fn shift(direction: Shift, repr: Repr, bits: Bits, by: i64) -> Bits {
    let width = i64::from(repr.width());
    let bits = u128::from(bits) & ((1 << width) - 1);
    let turn = by.rem_euclid(width);
    repr.wrap(match direction {
        Shift::Left | Shift::Right if !(0..width).contains(&by) => 0,
        Shift::Left => bits << by,
        Shift::Right => bits >> by,
        Shift::RotateLeft => bits << turn | bits >> (width - turn),
        Shift::RotateRight => bits >> turn | bits << (width - turn),
    } as i128)
}

fn convert(number: Number, to: Repr) -> Computed {
    match number {
        _ if to == Repr::Bool => Ok((number.as_f64() != 0.0).into()),
        Number::Integer(n) if to == Repr::F32 => Ok((n as f32).to_bits().into()),
        Number::Integer(n) if to == Repr::F64 => Ok((n as f64).to_bits()),
        Number::Integer(n) => Ok(to.wrap(n)),
        Number::Real(x) if to == Repr::F32 && x.is_finite() => finite(to, x),
        Number::Real(x) if to.is_real() => Ok(to.real_bits(x)),
        Number::Real(x) if x.is_nan() => Err(0),
        Number::Real(x) => {
            let (rounded, range) = (x.round_ties_even() as i128, to.range());
            let nearest = to.wrap(rounded.clamp(*range.start(), *range.end()));
            if range.contains(&rounded) { Ok(nearest) } else { Err(nearest) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lreal(op: Op, operands: &[f64]) -> Computed {
        compute(Node { op, repr: Repr::F64 }, operands.len(), |n| operands[n].to_bits())
    }

    /// Recordings rest on these, so a new version of `libm` that changes one changes how they replay.
    #[test]
    fn maths_functions_give_the_same_bits_on_every_machine() {
        let cases = [
            (Math::Sqrt, 2.0, 0x3ff6_a09e_667f_3bcd),
            (Math::Ln, 10.0, 0x4002_6bb1_bbb5_5516),
            (Math::Log, 2.0, 0x3fd3_4413_509f_79ff),
            (Math::Exp, 1.0, 0x4005_bf0a_8b14_576a),
            (Math::Sin, 1.0, 0x3fea_ed54_8f09_0cee),
            (Math::Sin, 1e22, 0xbfeb_453a_b76b_f397),
            (Math::Cos, 1.0, 0x3fe1_4a28_0fb5_068c),
            (Math::Tan, 1.0, 0x3ff8_eb24_5cbe_e3a6),
            (Math::Asin, 0.5, 0x3fe0_c152_382d_7366),
            (Math::Acos, 0.5, 0x3ff0_c152_382d_7366),
            (Math::Atan, 2.0, 0x3ff1_b6e1_92eb_be44),
        ];
        assert_eq!(cases.map(|(function, x, _)| lreal(Op::Math(function), &[x])), cases.map(|(.., bits)| Ok(bits)));
        assert_eq!(lreal(Op::Power, &[2.5, 3.7]), Ok(0x403d_ac93_f32d_18dd));
        assert_eq!(lreal(Op::Mod, &[-1e10, 0.3]), Ok(0xbfb9_999f_cf0e_a444));
    }

    #[test]
    fn there_is_only_one_nan() {
        let odd = f64::from_bits(0xfff8_0000_0000_1234);
        for nan in [lreal(Op::Sub, &[f64::INFINITY; 2]), lreal(Op::Neg, &[f64::NAN]), lreal(Op::Add, &[1.0, odd])] {
            assert_eq!(nan, Ok(0x7ff8_0000_0000_0000));
        }
        assert_eq!(
            compute(Node { op: Op::Convert(Repr::F64), repr: Repr::F32 }, 1, |_| odd.to_bits()),
            Ok(0x7fc0_0000)
        );
    }
}
