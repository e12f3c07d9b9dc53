//! One POU as one macro.

mod calls;
mod configuration;
mod flow;
mod instances;
mod layout;
mod paths;
mod text;
mod variables;

use rustc_hash::FxHashMap;

use super::Outcome;
use super::model::{Body, Element, Language, Point, Pou};
use super::order::{self, Races};
use super::pous::{Importer, Signature};
use super::term::{Form, Names, Piece, Term};
use super::types::Locals;
use crate::value::{Duration, Name, NameMap};
use flow::Flow;
use instances::Instance;
use variables::Slots;

/// The most variables that one warning names.
const MOST_NAMED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The diagram, with its period. It keeps the globals and the located variables.
    Main(Option<Duration>),
    /// A macro that keeps them.
    Alone,
    /// A macro that gets them from its caller, and hands back those that it changes.
    Called,
}

pub struct Translator<'t, 'a> {
    importer: &'t mut Importer<'a>,
    pou: &'t Pou,
    role: Role,
    language: Language,
    elements: &'t [Element],
    locals: Locals<'t>,
    names: Names,
    slots: Slots,
    instances: NameMap<Instance>,
    nodes: Vec<Node>,
    /// The gates and edge detectors so far, so that none is made twice.
    gates: FxHashMap<Vec<Piece>, usize>,
    flow: Flow,
    races: Races,
    /// Where the element that is running stands.
    position: Option<Point>,
}

/// A statement.
struct Node {
    label: Label,
    /// `None` while it has been read but has not run.
    value: Option<Term>,
    position: Option<Point>,
    doc: String,
}

enum Label {
    /// The author gave it no name, so it is numbered after this.
    Stem(String),
    Instance(Name),
    /// One of the values that the variable in this slot takes during a scan.
    Write(usize),
}

impl<'t, 'a> Translator<'t, 'a> {
    pub fn new(importer: &'t mut Importer<'a>, pou: &'t Pou, role: Role) -> Self {
        let (language, elements) = match &pou.body {
            Body::Drawn(language, elements) => (*language, &elements[..]),
            Body::Unsupported(_) => (Language::Fbd, &[][..]),
        };
        let locals: Locals = pou.variables.iter().rev().map(|variable| (variable.name.clone(), variable)).collect();
        let mut names = Names::default();
        locals.keys().chain(&["EN", "ENO"].map(Name::new)).for_each(|name| _ = names.reserve(name));
        let (slots, instances, nodes, gates, races, position) = Default::default();
        let flow = Flow::new(elements);
        Self {
            importer,
            pou,
            role,
            language,
            elements,
            locals,
            names,
            slots,
            instances,
            nodes,
            gates,
            flow,
            races,
            position,
        }
    }

    /// Adds the macro to the importer's.
    pub fn translate(mut self) -> Outcome<Signature> {
        self.races.is_ladder = self.language == Language::Ladder;
        self.declare_assigned_pins()?;
        for turn in order::turns(self.elements, self.language, self.importer.dialect) {
            self.races.turn = turn.is_placed.then_some(turn.element);
            self.run(turn.element)?;
        }
        self.warn_of_races();
        self.finish()
    }

    fn warn_of_races(&mut self) {
        let found = std::mem::take(&mut self.races.found);
        let mut names: Vec<_> = found.iter().take(MOST_NAMED).map(|name| format!("`{}`", name.as_str())).collect();
        names.extend((found.len() > MOST_NAMED).then(|| format!("{} more", found.len() - MOST_NAMED)));
        if !names.is_empty() {
            let names = names.join(", ");
            self.note(&format!("the position of boxes decides what is read from {names}; tools differ in this"));
        }
    }

    fn note(&mut self, note: &str) {
        let note = format!("in `{}`, {note}", self.pou.name.as_str());
        if !self.importer.notes.iter().rev().take(MOST_NAMED).any(|known| *known == note) {
            self.importer.notes.push(note);
        }
    }

    fn add_node(&mut self, label: Label, value: Option<Term>) -> usize {
        self.nodes.push(Node { label, value, position: self.position, doc: String::new() });
        self.nodes.len() - 1
    }

    /// A statement of its own for a term, unless it is just a name.
    fn named(&mut self, stem: &str, term: Term) -> Term {
        if term.form == Form::Path {
            return term;
        }
        let ty = term.ty.clone();
        let node = self.gates.get(&term.pieces).copied().unwrap_or_else(|| {
            self.gates.insert(term.pieces.clone(), self.nodes.len());
            self.add_node(Label::Stem(stem.to_owned()), Some(term))
        });
        Term::of(Piece::Node(node), ty)
    }
}
