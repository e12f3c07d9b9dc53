//! The text of the file in view, with its errors in place and its selection in step with the sheet's.

use std::collections::BTreeSet;
use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::text_edit::{TextEditOutput, TextEditState};
use eframe::egui::{
    Align, Align2, Color32, Frame, Id, Margin, Rect, ScrollArea, Stroke, TextBuffer, TextEdit, TextFormat, TextStyle,
    Ui, pos2,
};

use super::indent::indent;
use super::{EditContext, Editor, Selection};
use crate::editing::WidgetPath;
use crate::fbd::syntax::highlights;
use crate::source::{Diagnostic, FileId, Source, Span};
use crate::ui::command::Command;
use crate::ui::navigator::first_instance_of;
use crate::ui::theme::Palette;

/// The room for line numbers, in points.
const GUTTER: i8 = 40;

#[derive(Default)]
pub struct SourceView {
    /// The selection that has been scrolled to, or that the cursor made.
    followed: Selection,
    cursor: Option<CCursor>,
    /// The text as it was last shown.
    text: String,
}

impl SourceView {
    fn keep_indent(&self, ui: &Ui, text: &str) {
        if let Some(cursor) = self.cursor {
            let before: String = text.chars().take(cursor.index.0).collect();
            ui.input_mut(|input| indent(&mut input.events, before.rsplit('\n').next().unwrap_or_default()));
        }
    }

    /// After an undo the cursor belongs at the end of what has changed.
    fn follow_change(&self, ui: &Ui, id: Id, text: &str) {
        if let Some(mut state) =
            TextEditState::load(ui.ctx(), id).filter(|_| self.cursor.is_some() && self.text != text)
        {
            let head = text.chars().zip(self.text.chars()).take_while(|(new, old)| new == old).count();
            let tail = text.chars().rev().zip(self.text.chars().rev()).take_while(|(new, old)| new == old).count();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(head.max(text.chars().count() - tail)))));
            state.store(ui.ctx(), id);
        }
    }
}

impl EditContext<'_> {
    /// The file of the macro in view or, if the text does not parse, the file of the first error.
    fn file(&self) -> FileId {
        let draft = self.document.draft();
        let file = self
            .edited_block()
            .map(|edited| edited.block.span.file)
            .or(draft.errors().first().map(|error| error.span.file));
        file.filter(|file| draft.sources().get(*file).is_some()).unwrap_or(FileId::MAIN)
    }

    pub(super) fn source(&self) -> &Source {
        self.document.draft().sources().get(self.file()).unwrap_or(self.document.main())
    }
}

impl Editor {
    pub fn source(&mut self, ui: &mut Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        self.arranger.cover(ui.available_rect_before_wrap());
        let (source, palette) = (editing.source(), Palette::of(ui));
        let stored = &**editing.document.text_of(source);
        let mut text = stored.replace("\r\n", "\n");
        // Spans are of the text as it was last compiled.
        let range = |span: Span| {
            let shown = |offset: u32| offset as usize - stored[..offset as usize].matches("\r\n").count();
            (span.file == editing.file() && !editing.document.is_stale()).then(|| shown(span.start)..shown(span.end))
        };
        let errors = editing.document.draft().faults();
        let errors: Vec<_> = errors.filter_map(|error| Some((range(error.span)?, error))).collect();
        let selected: Vec<_> = self.selected_spans(editing).into_iter().filter_map(range).collect();

        let (id, compiled) = (Id::unique("source"), text.clone());
        self.source.follow_change(ui, id, &text);
        self.source.keep_indent(ui, &text);
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let is_compiled = text.as_str() == compiled;
            let job = if is_compiled {
                coloured(ui, text.as_str(), &selected, &errors)
            } else {
                coloured(ui, text.as_str(), &[], &[])
            };
            ui.painter().layout_job(job)
        };
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 0, palette.well);
        let scrolling = ScrollArea::both().id_salt(&source.name).auto_shrink(false);
        let output = scrolling.show(ui, |ui| {
            let frame = Frame::NONE.inner_margin(Margin { left: GUTTER, ..Margin::same(6) });
            let field = TextEdit::multiline(&mut text).id(id).code_editor().frame(frame);
            let output =
                field.min_size(ui.available_size()).desired_width(f32::INFINITY).layouter(&mut layouter).show(ui);
            ui.ctx().accesskit_node_builder(output.response.id, |node| node.set_label("Source text"));
            annotate(ui, &output, &compiled, &errors);
            if let Some(first) = selected.first().filter(|_| self.source.followed != self.selection) {
                ui.scroll_to_rect(
                    place_of(&output, &compiled, first.start).with_min_x(ui.min_rect().left()),
                    Some(Align::Center),
                );
            }
            output
        });
        let (output, old_cursor) = (output.inner, self.source.cursor);
        self.source.cursor = output.cursor_range.map(|range| range.primary).filter(|_| output.response.has_focus());
        self.source.text.clone_from(&text);
        if output.response.changed() {
            commands.push(Command::SetText(source.clone(), text));
        } else if let Some(cursor) =
            self.source.cursor.filter(|it| Some(*it) != old_cursor && !editing.document.is_stale())
        {
            let letters = stored
                .char_indices()
                .filter(|(offset, _)| !stored[..*offset].ends_with('\r') || !stored[*offset..].starts_with('\n'));
            let offset = letters.map(|(offset, _)| offset).nth(cursor.index.0).unwrap_or(stored.len());
            commands.extend(self.follow_cursor(editing, Span::new(editing.file(), offset..offset)));
        }
        self.source.followed = self.selection.clone();
    }

    fn selected_spans(&self, editing: &EditContext) -> Vec<Span> {
        let Some(edited) = editing.edited_block() else { return Vec::new() };

        match &self.selection {
            Selection::Nothing => Vec::new(),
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

fn coloured(ui: &Ui, text: &str, selected: &[Range<usize>], errors: &[(Range<usize>, &Diagnostic)]) -> LayoutJob {
    let (palette, words) = (Palette::of(ui), highlights(text));
    let ranges = words.iter().map(|(range, _)| range).chain(selected).chain(errors.iter().map(|(range, _)| range));
    let borders: BTreeSet<_> = ranges.flat_map(|range| [range.start, range.end]).chain([0, text.len()]).collect();
    let mut job = LayoutJob::default();
    for [start, end] in Vec::from_iter(borders).array_windows() {
        let word = words
            .get(words.partition_point(|(range, _)| range.end <= *start))
            .filter(|(range, _)| range.contains(start));
        let colour = palette.colour_of(word.map(|(_, highlight)| *highlight));
        let is_selected = selected.iter().any(|range| range.contains(start));
        let is_faulty = errors.iter().any(|(range, _)| range.contains(start));
        let format = TextFormat {
            background: if is_selected { palette.accent.gamma_multiply(0.18) } else { Color32::TRANSPARENT },
            underline: if is_faulty { Stroke::new(2.0, palette.fault) } else { Stroke::NONE },
            ..TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), colour)
        };
        job.append(&text[*start..*end], 0.0, format);
    }
    job
}

fn place_of(output: &TextEditOutput, text: &str, offset: usize) -> Rect {
    output.galley.pos_from_cursor(CCursor::new(text[..offset].chars().count())).translate(output.galley_pos.to_vec2())
}

/// Numbers the lines in sight, and writes the first error of each line behind it or, with no room there, below.
fn annotate(ui: &Ui, output: &TextEditOutput, text: &str, errors: &[(Range<usize>, &Diagnostic)]) {
    let (palette, font) = (Palette::of(ui), TextStyle::Monospace.resolve(ui.style()));
    let places: Vec<_> =
        errors.iter().map(|(range, error)| (place_of(output, text, range.start).center().y, error)).collect();
    let rows = output.galley.rows.iter().map(|row| row.rect().translate(output.galley_pos.to_vec2()));
    for (line, row) in (1..).zip(rows).filter(|(_, row)| row.y_range().intersects(ui.clip_rect().y_range())) {
        let error = places.iter().find(|(y, _)| row.y_range().contains(*y)).map(|(_, error)| error.to_string());
        let colour = if error.is_some() { palette.fault } else { palette.outline };
        ui.painter().text(pos2(output.galley_pos.x - 10.0, row.top()), Align2::RIGHT_TOP, line, font.clone(), colour);
        if let Some(error) = error {
            let (font, clip) = (TextStyle::Body.resolve(ui.style()), ui.clip_rect());
            let words = ui.painter().layout(error, font, palette.fault, clip.width() - 2.0 * f32::from(GUTTER));
            let corner = match row.right() + 16.0 + words.size().x < clip.right() {
                true => pos2(row.right() + 16.0, row.top()),
                false => pos2(clip.right() - words.size().x - 16.0, row.bottom() + 4.0),
            };
            ui.painter().rect_filled(
                Rect::from_min_size(corner, words.size()).expand2([4.0, 1.0].into()),
                3,
                palette.control,
            );
            ui.painter().galley(corner, words, palette.fault);
        }
    }
}
