//! A block, compiled for one set of parameters and types. All its instances share it.

use std::sync::Arc;

use super::{Declaration, DeclaredAddress, Definitions, Role, Schedule};
use crate::circuit::{Circuit, NodeId, Purpose, Signal};
use crate::primitives::Primitive;
use crate::source::{SignalPath, Span};
use crate::value::{Bounds, Duration, Name, NameMap, PathStep, Type, Value};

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
    /// Its parameters, constants and types.
    pub locals: Definitions,
    /// Where each run of nodes starts, in order, and the position of the member that it was made for.
    pub owners: Vec<(NodeId, usize)>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Primitive(&'static Primitive),
    Macro(Macro),
}

/// Where a block with a body was defined, in any language.
#[derive(Clone, Debug)]
pub struct Macro {
    /// The span of its whole definition. A front end finds its own tree again by this.
    pub span: Span,
    pub doc: String,
    pub is_diagram: bool,
    /// What it was assembled from, unless it was compiled from the diagram language.
    pub network: Option<Arc<super::network::Network>>,
}

/// A pin, a named wire, a box or an array of boxes.
#[derive(Debug)]
pub struct Member {
    pub name: Name,
    pub role: Role,
    /// What declares it. EN, ENO and the pins of built-in blocks have none.
    pub declaration: Option<Declaration>,
    /// The array dimensions that are written after its name.
    pub dimensions: Vec<Bounds>,
    /// What its name alone reads. A box with several outputs has none.
    pub signal: Option<Signal>,
    /// What an input reads with no wire, if that is not its type's default.
    pub default: Option<Value>,
    /// Its boxes, row by row.
    pub instances: Vec<Instance>,
    /// When its boxes run, if that is less often than the unit around them does.
    pub schedule: Option<Box<Schedule>>,
}

/// One box: a use of a unit inside another.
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
    pub fn of_macro(
        name: Name,
        definition: Macro,
        members: Members,
        circuit: Circuit,
        period: Duration,
        locals: Definitions,
        owners: Vec<(NodeId, usize)>,
    ) -> Self {
        let is_slow = |it: &Member| it.schedule.is_some() || it.instances.iter().any(|inner| inner.unit.has_slow_box);
        let (origin, has_slow_box) = (Origin::Macro(definition), members.iter().any(is_slow));
        Self { name, origin, members, circuit: Arc::new(circuit), period, has_slow_box, locals, owners }
    }

    pub fn as_macro(&self) -> Option<&Macro> {
        if let Origin::Macro(definition) = &self.origin { Some(definition) } else { None }
    }

    /// What it was assembled from, unless it is built in or in the diagram language.
    pub fn network(&self) -> Option<&Arc<super::network::Network>> {
        self.as_macro()?.network.as_ref()
    }

    /// Whether it has a body, as a built-in block has not.
    pub fn is_macro(&self) -> bool {
        self.as_macro().is_some()
    }

    pub fn help(&self) -> &str {
        match &self.origin {
            Origin::Primitive(primitive) => &primitive.help,
            Origin::Macro(definition) => &definition.doc,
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
    /// A member as it is declared, before it has a type or nodes.
    pub fn declared(name: Name, role: Role, declaration: Declaration) -> Self {
        Self { declaration: Some(declaration), signal: None, ..Self::pin(name, role, Signal::new(Type::BOOL, [])) }
    }

    /// A pin with no declaration: EN, ENO, or a pin of a built-in block.
    pub fn pin(name: Name, role: Role, signal: Signal) -> Self {
        Self {
            name,
            role,
            declaration: None,
            dimensions: Vec::new(),
            signal: Some(signal),
            default: None,
            instances: Vec::new(),
            schedule: None,
        }
    }

    /// The path of one of its elements, counted row by row, in the instance at `outer`.
    pub fn element_path(&self, outer: &SignalPath, element: usize) -> SignalPath {
        let indices = Bounds::indices(&self.dimensions, element).map(PathStep::Index);
        outer.with([PathStep::Name(self.name.clone())].into_iter().chain(indices))
    }

    /// The nodes of its signal, in an instance of its unit that starts at `base`.
    pub fn nodes(&self, base: NodeId) -> impl Iterator<Item = NodeId> {
        self.signal.iter().flat_map(|signal| &signal.wires).filter_map(move |wire| wire.shifted(base).node())
    }

    pub fn doc(&self) -> &str {
        self.declaration.as_ref().map_or("", |declaration| &declaration.doc)
    }

    pub fn is_command(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.is_command)
    }

    pub fn address(&self) -> Option<&DeclaredAddress> {
        self.declaration.as_ref()?.address.as_ref()
    }

    pub fn is_retained(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.is_retained)
    }

    pub fn retains_only_value(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.retains_only_value)
    }

    pub fn is_operable(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.is_operable)
    }

    /// Whether this is the EN or the ENO that every block has.
    pub fn is_enable(&self) -> bool {
        self.declaration.is_none() && (self.name.is("EN") || self.name.is("ENO"))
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
