//! Tight loops for the common operations. Over runs the compiler turns them into vector instructions.

use bytemuck::Pod;

use super::batch::{Batch, Operands};
use super::memory::Slot;
use crate::circuit::{Comparison, Node, Op, Shift};
use crate::value::Repr;

pub type Kernel = fn(&Batch, &mut [u8]);

/// Evaluates `$body` with `$T` as the Rust type of an integer representation, or else gives `$other`.
macro_rules! with_integer {
    ($repr:expr, $T:ident => $body:expr, $other:expr) => {
        match $repr {
            Repr::Bool | Repr::U8 => with_integer!(@ $T = u8, $body),
            Repr::U16 => with_integer!(@ $T = u16, $body),
            Repr::U32 => with_integer!(@ $T = u32, $body),
            Repr::U64 => with_integer!(@ $T = u64, $body),
            Repr::I8 => with_integer!(@ $T = i8, $body),
            Repr::I16 => with_integer!(@ $T = i16, $body),
            Repr::I32 => with_integer!(@ $T = i32, $body),
            Repr::I64 => with_integer!(@ $T = i64, $body),
            Repr::F32 | Repr::F64 => $other,
        }
    };
    (@ $T:ident = $ty:ty, $body:expr) => {{
        type $T = $ty;
        $body
    }};
}

macro_rules! with_real {
    ($repr:expr, $T:ident => $body:expr) => {
        if $repr == Repr::F32 { with_integer!(@ $T = f32, $body) } else { with_integer!(@ $T = f64, $body) }
    };
}

macro_rules! with_any {
    ($repr:expr, $T:ident => $body:expr) => {
        with_integer!($repr, $T => $body, with_real!($repr, $T => $body))
    };
}

macro_rules! kernel {
    ($shape:ident $(::<$T:ty>)? ($($operation:expr)?)) => {
        Some((|batch, memory| $shape$(::<$T>)?(batch, memory $(, $operation)?)) as Kernel)
    };
}

#[allow(clippy::unnecessary_cast, reason = "each cast is written once for all types, and some are to the same type")]
pub fn for_node(Node { op, repr }: Node) -> Option<Kernel> {
    match op {
        Op::Copy => with_any!(repr, T => kernel!(unary(|a: T| a))),
        Op::Select => with_any!(repr, T => kernel!(select::<T>())),
        Op::Not if repr == Repr::Bool => kernel!(unary(|a: u8| a ^ 1)),
        Op::Not => with_integer!(repr, T => kernel!(unary(|a: T| !a)), None),
        Op::And => with_integer!(repr, T => kernel!(fold(|a: T, b| a & b)), None),
        Op::Or => with_integer!(repr, T => kernel!(fold(|a: T, b| a | b)), None),
        Op::Xor => with_integer!(repr, T => kernel!(fold(|a: T, b| a ^ b)), None),
        Op::Add => {
            with_integer!(repr, T => kernel!(fold(T::wrapping_add)), with_real!(repr, T => kernel!(fold(|a: T, b| a + b))))
        }
        Op::Sub => {
            with_integer!(repr, T => kernel!(fold(T::wrapping_sub)), with_real!(repr, T => kernel!(fold(|a: T, b| a - b))))
        }
        Op::Mul => {
            with_integer!(repr, T => kernel!(fold(T::wrapping_mul)), with_real!(repr, T => kernel!(fold(|a: T, b| a * b))))
        }
        Op::Min => with_any!(repr, T => kernel!(fold(|a: T, b| if b < a { b } else { a }))),
        Op::Max => with_any!(repr, T => kernel!(fold(|a: T, b| if b > a { b } else { a }))),
        Op::Compare(comparison, of) => with_any!(of, T => match comparison {
            Comparison::Equal => kernel!(binary(|a: T, b: T| u8::from(a == b))),
            Comparison::Unequal => kernel!(binary(|a: T, b: T| u8::from(a != b))),
            Comparison::Less => kernel!(binary(|a: T, b: T| u8::from(a < b))),
            Comparison::AtMost => kernel!(binary(|a: T, b: T| u8::from(a <= b))),
        }),
        Op::Shift(Shift::Left) => {
            with_integer!(repr, T => kernel!(binary(|a: T, by| a.unbounded_shl(places(by)))), None)
        }
        Op::Shift(Shift::Right) if !repr.is_signed() => {
            with_integer!(repr, T => kernel!(binary(|a: T, by| a.unbounded_shr(places(by)))), None)
        }
        Op::Convert(from) if repr == Repr::Bool => {
            with_integer!(from, T => kernel!(unary(|a: T| u8::from(a != 0))), None)
        }
        Op::Convert(from) => with_integer!(from, T => with_any!(repr, R => kernel!(unary(|a: T| a as R))), None),
        Op::IsBad(of) => with_any!(of, T => kernel!(unary(|_: T| 0_u8))),
        _ => None,
    }
}

fn places(by: i64) -> u32 {
    by.try_into().unwrap_or(u32::MAX)
}

/// The memory below a batch's results, which holds all its operands.
#[derive(Clone, Copy)]
struct Below<'a>(&'a [u8]);

impl<'a> Below<'a> {
    fn all<T: Pod>(self) -> &'a [T] {
        bytemuck::cast_slice(&self.0[..self.0.len() / size_of::<T>() * size_of::<T>()])
    }

    fn run<T: Pod>(self, start: Slot) -> &'a [T] {
        &self.all()[start as usize / size_of::<T>()..]
    }
}

fn at<T: Copy>(values: &[T], slot: Slot) -> T {
    values[slot as usize / size_of::<T>()]
}

fn split<'a, R: Pod>(batch: &Batch, memory: &'a mut [u8]) -> (Below<'a>, &'a mut [R]) {
    let (below, results) = memory.split_at_mut(batch.output as usize);
    (Below(below), bytemuck::cast_slice_mut(&mut results[..batch.count * size_of::<R>()]))
}

fn unary<A: Pod, R: Pod>(batch: &Batch, memory: &mut [u8], operation: impl Fn(A) -> R) {
    let (below, results) = split(batch, memory);
    let values = below.all();
    match &batch.operands {
        Operands::Runs(starts) => results.iter_mut().zip(below.run(starts[0])).for_each(|(r, a)| *r = operation(*a)),
        Operands::Scattered(slots) => results.iter_mut().zip(slots).for_each(|(r, a)| *r = operation(at(values, *a))),
        Operands::Same(slot) => results.fill(operation(at(values, *slot))),
    }
}

fn binary<A: Pod, B: Pod, R: Pod>(batch: &Batch, memory: &mut [u8], operation: impl Fn(A, B) -> R) {
    let (below, results) = split(batch, memory);
    match &batch.operands {
        Operands::Runs(starts) => {
            let pairs = below.run(starts[0]).iter().zip(below.run(starts[1]));
            results.iter_mut().zip(pairs).for_each(|(r, (a, b))| *r = operation(*a, *b));
        }
        Operands::Scattered(slots) => {
            let (lefts, rights) = (below.all(), below.all());
            results
                .iter_mut()
                .zip(slots.as_chunks().0)
                .for_each(|(r, [a, b])| *r = operation(at(lefts, *a), at(rights, *b)));
        }
        Operands::Same(_) => unreachable!("only a copy has one operand for all"),
    }
}

/// An operation on two or more operands, from the left.
fn fold<T: Pod>(batch: &Batch, memory: &mut [u8], operation: impl Fn(T, T) -> T) {
    match &batch.operands {
        Operands::Scattered(slots) if slots.len() > 2 * batch.count => {
            let (below, results) = split(batch, memory);
            let values = below.all();
            for (result, operands) in results.iter_mut().zip(slots.chunks_exact(batch.arity())) {
                *result =
                    operands[1..].iter().fold(at(values, operands[0]), |all, next| operation(all, at(values, *next)));
            }
        }
        Operands::Runs(starts) => {
            binary(batch, memory, &operation);
            let (below, results) = split(batch, memory);
            for start in &starts[2..] {
                results.iter_mut().zip(below.run(*start)).for_each(|(all, next)| *all = operation(*all, *next));
            }
        }
        _ => binary(batch, memory, operation),
    }
}

fn select<T: Pod>(batch: &Batch, memory: &mut [u8]) {
    let (below, results) = split::<T>(batch, memory);
    let choose = |condition: u8, no: T, yes: T| std::hint::select_unpredictable(condition != 0, yes, no);
    match &batch.operands {
        Operands::Runs(starts) => {
            let triples = below.run(starts[0]).iter().zip(below.run(starts[1])).zip(below.run(starts[2]));
            results.iter_mut().zip(triples).for_each(|(r, ((condition, no), yes))| *r = choose(*condition, *no, *yes));
        }
        Operands::Scattered(slots) => {
            let (conditions, values) = (below.all(), below.all());
            for (result, [condition, no, yes]) in results.iter_mut().zip(slots.as_chunks().0) {
                *result = choose(at(conditions, *condition), at(values, *no), at(values, *yes));
            }
        }
        Operands::Same(_) => unreachable!("only a copy has one operand for all"),
    }
}
