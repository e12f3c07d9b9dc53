//! A term with its type, and the conversions that the tools make unasked.

use crate::iec::problem::{Checked, Problem};
use crate::iec::st::fit_bits;
use crate::iec::types::number_as;
use crate::model::network::{Application, Selector, Term};
use crate::source::Code;
use crate::value::{Bits, Enumeration, Kind, Moment, Name, Number, Scalar, Type, Value};

#[derive(Clone, Debug)]
pub struct Operand {
    pub term: Term,
    pub ty: Type,
    pub type_origin: TypeOrigin,
    /// What its author wrote, for messages.
    pub text: Option<String>,
}

/// Where an operand's type comes from, which decides how readily it takes another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeOrigin {
    Declared,
    /// It is computed in a wider type than this one, which it has to the author.
    Widened(Scalar),
    /// A number that takes the type of where it goes.
    Number(Number),
    /// The same for what is made of nothing but numbers.
    OfNumbers,
    /// Its error has been reported, so it fits anything.
    Faulty,
}

impl Operand {
    pub fn new(term: Term, ty: Type) -> Self {
        Self { term, ty, type_origin: TypeOrigin::Declared, text: None }
    }

    pub fn literal(value: Value) -> Self {
        Self::new(Term::Literal(value.clone()), value.ty)
    }

    pub fn number(number: Number) -> Self {
        let ty = number.default_type();
        let value = Value::scalar(ty, ty.accept(number).unwrap_or_default());
        Self { type_origin: TypeOrigin::Number(number), ..Self::literal(value) }
    }

    /// A number as it is written in base 16.
    pub fn with_base(self) -> Self {
        Self { text: self.term.as_literal().map(|bits| format!("16#{:X}", bits.leaves[0])), ..self }
    }

    pub fn boolean(term: Term) -> Self {
        Self::new(term, Type::BOOL)
    }

    pub fn faulty() -> Self {
        Self { type_origin: TypeOrigin::Faulty, ..Self::boolean(Term::Open) }
    }

    pub fn is_faulty(&self) -> bool {
        self.type_origin == TypeOrigin::Faulty
    }

    /// Whether its type comes from a declaration.
    pub fn is_typed(&self) -> bool {
        matches!(self.type_origin, TypeOrigin::Declared | TypeOrigin::Widened(_))
    }

    /// Its type to the author.
    pub fn nominal(&self) -> Type {
        if let TypeOrigin::Widened(scalar) = self.type_origin { scalar.into() } else { self.ty.clone() }
    }

    /// As it would be if it were stored and read again.
    pub fn narrowed(self) -> Self {
        let TypeOrigin::Widened(scalar) = self.type_origin else { return self };
        Self { text: self.text.clone(), ..Self::new(self.converted(scalar), scalar.into()) }
    }

    /// A term that widens to `to`. `who` says what needs it, as in "the contact `Stop`".
    pub fn fitted(self, to: &Type, who: impl FnOnce() -> String) -> Checked<Term> {
        let (is_number, text) = (Scalar::is_number, self.term.as_literal().and_then(Value::as_bytes));
        let term = match (self.type_origin, self.ty.kind(), to.kind()) {
            (TypeOrigin::Faulty, ..) => Some(Term::Open),
            (TypeOrigin::Number(number), _, Kind::Scalar(to))
                if self.text.as_ref().is_some_and(|it| it.contains('#')) =>
            {
                fit_bits(number, *to).map(Term::Literal)
            }
            (TypeOrigin::Number(number), ..) => number_as(number, to).map(Term::Literal),
            (.., Kind::String(capacity)) if let Some(text) = &text => {
                Some(Term::Literal(Value::bytes_cut_to(text, *capacity)))
            }
            (.., Kind::Scalar(Scalar::Char)) if let Some(&[byte]) = text.as_deref() => {
                Some(constant(Scalar::Char, byte.into()))
            }
            (_, Kind::Scalar(Scalar::Char), Kind::String(_)) => {
                Some(Term::call("CHAR_TO_STRING", &Type::BOOL, [self.term.clone()]))
            }
            _ if self.ty.widens_to(to) => Some(self.term.clone()),
            (TypeOrigin::OfNumbers, Kind::Scalar(from), Kind::Scalar(Scalar::Bool)) if !from.is_real() => {
                Some(self.converted(Scalar::Bool))
            }
            (_, Kind::Scalar(from), Kind::Scalar(to)) if is_number(*from) && is_number(*to) => {
                (to.is_real() || !from.is_real()).then(|| self.converted(*to))
            }
            (_, Kind::Scalar(from), Kind::Scalar(to))
                if from.temporal().is_some() && from.temporal() == to.temporal() =>
            {
                Some(self.converted(*to))
            }
            (_, Kind::Enum(_), Kind::Scalar(to)) if is_number(*to) => Some(self.converted(*to)),
            (_, Kind::Scalar(from), Kind::Enum(enumeration)) if is_number(*from) && !from.is_real() => {
                Some(value_with_number(self.converted(Scalar::Lint), enumeration, to))
            }
            _ => None,
        };
        let need = || if to.capacity().is_some() { "a string".to_owned() } else { to.to_string() };
        term.ok_or_else(|| self.with_advice(self.mismatch(&need(), &who()), to))
    }

    /// A term of just the type `to`, which a generic block takes its own from.
    pub fn exactly(self, to: &Type, who: impl FnOnce() -> String) -> Checked<Term> {
        match to.as_scalar().filter(|_| self.is_typed() || self.type_origin == TypeOrigin::OfNumbers) {
            Some(scalar) if self.ty.widens_to(to) => Ok(self.converted(scalar)),
            _ => self.fitted(to, who),
        }
    }

    /// With the conversion block that the standard would ask for. It has to be a scalar or an enumeration.
    pub fn converted(&self, to: Scalar) -> Term {
        match self.ty.kind() {
            Kind::Scalar(from) => conversion(self.term.clone(), *from, to),
            Kind::Enum(enumeration) => conversion(number_of(&self.term, enumeration, &self.ty), Scalar::Dint, to),
            _ => Term::Open,
        }
    }

    /// `need` is a type, or a kind of them.
    pub fn mismatch(&self, need: &str, who: &str) -> Problem {
        let subject = self.text.as_ref().map_or_else(|| "what it gets".to_owned(), |text| format!("`{text}`"));
        let is = match self.type_origin {
            TypeOrigin::Number(number) if self.text.is_none() => format!("the number {number}"),
            TypeOrigin::Number(_) => "a number".to_owned(),
            _ => self.nominal().to_string(),
        };
        Problem::new(Code::TypeMismatch, format!("{who} needs {need}, but {subject} is {is}"))
    }

    /// Adds how to make it fit `to`, where there is a usual way.
    fn with_advice(&self, problem: Problem, to: &Type) -> Problem {
        let advice = match (self.type_origin, self.nominal().kind(), to.kind()) {
            (TypeOrigin::Number(number), _, Kind::Scalar(Scalar::Time)) => {
                format!("a time has a unit: `T#{number}s` or `T#{number}ms`")
            }
            (TypeOrigin::Number(_), _, Kind::Scalar(scalar)) if scalar.temporal().is_some() => {
                format!("write it like `{}`", Moment::example(*scalar))
            }
            (TypeOrigin::Number(Number::Integer(_)), _, Kind::Scalar(scalar)) if *scalar != Scalar::Bool => {
                format!("{to} holds {} to {}", scalar.repr().range().start(), scalar.repr().range().end())
            }
            (TypeOrigin::Number(_), ..) => return problem,
            (_, Kind::Scalar(_), Kind::Scalar(Scalar::Bool)) => "compare it with a block such as GT or NE".to_owned(),
            (_, Kind::Scalar(from), Kind::Scalar(_)) => format!("convert it with {}_TO_{to}", from.name()),
            (_, Kind::Scalar(from), Kind::String(_)) => format!("convert it with {}_TO_STRING", from.name()),
            (_, Kind::String(_), Kind::Scalar(_)) => format!("convert it with STRING_TO_{to}"),
            _ => return problem,
        };
        problem.hint(advice)
    }

    /// A field or an element. It has to be a read.
    pub fn part(mut self, step: Selector, ty: Type) -> Self {
        if let Term::Read(read) = &mut self.term {
            read.steps.push(step);
        }
        Self { ty, ..self }
    }

    /// As it was one scan earlier, which in the first is its type's default. It has to be a read.
    pub fn previous(mut self) -> Self {
        if let Term::Read(read) = &mut self.term {
            (read.is_prev, read.initial) = (true, initial_of(&self.ty).map(Term::Literal));
        }
        self
    }

    pub fn pin(node: usize, pin: &Name, ty: Type) -> Self {
        Self::boolean(Term::node(node)).part(Selector::Field(pin.clone()), ty)
    }
}

/// The initial value, unless that is all zeros.
pub fn initial_of(ty: &Type) -> Option<Value> {
    Some(Value::default_of(ty)).filter(|value| value.leaves.iter().any(|leaf| *leaf != 0))
}

pub fn zero(ty: &Type) -> Term {
    Term::Literal(Value { ty: ty.clone(), leaves: vec![0; ty.leaf_count()] })
}

pub fn constant(ty: Scalar, number: i128) -> Term {
    let repr = ty.repr();
    Term::Literal(Value::scalar(ty, if ty.is_real() { repr.real_bits(number as f64) } else { repr.wrap(number) }))
}

pub fn conversion(term: Term, from: Scalar, to: Scalar) -> Term {
    if from == to { term } else { Term::call(&format!("{}_TO_{}", from.name(), to.name()), &Type::BOOL, [term]) }
}

pub fn negated(term: Term) -> Term {
    term.inverted().cloned().unwrap_or_else(|| Term::operator("NOT", &Type::BOOL, [term]))
}

pub fn select(condition: Term, ty: &Type, if_false: Term, if_true: Term) -> Term {
    if condition == Term::boolean(true) { if_true } else { Term::call("SEL", ty, [condition, if_false, if_true]) }
}

/// TRUE if there are none.
pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
    let mut terms: Vec<_> = terms.into_iter().filter(|term| *term != Term::boolean(true)).collect();
    match terms.len() {
        0 | 1 => terms.pop().unwrap_or(Term::boolean(true)),
        _ => Term::Apply(Box::new(Application::new("AND", &Type::BOOL, terms).with_operator())),
    }
}

/// The number that the file gives a value of an enumeration, as a DINT.
fn number_of(value: &Term, enumeration: &Enumeration, ty: &Type) -> Term {
    let dint = Type::of(Scalar::Dint);
    if let Some(known) = value.as_literal() {
        return constant(Scalar::Dint, enumeration.numbers[known.leaves[0] as usize].into());
    }
    let share = |(position, number): (usize, &i64)| {
        let is_it = Term::operator("EQ", ty, [value.clone(), nth_value(ty, position)]);
        select(is_it, &dint, zero(&dint), constant(Scalar::Dint, (*number).into()))
    };
    Term::call("ADD", &dint, enumeration.numbers.iter().enumerate().map(share).collect::<Vec<_>>())
}

/// A number that no value has gives the first, of bad quality.
fn value_with_number(number: Term, enumeration: &Enumeration, ty: &Type) -> Term {
    let (dint, lint) = (Type::of(Scalar::Dint), Type::of(Scalar::Lint));
    let candidate = |(position, each): (usize, &i64)| {
        let is_it = Term::operator("EQ", &lint, [number.clone(), constant(Scalar::Lint, (*each).into())]);
        select(is_it, &dint, constant(Scalar::Dint, -1), constant(Scalar::Dint, position as i128))
    };
    let position = Term::call("MAX", &dint, enumeration.numbers.iter().enumerate().map(candidate).collect::<Vec<_>>());
    let values = (0..enumeration.variants.len()).map(|position| nth_value(ty, position));
    Term::call("MUX", ty, [position].into_iter().chain(values).collect::<Vec<_>>())
}

fn nth_value(ty: &Type, position: usize) -> Term {
    Term::Literal(Value { ty: ty.clone(), leaves: vec![position as Bits] })
}
