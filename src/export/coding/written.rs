//! A body that is kept as its author wrote it.

use super::declarations::Copies;
use super::scope::Scope;
use super::steps::Interfaces;
use crate::export::project::{Body, DataType, InstanceCall, Statement, Variable};
use crate::export::routine::{Routine, WrittenRoutine};
use crate::model::Role;
use crate::model::formula::{Formula, SignalName, TypedBody, TypedKind, TypedStatement};
use crate::model::network::Chart;
use crate::value::{Name, NameMap};

struct WrittenCoder<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// The name of each instance, and that of its block.
    instances: NameMap<(String, String)>,
}

/// Its callees have to be among `interfaces`.
pub fn body(scope: &mut Scope, routine: &Routine, written: &WrittenRoutine, interfaces: &Interfaces) -> Body {
    let (mut copies, mut instances) = (Copies::default(), NameMap::default());
    let interface = |callee: &Routine| &interfaces[&(callee as *const _, [].into())];
    scope.declare_signals(routine, written.signals.iter().collect(), &mut copies);
    for (instance, callee) in &written.instances {
        let (name, block) = (scope.own_name(&instance.name), interface(callee));
        for pin in callee.signals.iter().filter(|it| it.role != Role::Local) {
            scope.signals.insert(
                SignalName::of(&instance.name).with_pin(pin.name.member.as_str()),
                format!("{name}.{}", block.pins[&pin.name]),
            );
        }
        let variable = Variable::local(name.clone(), DataType::Named(block.name.clone()));
        scope.variables.push(Variable { is_retained: instance.is_retained, doc: instance.doc.clone(), ..variable });
        instances.insert(instance.name.clone(), (name, block.name.clone()));
    }
    for function in &written.functions {
        let pins = function.pins(Role::Input).map(|pin| interface(function).pins[&pin.name].clone()).collect();
        scope.functions.insert(function.name.clone(), (interface(function).name.clone(), pins));
    }
    let mut coder = WrittenCoder { scope, instances };
    match &written.body {
        TypedBody::Statements(statements) => {
            copies.before.iter().for_each(|(place, value)| coder.scope.assign(place, value));
            statements.iter().for_each(|statement| coder.statement(statement));
            copies.after.iter().for_each(|(place, value)| coder.scope.assign(place, value));
            Body::Text([coder.scope.late_starts(), std::mem::take(&mut coder.scope.statements)].concat())
        }
        TypedBody::Chart { chart, conditions, times, actions, .. } => coder.chart(chart, conditions, times, actions),
        TypedBody::Rungs => Body::Ladder(written.rungs.clone()),
    }
}

impl WrittenCoder<'_, '_> {
    fn nested(&mut self, statements: &[TypedStatement]) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.scope.statements);
        statements.iter().for_each(|statement| self.statement(statement));
        std::mem::replace(&mut self.scope.statements, outer)
    }

    fn statement(&mut self, TypedStatement { kind, formulas, bodies, span }: &TypedStatement) {
        self.scope.library.span = *span;
        let statement = match kind {
            TypedKind::Comment(text) => Statement::Comment(text.clone()),
            TypedKind::Assign => {
                let place = self.scope.place(&formulas[0]);
                return self.scope.assign(&place, &formulas[1]);
            }
            TypedKind::Call(name, pins) => {
                let ((instance, block), mut inputs) = (self.instances[name].clone(), Vec::new());
                for (pin, value) in pins.iter().zip(formulas) {
                    let pin = self.scope.signals[&SignalName::of(name).with_pin(pin.as_str())][instance.len() + 1..]
                        .to_owned();
                    inputs.push((pin, self.scope.whole(value, |scope| scope.temporary("copy", &value.ty))));
                }
                Statement::Call(InstanceCall { instance, block, enable: None, inputs, outputs: Vec::new() })
            }
            TypedKind::If => {
                let conditions: Vec<_> = formulas.iter().map(|condition| self.scope.value(condition)).collect();
                let mut bodies: Vec<_> = bodies.iter().map(|body| self.nested(body)).collect();
                let otherwise = bodies.pop().unwrap_or_default();
                Statement::If(conditions.into_iter().zip(bodies).collect(), otherwise)
            }
            TypedKind::Case(labels) => {
                let (selector, mut branches) = (self.scope.operand(&formulas[0], false), Vec::new());
                for (ranges, body) in labels.iter().zip(bodies) {
                    let range = |ends: &[_; 2]| {
                        let mut ends = Vec::from(ends.each_ref().map(|end| self.scope.library.literal(end, true)));
                        ends.dedup();
                        ends.join("..")
                    };
                    branches.push((ranges.iter().map(range).collect::<Vec<_>>().join(", "), self.nested(body)));
                }
                Statement::Case(selector, branches, self.nested(&bodies[labels.len()]))
            }
            TypedKind::For => {
                let [counter, first, last, step] = [0, 1, 2, 3].map(|at| self.scope.value(&formulas[at]));
                Statement::For(
                    counter.to_string(),
                    [first, last],
                    (formulas[3].as_integer() != Some(1)).then_some(step),
                    self.nested(&bodies[0]),
                )
            }
            TypedKind::While | TypedKind::Repeat => {
                let (mut condition, mut body) = (None, self.nested(&bodies[0]));
                let before = self.scope.nested(|scope| condition = Some(scope.value(&formulas[0])));
                let Some(condition) = condition else { return };
                body.extend(before.iter().cloned());
                if matches!(kind, TypedKind::Repeat) {
                    Statement::Repeat(body, condition)
                } else {
                    self.scope.statements.extend(before);
                    Statement::While(condition, body)
                }
            }
            TypedKind::Exit => Statement::Text("EXIT;".to_owned()),
            TypedKind::Return => Statement::Text("RETURN;".to_owned()),
        };
        self.scope.statements.push(statement);
    }

    fn chart(
        &mut self,
        chart: &Chart,
        conditions: &[Formula],
        times: &[Formula],
        actions: &[Vec<TypedStatement>],
    ) -> Body {
        let (mut chart, mut names, mut times) = (chart.clone(), NameMap::default(), times.iter());
        for name in chart
            .steps
            .iter_mut()
            .map(|step| &mut step.name)
            .chain(chart.actions.iter_mut().map(|action| &mut action.name))
        {
            let given = self.scope.own_name(name);
            self.scope
                .signals
                .extend(["X", "T"].map(|field| (SignalName::of(name).with_pin(field), format!("{given}.{field}"))));
            names.insert(std::mem::replace(name, Name::new(&given)), Name::new(&given));
        }
        for association in chart.steps.iter_mut().flat_map(|step| &mut step.associations) {
            let variable = || Name::new(&self.scope.signals[&SignalName::of(&association.action)]);
            association.action = names.get(&association.action).cloned().unwrap_or_else(variable);
            association.time =
                association.time.as_ref().and_then(|_| times.next()).map(|time| self.scope.value(time).to_string());
        }
        for (transition, condition) in chart.transitions.iter_mut().zip(conditions) {
            transition
                .from
                .iter_mut()
                .chain(&mut transition.to)
                .chain(&mut transition.jumps)
                .for_each(|step| *step = names[step].clone());
            transition.terms = vec![self.scope.value(condition).to_string()];
        }
        let actions = actions.iter().map(|statements| self.nested(statements)).collect();
        if !self.scope.statements.is_empty() || !self.scope.late_starts.is_empty() {
            let message =
                "a chart has no place for the statements that this condition or initial value needs on the target";
            self.scope.library.report(crate::source::Diagnostic::error(
                crate::source::Code::NotExported,
                self.scope.library.span,
                message,
            ));
        }
        Body::Chart(Box::new(chart), actions)
    }
}
