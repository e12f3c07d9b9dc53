use super::PinType::{Integer, T};
use super::{Class, Primitive};
use crate::circuit::Op;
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
                let [lower, value, upper] = inputs.first();
                let raised = b.op(Op::Max, &[value, lower]);
                [b.op(Op::Min, &[raised, upper])]
            }),
    ]
}

fn extreme(name: &str, op: Op, help: &str) -> Primitive {
    Primitive::new(name, help)
        .on(Class::Ordered)
        .numbered_inputs(1, T, "A value, or an array of them.")
        .output("OUT", T, "The result.")
        .computes(move |b, inputs| [b.op(op, &inputs.all())])
}
