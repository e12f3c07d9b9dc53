//! The body of a block as boxes and wires, in no language's syntax.
//!
//! A sheet is drawn from it whatever language the block was written in. An IEC body is lowered to one, which is then
//! assembled into a unit.

mod chart;
mod control;
mod fingerprint;
mod ladder;
mod listing;
mod notation;
mod source_map;
mod term;

use std::sync::Arc;

pub use chart::{
    Association, Chart, ChartAction, ChartStep, ChartWires, Qualifier, StepWires, Transition, TransitionWires, listed,
};
pub use control::{IndexCheck, Loop, WhileDisabled};
pub use ladder::{
    Edge, Element, ElementWires, Item, Latching, Modifiers, PinWire, Rung, RungBox, RungPin, Series, Symbol,
    elements_of, start_of_outputs,
};
pub use listing::{ListedName, ListedStatement, Listing, Pass};
pub use notation::spelled;
pub use source_map::{MappedElement, VariableUse};
pub use term::{Application, Selector, SignalRead, Term};

use super::{Declaration, Role};
use crate::primitives::{Primitive, Typing};
use crate::source::{Diagnostic, Span};
use crate::value::{Duration, Kind, Name, NameMap, Type, Value};

#[derive(Debug)]
pub struct Network {
    pub name: Name,
    pub doc: String,
    pub span: Span,
    /// The time between scans, if it is the one that is run.
    pub period: Option<Duration>,
    pub nodes: Vec<NetworkNode>,
    /// For each instance that is called several times, its boxes in order. Each starts from the state that the one
    /// before has left, and the first from that of the last.
    pub repeated_calls: Vec<Vec<usize>>,
    pub loops: Vec<Loop>,
    pub checks: Vec<IndexCheck>,
    /// What its author wrote, if that was statements and no boxes.
    pub listing: Option<Listing>,
    /// What its author drew, in the body or in its actions, if that was ladder or a chart.
    pub drawing: Drawing,
    /// By the ids of the elements of those rungs.
    pub element_wires: Vec<ElementWires>,
    pub chart_wires: ChartWires,
    /// For boxes, the first that runs statements. Those are no more than boxes and wires here.
    pub inline_text: Option<Span>,
    pub notes: Vec<Note>,
    /// The elements of the source that the nodes stand for, if those are others than the nodes.
    pub source_map: Vec<MappedElement>,
    /// In the order in which they run. Only a language that has variables has any.
    pub variable_uses: Vec<VariableUse>,
    /// What is wrong with it. With an error it can be drawn, and not run.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub rungs: Vec<Rung>,
    pub chart: Option<Chart>,
}

/// A pin, a constant, a named wire or a box.
#[derive(Debug)]
pub struct NetworkNode {
    pub name: Name,
    pub role: Role,
    pub declaration: Declaration,
    /// Its initial value is the type's default. A box may have none, and then has that of its only output.
    pub ty: Option<Type>,
    pub kind: NodeKind,
    /// Its top left corner in grid units, if its author placed it.
    pub position: Option<[i32; 2]>,
    /// What its author wrote before it, apart from its help. It is empty if there is none, and may have several lines.
    pub comment: String,
    /// Where its variable is located, as in `%IX0.0`, for the reader. Only the address of a declaration puts a signal on
    /// the bus, and the pin of a called POU or a second name for one memory has none of that kind.
    pub address: Option<String>,
    /// The position of the innermost loop that it is in.
    pub in_loop: Option<usize>,
    /// For the call of a function, whether its statement runs. It has no EN, since what it gives is just passed over.
    pub is_reached: Option<Term>,
    pub while_disabled: WhileDisabled,
}

#[derive(Debug)]
pub enum NodeKind {
    Input,
    Constant(Value),
    Wire(Term),
    Box(BlockCall),
}

#[derive(Debug)]
pub struct BlockCall {
    pub block: BlockRef,
    /// Every input in order, after EN if that has a wire.
    pub inputs: Vec<Connection>,
    pub outputs: Vec<Name>,
    /// A TIME.
    pub every: Option<Term>,
}

#[derive(Clone, Debug)]
pub enum BlockRef {
    Primitive(&'static Primitive, Typing),
    Network(Arc<Network>),
    /// What this name means in the diagram language, and the type for its parameter if it takes one.
    Named(Name, Option<Type>),
}

/// What is on an input pin.
#[derive(Clone, Debug)]
pub struct Connection {
    pub pin: Name,
    pub term: Option<Term>,
    pub is_parameter: bool,
    /// Of what is written there.
    pub span: Option<Span>,
}

/// A comment on the sheet.
#[derive(Clone, Debug)]
pub struct Note {
    pub text: String,
    pub position: [i32; 2],
}

impl Network {
    pub fn new(name: Name, span: Span, nodes: Vec<NetworkNode>) -> Self {
        let (doc, period, repeated_calls, listing, notes, source_map, variable_uses, diagnostics) = Default::default();
        let (loops, checks, inline_text, drawing, element_wires, chart_wires) = Default::default();
        Self {
            name,
            doc,
            span,
            period,
            nodes,
            repeated_calls,
            loops,
            checks,
            listing,
            drawing,
            element_wires,
            chart_wires,
            inline_text,
            notes,
            source_map,
            variable_uses,
            diagnostics,
        }
    }

    pub fn pins(&self, role: Role) -> impl Iterator<Item = &Name> {
        self.nodes.iter().filter(move |node| node.role == role).map(|node| &node.name)
    }

    /// Its nodes but the constants.
    pub fn signals(&self) -> impl Iterator<Item = &NetworkNode> {
        self.nodes.iter().filter(|node| !node.is_constant())
    }

    /// The enumerations and structures in it, each once and after those that it holds.
    pub fn named_types(&self) -> Vec<(Name, Type)> {
        fn add(ty: &Type, seen: &mut NameMap<()>, found: &mut Vec<(Name, Type)>) {
            let ty = ty.innermost();
            let (name, fields) = match ty.kind() {
                Kind::Enum(enumeration) => (&enumeration.name, &[][..]),
                Kind::Struct(name, fields) => (name, &fields[..]),
                _ => return,
            };
            if seen.insert(name.clone(), ()).is_none() {
                fields.iter().for_each(|field| add(&field.ty, seen, found));
                found.push((name.clone(), ty.clone()));
            }
        }
        let (mut seen, mut found) = Default::default();
        for node in &self.nodes {
            if let Some(ty) = &node.ty {
                add(ty, &mut seen, &mut found);
            }
            for term in node.kind.terms() {
                term.walk(&mut |part| {
                    if let Term::Literal(value) = part {
                        add(&value.ty, &mut seen, &mut found);
                    }
                });
            }
        }
        found
    }

    pub fn calls(&self) -> impl Iterator<Item = &BlockCall> {
        self.nodes.iter().filter_map(|node| if let NodeKind::Box(call) = &node.kind { Some(call) } else { None })
    }

    /// The networks that it needs, each once and after those that it needs itself.
    pub fn callees(&self) -> Vec<&Arc<Self>> {
        fn add<'a>(network: &'a Network, seen: &mut NameMap<()>, found: &mut Vec<&'a Arc<Network>>) {
            for call in network.calls() {
                if let BlockRef::Network(inner) = &call.block
                    && seen.insert(inner.name.clone(), ()).is_none()
                {
                    add(inner, seen, found);
                    found.push(inner);
                }
            }
        }
        let mut found = Vec::new();
        add(self, &mut NameMap::default(), &mut found);
        found
    }
}

impl Drawing {
    pub fn is_empty(&self) -> bool {
        self.rungs.is_empty() && self.chart.is_none()
    }

    /// The rung and the element that a node was made for.
    pub fn element_at(&self, span: Span) -> Option<(&Rung, &Element)> {
        self.rungs.iter().find_map(|rung| Some((rung, rung.elements().into_iter().find(|it| it.span == span)?)))
    }
}

impl NetworkNode {
    pub fn new(name: Name, role: Role, kind: NodeKind) -> Self {
        let (declaration, ty, position, comment, address, in_loop, is_reached, while_disabled) = Default::default();
        Self { name, role, declaration, ty, kind, position, comment, address, in_loop, is_reached, while_disabled }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind, NodeKind::Constant(_))
    }
}

impl NodeKind {
    /// All that feeds it.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Input | Self::Constant(_) => Vec::new(),
            Self::Wire(term) => vec![term],
            Self::Box(call) => call.inputs.iter().filter_map(|input| input.term.as_ref()).collect(),
        }
    }

    pub fn terms_mut(&mut self) -> Vec<&mut Term> {
        match self {
            Self::Input | Self::Constant(_) => Vec::new(),
            Self::Wire(term) => vec![term],
            Self::Box(call) => call.inputs.iter_mut().filter_map(|input| input.term.as_mut()).collect(),
        }
    }

    /// A call that is not written as an operator is a box, with pins that can be watched and forced.
    pub fn of_term(term: Term) -> Self {
        match term {
            Term::Apply(application) if !application.is_operator => Self::Box(BlockCall::of(*application)),
            other => Self::Wire(other),
        }
    }
}

impl BlockCall {
    /// What is wired to its EN.
    pub fn enable(&self) -> Option<&Term> {
        self.inputs.first().filter(|input| input.pin.is("EN"))?.term.as_ref()
    }

    pub fn period(&self) -> Option<Duration> {
        Some(Duration::from_bits(self.every.as_ref()?.as_literal()?.leaves[0]))
    }

    pub fn of(Application { block, typing, arguments, .. }: Application) -> Self {
        let inputs =
            arguments.into_iter().enumerate().map(|(at, term)| Connection::new(block.pin_name(at), Some(term)));
        let outputs = block.outputs.iter().map(|pin| pin.name.clone()).collect();
        Self { block: BlockRef::Primitive(block, typing), inputs: inputs.collect(), outputs, every: None }
    }
}

impl BlockRef {
    pub fn name(&self) -> &Name {
        match self {
            Self::Primitive(primitive, _) => &primitive.name,
            Self::Network(network) => &network.name,
            Self::Named(name, _) => name,
        }
    }
}

impl Connection {
    pub fn new(pin: Name, term: Option<Term>) -> Self {
        Self { pin, term, is_parameter: false, span: None }
    }
}
