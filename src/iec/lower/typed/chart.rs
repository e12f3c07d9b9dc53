//! A chart for a target. Where that is matiec and the chart was not written for it, its quirks are made up for.

use super::{Kept, Typer};
use crate::iec::dialect::ChartRules;
use crate::iec::lower::operand::Operand;
use crate::iec::tree::{ChartBody, Condition, Expression, Mention, Path, Step, TextBody};
use crate::model::formula::{Formula, SignalName, TypedBody};
use crate::model::network::{Chart, Qualifier};
use crate::value::{Name, Type};

const OTHER_RULES: &str = "a chart that the target would run by other rules";
/// Less than any period that is whole milliseconds.
const MARGIN_MICROS: i128 = 500;

impl Typer<'_, '_> {
    pub(super) fn is_step(&self, name: &Name) -> bool {
        self.pou
            .text()
            .and_then(|text| text.chart.as_ref())
            .is_some_and(|own| own.chart.steps.iter().any(|step| step.name == *name))
    }

    pub(super) fn chart(&mut self, text: &TextBody, own: &ChartBody) -> Kept<TypedBody> {
        let mut chart = text.whole_chart().ok_or(OTHER_RULES)?;
        match (self.lowering.rules.chart, self.target.chart) {
            (source, target) if source == target => {}
            (ChartRules::Standard, ChartRules::Matiec) if self.unit.period.as_micros() % 1000 == 0 => {
                self.check_for_matiec(text, &chart)?;
                self.shifts_times = true;
                give_priorities(&mut chart);
            }
            _ => return Err(OTHER_RULES),
        }
        let (mut conditions, mut times) = (Vec::new(), Vec::new());
        for (transition, condition) in chart.transitions.iter().zip(&own.conditions) {
            self.span = transition.span;
            let has_body = |test: &Expression| test.mentions().iter().any(|it| chart.action(&it.path().root).is_some());
            let test = match condition {
                Condition::Expression(statements, test, _) if statements.is_empty() && !has_body(test) => {
                    self.value_as(test, &Type::BOOL)?
                }
                _ => return Err("a transition that has a body of its own"),
            };
            // matiec would leave an initial step in the first scan, before its actions have run.
            let initial = chart
                .steps
                .iter()
                .find(|step| self.shifts_times && step.is_initial && transition.from.contains(&step.name));
            let age = initial.map(|step| Formula::signal(SignalName::of(&step.name).with_pin("T"), &Type::TIME));
            conditions.push(Formula::all(
                [test].into_iter().chain(age.map(|age| age.compared("GT", Formula::zero(&Type::TIME)))),
            ));
        }
        for association in chart.steps.iter().flat_map(|step| &step.associations) {
            self.span = association.span;
            let is_action = chart.action(&association.action).is_some();
            if association.qualifier == Qualifier::Main || !is_action && self.variable(&association.action)?.is_none() {
                return Err("an action that the standard has no form for");
            }
            if let Some(time) = &association.time {
                let time = crate::iec::st::expression(time, self.lowering.rules).map_err(|_| OTHER_RULES)?;
                let time = self.value_as(&time, &Type::TIME).map(|time| self.shifted(time))?;
                times
                    .push(Some(time).filter(|it| it.operands.is_empty()).ok_or("a time that is worked out in a step")?);
            }
        }
        self.open_actions += 1;
        let actions =
            text.actions.iter().map(|action| self.text(&action.written, &action.statements)).collect::<Kept<_>>()?;
        Ok(TypedBody::Chart { chart: Box::new(chart), conditions, times, actions, is_adapted: self.shifts_times })
    }

    /// matiec turns an action off when any step that names it is left, unless a later step turns it on again.
    fn check_for_matiec(&mut self, text: &TextBody, chart: &Chart) -> Kept<()> {
        let positions = chart.positions();
        let uses =
            || chart.steps.iter().enumerate().flat_map(|(at, step)| step.associations.iter().map(move |it| (at, it)));
        let has_one_token = chart.steps.iter().filter(|it| it.is_initial).count() == 1
            && chart.transitions.iter().all(|it| it.to.len() == 1);
        for (step, association) in uses() {
            self.span = association.span;
            let others: Vec<_> = uses().filter(|(_, it)| it.action == association.action).collect();
            let are_all = |allowed: &[Qualifier]| others.iter().all(|(_, it)| allowed.contains(&it.qualifier));
            let mut next = chart
                .leaving(&chart.steps[step].name)
                .flat_map(|at| &chart.transitions[at].to)
                .map(|name| positions[name]);
            let leads_back = next.any(|next| next <= step && others.iter().any(|(other, _)| *other == next));
            let is_same = match association.qualifier {
                Qualifier::S | Qualifier::R => are_all(&[Qualifier::S, Qualifier::R]),
                Qualifier::N => {
                    others.len() == 1 && !leads_back || are_all(&[Qualifier::N]) && has_one_token && !leads_back
                }
                Qualifier::P | Qualifier::P1 if chart.steps[step].is_initial => false,
                Qualifier::P | Qualifier::P1 | Qualifier::P0 | Qualifier::L | Qualifier::D => {
                    others.len() == 1 && !leads_back
                }
                _ => false,
            };
            let is_assigned =
                text.mentions().iter().any(|it| matches!(it, Mention::Write(path) if path.root == association.action));
            let starts_on = self.declaration(&association.action).is_some_and(|variable| variable.initial.is_some());
            if !is_same || is_assigned || starts_on {
                return Err("an action that the target would turn on and off by other rules");
            }
        }
        Ok(())
    }

    /// matiec takes a step's time at a whole second to be a little less than that.
    fn shifted(&self, time: Formula) -> Formula {
        let is_hit = self.shifts_times && time.as_integer().is_none_or(|micros| micros > 0 && micros % 1_000_000 == 0);
        if is_hit { time.combined("SUB", Formula::number(&Type::TIME, MARGIN_MICROS)) } else { time }
    }

    pub(super) fn shift_step_time(
        &mut self,
        operator: &str,
        operands: &[Expression],
        values: &mut [Operand],
    ) -> Kept<()> {
        let is_time = |it: &Expression| matches!(it, Expression::Path(Path { root, steps, .. }) if self.is_step(root) && matches!(&steps[..], [Step::Field(field)] if field.is("T")));
        let limit = match (operator, operands.iter().position(is_time).filter(|_| self.shifts_times)) {
            ("EQ" | "NE", Some(_)) => return Err(OTHER_RULES),
            ("GE" | "LT", Some(0)) => 1,
            ("LE" | "GT", Some(1)) => 0,
            _ => return Ok(()),
        };
        let time = self.shifted(self.fitted(values[limit].clone(), &Type::TIME)?);
        values[limit] = self.operand_of(time);
        Ok(())
    }
}

/// Without them matiec fires every alternative that is TRUE.
fn give_priorities(chart: &mut Chart) {
    if chart.steps.iter().any(|step| chart.leaving(&step.name).count() > 1) {
        let mut order: Vec<_> = (0..chart.transitions.len()).collect();
        order.sort_by_key(|at| chart.transitions[*at].priority.unwrap_or(u32::MAX));
        order.into_iter().zip(1..).for_each(|(at, priority)| chart.transitions[at].priority = Some(priority));
    }
}
