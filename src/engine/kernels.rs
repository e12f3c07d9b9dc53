//! A tight loop for each common operation and representation.

use super::loops::{OnFailure, binary, copy, fold, pick, select, try_binary, try_unary, unary};
use super::operands::Operands;
use crate::circuit::{Comparison, Node, Op, Shift};
use crate::value::Repr;

/// Takes the memory below the results, and the results. It ignores quality, and leaves out an operation that fails.
pub type Kernel = fn(&Operands, &[u8], &mut [u8], OnFailure);

/// Evaluates `$body` with `$T` as a Rust type for a representation. Where only its `size` matters few loops are needed.
macro_rules! with {
    (size $repr:expr, $T:ident => $body:expr) => {
        match $repr.bytes() {
            1 => with!($T = u8, $body),
            2 => with!($T = u16, $body),
            4 => with!($T = u32, $body),
            _ => with!($T = u64, $body),
        }
    };
    (integer $repr:expr, $T:ident => $body:expr) => {
        match $repr {
            Repr::I8 => with!($T = i8, $body),
            Repr::I16 => with!($T = i16, $body),
            Repr::I32 => with!($T = i32, $body),
            Repr::I64 => with!($T = i64, $body),
            unsigned => with!(size unsigned, $T => $body),
        }
    };
    (real $repr:expr, $T:ident => $body:expr) => {
        if $repr == Repr::F32 { with!($T = f32, $body) } else { with!($T = f64, $body) }
    };
    (real or $otherwise:ident $repr:expr, $T:ident => $body:expr) => {
        if $repr.is_real() { with!(real $repr, $T => $body) } else { with!($otherwise $repr, $T => $body) }
    };
    ($T:ident = $ty:ty, $body:expr) => {{
        type $T = $ty;
        $body
    }};
}

macro_rules! kernel {
    (fallible $shape:ident $(::<$T:ty>)? ($($operation:expr)?)) => {
        (|operands, below, results, on_failure| {
            $shape$(::<$T>)?(operands, below, bytemuck::cast_slice_mut(results), on_failure $(, $operation)?)
        }) as Kernel
    };
    ($shape:ident $(::<$T:ty>)? ($($operation:expr)?)) => {
        (|operands, below, results, _| {
            $shape$(::<$T>)?(operands, below, bytemuck::cast_slice_mut(results) $(, $operation)?)
        }) as Kernel
    };
}

pub fn for_node(node: Node) -> Option<Kernel> {
    with_lanes(node).or_else(|| without_lanes(node))
}

/// The kernels that also take [`Operands::Lanes`]. None can fail, so what the padding holds does not matter.
#[allow(clippy::unnecessary_cast, reason = "each cast is written once for all types, and some are to the same type")]
pub fn with_lanes(Node { op, repr }: Node) -> Option<Kernel> {
    Some(match op {
        Op::Select => with!(size repr, T => kernel!(select::<T>())),
        Op::MarkGood if repr == Repr::Bool => kernel!(unary(|a: u8| a)),
        Op::Not if repr == Repr::Bool => kernel!(unary(|a: u8| a ^ 1)),
        Op::Not => with!(size repr, T => kernel!(unary(|a: T| !a))),
        Op::And => with!(size repr, T => kernel!(fold(|a: T, b| a & b))),
        Op::Or => with!(size repr, T => kernel!(fold(|a: T, b| a | b))),
        Op::Xor => with!(size repr, T => kernel!(fold(|a: T, b| a ^ b))),
        Op::Add if repr.is_real() => with!(real repr, T => kernel!(fold(|a: T, b| a + b))),
        Op::Sub if repr.is_real() => with!(real repr, T => kernel!(fold(|a: T, b| a - b))),
        Op::Mul if repr.is_real() => with!(real repr, T => kernel!(fold(|a: T, b| a * b))),
        Op::Add => with!(size repr, T => kernel!(fold(T::wrapping_add))),
        Op::Sub => with!(size repr, T => kernel!(fold(T::wrapping_sub))),
        Op::Mul => with!(size repr, T => kernel!(fold(T::wrapping_mul))),
        Op::Min => with!(real or integer repr, T => kernel!(fold(|a: T, b| if b < a { b } else { a }))),
        Op::Max => with!(real or integer repr, T => kernel!(fold(|a: T, b| if b > a { b } else { a }))),
        Op::Compare(comparison, of) => compare(comparison, of),
        Op::Shift(Shift::Left) => with!(size repr, T => kernel!(binary(|a: T, by| a.unbounded_shl(places(by))))),
        Op::Shift(Shift::Right) => with!(size repr, T => kernel!(binary(|a: T, by| a.unbounded_shr(places(by))))),
        Op::Convert(Repr::F32) if repr == Repr::F64 => kernel!(unary(|a: f32| f64::from(a))),
        Op::Convert(from) if from.is_real() => return None,
        Op::Convert(from) if repr == Repr::Bool => with!(size from, T => kernel!(unary(|a: T| u8::from(a != 0)))),
        Op::Convert(from) => with!(integer from, T => with!(real or size repr, R => kernel!(unary(|a: T| a as R)))),
        Op::IsBad(_) => |_, _, results, _| results.fill(0),
        _ => return None,
    })
}

fn compare(comparison: Comparison, of: Repr) -> Kernel {
    match comparison {
        Comparison::Equal => with!(real or size of, T => kernel!(binary(|a: T, b: T| u8::from(a == b)))),
        Comparison::Unequal => with!(real or size of, T => kernel!(binary(|a: T, b: T| u8::from(a != b)))),
        Comparison::Less => with!(real or integer of, T => kernel!(binary(|a: T, b: T| u8::from(a < b)))),
        Comparison::AtMost => with!(real or integer of, T => kernel!(binary(|a: T, b: T| u8::from(a <= b)))),
    }
}

fn without_lanes(Node { op, repr }: Node) -> Option<Kernel> {
    Some(match op {
        Op::Copy => with!(size repr, T => kernel!(copy::<T>())),
        Op::Pick => with!(size repr, T => kernel!(fallible pick::<T>())),
        Op::MarkBad => {
            with!(size repr, T => kernel!(fallible try_binary(|a: T, marks: u8| (marks == 0).then_some(a))))
        }
        Op::Div if repr.is_real() => {
            with!(real repr, T => kernel!(fallible try_binary(|a: T, b: T| (b != 0.0).then(|| a / b))))
        }
        Op::Div => with!(integer repr, T => kernel!(fallible try_binary(T::checked_div))),
        Op::Mod if !repr.is_real() => with!(integer repr, T => kernel!(fallible try_binary(T::checked_rem))),
        Op::Convert(Repr::F64) if repr == Repr::F32 => {
            kernel!(fallible try_unary(|a: f64| Some(a as f32).filter(|narrow| narrow.is_finite())))
        }
        _ => return None,
    })
}

fn places(by: i64) -> u32 {
    by.try_into().unwrap_or(u32::MAX)
}
