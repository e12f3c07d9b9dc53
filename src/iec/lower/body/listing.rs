//! Noting what each statement and each name of a text body stands for.

use std::collections::BTreeMap;

use crate::iec::st::highlights;
use crate::iec::tree::TextBody;
use crate::model::network::{ListedName, ListedStatement, Listing, Pass, Term};
use crate::source::Span;

pub struct Lister<'a> {
    body: &'a TextBody,
    passes: BTreeMap<Span, Vec<Pass>>,
    running: Option<Span>,
}

impl<'a> Lister<'a> {
    pub fn new(body: &'a TextBody) -> Self {
        Self {
            body,
            passes: body.statement_spans().into_iter().map(|span| (span, Vec::new())).collect(),
            running: None,
        }
    }

    /// To come to the same statement twice in a row is to go on with it.
    pub fn come_to(&mut self, span: Span, in_loop: Option<usize>, ran: Term) {
        let (is_same, passes) = (self.running.replace(span) == Some(span), self.passes.entry(span).or_default());
        if !is_same || passes.last().is_none_or(|last| (last.in_loop, &last.ran) != (in_loop, &ran)) {
            passes.push(Pass { in_loop, ran, names: Vec::new() });
        }
    }

    pub fn note(&mut self, span: Span, term: Term, is_call: bool) {
        let pass = self.running.and_then(|running| self.passes.get_mut(&running)?.last_mut());
        if let Some((pass, range)) = pass.zip(self.body.written.range_of(span)) {
            pass.names.retain(|earlier| earlier.range != range);
            pass.names.push(ListedName { range, term, is_call });
        }
    }

    pub fn finish(self) -> Listing {
        let written = &self.body.written;
        let listed = |(span, passes)| Some(ListedStatement { range: written.range_of(span)?, span, passes });
        let statements = self.passes.into_iter().filter_map(listed).collect();
        let line_ends = [0].into_iter().chain(written.text.match_indices('\n').map(|(at, _)| at + 1));
        Listing {
            text: written.text.clone(),
            start: written.start(),
            line_starts: line_ends.filter_map(|end| written.offsets.get(end).copied()).collect(),
            highlights: highlights(&written.text),
            statements,
        }
    }
}
