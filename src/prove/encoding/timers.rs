//! Finding the registers that hold a reading of the clock only to have it subtracted from the clock again.
//!
//! Such a register is encoded as its age in scans, which can stop counting once it has passed every preset. A timer then
//! takes a few bits, and the same logic in any hour of a run.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::circuit::{NodeId, Op, System};
use crate::limits;
use crate::model::VariableKind;
use crate::prove::cone::Cone;
use crate::value::Duration;

#[derive(Default)]
pub struct Timers {
    /// The registers, and the choices between them and the clock.
    pub moments: FxHashMap<NodeId, Counting>,
    /// Each subtraction of one of those from the clock.
    pub elapsed: FxHashMap<NodeId, Counting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// It stays at this many scans.
    UpTo(u64),
    /// Only its remainder by this many scans is read.
    Round(u64),
}

impl Counting {
    pub fn width(self) -> usize {
        let (Self::UpTo(most) | Self::Round(most)) = self;
        most.max(1).ilog2() as usize + 1
    }
}

impl Timers {
    pub fn of(cone: &Cone) -> Self {
        let (flow, period) = (cone.flow, cone.subject.program.period.as_micros().unsigned_abs());
        let is_clock = |node: NodeId| flow.node(node).op == Op::System(System::Clock);
        let mut readers = FxHashMap::<NodeId, Vec<NodeId>>::default();
        for node in &cone.nodes {
            cone.reads(*node).into_iter().for_each(|read| readers.entry(read).or_default().push(*node));
        }
        let readers_of = |node: NodeId| readers.get(&node).into_iter().flatten().copied();

        let members = candidates(cone);
        let mut groups = UnionFind::new(members.len());
        for (node, position) in &members {
            cone.reads(*node)
                .iter()
                .filter_map(|read| members.get(read))
                .for_each(|other| _ = groups.union(*position, *other));
        }
        let mut by_group = FxHashMap::<usize, Vec<NodeId>>::default();
        members.iter().for_each(|(node, position)| by_group.entry(groups.find(*position)).or_default().push(*node));

        let mut timers = Self::default();
        for group in by_group.into_values() {
            let is_moment = |node: NodeId| is_clock(node) || members.contains_key(&node);
            let is_closed =
                |node: &NodeId| !cone.roots.contains(node) && moments_read_by(cone, *node).into_iter().all(is_moment);
            let uses: Vec<_> =
                group.iter().flat_map(|node| readers_of(*node)).filter(|it| !members.contains_key(it)).collect();
            let is_elapsed = |node: &NodeId| {
                flow.node(*node).op == Op::Sub && cone.operands(*node).len() == 2 && is_clock(cone.operand(*node, 0))
            };
            if !group.iter().all(is_closed) || !uses.iter().all(is_elapsed) {
                continue;
            }
            let needs = uses.iter().flat_map(|elapsed| {
                let open = cone.roots.contains(elapsed).then_some(None);
                readers_of(*elapsed).map(|reader| need(cone, *elapsed, reader, period)).chain(open)
            });
            let joined = needs.reduce(|a, b| match (a?, b?) {
                (Counting::UpTo(a), Counting::UpTo(b)) => Some(Counting::UpTo(a.max(b))),
                (a, b) => (a == b).then_some(a),
            });
            let counting = joined.flatten().unwrap_or(Counting::UpTo(i64::MAX as u64 / period));
            timers.moments.extend(group.into_iter().map(|node| (node, counting)));
            timers.elapsed.extend(uses.into_iter().map(|node| (node, counting)));
        }
        timers
    }

    /// In scans, and a little over. A timer whose preset comes from outside has none.
    pub fn presets(&self) -> impl Iterator<Item = u64> {
        self.elapsed.values().filter_map(|counting| match counting {
            Counting::UpTo(scans) | Counting::Round(scans) => Some(*scans).filter(|scans| *scans <= limits::TEST_SCANS),
        })
    }
}

/// The timers' registers, and the choices that pass one on. Each has a number, from 0.
fn candidates(cone: &Cone) -> FxHashMap<NodeId, usize> {
    let mut found = FxHashMap::default();
    for node in cone.nodes.iter().copied() {
        let is_candidate = match cone.flow.node(node).op {
            Op::Prev { initial, .. } => {
                let moves_with_clock =
                    cone.subject.restorer(node).is_none_or(|(it, _)| it.kind == VariableKind::Moment);
                initial == 0 && moves_with_clock && cone.subject.program.state().is_moment(node)
            }
            Op::Select | Op::Gate => moments_read_by(cone, node).iter().any(|read| found.contains_key(read)),
            _ => false,
        };
        if is_candidate {
            found.insert(node, found.len());
        }
    }
    found
}

/// What a register or a choice passes on.
fn moments_read_by(cone: &Cone, node: NodeId) -> Vec<NodeId> {
    let has_selector = !cone.flow.node(node).op.is_state() && cone.fixed_choice(node).is_none();
    cone.reads(node).split_off(has_selector.into())
}

/// How far an elapsed time has to count for one of its readers, unless that is without end.
fn need(cone: &Cone, elapsed: NodeId, reader: NodeId, period: u64) -> Option<Counting> {
    let other =
        cone.operands(reader).find(|operand| *operand != elapsed).filter(|_| cone.operands(reader).len() == 2)?;
    match cone.flow.node(reader).op {
        Op::Compare(..) | Op::Min => {
            let past_preset = u64::try_from(greatest(cone, other, 0)?).unwrap_or(0) / period + 1;
            Some(Counting::UpTo(past_preset.min(i64::MAX as u64 / period)))
        }
        Op::Mod if cone.operand(reader, 0) == elapsed => {
            let modulus =
                Some(Duration::from_bits(cone.constant(other)?)).filter(|modulus| *modulus > Duration::ZERO)?;
            let scans = modulus.bits() / modulus.common_divisor(cone.subject.program.period).bits();
            scans.checked_mul(period).filter(|time| *time <= i64::MAX as u64).map(|_| Counting::Round(scans))
        }
        _ => None,
    }
}

/// The greatest value of a time that is a constant, or a choice among constants.
fn greatest(cone: &Cone, node: NodeId, depth: usize) -> Option<i64> {
    const DEEPEST: usize = 6;
    match cone.flow.node(node).op {
        _ if let Some(bits) = cone.constant(node) => Some(bits as i64),
        Op::Select | Op::Gate | Op::Pick if depth < DEEPEST => {
            // A pick that is out of range gives 0.
            moments_read_by(cone, node)
                .into_iter()
                .try_fold(0, |most, item| Some(most.max(greatest(cone, item, depth + 1)?)))
        }
        _ => None,
    }
}
