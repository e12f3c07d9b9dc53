//! Each operation's circuit against the rule that the engine is held to.

use super::operations::{Operations, Symbol, stored_form};
use crate::circuit::{Comparison, Math, Node, Op, Sample, Shift, step, with_standard_nan};
use crate::prove::logic::{Lit, words};
use crate::value::{Bits, Repr, Repr::*};

const INTEGERS: [Repr; 8] = [I8, I16, I32, I64, U8, U16, U32, U64];
const ALL: [Repr; 11] = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64];

fn edges(repr: Repr) -> Vec<Bits> {
    if repr.is_real() {
        let sizes = [0.0, 1e-45, 5e-324, 0.5, 1.0, 1.5, 127.5, 3e38, 1e300, f64::INFINITY, f64::NAN];
        return sizes.iter().flat_map(|size| [*size, -size]).map(|real| repr.real_bits(real)).collect();
    }
    let (low, high) = (*repr.range().start(), *repr.range().end());
    [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 100, -1, -2, -7, low, low + 1, high - 1, high, high / 2]
        .map(|it| repr.wrap(it))
        .to_vec()
}

/// Calls `check` with the engine's result and the circuit's, for all pairs of edge values and then for random ones.
fn compare(node: Node, count: usize, check: impl Fn(Sample, Sample, bool) -> bool) {
    let mut operations = Operations::default();
    let reprs: Vec<_> = (0..count).map(|position| node.operand_repr(position)).collect();
    let symbol =
        |repr: &Repr| Symbol { bits: operations.aig.inputs(repr.width() as usize), is_bad: operations.aig.input() };
    let operands: Vec<_> = reprs.iter().map(symbol).collect();
    let result = operations.apply(node, &operands.iter().collect::<Vec<_>>());

    let (edges, mut dice): (Vec<_>, _) = (reprs.iter().map(|repr| edges(*repr)).collect(), fastrand::Rng::with_seed(7));
    let pairs = edges.iter().take(2).map(Vec::len).product::<usize>();
    let mut case = |case: usize| -> Vec<Sample> {
        let sample = |position: usize| {
            let bits = match position {
                _ if case >= pairs && dice.bool() => {
                    stored_form(reprs[position], dice.u64(..) >> (64 - reprs[position].width()))
                }
                0 => edges[0][case % edges[0].len()],
                1 => edges[1][case / edges[0].len() % edges[1].len()],
                _ => dice.choice(&edges[position]).copied().unwrap(),
            };
            Sample { bits, is_bad: case >= pairs && dice.u8(..3) == 0 }
        };
        (0..count).map(sample).collect()
    };
    for batch in (0..pairs + 256).map(&mut case).collect::<Vec<_>>().chunks(64) {
        let mut inputs = vec![0; operations.aig.gates().len()];
        for (lane, samples) in batch.iter().enumerate() {
            for (operand, sample) in operands.iter().zip(samples) {
                operand
                    .bits
                    .iter()
                    .enumerate()
                    .for_each(|(bit, lit)| inputs[lit.gate()] |= (sample.bits >> bit & 1) << lane);
                inputs[operand.is_bad.gate()] |= u64::from(sample.is_bad) << lane;
            }
        }
        let values = operations.aig.simulate(None, |gate| inputs[gate]);
        for (lane, samples) in batch.iter().enumerate() {
            let bit = |lit: &Lit| lit.value_in(&values) >> lane & 1;
            let bits = stored_form(node.repr, result.bits.iter().rev().fold(0, |bits, lit| bits << 1 | bit(lit)));
            let standard = |it: Sample| Sample { bits: with_standard_nan(node.repr, it.bits), ..it };
            let (expected, actual) = (
                standard(step(node, count, |n| samples[n])),
                standard(Sample { bits, is_bad: bit(&result.is_bad) == 1 }),
            );
            assert!(
                check(expected, actual, operations.has_open_results()),
                "{node:?} of {samples:?}: {actual:?}, not {expected:?}"
            );
        }
    }
}

fn is_exact(op: Op, repr: Repr, count: usize) {
    compare(Node { op, repr }, count, |expected, actual, is_open| expected == actual && !is_open);
}

#[test]
fn arithmetic_and_logic_on_integers_are_exact() {
    for repr in INTEGERS {
        for op in [Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod] {
            (2..=3).for_each(|count| is_exact(op, repr, count));
        }
        [Op::Not, Op::Neg, Op::Abs].into_iter().for_each(|op| is_exact(op, repr, 1));
    }
    for repr in INTEGERS.into_iter().chain([Bool]) {
        for direction in [Shift::Left, Shift::Right, Shift::RotateLeft, Shift::RotateRight] {
            is_exact(Op::Shift(direction), repr, 2);
        }
        INTEGERS.into_iter().chain([Bool]).for_each(|from| is_exact(Op::Convert(from), repr, 1));
    }
    for op in [Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub, Op::Mul] {
        (1..=4).for_each(|count| is_exact(op, Bool, count));
    }
    is_exact(Op::Not, Bool, 1);
}

#[test]
fn comparisons_choices_and_quality_are_exact_for_every_type() {
    for repr in ALL {
        for comparison in [Comparison::Equal, Comparison::Unequal, Comparison::Less, Comparison::AtMost] {
            is_exact(Op::Compare(comparison, repr), Bool, 2);
        }
        let others = [
            (Op::Min, 3),
            (Op::Max, 3),
            (Op::Select, 3),
            (Op::Gate, 3),
            (Op::MarkBad, 2),
            (Op::MarkGood, 1),
            (Op::Copy, 1),
        ];
        others
            .into_iter()
            .chain([2, 4, 5, 9].map(|count| (Op::Pick, count)))
            .for_each(|(op, count)| is_exact(op, repr, count));
        is_exact(Op::IsBad(repr), Bool, 1);
        is_exact(Op::Convert(repr), Bool, 1);
    }
    for repr in [F32, F64] {
        [Op::Neg, Op::Abs].into_iter().for_each(|op| is_exact(op, repr, 1));
        is_exact(Op::Convert(Bool), repr, 1);
    }
}

/// The open bits read 0 here. Quality has to be right wherever the circuit does not leave that open too.
#[test]
fn arithmetic_on_reals_is_left_open_and_keeps_its_quality() {
    for repr in [F32, F64] {
        let binary = [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod].map(|op| (op, 2));
        let widened = INTEGERS.into_iter().chain((repr == F64).then_some(F32)).map(|from| (Op::Convert(from), 1));
        for (op, count) in binary.into_iter().chain(widened) {
            compare(Node { op, repr }, count, |expected, actual, is_open| is_open && expected.is_bad == actual.is_bad);
        }
        let may_fail = [
            (Op::Math(Math::Sqrt), repr, 1),
            (Op::Power, repr, 2),
            (Op::Convert(repr), I16, 1),
            (Op::Convert(F64), F32, 1),
        ];
        for (op, repr, count) in may_fail {
            compare(Node { op, repr }, count, |expected, actual, is_open| {
                is_open && (expected.is_bad || !actual.is_bad)
            });
        }
    }
}

#[test]
fn a_division_by_a_constant_is_exact_though_its_remainder_is_narrow() {
    for (op, divisor) in
        [Op::Div, Op::Mod].into_iter().flat_map(|op| [1, 2, 6, -7, 127, -128].map(|it| (op, I8.wrap(it))))
    {
        let (node, mut operations) = (Node { op, repr: I8 }, Operations::default());
        let dividend = Symbol::good(operations.aig.inputs(8));
        let result = operations.apply(node, &[&dividend, &Symbol::constant(I8, divisor)]);
        for bits in 0..256 {
            let values = operations.aig.simulate(None, |gate| bits >> (gate - 1) & 1);
            let expected = step(node, 2, |n| Sample::good([stored_form(I8, bits), divisor][n]));
            assert_eq!(
                stored_form(I8, words::value_in(&result.bits, &values)),
                expected.bits,
                "{op:?} {bits} {divisor}"
            );
        }
    }
}
