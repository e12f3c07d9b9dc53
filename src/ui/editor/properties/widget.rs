//! The properties of a widget or a shape, each with the picker that suits what it takes.

use std::rc::Rc;

use eframe::egui::{Color32, Ui};

use super::form::Row;
use super::picker::{Pick, Picker};
use crate::editing::{Edit, EditedBlock, PictureSource, PictureUse, Setting, WidgetPath};
use crate::model::panel::{ProcessKind, PropertyType, WidgetKind};
use crate::ui::command::Command;
use crate::ui::editor::search::Choice;
use crate::ui::editor::{EditContext, PanelCommand};
use crate::value::Name;

/// The list of widgets reaches the rest.
const MOST_CHILDREN: usize = 6;

/// Says what is selected, with buttons for the widgets around it and in it.
pub fn heading(ui: &mut Ui, block: EditedBlock, path: &WidgetPath) -> Option<PanelCommand> {
    let (element, kind, mut chosen) = (block.element(path)?, block.widget_kind(path)?, None);
    ui.horizontal(|ui| {
        let mut button = |ui: &mut Ui, label: &str, command| {
            if ui.small_button(label).clicked() {
                chosen = Some(command);
            }
        };
        for around in Vec::from_iter(path.outwards().skip(1).take(3)).into_iter().rev() {
            if let Some(container) = block.element(&around) {
                button(ui, container.kind.name.as_str(), PanelCommand::Select(around));
                ui.weak("/");
            }
        }
        ui.strong(element.kind.name.as_str());
        for (position, child) in element.children.iter().enumerate().filter(|_| element.children.len() <= MOST_CHILDREN)
        {
            button(ui, &format!("{} {}", child.kind.name, position + 1), PanelCommand::Select(path.child(position)));
        }
        match kind {
            WidgetKind::Symbol => button(ui, "Open it", PanelCommand::OpenSymbol),
            WidgetKind::Process(ProcessKind::Trend) => {
                button(ui, "Add a pen...", PanelCommand::Add("pen".into(), None))
            }
            _ => {}
        }
    });
    chosen
}

pub fn rows<'a>(editing: &'a EditContext, path: &'a WidgetPath) -> Option<Vec<Row<'a>>> {
    let block = editing.top_block()?;
    let rows = block.settings(block.element(path)?).into_iter().flat_map(|setting| match setting.slot.form() {
        PropertyType::Pictures => picture_rows(block, path),
        _ => vec![row(editing, block, path, setting)],
    });
    Some(rows.collect())
}

fn row<'a>(editing: &'a EditContext, block: EditedBlock<'a>, path: &'a WidgetPath, setting: Setting<'a>) -> Row<'a> {
    let setting = Rc::new(setting);
    let (typed, slot) = (setting.clone(), &setting.slot);
    let row =
        Row::new(&slot.name, &slot.help(), &setting.shown(), move |text| set(path, &typed, &typed.source_of(&text)));
    let colour =
        setting.colour().map(|[red, green, blue, alpha]| Color32::from_rgba_unmultiplied(red, green, blue, alpha));
    match slot.form() {
        PropertyType::Points => row,
        PropertyType::Colour => {
            Row { colour, ..row }.with_picker(move || Picker::colour(path, &setting.slot.name, setting.colour()))
        }
        _ => row.with_picker(move || Picker::of(choices(editing, block, path, &setting))),
    }
}

fn set(path: &WidgetPath, setting: &Setting, source: &str) -> Command {
    let values = vec![(setting.slot.name.clone(), source.to_owned())];
    Command::EditPanel(Edit::SetProperties { widget: path.clone(), values })
}

/// The constants that a property could be, then the signals that fit it.
fn choices(editing: &EditContext, block: EditedBlock, path: &WidgetPath, setting: &Setting) -> Vec<Choice<Pick>> {
    let choice =
        |name: &str, detail: &str, source: &str| Choice::new(name, detail, Pick::Command(set(path, setting, source)));
    let mut choices: Vec<_> = setting.slot.choices().iter().map(|(name, source)| choice(name, "", source)).collect();
    let indices = block.widget_indices(path);
    for signal in block.signals_for(editing.program, path).iter().filter(|signal| setting.slot.fits(signal)) {
        let texts = match signal.dimensions.len() == indices.len() {
            true => vec![signal.text(&indices)],
            false => signal.elements().iter().map(|element| element.text(&[])).collect(),
        };
        choices.extend(texts.iter().map(|text| choice(text, &signal.description(), text)));
    }
    choices.push(choice("Leave it out", "", ""));
    choices
}

/// A row for each picture that an `image` chooses among, and one for the next.
fn picture_rows<'a>(block: EditedBlock<'a>, path: &'a WidgetPath) -> Vec<Row<'a>> {
    let shown = block.pictures_of(path);
    let row = |position: usize| {
        let used = move || PictureUse::In(path.clone(), position);
        let named = move |name: String| {
            Command::EditPanel(match name.trim() {
                "" => Edit::RemovePicture(path.clone(), position),
                name => Edit::ShowPicture { source: PictureSource::Declared(Name::new(name)), used: used() },
            })
        };
        let picker = move || {
            let known = block.pictures_in_sight(path).into_iter().map(|name| name.as_str().to_owned());
            let known = known.map(|name| Choice::new(&name, "", Pick::Command(named(name.clone()))));
            let ends =
                [("From a file...", Pick::PictureFile(used())), ("Leave it out", Pick::Command(named(String::new())))];
            let [first, last] = ends.map(|(name, pick)| Choice::new(name, "", pick));
            Picker::of([first].into_iter().chain(known).chain([last]).collect())
        };
        let hint = format!("Shown while `choice` is {position}. FALSE counts as 0, and TRUE as 1.");
        Row::new(&format!("picture {position}"), &hint, shown.get(position).map_or("", Name::as_str), named)
            .with_picker(picker)
    };
    (0..=shown.len()).map(row).collect()
}
