//! A problem as a circuit of bits, with one frame for each scan.
//!
//! Every run of the diagram is a run of the circuit. The circuit may have more, where an operation is left open.

mod encoder;
mod operations;
mod outside;
#[cfg(test)]
mod tests;
mod timers;

use encoder::Encoder;
pub use encoder::NotEncoded;
use outside::Outside;
use timers::Counting;
pub use timers::Timers;

use super::budget::Budget;
use super::cone::Cone;
use super::logic::words;
use super::logic::{Lit, System};
use super::problem::{Problem, Subject};
use super::running::Run;
use crate::circuit::Op;
use crate::value::Repr;

/// A timer that runs out sooner is not worth skipping.
const LONG_TIMER_SCANS: u64 = 16;
/// Each pair of timers is compared, so there is room for only so many.
const MOST_RELATED_TIMERS: usize = 8;

pub struct Encoding {
    pub system: System,
    /// The conditions of which an invariant is likely to be made, the likeliest first.
    pub atoms: Vec<Lit>,
    pub has_open_results: bool,
    pub has_unfinished_loop: bool,
    outside: Outside,
}

impl Encoding {
    pub fn new(cone: &Cone, timers: &Timers, problem: &Problem, budget: &Budget) -> Result<Self, NotEncoded> {
        let mut encoder = Encoder::new(cone, timers, 0, budget);
        encoder.scan()?;
        Self::finish(encoder, problem, Lit::TRUE)
    }

    /// One in which a frame may stand for many scans, if only timers run in them. It serves only to find runs.
    pub fn with_skips(cone: &Cone, timers: &Timers, problem: &Problem, budget: &Budget) -> Option<Self> {
        let longest = timers.presets().max().filter(|scans| *scans >= LONG_TIMER_SCANS)?;
        let mut encoder = Encoder::new(cone, timers, Counting::UpTo(longest).width(), budget);
        encoder.scan().ok()?;

        // Times only grow, so if no comparison differs from the idle scan before, none has in between.
        let (mut conditions, mut levels) = encoder.outside.levels();
        let of_times = cone.nodes.iter().filter(|node| matches!(cone.flow.node(**node).op, Op::Compare(_, Repr::I64)));
        levels.extend(of_times.filter_map(|node| Some(encoder.symbols.get(node)?.bits[0])));
        conditions.append(&mut encoder.is_unchanged);
        let aig = &mut encoder.operations.aig;
        let (is_idle, earlier) =
            (aig.all(conditions), levels.iter().map(|level| aig.delayed(*level)).collect::<Vec<_>>());
        let may_skip = [is_idle, aig.delayed(is_idle), aig.equal(&levels, &earlier)];
        let (may_skip, skips_none) = (aig.all(may_skip), aig.is_zero(&encoder.outside.skipped));
        let constraint = aig.or(may_skip, skips_none);
        Self::finish(encoder, problem, constraint).ok()
    }

    fn finish(mut encoder: Encoder, problem: &Problem, constraint: Lit) -> Result<Self, NotEncoded> {
        let goal = encoder.condition(&problem.goal)?.inverted_if(!problem.wanted);
        let after = problem.after.as_ref().map(|after| encoder.condition(after)).transpose()?;
        let assumptions = problem.assumptions.iter().map(|it| encoder.condition(it)).collect::<Result<Vec<_>, _>>()?;
        let mut atoms = atoms(&mut encoder);

        let (is_unfinished, aig) = (encoder.is_unfinished, &mut encoder.operations.aig);
        let is_ready = after.map_or(Lit::TRUE, |after| {
            let in_same_run = aig.and(after, !encoder.outside.restarts);
            aig.delayed(in_same_run)
        });
        // Where a loop goes on, nothing is known of the scan, not even that it breaks an assumption.
        let (is_hit, is_assumed) = (aig.and(goal, is_ready), aig.all(assumptions));
        let (bad, is_assumed) = (aig.or(is_hit, is_unfinished), aig.or(is_assumed, is_unfinished));
        let constraint = aig.and(constraint, is_assumed);
        atoms.insert(0, bad);
        Ok(Self {
            has_open_results: encoder.operations.has_open_results(),
            has_unfinished_loop: is_unfinished != Lit::FALSE,
            system: System { aig: encoder.operations.aig, bad, constraint },
            atoms,
            outside: encoder.outside,
        })
    }

    /// `frames` lists the circuit's inputs that are TRUE in each.
    pub fn run(&self, subject: &Subject, frames: &[Vec<usize>]) -> Run {
        self.outside.run(subject, &self.system.aig, frames)
    }
}

/// The BOOL registers, the comparisons, and how the timers stand to their presets and to one another.
fn atoms(encoder: &mut Encoder) -> Vec<Lit> {
    let cone = encoder.cone;
    let bits_of = |is_wanted: fn(Op) -> bool| {
        let nodes = cone
            .nodes
            .iter()
            .filter(move |id| cone.flow.node(**id).repr == Repr::Bool && is_wanted(cone.flow.node(**id).op));
        nodes.filter_map(|id| Some(encoder.symbols.get(id)?.bits[0])).collect::<Vec<_>>()
    };
    let mut atoms = bits_of(|op| matches!(op, Op::Prev { .. }));
    let comparisons = bits_of(|op| matches!(op, Op::Compare(..)));
    let timers: Vec<_> =
        cone.nodes.iter().filter_map(|id| Some((encoder.counts.get(id)?, encoder.timers.elapsed[id]))).collect();
    let aig = &mut encoder.operations.aig;
    for (count, Counting::UpTo(most) | Counting::Round(most)) in &timers {
        atoms.extend([1, i128::from(*most) + 1].map(|bound| aig.is_at_least(count, bound)));
    }
    let related = &timers[..timers.len().min(MOST_RELATED_TIMERS)];
    for ((a, _), (b, _)) in related.iter().flat_map(|a| related.iter().map(move |b| (a, b))).filter(|(a, b)| a.0 != b.0)
    {
        let width = a.len().max(b.len()) + 1;
        let [a, b] = [a, b].map(|count| words::resized(count, width, false));
        let after_b = aig.sum(&b, &words::constant(1, width));
        atoms.extend([aig.less(&b, &a, false), aig.less(&after_b, &a, false)]);
    }
    atoms.extend(comparisons);
    atoms
}
