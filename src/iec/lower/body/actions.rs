//! Action control: from a chart's active steps and their qualifiers to the actions that run.

use super::PouLowering;
use super::branches::any;
use super::chart::StepState;
use crate::iec::dialect::ChartRules;
use crate::iec::lower::operand::{Operand, all, negated, select, zero};
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::Expression;
use crate::model::network::{Association, Chart, Qualifier, Term};
use crate::source::Code;
use crate::value::{Name, NameMap, Type};

/// An association, and the state of its step.
type Use<'a> = (&'a Association, &'a StepState);

/// What the steps ask of one action in this scan.
struct Demands {
    /// In the order of the steps: when one turns it on and, by matiec's rules, when it turns it off again.
    direct: Vec<(Term, Term)>,
    set: Term,
    /// By an R, or because the time of an SL is up.
    reset: Term,
    /// By an R alone.
    is_stopped: Term,
}

impl PouLowering<'_, '_> {
    /// Variables are written first, and then the actions run.
    pub(super) fn run_actions(&mut self, chart: &Chart, states: &[StepState], elapsed: &Term) {
        let (mut uses, mut variables) = (NameMap::<Vec<Use>>::default(), Vec::new());
        let actions: NameMap<_> = chart.actions.iter().map(|action| (action.name.clone(), ())).collect();
        for (association, state) in
            chart.steps.iter().zip(states).flat_map(|(step, it)| step.associations.iter().map(move |each| (each, it)))
        {
            let own = uses.entry(association.action.clone()).or_default();
            variables
                .extend((own.is_empty() && !actions.contains_key(&association.action)).then_some(&association.action));
            own.push((association, state));
        }
        let mut actions: Vec<_> =
            chart.actions.iter().map(|it| &it.name).filter(|name| uses.contains_key(*name)).collect();
        if self.lowering.rules.chart == ChartRules::Codesys {
            actions.sort_by_cached_key(|name| turn_in_codesys(name, &uses[*name]));
        }
        // All of it is decided before any action runs, so that one which writes a time or a step changes nothing yet.
        let mut decide = |name: &Name| self.demands(name, &uses[name], elapsed);
        let demands: Vec<_> = variables.iter().chain(&actions).map(|name| decide(name)).collect();
        for (at, (name, demands)) in variables.iter().chain(&actions).zip(demands).enumerate() {
            self.come_to_action(name, &uses[*name]);
            let ran = match at < variables.len() {
                true => self.write_action_variable(name, demands, chart),
                false => self.run_if_demanded(name, demands, &uses[*name]),
            };
            let ran = self.or_report(ran).unwrap_or(Term::Open);
            self.chart_wires.actions.insert((*name).clone(), ran);
        }
    }

    fn come_to_action(&mut self, name: &Name, uses: &[Use]) {
        self.text.statement = Some((uses[0].0.span, format!("the action `{}`", name.as_str())));
    }

    fn demands(&mut self, name: &Name, uses: &[Use], elapsed: &Term) -> Demands {
        self.come_to_action(name, uses);
        let (mut direct, mut set, mut stops) = (Vec::new(), Vec::new(), Vec::new());
        let (mut delays, mut limits) = (Vec::new(), Vec::new());
        for (association, step) in uses {
            let StepState { is_active, is_entered, is_left, .. } = step;
            let time = association.time.as_ref().map_or(Term::Open, |time| self.time_of(time, association));
            let mut while_aged = |test| {
                let age = self.step_time_as_compared(step.time.clone());
                all([is_active.clone(), Term::operator(test, &Type::TIME, [age, time.clone()])])
            };
            match association.qualifier {
                Qualifier::N | Qualifier::Main => direct.push((is_active.clone(), is_left.clone())),
                Qualifier::L => direct.push((while_aged("LT"), any([is_left.clone(), is_active.clone()]))),
                Qualifier::D => direct.push((while_aged("GE"), is_left.clone())),
                Qualifier::P | Qualifier::P1 => direct.push((is_entered.clone(), Term::boolean(true))),
                Qualifier::P0 => direct.push((is_left.clone(), Term::boolean(true))),
                Qualifier::S => set.push(is_active.clone()),
                Qualifier::R => stops.push(is_active.clone()),
                Qualifier::Sd => delays.push((is_entered.clone(), time)),
                Qualifier::Ds => delays.extend([(is_left.clone(), zero(&Type::TIME)), (is_entered.clone(), time)]),
                Qualifier::Sl => {
                    set.push(is_entered.clone());
                    limits.push((is_entered.clone(), time));
                }
            }
        }
        let is_stopped = any(stops);
        let mut count_down = |suffix, starts: Vec<_>| {
            (!starts.is_empty())
                .then(|| self.count_down(&format!("{}_{suffix}", name.as_str()), starts, &is_stopped, elapsed))
        };
        set.extend(count_down("delay", delays));
        let reset = any(count_down("limit", limits).into_iter().chain([is_stopped.clone()]));
        Demands { direct, set: any(set), reset, is_stopped }
    }

    fn time_of(&mut self, text: &str, association: &Association) -> Term {
        let time = self.parse(text).and_then(|time| self.evaluate(&time)?.fitted(&Type::TIME, || self.current_name()));
        self.or_report(time.map_err(|problem| problem.at(association.span))).unwrap_or(Term::Open)
    }

    /// TRUE in the scan in which a time runs out. Each of `starts` says when the time is set, and to what.
    fn count_down(&mut self, wanted: &str, starts: Vec<(Term, Term)>, is_stopped: &Term, elapsed: &Term) -> Term {
        let (memory, time, none) = (self.chart_memory(wanted, Type::TIME), &Type::TIME, zero(&Type::TIME));
        let (before, is_standard) = (self.recall(&memory), self.lowering.rules.chart != ChartRules::Matiec);
        let is_up = Term::operator("LE", time, [before.clone(), elapsed.clone()]);
        let mut ends = vec![all([Term::operator("GT", time, [before.clone(), none.clone()]), is_up.clone()])];
        let mut left = select(is_up, time, Term::operator("SUB", time, [before, elapsed.clone()]), none.clone());
        for (is_now, new) in starts {
            if is_standard && new != none {
                ends.push(all([is_now.clone(), Term::operator("LE", time, [new.clone(), none.clone()])]));
            }
            left = self.named("time", Operand::new(select(is_now, time, left, new), Type::TIME)).term;
        }
        self.remember(&memory, if is_standard { select(is_stopped.clone(), time, left, none) } else { left });
        any(ends)
    }

    /// The standard's Q. By matiec's rules a later step can turn off what an earlier one has turned on.
    fn is_demanded(&mut self, name: &Name, Demands { direct, set, reset, is_stopped }: Demands) -> Term {
        let stored = (set != Term::boolean(false)).then(|| {
            let memory = self.chart_memory(&format!("{}_stored", name.as_str()), Type::BOOL);
            let before = self.recall(&memory);
            self.remember(&memory, all([any([before, set]), negated(reset)]))
        });
        match self.lowering.rules.chart {
            ChartRules::Matiec => any([self.step_by_step(Term::boolean(false), direct)].into_iter().chain(stored)),
            _ => all([any(direct.into_iter().map(|(on, _)| on).chain(stored)), negated(is_stopped)]),
        }
    }

    fn step_by_step(&mut self, mut state: Term, direct: Vec<(Term, Term)>) -> Term {
        for (on, off) in direct {
            let is_forgotten = state == Term::boolean(false) || off == Term::boolean(true);
            let next = if is_forgotten { on } else { any([on, all([state, negated(off)])]) };
            state = self.named("or", Operand::boolean(next)).term;
        }
        state
    }

    fn write_action_variable(&mut self, name: &Name, demands: Demands, chart: &Chart) -> Checked<Term> {
        let unknown = || {
            let known = chart.actions.iter().map(|it| it.name.as_str()).chain(self.locals.keys().map(Name::as_str));
            let message = format!("`{}` is neither an action nor a variable", name.as_str());
            Problem::new(Code::UnknownName, message).suggest(name.as_str(), known)
        };
        let (unknown, Ok(Expression::Path(path))) = (unknown(), self.parse(name.as_str())) else {
            return Err(unknown());
        };
        let old =
            self.read(&path).map_err(|problem| if problem.code() == Code::UnknownName { unknown } else { problem })?;
        let old =
            Operand { text: Some(name.as_str().to_owned()), ..old }.fitted(&Type::BOOL, || self.current_name())?;
        let new = match self.lowering.rules.chart {
            ChartRules::Matiec => {
                all([any([self.step_by_step(old, demands.direct), demands.set]), negated(demands.reset)])
            }
            _ => self.is_demanded(name, demands),
        };
        let node = self.assign_path(&path, Operand::boolean(new), None, None)?;
        self.map_statement(node, Term::node(node));
        Ok(self.assigned.clone())
    }

    fn run_if_demanded(&mut self, name: &Name, demands: Demands, uses: &[Use]) -> Checked<Term> {
        let mut runs = self.is_demanded(name, demands);
        if self.lowering.rules.chart == ChartRules::Codesys && uses.iter().any(|(it, _)| has_final_scan(it.qualifier)) {
            let memory = self.chart_memory(&format!("{}_active", name.as_str()), Type::BOOL);
            runs = any([self.recall(&memory), self.remember(&memory, runs)]);
        }
        let (runs, statement) = (self.decision(runs), self.text.statement.clone());
        self.only_if(runs.clone(), |this| {
            let ran = this.run_action(name);
            this.text.statement = statement;
            ran
        })?;
        Ok(runs)
    }
}

fn has_final_scan(qualifier: Qualifier) -> bool {
    !matches!(qualifier, Qualifier::P0 | Qualifier::P1 | Qualifier::Main)
}

/// Exit actions, entry actions and main actions run first, and then the others in the order of the alphabet.
fn turn_in_codesys(name: &Name, uses: &[Use]) -> (usize, String) {
    let early = [Qualifier::P0, Qualifier::P1, Qualifier::Main].iter().position(|it| *it == uses[0].0.qualifier);
    early.map_or_else(|| (usize::MAX, name.as_str().to_uppercase()), |turn| (turn, String::new()))
}
