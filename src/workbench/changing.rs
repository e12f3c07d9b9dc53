//! Changing the document, and keeping the run in step with it.

use super::state::{Update, Workbench};
use crate::drawing::figure::Subject;
use crate::editing::{BodyEdit, Document, Edit, Refusal, View};
use crate::formats::exercise::Exercise;
use crate::iec::BodyLanguage;
use crate::source::{Report, Source};
use crate::value::Name;

/// The pause in typing after which the source is compiled.
const TYPING_SECONDS: f64 = 0.5;

impl Workbench {
    /// Gives the names of the statements that the edit made.
    pub fn edit(&mut self, view: &View, edit: &Edit) -> Result<Vec<Name>, Refusal> {
        self.change(|document| document.apply(view, edit))
    }

    /// Gives what is to be selected. The change is drawn at once, and runs when it has been compiled.
    pub fn edit_body(&mut self, view: &View, edit: &BodyEdit) -> Result<Option<Subject>, Refusal> {
        let outcome = self.change(|document| document.edit_body(view, edit));
        self.compile_soon();
        outcome
    }

    pub fn undo(&mut self) {
        self.change(Document::undo);
        self.compile_soon();
    }

    pub fn redo(&mut self) {
        self.change(Document::redo);
        self.compile_soon();
    }

    /// Returns to the present, since the past cannot be edited. XML gives way to an imported copy.
    pub fn start_editing(&mut self) {
        self.change(Document::make_editable);
    }

    /// Takes a file's whole text as it has been typed by `now`. It is compiled once the typing pauses.
    pub fn type_text(&mut self, source: &Source, text: &str, now: f64) {
        match self.document.set_typed_text(source, text) {
            Ok(()) => self.compile_at = Some(now + TYPING_SECONDS),
            Err(refusal) => self.fail(Report::message(refusal)),
        }
    }

    /// When [`Self::advance`] has typed text to compile.
    pub fn compile_at(&self) -> Option<f64> {
        self.compile_at.filter(|_| !self.compilation.is_busy())
    }

    fn compile_soon(&mut self) {
        if self.document.is_stale() {
            self.compile_at = Some(f64::NEG_INFINITY);
        }
    }

    /// One job compiles at a time, so that slow ones do not pile up behind the typing.
    pub(super) fn compile_if_due(&mut self, now: f64) {
        self.collect_compiled();
        let is_due = !self.compilation.is_busy() && self.compile_at.take_if(|at| *at <= now).is_some();
        if is_due && self.document.is_stale() {
            self.compilation = self.start_job(self.document.compilation());
            self.collect_compiled();
        }
    }

    /// Puts an empty answer in place of the exercise's, as one step that can be undone.
    pub fn start_answer(&mut self, exercise: &Exercise, language: Option<BodyLanguage>) {
        let outcome = self.change(|document| {
            document.compile();
            let workspace = document.draft().workspace.clone().ok_or(Refusal::Incomplete)?;
            let answer = workspace.answer().ok_or(Refusal::Incomplete)?;
            let source = workspace.sources.get(answer.file).ok_or(Refusal::Incomplete)?;
            let mut text = source.text.to_string();
            text.replace_range(answer.block.span.range(), &exercise.starter(language));
            document.replace_text(source, &text, None).map(|()| document.compile())
        });
        outcome.unwrap_or_else(|refusal| self.fail(Report::message(refusal)));
    }

    fn collect_compiled(&mut self) {
        match self.compilation.finished().map(|ended| ended.map(|compiled| self.document.take_compiled(compiled))) {
            Some(Ok(true)) => _ = self.follow_document(),
            Some(Err(failure)) => self.fail(Report::message(failure)),
            Some(Ok(false)) | None => {}
        }
    }

    /// Makes a change that the user should see, and so returns to the present.
    pub(super) fn change<T>(&mut self, change: impl FnOnce(&mut Document) -> T) -> T {
        self.leave_test();
        let outcome = change(&mut self.document);
        self.notice = None;
        self.updates.push(Update::Edited);
        self.runner.session.return_to_present();
        self.follow_document();
        outcome
    }

    /// Brings the run and the messages into step with the document. Says whether the program changed.
    pub(super) fn follow_document(&mut self) -> bool {
        let compiled = self.document.take_program();
        let has_changed = compiled.is_some_and(|(program, renames)| self.runner.follow(program, renames));
        if has_changed {
            self.keep_link_to_its_devices();
        }
        let draft = self.document.draft();
        // Pins that are still to be wired are no fault. The status bar counts them.
        let mut problem = draft.outcome.as_ref().err().filter(|_| !draft.is_only_incomplete()).cloned();
        if let Some(report) = &mut problem {
            report.diagnostics.retain(|error| !draft.is_open_pin(error));
        }
        (self.problem, self.refused) = (problem, None);
        self.watch_files();
        self.updates.push(Update::DocumentChanged);
        has_changed
    }
}
