//! One scan of a cone, run on symbols.

use rustc_hash::FxHashMap;

use super::operations::{Operations, Symbol};
use super::outside::Outside;
use super::timers::{Counting, Timers};
use crate::circuit::{Comparison, Node, NodeId, Op, Scope, System};
use crate::limits;
use crate::model::{Probe, VariableKind};
use crate::prove::budget::Budget;
use crate::prove::cone::Cone;
use crate::prove::logic::Lit;
use crate::prove::logic::words::{self, Word};
use crate::value::{Bits, Repr};

/// Why a cone has no circuit.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum NotEncoded {
    #[error("its logic is too large to be worked out bit by bit")]
    TooLarge,
    #[error("it reads a value from inside a loop")]
    InsideLoop,
    #[error("it reads a `writable` wire that a link can mark bad")]
    FailingWire,
}

pub struct Encoder<'a> {
    pub cone: &'a Cone<'a>,
    pub timers: &'a Timers,
    pub operations: Operations,
    pub outside: Outside,
    /// TRUE if a loop would go on past the passes that are encoded.
    pub is_unfinished: Lit,
    /// Each TRUE if a register other than a timer's keeps its value.
    pub is_unchanged: Vec<Lit>,
    /// The elapsed times of the timers, in scans.
    pub counts: FxHashMap<NodeId, Word>,
    pub symbols: FxHashMap<NodeId, Symbol>,
    /// Those that are still to be fed: the node, and its latches.
    registers: Vec<(NodeId, Symbol)>,
    bodies: FxHashMap<Scope, Vec<NodeId>>,
    system: FxHashMap<System, Word>,
    passes: usize,
    budget: &'a Budget<'a>,
}

impl<'a> Encoder<'a> {
    /// With `skip_width` bits, a frame may stand for many scans in which only timers run.
    pub fn new(cone: &'a Cone, timers: &'a Timers, skip_width: usize, budget: &'a Budget) -> Self {
        let mut operations = Operations::default();
        let outside = Outside::new(cone, &mut operations.aig, skip_width);
        let (is_unchanged, counts, symbols, registers, system) = Default::default();
        let mut bodies = FxHashMap::<_, Vec<_>>::default();
        cone.nodes.iter().for_each(|node| bodies.entry(cone.flow.scope(*node)).or_default().push(*node));
        let is_unfinished = Lit::FALSE;
        Self {
            cone,
            timers,
            operations,
            outside,
            is_unfinished,
            is_unchanged,
            counts,
            symbols,
            registers,
            bodies,
            system,
            passes: 0,
            budget,
        }
    }

    pub fn scan(&mut self) -> Result<(), NotEncoded> {
        if self.cone.reads_failing_wire {
            return Err(NotEncoded::FailingWire);
        }
        self.body(None, Lit::TRUE)?;
        for (node, latches) in std::mem::take(&mut self.registers) {
            self.store(node, &latches)?;
        }
        Ok(())
    }

    pub fn condition(&mut self, probe: &Probe) -> Result<Lit, NotEncoded> {
        let sources = probe.sources().map(|node| Ok((node, self.read(self.cone.flow.driver(node), None)?)));
        let sources: FxHashMap<_, _> = sources.collect::<Result<_, _>>()?;
        let apply = |node: Node, operands: &[&Symbol]| match node.op {
            Op::Constant(bits) => Symbol::constant(node.repr, bits),
            Op::System(system) => Symbol::good(self.system(system)),
            _ => self.operations.apply(node, operands),
        };
        Ok(probe.fold(|node| sources[&node].clone(), apply).bits[0])
    }

    fn period(&self) -> u64 {
        self.cone.subject.program.period.bits()
    }

    /// With `counting`, the reader is a timer's, to which the clock is an age of 0.
    fn read(&self, node: NodeId, counting: Option<Counting>) -> Result<Symbol, NotEncoded> {
        let Node { op, repr } = self.cone.flow.node(node);
        match (self.cone.constant(node), counting) {
            (_, Some(counting)) if op == Op::System(System::Clock) => {
                Ok(Symbol::good(words::constant(0, counting.width())))
            }
            (Some(bits), _) => Ok(Symbol::constant(repr, bits)),
            _ => self.symbols.get(&node).cloned().ok_or(NotEncoded::InsideLoop),
        }
    }

    /// Gives what is TRUE if a check has failed in a loop of this body. `is_active` says whether it runs at all.
    fn body(&mut self, scope: Scope, is_active: Lit) -> Result<Lit, NotEncoded> {
        let mut has_failed = Lit::FALSE;
        for id in self.bodies.get(&scope).cloned().unwrap_or_default() {
            if self.operations.aig.gates().len() > limits::PROOF_GATES || self.budget.check_now_and_then().is_err() {
                return Err(NotEncoded::TooLarge);
            }
            let node = self.cone.flow.node(id);
            let symbol = match node.op {
                Op::Carried { .. } => continue,
                Op::Loop { running } => {
                    let failed = self.repeat(id, running, is_active)?;
                    has_failed = self.operations.aig.or(has_failed, failed);
                    Symbol::good(words::resized(&[failed], node.repr.width() as usize, false))
                }
                Op::Input { initial } | Op::Prev { initial, .. } => self.load(id, initial),
                Op::System(system) => Symbol::good(self.system(system)),
                _ => self.operation(id, node)?,
            };
            self.symbols.insert(id, symbol);
        }
        Ok(has_failed)
    }

    fn operation(&mut self, id: NodeId, node: Node) -> Result<Symbol, NotEncoded> {
        let counting = self.timers.moments.get(&id).copied();
        if let Some(chosen) = self.cone.fixed_choice(id) {
            return self.read(chosen, counting);
        }
        if self.timers.elapsed.contains_key(&id) {
            let Symbol { bits: count, is_bad } = self.read(self.cone.operand(id, 1), None)?;
            let period = words::constant(self.period(), 64);
            let bits = self.operations.aig.product(&words::resized(&count, 64, false), &period);
            self.counts.insert(id, count);
            return Ok(Symbol { bits, is_bad });
        }
        let operands: Vec<_> = self.cone.operands(id).map(|it| self.read(it, counting)).collect::<Result<_, _>>()?;
        let mut result = self.operations.apply(node, &operands.iter().collect::<Vec<_>>());
        if let Op::Compare(comparison, _) = node.op
            && let Some(holds) = self.compare_count(id, comparison)
        {
            result.bits = vec![holds];
        }
        Ok(result)
    }

    /// An elapsed time and a constant, compared in scans. The solver then meets no multiplication.
    fn compare_count(&mut self, id: NodeId, comparison: Comparison) -> Option<Lit> {
        let side = (0..2).find(|side| self.counts.contains_key(&self.cone.operand(id, *side)))?;
        let time = i128::from(self.cone.constant(self.cone.operand(id, 1 - side))? as i64);
        let (period, count) = (i128::from(self.period()), &self.counts[&self.cone.operand(id, side)]);
        let aig = &mut self.operations.aig;
        let [reaches, passes] = [time - 1, time].map(|below| aig.is_at_least(count, below.div_euclid(period) + 1));
        Some(match (comparison, side) {
            (Comparison::Equal, _) => aig.and(reaches, !passes),
            (Comparison::Unequal, _) => !aig.and(reaches, !passes),
            (Comparison::Less, 0) => !reaches,
            (Comparison::AtMost, 0) => !passes,
            (Comparison::Less, _) => passes,
            (Comparison::AtMost, _) => reaches,
        })
    }

    /// Unrolls a loop. Afterwards only what it carries can be read.
    fn repeat(&mut self, node: NodeId, running: NodeId, is_active: Lit) -> Result<Lit, NotEncoded> {
        let (flow, body) = (self.cone.flow, self.bodies.get(&Some(node)).cloned().unwrap_or_default());
        let next = |id: &NodeId| {
            if let Op::Carried { next } = flow.node(*id).op { Some((*id, flow.driver(next))) } else { None }
        };
        let carried: Vec<_> = body.iter().filter_map(next).collect();
        for (id, _) in &carried {
            self.symbols.insert(*id, self.read(self.cone.operand(*id, 1), None)?);
        }
        let (mut has_failed, mut uncertain_passes) = (Lit::FALSE, 0);
        loop {
            let wants_pass = self.read(running, None)?.bits[0];
            let runs = self.operations.aig.and(is_active, wants_pass);
            uncertain_passes += usize::from(wants_pass != Lit::TRUE);
            if runs == Lit::FALSE || uncertain_passes > limits::PROOF_PASSES || self.passes >= limits::PROOF_ALL_PASSES
            {
                self.is_unfinished = self.operations.aig.or(self.is_unfinished, runs);
                break;
            }
            self.passes += 1;
            let mut failures = vec![self.body(Some(node), runs)?];
            for check in flow.loop_at(node).checks.iter().filter(|_| self.cone.wants_checks(node)) {
                failures.push(self.read(flow.driver(*check), None)?.bits[0]);
            }
            let fails = self.operations.aig.any(failures);
            let fails = self.operations.aig.and(runs, fails);
            has_failed = self.operations.aig.or(has_failed, fails);
            let nexts: Vec<_> = carried.iter().map(|(_, next)| self.read(*next, None)).collect::<Result<_, _>>()?;
            for ((id, _), next) in carried.iter().zip(nexts) {
                let symbol = self.operations.select(wants_pass, &self.symbols[id], &next);
                self.symbols.insert(*id, symbol);
            }
        }
        body.iter().filter(|id| next(id).is_none()).for_each(|id| _ = self.symbols.remove(id));
        Ok(has_failed)
    }

    fn latches(&mut self, initial: Bits, width: usize) -> Symbol {
        let aig = &mut self.operations.aig;
        Symbol { bits: (0..width).map(|bit| aig.latch(initial >> bit & 1 == 1)).collect(), is_bad: aig.latch(false) }
    }

    /// After a restart the latches have `restored`, or else their initial values.
    fn feed(&mut self, latches: &Symbol, next: &Symbol, restored: Option<Symbol>) {
        let initial = |latch: &Lit| Lit::of(latch.is_inverted());
        let restored = restored.unwrap_or_else(|| Symbol::good(latches.bits.iter().map(initial).collect()));
        let Symbol { bits, is_bad } = self.operations.select(self.outside.restarts, next, &restored);
        latches.bits.iter().zip(bits).for_each(|(latch, next)| self.operations.aig.feed(*latch, next));
        self.operations.aig.feed(latches.is_bad, is_bad);
    }

    fn system(&mut self, system: System) -> Word {
        if let Some(word) = self.system.get(&system) {
            return word.clone();
        }
        let (latches, has_started) = (self.latches(0, 64), self.latches(0, 1));
        self.feed(&has_started, &Symbol::constant(Repr::Bool, 1), None);
        let period = words::constant(self.period(), 64);
        let aig = &mut self.operations.aig;
        let (now, next) = match system {
            System::Clock => (latches.bits.clone(), aig.sum(&latches.bits, &period)),
            System::Seed => {
                let seed = aig.select_word(has_started.bits[0], &self.outside.seed, &latches.bits);
                (seed.clone(), seed)
            }
        };
        self.feed(&latches, &Symbol::good(next), None);
        self.system.insert(system, now.clone());
        now
    }

    /// What an input or a register reads in this scan.
    fn load(&mut self, id: NodeId, initial: Bits) -> Symbol {
        let (Node { op, repr }, given) =
            (self.cone.flow.node(id), self.outside.given.get(&id).cloned().unwrap_or_default());
        match (op, &given[..]) {
            (Op::Input { .. }, [(Lit::TRUE, value)]) => return value.clone(),
            // No action reaches it, but a proof must not rest on that.
            (Op::Input { .. }, []) => return Symbol::good(self.operations.aig.inputs(repr.width() as usize)),
            _ => {}
        }
        let counting = self.timers.moments.get(&id).copied();
        let latches = self.latches(initial, counting.map_or(repr.width() as usize, Counting::width));
        self.registers.push((id, latches.clone()));
        match counting {
            Some(counting) => {
                Symbol { bits: self.aged(&latches.bits, &self.outside.skipped.clone(), counting), ..latches }
            }
            None => given.iter().fold(latches, |old, (when, new)| self.operations.select(*when, &old, new)),
        }
    }

    fn store(&mut self, id: NodeId, latches: &Symbol) -> Result<(), NotEncoded> {
        let source =
            if let Op::Prev { source, .. } = self.cone.flow.node(id).op { self.cone.flow.driver(source) } else { id };
        let counting = self.timers.moments.get(&id).copied();
        let restored_from = self.cone.restored_from(id);
        let mut in_next_scan = |node: NodeId| {
            let symbol = self.read(node, counting)?;
            Ok(match counting {
                Some(counting) => Symbol { bits: self.aged(&symbol.bits, &[Lit::TRUE], counting), ..symbol },
                None => symbol,
            })
        };
        let (next, mut restored) = (in_next_scan(source)?, restored_from.map(in_next_scan).transpose()?);
        if let Some((restored, (variable, leaf))) = restored.as_mut().zip(self.cone.subject.restorer(id)) {
            let is_input = matches!(self.cone.flow.node(variable.nodes[leaf]).op, Op::Input { .. });
            if is_input && variable.kind == VariableKind::Stored {
                // It is stored without its mark.
                restored.is_bad = Lit::FALSE;
            }
        }
        let is_moment = self.cone.subject.restorer(id).is_some_and(|(it, _)| it.kind == VariableKind::Moment);
        if let Some(restored) = restored.as_mut().filter(|_| is_moment && counting.is_none()) {
            // No time passes between two runs, and the clock starts afresh.
            let (clock, period) = (self.system(System::Clock), words::constant(self.period(), 64));
            let end = self.operations.aig.sum(&clock, &period);
            restored.bits = self.operations.aig.difference(&restored.bits, &end);
        }
        if !matches!(counting, Some(Counting::UpTo(_))) {
            self.is_unchanged.push(self.operations.aig.equal(&latches.bits, &next.bits));
        }
        self.feed(latches, &next, restored);
        Ok(())
    }

    fn aged(&mut self, age: &[Lit], scans: &[Lit], counting: Counting) -> Word {
        let (aig, width) = (&mut self.operations.aig, age.len().max(scans.len()) + 1);
        if scans.is_empty() {
            return age.to_vec();
        }
        let sum = aig.sum(&words::resized(age, width, false), &words::resized(scans, width, false));
        let (end, instead) = match counting {
            Counting::UpTo(most) => (most, most),
            // Such a register changes in every scan, so none is ever skipped and the step is 1.
            Counting::Round(cycle) => (cycle, 0),
        };
        let is_at_end = aig.is_at_least(&sum, end.into());
        aig.select_word(is_at_end, &sum[..age.len()], &words::constant(instead, age.len()))
    }
}
