//! What the statements or the rungs of a body did in one scan: whether each ran, and what its names stood for.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::circuit::{NodeId, Scope, Wire};
use crate::compile::{Engine, Program};
use crate::engine::{PassId, PassValues, Trace};
use crate::model::network::{ListedName, ListedStatement, Network, NodeKind, Selector, SignalRead, Term};
use crate::model::{Instance, NodeValues, Probe, Reading};
use crate::source::SignalPath;
use crate::value::Name;

/// Those of one instance.
pub struct TextValues {
    program: Arc<Program>,
    /// That of the call which is shown.
    path: SignalPath,
    instance: Instance,
    pub network: Arc<Network>,
    probes: FxHashMap<Term, Option<Probe>>,
    /// By their outermost loops.
    traces: FxHashMap<NodeId, Rc<Trace>>,
    /// For a condition in a loop, the last pass in which it was TRUE.
    last_passes: FxHashMap<(Term, Scope), Option<Moment>>,
    /// How many passes have been looked at for this scan.
    pub work: usize,
}

/// When in a scan a statement ran.
#[derive(Clone, Default)]
pub struct Moment(Option<(Rc<Trace>, PassId)>);

pub struct StatementRun<'a> {
    pub has_run: bool,
    /// Those of the last time that it ran, and when that was.
    pub names: &'a [ListedName],
    pub moment: Moment,
}

impl Moment {
    /// As in `pass 2.5`, if it is in a loop.
    pub fn pass(&self) -> Option<String> {
        let (trace, pass) = self.0.as_ref()?;
        Some(format!("pass {}", trace.numbers(*pass).iter().map(u32::to_string).collect::<Vec<_>>().join(".")))
    }

    /// Whether there were more passes than have been looked at.
    pub fn is_cut_short(&self) -> bool {
        self.0.as_ref().is_some_and(|(trace, _)| !trace.is_complete)
    }
}

impl TextValues {
    /// None unless the instance's body is in an IEC language.
    pub fn of(program: &Arc<Program>, path: &SignalPath) -> Option<Self> {
        let path = last_real_call(program, path).unwrap_or_else(|| path.clone());
        let instance = program.instance(&path)?;
        let network = instance.unit.network()?.clone();
        let (program, (probes, traces, last_passes, work)) = (program.clone(), Default::default());
        Some(Self { program, path, instance, network, probes, traces, last_passes, work })
    }

    /// Has it forget the scan that it was last asked about.
    pub fn next_scan(&mut self) {
        (self.traces, self.last_passes, self.work) = Default::default();
    }

    pub fn run_of<'a>(&mut self, statement: &'a ListedStatement, engine: &Engine) -> StatementRun<'a> {
        let mut run = StatementRun { has_run: false, names: &[], moment: Moment::default() };
        for pass in statement.passes.iter().rev() {
            let Some(moment) = self.last_moment(pass.in_loop, &pass.ran, engine) else { continue };
            run = StatementRun { has_run: true, names: &pass.names, moment };
            if !pass.names.is_empty() {
                break;
            }
        }
        run
    }

    /// When something last `ran`, in the loop at this position if it is in one. None if it did not in this scan.
    pub fn last_moment(&mut self, in_loop: Option<usize>, ran: &Term, engine: &Engine) -> Option<Moment> {
        let (program, Instance { unit, offset }) = (self.program.clone(), self.instance.clone());
        let scope = in_loop.map(|position| offset + unit.circuit.loops[position]).or(program.dataflow.scope(offset));
        if let Some(known) = self.last_passes.get(&(ran.clone(), scope)) {
            return known.clone();
        }
        let enable = unit.members.get(&Name::new("EN")).and_then(|pin| Some(pin.signal.as_ref()?.wire()));
        let gates: Vec<_> = enable.into_iter().chain(unit.circuit.is_reached).filter_map(Wire::node).collect();
        let probe = self.probe(ran)?.clone();
        let has_run = |values: &dyn NodeValues| {
            gates.iter().all(|it| values.sample(offset + it).bits != 0) && probe.is_true(values)
        };
        let moment = match scope {
            None => has_run(engine).then(Moment::default),
            Some(scope) => {
                let outermost = program.dataflow.loops_around(scope).last().unwrap_or(scope);
                let trace = self.traces.entry(outermost).or_insert_with(|| {
                    let trace = engine.trace(outermost);
                    self.work += trace.pass_count();
                    Rc::new(trace)
                });
                let mut passes = trace.passes_of(scope).inspect(|_| self.work += 1);
                let last = passes.find(|pass| has_run(&PassValues::new(&program.dataflow, engine, trace, *pass)));
                last.map(|pass| Moment(Some((trace.clone(), pass))))
            }
        };
        self.last_passes.entry((ran.clone(), scope)).or_insert(moment).clone()
    }

    pub fn read(&mut self, term: &Term, moment: &Moment, engine: &Engine) -> Option<Reading> {
        let probe = self.probe(term)?;
        Some(match &moment.0 {
            Some((trace, pass)) => probe.read(&PassValues::new(&engine.program().dataflow, engine, trace, *pass)),
            None => probe.read(engine),
        })
    }

    pub fn sources(&mut self, term: &Term) -> Vec<NodeId> {
        self.probe(term).into_iter().flat_map(Probe::sources).collect()
    }

    fn probe(&mut self, term: &Term) -> Option<&Probe> {
        if !self.probes.contains_key(term) {
            self.probes.insert(term.clone(), self.network.probe(term, &self.instance, self.program.dataflow.len()));
        }
        self.probes[term].as_ref()
    }

    /// What to ask why about, for the very value that a name stood for.
    pub fn question(&mut self, read: &SignalRead, moment: &Moment, engine: &Engine) -> String {
        let mut read = read.clone();
        for step in &mut read.steps {
            if let Selector::Index { index, .. } = step
                && let Some(now) = self.read(index, moment, engine)
            {
                *index = Term::Literal(now.value);
            }
        }
        let own = self.network.show_path(&read);
        let signal = if self.path.is_top() { own } else { format!("{}.{own}", self.path) };
        moment.pass().map_or(signal.clone(), |pass| format!("{signal} in {pass}"))
    }

    /// The path of the box that a call reads.
    pub fn callee(&self, call: &SignalRead) -> SignalPath {
        self.path.child(&self.network.nodes[call.node].name)
    }
}

/// After a loop, the box with an instance's name only takes its state over, and never runs.
fn last_real_call(program: &Program, path: &SignalPath) -> Option<SignalPath> {
    let (outer, member) = path.split_last()?;
    let outer = last_real_call(program, &outer).unwrap_or(outer);
    let (network, name) = (program.instance(&outer)?.unit.network()?.clone(), member.names().next()?);
    let runs = |call: &&usize| matches!(&network.nodes[**call].kind, NodeKind::Box(it) if it.enable() != Some(&Term::boolean(false)));
    let calls =
        network.repeated_calls.iter().find(|calls| calls.last().is_some_and(|last| network.nodes[*last].name == *name));
    Some(
        calls
            .and_then(|calls| calls.iter().rfind(runs))
            .map_or_else(|| outer.join(&member), |call| outer.child(&network.nodes[*call].name)),
    )
}
