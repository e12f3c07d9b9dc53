//! A field for a file's path, with the desktop's file chooser beside it. A web page has the browser's picker instead.

use std::path::{Path, PathBuf, is_separator};

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Button, Key, ScrollArea, TextEdit, Ui};

use crate::formats::given;
use crate::host::{Choice, GivenFile, Host, Job, Page};
use crate::ui::waking::repainter;

const LIST_HEIGHT: f32 = 150.0;

/// Some desktops have no file chooser, so the path can also be typed, or picked from a list.
#[derive(Default)]
pub struct PathField {
    pub text: String,
    browsing: Job<Option<PathBuf>>,
    picking: Job<Vec<GivenFile>>,
    failure: Option<String>,
    listing: Option<Listing>,
    has_been_shown: bool,
}

/// What is in one folder, with the folders first.
struct Listing {
    folder: PathBuf,
    entries: std::io::Result<Vec<Entry>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    is_file: bool,
    label: String,
    path: PathBuf,
}

impl PathField {
    pub fn with(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Gives the path once the user has settled on it.
    pub fn show(&mut self, ui: &mut Ui, host: &'static dyn Host, verb: &str, choice: Choice) -> Option<PathBuf> {
        let chosen = match host.page() {
            Some(page) if !matches!(choice, Choice::Save(_)) => self.show_picker(ui, host, page),
            _ => self.show_field(ui, host, verb, choice),
        };
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
        chosen
    }

    fn show_picker(&mut self, ui: &mut Ui, host: &dyn Host, page: &dyn Page) -> Option<PathBuf> {
        if ui.button("Choose files...").clicked() {
            let (picking, picked) = Job::awaited(repainter(ui.ctx()));
            self.picking = picking;
            page.pick_files(Box::new(picked));
        }
        let kept = given::keep(host, page, self.picking.finished()?.ok()?);
        self.failure = kept.as_ref().err().map(ToString::to_string);
        kept.ok()?
    }

    fn show_field(&mut self, ui: &mut Ui, host: &'static dyn Host, verb: &str, choice: Choice) -> Option<PathBuf> {
        let is_download = host.page().is_some();
        if is_download && !self.has_been_shown {
            self.text = self.text.trim_start_matches('/').to_owned();
        }
        let verb = if is_download { "Download" } else { verb };
        let row = ui.horizontal(|ui| {
            let mut output = TextEdit::singleline(&mut self.text).hint_text("Path").desired_width(400.0).show(ui);
            let field = &output.response;
            ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Path"));
            if !std::mem::replace(&mut self.has_been_shown, true) {
                field.request_focus();
                // Typing replaces the name that is offered, and keeps its folder.
                let [start, end] = [self.typed_folder(), &self.text].map(|text| CCursor::new(text.chars().count()));
                output.state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
                output.state.store(ui.ctx(), field.id);
            }
            if !is_download && ui.add_enabled(!self.browsing.is_busy(), Button::new("Browse...")).clicked() {
                self.browsing = Job::start(host, repainter(ui.ctx()), move || host.choose_file(choice));
            }
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            ui.add_enabled(!self.text.trim().is_empty(), Button::new(verb)).clicked()
                || (is_entered && !self.text.trim().is_empty())
        });
        match self.browsing.finished() {
            Some(Ok(Some(path))) => return Some(path),
            // A chooser that is missing answers just as one that was cancelled does.
            Some(ended) => {
                self.failure = ended.err().map(|failure| failure.to_string());
                self.listing = Some(Listing::of(host, self.typed_folder()));
            }
            None => {}
        }
        self.show_listing(ui, host);
        row.inner.then(|| self.text.trim().into())
    }

    fn typed_folder(&self) -> &str {
        self.text.trim_end_matches(|letter| !is_separator(letter))
    }

    fn show_listing(&mut self, ui: &mut Ui, host: &dyn Host) {
        let Some(listing) = &self.listing else { return };
        ui.weak(format!("The desktop's chooser gave no file. Pick one in {}:", listing.folder.display()));
        let Some(Entry { is_file, path, .. }) = listing.show(ui, Path::new(&self.text)) else { return };
        if *is_file {
            self.text = path.display().to_string();
        } else {
            // The name that is being saved under goes along to the new folder.
            self.text = path.join(&self.text[self.typed_folder().len()..]).display().to_string();
            self.listing = Some(Listing::of(host, path));
        }
    }
}

impl Listing {
    fn of(host: &dyn Host, folder: impl AsRef<Path>) -> Self {
        let folder = host.absolute(folder.as_ref());
        let entry = |path: PathBuf| {
            let (name, is_file) = (path.file_name()?.to_string_lossy().into_owned(), !host.is_folder(&path));
            let label = if is_file { name } else { name + "/" };
            Some(Entry { is_file, label, path }).filter(|entry| !entry.label.starts_with('.'))
        };
        let entries = host.list(&folder).map(|paths| {
            let mut entries: Vec<_> = paths.into_iter().filter_map(entry).collect();
            entries.sort();
            let up = folder.parent().map(|up| Entry { is_file: false, label: "../".into(), path: up.to_owned() });
            up.into_iter().chain(entries).collect()
        });
        Self { folder, entries }
    }

    /// Gives the entry that is clicked.
    fn show(&self, ui: &mut Ui, selected: &Path) -> Option<&Entry> {
        let entries = self.entries.as_ref().inspect_err(|cause| {
            ui.colored_label(ui.visuals().error_fg_color, format!("It cannot be listed: {cause}"));
        });
        let (entries, mut clicked) = (entries.ok()?, None);
        let list =
            ScrollArea::vertical().id_salt(&self.folder).max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
        list.auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, rows| {
            for entry in &entries[rows] {
                if ui.selectable_label(entry.is_file && entry.path == selected, &entry.label).clicked() {
                    clicked = Some(entry);
                }
            }
        });
        clicked
    }
}
