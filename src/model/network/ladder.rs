//! A ladder body as its author drew it: each rung is elements in series and in parallel.

use super::Term;
use crate::source::Span;
use crate::value::Name;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rung {
    /// It counts from 1, in the body and again in each action.
    pub number: usize,
    /// The action that it is a part of.
    pub action: Option<Name>,
    pub comment: String,
    /// What a jump to it names.
    pub label: Option<Name>,
    /// From the left rail to the right one.
    pub series: Series,
    pub span: Span,
}

pub type Series = Vec<Item>;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Element(Element),
    /// Each branch gets the same power, and any of them can pass it on.
    Parallel(Vec<Series>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub symbol: Symbol,
    /// Its position among the [`ElementWires`] of its network. What only stands for a wire may have none.
    pub id: Option<usize>,
    /// Where a body does not run from the top down, the place of a coil or a box in its order.
    pub turn: Option<u32>,
    /// Those of its variable.
    pub address: Option<String>,
    pub doc: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Contact(String, Modifiers),
    Coil(String, Modifiers),
    Box(Box<RungBox>),
    /// A value of any type, which takes the place of the power.
    Read(String, Modifiers),
    /// It writes a value of any type, and passes that on.
    Write(String, Modifiers),
    Jump(Name),
    Return,
    /// It names the power at its place, so that a continuation elsewhere can go on from there.
    Connector(Name),
    Continuation(Name),
    /// A wire that is missing.
    Gap,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RungBox {
    pub callee: Name,
    pub instance: Option<Name>,
    pub inputs: Vec<RungPin>,
    pub outputs: Vec<RungPin>,
    /// What an EXECUTE box runs.
    pub statements: Option<String>,
    /// It runs after all rungs, as some tools do with a box that leads to no coil.
    pub runs_last: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RungPin {
    pub name: Name,
    pub modifiers: Modifiers,
    pub wire: PinWire,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PinWire {
    Open,
    /// The series that the box stands in runs through this pin. Each side has one at most.
    Power,
    /// A value that is read, or a variable that is written.
    Text(String),
    /// A line of its own, from the left rail to an input or from an output to the right rail.
    Series(Series),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub is_negated: bool,
    pub edge: Option<Edge>,
    pub latching: Option<Latching>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Rising,
    Falling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latching {
    Set,
    Reset,
}

/// What shows how one element ran. One that leads nowhere has nothing.
#[derive(Clone, Debug, Default)]
pub struct ElementWires {
    /// The position of the innermost loop that it is in.
    pub in_loop: Option<usize>,
    /// Whether its rung ran, unless that is always so.
    pub ran: Option<Term>,
    /// The value that it read or wrote, or the box that it became.
    pub operand: Option<Term>,
    /// Whether a contact is closed, or what a continuation carries.
    pub conducts: Option<Term>,
    pub inputs: Vec<(Name, Term)>,
    pub outputs: Vec<(Name, Term)>,
}

impl Modifiers {
    pub const NEGATED: Self = Self { is_negated: true, edge: None, latching: None };

    pub fn of_edge(edge: Edge) -> Self {
        Self { edge: Some(edge), ..Self::default() }
    }

    pub fn of_latching(latching: Latching) -> Self {
        Self { latching: Some(latching), ..Self::default() }
    }

    /// As they stand in a contact or a coil, such as `S` or `/`.
    pub fn letters(self) -> impl Iterator<Item = char> {
        let latching = self.latching.map(|it| if it == Latching::Set { 'S' } else { 'R' });
        let edge = self.edge.map(|it| if it == Edge::Rising { 'P' } else { 'N' });
        latching.into_iter().chain(edge).chain(self.is_negated.then_some('/'))
    }
}

impl Element {
    pub fn new(symbol: Symbol) -> Self {
        Self { symbol, id: None, turn: None, address: None, doc: String::new(), span: Span::NOWHERE }
    }
}

impl From<Symbol> for Item {
    fn from(symbol: Symbol) -> Self {
        Self::Element(Element::new(symbol))
    }
}

impl Symbol {
    /// The variable or the expression on it.
    pub fn operand(&self) -> Option<&str> {
        match self {
            Self::Contact(text, _) | Self::Coil(text, _) | Self::Read(text, _) | Self::Write(text, _) => Some(text),
            _ => None,
        }
    }

    /// Whether it belongs at the right rail.
    pub fn is_output(&self) -> bool {
        matches!(self, Self::Coil(..) | Self::Write(..) | Self::Jump(_) | Self::Return | Self::Connector(_))
    }
}

impl RungBox {
    pub fn pins(&self) -> impl Iterator<Item = &RungPin> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The output that passes the power on.
    pub fn power_out(&self) -> Option<&RungPin> {
        self.outputs.iter().find(|pin| pin.wire == PinWire::Power)
    }
}

impl Rung {
    /// From left to right and from the top down. Those on a box's pins come after it.
    pub fn elements(&self) -> Vec<&Element> {
        elements_of(&self.series)
    }

    pub fn change_elements(&mut self, change: &mut impl FnMut(&mut Element)) {
        change_elements(&mut self.series, change);
    }

    /// "rung 3", or "rung 1 of `Fill`" in an action.
    pub fn place(&self) -> String {
        let within = self.action.as_ref().map(|name| format!(" of `{}`", name.as_str())).unwrap_or_default();
        format!("rung {}{within}", self.number)
    }
}

pub fn elements_of(series: &[Item]) -> Vec<&Element> {
    let (mut found, mut due) = (Vec::new(), Vec::from_iter(series.iter().rev()));
    while let Some(item) = due.pop() {
        found.extend(if let Item::Element(element) = item { Some(element) } else { None });
        due.extend(item.inner().into_iter().flatten().rev());
    }
    found
}

/// The position from which on it holds only coils and the like.
pub fn start_of_outputs(series: &[Item]) -> usize {
    series.iter().rposition(|item| !item.is_output()).map_or(0, |last| last + 1)
}

fn change_elements(series: &mut Series, change: &mut impl FnMut(&mut Element)) {
    for item in series {
        if let Item::Element(element) = item {
            change(element);
        }
        item.inner_mut().into_iter().for_each(|inner| change_elements(inner, change));
    }
}

impl Item {
    /// Its branches, or the lines on its pins.
    pub fn inner(&self) -> Vec<&Series> {
        match self {
            Self::Parallel(branches) => branches.iter().collect(),
            Self::Element(Element { symbol: Symbol::Box(call), .. }) => call
                .pins()
                .filter_map(|pin| if let PinWire::Series(it) = &pin.wire { Some(it) } else { None })
                .collect(),
            Self::Element(_) => Vec::new(),
        }
    }

    pub fn inner_mut(&mut self) -> Vec<&mut Series> {
        match self {
            Self::Parallel(branches) => branches.iter_mut().collect(),
            Self::Element(Element { symbol: Symbol::Box(call), .. }) => {
                let pins = call.inputs.iter_mut().chain(&mut call.outputs);
                pins.filter_map(|pin| if let PinWire::Series(it) = &mut pin.wire { Some(it) } else { None }).collect()
            }
            Self::Element(_) => Vec::new(),
        }
    }

    /// Whether it is a coil or the like, or branches that hold nothing else.
    pub fn is_output(&self) -> bool {
        match self {
            Self::Element(element) => element.symbol.is_output(),
            Self::Parallel(branches) => branches.iter().flatten().all(Self::is_output),
        }
    }
}

impl ElementWires {
    pub fn input(&self, pin: &Name) -> Option<&Term> {
        self.inputs.iter().find(|(name, _)| name == pin).map(|(_, term)| term)
    }

    pub fn output(&self, pin: &Name) -> Option<&Term> {
        self.outputs.iter().find(|(name, _)| name == pin).map(|(_, term)| term)
    }

    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let pins = self.inputs.iter_mut().chain(&mut self.outputs).map(|(_, term)| term);
        self.ran.iter_mut().chain(&mut self.operand).chain(&mut self.conducts).chain(pins)
    }
}
