//! Finding the event that made the difference, by running the past again without it.

use rustc_hash::FxHashSet;

use super::Since;
use super::alternative::{Alternative, WORK_FOR_A_SCAN};
use crate::circuit::{Dataflow, NodeId, Op};
use crate::model::{ActionKind, Probe};
use crate::simulator::{Action, Event, History};

/// The operations that one question may spend on such runs, about a second's worth, besides [`SURE_TRIALS`].
const WORK: u64 = 3_000_000_000;
/// So many events are tried however long ago they were.
const SURE_TRIALS: usize = 3;
/// Of the events before the value arose, and of those after it. A link makes millions.
const MOST_SUSPECTS: usize = 20_000;

/// An event without which the value would be another.
pub struct Culprit {
    pub run: Alternative,
    /// The scan in which the difference shows.
    pub scan: u64,
}

/// What is asked about, and the search for what caused it.
pub struct Inquiry<'a> {
    history: &'a History,
    text: &'a str,
    probe: &'a Probe,
    scan: u64,
    /// The scan in which the value arose.
    onset: Option<u64>,
    /// The events that could matter, the likeliest first.
    suspects: Vec<(u64, Event)>,
    trials: usize,
    work_left: u64,
}

struct Trial {
    run: Alternative,
    differs_now: bool,
    differs_at_onset: bool,
}

impl<'a> Inquiry<'a> {
    pub fn new(history: &'a History, text: &'a str, probe: &'a Probe, scan: u64, since: Since) -> Self {
        let (cone, edit) = (cone(&history.program_at(scan).dataflow, probe.sources()), history.last_edit(scan));
        let could_matter = |(at, event): &(u64, Event)| match event {
            _ if *at <= history.oldest() && history.oldest() > 0 => false,
            Event::Action(action) => *at < edit || action.target().nodes.iter().any(|node| cone.contains(node)),
            Event::Edit(_) => true,
        };
        let after_onset = since.scan().unwrap_or(scan) + 1;
        let latest_in = |scans| history.events().in_scans(scans).rev().filter(could_matter).take(MOST_SUSPECTS);
        let suspects = latest_in(0..after_onset).chain(latest_in(after_onset..scan + 1)).collect();
        Self { history, text, probe, scan, onset: since.scan(), suspects, trials: 0, work_left: WORK }
    }

    /// The last event before the value arose that mattered. One that only brought the value sooner gives way to an
    /// event on which alone it now rests.
    pub fn culprit(&mut self) -> Option<Culprit> {
        let (mut hastened, mut needed) = (None, None);
        for position in 0..self.suspects.len() {
            let Some(Trial { run, differs_now, differs_at_onset }) = self.trial(&self.suspects[position].clone())
            else {
                break;
            };
            if differs_now && (hastened.is_none() || needed.is_some()) {
                return hastened.or(Some(Culprit { run, scan: self.scan }));
            } else if differs_now {
                needed = Some(Culprit { run, scan: self.scan });
            } else if differs_at_onset && hastened.is_none() {
                hastened = self.onset.map(|scan| Culprit { run, scan });
            }
        }
        needed.or(hastened)
    }

    /// The forces that still show in the value. They are easily forgotten once they have been released.
    pub fn forces(&mut self) -> Vec<(u64, Action)> {
        let mut found = Vec::new();
        for suspect in std::mem::take(&mut self.suspects) {
            if let (at, Event::Action(action)) = &suspect
                && action.verb() == ActionKind::Force
                && self.trial(&suspect).is_some_and(|trial| trial.differs_now)
            {
                found.push((*at, action.clone()));
            }
        }
        found
    }

    /// None once the work is spent.
    fn trial(&mut self, &(at, ref event): &(u64, Event)) -> Option<Trial> {
        self.trials += 1;
        if self.trials > SURE_TRIALS {
            let scans = self.scan + 1 - self.history.stretch_to(at).start;
            let work = scans * (self.history.cost_at(at) + WORK_FOR_A_SCAN) as u64;
            self.work_left = self.work_left.checked_sub(work + 50 * self.suspects.len() as u64)?;
        }
        let run = Alternative::new(self.history, at, event, self.scan);
        let differs =
            |scan: u64| scan >= at && run.changes(self.history, self.probe, |other| other.probe(self.text).ok(), scan);
        let (differs_now, differs_at_onset) = (differs(self.scan), self.onset.is_some_and(differs));
        Some(Trial { run, differs_now, differs_at_onset })
    }
}

/// All that the nodes depend on, in any scan.
fn cone(flow: &Dataflow, nodes: impl Iterator<Item = NodeId>) -> FxHashSet<NodeId> {
    let mut due: Vec<_> = nodes.collect();
    let mut found: FxHashSet<_> = due.iter().copied().collect();
    while let Some(node) = due.pop() {
        let source = if let Op::Prev { source, .. } = flow.node(node).op { Some(source) } else { None };
        due.extend(flow.operands(node).chain(source).filter(|operand| found.insert(*operand)));
    }
    found
}
