//! Loops. Each pass becomes logic of its own, so the most passes that a loop can take have to be known.

use super::PouLowering;
use crate::iec::lower::operand::negated;
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::{Count, Destination, Expression, Statement};
use crate::limits;
use crate::model::network::Term;
use crate::source::Span;

impl<'t> PouLowering<'t, '_> {
    pub(super) fn run_for(&mut self, count: &Count, body: &'t [Statement], span: Span) -> Checked<()> {
        let counter = Expression::Path(count.counter.clone());
        let next = Expression::Operation("ADD", vec![counter.clone(), count.step.clone()]);
        self.run_loop(body, span, |this, pass| {
            this.run_assignment(&count.counter, if pass == 0 { &count.first } else { &next }, span)?;
            this.come_to(span, "the FOR");
            let step = this.evaluate(&count.step)?;
            let is_downwards = this.known(&step.term).and_then(|step| step.as_f64()).ok_or_else(depends_on_data)? < 0.0;
            let operands = [this.evaluate(&counter)?, this.evaluate(&count.last)?];
            Ok(this.operate(if is_downwards { "GE" } else { "LE" }, operands)?.term)
        })
    }

    pub(super) fn run_while(&mut self, test: &Expression, body: &'t [Statement], span: Span) -> Checked<()> {
        self.run_loop(body, span, |this, _| this.condition(test))
    }

    pub(super) fn run_repeat(&mut self, body: &'t [Statement], test: &Expression, span: Span) -> Checked<()> {
        self.run_loop(
            body,
            span,
            |this, pass| if pass == 0 { Ok(Term::boolean(true)) } else { this.condition(test).map(negated) },
        )
    }

    /// `goes_on` gives the condition for a pass, which it is told the number of.
    fn run_loop(
        &mut self,
        body: &'t [Statement],
        span: Span,
        goes_on: impl Fn(&mut Self, usize) -> Checked<Term>,
    ) -> Checked<()> {
        let entry = self.control.entry();
        if self.text.loops == 0 {
            self.text.nodes_before_loop = self.nodes.len();
        }
        self.text.loops += 1;
        let ran = self.run_passes(body, span, goes_on);
        self.text.loops -= 1;
        self.come_to(span, "the loop");
        self.arrive_at(&Destination::AfterLoop, Some(&entry));
        ran
    }

    fn run_passes(
        &mut self,
        body: &'t [Statement],
        span: Span,
        goes_on: impl Fn(&mut Self, usize) -> Checked<Term>,
    ) -> Checked<()> {
        let errors = self.error_count();
        for pass in 0..=limits::PASSES {
            self.text.steps += 1;
            if self.control.reach.is_none() || self.error_count() > errors || self.text.steps > limits::STATEMENTS {
                return Ok(());
            }
            self.come_to(span, "the condition");
            let condition = goes_on(self, pass)?;
            match self.known_truth(&condition) {
                Some(true) => {}
                Some(false) => return Ok(()),
                None if self.is_partly_known(&condition) => self.exit_unless(condition),
                // An error has been reported, which is why nothing is known.
                None if condition == Term::Open => return Ok(()),
                None => return Err(depends_on_data()),
            }
            let entry = self.control.entry();
            self.run_all(body);
            self.arrive_at(&Destination::NextPass, Some(&entry));
        }
        let problem = Problem::too_large(format!("this loop may take more than {} passes", limits::PASSES));
        Err(problem.hint("fbdsim needs a loop to end by its counter, though an EXIT may end it sooner"))
    }

    fn exit_unless(&mut self, condition: Term) {
        let (condition, before) = (self.named_condition(condition), self.present_way());
        self.require(negated(condition.clone()));
        self.leave_for(Destination::AfterLoop);
        self.go_back_to(before);
        self.require(condition);
    }
}

fn depends_on_data() -> Problem {
    Problem::unsupported("a loop whose number of passes depends on data")
        .hint("count between constants, and leave early with `IF ... THEN EXIT; END_IF`")
}
