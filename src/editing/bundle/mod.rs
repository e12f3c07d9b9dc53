//! Bringing used files into a diagram's own text, so that the file that is saved means the same wherever it is sent.

mod names;
mod text;

use std::collections::BTreeSet;

use crate::compile::{Options, library};
use crate::fbd::Workspace;
use crate::fbd::syntax::parse_file;
use crate::formats::open;
use crate::host::Host;
use crate::simulator::Rename;
use crate::source::{FileId, Source, Sources};
use names::{Namespace, Scopes};

/// The main file, and the used files that have to become part of it.
pub struct Bundle<'a> {
    host: &'a dyn Host,
    sources: &'a Sources,
    /// For each file, by its index, what each of its `use`s finds.
    uses: Vec<Vec<Use>>,
    files: BTreeSet<FileId>,
}

struct Use {
    path: String,
    file: Option<FileId>,
}

impl<'a> Bundle<'a> {
    /// Of the main file alone.
    pub fn new(host: &'a dyn Host, sources: &'a Sources, options: &Options) -> Self {
        let uses_of = |(file, user): (FileId, &Source)| {
            let paths = parse_file(file, &user.text).0.uses.into_iter().map(|used| used.file_name());
            paths.map(|path| Use { file: find(host, sources, [user, sources.main()], &path, options), path }).collect()
        };
        Self { host, sources, uses: sources.iter().map(uses_of).collect(), files: BTreeSet::from([FileId::MAIN]) }
    }

    /// Those that are brought in.
    pub fn used_sources(&self) -> impl Iterator<Item = &'a Source> {
        self.files.iter().filter(|file| **file != FileId::MAIN).filter_map(|file| self.sources.get(*file))
    }

    pub fn add(&mut self, is_chosen: impl Fn(&Source) -> bool) {
        self.files.extend(self.sources.iter().filter(|(_, source)| is_chosen(source)).map(|(file, _)| file));
    }

    /// The files that a `use` would no longer find once the main file has become `main`.
    pub fn out_of_reach(&self, main: &Source, options: &Options) -> Vec<FileId> {
        let mut lost = Vec::new();
        for (file, source) in self.sources.iter() {
            let user = if self.files.contains(&file) { main } else { source };
            let is_lost = |used: &&Use| find(self.host, self.sources, [user, main], &used.path, options) != used.file;
            lost.extend(self.uses[file.index()].iter().filter(is_lost).filter_map(|used| used.file));
        }
        lost
    }

    /// Adds all that has to come along, if the main file is to become `main`. `workspace` is that of the sources.
    pub fn complete(&mut self, workspace: &Workspace, main: &Source, options: &Options) {
        loop {
            // No file can use the main one, so a file that uses something in it has to be in it too.
            let is_user = |file: &FileId| self.used_by(*file).any(|used| self.files.contains(&used));
            let mut more: Vec<_> = self.sources.iter().map(|(file, _)| file).filter(is_user).collect();
            more.extend(self.files.iter().filter_map(|file| workspace.folder_of(*file)));
            more.extend(self.out_of_reach(main, options));
            more.extend(self.hiding_names(workspace));
            more.extend(self.with_hidden_constants(workspace));
            let before = self.files.len();
            self.files.extend(more);
            if self.files.len() == before {
                return;
            }
        }
    }

    /// The new text of the main file, and the macros that had to be renamed for it.
    pub fn text(&self, workspace: &Workspace) -> (String, Vec<Rename>) {
        text::merged(self, &Scopes::new(self, workspace))
    }

    fn used_by(&self, file: FileId) -> impl Iterator<Item = FileId> {
        self.uses[file.index()].iter().filter_map(|used| used.file)
    }

    /// The files that stay outside, and have a name that means something else to a file that did not use them before.
    fn hiding_names(&self, workspace: &Workspace) -> Vec<FileId> {
        let scopes = Scopes::new(self, workspace);
        let mut references: Vec<_> = self.files.iter().flat_map(|file| scopes.references(*file)).collect();
        references.retain(|reference| !self.holds(reference.declared_in));
        let hides = |file: &FileId| {
            references.iter().any(|it| it.declared_in != Some(*file) && scopes.declares(*file, it.space, it.name))
        };
        self.files.iter().flat_map(|file| self.used_by(*file)).filter(hides).collect()
    }

    /// The files that stay outside, and have a constant that a value of an enumeration from another file would hide.
    fn with_hidden_constants(&self, workspace: &Workspace) -> Vec<FileId> {
        let scopes = Scopes::new(self, workspace);
        let references = self.files.iter().flat_map(|file| scopes.references(*file));
        let constants = references.filter(|it| it.space == Namespace::Value && !self.holds(it.declared_in));
        let hidden = constants.filter(|it| self.files.iter().any(|file| scopes.enumerates(*file, it.name)));
        hidden.filter_map(|constant| constant.declared_in).collect()
    }

    fn holds(&self, file: Option<FileId>) -> bool {
        file.is_some_and(|file| self.files.contains(&file))
    }
}

/// Which of `sources` a `use` finds, when it looks beside each of `places` and then among the built-in libraries.
fn find(host: &dyn Host, sources: &Sources, places: [&Source; 2], name: &str, options: &Options) -> Option<FileId> {
    let beside = places.into_iter().find_map(|place| open::used(host, place, name, options.dialect).transpose());
    let found = beside.transpose().ok()?.or_else(|| library::library(name))?;
    sources.iter().find(|(_, source)| source.is_same_file(&found)).map(|(file, _)| file)
}
