//! Which of a signal's deciding inputs made it what it is, and which were only conditions.

use rustc_hash::FxHashSet;

use super::Since;
use super::frontier::{NodeAtScan, behind, frontier, has_own_line};
use super::passes::Leads;
use super::past::Past;
use crate::circuit::{Dataflow, NodeId, Op};
use crate::compile::Engine;
use crate::model::NodeValues;
use crate::value::{Name, Repr};

/// The registers inside one box that are followed in a row. No built-in block chains more.
const INNER_JUMPS: usize = 6;

#[derive(Default)]
pub struct Causes {
    /// What changed when the signal did.
    pub trigger: Option<NodeAtScan>,
    /// Those with as good a claim: they changed at the same time, or hold the signal low as well.
    pub rivals: Vec<NodeAtScan>,
    pub conditions: Vec<NodeAtScan>,
}

impl Causes {
    pub fn of(past: &mut Past, effect: &NodeAtScan) -> Self {
        let (mut causes, mut at) = (Self::default(), NodeAtScan { route: Vec::new(), ..effect.clone() });
        if let Some(traced) = past.loop_around(at.node, at.scan) {
            let mut reasons = Leads::default();
            let behind = traced.behind(&at, &mut reasons);
            let mut leads = Leads::through_loops(past, behind);
            leads.beside.append(&mut reasons.beside);
            return Self::in_loop(past, leads, Since::Scan(at.scan));
        }
        for _ in 0..INNER_JUMPS {
            let engine = past.at(at.scan);
            if at.scan < effect.scan && engine.overrides().contains_key(&at.node) {
                causes.trigger = Some(at);
                break;
            }
            let leads = Leads::through_loops(past, frontier(&engine, behind(&engine, &at)));
            if !leads.inside.is_empty() {
                let earlier = std::mem::replace(&mut causes, Self::in_loop(past, leads, Since::Scan(at.scan)));
                causes.conditions.extend(earlier.conditions);
                break;
            }
            let Leads { beside, outside: leads, .. } = leads;
            causes.conditions.extend(beside);
            let nodes: Vec<_> = leads.iter().map(|lead| lead.node).chain([at.node]).collect();
            let since = past.since(at.node, at.scan);
            past.catch_up(&nodes, at.scan, since);
            let Some(inner) = causes.sort_out(past, Some(at.node), since, leads) else { break };
            at = inner;
        }
        causes
            .conditions
            .extend(time_so_far(&past.at(effect.scan), effect.node).map(|node| NodeAtScan::new(node, effect.scan)));
        causes.without_repeats()
    }

    /// For an expression or a compound value, which has no node of its own.
    pub fn among(past: &mut Past, sources: Vec<NodeId>, scan: u64, since: Since) -> Self {
        let leads = frontier(&past.at(scan), sources.into_iter().map(|node| NodeAtScan::new(node, scan)));
        let leads = Leads::through_loops(past, leads);
        Self::in_loop(past, leads, since)
    }

    /// What a loop has worked out has no past of its own, so it comes first. An earlier pass comes last.
    fn in_loop(past: &mut Past, Leads { inside, mut beside, outside }: Leads, since: Since) -> Self {
        let mut causes = Self::default();
        if let Some(first) = outside.first() {
            past.catch_up(&outside.iter().map(|lead| lead.node).collect::<Vec<_>>(), first.scan, since);
            causes.sort_out(past, None, since, outside);
        }
        let is_fixed = |lead: &NodeAtScan| is_constant(&past.at(lead.scan), lead.node);
        let has_no_trigger = causes.trigger.as_ref().is_none_or(is_fixed);
        let mut inside = inside.into_iter();
        if let Some(trigger) =
            inside.next().or_else(|| (has_no_trigger && !beside.is_empty()).then(|| beside.remove(0)))
        {
            causes = Self { trigger: Some(trigger), rivals: inside.collect(), ..causes.into_conditions(past) };
        }
        causes.conditions.extend(beside);
        causes.without_repeats()
    }

    pub fn all(&self) -> impl Iterator<Item = &NodeAtScan> {
        self.trigger.iter().chain(&self.rivals).chain(&self.conditions)
    }

    /// These causes with another trigger, once it is known which one made the difference.
    pub fn led_by(self, past: &mut Past, trigger: NodeAtScan) -> Self {
        let until = self.all().find(|it| (it.node, it.scan) == (trigger.node, trigger.scan)).map(|it| it.until);
        let (rivals, mut conditions) = (self.rivals.clone(), Self { rivals: Vec::new(), ..self }.into_conditions(past));
        (conditions.trigger, conditions.rivals) =
            (Some(NodeAtScan { until: until.unwrap_or(trigger.until), ..trigger }), rivals);
        conditions.without_repeats()
    }

    /// These causes as conditions only, with no trigger. A register or the clock is no condition.
    pub fn into_conditions(self, past: &mut Past) -> Self {
        let leads = self.trigger.into_iter().filter(|lead| has_own_line(&past.at(lead.scan), lead.node));
        let conditions = leads.chain(self.rivals).chain(self.conditions).collect();
        Self { conditions, ..Self::default() }
    }

    /// Files each of `leads`, which are in one scan. Gives the earlier point to go on from, if the trigger lies in the
    /// same box's memory.
    fn sort_out(
        &mut self,
        past: &mut Past,
        effect: Option<NodeId>,
        since: Since,
        mut leads: Vec<NodeAtScan>,
    ) -> Option<NodeAtScan> {
        let engine = past.at(leads.first()?.scan);
        let flow = &engine.program().dataflow;
        let is_low = effect.is_some_and(|node| flow.node(node).repr == Repr::Bool && engine.sample(node).bits == 0);
        let held = leads.iter().position(|lead| effect.is_some_and(|effect| is_memory_of(&engine, lead.node, effect)));
        if let Some(memory) = held.map(|position| leads.remove(position)) {
            // A trigger that is low may still be waiting to be set. One that is high needs nothing more.
            let is_waiting = since.scan().is_none() && engine.sample(memory.node).bits == 0 && !leads.is_empty();
            if since.earliest() == memory.scan && !is_waiting {
                self.trigger = Some(memory);
                return None;
            } else if !is_waiting {
                let disables = |lead: &NodeAtScan| passes_gate(flow, lead) && !is_background(&engine, lead);
                self.add_conditions(past, &engine, leads.into_iter().filter(|lead| is_low || disables(lead)));
                return Some(memory.on_to(effect?, memory.bits).in_scan(since.earliest()));
            }
        }

        drop_background(&engine, &mut leads);
        // If nothing changed with the effect, registers have kept it. Its cause lies in the scan in which it arose.
        if let (Some(effect), Some(onset)) = (effect, since.scan())
            && leads.iter().all(|lead| past.known(lead.node, lead.scan) != since)
            && let Some(keeper) = leads.iter().find(|lead| flow.remembered(lead.node).is_some() && onset < lead.scan)
        {
            return Some(keeper.on_to(effect, keeper.bits).in_scan(onset));
        }
        leads.sort_by_cached_key(|lead| {
            let changed = past.known(lead.node, lead.scan);
            let distance = match flow.remembered(lead.node) {
                None => 0,
                Some(source) => 2 - u8::from(has_own_line(&engine, flow.driver(source))),
            };
            let is_in_step = since.scan().is_some() && changed == since;
            (is_constant(&engine, lead.node), !is_in_step, std::cmp::Reverse(changed.scan()), distance)
        });
        let mut leads = leads.into_iter();
        let trigger = leads.next()?;
        let changed = past.known(trigger.node, trigger.scan);
        let is_held_low = is_low && effect.is_some_and(|node| flow.node(flow.origin(node)).op == Op::And);
        let (rivals, conditions): (Vec<_>, Vec<_>) = leads.partition(|lead| {
            let is_as_recent = past.known(lead.node, lead.scan) == changed && (is_low || changed.scan().is_some());
            (is_held_low || is_as_recent) && flow.remembered(lead.node).is_none() && !is_constant(&engine, lead.node)
        });
        self.rivals.extend(rivals);
        self.add_conditions(past, &engine, conditions.into_iter());
        self.follow(past, &engine, trigger)
    }

    /// Through feedback it jumps straight to the scan in which the value arose.
    fn follow(&mut self, past: &mut Past, engine: &Engine, trigger: NodeAtScan) -> Option<NodeAtScan> {
        let (Op::Prev { source, .. }, true) =
            (engine.program().dataflow.node(trigger.node).op, trigger.scan > past.floor(trigger.scan))
        else {
            self.trigger = Some(trigger);
            return None;
        };
        let scan = past.since(trigger.node, trigger.scan).scan().unwrap_or(trigger.scan) - 1;
        let (then, mut earlier) = (past.at(scan), trigger.on_to(source, trigger.bits).in_scan(scan));
        let flow = &then.program().dataflow;
        if then.stored(trigger.node) != engine.sample(trigger.node) && !engine.sample(trigger.node).is_bad {
            // It was set from outside.
            self.trigger = Some(trigger.in_scan(scan + 1));
            return None;
        }
        while !has_own_line(&then, earlier.node) && flow.node(earlier.node).op == Op::Copy {
            earlier = earlier.on_to(flow.operand(earlier.node, 0), earlier.bits);
        }
        if !has_own_line(&then, earlier.node) {
            return Some(earlier);
        }
        let until = trigger.scan - u64::from(engine.sample(source) != engine.sample(trigger.node));
        self.trigger = Some(NodeAtScan { until, ..earlier });
        None
    }

    /// A feedback wire stands for its source in the scan before, and a box's own registers for nothing.
    fn add_conditions(&mut self, past: &Past, engine: &Engine, leads: impl Iterator<Item = NodeAtScan>) {
        let flow = &engine.program().dataflow;
        self.conditions.extend(leads.filter_map(|lead| match flow.node(lead.node).op {
            Op::Prev { source, .. } if lead.scan > past.floor(lead.scan) => {
                let named =
                    Some(flow.driver(source)).into_iter().chain([source]).find(|it| has_own_line(engine, *it))?;
                let mut earlier = lead.on_to(source, lead.bits).in_scan(lead.scan - 1);
                while earlier.node != named {
                    earlier = earlier.on_to(flow.operand(earlier.node, 0), earlier.bits);
                }
                Some(earlier)
            }
            _ => has_own_line(engine, lead.node).then_some(lead),
        }));
    }

    /// An edge or a timer looks at one signal in two scans, which is still one cause.
    fn without_repeats(mut self) -> Self {
        let mut seen: FxHashSet<_> = self.trigger.iter().map(|lead| lead.node).collect();
        self.rivals.retain(|lead| seen.insert(lead.node));
        self.conditions.retain(|lead| seen.insert(lead.node));
        self
    }
}

/// Whether `node` is the register in which `effect` keeps the value that it still has.
fn is_memory_of(engine: &Engine, node: NodeId, effect: NodeId) -> bool {
    let flow = &engine.program().dataflow;
    let (then, now) = (engine.sample(node), engine.sample(effect));
    matches!(flow.node(node).op, Op::Prev { source, .. } if flow.origin(source) == flow.origin(effect))
        && (then == now || (then.is_bad && now.is_bad))
}

/// The ET of a timer whose Q this is, while it is still timing.
fn time_so_far(engine: &Engine, node: NodeId) -> Option<NodeId> {
    let place = *engine.program().top.site(node).places.last().filter(|place| place.member.name.is("Q"))?;
    let pin = |name| place.unit.members.get(&Name::new(name))?.signal.as_ref()?.wire().shifted(place.base).node();
    let (elapsed, preset) = (pin("ET")?, pin("PT")?);
    (1..engine.sample(preset).bits).contains(&engine.sample(elapsed).bits).then_some(elapsed)
}

pub fn is_constant(engine: &Engine, node: NodeId) -> bool {
    let flow = &engine.program().dataflow;
    let source = if flow.node(node).op == Op::Copy { flow.operand(node, 0) } else { node };
    matches!(flow.node(source).op, Op::Constant(_)) && !engine.overrides().contains_key(&node)
}

/// The clock inside a timer and most constants are worth a line only where there is nothing else. A limit that
/// something is compared with always is.
fn drop_background(engine: &Engine, leads: &mut Vec<NodeAtScan>) {
    let flow = &engine.program().dataflow;
    let is_foreground = |lead: &NodeAtScan| match is_constant(engine, lead.node) {
        true => has_own_line(engine, lead.node) && is_compared(flow, lead),
        false => !is_background(engine, lead),
    };
    if leads.iter().any(is_foreground) {
        leads.retain(is_foreground);
    }
}

/// Whether it is the clock or an earlier reading of it, with no name.
fn is_background(engine: &Engine, lead: &NodeAtScan) -> bool {
    let program = engine.program();
    match program.dataflow.node(lead.node).op {
        Op::System(_) => !has_own_line(engine, lead.node),
        Op::Prev { .. } => program.state().is_moment(lead.node),
        _ => false,
    }
}

/// Whether it was reached through the EN of a box.
fn passes_gate(flow: &Dataflow, lead: &NodeAtScan) -> bool {
    let next = lead.route.iter().skip(1).chain([&lead.node]);
    lead.route.iter().zip(next).any(|(node, next)| flow.node(*node).op == Op::Gate && flow.operand(*node, 0) == *next)
}

fn is_compared(flow: &Dataflow, lead: &NodeAtScan) -> bool {
    let mut readers = lead.route.iter().rev().map(|node| flow.node(*node).op);
    matches!(readers.find(|op| *op != Op::Copy), Some(Op::Compare(..)))
}
