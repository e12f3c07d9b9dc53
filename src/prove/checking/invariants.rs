//! Finding invariants by elimination: every clause of one or two atoms is a candidate, until those that are left imply
//! themselves in the next frame.
//!
//! This relates two timers in a few steps, where induction would take a frame for each scan of their presets.

use rustc_hash::FxHashSet;

use super::unrolling::Unrolling;
use crate::prove::budget::{Budget, Stop};
use crate::prove::logic::{Gate, Lit, System};

const MOST_ATOMS_IN_PAIRS: usize = 200;
const MOST_SINGLE_ATOMS: usize = 20_000;
/// Random frames that follow each of the solver's, and rule more candidates out at little cost.
const SIMULATED_FRAMES: usize = 12;

pub struct Invariants<'a> {
    system: &'a System,
    budget: &'a Budget<'a>,
    /// A single atom stands twice.
    candidates: Vec<[Lit; 2]>,
    hold_at_reset: bool,
    dice: fastrand::Rng,
}

impl<'a> Invariants<'a> {
    pub fn new(system: &'a System, atoms: &[Lit], budget: &'a Budget) -> Self {
        let support = system.aig.support([system.bad, system.constraint]).into_iter();
        let latches = support.filter(|gate| matches!(system.aig.gates()[*gate], Gate::Latch { .. }));
        let mut seen = FxHashSet::from_iter([Lit::FALSE.gate()]);
        let atoms: Vec<_> = atoms.iter().map(|atom| atom.gate()).filter(|gate| seen.insert(*gate)).collect();
        let both = |gate: usize| [Lit::of_gate(gate), !Lit::of_gate(gate)];

        let singles = atoms.iter().copied().chain(latches.filter(|gate| seen.insert(*gate))).take(MOST_SINGLE_ATOMS);
        let mut candidates: Vec<_> = singles.flat_map(both).map(|lit| [lit, lit]).collect();
        let paired: Vec<_> = atoms.iter().copied().take(MOST_ATOMS_IN_PAIRS).flat_map(both).collect();
        for (position, a) in paired.iter().enumerate() {
            candidates.extend(paired[..position].iter().filter(|b| a.gate() != b.gate()).map(|b| [*a, *b]));
        }
        Self { system, budget, candidates, hold_at_reset: false, dice: fastrand::Rng::with_seed(0) }
    }

    /// Gives clauses that hold in every frame of every run.
    pub fn work(&mut self) -> Result<Vec<[Lit; 2]>, Stop> {
        loop {
            let (clauses, last) = (self.strongest(), usize::from(self.hold_at_reset));
            let mut unrolling = Unrolling::new(&self.system.aig, !self.hold_at_reset, self.budget);
            (0..=last).for_each(|frame| unrolling.require(frame, &[self.system.constraint]));
            let mut breaches = Vec::new();
            for clause in &clauses {
                if self.hold_at_reset {
                    unrolling.require(0, clause);
                }
                let is_broken = unrolling.fresh();
                for lit in clause {
                    let literal = unrolling.literal(last, *lit);
                    unrolling.add([!is_broken, !literal]);
                }
                breaches.push(is_broken);
            }
            unrolling.add(breaches);
            if unrolling.solve(&[])? {
                self.rule_out(&unrolling, last);
            } else if std::mem::replace(&mut self.hold_at_reset, true) {
                return Ok(clauses);
            }
        }
    }

    /// The candidates but for those that a single atom implies.
    fn strongest(&self) -> Vec<[Lit; 2]> {
        let singles: FxHashSet<_> = self.candidates.iter().filter(|[a, b]| a == b).map(|[a, _]| *a).collect();
        self.candidates
            .iter()
            .copied()
            .filter(|[a, b]| a == b || !(singles.contains(a) || singles.contains(b)))
            .collect()
    }

    /// Drops the candidates that fail in the solution's last frame, or in frames that could follow it.
    fn rule_out(&mut self, solution: &Unrolling, last: usize) {
        let (aig, everywhere) = (&self.system.aig, |value: bool| if value { u64::MAX } else { 0 });
        let solved = |frame: usize, gate: usize| everywhere(solution.value(frame, Lit::of_gate(gate)));
        let mut values = aig.evaluate(|gate| solved(0, gate));
        if last == 1 {
            values = aig.simulate(Some(&values), |gate| solved(1, gate));
        }
        let mut is_valid = u64::MAX;
        for _ in 0..SIMULATED_FRAMES {
            is_valid &= self.system.constraint.value_in(&values);
            self.candidates.retain(|[a, b]| !(a.value_in(&values) | b.value_in(&values)) & is_valid == 0);
            // Inputs change only now and then, so that timers get to run.
            values = aig.simulate(Some(&values), |gate| values[gate] ^ self.dice.u64(..) & self.dice.u64(..));
        }
    }
}
