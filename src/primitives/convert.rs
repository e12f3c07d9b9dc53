use super::PinType::T;
use super::quality::kept_quality;
use super::{Class, Primitive};
use crate::circuit::{Builder, Math, Op, Wire};
use crate::value::{Repr, Scalar};

const MICROS_PER_MILLI: i128 = 1000;

pub fn blocks() -> Vec<Primitive> {
    let truncate = Primitive::new("TRUNC", "Drops the fraction. Out of range it gives the nearest DINT, and bad.")
        .on(Class::Real)
        .input("IN", T, "The real.")
        .output("OUT", Scalar::Dint, "Its whole part.")
        .succeeds_if(kept_quality)
        .computes(|b, inputs| {
            let whole = b.op(Op::Math(Math::Trunc), &inputs.all());
            [b.convert(whole, Repr::I32)]
        });
    let pairs = Scalar::all().flat_map(|from| Scalar::all().map(move |to| (from, to))).filter(|(from, to)| from != to);
    [truncate].into_iter().chain(pairs.map(|(from, to)| conversion(from, to))).collect()
}

fn conversion(from: Scalar, to: Scalar) -> Primitive {
    let help = "Converts between any two elementary types. Integers wrap. A real rounds to the nearest integer, ties \
                to even; out of range it gives the nearest value, and NaN gives 0, both of bad quality. Anything but \
                0 is TRUE. TIME counts in milliseconds.";
    let block = Primitive::new(&format!("{}_TO_{}", from.name(), to.name()), help)
        .input("IN", from, "The value.")
        .output("OUT", to, "The same value in the other type.")
        .computes(move |b, inputs| [convert(b, inputs.signals[0].wire(), from, to)]);
    if from.is_real() { block.succeeds_if(kept_quality) } else { block }
}

fn convert(b: &mut Builder, value: Wire, from: Scalar, to: Scalar) -> Wire {
    let scaling = match (from, to) {
        (Scalar::Time, Scalar::Bool) => None,
        (Scalar::Time, _) => Some(Op::Div),
        (_, Scalar::Time) => Some(Op::Mul),
        _ => None,
    };
    let scaled = scaling.map_or(value, |op| {
        let wide = b.convert(value, if from.is_real() || to.is_real() { Repr::F64 } else { Repr::I64 });
        b.op(op, &[wide, Wire::integer(wide.repr(), MICROS_PER_MILLI)])
    });
    b.convert(scaled, to.repr())
}
