//! Property-directed reachability, also called IC3.
//!
//! Level n holds cubes of states that no run reaches within n frames. States that lead to a bad one are blocked there,
//! and cubes are pushed to later levels. Once a level has nothing of its own, those above it are an invariant.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::Frames;
use super::unrolling::{Literal, Unrolling};
use crate::prove::budget::{Budget, Stop};
use crate::prove::logic::{Gate, Lit, System};

/// Each question leaves a variable behind, so the solver is made afresh after so many.
const QUESTIONS_FOR_A_SOLVER: usize = 1000;
/// Literals in the cubes of all states that wait to be blocked.
const MOST_WAITING_LITERALS: usize = 20_000_000;

/// Values of some latches, in order.
type Cube = Vec<Lit>;

pub struct Pdr<'a> {
    system: &'a System,
    budget: &'a Budget<'a>,
    invariants: Vec<[Lit; 2]>,
    latches: Vec<Lit>,
    /// A cube stands only in the last level at which it is blocked. Level 0 is the reset state, and has none.
    levels: Vec<Vec<Cube>>,
    unrolling: Unrolling<'a>,
    /// For each level, what turns its cubes on in the solver.
    switches: Vec<Literal>,
    questions: usize,
}

/// States from which, with these inputs, a run goes on to those of `successor` or is bad.
struct Obligation {
    cube: Cube,
    inputs: Vec<usize>,
    successor: Option<usize>,
}

impl<'a> Pdr<'a> {
    pub fn new(system: &'a System, invariants: Vec<[Lit; 2]>, budget: &'a Budget) -> Self {
        let support = system.aig.support([system.bad, system.constraint].into_iter().chain(invariants.concat()));
        let latches = support.into_iter().filter(|gate| matches!(system.aig.gates()[*gate], Gate::Latch { .. }));
        let (latches, unrolling) = (latches.map(Lit::of_gate).collect(), Unrolling::new(&system.aig, false, budget));
        let (levels, switches) = (vec![Vec::new()], Vec::new());
        let mut pdr = Self { system, budget, invariants, latches, levels, unrolling, switches, questions: 0 };
        pdr.renew_solver();
        pdr
    }

    /// Gives a bad run, or none if it has proved that there is none.
    pub fn work(&mut self) -> Result<Option<Frames>, Stop> {
        loop {
            let last = self.levels.len() - 1;
            loop {
                let mut assumptions = self.switches_from(last);
                assumptions.push(self.unrolling.literal(0, self.system.bad));
                if !self.unrolling.solve(&assumptions)? {
                    break;
                } else if let Some(run) = self.block(self.obligation(&[self.system.bad], None), last)? {
                    return Ok(Some(run));
                }
            }
            self.levels.push(Vec::new());
            self.switches.push(self.unrolling.fresh());
            if let Some(level) = self.push_cubes()? {
                return self.confirm(&self.levels[level..].concat()).map(|()| None);
            }
        }
    }

    fn constrained(&self) -> Unrolling<'a> {
        let mut unrolling = Unrolling::new(&self.system.aig, false, self.budget);
        unrolling.require(0, &[self.system.constraint]);
        self.invariants.iter().for_each(|clause| unrolling.require(0, clause));
        unrolling
    }

    fn renew_solver(&mut self) {
        (self.unrolling, self.questions) = (self.constrained(), 0);
        self.switches = self.levels.iter().map(|_| self.unrolling.fresh()).collect();
        for latch in &self.latches {
            let latch = self.unrolling.literal(0, *latch);
            self.unrolling.add([!self.switches[0], !latch]);
        }
        for (cubes, switch) in self.levels.iter().zip(&self.switches) {
            cubes.iter().for_each(|cube| exclude(&mut self.unrolling, cube, *switch));
        }
    }

    fn switches_from(&self, level: usize) -> Vec<Literal> {
        self.switches.iter().enumerate().map(|(each, switch)| *switch ^ (each < level)).collect()
    }

    /// The latches of the last solution that are enough, with its inputs, to keep the constraint and make `goals` TRUE.
    fn obligation(&self, goals: &[Lit], successor: Option<usize>) -> Obligation {
        let (mut cube, mut met) = (Cube::new(), FxHashSet::default());
        let mut due: Vec<_> = goals.iter().copied().chain([self.system.constraint]).map(Lit::gate).collect();
        while let Some(gate) = due.pop() {
            let is_true = |lit: Lit| self.unrolling.value(0, lit);
            match self.system.aig.gates()[gate] {
                _ if !met.insert(gate) => {}
                Gate::Latch { .. } => cube.push(Lit::of_gate(gate).inverted_if(!is_true(Lit::of_gate(gate)))),
                Gate::And(a, b) if is_true(a) && is_true(b) => due.extend([a.gate(), b.gate()]),
                Gate::And(a, b) => {
                    due.push(if is_true(a) || (!is_true(b) && met.contains(&b.gate())) { b } else { a }.gate())
                }
                Gate::False | Gate::Input => {}
            }
        }
        cube.sort_unstable();
        Obligation { cube, inputs: self.unrolling.true_inputs(0), successor }
    }

    fn block(&mut self, first: Obligation, last: usize) -> Result<Option<Frames>, Stop> {
        let (mut all, mut literals, mut queue) = (vec![first], 0, BinaryHeap::from([(Reverse(last), 0)]));
        while let Some((Reverse(level), position)) = queue.pop() {
            let cube = all[position].cube.clone();
            if holds_reset(&cube) {
                let chain = std::iter::successors(Some(position), |position| all[*position].successor);
                return Ok(Some(chain.map(|position| all[position].inputs.clone()).collect()));
            } else if self.levels[level..].iter().flatten().any(|blocked| covers(blocked, &cube)) {
                continue;
            }
            if let Some(needed) = self.unreachable_part(&cube, level)? {
                let blocked_to = self.generalise(needed, level)?;
                queue.extend((blocked_to < last).then_some((Reverse(blocked_to + 1), position)));
                continue;
            }
            let next = |latch: &Lit| match self.system.aig.gates()[latch.gate()] {
                Gate::Latch { next } => next,
                _ => *latch,
            };
            let predecessor = all.push_mut(self.obligation(&cube.iter().map(next).collect::<Vec<_>>(), Some(position)));
            literals += predecessor.cube.len() + predecessor.inputs.len();
            if literals > MOST_WAITING_LITERALS {
                return Err(Stop::TooLarge);
            }
            queue.extend([(Reverse(level), position), (Reverse(level - 1), all.len() - 1)]);
        }
        Ok(None)
    }

    /// If no other state of the level before leads into the cube: the part of the cube of which that is known too.
    fn unreachable_part(&mut self, cube: &[Lit], level: usize) -> Result<Option<Cube>, Stop> {
        if self.questions >= QUESTIONS_FOR_A_SOLVER {
            self.renew_solver();
        }
        self.questions += 1;
        let (switch, mut assumptions) = (self.unrolling.fresh(), self.switches_from(level - 1));
        exclude(&mut self.unrolling, cube, switch);
        let next: Vec<_> = cube.iter().map(|lit| self.unrolling.literal(1, *lit)).collect();
        assumptions.extend([switch].iter().chain(&next));
        let is_reached = self.unrolling.solve(&assumptions);
        let needed = cube.iter().zip(next).filter(|(_, next)| self.unrolling.needed(*next));
        let mut part: Cube = needed.map(|(lit, _)| *lit).collect();
        self.unrolling.add([!switch]);
        if holds_reset(&part) {
            part.extend(cube.iter().find(|lit| !lit.is_inverted()));
            part.sort_unstable();
        }
        Ok((!is_reached?).then_some(part))
    }

    /// Blocks as large a cube as it can, at as late a level, and gives that level.
    fn generalise(&mut self, mut cube: Cube, mut level: usize) -> Result<usize, Stop> {
        for lit in cube.clone() {
            let larger: Cube = cube.iter().copied().filter(|each| *each != lit).collect();
            if larger.len() < cube.len() && !holds_reset(&larger) {
                cube = self.unreachable_part(&larger, level)?.unwrap_or(cube);
            }
        }
        while level + 1 < self.levels.len() && self.unreachable_part(&cube, level + 1)?.is_some() {
            level += 1;
        }
        self.insert(cube, level);
        Ok(level)
    }

    fn insert(&mut self, cube: Cube, level: usize) {
        self.levels[..=level].iter_mut().for_each(|cubes| cubes.retain(|old| !covers(&cube, old)));
        exclude(&mut self.unrolling, &cube, self.switches[level]);
        self.levels[level].push(cube);
    }

    /// Gives a level that is left with no cube of its own.
    fn push_cubes(&mut self) -> Result<Option<usize>, Stop> {
        for level in 1..self.levels.len() - 1 {
            for cube in self.levels[level].clone() {
                if self.levels[level].contains(&cube) && self.unreachable_part(&cube, level + 1)?.is_some() {
                    self.insert(cube, level + 1);
                }
            }
            if self.levels[level].is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// Checks the proof on its own, with a new solver, so that no slip in the search can pass for one.
    fn confirm(&self, cubes: &[Cube]) -> Result<(), Stop> {
        let mut unrolling = self.constrained();
        let (holds, mut breaches) = (unrolling.fresh(), vec![unrolling.literal(0, self.system.bad)]);
        for cube in cubes {
            exclude(&mut unrolling, cube, holds);
            let is_entered = *breaches.push_mut(unrolling.fresh());
            for lit in cube {
                let next = unrolling.literal(1, *lit);
                unrolling.add([!is_entered, next]);
            }
        }
        unrolling.add(breaches);
        let is_proof = !cubes.iter().any(|cube| holds_reset(cube)) && !unrolling.solve(&[holds])?;
        assert!(is_proof, "the blocked cubes are an invariant that rules the bad states out");
        Ok(())
    }
}

fn exclude(unrolling: &mut Unrolling, cube: &[Lit], switch: Literal) {
    let clause: Vec<_> = cube.iter().map(|lit| !unrolling.literal(0, *lit)).chain([!switch]).collect();
    unrolling.add(clause);
}

/// All latches start as FALSE.
fn holds_reset(cube: &[Lit]) -> bool {
    cube.iter().all(|lit| lit.is_inverted())
}

fn covers(larger: &[Lit], smaller: &[Lit]) -> bool {
    larger.len() <= smaller.len() && larger.iter().all(|lit| smaller.binary_search(lit).is_ok())
}
