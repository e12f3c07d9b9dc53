//! A field for a file's path, with the system's file dialog beside it.

use std::path::{PathBuf, is_separator};

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Button, Key, TextEdit, Ui};
use rfd::FileDialog;

use crate::host::{Desktop, Job, JobFailure};
use crate::ui::waking::repainter;

/// The path can be typed because some desktops have no file dialog to offer.
#[derive(Default)]
pub struct PathField {
    pub text: String,
    browsing: Job<Option<PathBuf>>,
    failure: Option<JobFailure>,
    has_been_shown: bool,
}

impl PathField {
    pub fn with(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Gives the path once the user has settled on it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        verb: &str,
        browse: impl FnOnce(FileDialog) -> Option<PathBuf> + Send + 'static,
    ) -> Option<PathBuf> {
        let row = ui.horizontal(|ui| {
            let mut output = TextEdit::singleline(&mut self.text).hint_text("Path").desired_width(400.0).show(ui);
            let field = &output.response;
            ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Path"));
            if !std::mem::replace(&mut self.has_been_shown, true) {
                field.request_focus();
                // Typing replaces the name that is offered, and keeps its folder.
                let folder = self.text.trim_end_matches(|letter| !is_separator(letter));
                let [start, end] = [folder, &self.text].map(|text| CCursor::new(text.chars().count()));
                output.state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
                output.state.store(ui.ctx(), field.id);
            }
            if ui.add_enabled(!self.browsing.is_busy(), Button::new("Browse...")).clicked() {
                self.browsing = Job::start(&Desktop, repainter(ui.ctx()), move || browse(FileDialog::new()));
            }
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            ui.add_enabled(!self.text.trim().is_empty(), Button::new(verb)).clicked()
                || (is_entered && !self.text.trim().is_empty())
        });
        match self.browsing.finished() {
            Some(Ok(Some(path))) => return Some(path),
            Some(ended) => self.failure = ended.err(),
            None => {}
        }
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure.to_string());
        }
        row.inner.then(|| self.text.trim().into())
    }
}
