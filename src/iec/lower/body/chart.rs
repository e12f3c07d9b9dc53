//! One scan of a chart: the steps age, the transitions are tested on the old steps, and then the actions run.

use super::branches::any;
use super::slots::Storage;
use super::{Label, PouLowering};
use crate::iec::chart;
use crate::iec::dialect::ChartRules;
use crate::iec::lower::operand::{Operand, all, constant, conversion, negated, select, zero};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{Section, TypeRef, Variable};
use crate::iec::tree::{ChartBody, Condition, Expression, Mention, Path, Step, TextBody};
use crate::model::network::{Chart, ChartStep, NodeKind, Selector, StepWires, Term, Transition, TransitionWires};
use crate::source::{Code, Span};
use crate::value::{Duration, Field, Kind, Name, Scalar, Type, Value};

/// A step once the transitions have fired.
pub struct StepState {
    pub is_active: Term,
    pub time: Term,
    pub is_entered: Term,
    pub is_left: Term,
}

impl<'t> PouLowering<'t, '_> {
    pub(super) fn run_chart(&mut self, body: &'t ChartBody) {
        let Some(chart) = &self.pou.text().and_then(TextBody::whole_chart) else { return };
        let rules = self.lowering.rules.chart;
        let Some(steps) = self.declare_steps(chart) else { return };
        body.warnings.iter().cloned().chain(chart::warnings(chart)).for_each(|warning| self.report_at(None, warning));
        self.text.statement = Some((chart.steps[0].span, "the chart".to_owned()));
        self.warn_of_codesys("a chart");
        let (elapsed, has_started) = self.tick();
        let mut old = Vec::new();
        self.elapsed = Some(elapsed.clone());
        for (step, storage) in chart.steps.iter().zip(&steps) {
            self.come_to_step(step);
            let (is_active, time) = self.read_step(storage);
            let aged = Term::operator("ADD", &Type::TIME, [time.clone(), elapsed.clone()]);
            let node = self.write_step(storage, None, select(is_active.clone(), &Type::TIME, time, aged));
            self.nodes[node].is_hidden = true;
            old.push(is_active);
        }

        let may_fire = if rules == ChartRules::Standard { has_started.clone() } else { Term::boolean(true) };
        let kept: Option<Vec<_>> = (rules == ChartRules::Codesys).then(|| {
            chart.transitions.iter().map(|it| self.chart_memory(&format!("{}_due", stem_of(it)), Type::BOOL)).collect()
        });
        let fired = match &kept {
            Some(kept) => kept.iter().map(|flag| self.recall(flag)).collect(),
            None => self.test_transitions(body, old.clone(), &may_fire),
        };
        let states = self.move_on(chart, &steps, old, &fired, &has_started);
        self.run_actions(chart, &states, &elapsed);
        if let Some(kept) = kept {
            let active = states.iter().map(|state| state.is_active.clone()).collect();
            let due = self.test_transitions(body, active, &may_fire);
            kept.iter().zip(due).for_each(|(flag, is_due)| _ = self.remember(flag, is_due));
        }
        self.chart_wires.steps =
            states.into_iter().map(|it| StepWires { is_active: it.is_active, time: it.time }).collect();
    }

    /// Each is a variable with the fields X and T. None if the chart has an error.
    fn declare_steps(&mut self, chart: &Chart) -> Option<Vec<Storage>> {
        let mut errors = chart::errors(chart, self.pou.span);
        for step in chart.steps.iter().filter(|step| self.locals.contains_key(&step.name)) {
            let problem = Problem::new(Code::DeclaredTwice, format!("`{}` is both a variable and a step", step.name));
            errors.push(problem.hint("letter case does not count").at(step.span));
        }
        if !errors.is_empty() {
            errors.into_iter().for_each(|error| self.report_at(None, error));
            return None;
        }
        let fields = [("X", Type::BOOL), ("T", Type::TIME)].map(|(name, ty)| Field { name: Name::new(name), ty });
        let ty = Type::from(Kind::Struct(Name::new("SFC_STEP"), fields.into()));
        let declare = |step: &ChartStep| {
            let name = self.names.claim(step.name.as_str());
            let storage = self.chart_variable(name, ty.clone().with_default(&[step.is_initial.into(), 0]), step.span);
            self.slots.named.insert(step.name.clone(), storage.clone());
            storage
        };
        Some(chart.steps.iter().map(declare).collect())
    }

    fn chart_variable(&mut self, name: Name, ty: Type, span: Span) -> Storage {
        let variable = Variable::new(name.clone(), Section::Chart, TypeRef::Named(Name::new("")), span);
        let storage = self.declare_port(variable, name, &ty);
        self.nodes[self.slots.all[storage.slot].start].is_hidden = true;
        storage
    }

    /// A variable that the chart keeps for itself. It has to be written, or it would be an input.
    pub(super) fn chart_memory(&mut self, wanted: &str, ty: Type) -> Storage {
        let name = self.names.claim(&wanted.replace(|it: char| !it.is_alphanumeric(), "_"));
        self.chart_variable(name, ty, self.span_of(None))
    }

    pub(super) fn recall(&mut self, memory: &Storage) -> Term {
        Term::node(self.seen_here(memory.slot, self.slots.all[memory.slot].latest))
    }

    pub(super) fn remember(&mut self, memory: &Storage, value: Term) -> Term {
        Term::node(self.write(memory.slot, value, false))
    }

    /// The time since the chart last ran, and whether it has.
    fn tick(&mut self) -> (Term, Term) {
        let [clock, started] =
            [("chart_clock", Type::TIME), ("chart_started", Type::BOOL)].map(|(name, ty)| self.chart_memory(name, ty));
        let (then, has_started) = (self.recall(&clock), self.recall(&started));
        let now = self.remember(&clock, Term::call("CLOCK", &Type::BOOL, []));
        self.remember(&started, Term::boolean(true));
        let since = select(
            has_started.clone(),
            &Type::TIME,
            zero(&Type::TIME),
            Term::operator("SUB", &Type::TIME, [now, then]),
        );
        (self.named("elapsed", Operand::new(since, Type::TIME)).term, has_started)
    }

    /// matiec adds a step's time up to one second and 10⁹ nanoseconds, and takes that to be less than two seconds.
    pub(super) fn step_time_as_compared(&mut self, time: Term) -> Term {
        let Some(elapsed) = self.elapsed.clone().filter(|_| self.lowering.rules.chart == ChartRules::Matiec) else {
            return time;
        };
        let (lint, is) =
            (Type::of(Scalar::Lint), |test, one: &Term, other| Term::operator(test, &Type::TIME, [one.clone(), other]));
        let whole_seconds = |time: &Term| {
            let with_thousand = |term, operator| Term::operator(operator, &lint, [term, constant(Scalar::Lint, 1000)]);
            let millis =
                ["DIV", "MUL"].into_iter().fold(conversion(time.clone(), Scalar::Time, Scalar::Lint), with_thousand);
            conversion(millis, Scalar::Lint, Scalar::Time)
        };
        let is_short = all([
            is("EQ", &time, whole_seconds(&time)),
            is("GT", &time, zero(&Type::TIME)),
            is("NE", &elapsed, whole_seconds(&elapsed)),
        ]);
        let less = is("SUB", &time, Term::Literal(Value::scalar(Scalar::Time, Duration::from_micros(1).bits())));
        let compared = self.named("time", Operand::new(select(is_short, &Type::TIME, time, less), Type::TIME)).term;
        if let Some(node) = compared.as_node() {
            self.nodes[node].is_hidden = true;
        }
        compared
    }

    /// Whether it is the T of a step.
    pub(super) fn is_step_time(&self, operand: &Expression) -> bool {
        let Expression::Path(Path { root, steps, .. }) = operand else { return false };
        let is_step =
            || self.slots.named.get(root).is_some_and(|it| self.slots.all[it.slot].variable.section == Section::Chart);
        matches!(&steps[..], [Step::Field(field)] if field.is("T")) && is_step()
    }

    fn come_to_step(&mut self, step: &ChartStep) {
        self.text.statement = Some((step.span, format!("the step `{}`", step.name)));
    }

    fn read_step(&mut self, step: &Storage) -> (Term, Term) {
        let whole = Operand::boolean(self.recall(step));
        let field = |name, ty| whole.clone().part(Selector::Field(Name::new(name)), ty).term;
        (field("X", Type::BOOL), field("T", Type::TIME))
    }

    fn write_step(&mut self, step: &Storage, is_active: Option<Term>, time: Term) -> usize {
        let with =
            |whole, (field, part)| Term::With(Box::new(whole), vec![Selector::Field(Name::new(field))], Box::new(part));
        let changed = is_active.map(|it| ("X", it)).into_iter().chain([("T", time)]).fold(self.recall(step), with);
        self.write(step.slot, changed, true)
    }

    /// Whether each transition fires. `active` says that of each step.
    fn test_transitions(&mut self, body: &'t ChartBody, mut active: Vec<Term>, may_fire: &Term) -> Vec<Term> {
        let (transitions, rules, positions) =
            (&body.chart.transitions, self.lowering.rules.chart, body.chart.positions());
        let mut fired = vec![Term::Open; transitions.len()];
        self.chart_wires.transitions =
            vec![TransitionWires { condition: Term::Open, terms: Vec::new() }; transitions.len()];
        for at in order_of_tests(transitions, rules) {
            let (transition, stem) = (&transitions[at], stem_of(&transitions[at]));
            self.text.statement = Some((transition.span, format!("the transition {}", transition.way())));
            let sources = || transition.from.iter().map(|name| positions[name]);
            let is_enabled = all(sources().map(|step| active[step].clone()).chain([may_fire.clone()]));
            let terms = self.terms_of(transition, &body.conditions[at], &is_enabled);
            let terms = self.or_report(terms).unwrap_or_else(|| vec![Term::Open]);
            let condition = self.chart_wire(&format!("{stem}_condition"), all(terms.clone()));
            // A step is good whatever its conditions are worked out from, or one bad scan would leave it bad for ever.
            fired[at] =
                self.chart_wire(&stem, all([is_enabled, Term::call("MARK_GOOD", &Type::BOOL, [condition.clone()])]));
            if rules != ChartRules::Matiec || transition.priority.is_some() {
                for step in sources() {
                    let is_still = all([active[step].clone(), negated(fired[at].clone())]);
                    active[step] = self.named("and", Operand::boolean(is_still)).term;
                }
            }
            self.chart_wires.transitions[at] = TransitionWires { condition, terms };
        }
        fired
    }

    fn chart_wire(&mut self, wanted: &str, term: Term) -> Term {
        let label = Label::Named(self.names.claim(wanted));
        let node = self.add_node(label, Some(Type::BOOL), Some(NodeKind::Wire(term)));
        self.map_statement(node, Term::node(node));
        Term::node(node)
    }

    /// The parts of a condition. What can change a variable runs only while the transition is enabled.
    fn terms_of(&mut self, transition: &Transition, condition: &'t Condition, is_enabled: &Term) -> Checked<Vec<Term>> {
        let (statements, test, span) = match condition {
            Condition::Expression(statements, test, span) => (statements, test, *span),
            Condition::Wire(end) => {
                let outer = self.current.replace(*end);
                let power = self.input(&self.elements[*end].inputs[0]);
                let truth = power.map(|power| power.map_or(Term::boolean(false), |it| self.as_boolean(it)));
                self.current = outer;
                return Ok(vec![truth?]);
            }
        };
        let (mentions, subject) = (test.mentions(), self.current_name());
        // A transition that has a body of its own is an action, which leaves its result in a variable of its name.
        let bodies =
            mentions.iter().filter_map(|it| if let Mention::Read(path) = it { Some(&path.root) } else { None });
        let bodies: Vec<_> = bodies.filter(|name| self.locals.contains_key(*name) && self.has_action(name)).collect();
        let has_effect = !statements.is_empty() || mentions.iter().any(|it| !matches!(it, Mention::Read(_)));
        let (guard, outer) =
            (if has_effect { is_enabled.clone() } else { Term::boolean(true) }, self.text.statement.clone());
        for name in bodies {
            self.only_if(is_enabled.clone(), |this| this.run_action(name))?;
        }
        let terms = self.only_if(guard, |this| {
            this.run_to_the_end(statements);
            this.come_to(span, subject);
            this.text.operand_conditions = vec![is_enabled.clone()];
            let mut terms = Vec::new();
            for part in parts_of(test, transition.terms.len()) {
                terms.push(this.condition(part).map_err(|problem| problem.at(span))?);
                this.text.operand_conditions.extend(terms.last().cloned());
            }
            Ok(terms)
        });
        (self.text.statement, self.text.operand_conditions) = (outer, Vec::new());
        terms
    }

    fn move_on(
        &mut self,
        chart: &Chart,
        steps: &[Storage],
        old: Vec<Term>,
        fired: &[Term],
        has_started: &Term,
    ) -> Vec<StepState> {
        let (positions, mut ways) = (chart.positions(), vec![[Vec::new(), Vec::new()]; steps.len()]);
        for (transition, fires) in chart.transitions.iter().zip(fired) {
            transition.to.iter().for_each(|name| ways[positions[name]][0].push(fires.clone()));
            transition.from.iter().for_each(|name| ways[positions[name]][1].push(fires.clone()));
        }
        let mut states = Vec::new();
        for (((step, storage), was_active), ways) in chart.steps.iter().zip(steps).zip(old).zip(ways) {
            self.come_to_step(step);
            let ([is_entered, is_left], (_, aged)) = (ways.map(any), self.read_step(storage));
            let is_active = any([is_entered.clone(), all([was_active.clone(), negated(is_left.clone())])]);
            self.write_step(storage, Some(is_active), select(is_entered.clone(), &Type::TIME, aged, zero(&Type::TIME)));
            let (is_active, time) = self.read_step(storage);
            let (is_entered, is_left) = match self.lowering.rules.chart {
                ChartRules::Matiec => (
                    all([is_active.clone(), negated(was_active.clone())]),
                    all([was_active, negated(is_active.clone())]),
                ),
                _ if step.is_initial => (any([is_entered, negated(has_started.clone())]), is_left),
                _ => (is_entered, is_left),
            };
            states.push(StepState { is_active, time, is_entered, is_left });
        }
        states
    }
}

/// The lowest number first. matiec keeps a transition that has none in its place.
fn order_of_tests(transitions: &[Transition], rules: ChartRules) -> Vec<usize> {
    let mut order = Vec::<usize>::new();
    let unranked = if rules == ChartRules::Matiec { 0 } else { u32::MAX };
    for (at, transition) in transitions.iter().enumerate() {
        let is_later =
            |priority| order.iter().position(|other| transitions[*other].priority.unwrap_or(unranked) > priority);
        order.insert(transition.priority.and_then(is_later).unwrap_or(order.len()), at);
    }
    order
}

/// As in `Fill_to_Heat`.
fn stem_of(transition: &Transition) -> String {
    format!("{}_to_{}", transition.from[0].as_str(), transition.to[0].as_str())
}

/// The `count` operands of a chain of ANDs.
fn parts_of(mut test: &Expression, count: usize) -> Vec<&Expression> {
    let mut parts = Vec::new();
    while let Expression::Operation("AND", operands) = test
        && parts.len() + 1 < count
    {
        parts.push(&operands[1]);
        test = &operands[0];
    }
    parts.push(test);
    parts.reverse();
    parts
}
