use super::PinType::{Integer, T};
use super::strings::in_order;
use super::{Class, Primitive};
use crate::circuit::{Builder, Comparison, Op, Signal};
use crate::value::Scalar::Bool;

pub fn blocks() -> Vec<Primitive> {
    vec![
        Primitive::new("SEL", "The choice block: passes on one of two values. Also called if then else, changeover switch, selector.")
            .input("G", Bool, "The selector.")
            .input("IN0", T, "Chosen while G is FALSE.")
            .input("IN1", T, "Chosen while G is TRUE.")
            .output("OUT", T, "The chosen value.")
            .computes(|b, inputs| {
                b.select_signal(inputs.signals[0].wire(), &inputs.signals[1], &inputs.signals[2]).wires
            }),
        Primitive::new("MUX", "Passes on one of many values. K out of range gives 0 of bad quality, and ENO FALSE. Also called multiplexer, case.")
            .input("K", Integer, "The number of the input to choose.")
            .numbered_inputs(0, T, "A value to choose from.")
            .output("OUT", T, "The chosen value.")
            .succeeds_if(|b, inputs, _| b.is_below(inputs.signals[0].wire(), inputs.signals.len() - 1))
            .computes(|b, inputs| b.pick(inputs.signals[0].wire(), &inputs.signals[1..]).wires),
        extreme("MIN", Op::Min, "The least of its inputs. Also called minimum, low select."),
        extreme("MAX", Op::Max, "The greatest of its inputs. Also called maximum, high select."),
        Primitive::new("LIMIT", "Keeps a value between two limits: MIN(MAX(IN, MN), MX). Also called clamp, saturation.")
            .on(Class::Ordered)
            .input("MN", T, "The lower limit.")
            .input("IN", T, "The value.")
            .input("MX", T, "The upper limit. It wins if it is below MN.")
            .output("OUT", T, "The limited value.")
            .computes(|b, inputs| {
                let [lower, value, upper] = [0, 1, 2].map(|at| inputs.signals[at].clone());
                let raised = extreme_of(b, Op::Max, &[value, lower]);
                extreme_of(b, Op::Min, &[raised, upper]).wires
            }),
    ]
}

fn extreme(name: &str, op: Op, help: &str) -> Primitive {
    Primitive::new(name, help)
        .on(Class::Ordered)
        .numbered_inputs(1, T, "A value, or an array of them.")
        .output("OUT", T, "The result.")
        .computes(move |b, inputs| extreme_of(b, op, inputs.signals).wires)
}

fn extreme_of(b: &mut Builder, op: Op, values: &[Signal]) -> Signal {
    if values[0].ty.capacity().is_none() {
        return Signal::new(values[0].ty.clone(), [b.op(op, &values.iter().map(Signal::wire).collect::<Vec<_>>())]);
    }
    values[1..].iter().fold(values[0].clone(), |best, next| {
        let [lesser, greater] = if op == Op::Min { [next, &best] } else { [&best, next] };
        let is_better = in_order(b, lesser, Comparison::Less, greater);
        b.select_signal(is_better, &best, next)
    })
}
