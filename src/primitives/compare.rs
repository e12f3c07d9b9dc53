use super::PinType::T;
use super::strings::in_order;
use super::{Class, Primitive};
use crate::circuit::{Builder, Comparison, Signal, Wire};
use crate::value::Scalar::Bool;

pub fn blocks() -> Vec<Primitive> {
    vec![
        pair(
            "EQ",
            "Whether two values are equal. Arrays, structures and strings are compared whole. Also called equals, =.",
        )
        .computes(|b, inputs| {
            let same = leaf_by_leaf(b, inputs.signals, Comparison::Equal);
            [b.and(&same)]
        }),
        pair(
            "NE",
            "Whether two values differ. Arrays, structures and strings are compared whole. Also called not equal, <>.",
        )
        .computes(|b, inputs| {
            let different = leaf_by_leaf(b, inputs.signals, Comparison::Unequal);
            [b.or(&different)]
        }),
        order("LT", "Whether IN1 is less than IN2. Also called less than, below, <.", Comparison::Less, [0, 1]),
        order("LE", "Whether IN1 is at most IN2. Also called less or equal, <=.", Comparison::AtMost, [0, 1]),
        order(
            "GT",
            "Whether IN1 is greater than IN2. Also called greater than, above, comparator, >.",
            Comparison::Less,
            [1, 0],
        ),
        order("GE", "Whether IN1 is at least IN2. Also called greater or equal, >=.", Comparison::AtMost, [1, 0]),
    ]
}

fn pair(name: &str, help: &str) -> Primitive {
    Primitive::new(name, help).input("IN1", T, "The left side.").input("IN2", T, "The right side.").output(
        "OUT",
        Bool,
        "The answer.",
    )
}

fn order(name: &str, help: &str, comparison: Comparison, sides: [usize; 2]) -> Primitive {
    pair(name, help).on(Class::Ordered).computes(move |b, inputs| {
        let [lesser, greater] = sides.map(|side| &inputs.signals[side]);
        [in_order(b, lesser, comparison, greater)]
    })
}

fn leaf_by_leaf(b: &mut Builder, sides: &[Signal], comparison: Comparison) -> Vec<Wire> {
    sides[0].wires.iter().zip(&sides[1].wires).map(|(left, right)| b.compare(*left, comparison, *right)).collect()
}
