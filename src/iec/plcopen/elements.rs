//! The boxes and wires of one body.

use roxmltree::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::text;
use crate::iec::dialect::Rules;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{
    DrawnElement, Edge, ElementKind, Latching, Modifiers, Notation, Pixel, PouBody, Source, Terminal,
};
use crate::iec::tree::Destination;
use crate::iec::xml::Xml;
use crate::source::{Code, FileId, Span};
use crate::value::{Name, NameMap};

/// How deep a wired condition is followed to write it as an expression.
const MOST_LEVELS: usize = 12;

/// `sheet` is anything but a chart.
pub fn body(file: FileId, pou: Node, sheet: Node, rules: &Rules) -> Checked<PouBody> {
    let text = text::read(file, pou, sheet, rules).transpose()?;
    let mut all = if text.is_some() { Vec::new() } else { elements(file, sheet, rules) };
    for action in pou.all("actions").flat_map(|actions| actions.all("action")) {
        let (Some(name), span, sheet) = (action.name("name"), action.span(file), sheet_in(action)) else { continue };
        match sheet.as_ref().ok().and_then(|sheet| text::statements(file, *sheet, rules)) {
            // A POU in text holds its actions in text itself.
            Some(_) if text.is_some() => {}
            Some(Ok(statements)) => {
                let execute = DrawnElement::new(ElementKind::Block { callee: name.clone(), instance: None }, span);
                all.push(DrawnElement {
                    statements: Some(statements.into()),
                    action: Some((name, Notation::Fbd)),
                    ..execute
                });
            }
            Some(Err(problem)) => add_drawn_action(file, &name, Err(problem), span, rules, &mut all),
            None => add_drawn_action(file, &name, sheet, span, rules, &mut all),
        }
    }
    Ok(match text {
        Some(text) => PouBody::Text(Box::new(text), all),
        None => PouBody::Drawn(notation_of(sheet)?, all),
    })
}

/// The element whose tag is the language of a POU or an action.
pub fn sheet_in<'a>(owner: Node<'a, 'a>) -> Checked<Node<'a, 'a>> {
    let mut bodies = owner.all("body").chain((owner.tag() == "inline").then_some(owner));
    let body = bodies.next();
    if bodies.next().is_some() {
        return Err(Problem::unsupported("several bodies in one POU"));
    }
    // CODESYS writes a CFC, or any other language of its own, as vendor data beside an empty Structured Text body.
    let vendor_data = body.and_then(|body| body.child("addData")).filter(|data| data.elements().next().is_some());
    let sheet = vendor_data.and_then(|data| data.below("CFC").next()).or_else(|| body?.elements().next());
    let sheet = sheet.ok_or_else(|| Problem::new(Code::BadXml, "it has no body"))?;
    let is_blank =
        || sheet.descendants().filter(Node::is_text).all(|node| node.text().is_none_or(|it| it.trim().is_empty()));
    match ["ST", "IL"].contains(&sheet.tag()) && vendor_data.is_some() && is_blank() {
        true => Err(Problem::unsupported("a body in a vendor's own language")),
        false => Ok(sheet),
    }
}

fn notation_of(sheet: Node) -> Checked<Notation> {
    match sheet.tag() {
        "FBD" => Ok(Notation::Fbd),
        "LD" => Ok(Notation::Ladder),
        "CFC" => Ok(Notation::Cfc),
        "SFC" => Err(Problem::unsupported("a chart as the body of an action")),
        _ => Err(Problem::unsupported("a body in a vendor's own language")),
    }
}

/// Adds its elements to those of its POU.
pub fn add_drawn_action(
    file: FileId,
    name: &Name,
    sheet: Checked<Node>,
    span: Span,
    rules: &Rules,
    all: &mut Vec<DrawnElement>,
) {
    let read = sheet.and_then(|sheet| Ok((notation_of(sheet)?, elements(file, sheet, rules))));
    let faulty = |problem| (Notation::Fbd, vec![DrawnElement::new(ElementKind::Faulty(problem), span)]);
    let ((notation, mut own), first) = (read.unwrap_or_else(faulty), all.len());
    own.extend(own.is_empty().then(|| DrawnElement::new(ElementKind::Inert, span)));
    for mut element in own {
        let sources = element.inputs.iter_mut().flat_map(|pin| &mut pin.sources).chain(&mut element.bypasses);
        sources.for_each(|source| source.element += first);
        all.push(DrawnElement { action: Some((name.clone(), notation)), ..element });
    }
}

/// Where to find what a wire names.
struct Ids<'a> {
    file: FileId,
    rules: &'a Rules,
    /// `None` for an id that several elements have.
    elements: FxHashMap<&'a str, Option<usize>>,
    connectors: NameMap<Option<usize>>,
}

fn elements(file: FileId, sheet: Node, rules: &Rules) -> Vec<DrawnElement> {
    let nodes: Vec<_> = sheet.elements().filter(|node| !["addData", "documentation"].contains(&node.tag())).collect();
    elements_of(file, &nodes, rules)
}

/// What is wired to an element, as an expression. An instance stands in it by its output.
pub fn as_expression(elements: &[DrawnElement], end: usize) -> String {
    joined(elements, elements[end].sources(), 0)
}

/// `spent` grows with each branch, so that the text stays short however the wires part and meet.
fn joined<'a>(elements: &[DrawnElement], sources: impl Iterator<Item = &'a Source>, spent: usize) -> String {
    let modified = |text: &str, it: Modifiers| {
        let edge = it.edge.map_or("", |edge| if edge == Edge::Rising { "RISING" } else { "FALLING" });
        let text = if !text.contains(' ') && edge.is_empty() { text.to_owned() } else { format!("{edge}({text})") };
        if it.is_negated { format!("NOT {text}") } else { text }
    };
    let ways = sources.map(|source| {
        let element = &elements[source.element];
        let inputs = || {
            let wired = element.inputs.iter().filter(|pin| !pin.sources.is_empty());
            let texts = wired.map(|pin| joined(elements, pin.sources.iter(), spent + element.sources().count()));
            if spent < MOST_LEVELS { texts.collect::<Vec<_>>().join(", ") } else { "...".to_owned() }
        };
        match &element.kind {
            ElementKind::PowerRail => "TRUE".to_owned(),
            ElementKind::Variable(text) => {
                modified(text, element.outputs.first().map(|it| it.modifiers).unwrap_or_default())
            }
            ElementKind::Contact(text, it) => {
                format!("{} AND {}", inputs(), modified(text, *it)).trim_start_matches("TRUE AND ").to_owned()
            }
            ElementKind::Block { instance: Some(instance), .. } => {
                format!("{}.{}", instance.as_str(), source.pin.as_ref().map_or("Q", Name::as_str))
            }
            ElementKind::Block { callee, .. } => format!("{}({})", callee.as_str(), inputs()),
            _ => inputs(),
        }
    });
    match &ways.collect::<Vec<_>>()[..] {
        [] => "FALSE".to_owned(),
        [only] => only.clone(),
        several => format!("({})", several.join(" OR ")),
    }
}

pub fn position(node: Node) -> Pixel {
    let coordinate = |axis| {
        let written = node.child("position").and_then(|position| position.value(axis)?.parse::<f64>().ok());
        written.map_or(0, |it| it.clamp(-1e6, 1e6) as i32)
    };
    Pixel { x: coordinate("x"), y: coordinate("y") }
}

pub fn elements_of(file: FileId, nodes: &[Node], rules: &Rules) -> Vec<DrawnElement> {
    let mut ids = Ids { file, rules, elements: FxHashMap::default(), connectors: NameMap::default() };
    for (position, node) in nodes.iter().enumerate() {
        if let Some(id) = node.value("localId") {
            ids.elements.entry(id).and_modify(|known| *known = None).or_insert(Some(position));
        }
        if let Some(name) = node.name("name").filter(|_| node.tag() == "connector") {
            ids.connectors.entry(name).and_modify(|known| *known = None).or_insert(Some(position));
        }
    }
    let mut elements: Vec<_> = nodes.iter().map(|node| ids.element(*node)).collect();
    // A box need not list an output that a wire names.
    for Source { element, pin } in elements.iter().flat_map(DrawnElement::sources).cloned().collect::<Vec<_>>() {
        let block = &mut elements[element];
        let is_new = |pin: &Name| block.is_block() && block.outputs.iter().all(|it| it.name != *pin && !it.name.is(""));
        block.outputs.extend(pin.filter(is_new).map(|pin| Terminal::new(pin, Modifiers::default())));
    }
    if !elements.iter().any(|element| matches!(element.kind, ElementKind::Jump(_))) {
        elements.iter_mut().filter(|label| label.is_jump_or_label()).for_each(|label| label.kind = ElementKind::Inert);
    }
    let branches = nodes.iter().filter(|node| node.tag() == "vendorElement").flat_map(|it| it.below("ParallelBranch"));
    for branch in branches.filter(|branch| branch.value("mode") == Some("sce")) {
        ids.add_bypasses(branch, &mut elements);
    }
    elements
}

impl Ids<'_> {
    fn element(&self, node: Node) -> DrawnElement {
        let code = node.below("STCode").next().and_then(|code| text::statements(self.file, code, self.rules));
        let (kind, ((inputs, outputs), statements)) =
            match self.terminals(node).and_then(|it| Ok((it, code.transpose()?))) {
                Ok(parts) => (kind(node), parts),
                Err(problem) => (ElementKind::Faulty(problem), Default::default()),
            };
        let order = node.value("executionOrderId").and_then(|order| order.parse().ok()).unwrap_or(0);
        let (position, statements) = (position(node), statements.map(Box::new));
        DrawnElement { position, order, inputs, outputs, statements, ..DrawnElement::new(kind, node.span(self.file)) }
    }

    fn terminals(&self, node: Node) -> Checked<(Vec<Terminal>, Vec<Terminal>)> {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        match node.tag() {
            "block" => {
                let pins = |list| node.all(list).flat_map(|list| list.all("variable"));
                for pin in pins("inputVariables").chain(pins("inOutVariables")) {
                    inputs.push(self.input(pin, modifiers(pin, ""))?);
                }
                outputs.extend(pins("outputVariables").map(|pin| output(pin, modifiers(pin, ""))));
                outputs.extend(pins("inOutVariables").map(|pin| output(pin, Modifiers::default())));
            }
            "inVariable" => outputs.push(output(node, modifiers(node, ""))),
            "inOutVariable" => {
                inputs.push(self.input(node, modifiers(node, "In"))?);
                outputs.push(output(node, modifiers(node, "Out")));
            }
            "outVariable" | "coil" | "jump" | "return" | "condition" => {
                inputs.push(self.input(node, modifiers(node, ""))?)
            }
            "contact" | "connector" => inputs.push(self.input(node, Modifiers::default())?),
            "continuation" => {
                inputs.push(Terminal { sources: vec![self.connector(node)?], ..output(node, Modifiers::default()) });
            }
            _ => {}
        }
        Ok((inputs, outputs))
    }

    fn input(&self, node: Node, modifiers: Modifiers) -> Checked<Terminal> {
        let mut terminal = terminal(node, "connectionPointIn", modifiers);
        for connection in node.all("connectionPointIn").flat_map(|point| point.all("connection")) {
            let source = self.source(connection)?;
            terminal.is_loose |= source.is_none();
            terminal.sources.extend(source);
        }
        Ok(terminal)
    }

    /// None for a wire from an id that nothing has, which is how OpenPLC 4 writes an empty pin.
    fn source(&self, connection: Node) -> Checked<Option<Source>> {
        let id = connection.value("refLocalId").unwrap_or("");
        let shared =
            || Problem::new(Code::BadXml, format!("a wire comes from localId {id:?}, which several elements have"));
        let element = self.elements.get(id).map(|element| element.ok_or_else(shared)).transpose()?;
        Ok(element.map(|element| Source { element, pin: connection.name("formalParameter") }))
    }

    fn connector(&self, continuation: Node) -> Checked<Source> {
        let name = continuation.name("name").unwrap_or_else(|| Name::new(""));
        let message = match self.connectors.get(&name) {
            Some(Some(element)) => return Ok(Source { element: *element, pin: None }),
            Some(None) => format!("there are several connectors called `{}`", name.as_str()),
            None => format!("the continuation `{}` has no connector", name.as_str()),
        };
        Err(Problem::new(Code::LooseWire, message).suggest(name.as_str(), self.connectors.keys().map(Name::as_str)))
    }

    /// In a branch with short-circuit evaluation, a box is not called while a way round it conducts.
    fn add_bypasses(&self, branch: Node, elements: &mut [DrawnElement]) {
        let sources =
            |node: Node| -> Vec<Source> { node.below("connection").filter_map(|it| self.source(it).ok()?).collect() };
        let starts: Vec<_> = branch.all("BranchInput").flat_map(sources).map(|source| source.element).collect();
        let (mut boxes, mut ways_round) = (Vec::new(), Vec::new());
        for ends in branch.all("BranchTrees").flat_map(Xml::elements).map(sources) {
            let (mut due, mut seen): (Vec<_>, FxHashSet<_>) =
                (ends.iter().map(|end| end.element).collect(), starts.iter().copied().collect());
            let before = boxes.len();
            while let Some(at) = due.pop() {
                if seen.insert(at) {
                    boxes.extend(elements[at].is_block().then_some(at));
                    due.extend(elements[at].sources().map(|source| source.element));
                }
            }
            if boxes.len() == before {
                ways_round.extend(ends);
            }
        }
        boxes.into_iter().for_each(|at| elements[at].bypasses.extend(ways_round.iter().cloned()));
    }
}

fn output(node: Node, modifiers: Modifiers) -> Terminal {
    terminal(node, "connectionPointOut", modifiers)
}

fn terminal(node: Node, point: &'static str, modifiers: Modifiers) -> Terminal {
    let expression = node.child(point).map(|point| point.text_in("expression")).filter(|text| !text.is_empty());
    Terminal { expression, ..Terminal::new(node.name("formalParameter").unwrap_or_else(|| Name::new("")), modifiers) }
}

/// An in-out variable has a set for each side, as in `negatedIn` and `negatedOut`.
fn modifiers(node: Node, side: &str) -> Modifiers {
    let mut found = Modifiers::default();
    for attribute in node.attributes() {
        match (attribute.name().strip_suffix(side), attribute.value().trim()) {
            (Some("negated"), _) => found.is_negated = node.flag(attribute.name()),
            (Some("edge"), "rising") => found.edge = Some(Edge::Rising),
            (Some("edge"), "falling") => found.edge = Some(Edge::Falling),
            (Some("storage"), "set") => found.latching = Some(Latching::Set),
            (Some("storage"), "reset") => found.latching = Some(Latching::Reset),
            _ => {}
        }
    }
    found
}

fn kind(node: Node) -> ElementKind {
    let unsupported = |what: &str| ElementKind::Faulty(Problem::unsupported(what));
    match node.tag() {
        "block" => match node.name("typeName") {
            Some(callee) => ElementKind::Block { callee, instance: node.name("instanceName") },
            None => ElementKind::Faulty(Problem::new(Code::BadXml, "a block has no type")),
        },
        "inVariable" | "outVariable" | "inOutVariable" => ElementKind::Variable(node.text_in("expression")),
        "contact" => ElementKind::Contact(node.text_in("variable"), modifiers(node, "")),
        "coil" => ElementKind::Coil(node.text_in("variable")),
        "leftPowerRail" => ElementKind::PowerRail,
        "connector" | "continuation" => ElementKind::Junction(node.name("name").unwrap_or_else(|| Name::new(""))),
        "condition" => {
            let transition = node.parent().and_then(|transition| transition.value("localId")).unwrap_or_default();
            ElementKind::Junction(Name::new(&format!("condition_{transition}")))
        }
        "comment" => ElementKind::Comment(node.text_in("content")),
        "rightPowerRail" => ElementKind::Inert,
        "label" => node.name("label").map_or(ElementKind::Inert, ElementKind::Label),
        "jump" => ElementKind::Jump(Destination::Label(node.name("label").unwrap_or_else(|| Name::new("")))),
        "return" => ElementKind::Jump(Destination::End),
        "vendorElement" => match node.below("ElementType").next().and_then(|kind| kind.text()) {
            Some("networktitle") => ElementKind::Title(node.text_in("alternativeText")),
            // A branch only repeats wires that its elements have already.
            _ if node.below("ParallelBranch").next().is_some() => ElementKind::Inert,
            _ if node.below("connection").next().is_none() => ElementKind::Inert,
            kind => unsupported(&format!("the vendor's own element {:?}", kind.unwrap_or("vendorElement"))),
        },
        other => unsupported(&format!("the element <{other}>")),
    }
}
