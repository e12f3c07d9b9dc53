//! The files of an open diagram, with all changes that can be undone.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edited_block::capitalised;
use super::patch::Patch;
use super::{Draft, Edit, Refusal, View, WrittenBody};
use crate::compile::{self, Options, Program, library};
use crate::drawing::Point;
use crate::fbd::syntax::with_line_ends_of;
use crate::formats::open;
use crate::host::Host;
use crate::simulator::Rename;
use crate::source::{Language, Report, Source};
use crate::value::Name;

const NEW_DIAGRAM: &str = "format 1

diagram Untitled {
    period T#10ms

    panel {
        canvas(width: 300, height: 300)
    }
}
";

pub struct Document {
    pub(super) host: &'static dyn Host,
    /// A path, or the name of a built-in diagram. A new diagram has none.
    pub(super) file: Option<PathBuf>,
    pub options: Options,
    /// The main file, then each used one that has been changed.
    pub(super) sources: Vec<Source>,
    /// For each of those, its text when it was last read or saved.
    pub(super) saved: Vec<Arc<str>>,
    /// The folder that relative names start from, for as long as the process is still there.
    pub(super) working_folder: Option<PathBuf>,
    draft: Draft,
    /// Whether text has been typed since the draft was compiled.
    is_stale: bool,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// What has been renamed since the program was last taken.
    renames: Vec<Rename>,
    revision: u64,
    /// The rungs or the chart that were last asked for, with the text and the name that they were read by.
    pub(super) written: RefCell<Option<KnownBody>>,
}

type KnownBody = (Arc<str>, Name, Option<Arc<WrittenBody>>);

/// The draft of one revision of a document.
pub struct Compiled {
    draft: Draft,
    revision: u64,
}

/// What one undo or redo does.
#[derive(Default)]
struct Step {
    /// Each applies to the text that those before it have left.
    splices: Vec<Splice>,
    renames: Vec<Rename>,
    /// Whether the next letter that is typed may join it.
    is_open: bool,
    /// Typing is not compiled at once, and neither is taking it back.
    is_typed: bool,
}

struct Splice {
    source: usize,
    range: Range<usize>,
    text: String,
}

/// What the document would be after a patch.
struct Trial {
    sources: Vec<Source>,
    saved: Vec<Arc<str>>,
    draft: Draft,
    step: Step,
    undo: Step,
    made: Vec<Name>,
}

impl Document {
    /// A diagram with errors opens too. Only a file that cannot be read does not.
    pub fn open(host: &'static dyn Host, file: &Path, options: Options) -> Result<Self, Report> {
        let main = open::source(host, file, &options)?;
        Ok(Self::of(host, Some(file.to_owned()), vec![main.text.clone()], vec![main], options))
    }

    pub fn open_to_edit(host: &'static dyn Host, file: &Path, options: Options) -> Result<Self, Report> {
        let mut document = Self::open(host, file, options)?;
        document.make_editable();
        Ok(document)
    }

    pub fn new(host: &'static dyn Host) -> Self {
        Self::of(
            host,
            None,
            vec![NEW_DIAGRAM.into()],
            vec![Source::new("untitled.fbd", NEW_DIAGRAM)],
            Options::default(),
        )
    }

    /// What runs in place of a diagram that has not compiled yet.
    pub fn empty_program(host: &'static dyn Host) -> Arc<Program> {
        Self::new(host).draft.outcome.expect("a new diagram compiles")
    }

    pub(super) fn of(
        host: &'static dyn Host,
        file: Option<PathBuf>,
        saved: Vec<Arc<str>>,
        sources: Vec<Source>,
        options: Options,
    ) -> Self {
        let (draft, (done, undone, renames)) = (Draft::of(host, &sources, &options), Default::default());
        let working_folder = host.working_folder();
        Self {
            host,
            file,
            options,
            sources,
            saved,
            working_folder,
            draft,
            is_stale: false,
            done,
            undone,
            renames,
            revision: 0,
            written: RefCell::default(),
        }
    }

    /// What another tool has saved in its own format cannot be edited, so it gives way to its import.
    pub fn make_editable(&mut self) {
        if self.main().language.is_read_only() {
            self.import();
        }
    }

    /// Puts a project's diagram in its place. It runs just as the project does.
    pub(super) fn import(&mut self) {
        let workspace = self.draft.workspace.as_ref().filter(|_| compile::survives_import(self.draft.errors()));
        if let Some(imported) = workspace.and_then(|workspace| compile::import(workspace, &self.draft.top()?).ok()?) {
            (self.saved[0], self.sources[0]) = (imported.text.clone(), imported);
            self.revision += 1;
            self.forget_steps();
            self.compile();
        }
    }

    /// Whether the main file is in another language, and could be read far enough to be drawn.
    pub fn is_drawn_project(&self) -> bool {
        !self.main().language.is_diagram() && self.draft.top().is_some()
    }

    pub fn host(&self) -> &'static dyn Host {
        self.host
    }

    pub fn is_untitled(&self) -> bool {
        self.file.is_none()
    }

    pub fn main(&self) -> &Source {
        &self.sources[0]
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// It changes whenever any text does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// The text of one of the draft's files, with what has been typed since it was compiled.
    pub fn text_of<'a>(&'a self, source: &'a Source) -> &'a Arc<str> {
        &self.sources.iter().find(|it| it.is_same_file(source)).unwrap_or(source).text
    }

    /// The program, if it compiles, and what has been renamed since it was last taken.
    pub fn take_program(&mut self) -> Option<(Arc<Program>, Vec<Rename>)> {
        Some((self.draft.outcome.clone().ok()?, std::mem::take(&mut self.renames)))
    }

    pub fn compile(&mut self) {
        (self.draft, self.is_stale) = (Draft::of(self.host, &self.sources, &self.options), false);
    }

    /// The same as work that needs nothing of the document, and whose result is for [`Self::take_compiled`].
    pub fn compilation(&self) -> impl FnOnce() -> Compiled + Send + use<> {
        let (host, sources, options) = (self.host, self.sources.clone(), self.options.clone());
        let revision = self.revision;
        move || Compiled { draft: Draft::of(host, &sources, &options), revision }
    }

    /// Says whether it was still of use, as it is not if more has been typed or it has been compiled meanwhile.
    pub fn take_compiled(&mut self, Compiled { draft, revision }: Compiled) -> bool {
        let is_current = self.is_stale && revision == self.revision;
        if is_current {
            (self.draft, self.is_stale) = (draft, false);
        }
        is_current
    }

    /// Gives the names of the statements that the edit made. It is compiled on trial before it is accepted.
    pub fn apply(&mut self, view: &View, edit: &Edit) -> Result<Vec<Name>, Refusal> {
        if self.is_stale {
            self.compile();
        }
        match self.main().language {
            Language::Diagram => {}
            Language::St => return Err(Refusal::Text),
            _ => return Err(Refusal::Foreign(self.main().name.clone())),
        }
        let is_text = self.draft.workspace.is_some() && view.unit.network().is_some_and(|it| it.listing.is_some());
        let edited =
            self.draft.edited_block(view).ok_or(if is_text { Refusal::Text } else { Refusal::DoesNotParse })?;
        if edited.block.text.is_some() && edit.is_on_sheet() {
            return Err(Refusal::Text);
        }
        let (mut best, mut first_refusal) = (None::<(usize, Trial)>, None);
        for patch in edit.patches(edited)? {
            if patch.replacements().is_empty() {
                return Ok(patch.made);
            }
            let trial = self.try_out(patch)?;
            match trial.draft.judge(&self.draft, &edit.guard(), view) {
                (_, Some(refusal)) => _ = first_refusal.get_or_insert(refusal),
                (errors, None) if best.as_ref().is_some_and(|(fewest, _)| *fewest <= errors) => {}
                (errors, None) => best = Some((errors, trial)),
            }
            if best.as_ref().is_some_and(|(errors, _)| *errors == 0) {
                break;
            }
        }
        let (_, trial) = best.ok_or(first_refusal.unwrap_or(Refusal::CannotBeWritten))?;
        let places = edit.keeps_places(edited).then(|| Patch::new(edited).drawn_positions());
        let made = self.accept(trial, matches!(edit, Edit::GrowCanvas { .. }));
        if let Some(trial) = places.and_then(|places| self.with_places(view, &places, &edit.touched(&made))) {
            self.accept(trial, true);
        }
        Ok(made)
    }

    /// With `joins_last`, undo takes it back together with the step before.
    fn accept(&mut self, mut trial: Trial, joins_last: bool) -> Vec<Name> {
        (self.sources, self.saved, self.draft) = (trial.sources, trial.saved, trial.draft);
        if let Some(earlier) = self.done.pop_if(|_| joins_last) {
            trial.undo.splices.extend(earlier.splices);
            trial.undo.renames.extend(earlier.renames);
        }
        self.record(&trial.step, trial.undo);
        trial.made
    }

    /// None if the boxes are still where they were.
    fn with_places(&self, view: &View, places: &[(Name, Point)], touched: &[Name]) -> Option<Trial> {
        let view = self.draft.follow(view);
        let mut patch = Patch::new(self.draft.edited_block(&view)?);
        patch.keep_places(places, touched);
        let trial = (!patch.replacements().is_empty()).then(|| self.try_out(patch))?;
        trial.ok().filter(|trial| trial.draft.workspace.is_some())
    }

    /// A new diagram takes its name from the file that it is first saved as, unless some block has that name.
    pub(super) fn name_after(&mut self, file: &Path) {
        let view = View { unit: Self::empty_program(self.host).top.clone(), is_top: true };
        if self.draft.edited_block(&view).is_some_and(|top| top.block.name.name == view.unit.name) {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let name = stem.split(['_', '-', ' ', '.']).map(capitalised).collect();
            _ = self.apply(&view, &Edit::RenameBlock(name));
        }
    }

    fn try_out(&self, patch: Patch) -> Result<Trial, Refusal> {
        let (mut sources, mut saved) = (self.sources.clone(), self.saved.clone());
        let mut step = Step { renames: patch.renames.clone(), ..Step::default() };
        for (span, text) in patch.replacements().into_iter().rev() {
            let file = self.draft.sources().get(span.file).ok_or(Refusal::InNoFile)?;
            let source = adopt(&mut sources, &mut saved, file)?;
            step.splices.push(Splice { source, range: span.range(), text: with_line_ends_of(&file.text, text) });
        }
        let undo = step.apply(&mut sources);
        Ok(Trial { draft: Draft::of(self.host, &sources, &self.options), sources, saved, step, undo, made: patch.made })
    }

    /// Takes a file's whole new text, and keeps only the range that differs. It is not compiled until that is asked for.
    pub fn set_text(&mut self, file: &Source, text: &str) -> Result<(), Refusal> {
        let source = adopt(&mut self.sources, &mut self.saved, file)?;
        let old = &*self.sources[source].text;
        let (start, tail) = common_ends(old, text);
        let splice = Splice { source, range: start..old.len() - tail, text: text[start..text.len() - tail].to_owned() };
        if splice.range.is_empty() && splice.text.is_empty() {
            return Ok(());
        }
        let is_letter = splice.text.chars().count() <= 1 && splice.range.len() <= 4 && !splice.text.contains('\n');
        let is_beside = |last: &Splice| last.source == source && last.range.end.abs_diff(start) <= 4;
        let joined = self.done.pop_if(|last| last.is_open && is_letter && last.splices.first().is_some_and(is_beside));
        let step = Step { splices: vec![splice], is_typed: true, ..Step::default() };
        let mut undo = Step { is_open: is_letter, ..step.apply(&mut self.sources) };
        undo.splices.extend(joined.into_iter().flat_map(|earlier| earlier.splices));
        self.record(&step, undo);
        self.is_stale = true;
        Ok(())
    }

    /// The same as a step of its own, which no typing joins.
    pub fn replace_text(&mut self, file: &Source, text: &str, rename: Option<Rename>) -> Result<(), Refusal> {
        let source = adopt(&mut self.sources, &mut self.saved, file)?;
        let old = &*self.sources[source].text;
        if old != text {
            let (start, tail) = common_ends(old, text);
            let splice =
                Splice { source, range: start..old.len() - tail, text: text[start..text.len() - tail].to_owned() };
            let step = Step { splices: vec![splice], renames: Vec::from_iter(rename), is_typed: true, is_open: false };
            let undo = step.apply(&mut self.sources);
            self.record(&step, undo);
            self.is_stale = true;
        }
        Ok(())
    }

    /// The same for a text whose lines end in a line feed alone. The lines that were not typed keep their own ends.
    pub fn set_typed_text(&mut self, file: &Source, text: &str) -> Result<(), Refusal> {
        if file.language.is_read_only() || file.is_folder() {
            return Err(Refusal::Foreign(file.name.clone()));
        }
        let old = self.text_of(file);
        let shown = old.replace("\r\n", "\n");
        let (start, tail) = common_ends(&shown, text);
        let in_old = |offset: usize| {
            old.match_indices("\r\n").fold(offset, |offset, (line_end, _)| offset + usize::from(line_end < offset))
        };
        let typed = with_line_ends_of(old, &text[start..text.len() - tail]);
        self.set_text(file, &[&old[..in_old(start)], &typed, &old[in_old(shown.len() - tail)..]].concat())
    }

    /// Gives some files, by their positions, new texts that mean the same. Undo takes that back with the last edit.
    pub(super) fn extend_last_step(&mut self, texts: Vec<(usize, String)>, renames: Vec<Rename>) {
        let changed = texts.into_iter().filter(|(source, text)| *self.sources[*source].text != **text);
        let splices = changed.map(|(source, text)| Splice { source, range: 0..self.sources[source].text.len(), text });
        let step = Step { splices: splices.collect(), renames, ..Step::default() };
        if step.splices.is_empty() {
            return;
        }
        let (mut undo, earlier) = (step.apply(&mut self.sources), self.done.pop().unwrap_or_default());
        undo.splices.extend(earlier.splices);
        undo.renames.extend(earlier.renames);
        self.record(&step, undo);
    }

    pub(super) fn forget_steps(&mut self) {
        (self.done, self.undone) = Default::default();
    }

    fn record(&mut self, step: &Step, undo: Step) {
        self.done.push(undo);
        self.undone.clear();
        self.note_change(step);
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        let redo = self.done.pop().map(|step| self.replay(&step));
        self.undone.extend(redo);
    }

    pub fn redo(&mut self) {
        let undo = self.undone.pop().map(|step| self.replay(&step));
        self.done.extend(undo);
    }

    fn replay(&mut self, step: &Step) -> Step {
        let inverse = step.apply(&mut self.sources);
        self.note_change(step);
        self.is_stale = true;
        if !step.is_typed {
            self.compile();
        }
        inverse
    }

    /// While the diagram is incomplete, a box may be renamed several times before its state is carried over.
    fn note_change(&mut self, step: &Step) {
        self.revision += 1;
        for rename in &step.renames {
            let in_renamed_macro = |it: &&mut Rename| rename.block.is_none() && it.block.as_ref() == Some(&rename.from);
            self.renames.iter_mut().filter(in_renamed_macro).for_each(|it| it.block = Some(rename.to.clone()));
            match self.renames.iter_mut().find(|earlier| earlier.block == rename.block && earlier.to == rename.from) {
                Some(earlier) => earlier.to = rename.to.clone(),
                None => self.renames.push(rename.clone()),
            }
        }
    }
}

impl Step {
    /// Gives the step that takes it back.
    fn apply(&self, sources: &mut [Source]) -> Self {
        let mut splices = Vec::new();
        for Splice { source, range, text } in &self.splices {
            let old = std::mem::take(&mut sources[*source].text);
            sources[*source].text = [&old[..range.start], text, &old[range.end..]].concat().into();
            splices.push(Splice {
                source: *source,
                range: range.start..range.start + text.len(),
                text: old[range.clone()].to_owned(),
            });
        }
        splices.reverse();
        let inverse = |it: &Rename| Rename { block: it.block.clone(), from: it.to.clone(), to: it.from.clone() };
        let renames = self.renames.iter().rev().map(inverse).collect();
        Self { splices, renames, is_open: false, is_typed: self.is_typed }
    }
}

/// How many bytes two texts share at their start, and how many of the rest at their end.
fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let same = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let start = same(&mut old.chars().zip(new.chars()));
    (start, same(&mut old[start..].chars().rev().zip(new[start..].chars().rev())))
}

/// The position of a file among those that are being edited. It is added if it is not there.
fn adopt(sources: &mut Vec<Source>, saved: &mut Vec<Arc<str>>, file: &Source) -> Result<usize, Refusal> {
    if let Some(position) = sources.iter().position(|source| source.is_same_file(file)) {
        return Ok(position);
    }
    if !file.is_editable() {
        return Err(Refusal::Foreign(file.name.clone()));
    }
    if library::standard().iter().any(|standard| standard.is_same_file(file)) {
        return Err(Refusal::StandardBlock);
    }
    sources.push(file.clone());
    saved.push(file.text.clone());
    Ok(sources.len() - 1)
}
