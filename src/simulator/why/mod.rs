//! Why a signal has its value: the chain of deciding inputs, back to what came from outside.
//!
//! The main chain leads to the event without which the value would be another, if running the past again finds one.
//! Otherwise, and on side branches, it follows the input that changed when its effect did.

mod alternative;
mod causes;
mod culprit;
mod describe;
mod frontier;
mod guided;
mod library;
mod passes;
mod past;
mod summary;
mod sweep;
#[cfg(test)]
mod tests;
pub mod text;
mod trail;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use serde::{Deserialize, Serialize};

use super::History;
use crate::circuit::{NodeId, Op};
use crate::model::{ActionKind, OpenBoxes};
use crate::source::{Code, Diagnostic, DiagnosticResult, SignalPath, Span};
use crate::value::{Name, Value};
use causes::Causes;
use culprit::Inquiry;
use frontier::NodeAtScan;
use library::{LibraryBox, Outline};
use past::Past;
pub use summary::Summary;

/// The steps that are added at once, after which the rest stays folded.
const MOST_STEPS: usize = 400;
/// Side branches are opened only while the explanation is shorter than this.
const SHORT: usize = 16;
const MOST_CAUSES: usize = 40;
/// The branches that are followed only to learn which inputs of closed library boxes mattered.
const MOST_HIDDEN_BRANCHES: usize = 12;

/// A tree. Its root is the first step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Why {
    /// All that the search has found, whatever box it lies in.
    steps: Vec<Step>,
    open: OpenBoxes,
    outline: Outline,
    /// For a coil, a step or a transition.
    pub summary: Option<Summary>,
}

/// A signal in one scan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// What it is called. That may be an expression, or words for what has no name.
    pub path: String,
    signal: Option<SignalPath>,
    /// The built-in block or the closed library box that computes it.
    pub block: Option<Name>,
    /// That of the statement that computes it, in a text body.
    pub line: Option<usize>,
    /// As in "rung 2", for a coil or a box of ladder.
    pub rung: Option<String>,
    /// In a loop, the number of the pass, after those of the passes around it.
    pub pass: Vec<u32>,
    /// An edit has none.
    pub value: Option<Value>,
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
    /// How many signals between it and its effect are left out.
    pub skipped: usize,
    /// The library box that it stands for, and how many steps [opening](Why::open) that would bring out.
    pub closed_box: Option<SignalPath>,
    pub hidden: usize,
    /// The open library box that the explanation enters here.
    pub open_box: Option<SignalPath>,
    boxes: Vec<LibraryBox>,
    folded: Option<NodeAtScan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Since {
    Start,
    Scan(u64),
    /// The search went back only this far.
    AtLeast(u64),
}

/// Where a value comes from. A number is the scan of the action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Wire,
    /// A wire that is bad though its causes are good.
    Fault,
    Set(u64),
    Sent(u64),
    NotSent,
    Force(Option<u64>),
    Mark(Option<u64>),
    Released(u64),
    MarkedGood(u64),
    /// The step is an edit.
    Edit(u64),
    /// State that an edit brought in, or started afresh.
    NewInEdit(u64),
    Constant,
    StartValue,
    /// From before the oldest scan, or the end of a very long search.
    Carried,
    Clock,
}

/// Explains a signal or an expression in `scan`, or in the nearest scan that the history has. It replays the history
/// back to the cause, so a window should ask on another thread.
///
/// A library box is one step, unless it is `open` or what is asked about lies inside it. A value in a loop is that of the
/// last pass, unless the text ends as `in pass 2.5` does.
pub fn why(history: &History, text: &str, scan: u64, mut open: OpenBoxes) -> DiagnosticResult<Why> {
    let scan = scan.clamp(history.oldest(), history.present());
    let (program, mut builder) = (history.program_at(scan), ExplanationBuilder::new(history));
    let (text, numbers) = without_pass(text);
    let probe = program.probe(text)?;
    probe.sources().take(MOST_CAUSES).for_each(|node| open.uncover(&program.top.site(node)));
    let mut why = Why { steps: Vec::new(), open, outline: Outline::default(), summary: None };
    if let Some(node) = probe.sources().next().filter(|_| probe.is_signal())
        && let Some(traced) = builder.past.loop_around(node, scan)
    {
        let missing = || {
            Diagnostic::error(
                Code::NotASignal,
                Span::NOWHERE,
                format!("`{text}` is in a loop that had no such pass in scan {scan}"),
            )
        };
        let pass = traced.pass_of(node, &numbers).ok_or_else(missing)?;
        builder.add(&mut why, NodeAtScan { pass: Some(pass), ..NodeAtScan::new(node, scan) });
        builder.grow(&mut why, Some(0));
        builder.finish(&mut why);
        return Ok(why);
    }
    let target = program.target(text).ok();
    let signal = match target.as_ref().map(|target| &target.nodes[..]) {
        Some(&[node]) => Some(NodeAtScan::new(node, scan)),
        _ => None,
    };
    let (since, causes) = match &signal {
        Some(lead) => {
            builder.add(&mut why, lead.clone());
            (builder.past.since(lead.node, scan), Causes::of(&mut builder.past, lead))
        }
        None => {
            let since = builder.past.since_reading(scan, |engine| probe.samples(engine));
            let step = Step::of_expression(text, &probe, &builder.past.at(scan), since);
            why.steps.push(Step { signal: target.map(|target| target.path), ..step });
            (since, Causes::among(&mut builder.past, probe.sources().collect(), scan, since))
        }
    };
    let mut inquiry = Inquiry::new(history, text, &probe, scan, since);
    let is_computed = why.steps[0].kind == Kind::Wire;
    match is_computed.then(|| inquiry.culprit()).flatten() {
        Some(culprit) => {
            builder.follow(&mut why, &culprit, &probe, signal, causes);
            builder.grow(&mut why, None);
        }
        None => {
            let first = if signal.is_some() { Some(0) } else { builder.attach(&mut why, 0, causes) };
            builder.grow(&mut why, first);
        }
    }
    if is_computed {
        inquiry.forces().iter().for_each(|(scan, force)| builder.mention(&mut why, *scan, force));
    }
    why.summary = summary::summary(&mut builder.past, &why.steps);
    builder.finish(&mut why);
    Ok(why)
}

/// A question, and the numbers of the pass that it ends with.
pub fn without_pass(text: &str) -> (&str, Vec<u32>) {
    let numbers = |pass: &str| pass.trim().split('.').map(|number| number.parse::<u32>().ok()).collect::<Option<_>>();
    text.rsplit_once(" in pass ")
        .and_then(|(signal, pass)| Some((signal, numbers(pass)?)))
        .unwrap_or((text, Vec::new()))
}

impl Kind {
    fn of_action(verb: ActionKind, scan: u64) -> Self {
        match verb {
            ActionKind::Set => Self::Set(scan),
            ActionKind::Send => Self::Sent(scan),
            ActionKind::Force => Self::Force(Some(scan)),
            ActionKind::Release => Self::Released(scan),
            ActionKind::MarkBad => Self::Mark(Some(scan)),
            ActionKind::MarkGood => Self::MarkedGood(scan),
        }
    }
}

impl Why {
    /// Those that are shown.
    pub fn steps(&self) -> &[Step] {
        &self.outline.steps
    }

    /// Every node on the way, those in closed boxes too, with the scan in which it was met.
    pub fn nodes(&self) -> impl Iterator<Item = (u64, NodeId)> {
        self.steps.iter().flat_map(|step| step.nodes.iter().map(|node| (step.scan, *node)))
    }

    /// Explains a folded step too. The history has to be the one that was asked.
    pub fn expand(&mut self, history: &History, step: usize) {
        let mut builder = ExplanationBuilder::new(history);
        builder.grow(self, Some(self.outline.sources[step]));
        builder.finish(self);
    }

    /// Shows the steps inside a library box.
    pub fn open(&mut self, history: &History, library_box: SignalPath) {
        self.open.open(library_box);
        ExplanationBuilder::new(history).finish(self);
    }

    pub fn close(&mut self, history: &History, library_box: &SignalPath) {
        self.open.close(library_box);
        ExplanationBuilder::new(history).finish(self);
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
struct ExplanationBuilder<'a> {
    past: Past<'a>,
    /// The steps that are new, each with its node.
    added: Vec<(usize, NodeId)>,
    side_branches: VecDeque<usize>,
    opened: FxHashSet<(NodeId, u64)>,
    /// For each node that has been opened: since when it had its value, and how many nodes had been met by then.
    met: FxHashMap<NodeId, (Since, usize)>,
    revisited: FxHashSet<NodeId>,
}

impl<'a> ExplanationBuilder<'a> {
    fn new(history: &'a History) -> Self {
        let (added, side_branches, opened, met, revisited) = Default::default();
        Self { past: Past::new(history), added, side_branches, opened, met, revisited }
    }

    fn add(&mut self, why: &mut Why, lead: NodeAtScan) -> usize {
        let step = describe::step(&mut self.past, lead.clone());
        self.added.push((why.steps.len(), lead.node));
        why.steps.push(Step { folded: (step.kind == Kind::Wire).then_some(lead), ..step });
        why.steps.len() - 1
    }

    /// Follows the chain from a step, and then the side branches.
    fn grow(&mut self, why: &mut Why, mut next: Option<usize>) {
        while self.added.len() < MOST_STEPS {
            let is_short = self.added.len() < SHORT;
            let Some(step) = next.or_else(|| self.side_branches.pop_front().filter(|_| is_short)) else { break };
            next = self.open(why, step);
        }
    }

    /// Adds the causes of a folded step, and gives its trigger.
    fn open(&mut self, why: &mut Why, step: usize) -> Option<usize> {
        let lead = why.steps[step].folded.clone()?;
        let mut causes = self.is_news(&lead).then(|| Causes::of(&mut self.past, &lead));
        let history = self.past.history;
        let is_memory =
            |it: &NodeAtScan| matches!(history.program_at(it.scan).dataflow.node(it.node).op, Op::Prev { .. });
        let is_only_held = causes.as_ref().is_none_or(|causes| causes.trigger.as_ref().is_some_and(is_memory));
        if is_only_held
            && lead.pass.is_none()
            && let Some(earlier) = self.past.before_edits(&lead)
        {
            // The numbers of the nodes that have been met mean others there.
            self.met.clear();
            causes.get_or_insert_default().trigger = Some(earlier);
        }
        let causes = causes?;
        why.steps[step].folded = None;
        self.attach(why, step, causes)
    }

    /// A loop is followed round only while it meets new signals, or leads to where a value that it holds arose.
    fn is_news(&mut self, lead: &NodeAtScan) -> bool {
        if lead.pass.is_some() {
            return self.opened.insert((lead.node, lead.scan));
        }
        let since = self.past.since(lead.node, lead.scan);
        let is_news = match self.met.get(&lead.node) {
            Some((before, _)) if *before == since => since == Since::Scan(lead.scan),
            // A pulse that has ended is explained by its own start.
            Some((_, count)) => {
                *count < self.met.len() || (self.past.is_boolean(lead) && self.revisited.insert(lead.node))
            }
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

    /// Goes on where a closed box would have no cause to show, or would hide one with as good a claim as its trigger.
    fn look_behind_closed_boxes(&mut self, why: &mut Why) {
        self.past.limit_work();
        let mut tried = FxHashSet::default();
        while tried.len() < MOST_HIDDEN_BRANCHES {
            let Outline { missing, hidden, .. } = Outline::new(&why.steps, &why.open);
            let rivals = hidden.into_iter().filter(|step| self.side_branches.contains(step));
            let mut next = missing.into_iter().chain(rivals).find(|it| why.steps[*it].is_folded() && tried.insert(*it));
            if next.is_none() {
                break;
            }
            while let Some(step) = next.filter(|_| self.added.len() < MOST_STEPS) {
                next = self.open(why, step);
            }
        }
    }

    fn finish(mut self, why: &mut Why) {
        self.look_behind_closed_boxes(why);
        self.added.retain(|(step, _)| why.steps[*step].pass.is_empty());
        let asked: Vec<_> = self.added.iter().map(|(step, node)| (*node, why.steps[*step].scan)).collect();
        self.past.date_conditions(&asked);
        for ((step, _), (node, scan)) in self.added.into_iter().zip(asked) {
            why.steps[step].since = self.past.known(node, scan);
        }
        why.outline = Outline::new(&why.steps, &why.open);
    }
}
