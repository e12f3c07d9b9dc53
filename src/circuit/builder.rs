//! Putting a circuit together.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Comparison, Node, NodeId, Op, Sample, Scope, System, step};
use crate::value::{Bits, Kind, Part, Repr, Type, Value};

/// The circuit of one block. The circuits inside it are shared, not copied, until the diagram is expanded.
#[derive(Debug, Default)]
pub struct Circuit {
    /// How many node ids it takes up, those of its parts included.
    pub size: usize,
    /// How many operands there are, those of its parts included. An empty part counts as one, to bound their number.
    pub edges: usize,
    /// In the order of their ids.
    pub nodes: Vec<OwnNode>,
    operands: Vec<NodeId>,
    /// Each inner circuit, and the id at which it starts.
    pub parts: Vec<(NodeId, Arc<Circuit>)>,
    /// Each pin, and the node that feeds it.
    pub links: Vec<(NodeId, NodeId)>,
    /// The pins of its parts that are fed from outside the diagram, each with its first value.
    pub inputs: Vec<(NodeId, Bits)>,
    /// Copies of one part that have a single state: the ids at which they start, and their size.
    pub shared_states: Vec<(Vec<NodeId>, usize)>,
    /// Each of its own `Prev` nodes, and what it is for.
    pub registers: Vec<(NodeId, Purpose)>,
    /// Its own `Loop` nodes.
    pub loops: Vec<NodeId>,
    /// Where each run of nodes starts, in order, and the loop that it is in.
    pub scopes: Vec<(NodeId, Scope)>,
    pub checks: Vec<Check>,
    /// The registers or the carried values that are the elements of one large array, in order.
    pub arrays: Vec<Vec<NodeId>>,
    /// A pin that reads TRUE unless it is linked. While it is FALSE no loop runs, and no check fails.
    pub is_reached: Option<Wire>,
}

/// Something that has to be reported if it happens.
#[derive(Debug)]
pub struct Check {
    pub failed: NodeId,
    /// The value that is at fault.
    pub subject: NodeId,
}

/// What a register is for. It is known by this across an edit, and from one run to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// `prev` of a wire.
    Delays(Wire),
    /// It keeps the output at this node while EN is FALSE.
    Holds(NodeId),
    /// What the wire at this node was last set to from outside.
    Setting(NodeId),
    /// Whether it has been.
    IsSet(NodeId),
    /// A built-in block's own memory. Stores of retained values hold the name, so it must not change.
    Memory(&'static str),
    /// The same for a reading of the clock, which has to move when the clock starts afresh.
    Moment(&'static str),
}

impl Purpose {
    /// The node that it is about, if any.
    pub fn subject(self) -> Option<NodeId> {
        match self {
            Self::Delays(wire) => wire.node(),
            Self::Holds(node) | Self::Setting(node) | Self::IsSet(node) => Some(node),
            Self::Memory(_) | Self::Moment(_) => None,
        }
    }

    /// The same purpose for another node.
    pub fn about(self, node: NodeId) -> Self {
        match self {
            Self::Delays(Wire::Node(repr, _)) => Self::Delays(Wire::Node(repr, node)),
            Self::Holds(_) => Self::Holds(node),
            Self::Setting(_) => Self::Setting(node),
            Self::IsSet(_) => Self::IsSet(node),
            other => other,
        }
    }

    pub fn shifted(self, base: NodeId) -> Self {
        self.subject().map_or(self, |node| self.about(base + node))
    }
}

#[derive(Debug)]
pub struct OwnNode {
    pub id: NodeId,
    pub node: Node,
    operands: std::ops::Range<u32>,
}

impl Circuit {
    pub fn operands(&self, of: &OwnNode) -> &[NodeId] {
        &self.operands[of.operands.start as usize..of.operands.end as usize]
    }
}

/// One leaf on its way through a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wire {
    Constant(Repr, Bits),
    Node(Repr, NodeId),
}

impl Wire {
    pub const FALSE: Self = Self::Constant(Repr::Bool, 0);
    pub const TRUE: Self = Self::Constant(Repr::Bool, 1);

    pub fn integer(repr: Repr, value: i128) -> Self {
        Self::Constant(repr, if repr.is_real() { repr.real_bits(value as f64) } else { repr.wrap(value) })
    }

    pub fn real(value: f64) -> Self {
        Self::Constant(Repr::F64, value.to_bits())
    }

    pub fn repr(self) -> Repr {
        let (Self::Constant(repr, _) | Self::Node(repr, _)) = self;
        repr
    }

    pub fn zero(self) -> Self {
        Self::Constant(self.repr(), 0)
    }

    pub fn constant(self) -> Option<Bits> {
        if let Self::Constant(_, bits) = self { Some(bits) } else { None }
    }

    pub fn node(self) -> Option<NodeId> {
        if let Self::Node(_, id) = self { Some(id) } else { None }
    }

    /// The same wire, seen from the circuit in which its own starts at `base`.
    pub fn shifted(self, base: NodeId) -> Self {
        if let Self::Node(repr, id) = self { Self::Node(repr, base + id) } else { self }
    }
}

/// The wires of one typed value.
#[derive(Clone, Debug)]
pub struct Signal {
    pub ty: Type,
    pub wires: SmallVec<[Wire; 1]>,
}

impl Signal {
    pub fn new(ty: Type, wires: impl IntoIterator<Item = Wire>) -> Self {
        Self { ty, wires: wires.into_iter().collect() }
    }

    pub fn constant(value: &Value) -> Self {
        let leaves = value.ty.leaf_reprs().into_iter().zip(&value.leaves);
        Self::new(value.ty.clone(), leaves.map(|(repr, bits)| Wire::Constant(repr, *bits)))
    }

    pub fn as_constant(&self) -> Option<Value> {
        let leaves = self.wires.iter().map(|wire| wire.constant()).collect::<Option<_>>()?;
        Some(Value { ty: self.ty.clone(), leaves })
    }

    /// The only wire of a scalar.
    pub fn wire(&self) -> Wire {
        self.wires[0]
    }

    pub fn part(&self, part: &Part) -> Self {
        Self::new(part.ty.clone(), self.wires[part.leaves()].iter().copied())
    }

    pub fn shifted(&self, base: NodeId) -> Self {
        Self::new(self.ty.clone(), self.wires.iter().map(|wire| wire.shifted(base)))
    }
}

/// One leaf of state. It has to be given to [`Builder::store`].
#[must_use]
pub struct Register {
    /// What was stored in the scan before.
    pub old: Wire,
    position: usize,
}

/// Builds a [`Circuit`]. An operation on constants gives a constant, which is all the constant folding there is.
#[derive(Default)]
pub struct Builder {
    circuit: Circuit,
    constants: FxHashMap<(Repr, Bits), NodeId>,
    delays: FxHashMap<(Wire, Bits), Wire>,
    /// For each wire that is held, whether it has been set, and to what.
    settings: FxHashMap<Wire, [Wire; 2]>,
    enable: Option<Wire>,
    is_active: Option<Wire>,
    scope: Scope,
}

impl Builder {
    /// A builder whose own ids start at `first`, so that wires below that can stand for nodes of a finished graph.
    pub fn starting_at(first: usize) -> Self {
        Self { circuit: Circuit { size: first, ..Circuit::default() }, ..Self::default() }
    }

    pub fn finish(self) -> Circuit {
        self.circuit
    }

    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    pub fn next_id(&self) -> NodeId {
        self.circuit.size as NodeId
    }

    fn push(&mut self, op: Op, repr: Repr, operands: &[Wire]) -> Wire {
        let operands: SmallVec<[NodeId; 4]> = operands.iter().map(|wire| self.node_of(*wire)).collect();
        let (id, first) = (self.next_id(), self.circuit.operands.len() as u32);
        self.circuit.nodes.push(OwnNode {
            id,
            node: Node { op, repr },
            operands: first..first + operands.len() as u32,
        });
        self.circuit.size += 1;
        self.circuit.edges += operands.len();
        self.circuit.operands.extend(operands);
        Wire::Node(repr, id)
    }

    pub fn node_of(&mut self, wire: Wire) -> NodeId {
        match wire {
            Wire::Node(_, id) => id,
            Wire::Constant(repr, bits) => self.constants.get(&(repr, bits)).copied().unwrap_or_else(|| {
                let id = self.next_id();
                self.push(Op::Constant(bits), repr, &[]);
                self.constants.insert((repr, bits), id);
                id
            }),
        }
    }

    /// An operation whose result has the representation `repr`.
    pub fn typed(&mut self, op: Op, repr: Repr, operands: &[Wire]) -> Wire {
        if operands.iter().all(|wire| wire.constant().is_some()) {
            let operand = |n: usize| Sample::good(operands[n].constant().unwrap_or_default());
            if let Sample { bits, is_bad: false } = step(Node { op, repr }, operands.len(), operand) {
                return Wire::Constant(repr, bits);
            }
        }
        self.push(op, repr, operands)
    }

    /// An operation whose result is like its first operand.
    pub fn op(&mut self, op: Op, operands: &[Wire]) -> Wire {
        match (op, operands) {
            (Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Min | Op::Max, [only]) => *only,
            _ => self.typed(op, operands[0].repr(), operands),
        }
    }

    pub fn not(&mut self, wire: Wire) -> Wire {
        self.op(Op::Not, &[wire])
    }

    pub fn and(&mut self, wires: &[Wire]) -> Wire {
        if wires.is_empty() { Wire::TRUE } else { self.op(Op::And, wires) }
    }

    pub fn or(&mut self, wires: &[Wire]) -> Wire {
        if wires.is_empty() { Wire::FALSE } else { self.op(Op::Or, wires) }
    }

    pub fn and_not(&mut self, wire: Wire, inverted: Wire) -> Wire {
        let absent = self.not(inverted);
        self.and(&[wire, absent])
    }

    pub fn compare(&mut self, left: Wire, comparison: Comparison, right: Wire) -> Wire {
        self.typed(Op::Compare(comparison, left.repr()), Repr::Bool, &[left, right])
    }

    pub fn select(&mut self, condition: Wire, if_false: Wire, if_true: Wire) -> Wire {
        match condition.constant() {
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.push(Op::Select, if_false.repr(), &[condition, if_false, if_true]),
        }
    }

    pub fn select_signal(&mut self, condition: Wire, if_false: &Signal, if_true: &Signal) -> Signal {
        let pairs = if_false.wires.iter().zip(&if_true.wires);
        Signal::new(if_false.ty.clone(), pairs.map(|(no, yes)| self.select(condition, *no, *yes)))
    }

    /// One of `items`, which are of one type. A position out of range gives zeros of bad quality.
    pub fn pick(&mut self, position: Wire, items: &[Signal]) -> Signal {
        let position = self.convert(position, Repr::I64);
        let pick_leaf = |leaf: usize| {
            let operands: Vec<_> = [position].into_iter().chain(items.iter().map(|item| item.wires[leaf])).collect();
            self.typed(Op::Pick, operands[1].repr(), &operands)
        };
        Signal::new(items[0].ty.clone(), (0..items[0].wires.len()).map(pick_leaf))
    }

    /// Whether `position` is from 0 to `count - 1`.
    pub fn is_below(&mut self, position: Wire, count: usize) -> Wire {
        let unsigned = self.convert(position, Repr::U64);
        self.compare(unsigned, Comparison::Less, Wire::Constant(Repr::U64, count as Bits))
    }

    pub fn convert(&mut self, wire: Wire, to: Repr) -> Wire {
        if wire.repr() == to { wire } else { self.typed(Op::Convert(wire.repr()), to, &[wire]) }
    }

    pub fn system(&mut self, system: System) -> Wire {
        self.push(Op::System(system), if system == System::Clock { Repr::I64 } else { Repr::U64 }, &[])
    }

    /// Wires that can be read at once and are fed later, through [`Self::link`].
    pub fn pins(&mut self, ty: &Type) -> Signal {
        Signal::new(ty.clone(), ty.leaf_reprs().into_iter().map(|repr| self.push(Op::Copy, repr, &[])))
    }

    pub fn link(&mut self, pin: Wire, source: Wire) {
        let link = (self.node_of(pin), self.node_of(source));
        self.circuit.links.push(link);
        self.circuit.edges += 1;
    }

    /// In place of [`Self::link`]: makes a pin an input of the whole diagram.
    pub fn leave_open(&mut self, pin: Wire, initial: Bits) {
        self.circuit.inputs.extend(pin.node().map(|id| (id, initial)));
    }

    /// The same value on a node that nothing else has a claim to, if `wire` is older than the node `since`.
    pub fn own(&mut self, wire: Wire, since: NodeId) -> Wire {
        if wire.node().is_some_and(|id| id >= since) { wire } else { self.push(Op::Copy, wire.repr(), &[wire]) }
    }

    /// Adds an inner circuit, and gives the id at which it starts.
    pub fn embed(&mut self, part: &Arc<Circuit>) -> NodeId {
        let base = self.next_id();
        self.circuit.size += part.size;
        self.circuit.edges += part.edges + usize::from(part.size == 0);
        self.circuit.parts.push((base, part.clone()));
        base
    }

    /// Has each copy of a part start from the state that the one before has left, and the first from that of the last.
    pub fn share_state(&mut self, copies: Vec<NodeId>, size: usize) {
        self.circuit.shared_states.push((copies, size));
    }

    /// From now on, state and [held](Self::hold) wires change only while `enable` is TRUE.
    pub fn gate_with(&mut self, enable: Wire) {
        self.enable = Some(enable);
    }

    pub fn enable(&self) -> Option<Wire> {
        self.enable
    }

    pub fn register(&mut self, purpose: Purpose, repr: Repr, initial: Bits) -> Register {
        self.circuit.registers.push((self.next_id(), purpose));
        let old = self.push(Op::Prev { source: 0, initial }, repr, &[]);
        Register { old, position: self.circuit.nodes.len() - 1 }
    }

    /// Gives what is stored: `new` or, while disabled, the old value.
    pub fn store(&mut self, register: Register, new: Wire) -> Wire {
        let stored = self.enable.map_or(new, |enable| self.push(Op::Gate, new.repr(), &[enable, register.old, new]));
        let stored_id = self.node_of(stored);
        if let Op::Prev { source, .. } = &mut self.circuit.nodes[register.position].node.op {
            *source = stored_id;
        }
        stored
    }

    pub fn prev(&mut self, wire: Wire, initial: Bits) -> Wire {
        self.delays.get(&(wire, initial)).copied().unwrap_or_else(|| {
            let scope = self.enter(None);
            let register = self.register(Purpose::Delays(wire), wire.repr(), initial);
            let mut old = register.old;
            self.store(register, wire);
            if let Some([is_set, setting]) = self.settings.get(&wire).copied() {
                old = self.select(is_set, old, setting);
            }
            self.delays.insert((wire, initial), old);
            self.enter(scope);
            old
        })
    }

    /// Once `wire` has been set from outside, `prev` reads that value of it in every scan.
    pub fn keep_settings(&mut self, wire: Wire) {
        let node = self.node_of(wire);
        let kept =
            [(Purpose::IsSet(node), Repr::Bool), (Purpose::Setting(node), wire.repr())].map(|(purpose, repr)| {
                let register = self.register(purpose, repr, 0);
                let old = register.old;
                self.store(register, old);
                old
            });
        self.settings.insert(wire, kept);
    }

    /// `signal` in a type that it widens to. A string is cut to the room that there is.
    pub fn widen(&mut self, signal: &Signal, to: &Type) -> Signal {
        let mut wide = Signal::new(to.clone(), []);
        match (signal.ty.kind(), to.kind()) {
            _ if signal.ty == *to => wide.wires.clone_from(&signal.wires),
            (_, Kind::Scalar(scalar)) => wide.wires.push(self.convert(signal.wire(), scalar.repr())),
            (Kind::String(from), Kind::String(capacity)) => {
                wide.wires.clone_from(&signal.wires);
                wide.wires.resize(to.leaf_count(), Wire::Constant(Repr::U64, 0));
                if let Some(last) = wide.wires.last_mut().filter(|_| from > capacity && capacity % 8 != 0) {
                    *last = self.and(&[*last, Wire::Constant(Repr::U64, (1 << (capacity % 8 * 8)) - 1)]);
                }
            }
            (Kind::Array(_, from), Kind::Array(_, to)) => {
                for wires in signal.wires.chunks(from.leaf_count()) {
                    wide.wires.extend(self.widen(&Signal::new(Type::clone(from), wires.iter().copied()), to).wires);
                }
            }
            _ => {
                for (from, to) in signal.ty.parts().iter().zip(to.parts()) {
                    wide.wires.extend(self.widen(&signal.part(from), &to.ty).wires);
                }
            }
        }
        wide
    }

    /// TRUE in the scan in which `wire` turns TRUE.
    pub fn rising(&mut self, wire: Wire) -> Wire {
        let was = self.prev(wire, 0);
        self.and_not(wire, was)
    }

    /// `wire` as an output: it keeps its value while the circuit is disabled. `pin` is what the result will feed, if
    /// the result is not the output itself.
    pub fn hold(&mut self, wire: Wire, initial: Bits, pin: Option<Wire>) -> Wire {
        if self.enable.is_none() {
            return wire;
        }
        let register = self.register(Purpose::Holds(0), wire.repr(), initial);
        let held = self.store(register, wire);
        let output = self.node_of(pin.unwrap_or(held));
        if let Some((_, purpose)) = self.circuit.registers.last_mut() {
            *purpose = Purpose::Holds(output);
        }
        held
    }

    /// Puts the nodes from now on in the body of a loop, or of none. Gives the scope so far.
    pub fn enter(&mut self, scope: Scope) -> Scope {
        if scope != self.scope {
            self.circuit.scopes.push((self.next_id(), scope));
        }
        std::mem::replace(&mut self.scope, scope)
    }

    /// A loop in the present scope. It has to be given to [`Self::repeat_while`].
    pub fn add_loop(&mut self) -> NodeId {
        let id = self.next_id();
        self.push(Op::Loop { running: id }, Repr::U64, &[]);
        self.circuit.loops.push(id);
        id
    }

    /// A value that the loop of the present scope hands from pass to pass.
    pub fn carried(&mut self, initial: Wire, next: Wire) -> Wire {
        let (next, around) = (self.node_of(next), self.scope.expect("only a loop carries values"));
        self.push(Op::Carried { next }, initial.repr(), &[Wire::Node(Repr::U64, around), initial])
    }

    /// Has the loop of the present scope go on while this carried value is TRUE.
    pub fn repeat_while(&mut self, running: Wire) {
        let (running, around) = (self.node_of(running), self.scope);
        let position = self.circuit.nodes.partition_point(|own| Some(own.id) < around);
        self.circuit.nodes[position].node.op = Op::Loop { running };
    }

    /// Whether the circuit is enabled, and its call is reached.
    pub fn is_active(&mut self) -> Wire {
        self.is_active.unwrap_or_else(|| {
            let scope = self.enter(None);
            let is_reached = self.push(Op::Copy, Repr::Bool, &[Wire::TRUE]);
            let is_enabled = self.enable.map(|enable| self.op(Op::MarkGood, &[enable]));
            let is_active = self.and(&[is_reached].into_iter().chain(is_enabled).collect::<Vec<_>>());
            (self.circuit.is_reached, self.is_active) = (Some(is_reached), Some(is_active));
            self.enter(scope);
            is_active
        })
    }

    pub fn check(&mut self, fails: Wire, subject: Wire) {
        let is_active = self.is_active();
        let failed = self.and(&[is_active, fails]);
        let check = Check { failed: self.node_of(failed), subject: self.node_of(subject) };
        self.circuit.checks.push(check);
    }

    /// Says that these registers or carried values are the elements of an array.
    pub fn note_array(&mut self, elements: Vec<NodeId>) {
        if !self.circuit.arrays.contains(&elements) {
            self.circuit.arrays.push(elements);
        }
    }

    pub fn is_bad(&mut self, wire: Wire) -> Wire {
        self.typed(Op::IsBad(wire.repr()), Repr::Bool, &[wire])
    }

    /// Whether a BOOL is TRUE and of good quality. The answer is always good.
    pub fn is_surely(&mut self, wire: Wire) -> Wire {
        let is_bad = self.is_bad(wire);
        self.and_not(wire, is_bad)
    }
}
