//! Mistakes in the shape of a chart.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::iec::problem::Problem;
use crate::model::network::{Chart, Transition, listed};
use crate::source::{Code, Span};
use crate::value::{Name, NameMap};

/// The active steps that are tried in all, in every combination. A larger chart gets no warning of its joins.
const MOST_TRIED: usize = 200_000;

/// What keeps it from running. `pou` is where it stands.
pub fn errors(chart: &Chart, pou: Span) -> Vec<Problem> {
    let (positions, mut found) = (chart.positions(), Vec::new());
    for (at, step) in chart.steps.iter().enumerate() {
        if positions[&step.name] != at {
            found.push(
                Problem::new(Code::DeclaredTwice, format!("there is a step `{}` already", step.name)).at(step.span),
            );
        }
        for untimed in step.associations.iter().filter(|it| it.qualifier.is_timed() && it.time.is_none()) {
            let (action, qualifier) = (untimed.action.as_str(), untimed.qualifier.letters());
            let problem =
                Problem::new(Code::MissingParameter, format!("the qualifier {qualifier} of `{action}` needs a time"));
            found.push(problem.hint(format!("write it like `{action}({qualifier}, T#5s)`")).at(untimed.span));
        }
    }
    for transition in &chart.transitions {
        for name in transition.from.iter().chain(&transition.to).filter(|name| !positions.contains_key(*name)) {
            let problem = Problem::new(Code::UnknownName, format!("there is no step `{name}`")).at(transition.span);
            found.push(problem.suggest(name.as_str(), positions.keys().map(Name::as_str)));
        }
    }
    if !chart.steps.iter().any(|step| step.is_initial) {
        let problem = Problem::new(Code::BadDeclaration, "the chart has no initial step, so nothing would ever run");
        found.push(
            problem.hint("make its first step an INITIAL_STEP").at(chart.steps.first().map_or(pou, |it| it.span)),
        );
    }
    found
}

/// The chart has to be free of errors. Any condition is taken to come true some time.
pub fn warnings(chart: &Chart) -> Vec<Problem> {
    let net = Net::of(chart);
    let (reached, mut found) = (net.reached_by_any_way(), Vec::new());
    for (step, _) in chart.steps.iter().zip(&reached).filter(|(_, is_reached)| !**is_reached) {
        let message = format!("the step `{}` cannot be reached from an initial step", step.name);
        found.push(Problem::warning(Code::UnreachableStep, message).hint("lead a transition to it").at(step.span));
    }
    let Some(Run { has_fired, doubled }) = net.run() else { return found };
    let was_active: FxHashSet<_> = net.initial.iter().chain(has_fired.iter().flat_map(|at| &net.to[*at])).collect();
    let is_stuck = |at: &usize| !has_fired.contains(at) && net.from[*at].iter().all(|step| was_active.contains(step));
    for Transition { from, to, span, .. } in (0..net.from.len()).filter(is_stuck).map(|at| &chart.transitions[at]) {
        let message =
            format!("{} cannot join to reach {}: only one way of a choice is taken", listed(from), listed(to));
        let hint = "branches that are to join have to start at one transition; alternatives each end in a transition of their own";
        found.push(Problem::warning(Code::NoJoin, message).hint(hint).at(*span));
    }
    if let Some((transition, step)) = doubled {
        let (transition, step) = (&chart.transitions[transition], &chart.steps[step].name);
        let message = format!("parallel branches never join, so `{step}` can be entered while it is still active");
        let hint = "end the branches in one transition that leaves the last step of each";
        found.push(Problem::warning(Code::NoJoin, message).hint(hint).at(transition.span));
    }
    found
}

/// A chart by the positions of its steps.
struct Net {
    initial: Vec<usize>,
    /// For each transition.
    from: Vec<Vec<usize>>,
    to: Vec<Vec<usize>>,
    /// For each step.
    leaving: Vec<Vec<usize>>,
}

struct Run {
    has_fired: BTreeSet<usize>,
    /// The first transition to enter a step that is active, and that step.
    doubled: Option<(usize, usize)>,
}

impl Net {
    fn of(chart: &Chart) -> Self {
        let positions: NameMap<usize> = chart.positions();
        let ends = |side: fn(&Transition) -> &Vec<Name>| -> Vec<Vec<usize>> {
            chart.transitions.iter().map(|it| side(it).iter().map(|name| positions[name]).collect()).collect()
        };
        let (from, to, mut leaving) = (ends(|it| &it.from), ends(|it| &it.to), vec![Vec::new(); chart.steps.len()]);
        from.iter().enumerate().for_each(|(at, steps)| steps.iter().for_each(|step| leaving[*step].push(at)));
        Self { initial: (0..chart.steps.len()).filter(|at| chart.steps[*at].is_initial).collect(), from, to, leaving }
    }

    fn reached_by_any_way(&self) -> Vec<bool> {
        let (mut reached, mut due) = (vec![false; self.leaving.len()], self.initial.clone());
        while let Some(step) = due.pop() {
            if !std::mem::replace(&mut reached[step], true) {
                due.extend(self.leaving[step].iter().flat_map(|transition| &self.to[*transition]));
            }
        }
        reached
    }

    /// Fires one transition at a time, in every order. None if there are too many combinations of active steps.
    fn run(&self) -> Option<Run> {
        let mut run = Run { has_fired: BTreeSet::new(), doubled: None };
        let (mut due, mut seen, mut tried) = (vec![self.initial.clone()], FxHashSet::default(), 0);
        while let Some(active) = due.pop() {
            let leaving = active.iter().flat_map(|step| &self.leaving[*step]).copied();
            for transition in leaving.filter(|at| self.from[*at].iter().all(|step| active.binary_search(step).is_ok()))
            {
                let mut next: Vec<_> =
                    active.iter().copied().filter(|it| !self.from[transition].contains(it)).collect();
                let twice = self.to[transition].iter().find(|step| next.contains(step));
                run.doubled = run.doubled.or(twice.map(|step| (transition, *step)));
                run.has_fired.insert(transition);
                next.extend(&self.to[transition]);
                next.sort_unstable();
                next.dedup();
                tried = Some(tried + next.len()).filter(|tried| *tried <= MOST_TRIED)?;
                due.extend(seen.insert(next.clone()).then_some(next));
            }
        }
        Some(run)
    }
}
