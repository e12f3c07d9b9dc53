//! From the units of a program to routines.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::carriers::Carriers;
use super::parts::{Loop, Routine, RoutineKind, RoutineSignal, Step, Work};
use crate::compile::Program;
use crate::model::formula::{Equation, Feed, Formula, Operator, SignalName};
use crate::model::{Role, Unit};
use crate::source::{CompileError, CompileResult, Diagnostic, Dialect, Span};
use crate::value::{Kind, Name, Type, Value};

pub struct Routines<'a> {
    pub(super) program: &'a Program,
    pub(super) target: Dialect,
    seed: u64,
    pub(super) carriers: Carriers,
    done: FxHashMap<*const Unit, Rc<Routine>>,
    /// Whether the format has ladder, and the POUs whose rungs may be kept in it.
    pub(super) draws_rungs: bool,
    pub(super) ladders: &'a FxHashSet<Name>,
    pub warnings: Vec<Diagnostic>,
}

/// A routine while its steps are being gathered.
pub(super) struct Draft<'a> {
    pub unit: &'a Unit,
    pub routine: Routine,
    /// The pins of its boxes that something reads.
    pub read: FxHashSet<SignalName>,
    /// Those of them that are known by the name of their box.
    pub aliases: FxHashSet<SignalName>,
    declared: FxHashSet<SignalName>,
}

impl<'a> Routines<'a> {
    pub fn new(
        program: &'a Program,
        target: Dialect,
        seed: u64,
        ladders: &'a FxHashSet<Name>,
        draws_rungs: bool,
    ) -> Self {
        let (done, warnings) = Default::default();
        Self { program, target, seed, carriers: Carriers::of(program), done, draws_rungs, ladders, warnings }
    }

    pub fn of_macro(&mut self, unit: &Unit) -> CompileResult<Rc<Routine>> {
        if let Some(done) = self.done.get(&(unit as *const _)) {
            return Ok(done.clone());
        }
        let is_top = std::ptr::eq(unit, &*self.program.top);
        let mut draft = self.draft(unit, if is_top { RoutineKind::Program } else { RoutineKind::Block })?;
        draft.rename_reads();
        draft.write_out_gates();
        let mut routine = self.finished(draft.routine);
        if !is_top && can_be_function(unit, &routine) {
            routine.kind = RoutineKind::Function;
        }
        routine.written = self.written(unit, &routine)?;
        if routine.written.is_some() && routine.has_pin(&clock().name) {
            // As it is written it needs no clock, so its steps are of no use, not even for running it in phases.
            routine.signals.retain(|signal| signal.name != clock().name);
            routine.steps.clear();
        }
        Ok(self.done.entry(unit).or_insert(Rc::new(routine)).clone())
    }

    pub(super) fn finished(&mut self, mut routine: Routine) -> Routine {
        split_commands(&mut routine);
        add_clock(&mut routine, self.program);
        routine.steps.iter_mut().for_each(|step| step.change_formulas(&mut Formula::expanded));
        routine.add_quality(&mut self.warnings);
        routine
    }

    fn draft<'u>(&mut self, unit: &'u Unit, kind: RoutineKind) -> CompileResult<Draft<'u>> {
        let workspace = &self.program.workspace;
        let (equations, mut loops) =
            (workspace.equations(unit, self.seed)?, loops_of(unit).ok_or(CompileError::Secondary)?);
        let mut routine = Routine::new(unit.name.clone(), kind);
        routine.span = unit.as_macro().map_or(Span::NOWHERE, |definition| definition.span);
        let parameters = Some(workspace.parameter_values(unit)).filter(|all| !all.is_empty());
        routine.doc =
            unit.help().to_owned() + &parameters.map(|it| format!("\nWith {}.", it.join(", "))).unwrap_or_default();
        let (mut read, aliases, declared): (FxHashSet<_>, _, _) = Default::default();
        for formula in equations.iter().flat_map(formulas_of).chain(loops.iter().flat_map(Step::formulas)) {
            formula.walk(&mut |part| {
                if let Operator::Signal(name) | Operator::Previous(name, _) = &part.operator {
                    read.insert(name.clone());
                }
            });
        }
        let mut draft = Draft { unit, routine, read, aliases, declared };
        for signal in unit.members.iter().filter(|member| !member.is_enable()).filter_map(RoutineSignal::of_member) {
            draft.declare(RoutineSignal {
                has_quality: self.carriers.has_signal(unit, &signal.name.member, None),
                ..signal
            });
        }
        let carried: FxHashSet<_> = loops.iter().flat_map(Step::writes).collect();
        let mut bodies = vec![Vec::new(); loops.len() + 1];
        for equation in equations.iter().filter(|it| !carried.contains(&SignalName::of(&unit.members[it.member].name)))
        {
            let member = &unit.members[equation.member];
            let works = match &equation.feed {
                Feed::Wire(value) => vec![Work::Assign(SignalName::of(&member.name), value.clone())],
                Feed::Box { unit, inputs, enable } => {
                    self.box_works(&mut draft, equation, unit, inputs, enable.clone())?
                }
            };
            let span = member.declaration.as_ref().map_or(Span::NOWHERE, |declaration| declaration.span);
            bodies[equation.in_loop.map_or(0, |at| at + 1)].extend(works.into_iter().enumerate().map(|(at, work)| {
                Step {
                    counters: equation.counters.clone(),
                    indices: equation.indices.clone(),
                    comment: if at == 0 { equation.comment.clone() } else { String::new() },
                    span,
                    work,
                }
            }));
        }
        let outers = unit.network().into_iter().flat_map(|network| &network.loops).map(|each| each.outer);
        for (outer, mut step) in outers.collect::<Vec<_>>().into_iter().zip(loops.drain(..)).rev() {
            if let (Work::Loop(own), Some(body)) = (&mut step.work, bodies.pop()) {
                own.steps = body;
            }
            bodies[outer.map_or(0, |at| at + 1)].push(step);
        }
        draft.routine.steps = bodies.concat();
        draft.routine.steps.sort_by_key(|step| step.span.start);
        draft.retain_sources();
        Ok(draft)
    }
}

impl Draft<'_> {
    pub fn declare(&mut self, signal: RoutineSignal) {
        if self.declared.insert(signal.name.clone()) {
            self.routine.signals.push(signal);
        }
    }

    fn rename_reads(&mut self) {
        let (aliases, period) = (&self.aliases, self.unit.period);
        let mut rename = |mut part: Formula| {
            match &mut part.operator {
                Operator::Signal(name) | Operator::Previous(name, _) if aliases.contains(name) => name.pin = None,
                Operator::Block("PERIOD") => return Formula::number(&Type::TIME, period.as_micros().into()),
                _ => {}
            }
            part
        };
        self.routine.steps.iter_mut().for_each(|step| step.change_formulas(&mut |it| it.rewritten(&mut rename)));
    }

    /// A gate that its author gave no name, such as the OR of two contacts, goes into the one step that reads it.
    fn write_out_gates(&mut self) {
        let mut reads = FxHashMap::<SignalName, usize>::default();
        for formula in self.routine.steps.iter().flat_map(Step::formulas) {
            formula.walk(&mut |part| match &part.operator {
                Operator::Signal(name) => *reads.entry(name.clone()).or_default() += 1,
                Operator::Previous(name, _) => *reads.entry(name.clone()).or_default() += 2,
                _ => {}
            });
        }
        let is_gate = |name: &SignalName| {
            let member = self.unit.members.get(&name.member).filter(|it| it.role == Role::Local && name.pin.is_none());
            member.and_then(|it| it.declaration.as_ref()).is_some_and(|it| it.is_numbered && it.is_hidden)
                && reads.get(name) == Some(&1)
        };
        let mut gates = FxHashMap::default();
        self.routine.steps.retain(|step| match &step.work {
            Work::Assign(name, value) if is_gate(name) && value.ty == Type::BOOL && step.comment.is_empty() => {
                // Gates that are written out read no others, or a long chain would become one expression.
                let reads_gate = step.reads().concat().iter().any(|(source, _)| is_gate(source));
                reads_gate || gates.insert(name.clone(), value.clone()).is_some()
            }
            _ => true,
        });
        self.routine.signals.retain(|signal| !gates.contains_key(&signal.name));
        let mut write_out = |part: Formula| {
            if let Operator::Signal(name) = &part.operator { gates.remove(name).unwrap_or(part) } else { part }
        };
        self.routine.steps.iter_mut().for_each(|step| step.change_formulas(&mut |it| it.rewritten(&mut write_out)));
    }

    /// `retain` on a second name for the output of a box keeps that box.
    fn retain_sources(&mut self) {
        let keeps_state =
            |name: &Name| self.unit.members.get(name).is_some_and(|it| it.is_retained() && !it.retains_only_value());
        let source = |step: &Step| match &step.work {
            Work::Assign(signal, _) if keeps_state(&signal.member) => {
                Some(step.reads().concat()).filter(|_| is_path(step.formulas()[0]))
            }
            _ => None,
        };
        let kept: FxHashSet<_> =
            self.routine.steps.iter().filter_map(source).flatten().map(|(it, _)| it.member).collect();
        for step in &mut self.routine.steps {
            if let Work::Call(call) = &mut step.work {
                call.is_retained |= keeps_state(&call.instance) || kept.contains(&call.instance);
            }
        }
    }
}

fn is_path(formula: &Formula) -> bool {
    match formula.operator {
        Operator::Element | Operator::Field(_) | Operator::Each(_) => is_path(&formula.operands[0]),
        _ => matches!(formula.operator, Operator::Signal(_)),
    }
}

fn formulas_of(equation: &Equation) -> Vec<&Formula> {
    match &equation.feed {
        Feed::Wire(value) => vec![value],
        Feed::Box { inputs, enable, .. } => inputs.iter().chain([enable]).flatten().collect(),
    }
}

/// Each with no steps in it yet.
fn loops_of(unit: &Unit) -> Option<Vec<Step>> {
    let (mut loops, Some(network)) = (Vec::new(), unit.network()) else { return Some(Vec::new()) };
    for each in &network.loops {
        let mut carried = Vec::new();
        for (node, next) in &each.carried {
            let (node, typed) = (&network.nodes[*node], |term, ty| Some(network.formula(term, unit)?.converted(ty)));
            let ty = unit.members.get(&node.name)?.ty()?;
            carried.push((SignalName::of(&node.name), typed(node.kind.terms().first()?, ty)?, typed(next, ty)?));
        }
        let (starts, goes_on) = (network.formula(&each.starts, unit)?, network.formula(&each.goes_on, unit)?);
        loops.push(Step {
            span: each.span,
            ..Step::new(Work::Loop(Loop { starts, goes_on, carried, steps: Vec::new() }))
        });
    }
    Some(loops)
}

/// A function of a project stays one, if the standard allows it.
fn can_be_function(unit: &Unit, routine: &Routine) -> bool {
    let result = Vec::from_iter(routine.pins(Role::Output));
    let is_meant = |result: &RoutineSignal| result.name.member == unit.name || routine.span == Span::NOWHERE;
    unit.network().is_some()
        && matches!(result[..], [only] if is_meant(only))
        && routine.pins(Role::Input).next().is_some()
        && routine.signals.iter().all(|it| it.role == Role::Local || (it.ty.element().is_none() && !it.name.is_quality))
        && routine.calls().iter().all(|call| call.callee.kind == RoutineKind::Function)
        && !unit.has_memory()
}

/// An input that is a command with a value becomes a BOOL, and the value beside it.
fn split_commands(routine: &mut Routine) {
    let (present, value) = (Name::new("present"), Name::new("value"));
    let is_split = |it: &RoutineSignal| it.role == Role::Input && matches!(it.ty.kind(), Kind::Command(_));
    let split: FxHashSet<_> = routine.signals.iter().filter(|it| is_split(it)).map(|it| it.name.clone()).collect();
    let halves = |name: &SignalName| [(name.clone(), &present), (name.with_pin("value"), &value)];
    let parts = |signal: RoutineSignal| {
        let part = |(name, field): (SignalName, &Name)| {
            let address = signal.address.clone().filter(|_| name.pin.is_none());
            RoutineSignal {
                name,
                address,
                ty: Formula::from(Value::default_of(&signal.ty)).field(field).ty,
                ..signal.clone()
            }
        };
        if is_split(&signal) { halves(&signal.name).map(part).into() } else { vec![signal] }
    };
    routine.signals = std::mem::take(&mut routine.signals).into_iter().flat_map(parts).collect();
    let mut join = |whole: Formula| {
        let (Operator::Signal(name) | Operator::Previous(name, _)) = &whole.operator else { return whole };
        let half = |(name, field): (SignalName, &Name)| {
            let part = whole.ty.field(field)?;
            let operator = match &whole.operator {
                Operator::Previous(_, initial) => Operator::Previous(name, initial[part.leaves()].to_vec()),
                _ => Operator::Signal(name),
            };
            Some(Formula::leaf(part.ty, operator))
        };
        if split.contains(name) && whole.ty.depth() > 0 {
            Formula::compose(&whole.ty, halves(name).into_iter().filter_map(half).collect())
        } else {
            whole
        }
    };
    for step in &mut routine.steps {
        if let Work::Call(call) = &mut step.work {
            let parts = |(pin, value): (SignalName, Formula)| match value.ty.kind() {
                Kind::Command(_) => halves(&pin).map(|(pin, field)| (pin, value.clone().field(field))).into(),
                _ => vec![(pin, value)],
            };
            call.inputs = std::mem::take(&mut call.inputs).into_iter().flat_map(parts).collect();
        }
        step.change_formulas(&mut |formula| formula.rewritten(&mut join));
    }
}

/// The program counts the time as fbdsim does, and hands it down to the blocks that read it.
pub(super) fn clock() -> RoutineSignal {
    let doc = "The period times the number of scans so far.".to_owned();
    RoutineSignal { doc, ..RoutineSignal::local(SignalName::of(&Name::new("scan")).with_pin("clock"), Type::TIME) }
}

fn add_clock(routine: &mut Routine, program: &Program) {
    let (clock, mut is_read) = (clock(), false);
    let mut read = |part: Formula| {
        is_read |= part.is_block("CLOCK");
        if part.is_block("CLOCK") { clock.formula() } else { part }
    };
    routine.steps.iter_mut().for_each(|step| step.change_formulas(&mut |formula| formula.rewritten(&mut read)));
    if is_read && routine.kind == RoutineKind::Program {
        let next = RoutineSignal::local(clock.name.with_pin("clock_next"), Type::TIME);
        let now = Formula::leaf(Type::TIME, Operator::Previous(next.name.clone(), vec![0]));
        let later = clock.formula().combined("ADD", Formula::number(&Type::TIME, program.period.as_micros().into()));
        routine.steps.splice(
            ..0,
            [Work::Assign(clock.name.clone(), now), Work::Assign(next.name.clone(), later)].map(Step::new),
        );
        routine.signals.extend([clock, next]);
    } else if is_read {
        routine.signals.push(RoutineSignal { role: Role::Input, ..clock });
    }
}
