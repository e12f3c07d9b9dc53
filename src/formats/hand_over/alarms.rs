//! The alarms, each with the condition that raises it.

use super::html::Page;
use crate::circuit::Op;
use crate::compile::{Engine, Program};
use crate::model::Probe;
use crate::model::network::{Network, NodeKind, Term};
use crate::simulator::Alarm;
use crate::source::SignalPath;
use crate::value::{Name, PathStep, Type};

/// A condition is explained by so many of the signals behind it.
const MOST_DEFINITIONS: usize = 10;

pub fn list(page: &mut Page, engine: &Engine) {
    let program = engine.program();
    let row = |alarm: Alarm| {
        let event = alarm.read(engine);
        let delay = program
            .probe_at(&alarm.path.child(&Name::new("delay")))
            .map(|delay| delay.read(engine).value)
            .filter(|it| it.is_true());
        let (condition, delay) =
            (condition(engine, &alarm.path).unwrap_or_default(), delay.map(|it| it.to_string()).unwrap_or_default());
        [alarm.path.to_string(), event.tag, event.message, event.priority.name().to_owned(), condition, delay]
    };
    let rows: Vec<_> = Alarm::all_in(program).into_iter().map(row).collect();
    page.chapter("Alarms");
    page.table(["Alarm", "Tag", "Message", "Priority", "Condition and limits", "Delay"], &rows, "There are none.");
}

/// As its author wrote it, with what the names in it stand for, as far as that shows a limit.
fn condition(engine: &Engine, alarm: &SignalPath) -> Option<String> {
    let (program, steps) = (engine.program(), alarm.steps());
    let last = steps.iter().rposition(|step| matches!(step, PathStep::Name(_)))?;
    let (outer, name) = (SignalPath::TOP.with(steps[..last].iter().cloned()), alarm.names().last()?);
    let unit = program.instance(&outer)?.unit;
    let own = program
        .workspace
        .definition_of(&unit)
        .filter(|_| unit.network().is_none())
        .map(|it| program.workspace.network_of(&it));
    let network: &Network = own.as_ref().or(unit.network().map(|it| &**it))?;
    let NodeKind::Box(call) = &network.nodes.iter().find(|node| node.name == *name)?.kind else { return None };
    let term = call.inputs.iter().find(|input| input.pin.is("condition"))?.term.as_ref()?;

    let (mut lines, mut due, mut next) = (vec![network.show(term)], nodes_in(term), 0);
    while let Some(node) = due.get(next).map(|node| &network.nodes[*node]).filter(|_| lines.len() <= MOST_DEFINITIONS) {
        let probe = program.probe_at(&outer.child(&node.name));
        let is_fixed = |probe: &&_| is_constant(program, probe);
        let meaning = match (&node.kind, probe.as_ref().filter(is_fixed).map(|probe| probe.read(engine).value)) {
            (NodeKind::Constant(value), _) => Some(value.to_string()),
            (_, Some(value)) => Some(value.to_string()),
            (kind, None) if probe.is_none_or(|it| it.ty().innermost() == &Type::BOOL) && !kind.terms().is_empty() => {
                due.extend(
                    kind.terms().into_iter().flat_map(nodes_in).filter(|it| !due.contains(it)).collect::<Vec<_>>(),
                );
                let terms = kind.terms().into_iter().map(|term| network.show(term)).collect::<Vec<_>>().join(", ");
                Some(if let NodeKind::Box(call) = kind { format!("{}({terms})", call.block.name()) } else { terms })
            }
            _ => None,
        };
        lines.extend(meaning.map(|meaning| format!("{} = {meaning}", node.name)));
        next += 1;
    }
    Some(lines.join("\n"))
}

fn nodes_in(term: &Term) -> Vec<usize> {
    let mut nodes: Vec<_> = term.reads().into_iter().map(|read| read.node).collect();
    nodes.dedup();
    nodes
}

/// A setting that the operator can change counts too, at the value that it starts with.
fn is_constant(program: &Program, probe: &Probe) -> bool {
    let op = |node| program.dataflow.node(program.dataflow.driver(node)).op;
    let is_setting = probe.ty().as_scalar().is_some_and(|ty| ty.is_number() || ty.temporal().is_some());
    probe
        .sources()
        .all(|node| matches!(op(node), Op::Constant(_)) || is_setting && matches!(op(node), Op::Input { initial: 1.. }))
}
