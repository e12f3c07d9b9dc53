use std::f64::consts::PI;

use super::PinType::T;
use super::quality::kept_quality;
use super::{Class, Inputs, Primitive};
use crate::circuit::{Builder, Comparison, Math, Op, Wire};
use crate::value::Repr;
use crate::value::Scalar::{Lreal, Time};

pub fn blocks() -> Vec<Primitive> {
    vec![
        on_inputs("ADD", Op::Add, Class::Magnitude, "The sum. Integers wrap around. Also called plus, +.")
            .numbered_inputs(1, T, "A term, or an array of them."),
        on_inputs("SUB", Op::Sub, Class::Magnitude, "IN1 minus IN2. Integers wrap around.")
            .input("IN1", T, "The value.")
            .input("IN2", T, "What is taken from it."),
        on_inputs(
            "MUL",
            Op::Mul,
            Class::Number,
            "The product. Integers wrap around. Also called multiply, times, gain, *.",
        )
        .numbered_inputs(1, T, "A factor, or an array of them."),
        division("DIV", Op::Div, "IN1 divided by IN2; integers round towards 0. Also called divide, /."),
        division("MOD", Op::Mod, "The remainder of IN1 divided by IN2. It has the sign of IN1. Also called modulo."),
        on_inputs("NEG", Op::Neg, Class::Magnitude, "The value with the opposite sign. Also called negate.").input(
            "IN",
            T,
            "The value.",
        ),
        on_inputs(
            "ABS",
            Op::Abs,
            Class::Magnitude,
            "The value without its sign. Also called absolute value, magnitude.",
        )
        .input("IN", T, "The value."),
        on_inputs(
            "EXPT",
            Op::Power,
            Class::Real,
            "IN1 to the power of IN2. With no finite result it is 0, and bad. Also called exponent.",
        )
        .input("IN1", T, "The base.")
        .input("IN2", T, "The exponent.")
        .succeeds_if(kept_quality),
        function("SQRT", Math::Sqrt, "The square root."),
        function("LN", Math::Ln, "The natural logarithm."),
        function("LOG", Math::Log, "The logarithm to base 10."),
        function("EXP", Math::Exp, "e to the power of IN."),
        function("SIN", Math::Sin, "The sine of an angle in radians."),
        function("COS", Math::Cos, "The cosine of an angle in radians."),
        function("TAN", Math::Tan, "The tangent of an angle in radians."),
        function("ASIN", Math::Asin, "The arc sine, in radians."),
        function("ACOS", Math::Acos, "The arc cosine, in radians."),
        function("ATAN", Math::Atan, "The arc tangent, in radians."),
        Primitive::new("ATAN2", "The angle of the point (X, Y) in radians, from -π to π. It is 0 for (0, 0).")
            .on(Class::Real)
            .input("Y", T, "How far up the point is.")
            .input("X", T, "How far to the right it is.")
            .output("OUT", T, "The angle.")
            .computes(|b, inputs| [angle(b, inputs.first())]),
        function("FLOOR", Math::Floor, "The whole number at or below IN, still as a real."),
        scaled_time("MUL_TIME", Op::Mul, "A time multiplied by a number.").input("IN2", Lreal, "The factor."),
        scaled_time("DIV_TIME", Op::Div, "A time divided by a number.").divisor(Lreal),
    ]
}

fn on_inputs(name: &str, op: Op, class: Class, help: &str) -> Primitive {
    Primitive::new(name, help)
        .on(class)
        .output("OUT", T, "The result.")
        .computes(move |b, inputs| [b.op(op, &inputs.all())])
}

fn division(name: &str, op: Op, help: &str) -> Primitive {
    on_inputs(name, op, Class::Number, &format!("{help} Division by 0 gives 0 of bad quality, and ENO FALSE."))
        .input("IN1", T, "The dividend.")
        .divisor(T)
        .succeeds_if(has_divisor)
}

fn has_divisor(b: &mut Builder, inputs: &Inputs, _: Wire) -> Wire {
    let [_, divisor] = inputs.first();
    b.compare(divisor, Comparison::Unequal, divisor.zero())
}

fn function(name: &str, math: Math, help: &str) -> Primitive {
    on_inputs(name, Op::Math(math), Class::Real, &format!("{help} With no finite result it is 0, and bad."))
        .input("IN", T, "The argument.")
        .succeeds_if(kept_quality)
}

/// It divides the shorter side by the longer, which cannot overflow.
fn angle(b: &mut Builder, point: [Wire; 2]) -> Wire {
    let [y, x] = point.map(|wire| b.convert(wire, Repr::F64));
    let [height, width] = [y, x].map(|wire| b.op(Op::Abs, &[wire]));
    let shorter = b.op(Op::Min, &[height, width]);
    let longer = b.op(Op::Max, &[height, width, Wire::real(f64::from_bits(1))]);
    let slope = b.op(Op::Div, &[shorter, longer]);
    let mut angle = b.op(Op::Math(Math::Atan), &[slope]);
    for (lesser, greater, mirror) in [(width, height, PI / 2.0), (x, x.zero(), PI), (y, y.zero(), 0.0)] {
        let is_mirrored = b.compare(lesser, Comparison::Less, greater);
        let mirrored = b.op(Op::Sub, &[Wire::real(mirror), angle]);
        angle = b.select(is_mirrored, angle, mirrored);
    }
    b.convert(angle, point[0].repr())
}

fn scaled_time(name: &str, op: Op, help: &str) -> Primitive {
    Primitive::new(name, help)
        .input("IN1", Time, "The time.")
        .output("OUT", Time, "The result, to the nearest microsecond.")
        .succeeds_if(kept_quality)
        .computes(move |b, inputs| {
            let [time, number] = inputs.first();
            let micros = b.convert(time, Repr::F64);
            let scaled = b.op(op, &[micros, number]);
            [b.convert(scaled, Repr::I64)]
        })
}
