//! The run as it would have gone without one action, or without an edit and those after it.

use crate::circuit::{NodeId, Sample};
use crate::compile::{Engine, Program};
use crate::model::{NodeValues, Probe, Reading, Target};
use crate::simulator::{Action, Event, History, carry_over, earlier_nodes};
use crate::value::Repr;

/// What a scan costs beyond its own operations.
pub const WORK_FOR_A_SCAN: usize = 200;

pub struct Alternative {
    /// The event that is left out, and its scan.
    pub event: Event,
    pub at: u64,
    pub history: History,
    /// With edits left out: from the first scan of each, the node here for each node of the real run.
    counterparts: Vec<(u64, Vec<Option<NodeId>>)>,
}

impl Alternative {
    /// It runs up to and including the scan `last`.
    pub fn new(real: &History, at: u64, event: &Event, last: u64) -> Self {
        let (history, mut engine) = real.before(at);
        let mut run = Self { event: event.clone(), at, history, counterparts: Vec::new() };
        for scan in at..=last {
            match (real.events().edit_in(scan), event) {
                (Some(edit), Event::Edit(_)) => {
                    let mut nodes = earlier_nodes(real.program_at(scan - 1), real.program_at(scan), &edit.renames);
                    nodes.iter_mut().for_each(|node| *node = node.and_then(|node| run.counterpart(node, scan - 1)));
                    run.counterparts.push((scan, nodes));
                }
                (Some(edit), Event::Action(_)) => {
                    engine = carry_over(&engine, real.program_at(scan).clone(), &edit.renames, &edit.restored).0;
                    run.history.edit(&engine, edit.clone());
                }
                (None, _) => {}
            }
            let actions = real.events().actions_in(scan..=scan).filter_map(|(_, it)| run.repeat(it, scan, &engine));
            let actions = actions.collect();
            run.history.scan(&mut engine, actions);
        }
        run
    }

    /// An action of the real run as it is done in this one, if it is.
    fn repeat(&self, action: Action, scan: u64, engine: &Engine) -> Option<Action> {
        match &self.event {
            Event::Action(left_out) => Some(action).filter(|action| scan != self.at || action != left_out),
            Event::Edit(_) => {
                let nodes = action.target().nodes.iter().map(|node| self.counterpart(*node, scan));
                let target = Target { nodes: nodes.collect::<Option<_>>()?, ..action.target().clone() };
                let is_state = |node: &NodeId| engine.program().dataflow.node(*node).op.is_state();
                let fits = !action.target().needs_state(action.verb()) || target.nodes.iter().all(is_state);
                Action::new(action.verb(), target, action.value().cloned()).ok().filter(|_| fits)
            }
        }
    }

    fn counterpart(&self, node: NodeId, scan: u64) -> Option<NodeId> {
        match self.counterparts.iter().rfind(|(first, _)| *first <= scan) {
            Some((_, nodes)) => nodes[node as usize],
            None => Some(node),
        }
    }

    /// Whether a signal or an expression of the real run reads otherwise here. One that is not here does not.
    /// `find` looks the same thing up in another program.
    pub fn changes(&self, real: &History, probe: &Probe, find: impl Fn(&Program) -> Option<Probe>, scan: u64) -> bool {
        let (actual, other) = (real.engine_at(scan), self.history.engine_at(scan));
        let shown = |Reading { value, is_bad }| (value.plain(), is_bad);
        let here = if probe.sources().all(|node| self.counterpart(node, scan).is_some()) {
            Some(probe.read(&Renumbered { run: self, engine: &other, scan }))
        } else {
            // A signal of another type has no counterpart, and still goes by its name.
            find(other.program()).map(|probe| probe.read(&other))
        };
        here.is_some_and(|here| shown(here) != shown(probe.read(&actual)))
    }
}

/// An engine of the alternative run, read by the nodes of the real one.
struct Renumbered<'a> {
    run: &'a Alternative,
    engine: &'a Engine,
    scan: u64,
}

impl NodeValues for Renumbered<'_> {
    fn sample(&self, node: NodeId) -> Sample {
        self.run.counterpart(node, self.scan).map_or_else(Sample::default, |node| self.engine.sample(node))
    }

    fn system(&self, system: crate::circuit::System) -> u64 {
        self.engine.system(system)
    }
}

/// Whether a node has another value or quality in two runs of one program. All NaNs are alike.
pub fn differs(node: NodeId, one: &Engine, other: &Engine) -> bool {
    let (repr, a, b): (Repr, _, _) = (one.program().dataflow.node(node).repr, one.sample(node), other.sample(node));
    let is_nan = |sample: Sample| repr.number(sample.bits).as_f64().is_nan();
    a.is_bad != b.is_bad || (a.bits != b.bits && !(is_nan(a) && is_nan(b)))
}
