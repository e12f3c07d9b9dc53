//! A command lasts one scan, and a box with `every` sleeps through most. So a queue stands before each such box that a
//! command can reach. Only the expanded graph shows which those are, since a command may come through any pin.

mod queue;
mod sources;

use std::ops::Range;

use super::{Member, Role, Unit, check_size};
use crate::circuit::{Builder, Dataflow, NodeId, Op, Wire};
use crate::source::{CompileResult, Span};
use crate::value::Repr;
use queue::Line;
use sources::{Arrival, CommandSources};

struct SlowBox {
    nodes: Range<NodeId>,
    /// The tick of its own schedule, and the ticks of the slow boxes around it.
    ticks: Vec<Wire>,
    /// Its pins, and the commands inside it that are left to the operator.
    entries: Vec<NodeId>,
    span: Span,
}

/// Adds the queues, and says whether there were any to add. The graph must have no loop.
pub fn add(top: &Unit, flow: &mut Dataflow) -> CompileResult<bool> {
    if !top.has_slow_box {
        return Ok(false);
    }
    let mut search = SlowBoxSearch { flow, sources: CommandSources::new(flow), boxes: Vec::new() };
    search.unit(top, 0, None);
    let SlowBoxSearch { mut sources, boxes, .. } = search;
    let size = flow.len();
    for slow in &boxes {
        add_before(slow, &mut sources, flow);
        check_size(flow.len(), 0, slow.span)?;
    }
    Ok(flow.len() > size)
}

struct SlowBoxSearch<'a> {
    flow: &'a Dataflow,
    sources: CommandSources,
    /// Each comes before those inside it.
    boxes: Vec<SlowBox>,
}

impl SlowBoxSearch<'_> {
    /// `within` is the innermost slow box around the unit.
    fn unit(&mut self, unit: &Unit, base: NodeId, within: Option<usize>) {
        for member in unit.members.iter() {
            if member.is_command() {
                self.command(member, base, within);
            }
            for (element, instance) in member.instances.iter().enumerate() {
                let (start, mut within) = (base + instance.offset, within);
                if let Some(schedule) = &member.schedule {
                    let pins = instance.unit.pins(Role::Input).flat_map(|pin| pin.nodes(start));
                    let wired = pins.filter(|pin| self.flow.node(*pin).op == Op::Copy);
                    let mut ticks = within.map_or_else(Vec::new, |outer| self.boxes[outer].ticks.clone());
                    ticks.push(Wire::Node(Repr::Bool, base + schedule.tick));
                    within = Some(self.boxes.len());
                    self.boxes.push(SlowBox {
                        nodes: start..start + instance.unit.circuit.size as NodeId,
                        ticks,
                        entries: wired.chain(schedule.enables.get(element).map(|node| base + node)).collect(),
                        span: member.declaration.as_ref().map_or(Span::NOWHERE, |it| it.name_span),
                    });
                }
                if instance.unit.is_macro() {
                    self.unit(&instance.unit, start, within);
                }
            }
        }
    }

    fn command(&mut self, member: &Member, base: NodeId, within: Option<usize>) {
        let (Some(signal), nodes) = (&member.signal, member.nodes(base).collect::<Vec<_>>()) else { return };
        for leaves in nodes.chunks(signal.ty.innermost().leaf_count()) {
            let is_sent = matches!(self.flow.node(leaves[0]).op, Op::Input { .. });
            if is_sent || member.role != Role::Input {
                self.sources.add_command(leaves, is_sent);
            }
            if let Some(slow) = within.filter(|_| is_sent) {
                self.boxes[slow].entries.extend(leaves);
            }
        }
    }
}

fn add_before(slow: &SlowBox, sources: &mut CommandSources, flow: &mut Dataflow) {
    let mut b = Builder::starting_at(flow.len());
    let (mut entries, mut lines) = (Vec::new(), Vec::new());
    for entry in slow.entries.iter().copied() {
        let source = if flow.node(entry).op == Op::Copy { flow.operand(entry, 0) } else { entry };
        if let Some(arrival) = sources.arrival(&mut b, flow, source) {
            entries.push(entry);
            lines.push(Line { wire: Wire::Node(flow.node(source).repr, source), arrival });
        }
    }
    if lines.is_empty() {
        return flow.append(&b.finish());
    }
    let is_run = b.and(&slow.ticks);
    let delivered: Vec<_> = queue::build(&mut b, is_run, &lines);
    let delivered: Vec<_> = delivered.into_iter().map(|(wire, is_due)| (b.node_of(wire), is_due)).collect();
    let circuit = b.finish();
    flow.append(&circuit);
    flow.queues.insert(slow.nodes.start, circuit.registers.iter().map(|(id, _)| *id).collect());

    let mut operated = rustc_hash::FxHashMap::default();
    for ((entry, line), (node, is_due)) in entries.into_iter().zip(lines).zip(delivered) {
        sources.set_arrival(node, Arrival { is_now: is_due, ..line.arrival });
        if flow.node(entry).op == Op::Copy {
            flow.feed(entry, &[node], 0);
        } else {
            operated.insert(entry, node);
        }
    }
    // A command that is left to the operator has no pin to stand behind, so its readers move instead.
    for reader in slow.nodes.clone() {
        if flow.operands(reader).any(|operand| operated.contains_key(&operand)) {
            let moved: Vec<_> = flow.operands(reader).map(|old| operated.get(&old).copied().unwrap_or(old)).collect();
            flow.feed(reader, &moved, 0);
        }
    }
}
