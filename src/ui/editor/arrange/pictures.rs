//! Asking for a picture's file, and taking those that are dropped on the window.

use std::path::Path;

use eframe::egui::{Pos2, Ui};

use super::stage::Stage;
use crate::editing::{PictureUse, Refusal};
use crate::formats::files::has_extension;
use crate::host::Choice;
use crate::model::panel::{Property, WidgetKind};
use crate::ui::command::Command;
use crate::ui::dialogs::{PathField, modal};
use crate::ui::editor::{EditContext, Editor};

const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "svg"];

pub fn is_picture(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

pub struct PictureQuestion {
    used: PictureUse,
    path: Option<PathField>,
}

impl PictureQuestion {
    pub fn new(used: PictureUse) -> Self {
        Self { used, path: None }
    }
}

impl Editor {
    /// What a picture is for when nothing more is said. In a symbol it stands in for the selected shape, or for all.
    /// On the panel it goes to the selected `image`, or else is a new one.
    pub(super) fn picture_use(&self, stage: &Stage, pos: Option<Pos2>) -> PictureUse {
        let selected = self.selection.widget().cloned().unwrap_or_else(|| stage.root.clone());
        if stage.block.widget_kind(&selected) == Some(WidgetKind::Image) {
            let has_choice = stage.block.setting_of(&selected, Property::Choice).is_some_and(|it| it.value.is_some());
            return PictureUse::In(selected, if has_choice { usize::MAX } else { 0 });
        }
        match pos {
            _ if selected.symbol.is_some() => PictureUse::In(selected, 0),
            Some(pos) => PictureUse::New(stage.place_at(pos)),
            None => PictureUse::New(stage.place_by(&selected, None)),
        }
    }

    pub(super) fn take_pictures(&mut self, ui: &Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        let dropped = std::mem::take(&mut self.arranger.dropped_pictures);
        if !dropped.is_empty() {
            let pos = ui.input(|input| input.pointer.hover_pos()).filter(|pos| self.arranger.holds(*pos));
            let asked = self.arranger.asking.take().map(|question| question.used);
            let stage = self.arranger.stage(editing).filter(|_| editing.is_live());
            match asked.or_else(|| stage.map(|stage| self.picture_use(&stage, pos))) {
                Some(used) => commands.push(Command::ShowPictures(dropped, used)),
                None => self.refusal = Some(Refusal::Incomplete),
            }
        }
        let Some(question) = &mut self.arranger.asking else { return };
        let mut chosen = None;
        let is_closed = modal::is_closed(ui.ctx(), "picture", "Cancel", |ui| {
            ui.set_width(640.0);
            ui.heading("Choose a picture");
            ui.weak("A PNG, a JPEG or an SVG. It is copied into the diagram's file.");
            let field = question.path.get_or_insert_with(|| PathField::with(self.picture_folder.clone()));
            chosen =
                field.show(ui, editing.document.host(), "Use the picture", Choice::OpenOneOf("Pictures", &EXTENSIONS));
        });
        if let Some(question) = self.arranger.asking.take_if(|_| is_closed || chosen.is_some())
            && let Some(path) = chosen
        {
            self.picture_folder = path.with_file_name("").display().to_string();
            commands.push(Command::ShowPictures(vec![path], question.used));
        }
    }
}
