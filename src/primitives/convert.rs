use super::PinType::{T, Text};
use super::quality::kept_quality;
use super::strings::leaves;
use super::{Class, Primitive};
use crate::circuit::text::TextOp;
use crate::circuit::{Builder, Math, Op, Wire};
use crate::value::{DAY, Repr, Scalar, Style, Temporal};

/// Enough for the text of any value.
const LONGEST_TEXT: u32 = 40;

pub fn blocks() -> Vec<Primitive> {
    let pairs = Scalar::all().flat_map(|from| Scalar::all().map(move |to| (from, to))).filter(|(from, to)| from != to);
    let mut blocks = vec![truncation("TRUNC", Scalar::Dint), truncation("TRUNC_LINT", Scalar::Lint)];
    blocks.extend(pairs.map(|(from, to)| conversion(from, to)));
    blocks.extend(Scalar::all().flat_map(|ty| [writing(ty), reading(ty)]));
    blocks.extend(of_openplc());
    blocks
}

fn truncation(name: &str, to: Scalar) -> Primitive {
    Primitive::new(name, format!("Drops the fraction. Out of range it gives the nearest {}, and bad.", to.name()))
        .on(Class::Real)
        .input("IN", T, "The real.")
        .output("OUT", to, "Its whole part.")
        .succeeds_if(kept_quality)
        .computes(move |b, inputs| {
            let whole = b.op(Op::Math(Math::Trunc), &inputs.all());
            [b.convert(whole, to.repr())]
        })
}

fn conversion(from: Scalar, to: Scalar) -> Primitive {
    let help = "Converts between any two elementary types. Integers wrap. A real rounds to the nearest integer, ties \
                to even; out of range it gives the nearest value, and NaN gives 0, both of bad quality. Anything but \
                0 is TRUE. TIME and TOD count in milliseconds, DATE and DT in seconds since 1970, and their L forms \
                in nanoseconds.";
    let block = Primitive::new(&format!("{}_TO_{}", from.name(), to.name()), help)
        .input("IN", from, "The value.")
        .output("OUT", to, "The same value in the other type.")
        .computes(move |b, inputs| [convert(b, inputs.signals[0].wire(), from, to)]);
    if from.is_real() { block.succeeds_if(kept_quality) } else { block }
}

pub fn convert(b: &mut Builder, value: Wire, from: Scalar, to: Scalar) -> Wire {
    let mut scale = |op, by: i128| {
        let wide = b.convert(value, if from.is_real() || to.is_real() { Repr::F64 } else { Repr::I64 });
        b.op(op, &[wide, Wire::integer(wide.repr(), by)])
    };
    let scaled = match (from.temporal(), to.temporal()) {
        (Some(_), Some(_)) => return between_times(b, value, from, to),
        (Some(_), _) if to != Scalar::Bool && !from.counts_nanos() => scale(Op::Div, micros_in_unit(from)),
        (_, Some(_)) if !to.counts_nanos() => scale(Op::Mul, micros_in_unit(to)),
        _ => value,
    };
    b.convert(scaled, to.repr())
}

/// The unit is what 1 stands for when the type is converted to or from a number.
fn micros_in_unit(ty: Scalar) -> i128 {
    if matches!(ty, Scalar::Date | Scalar::Dt) { 1_000_000 } else { 1000 }
}

fn between_times(b: &mut Builder, value: Wire, from: Scalar, to: Scalar) -> Wire {
    let number = |number| Wire::integer(Repr::I64, number);
    let time_of_day = |b: &mut Builder| {
        // The first remainder is negative before 1970.
        let day = number(DAY / from.tick());
        let rest = b.op(Op::Mod, &[value, day]);
        let positive = b.op(Op::Add, &[rest, day]);
        b.op(Op::Mod, &[positive, day])
    };
    let part = match (from.temporal(), to.temporal()) {
        (Some(Temporal::DateAndTime | Temporal::Date), Some(Temporal::TimeOfDay)) => time_of_day(b),
        (Some(Temporal::DateAndTime), Some(Temporal::Date)) => {
            let time_of_day = time_of_day(b);
            b.op(Op::Sub, &[value, time_of_day])
        }
        _ => value,
    };
    match (from.counts_nanos(), to.counts_nanos()) {
        (true, false) => b.op(Op::Div, &[part, number(to.tick())]),
        (false, true) => b.op(Op::Mul, &[part, number(from.tick())]),
        _ => part,
    }
}

fn writing(from: Scalar) -> Primitive {
    let help = "Writes a value of any elementary type as text. A bit string is in decimal, a real has the fewest \
                digits that read back the same, and a time or a date is written as its literal.";
    let capacity = match from.repr().width() {
        _ if from == Scalar::Char => 1,
        _ if from.temporal().is_some() => LONGEST_TEXT,
        ..=16 => 8,
        32 if !from.is_real() => 16,
        _ => 24,
    };
    Primitive::new(&format!("{}_TO_STRING", from.name()), help)
        .input("IN", from, "The value.")
        .output("OUT", Text(capacity), "Its text.")
        .computes(move |b, inputs| write(b, inputs.signals[0].wire(), from, Style::Codesys, capacity))
}

fn write(b: &mut Builder, value: Wire, from: Scalar, style: Style, capacity: u32) -> Vec<Wire> {
    let leaves = 0..capacity.div_ceil(8) as u8;
    leaves.map(|leaf| b.typed(Op::Text(TextOp::Write(from, style, leaf)), Repr::U64, &[value])).collect()
}

fn reading(to: Scalar) -> Primitive {
    let help = "Reads a value of any elementary type from text. What follows a number is passed over, an integer \
                wraps, and text that is no value gives 0.";
    read(&format!("STRING_TO_{}", to.name()), help, to, Style::Codesys)
}

fn read(name: &str, help: &str, to: Scalar, style: Style) -> Primitive {
    Primitive::new(name, help)
        .on(Class::Text)
        .input("IN", T, "The text.")
        .output("OUT", to, "The value.")
        .computes(move |b, inputs| [b.typed(Op::Text(TextOp::Read(to, style)), to.repr(), leaves(&inputs.signals[0]))])
}

/// An imported project uses these where OpenPLC has another way with text.
fn of_openplc() -> [Primitive; 3] {
    let help = "Writes a value as OpenPLC does: a bit string as `16#ff`, a real with up to ten digits, a time from \
                its days on, and a fraction of a second with six places.";
    let text = Primitive::new("TEXT_OpenPLC", help)
        .on(Class::Elementary)
        .input("IN", T, "The value.")
        .output("OUT", Text(LONGEST_TEXT), "Its text.")
        .computes(|b, inputs| {
            let from = inputs.typing.t.as_scalar().unwrap_or(Scalar::Lint);
            write(b, inputs.signals[0].wire(), from, Style::Openplc, LONGEST_TEXT)
        });
    let integer = "Reads an integer as OpenPLC does. It passes over spaces, commas and signs between the digits.";
    [
        text,
        read("INTEGER_OpenPLC", integer, Scalar::Lint, Style::Openplc),
        read("TRUTH_OpenPLC", "Reads a BOOL as OpenPLC does, to which `1` is TRUE too.", Scalar::Bool, Style::Openplc),
    ]
}
