//! Jumps backwards. All from such a label to the last jump back is one loop, whose passes start at one of its labels.

use super::PouLowering;
use super::branches::{Way, any};
use crate::iec::problem::Checked;
use crate::iec::tree::Destination;
use crate::model::network::Term;
use crate::source::Span;
use crate::value::Name;

impl PouLowering<'_, '_> {
    /// `run` runs a stretch of the body that has these `labels`, and starts with the first of them.
    pub(super) fn repeat_from_labels(
        &mut self,
        span: Span,
        labels: &[Name],
        run: impl FnOnce(&mut Self),
    ) -> Checked<()> {
        let entered = self.gather_at(labels, 0);
        self.repeat(span, Term::boolean(true), |this| {
            let waiting = this.control.waiting.len();
            let flags: Vec<_> = entered.into_iter().skip(1).map(|initial| this.add_flag("jumped", initial)).collect();
            for (flag, label) in flags.iter().zip(&labels[1..]) {
                this.leave_if(Term::node(*flag), Destination::Label(label.clone()));
            }
            run(this);
            this.leave_for(Destination::AfterLoop);
            let again = this.gather_at(labels, waiting);
            flags.into_iter().zip(again.into_iter().skip(1)).for_each(|(flag, next)| this.carry_on(flag, next));
            Ok(Term::boolean(true))
        })
    }

    /// Joins the ways from position `since` on that wait for any of the labels. Gives for each whether it is jumped to.
    fn gather_at(&mut self, labels: &[Name], since: usize) -> Vec<Term> {
        let is_for =
            |destination: &Destination, label: &Name| matches!(destination, Destination::Label(it) if it == label);
        let is_here = |(destination, _): &mut (Destination, Way)| labels.iter().any(|label| is_for(destination, label));
        let ways: Vec<_> = self.control.waiting.extract_if(since.., is_here).collect();
        let is_jumped_to = |label| any(ways.iter().filter(|(it, _)| is_for(it, label)).map(|(_, way)| way.is_taken()));
        let jumped = labels.iter().map(is_jumped_to).collect();
        self.join(ways.into_iter().map(|(_, way)| (way.is_taken(), way)).collect(), None);
        jumped
    }
}
