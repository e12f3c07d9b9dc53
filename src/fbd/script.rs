//! Compiling a diagram test: its loops are unrolled and its names resolved.

use super::Observer;
use super::budget::CompileBudget;
use super::expression::InferredType;
use super::scope::Scope;
use super::syntax::ast::{Expr, Length, StartValue, Test, TestStep, TestStepKind};
use crate::limits;
use crate::model::script::{Act, Claim, Condition, Criterion, Expectation, Script, Step, StepKind};
use crate::model::{ActionKind, Reading, When};
use crate::source::{Code, CompileResult, Diagnostic, Diagnostics, FileId, SignalPath, Sources, Span, fail};
use crate::value::{Bounds, Duration, Name, NameMap, Scalar, Type};

const COMPARISONS: [(&str, &str); 6] =
    [("EQ", ""), ("NE", "other than "), ("LT", "below "), ("LE", "at most "), ("GT", "above "), ("GE", "at least ")];

const QUALITY_BLOCKS: [&str; 3] = ["IS_BAD", "MARK_BAD", "SUBSTITUTE"];

impl<'a> Observer<'a> {
    /// The tests in the top block and, if it is the main file's diagram, those outside any block.
    pub fn tests(&self) -> Vec<&'a Test> {
        let is_main = match (self.workspace.block_of(self.top), self.workspace.top_block(None)) {
            (Some(top), Ok(main)) => top.span == main.block.span,
            _ => self.workspace.is_only_text(),
        };
        let outside = self.workspace.tree(FileId::MAIN).tests.iter().filter(|_| is_main);
        self.workspace.block_of(self.top).into_iter().flat_map(|block| &block.tests).chain(outside).collect()
    }

    /// The period that a test states, if that is not this program's.
    pub fn other_period(&self, test: &Test) -> Option<Duration> {
        let stated = self.scope().constant(test.period.as_ref()?, Some(&Type::TIME)).ok()?;
        Some(Duration::from_bits(stated.leaves[0]))
            .filter(|period| *period != self.top.period && *period > Duration::ZERO)
    }

    /// `sources` holds the text of the test, which need not be one of the program's own.
    pub fn script(&self, test: &Test, sources: &Sources) -> Result<Script, Vec<Diagnostic>> {
        self.script_in(self.scope(), test, sources)
    }

    pub(super) fn script_in(&self, scope: Scope, test: &Test, sources: &Sources) -> Result<Script, Vec<Diagnostic>> {
        let mut compiler = ScriptCompiler { observer: self, sources, diagnostics: Diagnostics::default(), count: 0 };
        let seed = test.seed.as_ref().map(|seed| scope.constant(seed, Some(&Scalar::Ulint.into())));
        let seed = seed.and_then(|seed| compiler.diagnostics.note(seed)).map(|seed| seed.leaves[0]);
        if let Some(period) = &test.period {
            let outcome = compiler.check_period(scope, period);
            compiler.diagnostics.note(outcome);
        }
        let retained = compiler.start_values(&test.retained);
        let budget = CompileBudget::default();
        let scope = Scope { budget: Some(&budget), ..scope };
        let (steps, claim) = (compiler.steps(scope, &test.steps), test.is_claim.then(|| compiler.claim(scope, test)));
        let claim = claim.and_then(|claim| compiler.diagnostics.note(claim));
        if compiler.diagnostics.has_errors() {
            Err(compiler.diagnostics.finish())
        } else {
            let minds_quality = minds_quality(&test.steps) || test.retained.iter().any(|value| value.is_bad);
            Ok(Script { name: test.name.clone(), seed, retained, steps, minds_quality, claim })
        }
    }
}

struct ScriptCompiler<'a> {
    observer: &'a Observer<'a>,
    sources: &'a Sources,
    diagnostics: Diagnostics,
    count: usize,
}

impl ScriptCompiler<'_> {
    fn check_period(&self, scope: Scope, stated: &Expr) -> CompileResult<()> {
        match Duration::from_bits(scope.constant(stated, Some(&Type::TIME))?.leaves[0]) {
            period if period == self.observer.top.period => Ok(()),
            period => fail(
                Code::BadPeriod,
                stated.span,
                format!("this test needs a period of {period}, not {}", self.observer.top.period),
            ),
        }
    }

    fn claim(&self, scope: Scope, test: &Test) -> CompileResult<Claim> {
        let (mut assumptions, mut claimed) = (Vec::new(), Vec::new());
        for step in &test.steps {
            let TestStepKind::Claim(kind, expr) = &step.kind else { continue };
            let text = self.sources.text(expr.span).split_whitespace().collect::<Vec<_>>().join(" ");
            let condition =
                Condition { text, span: step.span, probe: self.observer.probe_in(scope, expr, Some(&Type::BOOL))? };
            match kind {
                Some(kind) => claimed.push((*kind, condition)),
                None => assumptions.push(condition),
            }
        }
        match <[_; 1]>::try_from(claimed) {
            Ok([(kind, condition)]) => Ok(Claim { kind, condition, assumptions }),
            Err(_) => {
                fail(Code::BadTestStep, test.span, "a claim has exactly one line with `always`, `never` or `reach`")
            }
        }
    }

    fn press(&self, scope: Scope, path: &Expr, length: Option<&Length>) -> CompileResult<StepKind> {
        let target = self.observer.target_in(scope, &SignalPath::TOP, path)?;
        let verb = target.verb();
        let operand = target.operand_type(verb).map_err(|misuse| misuse.at(path.span))?;
        if operand != (verb == ActionKind::Set).then_some(Type::BOOL) {
            return fail(
                Code::BadAction,
                path.span,
                format!("`{}` is neither a BOOL input nor a plain command", target.path),
            );
        }
        Ok(StepKind::Press(target, length.map_or(Ok(1), |length| self.scans(scope, length))?))
    }

    fn start_values(&mut self, stated: &[StartValue]) -> Vec<(String, Reading)> {
        let variables = if stated.is_empty() { &[] } else { &self.observer.state().retained[..] };
        let types: NameMap<_> =
            variables.iter().map(|variable| (Name::new(&variable.path.to_string()), &variable.ty)).collect();
        let read = |StartValue { path, value, is_bad, span }: &StartValue| -> CompileResult<_> {
            let unknown = || {
                Diagnostic::error(Code::UnknownName, *span, format!("nothing is retained under the path \"{path}\""))
            };
            let ty =
                types.get(&Name::new(path)).ok_or_else(|| unknown().suggest(path, types.keys().map(Name::as_str)))?;
            let read = self.observer.value(self.sources.text(value.span), ty);
            let value = read.map_err(|error| Diagnostic { span: value.span, ..*error })?;
            Ok((path.clone(), Reading { value, is_bad: *is_bad }))
        };
        let outcomes: Vec<_> = stated.iter().map(read).collect();
        outcomes.into_iter().filter_map(|outcome| self.diagnostics.note(outcome)).collect()
    }

    fn steps(&mut self, scope: Scope, steps: &[TestStep]) -> Vec<Step> {
        let mut compiled = Vec::new();
        for step in steps {
            if self.diagnostics.is_full() {
                break;
            }
            let outcome = self.step(scope, step, &mut compiled);
            self.diagnostics.note(outcome);
        }
        compiled
    }

    fn count_step(&mut self, span: Span) -> CompileResult<()> {
        self.count += 1;
        if self.count <= limits::REPEATED_ITEMS {
            return Ok(());
        }
        let message = format!("with its loops unrolled this test has more than {} steps", limits::REPEATED_ITEMS);
        Err(Diagnostic::too_large(span, message).into())
    }

    fn step(&mut self, scope: Scope, step: &TestStep, compiled: &mut Vec<Step>) -> CompileResult<()> {
        self.count_step(step.span)?;
        let kind = match &step.kind {
            TestStepKind::Act { verb, target, value } => {
                StepKind::Act(self.act(scope, *verb, target, value.as_ref())?)
            }
            TestStepKind::Press(path, length) => self.press(scope, path, length.as_ref())?,
            TestStepKind::Claim(..) => return Ok(()),
            TestStepKind::Wait(length) => StepKind::Wait(self.scans(scope, length)?),
            TestStepKind::Expect { condition, tolerance, when } => {
                let scans =
                    |length: &Option<Length>| length.as_ref().map(|length| self.scans(scope, length)).transpose();
                let when = match when {
                    When::Now => When::Now,
                    When::Within(length) => When::Within(self.scans(scope, length)?),
                    When::Always(length) => When::Always(scans(length)?),
                    When::Never(length) => When::Never(scans(length)?),
                };
                StepKind::Expect(Box::new(self.expectation(scope, condition, tolerance.as_ref())?), when)
            }
            TestStepKind::If { condition, steps } => {
                StepKind::If(self.observer.probe_in(scope, condition, Some(&Type::BOOL))?, self.steps(scope, steps))
            }
            TestStepKind::AtScan { scan, steps } => {
                let steps = self.steps(scope, steps);
                if let Some(other) = steps.iter().find(|step| !matches!(step.kind, StepKind::Act(_))) {
                    return fail(
                        Code::BadTestStep,
                        other.span,
                        "`at scan` holds only set, send, force, release and mark",
                    );
                }
                StepKind::AtScan(count_of_scans(scope.integer(scan)?, scan.span)?, steps)
            }
            TestStepKind::For { repeats, steps } => {
                let dimensions = scope.dimensions(repeats, step.span)?;
                for position in 0..Bounds::product(&dimensions) {
                    self.count_step(step.span)?;
                    let indices = scope.indices_at(repeats, &dimensions, position);
                    compiled.extend(self.steps(Scope { indices: &indices, ..scope }, steps));
                }
                return Ok(());
            }
        };
        compiled.push(Step { kind, span: step.span });
        Ok(())
    }

    fn act(&self, scope: Scope, verb: ActionKind, path: &Expr, value: Option<&Expr>) -> CompileResult<Act> {
        let target = self.observer.target_in(scope, &SignalPath::TOP, path)?;
        let value = match (target.operand_type(verb).map_err(|misuse| misuse.at(path.span))?, value) {
            (Some(ty), Some(value)) => Some(self.observer.probe_in(scope, value, Some(&ty))?),
            (Some(ty), None) => {
                return fail(
                    Code::BadAction,
                    path.span,
                    format!("`{}` carries a value: add `= ...` with a {ty}", target.path),
                );
            }
            (None, Some(value)) => {
                return fail(Code::BadAction, value.span, format!("`{}` carries no value", target.path));
            }
            (None, None) => None,
        };
        Ok(Act { verb, target, value })
    }

    fn scans(&self, scope: Scope, length: &Length) -> CompileResult<u64> {
        match length {
            Length::Scans(count) => count_of_scans(scope.integer(count)?, count.span),
            Length::Time(time) => {
                let length = Duration::from_bits(scope.constant(time, Some(&Type::TIME))?.leaves[0]);
                count_of_scans(
                    if length < Duration::ZERO { -1 } else { length.in_scans(self.observer.top.period).into() },
                    time.span,
                )
            }
        }
    }

    fn expectation(&self, scope: Scope, condition: &Expr, tolerance: Option<&Expr>) -> CompileResult<Expectation> {
        let holds = self.observer.probe_in(scope, condition, Some(&Type::BOOL))?;
        let comparison = condition.as_call().filter(|call| call.is_operator).and_then(|call| {
            let (_, words) = COMPARISONS.iter().find(|(block, _)| call.callee.name.is(block))?;
            Some((*words, &call.arguments[0].value, &call.arguments[1].value))
        });
        let Some((words, left, right)) = comparison else {
            if let Some(tolerance) = tolerance {
                return fail(
                    Code::BadTestStep,
                    tolerance.span,
                    "a tolerance goes with `=`, as in `expect level = 50.0 +- 0.5`",
                );
            }
            let subjects = condition.reads().into_iter().filter_map(|read| {
                let mut name = String::new();
                let probe = scope.probe(self.observer.dataflow.len(), |lowering| {
                    name = lowering.canonical_path(read)?.to_string();
                    lowering.read(read)
                });
                Some((name, probe.ok().filter(|probe| probe.sources().next().is_some())?))
            });
            return Ok(Expectation { check: Criterion::Holds(holds), subjects: subjects.collect(), against: None });
        };

        let ty = InferredType::of_all([left, right].map(|side| scope.inferred_type(side))).into_type();
        let name = self
            .observer
            .target_in(scope, &SignalPath::TOP, left)
            .map_or_else(|_| self.sources.text(left.span).to_owned(), |target| target.path.to_string());
        let check = match tolerance.map(|tolerance| (tolerance.span, scope.constant(tolerance, ty.as_ref()))) {
            None => Criterion::Holds(holds),
            Some((span, tolerance)) => match tolerance?.as_f64() {
                Some(tolerance) if words.is_empty() => Criterion::Near(tolerance),
                _ => return fail(Code::BadTestStep, span, "a tolerance goes with `=` between numbers or times"),
            },
        };
        let subjects = vec![(name, self.observer.probe_in(scope, left, ty.as_ref())?)];
        Ok(Expectation { check, subjects, against: Some((words, self.observer.probe_in(scope, right, ty.as_ref())?)) })
    }
}

fn minds_quality(steps: &[TestStep]) -> bool {
    steps.iter().any(|step| match &step.kind {
        TestStepKind::Act { verb, value, .. } => *verb == ActionKind::MarkBad || value.iter().any(is_about_quality),
        TestStepKind::Expect { condition, .. } => is_about_quality(condition),
        TestStepKind::If { condition, steps } => is_about_quality(condition) || minds_quality(steps),
        TestStepKind::For { steps, .. } | TestStepKind::AtScan { steps, .. } => minds_quality(steps),
        TestStepKind::Wait(_) | TestStepKind::Press(..) | TestStepKind::Claim(..) => false,
    })
}

fn is_about_quality(expr: &Expr) -> bool {
    let calls = |block: &&str| expr.as_call().is_some_and(|call| call.callee.name.is(block));
    QUALITY_BLOCKS.iter().any(calls) || expr.children().into_iter().any(is_about_quality)
}

fn count_of_scans(count: i128, span: Span) -> CompileResult<u64> {
    match u64::try_from(count) {
        Ok(count @ ..=limits::TEST_SCANS) => Ok(count),
        _ => fail(Code::OutOfRange, span, format!("this has to be from 0 to {} scans", limits::TEST_SCANS)),
    }
}
