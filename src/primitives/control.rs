use super::PinType::T;
use super::quality::are_valid;
use super::{Class, Inputs, Primitive};
use crate::circuit::{Builder, Comparison, Op, Purpose, Wire};
use crate::value::Repr;
use crate::value::Scalar::Bool;

/// Near the greatest REAL, so that a threshold with no wire is never met.
const FAR: i128 = 10_i128.pow(38);

pub fn blocks() -> Vec<Primitive> {
    vec![
        Primitive::new("INTEGRATOR", "Adds IN times the period, in seconds, in each scan. It starts at X0. Also called totaliser, totalizer, accumulator.")
            .on(Class::Real)
            .input("IN", T, "The rate of change, for each second.")
            .optional("R", Bool, "Holds the output at X0.")
            .optional("X0", T, "The value at the start and after a reset.")
            .defaulting("LOW", T, -FAR, "The lower threshold, at which the output stops.")
            .defaulting("HIGH", T, FAR, "The upper threshold, at which the output stops.")
            .output("OUT", T, "The integral. While an input is bad or not finite it holds, and is bad.")
            .output("AT_LOW", Bool, "TRUE at the lower threshold.")
            .output("AT_HIGH", Bool, "TRUE at the upper threshold.")
            .remembers(integrator),
    ]
}

fn integrator(b: &mut Builder, inputs: &Inputs) -> [Wire; 3] {
    let [rate, reset, start, low, high] = inputs.first();
    // The sum is an LREAL whatever the pins are, since a REAL loses a small step beside a large total.
    let [wide_rate, start, wide_low, wide_high] = [rate, start, low, high].map(|pin| b.convert(pin, Repr::F64));
    let total = b.register(Purpose::Memory("total"), Repr::F64, 0);
    let started = b.register(Purpose::Memory("has started"), Repr::Bool, 0);

    let before = b.select(started.old, start, total.old);
    let change = b.op(Op::Mul, &[wide_rate, Wire::real(inputs.period.as_seconds())]);
    let sum = b.op(Op::Add, &[before, change]);
    let wanted = b.select(reset, sum, start);
    let raised = b.op(Op::Max, &[wanted, wide_low]);
    let limited = b.op(Op::Min, &[raised, wide_high]);

    let is_valid = are_valid(b, &[wanted, limited]);
    let has_started = b.or(&[started.old, is_valid]);
    b.store(started, has_started);
    let kept = b.select(is_valid, before, limited);
    let kept = b.store(total, kept);

    let (narrow, is_invalid) = (b.convert(kept, rate.repr()), b.not(is_valid));
    let out = b.op(Op::MarkBad, &[narrow, is_invalid]);
    [out, b.compare(out, Comparison::AtMost, low), b.compare(high, Comparison::AtMost, out)]
}
