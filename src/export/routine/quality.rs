//! IEC 61131-3 has no quality, so a signal that needs its own gets a twin of BOOLs, TRUE where it is bad.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::blocks::{AND_IS_BAD, FINITE, IS_FINITE, OR_IS_BAD};
use super::parts::{Routine, RoutineSignal, Step, Work};
use crate::model::formula::{Formula, Operator, SignalName};
use crate::source::{Code, Diagnostic};
use crate::value::{Field, Kind, Name, Scalar, Type, Value};

/// From twice this on, an LREAL rounds to an infinite REAL. matiec takes no literal as large as that.
const HALF_OVERFLOW: f64 = 3.402_823_567_797_336_6e38 / 2.0;

struct Twins(FxHashSet<SignalName>);

impl Routine {
    /// Afterwards no formula tests or marks quality.
    pub(super) fn add_quality(&mut self, warnings: &mut Vec<Diagnostic>) {
        let twins = Twins(self.signals.iter().filter(|it| it.has_quality).map(|it| it.name.clone()).collect());
        let with_twin = |signal: RoutineSignal| {
            let twin = signal.has_quality.then(|| RoutineSignal {
                name: signal.name.quality(),
                ty: mask(&signal.ty),
                doc: String::new(),
                address: None,
                ..signal.clone()
            });
            [Some(signal), twin].into_iter().flatten()
        };
        self.signals = std::mem::take(&mut self.signals).into_iter().flat_map(with_twin).collect();
        self.steps = twins.steps(std::mem::take(&mut self.steps), warnings);
        self.steps.iter_mut().for_each(|step| step.change_formulas(&mut |formula| twins.value(formula)));
    }
}

impl Formula {
    /// Where no signal has a twin.
    pub fn without_quality(self) -> Self {
        Twins(FxHashSet::default()).value(self)
    }
}

/// The same shape, of BOOLs.
fn mask(ty: &Type) -> Type {
    match ty.element() {
        Some((bounds, element)) => mask(element).array(bounds),
        None if ty.depth() == 0 => Type::BOOL,
        None => {
            let fields: Arc<[_]> = ty.fields().into_iter().map(|it| Field { ty: mask(&it.ty), ..it }).collect();
            let name = if let Kind::Struct(name, _) = ty.kind() { name.as_str() } else { "Command" };
            Kind::Struct(Name::new(&format!("{name}_bad")), fields).into()
        }
    }
}

/// A mask that is TRUE all over while `condition` is.
fn spoiled(condition: Formula, bad: Formula) -> Formula {
    let all = Value { ty: bad.ty.clone(), leaves: vec![1; bad.ty.leaf_count()] };
    if bad.ty == Type::BOOL { Formula::any([condition, bad]) } else { condition.select(bad, all.into()) }
}

fn any_part(bad: Formula) -> Formula {
    match bad.ty.innermost().fields().is_empty() {
        _ if bad.is_zero() => Formula::boolean(false),
        true => Formula::any([bad]),
        false => {
            Formula::any([bad.mapped(&|it| {
                Formula::any(it.ty.fields().iter().map(|field| any_part(it.clone().field(&field.name))))
            })])
        }
    }
}

impl Twins {
    fn steps(&self, steps: Vec<Step>, warnings: &mut Vec<Diagnostic>) -> Vec<Step> {
        let mut all = Vec::new();
        for mut step in steps {
            let mut twin = None;
            match &mut step.work {
                Work::Assign(signal, value) => {
                    twin = self.0.contains(signal).then(|| Work::Assign(signal.quality(), self.bad(value)))
                }
                Work::Call(call) => {
                    let inputs = call.inputs.iter().map(|(pin, value)| (pin.quality(), value));
                    let inputs: Vec<_> =
                        inputs.filter(|it| call.callee.has_pin(&it.0)).map(|it| (it.0, self.bad(it.1))).collect();
                    let outputs = call
                        .outputs
                        .iter()
                        .filter(|(pin, to)| self.0.contains(to) && call.callee.has_pin(&pin.quality()));
                    let outputs: Vec<_> = outputs.map(|(pin, to)| (pin.quality(), to.quality())).collect();
                    if !outputs.is_empty() && call.enable.as_ref().is_some_and(|enable| !self.bad(enable).is_zero()) {
                        let message =
                            format!("in the export, a bad EN does not make the outputs of `{}` bad", call.member);
                        warnings.push(Diagnostic::warning(Code::NotExported, step.span, message));
                    }
                    call.inputs.extend(inputs.into_iter().filter(|(_, bad)| call.is_shared || !bad.is_zero()));
                    call.outputs.extend(outputs);
                }
                Work::Loop(own) => {
                    let carried = own.carried.iter().filter(|(signal, ..)| self.0.contains(signal));
                    let twins: Vec<_> =
                        carried.map(|(it, first, next)| (it.quality(), self.bad(first), self.bad(next))).collect();
                    own.carried.extend(twins);
                    own.steps = self.steps(std::mem::take(&mut own.steps), warnings);
                }
            }
            let twin = twin.map(|work| Step {
                counters: step.counters.clone(),
                indices: step.indices.clone(),
                span: step.span,
                ..Step::new(work)
            });
            all.extend([Some(step), twin].into_iter().flatten());
        }
        all
    }

    fn value(&self, formula: Formula) -> Formula {
        // A test has to see the marks below it, so this goes from the outside in.
        fn tested(twins: &Twins, mut formula: Formula) -> Formula {
            if formula.is_block("IS_BAD") {
                return tested(twins, any_part(twins.bad(&formula.operands[0])));
            }
            if formula.is_block("MARK_BAD") || formula.is_block("MARK_GOOD") {
                return tested(twins, formula.operands.swap_remove(0));
            }
            Formula { operands: formula.operands.into_iter().map(|it| tested(twins, it)).collect(), ..formula }
        }
        tested(self, formula).rewritten(&mut |part| part)
    }

    fn any_bad<'a>(&self, formulas: impl IntoIterator<Item = &'a Formula>) -> Formula {
        let mut terms: Vec<_> = formulas.into_iter().map(|it| any_part(self.bad(it))).collect();
        terms.dedup();
        Formula::any(terms)
    }

    /// It follows [`crate::circuit::step`].
    fn bad(&self, formula: &Formula) -> Formula {
        let (ty, operands) = (mask(&formula.ty), &formula.operands[..]);
        let same = |own: usize| {
            let parts: Vec<_> = operands[..own].iter().map(|it| self.bad(it)).collect();
            match parts.iter().all(Formula::is_zero) {
                true => Formula::zero(&ty),
                false => {
                    let operands = parts.into_iter().chain(operands[own..].iter().cloned()).collect();
                    Formula { ty: ty.clone(), operator: formula.operator.clone(), operands }
                }
            }
        };
        match &formula.operator {
            Operator::Signal(name) if self.0.contains(name) => Formula::signal(name.quality(), &ty),
            Operator::Previous(name, _) if self.0.contains(name) => {
                Formula::leaf(ty.clone(), Operator::Previous(name.quality(), vec![0; ty.leaf_count()]))
            }
            Operator::Block("IS_BAD" | "MARK_GOOD") => Formula::zero(&ty),
            Operator::Field(_) | Operator::Each(_) | Operator::Compose => same(operands.len()),
            Operator::Element => spoiled(self.any_bad(&operands[1..]), same(1)),
            Operator::Replace(_) => spoiled(self.any_bad(&operands[2..]), same(2)),
            Operator::Block("MARK_BAD") => {
                spoiled(Formula::any([operands[1].clone(), self.bad(&operands[1])]), self.bad(&operands[0]))
            }
            Operator::Block(choice @ ("SEL" | "MUX")) => {
                let choices: Vec<_> = operands[1..].iter().map(|it| self.bad(it)).collect();
                let chosen = match choices.iter().all(|it| *it == choices[0]) {
                    true => choices[0].clone(),
                    false => Formula::block(choice, &ty, [&operands[..1], &choices].concat()),
                };
                spoiled(Formula::any([self.bad(&operands[0]), formula.fails()]), chosen)
            }
            Operator::Block(gate @ ("AND" | "OR")) if formula.ty == Type::BOOL => self.of_gate(gate, operands),
            _ => spoiled(Formula::any([self.any_bad(operands), formula.fails()]), Formula::zero(&ty)),
        }
    }

    /// One good input that decides a gate makes it good.
    fn of_gate(&self, gate: &'static str, operands: &[Formula]) -> Formula {
        let is_open = |value: Formula| if gate == "AND" { value } else { value.inverted() };
        let (mut value, mut bad) = (Formula::boolean(gate == "AND"), Formula::boolean(false));
        for operand in operands {
            let mut next_bad = any_part(self.bad(operand));
            if operand.ty.depth() > 0 && !next_bad.is_zero() {
                let undecided = operand.clone().mapped(&|it| Formula::any([self.bad(&it), is_open(it)]));
                next_bad = Formula::all([next_bad, undecided]);
            }
            let next = Formula::block(gate, &Type::BOOL, [operand.clone()]);
            bad = match [&bad, &next_bad].map(Formula::is_zero) {
                [true, _] => Formula::all([next_bad, is_open(value.clone())]),
                [_, true] => Formula::all([bad, is_open(next.clone())]),
                _ => Formula::block(
                    if gate == "AND" { AND_IS_BAD } else { OR_IS_BAD },
                    &Type::BOOL,
                    [value.clone(), bad, next.clone(), next_bad],
                ),
            };
            value = Formula::block(gate, &Type::BOOL, [value, next]);
        }
        bad
    }
}

impl Formula {
    /// Whether its own operation has no result, whatever the quality of its operands.
    pub(super) fn fails(&self) -> Self {
        let real = || self.operands[0].clone().converted(&Scalar::Lreal.into());
        let is_finite = || Self::block(IS_FINITE, &Type::BOOL, [real()]);
        match (&self.operator, self.ty.as_scalar()) {
            (Operator::Block("DIV" | "MOD"), _) => {
                self.operands[1].clone().compared("EQ", Self::zero(&self.operands[1].ty))
            }
            (Operator::Block("MUX"), _) => {
                let (bounds, mut conditions) = (crate::value::Bounds::from_zero(self.operands.len() - 1), Vec::new());
                self.operands[0].clone().kept_within(bounds, false, &mut conditions);
                Self::all(conditions).inverted()
            }
            (Operator::Block(FINITE), _) => is_finite().inverted(),
            (Operator::Convert, Some(Scalar::Real)) if self.operands[0].ty.is_real() => {
                let size = Self::block("ABS", &Scalar::Lreal.into(), [real()]);
                let half = Self::block("MUL", &Scalar::Lreal.into(), [size, Self::long_real(0.5)]);
                Self::all([half.compared("GE", Self::long_real(HALF_OVERFLOW)), is_finite()])
            }
            (Operator::Convert, Some(to)) if self.operands[0].ty.is_real() && !to.is_real() => {
                let range = to.repr().range();
                let [least, most] = [*range.start() as f64 - 0.5, *range.end() as f64 + 0.5].map(Self::long_real);
                Self::all([real().compared("GE", least), real().compared("LT", most)]).inverted()
            }
            _ => Self::boolean(false),
        }
    }
}
