//! The text of the file in view, with its errors in place and its selection in step with the sheet's.

use std::sync::Arc;

use eframe::egui::{ComboBox, Label, RichText, Ui};

use super::text_field::{FieldEvent, Marks, TextField};
use super::{EditContext, Editor, Selection};
use crate::editing::WidgetPath;
use crate::model::Unit;
use crate::source::{FileId, Language, SignalPath, Source, Span};
use crate::ui::command::Command;
use crate::ui::navigator::first_instance_of;
use crate::value::Name;

#[derive(Default)]
pub struct SourceView {
    field: TextField,
    /// The selection and the instance that have been scrolled to, or that the cursor chose.
    followed: (Selection, Option<SignalPath>),
    /// The name of the file that the user has chosen or typed in, until another instance comes into view.
    chosen: Option<String>,
    /// A new macro, which is to be brought into view.
    pub new_macro: Option<Name>,
}

impl EditContext<'_> {
    /// Where the body in view starts in the draft, if that is text.
    fn text_in_view(&self) -> Option<Span> {
        let start = self.view.unit.network()?.listing.as_ref()?.start;
        let running = self.program.workspace.sources.get(start.file)?;
        let (file, _) = self.document.draft().sources().iter().find(|(_, source)| source.is_same_file(running))?;
        Some(Span { file, ..start })
    }

    /// The files that have text to show.
    fn files(&self) -> impl Iterator<Item = (FileId, &Source)> {
        self.document.draft().sources().iter().filter(|(_, source)| !source.is_folder())
    }
}

impl SourceView {
    /// The file of the macro in view or, if that is not known, the file of the first error.
    fn file<'a>(&self, editing: &'a EditContext) -> (FileId, &'a Source) {
        let chosen = editing.files().find(|(_, source)| Some(&source.name) == self.chosen.as_ref());
        let in_view = editing.edited_block().map(|edited| edited.block.span).or_else(|| editing.text_in_view());
        let spans = in_view.into_iter().chain(editing.document.draft().errors().iter().map(|error| error.span));
        let mut found = spans.filter_map(|span| editing.files().find(|(file, _)| *file == span.file));
        let first = || editing.files().find(|(file, source)| *file == FileId::MAIN || source.path.is_some());
        chosen.or_else(|| found.next()).or_else(first).unwrap_or((FileId::MAIN, editing.document.main()))
    }

    /// The name of the file in view. Where there are files of Structured Text, any of them can be chosen.
    pub fn title(&mut self, ui: &mut Ui, editing: &EditContext) {
        let shown = self.file(editing).1;
        let offered: Vec<_> =
            editing.files().filter(|(file, it)| *file == FileId::MAIN || it.language == Language::St).collect();
        if offered.len() < 2 {
            ui.add(Label::new(RichText::new(&shown.name).weak()).truncate());
            return;
        }
        let folder = editing.document.main().place_of("");
        let short =
            |source: &Source| source.name.strip_prefix(&*folder.to_string_lossy()).unwrap_or(&source.name).to_owned();
        ComboBox::from_id_salt("source file").selected_text(short(shown)).truncate().show_ui(ui, |ui| {
            for (file, source) in offered {
                let has_errors = editing.document.draft().faults().any(|error| error.span.file == file);
                let label = format!("{}{}", short(source), if has_errors { " (errors)" } else { "" });
                if ui.selectable_label(source.name == shown.name, label).clicked() {
                    self.chosen = Some(source.name.clone());
                }
            }
        });
    }
}

impl Editor {
    pub fn source(&mut self, ui: &mut Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        self.arranger.cover(ui.available_rect_before_wrap());
        let has_moved = self.source.followed.1.replace(editing.instance.clone()).as_ref() != Some(editing.instance);
        self.source.chosen.take_if(|_| has_moved);
        let (file, source) = self.source.file(editing);
        self.source.field.follow(&source.name, editing.document.text_of(source));

        // Spans are of the text as it was last compiled.
        let range = |span: Span| (span.file == file && !editing.document.is_stale()).then(|| span.range());
        let errors =
            editing.document.draft().faults().filter_map(|error| Some((range(error.span)?, error.to_string())));
        let selected = self.selected_spans(editing).into_iter().filter_map(range).collect();
        let marks = Marks { selected, errors: errors.collect() };

        let declared =
            |name: Name| editing.edited_block()?.workspace.tree(file).blocks.iter().find(|it| it.name.name == name);
        let new_macro = self.source.new_macro.take().and_then(declared).and_then(|block| range(block.span));
        let new_selection = marks.selected.first().filter(|_| self.source.followed.0 != self.selection);
        let new_place = marks.errors.first().map(|(at, _)| at.clone()).or_else(|| range(editing.text_in_view()?));
        if let Some(wanted) = new_macro.as_ref().or(new_selection).or(new_place.as_ref().filter(|_| has_moved)) {
            self.source.field.scroll_to(wanted.start);
        }
        match self.source.field.show(ui, source.language, &marks) {
            Some(FieldEvent::Typed(text)) => {
                self.source.chosen = Some(source.name.clone());
                commands.push(Command::SetText(source.clone(), text));
            }
            Some(FieldEvent::CursorMoved(offset)) if !editing.document.is_stale() => {
                let cursor = Span::new(file, offset..offset);
                let command = self.follow_cursor(editing, cursor).or_else(|| enter_text(editing, cursor));
                if let Some(Command::Enter(instance)) = &command {
                    self.source.followed.1 = Some(instance.clone());
                }
                commands.extend(command);
            }
            _ => {}
        }
        self.source.followed.0 = self.selection.clone();
    }

    fn selected_spans(&self, editing: &EditContext) -> Vec<Span> {
        let Some(edited) = editing.edited_block() else { return Vec::new() };

        match &self.selection {
            Selection::Drawn { .. } | Selection::Nothing => Vec::new(),
            Selection::Statements(names) => {
                names.iter().filter_map(|name| Some(edited.block.statement(name)?.span)).collect()
            }
            Selection::Wire(pin) => Vec::from_iter(edited.written(pin).ok().flatten().map(|written| written.span)),
            Selection::Note(note) => {
                edited.block.layout.iter().filter_map(|layout| Some(layout.notes.get(*note)?.span)).collect()
            }
            Selection::Widget(path) => Vec::from_iter(editing.top_block().and_then(|top| top.widget_span(path))),
        }
    }

    /// Selects what the cursor is in, and brings its macro into view.
    fn follow_cursor(&mut self, editing: &EditContext, cursor: Span) -> Option<Command> {
        let edited = editing.edited_block()?;
        let block = edited.workspace.tree(cursor.file).blocks.iter().find(|block| block.span.contains(cursor))?;
        let instance = match block.span == edited.block.span {
            true => None,
            false => Some(first_instance_of(editing.program, &block.name.name)?),
        };
        let statement =
            block.statements.iter().find(|statement| statement.span.contains(cursor)).map(|it| it.name.name.clone());
        let widget = editing.top_block()?.widget_around(&WidgetPath::default(), cursor).filter(|path| !path.is_root());
        self.selection = widget.map_or_else(|| Selection::of(Vec::from_iter(statement.clone())), Selection::Widget);
        self.block = Some(block.name.name.clone());
        instance.map(Command::Enter).or(statement.map(|name| Command::Spot(name.into())))
    }
}

/// Brings into view an instance of the POU that the cursor is in.
fn enter_text(editing: &EditContext, cursor: Span) -> Option<Command> {
    let top = &editing.program.top;
    let holds_cursor = |unit: &Arc<Unit>| {
        let Some(listing) = unit.network().and_then(|network| network.listing.as_ref()) else { return false };
        listing.statements.last().is_some_and(|last| listing.start.to(last.span).contains(cursor))
    };
    let is_elsewhere = editing.is_live() && !holds_cursor(&editing.view.unit);
    let unit = top.macros().into_iter().chain([top.clone()]).find(holds_cursor).filter(|_| is_elsewhere)?;
    first_instance_of(editing.program, &unit.name).map(Command::Enter)
}
