//! Each routine as a POU, after those that it calls.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Copies;
use super::library::Library;
use super::scope::Scope;
use super::steps::{Interface, Interfaces, StepCoder, arrivals_of};
use super::{helpers, written};
use crate::export::project::{Body, DataType, Expression, Pou, PouKind, Section, Statement, Variable};
use crate::export::routine::{Call, Routine, RoutineKind, Step};
use crate::model::Role;
use crate::model::formula::{Operator, SignalName, TypedBody};
use crate::source::{CompileResult, Dialect};
use crate::value::{Kind, Name, Type};

const ADAPTED_CHART: &str = "\nThe target could leave an initial step before its actions have run, and finds a step's time short at a \
    whole second.\nThat is why an initial step waits for a time above 0, and whole seconds are half a millisecond less.";

pub struct Coder {
    pub library: Library,
    interfaces: Interfaces,
    /// The POUs that each macro has become, by their positions, so that two which come out the same are one.
    made: FxHashMap<Name, Vec<(usize, Rc<Interface>)>>,
}

impl Coder {
    pub fn new(target: Dialect, program: &Routine) -> Self {
        let (mut library, mut due, mut seen) = (Library::new(target), vec![program], FxHashSet::default());
        helpers::variable_names().for_each(|name| library.names.reserve_for_variable(&name));
        while let Some(routine) = due.pop() {
            let (calls, mut reserve) =
                (routine.calls(), |name: &Name| library.names.reserve_for_variable(name.as_str()));
            routine
                .signals
                .iter()
                .map(|it| &it.name.member)
                .chain(calls.iter().map(|it| &it.instance))
                .for_each(&mut reserve);
            routine.written.iter().flat_map(|it| &it.signals).for_each(|signal| reserve(&signal.name.member));
            routine.signals.iter().for_each(|signal| parts_of(&signal.ty, &mut reserve));
            for formula in routine.steps.iter().flat_map(Step::formulas) {
                formula.walk(&mut |part| {
                    if let Operator::Constant(_, Some(name)) = &part.operator {
                        reserve(name);
                    }
                });
            }
            due.extend(
                calls.into_iter().map(|call| &*call.callee).filter(|callee| seen.insert(*callee as *const Routine)),
            );
        }
        Self { library, interfaces: Interfaces::default(), made: FxHashMap::default() }
    }

    pub fn add(&mut self, routine: &Routine, arrivals: Rc<[usize]>) -> CompileResult<()> {
        let key = (routine as *const _, arrivals);
        if !self.interfaces.contains_key(&key) {
            let interface = match &routine.kind {
                RoutineKind::Standard => self.ready_made(routine, routine.name.as_str().to_owned()),
                RoutineKind::Helper(stem, ty) => {
                    let name = self.library.helper(stem, ty, 0).name.clone();
                    self.ready_made(routine, name)
                }
                _ => self.code(routine, &key.1)?,
            };
            self.interfaces.insert(key, interface);
        }
        Ok(())
    }

    fn ready_made(&self, routine: &Routine, name: String) -> Rc<Interface> {
        let in_codesys = [("S", "SET"), ("S1", "SET1"), ("R", "RESET"), ("R1", "RESET1")];
        let pin = |pin: &SignalName| {
            let own = in_codesys.iter().find(|it| pin.member.is(it.0) && !self.library.is_for_matiec());
            (pin.clone(), own.map_or(pin.member.as_str(), |it| it.1).to_owned())
        };
        Rc::new(Interface { name, pins: routine.signals.iter().map(|it| pin(&it.name)).collect(), phase: None })
    }

    fn code(&mut self, routine: &Routine, arrivals: &[usize]) -> CompileResult<Rc<Interface>> {
        let written = routine.written.as_ref().filter(|_| arrivals.is_empty());
        for callee in written.iter().flat_map(|it| it.instances.iter().map(|(_, callee)| callee).chain(&it.functions)) {
            self.add(callee, [].into())?;
        }
        let phases = if written.is_some() { Vec::new() } else { routine.scheduled(arrivals)? };
        let calls: Vec<_> = phases.iter().flatten().flat_map(Step::calls).collect();
        for (_, call) in &calls {
            self.add(&call.callee, arrivals_of(call))?;
        }
        let result = routine.pins(Role::Output).next().filter(|_| routine.kind == RoutineKind::Function);
        let earlier = self.made.entry(routine.name.clone()).or_default();
        if let (Some(_), [(_, only)]) = (result, &earlier[..]) {
            return Ok(only.clone());
        }
        let claim = |library: &mut Library| {
            let kind = if routine.kind == RoutineKind::Program {
                "Program"
            } else if result.is_some() {
                "Function"
            } else {
                "FB"
            };
            let given = library.names.global(routine.name.as_str(), kind);
            if earlier.is_empty() { library.names.note(routine.name.as_str(), given) } else { given }
        };
        let function_name = result.map(|_| claim(&mut self.library));

        let types = routine.signals.iter().map(|signal| (signal.name.clone(), signal.ty.clone())).collect();
        let (scope, (instances, copies)) = (Scope::new(&mut self.library), Default::default());
        let mut coder = StepCoder { scope, interfaces: &self.interfaces, types, instances, copies };
        coder.scope.signals.extend(result.map(|it| it.name.clone()).zip(function_name.clone()));
        let (body, phase) = match written {
            Some(written) => (written::body(&mut coder.scope, routine, written, &self.interfaces), None),
            None => coder.body(routine, &phases, &calls),
        };
        let Scope { variables, signals, .. } = coder.scope;
        let kind = match result {
            Some(result) => PouKind::Function(self.library.data_type(&result.ty)),
            None if routine.kind == RoutineKind::Program => PouKind::Program,
            None => PouKind::FunctionBlock,
        };
        let is_same = |pou: &Pou| pou.kind == kind && pou.variables == variables && pou.body == body;
        if let Some((_, same)) = earlier.iter().find(|(at, _)| is_same(&self.library.pous[*at])) {
            return Ok(same.clone());
        }
        let name = function_name.unwrap_or_else(|| claim(&mut self.library));
        let interface = Rc::new(Interface { name: name.clone(), pins: signals, phase });
        earlier.push((self.library.pous.len(), interface.clone()));
        let is_adapted = written.is_some_and(|it| matches!(it.body, TypedBody::Chart { is_adapted: true, .. }));
        let doc = routine.doc.clone() + if is_adapted { ADAPTED_CHART } else { "" };
        self.library.pous.push(Pou { name, kind, doc, variables, body });
        Ok(interface)
    }
}

impl StepCoder<'_, '_> {
    /// Also gives the name of the input for the phase.
    fn body(&mut self, routine: &Routine, phases: &[Vec<Step>], calls: &[(&Step, &Call)]) -> (Body, Option<String>) {
        let is_free: FxHashSet<_> = routine
            .signals
            .iter()
            .filter(|it| it.role == Role::Local && it.address.is_none())
            .map(|it| &it.name)
            .collect();
        let is_single = |(step, call): &&(&Step, &Call)| {
            step.indices.is_empty() && !call.is_shared && call.callee.kind != RoutineKind::Function
        };
        let keeps = |call: &Call, signal: &SignalName| {
            call.is_retained || routine.signals.iter().all(|it| it.name != *signal || !it.is_retained)
        };
        let outputs = calls
            .iter()
            .filter(is_single)
            .flat_map(|(step, call)| call.outputs.iter().map(move |it| (*step, *call, it)));
        let held: Vec<_> =
            outputs.filter(|(_, call, (_, signal))| is_free.contains(signal) && keeps(call, signal)).collect();
        let mut copies = Copies::default();
        let in_instances: FxHashSet<_> = held.iter().map(|(.., (_, signal))| signal).collect();
        self.scope.declare_signals(
            routine,
            routine.signals.iter().filter(|it| !in_instances.contains(&it.name)).collect(),
            &mut copies,
        );
        for (step, call, (pin, signal)) in held {
            let text = format!("{}.{}", self.instance(call, step), self.interface(call).pins[pin]);
            self.scope.signals.insert(signal.clone(), text);
        }
        self.scope.declare_memories(routine, &phases.iter().flatten().collect::<Vec<_>>(), &mut copies);

        let mut bodies = Vec::new();
        for (at, steps) in phases.iter().enumerate() {
            copies.before.drain(..).for_each(|(place, value)| self.scope.assign(&place, &value));
            self.steps(steps);
            copies
                .after
                .iter()
                .filter(|_| at + 1 == phases.len())
                .for_each(|(place, value)| self.scope.assign(place, value));
            bodies.push(((at + 1).to_string(), std::mem::take(&mut self.scope.statements)));
        }
        let mut statements = self.scope.late_starts();
        let phase = (phases.len() > 1).then(|| self.scope.name("phase"));
        match &phase {
            Some(phase) => {
                let doc = format!(
                    "It feeds itself, so each scan calls it {} times: with 1, then with 2 and so on.",
                    phases.len()
                );
                let variable = Variable::local(phase.clone(), DataType::Named("INT".to_owned()));
                self.scope.variables.insert(0, Variable { section: Section::Input, doc, ..variable });
                statements.push(Statement::Case(Expression::Text(phase.clone()), bodies, Vec::new()));
            }
            None => statements.extend(bodies.into_iter().flat_map(|(_, body)| body)),
        }
        let is_drawable = statements
            .iter()
            .all(|it| matches!(it, Statement::Comment(_) | Statement::Assign(..) | Statement::Call(_)));
        (if is_drawable && !statements.is_empty() { Body::Sheet(statements) } else { Body::Text(statements) }, phase)
    }
}

/// The names of its fields and values, at any depth.
fn parts_of(ty: &Type, visit: &mut impl FnMut(&Name)) {
    if let Kind::Enum(enumeration) = ty.innermost().kind() {
        enumeration.variants.iter().for_each(&mut *visit);
    }
    for field in ty.innermost().fields() {
        visit(&field.name);
        parts_of(&field.ty, visit);
    }
}
