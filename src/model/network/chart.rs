//! A Sequential Function Chart as its author drew it: steps, the transitions between them, and their actions.

use super::Term;
use crate::source::Span;
use crate::value::{Name, NameMap};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    pub steps: Vec<ChartStep>,
    /// Those that leave one step stand from left to right.
    pub transitions: Vec<Transition>,
    /// In the order in which they run.
    pub actions: Vec<ChartAction>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChartStep {
    pub name: Name,
    pub is_initial: bool,
    pub comment: String,
    pub associations: Vec<Association>,
    pub span: Span,
}

/// What a step does to an action, or to a BOOL variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Association {
    pub action: Name,
    pub qualifier: Qualifier,
    /// A TIME, for a qualifier that [takes one](Qualifier::is_timed).
    pub time: Option<String>,
    /// The variables that the author says tell how the action went. They change nothing.
    pub indicators: Vec<String>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    N,
    S,
    R,
    P,
    P1,
    P0,
    L,
    D,
    Sd,
    Ds,
    Sl,
    /// CODESYS's main action of a step. Unlike N there, it has no final scan.
    Main,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub name: Option<Name>,
    pub from: Vec<Name>,
    pub to: Vec<Name>,
    /// Those of `to` that the author drew as a jump.
    pub jumps: Vec<Name>,
    pub priority: Option<u32>,
    /// The condition, in the parts that all have to be TRUE.
    pub terms: Vec<String>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChartAction {
    pub name: Name,
    /// Its statements. One that is drawn has none.
    pub text: String,
    /// The author wrote it into its step, and gave it no name.
    pub is_inline: bool,
    pub span: Span,
}

/// What shows how a chart ran. Steps and transitions are in the chart's order.
#[derive(Debug, Default)]
pub struct ChartWires {
    pub steps: Vec<StepWires>,
    pub transitions: Vec<TransitionWires>,
    /// Whether each action ran, or each variable was TRUE.
    pub actions: NameMap<Term>,
}

#[derive(Debug)]
pub struct StepWires {
    pub is_active: Term,
    pub time: Term,
}

#[derive(Clone, Debug)]
pub struct TransitionWires {
    /// The whole condition, which has a node of its own.
    pub condition: Term,
    pub terms: Vec<Term>,
}

impl Qualifier {
    /// Those of the standard, each with what it does.
    pub const STANDARD: [(Self, &str); 11] = [
        (Self::N, "while the step is active"),
        (Self::S, "from now on, until R"),
        (Self::R, "ends a stored action"),
        (Self::P, "once, on entry"),
        (Self::P1, "once, on entry"),
        (Self::P0, "once, on exit"),
        (Self::L, "for the time at most"),
        (Self::D, "once the time is up"),
        (Self::Sd, "after the time, until R"),
        (Self::Ds, "as SD, if still active then"),
        (Self::Sl, "for the time, active or not"),
    ];

    pub fn named(word: &str) -> Option<Self> {
        let all = Self::STANDARD.iter().map(|(qualifier, _)| *qualifier);
        all.chain([Self::Main]).find(|qualifier| qualifier.letters().eq_ignore_ascii_case(word))
    }

    pub fn letters(self) -> &'static str {
        match self {
            Self::N => "N",
            Self::S => "S",
            Self::R => "R",
            Self::P => "P",
            Self::P1 => "P1",
            Self::P0 => "P0",
            Self::L => "L",
            Self::D => "D",
            Self::Sd => "SD",
            Self::Ds => "DS",
            Self::Sl => "SL",
            Self::Main => "MAIN",
        }
    }

    pub fn is_timed(self) -> bool {
        matches!(self, Self::L | Self::D | Self::Sd | Self::Ds | Self::Sl)
    }
}

impl Chart {
    /// The position of each step.
    pub fn positions(&self) -> NameMap<usize> {
        self.steps.iter().enumerate().rev().map(|(at, step)| (step.name.clone(), at)).collect()
    }

    pub fn action(&self, name: &Name) -> Option<&ChartAction> {
        self.actions.iter().find(|action| action.name == *name)
    }

    /// The positions of the transitions that leave a step.
    pub fn leaving<'a>(&'a self, step: &'a Name) -> impl Iterator<Item = usize> + 'a {
        (0..self.transitions.len()).filter(|at| self.transitions[*at].from.contains(step))
    }
}

impl Transition {
    pub fn condition(&self) -> String {
        self.terms.join(" AND ")
    }

    /// "from `Fill` and `Heat` to `Mix`"
    pub fn way(&self) -> String {
        format!("from {} to {}", listed(&self.from), listed(&self.to))
    }
}

/// "`a`, `b` and `c`"
pub fn listed<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

impl ChartWires {
    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let steps = self.steps.iter_mut().flat_map(|step| [&mut step.is_active, &mut step.time]);
        let transitions = self.transitions.iter_mut().flat_map(|it| it.terms.iter_mut().chain([&mut it.condition]));
        steps.chain(transitions).chain(self.actions.values_mut())
    }
}
