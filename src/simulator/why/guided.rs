//! The main chain of an explanation, when it is known which event made the difference.

use super::alternative::differs;
use super::causes::Causes;
use super::culprit::Culprit;
use super::frontier::{NodeAtScan, has_own_line};
use super::trail::trail;
use super::{ExplanationBuilder, Kind, Step, Why, describe};
use crate::compile::Program;
use crate::model::Probe;
use crate::simulator::{Action, Event};

/// Of a longer chain, the middle is left out.
const LONGEST_CHAIN: usize = 80;

impl ExplanationBuilder<'_> {
    /// `causes` are those of the first step, as its own operands suggest them. It is `signal`, or else an expression.
    pub(super) fn follow(
        &mut self,
        why: &mut Why,
        culprit: &Culprit,
        probe: &Probe,
        signal: Option<NodeAtScan>,
        causes: Causes,
    ) {
        match &culprit.run.event {
            Event::Action(action) => {
                let lines = self.lines_to(action, culprit, probe, signal);
                self.follow_lines(why, lines, causes, Kind::of_action(action.verb(), culprit.run.at));
            }
            Event::Edit(_) => self.follow_to_edit(why, culprit, causes),
        }
    }

    fn lines_to(
        &mut self,
        action: &Action,
        culprit: &Culprit,
        probe: &Probe,
        signal: Option<NodeAtScan>,
    ) -> Vec<NodeAtScan> {
        let (history, scan) = (self.past.history, culprit.scan);
        if let Some(signal) = signal {
            let mut lines = trail(history, &culprit.run, action, signal.clone().in_scan(scan));
            lines.pop_if(|last| (last.node, last.scan) == (signal.node, signal.scan));
            return lines;
        }
        let (real, other) = (self.past.at(scan), culprit.run.history.engine_at(scan));
        let Some(source) = probe.sources().find(|node| differs(*node, &real, &other)) else { return Vec::new() };
        let mut lines = trail(history, &culprit.run, action, NodeAtScan::new(source, scan));
        if has_own_line(&real, source) && (lines[0].node, lines[0].scan) != (source, scan) {
            lines.insert(0, NodeAtScan::new(source, scan));
        }
        lines
    }

    fn follow_lines(&mut self, why: &mut Why, mut lines: Vec<NodeAtScan>, first_causes: Causes, end: Kind) {
        let (gap, skipped) = (LONGEST_CHAIN / 2, lines.len().saturating_sub(LONGEST_CHAIN));
        if skipped > 0 {
            lines.drain(gap..gap + skipped);
        }
        let (mut step, mut causes, count) = (0, Some(first_causes), lines.len());
        for (position, line) in lines.into_iter().enumerate() {
            let mut own = causes.take().unwrap_or_default();
            // The trail passes over loops, and leaves the assignment in one to be shown here.
            let mut shown = Vec::new();
            while let Some(inner) = own.trigger.clone().filter(|it| it.pass.is_some() && !shown.contains(&it.node)) {
                step = self.explain(why, step, own);
                own = Causes::of(&mut self.past, &inner);
                shown.push(inner.node);
            }
            let led = own.led_by(&mut self.past, line.clone());
            step = self.explain(why, step, led);
            why.steps[step].skipped = if position == gap { skipped } else { 0 };
            causes = (position + 1 < count).then(|| Causes::of(&mut self.past, &line));
        }
        (why.steps[step].kind, why.steps[step].folded) = (end, None);
    }

    /// The programs differ, so only signals can be compared. The chain goes through those that the edit changed.
    fn follow_to_edit(&mut self, why: &mut Why, culprit: &Culprit, mut causes: Causes) {
        let (history, edit) = (self.past.history, culprit.run.at);
        let (mut step, mut met) = (0, vec![why.steps[0].signal.clone()]);
        while met.len() < LONGEST_CHAIN {
            let is_changed = |lead: &&NodeAtScan| {
                let program = history.program_at(lead.scan);
                let path = program.top.site(lead.node).signal().map(|(path, ..)| path);
                let path = path.filter(|path| lead.scan >= edit && !met.iter().flatten().any(|it| it == path));
                path.is_some_and(|path| {
                    let find = |program: &Program| program.probe_at(&path);
                    find(program).is_some_and(|probe| culprit.run.changes(history, &probe, find, lead.scan))
                })
            };
            let Some(line) = causes.all().find(is_changed).cloned() else { break };
            let led = causes.led_by(&mut self.past, line.clone());
            step = self.explain(why, step, led);
            met.push(why.steps[step].signal.clone());
            causes = if why.steps[step].is_folded() { Causes::of(&mut self.past, &line) } else { Causes::default() };
        }
        let conditions = causes.into_conditions(&mut self.past);
        self.attach(why, step, conditions);
        let position = why.steps.len();
        why.steps.push(Step::of_edit(edit));
        why.steps[step].causes.insert(0, position);
        why.steps[step].folded = None;
    }

    /// Gives the trigger's step.
    fn explain(&mut self, why: &mut Why, step: usize, causes: Causes) -> usize {
        if let Some(lead) = why.steps[step].folded.take() {
            self.opened.insert((lead.node, lead.scan));
        }
        self.attach(why, step, causes).unwrap_or(step)
    }

    /// Adds a force to the causes of the first step, unless the explanation has it already.
    pub(super) fn mention(&mut self, why: &mut Why, scan: u64, force: &Action) {
        let kind = Kind::Force(Some(scan));
        if why.steps.iter().all(|step| step.kind != kind) && !why.steps[0].causes.is_empty() {
            let step = Step { kind, ..describe::step(&mut self.past, NodeAtScan::new(force.target().nodes[0], scan)) };
            let position = why.steps.len();
            why.steps.push(step);
            why.steps[0].causes.insert(1, position);
        }
    }
}
