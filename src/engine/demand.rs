//! Working out the values that a scan has not kept, when they are asked for.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::circuit::{Dataflow, NodeId, Op, Sample, step};

/// Where a node's value comes from.
pub enum Found {
    Known(Sample),
    /// It is what this node makes of its operands.
    ResultOf(NodeId),
}

/// The results that have been worked out so far.
pub type Results = FxHashMap<NodeId, Sample>;

/// For a value that is at most `levels` operations from those that are known, which needs no allocation.
pub fn shallow(flow: &Dataflow, node: NodeId, levels: usize, find: &impl Fn(NodeId) -> Found) -> Option<Sample> {
    match find(node) {
        Found::Known(sample) => Some(sample),
        Found::ResultOf(id) => {
            let levels = levels.checked_sub(1).filter(|_| flow.operands(id).len() <= 3)?;
            let operands = flow.operands(id).map(|operand| shallow(flow, operand, levels, find));
            let operands: SmallVec<[_; 3]> = operands.collect::<Option<_>>()?;
            Some(step(flow.node(id), operands.len(), |position| operands[position]))
        }
    }
}

/// It goes to any depth, and into what a choice takes only, so an element costs the same however long its array is.
pub fn deep(flow: &Dataflow, node: NodeId, results: &mut Results, find: &impl Fn(NodeId) -> Found) -> Sample {
    let mut due = vec![node];
    loop {
        let value = |id: NodeId| match find(id) {
            Found::Known(sample) => Ok(sample),
            Found::ResultOf(id) => results.get(&id).copied().ok_or(id),
        };
        let id = match value(due[due.len() - 1]) {
            Ok(sample) if due.len() == 1 => return sample,
            Ok(_) => {
                due.pop();
                continue;
            }
            Err(id) => id,
        };
        let (it, count, operand) = (flow.node(id), flow.operands(id).len(), |at| value(flow.operand(id, at)));
        let missing = match it.op {
            Op::Loop { .. } => None,
            Op::Carried { .. } => operand(1).err(),
            Op::Select | Op::Gate | Op::Pick => match operand(0) {
                Ok(chosen) if chosen.bits < count as u64 - 1 => operand(1 + chosen.bits as usize).err(),
                other => other.err(),
            },
            _ => (0..count).find_map(|at| operand(at).err()),
        };
        match missing {
            Some(missing) => due.push(missing),
            None => _ = results.insert(id, step(it, count, |at| operand(at).unwrap_or_default())),
        }
    }
}
