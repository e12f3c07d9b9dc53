use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::check::{Checked, check};
use super::failure::CommandError;
use super::terminal::say;
use super::{Done, Failure, Loading, period};
use crate::compile::Program;
use crate::formats::kind::Kind;
use crate::formats::outputs::{Outputs, claim_folder, name_part};
use crate::formats::{as_test, recording};
use crate::host::{Desktop, Host};
use crate::model::script::{Claim, ClaimKind, Condition};
use crate::prove::{self, Budget, Problem, Standing, Subject, Verdict};
use crate::source::{Report, Span};
use crate::value::Duration;

/// When the time runs out on a large diagram, hundreds of standard checks are unknown for the same reason.
const MOST_UNKNOWN_CHECKS: usize = 5;

/// Prove that a condition holds in every run, or find a run in which it does not
#[derive(Args)]
#[command(group = clap::ArgGroup::new("claim").args(["always", "reach"]))]
pub struct Prove {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// A condition that has to be TRUE after every scan [default: the file's claims, or else the standard checks]
    #[arg(long, value_name = "CLAIM")]
    always: Option<String>,
    /// Find a run that makes this condition TRUE
    #[arg(long, value_name = "GOAL")]
    reach: Option<String>,
    /// Make the standard checks, of divisions, indices, outputs and steps, even if the file has claims
    #[arg(long, conflicts_with = "claim")]
    checks: bool,
    /// Consider only the runs in which this is TRUE after every scan. It can be repeated
    #[arg(long, value_name = "CONDITION")]
    assume: Vec<String>,
    /// Assume that nobody writes to a `writable` wire, such as a project's %Q and %M variables
    #[arg(long)]
    no_writes: bool,
    /// How long to work on each claim, or on the standard checks together
    #[arg(long, value_name = "TIME", value_parser = period, default_value = "10s")]
    time: Duration,
    /// Save each run that is found in this folder, as a recording
    #[arg(long, value_name = "FOLDER")]
    recordings: Option<PathBuf>,
    /// Save the run that is found as a test, which expects the claim or the goal at its end
    #[arg(long, value_name = "FILE", requires = "claim")]
    save_test: Option<PathBuf>,
    /// Also write the problem in the AIGER format, for another model checker
    #[arg(long, value_name = "FILE", requires = "claim")]
    aiger: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

/// A verdict, and all that it takes for granted.
struct Finding {
    verdict: Verdict,
    assumed: Vec<String>,
    is_standard: bool,
}

impl Prove {
    pub fn run(self) -> Done {
        let (claims, program) = self.claims()?;
        let mut outputs = Outputs::on(&Desktop).reading_sources(&program.workspace.sources);
        if let Some(folder) = &self.recordings {
            claim_folder(&Desktop, folder)?;
        }
        let test = outputs.claim_if(self.save_test.as_deref(), Kind::Diagram)?;
        let aiger = outputs.claim_if(self.aiger.as_deref(), Kind::Aiger)?;
        let (clock, time) = (|| Desktop.now(), self.time.to_std());
        let budget = || Budget::new(time, &clock, &|| true);

        let mut findings = Vec::new();
        for (program, name, claim) in &claims {
            let subject = Subject::new(program, !self.no_writes);
            if let Some(output) = &aiger {
                output.write(prove::aiger(&subject, &Problem::of(claim), &budget()).map_err(CommandError::NoAiger)?)?;
            }
            let verdict =
                Verdict::of_claim(&subject, claim, &budget()).map_err(|it| program.workspace.report(vec![*it]))?;
            let statement =
                name.as_ref().map_or(verdict.statement.clone(), |name| format!("{name}: {}", verdict.statement));
            findings.push(self.finding(Verdict { statement, ..verdict }, &claim.assumptions, false));
        }
        if claims.is_empty() {
            let assumptions = self.assumptions(&program)?;
            let verdicts = prove::check_all(&Subject::new(&program, !self.no_writes), &assumptions, &budget())?;
            findings.extend(verdicts.into_iter().map(|verdict| self.finding(verdict, &assumptions, true)));
        }
        if let (Some(output), Some(witness)) = (test, findings.first().and_then(|it| it.verdict.witness.as_ref())) {
            let text = as_test::ending_with(&witness.scenario, &witness.story, &claims[0].2.condition.text);
            output.write(text.map_err(Report::message)?)?;
        }
        findings.sort_by_key(|finding| finding.verdict.standing);
        self.print(&findings, &mut outputs)
    }

    /// Each with its block as a program, and its name if it stands in the file. Then any one of the programs.
    fn claims(&self) -> Result<(Vec<NamedClaim>, Arc<Program>), Failure> {
        let typed = self
            .always
            .as_ref()
            .map(|it| (ClaimKind::Always, it))
            .or(self.reach.as_ref().map(|it| (ClaimKind::Reach, it)));
        let mut claims = Vec::new();
        if typed.is_none() && !self.checks {
            let Checked { report, tests } = check(&self.file, &self.loading);
            if report.has_errors() {
                return Err(report.into());
            }
            for test in tests {
                let Some(mut claim) = test.script.claim else { continue };
                claim.assumptions.extend(self.assumptions(&test.program)?);
                claims.push((test.program, Some(test.script.name), claim));
            }
        }
        let program = match claims.first() {
            Some((program, ..)) => program.clone(),
            None => Arc::new(self.loading.program(&self.file)?),
        };
        if let Some((kind, text)) = typed {
            let claim = Claim { kind, condition: condition(&program, text)?, assumptions: self.assumptions(&program)? };
            claims.push((program.clone(), None, claim));
        }
        Ok((claims, program))
    }

    fn assumptions(&self, program: &Program) -> Result<Vec<Condition>, Failure> {
        self.assume.iter().map(|text| condition(program, text)).collect()
    }

    fn finding(&self, verdict: Verdict, assumptions: &[Condition], is_standard: bool) -> Finding {
        let no_writes = self.no_writes.then(|| "no write to a writable wire".to_owned());
        Finding {
            verdict,
            assumed: assumptions.iter().map(|it| it.text.clone()).chain(no_writes).collect(),
            is_standard,
        }
    }

    /// The worst comes first. Of the standard checks, those that went well are only counted, as are most unknown ones.
    fn print(&self, findings: &[Finding], outputs: &mut Outputs) -> Done {
        let is_routine = |it: &&Finding| it.is_standard && it.verdict.standing > Standing::Unknown;
        let unknown = findings.iter().filter(|it| it.is_standard && it.verdict.standing == Standing::Unknown).count();
        let (good, untold) = (findings.iter().filter(is_routine).count(), unknown.saturating_sub(MOST_UNKNOWN_CHECKS));
        for (number, Finding { verdict, assumed, .. }) in (1..).zip(&findings[..findings.len() - good - untold]) {
            say(format_args!("{}: {}", verdict.standing.word(), verdict.statement))?;
            if verdict.standing == Standing::Proved {
                say("  for every input, command and seed, and runs of any length, with nothing forced or marked bad")?;
            }
            assumed.iter().try_for_each(|text| say(format_args!("  assuming {text}")))?;
            verdict.remark.iter().try_for_each(|remark| say(format_args!("  {remark}")))?;
            let Some(witness) = &verdict.witness else { continue };
            let last = witness.scenario.scans() - 1;
            say(format_args!(
                "  {}: that is scan {last} ({})",
                witness.story,
                witness.scenario.program.period.times(last)
            ))?;
            if let Some(folder) = &self.recordings {
                let path = folder.join(format!("{number}-{}.jsonl", name_part(&verdict.statement)));
                outputs.claim(&path, Kind::Recording)?.write(recording::of_scenario(&witness.scenario)?)?;
                say(format_args!("  recorded in {}", path.display()))?;
            }
        }
        if untold > 0 {
            say(format_args!("unknown: {untold} more; `--time` gives longer, and `--top` takes one block at a time"))?;
        }
        if findings.iter().all(|it| it.is_standard) {
            let assumed = findings
                .first()
                .filter(|it| !it.assumed.is_empty())
                .map(|it| format!(", assuming {}", it.assumed.join(" and ")));
            say(format_args!(
                "{}{good} of {} checks of divisions, indices, outputs and steps hold{}",
                if good == findings.len() { "proved: " } else { "" },
                findings.len(),
                assumed.unwrap_or_default()
            ))?;
        }
        match findings.first().map(|worst| worst.verdict.standing) {
            Some(Standing::Fails) => Err(Failure::Shown),
            Some(Standing::Unknown) => Err(Failure::Undecided),
            _ => Ok(()),
        }
    }
}

type NamedClaim = (Arc<Program>, Option<String>, Claim);

fn condition(program: &Program, text: &str) -> Result<Condition, Failure> {
    Ok(Condition { text: text.to_owned(), span: Span::NOWHERE, probe: program.condition(text)? })
}
