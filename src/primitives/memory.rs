use super::Primitive;
use crate::circuit::Purpose;
use crate::value::Repr;
use crate::value::Scalar::Bool;

pub fn blocks() -> Vec<Primitive> {
    vec![
        Primitive::new("RS", "A trigger (flip-flop) in which reset wins. Also called latching relay, latch, seal-in, reset-dominant bistable.")
            .optional("S", Bool, "Sets the trigger.")
            .optional("R1", Bool, "Resets it, even while S is TRUE.")
            .output("Q1", Bool, "The state.")
            .remembers(|b, inputs| {
                let [set, reset] = inputs.first();
                let state = b.register(Purpose::Memory("state"), Repr::Bool, 0);
                let held = b.or(&[set, state.old]);
                let new = b.and_not(held, reset);
                [b.store(state, new)]
            }),
        Primitive::new("SR", "A trigger (flip-flop) in which set wins. Also called latching relay, latch, set-dominant bistable.")
            .optional("S1", Bool, "Sets the trigger, even while R is TRUE.")
            .optional("R", Bool, "Resets it.")
            .output("Q1", Bool, "The state.")
            .remembers(|b, inputs| {
                let [set, reset] = inputs.first();
                let state = b.register(Purpose::Memory("state"), Repr::Bool, 0);
                let held = b.and_not(state.old, reset);
                let new = b.or(&[set, held]);
                [b.store(state, new)]
            }),
        Primitive::new("R_TRIG", "Finds a rising edge. An input that is TRUE in the first scan counts as one. Also called one-shot, positive edge.")
            .input("CLK", Bool, "The signal to watch.")
            .output("Q", Bool, "TRUE for the one scan in which CLK turns TRUE.")
            .remembers(|b, inputs| [b.rising(inputs.signals[0].wire())]),
        Primitive::new("F_TRIG", "Finds a falling edge. An input that is FALSE in the first scan counts as one. Also called negative edge.")
            .input("CLK", Bool, "The signal to watch.")
            .output("Q", Bool, "TRUE for the one scan in which CLK turns FALSE.")
            .remembers(|b, inputs| {
                let [clock] = inputs.first();
                let was = b.prev(clock, 1);
                [b.and_not(was, clock)]
            }),
    ]
}
