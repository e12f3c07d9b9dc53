//! The power that reaches a coil or a pin: contacts in series become an AND, and parallel branches an OR.

use super::PouLowering;
use super::wiring_state::Power;
use crate::iec::lower::operand::{Operand, all};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{ElementKind, Source};
use crate::limits;
use crate::model::network::Term;
use crate::source::Code;
use crate::value::Type;

/// The most contacts in series that one gate takes.
const MOST_IN_SERIES: usize = 16;

impl PouLowering<'_, '_> {
    /// What the wires that meet at one point give together.
    pub(super) fn power_at(&mut self, sources: &[Source]) -> Operand {
        let reader = self.current;
        self.wiring.is_reading_contacts = true;
        let updated = sources.iter().try_for_each(|source| self.update_power(source.element));
        (self.wiring.is_reading_contacts, self.current) = (false, reader);
        match self.or_report(updated) {
            Some(()) => {
                let power = self.parallel(sources);
                self.series(power)
            }
            None => Operand::faulty(),
        }
    }

    /// Works out what each contact, coil and connector up to this element passes on now.
    fn update_power(&mut self, last: usize) -> Checked<()> {
        let (elements, mut stack) = (self.elements, Vec::new());
        stack.extend(elements[last].passes_power().then_some((last, false)));
        while let Some((at, is_ready)) = stack.pop() {
            self.wiring.steps += 1;
            if self.wiring.steps > limits::ELEMENTS {
                return Err(Problem::too_large(format!(
                    "its rungs take more than {} steps to follow",
                    limits::ELEMENTS
                )));
            } else if is_ready {
                let power = self.power_after(at);
                let state = &mut self.wiring.elements[at];
                (state.power, state.is_pending) = (Some((self.wiring.generation, power)), false);
            } else if !self.wiring.has_power(at) {
                if std::mem::replace(&mut self.wiring.elements[at].is_pending, true) {
                    let message =
                        format!("{} is in a loop of wires with no block or variable in it", self.places.name(at));
                    return Err(Problem::new(Code::Loop, message));
                }
                let sources = elements[at].sources().rev().filter(|source| elements[source.element].passes_power());
                stack.push((at, true));
                stack.extend(sources.map(|source| (source.element, false)));
            }
        }
        Ok(())
    }

    fn power_after(&mut self, at: usize) -> Power {
        let element = &self.elements[at];
        self.current = Some(at);
        let mut power = self.parallel(&element.inputs[0].sources);
        let ElementKind::Contact(variable, modifiers) = &element.kind else {
            if let ElementKind::Junction(_) = element.kind {
                let carried = all(power.iter().map(|each| each.term.clone()));
                self.show(at, |wires| wires.conducts = Some(carried));
            }
            return power;
        };
        let reading = self.value_of(variable);
        let reading = self.as_boolean(reading);
        let before = self.wiring.elements[at].reading.replace(reading.clone());
        if before.as_ref().is_some_and(|before| *before != reading) {
            self.warn_of_dialect(|| {
                format!("the contact `{variable}` is read again after a coil of its rung has changed it")
            });
        }
        if power.len() >= MOST_IN_SERIES {
            power = vec![self.series(power)];
        }
        let power_in: Vec<_> = power.into_iter().map(|each| self.as_boolean(each)).collect();
        let closed = self.modified(Operand::boolean(reading.clone()), *modifiers).term;
        if before.is_none() {
            self.show(at, |wires| (wires.operand, wires.conducts) = (Some(reading), Some(closed.clone())));
        }
        let power_out = power_in.iter().cloned().chain([closed]);
        if before.is_none() {
            self.map(at, all(power_out.clone()), (!power_in.is_empty()).then(|| all(power_in.iter().cloned())));
        }
        power_out.map(Operand::boolean).collect()
    }

    /// Branches that meet. What they all start with is kept out of the OR.
    fn parallel(&mut self, sources: &[Source]) -> Power {
        let mut branches: Vec<_> = sources.iter().map(|source| self.power_from(source)).collect();
        let [first, others @ ..] = &branches[..] else { return vec![Operand::boolean(Term::boolean(false))] };
        if others.is_empty() {
            return branches.remove(0);
        }
        let is_common = |at: &usize| others.iter().all(|it| it.get(*at).is_some_and(|it| it.term == first[*at].term));
        let mut common = first[..(0..first.len()).take_while(is_common).count()].to_vec();
        if branches.iter().all(|branch| branch.len() > common.len()) {
            let rests: Vec<_> = branches.iter_mut().map(|branch| self.series(branch.split_off(common.len()))).collect();
            common.push(self.logic("OR", "or", rests));
        }
        common
    }

    fn series(&mut self, mut power: Power) -> Operand {
        if power.len() > 1 {
            self.logic("AND", "and", power)
        } else {
            power.pop().unwrap_or(Operand::boolean(Term::boolean(true)))
        }
    }

    fn logic(&mut self, block: &str, stem: &'static str, inputs: Vec<Operand>) -> Operand {
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.as_boolean(input)).collect();
        self.named(stem, Operand::boolean(Term::call(block, &Type::BOOL, inputs)))
    }

    fn power_from(&mut self, source: &Source) -> Power {
        let element = &self.elements[source.element];
        let value = match &element.kind {
            ElementKind::PowerRail => return Power::new(),
            ElementKind::Block { .. } => self.block_output(source, true),
            ElementKind::Variable(text) => {
                let reader = self.current.replace(source.element);
                let value = self.value_of(text);
                let read = value.term.clone();
                let value = self.modified(value, element.outputs.first().map(|pin| pin.modifiers).unwrap_or_default());
                self.show(source.element, |wires| {
                    (wires.operand, wires.conducts) = (Some(read), Some(value.term.clone()))
                });
                self.current = reader;
                value
            }
            ElementKind::Faulty(_) => Operand::faulty(),
            _ => match &self.wiring.elements[source.element].power {
                Some((_, power)) => return power.clone(),
                None => {
                    let message =
                        format!("the wire into {} comes from an element that has no output", self.current_name());
                    self.report_at(self.current, Problem::new(Code::LooseWire, message));
                    Operand::faulty()
                }
            },
        };
        if value.term == Term::boolean(true) { Power::new() } else { vec![value] }
    }
}
