use super::PinType::T;
use super::{Class, Primitive};
use crate::circuit::{Builder, Comparison, Op, Purpose, Wire};
use crate::value::Scalar::Bool;

pub fn blocks() -> Vec<Primitive> {
    vec![
        Primitive::new("CTU", "Counts up. It goes on past PV, and stops at the greatest value of its type. Also called up counter.")
            .on(Class::Integer)
            .input("CU", Bool, "A rising edge adds 1.")
            .optional("R", Bool, "Resets the count to 0.")
            .optional("PV", T, "The preset value.")
            .output("Q", Bool, "TRUE while CV is at least PV.")
            .output("CV", T, "The count.")
            .remembers(|b, inputs| {
                let [up, reset, preset] = inputs.first();
                let [has_arrived, _, count] = counter(b, [up, Wire::FALSE, reset, Wire::FALSE, preset]);
                [has_arrived, count]
            }),
        Primitive::new("CTD", "Counts down. It goes on past 0, and stops at the least value of its type. Also called down counter.")
            .on(Class::Integer)
            .input("CD", Bool, "A rising edge takes 1 away.")
            .optional("LD", Bool, "Loads PV.")
            .optional("PV", T, "The preset value.")
            .output("Q", Bool, "TRUE while CV is at most 0.")
            .output("CV", T, "The count.")
            .remembers(|b, inputs| {
                let [down, load, preset] = inputs.first();
                let [_, is_empty, count] = counter(b, [Wire::FALSE, down, Wire::FALSE, load, preset]);
                [is_empty, count]
            }),
        Primitive::new("CTUD", "Counts up and down, within the range of its type. Both edges in one scan cancel. Also called up-down counter.")
            .on(Class::Integer)
            .optional("CU", Bool, "A rising edge adds 1.")
            .optional("CD", Bool, "A rising edge takes 1 away.")
            .optional("R", Bool, "Resets the count to 0, even while LD is TRUE.")
            .optional("LD", Bool, "Loads PV.")
            .optional("PV", T, "The preset value.")
            .output("QU", Bool, "TRUE while CV is at least PV.")
            .output("QD", Bool, "TRUE while CV is at most 0.")
            .output("CV", T, "The count.")
            .remembers(|b, inputs| counter(b, inputs.first())),
    ]
}

fn counter(b: &mut Builder, [up, down, reset, load, preset]: [Wire; 5]) -> [Wire; 3] {
    let repr = preset.repr();
    let state = b.register(Purpose::Memory("count"), repr, 0);
    let [up, down] = [up, down].map(|input| if input == Wire::FALSE { input } else { b.rising(input) });
    let mut count = state.old;
    for (edge, opposite, op, end) in
        [(up, down, Op::Add, *repr.range().end()), (down, up, Op::Sub, *repr.range().start())]
    {
        if edge != Wire::FALSE {
            let is_alone = b.and_not(edge, opposite);
            let has_room = b.compare(state.old, Comparison::Unequal, Wire::integer(repr, end));
            let counts = b.and(&[is_alone, has_room]);
            let stepped = b.op(op, &[state.old, Wire::integer(repr, 1)]);
            count = b.select(counts, count, stepped);
        }
    }
    let loaded = b.select(load, count, preset);
    let new = b.select(reset, loaded, preset.zero());
    let count = b.store(state, new);
    [b.compare(preset, Comparison::AtMost, count), b.compare(count, Comparison::AtMost, count.zero()), count]
}
