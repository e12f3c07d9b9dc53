//! What can be added to a sheet.

use super::search::rank;
use super::{Edit, EditedBlock, Terminal};
use crate::drawing::{Point, gate_sign};
use crate::fbd::{Callee, Definition};
use crate::formats::reference::{self, Entry, PinEntry};
use crate::model::Role;
use crate::model::network::NetworkNode;
use crate::value::Name;

pub struct Offer {
    pub entry: Entry,
    kind: Kind,
}

enum Kind {
    Terminal(Terminal),
    Comment,
    Block,
}

const OWN_SECTION: &str = "Own macro";

const DECLARATIONS: [(&str, Kind, &str); 4] = [
    ("Command", Kind::Terminal(Terminal::Command), "TRUE for exactly one scan each time its button is pressed."),
    (
        "Input",
        Kind::Terminal(Terminal::Input),
        "A value from outside that holds. Also called switch, push button, sensor, setpoint.",
    ),
    ("Output", Kind::Terminal(Terminal::Output), "A result. Also called lamp, coil, contactor."),
    ("Comment", Kind::Comment, "A few words on the sheet."),
];

/// Declarations, then the macros of the user's own files, then all that comes with fbdsim.
pub fn offers(edited: EditedBlock) -> Vec<Offer> {
    let declarations = DECLARATIONS.map(|(name, kind, help)| Offer {
        entry: Entry { name: name.into(), section: "Declare".into(), help: help.into(), pins: Vec::new() },
        kind,
    });
    let (sources, shipped) = (&edited.workspace.sources, reference::entries());
    let own = edited.workspace.definitions(edited.block.span.file).filter(|it| {
        let is_library = sources.get(it.file).is_some_and(|it| it.path.is_none() && it.name.starts_with("blocks/"));
        !is_library && !it.block.is_diagram
    });
    let entry = |Definition { file, block }| {
        let mut entry = Entry::of_macro(&block, sources, OWN_SECTION);
        if let Some(Callee::Network(text)) = edited.workspace.callee_named(file, &block.name.name) {
            entry.pins = text.nodes.iter().filter_map(pin_entry).collect();
        }
        entry
    };
    let blocks = own.map(entry).chain(shipped);
    let blocks = blocks.filter(|entry| !edited.block.name.name.is(&entry.name) && !entry.section.contains("dialects/"));
    declarations.into_iter().chain(blocks.map(|entry| Offer { entry, kind: Kind::Block })).collect()
}

fn pin_entry(node: &NetworkNode) -> Option<PinEntry> {
    let kind = match node.role {
        Role::Input => "in",
        Role::Output => "out",
        Role::Local => return None,
    };
    Some(PinEntry { kind, name: node.name.to_string(), ty: node.ty.as_ref()?.to_string(), help: String::new() })
}

impl Offer {
    /// The IEC sign of a built-in gate.
    pub fn sign(&self) -> Option<&'static str> {
        gate_sign(&self.entry.name).filter(|_| self.entry.section != OWN_SECTION)
    }

    /// Lower is better. None if it does not match at all.
    pub fn rank(&self, query: &str) -> Option<usize> {
        let Entry { name, help, section, .. } = &self.entry;
        rank(query, name, self.entry.other_names().chain(self.sign()), &format!("{help} {section}"))
    }

    /// None for a comment, whose text has to be asked for first.
    pub fn edit(&self, at: Point) -> Option<Edit> {
        let library = self.entry.section.strip_prefix("use ").map(|path| path.trim_matches('"').to_owned());
        match self.kind {
            Kind::Terminal(terminal) => Some(Edit::AddTerminal { terminal, at }),
            Kind::Comment => None,
            Kind::Block => Some(Edit::AddBox { block: Name::new(self.entry.name.trim_matches('`')), library, at }),
        }
    }
}
