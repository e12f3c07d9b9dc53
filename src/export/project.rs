//! An export as its target will have it. All names are final and all types explicit, so writing it is only printing.

use crate::model::network::{Chart, Rung};
use crate::source::Dialect;
use crate::value::{Bounds, Duration};

pub struct Project {
    pub target: Dialect,
    pub remark: String,
    /// Each stands after those that it uses. The last POU is the program.
    pub types: Vec<(String, DataType)>,
    pub pous: Vec<Pou>,
    pub period: Duration,
}

/// OpenPLC's runtime looks for a configuration and a resource of these names.
pub const CONFIGURATION: &str = "Config0";
pub const RESOURCE: &str = "Res0";
pub const TASK: &str = "Task0";
pub const INSTANCE: &str = "Instance0";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// An elementary type, one of the project's, or a function block.
    Named(String),
    String(Option<u32>),
    Array(Vec<Bounds>, Box<DataType>),
    Enumeration(Vec<String>),
    Structure(Vec<(String, DataType)>),
}

#[derive(Clone, Debug)]
pub struct Pou {
    pub name: String,
    pub kind: PouKind,
    pub doc: String,
    pub variables: Vec<Variable>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PouKind {
    Program,
    FunctionBlock,
    Function(DataType),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Text(Vec<Statement>),
    /// Only comments, assignments and calls, so it can be drawn as boxes.
    Sheet(Vec<Statement>),
    Ladder(Vec<Rung>),
    /// The statements of each of its actions are beside it, in their order.
    Chart(Box<Chart>, Vec<Vec<Statement>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub section: Section,
    pub ty: DataType,
    pub initial: Option<Initial>,
    pub address: Option<String>,
    pub is_retained: bool,
    pub doc: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Input,
    Output,
    Constant,
    Local,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Initial {
    Simple(String),
    /// Each value with how often it is repeated, row by row.
    Array(Vec<(usize, Initial)>),
    Structure(Vec<(String, Initial)>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Comment(String),
    Assign(String, Expression),
    Call(InstanceCall),
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    Case(Expression, Vec<(String, Vec<Statement>)>, Vec<Statement>),
    /// The counter, its first and last value, and its step if that is not 1.
    For(String, [Expression; 2], Option<Expression>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    Repeat(Vec<Statement>, Expression),
    /// Finished text.
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct InstanceCall {
    pub instance: String,
    pub block: String,
    pub enable: Option<Expression>,
    pub inputs: Vec<(String, Expression)>,
    /// Each pin, and the variable that receives it.
    pub outputs: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A variable or a literal.
    Text(String),
    /// By the name of its function, such as `ADD`.
    Operator(&'static str, Vec<Expression>),
    Function {
        name: String,
        inputs: Vec<(String, Expression)>,
        is_formal: bool,
    },
}

impl Variable {
    pub fn local(name: String, ty: DataType) -> Self {
        Self { name, section: Section::Local, ty, initial: None, address: None, is_retained: false, doc: String::new() }
    }
}

impl Pou {
    /// Its variables as the lists that they have to stand in, since a located one cannot share a list with others.
    pub fn lists(&self) -> Vec<Vec<&Variable>> {
        let kind = |it: &&Variable| (it.section, it.address.is_none(), it.is_retained);
        let mut sorted = Vec::from_iter(&self.variables);
        // The order of pins counts in a call that does not name them.
        sorted.sort_by_key(|it| (it.section, it.address.is_none(), it.is_retained && it.section == Section::Local));
        sorted.chunk_by(|one, other| kind(one) == kind(other)).map(<[_]>::to_vec).collect()
    }
}

impl Statement {
    pub fn when(condition: Expression, then: Vec<Self>) -> Self {
        Self::If(vec![(condition, then)], Vec::new())
    }
}
