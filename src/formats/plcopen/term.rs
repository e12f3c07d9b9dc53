//! Expressions in the diagram language, whose names are filled in once the whole body is known.

use rustc_hash::FxHashSet;

use super::expression::fit;
use crate::value::{Name, NameMap, Number, Scalar, Type, Value};

#[derive(Clone, Debug)]
pub struct Term {
    pub pieces: Vec<Piece>,
    pub form: Form,
    /// `None` if it takes the type of where it goes.
    pub ty: Option<Type>,
    /// What it stands for, if it is a numeric or TIME literal.
    pub number: Option<Number>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// The name of a statement.
    Node(usize),
    /// A variable's value before the body runs. A field or an index follows unless `is_whole`.
    Start {
        slot: usize,
        is_whole: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A field or an index may follow.
    Path,
    Atom,
    Call,
    Not,
    /// It needs brackets to be an operand.
    Compound,
}

impl Term {
    pub fn of(piece: Piece, ty: Option<Type>) -> Self {
        Self { pieces: vec![piece], form: Form::Path, ty, number: None }
    }

    pub fn text(text: String, ty: Option<Type>) -> Self {
        Self { form: Form::Atom, ..Self::of(Piece::Text(text), ty) }
    }

    pub fn number(number: Number) -> Self {
        let text = if let Number::Real(real) = number { format!("{real:?}") } else { number.to_string() };
        Self { number: Some(number), ..Self::text(text, None) }
    }

    pub fn literal(value: &Value) -> Self {
        let scalar = value.ty.as_scalar().filter(|scalar| *scalar != Scalar::Bool);
        let prefix = scalar.filter(|scalar| *scalar != Scalar::Time).map(|scalar| format!("{}#", scalar.name()));
        let number = scalar.map(|scalar| scalar.repr().number(value.leaves[0]));
        Self { number, ..Self::text(format!("{}{value}", prefix.unwrap_or_default()), Some(value.ty.clone())) }
    }

    pub fn boolean(value: bool) -> Self {
        Self::literal(&Value::boolean(value))
    }

    pub fn default_of(ty: Option<&Type>) -> Self {
        ty.map_or(Self::number(Number::Integer(0)), |ty| Self::literal(&Value::default_of(ty)))
    }

    /// An argument with an empty name goes by its position.
    pub fn call<'a>(callee: &str, arguments: impl IntoIterator<Item = (&'a str, Self)>, ty: Option<Type>) -> Self {
        let mut call = Self { form: Form::Call, ..Self::text(format!("{callee}("), ty) };
        for (position, (pin, argument)) in arguments.into_iter().enumerate() {
            call = call.then(if position == 0 { "" } else { ", " });
            call = if pin.is_empty() { call } else { call.then(pin).then(": ") }.and(argument);
        }
        call.then(")")
    }

    pub fn apply(callee: &str, arguments: impl IntoIterator<Item = Self>, ty: Option<Type>) -> Self {
        Self::call(callee, arguments.into_iter().map(|argument| ("", argument)), ty)
    }

    pub fn select(condition: Self, if_false: Self, if_true: Self) -> Self {
        let ty = if_false.ty.clone().or_else(|| if_true.ty.clone());
        if condition.is_true() { if_true } else { Self::apply("SEL", [condition, if_false, if_true], ty) }
    }

    pub fn infix(left: Self, operator: &str, right: Self, ty: Option<Type>) -> Self {
        let whole = left.operand().then(&format!(" {operator} ")).and(right.operand());
        Self { form: Form::Compound, ty, ..whole }
    }

    pub fn negated(mut self) -> Self {
        if self.form == Form::Not {
            self.pieces.remove(0);
            return Self { form: Form::Atom, ..self };
        }
        let operand = if self.ty.is_none() { self.converted(&Type::BOOL) } else { self }.operand();
        let pieces = [Piece::Text("not ".into())].into_iter().chain(operand.pieces).collect();
        Self { pieces, form: Form::Not, ty: operand.ty, number: None }
    }

    fn operand(self) -> Self {
        if self.form == Form::Compound { Self::text("(".into(), self.ty.clone()).and(self).then(")") } else { self }
    }

    /// One scan earlier. `self` names a statement, or a pin of one.
    pub fn previous(self, initial: Option<&Value>) -> Self {
        let start = Self::text(if initial.is_some() { "prev(" } else { "prev " }.into(), self.ty.clone()).and(self);
        match initial {
            Some(initial) => start.then(&format!(", initial: {initial})")),
            None => Self { form: Form::Path, ..start },
        }
    }

    pub fn pin(self, name: &str, ty: Option<Type>) -> Self {
        Self { ty, ..self.then(".").then(name) }
    }

    pub fn then(mut self, text: &str) -> Self {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) if self.form == Form::Call => last.push_str(text),
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
        Self { number: None, ..self }
    }

    pub fn and(mut self, more: Self) -> Self {
        self.pieces.extend(more.pieces);
        Self { number: None, ..self }
    }

    pub fn is_true(&self) -> bool {
        matches!(&self.pieces[..], [Piece::Text(text)] if text == "TRUE")
    }

    pub fn scalar(&self) -> Option<Scalar> {
        self.ty.as_ref()?.as_scalar()
    }

    /// With the conversion between numbers that some tools make unasked. Any other mismatch is left to the compiler.
    pub fn fitted(self, to: &Type) -> Self {
        let is_number = |scalar: Scalar| !matches!(scalar, Scalar::Bool | Scalar::Time);
        match (self.scalar(), to.as_scalar()) {
            (Some(from), Some(to)) if !is_number(from) || !is_number(to) || (from.is_real() && !to.is_real()) => self,
            _ => self.converted(to),
        }
    }

    pub fn converted(self, to: &Type) -> Self {
        let Some(wanted) = to.as_scalar() else { return self };
        match (self.scalar(), self.number) {
            (None, Some(number)) if wanted == Scalar::Bool => fit(number, wanted).map_or(self, |it| Self::literal(&it)),
            (Some(from), _) if !from.widens_to(wanted) && from != wanted => {
                Self::apply(&format!("{}_TO_{}", from.name(), wanted.name()), [self], Some(to.clone()))
            }
            _ => self,
        }
    }
}

/// A name as it is written in the diagram language.
pub fn spelled(name: &Name) -> String {
    let could_mislead = ["prev", "not", "wrap", "with", "else", "every", "at"].iter().any(|word| name.is(word));
    if could_mislead { format!("`{}`", name.as_str()) } else { name.to_string() }
}

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<Name>,
    counters: NameMap<usize>,
}

impl Names {
    /// Says whether the name was free.
    pub fn reserve(&mut self, name: &Name) -> bool {
        self.taken.insert(name.clone())
    }

    /// `wanted` itself if that is free.
    pub fn claim(&mut self, wanted: &str) -> Name {
        Some(Name::new(wanted)).filter(|name| self.reserve(name)).unwrap_or_else(|| self.numbered(wanted))
    }

    pub fn numbered(&mut self, stem: &str) -> Name {
        let counter = self.counters.entry(Name::new(stem)).or_default();
        loop {
            *counter += 1;
            let name = Name::new(&format!("{stem}_{counter}"));
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// Text from the file as comment lines, so that none of it can become code.
pub fn comment(marker: &str, text: &str) -> String {
    let lines = text.split(['\n', '\r']).map(|line| line.replace(char::is_control, " "));
    lines.filter(|line| !line.trim().is_empty()).map(|line| format!("{marker} {}\n", line.trim())).collect()
}
