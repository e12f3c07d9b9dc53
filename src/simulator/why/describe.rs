//! What one line of an explanation says about its signal.

use super::causes::is_constant;
use super::frontier::Lead;
use super::past::Past;
use super::{Kind, Step};
use crate::circuit::{NodeId, Op, System};
use crate::compile::{Access, Program, Wires};
use crate::engine::Engine;
use crate::simulator::{Action, History};
use crate::syntax::ast::Verb;
use crate::value::{Scalar, Value};

pub fn step(past: &mut Past, lead: Lead) -> Step {
    let engine = past.at(lead.scan);
    let (path, value) = name_and_value(&engine, &lead);
    let site = engine.program().top.site(lead.node);
    let block = site.places.last().map(|place| place.unit).filter(|unit| unit.block().is_none());
    Step {
        kind: kind(past.history, &engine, lead.node, &path),
        block: block.filter(|_| !is_constant(&engine, lead.node)).map(|unit| unit.name.clone()),
        is_bad: engine.sample(lead.node).is_bad,
        scan: lead.scan,
        until: lead.until,
        since: past.known(lead.node, lead.scan),
        nodes: lead.route.iter().copied().chain([lead.node]).collect(),
        causes: Vec::new(),
        folded: None,
        path,
        value,
    }
}

/// A register, a constant or the clock has no name, so it borrows that of what it holds or feeds.
fn name_and_value(engine: &Engine, lead: &Lead) -> (String, Value) {
    let (program, bits) = (engine.program(), engine.sample(lead.node).bits);
    let named = |node: NodeId| program.top.site(node).signal();
    if let Some((path, atom, _)) = named(lead.node) {
        let whole = (atom.ty.leaf_count() > 1).then(|| program.probe(&path).ok()).flatten();
        return (path, whole.map_or(Value { ty: atom.ty, leaves: vec![bits] }, |probe| probe.read(engine).value));
    }
    let node = program.dataflow.node(lead.node);
    let plain = || Value::scalar(Scalar::all().find(|ty| ty.repr() == node.repr).unwrap_or(Scalar::Lint), bits);
    match (node.op, program.dataflow.remembered(lead.node).and_then(named)) {
        (Op::System(System::Clock), _) => ("the time".into(), Value::scalar(Scalar::Time, bits)),
        (Op::System(System::Seed), _) => ("SEED".into(), Value::scalar(Scalar::Ulint, bits)),
        (_, Some((path, atom, _))) => (format!("prev {path}"), Value { ty: atom.ty, leaves: vec![bits] }),
        (Op::Prev { .. }, _) => (format!("the memory of {}", program.top.site(lead.node).box_path()), plain()),
        _ => ("a value".into(), plain()),
    }
}

fn kind(history: &History, engine: &Engine, node: NodeId, path: &str) -> Kind {
    let (program, scan) = (engine.program(), engine.scans() - 1);
    let imposed = engine.overrides().get(&node).copied().unwrap_or_default();
    let last = |verb| last_action(history, scan, verb, node, path);
    match program.dataflow.node(node).op {
        _ if imposed.is_bad => Kind::Mark(last(Verb::MarkBad)),
        _ if imposed.forced.is_some() => Kind::Force(last(Verb::Force)),
        _ if is_constant(engine, node) => Kind::Constant,
        Op::System(System::Seed) => Kind::Constant,
        Op::System(System::Clock) => Kind::Clock,
        Op::Prev { .. } if scan == 0 => Kind::StartValue,
        Op::Prev { .. } => Kind::Carried,
        Op::Input { .. } if is_presence(program, node, path) => match engine.sample(node).bits {
            0 => Kind::NotSent,
            _ => Kind::Sent(scan),
        },
        Op::Input { .. } => {
            let never = if history.has_all_events() { Kind::StartValue } else { Kind::Carried };
            last(Verb::Set).map(Kind::Set).or_else(|| last(Verb::Send).map(Kind::Sent)).unwrap_or(never)
        }
        _ => Kind::Wire,
    }
}

/// Whether an input says that a command is there, as opposed to being a value.
fn is_presence(program: &Program, node: NodeId, path: &str) -> bool {
    let command = program.target(path.strip_suffix(".present").unwrap_or(path));
    command.is_ok_and(|command| command.access == Access::Command && command.nodes[0] == node)
}

fn last_action(history: &History, scan: u64, verb: Verb, node: NodeId, path: &str) -> Option<u64> {
    let edit = history.last_edit(scan);
    let reaches = |(at, action): &(u64, &Action)| match *at >= edit {
        true => action.target().nodes.contains(&node),
        false => {
            path.strip_prefix(&action.target().path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
        }
    };
    history.actions_in(0..scan + 1).rev().filter(|(_, action)| action.verb() == verb).find(reaches).map(|(at, _)| at)
}
