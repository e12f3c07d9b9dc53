//! Claims as problems, and answers as verdicts.

use std::sync::Arc;

use super::budget::Budget;
use super::portfolio::{Answer, Witness, solve};
use super::problem::{Problem, Subject};
use crate::compile::Program;
use crate::model::script::{Claim, ClaimKind};
use crate::simulator::testing::{Ending, TestResult, signals_among};
use crate::simulator::{EventLog, Scenario};
use crate::source::{Code, Diagnostic, DiagnosticResult, Span};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Fails,
    Unknown,
    Proved,
    Reached,
}

pub struct Verdict {
    pub standing: Standing,
    /// What it is about.
    pub statement: String,
    /// How far it looked, or why there is no witness.
    pub remark: Option<String>,
    pub witness: Option<Box<Witness>>,
}

impl Problem {
    pub fn of(claim: &Claim) -> Self {
        let assumptions = claim.assumptions.iter().map(|it| it.probe.clone()).collect();
        Self { goal: claim.condition.probe.clone(), wanted: claim.kind != ClaimKind::Always, after: None, assumptions }
    }
}

impl Verdict {
    pub fn of_claim(subject: &Subject, claim: &Claim, budget: &Budget) -> DiagnosticResult<Self> {
        let span = claim.assumptions.first().map_or(Span::NOWHERE, |first| first.span);
        Self::new(solve(subject, &Problem::of(claim), budget), claim.kind == ClaimKind::Reach, claim.to_string(), span)
    }

    /// `assumed` is where the assumptions stand.
    pub(super) fn new(answer: Answer, is_wanted: bool, statement: String, assumed: Span) -> DiagnosticResult<Self> {
        let (standing, remark, witness) = match answer {
            Answer::Impossible if is_wanted => (Standing::Fails, Some("no run gets there".to_owned()), None),
            Answer::Impossible => (Standing::Proved, None, None),
            Answer::Found(witness) => {
                (if is_wanted { Standing::Reached } else { Standing::Fails }, None, Some(witness))
            }
            Answer::Unknown(how_far) => (Standing::Unknown, Some(how_far), None),
            Answer::AssumptionsBreak(scan) => {
                let message = format!("no run keeps the assumptions: each has broken one by scan {scan}");
                return Err(Diagnostic::error(Code::BadAssumption, assumed, message)
                    .hint("an assumption has to hold in every scan, and with none that does anything would follow")
                    .into());
            }
        };
        Ok(Self { standing, statement, remark, witness })
    }

    /// The run in words, or else the remark.
    pub fn detail(&self) -> Option<&str> {
        self.witness.as_ref().map(|witness| &*witness.story).or(self.remark.as_deref())
    }
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::Fails => "fails",
            Self::Unknown => "unknown",
            Self::Proved => "proved",
            Self::Reached => "reached",
        }
    }
}

/// A claim's verdict in the form of a test's result, for the lists in which the two stand together.
pub fn test_result(program: &Arc<Program>, claim: &Claim, budget: &Budget) -> TestResult {
    let (mut scenario, span) = (Scenario::new(program.clone(), EventLog::default()), claim.condition.span);
    let ending = match Verdict::of_claim(&Subject::new(program, true), claim, budget) {
        Err(error) => Ending::Failed(*error),
        Ok(verdict) => {
            let detail = verdict.detail().unwrap_or_default().to_owned();
            scenario = verdict.witness.map_or(scenario, |witness| witness.scenario);
            match verdict.standing {
                Standing::Proved => Ending::Proved,
                Standing::Reached => Ending::Passed,
                Standing::Unknown => Ending::Unknown(detail),
                Standing::Fails => Ending::Failed(Diagnostic::error(Code::ClaimFails, span, detail)),
            }
        }
    };
    let acted_on = scenario.events.actions_in(..).rev().map(|(_, action)| action.target().nodes[0]);
    let signals = signals_among(program, claim.condition.probe.sources().chain(acted_on.take(100)));
    TestResult { ending, scenario, signals }
}
