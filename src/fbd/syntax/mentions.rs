//! Every path that a block's statements, panel, devices and tests name.

use super::ast::{Block, Element, Expr, Read, Repeat, Statement, Test, TestStep, TestStepKind};
use crate::source::Span;
use crate::value::Name;

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub read: &'a Read,
    /// The span of the path with its `prev` and its `else`.
    pub span: Span,
    pub holder: Holder<'a>,
}

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Statement(&'a Statement),
    Widget(&'a Element),
    Test,
}

impl Block {
    pub fn mentions(&self) -> Vec<Mention<'_>> {
        let mut search = MentionSearch::default();
        for statement in &self.statements {
            search.under(&statement.repeats, |search| search.in_all(&statement.value, Holder::Statement(statement)));
        }
        self.panel.iter().chain(&self.devices).for_each(|element| search.in_element(element));
        self.tests.iter().for_each(|test| search.in_steps(&test.steps));
        search.found
    }
}

impl Test {
    pub fn mentions(&self) -> Vec<Mention<'_>> {
        let mut search = MentionSearch::default();
        search.in_steps(&self.steps);
        search.found
    }
}

#[derive(Default)]
struct MentionSearch<'a> {
    /// These hide signals of the same name.
    indices: Vec<&'a Name>,
    found: Vec<Mention<'a>>,
}

impl<'a> MentionSearch<'a> {
    fn under(&mut self, repeats: &'a [Repeat], search: impl FnOnce(&mut Self)) {
        let outer = self.indices.len();
        self.indices.extend(repeats.iter().flat_map(|repeat| &repeat.index).map(|index| &index.name));
        search(self);
        self.indices.truncate(outer);
    }

    fn in_all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, holder: Holder<'a>) {
        for expr in exprs {
            let read = expr.as_read().filter(|read| !self.indices.contains(&&read.root.name));
            self.found.extend(read.map(|read| Mention { read, span: expr.span, holder }));
            self.in_all(expr.children(), holder);
        }
    }

    fn in_element(&mut self, element: &'a Element) {
        self.under(&element.repeats, |search| {
            search.in_all(element.arguments.iter().map(|argument| &argument.value), Holder::Widget(element));
            element.children.iter().for_each(|child| search.in_element(child));
        });
    }

    fn in_steps(&mut self, steps: &'a [TestStep]) {
        for step in steps {
            match &step.kind {
                TestStepKind::Act { target, value, .. } => self.in_all([target].into_iter().chain(value), Holder::Test),
                TestStepKind::Expect { condition: expr, .. }
                | TestStepKind::Press(expr, _)
                | TestStepKind::Claim(_, expr) => self.in_all([expr], Holder::Test),
                TestStepKind::If { condition, steps } => {
                    self.in_all([condition], Holder::Test);
                    self.in_steps(steps);
                }
                TestStepKind::For { repeats, steps } => self.under(repeats, |search| search.in_steps(steps)),
                TestStepKind::AtScan { steps, .. } => self.in_steps(steps),
                TestStepKind::Wait(_) => {}
            }
        }
    }
}
