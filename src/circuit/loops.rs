//! Loops that run within one scan.
//!
//! A loop is a [`Op::Loop`] node, and a body of ordinary nodes that holds no state. Its [`Op::Carried`] nodes hand
//! values from each pass to the next, and are all that anything outside it reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dataflow::Loop;
use super::{Circuit, Dataflow, NodeId, Op, Scope};
use crate::value::Bits;

/// The value of an outermost loop's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopEnding {
    Done,
    /// This is the first check that failed in it.
    FailedCheck(NodeId),
    /// It had too many passes, most of them in this loop. What it carries is as it was before, and bad.
    Watchdog(NodeId),
}

impl LoopEnding {
    /// It is counted from the loop's own node, so that it is the same in each instance of a block.
    pub fn bits(self, outermost: NodeId) -> Bits {
        match self {
            Self::Done => 0,
            Self::FailedCheck(check) => Bits::from(check.wrapping_sub(outermost)) << 2 | 1,
            Self::Watchdog(endless) => Bits::from(endless.wrapping_sub(outermost)) << 2 | 2,
        }
    }

    pub fn from_bits(bits: Bits, outermost: NodeId) -> Self {
        let node = outermost.wrapping_add((bits >> 2) as NodeId);
        match bits & 3 {
            0 => Self::Done,
            1 => Self::FailedCheck(node),
            _ => Self::Watchdog(node),
        }
    }
}

impl Dataflow {
    /// The innermost loop whose body a node is in.
    #[inline]
    pub fn scope(&self, node: NodeId) -> Scope {
        self.loops.scopes.get(node as usize).copied().flatten()
    }

    /// The loops around a node, innermost first.
    pub fn loops_around(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.scope(node), |inner| self.scope(*inner))
    }

    /// The loops that stand directly in the body of another.
    pub fn loops_in(&self, outer: NodeId) -> impl Iterator<Item = NodeId> {
        self.loops.by_node.keys().copied().filter(move |node| self.scope(*node) == Some(outer))
    }

    pub fn loop_at(&self, node: NodeId) -> &Loop {
        &self.loops.by_node[&node]
    }

    /// Notes the scope of the nodes of a circuit that is about to be copied to `base`, and those of its parts.
    pub(super) fn place_in_loops(&mut self, circuit: &Circuit, base: NodeId) {
        let ends = circuit.scopes.iter().skip(1).map(|(start, _)| *start).chain([circuit.size as NodeId]);
        for ((start, scope), end) in circuit.scopes.iter().zip(ends) {
            if let Some(scope) = scope {
                self.loops.scopes.resize(self.len(), None);
                self.loops.scopes[(base + start) as usize..(base + end) as usize].fill(Some(base + scope));
            }
        }
    }

    /// Gives each loop what it carries and checks and, as its operands, all that it reads from outside.
    pub(super) fn close_loops(&mut self) {
        let ids = 0..self.loops.scopes.len() as NodeId;
        for id in ids.clone() {
            match self.node(id).op {
                // Only an instance has its state handed from pass to pass. A function starts afresh.
                Op::Prev { initial, .. } if self.scope(id).is_some() => self.set_op(id, Op::Constant(initial)),
                Op::Carried { .. } => self.loops.by_node.entry(self.operand(id, 0)).or_default().carried.push(id),
                _ => {}
            }
            if self.operands(id).len() == 0 && !matches!(self.node(id).op, Op::Loop { .. }) {
                self.loops.scopes[id as usize] = None;
            }
        }
        let (mut inputs, mut seen) = (FxHashMap::<NodeId, Vec<NodeId>>::default(), FxHashSet::default());
        for id in ids.filter(|id| self.scope(*id).is_some()) {
            let next = if let Op::Carried { next } = self.node(id).op { Some(next) } else { None };
            for read in self.operands(id).chain(next) {
                let is_outside = |around: &NodeId| read != *around && self.loops_around(read).all(|it| it != *around);
                for around in self.loops_around(id).take_while(is_outside).filter(|it| seen.insert((*it, read))) {
                    inputs.entry(around).or_default().push(read);
                }
            }
        }
        inputs.into_iter().for_each(|(node, reads)| self.feed(node, &reads, 0));
        for check in std::mem::take(&mut self.checks) {
            match self.scope(check) {
                Some(scope) => self.loops.by_node.entry(scope).or_default().checks.push(check),
                None => self.checks.push(check),
            }
        }
        let mut outermost: Vec<_> = self.loops.by_node.keys().copied().filter(|it| self.scope(*it).is_none()).collect();
        outermost.sort_unstable();
        self.checks.extend(outermost);
    }

    /// Only the first of these stays a register, if they are registers. Each other reads what the one before would store.
    ///
    /// From one to the next they go at most one loop deeper, or come out of one.
    pub(super) fn share_register(&mut self, mut copies: impl Iterator<Item = NodeId>) {
        let Some(first) = copies.next() else { return };
        let Op::Prev { source: mut stored, initial } = self.node(first).op else { return };
        let (mut scope, mut carriers) = (self.scope(first), Vec::new());
        for copy in copies {
            let Op::Prev { source, .. } = self.node(copy).op else { continue };
            let outer = std::mem::replace(&mut scope, self.scope(copy));
            match scope.filter(|inner| self.scope(*inner) == outer) {
                Some(entered) => {
                    self.feed(copy, &[entered, stored], 0);
                    carriers.push(copy);
                }
                None => {
                    if let Some(carrier) = carriers.pop_if(|_| scope != outer) {
                        self.set_op(carrier, Op::Carried { next: std::mem::replace(&mut stored, carrier) });
                    }
                    self.set_op(copy, Op::Copy);
                    self.feed(copy, &[stored], 0);
                }
            }
            stored = source;
        }
        self.set_op(first, Op::Prev { source: stored, initial });
    }
}
