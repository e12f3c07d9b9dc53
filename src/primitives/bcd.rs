use super::{Inputs, Primitive};
use crate::circuit::text::TextOp;
use crate::circuit::{Builder, Comparison, Op, Wire};
use crate::value::{Repr, Scalar};

pub fn blocks() -> Vec<Primitive> {
    let decoders = Scalar::all().filter(|to| to.is_integer() || to.is_bit_string()).map(decoder);
    decoders.chain(Scalar::all().filter(|to| to.is_bit_string()).map(encoder)).collect()
}

fn decoder(to: Scalar) -> Primitive {
    let help = "Reads binary-coded decimal, which has a digit in every four bits, into any integer or bit string. A \
                digit above 9 gives 0, and ENO FALSE.";
    Primitive::new(&format!("BCD_TO_{}", to.name()), help)
        .input("IN", Scalar::Lword, "The digits.")
        .output("OUT", to, "The number.")
        .succeeds_if(|b, inputs, _| decode(b, inputs).1)
        .computes(move |b, inputs| {
            let (number, is_valid) = decode(b, inputs);
            let number = b.select(is_valid, number.zero(), number);
            [b.convert(number, to.repr())]
        })
}

/// The number, and whether every digit is one.
fn decode(b: &mut Builder, inputs: &Inputs) -> (Wire, Wire) {
    let [digits] = inputs.first();
    let number = b.typed(Op::Text(TextOp::FromBcd), Repr::U64, &[digits]);
    let again = b.op(Op::Text(TextOp::ToBcd), &[number]);
    (number, b.compare(again, Comparison::Equal, digits))
}

fn encoder(to: Scalar) -> Primitive {
    let help = "Writes a number as binary-coded decimal, in any bit string. Digits that do not fit are lost.";
    Primitive::new(&format!("TO_BCD_{}", to.name()), help)
        .input("IN", Scalar::Ulint, "The number.")
        .output("OUT", to, "The digits.")
        .computes(move |b, inputs| {
            let digits = b.op(Op::Text(TextOp::ToBcd), &inputs.all());
            [b.convert(digits, to.repr())]
        })
}
