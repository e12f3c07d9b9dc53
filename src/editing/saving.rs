//! Saving a document, so that the file that is named holds all of its changes and nothing is overwritten unasked.

use std::path::{Path, PathBuf};

use super::bundle::Bundle;
use super::{Document, Draft};
use crate::compile::library;
use crate::fbd::Library;
use crate::formats::files::{self, FileError};
use crate::formats::folder;
use crate::host::Host;
use crate::simulator::Rename;
use crate::source::{Language, Source};

#[derive(Debug, thiserror::Error)]
pub enum SaveFault {
    #[error("the diagram is new, built in or imported, so it has no file of its own yet")]
    NeedsName,
    #[error("{0} holds what the diagram language cannot say, so it cannot be saved as a diagram")]
    NotImported(String),
    #[error("{0} has changed on disk as well")]
    Conflict(String),
    #[error("{} does not end in {}", .0.display(), .1)]
    WrongExtension(PathBuf, &'static str),
    #[error("{used} has to go into the saved file, which takes a text that can be read; first mend {error}")]
    Unreadable { used: String, error: String },
    #[error("nothing was saved, because the diagram would not be the same with {used} in its file: {difference}")]
    Altered { used: String, difference: String },
    #[error(transparent)]
    Unwritable(#[from] FileError),
}

/// The main file as it is to be saved.
struct Saved {
    text: String,
    renames: Vec<Rename>,
    /// The used files that have become part of it.
    brought_in: Vec<Source>,
    /// Whether its earlier texts would use other files than they did, or none.
    has_left_files_behind: bool,
}

impl Document {
    pub fn has_changes(&self) -> bool {
        (0..self.sources.len()).any(|position| self.is_changed(position))
    }

    pub(super) fn is_changed(&self, position: usize) -> bool {
        self.sources[position].text != self.saved[position]
    }

    pub fn needs_name(&self) -> bool {
        self.main().path.is_none() || !self.main().is_editable()
    }

    /// The changed files that come with fbdsim or were imported, and so can be saved only as copies.
    pub fn copies(&self) -> impl Iterator<Item = &Source> {
        self.changed().filter(|source| self.file.is_some() && (source.path.is_none() || !source.is_editable()))
    }

    fn changed(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().zip(&self.saved).filter(|(source, saved)| source.text != **saved).map(|(source, _)| source)
    }

    /// Writes each changed file atomically. A changed built-in library becomes part of the main file.
    pub fn save(&mut self) -> Result<(), SaveFault> {
        self.find_files_again();
        if self.needs_name() {
            return Err(SaveFault::NeedsName);
        }
        self.save_to(None)
    }

    /// Every changed file becomes part of the new one, and so does any that would not be found from there.
    pub fn save_as(&mut self, path: &Path) -> Result<(), SaveFault> {
        let is_text = self.main().language == Language::St && !self.main().is_folder();
        if is_text && folder::is_text(path) {
            return self.save_to(Some(path));
        }
        if !files::has_extension(path, "fbd") {
            return Err(SaveFault::WrongExtension(path.to_owned(), if is_text { ".st or .fbd" } else { ".fbd" }));
        }
        self.find_files_again();
        self.compile();
        if self.file.is_none() {
            self.name_after(path);
        }
        self.import();
        if !self.main().language.is_diagram() {
            return Err(SaveFault::NotImported(self.main().name.clone()));
        }
        self.save_to(Some(path))
    }

    fn save_to(&mut self, named: Option<&Path>) -> Result<(), SaveFault> {
        self.compile();
        let mut main = named.map_or_else(|| self.main().clone(), |path| moved(self.host, self.main(), path));
        let is_copy = !main.is_same_file(self.main());
        let Saved { text, renames, brought_in, has_left_files_behind } = self.bundled(&main, is_copy)?;
        let is_brought_in = |source: &Source| brought_in.iter().any(|used| used.is_same_file(source));

        let (in_place, given_up): (Vec<_>, Vec<_>) =
            (1..self.sources.len()).filter(|position| self.is_changed(*position)).partition(|position| {
                self.sources[*position].path.is_some() && !(is_copy && is_brought_in(&self.sources[*position]))
            });
        let writes_main = named.is_some() || *text != *self.saved[0];
        let mut replaced = in_place.iter().copied().chain((writes_main && named.is_none()).then_some(0));
        if let Some(position) = replaced.find(|position| self.newer_on_disk(*position).is_some()) {
            return Err(SaveFault::Conflict(self.sources[position].name.clone()));
        }
        // Used files come first, so that a saved diagram never lacks them.
        for position in in_place {
            write(self.host, &self.sources[position], &self.sources[position].text)?;
            self.saved[position] = self.sources[position].text.clone();
        }
        if writes_main {
            write(self.host, &main, &text)?;
        }

        if let Some(path) = named {
            main = moved(self.host, &main, path);
            self.file = Some(path.to_owned());
        }
        self.sources[0] = main;
        let reverted = given_up.into_iter().map(|position| (position, self.saved[position].to_string()));
        self.extend_last_step(reverted.chain([(0, text)]).collect(), renames);
        self.saved[0] = self.main().text.clone();
        if has_left_files_behind {
            self.forget_steps();
        }
        self.compile();
        Ok(())
    }

    fn bundled(&self, main: &Source, is_copy: bool) -> Result<Saved, SaveFault> {
        if !main.language.is_diagram() {
            return Ok(self.as_it_is());
        }
        let (draft, options) = (self.draft(), &self.options);
        let mut bundle = Bundle::new(self.host, draft.sources(), options);
        let is_changed = |source: &Source| self.changed().any(|changed| changed.is_same_file(source));
        bundle.add(|source| match source.path {
            None => is_changed(source),
            Some(_) => is_copy && (is_changed(source) || stands_in_for_library(source) || source.is_same_file(main)),
        });
        let is_replaced = |(_, source): (_, &Source)| is_copy && source.is_same_file(main);
        let lost = bundle.out_of_reach(main, options);
        let has_left_files_behind = !lost.is_empty() || draft.sources().iter().any(is_replaced);

        let Some(workspace) = &draft.workspace else {
            // The error may hide a `use`, so a changed library counts even if none leads to it.
            let changed = self.copies().filter(|source| !source.is_same_file(self.main()));
            let lost = lost.iter().filter_map(|file| draft.sources().get(*file));
            return match bundle.used_sources().chain(lost).chain(changed).next() {
                Some(used) => Err(SaveFault::Unreadable { used: used.name.clone(), error: first_error(draft) }),
                None => Ok(self.as_it_is()),
            };
        };
        bundle.complete(workspace, main, options);
        let brought_in: Vec<_> = bundle.used_sources().cloned().collect();
        let Some(first) = brought_in.first() else { return Ok(self.as_it_is()) };
        let (text, renames) = bundle.text(workspace);

        let mut sources = self.sources.clone();
        sources[0] = Source { text: text.as_str().into(), ..main.clone() };
        let after = Draft::of(self.host, &sources, options);
        let difference = match (&draft.outcome, &after.outcome) {
            (Ok(before), Ok(after)) if !before.has_same_logic(after) => "its logic would differ".to_owned(),
            (Ok(_), Err(_)) => first_error(&after),
            _ if after.workspace.is_none() => first_error(&after),
            _ => return Ok(Saved { text, renames, brought_in, has_left_files_behind }),
        };
        Err(SaveFault::Altered { used: first.name.clone(), difference })
    }

    fn as_it_is(&self) -> Saved {
        let (renames, brought_in) = Default::default();
        Saved { text: self.main().text.to_string(), renames, brought_in, has_left_files_behind: false }
    }
}

fn moved(host: &dyn Host, source: &Source, path: &Path) -> Source {
    let place = host.resolve(path).unwrap_or_else(|| path.to_owned());
    Source { name: path.display().to_string(), path: Some(place), is_generated: false, ..source.clone() }
}

fn write(host: &dyn Host, source: &Source, text: &str) -> Result<(), SaveFault> {
    let path = source.path.as_ref().ok_or(SaveFault::NeedsName)?;
    Ok(files::write(host, path, text)?)
}

/// Without such a file a diagram still runs, and nothing shows that it has fallen back on the built-in one.
fn stands_in_for_library(source: &Source) -> bool {
    let is_at = |library: &Source| Path::new(&source.name).with_extension("").ends_with(Library::name_of(library));
    library::libraries().iter().any(is_at)
}

fn first_error(draft: &Draft) -> String {
    let Some(error) = draft.errors().iter().find(|error| error.is_error()) else { return String::new() };
    match draft.sources().get(error.span.file) {
        Some(source) => format!("{}:{}: {error}", source.name, source.line_of(error.span.start)),
        None => error.to_string(),
    }
}
