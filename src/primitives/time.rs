use super::Primitive;
use crate::circuit::{Builder, Comparison, Op, Purpose, System, Wire};
use crate::value::Repr;
use crate::value::Scalar::{Bool, Time};

pub fn blocks() -> Vec<Primitive> {
    vec![
        timer(
            "TON",
            "On-delay: Q turns TRUE once IN has been TRUE for PT, and FALSE with IN. Also called on-delay timer, delay on make, debounce.",
            on_delay,
        ),
        timer(
            "TOF",
            "Off-delay: Q turns TRUE with IN, and FALSE once IN has been FALSE for PT. Also called off-delay timer, delay on break, run-on timer.",
            off_delay,
        ),
        timer(
            "TP",
            "Pulse: a rising edge of IN makes Q TRUE for PT. Edges during the pulse are ignored. Also called pulse timer, monostable, wiping relay.",
            pulse,
        ),
        Primitive::new("CLOCK", "The simulated time since the start. Each scan adds the period.")
            .output("OUT", Time, "The time in this scan.")
            .computes(|b, _| [b.system(System::Clock)]),
        Primitive::new("PERIOD", "The time between two runs of this block: the diagram's period, or that of `every`.")
            .output("OUT", Time, "The period.")
            .computes(|_, inputs| [Wire::Constant(Repr::I64, inputs.period.bits())]),
    ]
}

fn timer(name: &str, help: &str, circuit: fn(&mut Builder, Wire, Wire) -> [Wire; 2]) -> Primitive {
    Primitive::new(name, help)
        .input("IN", Bool, "The signal to time.")
        .input("PT", Time, "The preset time. A running timer follows a change at once.")
        .output("Q", Bool, "The timed signal.")
        .output("ET", Time, "The elapsed time, up to PT.")
        .remembers(move |b, inputs| {
            let [input, preset] = inputs.first();
            circuit(b, input, preset)
        })
}

/// The time since the last scan in which `is_timing` was FALSE.
fn time_while(b: &mut Builder, is_timing: Wire) -> Wire {
    let now = b.system(System::Clock);
    let start = b.register(Purpose::Moment("start"), Repr::I64, 0);
    let started = b.select(is_timing, now, start.old);
    b.store(start, started);
    b.op(Op::Sub, &[now, started])
}

fn elapsed_output(b: &mut Builder, is_shown: Wire, elapsed: Wire, preset: Wire) -> Wire {
    let capped = b.op(Op::Min, &[elapsed, preset]);
    b.select(is_shown, elapsed.zero(), capped)
}

fn on_delay(b: &mut Builder, input: Wire, preset: Wire) -> [Wire; 2] {
    let was_on = b.prev(input, 0);
    let elapsed = time_while(b, was_on);
    let is_due = b.compare(preset, Comparison::AtMost, elapsed);
    [b.and(&[input, is_due]), elapsed_output(b, input, elapsed, preset)]
}

fn off_delay(b: &mut Builder, input: Wire, preset: Wire) -> [Wire; 2] {
    let is_off = b.not(input);
    let was_on = b.prev(input, 1);
    let was_off = b.not(was_on);
    let elapsed = time_while(b, was_off);
    let is_early = b.compare(elapsed, Comparison::Less, preset);
    let output = latch(b, "state", input, is_early);
    let has_been_on = latch(b, "has been on", input, Wire::TRUE);
    let is_shown = b.and(&[has_been_on, is_off]);
    [output, elapsed_output(b, is_shown, elapsed, preset)]
}

/// TRUE from `set`, for as long as `keep` lasts.
fn latch(b: &mut Builder, name: &'static str, set: Wire, keep: Wire) -> Wire {
    let state = b.register(Purpose::Memory(name), Repr::Bool, 0);
    let kept = b.and(&[state.old, keep]);
    let new = b.or(&[set, kept]);
    b.store(state, new)
}

fn pulse(b: &mut Builder, input: Wire, preset: Wire) -> [Wire; 2] {
    let pulsing = b.register(Purpose::Memory("state"), Repr::Bool, 0);
    let edge = b.rising(input);
    let elapsed = time_while(b, pulsing.old);
    let is_early = b.compare(elapsed, Comparison::Less, preset);
    let is_started = b.or(&[edge, pulsing.old]);
    let output = b.and(&[is_started, is_early]);
    let after_pulse = b.select(input, preset.zero(), preset);
    [b.store(pulsing, output), b.select(output, after_pulse, elapsed)]
}
