//! The tree of a `.fbd` file.

use std::sync::Arc;

use crate::iec::NameKind;
use crate::model::script::ClaimKind;
use crate::model::{ActionKind, Role, When};
use crate::source::Span;
use crate::value::{Name, Number, Value};

#[derive(Debug, Default)]
pub struct File {
    pub uses: Vec<Use>,
    pub declarations: Vec<ConstantOrType>,
    pub blocks: Vec<Arc<Block>>,
    pub symbols: Vec<Arc<Symbol>>,
    pub images: Vec<Image>,
    /// Tests outside any block; they apply to the diagram that is run.
    pub tests: Vec<Test>,
    /// The Structured Text outside any block.
    pub sections: Vec<Section>,
    /// Each `dialect` line.
    pub dialects: Vec<Ident>,
    pub comments: Vec<Span>,
    /// Each `?`.
    pub open_pins: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Use {
    pub path: String,
    pub span: Span,
}

/// `st { ... }`, `ladder { ... }` or `sfc { ... }`
#[derive(Debug)]
pub struct Section {
    pub language: crate::iec::BodyLanguage,
    /// In `st GVL { ... }`, a name for its globals.
    pub list: Option<Ident>,
    pub declared: Vec<(NameKind, Ident)>,
    /// The names that it takes from outside the POU in which they stand.
    pub used: Vec<(NameKind, Ident)>,
    pub inside: Span,
}

/// A constant or a type. Each may use those above it.
#[derive(Debug)]
pub enum ConstantOrType {
    Constant { name: Ident, ty: Option<TypeExpr>, value: Expr },
    Type { name: Ident, body: TypeBody, default: Option<Expr> },
}

#[derive(Debug)]
pub enum TypeBody {
    Alias(TypeExpr),
    /// Each value, and its number if that is stated.
    Enum(Vec<(Ident, Option<i32>)>),
    Struct(Vec<TypedName>),
}

/// `name: TYPE = default`
#[derive(Debug)]
pub struct TypedName {
    pub name: Ident,
    pub ty: TypeExpr,
    pub default: Option<Expr>,
}

/// `INT`, `BOOL[20]`, `STRING[16][1..3]`
#[derive(Debug)]
pub struct TypeExpr {
    pub name: Ident,
    pub dimensions: Vec<Extent>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Extent {
    /// So many, from 0.
    Count(Expr),
    /// Both ends are included.
    Range(Expr, Expr),
}

/// `[r < 20]`, `[n in 1..3]` or `[20]`
#[derive(Debug)]
pub struct Repeat {
    pub index: Option<Ident>,
    pub extent: Extent,
}

/// A `block` or a `diagram`.
#[derive(Debug)]
pub struct Block {
    pub is_diagram: bool,
    /// Whether it is the student's part of an exercise.
    pub is_answer: bool,
    pub name: Ident,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub period: Option<Expr>,
    pub declarations: Vec<ConstantOrType>,
    pub statements: Vec<Statement>,
    /// A body in Structured Text, in place of statements.
    pub text: Option<Section>,
    pub panel: Option<Element>,
    /// The kind of each is the device's name.
    pub devices: Vec<Element>,
    pub layout: Option<Layout>,
    pub tests: Vec<Test>,
    pub braces: Span,
    pub span: Span,
}

#[derive(Debug)]
pub enum Parameter {
    Constant(TypedName),
    Type { name: Ident, default: Option<TypeExpr> },
}

/// One box, pin or named wire.
#[derive(Debug)]
pub struct Statement {
    pub role: Role,
    pub is_command: bool,
    pub is_retained: bool,
    /// With `retain value`, the state that the value comes from is not retained.
    pub retains_only_value: bool,
    /// With no wire, this input of a macro is left to the operator.
    pub is_operable: bool,
    pub name: Ident,
    pub repeats: Vec<Repeat>,
    /// The span of the name and the repeats.
    pub head: Span,
    pub ty: Option<TypeExpr>,
    pub address: Option<Address>,
    /// What feeds it or, for an input, its default.
    pub value: Option<Expr>,
    pub every: Option<Expr>,
    pub doc: String,
    /// The plain `//` lines above it.
    pub comment: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Address {
    pub text: String,
    /// How long the bus may leave an input unwritten before it turns bad.
    pub timeout: Option<Expr>,
    /// Whether the value that `prev` will read of this wire can be replaced from outside, as a PLC's variable can.
    pub is_writable: bool,
    /// Whether it is replaced again in every later scan, as an input that the program also writes is.
    pub is_held: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Layout {
    pub positions: Vec<Position>,
    pub notes: Vec<Note>,
    pub span: Span,
}

/// Where a box's top left corner is drawn, in grid units.
#[derive(Debug)]
pub struct Position {
    pub name: Ident,
    pub x: i32,
    pub y: i32,
    pub span: Span,
}

/// A comment that is drawn on the sheet.
#[derive(Clone, Debug)]
pub struct Note {
    pub text: String,
    pub x: i32,
    pub y: i32,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    /// A number that takes the type of where it goes.
    Number(Number),
    Literal(Value),
    /// `?`, a pin that is still to be wired.
    Open,
    Variant {
        ty: Ident,
        variant: Ident,
    },
    Read(Box<Read>),
    Call(Box<Call>),
    Array(Vec<Expr>),
    Struct(Vec<Argument>),
    /// `whole with [i].field = part`
    With {
        whole: Box<Expr>,
        steps: Vec<Step>,
        part: Box<Expr>,
    },
}

/// A signal or a constant, by its path.
#[derive(Debug)]
pub struct Read {
    pub root: Ident,
    pub steps: Vec<Step>,
    pub is_prev: bool,
    /// What `prev` reads in the first scan.
    pub initial: Option<Expr>,
    /// What is read when an index is out of range.
    pub fallback: Option<Expr>,
    /// The span of the path alone.
    pub span: Span,
}

#[derive(Debug)]
pub enum Step {
    Field(Ident),
    Index {
        index: Expr,
        wraps: bool,
    },
    /// `[*]`
    All(Span),
}

/// A block and its wires. An operator is a call of the built-in block that it stands for.
#[derive(Debug)]
pub struct Call {
    pub callee: Ident,
    pub arguments: Vec<Argument>,
    pub is_operator: bool,
    /// The span of the arguments and their brackets, unless it is an operator.
    pub list: Span,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Ident>,
    pub value: Expr,
}

/// A widget, a shape or a symbol on a panel. A device and its lines have the same form.
#[derive(Debug)]
pub struct Element {
    pub kind: Ident,
    pub repeats: Vec<Repeat>,
    pub arguments: Vec<Argument>,
    /// The span of the arguments and their brackets. With none, it is the place where they would go.
    pub list: Span,
    pub children: Vec<Element>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Symbol {
    pub name: Ident,
    pub parameters: Vec<TypedName>,
    pub size: [Expr; 2],
    pub elements: Vec<Element>,
    pub doc: String,
    pub span: Span,
}

/// `image "name" { "line" "line" }`
#[derive(Debug)]
pub struct Image {
    /// Its span includes the quotes.
    pub name: Ident,
    pub lines: Vec<String>,
    pub span: Span,
}

/// A `test` or a `claim`.
#[derive(Debug)]
pub struct Test {
    pub name: String,
    pub is_claim: bool,
    /// What it is worth in an exam.
    pub points: u32,
    /// A hand-in that fails it gets no points at all.
    pub is_gate: bool,
    pub seed: Option<Expr>,
    pub period: Option<Expr>,
    pub retained: Vec<StartValue>,
    pub steps: Vec<TestStep>,
    pub span: Span,
}

/// `retained "timer.#start" = T#-2s`: an entry of a store of retained values, from which a test starts.
#[derive(Debug)]
pub struct StartValue {
    pub path: String,
    pub value: Expr,
    pub is_bad: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct TestStep {
    pub kind: TestStepKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TestStepKind {
    Act {
        verb: ActionKind,
        target: Expr,
        value: Option<Expr>,
    },
    Press(Expr, Option<Length>),
    /// A line of a claim. With no kind, it is an assumption.
    Claim(Option<ClaimKind>, Expr),
    Wait(Length),
    Expect {
        condition: Expr,
        tolerance: Option<Expr>,
        when: When<Length>,
    },
    For {
        repeats: Vec<Repeat>,
        steps: Vec<TestStep>,
    },
    If {
        condition: Expr,
        steps: Vec<TestStep>,
    },
    /// Actions that apply together just before a scan, as a row of a stimulus does.
    AtScan {
        scan: Expr,
        steps: Vec<TestStep>,
    },
}

#[derive(Debug)]
pub enum Length {
    Time(Expr),
    Scans(Expr),
}

impl File {
    /// Of several, the last is the one that runs.
    pub fn diagram(&self) -> Option<&Arc<Block>> {
        self.blocks.iter().rfind(|block| block.is_diagram)
    }

    pub fn all_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().chain(self.blocks.iter().flat_map(|block| &block.text))
    }
}

impl ConstantOrType {
    pub fn name(&self) -> &Ident {
        match self {
            Self::Constant { name, .. } | Self::Type { name, .. } => name,
        }
    }
}

impl Use {
    /// What is looked for. A folder of that name without its `.fbd` serves too.
    pub fn file_name(&self) -> String {
        let is_whole = self.path.ends_with('/') || std::path::Path::new(&self.path).extension().is_some();
        if is_whole { self.path.clone() } else { format!("{}.fbd", self.path) }
    }
}

impl Parameter {
    pub fn name(&self) -> &Ident {
        match self {
            Self::Constant(TypedName { name, .. }) | Self::Type { name, .. } => name,
        }
    }

    pub fn has_default(&self) -> bool {
        matches!(self, Self::Constant(TypedName { default: Some(_), .. }) | Self::Type { default: Some(_), .. })
    }
}

impl Block {
    pub fn statement(&self, name: &Name) -> Option<&Statement> {
        self.statements.iter().find(|statement| statement.name.name == *name)
    }

    pub fn pins(&self, role: Role) -> impl Iterator<Item = &Name> {
        self.statements.iter().filter(move |statement| statement.role == role).map(|pin| &pin.name.name)
    }
}

impl Argument {
    pub fn span(&self) -> Span {
        self.name.as_ref().map_or(self.value.span, |name| name.span.to(self.value.span))
    }
}

impl Statement {
    pub fn index_names(&self) -> Vec<Option<Name>> {
        self.repeats.iter().map(|repeat| Some(repeat.index.as_ref()?.name.clone())).collect()
    }

    /// Whether a name is one of its own indices, and so no signal.
    pub fn has_index(&self, name: &Name) -> bool {
        self.repeats.iter().flat_map(|repeat| &repeat.index).any(|index| index.name == *name)
    }

    /// The block that the statement is an instance of, unless it is an input or a plain expression.
    pub fn call(&self) -> Option<&Call> {
        self.value.as_ref().filter(|_| self.role != Role::Input)?.as_call().filter(|call| !call.is_operator)
    }
}

impl Expr {
    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn as_read(&self) -> Option<&Read> {
        if let ExprKind::Read(read) = &self.kind { Some(read) } else { None }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.kind, ExprKind::Open)
    }

    /// What follows a `not`.
    pub fn inverted(&self) -> Option<&Self> {
        let not = self.as_call().filter(|call| call.is_operator && call.callee.name.is("NOT"))?;
        Some(&not.arguments[0].value)
    }

    /// The name, if the expression is nothing more.
    pub fn as_name(&self) -> Option<&Ident> {
        self.as_read().filter(|read| read.steps.is_empty() && !read.is_prev).map(|read| &read.root)
    }

    /// The names, if the expression is a text in quotes or an array of such texts.
    pub fn as_quoted_names(&self) -> Option<Vec<Ident>> {
        let name = |expr: &Self| match &expr.kind {
            ExprKind::Literal(value) => Some(Ident { name: Name::new(&value.as_text()?), span: expr.span }),
            _ => None,
        };
        match &self.kind {
            ExprKind::Array(elements) => elements.iter().map(name).collect(),
            _ => Some(vec![name(self)?]),
        }
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Self> {
        fn indices(steps: &[Step]) -> impl Iterator<Item = &Expr> {
            steps.iter().filter_map(|step| if let Step::Index { index, .. } = step { Some(index) } else { None })
        }
        match &self.kind {
            ExprKind::Number(_) | ExprKind::Literal(_) | ExprKind::Variant { .. } | ExprKind::Open => Vec::new(),
            ExprKind::Read(read) => indices(&read.steps).chain(&read.initial).chain(&read.fallback).collect(),
            ExprKind::Call(call) => call.arguments.iter().map(|argument| &argument.value).collect(),
            ExprKind::Array(elements) => elements.iter().collect(),
            ExprKind::Struct(fields) => fields.iter().map(|field| &field.value).collect(),
            ExprKind::With { whole, steps, part } => {
                [&**whole].into_iter().chain(indices(steps)).chain([&**part]).collect()
            }
        }
    }

    /// Every block that the expression calls by its name.
    pub fn callees(&self) -> Vec<&Ident> {
        let own = self.as_call().filter(|call| !call.is_operator).map(|call| &call.callee);
        own.into_iter().chain(self.children().into_iter().flat_map(Self::callees)).collect()
    }

    /// Every path that the expression reads, in the order written.
    pub fn reads(&self) -> Vec<&Read> {
        self.as_read().into_iter().chain(self.children().into_iter().flat_map(Self::reads)).collect()
    }
}
