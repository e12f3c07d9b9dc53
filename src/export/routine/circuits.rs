//! A built-in block as formulas, read off its own circuit, for where the target has nothing that does the same.

use rustc_hash::FxHashMap;

use super::parts::{Routine, RoutineKind, RoutineSignal, Step, Work};
use crate::circuit::{Comparison, Math, NodeId, Op, Purpose, Shift, System};
use crate::model::formula::{Formula, Operator, SignalName};
use crate::model::{Role, Task, Unit};
use crate::primitives::{self, PinType, Primitive, Typing};
use crate::value::{Duration, Name, Repr, Scalar, Type, Value};

struct Reader<'a> {
    unit: &'a Unit,
    known: FxHashMap<NodeId, Formula>,
    /// The nodes that are signals of their own.
    names: FxHashMap<NodeId, SignalName>,
}

fn unit_of(primitive: &'static Primitive, pins: &[Type], period: Duration) -> Unit {
    let generic = primitive.inputs.iter().position(|pin| pin.ty == PinType::T);
    let typing = Typing { t: generic.map_or(Type::BOOL, |at| pins[at].clone()), integer: Scalar::Dint };
    Unit::of_primitive(primitive, &typing, pins, Task { period, is_gated: false })
}

/// A call of a block that has no state, as one formula.
pub fn inlined(name: &str, call: &Formula) -> Option<Formula> {
    let pins: Vec<_> = call.operands.iter().map(|operand| operand.ty.clone()).collect();
    let unit = unit_of(primitives::named(&Name::new(name))?, &pins, Duration::ZERO);
    let reader = Reader::new(&unit, call.operands.clone());
    Some(reader.formula(unit.sole_output()?.nodes(0).next()?)?.converted(&call.ty))
}

/// A block with state, as `boxed` has it.
pub fn routine(primitive: &'static Primitive, boxed: &Unit) -> Option<Routine> {
    let pins: Vec<_> = boxed.pins(Role::Input).filter_map(|pin| pin.ty().cloned()).collect();
    let unit = unit_of(primitive, &pins, boxed.period);
    let mut routine = Routine::of_pins(&format!("{}_Exact", primitive.name), RoutineKind::Block, &unit);
    routine.doc = primitive.help.split(" Also called").next().unwrap_or_default().to_owned();
    let mut reader = Reader::new(&unit, routine.pins(Role::Input).map(RoutineSignal::formula).collect());
    reader.name_shared_nodes();
    let mut named: Vec<_> = reader.names.iter().collect();
    named.sort_by_key(|(id, _)| **id);
    for (id, name) in named {
        let value = reader.operation(*id)?;
        routine.signals.push(RoutineSignal::local(name.clone(), value.ty.clone()));
        routine.steps.push(Step::new(Work::Assign(name.clone(), value)));
    }
    for pin in unit.pins(Role::Output) {
        let value = reader.formula(pin.nodes(0).next()?)?.converted(pin.ty()?);
        routine.steps.push(Step::new(Work::Assign(SignalName::of(&pin.name), value)));
    }
    Some(routine)
}

impl<'a> Reader<'a> {
    fn new(unit: &'a Unit, inputs: Vec<Formula>) -> Self {
        let mut reader = Self { unit, known: FxHashMap::default(), names: FxHashMap::default() };
        for (id, value) in unit.pins(Role::Input).flat_map(|pin| pin.nodes(0)).zip(inputs) {
            reader.known.insert(id, value.converted(&reader.type_of(id)));
        }
        reader
    }

    /// In a timer, every 64-bit number is a time.
    fn type_of(&self, id: NodeId) -> Type {
        let repr = self.unit.circuit.nodes[id as usize].node.repr;
        let is_timer = self.unit.members.iter().any(|pin| pin.ty() == Some(&Type::TIME));
        if repr == Repr::I64 && is_timer { Type::TIME } else { Scalar::plain(repr).into() }
    }

    fn name_shared_nodes(&mut self) {
        let (circuit, mut uses) = (&self.unit.circuit, FxHashMap::<NodeId, usize>::default());
        circuit.nodes.iter().flat_map(|it| circuit.operands(it)).for_each(|id| *uses.entry(*id).or_default() += 1);
        for (register, purpose) in &circuit.registers {
            let Op::Prev { source, .. } = circuit.nodes[*register as usize].node.op else { continue };
            let name = match purpose {
                Purpose::Memory(name) | Purpose::Moment(name) => (*name).to_owned(),
                _ => format!("seen_{}", self.names.len() + 1),
            };
            self.names.insert(source, SignalName::of(&Name::new(&name)));
        }
        for each in circuit.nodes.iter().filter(|it| !circuit.operands(it).is_empty() && uses.get(&it.id) > Some(&1)) {
            let name = Name::new(&format!("part_{}", self.names.len() + 1));
            self.names.entry(each.id).or_insert(SignalName::of(&name));
        }
    }

    fn formula(&self, id: NodeId) -> Option<Formula> {
        self.names
            .get(&id)
            .map_or_else(|| self.operation(id), |name| Some(Formula::signal(name.clone(), &self.type_of(id))))
    }

    fn operation(&self, id: NodeId) -> Option<Formula> {
        if let Some(known) = self.known.get(&id) {
            return Some(known.clone());
        }
        let (own, ty) = (&self.unit.circuit.nodes[id as usize], self.type_of(id));
        let mut operands =
            self.unit.circuit.operands(own).iter().map(|it| self.formula(*it)).collect::<Option<Vec<_>>>()?;
        let name = match own.node.op {
            Op::Constant(bits) => return Some(Value { ty, leaves: vec![bits] }.into()),
            Op::Prev { source, initial } => {
                return Some(Formula::leaf(ty, Operator::Previous(self.names.get(&source)?.clone(), vec![initial])));
            }
            Op::Copy | Op::Convert(_) => return Some(operands.remove(0).converted(&ty)),
            Op::System(System::Clock) => "CLOCK",
            Op::Not => "NOT",
            Op::And => "AND",
            Op::Or => "OR",
            Op::Add => "ADD",
            Op::Sub => "SUB",
            Op::Mul => "MUL",
            Op::Div => "DIV",
            Op::Mod => "MOD",
            Op::Min => "MIN",
            Op::Max => "MAX",
            Op::Abs => "ABS",
            Op::Math(Math::Atan) => "ATAN",
            Op::Compare(Comparison::Equal, _) => "EQ",
            Op::Compare(Comparison::Unequal, _) => "NE",
            Op::Compare(Comparison::Less, _) => "LT",
            Op::Compare(Comparison::AtMost, _) => "LE",
            Op::Shift(Shift::Left) => "SHL",
            Op::Shift(Shift::Right) => "SHR",
            Op::Select => "SEL",
            Op::IsBad(_) => "IS_BAD",
            Op::MarkBad => "MARK_BAD",
            Op::MarkGood => "MARK_GOOD",
            _ => return None,
        };
        Some(Formula::block(name, &ty, operands))
    }
}
