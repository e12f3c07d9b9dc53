//! A macro as a sheet of boxes and wires. This layer is plain geometry, for the window and for SVG alike.
//!
//! The nodes of its network become [`Part`]s, the parts are placed, and the wires are routed round them on a grid whose unit is
//! the distance between two pins.

mod geometry;
pub mod marks;
mod netlist;
mod note;
mod part;
mod place;
mod route;
pub mod svg;
#[cfg(test)]
mod tests;
mod text;

pub use geometry::{Area, Point};
pub use note::Note;
pub use part::{Feed, Index, Inlet, Link, Outlet, Part, PartKind, PinId};
pub use text::{TextSize, elide};

use crate::fbd::Workspace;
use crate::model::Unit;
use crate::model::network::Network;

/// With more parts than this, speed comes before polish, and long wires give way to connectors.
const LARGE: usize = 150;

/// How often the parts are placed again after wires that found no way have become connectors.
const RETRIES: usize = 2;

#[derive(Debug, Default)]
pub struct Sheet {
    pub title: String,
    pub parts: Vec<Part>,
    pub wires: Vec<Wire>,
    pub notes: Vec<Note>,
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
        let (mut parts, fixed) = (netlist::parts(network, unit), place::fixed_positions(network));
        let notes: Vec<_> = network.notes.iter().map(Note::of).collect();
        let mut retries = if parts.len() > LARGE { 0 } else { RETRIES };
        let mut wires = loop {
            place::place(&mut parts, &fixed);
            let route::Routed { mut wires, failed } = route::route(&parts, retries == 0);
            failed.iter().for_each(|pin| place::insert_connector(&mut parts, &mut wires, *pin));
            if failed.is_empty() || retries == 0 {
                break wires;
            }
            retries -= 1;
        };
        if fixed.is_empty() {
            place::squeeze(&mut parts, &mut wires);
        }
        let corners = wires.iter().flat_map(|wire| &wire.points).map(|point| Area::at(*point));
        let areas = parts.iter().map(Part::footprint).chain(notes.iter().map(Note::area)).chain(corners);
        let area = areas.reduce(Area::union).unwrap_or_default();
        Self { title: network.name.as_str().to_owned(), parts, wires, notes, area }
    }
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
