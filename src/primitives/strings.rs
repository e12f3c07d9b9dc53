use super::PinType::T;
use super::{Class, Inputs, Primitive};
use crate::circuit::text::TextOp;
use crate::circuit::{Builder, Comparison, Op, Signal, Wire};
use crate::limits;
use crate::value::Repr;
use crate::value::Scalar::{Int, Lint};

const ZERO: Wire = Wire::Constant(Repr::I64, 0);
const NO_BYTES: Wire = Wire::Constant(Repr::U64, 0);
/// More bytes than any string has, and few enough to add without overflow.
const ALL: Wire = Wire::Constant(Repr::I64, 1 << 32);

pub fn blocks() -> Vec<Primitive> {
    let of_one = |name: &str, help: &str| Primitive::new(name, help).on(Class::Text).input("IN", T, "The string.");
    let of_two = |name: &str, help: &str, second: &'static str| {
        Primitive::new(name, help).on(Class::Text).input("IN1", T, "The string.").input("IN2", T, second)
    };
    let length = |block: Primitive| block.input("L", Lint, "How many bytes.");
    let position = |block: Primitive| block.input("P", Lint, "Where they start, counted from 1.");
    vec![
        of_one("LEN", "The number of bytes in a string. Also called length.")
            .output("OUT", Int, "The length.")
            .computes(|b, inputs| [b.typed(Op::Text(TextOp::Length), Repr::I16, leaves(&inputs.signals[0]))]),
        cutting(length(of_one("LEFT", "The start of a string.")), |_, [text], [length]| vec![(text, ZERO, length)]),
        cutting(length(of_one("RIGHT", "The end of a string.")), |b, [text], [length]| {
            let whole = length_of(b, text);
            let start = b.op(Op::Sub, &[whole, length]);
            vec![(text, b.op(Op::Max, &[start, ZERO]), ALL)]
        }),
        cutting(
            position(length(of_one("MID", "A part of a string. Also called substring."))),
            |b, [text], [length, at]| {
                let is_before = b.compare(at, Comparison::Equal, ZERO);
                vec![(text, bytes_before(b, at), b.select(is_before, length, ZERO))]
            },
        ),
        Primitive::new("CONCAT", "Strings, one after another. Also called join, append.")
            .on(Class::Text)
            .lengthening()
            .numbered_inputs(1, T, "A string, or an array of them.")
            .output("OUT", T, "The result.")
            .computes(|b, inputs| joined(b, inputs, inputs.signals.iter().map(|text| (text, ZERO, ALL)).collect())),
        cutting(
            of_two("INSERT", "A string with another put into it.", "What is put in.").lengthening().input(
                "P",
                Lint,
                "How many bytes of IN1 come before it.",
            ),
            |_, [text, new], [at]| vec![(text, ZERO, at), (new, ZERO, ALL), (text, at, ALL)],
        ),
        cutting(position(length(of_one("DELETE", "A string without a part."))), |b, [text], [length, at]| {
            let end = b.op(Op::Add, &[at, length]);
            vec![(text, ZERO, bytes_before(b, at)), (text, bytes_before(b, end), ALL)]
        }),
        cutting(
            position(length(
                of_two("REPLACE", "A string with another in place of a part.", "What is put in.").lengthening(),
            )),
            |b, [text, new], [length, at]| {
                let kept = bytes_before(b, at);
                vec![(text, ZERO, kept), (new, ZERO, ALL), (text, b.op(Op::Add, &[kept, length]), ALL)]
            },
        ),
        of_two("FIND", "Looks for one string in another. Also called search.", "What to look for.")
            .output("OUT", Int, "Where it first starts, counted from 1. It is 0 if IN2 is not there, or is empty.")
            .computes(|b, inputs| {
                let [text, wanted] = [0, 1].map(|at| leaves(&inputs.signals[at]));
                [b.typed(Op::Text(TextOp::Find(text.len() as u16)), Repr::I16, &[text, wanted].concat())]
            }),
    ]
}

/// A string, how many of its bytes are passed over, and how many are taken at most.
type Piece<'a> = (&'a Signal, Wire, Wire);

/// A function that puts its result together from pieces of its strings, by numbers that are not negative.
fn cutting<const STRINGS: usize, const NUMBERS: usize>(
    block: Primitive,
    pieces: for<'a> fn(&mut Builder, [&'a Signal; STRINGS], [Wire; NUMBERS]) -> Vec<Piece<'a>>,
) -> Primitive {
    let block = block.output("OUT", T, "The result. With a negative number it is empty, and ENO is FALSE.");
    block.succeeds_if(|b, inputs, _| has_no_negative(b, inputs)).computes(move |b, inputs| {
        let numbers = std::array::from_fn(|at| b.op(Op::Min, &[inputs.signals[STRINGS + at].wire(), ALL]));
        let (mut pieces, is_sound) =
            (pieces(b, std::array::from_fn(|at| &inputs.signals[at]), numbers), has_no_negative(b, inputs));
        pieces.iter_mut().for_each(|(_, _, count)| *count = b.select(is_sound, ZERO, *count));
        joined(b, inputs, pieces)
    })
}

fn has_no_negative(b: &mut Builder, inputs: &Inputs) -> Wire {
    let numbers: Vec<_> = inputs.signals.iter().filter(|it| it.ty.capacity().is_none()).map(Signal::wire).collect();
    let least = b.op(Op::Min, &numbers);
    b.compare(ZERO, Comparison::AtMost, least)
}

/// For a position that counts from 1.
fn bytes_before(b: &mut Builder, position: Wire) -> Wire {
    let before = b.op(Op::Sub, &[position, Wire::integer(Repr::I64, 1)]);
    b.op(Op::Max, &[before, ZERO])
}

/// Without those that only widening has added.
pub fn leaves(text: &Signal) -> &[Wire] {
    &text.wires[..=text.wires.iter().rposition(|wire| *wire != NO_BYTES).unwrap_or(0)]
}

fn length_of(b: &mut Builder, text: &Signal) -> Wire {
    b.typed(Op::Text(TextOp::Length), Repr::I64, leaves(text))
}

/// The leaves of a string of the type T.
fn joined(b: &mut Builder, inputs: &Inputs, pieces: Vec<Piece>) -> Vec<Wire> {
    let capacity = inputs.typing.t.capacity().unwrap_or_default();
    let mut parts = vec![Vec::new(); inputs.typing.t.leaf_count()];
    let (room, last) = (Wire::integer(Repr::I64, capacity.into()), pieces.len() - 1);
    // The pieces so far reach no further than `most`.
    let (mut at, mut most) = (ZERO, 0);
    for (position, (text, from, count)) in pieces.into_iter().enumerate() {
        // The circuit is going to be refused, and going on could fill the memory first.
        if b.circuit().edges > limits::EDGES {
            break;
        }
        most += count.constant().map_or(usize::MAX, |count| count as usize).min(leaves(text).len() * 8);
        let left = b.op(Op::Sub, &[room, at]);
        let operands = [&[at, from, b.op(Op::Min, &[count, left])], leaves(text)].concat();
        for (leaf, parts) in parts.iter_mut().enumerate().take(most.div_ceil(8)) {
            let is_whole = at == ZERO && from == ZERO && count == ALL;
            parts.push(if is_whole {
                text.wires[leaf]
            } else {
                b.typed(Op::Text(TextOp::Piece(leaf as u16)), Repr::U64, &operands)
            });
        }
        if position < last {
            let length = length_of(b, text);
            let rest = b.op(Op::Sub, &[length, from]);
            let taken = b.op(Op::Min, &[rest, count]);
            let taken = b.op(Op::Max, &[taken, ZERO]);
            at = b.op(Op::Add, &[at, taken]);
        }
    }
    parts.iter().map(|parts| if parts.is_empty() { NO_BYTES } else { b.or(parts) }).collect()
}

/// Whether one value of an ordered type is less than another, or at most that. Strings go by their bytes.
pub fn in_order(b: &mut Builder, lesser: &Signal, comparison: Comparison, greater: &Signal) -> Wire {
    match comparison {
        _ if lesser.ty.capacity().is_none() => b.compare(lesser.wire(), comparison, greater.wire()),
        Comparison::Less => {
            b.typed(Op::Text(TextOp::Precedes), Repr::Bool, &[&lesser.wires[..], &greater.wires].concat())
        }
        _ => {
            let is_greater = in_order(b, greater, Comparison::Less, lesser);
            b.not(is_greater)
        }
    }
}
