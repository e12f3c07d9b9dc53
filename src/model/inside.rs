//! Looking at one instance of a macro from inside, as its own statements do.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Instance, Probe, Target, Unit};
use crate::circuit::{NodeId, Op};
use crate::compile::Program;
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Expr, Step};
use crate::fbd::syntax::parse_expression;
use crate::value::Name;

impl Unit {
    /// The first unit called `name` that is, or lies inside, this macro.
    pub fn find_macro(self: &Arc<Self>, name: &Name) -> Option<Arc<Self>> {
        self.macros().into_iter().find(|unit| unit.name == *name)
    }

    /// This macro and all those inside it, outermost first, each once.
    pub fn macros(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let (mut found, mut seen, mut next) = (vec![self.clone()], rustc_hash::FxHashSet::default(), 0);
        while let Some(unit) = found.get(next).cloned() {
            let inner = unit.members.iter().flat_map(|member| &member.instances).map(|instance| &instance.unit);
            found.extend(inner.filter(|unit| unit.block().is_some() && seen.insert(Arc::as_ptr(unit))).cloned());
            next += 1;
        }
        found
    }
}

impl Instance {
    /// For each node that its statements read through `prev`, the node that holds the old value.
    pub fn delayed_nodes(&self) -> FxHashMap<NodeId, NodeId> {
        let circuit = &self.unit.circuit;
        let gates = circuit.nodes.iter().filter(|each| each.node.op == Op::Gate);
        let gated: FxHashMap<_, _> = gates.map(|gate| (gate.id, circuit.operands(gate)[2])).collect();
        let delays = circuit.nodes.iter().filter_map(|each| {
            let Op::Prev { source, .. } = each.node.op else { return None };
            Some((gated.get(&source).unwrap_or(&source) + self.offset, each.id + self.offset))
        });
        delays.collect()
    }

    /// Its own nodes and those of all the boxes inside it.
    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        self.offset..self.offset + self.unit.circuit.size as NodeId
    }
}

impl Program {
    /// The box at a path such as `row[3].cell[4]`, with its offset in the whole graph. The top's path is empty.
    pub fn instance(&self, path: &str) -> Option<Instance> {
        let mut found = Instance { unit: self.top.clone(), offset: 0 };
        if path.is_empty() {
            return Some(found);
        }
        let expr = parse_expression(path).ok()?;
        let read = expr.as_read()?;
        let (mut name, mut steps) = (&read.root.name, read.steps.iter());
        loop {
            let member = found.unit.members.get(name)?;
            let element = member.dimensions.iter().try_fold(0, |element, bounds| {
                let Step::Index { index, .. } = steps.next()? else { return None };
                Some(element * bounds.count + bounds.position(self.scope().integer(index).ok()?)?)
            })?;
            let inner = member.instances.get(element)?;
            found = Instance { unit: inner.unit.clone(), offset: found.offset + inner.offset };
            match steps.next() {
                None => return Some(found),
                Some(Step::Field(field)) => name = &field.name,
                Some(_) => return None,
            }
        }
    }

    /// An expression as a statement of `instance` would read it, with these values for its indices.
    pub fn probe_inside(&self, instance: &Instance, indices: &[(Name, i64)], expr: &Expr) -> Option<Probe> {
        self.probe_in(self.scope_inside(instance, indices), expr, None).ok()
    }

    /// The same for a path. The target's own path starts inside the instance.
    pub fn target_inside(&self, instance: &Instance, indices: &[(Name, i64)], expr: &Expr) -> Option<Target> {
        self.target_in(self.scope_inside(instance, indices), "", expr).ok()
    }

    fn scope_inside<'a>(&'a self, instance: &'a Instance, indices: &'a [(Name, i64)]) -> Scope<'a> {
        Scope { indices, ..Scope::observing(&self.workspace, &instance.unit, instance.offset) }
    }
}
