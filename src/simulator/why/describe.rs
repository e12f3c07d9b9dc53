//! What one line of an explanation says about its signal.

use super::causes::is_constant;
use super::frontier::NodeAtScan;
use super::library::boxes_around;
use super::past::Past;
use super::{Kind, Since, Step};
use crate::circuit::{NodeId, Op, System};
use crate::compile::{Engine, Program};
use crate::model::network::{Element, Symbol};
use crate::model::{ActionKind, NodeValues, Probe, Reading, Site};
use crate::simulator::Action;
use crate::value::{Scalar, Value};

pub fn step(past: &mut Past, lead: NodeAtScan) -> Step {
    let engine = past.at(lead.scan);
    let site = engine.program().top.site(lead.node);
    let signal = site.signal().map(|(path, ..)| path);
    let traced = past.loop_around(lead.node, lead.scan).zip(lead.pass);
    let in_pass = traced.as_ref().map(|(traced, pass)| traced.values(*pass));
    let values: &dyn NodeValues = in_pass.as_ref().map_or(&*engine, |values| values);
    let (path, value) = name_and_value(engine.program(), values, &lead);
    let block = site.places.last().map(|place| place.unit).filter(|unit| !unit.is_macro());
    let line = line_of_statement(engine.program(), &site);
    let (rung, is_drawn) = place_in_drawing(&site).map_or((None, false), |rung| (rung, true));
    // The author of a text, a rung or a chart drew no SEL and no conversion, but did declare each timer.
    let block = block.filter(|unit| (line.is_none() && !is_drawn) || unit.has_memory());
    Step {
        kind: kind(past, &engine, lead.node),
        block: block.filter(|_| !is_constant(&engine, lead.node)).map(|unit| unit.name.clone()),
        line,
        rung,
        is_bad: values.sample(lead.node).is_bad,
        pass: traced.as_ref().map(|(traced, pass)| traced.numbers(*pass)).unwrap_or_default(),
        scan: lead.scan,
        until: lead.until,
        since: if traced.is_some() { Since::Scan(lead.scan) } else { past.known(lead.node, lead.scan) },
        nodes: lead.route.iter().copied().chain([lead.node]).collect(),
        boxes: boxes_around(engine.program(), &lead),
        signal,
        value: Some(value),
        ..Step::bare(&path, Kind::Wire, lead.scan)
    }
}

fn line_of_statement(program: &Program, site: &Site) -> Option<usize> {
    let place = site.places.iter().rfind(|place| place.unit.is_macro())?;
    let span = place.member.declaration.as_ref()?.span;
    place.unit.network()?.listing.as_ref()?.statements.binary_search_by_key(&span, |statement| statement.span).ok()?;
    Some(program.workspace.sources.get(span.file)?.line_of(span.start))
}

/// None for what is neither a coil nor a part of a chart, unless it is an instance. The latter has no rung.
fn place_in_drawing(site: &Site) -> Option<Option<String>> {
    let place = site.places.iter().rfind(|place| place.unit.is_macro())?;
    let (drawing, span) = (&place.unit.network()?.drawing, place.member.declaration.as_ref()?.span);
    match drawing.element_at(span) {
        Some((_, Element { symbol: Symbol::Box(call), .. })) if call.instance.is_none() => None,
        Some((rung, _)) => Some(Some(rung.place())),
        None => drawing.chart.is_some().then_some(None),
    }
}

impl Step {
    /// What computes it, as in `TON, line 12`.
    pub fn origin(&self) -> Option<String> {
        let parts = self
            .block
            .iter()
            .map(ToString::to_string)
            .chain(self.line.map(|line| format!("line {line}")))
            .chain(self.rung.clone());
        parts.reduce(|block, line| format!("{block}, {line}"))
    }

    pub(super) fn of_expression(text: &str, probe: &Probe, engine: &Engine, since: Since) -> Self {
        let (Reading { value, is_bad }, nodes) = (probe.read(engine), probe.sources().collect::<Vec<_>>());
        let kind = if nodes.is_empty() { Kind::Constant } else { Kind::Wire };
        Self { value: Some(value), is_bad, since, nodes, ..Self::bare(text.trim(), kind, engine.scans() - 1) }
    }

    pub(super) fn of_edit(scan: u64) -> Self {
        Self::bare("the diagram", Kind::Edit(scan), scan)
    }

    fn bare(path: &str, kind: Kind, scan: u64) -> Self {
        Self {
            path: path.to_owned(),
            signal: None,
            block: None,
            line: None,
            rung: None,
            pass: Vec::new(),
            value: None,
            is_bad: false,
            scan,
            until: scan,
            since: Since::Scan(scan),
            kind,
            nodes: Vec::new(),
            causes: Vec::new(),
            skipped: 0,
            closed_box: None,
            hidden: 0,
            open_box: None,
            boxes: Vec::new(),
            folded: None,
        }
    }
}

/// A register, a constant or the clock has no name, so it borrows that of what it holds or feeds.
fn name_and_value(program: &Program, values: &dyn NodeValues, lead: &NodeAtScan) -> (String, Value) {
    let bits = values.sample(lead.node).bits;
    let named = |node: NodeId| program.top.site(node).signal();
    if let Some((path, atom, _)) = named(lead.node) {
        let whole = (atom.ty.leaf_count() > 1).then(|| program.probe_at(&path)).flatten();
        return (
            path.to_string(),
            whole.map_or(Value { ty: atom.ty, leaves: vec![bits] }, |probe| probe.read(values).value),
        );
    }
    let node = program.dataflow.node(lead.node);
    let plain = || Value::scalar(Scalar::plain(node.repr), bits);
    match (node.op, program.dataflow.remembered(lead.node).and_then(named)) {
        (Op::System(System::Clock), _) => ("the time".into(), Value::scalar(Scalar::Time, bits)),
        (Op::System(System::Seed), _) => ("SEED".into(), Value::scalar(Scalar::Ulint, bits)),
        (_, Some((path, atom, _))) => (format!("prev {path}"), Value { ty: atom.ty, leaves: vec![bits] }),
        (Op::Prev { .. }, _) => (format!("the memory of {}", program.top.site(lead.node).box_path()), plain()),
        _ => ("a value".into(), plain()),
    }
}

fn kind(past: &mut Past, engine: &Engine, node: NodeId) -> Kind {
    let (program, scan) = (engine.program(), engine.scans() - 1);
    let imposed = engine.overrides().get(&node).copied().unwrap_or_default();
    let mut last = |verbs: &[ActionKind], node| last_action(past, scan, verbs, node);
    match program.dataflow.node(node).op {
        _ if imposed.forced.is_some() => last(&[ActionKind::Force], node).ok().unwrap_or(Kind::Force(None)),
        _ if imposed.is_bad => last(&[ActionKind::MarkBad], node).ok().unwrap_or(Kind::Mark(None)),
        _ if is_constant(engine, node) => Kind::Constant,
        Op::System(System::Seed) => Kind::Constant,
        Op::System(System::Clock) => Kind::Clock,
        Op::Prev { .. } => match program.dataflow.remembered(node).map(|wire| last(&[ActionKind::Set], wire)) {
            Some(Ok(set)) if is_writable(program, node) => set,
            _ if scan == 0 => Kind::StartValue,
            _ if scan > past.history.oldest() && past.history.events().edit_in(scan).is_some() => Kind::NewInEdit(scan),
            _ => Kind::Carried,
        },
        Op::Input { .. } if is_presence(program, node) => match engine.sample(node).bits {
            0 => Kind::NotSent,
            _ => Kind::Sent(scan),
        },
        Op::Input { .. } => last(&[ActionKind::Set, ActionKind::Send], node).unwrap_or_else(|unset| unset),
        _ => Kind::Wire,
    }
}

/// Whether a register holds a wire that can be set, and not an input.
fn is_writable(program: &Program, register: NodeId) -> bool {
    program.dataflow.remembered(register).is_some_and(|wire| !program.dataflow.node(wire).op.is_state())
}

/// Whether an input says that a command is there, as opposed to being a value.
fn is_presence(program: &Program, input: NodeId) -> bool {
    let site = program.top.site(input);
    let Some(place) = site.places.last().filter(|place| place.member.is_command()) else { return false };
    let leaves = place.member.signal.as_ref().map_or(1, |signal| signal.ty.innermost().leaf_count());
    place.member.nodes(place.base).step_by(leaves).any(|node| node == input)
}

/// The last such action on a signal, followed back through edits. With none, the error says where it began instead.
fn last_action(past: &mut Past, mut scan: u64, verbs: &[ActionKind], mut node: NodeId) -> Result<Kind, Kind> {
    let history = past.history;
    loop {
        let edit = history.last_edit(scan);
        let reaches = |(_, it): &(u64, Action)| verbs.contains(&it.verb()) && it.target().nodes.contains(&node);
        if let Some((at, action)) = history.events().actions_in(edit..=scan).rev().find(reaches) {
            return Ok(Kind::of_action(action.verb(), at));
        }
        if edit <= history.oldest() {
            return Err(if edit == 0 && history.has_all_events() { Kind::StartValue } else { Kind::Carried });
        }
        let is_state = |scan, node| history.program_at(scan).dataflow.node(node).op.is_state();
        let earlier = past.before_edit(node, edit).filter(|it| !is_state(edit, node) || is_state(edit - 1, *it));
        (node, scan) = (earlier.ok_or(Kind::NewInEdit(edit))?, edit - 1);
    }
}
