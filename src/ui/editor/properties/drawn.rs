//! The rows of the form for a part of a rung or a chart, and for its variable.

use super::form::Row;
use super::picker::{Pick, Picker};
use crate::drawing::figure::Subject;
use crate::editing::{BodyEdit, ChartEdit, Edit, RungEdit, VariableField, VariableKind, WrittenBody};
use crate::model::network::{Edge, Latching, Modifiers, PinWire, Qualifier, RungPin, Symbol};
use crate::ui::command::Command;
use crate::ui::editor::EditContext;
use crate::ui::editor::drawn::{main_text, modifiers_of};
use crate::ui::editor::search::Choice;
use crate::value::Name;

const TYPES: [&str; 7] = ["BOOL", "INT", "DINT", "REAL", "TIME", "WORD", "STRING"];

pub fn rows(subject: Subject, body: &WrittenBody, editing: &EditContext) -> Vec<Row<'static>> {
    let (label, text, edit) = main_text(subject, body, editing);
    let mut rows = vec![Row::new(label, "", &text, move |text| command(edit(text)))];
    match (subject, body.element(subject).map(|it| &it.symbol)) {
        (Subject::Rung(at), _) => {
            let label = body.pou.drawing.rungs.get(at).and_then(|rung| rung.label.as_ref()).map_or("", Name::as_str);
            rows.push(Row::new("Label", "What a jump to this rung names", label, move |it| {
                command(BodyEdit::Rung(subject, RungEdit::SetLabel(it)))
            }));
        }
        (Subject::Element(rung, element), Some(Symbol::Box(call))) => {
            rows.truncate(usize::from(call.instance.is_some()));
            let has_text = |(_, pin): &(usize, &RungPin)| matches!(pin.wire, PinWire::Open | PinWire::Text(_));
            for (position, pin) in call.pins().enumerate().filter(has_text) {
                let (hint, text, edit) = main_text(Subject::Pin(rung, element, position), body, editing);
                rows.push(Row::new(pin.name.as_str(), hint, &text, move |text| command(edit(text))));
            }
            return rows;
        }
        (Subject::Element(..), Some(symbol)) => {
            rows.extend(modifiers_of(subject, body).map(|it| kind_row(subject, it, symbol.is_output())))
        }
        _ => rows.extend(chart_rows(subject, body).unwrap_or_default()),
    }
    if !matches!(subject, Subject::Rung(_) | Subject::Step(_)) {
        rows.extend(variable_rows(subject, &Name::new(&text), body));
    }
    rows
}

fn command(edit: BodyEdit) -> Command {
    Command::Edit(Edit::Body(edit))
}

/// A row whose text is typed, or picked from `choices` with their details.
fn choice_row(
    label: &str,
    text: &str,
    choices: Vec<(&'static str, &'static str)>,
    edit: impl Fn(String) -> BodyEdit + Clone + 'static,
) -> Row<'static> {
    let picked = edit.clone();
    let choice = move |(name, detail): &(&str, &str)| {
        Choice::new(name, detail, Pick::Command(command(picked((*name).to_owned()))))
    };
    Row::new(label, "", text, move |text| command(edit(text)))
        .with_picker(move || Picker::of(choices.iter().map(&choice).collect()))
}

fn kind_row(subject: Subject, own: Modifiers, is_coil: bool) -> Row<'static> {
    let (plain, negated) = if is_coil { ("plain", "negated") } else { ("normally open", "normally closed") };
    let mut kinds = vec![(plain, Modifiers::default()), (negated, Modifiers::NEGATED)];
    kinds.extend(
        [("rising edge", Edge::Rising), ("falling edge", Edge::Falling)]
            .map(|(name, it)| (name, Modifiers::of_edge(it))),
    );
    kinds.extend(
        [("set", Latching::Set), ("reset", Latching::Reset)]
            .map(|(name, it)| (name, Modifiers::of_latching(it)))
            .into_iter()
            .filter(|_| is_coil),
    );
    let (text, names) = (
        kinds.iter().find(|(_, it)| *it == own).map_or("", |(name, _)| name),
        kinds.iter().map(|(name, _)| (*name, "")).collect(),
    );
    let named = move |text: String| {
        kinds.iter().find(|(name, _)| name.starts_with(&text.trim().to_lowercase())).map_or(own, |(_, it)| *it)
    };
    choice_row(if is_coil { "Coil" } else { "Contact" }, text, names, move |text| {
        BodyEdit::Rung(subject, RungEdit::SetModifiers(named(text)))
    })
}

fn chart_rows(subject: Subject, body: &WrittenBody) -> Option<Vec<Row<'static>>> {
    let chart = body.pou.drawing.chart.as_ref()?;
    let row = |label, hint, text: &str, edit: fn(String) -> ChartEdit| {
        Row::new(label, hint, text, move |it| command(BodyEdit::Chart(subject, edit(it))))
    };
    let list = |names: &[Name]| names.iter().map(Name::as_str).collect::<Vec<_>>().join(", ");
    Some(match subject {
        Subject::Step(step) => {
            let step = chart.steps.get(step)?;
            let initial = move |text: String| {
                BodyEdit::Chart(subject, ChartEdit::SetInitial(text.trim().eq_ignore_ascii_case("yes")))
            };
            let choices = vec![("yes", "It is active at the start."), ("no", "")];
            vec![
                choice_row("Initial", if step.is_initial { "yes" } else { "no" }, choices, initial),
                row("Comment", "", &step.comment, ChartEdit::SetComment),
            ]
        }
        Subject::Association(step, at) => {
            let own = chart.steps.get(step)?.associations.get(at)?;
            let choices = Qualifier::STANDARD.iter().map(|(it, meaning)| (it.letters(), *meaning)).collect();
            let qualifier = choice_row("Qualifier", own.qualifier.letters(), choices, move |it| {
                BodyEdit::Chart(subject, ChartEdit::SetQualifier(it))
            });
            let time = own.time.as_ref().map(|time| row("Time", "Such as T#5s", time, ChartEdit::SetTime));
            let written = chart.action(&own.action).filter(|action| !action.text.is_empty());
            let statements =
                written.map(|action| row("Statements", "Structured Text", &action.text, ChartEdit::SetStatements));
            [qualifier].into_iter().chain(time).chain(statements).collect()
        }
        Subject::Transition(at) => {
            let own = chart.transitions.get(at)?;
            let priority = own.priority.map(|it| it.to_string()).unwrap_or_default();
            vec![
                row("From", "The steps that it leaves; several join", &list(&own.from), ChartEdit::SetSources),
                row("To", "The steps that it enters; several run in parallel", &list(&own.to), ChartEdit::SetTargets),
                row("Priority", "Of several that are TRUE, the lowest number fires", &priority, ChartEdit::SetPriority),
            ]
        }
        _ => return None,
    })
}

/// None unless the body declares it.
fn variable_rows(subject: Subject, name: &Name, body: &WrittenBody) -> Vec<Row<'static>> {
    let fields = [
        (VariableField::Kind, "Kind", ""),
        (VariableField::Type, "Type", ""),
        (VariableField::Address, "Address", "Such as %IX0.0 or %QX0.1"),
        (VariableField::Initial, "Initial value", ""),
        (VariableField::Help, "Help", "What it is, in a few words"),
    ];
    let row = |(field, label, hint)| {
        let (text, name) = (body.variable_field(name, field)?, name.clone());
        let edit = move |text| BodyEdit::Variable(subject, name.clone(), field, text);
        Some(match field {
            VariableField::Kind => {
                choice_row(label, text, VariableKind::ALL.iter().map(|it| (it.word(), "")).collect(), edit)
            }
            VariableField::Type => choice_row(label, text, TYPES.iter().map(|it| (*it, "")).collect(), edit),
            _ => Row::new(label, hint, text, move |text| command(edit(text))),
        })
    };
    fields.into_iter().filter_map(row).collect()
}
