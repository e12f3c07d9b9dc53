//! A block, compiled for one set of parameters and types. All its instances share it.

use std::sync::Arc;

use crate::circuit::{Circuit, NodeId, Purpose, Signal};
use crate::fbd::Definition;
use crate::fbd::declarations::Definitions;
use crate::fbd::syntax::ast::{self, Role, Statement};
use crate::primitives::Primitive;
use crate::value::{Bounds, Duration, Name, NameMap, Value};

#[derive(Debug)]
pub struct Unit {
    pub name: Name,
    pub origin: Origin,
    pub members: Members,
    pub circuit: Arc<Circuit>,
    /// The time between two runs.
    pub period: Duration,
    /// Whether a box in it, at any depth, has `every`.
    pub has_slow_box: bool,
    pub locals: Definitions,
    /// Where each stretch of nodes starts, and the position of the member that it was made for.
    pub owners: Vec<(NodeId, usize)>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Primitive(&'static Primitive),
    Macro(Definition),
}

/// A pin, a named wire, a box or an array of boxes.
#[derive(Debug)]
pub struct Member {
    pub name: Name,
    pub role: Role,
    /// What declares it. EN, ENO and the pins of built-in blocks have none.
    pub statement: Option<Arc<Statement>>,
    /// Those written after its name.
    pub dimensions: Vec<Bounds>,
    /// What its name alone reads. A box with several outputs has none.
    pub signal: Option<Signal>,
    /// What an input reads with no wire, if that is not its type's default.
    pub default: Option<Value>,
    /// Its boxes, row by row.
    pub instances: Vec<Instance>,
    /// When those run, if that is less often than the unit around them does.
    pub schedule: Option<Box<Schedule>>,
}

/// The nodes behind `every`.
#[derive(Debug)]
pub struct Schedule {
    /// TRUE when a run is due.
    pub tick: NodeId,
    /// The register with the time from which the runs are counted.
    pub origin: NodeId,
    /// What is wired to each box's EN, if anything is.
    pub enables: Vec<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub unit: Arc<Unit>,
    /// Where its nodes start among those of the unit around it.
    pub offset: NodeId,
}

#[derive(Debug, Default)]
pub struct Members {
    list: Vec<Member>,
    positions: NameMap<usize>,
}

impl Unit {
    pub fn block(&self) -> Option<&ast::Block> {
        if let Origin::Macro(definition) = &self.origin { Some(&definition.block) } else { None }
    }

    pub fn help(&self) -> &str {
        match &self.origin {
            Origin::Primitive(primitive) => &primitive.help,
            Origin::Macro(definition) => &definition.block.doc,
        }
    }

    /// The input or output pins, without EN and ENO.
    pub fn pins(&self, role: Role) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.role == role && !member.is_enable())
    }

    /// Whether it has more state than the outputs that it holds while it is disabled.
    pub fn has_memory(&self) -> bool {
        self.circuit.registers.iter().any(|(_, purpose)| !matches!(purpose, Purpose::Holds(_)))
            || self.members.iter().filter_map(|member| member.instances.first()).any(|inner| inner.unit.has_memory())
    }

    /// The output that a box's name alone reads.
    pub fn sole_output(&self) -> Option<&Member> {
        let mut outputs = self.pins(Role::Output);
        outputs.next().filter(|_| outputs.next().is_none())
    }
}

impl Member {
    pub fn pin(name: Name, role: Role, signal: Signal) -> Self {
        Self {
            name,
            role,
            statement: None,
            dimensions: Vec::new(),
            signal: Some(signal),
            default: None,
            instances: Vec::new(),
            schedule: None,
        }
    }

    /// Those of its signal, in an instance of its unit that starts at `base`.
    pub fn nodes(&self, base: NodeId) -> impl Iterator<Item = NodeId> {
        self.signal.iter().flat_map(|signal| &signal.wires).filter_map(move |wire| wire.shifted(base).node())
    }

    pub fn is_command(&self) -> bool {
        self.statement.as_ref().is_some_and(|statement| statement.is_command)
    }

    pub fn address(&self) -> Option<&ast::Address> {
        self.statement.as_ref()?.address.as_ref()
    }

    pub fn is_retained(&self) -> bool {
        self.statement.as_ref().is_some_and(|statement| statement.is_retained)
    }

    pub fn retains_only_value(&self) -> bool {
        self.statement.as_ref().is_some_and(|statement| statement.retains_only_value)
    }

    pub fn is_operable(&self) -> bool {
        self.statement.as_ref().is_some_and(|statement| statement.is_operable)
    }

    /// Whether this is the EN or the ENO that every block has.
    pub fn is_enable(&self) -> bool {
        self.statement.is_none() && (self.name.is("EN") || self.name.is("ENO"))
    }
}

impl Members {
    pub fn get(&self, name: &Name) -> Option<&Member> {
        self.position(name).map(|position| &self.list[position])
    }

    pub fn position(&self, name: &Name) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn push(&mut self, member: Member) {
        self.positions.insert(member.name.clone(), self.list.len());
        self.list.push(member);
    }

    pub fn at_mut(&mut self, position: usize) -> &mut Member {
        &mut self.list[position]
    }
}

impl std::ops::Deref for Members {
    type Target = [Member];

    fn deref(&self) -> &[Member] {
        &self.list
    }
}
