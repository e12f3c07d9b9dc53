//! From a macro's statements to parts and the links between them.

use super::part::{LABEL_LETTERS, value_letters};
use super::text::{source_line, wrap};
use super::{Feed, Index, Inlet, Link, Outlet, Part, PartKind, PinId, Point, elide};
use crate::fbd::syntax::ast::{Expr, Read, Statement, Step};
use crate::fbd::{Callee, Definition, InputPin, Pins, Workspace};
use crate::model::{Member, Role, Unit};
use crate::source::Span;
use crate::value::{Name, NameMap, Type};

const NAME_LETTERS: usize = 40;
const EXPRESSION_LETTERS: usize = 24;
const EXPRESSION_LINES: usize = 8;

/// A part for each statement, in their order, and then the expressions on pins and the terminals of boxes.
pub fn parts(definition: &Definition, unit: &Unit, workspace: &Workspace) -> Vec<Part> {
    let statements = &definition.block.statements;
    let pins = statements.iter().map(|statement| workspace.pins(definition.file, statement.call()?)).collect();
    let positions = statements.iter().map(|statement| statement.name.name.clone()).zip(0..).collect();
    let mut netlist = Netlist { statements, positions, pins, unit, workspace, parts: Vec::new() };
    netlist.parts = statements.iter().enumerate().map(|(member, each)| netlist.declare(member, each)).collect();
    for (member, statement) in statements.iter().enumerate() {
        netlist.connect(member, statement);
    }
    bypass_terminals(&mut netlist.parts);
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
    statements: &'a [Statement],
    positions: NameMap<usize>,
    /// Of each statement that is a box.
    pins: Vec<Option<Pins<'a>>>,
    /// It gives types and sizes, and may be older than the statements.
    unit: &'a Unit,
    workspace: &'a Workspace,
    parts: Vec<Part>,
}

impl<'a> Netlist<'a> {
    fn compiled(&self, member: usize) -> Option<&'a Member> {
        self.unit.members.get(&self.statements[member].name.name)
    }

    fn compiled_pin(&self, member: usize, pin: &Name) -> Option<&'a Member> {
        self.compiled(member)?.instances.first()?.unit.members.get(pin)
    }

    fn outlet(&self, member: usize, pin: &Name) -> Outlet {
        Outlet { name: Some(pin.clone()), ty: type_of(self.compiled_pin(member, pin)) }
    }

    fn text(&self, span: Span) -> String {
        source_line(self.workspace, span)
    }

    /// A part with nothing in it yet.
    fn blank(&self, kind: PartKind, member: usize, statement: &Statement) -> Part {
        let dimensions = statement.repeats.iter().zip(self.compiled(member).into_iter().flat_map(|it| &it.dimensions));
        let indices: Vec<_> = dimensions
            .map(|(repeat, bounds)| Index { name: repeat.index.as_ref().map(|it| it.name.clone()), bounds: *bounds })
            .collect();
        let subscripts = indices.iter().map(|index| match &index.name {
            Some(name) => format!("[{name}]"),
            None => format!("[{}]", index.bounds.count),
        });
        let name = format!("{}{}", statement.name.name.as_str(), subscripts.collect::<String>());
        Part {
            kind,
            member,
            owner: statement.name.name.clone(),
            feeds: None,
            span: statement.span,
            name: elide(&name, NAME_LETTERS),
            heading: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            indices,
            notes: Vec::new(),
            at: Point::default(),
            width: 0,
        }
    }

    /// A statement's part with its outputs, which others may read before it is wired itself.
    fn declare(&self, position: usize, statement: &Statement) -> Part {
        let member = self.compiled(position);
        let mut part = self.blank(PartKind::Expression, position, statement);
        match (&statement.value, &self.pins[position]) {
            (_, Some(Pins { callee, .. })) => {
                part.kind = PartKind::Box;
                part.heading = vec![elide(callee.name().as_str(), NAME_LETTERS)];
                part.outputs = callee.outputs().iter().map(|pin| self.outlet(position, pin)).collect();
            }
            (Some(value), None)
                if statement.role == Role::Output && statement.call().is_none() && self.is_plain(position, value) =>
            {
                part.kind = PartKind::Output;
            }
            (Some(value), None) if statement.role != Role::Input => {
                part.heading = wrap(&self.text(value.span), EXPRESSION_LETTERS, EXPRESSION_LINES);
                part.outputs = vec![value_outlet(member)];
            }
            _ => (part.kind, part.outputs) = (PartKind::Input, vec![value_outlet(member)]),
        }
        if statement.is_retained && part.is_terminal() {
            part.name.insert_str(0, "retain ");
        } else if statement.is_retained {
            part.notes.push("retain".to_owned());
        }
        let every = statement.every.as_ref().map(|every| format!("every {}", self.text(every.span)));
        part.notes.extend(every.map(|every| elide(&every, LABEL_LETTERS)));
        part
    }

    fn connect(&mut self, member: usize, statement: &Statement) {
        let (Some(value), kind) = (&statement.value, self.parts[member].kind) else { return };
        self.parts[member].inputs = match kind {
            PartKind::Input => return,
            PartKind::Output => vec![self.inlet(member, statement, statement.name.name.clone(), value)],
            PartKind::Expression => self.expression_inlets(member, value),
            PartKind::Box => self.box_inlets(member, statement),
        };
        if statement.role == Role::Output && kind != PartKind::Output {
            let name = statement.name.name.clone();
            let feed = Feed::Link(whole_link(member, name.to_string()));
            let inputs = vec![Inlet { name, feed, is_inverted: false, span: None }];
            self.parts.push(Part { inputs, ..self.blank(PartKind::Output, member, statement) });
        }
    }

    fn box_inlets(&mut self, position: usize, statement: &Statement) -> Vec<Inlet> {
        let pins = self.pins[position].as_mut().map(|pins| std::mem::take(&mut pins.inputs)).unwrap_or_default();
        let inlet = |InputPin { name, written, is_parameter, .. }| {
            let pin = self.compiled_pin(position, &name);
            let feed = match written {
                Some(value) if is_parameter => Feed::Literal(self.text(value.span)),
                Some(wire) => return with_room_for_value(self.inlet(position, statement, name, wire), pin),
                None => {
                    let default = pin.and_then(|pin| pin.default.as_ref());
                    Feed::Open(
                        default.filter(|value| value.leaves.iter().any(|leaf| *leaf != 0)).map(ToString::to_string),
                    )
                }
            };
            Inlet { name, feed, is_inverted: false, span: written.map(|value| value.span) }
        };
        pins.into_iter().map(inlet).collect()
    }

    fn inlet(&mut self, member: usize, statement: &Statement, name: Name, written: &Expr) -> Inlet {
        let inner = written.inverted().unwrap_or(written);
        let (feed, is_inverted) = match (self.signals(member, written).len(), self.plain_read(member, inner)) {
            _ if written.is_open() => (Feed::Open(None), false),
            (0, _) => (Feed::Literal(self.text(written.span)), false),
            (_, Some(read)) => (Feed::Link(self.link(member, read)), written.inverted().is_some()),
            _ => (Feed::Link(self.expression_on_pin(member, statement, &name, written)), false),
        };
        Inlet { name, feed, is_inverted, span: Some(written.span) }
    }

    fn expression_on_pin(&mut self, member: usize, statement: &Statement, pin: &Name, written: &Expr) -> Link {
        let text = self.text(written.span);
        let part = Part {
            feeds: Some(pin.clone()),
            span: written.span,
            name: String::new(),
            heading: wrap(&text, EXPRESSION_LETTERS, EXPRESSION_LINES),
            inputs: self.expression_inlets(member, written),
            outputs: vec![value_outlet(self.compiled_pin(member, pin))],
            ..self.blank(PartKind::Expression, member, statement)
        };
        self.parts.push(part);
        whole_link(self.parts.len() - 1, text)
    }

    /// One pin for each different thing that an expression reads.
    fn expression_inlets(&mut self, member: usize, expr: &Expr) -> Vec<Inlet> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut inlets = Vec::new();
        for read in self.signals(member, expr) {
            let link = Link { selection: String::new(), ..self.link(member, read) };
            // With a wired index, the whole array comes in.
            let fields = read.steps.iter().take_while(|step| matches!(step, Step::Field(_)));
            let path = match read.steps.iter().any(|step| self.is_wired(member, step)) {
                true => fields.fold(read.root.name.to_string(), |path, field| path + &self.step_text(field)),
                false => self.text(read.span),
            };
            let name = Name::new(&if read.is_prev { format!("prev {path}") } else { path });
            if seen.insert((name.clone(), link.from)) {
                inlets.push(Inlet { name, feed: Feed::Link(link), is_inverted: false, span: Some(read.span) });
            }
        }
        inlets
    }

    fn is_wired(&self, reader: usize, step: &Step) -> bool {
        matches!(step, Step::Index { index, .. } if !self.signals(reader, index).is_empty())
    }

    /// The member that a path starts at, unless one of the reader's own indices hides it.
    fn source(&self, reader: usize, read: &Read) -> Option<usize> {
        self.positions.get(&read.root.name).copied().filter(|_| !self.statements[reader].has_index(&read.root.name))
    }

    fn signals<'e>(&self, reader: usize, expr: &'e Expr) -> Vec<&'e Read> {
        expr.reads().into_iter().filter(|read| self.source(reader, read).is_some()).collect()
    }

    /// The path, if the expression reads one signal and does nothing to it.
    fn plain_read<'e>(&self, reader: usize, expr: &'e Expr) -> Option<&'e Read> {
        expr.as_read().filter(|read| self.source(reader, read).is_some() && self.signals(reader, expr).len() == 1)
    }

    /// Whether it can be drawn at a pin, with no box of its own.
    fn is_plain(&self, reader: usize, expr: &Expr) -> bool {
        self.signals(reader, expr).is_empty() || self.plain_read(reader, expr.inverted().unwrap_or(expr)).is_some()
    }

    fn link(&mut self, reader: usize, read: &Read) -> Link {
        let part = self.source(reader, read).unwrap_or(reader);
        let (subscripts, rest) = read.steps.split_at(self.parts[part].indices.len().min(read.steps.len()));
        let (pin, rest) = match rest {
            [Step::Field(field), inner @ ..] if let Some(pin) = self.named_pin(part, &field.name) => (pin, inner),
            _ => (self.value_pin(part), rest),
        };
        // Between two stacks, a wire that joins like elements needs no label.
        let is_like = |(step, index): (&Step, &Index)| {
            let written = if let Step::Index { index, .. } = step { index.as_name() } else { None };
            written.is_some_and(|name| index.name.as_ref() == Some(&name.name))
        };
        let are_like = subscripts.iter().zip(&self.parts[part].indices).all(is_like);
        let steps = subscripts.iter().filter(|_| !are_like).chain(rest).map(|step| self.step_text(step));

        let suffix = |word: &str, expr: &Option<Expr>| {
            expr.as_ref().map_or_else(String::new, |expr| format!(" {word} {}", self.text(expr.span)))
        };
        let fallback = suffix("else", &read.fallback);
        let selection = format!("{}{fallback}{}", steps.collect::<String>(), suffix("initial", &read.initial));
        Link {
            from: PinId { part, pin },
            is_feedback: read.is_prev,
            path: self.text(read.span) + &fallback,
            selection: selection.trim_start().to_owned(),
            is_connector: false,
            value_letters: 0,
        }
    }

    fn step_text(&self, step: &Step) -> String {
        match step {
            Step::Field(field) => format!(".{}", field.name),
            Step::Index { index, wraps } => format!("[{}{}]", if *wraps { "wrap " } else { "" }, self.text(index.span)),
            Step::All(_) => "[*]".to_owned(),
        }
    }

    /// A pin of a box. One that is not an ordinary output, such as ENO, appears when it is first read.
    fn named_pin(&mut self, part: usize, name: &Name) -> Option<usize> {
        let callee = &self.pins[part].as_ref()?.callee;
        let inputs = callee.inputs(if let Callee::Primitive(primitive) = callee { primitive.inputs.len() } else { 0 });
        let others = inputs.into_iter().map(|(name, _)| name).chain(["EN", "ENO"].map(Name::new));
        let found = self.outlet(part, &callee.outputs().into_iter().chain(others).find(|pin| pin == name)?);
        let outputs = &mut self.parts[part].outputs;
        Some(outputs.iter().position(|outlet| outlet.name == found.name).unwrap_or_else(|| {
            outputs.push(found);
            outputs.len() - 1
        }))
    }

    /// The pin that a member's name alone reads. An output terminal gets one when it is first read.
    fn value_pin(&mut self, part: usize) -> usize {
        if self.parts[part].outputs.is_empty() {
            self.parts[part].outputs.push(value_outlet(self.unit.members.get(&self.statements[part].name.name)));
        }
        0
    }
}

/// What a selection picks is shown at no output, so it is shown where it arrives.
fn with_room_for_value(mut inlet: Inlet, pin: Option<&Member>) -> Inlet {
    if let Feed::Link(link) = &mut inlet.feed
        && !link.selection.is_empty()
        && !inlet.is_inverted
    {
        link.value_letters = value_letters(&type_of(pin));
    }
    inlet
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
