//! The Structured Text expressions that stand in variable boxes, on contacts and as initial values.

use logos::Logos;

use super::dialect::Rules;
use super::problem::{Checked, Problem};
use super::project::Initial;
use crate::limits;
use crate::source::Code;
use crate::value::{Duration, Name, Number, Scalar, Value};

#[derive(Clone, Debug)]
pub enum Expression {
    Number(Number),
    Literal(Value),
    /// `Phase#Red`
    Variant(Name, Name),
    Path(Path),
    /// The standard function that an operator stands for, and its operands.
    Operation(&'static str, Vec<Expression>),
    Call(Name, Vec<(Name, Expression)>),
}

#[derive(Clone, Debug)]
pub struct Path {
    /// A name, or an address such as `%IX0.1`.
    pub root: Name,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Field(Name),
    Index(Expression),
    Bit(u32),
}

/// Each operator, the function that it stands for, and how tightly it binds.
const OPERATORS: [(&str, &str, u8); 16] = [
    ("or", "OR", 1),
    ("xor", "XOR", 2),
    ("and", "AND", 3),
    ("&", "AND", 3),
    ("=", "EQ", 4),
    ("<>", "NE", 4),
    ("<", "LT", 5),
    ("<=", "LE", 5),
    (">", "GT", 5),
    (">=", "GE", 5),
    ("+", "ADD", 6),
    ("-", "SUB", 6),
    ("*", "MUL", 7),
    ("/", "DIV", 7),
    ("mod", "MOD", 7),
    ("**", "EXPT", 9),
];
/// A sign binds more tightly than this, and `**` alone does so too.
const UNARY: u8 = 8;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip r"\(\*([^*]|\*+[^*)])*\*+\)")]
enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    #[regex(r"%[a-zA-Z]+[0-9]+(\.[0-9]+)*")]
    Address,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9]+)?")]
    #[regex(r"[0-9]+#[0-9a-fA-F_]+")]
    Number,
    #[regex(r"[lL]?[tT]([iI][mM][eE])?# *-?[0-9][0-9a-zA-Z_.]*")]
    Time,
    #[regex(r"'([^'$]|\$.)*'")]
    String,
    #[regex(r"[()\[\],.#=<>+*/&-]|<>|<=|>=|\*\*|:=")]
    Symbol,
}

pub fn parse(text: &str, rules: &Rules) -> Checked<Expression> {
    let tokens = Token::lexer(text).spanned().map(|(token, span)| (token.ok(), &text[span]));
    let unary = if rules.sign_binds_before_power { u8::MAX } else { UNARY };
    let mut parser = Parser { tokens: tokens.collect(), at: 0, depth: 0, unary };
    let whole = parser.binary(0).filter(|_| parser.at == parser.tokens.len());
    whole.ok_or_else(|| match text.chars().take(80).collect::<String>() {
        start if start.is_empty() => Problem::new(Code::Syntax, "a value is missing"),
        start if parser.depth > limits::DEPTH => Problem::new(Code::Syntax, format!("`{start}` is nested too deeply")),
        start => {
            let problem = Problem::new(Code::Syntax, format!("`{start}` is not a variable, a value or an expression"));
            match start.trim_start_matches(['T', 't', '#']).parse::<Duration>() {
                Ok(time) => problem.hint(format!("a time is written `{time}`")),
                Err(_) => problem,
            }
        }
    })
}

/// An initial value as text, which may be a list such as `[1, 2(0)]` or `(PT := T#1s)`.
pub fn initial(text: &str) -> Initial {
    nested_initial(text.trim(), 0).unwrap_or_else(|| Initial::Simple(text.trim().to_owned()))
}

fn nested_initial(text: &str, depth: usize) -> Option<Initial> {
    let inner = |text: &str| nested_initial(text.trim(), depth + 1).unwrap_or(Initial::Simple(text.trim().to_owned()));
    let run = |item: &str| {
        let repeated =
            item.split_once('(').and_then(|(count, rest)| Some((count.trim().parse().ok()?, rest.strip_suffix(')')?)));
        let (count, value) = repeated.unwrap_or((1, item));
        (count, (!value.trim().is_empty()).then(|| inner(value)))
    };
    let member = |item: &str| item.split_once(":=").map(|(name, value)| (Name::new(name.trim()), inner(value)));
    match (text.chars().next()?, text.chars().next_back()?) {
        _ if depth > limits::DEPTH => None,
        ('[', ']') => Some(Initial::Array(items(&text[1..text.len() - 1]).map(run).collect())),
        ('(', ')') => items(&text[1..text.len() - 1]).map(member).collect::<Option<_>>().map(Initial::Struct),
        _ => None,
    }
}

/// What stands between the commas that are in no bracket and no string.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut starts) = (0, vec![0]);
    for (_, span) in Token::lexer(list).spanned() {
        match &list[span.clone()] {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            "," if depth == 0 => starts.push(span.end),
            _ => {}
        }
    }
    starts.push(list.len() + 1);
    (1..starts.len()).map(move |at| list[starts[at - 1]..starts[at] - 1].trim())
}

struct Parser<'a> {
    tokens: Vec<(Option<Token>, &'a str)>,
    at: usize,
    depth: usize,
    /// How tightly a sign binds.
    unary: u8,
}

impl<'a> Parser<'a> {
    fn is(&self, text: &str) -> bool {
        self.tokens.get(self.at).is_some_and(|(_, next)| next.eq_ignore_ascii_case(text))
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is(text);
        self.at += usize::from(is_next);
        is_next
    }

    fn next(&mut self) -> Option<(Token, &'a str)> {
        let (token, text) = *self.tokens.get(self.at)?;
        self.at += 1;
        Some((token?, text))
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= limits::DEPTH).then_some(())
    }

    fn binary(&mut self, above: u8) -> Option<Expression> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.unary()?;
        while let Some((_, function, strength)) = OPERATORS.iter().find(|it| it.2 > above && self.is(it.0)) {
            self.at += 1;
            self.descend()?;
            left = Expression::Operation(function, vec![left, self.binary(*strength)?]);
        }
        self.depth = depth;
        Some(left)
    }

    fn unary(&mut self) -> Option<Expression> {
        if self.eat("not") {
            return Some(Expression::Operation("NOT", vec![self.binary(self.unary)?]));
        }
        if self.eat("-") {
            return Some(match self.binary(self.unary)? {
                Expression::Number(number) => Expression::Number(negative(number)),
                operand => Expression::Operation("NEG", vec![operand]),
            });
        }
        self.eat("+");
        match self.next()? {
            (Token::Number, text) => number(text).map(Expression::Number),
            (Token::Time, text) => {
                let time: Duration = text.split_once('#')?.1.parse().ok()?;
                Some(Expression::Literal(Value::scalar(Scalar::Time, time.bits())))
            }
            (Token::String, text) => Some(Expression::Literal(Value::string(&unescape(&text[1..text.len() - 1])?))),
            (Token::Word | Token::Address, text) => self.named(Name::new(text)),
            (_, "(") => self.binary(0).filter(|_| self.eat(")")),
            _ => None,
        }
    }

    fn named(&mut self, root: Name) -> Option<Expression> {
        if root.is("true") || root.is("false") {
            return Some(Expression::Literal(Value::boolean(root.is("true"))));
        }
        if self.eat("#") {
            return self.typed_literal(root);
        }
        if self.eat("(") {
            let arguments = if self.eat(")") { Vec::new() } else { self.list(")", Self::argument)? };
            return Some(Expression::Call(root, arguments));
        }
        let mut steps = Vec::new();
        loop {
            if self.eat("[") {
                steps.extend(self.list("]", |parser| parser.binary(0).map(Step::Index))?);
            } else if self.eat(".") {
                steps.push(match self.next()? {
                    (Token::Word, field) => Step::Field(Name::new(field)),
                    (_, bit) => Step::Bit(bit.parse().ok()?),
                });
            } else {
                return Some(Expression::Path(Path { root, steps }));
            }
        }
    }

    fn typed_literal(&mut self, ty: Name) -> Option<Expression> {
        let Some(scalar) = Scalar::named(ty.as_str()) else {
            let (_, variant) = self.next().filter(|(token, _)| *token == Token::Word)?;
            return Some(Expression::Variant(ty, Name::new(variant)));
        };
        match self.binary(u8::MAX)? {
            Expression::Number(number) => fit(number, scalar).map(Expression::Literal),
            Expression::Literal(value) if value.ty == scalar.into() => Some(Expression::Literal(value)),
            _ => None,
        }
    }

    fn argument(&mut self) -> Option<(Name, Expression)> {
        let is_named = self.tokens.get(self.at + 1).is_some_and(|(_, text)| *text == ":=");
        let name = Name::new(if is_named { self.tokens[self.at].1 } else { "" });
        self.at += 2 * usize::from(is_named);
        Some((name, self.binary(0)?))
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        self.eat(close).then_some(items)
    }
}

/// The number as a value of this type. In IEC 61131-3, 0 and 1 are also BOOLs.
pub fn fit(number: Number, scalar: Scalar) -> Option<Value> {
    match (number, scalar) {
        (Number::Integer(bit @ (0 | 1)), Scalar::Bool) => Some(Value::boolean(bit == 1)),
        _ => scalar.accept(number).map(|bits| Value::scalar(scalar, bits)),
    }
}

fn negative(number: Number) -> Number {
    match number {
        Number::Integer(integer) => Number::Integer(-integer),
        Number::Real(real) => Number::Real(-real),
    }
}

fn number(text: &str) -> Option<Number> {
    let digits = text.replace('_', "");
    let integer = match digits.split_once('#') {
        Some((base, digits)) => u64::from_str_radix(digits, base.parse().ok().filter(|it| (2..=16).contains(it))?),
        None if digits.contains(['.', 'e', 'E']) => {
            return digits.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::Real);
        }
        None => digits.parse(),
    };
    integer.ok().map(|integer| Number::Integer(integer.into()))
}

fn unescape(quoted: &str) -> Option<String> {
    let (mut text, mut letters) = (String::new(), quoted.chars());
    while let Some(letter) = letters.next() {
        text.push(match letter {
            '$' => match letters.next()?.to_ascii_uppercase() {
                'L' | 'N' => '\n',
                'R' => '\r',
                'T' => '\t',
                'P' => '\u{c}',
                same @ ('$' | '\'') => same,
                high => char::from_u32(high.to_digit(16)? * 16 + letters.next()?.to_digit(16)?)?,
            },
            _ => letter,
        });
    }
    Some(text)
}
