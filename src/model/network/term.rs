//! What feeds a pin or a named wire.

use crate::circuit::{Builder, Signal};
use crate::primitives::{self, Inputs, Primitive, Typing};
use crate::source::Span;
use crate::value::{Duration, Name, Scalar, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A wire that is missing, or whose source has an error.
    Open,
    Literal(Value),
    Read(Box<SignalRead>),
    Apply(Box<Application>),
    /// A copy of the first with one part replaced by the second.
    With(Box<Term>, Vec<Selector>, Box<Term>),
    /// An expression of the diagram language as its author wrote it, and all that it reads. It can only be drawn.
    Formula(String, Vec<SignalRead>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignalRead {
    /// A position among the network's nodes.
    pub node: usize,
    /// A pin of a box counts as a field.
    pub steps: Vec<Selector>,
    pub is_prev: bool,
    /// What `prev` reads in the first scan, if that is not zero.
    pub initial: Option<Term>,
    /// What is read when an index is out of range.
    pub fallback: Option<Term>,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    Field(Name),
    Index { index: Term, wraps: bool },
    All,
}

/// A built-in block, with an argument for each input that widens to the type of that pin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application {
    pub block: &'static Primitive,
    pub typing: Typing,
    pub arguments: Vec<Term>,
    /// Whether it is written as `a + b`, and not as `ADD(a, b)`.
    pub is_operator: bool,
}

impl Application {
    /// `t` is the type on the generic pins of the built-in block called `name`.
    pub fn new(name: &str, t: &Type, arguments: impl Into<Vec<Term>>) -> Self {
        let block = primitives::named(&Name::new(name)).unwrap_or_else(|| unreachable!("{name} is built in"));
        let typing = Typing { t: t.clone(), integer: Scalar::Dint };
        Self { block, typing, arguments: arguments.into(), is_operator: false }
    }

    /// What it gives for these arguments, unless that is bad or depends on the run.
    pub fn result_for(&self, arguments: &[Value]) -> Option<Value> {
        let mut builder = Builder::default();
        let mut pin = |(at, value): (usize, &Value)| {
            let ty = Some(self.typing.of(self.block.pin(at)?.ty)).filter(|ty| value.ty.widens_to(ty))?;
            Some(builder.widen(&Signal::constant(value), &ty))
        };
        let signals = arguments.iter().enumerate().map(&mut pin).collect::<Option<Vec<_>>>()?;
        let inputs = Inputs { signals: &signals, typing: &self.typing, period: Duration::ZERO };
        Signal::new(self.result_type(), (self.block.behaviour)(&mut builder, &inputs)).as_constant()
    }

    pub fn result_type(&self) -> Type {
        self.typing.of(self.block.outputs[0].ty)
    }
}

impl Term {
    pub fn node(node: usize) -> Self {
        let read = SignalRead { node, steps: Vec::new(), is_prev: false, initial: None, fallback: None, span: None };
        Self::Read(Box::new(read))
    }

    pub fn boolean(value: bool) -> Self {
        Self::Literal(Value::boolean(value))
    }

    pub fn call(name: &str, t: &Type, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Apply(Box::new(Application::new(name, t, arguments)))
    }

    pub fn operator(name: &str, t: &Type, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Apply(Box::new(Application { is_operator: true, ..Application::new(name, t, arguments) }))
    }

    /// The node, if the term is nothing but its name.
    pub fn as_node(&self) -> Option<usize> {
        self.as_read().filter(|read| read.steps.is_empty() && !read.is_prev).map(|read| read.node)
    }

    pub fn as_read(&self) -> Option<&SignalRead> {
        if let Self::Read(read) = self { Some(read) } else { None }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let Self::Literal(value) = self { Some(value) } else { None }
    }

    /// What follows a `not`.
    pub fn inverted(&self) -> Option<&Self> {
        let Self::Apply(not) = self else { return None };
        (not.is_operator && not.block.name.is("NOT")).then(|| &not.arguments[0])
    }

    /// Itself and each term in it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        let indices = |steps: &'a [Selector]| steps.iter().filter_map(Selector::index);
        visit(self);
        match self {
            Self::Open | Self::Literal(_) | Self::Formula(..) => {}
            Self::Read(read) => {
                indices(&read.steps).chain(&read.initial).chain(&read.fallback).for_each(|it| it.walk(visit))
            }
            Self::Apply(application) => application.arguments.iter().for_each(|it| it.walk(visit)),
            Self::With(whole, steps, part) => {
                [&**whole].into_iter().chain(indices(steps)).chain([&**part]).for_each(|it| it.walk(visit));
            }
        }
    }

    /// Every path that it reads, in the order written.
    pub fn reads(&self) -> Vec<&SignalRead> {
        let mut reads = Vec::new();
        self.walk(&mut |term| match term {
            Self::Read(read) => reads.push(&**read),
            Self::Formula(_, inner) => reads.extend(inner),
            _ => {}
        });
        reads
    }

    /// Gives `change` each term that is a read, innermost first.
    pub fn change_reads(&mut self, change: &mut impl FnMut(&mut Self)) {
        let mut in_steps = |steps: &mut [Selector]| {
            for step in steps {
                if let Selector::Index { index, .. } = step {
                    index.change_reads(change);
                }
            }
        };
        match self {
            Self::Open | Self::Literal(_) | Self::Formula(..) => {}
            Self::Read(read) => {
                in_steps(&mut read.steps);
                change(self);
            }
            Self::Apply(application) => application.arguments.iter_mut().for_each(|it| it.change_reads(change)),
            Self::With(whole, steps, part) => {
                in_steps(steps);
                whole.change_reads(change);
                part.change_reads(change);
            }
        }
    }
}

impl Selector {
    pub fn index(&self) -> Option<&Term> {
        if let Self::Index { index, .. } = self { Some(index) } else { None }
    }
}
