//! From a network's nodes to parts and the links between them.

use super::part::{LABEL_LETTERS, value_letters};
use super::text::wrap;
use super::{Feed, Index, Inlet, Link, Outlet, Part, PartKind, PinId, Point, elide, gate, gate_sign};
use crate::model::network::{BlockCall, Connection, Network, NetworkNode, NodeKind, Selector, SignalRead, Term};
use crate::model::{Member, Role, Unit};
use crate::source::Span;
use crate::value::{Name, Type};

const NAME_LETTERS: usize = 40;
const EXPRESSION_LETTERS: usize = 24;
const EXPRESSION_LINES: usize = 8;

/// A part for each node but the constants, in their order, and then the expressions on pins and the terminals of boxes.
pub fn parts(network: &Network, unit: &Unit) -> Vec<Part> {
    let nodes: Vec<_> = network.signals().collect();
    let mut numbers = 0..;
    let part_of = network.nodes.iter().map(|node| if node.is_constant() { None } else { numbers.next() }).collect();
    let mut netlist = Netlist { network, nodes, part_of, unit, parts: Vec::new() };
    netlist.parts = (0..netlist.nodes.len()).map(|member| netlist.declare(member)).collect();
    (0..netlist.nodes.len()).for_each(|member| netlist.connect(member));
    bypass_terminals(&mut netlist.parts);
    leave_room_for_values(&mut netlist.parts);
    netlist.parts.iter_mut().for_each(Part::measure);
    netlist.parts
}

/// An output that only renames a pin stays at the edge of the sheet, and its readers are wired to that pin.
fn bypass_terminals(parts: &mut [Part]) {
    let renamed = |part: &Part| {
        let inlet = part.inputs.first().filter(|it| part.kind == PartKind::Output && !it.is_inverted)?;
        let link = inlet.link().filter(|it| it.selection.is_empty() && !it.is_feedback && part.indices.is_empty())?;
        (parts[link.from.part].kind != PartKind::Output).then_some(link.from)
    };
    let sources: Vec<_> = parts.iter().map(renamed).collect();
    for (part, source) in parts.iter_mut().zip(&sources) {
        part.outputs.retain(|_| source.is_none());
        for inlet in &mut part.inputs {
            if let Feed::Link(link) = &mut inlet.feed {
                link.from = sources[link.from.part].unwrap_or(link.from);
            }
        }
    }
}

struct Netlist<'a> {
    network: &'a Network,
    /// Those that have a part, each at the position of that.
    nodes: Vec<&'a NetworkNode>,
    /// For each of the network's nodes.
    part_of: Vec<Option<usize>>,
    /// It gives types and sizes, and may be older than the network.
    unit: &'a Unit,
    parts: Vec<Part>,
}

impl<'a> Netlist<'a> {
    fn compiled(&self, member: usize) -> Option<&'a Member> {
        self.unit.members.get(&self.nodes[member].name)
    }

    fn compiled_pin(&self, member: usize, pin: &Name) -> Option<&'a Member> {
        self.compiled(member)?.instances.first()?.unit.members.get(pin)
    }

    fn outlet(&self, member: usize, pin: &Name) -> Outlet {
        Outlet { name: Some(pin.clone()), ty: type_of(self.compiled_pin(member, pin)) }
    }

    /// A part with nothing in it yet.
    fn blank(&self, kind: PartKind, member: usize) -> Part {
        let node = self.nodes[member];
        let dimensions =
            node.declaration.indices.iter().zip(self.compiled(member).into_iter().flat_map(|it| &it.dimensions));
        let indices: Vec<_> = dimensions.map(|(name, bounds)| Index { name: name.clone(), bounds: *bounds }).collect();
        // An array that has not been compiled yet has no bounds, but its name shows what it is.
        let subscripts = node.declaration.indices.iter().enumerate().map(|(axis, name)| match name {
            Some(name) => format!("[{name}]"),
            None => format!("[{}]", indices.get(axis).map_or(String::new(), |index| index.bounds.count.to_string())),
        });
        let name = format!("{}{}", node.name.as_str(), subscripts.collect::<String>());
        Part {
            kind,
            member,
            owner: node.name.clone(),
            feeds: None,
            span: node.declaration.span,
            name: elide(&name, NAME_LETTERS),
            heading: Vec::new(),
            is_inverting: false,
            address: None,
            comment: String::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            indices,
            notes: Vec::new(),
            at: Point::default(),
            width: 0,
        }
    }

    /// A node's part with its outputs, which others may read before it is wired itself.
    fn declare(&self, position: usize) -> Part {
        let (node, member) = (self.nodes[position], self.compiled(position));
        let (mut part, mut every) = (self.blank(PartKind::Expression, position), None);
        match &node.kind {
            NodeKind::Box(call) => {
                part.kind = PartKind::Box;
                let block = elide(call.block.name().as_str(), NAME_LETTERS);
                let is_macro = member.and_then(|it| it.instances.first()).is_some_and(|it| it.unit.is_macro());
                let sign = gate_sign(&block).filter(|_| !is_macro);
                part.is_inverting = sign.is_some() && gate::is_inverting(&block);
                part.heading = vec![sign.map_or(block.clone(), |sign| format!("{sign} {block}"))];
                part.outputs = call.outputs.iter().map(|pin| self.outlet(position, pin)).collect();
                every = call.every.as_ref().map(|every| format!("every {}", self.network.show(every)));
            }
            NodeKind::Wire(term) if node.role == Role::Output && self.is_plain(term) => part.kind = PartKind::Output,
            NodeKind::Wire(term) => {
                part.heading = wrap(&self.network.show(term), EXPRESSION_LETTERS, EXPRESSION_LINES);
                part.outputs = vec![value_outlet(member)];
            }
            NodeKind::Input | NodeKind::Constant(_) => {
                (part.kind, part.outputs) = (PartKind::Input, vec![value_outlet(member)])
            }
        }
        if node.declaration.is_retained && part.is_terminal() {
            part.name.insert_str(0, "retain ");
        } else if node.declaration.is_retained {
            part.notes.push("retain".to_owned());
        }
        part.notes.extend(every.map(|every| elide(&every, LABEL_LETTERS)));
        part.comment.clone_from(&node.comment);
        match address_of(node) {
            address if part.is_terminal() => part.address = address,
            // The terminal of an output has it.
            Some(address) if node.role != Role::Output => part.notes.push(address),
            _ => {}
        }
        part
    }

    fn connect(&mut self, member: usize) {
        let (node, kind) = (self.nodes[member], self.parts[member].kind);
        self.parts[member].inputs = match &node.kind {
            NodeKind::Input | NodeKind::Constant(_) => return,
            NodeKind::Wire(term) if kind == PartKind::Output => {
                vec![self.inlet(member, node.name.clone(), term, node.declaration.value_span)]
            }
            NodeKind::Wire(term) => self.expression_inlets(term),
            NodeKind::Box(call) => self.box_inlets(member, call),
        };
        if node.role == Role::Output && kind != PartKind::Output {
            let feed = Feed::Link(whole_link(member, node.name.to_string()));
            let inputs = vec![Inlet { name: node.name.clone(), feed, is_inverted: false, span: None }];
            let address = address_of(node);
            self.parts.push(Part { inputs, address, ..self.blank(PartKind::Output, member) });
        }
    }

    fn box_inlets(&mut self, position: usize, call: &BlockCall) -> Vec<Inlet> {
        let inlet = |Connection { pin: name, term, is_parameter, span }: &Connection| {
            let pin = self.compiled_pin(position, name);
            let feed = match term {
                Some(value) if *is_parameter => Feed::Literal(self.network.show(value)),
                Some(wire) => return with_room_for_value(self.inlet(position, name.clone(), wire, *span), pin),
                None => {
                    let default = pin.and_then(|pin| pin.default.as_ref());
                    Feed::Open(
                        default.filter(|value| value.leaves.iter().any(|leaf| *leaf != 0)).map(ToString::to_string),
                    )
                }
            };
            Inlet { name: name.clone(), feed, is_inverted: false, span: *span }
        };
        call.inputs.iter().map(inlet).collect()
    }

    fn inlet(&mut self, member: usize, name: Name, term: &Term, span: Option<Span>) -> Inlet {
        let (feed, is_inverted) = match self.plain_read(term.inverted().unwrap_or(term)) {
            _ if *term == Term::Open => (Feed::Open(None), false),
            _ if self.signals(term).is_empty() => (Feed::Literal(self.network.show(term)), false),
            Some(read) => (Feed::Link(self.link(read)), term.inverted().is_some()),
            None => (Feed::Link(self.expression_on_pin(member, &name, term, span)), false),
        };
        Inlet { name, feed, is_inverted, span }
    }

    fn expression_on_pin(&mut self, member: usize, pin: &Name, term: &Term, span: Option<Span>) -> Link {
        let (text, blank) = (self.network.show(term), self.blank(PartKind::Expression, member));
        let part = Part {
            feeds: Some(pin.clone()),
            span: span.unwrap_or(blank.span),
            name: String::new(),
            heading: wrap(&text, EXPRESSION_LETTERS, EXPRESSION_LINES),
            inputs: self.expression_inlets(term),
            outputs: vec![value_outlet(self.compiled_pin(member, pin))],
            ..blank
        };
        self.parts.push(part);
        whole_link(self.parts.len() - 1, text)
    }

    /// One pin for each different thing that an expression reads.
    fn expression_inlets(&mut self, term: &Term) -> Vec<Inlet> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut inlets = Vec::new();
        for read in self.signals(term) {
            let link = Link { selection: String::new(), ..self.link(read) };
            // With a wired index, the whole array comes in.
            let is_wired = read.steps.iter().filter_map(Selector::index).any(|index| !self.signals(index).is_empty());
            let shown = read.steps.iter().take_while(|step| !is_wired || matches!(step, Selector::Field(_))).count();
            let path =
                format!("{}{}", self.network.nodes[read.node].name, self.network.show_steps(&read.steps[..shown]));
            let name = Name::new(&if read.is_prev { format!("prev {path}") } else { path });
            if seen.insert((name.clone(), link.from)) {
                inlets.push(Inlet { name, feed: Feed::Link(link), is_inverted: false, span: read.span });
            }
        }
        inlets
    }

    fn signals<'t>(&self, term: &'t Term) -> Vec<&'t SignalRead> {
        term.reads().into_iter().filter(|read| self.part_of[read.node].is_some()).collect()
    }

    /// The path, if the term reads one signal and does nothing to it.
    fn plain_read<'t>(&self, term: &'t Term) -> Option<&'t SignalRead> {
        term.as_read().filter(|read| self.part_of[read.node].is_some() && self.signals(term).len() == 1)
    }

    /// Whether it can be drawn at a pin, with no box of its own.
    fn is_plain(&self, term: &Term) -> bool {
        self.signals(term).is_empty() || self.plain_read(term.inverted().unwrap_or(term)).is_some()
    }

    fn link(&mut self, read: &SignalRead) -> Link {
        let (network, part) = (self.network, self.part_of[read.node].unwrap_or_default());
        let (subscripts, rest) = read.steps.split_at(self.parts[part].indices.len().min(read.steps.len()));
        let (pin, rest) = match rest {
            [Selector::Field(field), inner @ ..] if let Some(pin) = self.named_pin(part, field) => (pin, inner),
            _ => (self.value_pin(part), rest),
        };
        // Between two stacks, a wire that joins like elements needs no label.
        let is_like = |(step, index): (&Selector, &Index)| {
            step.index().is_some_and(|written| index.name == Some(Name::new(&network.show(written))))
        };
        let are_like = subscripts.iter().zip(&self.parts[part].indices).all(is_like);
        let steps = network.show_steps(if are_like { &[] } else { subscripts }) + &network.show_steps(rest);
        let suffix = |word: &str, term: &Option<Term>| {
            term.as_ref().map_or_else(String::new, |term| format!(" {word} {}", network.show(term)))
        };
        let fallback = suffix("else", &read.fallback);
        let selection = format!("{steps}{fallback}{}", suffix("initial", &read.initial));
        Link {
            from: PinId { part, pin },
            is_feedback: read.is_prev,
            path: network.show_path(read) + &fallback,
            selection: selection.trim_start().to_owned(),
            is_connector: false,
            value_letters: 0,
        }
    }

    /// A pin of a box. One that is not an ordinary output, such as ENO, appears when it is first read.
    fn named_pin(&mut self, part: usize, name: &Name) -> Option<usize> {
        let NodeKind::Box(call) = &self.nodes[part].kind else { return None };
        let (inputs, enables) =
            (call.inputs.iter().filter(|it| !it.is_parameter).map(|it| &it.pin), ["EN", "ENO"].map(Name::new));
        let found = self.outlet(part, call.outputs.iter().chain(inputs).chain(&enables).find(|pin| *pin == name)?);
        let outputs = &mut self.parts[part].outputs;
        Some(outputs.iter().position(|outlet| outlet.name == found.name).unwrap_or_else(|| {
            outputs.push(found);
            outputs.len() - 1
        }))
    }

    /// The pin that a member's name alone reads. An output terminal gets one when it is first read.
    fn value_pin(&mut self, part: usize) -> usize {
        if self.parts[part].outputs.is_empty() {
            let outlet = value_outlet(self.compiled(part));
            self.parts[part].outputs.push(outlet);
        }
        0
    }
}

fn with_room_for_value(mut inlet: Inlet, pin: Option<&Member>) -> Inlet {
    if let Feed::Link(link) = &mut inlet.feed {
        link.value_letters = value_letters(&type_of(pin));
    }
    inlet
}

/// The pin of an expression has no type of its own, so it takes that of its source.
fn leave_room_for_values(parts: &mut [Part]) {
    let letters = |part: &Part| part.outputs.iter().map(|outlet| value_letters(&outlet.ty)).collect::<Vec<_>>();
    let letters: Vec<_> = parts.iter().map(letters).collect();
    for inlet in parts.iter_mut().filter(|part| part.kind == PartKind::Expression).flat_map(|part| &mut part.inputs) {
        if let Feed::Link(link) = &mut inlet.feed {
            link.value_letters = letters[link.from.part].get(link.from.pin).copied().unwrap_or(0);
        }
    }
}

fn address_of(node: &NetworkNode) -> Option<String> {
    node.address.as_deref().map(|address| elide(address, LABEL_LETTERS))
}

fn whole_link(part: usize, path: String) -> Link {
    let from = PinId { part, pin: 0 };
    Link { from, is_feedback: false, path, selection: String::new(), is_connector: false, value_letters: 0 }
}

fn type_of(member: Option<&Member>) -> Type {
    member.and_then(|member| member.signal.as_ref()).map_or(Type::BOOL, |signal| signal.ty.clone())
}

/// It shows one element of the member, unless that is an array with no index to choose by.
fn value_outlet(member: Option<&Member>) -> Outlet {
    let whole = type_of(member);
    let indices = member.and_then(|member| member.declaration.as_ref()).map_or(&[][..], |it| &it.indices);
    let is_input = member.is_some_and(|member| member.role == Role::Input);
    let chosen = if !is_input || indices.iter().all(Option::is_some) { indices } else { &[] };
    let ty = chosen.iter().fold(&whole, |ty, _| ty.element().map_or(ty, |(_, element)| element));
    Outlet { name: None, ty: ty.clone() }
}
