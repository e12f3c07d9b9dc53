use super::Primitive;
use super::convert::convert;
use crate::circuit::{Op, Wire};
use crate::value::Scalar::{Date, Dt, Int, Ldate, Ldt, Ltime, Ltod, Time, Tod};
use crate::value::{DAY, Repr, Scalar};

pub fn blocks() -> Vec<Primitive> {
    let mut blocks = Vec::new();
    for [time, date, tod, dt] in [[Time, Date, Tod, Dt], [Ltime, Ldate, Ltod, Ldt]] {
        blocks.extend([
            arithmetic("ADD", [tod, time, tod], "A later time of day. It does not start again at midnight."),
            arithmetic("ADD", [dt, time, dt], "A later date and time."),
            arithmetic("SUB", [tod, time, tod], "An earlier time of day. It does not start again at midnight."),
            arithmetic("SUB", [dt, time, dt], "An earlier date and time."),
            arithmetic("SUB", [date, date, time], "The time from IN2 to IN1."),
            arithmetic("SUB", [tod, tod, time], "The time from IN2 to IN1."),
            arithmetic("SUB", [dt, dt, time], "The time from IN2 to IN1."),
            arithmetic("CONCAT", [date, tod, dt], "A date with a time of day."),
        ]);
    }
    let day_of_week = Primitive::new("DAY_OF_WEEK", "The day of the week on which a date falls.")
        .input("IN", Date, "The date.")
        .output("OUT", Int, "0 for a Sunday, up to 6 for a Saturday.")
        .computes(|b, inputs| {
            let (midnight, number) = (convert(b, inputs.signals[0].wire(), Dt, Date), |n| Wire::integer(Repr::I64, n));
            let days = b.op(Op::Div, &[midnight, number(DAY / Date.tick())]);
            // 1970 began on a Thursday. The weeks keep the sum positive for any date.
            let since_a_sunday = b.op(Op::Add, &[days, number(4 + (7 << 32))]);
            let day = b.op(Op::Mod, &[since_a_sunday, number(7)]);
            [b.convert(day, Repr::I16)]
        });
    blocks.into_iter().chain([day_of_week]).collect()
}

fn arithmetic(stem: &str, [left, right, result]: [Scalar; 3], help: &str) -> Primitive {
    let op = if stem == "SUB" { Op::Sub } else { Op::Add };
    Primitive::new(&format!("{stem}_{}_{}", left.name(), right.name()), help)
        .input("IN1", left, "The left side.")
        .input("IN2", right, "The right side.")
        .output("OUT", result, "The result.")
        .computes(move |b, inputs| [b.op(op, &inputs.all())])
}
