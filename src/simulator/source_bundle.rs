//! A program as text, which is far smaller to keep and can be put in a recording.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use path_clean::clean;

use crate::compile::{self, Program, library};
use crate::fbd::Workspace;
use crate::source::{Dialect, FileId, Report, Source, Sources};
use crate::value::Duration;

/// All that it takes to compile a program again, with no file at hand. Files go by their names from the main file's
/// folder, which say nothing of the machine.
#[derive(Clone, Debug)]
pub struct SourceBundle {
    pub main: Source,
    /// The files that it uses, but for those that are built in.
    pub used: Vec<Source>,
    pub top: String,
    pub period: Duration,
}

impl SourceBundle {
    pub fn of(program: &Program) -> Self {
        Self::of_sources(&program.workspace.sources, program.name().as_str(), program.period)
    }

    pub fn of_sources(sources: &Sources, top: &str, period: Duration) -> Self {
        let built_in = library::libraries();
        let used = sources.iter().filter(|(file, source)| *file != FileId::MAIN && !built_in.contains(source));
        let folder = Path::new(&sources.main().name).parent().unwrap_or(Path::new(""));
        let renamed = |source: &Source| match source.path {
            Some(_) => {
                let name = relative(Path::new(&source.name), folder) + if source.is_folder() { "/" } else { "" };
                Source { name, path: None, ..source.clone() }
            }
            None => source.clone(),
        };
        let used = used.map(|(_, source)| renamed(source)).collect();
        Self { main: renamed(sources.main()), used, top: top.to_owned(), period }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.main].into_iter().chain(&self.used)
    }

    /// Whether both have the same texts, whatever their files are called and however their lines end.
    pub fn has_texts_of(&self, other: &Self) -> bool {
        let lines = |source: &Source| source.text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n");
        self.sources().map(lines).eq(other.sources().map(lines))
    }

    /// With its IEC projects read in this dialect.
    pub fn in_dialect(mut self, dialect: Dialect) -> Self {
        [&mut self.main].into_iter().chain(&mut self.used).for_each(|source| source.dialect = Some(dialect));
        self
    }

    pub fn compile(&self) -> Result<Arc<Program>, Report> {
        let workspace = self.load()?;
        Program::new(&workspace, &workspace.top(Some(&self.top))?, Some(self.period)).map(Arc::new)
    }

    pub fn load(&self) -> Result<Arc<Workspace>, Report> {
        let named = |name: &Path| self.sources().find(|source| clean(&source.name) == clean(name));
        let by_full_path = |path: &Path| {
            let ending = |source: &&Source| below_any_parent(Path::new(&source.name));
            let fitting = self.used.iter().filter(|source| path.is_absolute() && clean(path).ends_with(ending(source)));
            fitting.max_by_key(|source| ending(source).components().count())
        };
        let find = |user: &Source, file_name: &str| {
            let folder = || named(&user.place_of(file_name.strip_suffix(".fbd")?)).filter(|it| it.is_folder());
            let beside = named(&user.place_of(file_name)).or_else(folder);
            let changed_library = || named(Path::new(&library::library(file_name)?.name));
            Ok(beside.or_else(|| by_full_path(Path::new(file_name))).or_else(changed_library).cloned())
        };
        compile::load(self.main.clone(), &find)
    }
}

/// The way from `folder` to `file`, with `/` between its parts.
fn relative(file: &Path, folder: &Path) -> String {
    let [file, folder] = [file, &folder.join(".")].map(|path| clean(std::path::absolute(path).unwrap_or_default()));
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| "..".into());
    let parts: Vec<_> = up.chain(file.iter().skip(shared).map(|part| part.to_string_lossy())).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

fn below_any_parent(path: &Path) -> PathBuf {
    path.components().skip_while(|part| *part == Component::ParentDir).collect()
}
