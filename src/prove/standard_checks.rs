//! What anyone would want to know of a diagram, with no claim given.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::portfolio::solve;
use super::problem::{Problem, Subject};
use super::verdict::{Standing, Verdict};
use crate::circuit::{Builder, Comparison, Dataflow, NodeId, Op, Signal, Wire};
use crate::compile::{Engine, Program};
use crate::model::script::Condition;
use crate::model::{Probe, Role, Site, Unit};
use crate::simulator::{FaultLog, Scenario};
use crate::source::{DiagnosticResult, FileId, SignalPath, Span};
use crate::value::{Name, Repr, Type};

/// Past so many operations on its way, a value is taken to be used.
const LONGEST_WAY: usize = 200;

#[derive(Clone)]
struct Check {
    /// What should be so.
    statement: String,
    goal: Probe,
    /// Whether it is good that a run meets the goal.
    is_wanted: bool,
    leaves: bool,
}

/// A verdict on each division, index, BOOL output and step of a chart.
pub fn check_all(subject: &Subject, assumptions: &[Condition], budget: &Budget) -> DiagnosticResult<Vec<Verdict>> {
    let program = &subject.program;
    // The elements of large outputs come last, or they would leave no time for the rest.
    let (whole, elements) = outputs(program);
    let checks: Vec<_> = [faults(program), whole, steps(program), elements].into_iter().flatten().collect();
    let assumed = assumptions.first().map_or(Span::NOWHERE, |it| it.span);
    let (mut verdicts, mut is_reached) = (Vec::<Verdict>::new(), vec![false; checks.len()]);
    for (position, Check { statement, goal, is_wanted, leaves }) in checks.iter().cloned().enumerate() {
        // The check before is whether the same step can be reached.
        if leaves && verdicts.last().is_some_and(|last| last.standing == Standing::Fails) {
            continue;
        } else if is_reached[position] {
            verdicts.push(Verdict { standing: Standing::Reached, statement, remark: None, witness: None });
            continue;
        }
        let assumptions = assumptions.iter().map(|it| it.probe.clone()).collect();
        let problem = Problem { after: leaves.then(|| goal.clone()), goal, wanted: !leaves, assumptions };
        // Most are quick, so each may take more than its share.
        let answer = solve(subject, &problem, &budget.share((checks.len() - position).min(4)));
        let mut verdict = Verdict::new(answer, is_wanted, statement, assumed)?;
        if let Some(end) = verdict.witness.as_ref().and_then(|witness| engine_after(&witness.scenario)) {
            if !is_wanted {
                verdict.remark = FaultLog::default().extend(&end).first().map(|it| it.diagnostic.message.clone());
            }
            // A run that turns one output on often turns many on.
            for (check, is_reached) in checks.iter().zip(&mut is_reached).skip(position) {
                *is_reached |= check.is_wanted && !check.leaves && check.goal.is_true(&end);
            }
        }
        verdicts.push(verdict);
    }
    Ok(verdicts)
}

fn engine_after(scenario: &Scenario) -> Option<Engine> {
    let mut player = scenario.player();
    (0..scenario.scans()).try_for_each(|_| player.scan()).ok()?;
    Some(player.engine)
}

/// Those of the BOOL outputs, and those of the BOOL parts of other outputs.
fn outputs(program: &Program) -> (Vec<Check>, Vec<Check>) {
    let (mut whole, mut elements) = (Vec::new(), Vec::new());
    for (member, signal) in program.top.pins(Role::Output).filter_map(|member| Some((member, member.signal.as_ref()?)))
    {
        for atom in signal.ty.atoms().iter().filter(|atom| atom.ty == Type::BOOL) {
            let statement =
                format!("`{}` can turn on", SignalPath::from(member.name.clone()).with(atom.steps.iter().cloned()));
            let checks = if atom.steps.is_empty() { &mut whole } else { &mut elements };
            checks.push(Check { statement, goal: Probe::of_signal(signal.part(atom)), is_wanted: true, leaves: false });
        }
    }
    (whole, elements)
}

fn steps(program: &Program) -> Vec<Check> {
    let mut checks = Vec::new();
    let is_first = |unit: &Unit, member: &_| unit.members.first().is_some_and(|first| std::ptr::eq(first, member));
    for (instance, _) in program.top.find_members(|unit, member| unit.network().is_some() && is_first(unit, member)) {
        let Some(inside) = program.instance(&instance) else { continue };
        for step in inside
            .unit
            .network()
            .and_then(|network| network.drawing.chart.as_ref())
            .iter()
            .flat_map(|chart| &chart.steps)
        {
            let path = instance.child(&step.name);
            let Ok(goal) = program.condition(&path.child(&Name::new("X")).to_string()) else { continue };
            for (verb, leaves) in [("reached", false), ("left", true)] {
                let statement = format!("the step `{path}` can be {verb}");
                checks.push(Check { statement, goal: goal.clone(), is_wanted: true, leaves });
            }
        }
    }
    checks
}

/// Divisions and indices in the user's own logic. Those whose result is thrown away do no harm.
fn faults(program: &Program) -> Vec<Check> {
    let (flow, uses) = (&program.dataflow, Uses::of(program));
    // One index into a table is many nodes. All that would be told in the same words make one check.
    let mut groups = BTreeMap::<String, Vec<NodeId>>::new();
    for (id, node) in flow.nodes().filter(|(id, _)| flow.scope(*id).is_none()) {
        let is_reported = flow.checks.contains(&id);
        if !is_reported && !matches!(node.op, Op::Div | Op::Mod | Op::Pick) {
            continue;
        }
        let Some((place, is_iec)) = place_of(program, &program.top.site(id)) else { continue };
        let statement = match node.op {
            Op::Loop { .. } => "the loop ends, and keeps its indices in range",
            Op::Pick if is_iec && !is_reported => continue,
            Op::Div | Op::Mod if !is_reported => "the divisor is never 0",
            _ => "the index stays in its range",
        };
        groups.entry(format!("{statement} {place}")).or_default().push(id);
    }
    let check = |(statement, nodes): (String, Vec<NodeId>)| {
        let (mut builder, mut known) = (Builder::starting_at(flow.len()), FxHashMap::default());
        let faults: Vec<_> = nodes.into_iter().map(|id| fault(&uses, id, &mut builder, &mut known)).collect();
        let goal = Some(builder.or(&faults)).filter(|goal| *goal != Wire::FALSE)?;
        let goal = Probe::new(Signal::new(Type::BOOL, [goal]), builder.finish());
        Some(Check { statement, goal, is_wanted: false, leaves: false })
    };
    groups.into_iter().filter_map(check).collect()
}

/// What is TRUE in the scans in which a node goes wrong and that matters.
fn fault(uses: &Uses, id: NodeId, builder: &mut Builder, known: &mut FxHashMap<NodeId, Wire>) -> Wire {
    let flow = uses.flow;
    let operand = |position| wire(flow, flow.operand(id, position));
    let mut against_zero = |value: Wire, comparison| builder.compare(value, comparison, value.zero());
    let is_reported = flow.checks.contains(&id);
    let is_wrong = match flow.node(id).op {
        Op::Loop { .. } => against_zero(wire(flow, id), Comparison::Unequal),
        _ if is_reported => wire(flow, id),
        Op::Pick => {
            let is_inside = builder.is_below(operand(0), flow.operands(id).len() - 1);
            builder.not(is_inside)
        }
        _ => against_zero(operand(1), Comparison::Equal),
    };
    let is_used = if is_reported { Wire::TRUE } else { uses.condition(id, builder, known, 0) };
    builder.and(&[is_wrong, is_used])
}

fn wire(flow: &Dataflow, id: NodeId) -> Wire {
    let (id, node) = (flow.driver(id), flow.node(flow.driver(id)));
    if let Op::Constant(bits) = node.op { Wire::Constant(node.repr, bits) } else { Wire::Node(node.repr, id) }
}

/// In words, and whether it is in an IEC body. None inside a library's block.
fn place_of(program: &Program, site: &Site) -> Option<(String, bool)> {
    let place = site.places.iter().rfind(|place| place.unit.is_macro())?;
    let span = place.member.declaration.as_ref()?.span;
    let source = program
        .workspace
        .sources
        .get(span.file)
        .filter(|_| !program.workspace.is_built_in(span.file) || span.file == FileId::MAIN)?;
    Some((
        format!("in `{}` ({}:{})", site.box_path(), source.name, source.line_of(span.start)),
        place.unit.network().is_some(),
    ))
}

/// Who reads each node.
struct Uses<'a> {
    flow: &'a Dataflow,
    readers: FxHashMap<NodeId, Vec<NodeId>>,
    /// What is stored, or is seen from outside.
    kept: FxHashSet<NodeId>,
}

impl<'a> Uses<'a> {
    fn of(program: &'a Program) -> Self {
        let flow = &program.dataflow;
        let mut kept: FxHashSet<_> = program.top.pins(Role::Output).flat_map(|member| member.nodes(0)).collect();
        let located = program.top.find_members(|_, member| member.address().is_some());
        let located = located.iter().filter_map(|(instance, member)| program.target_at(&instance.child(&member.name)));
        kept.extend(located.flat_map(|target| target.nodes));
        kept.extend(program.devices.iter().flat_map(|it| &it.outputs).flat_map(|output| output.values.sources()));
        kept.extend(program.state().retained.iter().flat_map(|variable| &variable.nodes));
        let mut readers = FxHashMap::<_, Vec<_>>::default();
        for (id, node) in flow.nodes() {
            flow.operands(id).for_each(|operand| readers.entry(operand).or_default().push(id));
            match node.op {
                Op::Prev { source, .. } => _ = kept.insert(source),
                Op::Loop { .. } => kept.extend(flow.operands(id)),
                _ => {}
            }
        }
        // A wire of the diagram that no logic reads is there to be looked at.
        let wires = program.top.members.iter().filter(|member| member.signal.is_some()).flat_map(|it| it.nodes(0));
        kept.extend(wires.filter(|node| !readers.contains_key(node)));
        Self { flow, readers, kept }
    }

    /// What is TRUE in the scans in which a node's value counts for something that is kept.
    fn condition(&self, id: NodeId, builder: &mut Builder, known: &mut FxHashMap<NodeId, Wire>, depth: usize) -> Wire {
        if self.kept.contains(&id) || depth > LONGEST_WAY {
            return Wire::TRUE;
        } else if let Some(wire) = known.get(&id) {
            return *wire;
        }
        let mut ways = Vec::new();
        for reader in self.readers.get(&id).into_iter().flatten() {
            let way = [self.passes(id, *reader, builder), self.condition(*reader, builder, known, depth + 1)];
            ways.push(builder.and(&way));
        }
        *known.entry(id).or_insert(builder.or(&ways))
    }

    fn passes(&self, id: NodeId, reader: NodeId, builder: &mut Builder) -> Wire {
        let (flow, node) = (self.flow, self.flow.node(reader));
        let others: Vec<_> = flow.operands(reader).filter(|it| *it != id).map(|it| wire(flow, it)).collect();
        match node.op {
            Op::IsBad(_) => Wire::FALSE,
            // Only a good operand decides. Otherwise two faults would hide each other.
            Op::And | Op::Or if node.repr == Repr::Bool => {
                let leaves_open = |other: &Wire| {
                    let ways = [if node.op == Op::And { *other } else { builder.not(*other) }, builder.is_bad(*other)];
                    builder.or(&ways)
                };
                let conditions: Vec<_> = others.iter().map(leaves_open).collect();
                builder.and(&conditions)
            }
            Op::Select | Op::Gate | Op::Pick if flow.operand(reader, 0) != id => {
                let selector = wire(flow, flow.operand(reader, 0));
                let positions = (0..).zip(flow.operands(reader).skip(1)).filter(|(_, item)| *item == id);
                let is_at = |(position, _)| {
                    builder.compare(selector, Comparison::Equal, Wire::integer(selector.repr(), position))
                };
                let choices: Vec<_> = positions.map(is_at).collect();
                builder.or(&choices)
            }
            _ => Wire::TRUE,
        }
    }
}
