//! The work that a scan really has to do: the graph without its pins, with its constants folded, and without the
//! values that are only there to be looked at.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arrays::{Arrays, Version};
use super::region::{self, CompiledLoop};
use super::values::{ValueId, Values};
use crate::circuit::{Dataflow, Node, NodeId, Op, Sample, Scope, System, step};
use crate::value::Bits;

/// A value that no state depends on, such as a timer's unwired ET, is worked out when it is read. That has to be quick,
/// so it takes at most this many levels of operations, with at most this many operands each.
pub const ON_DEMAND: usize = 3;

pub struct Operations {
    pub values: Values,
    /// The outermost loops.
    pub loops: FxHashMap<ValueId, CompiledLoop>,
    /// The arrays of registers that a scan changes only by some writes.
    pub written_arrays: Vec<Rc<Version>>,
}

struct Simplifier<'a> {
    flow: &'a Dataflow,
    separate: &'a BTreeSet<NodeId>,
    values: Values,
    arrays: Arrays<'a>,
    /// The inverse of each value, or 0 if none has been made.
    inverses: Vec<ValueId>,
    /// The loops in each scope, each after those that it reads.
    loops: FxHashMap<Scope, Vec<NodeId>>,
}

impl Operations {
    /// The nodes in `separate` get values of their own even if they are only pins or constants.
    pub fn new(flow: &Dataflow, separate: &BTreeSet<NodeId>) -> Self {
        let (values, arrays, (inverses, loops)) = (Values::new(flow.len()), Arrays::new(flow), Default::default());
        let mut all = Simplifier { flow, separate, values, arrays, inverses, loops };
        all.add_nodes();
        let written_arrays = flow.arrays.iter().filter_map(|array| all.writes_to(array)).collect();
        let Simplifier { mut values, mut arrays, loops, .. } = all;
        let loops = region::compile(flow, &loops, &mut values, &mut arrays);
        let mut operations = Self { values, loops, written_arrays };
        operations.mark_on_demand(flow, separate);
        operations
    }

    /// The values that have to be in memory, whatever else reads them.
    fn needed(&self, flow: &Dataflow, separate: &BTreeSet<NodeId>) -> Vec<ValueId> {
        let values = &self.values;
        let sources = values.ids().filter_map(|value| match values.get(value).node().op {
            Op::Prev { source, .. } if !values.get(value).is_bypassed => Some(source),
            _ => None,
        });
        let nodes = sources.chain(separate.iter().chain(&flow.checks).copied());
        let writes = self.written_arrays.iter().flat_map(|array| &array.writes);
        (nodes.map(|id| values.of_node[id as usize]))
            .chain(writes.flat_map(|write| [write.position, write.value]))
            .chain(self.loops.keys().flat_map(|each| values.operands(*each)).copied())
            .collect()
    }

    fn mark_on_demand(&mut self, flow: &Dataflow, separate: &BTreeSet<NodeId>) {
        let needed = ON_DEMAND as u8;
        let mut levels_above = vec![0; self.values.ids().len()];
        self.needed(flow, separate).into_iter().for_each(|value| levels_above[value as usize] = needed);
        for value in self.values.ids().rev() {
            let (it, operands) = (self.values.get(value), self.values.operands(value));
            let above = levels_above[value as usize];
            let is_on_demand = match (flow.scope(it.node_id), it.node().op) {
                _ if operands.is_empty() => false,
                (Some(around), Op::Carried { .. }) => flow.scope(around).is_some(),
                (Some(_), _) => true,
                (None, _) => {
                    let is_on_demand = above < needed && operands.len() <= ON_DEMAND;
                    let below = if is_on_demand { above + u8::from(!it.is_bypassed) } else { needed };
                    for operand in operands {
                        let is_left_out = is_on_demand && self.values.get(*operand).is_bypassed;
                        let level = &mut levels_above[*operand as usize];
                        *level = (*level).max(if is_left_out { 0 } else { below });
                    }
                    is_on_demand
                }
            };
            self.values.get_mut(value).is_on_demand = is_on_demand;
        }
    }
}

impl Simplifier<'_> {
    fn add_nodes(&mut self) {
        let (flow, mut operands) = (self.flow, Vec::new());
        // An array has to be whole before any read of it.
        let is_register = |id: &NodeId| flow.node(*id).op.is_state();
        let registers = flow.arrays.iter().flatten().copied().filter(is_register);
        for id in registers.chain(flow.order().iter().copied()) {
            let mut node = flow.node(id);
            let is_separate = !self.separate.is_empty() && self.separate.contains(&id);
            match node.op {
                // Most nodes are pins, so they take the shortest way.
                Op::Copy if !is_separate => {
                    self.values.of_node[id as usize] = self.values.of_node[flow.operand(id, 0) as usize];
                    continue;
                }
                Op::Prev { .. } if self.values.of_node[id as usize] != 0 => continue,
                Op::Carried { .. } => continue,
                Op::Loop { .. } => {
                    self.add_loop(id);
                    continue;
                }
                Op::Gate => node.op = Op::Select,
                _ => {}
            }
            operands.clear();
            operands.extend(flow.operands(id).map(|operand| self.values.of_node[operand as usize]));
            self.values.of_node[id as usize] = match self.existing(id, node, &operands, is_separate) {
                Some(value) if !is_separate => value,
                Some(value) => self.add_owned(Node { op: Op::Copy, ..node }, id, &[value], true),
                None => self.add_owned(node, id, &operands, is_separate),
            };
        }
    }

    /// It gets its operands once it is compiled. What it carries is all of one kind to the scheduler.
    fn add_loop(&mut self, id: NodeId) {
        let value = self.add_owned(self.flow.node(id), id, &[Values::CLOCK], false);
        self.values.of_node[id as usize] = value;
        self.loops.entry(self.flow.scope(id)).or_default().push(id);
        for carried in self.flow.loop_at(id).carried.iter().copied() {
            let node = Node { op: Op::Carried { next: 0 }, ..self.flow.node(carried) };
            self.values.of_node[carried as usize] = self.values.add(node, carried, &[value]);
        }
    }

    /// A value that saves computing `node`, which is otherwise the next to be added.
    fn existing(&mut self, id: NodeId, node: Node, operands: &[ValueId], is_separate: bool) -> Option<ValueId> {
        match node.op {
            Op::Copy => return Some(operands[0]),
            Op::System(system) => return Some(if system == System::Clock { Values::CLOCK } else { Values::SEED }),
            Op::Select => return self.values.constant(operands[0]).map(|condition| operands[1 + condition as usize]),
            _ => {}
        }
        if let Some(bits) = self.folded(node, operands) {
            return Some(self.values.constant_of(node.repr, bits));
        }
        match node.op {
            Op::Pick if !self.flow.arrays.is_empty() => self.arrays.read(&mut self.values, id, operands),
            Op::Not if !is_separate && self.flow.scope(id).is_none() => {
                self.inverses.resize(self.values.ids().len(), 0);
                let inverse = &mut self.inverses[operands[0] as usize];
                if *inverse == 0 {
                    *inverse = self.values.ids().end;
                    return None;
                }
                self.values.get_mut(*inverse).is_owned = false;
                Some(*inverse)
            }
            _ => None,
        }
    }

    fn add_owned(&mut self, node: Node, node_id: NodeId, operands: &[ValueId], is_separate: bool) -> ValueId {
        let value = self.values.add(node, node_id, operands);
        let it = self.values.get_mut(value);
        (it.is_owned, it.is_separate) = (true, is_separate);
        value
    }

    fn folded(&self, node: Node, operands: &[ValueId]) -> Option<Bits> {
        let is_fixed = matches!(node.op, Op::Constant(_)) || !operands.is_empty();
        if !is_fixed || !operands.iter().all(|operand| self.values.constant(*operand).is_some()) {
            return None;
        }
        let result =
            step(node, operands.len(), |n| Sample::good(self.values.constant(operands[n]).unwrap_or_default()));
        (!result.is_bad).then_some(result.bits)
    }

    /// What an array of registers stores, if that is itself with some writes.
    fn writes_to(&mut self, array: &[NodeId]) -> Option<Rc<Version>> {
        let value_of = |id: &NodeId| self.values.of_node[*id as usize];
        let stored = |id: &NodeId| match self.flow.node(*id).op {
            Op::Prev { source, .. } if !self.separate.contains(id) => Some(value_of(&source)),
            _ => None,
        };
        let (own, stored): (Vec<_>, _) =
            (array.iter().map(value_of).collect(), array.iter().map(stored).collect::<Option<_>>()?);
        let version = Some(self.arrays.version(&mut self.values, stored)).filter(|version| *version.base == own)?;
        own.into_iter().for_each(|register| self.values.bypass(register));
        Some(version)
    }
}
