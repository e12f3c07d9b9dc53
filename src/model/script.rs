//! A diagram test as plain steps, with its loops unrolled and its names resolved.

use super::{ActionKind, Probe, Reading, Target};
use crate::circuit::NodeId;
use crate::source::Span;

#[derive(Debug)]
pub struct Script {
    pub name: String,
    pub seed: Option<u64>,
    /// The retained values that it starts from: each one's path, and what it reads.
    pub retained: Vec<(String, Reading)>,
    pub steps: Vec<Step>,
    /// Whether it marks a value bad or asks about quality, and so knows that it may meet bad values.
    pub minds_quality: bool,
    /// A claim is about all runs, and has no steps.
    pub claim: Option<Claim>,
}

#[derive(Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    pub condition: Condition,
    pub assumptions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    Always,
    Never,
    /// Some run makes the condition TRUE.
    Reach,
}

#[derive(Debug)]
pub struct Condition {
    pub text: String,
    pub span: Span,
    pub probe: Probe,
}

impl ClaimKind {
    pub const ALL: [Self; 3] = [Self::Always, Self::Never, Self::Reach];

    pub fn keyword(self) -> &'static str {
        ["always", "never", "reach"][self as usize]
    }
}

impl std::fmt::Display for Claim {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.kind.keyword(), self.condition.text)
    }
}

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

/// Lengths are in scans.
#[derive(Debug)]
pub enum StepKind {
    Act(Act),
    /// A plain command or a BOOL input, and for how long.
    Press(Target, u64),
    Wait(u64),
    Expect(Box<Expectation>, When<u64>),
    If(Probe, Vec<Step>),
    AtScan(u64, Vec<Step>),
}

#[derive(Debug)]
pub struct Act {
    pub verb: ActionKind,
    pub target: Target,
    pub value: Option<Probe>,
}

#[derive(Debug)]
pub struct Expectation {
    pub check: Criterion,
    /// What a failure is explained with: the left side of a comparison, or else the signals that the condition reads.
    pub subjects: Vec<(String, Probe)>,
    /// The words for a comparison, and its right side.
    pub against: Option<(&'static str, Probe)>,
}

#[derive(Debug)]
pub enum Criterion {
    Holds(Probe),
    /// The subject is within this much of the right side.
    Near(f64),
}

impl Expectation {
    /// The nodes of the graph that it reads, those of its subjects first. One may come more than once.
    pub fn sources(&self) -> impl Iterator<Item = NodeId> {
        let subjects = self.subjects.iter().map(|(_, probe)| probe);
        subjects.chain(self.against.as_ref().map(|(_, probe)| probe)).flat_map(Probe::sources)
    }
}

/// When an expectation has to hold. `Always` and `Never` with no length last until the test ends.
#[derive(Clone, Copy, Debug)]
pub enum When<L> {
    Now,
    Within(L),
    Always(Option<L>),
    Never(Option<L>),
}
