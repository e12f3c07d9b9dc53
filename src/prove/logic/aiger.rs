//! The binary AIGER format, which other model checkers read.

use super::aig::{Gate, Lit, System};

impl System {
    /// It has one output, which can be TRUE only if `bad` can. The constraint is folded into that.
    pub fn into_aiger(mut self) -> Vec<u8> {
        let was_broken = self.aig.latch(false);
        let is_broken = self.aig.or(was_broken, !self.constraint);
        self.aig.feed(was_broken, is_broken);
        let output = self.aig.and(self.bad, !is_broken);

        let gates = self.aig.gates();
        let rank = |gate: &usize| match gates[*gate] {
            Gate::False => 0,
            Gate::Input => 1,
            Gate::Latch { .. } => 2,
            Gate::And(..) => 3,
        };
        let mut order = self.aig.support([Lit::FALSE, output, was_broken]);
        order.sort_by_key(rank);
        let mut numbers = vec![0; gates.len()];
        order.iter().enumerate().for_each(|(number, gate)| numbers[*gate] = number);
        let number = |lit: Lit| 2 * numbers[lit.gate()] + usize::from(lit.is_inverted());

        let [inputs, latches, ands] = [1, 2, 3].map(|kind| order.iter().filter(|gate| rank(gate) == kind).count());
        let mut text = format!("aig {} {inputs} {latches} 1 {ands}\n", order.len() - 1);
        let mut bytes = Vec::new();
        for gate in order {
            match gates[gate] {
                Gate::Latch { next } => text += &format!("{}\n", number(next)),
                Gate::And(a, b) => {
                    let (low, high) = (number(a).min(number(b)), number(a).max(number(b)));
                    push_difference(&mut bytes, number(Lit::of_gate(gate)) - high);
                    push_difference(&mut bytes, high - low);
                }
                Gate::False | Gate::Input => {}
            }
        }
        [format!("{text}{}\n", number(output)).into_bytes(), bytes].concat()
    }
}

/// Seven bits in each byte, the lowest first.
fn push_difference(bytes: &mut Vec<u8>, mut difference: usize) {
    while difference >= 0x80 {
        bytes.push(difference as u8 | 0x80);
        difference >>= 7;
    }
    bytes.push(difference as u8);
}
