//! The shapes of the kernels' loops. `below` is the memory before a batch's results, which holds all its operands.

use bytemuck::{Pod, cast_slice, from_bytes};

use super::Slot;
use super::operands::{LANES, OperandRun, Operands, Patched};

/// Is told the lane of each operation that has no result.
pub type OnFailure<'a> = &'a mut dyn FnMut(usize);

/// Calls `fill` with the first lane and the results of each vector. Mark it `#[inline(always)]`, so that it is
/// compiled into both versions of the loop.
fn vectors<R>(below: &[u8], results: &mut [R], fill: impl Fn(&[u8], usize, &mut [R; LANES])) {
    #[inline(always)]
    fn portable<R>(below: &[u8], results: &mut [R], fill: impl Fn(&[u8], usize, &mut [R; LANES])) {
        for (n, results) in results.as_chunks_mut().0.iter_mut().enumerate() {
            fill(below, n * LANES, results);
        }
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<R>(below: &[u8], results: &mut [R], fill: impl Fn(&[u8], usize, &mut [R; LANES])) {
            portable(below, results, fill);
        }
        // SAFETY: the processor has AVX2, which is all that `wide` needs.
        return unsafe { wide(below, results, fill) };
    }
    portable(below, results, fill);
}

/// Sets the result of each lane `$n` to `$result`, in which each `$operand` is a vector of the run with that name.
macro_rules! each_lane {
    ($below:expr, $all:expr, |$results:ident, $n:ident, $($operand:ident),+| $result:expr) => {
        vectors($below, $all, #[inline(always)] move |below, lane, $results| {
            $(let $operand = lanes(below, $operand, lane);)+
            for $n in 0..LANES {
                $results[$n] = $result;
            }
        })
    };
}

#[inline(always)]
fn lanes<T: Pod>(below: &[u8], run: OperandRun, lane: usize) -> &[T; LANES] {
    let start = run.slot(lane * size_of::<T>());
    from_bytes(&below[start..start + size_of::<[T; LANES]>()])
}

#[inline(always)]
fn at<T: Pod>(below: &[u8], slot: Slot) -> T {
    bytemuck::pod_read_unaligned(&below[slot as usize..slot as usize + size_of::<T>()])
}

fn scattered(operands: &Operands) -> &[Slot] {
    if let Operands::Scattered(slots) = operands { slots } else { unreachable!("this kernel has no such loop") }
}

pub fn copy<T: Pod>(operands: &Operands, below: &[u8], results: &mut [T]) {
    match operands {
        Operands::Same(slot) => results.fill(at(below, *slot)),
        Operands::Patched(patched) => {
            let Patched { lanes, start, patches } = &**patched;
            results[lanes.clone()]
                .copy_from_slice(cast_slice(&below[*start as usize..][..lanes.len() * size_of::<T>()]));
            patches.iter().for_each(|(lane, slot)| results[*lane as usize] = at(below, *slot));
        }
        _ => results.iter_mut().zip(scattered(operands)).for_each(|(result, slot)| *result = at(below, *slot)),
    }
}

pub fn unary<A: Pod, R: Pod>(operands: &Operands, below: &[u8], results: &mut [R], operation: impl Fn(A) -> R) {
    let Operands::Lanes(runs) = operands else {
        return try_unary(operands, below, results, |_| (), |a| Some(operation(a)));
    };
    let a = runs[0];
    each_lane!(below, results, |results, n, a| operation(a[n]));
}

pub fn binary<A: Pod, B: Pod, R: Pod>(
    operands: &Operands,
    below: &[u8],
    results: &mut [R],
    operation: impl Fn(A, B) -> R,
) {
    let Operands::Lanes(runs) = operands else {
        return try_binary(operands, below, results, |_| (), |a, b| Some(operation(a, b)));
    };
    let (a, b) = (runs[0], runs[1]);
    each_lane!(below, results, |results, n, a, b| operation(a[n], b[n]));
}

/// An operation on two or more operands, from the left.
pub fn fold<T: Pod>(operands: &Operands, below: &[u8], results: &mut [T], operation: impl Fn(T, T) -> T + Copy) {
    match operands {
        Operands::Scattered(slots) if slots.len() > 2 * results.len() => {
            for (slots, result) in slots.chunks_exact(slots.len() / results.len()).zip(results) {
                *result = slots[1..].iter().fold(at(below, slots[0]), |all, next| operation(all, at(below, *next)));
            }
        }
        _ => {
            binary(operands, below, results, operation);
            let Operands::Lanes(runs) = operands else { return };
            for next in runs[2..].iter().copied() {
                each_lane!(below, results, |results, n, next| operation(results[n], next[n]));
            }
        }
    }
}

#[inline(always)]
fn choose<T>(condition: u8, no: T, yes: T) -> T {
    std::hint::select_unpredictable(condition != 0, yes, no)
}

pub fn select<T: Pod>(operands: &Operands, below: &[u8], results: &mut [T]) {
    if let Operands::Lanes(runs) = operands {
        let (condition, no, yes) = (runs[0], runs[1], runs[2]);
        each_lane!(below, results, |results, n, condition, no, yes| choose(condition[n], no[n], yes[n]));
    } else {
        for (result, [condition, no, yes]) in results.iter_mut().zip(scattered(operands).as_chunks().0) {
            *result = choose(at(below, *condition), at(below, *no), at(below, *yes));
        }
    }
}

pub fn pick<T: Pod>(operands: &Operands, below: &[u8], results: &mut [T], on_failure: OnFailure) {
    let slots = scattered(operands);
    let chosen = slots.chunks_exact(slots.len() / results.len()).map(|slots| {
        let position = usize::try_from(at::<i64>(below, slots[0])).ok()?;
        Some(at(below, *slots[1..].get(position)?))
    });
    store(results, chosen, on_failure);
}

pub fn try_unary<A: Pod, R>(
    operands: &Operands,
    below: &[u8],
    results: &mut [R],
    on_failure: impl FnMut(usize),
    operation: impl Fn(A) -> Option<R>,
) {
    store(results, scattered(operands).iter().map(|a| operation(at(below, *a))), on_failure);
}

pub fn try_binary<A: Pod, B: Pod, R>(
    operands: &Operands,
    below: &[u8],
    results: &mut [R],
    on_failure: impl FnMut(usize),
    operation: impl Fn(A, B) -> Option<R>,
) {
    let pairs = scattered(operands).as_chunks().0.iter();
    store(results, pairs.map(|[a, b]| operation(at(below, *a), at(below, *b))), on_failure);
}

#[inline(always)]
fn store<R>(results: &mut [R], values: impl Iterator<Item = Option<R>>, mut on_failure: impl FnMut(usize)) {
    for (lane, (result, value)) in results.iter_mut().zip(values).enumerate() {
        match value {
            Some(value) => *result = value,
            None => on_failure(lane),
        }
    }
}
