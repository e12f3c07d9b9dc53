//! A project as its file describes it, with the differences between tools taken out.

use crate::compile::library::Dialect;
use crate::value::{Duration, Name, NameMap};

#[derive(Debug)]
pub struct Project {
    /// That of the tool which seems to have written the file.
    pub dialect: Dialect,
    pub name: Name,
    pub types: NameMap<Variable>,
    pub pous: Vec<Pou>,
    pub globals: Vec<Variable>,
    pub programs: Vec<ProgramInstance>,
}

/// A program that the configuration runs.
#[derive(Debug)]
pub struct ProgramInstance {
    pub name: Name,
    pub pou: Name,
    pub priority: u32,
    pub schedule: Schedule,
}

#[derive(Clone, Debug)]
pub enum Schedule {
    EachScan,
    Every(Duration),
    /// At each rising edge of this expression.
    Event(String),
    Unsupported(String),
}

#[derive(Debug)]
pub struct Pou {
    pub name: Name,
    pub kind: PouKind,
    pub doc: String,
    /// A function's result is among them, as an output with the function's name.
    pub variables: Vec<Variable>,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PouKind {
    Program,
    FunctionBlock,
    Function,
}

/// Also a field of a structure, or a named type.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub section: Section,
    /// The named list of globals that holds it.
    pub list: Option<Name>,
    pub ty: TypeRef,
    pub initial: Option<Initial>,
    pub address: Option<String>,
    pub is_constant: bool,
    pub is_retained: bool,
    pub doc: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Input,
    Output,
    InOut,
    Local,
    Temporary,
    Global,
}

#[derive(Clone, Debug)]
pub enum TypeRef {
    /// Elementary, declared in the project, or a function block.
    Named(Name),
    String(Option<String>),
    Array(Vec<[String; 2]>, Box<TypeRef>),
    Enum(Vec<Name>),
    Struct(Vec<Variable>),
}

#[derive(Clone, Debug)]
pub enum Initial {
    Simple(String),
    /// Each value with how often it is repeated.
    Array(Vec<(usize, Option<Initial>)>),
    Struct(Vec<(Name, Initial)>),
}

#[derive(Debug)]
pub enum Body {
    Drawn(Language, Vec<Element>),
    /// What it is, as in "a Structured Text body". A textual language gets a variant of its own once it is translated.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Fbd,
    Ladder,
    Cfc,
}

#[derive(Debug)]
pub struct Element {
    pub kind: ElementKind,
    pub position: Point,
    /// The `executionOrderId`, or 0.
    pub order: u64,
    pub inputs: Vec<Pin>,
    pub outputs: Vec<Pin>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Debug)]
pub enum ElementKind {
    Block {
        callee: Name,
        instance: Option<Name>,
    },
    /// A box that reads its expression, writes it, or both.
    Variable(String),
    Contact(String, Modifiers),
    Coil(String),
    PowerRail,
    /// A connector or a continuation, which passes on what it receives.
    Junction,
    Comment(String),
    /// It has no effect, as a label or the right power rail.
    Inert,
    Unsupported(String),
}

#[derive(Debug)]
pub struct Pin {
    pub name: Name,
    pub modifiers: Modifiers,
    pub links: Vec<Link>,
    /// A variable or a value written at the pin, in place of a wire.
    pub expression: Option<String>,
}

#[derive(Debug)]
pub struct Link {
    /// A position among the body's elements.
    pub source: usize,
    pub pin: Option<Name>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub is_negated: bool,
    pub edge: Option<Edge>,
    pub storage: Option<Storage>,
}

#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Rising,
    Falling,
}

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Set,
    Reset,
}

impl Variable {
    pub fn new(name: Name, section: Section, ty: TypeRef) -> Self {
        let (list, initial, address, doc) = Default::default();
        Self { name, section, list, ty, initial, address, is_constant: false, is_retained: false, doc }
    }

    /// What tells one global from another.
    pub fn qualified_name(&self) -> Name {
        let qualify = |list: &Name| Name::new(&format!("{}.{}", list.as_str(), self.name.as_str()));
        self.list.as_ref().map_or_else(|| self.name.clone(), qualify)
    }

    /// Its address, unless that is left open as in `%I*`.
    pub fn location(&self) -> Option<&String> {
        self.address.as_ref().filter(|address| !address.contains('*'))
    }
}

impl Element {
    pub fn links(&self) -> impl DoubleEndedIterator<Item = &Link> {
        self.inputs.iter().flat_map(|pin| &pin.links)
    }

    pub fn is_block(&self) -> bool {
        matches!(self.kind, ElementKind::Block { .. })
    }

    /// Whether it writes a variable.
    pub fn is_sink(&self) -> bool {
        matches!(self.kind, ElementKind::Variable(_) | ElementKind::Coil(_)) && self.links().next().is_some()
    }

    /// Whether what it gives depends on what it receives at that moment.
    pub fn is_relay(&self) -> bool {
        matches!(self.kind, ElementKind::Contact(..) | ElementKind::Coil(_) | ElementKind::Junction)
    }
}

impl Pin {
    pub fn is_wired(&self) -> bool {
        !self.links.is_empty() || self.expression.is_some()
    }
}
