//! A macro as a sheet of boxes and wires. This layer is plain geometry, for the window and for SVG alike.
//!
//! The nodes of its network become [`Part`]s, the parts are placed, and the wires are routed round them on a grid whose unit is
//! the distance between two pins. A large sheet is first divided into networks, which are joined by named connectors.

pub mod figure;
mod gate;
mod geometry;
mod layout;
pub mod marks;
mod netlist;
mod networks;
mod note;
mod part;
mod place;
mod route;
pub mod svg;
#[cfg(test)]
mod tests;
mod text;

pub use gate::gate_sign;
pub use geometry::{Area, Point};
pub use note::Note;
pub use part::{Feed, Index, Inlet, Link, Outlet, Part, PartKind, PinId};
pub use text::{TextSize, elide};

use crate::fbd::Workspace;
use crate::model::Unit;
use crate::model::network::Network;

/// With more boxes than this, wires that would cross the sheet give way to connectors.
const FEW_BOXES: usize = 14;
/// With more parts than this to be laid out together, speed comes before polish.
const LARGE: usize = 150;

#[derive(Debug, Default)]
pub struct Sheet {
    pub title: String,
    pub parts: Vec<Part>,
    pub wires: Vec<Wire>,
    /// Those of the macro's `layout`, in its order.
    pub notes: Vec<Note>,
    /// Those that stand before statements, or that were imported.
    pub comments: Vec<Note>,
    /// The rows of the lines between networks.
    pub dividers: Vec<i32>,
    /// Holds all of the above.
    pub area: Area,
}

/// The way from an output pin to one input pin.
#[derive(Debug)]
pub struct Wire {
    pub from: PinId,
    pub to: PinId,
    pub is_feedback: bool,
    /// Its ends and corners.
    pub points: Vec<Point>,
    /// The point at which it leaves the other wires from the same pin, or 0 if it is the first of them.
    pub junction: usize,
}

impl Sheet {
    /// A built-in block has no body, so its sheet is empty.
    pub fn of(unit: &Unit, workspace: &Workspace) -> Self {
        match (unit.network(), workspace.definition_of(unit)) {
            (Some(network), _) => Self::of_network(network, unit),
            (None, Some(definition)) => Self::of_network(&workspace.network_of(&definition), unit),
            (None, None) => Self::default(),
        }
    }

    /// The network may not compile. `unit` is the same block as it last did.
    pub fn of_network(network: &Network, unit: &Unit) -> Self {
        let (title, parts) = (network.name.as_str().to_owned(), netlist::parts(network, unit));
        let mut sheet = Self { title, parts, notes: network.notes.iter().map(Note::of).collect(), ..Self::default() };
        match &place::fixed_positions(network)[..] {
            [] => layout::in_networks(&mut sheet),
            fixed => layout::as_placed(&mut sheet, fixed),
        }
        let notes = sheet.notes.iter().chain(&sheet.comments).map(Note::area);
        sheet.area = notes.chain(area_of(&sheet.parts, &sheet.wires)).reduce(Area::union).unwrap_or_default();
        sheet
    }
}

fn area_of(parts: &[Part], wires: &[Wire]) -> Option<Area> {
    let corners = wires.iter().flat_map(|wire| &wire.points).map(|point| Area::at(*point));
    parts.iter().map(Part::footprint).chain(corners).reduce(Area::union)
}

fn is_crowded(parts: &[Part]) -> bool {
    parts.iter().filter(|part| !part.is_terminal()).count() > FEW_BOXES
}

impl Wire {
    /// The stretch that no wire before it has covered.
    pub fn branch(&self) -> &[Point] {
        &self.points[self.junction..]
    }
}

/// Every input pin that is fed by another part.
pub fn links(parts: &[Part]) -> impl Iterator<Item = (PinId, &Link)> {
    parts.iter().enumerate().flat_map(|(part, each)| {
        each.inputs.iter().enumerate().filter_map(move |(pin, inlet)| Some((PinId { part, pin }, inlet.link()?)))
    })
}

/// The links that are drawn as wires.
fn wired_links(parts: &[Part]) -> impl Iterator<Item = (PinId, &Link)> {
    links(parts).filter(|(_, link)| !link.is_connector)
}

/// Each output pin that has wires, and the pins that they lead to.
fn nets(parts: &[Part]) -> std::collections::BTreeMap<PinId, Vec<PinId>> {
    let mut nets = std::collections::BTreeMap::<_, Vec<_>>::new();
    wired_links(parts).for_each(|(to, link)| nets.entry(link.from).or_default().push(to));
    nets
}
