//! Which signals need their quality beside them: those that can be bad, on the way to something that tests for that.

use rustc_hash::FxHashSet;

use crate::circuit::{Dataflow, NodeId, Op};
use crate::compile::Program;
use crate::model::{Instance, Member, Role, Unit};
use crate::source::Span;
use crate::value::{Name, Repr};

/// One macro has one function block, so what any of its instances needs counts for all.
#[derive(Default)]
pub struct Carriers {
    signals: FxHashSet<(*const Unit, Name, Option<Name>)>,
    /// The boxes of built-in blocks that have any such node.
    boxes: FxHashSet<(*const Unit, Name)>,
}

impl Carriers {
    pub fn of(program: &Program) -> Self {
        let (flow, mut carriers, mut shown) = (&program.dataflow, Self::default(), Vec::new());
        let mut is_in_variant = vec![false; flow.len()];
        each_member(&program.top, 0, &mut |_, member, base| {
            // A dialect's version of a function tests quality only to pass it on.
            let variants =
                member.instances.iter().filter(|it| it.unit.as_macro().is_some_and(|own| own.span == Span::NOWHERE));
            variants.flat_map(Instance::nodes).for_each(|node| is_in_variant[(base + node) as usize] = true);
            shown.extend(member.nodes(base));
            for each in &member.instances {
                shown.extend(each.unit.pins(Role::Output).flat_map(|pin| pin.nodes(base + each.offset)));
            }
        });
        let is_live = reached(flow.len(), shown, |node| sources(flow, node).collect());

        let mut readers = vec![Vec::new(); flow.len()];
        for (id, _) in flow.nodes().filter(|(_, node)| !matches!(node.op, Op::IsBad(_) | Op::MarkGood)) {
            sources(flow, id).for_each(|source| readers[source as usize].push(id));
        }
        let inputs = program.top.pins(Role::Input).filter(|pin| !pin.is_command()).flat_map(|pin| pin.nodes(0));
        let origins = flow.nodes().map(|(id, _)| id).filter(|id| can_fail(flow, *id)).chain(inputs).collect();
        let can_be_bad = reached(flow.len(), origins, |node| readers[node as usize].clone());

        let doubtful_sources =
            |node| sources(flow, node).filter(|source| can_be_bad[*source as usize]).collect::<Vec<_>>();
        let tests = flow.nodes().filter(|(id, node)| {
            matches!(node.op, Op::IsBad(_)) && is_live[*id as usize] && !is_in_variant[*id as usize]
        });
        let is_carried =
            reached(flow.len(), tests.flat_map(|(id, _)| doubtful_sources(id)).collect(), doubtful_sources);

        let has_any = |member: &Member, base| member.nodes(base).any(|node| is_carried[node as usize]);
        each_member(&program.top, 0, &mut |unit, member, base| {
            carriers.signals.extend(has_any(member, base).then(|| (unit as *const _, member.name.clone(), None)));
            for each in &member.instances {
                let pins =
                    each.unit.members.iter().filter(|it| it.role != Role::Local && has_any(it, base + each.offset));
                carriers
                    .signals
                    .extend(pins.map(|pin| (unit as *const _, member.name.clone(), Some(pin.name.clone()))));
                if !each.unit.is_macro() && each.nodes().any(|node| is_carried[(base + node) as usize]) {
                    carriers.boxes.insert((unit, member.name.clone()));
                }
            }
        });
        carriers
    }

    pub fn has_signal(&self, unit: &Unit, member: &Name, pin: Option<&Name>) -> bool {
        self.signals.contains(&(unit, member.clone(), pin.cloned()))
    }

    pub fn has_box(&self, unit: &Unit, member: &Name) -> bool {
        self.boxes.contains(&(unit, member.clone()))
    }
}

/// In every instance of every macro.
fn each_member(unit: &Unit, base: NodeId, visit: &mut impl FnMut(&Unit, &Member, NodeId)) {
    for member in unit.members.iter() {
        visit(unit, member, base);
        for each in member.instances.iter().filter(|each| each.unit.is_macro()) {
            each_member(&each.unit, base + each.offset, visit);
        }
    }
}

fn reached(size: usize, mut due: Vec<NodeId>, next: impl Fn(NodeId) -> Vec<NodeId>) -> Vec<bool> {
    let mut is_reached = vec![false; size];
    while let Some(node) = due.pop() {
        if !std::mem::replace(&mut is_reached[node as usize], true) {
            due.extend(next(node));
        }
    }
    is_reached
}

/// In this scan or pass, or in the one before.
fn sources(flow: &Dataflow, id: NodeId) -> impl Iterator<Item = NodeId> {
    let earlier = match flow.node(id).op {
        Op::Prev { source, .. } | Op::Carried { next: source } => Some(source),
        _ => None,
    };
    flow.operands(id).chain(earlier)
}

fn can_fail(flow: &Dataflow, id: NodeId) -> bool {
    let fixed =
        |at| if let Op::Constant(bits) = flow.node(flow.driver(flow.operand(id, at))).op { Some(bits) } else { None };
    let node = flow.node(id);
    match node.op {
        Op::Div | Op::Mod => fixed(1).is_none_or(|divisor| node.repr.number(divisor).as_f64() == 0.0),
        Op::MarkBad => fixed(1) != Some(0),
        Op::Convert(from) => from.is_real() && !matches!(node.repr, Repr::Bool | Repr::F64),
        Op::Pick | Op::Power | Op::Math(_) | Op::Text(_) => true,
        _ => false,
    }
}
