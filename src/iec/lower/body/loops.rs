//! FOR, WHILE and REPEAT.

use super::PouLowering;
use crate::iec::lower::operand::{Operand, negated, select};
use crate::iec::problem::Checked;
use crate::iec::tree::{Count, Destination, Expression, Statement, mentions_in};
use crate::limits;
use crate::model::network::Term;
use crate::source::Span;
use crate::value::{Number, Type};

impl<'t> PouLowering<'t, '_> {
    pub(super) fn run_for(&mut self, count: &Count, body: &'t [Statement], span: Span) -> Checked<()> {
        // Each instance of an array is a box of its own, so a loop over them is written out as far as it is known.
        let is_written_out = mentions_in(body).iter().any(|mention| self.is_in_array_of_instances(mention.path()));
        if self.text.written_out == 0 {
            self.text.nodes_before_loop = self.nodes.len();
        }
        let entry = self.control.entry();
        self.text.written_out += usize::from(is_written_out);
        let ran = self.run_count(count, body, span, is_written_out);
        self.text.written_out -= usize::from(is_written_out);
        self.come_to(span, "the FOR");
        self.arrive_at(&Destination::AfterLoop, Some(&entry));
        ran
    }

    fn run_count(&mut self, count: &Count, body: &'t [Statement], span: Span, is_written_out: bool) -> Checked<()> {
        let next = Expression::Operation("ADD", vec![Expression::Path(count.counter.clone()), count.step.clone()]);
        let count_to = |this: &mut Self, value| {
            this.run_assignment(&count.counter, value, span)?;
            this.come_to(span, "the FOR");
            this.is_within(count)
        };
        let (errors, mut goes_on) = (self.error_count(), count_to(self, &count.first)?);
        for _ in (0..limits::CHOSEN_INSTANCES).filter(|_| is_written_out) {
            match self.known_truth(&goes_on) {
                Some(true) => self.run_pass(body),
                Some(false) => return Ok(()),
                None => break,
            }
            if self.control.reach.is_none() || self.error_count() > errors || self.text.steps > limits::STATEMENTS {
                return Ok(());
            }
            goes_on = count_to(self, &next)?;
        }
        self.run_loop(span, goes_on, body, |this| count_to(this, &next))
    }

    /// Whether the counter has not passed the end.
    fn is_within(&mut self, Count { counter, last, step, .. }: &Count) -> Checked<Term> {
        let step = self.evaluate(step)?;
        let operands = [self.evaluate(&Expression::Path(counter.clone()))?, self.evaluate(last)?];
        let is_down = self.operate("LT", [step, Operand::number(Number::Integer(0))])?.term;
        let is_constant = is_down.reads().iter().all(|read| self.is_constant(read.node));
        Ok(match self.known_truth(&is_down).filter(|_| is_constant) {
            Some(is_down) => self.operate(if is_down { "GE" } else { "LE" }, operands)?.term,
            None => {
                let (up, down) = (self.operate("LE", operands.clone())?, self.operate("GE", operands)?);
                select(is_down, &Type::BOOL, up.term, down.term)
            }
        })
    }

    pub(super) fn run_while(&mut self, test: &Expression, body: &'t [Statement], span: Span) -> Checked<()> {
        let goes_on = |this: &mut Self| {
            this.come_to(span, "the condition");
            this.condition(test)
        };
        let starts = goes_on(self)?;
        self.run_loop(span, starts, body, goes_on)
    }

    pub(super) fn run_repeat(&mut self, body: &'t [Statement], test: &Expression, span: Span) -> Checked<()> {
        self.run_loop(span, Term::boolean(true), body, |this| {
            this.come_to(span, "the condition");
            this.condition(test).map(negated)
        })
    }

    /// `goes_on` ends a pass, and gives the condition for another.
    fn run_loop(
        &mut self,
        span: Span,
        starts: Term,
        body: &'t [Statement],
        goes_on: impl FnOnce(&mut Self) -> Checked<Term>,
    ) -> Checked<()> {
        self.repeat(span, starts, |this| {
            this.run_pass(body);
            goes_on(this)
        })
    }

    fn run_pass(&mut self, body: &'t [Statement]) {
        let entry = self.control.entry();
        self.text.loops += 1;
        self.run_all(body);
        self.text.loops -= 1;
        self.arrive_at(&Destination::NextPass, Some(&entry));
    }
}
