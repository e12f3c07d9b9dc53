use super::PinType::T;
use super::{Class, Inputs, Primitive};
use crate::circuit::{Builder, Comparison, Op, Wire};
use crate::value::Scalar::Bool;

pub fn blocks() -> Vec<Primitive> {
    vec![
        Primitive::new("IS_BAD", "Tests a value's quality. The answer itself is always good.")
            .input("IN", T, "The value.")
            .output("OUT", Bool, "TRUE while any part of IN is bad.")
            .computes(|b, inputs| [any_bad(b, &inputs.signals[0].wires)]),
        Primitive::new("IS_VALID", "Tests whether reals can be computed with. The answer itself is always good.")
            .on(Class::Real)
            .numbered_inputs(1, T, "A value, or an array of them.")
            .output("OUT", Bool, "TRUE while each is of good quality, and neither infinite nor NaN.")
            .computes(|b, inputs| [are_valid(b, &inputs.all())]),
        Primitive::new("MARK_BAD", "Passes a value on with bad quality, as a failed sensor would.")
            .input("IN", T, "The value.")
            .defaulting("BAD", Bool, 1, "Whether to mark it.")
            .output("OUT", T, "The same value.")
            .computes(|b, inputs| {
                let condition = inputs.signals[1].wire();
                inputs.signals[0].wires.iter().map(|wire| b.op(Op::MarkBad, &[*wire, condition])).collect::<Vec<_>>()
            }),
        Primitive::new("MARK_GOOD", "Passes a value on with good quality, so that a fault does not spread beyond it.")
            .input("IN", T, "The value.")
            .output("OUT", T, "The same value.")
            .computes(|b, inputs| {
                inputs.signals[0].wires.iter().map(|wire| b.op(Op::MarkGood, &[*wire])).collect::<Vec<_>>()
            }),
        Primitive::new("SUBSTITUTE", "Puts a safe value in the place of a bad one.")
            .input("IN", T, "The value.")
            .input("SUB", T, "What to use while IN is bad.")
            .output("OUT", T, "IN or SUB.")
            .computes(|b, inputs| {
                let is_bad = any_bad(b, &inputs.signals[0].wires);
                b.select_signal(is_bad, &inputs.signals[0], &inputs.signals[1]).wires
            }),
    ]
}

fn any_bad(b: &mut Builder, wires: &[Wire]) -> Wire {
    let tests: Vec<_> = wires.iter().map(|wire| b.is_bad(*wire)).collect();
    b.or(&tests)
}

/// Whether reals are all good and finite.
pub fn are_valid(b: &mut Builder, reals: &[Wire]) -> Wire {
    // Infinity less itself is NaN, and NaN equals nothing.
    let is_finite = |real: &Wire| {
        let difference = b.op(Op::Sub, &[*real, *real]);
        b.compare(difference, Comparison::Equal, real.zero())
    };
    let tests: Vec<_> = reals.iter().map(is_finite).collect();
    let are_finite = b.and(&tests);
    b.is_surely(are_finite)
}

/// ENO for a function that fails by turning good inputs into a bad result.
pub fn kept_quality(b: &mut Builder, inputs: &Inputs, result: Wire) -> Wire {
    let (came_bad, went_bad) = (any_bad(b, &inputs.all()), any_bad(b, &[result]));
    let failed = b.and_not(went_bad, came_bad);
    b.not(failed)
}
