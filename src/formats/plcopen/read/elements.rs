//! The boxes and wires of one body.

use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::xml::Xml;
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::model::{
    Body, Edge, Element, ElementKind, Language, Link, Modifiers, Pin, Point, Storage,
};
use crate::value::{Name, NameMap};

pub fn body(pou: Node) -> Body {
    let unsupported = |what: &str| Body::Unsupported(what.to_owned());
    let mut bodies = pou.all("body");
    let Some(body) = bodies.next() else { return unsupported("no body") };
    if bodies.next().is_some() {
        return unsupported("several bodies");
    }
    // CODESYS writes a CFC as vendor data beside an empty Structured Text body.
    let cfc = body.child("addData").and_then(|data| data.below("CFC").next());
    let Some(sheet) = cfc.or(body.elements().next()) else { return unsupported("no body") };
    let language = match sheet.tag() {
        "FBD" => Language::Fbd,
        "LD" => Language::Ladder,
        "CFC" => Language::Cfc,
        "ST" => return unsupported("a Structured Text body"),
        "IL" => return unsupported("an Instruction List (IL) body"),
        "SFC" => return unsupported("a Sequential Function Chart (SFC) body"),
        _ => return unsupported("a body in a vendor's own language"),
    };
    elements(sheet).map_or_else(Body::Unsupported, |elements| Body::Drawn(language, elements))
}

/// Where to find what a wire names.
#[derive(Default)]
struct Sheet<'a> {
    /// `None` for an id that several elements have.
    ids: FxHashMap<&'a str, Option<usize>>,
    connectors: NameMap<Option<usize>>,
}

fn elements(sheet: Node) -> Outcome<Vec<Element>> {
    let nodes: Vec<_> = sheet.elements().filter(|node| !["addData", "documentation"].contains(&node.tag())).collect();
    let mut sheet = Sheet::default();
    for (position, node) in nodes.iter().enumerate() {
        if let Some(id) = node.value("localId") {
            sheet.ids.entry(id).and_modify(|known| *known = None).or_insert(Some(position));
        }
        if let Some(name) = node.name("name").filter(|_| node.tag() == "connector") {
            sheet.connectors.entry(name).and_modify(|known| *known = None).or_insert(Some(position));
        }
    }
    nodes.into_iter().map(|node| sheet.element(node)).collect()
}

impl Sheet<'_> {
    fn element(&self, node: Node) -> Outcome<Element> {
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
            "outVariable" | "coil" => inputs.push(self.input(node, modifiers(node, ""))?),
            "contact" | "connector" => inputs.push(self.input(node, Modifiers::default())?),
            "continuation" => {
                inputs.push(Pin { links: vec![self.connector(node)?], ..output(node, Modifiers::default()) });
            }
            _ => {}
        }
        let coordinate = |axis| {
            let written = node.child("position").and_then(|position| position.value(axis)?.parse::<f64>().ok());
            written.map_or(0, |it| it.clamp(-1e6, 1e6) as i32)
        };
        Ok(Element {
            kind: kind(node),
            position: Point { x: coordinate("x"), y: coordinate("y") },
            order: node.value("executionOrderId").and_then(|order| order.parse().ok()).unwrap_or(0),
            inputs,
            outputs,
        })
    }

    fn input(&self, node: Node, modifiers: Modifiers) -> Outcome<Pin> {
        let link = |connection: Node| {
            let id = connection.value("refLocalId").unwrap_or("");
            match self.ids.get(id) {
                Some(Some(source)) => Ok(Link { source: *source, pin: connection.name("formalParameter") }),
                Some(None) => Err(format!("a wire from localId {id:?}, which several elements have")),
                None => Err(format!("a wire from localId {id:?}, which no element has")),
            }
        };
        let links = node.all("connectionPointIn").flat_map(|point| point.all("connection")).map(link);
        Ok(Pin { links: links.collect::<Outcome<_>>()?, ..pin(node, "connectionPointIn", modifiers) })
    }

    fn connector(&self, continuation: Node) -> Outcome<Link> {
        let name = continuation.name("name").unwrap_or_else(|| Name::new(""));
        match self.connectors.get(&name) {
            Some(Some(source)) => Ok(Link { source: *source, pin: None }),
            Some(None) => Err(format!("several connectors called `{}`", name.as_str())),
            None => Err(format!("the continuation `{}`, which has no connector", name.as_str())),
        }
    }
}

fn output(node: Node, modifiers: Modifiers) -> Pin {
    pin(node, "connectionPointOut", modifiers)
}

fn pin(node: Node, point: &'static str, modifiers: Modifiers) -> Pin {
    Pin {
        name: node.name("formalParameter").unwrap_or_else(|| Name::new("")),
        modifiers,
        links: Vec::new(),
        expression: node.child(point).map(|point| point.text_in("expression")).filter(|text| !text.is_empty()),
    }
}

/// An in-out variable has a set for each side, as in `negatedIn` and `negatedOut`.
fn modifiers(node: Node, side: &str) -> Modifiers {
    let mut found = Modifiers::default();
    for attribute in node.attributes() {
        match (attribute.name().strip_suffix(side), attribute.value().trim()) {
            (Some("negated"), _) => found.is_negated = node.flag(attribute.name()),
            (Some("edge"), "rising") => found.edge = Some(Edge::Rising),
            (Some("edge"), "falling") => found.edge = Some(Edge::Falling),
            (Some("storage"), "set") => found.storage = Some(Storage::Set),
            (Some("storage"), "reset") => found.storage = Some(Storage::Reset),
            _ => {}
        }
    }
    found
}

fn kind(node: Node) -> ElementKind {
    let unsupported = |what: &str| ElementKind::Unsupported(what.to_owned());
    match node.tag() {
        "block" if node.below("STCode").next().is_some() => unsupported("Structured Text in an EXECUTE box"),
        "block" => match node.name("typeName") {
            Some(callee) => ElementKind::Block { callee, instance: node.name("instanceName") },
            None => unsupported("a block with no type"),
        },
        "inVariable" | "outVariable" | "inOutVariable" => ElementKind::Variable(node.text_in("expression")),
        "contact" => ElementKind::Contact(node.text_in("variable"), modifiers(node, "")),
        "coil" => ElementKind::Coil(node.text_in("variable")),
        "leftPowerRail" => ElementKind::PowerRail,
        "connector" | "continuation" => ElementKind::Junction,
        "comment" => ElementKind::Comment(node.text_in("content")),
        "rightPowerRail" | "label" => ElementKind::Inert,
        "jump" => unsupported("a jump"),
        "return" => unsupported("a RETURN, which is a jump"),
        "vendorElement" => match node.below("ElementType").next().and_then(|kind| kind.text()) {
            Some("networktitle") => ElementKind::Comment(node.text_in("alternativeText")),
            _ if node.below("connection").next().is_none() => ElementKind::Inert,
            kind => unsupported(&format!("the vendor's own element {:?}", kind.unwrap_or("vendorElement"))),
        },
        other => unsupported(&format!("the element <{other}>")),
    }
}
