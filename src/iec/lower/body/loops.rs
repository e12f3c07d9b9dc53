//! FOR, WHILE and REPEAT.

use super::PouLowering;
use crate::iec::lower::operand::{Operand, negated, select};
use crate::iec::problem::Checked;
use crate::iec::tree::{Count, Destination, Expression, Mention, Path, Statement, mentions_in};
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
        let counter = Expression::Path(count.counter.clone());
        let end_and_step = |this: &mut Self| Checked::Ok([this.evaluate(&count.last)?, this.evaluate(&count.step)?]);
        self.warn_if_end_changes(count, body);
        self.come_to(span, "the FOR");
        let at_first = (!self.lowering.rules.rereads_end_of_loop).then(|| end_and_step(self)).transpose()?;
        let end_and_step = |this: &mut Self| at_first.clone().map_or_else(|| end_and_step(this), Ok);
        let is_within = |this: &mut Self| {
            this.come_to(span, "the FOR");
            let ([last, step], counter) = (end_and_step(this)?, this.evaluate(&counter)?);
            this.is_within(counter, last, step)
        };
        let advance = |this: &mut Self| {
            this.come_to(span, "the FOR");
            let (old, [_, step]) = (this.evaluate(&counter)?, end_and_step(this)?);
            let next = this.operate("ADD", [old, step])?;
            let node = this.assign_path(&count.counter, next, None, None)?;
            this.map_statement(node, Term::node(node));
            is_within(this)
        };
        self.run_assignment(&count.counter, &count.first, span)?;
        let (errors, mut goes_on) = (self.error_count(), is_within(self)?);
        for _ in (0..limits::CHOSEN_INSTANCES).filter(|_| is_written_out) {
            match self.known_truth(&goes_on) {
                Some(true) => self.run_pass(body),
                Some(false) => return Ok(()),
                None => break,
            }
            if self.control.reach.is_none() || self.error_count() > errors || self.text.steps > limits::STATEMENTS {
                return Ok(());
            }
            goes_on = advance(self)?;
        }
        self.run_loop(span, goes_on, body, advance)
    }

    fn warn_if_end_changes(&mut self, count: &Count, body: &[Statement]) {
        let read: Vec<_> = [&count.last, &count.step].into_iter().flat_map(Expression::mentions).collect();
        let is_read = |path: &Path| read.iter().any(|it| it.path().root == path.root);
        if is_read(&count.counter)
            || mentions_in(body).iter().any(|it| matches!(it, Mention::Write(path) if is_read(path)))
        {
            self.warn_of_codesys("a FOR whose end or step changes on the way");
        }
    }

    /// Whether the counter has not passed the end.
    fn is_within(&mut self, counter: Operand, last: Operand, step: Operand) -> Checked<Term> {
        let operands = [counter, last];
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
