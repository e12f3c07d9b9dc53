use super::PinType::{BitsOfT, Integer, T};
use super::{Class, Primitive};
use crate::circuit::{Comparison, Op, Shift, Wire};
use crate::value::Repr;
use crate::value::Scalar::Bool;

pub fn blocks() -> Vec<Primitive> {
    vec![
        shift(
            "SHL",
            Shift::Left,
            "Shifts towards the high bits. N below 0, or of the width or more, gives 0. Also called shift left.",
        ),
        shift(
            "SHR",
            Shift::Right,
            "Shifts towards the low bits. N below 0, or of the width or more, gives 0. Also called shift right.",
        ),
        shift("ROL", Shift::RotateLeft, "Rotates towards the high bits. Also called rotate left."),
        shift("ROR", Shift::RotateRight, "Rotates towards the low bits. Also called rotate right."),
        Primitive::new("PACK", "Packs BOOLs into a word. A TRUE that does not fit makes the word bad.")
            .on(Class::Bits)
            .numbered_inputs(0, Bool, "The bit with this number, or an array of bits.")
            .output("OUT", T, "The word. It takes its type from where it goes.")
            .computes(|b, inputs| {
                let (repr, bits) = (inputs.typing.t.leaf_reprs()[0], inputs.all());
                let (fitting, spare) = bits.split_at(bits.len().min(repr.width() as usize));
                let weigh =
                    |(n, bit): (usize, &Wire)| b.select(*bit, Wire::integer(repr, 0), Wire::integer(repr, 1 << n));
                let weights: Vec<_> = fitting.iter().enumerate().map(weigh).collect();
                let word = b.or(&weights);
                if spare.is_empty() {
                    return [word];
                }
                let overflows = b.or(spare);
                [b.op(Op::MarkBad, &[word, overflows])]
            }),
        Primitive::new("UNPACK", "Takes a word apart.")
            .on(Class::Bits)
            .input("IN", T, "The word.")
            .output("OUT", BitsOfT, "Its bits, the lowest at index 0.")
            .computes(|b, inputs| {
                let [word] = inputs.first();
                let bit = |n: u32| {
                    let masked = b.and(&[word, Wire::integer(word.repr(), 1 << n)]);
                    b.compare(masked, Comparison::Unequal, word.zero())
                };
                (0..word.repr().width()).map(bit).collect::<Vec<_>>()
            }),
    ]
}

fn shift(name: &str, direction: Shift, help: &str) -> Primitive {
    Primitive::new(name, help)
        .on(Class::Bits)
        .input("IN", T, "The bits.")
        .input("N", Integer, "By how many places.")
        .output("OUT", T, "The result.")
        .computes(move |b, inputs| {
            let [bits, places] = inputs.first();
            let places = b.convert(places, Repr::I64);
            [b.op(Op::Shift(direction), &[bits, places])]
        })
}
