//! What each operation computes. The engine's fast kernels are tested against this.

use super::{Comparison, Math, Node, Op, Shift};
use crate::value::{Bits, Number, Repr};

/// The result of an operation or, if it has none, the defined value that stands in for it.
pub type Computed = Result<Bits, Bits>;

/// Operations that have no operands, and those about quality, are the caller's.
pub fn compute(node: Node, count: usize, operand: impl Fn(usize) -> Bits) -> Computed {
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
        Op::Constant(bits) => bits,
        Op::Copy | Op::MarkBad | Op::IsBad(_) | Op::Input { .. } | Op::System(_) | Op::Prev { .. } => operand(0),
    })
}

fn arithmetic(Node { op, repr }: Node, left: Bits, right: Bits) -> Computed {
    match (op, repr.number(left), repr.number(right)) {
        (Op::Min, a, b) => Ok(if b < a { right } else { left }),
        (Op::Max, a, b) => Ok(if b > a { right } else { left }),
        (Op::Div | Op::Mod, _, divisor) if divisor.as_f64() == 0.0 => Err(0),
        (Op::Power, a, b) => finite(repr, a.as_f64().powf(b.as_f64())),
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
            (_, a, b) => a % b,
        })),
    }
}

fn apply(function: Math, x: f64) -> f64 {
    match function {
        Math::Sqrt => x.sqrt(),
        Math::Ln => x.ln(),
        Math::Log => x.log10(),
        Math::Exp => x.exp(),
        Math::Sin => x.sin(),
        Math::Cos => x.cos(),
        Math::Tan => x.tan(),
        Math::Asin => x.asin(),
        Math::Acos => x.acos(),
        Math::Atan => x.atan(),
        Math::Trunc => x.trunc(),
        Math::Floor => x.floor(),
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
