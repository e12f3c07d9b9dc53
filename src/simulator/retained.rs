//! The values of the signals that a diagram declares with `retain`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Action;
use crate::circuit::{NodeId, Op, Sample};
use crate::compile::{Dataflow, Program, Unit, Wires};
use crate::engine::Engine;
use crate::syntax::ast::Verb;
use crate::value::{Bounds, Name, NameMap, Type, Value};

/// By path. Each scalar or string has an entry of its own, so an array that grows keeps what it had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retained(BTreeMap<String, Entry>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    ty: String,
    /// A literal of the diagram language.
    value: String,
}

/// A retained scalar or string of a program.
struct Declared {
    path: String,
    ty: Type,
    nodes: Vec<NodeId>,
}

impl Retained {
    /// The values after the engine's last scan. An input counts as it was set, whatever it is forced to.
    pub fn of(engine: &Engine) -> Self {
        let flow = &engine.program().dataflow;
        let leaf = |node: &NodeId| match flow.node(*node).op {
            Op::Input { .. } => engine.stored(*node).bits,
            _ => engine.sample(*node).bits,
        };
        let entry = |Declared { path, ty, nodes }| {
            let value = Value { ty, leaves: nodes.iter().map(leaf).collect() };
            (path, Entry { ty: value.ty.to_string(), value: value.to_string() })
        };
        Self(declared(engine.program()).into_iter().map(entry).collect())
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the newer values, and keeps those that `newer` does not know.
    pub fn update(&mut self, newer: Self) {
        let replaced: NameMap<()> = newer.0.keys().map(|path| (Name::new(path), ())).collect();
        self.0.retain(|path, _| !replaced.contains_key(&Name::new(path)));
        self.0.extend(newer.0);
    }

    /// An engine that is ready for scan 0, as if each retained signal had had its value in the scan before.
    pub fn start(&self, program: Arc<Program>, seed: u64) -> Engine {
        let mut engine = Engine::new(program.clone(), seed);
        let (flow, mut kept) = (&program.dataflow, FxHashMap::default());
        for (Declared { nodes, .. }, value) in self.fitting(&program) {
            kept.extend(nodes.iter().map(|node| origin(flow, *node)).zip(value.leaves));
        }
        // A constant is shared with wires that are not retained.
        kept.retain(|node, _| !matches!(flow.node(*node).op, Op::Constant(_)));
        for (id, node) in flow.nodes().filter(|(_, node)| !kept.is_empty() && node.op.is_state()) {
            let remembered = if let Op::Prev { source, .. } = node.op { kept.get(&origin(flow, source)) } else { None };
            if let Some(bits) = remembered.or(kept.get(&id)) {
                engine.store(id, Sample::good(*bits));
            }
        }
        engine
    }

    /// The values of the retained inputs, as the actions that would set them.
    pub fn as_settings(&self, program: &Program) -> Vec<Action> {
        let set =
            |(Declared { path, .. }, value)| Action::new(Verb::Set, program.target(&path).ok()?, Some(value)).ok();
        self.fitting(program).into_iter().filter_map(set).collect()
    }

    /// A value fits if it can be read as the signal's present type, so that widening a counter does not lose it.
    fn fitting(&self, program: &Program) -> Vec<(Declared, Value)> {
        let entries: NameMap<_> = self.0.iter().map(|(path, entry)| (Name::new(path), entry)).collect();
        let with_value = |declared: Declared| {
            let value = program.value(&entries.get(&Name::new(&declared.path))?.value, &declared.ty).ok()?;
            Some((declared, value))
        };
        declared(program).into_iter().filter_map(with_value).collect()
    }
}

/// The node that computes a value, past pins, named wires and the gates of EN.
pub(super) fn origin(flow: &Dataflow, node: NodeId) -> NodeId {
    let mut node = flow.driver(node);
    while flow.node(node).op == Op::Gate {
        node = flow.driver(flow.operand(node, 2));
    }
    node
}

fn declared(program: &Program) -> Vec<Declared> {
    let mut found = Vec::new();
    collect(&program.top, 0, "", &mut found);
    found
}

fn collect(unit: &Unit, base: NodeId, prefix: &str, found: &mut Vec<Declared>) {
    for member in unit.members.iter() {
        if let Some(signal) =
            member.signal.as_ref().filter(|_| member.statement.as_ref().is_some_and(|s| s.is_retained))
        {
            found.extend(signal.ty.atoms().into_iter().map(|atom| Declared {
                path: format!("{prefix}{}{}", member.name, atom.suffix),
                nodes: signal.wires[atom.leaves()].iter().filter_map(|wire| wire.shifted(base).node()).collect(),
                ty: atom.ty,
            }));
        }
        for (element, instance) in member.instances.iter().enumerate().filter(|(_, each)| each.unit.block().is_some()) {
            let prefix = format!("{prefix}{}{}.", member.name, Bounds::suffix(&member.dimensions, element));
            collect(&instance.unit, base + instance.offset, &prefix, found);
        }
    }
}
