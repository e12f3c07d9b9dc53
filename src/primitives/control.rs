use super::PinType::T;
use super::{Class, Primitive};
use crate::circuit::{Comparison, Op, Wire};
use crate::value::Scalar::Bool;

/// Near the greatest REAL, so that a threshold with no wire is never met.
const FAR: i128 = 10_i128.pow(38);

pub fn blocks() -> Vec<Primitive> {
    vec![
        Primitive::new("INTEGRATOR", "Adds IN times the period, in seconds, in each scan. It starts at X0.")
            .on(Class::Real)
            .input("IN", T, "The rate of change, for each second.")
            .optional("R", Bool, "Holds the output at X0.")
            .optional("X0", T, "The value at the start and after a reset.")
            .defaulting("LOW", T, -FAR, "The lower threshold, at which the output stops.")
            .defaulting("HIGH", T, FAR, "The upper threshold, at which the output stops.")
            .output("OUT", T, "The integral.")
            .output("AT_LOW", Bool, "TRUE at the lower threshold.")
            .output("AT_HIGH", Bool, "TRUE at the upper threshold.")
            .remembers(|b, inputs| {
                let [rate, reset, start, low, high] = inputs.first();
                let state = b.register(rate.repr(), 0);
                let has_run = b.prev(Wire::TRUE, 0);
                let before = b.select(has_run, start, state.old);
                let seconds = b.convert(Wire::real(inputs.period.as_seconds()), rate.repr());
                let change = b.op(Op::Mul, &[rate, seconds]);
                let sum = b.op(Op::Add, &[before, change]);
                let wanted = b.select(reset, sum, start);
                let raised = b.op(Op::Max, &[wanted, low]);
                let new = b.op(Op::Min, &[raised, high]);
                let out = b.store(state, new);
                [out, b.compare(out, Comparison::AtMost, low), b.compare(high, Comparison::AtMost, out)]
            }),
    ]
}
