//! Expressions and statements. Structured Text and IL are both read into these.

use std::ops::Range;

use super::problem::Problem;
use super::written_text::WrittenText;
use crate::model::network::{Chart, ChartAction, Rung, Transition};
use crate::source::Span;
use crate::value::{Name, NameMap, Number, Value};

#[derive(Clone, Debug)]
pub enum Expression {
    Number(Number),
    Literal(Value),
    /// `Phase#Red`
    Variant(Name, Name),
    Path(Path),
    /// The standard function that an operator stands for, or else `AND_THEN` or `OR_ELSE`, and its operands.
    Operation(&'static str, Vec<Expression>),
    Call(Call),
    /// The current result of IL.
    Accumulator,
    /// It follows the grammar, so it is an error only in a POU that is run.
    Unsupported(Problem),
}

#[derive(Clone, Debug)]
pub struct Path {
    /// A name, or an address such as `%IX0.1`.
    pub root: Name,
    pub steps: Vec<Step>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Step {
    Field(Name),
    Index(Expression),
    Bit(u32),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Path,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// Empty if it is given by position.
    pub name: Name,
    pub direction: Direction,
    /// For an output, the variable that receives it.
    pub value: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    /// `Q => done`
    Out,
    /// `NOT Q => busy`
    NegatedOut,
}

/// A body in Structured Text or IL, a chart, or ladder that is written as text.
#[derive(Clone, Debug, Default)]
pub struct TextBody {
    pub written: WrittenText,
    pub statements: Vec<Statement>,
    /// Those of the body, and then those of its actions.
    pub rungs: Vec<Rung>,
    pub chart: Option<ChartBody>,
    pub actions: Vec<Action>,
    /// The syntax errors in it, and in the declarations of its POU.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    /// One that is drawn has none, and has elements in its POU instead.
    pub statements: Vec<Statement>,
    pub written: WrittenText,
    /// It stands in its step, and its name is made up.
    pub is_inline: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct ChartBody {
    pub chart: Chart,
    /// One for each transition.
    pub conditions: Vec<Condition>,
    /// Of what has been left out.
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// After the instructions, if it is in IL.
    Expression(Vec<Statement>, Expression, Span),
    /// What arrives at the element at this position.
    Wire(usize),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// For one that holds others, its first line.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign(Path, Expression),
    Call(Call),
    /// The branches, and what runs if none is taken.
    If(Vec<Branch<Expression>>, Vec<Statement>),
    Case(Expression, Vec<Branch<Vec<CaseLabel>>>, Vec<Statement>),
    For(Box<Count>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    Repeat(Vec<Statement>, Expression),
    Leave(Destination),
    /// Where IL's jumps lead.
    Label(Name),
    /// Gives IL's accumulator a value.
    Load(Expression),
    /// IL's `S` and `R`. They call an instance with that input, or else set a variable to this value.
    Latch(Call, bool),
}

#[derive(Clone, Debug)]
pub struct Branch<Test> {
    pub test: Test,
    pub span: Span,
    pub body: Vec<Statement>,
}

/// A value, or a range that includes its last value.
#[derive(Clone, Debug)]
pub struct CaseLabel {
    pub first: Expression,
    pub last: Option<Expression>,
}

/// The head of a FOR.
#[derive(Clone, Debug)]
pub struct Count {
    pub counter: Path,
    pub first: Expression,
    pub last: Expression,
    pub step: Expression,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// EXIT
    AfterLoop,
    /// CONTINUE
    NextPass,
    /// RETURN
    End,
    Label(Name),
}

/// A place where a body names something.
#[derive(Clone, Copy)]
pub enum Mention<'a> {
    Read(&'a Path),
    Write(&'a Path),
    /// It may run more than once in a scan if it is in a loop or an action, or a jump leads back over it.
    Call {
        call: &'a Call,
        may_repeat: bool,
    },
}

impl<'a> Mention<'a> {
    /// As it is in a part of a body that may run several times.
    pub fn repeated(self) -> Self {
        if let Self::Call { call, .. } = self { Self::Call { call, may_repeat: true } } else { self }
    }

    pub fn path(self) -> &'a Path {
        match self {
            Self::Read(path) | Self::Write(path) | Self::Call { call: Call { callee: path, .. }, .. } => path,
        }
    }
}

impl Statement {
    pub fn label(&self) -> Option<&Name> {
        if let StatementKind::Label(name) = &self.kind { Some(name) } else { None }
    }

    /// The label that an instruction may jump to.
    fn jump(&self) -> Option<&Name> {
        match &self.kind {
            StatementKind::Leave(Destination::Label(label)) => Some(label),
            StatementKind::If(branches, _) => branches.first()?.body.first()?.jump(),
            _ => None,
        }
    }
}

pub fn repeated_by_jumps(statements: &[Statement]) -> Vec<Range<usize>> {
    jumped_over(statements.iter().map(|statement| (statement.label(), statement.jump())))
}

/// Each stretch from a label to the last jump back to it, in order. Those that overlap are one. A step comes as the
/// label that it is, and the one that it may jump to.
pub fn jumped_over<'a>(steps: impl Iterator<Item = (Option<&'a Name>, Option<&'a Name>)>) -> Vec<Range<usize>> {
    let (mut labels, mut stretches) = (NameMap::default(), Vec::<Range<usize>>::new());
    for (at, (label, jump)) in steps.enumerate() {
        labels.extend(label.map(|label| (label.clone(), at)));
        let Some(mut start) = jump.and_then(|label| labels.get(label).copied()) else { continue };
        while let Some(earlier) = stretches.pop_if(|earlier| earlier.end > start) {
            start = start.min(earlier.start);
        }
        stretches.push(start..at + 1);
    }
    stretches
}

impl Expression {
    pub fn mentions(&self) -> Vec<Mention<'_>> {
        let mut search = Search { found: Vec::new(), may_repeat: false };
        search.expression(self);
        search.found
    }
}

pub fn mentions_in(statements: &[Statement]) -> Vec<Mention<'_>> {
    let mut search = Search { found: Vec::new(), may_repeat: !repeated_by_jumps(statements).is_empty() };
    search.statements(statements);
    search.found
}

impl Argument {
    pub fn input(name: &str, value: Expression) -> Self {
        Self { name: Name::new(name), direction: Direction::In, value }
    }
}

impl Action {
    pub fn new(name: Name, span: Span) -> Self {
        Self { name, statements: Vec::new(), written: WrittenText::default(), is_inline: false, span }
    }
}

impl ChartBody {
    pub fn add(&mut self, transition: Transition, condition: Condition) {
        self.chart.transitions.push(transition);
        self.conditions.push(condition);
    }

    fn tests(&self) -> impl Iterator<Item = (&[Statement], &Expression, Span)> {
        self.conditions.iter().filter_map(|condition| match condition {
            Condition::Expression(statements, test, span) => Some((&statements[..], test, *span)),
            Condition::Wire(_) => None,
        })
    }
}

impl TextBody {
    /// Has its text be that of its actions, for a body whose own is not text.
    pub fn list_actions(&mut self) {
        let mut actions: Vec<_> = self.actions.iter().collect();
        actions.sort_by_key(|action| action.span);
        for action in actions {
            let gap = if self.written.text.is_empty() { "" } else { "\n\n" };
            self.written.append(&format!("{gap}ACTION {}:\n", action.name.as_str()), &action.written);
        }
    }

    /// Rungs alone are shown as rungs.
    pub fn has_statements_to_list(&self) -> bool {
        (self.rungs.is_empty() && self.chart.is_none())
            || self.actions.iter().any(|it| !it.statements.is_empty() && it.written.file.is_some())
            || !self.statements.is_empty()
    }

    /// With its actions.
    pub fn whole_chart(&self) -> Option<Chart> {
        let action = |Action { name, statements, written, is_inline, span }: &Action| ChartAction {
            name: name.clone(),
            text: if statements.is_empty() { String::new() } else { written.unindented() },
            is_inline: *is_inline,
            span: *span,
        };
        Some(Chart { actions: self.actions.iter().map(action).collect(), ..self.chart.as_ref()?.chart.clone() })
    }

    /// Those of all its statements, and of the heads of their branches.
    pub fn statement_spans(&self) -> Vec<Span> {
        let tests = self.chart.iter().flat_map(ChartBody::tests).flat_map(|(statements, ..)| statements);
        let actions = self.actions.iter().flat_map(|action| &action.statements);
        let (mut spans, mut due): (Vec<_>, Vec<_>) =
            (Vec::new(), actions.chain(tests).chain(&self.statements).collect());
        while let Some(statement) = due.pop() {
            spans.push(statement.span);
            match &statement.kind {
                StatementKind::If(branches, otherwise) => {
                    spans.extend(branches.iter().map(|branch| branch.span));
                    due.extend(branches.iter().flat_map(|branch| &branch.body).chain(otherwise));
                }
                StatementKind::Case(_, branches, otherwise) => {
                    spans.extend(branches.iter().map(|branch| branch.span));
                    due.extend(branches.iter().flat_map(|branch| &branch.body).chain(otherwise));
                }
                StatementKind::For(_, body) | StatementKind::While(_, body) | StatementKind::Repeat(body, _) => {
                    due.extend(body)
                }
                _ => {}
            }
        }
        spans
    }

    pub fn mentions(&self) -> Vec<Mention<'_>> {
        let mut search = Search { found: mentions_in(&self.statements), may_repeat: false };
        self.actions.iter().for_each(|action| search.repeated(&action.statements, []));
        self.chart
            .iter()
            .flat_map(ChartBody::tests)
            .for_each(|(statements, test, _)| search.repeated(statements, [test]));
        search.found
    }
}

struct Search<'a> {
    found: Vec<Mention<'a>>,
    may_repeat: bool,
}

impl<'a> Search<'a> {
    fn statements(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign(target, value) => {
                    self.path(Mention::Write(target));
                    self.expression(value);
                }
                StatementKind::Call(call) => self.call(call),
                StatementKind::If(branches, otherwise) => {
                    for branch in branches {
                        self.expression(&branch.test);
                        self.statements(&branch.body);
                    }
                    self.statements(otherwise);
                }
                StatementKind::Case(selector, branches, otherwise) => {
                    self.expression(selector);
                    branches.iter().for_each(|branch| self.statements(&branch.body));
                    self.statements(otherwise);
                }
                StatementKind::For(count, body) => {
                    self.path(Mention::Write(&count.counter));
                    self.repeated(body, [&count.first, &count.last, &count.step]);
                }
                StatementKind::While(test, body) | StatementKind::Repeat(body, test) => self.repeated(body, [test]),
                StatementKind::Load(value) => self.expression(value),
                StatementKind::Latch(call, _) => {
                    self.call(call);
                    self.found.push(Mention::Write(&call.callee));
                }
                StatementKind::Leave(_) | StatementKind::Label(_) => {}
            }
        }
    }

    fn repeated<const N: usize>(&mut self, body: &'a [Statement], head: [&'a Expression; N]) {
        let outer = std::mem::replace(&mut self.may_repeat, true);
        head.into_iter().for_each(|expression| self.expression(expression));
        self.statements(body);
        self.may_repeat = outer;
    }

    fn expression(&mut self, expression: &'a Expression) {
        match expression {
            Expression::Path(path) => self.path(Mention::Read(path)),
            Expression::Operation(_, operands) => operands.iter().for_each(|operand| self.expression(operand)),
            Expression::Call(call) => self.call(call),
            _ => {}
        }
    }

    fn call(&mut self, call: &'a Call) {
        self.path(Mention::Call { call, may_repeat: self.may_repeat });
        for argument in &call.arguments {
            match &argument.value {
                Expression::Path(target) if argument.direction != Direction::In => self.path(Mention::Write(target)),
                value => self.expression(value),
            }
        }
    }

    fn path(&mut self, mention: Mention<'a>) {
        self.found.push(mention);
        for step in &mention.path().steps {
            if let Step::Index(index) = step {
                self.expression(index);
            }
        }
    }
}
