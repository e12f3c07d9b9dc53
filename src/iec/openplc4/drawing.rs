//! A body in ladder or FBD, which the editor saves as the nodes and edges of its canvas.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::{json, span_of};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{
    DrawnElement, Edge, ElementKind, Latching, Modifiers, Notation, Pixel, PouBody, Source, Terminal,
};
use crate::source::{FileId, Span};
use crate::value::Name;

/// In pixels, between the lowest node of a rung and the next rung.
const RUNG_GAP: i32 = 100;

#[derive(Deserialize)]
struct Body<'a> {
    /// Ladder has these, and FBD the one below.
    #[serde(borrow, default)]
    rungs: Vec<Canvas<'a>>,
    rung: Option<Canvas<'a>>,
}

#[derive(Deserialize)]
struct Canvas<'a> {
    comment: Option<String>,
    #[serde(borrow)]
    nodes: Vec<Node<'a>>,
    edges: Vec<Wire>,
}

#[derive(Deserialize)]
struct Node<'a> {
    #[serde(borrow)]
    id: Cow<'a, str>,
    #[serde(rename = "type")]
    kind: String,
    position: Position,
    data: NodeData<'a>,
}

#[derive(Deserialize)]
struct Position {
    x: f64,
    y: f64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct NodeData<'a> {
    /// A word, or for a block its `name` and its `type`.
    variant: Value,
    #[serde(borrow)]
    variable: Option<Named<'a>>,
    input_handles: Vec<Handle>,
    output_handles: Vec<Handle>,
    /// For a variable in ladder, the pin that it is on.
    block: Option<Pin>,
    execution_order: Option<u64>,
    negated: bool,
    content: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Handle {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pin {
    id: String,
    handle_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wire {
    source: String,
    source_handle: Option<String>,
    target: String,
    target_handle: Option<String>,
}

/// The body starts at `start` of the file's text.
pub fn read(file: FileId, text: &str, start: usize, notation: Notation) -> Checked<PouBody> {
    let Body { rungs, rung } = json(file, text, start)?;
    let (mut elements, mut top) = (Vec::new(), 0);
    for canvas in rungs.iter().chain(&rung) {
        if notation == Notation::Ladder {
            let title = DrawnElement::new(
                ElementKind::Title(canvas.comment.clone().unwrap_or_default()),
                Span::new(file, start..start),
            );
            elements.push(DrawnElement { position: Pixel { x: 0, y: top }, ..title });
        }
        let first = elements.len();
        for node in &canvas.nodes {
            let position = Pixel {
                x: node.position.x.clamp(-1e6, 1e6) as i32,
                y: top.saturating_add(node.position.y.clamp(-1e4, 1e6) as i32),
            };
            let written = Some(node.name()).filter(|name| !name.is_empty()).unwrap_or(&node.id);
            elements.push(DrawnElement { position, ..node.element(span_of(file, text, written)) });
        }
        canvas.connect(&mut elements, first);
        top = elements[first..]
            .iter()
            .map(|it| it.position.y)
            .fold(top, i32::max)
            .saturating_add(RUNG_GAP)
            .min(i32::MAX / 8);
    }
    Ok(PouBody::Drawn(notation, elements))
}

impl Node<'_> {
    fn name(&self) -> &str {
        self.data.variable.as_ref().map_or("", |it| it.name.trim())
    }

    fn element(&self, span: Span) -> DrawnElement {
        let (text, variant) = (self.name().to_owned(), self.data.variant.as_str().unwrap_or_default());
        let modifiers = match variant {
            "risingEdge" => Modifiers::of_edge(Edge::Rising),
            "fallingEdge" => Modifiers::of_edge(Edge::Falling),
            "set" => Modifiers::of_latching(Latching::Set),
            "reset" => Modifiers::of_latching(Latching::Reset),
            _ => Modifiers { is_negated: self.data.negated || variant == "negated", ..Modifiers::default() },
        };
        let end = |modifiers| vec![Terminal::new(Name::new(""), modifiers)];
        let pins = |handles: &[Handle]| {
            handles.iter().map(|it| Terminal::new(Name::new(&it.id), Modifiers::default())).collect()
        };
        let (kind, inputs, outputs) = match (self.kind.as_str(), variant) {
            ("powerRail", "left") => (ElementKind::PowerRail, Vec::new(), Vec::new()),
            ("powerRail" | "parallel" | "placeholder" | "parallelPlaceholder" | "mockNode", _) => {
                (ElementKind::Inert, Vec::new(), Vec::new())
            }
            ("variable", _) if text.is_empty() => (ElementKind::Inert, Vec::new(), Vec::new()),
            ("contact", _) => (ElementKind::Contact(text, modifiers), end(Modifiers::default()), Vec::new()),
            ("coil", _) => (ElementKind::Coil(text), end(modifiers), Vec::new()),
            ("variable", "input") | ("input-variable", _) => (ElementKind::Variable(text), Vec::new(), end(modifiers)),
            ("variable" | "output-variable", _) => (ElementKind::Variable(text), end(modifiers), Vec::new()),
            ("inout-variable", _) => (ElementKind::Variable(text), end(modifiers), end(Modifiers::default())),
            ("connector" | "continuation", _) => (ElementKind::Junction(Name::new(&text)), end(modifiers), Vec::new()),
            ("comment", _) => (ElementKind::Comment(self.data.content.clone()), Vec::new(), Vec::new()),
            ("block", _) if let Some(callee) = self.data.variant["name"].as_str() => {
                let instance = (self.data.variant["type"] != "function" && !text.is_empty()).then(|| Name::new(&text));
                (
                    ElementKind::Block { callee: Name::new(callee), instance },
                    pins(&self.data.input_handles),
                    pins(&self.data.output_handles),
                )
            }
            (other, _) => (
                ElementKind::Faulty(Problem::unsupported(format_args!("the element {other:?}"))),
                Vec::new(),
                Vec::new(),
            ),
        };
        DrawnElement { order: self.data.execution_order.unwrap_or(0), inputs, outputs, ..DrawnElement::new(kind, span) }
    }
}

impl Canvas<'_> {
    /// Its nodes are the elements from `first` on.
    fn connect(&self, elements: &mut [DrawnElement], first: usize) {
        let positions: FxHashMap<_, _> = self.nodes.iter().enumerate().map(|(at, node)| (&*node.id, at)).collect();
        let mut arriving = vec![Vec::<(usize, Option<&str>, Option<&str>)>::new(); self.nodes.len()];
        for wire in &self.edges {
            if let (Some(from), Some(to)) = (positions.get(&*wire.source), positions.get(&*wire.target)) {
                arriving[*to].push((*from, wire.source_handle.as_deref(), wire.target_handle.as_deref()));
            }
        }
        for (at, node) in self.nodes.iter().enumerate() {
            let on_pin = node
                .data
                .block
                .as_ref()
                .and_then(|pin| Some((*positions.get(&*pin.id)?, Some(pin.handle_id.as_str()))));
            let is_its_connector =
                |other: &Node| other.kind == "connector" && other.name().eq_ignore_ascii_case(node.name());
            match on_pin {
                Some((block, pin)) if node.data.variant == "input" => arriving[block].push((at, None, pin)),
                Some((block, pin)) => arriving[at].push((block, pin, None)),
                None if node.kind == "continuation" => {
                    arriving[at].extend(self.nodes.iter().position(is_its_connector).map(|it| (it, None, None)))
                }
                None => {}
            }
        }
        for (at, wires) in arriving.iter().enumerate() {
            // A node at which branches part or meet only passes on what it gets.
            let (mut due, mut seen): (Vec<_>, FxHashSet<_>) =
                (wires.iter().rev().copied().collect(), FxHashSet::default());
            while let Some((from, output, input)) = due.pop().filter(|_| !elements[first + at].inputs.is_empty()) {
                let pin = output.filter(|_| elements[first + from].is_block());
                if !seen.insert((from, pin, input.filter(|_| elements[first + at].is_block()))) {
                    continue;
                } else if matches!(elements[first + from].kind, ElementKind::Inert) {
                    due.extend(arriving[from].iter().rev().map(|(earlier, output, _)| (*earlier, *output, input)));
                    continue;
                }
                let (is_block, reader) = (elements[first + at].is_block(), &mut elements[first + at]);
                if let Some(terminal) =
                    reader.inputs.iter_mut().find(|it| !is_block || input.is_none_or(|name| it.name.is(name)))
                {
                    terminal.sources.push(Source { element: first + from, pin: pin.map(Name::new) });
                }
            }
        }
    }
}
