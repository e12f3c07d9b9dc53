//! Putting steps in an order in which each finds what it reads.
//!
//! A box may feed itself through unrelated pins. It is then called more than once in a scan, each time with the inputs
//! that are known so far, and works out only the phase of its body that they allow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Routine, Step, Work};
use crate::model::Role;
use crate::model::formula::{Formula, SignalName};
use crate::source::{Code, CompileResult, fail_with_hint};

impl Routine {
    /// Its steps for each phase. `arrivals` has the phase in which each input is given, or is empty for just one.
    pub fn scheduled(&self, arrivals: &[usize]) -> CompileResult<Vec<Vec<Step>>> {
        let inputs: FxHashMap<_, _> =
            self.pins(Role::Input).map(|pin| &pin.name).zip(arrivals.iter().copied()).collect();
        let promised = |phase| {
            let is_known = |output| inputs.iter().all(|(input, at)| *at <= phase || !self.needs(output, input));
            self.pins(Role::Output).map(|pin| &pin.name).filter(|output| is_known(output)).collect()
        };
        let early: Vec<_> = (0..arrivals.iter().copied().max().unwrap_or(0)).map(promised).collect();
        in_order(self.steps.clone(), &inputs, &early)
    }
}

/// `early` has the outputs that each phase but the last has to give.
fn in_order(
    mut steps: Vec<Step>,
    inputs: &FxHashMap<&SignalName, usize>,
    early: &[FxHashSet<&SignalName>],
) -> CompileResult<Vec<Vec<Step>>> {
    for step in &mut steps {
        if let Work::Loop(inner) = &mut step.work {
            inner.steps = in_order(std::mem::take(&mut inner.steps), &FxHashMap::default(), &[])?.concat();
        }
    }
    loop {
        let knot = match Order::new(&steps, inputs).run(early) {
            Ok(phases) => return Ok(phases),
            Err(knot) => knot,
        };
        if knot.iter().all(|step| steps[*step].counters.is_empty()) {
            let span = knot.iter().min().map_or(steps[0].span, |step| steps[*step].span);
            let message = "an export cannot order this: it feeds itself through other parts of one signal, or through a standard block";
            return fail_with_hint(
                Code::NotExported,
                span,
                message,
                "give the parts signals of their own, or use `prev`",
            );
        }
        // An array whose elements feed one another can be ordered element by element.
        let parts = |(at, step): (usize, Step)| if knot.contains(&at) { step.unrolled() } else { vec![step] };
        steps = steps.into_iter().enumerate().flat_map(parts).collect();
    }
}

/// A step, and a position among what it reads or writes.
type Slot = (usize, usize);

struct Order<'a> {
    steps: &'a [Step],
    states: Vec<StepState>,
    /// The inputs of steps that wait for each phase.
    arrivals: Vec<(usize, Slot)>,
    ready: BinaryHeap<Reverse<usize>>,
    /// The phase of the routine, the step, and which run of that it is.
    runs: Vec<(usize, usize, usize)>,
}

#[derive(Default)]
struct StepState {
    /// For each input: the outputs that feed it, how many of those are still to come, and the run that was given it.
    sources: Vec<Vec<Slot>>,
    missing: Vec<usize>,
    given_in: Vec<Option<usize>>,
    /// For each output: its signal, the inputs that it feeds, and the run that gave it.
    writes: Vec<SignalName>,
    readers: Vec<Vec<Slot>>,
    done_in: Vec<Option<usize>>,
    runs: usize,
}

impl<'a> Order<'a> {
    fn new(steps: &'a [Step], inputs: &FxHashMap<&SignalName, usize>) -> Self {
        let (mut writers, mut states) = (FxHashMap::<(SignalName, Vec<i128>), Vec<Slot>>::default(), Vec::new());
        let mut depths = FxHashMap::default();
        for (at, step) in steps.iter().enumerate() {
            let (writes, fixed): (_, Vec<_>) =
                (step.writes(), step.indices.iter().map_while(Formula::as_integer).collect());
            for (output, signal) in writes.iter().enumerate() {
                depths.insert(signal.clone(), fixed.len());
                (0..=fixed.len()).for_each(|it| {
                    writers.entry((signal.clone(), fixed[..it].to_vec())).or_default().push((at, output))
                });
            }
            let (readers, done_in) = (vec![Vec::new(); writes.len()], vec![None; writes.len()]);
            states.push(StepState { writes, readers, done_in, ..StepState::default() });
        }
        let mut arrivals = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            for (input, reads) in step.reads().into_iter().enumerate() {
                arrivals
                    .push((reads.iter().filter_map(|(it, _)| inputs.get(it).copied()).max().unwrap_or(0), (at, input)));
                let mut sources = Vec::new();
                for (signal, mut fixed) in reads {
                    fixed.truncate(depths.get(&signal).copied().unwrap_or(0));
                    sources.extend(writers.get(&(signal, fixed)).into_iter().flatten());
                }
                sources.iter().for_each(|(step, output): &Slot| states[*step].readers[*output].push((at, input)));
                let state = &mut states[at];
                state.missing.push(sources.len() + 1);
                state.sources.push(sources);
                state.given_in.push(None);
            }
        }
        Self { steps, states, arrivals, ready: BinaryHeap::new(), runs: Vec::new() }
    }

    /// Fails with the steps that wait for one another.
    fn run(mut self, early: &[FxHashSet<&SignalName>]) -> Result<Vec<Vec<Step>>, FxHashSet<usize>> {
        for phase in 0..=early.len() {
            for (_, slot) in self.arrivals.clone().into_iter().filter(|(at, _)| *at == phase) {
                self.supply(slot);
            }
            loop {
                while let Some(Reverse(step)) = self.ready.pop() {
                    self.add_run(phase, step);
                }
                let mut awaited = early.get(phase).map_or_else(|| self.in_cycles(), |outputs| self.leading_to(outputs));
                awaited.sort_unstable();
                match awaited.iter().find(|slot| self.can_give(**slot)) {
                    Some((step, _)) => self.add_run(phase, *step),
                    None if awaited.is_empty() => break,
                    None => return Err(awaited.into_iter().map(|(step, _)| step).collect()),
                }
            }
        }
        let mut phases = vec![Vec::new(); early.len() + 1];
        self.runs.iter().for_each(|(phase, step, run)| phases[*phase].push(self.part(*step, *run)));
        Ok(phases)
    }

    fn supply(&mut self, (step, input): Slot) {
        let state = &mut self.states[step];
        state.missing[input] -= 1;
        if state.missing[input] == 0 && state.missing.iter().all(|missing| *missing == 0) {
            self.ready.push(Reverse(step));
        }
    }

    fn can_give(&self, (step, output): Slot) -> bool {
        let mut inputs = self.states[step].missing.iter().enumerate();
        self.states[step].done_in[output].is_none()
            && inputs.all(|(input, missing)| *missing == 0 || !self.steps[step].needs(output, input))
    }

    fn add_run(&mut self, phase: usize, step: usize) {
        let outputs: Vec<_> = (0..self.states[step].writes.len()).filter(|it| self.can_give((step, *it))).collect();
        let state = &mut self.states[step];
        let run = state.runs;
        state.runs += 1;
        for (given_in, _) in state.given_in.iter_mut().zip(&state.missing).filter(|(_, missing)| **missing == 0) {
            given_in.get_or_insert(run);
        }
        self.runs.push((phase, step, run));
        for output in outputs {
            self.states[step].done_in[output] = Some(run);
            self.states[step].readers[output].clone().into_iter().for_each(|reader| self.supply(reader));
        }
    }

    fn undone(&self) -> impl Iterator<Item = Slot> {
        let outputs =
            self.states.iter().enumerate().flat_map(|(step, it)| (0..it.writes.len()).map(move |at| (step, at)));
        outputs.filter(|(step, output)| self.states[*step].done_in[*output].is_none())
    }

    fn leading_to(&self, signals: &FxHashSet<&SignalName>) -> Vec<Slot> {
        let mut due: Vec<_> =
            self.undone().filter(|(step, at)| signals.contains(&self.states[*step].writes[*at])).collect();
        let mut found = FxHashSet::from_iter(due.iter().copied());
        while let Some((step, output)) = due.pop() {
            let inputs = self.states[step]
                .sources
                .iter()
                .enumerate()
                .filter(|(input, _)| self.steps[step].needs(output, *input));
            let sources = inputs.flat_map(|(_, sources)| sources).copied();
            due.extend(
                sources.filter(|(step, at)| self.states[*step].done_in[*at].is_none() && found.insert((*step, *at))),
            );
        }
        found.into_iter().collect()
    }

    /// The outputs that lead back to their own step.
    fn in_cycles(&self) -> Vec<Slot> {
        let readers = |(step, output): Slot| self.states[step].readers[output].iter().map(|(reader, _)| *reader);
        let edges = self.undone().flat_map(|slot| readers(slot).map(move |reader| (slot.0 as u32, reader as u32)));
        let mut groups = vec![0; self.steps.len()];
        for (group, steps) in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).into_iter().enumerate() {
            steps.into_iter().for_each(|step| groups[step.index()] = group);
        }
        self.undone().filter(|slot| readers(*slot).any(|reader| groups[reader] == groups[slot.0])).collect()
    }

    /// A step with only the pins of one of its runs.
    fn part(&self, step: usize, run: usize) -> Step {
        let (state, mut part) = (&self.states[step], self.steps[step].clone());
        if let (Work::Call(call), 2..) = (&mut part.work, state.runs) {
            let arrival = |pin: &SignalName| state.given_in[1 + call.inputs.iter().position(|(own, _)| own == pin)?];
            let arrivals: Rc<[_]> = call.callee.pins(Role::Input).map(|pin| arrival(&pin.name).unwrap_or(0)).collect();
            let (mut inputs, mut outputs) = (state.given_in[1..].iter(), state.done_in.iter());
            call.inputs.retain(|_| inputs.next() == Some(&Some(run)));
            call.outputs.retain(|_| outputs.next() == Some(&Some(run)));
            call.phase = Some((run, arrivals));
            part.comment.retain(|_| run == 0);
        }
        part
    }
}
