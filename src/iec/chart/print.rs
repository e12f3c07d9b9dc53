//! The parts of a chart in the standard's text. None has a line end after it.

use crate::model::network::{Association, ChartStep, Transition};
use crate::value::Name;

const INDENT: &str = "    ";

pub fn print_step(step: &ChartStep) -> String {
    let comment: String =
        step.comment.lines().map(|it| format!("// {}\n", it.replace(char::is_control, " "))).collect();
    let word = if step.is_initial { "INITIAL_STEP" } else { "STEP" };
    let lines: String = step.associations.iter().map(|it| format!("\n{INDENT}{}", print_association(it))).collect();
    format!("{comment}{word} {}:{lines}{}END_STEP", step.name.as_str(), if lines.is_empty() { " " } else { "\n" })
}

fn print_association(association: &Association) -> String {
    let rest: String = association.time.iter().chain(&association.indicators).map(|it| format!(", {it}")).collect();
    format!("{}({}{rest});", association.action.as_str(), association.qualifier.letters())
}

pub fn print_transition(transition: &Transition) -> String {
    let name = transition.name.as_ref().map(|name| format!(" {}", name.as_str())).unwrap_or_default();
    let priority = transition.priority.map(|it| format!(" (PRIORITY := {it})")).unwrap_or_default();
    let (from, to) = (steps(&transition.from), steps(&transition.to));
    format!("TRANSITION{name}{priority} FROM {from} TO {to} := {}; END_TRANSITION", transition.condition())
}

pub fn print_action(name: &Name, body: &str) -> String {
    let lines = body.trim_end().lines().skip_while(|line| line.trim().is_empty());
    let lines: String = lines.map(|line| format!("{INDENT}{line}").trim_end().to_owned() + "\n").collect();
    format!("ACTION {}:\n{lines}END_ACTION", name.as_str())
}

fn steps(names: &[Name]) -> String {
    let list = names.iter().map(Name::as_str).collect::<Vec<_>>().join(", ");
    if names.len() == 1 { list } else { format!("({list})") }
}
