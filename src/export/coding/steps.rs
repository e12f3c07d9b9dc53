//! The steps of a routine as statements.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scope::{Place, Scope};
use crate::export::project::{DataType, Expression, InstanceCall, Statement, Variable};
use crate::export::routine::{Call, Loop, Routine, RoutineKind, Step, Work};
use crate::model::Role;
use crate::model::formula::{Formula, SignalName};
use crate::value::{Name, Type};

/// What a caller has to know of a POU.
pub struct Interface {
    pub name: String,
    pub pins: FxHashMap<SignalName, String>,
    /// The input that says which phase is to run, if it has phases.
    pub phase: Option<String>,
}

/// By the routine, and the phase in which each of its inputs arrives.
pub type Interfaces = FxHashMap<(*const Routine, Rc<[usize]>), Rc<Interface>>;

pub fn arrivals_of(call: &Call) -> Rc<[usize]> {
    call.phase.as_ref().map(|(_, arrivals)| arrivals.clone()).unwrap_or_default()
}

pub struct StepCoder<'a, 'b> {
    pub scope: Scope<'a>,
    pub interfaces: &'b Interfaces,
    pub types: FxHashMap<SignalName, Type>,
    /// By their names, and the indices of one that stands for an element of an array.
    pub instances: FxHashMap<(Name, Vec<i128>), String>,
    /// The variables that hold a copy for a pin while it is passed.
    pub copies: FxHashMap<(String, Type), Place>,
}

impl StepCoder<'_, '_> {
    pub fn interface(&self, call: &Call) -> Rc<Interface> {
        self.interfaces[&(Rc::as_ptr(&call.callee), arrivals_of(call))].clone()
    }

    /// Declares it if it is new.
    pub fn instance(&mut self, call: &Call, step: &Step) -> String {
        let key = (call.instance.clone(), step.indices.iter().map_while(Formula::as_integer).collect::<Vec<_>>());
        if !self.instances.contains_key(&key) {
            let (own, block) = (call.instance.as_str(), self.interface(call).name.clone());
            let name = match &key.1[..] {
                [] if self.scope.taken.contains(&call.instance) => self.scope.name(&format!("{own}_{block}")),
                [] => self.scope.own_name(&call.instance),
                indices => {
                    self.scope.name(&indices.iter().fold(own.to_owned(), |name, index| format!("{name}_{index}")))
                }
            };
            let (block, dimensions) =
                (DataType::Named(block), Vec::from_iter(step.counters.iter().map(|it| it.bounds)));
            let ty = if dimensions.is_empty() { block } else { DataType::Array(dimensions, Box::new(block)) };
            let doc = if self.instances.keys().any(|(known, _)| *known == call.instance) {
                String::new()
            } else {
                call.doc.clone()
            };
            self.scope.variables.push(Variable {
                is_retained: call.is_retained,
                doc,
                ..Variable::local(name.clone(), ty)
            });
            self.instances.insert(key.clone(), name);
        }
        self.instances[&key].clone()
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            self.scope.library.span = step.span;
            if !step.comment.trim().is_empty() {
                self.scope.statements.push(Statement::Comment(step.comment.clone()));
            }
            match &step.work {
                Work::Assign(signal, value) => {
                    let target = self.target(signal, step);
                    self.scope.for_each(&step.counters, |scope| {
                        let place = scope.place(&target);
                        scope.assign(&place, value);
                    });
                }
                // matiec has no arrays of instances.
                Work::Call(_) if self.scope.library.is_for_matiec() => {
                    step.unrolled().iter().for_each(|each| self.call(each))
                }
                Work::Call(_) => self.call(step),
                Work::Loop(own) => self.repeat(own),
            }
        }
    }

    fn target(&self, signal: &SignalName, step: &Step) -> Formula {
        step.indices.iter().cloned().fold(Formula::signal(signal.clone(), &self.types[signal]), Formula::element)
    }

    fn call(&mut self, step: &Step) {
        let Work::Call(call) = &step.work else { return };
        let (interface, is_function) = (self.interface(call), call.callee.kind == RoutineKind::Function);
        let instance = if is_function { String::new() } else { self.instance(call, step) };
        let outputs: Vec<_> = call.outputs.iter().map(|(pin, signal)| (pin, self.target(signal, step))).collect();
        let copies = &mut self.copies;
        self.scope.for_each(&step.counters, |scope| {
            let indices: Vec<_> = step.counters.iter().map(|it| scope.value(&it.formula()).to_string()).collect();
            let instance = if indices.is_empty() { instance } else { format!("{instance}[{}]", indices.join(", ")) };
            let (enable, mut inputs) = (call.enable.as_ref().map(|enable| scope.value(enable)), Vec::new());
            inputs.extend(
                interface.phase.clone().zip(call.phase.as_ref().map(|it| Expression::Text((it.0 + 1).to_string()))),
            );
            let mut body = scope.nested(|scope| {
                for (pin, value) in &call.inputs {
                    let (pin, ty) = (&interface.pins[pin], &value.ty);
                    let wanted = format!("{}_{pin}", call.instance.as_str());
                    let copy = |scope: &mut Scope| {
                        copies
                            .entry((wanted.clone(), ty.clone()))
                            .or_insert_with(|| scope.temporary(&wanted, ty))
                            .clone()
                    };
                    inputs.push((pin.clone(), scope.whole(value, copy)));
                }
            });
            if is_function {
                let is_formal = inputs.len() < call.callee.pins(Role::Input).count();
                let (value, place) =
                    (Expression::Function { name: interface.name.clone(), inputs, is_formal }, outputs.first());
                body.extend(place.and_then(|(_, it)| scope.place(it).text()).map(|it| Statement::Assign(it, value)));
                return scope.statements.extend(guarded(enable, body));
            }
            let (mut wired, mut later) = (Vec::new(), Vec::new());
            for (pin, target) in &outputs {
                let (pin, place) = (&interface.pins[*pin], scope.place(target));
                match place.text() {
                    Some(text) if text == format!("{instance}.{pin}") => {}
                    // Another call may have changed the instance while this one is disabled.
                    Some(text) if !call.is_shared => wired.push((pin.clone(), text)),
                    _ => later.push((place, scope.formula_of(format!("{instance}.{pin}"), &target.ty))),
                }
            }
            let own = InstanceCall { instance, block: interface.name.clone(), enable: None, inputs, outputs: wired };
            match body.is_empty() {
                true => scope.statements.push(Statement::Call(InstanceCall { enable, ..own })),
                false => scope.statements.extend(guarded(enable, [body, vec![Statement::Call(own)]].concat())),
            }
            later.iter().for_each(|(place, pin)| scope.assign(place, pin));
        });
    }

    fn repeat(&mut self, Loop { starts, goes_on, carried, steps }: &Loop) {
        let places: Vec<_> = carried
            .iter()
            .map(|(signal, ..)| Place::new(self.scope.signals[signal].clone(), &self.types[signal]))
            .collect();
        places.iter().zip(carried).for_each(|(place, (_, first, _))| self.scope.assign(place, first));
        let running = self.scope.temporary("goes_on", &Type::BOOL);
        self.scope.assign(&running, starts);
        let outer = std::mem::take(&mut self.scope.statements);
        self.steps(steps);
        self.scope.assign(&running, goes_on);
        // What each is in the next pass may depend on what the others were in this one.
        let mut next_values = Vec::new();
        for (place, (_, _, next)) in places.iter().zip(carried) {
            let waiting = self.scope.temporary(&format!("{}_next", place.text().unwrap_or_default()), &place.ty);
            self.scope.assign(&waiting, next);
            next_values.push(self.scope.formula_of(waiting.text().unwrap_or_default(), &place.ty));
        }
        places.iter().zip(&next_values).for_each(|(place, next)| self.scope.assign(place, next));
        let body = std::mem::replace(&mut self.scope.statements, outer);
        self.scope.statements.push(Statement::While(Expression::Text(running.text().unwrap_or_default()), body));
    }
}

fn guarded(condition: Option<Expression>, body: Vec<Statement>) -> Vec<Statement> {
    if let Some(condition) = condition { vec![Statement::when(condition, body)] } else { body }
}
