//! The properties of a box, a pin or a named wire.

use super::form::Row;
use super::picker::{Pick, Picker};
use crate::editing::{Edit, EditedBlock, Field, Pin};
use crate::fbd::syntax::ast::Statement;
use crate::model::Role;
use crate::ui::command::Command;
use crate::ui::editor::search::Choice;

const INPUT_KEYWORDS: [(&str, &str); 3] =
    [("in", "it holds"), ("command", "one scan"), ("retain in", "kept between runs")];
const OTHER_KEYWORDS: [(&str, &str); 4] =
    [("", "an inner box"), ("out", "an output"), ("retain", "kept between runs"), ("retain out", "both")];

pub fn block_row(edited: EditedBlock<'_>) -> Row<'_> {
    Row::new("Name", "Every use follows.", edited.block.name.name.as_str(), |text| {
        Command::Edit(Edit::RenameBlock(text))
    })
}

pub fn rows<'a>(edited: EditedBlock<'a>, statement: &'a Statement) -> Vec<Row<'a>> {
    let (name, is_input) = (&statement.name.name, statement.role == Role::Input);
    let set =
        move |field, text: &str| Command::Edit(Edit::Set { statement: name.clone(), field, text: text.to_owned() });
    let row =
        |field: Field, label, hint| Row::new(label, hint, field.text(edited, statement), move |text| set(field, &text));
    let choice = move |field, text: &str, detail: &str| {
        Choice::new(if text.is_empty() { "None" } else { text }, detail, Pick::Command(set(field, text)))
    };
    let keywords = move || {
        let all = if is_input { &INPUT_KEYWORDS[..] } else { &OTHER_KEYWORDS };
        Picker::of(all.iter().map(|(text, detail)| choice(Field::Keywords, text, detail)).collect())
    };
    let types = move || {
        let new = Choice::new("New enumeration...", "", Pick::NewEnumeration(name.clone()));
        let known = edited.type_names().into_iter().map(|(ty, values)| choice(Field::Type, &ty, &values));
        Picker::of([new].into_iter().chain(known).collect())
    };
    let shapes = move || {
        let mut choices = vec![choice(Field::Repeats, "", "just one")];
        for other in edited.block.statements.iter().filter(|other| !other.repeats.is_empty()) {
            let shape = Field::Repeats.text(edited, other);
            if choices.iter().all(|choice| choice.name != shape) {
                choices.push(choice(Field::Repeats, shape, &format!("as {}", other.name.name)));
            }
        }
        choices.extend(["2", "3", "4", "8"].map(|length| choice(Field::Repeats, length, "in a row")));
        choices.extend(["3 x 3", "4 x 4", "5 x 5", "8 x 8"].map(|sides| choice(Field::Repeats, sides, "in a grid")));
        Picker::of(choices)
    };
    let mut value =
        row(Field::Value, if is_input { "Default" } else { "Value" }, "A constant, a signal, an expression or a box.");
    let constants = edited.enumeration_values(&Pin { statement: name.clone(), name: None });
    if is_input && !constants.is_empty() {
        let constant =
            move |(name, text): &(String, String)| Choice::new(name, "", Pick::Command(set(Field::Value, text)));
        value = value.with_picker(move || Picker::of(constants.iter().map(constant).collect()));
    }
    let mut rows = vec![
        Row::new("Name", "Every use follows.", name.as_str(), |to| {
            Command::Edit(Edit::Rename { from: name.clone(), to })
        }),
        row(Field::Keywords, "Declared as", "in, command, out, retain, or nothing for an inner wire or box.")
            .with_picker(keywords),
        row(Field::Type, "Type", "Such as BOOL, INT, REAL or TIME.").with_picker(types),
        row(Field::Repeats, "Array", "A count such as 3, a range such as 1..4, or rows and columns such as 5 x 5.")
            .with_picker(shapes),
        value,
        row(Field::Help, "Help", "Shown when the pointer rests on it."),
    ];
    if let Some(enumeration) = edited.enumeration_of(statement) {
        let change = |values| Command::Edit(Edit::SetEnumeration { name: enumeration.name.name.clone(), values });
        rows.push(Row::new(
            "Values",
            "The enumeration's values, with commas between them.",
            &enumeration.values(),
            change,
        ));
    }
    rows
}
