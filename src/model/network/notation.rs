//! How terms are written, on a sheet and in a printed diagram alike.

use super::{Application, Network, Selector, SignalRead, Term};
use crate::primitives::{PinType, Primitive};
use crate::value::{Name, Value};

/// Each block that has an operator, its sign, and how tightly that binds.
const OPERATORS: [(&str, &str, u8); 16] = [
    ("OR", "or", 1),
    ("XOR", "xor", 2),
    ("AND", "and", 3),
    ("EQ", "=", COMPARISON),
    ("NE", "<>", COMPARISON),
    ("LT", "<", COMPARISON),
    ("LE", "<=", COMPARISON),
    ("GT", ">", COMPARISON),
    ("GE", ">=", COMPARISON),
    ("ADD", "+", 5),
    ("SUB", "-", 5),
    ("MUL", "*", 6),
    ("DIV", "/", 6),
    ("MOD", "mod", 6),
    ("NOT", "not ", PREFIX),
    ("NEG", "-", PREFIX),
];
const COMPARISON: u8 = 4;
const PREFIX: u8 = 7;

impl Application {
    /// The same, written with its operator if it has one.
    pub fn with_operator(self) -> Self {
        let fits = |(name, _, strength): &(&str, &str, u8)| {
            self.block.name.is(name) && self.arguments.len() == if *strength == PREFIX { 1 } else { 2 }
        };
        Self { is_operator: OPERATORS.iter().any(fits), ..self }
    }

    fn sign(&self) -> Option<(&'static str, u8)> {
        let found = OPERATORS.iter().find(|(name, ..)| self.is_operator && self.block.name.is(name));
        found.map(|(_, sign, strength)| (*sign, *strength))
    }
}

impl Network {
    /// A term in a place that has a type, where a number needs none of its own.
    pub fn show(&self, term: &Term) -> String {
        match term {
            Term::Open => "?".to_owned(),
            Term::Literal(value) => value.to_string(),
            Term::Formula(text, _) => text.clone(),
            Term::Read(read) => self.show_read(read),
            Term::Apply(application) => self.show_application(application),
            Term::With(whole, steps, part) => {
                format!(
                    "{} with {} = {}",
                    self.operand(whole, 1, self.show(whole)),
                    self.show_steps(steps),
                    self.operand(part, 1, self.show(part))
                )
            }
        }
    }

    /// The arguments of a built-in block. Numbers state their type where no wire beside them does.
    pub fn show_arguments(&self, block: &Primitive, arguments: &[&Term]) -> Vec<String> {
        let is_generic = |at: usize| block.pin(at).is_some_and(|pin| pin.ty == PinType::T);
        let has_wire = (0..arguments.len()).any(|at| is_generic(at) && arguments[at].as_literal().is_none());
        let show = |(at, term): (usize, &&Term)| match term.as_literal() {
            Some(value) if is_generic(at) && !has_wire => typed(value),
            _ => self.show(term),
        };
        arguments.iter().enumerate().map(show).collect()
    }

    fn show_application(&self, application: &Application) -> String {
        let terms: Vec<_> = application.arguments.iter().collect();
        let mut shown = self.show_arguments(application.block, &terms);
        let Some((sign, strength)) = application.sign() else {
            return format!("{}({})", application.block.name, shown.join(", "));
        };
        let last = self.operand(terms[terms.len() - 1], strength + 1, shown.pop().unwrap_or_default());
        match shown.pop() {
            Some(first) => {
                let least = strength + u8::from(strength == COMPARISON);
                format!("{} {sign} {last}", self.operand(terms[0], least, first))
            }
            None => format!("{sign}{last}"),
        }
    }

    /// In brackets, unless it binds at least so tightly.
    fn operand(&self, term: &Term, least: u8, shown: String) -> String {
        let strength = match term {
            Term::With(..) => 0,
            Term::Apply(application) => application.sign().map_or(u8::MAX, |(_, strength)| strength),
            _ if shown.starts_with('-') => PREFIX,
            _ => u8::MAX,
        };
        if strength < least { format!("({shown})") } else { shown }
    }

    fn show_read(&self, read: &SignalRead) -> String {
        let path = self.show_path(read);
        match &read.initial {
            Some(initial) => format!("prev({path}, initial: {})", self.show(initial)),
            None if read.is_prev => format!("prev {path}"),
            None => path,
        }
    }

    /// What is read, whichever scan it is from.
    pub fn show_path(&self, read: &SignalRead) -> String {
        spelled(&self.nodes[read.node].name) + &self.show_steps(&read.steps)
    }

    pub fn show_steps(&self, steps: &[Selector]) -> String {
        let show = |step: &Selector| match step {
            Selector::Field(name) => format!(".{name}"),
            Selector::Index { index, wraps } => format!("[{}{}]", if *wraps { "wrap " } else { "" }, self.show(index)),
            Selector::All => "[*]".to_owned(),
        };
        steps.iter().map(show).collect()
    }
}

/// `INT#5`. A real that is not finite states its type anyway.
fn typed(value: &Value) -> String {
    let scalar = value.ty.as_scalar().filter(|scalar| scalar.is_number());
    match scalar.filter(|_| value.as_f64().is_some_and(f64::is_finite)) {
        Some(scalar) => format!("{}#{value}", scalar.name()),
        None => value.to_string(),
    }
}

/// A name, in backticks if it could be taken for a word of the language.
pub fn spelled(name: &Name) -> String {
    let could_mislead = ["prev", "not", "wrap", "with", "else", "every", "at"].iter().any(|word| name.is(word));
    if could_mislead { format!("`{}`", name.as_str()) } else { name.to_string() }
}
