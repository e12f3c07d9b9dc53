//! Running the statements of a text body.

use rustc_hash::FxHashSet;

use super::PouLowering;
use super::branches::any;
use crate::iec::lower::functions::Form;
use crate::iec::lower::operand::{Operand, negated};
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::{
    Branch, Call, CaseLabel, Destination, Expression, Path, Statement, StatementKind, TextBody, repeated_by_jumps,
};
use crate::limits;
use crate::model::network::{MappedElement, Term};
use crate::source::{Code, Span};
use crate::value::{Name, Type, Value};

/// Where in a text body the lowering is.
#[derive(Default)]
pub struct TextPlace {
    /// That of the running statement, and what messages call it.
    pub statement: Option<(Span, String)>,
    /// How many loops are around it.
    pub loops: usize,
    /// How many of them are written out pass by pass. In those, whatever is known is worked out at once.
    pub written_out: usize,
    /// How many nodes there were when the outermost of those began.
    pub nodes_before_loop: usize,
    /// The actions that are running, outermost first.
    pub actions: Vec<Name>,
    labels_behind: FxHashSet<Name>,
    labels: FxHashSet<Name>,
    /// What the operands to the left have to be for the running one to matter, as in `i <= 10 AND a[i] > 0`.
    pub operand_conditions: Vec<Term>,
    /// How many statements have been lowered.
    pub steps: usize,
}

impl TextPlace {
    pub fn is_in_action(&self) -> bool {
        !self.actions.is_empty()
    }
}

impl<'t> PouLowering<'t, '_> {
    pub(super) fn run_text(&mut self, body: &'t TextBody) {
        body.problems.iter().for_each(|problem| self.report_at(None, problem.clone()));
        // What is left of a body with syntax errors would only give more errors.
        if body.problems.is_empty() {
            self.run_to_the_end(&body.statements);
            if let Some(chart) = &body.chart {
                self.run_chart(chart);
            }
        }
        self.text.statement = None;
        if self.text.steps > limits::STATEMENTS {
            let limit = limits::STATEMENTS;
            let message =
                format!("it has more than {limit} statements, with each call of an action or of an instance counted");
            self.report_at(None, Problem::too_large(message));
        }
    }

    /// The statements of the body or of an action. A RETURN or a jump stays within them.
    pub(super) fn run_to_the_end(&mut self, statements: &'t [Statement]) {
        let entry = self.control.entry();
        self.run_with_jumps(statements);
        self.arrive_at(&Destination::End, Some(&entry));
    }

    pub(super) fn run_with_jumps(&mut self, statements: &'t [Statement]) {
        let labels =
            std::mem::replace(&mut self.text.labels, statements.iter().filter_map(Statement::label).cloned().collect());
        let behind = std::mem::take(&mut self.text.labels_behind);
        let mut done = 0;
        for repeated in repeated_by_jumps(statements) {
            self.run_all(&statements[done..repeated.start]);
            let (span, labels) =
                (statements[repeated.end - 1].span, statements[repeated.clone()].iter().filter_map(Statement::label));
            let labels: Vec<_> = labels.cloned().collect();
            self.text.statement = Some((span, "the jump".to_owned()));
            let ran = self.repeat_from_labels(span, &labels, |this| this.run_all(&statements[repeated.clone()]));
            self.or_report(ran);
            done = repeated.end;
        }
        self.run_all(&statements[done..]);
        (self.text.labels_behind, self.text.labels) = (behind, labels);
    }

    pub(super) fn run_all(&mut self, statements: &'t [Statement]) {
        for statement in statements {
            // Statements that are never reached are still checked, unless that is only so in one pass.
            if (self.text.written_out > 0 && self.control.reach.is_none()) || self.text.steps > limits::STATEMENTS {
                return;
            }
            self.text.steps += 1;
            let ran = self.nested(|this| this.run_statement(statement));
            self.or_report(ran.map_err(|problem| problem.at(statement.span)));
        }
    }

    /// `subject` is what messages call the statement, or its part at `span`.
    pub(super) fn come_to(&mut self, span: Span, subject: impl Into<String>) {
        self.text.statement = Some((span, subject.into()));
        let in_loop = self.in_loop();
        if let Some(lister) = &mut self.lister {
            lister.come_to(span, in_loop, self.control.is_reached());
        }
    }

    fn run_statement(&mut self, Statement { kind, span }: &'t Statement) -> Checked<()> {
        self.come_to(*span, "the statement");
        match kind {
            StatementKind::Assign(target, value) => self.run_assignment(target, value, *span)?,
            StatementKind::Call(call) => self.run_call(call, *span)?,
            StatementKind::If(branches, otherwise) => self.run_branches(branches, otherwise, Self::condition),
            StatementKind::Case(selector, branches, otherwise) => {
                self.come_to(*span, "the CASE");
                let selector = self.evaluate(selector).map(|value| self.named("case", value));
                let selector = self.or_report(selector).unwrap_or_else(Operand::faulty);
                self.run_branches(branches, otherwise, |this, labels| this.matches(&selector, labels));
            }
            StatementKind::For(count, body) => self.run_for(count, body, *span)?,
            StatementKind::While(test, body) => self.run_while(test, body, *span)?,
            StatementKind::Repeat(body, test) => self.run_repeat(body, test, *span)?,
            StatementKind::Leave(Destination::AfterLoop | Destination::NextPass) if self.text.loops == 0 => {
                return Err(Problem::new(Code::Syntax, "EXIT and CONTINUE have to be inside a loop"));
            }
            StatementKind::Leave(Destination::Label(label)) if !self.text.labels.contains(label) => {
                return Err(Problem::new(Code::UnknownName, format!("there is no label `{label}`")));
            }
            StatementKind::Leave(destination) => self.leave_for(destination.clone()),
            StatementKind::Label(label) if self.text.labels_behind.contains(label) => {
                return Err(Problem::new(Code::DeclaredTwice, format!("there is a label `{label}` already")));
            }
            StatementKind::Label(label) => {
                self.text.labels_behind.insert(label.clone());
                self.arrive_at(&Destination::Label(label.clone()), None);
                self.come_to(*span, "the label");
            }
            StatementKind::Load(value) => {
                let value = self.evaluate(value).map(Operand::narrowed);
                let value = self.or_report(value).unwrap_or_else(Operand::faulty);
                let is_literal = value.term.as_literal().is_some();
                self.control.accumulator = Some(if is_literal { value } else { self.named("result", value) });
            }
            StatementKind::Latch(call, _) if self.is_instance(&call.callee) => self.run_call(call, *span)?,
            StatementKind::Latch(call, truth) => {
                let (guard, value) =
                    (self.condition(&Expression::Accumulator)?, Operand::literal(Value::boolean(*truth)));
                self.assign_path(&call.callee, value, None, Some(guard))?;
            }
        }
        Ok(())
    }

    pub(super) fn run_assignment(&mut self, target: &Path, value: &Expression, span: Span) -> Checked<()> {
        self.come_to(span, format!("the assignment to `{}`", target.root.as_str()));
        let wanted = self.type_at(target);
        let value = self.evaluate_for(value, wanted.as_ref());
        let value = self.or_report(value).unwrap_or_else(Operand::faulty);
        let node = self.assign_path(target, value, None, None)?;
        self.map_statement(node, Term::node(node));
        Ok(())
    }

    /// Enters the running statement in the source map.
    pub(super) fn map_statement(&mut self, node: usize, value: Term) {
        let Some((span, title)) = self.text.statement.clone() else { return };
        let ran = Some(self.control.is_reached()).filter(|ran| *ran != Term::boolean(true));
        self.source_map.push(MappedElement { title, span, node, value, ran });
        self.place_uses(node);
    }

    fn run_call(&mut self, call: &Call, span: Span) -> Checked<()> {
        let name = &call.callee.root;
        if !call.callee.steps.is_empty() || !self.has_action(name) {
            self.come_to(span, format!("the call of `{}`", name.as_str()));
            return self.call_in_text(call).map(drop);
        }
        if !call.arguments.is_empty() {
            return Err(Problem::new(Code::ExtraArgument, format!("`{name}` is an action, and takes no arguments")));
        }
        self.run_action(name)
    }

    /// The first branch whose test is TRUE runs.
    fn run_branches<Test>(
        &mut self,
        branches: &'t [Branch<Test>],
        mut otherwise: &'t [Statement],
        test: impl Fn(&mut Self, &Test) -> Checked<Term>,
    ) {
        let (entry, statement, mut ends) = (self.control.entry(), self.text.statement.clone(), Vec::new());
        for branch in branches {
            self.come_to(branch.span, "the condition");
            let condition = test(self, &branch.test);
            let condition = self.or_report(condition).unwrap_or(Term::Open);
            match self.known_truth(&condition).filter(|_| self.text.written_out > 0) {
                Some(false) => continue,
                Some(true) => {
                    otherwise = &branch.body;
                    break;
                }
                None => {}
            }
            let (condition, before) = (self.decision(condition), self.present_way());
            self.require(condition.clone());
            self.run_all(&branch.body);
            ends.push((condition.clone(), self.present_way()));
            self.go_back_to(before);
            self.require(negated(condition));
        }
        self.run_all(otherwise);
        // What chooses between the branches belongs to the statement, and not to its last line.
        self.text.statement = statement;
        self.join(ends, Some(&entry));
    }

    pub(super) fn condition(&mut self, test: &Expression) -> Checked<Term> {
        self.evaluate(test)?.fitted(&Type::BOOL, || self.current_name())
    }

    fn matches(&mut self, selector: &Operand, labels: &[CaseLabel]) -> Checked<Term> {
        let mut compared = |operator, label| {
            let operands = [selector.clone(), self.evaluate_for(label, Some(&selector.ty))?];
            self.operate(operator, operands).map(|result| result.term)
        };
        let mut tests = Vec::new();
        for CaseLabel { first, last } in labels {
            tests.push(match last {
                None => compared("EQ", first)?,
                Some(last) => Term::operator("AND", &Type::BOOL, [compared("GE", first)?, compared("LE", last)?]),
            });
        }
        Ok(any(tests))
    }

    pub(super) fn operate(&mut self, operator: &str, operands: impl IntoIterator<Item = Operand>) -> Checked<Operand> {
        let wires = operands.into_iter().map(|operand| (Name::new(""), Some(operand))).collect();
        self.call_in_expression(&Name::new(operator), Form::Operator, wires)
    }
}
