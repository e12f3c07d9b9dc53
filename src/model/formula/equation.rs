//! What feeds each member of a unit, and how that is read off a network.

use std::sync::Arc;

use super::{Counter, Formula, Operator, Selection, SignalName};
use crate::model::network::{Network, NodeKind, Selector, SignalRead, Term};
use crate::model::{Instance, Member, Role, Unit};
use crate::value::{Name, Type};

/// For all the elements of a member, or for one of them.
pub struct Equation {
    pub member: usize,
    pub counters: Vec<Counter>,
    /// One for each of the member's dimensions: a counter or a constant.
    pub indices: Vec<Formula>,
    pub feed: Feed,
    /// What its author wrote before it.
    pub comment: String,
    /// The position of the innermost loop of its network that it is in.
    pub in_loop: Option<usize>,
}

pub enum Feed {
    Wire(Formula),
    /// With an entry for each input of the unit.
    Box {
        unit: Arc<Unit>,
        inputs: Vec<Option<Formula>>,
        enable: Option<Formula>,
    },
}

impl Member {
    pub fn ty(&self) -> Option<&Type> {
        self.signal.as_ref().map(|signal| &signal.ty)
    }

    /// That of a pin of its boxes, with its own dimensions around it. None if the boxes differ in it.
    pub fn type_of_pin(&self, pin: &Name) -> Option<Type> {
        let of_one = |each: &Instance| each.unit.members.get(pin).map_or(Some(Type::BOOL), |pin| pin.ty().cloned());
        let first = of_one(self.instances.first()?)?;
        self.instances
            .iter()
            .all(|other| of_one(other).as_ref() == Some(&first))
            .then(|| first.nested(&self.dimensions))
    }
}

impl Network {
    /// `unit` is what it was assembled into.
    pub fn equations(&self, unit: &Unit) -> Option<Vec<Equation>> {
        let mut equations = Vec::new();
        for node in self.signals() {
            let position = unit.members.position(&node.name)?;
            let member = &unit.members[position];
            let feed = match &node.kind {
                NodeKind::Input | NodeKind::Constant(_) => continue,
                NodeKind::Wire(term) => Feed::Wire(self.formula(term, unit)?.converted(member.ty()?)),
                NodeKind::Box(call) => {
                    let callee = member.instances.first()?.unit.clone();
                    let given = || call.inputs.iter().skip(usize::from(call.enable().is_some()));
                    let input =
                        |pin: &Member| match given().find(|it| it.pin == pin.name).and_then(|it| it.term.as_ref()) {
                            Some(term) => Some(Some(self.formula(term, unit)?.converted(pin.ty()?))),
                            None => Some(None),
                        };
                    let inputs = callee.pins(Role::Input).map(input).collect::<Option<_>>()?;
                    // A loop in a function that is not reached may have no end.
                    let is_reached = node.is_reached.as_ref().filter(|_| callee.circuit.is_reached.is_some());
                    let conditions = call.enable().into_iter().chain(is_reached).map(|term| self.formula(term, unit));
                    let enable = Some(Formula::all(conditions.collect::<Option<Vec<_>>>()?));
                    Feed::Box { unit: callee, inputs, enable: enable.filter(|it| *it != Formula::boolean(true)) }
                }
            };
            let (counters, indices, comment) = (Vec::new(), Vec::new(), node.comment.clone());
            equations.push(Equation { member: position, counters, indices, feed, comment, in_loop: node.in_loop });
        }
        Some(equations)
    }

    pub fn formula(&self, term: &Term, unit: &Unit) -> Option<Formula> {
        term.formula(&|read| self.start_of(read, unit))
    }

    fn start_of(&self, read: &SignalRead, unit: &Unit) -> Option<(Formula, usize)> {
        let node = &self.nodes[read.node];
        if let NodeKind::Constant(value) = &node.kind {
            return Some((Formula::named(&node.name, value.clone()), 0));
        }
        let (member, own) = (unit.members.get(&node.name)?, SignalName::of(&node.name));
        let (name, ty, used) = match (member.instances.first(), read.steps.first()) {
            (Some(instance), Some(Selector::Field(pin)))
                if pin.is("ENO") || instance.unit.members.get(pin).is_some() =>
            {
                (own.with_pin(pin.as_str()), member.type_of_pin(pin)?, 1)
            }
            _ => (own, member.ty()?.clone(), 0),
        };
        if !read.is_prev {
            return Some((Formula::signal(name, &ty), used));
        }
        let initial = read.initial.as_ref().and_then(|it| self.formula(it, unit)?.converted(&ty).as_constant());
        let leaves = initial.map_or_else(|| vec![0; ty.leaf_count()], |initial| initial.leaves);
        Some((Formula::leaf(ty, Operator::Previous(name, leaves)), used))
    }
}

impl Term {
    /// `start` gives what a path starts at, and how many of its steps that has taken.
    pub fn formula(&self, start: &impl Fn(&SignalRead) -> Option<(Formula, usize)>) -> Option<Formula> {
        let selections = |steps: &[Selector]| {
            let selection = |step: &Selector| match step {
                Selector::Field(name) => Some(Selection::Field(name.clone())),
                Selector::Index { index, wraps } => {
                    Some(Selection::Index { index: index.formula(start)?, wraps: *wraps })
                }
                Selector::All => Some(Selection::All),
            };
            steps.iter().map(selection).collect::<Option<Vec<_>>>()
        };
        Some(match self {
            Self::Open | Self::Formula(..) => return None,
            Self::Literal(value) => value.clone().into(),
            Self::Read(read) => {
                let (whole, used) = start(read)?;
                whole.followed(&selections(&read.steps[used..])?, None)
            }
            Self::Apply(call) => {
                let operand = |(at, term): (usize, &Self)| {
                    Some(term.formula(start)?.converted(&call.typing.of(call.block.pin(at)?.ty)))
                };
                let operands = call.arguments.iter().enumerate().map(operand).collect::<Option<_>>()?;
                Formula::apply(call.block, &call.result_type(), operands)
            }
            Self::With(whole, steps, part) => whole.formula(start)?.replaced(&selections(steps)?, part.formula(start)?),
        })
    }
}
