//! Why a signal has its value: the chain of deciding inputs, back to what came from outside.

mod causes;
mod describe;
mod frontier;
mod past;
#[cfg(test)]
mod tests;
pub mod text;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::History;
use crate::circuit::{NodeId, Op};
use crate::compile::{Reading, Understood};
use crate::value::{Name, Value};
use causes::Causes;
use frontier::Lead;
use past::Past;

/// The steps that are added at once, after which the rest stays folded.
const MOST_STEPS: usize = 400;
/// Side branches are opened only while the explanation is shorter than this.
const SHORT: usize = 16;
const MOST_CAUSES: usize = 40;

/// A tree. Its root is the first step.
#[derive(Clone, Debug)]
pub struct Why {
    steps: Vec<Step>,
}

/// A signal in one scan.
#[derive(Clone, Debug)]
pub struct Step {
    pub path: String,
    /// The built-in block that computes it.
    pub block: Option<Name>,
    pub value: Value,
    pub is_bad: bool,
    /// The scan in which it is explained.
    pub scan: u64,
    /// It kept its value at least to this scan.
    pub until: u64,
    /// Since when it has had this value or, if it is bad, has been bad.
    pub since: Since,
    pub kind: Kind,
    /// Its own node, last, and the pins and operations that lead from it to the step that it explains.
    pub nodes: Vec<NodeId>,
    /// Positions among the steps. The first is the trigger, and the others are conditions.
    pub causes: Vec<usize>,
    folded: Option<Lead>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    Start,
    Scan(u64),
    /// The search went back only this far.
    AtLeast(u64),
}

/// Where a value comes from. A number is the scan of the action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Wire,
    /// A wire that is bad though its causes are good.
    Fault,
    Set(u64),
    Sent(u64),
    NotSent,
    Force(Option<u64>),
    Mark(Option<u64>),
    Constant,
    StartValue,
    /// From before an edit, the oldest scan, or the end of a very long search.
    Carried,
    Clock,
}

/// Explains a signal or an expression in `scan`, or in the nearest scan that the history has. It replays the history
/// back to the cause, so a window should ask on another thread.
pub fn why(history: &History, text: &str, scan: u64) -> Understood<Why> {
    let scan = scan.clamp(history.oldest(), history.present());
    let (program, mut growth) = (history.program_at(scan), Growth::new(history));
    let probe = program.probe(text)?;
    let mut why = Why { steps: Vec::new() };
    if let Ok(&[node]) = program.target(text).as_ref().map(|target| &target.nodes[..]) {
        growth.add(&mut why, Lead::new(node, scan));
        growth.grow(&mut why, 0);
    } else {
        let Reading { value, is_bad } = probe.read(&*growth.past.at(scan));
        let since = growth.past.since_reading(scan, |engine| probe.samples(engine));
        let nodes: Vec<_> = probe.sources().collect();
        let kind = if nodes.is_empty() { Kind::Constant } else { Kind::Wire };
        let causes = Causes::among(&mut growth.past, nodes.clone(), scan, since);
        let (path, block, until, folded) = (text.trim().to_owned(), None, scan, None);
        why.steps.push(Step {
            path,
            block,
            value,
            is_bad,
            scan,
            until,
            since,
            kind,
            nodes,
            causes: Vec::new(),
            folded,
        });
        if let Some(trigger) = growth.attach(&mut why, 0, causes) {
            growth.grow(&mut why, trigger);
        }
    }
    growth.finish(&mut why);
    Ok(why)
}

impl Why {
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Explains a folded step too. The history has to be the one that was asked.
    pub fn expand(&mut self, history: &History, step: usize) {
        let mut growth = Growth::new(history);
        growth.grow(self, step);
        growth.finish(self);
    }
}

impl Step {
    /// Whether [`Why::expand`] would say more about it.
    pub fn is_folded(&self) -> bool {
        self.folded.is_some()
    }
}

impl Since {
    fn unchanged_back_to(scan: u64) -> Self {
        if scan == 0 { Self::Start } else { Self::AtLeast(scan) }
    }

    /// The first scan that is known to have had the value.
    pub fn earliest(self) -> u64 {
        if let Self::Scan(scan) | Self::AtLeast(scan) = self { scan } else { 0 }
    }

    /// The scan of the change, if one was found.
    pub fn scan(self) -> Option<u64> {
        if let Self::Scan(scan) = self { Some(scan) } else { None }
    }
}

/// The work of adding to a tree.
struct Growth<'a> {
    past: Past<'a>,
    /// The steps that are new, each with its node.
    added: Vec<(usize, NodeId)>,
    side_branches: VecDeque<usize>,
    opened: FxHashSet<(NodeId, u64)>,
    /// For each node that has been opened: since when it had its value, and how many nodes had been met by then.
    met: FxHashMap<NodeId, (Since, usize)>,
}

impl<'a> Growth<'a> {
    fn new(history: &'a History) -> Self {
        let (added, side_branches, opened, met) = Default::default();
        Self { past: Past::new(history), added, side_branches, opened, met }
    }

    fn add(&mut self, why: &mut Why, lead: Lead) -> usize {
        let step = describe::step(&mut self.past, lead.clone());
        self.added.push((why.steps.len(), lead.node));
        why.steps.push(Step { folded: (step.kind == Kind::Wire).then_some(lead), ..step });
        why.steps.len() - 1
    }

    fn grow(&mut self, why: &mut Why, first: usize) {
        let mut next = Some(first);
        while let Some(step) = next.filter(|_| self.added.len() < MOST_STEPS) {
            next = self.open(why, step);
            while next.is_none() && self.added.len() < SHORT && !self.side_branches.is_empty() {
                next = self.side_branches.pop_front();
            }
        }
    }

    /// Adds the causes of a folded step, and gives its trigger.
    fn open(&mut self, why: &mut Why, step: usize) -> Option<usize> {
        let lead = why.steps[step].folded.clone()?;
        let mut causes = self.is_news(&lead).then(|| Causes::of(&mut self.past, &lead));
        let history = self.past.history;
        let is_memory = |it: &Lead| matches!(history.program_at(it.scan).dataflow.node(it.node).op, Op::Prev { .. });
        let is_only_held = causes.as_ref().is_none_or(|causes| causes.trigger.as_ref().is_some_and(is_memory));
        if is_only_held && let Some(earlier) = self.past.before_edits(&why.steps[step].path, &lead) {
            // The numbers of the nodes that have been met mean others there.
            self.met.clear();
            causes.get_or_insert_default().trigger = Some(earlier);
        }
        let causes = causes?;
        why.steps[step].folded = None;
        self.attach(why, step, causes)
    }

    /// A loop is followed round only while it meets new signals, or leads to where a value that it holds arose.
    fn is_news(&mut self, lead: &Lead) -> bool {
        let since = self.past.since(lead.node, lead.scan);
        let is_news = match self.met.get(&lead.node) {
            Some((before, _)) if *before == since => since == Since::Scan(lead.scan),
            Some((_, count)) => *count < self.met.len(),
            None => true,
        };
        let count = self.met.len() + usize::from(!self.met.contains_key(&lead.node));
        self.met.insert(lead.node, (since, count));
        is_news && self.opened.insert((lead.node, lead.scan))
    }

    fn attach(&mut self, why: &mut Why, step: usize, Causes { trigger, rivals, conditions }: Causes) -> Option<usize> {
        let leading = trigger.iter().len() + rivals.len();
        let leads = trigger.into_iter().chain(rivals).chain(conditions).take(MOST_CAUSES);
        let causes: Vec<_> = leads.map(|lead| self.add(why, lead)).collect();
        self.side_branches.extend(causes.iter().take(leading).skip(1));
        if why.steps[step].is_bad && !causes.iter().any(|cause| why.steps[*cause].is_bad) {
            why.steps[step].kind = Kind::Fault;
        }
        why.steps[step].causes = causes;
        why.steps[step].causes.first().copied()
    }

    fn finish(mut self, why: &mut Why) {
        let asked: Vec<_> = self.added.iter().map(|(step, node)| (*node, why.steps[*step].scan)).collect();
        self.past.date_conditions(&asked);
        for ((step, _), (node, scan)) in self.added.into_iter().zip(asked) {
            why.steps[step].since = self.past.known(node, scan);
        }
    }
}
