//! Warnings of the mistakes in a drawing that still let it run.

use rustc_hash::FxHashMap;

use super::places::Places;
use super::problem::Problem;
use super::project::{DrawnElement, ElementKind, Section, Variable};
use crate::source::Code;
use crate::value::{Name, NameMap};

/// Each with the position of its element. `variable` finds what a name means in the body.
pub fn warnings<'a>(
    elements: &[DrawnElement],
    places: &Places,
    variable: impl Fn(&Name) -> Option<&'a Variable>,
) -> Vec<(usize, Problem)> {
    let mut found = loose_wires(elements, places);
    found.extend(double_coils(elements, places));
    for (at, element) in elements.iter().enumerate() {
        let ElementKind::Coil(target) = &element.kind else { continue };
        let is_input = |variable: &Variable| variable.is_physical_input() || variable.section == Section::Input;
        if target.to_ascii_uppercase().starts_with("%I") || variable(&Name::new(target)).is_some_and(is_input) {
            let warning = Problem::warning(Code::CoilOnInput, format!("{} writes to an input", places.name(at)));
            found.push((at, warning.hint("the input is read again in each scan, and replaces what the coil wrote")));
        }
    }
    found
}

fn loose_wires(elements: &[DrawnElement], places: &Places) -> Vec<(usize, Problem)> {
    let mut is_read = vec![false; elements.len()];
    elements.iter().flat_map(DrawnElement::sources).for_each(|source| is_read[source.element] = true);
    let mut found = Vec::new();
    for (at, element) in elements.iter().enumerate() {
        let mut warn = |message: String| found.push((at, Problem::warning(Code::LooseWire, message)));
        let (name, is_fed) = (|| places.name(at), element.sources().next().is_some());
        match &element.kind {
            ElementKind::Block { .. } => {
                for pin in element.inputs.iter().filter(|pin| pin.is_loose) {
                    warn(format!("the wire on the pin {} of {} leads nowhere", pin.name.as_str(), name()));
                }
            }
            // CODESYS writes an empty box for a pin that has no wire.
            ElementKind::Variable(text) if text.is_empty() => {}
            ElementKind::Jump(_) if !is_fed => warn(format!("{} has no wire, so it is never taken", name())),
            _ if element.target().is_some() && !is_fed => warn(format!("{} has no wire, so it writes nothing", name())),
            ElementKind::Contact(..) | ElementKind::Junction(_) if !is_fed => {
                warn(format!("{} has no wire into it, so it passes on nothing", name()));
            }
            _ if element.inputs.iter().any(|pin| pin.is_loose) => warn(format!("a wire into {} leads nowhere", name())),
            ElementKind::Contact(..) | ElementKind::Variable(_) if !is_read[at] && element.target().is_none() => {
                warn(format!("no wire leads on from {}", name()));
            }
            _ => {}
        }
    }
    found
}

/// Set and reset coils are meant to share a variable. A plain coil overwrites whatever another has written.
fn double_coils(elements: &[DrawnElement], places: &Places) -> Vec<(usize, Problem)> {
    let has_jumps = elements.iter().any(DrawnElement::is_jump_or_label);
    let mut coils: Vec<_> = (0..elements.len())
        .filter(|at| matches!(elements[*at].kind, ElementKind::Coil(_)) && elements[*at].action.is_none())
        .collect();
    // With jumps, two coils are often meant as alternatives.
    coils.retain(|_| !has_jumps);
    coils.sort_by_key(|at| elements[*at].position.y);
    let is_plain = |at: usize| elements[at].inputs[0].modifiers.latching.is_none();
    let (mut first_of, mut found) = (NameMap::<usize>::default(), Vec::new());
    for at in coils {
        let first = *first_of.entry(Name::new(elements[at].target().unwrap_or_default())).or_insert(at);
        if first != at && (is_plain(first) || is_plain(at)) {
            let message = format!("{} writes the same variable as a coil in {}", places.name(at), places.of(first));
            let hint = "the later coil wins; join their conditions in parallel branches before one coil";
            found.push((at, Problem::warning(Code::DoubleCoil, message).hint(hint)));
        }
    }
    found
}

/// Each variable comes with what declares it, as in "`Main`".
pub fn shared_addresses<'a>(variables: impl Iterator<Item = (&'a Variable, String)>) -> Vec<Problem> {
    let (mut first_at, mut found) = (FxHashMap::<&String, (&Variable, String)>::default(), Vec::new());
    for (variable, owner) in variables {
        let Some(address) = variable.location() else { continue };
        let (first, first_owner) = first_at.entry(address).or_insert_with(|| (variable, owner.clone()));
        if first.name != variable.name {
            let (name, other) = (variable.name.as_str(), first.name.as_str());
            let message = format!("`{name}` in {owner} and `{other}` in {first_owner} are both at {address}");
            let warning = Problem::warning(Code::SharedAddress, message).hint("they are one variable under two names");
            found.push(warning.at(variable.span));
        }
    }
    found
}
