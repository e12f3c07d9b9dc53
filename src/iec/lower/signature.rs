//! How to call a POU or a standard function block.

use std::sync::Arc;

use crate::iec::project::{PouKind, Section, Variable};
use crate::model::network::{BlockRef, Network};
use crate::value::{Name, NameMap, Type};

pub struct Signature {
    pub block: BlockRef,
    pub kind: PouKind,
    pub ports: Vec<Port>,
    positions: NameMap<usize>,
}

/// A variable that a caller can reach. One that the block both receives and changes has two pins.
#[derive(Clone, Debug)]
pub struct Port {
    pub variable: Variable,
    pub ty: Type,
    pub input: Option<Name>,
    pub output: Option<Name>,
    /// For an input that the block overwrites, the pin with what it leaves there.
    pub overwritten: Option<Name>,
}

impl Signature {
    pub fn new(block: BlockRef, kind: PouKind, ports: Vec<Port>) -> Self {
        let positions = ports.iter().enumerate().rev().map(|(at, port)| (port.variable.name.clone(), at)).collect();
        Self { block, kind, ports, positions }
    }

    pub fn of_network(network: Arc<Network>, kind: PouKind, ports: Vec<Port>) -> Self {
        Self::new(BlockRef::Network(network), kind, ports)
    }

    pub fn network(&self) -> Option<&Arc<Network>> {
        if let BlockRef::Network(network) = &self.block { Some(network) } else { None }
    }

    pub fn position(&self, name: &Name) -> Option<usize> {
        self.positions.get(name).or_else(|| self.positions.get(&standard_pin(name)?)).copied()
    }

    pub fn port(&self, name: &Name) -> Option<&Port> {
        self.position(name).map(|at| &self.ports[at])
    }

    /// The names that a port goes by.
    pub fn spellings(&self, port: &Port) -> Vec<Name> {
        let others =
            OTHER_PINS.iter().filter(|(_, standard)| port.variable.name.is(standard)).map(|it| Name::new(it.0));
        [port.variable.name.clone()].into_iter().chain(others.filter(|it| !self.positions.contains_key(it))).collect()
    }

    pub fn outputs(&self) -> Vec<Name> {
        match self.network() {
            Some(network) => network.pins(crate::model::Role::Output).cloned().collect(),
            None => self.ports.iter().filter_map(|port| port.output.clone()).collect(),
        }
    }
}

impl Port {
    /// Whether it is passed to the block unasked.
    pub fn is_shared(&self) -> bool {
        self.variable.section == Section::Global || self.variable.location().is_some()
    }

    /// The pin that has its value after a call.
    pub fn last_pin(&self) -> Option<&Name> {
        self.output.as_ref().or(self.overwritten.as_ref()).or(self.input.as_ref())
    }
}

/// The pins that CODESYS names otherwise, each with the standard's name.
const OTHER_PINS: [(&str, &str); 5] = [("SET", "S"), ("SET1", "S1"), ("RESET", "R"), ("RESET1", "R1"), ("LOAD", "LD")];

pub fn standard_pin(name: &Name) -> Option<Name> {
    OTHER_PINS.iter().find(|(theirs, _)| name.is(theirs)).map(|(_, standard)| Name::new(standard))
}
