use super::PinType::T;
use super::{Class, Primitive};
use crate::circuit::Op;
use crate::value::Repr;
use crate::value::Scalar::{Bool, Int};

pub fn blocks() -> Vec<Primitive> {
    vec![
        gate("AND", Op::And, "TRUE while every input is TRUE. On bit strings it works bit by bit. Also called and gate, series contacts, all of."),
        gate("OR", Op::Or, "TRUE while any input is TRUE. On bit strings it works bit by bit. Also called or gate, parallel contacts, any of."),
        gate("XOR", Op::Xor, "TRUE while an odd number of inputs is TRUE. On bit strings it works bit by bit. Also called exclusive or, two-way switch."),
        inverted_gate("NAND", Op::And, "FALSE while every input is TRUE. On bit strings it works bit by bit. Also called not and, not all of."),
        inverted_gate("NOR", Op::Or, "TRUE while no input is TRUE. On bit strings it works bit by bit. Also called not or, none of."),
        inverted_gate("XNOR", Op::Xor, "TRUE while an even number of inputs is TRUE. On bit strings it works bit by bit. Also called equivalence."),
        Primitive::new("NOT", "Inverts its input. `not` before a wire does the same without a box. Also called inverter, normally closed contact.")
            .on(Class::Logical)
            .input("IN", T, "The value to invert.")
            .output("OUT", T, "Its inverse.")
            .computes(|b, inputs| [b.op(Op::Not, &inputs.all())]),
        Primitive::new("MOVE", "Passes its input on. With EN it copies a value only in chosen scans. Also called assign, copy.")
            .input("IN", T, "The value.")
            .output("OUT", T, "The same value.")
            .computes(|_, inputs| inputs.signals[0].wires.clone()),
        Primitive::new("COUNT_TRUE", "Adds up BOOLs, as for a vote. Also called voter, majority, two out of three.")
            .numbered_inputs(1, Bool, "A BOOL, or an array of them.")
            .output("OUT", Int, "How many are TRUE.")
            .computes(|b, inputs| {
                let ones: Vec<_> = inputs.all().into_iter().map(|bit| b.convert(bit, Repr::I16)).collect();
                [b.op(Op::Add, &ones)]
            }),
    ]
}

fn gate(name: &str, op: Op, help: &str) -> Primitive {
    gate_pins(name, help).computes(move |b, inputs| [b.op(op, &inputs.all())])
}

fn inverted_gate(name: &str, op: Op, help: &str) -> Primitive {
    gate_pins(name, help).computes(move |b, inputs| {
        let plain = b.op(op, &inputs.all());
        [b.op(Op::Not, &[plain])]
    })
}

fn gate_pins(name: &str, help: &str) -> Primitive {
    Primitive::new(name, help).on(Class::Logical).numbered_inputs(1, T, "An input, or an array of them.").output(
        "OUT",
        T,
        "The result.",
    )
}
