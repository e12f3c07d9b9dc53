//! A project as its file describes it, with the differences between file formats taken out.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::problem::{Checked, Problem};
use super::tree::{Destination, Mention, TextBody};
use crate::model::network::Network;
pub use crate::model::network::{Edge, Latching, Modifiers};
use crate::source::Dialect;
use crate::source::Span;
use crate::value::{Duration, Name, NameMap, Type};

#[derive(Debug)]
pub struct Project {
    pub dialect: Dialect,
    /// Whether the user chose the dialect.
    pub is_dialect_stated: bool,
    /// Whether the file says which tool wrote it.
    pub names_its_tool: bool,
    /// Whether it stands in a diagram's file.
    pub is_in_diagram: bool,
    /// Whether `%MW1` starts at byte 1, as in TwinCAT, and not at byte 2.
    pub counts_bytes: bool,
    pub name: Name,
    /// The name of the first configuration, and where it stands.
    pub configuration: Option<(Name, Span)>,
    pub types: NameMap<Variable>,
    pub pous: Vec<Pou>,
    pub globals: Vec<Variable>,
    /// What the configuration says of single instances. Each one's name is its path.
    pub instance_settings: Vec<Variable>,
    pub programs: Vec<ProgramInstance>,
    /// What is wrong with the configuration.
    pub problems: Vec<Problem>,
    pub outer: Outer,
}

/// What Structured Text in a diagram's file takes from the diagram language around it.
#[derive(Debug, Default)]
pub struct Outer {
    /// The project declares each of these too, but only by its name and its values.
    pub types: NameMap<Type>,
    pub blocks: NameMap<OuterBlock>,
}

#[derive(Debug)]
pub struct OuterBlock {
    /// It stands for the block wherever a POU is looked for by its name.
    pub pou: Pou,
    /// Whether it gives way to a standard function or block of the same name.
    pub is_built_in: bool,
    /// It is known once the block has been compiled. For a macro of the diagram language it has only the pins.
    pub network: OnceLock<Checked<Arc<Network>>>,
}

/// A program that the configuration runs.
#[derive(Debug)]
pub struct ProgramInstance {
    pub name: Name,
    pub pou: Name,
    pub priority: u32,
    pub trigger: Trigger,
    pub wires: Vec<ProgramWire>,
    pub span: Span,
}

/// What the configuration puts on one of a program's pins.
#[derive(Debug)]
pub struct ProgramWire {
    pub pin: Name,
    pub is_output: bool,
    /// The value of an input, or the variable that receives an output.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    EachScan,
    Every(Duration),
    /// At each rising edge of this expression.
    Event(String),
    Faulty(Problem),
}

#[derive(Clone, Debug)]
pub struct Pou {
    pub name: Name,
    /// The name in the file. A copy that is made for one instance keeps this one.
    pub declared_name: Name,
    pub kind: PouKind,
    pub doc: String,
    /// A function's result is among them, as an output with the function's name.
    pub variables: Vec<Variable>,
    pub body: PouBody,
    pub span: Span,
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
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Input,
    Output,
    InOut,
    Local,
    Temporary,
    Global,
    /// A step, or something that a chart remembers of its actions.
    Chart,
}

#[derive(Clone, Debug)]
pub enum TypeRef {
    /// Elementary, declared in the project, or a function block.
    Named(Name),
    String(Option<String>),
    Array(Vec<[String; 2]>, Box<TypeRef>),
    /// Each value, and its number if that is stated.
    Enum(Vec<(Name, Option<String>)>),
    /// The limits, and the base type.
    Subrange([String; 2], Box<TypeRef>),
    Struct(Vec<Variable>),
    /// It is an error only where it is used.
    Faulty(Problem),
}

#[derive(Clone, Debug)]
pub enum Initial {
    Simple(String),
    /// Each value with how often it is repeated.
    Array(Vec<(usize, Option<Initial>)>),
    Struct(Vec<(Name, Initial)>),
}

#[derive(Clone, Debug)]
pub enum PouBody {
    /// The elements of its actions follow its own.
    Drawn(Notation, Vec<DrawnElement>),
    /// With the elements of its rungs, and then those of its drawn actions.
    Text(Box<TextBody>, Vec<DrawnElement>),
    /// It is missing, or in a language that is not lowered yet.
    Faulty(Problem),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Fbd,
    Ladder,
    Cfc,
}

#[derive(Clone, Debug)]
pub struct DrawnElement {
    pub kind: ElementKind,
    pub position: Pixel,
    /// The `executionOrderId`, or 0.
    pub order: u64,
    pub inputs: Vec<Terminal>,
    pub outputs: Vec<Terminal>,
    /// For a block in a branch, the ends of the branches beside it whose power keeps it from being called.
    pub bypasses: Vec<Source>,
    /// What an EXECUTE box runs. An action in text is one such box to a drawn body.
    pub statements: Option<Box<TextBody>>,
    /// The action that it is a part of, if any, and how that is drawn.
    pub action: Option<(Name, Notation)>,
    pub span: Span,
}

/// A place on the author's sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pixel {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Debug)]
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
    /// A connector or a continuation of this name, which passes on what it receives.
    Junction(Name),
    Comment(String),
    /// The comment with which CODESYS starts each network.
    Title(String),
    Label(Name),
    /// To a label or, as a RETURN, to the end.
    Jump(Destination),
    /// It has no effect, as the right power rail, or a label where nothing jumps.
    Inert,
    Faulty(Problem),
}

/// A pin, or the one end of a contact, a coil or a variable box.
#[derive(Clone, Debug)]
pub struct Terminal {
    pub name: Name,
    pub modifiers: Modifiers,
    pub sources: Vec<Source>,
    /// A variable or a value written at the pin, in place of a wire.
    pub expression: Option<String>,
    /// Whether a wire leads from it to nothing.
    pub is_loose: bool,
}

/// Where a wire comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// A position among the body's elements.
    pub element: usize,
    pub pin: Option<Name>,
}

impl Project {
    /// An empty one. The dialect of its tool counts unless the user has `stated` one.
    pub fn new(name: Name, of_tool: Dialect, stated: Option<Dialect>) -> Self {
        Self {
            dialect: stated.unwrap_or(of_tool),
            is_dialect_stated: stated.is_some(),
            names_its_tool: true,
            is_in_diagram: false,
            counts_bytes: false,
            name,
            configuration: None,
            types: NameMap::default(),
            pous: Vec::new(),
            globals: Vec::new(),
            instance_settings: Vec::new(),
            programs: Vec::new(),
            problems: Vec::new(),
            outer: Outer::default(),
        }
    }

    /// A POU of the same name comes first.
    pub fn is_configuration(&self, name: &Name) -> bool {
        let is_named = self.configuration.as_ref().is_some_and(|(own, _)| own == name);
        is_named && !self.programs.is_empty() && !self.pous.iter().any(|pou| pou.name == *name)
    }
}

impl Pou {
    pub fn text(&self) -> Option<&TextBody> {
        if let PouBody::Text(body, _) = &self.body { Some(body) } else { None }
    }

    /// All that its statements name.
    pub fn mentions(&self) -> Vec<Mention<'_>> {
        let in_boxes = self.elements().iter().flat_map(|element| &element.statements).flat_map(|text| text.mentions());
        self.text().into_iter().flat_map(TextBody::mentions).chain(in_boxes.map(Mention::repeated)).collect()
    }

    pub fn elements(&self) -> &[DrawnElement] {
        if let PouBody::Drawn(_, elements) | PouBody::Text(_, elements) = &self.body { elements } else { &[] }
    }

    /// The elements of its body, and then those of each action.
    pub fn sheets(&self) -> impl Iterator<Item = (Range<usize>, Option<&Name>, Notation)> {
        let own = self.elements().partition_point(|element| element.action.is_none());
        let actions =
            self.elements()[own..].chunk_by(|one, other| one.action == other.action).scan(own, |end, sheet| {
                let (name, notation) = sheet[0].action.as_ref()?;
                Some((std::mem::replace(end, *end + sheet.len())..*end, Some(name), *notation))
            });
        [(0..own, None, self.notation())].into_iter().chain(actions)
    }

    pub fn sheet_of(&self, action: &Name) -> Option<(Range<usize>, Notation)> {
        self.sheets().find(|(_, name, _)| *name == Some(action)).map(|(sheet, _, notation)| (sheet, notation))
    }

    /// Whether its body writes the variable, or a part of it.
    pub fn writes(&self, variable: &Name) -> bool {
        let at_pins =
            self.elements().iter().flat_map(|element| &element.outputs).filter_map(|pin| pin.expression.as_deref());
        let steps =
            self.text().iter().flat_map(|body| &body.chart).flat_map(|own| &own.chart.steps).collect::<Vec<_>>();
        let by_steps = steps.into_iter().flat_map(|step| &step.associations).map(|it| it.action.as_str());
        let mut targets = self.elements().iter().filter_map(DrawnElement::target).chain(at_pins).chain(by_steps);
        targets.any(|target| target.split(['.', '[']).next().is_some_and(|root| Name::new(root.trim()) == *variable))
            || self.mentions().iter().any(|mention| matches!(mention, Mention::Write(path) if path.root == *variable))
    }

    pub fn notation(&self) -> Notation {
        match &self.body {
            PouBody::Drawn(notation, _) => *notation,
            PouBody::Text(body, _) if body.rungs.first().is_some_and(|rung| rung.action.is_none()) => Notation::Ladder,
            _ => Notation::Fbd,
        }
    }
}

impl ProgramInstance {
    pub fn period(&self) -> Option<Duration> {
        if let Trigger::Every(period) = self.trigger { Some(period) } else { None }
    }
}

impl Variable {
    pub fn new(name: Name, section: Section, ty: TypeRef, span: Span) -> Self {
        let (list, initial, address, doc) = Default::default();
        Self { name, section, list, ty, initial, address, is_constant: false, is_retained: false, doc, span }
    }

    /// The variable that an address such as `%IX0.1` stands for when it is used as a name.
    pub fn direct(name: &str, span: Span) -> Option<Self> {
        let address = name.strip_prefix('%')?.to_ascii_uppercase();
        let ty = match address.chars().nth(1)? {
            'B' => "BYTE",
            'W' => "WORD",
            'D' => "DWORD",
            'L' => "LWORD",
            _ => "BOOL",
        };
        let variable =
            Self::new(Name::new(&address.replace('.', "_")), Section::Local, TypeRef::Named(Name::new(ty)), span);
        Some(Self { address: Some(format!("%{address}")), ..variable })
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

    /// Whether the hardware writes it.
    pub fn is_physical_input(&self) -> bool {
        self.address.as_ref().is_some_and(|address| address.starts_with("%I"))
    }
}

impl Terminal {
    pub fn new(name: Name, modifiers: Modifiers) -> Self {
        Self { name, modifiers, sources: Vec::new(), expression: None, is_loose: false }
    }
}

impl DrawnElement {
    pub fn new(kind: ElementKind, span: Span) -> Self {
        let (position, order, inputs, outputs, bypasses, statements, action) = Default::default();
        Self { kind, position, order, inputs, outputs, bypasses, statements, action, span }
    }

    pub fn is_jump_or_label(&self) -> bool {
        matches!(self.kind, ElementKind::Jump(_) | ElementKind::Label(_))
    }

    pub fn sources(&self) -> impl DoubleEndedIterator<Item = &Source> {
        self.inputs.iter().flat_map(|pin| &pin.sources)
    }

    pub fn is_block(&self) -> bool {
        matches!(self.kind, ElementKind::Block { .. })
    }

    /// Whether it is a part of one rung or network, as a power rail or a comment is not.
    pub fn is_logic(&self) -> bool {
        use ElementKind::{Comment, Inert, PowerRail, Title};
        !matches!(self.kind, PowerRail | Comment(_) | Title(_) | Inert)
    }

    /// The variable that it writes, or would write if it had a wire.
    pub fn target(&self) -> Option<&str> {
        match &self.kind {
            ElementKind::Coil(target) => Some(target),
            // A box that can also be read needs no wire into it.
            ElementKind::Variable(target) if self.outputs.is_empty() || self.sources().next().is_some() => Some(target),
            _ => None,
        }
    }

    /// Whether what it gives depends on what it receives at that moment.
    pub fn passes_power(&self) -> bool {
        matches!(self.kind, ElementKind::Contact(..) | ElementKind::Coil(_) | ElementKind::Junction(_))
    }

    /// Each expression in it.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let own = match &self.kind {
            ElementKind::Variable(text) | ElementKind::Contact(text, _) | ElementKind::Coil(text) => Some(text),
            _ => None,
        };
        own.into_iter().chain(self.inputs.iter().chain(&self.outputs).flat_map(|pin| &pin.expression))
    }
}
