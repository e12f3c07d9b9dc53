//! A field for a text of any length. Only the lines in view are coloured and laid out.
//!
//! egui's own field lays out all that it is given, so it is given a window of lines, and the cursor is kept here.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::text_edit::{TextEditOutput, TextEditState};
use eframe::egui::{
    Align, Align2, Color32, Event, Frame, Id, Key, Margin, Modifiers, Rect, ScrollArea, Stroke, TextBuffer, TextEdit,
    TextFormat, TextStyle, Ui, UiBuilder, pos2, vec2,
};

use super::indent::indent;
use crate::editing::Colouring;
use crate::source::{Highlight, Language};
use crate::ui::theme::Palette;

/// Around the text, in points. The line numbers stand at its left.
const MARGIN: Margin = Margin { left: 48, right: 6, top: 6, bottom: 6 };
/// Lines that are laid out above and below those in view.
const SPARE_LINES: usize = 8;

/// Its offsets count bytes of the text as it is stored, whatever its line ends are.
#[derive(Default)]
pub struct TextField {
    name: String,
    stored: Arc<str>,
    /// The same with a line feed alone at the end of each line. Private offsets count its bytes.
    text: String,
    line_starts: Vec<usize>,
    /// Where in `stored` each carriage return is that has been left out.
    returns: Vec<usize>,
    /// The cursor, and the other end of the selection.
    selection: [usize; 2],
    wanted: Option<usize>,
    colouring: Colouring,
}

#[derive(Default)]
pub struct Marks {
    pub selected: Vec<Range<usize>>,
    pub errors: Vec<(Range<usize>, String)>,
}

pub enum FieldEvent {
    /// The whole text, with a line feed alone at the end of each line.
    Typed(String),
    CursorMoved(usize),
}

impl TextField {
    /// Takes the text that is to be shown. After a change from outside, such as an undo, the cursor goes to its end.
    pub fn follow(&mut self, name: &str, stored: &Arc<str>) {
        if self.name != name {
            *self = Self { name: name.to_owned(), line_starts: vec![0], ..Self::default() };
        } else if Arc::ptr_eq(&self.stored, stored) {
            return;
        }
        let (text, is_first) = (stored.replace("\r\n", "\n"), self.text.is_empty());
        if text != self.text {
            let head = text.bytes().zip(self.text.bytes()).take_while(|(new, old)| new == old).count();
            let tail = text.bytes().rev().zip(self.text.bytes().rev()).take_while(|(new, old)| new == old).count();
            self.selection = [if is_first { 0 } else { text.floor_char_boundary(head.max(text.len() - tail)) }; 2];
            self.text = text;
            self.note_change(head);
        }
        self.returns = stored.match_indices("\r\n").map(|(at, _)| at).collect();
        self.stored = stored.clone();
    }

    pub fn scroll_to(&mut self, offset: usize) {
        self.wanted = Some(self.shown(offset));
    }

    pub fn show(&mut self, ui: &mut Ui, language: Language, marks: &Marks) -> Option<FieldEvent> {
        let (id, before) = (Id::unique("source"), self.selection[0]);
        let has_keys = ui.memory(|memory| memory.has_focus(id)) && self.take_keys(ui);
        let (font_height, scale) = (ui.text_style_height(&TextStyle::Monospace), ui.pixels_per_point());
        let height = (font_height * scale).round() / scale;
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 0, Palette::of(ui).well);
        let scrolling = ScrollArea::both().id_salt(&self.name).auto_shrink(false);
        let shown = scrolling.show_viewport(ui, |ui, viewport| {
            let (corner, count) = (ui.max_rect().min, self.line_starts.len());
            let place = |line: usize| corner + vec2(0.0, line as f32 * height);
            let in_view = (viewport.min.y / height) as usize..(viewport.max.y / height) as usize;
            // egui's field follows its cursor only while it is in sight.
            if has_keys
                && !(in_view.start.saturating_sub(1)..=in_view.end + 1).contains(&self.line_at(self.selection[0]))
            {
                self.wanted = Some(self.selection[0]);
            }
            if let Some(line) = self.wanted.take().map(|offset| self.line_at(offset)) {
                ui.scroll_to_rect(Rect::from_min_max(place(line), place(line + 1)), Some(Align::Center));
            }
            let lines = self.window(in_view, has_keys);
            let size = vec2(viewport.width(), viewport.max.y.min(place(count).y - corner.y).max(viewport.height()));
            let room = Rect::from_min_max(place(lines.start), corner + size.max(place(lines.start + 1) - corner));
            let whole = Rect::from_min_max(corner, place(count) + vec2(0.0, MARGIN.sum().y));
            ui.expand_to_include_rect(whole);
            let field = |ui: &mut Ui| self.show_lines(ui, id, lines, height, language, marks);
            ui.scope_builder(UiBuilder::new().max_rect(room), field).inner
        });
        if has_keys {
            ui.request_repaint();
        }
        match self.selection[0] {
            _ if shown.inner => Some(FieldEvent::Typed(self.text.clone())),
            cursor if cursor != before => Some(FieldEvent::CursorMoved(self.stored_offset(cursor))),
            _ => None,
        }
    }

    /// Carries out the keys that reach past any window, and says whether others are left for egui's field.
    fn take_keys(&mut self, ui: &Ui) -> bool {
        let (end, [_, anchor]) = (self.text.len(), self.selection);
        let with_shift = Modifiers::COMMAND | Modifiers::SHIFT;
        let moves = [
            (with_shift, Key::Home, [0, anchor]),
            (with_shift, Key::End, [end, anchor]),
            (Modifiers::COMMAND, Key::Home, [0, 0]),
            (Modifiers::COMMAND, Key::End, [end, end]),
            (Modifiers::COMMAND, Key::A, [end, 0]),
        ];
        ui.input_mut(|input| {
            for (modifiers, key, selection) in moves {
                if input.consume_key(modifiers, key) {
                    (self.selection, self.wanted) = (selection, (key != Key::A).then_some(selection[0]));
                }
            }
            let cursor = self.selection[0];
            indent(&mut input.events, &self.text[self.line_starts[self.line_at(cursor)]..cursor]);
            input.events.iter().any(|event| match event {
                Event::Key { key, pressed, .. } => *pressed && !is_modifier(*key),
                _ => matches!(event, Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut | Event::Ime(_)),
            })
        })
    }

    /// Keys act on the selection, so the window then holds that wherever it is, and a page on either side.
    fn window(&self, in_view: Range<usize>, has_keys: bool) -> Range<usize> {
        let [one, other] = self.selection.map(|offset| self.line_at(offset));
        let (lines, spare) = if has_keys {
            (one.min(other)..one.max(other), in_view.len() + SPARE_LINES)
        } else {
            (in_view, SPARE_LINES)
        };
        let end = (lines.end + spare + 1).min(self.line_starts.len());
        lines.start.saturating_sub(spare).min(end - 1)..end
    }

    /// Says whether something was typed.
    fn show_lines(
        &mut self,
        ui: &mut Ui,
        id: Id,
        lines: Range<usize>,
        height: f32,
        language: Language,
        marks: &Marks,
    ) -> bool {
        let part = self.line_starts[lines.start]..self.line_starts.get(lines.end).map_or(self.text.len(), |it| it - 1);
        let mut text = self.text[part.clone()].to_owned();
        let inside = |offset: usize| offset.clamp(part.start, part.end) - part.start;
        let given = self.selection.map(|offset| CCursor::new(text[..inside(offset)].chars().count()));
        let mut state = TextEditState::load(ui.ctx(), id).unwrap_or_default();
        let earlier = state.cursor.char_range();
        // The earlier range knows the column to which the arrow keys return.
        if earlier.is_none_or(|it| [it.primary.index, it.secondary.index] != given.map(|cursor| cursor.index)) {
            state.cursor.set_char_range(Some(CCursorRange::two(given[1], given[0])));
        }
        // Undo belongs to the document. The field's own would bring back another window.
        state.clear_undoer();
        state.store(ui.ctx(), id);

        let in_window = |range: &Range<usize>| {
            let (start, end) = (self.shown(range.start), self.shown(range.end));
            (start <= part.end && end >= part.start).then(|| inside(start)..inside(end))
        };
        let errors = marks.errors.iter().filter_map(|(range, message)| Some((in_window(range)?, message.clone())));
        let marks = Marks { selected: marks.selected.iter().filter_map(in_window).collect(), errors: errors.collect() };
        let (old, words) = (text.clone(), self.colouring.of(&self.text, language, part.clone()));
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let job = match text.as_str() {
                text if text == old => coloured(ui, text, height, &words, &marks),
                typed => {
                    let whole = [&self.text[..part.start], typed].concat();
                    let words = self.colouring.of(&whole, language, part.start..whole.len());
                    coloured(ui, typed, height, &words, &Marks::default())
                }
            };
            ui.painter().layout_job(job)
        };
        let field = TextEdit::multiline(&mut text).id(id).code_editor().frame(Frame::NONE.inner_margin(MARGIN));
        let output = field.min_size(ui.available_size()).desired_width(f32::INFINITY).layouter(&mut layouter).show(ui);
        ui.ctx().accesskit_node_builder(output.response.id, |node| node.set_label("Source text"));

        let is_typed = text != old;
        annotate(ui, &output, lines.start + 1, &text, if is_typed { &[] } else { &marks.errors });
        if is_typed {
            self.text.replace_range(part.clone(), &text);
            self.note_change(part.start);
        }
        if let Some(now) = output.state.cursor.char_range().filter(|_| is_typed || output.response.has_focus()) {
            let is_new = is_typed || (now.is_empty() && now.primary.index != given[0].index);
            for (end, (now, given)) in
                self.selection.iter_mut().zip([now.primary, now.secondary].into_iter().zip(given))
            {
                // An end that has not moved may lie outside the window.
                if is_new || now.index != given.index {
                    *end = part.start + text.char_indices().nth(now.index.0).map_or(text.len(), |(at, _)| at);
                }
            }
        }
        is_typed
    }

    fn note_change(&mut self, from: usize) {
        self.line_starts = [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.colouring.forget_from(from);
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) - 1
    }

    fn shown(&self, stored: usize) -> usize {
        self.text.floor_char_boundary(stored - self.returns.partition_point(|at| *at < stored))
    }

    fn stored_offset(&self, shown: usize) -> usize {
        shown + self.returns.iter().enumerate().take_while(|(before, at)| **at - before < shown).count()
    }
}

fn is_modifier(key: Key) -> bool {
    use Key::{AltLeft, AltRight, ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft, SuperRight};
    matches!(key, ShiftLeft | ShiftRight | ControlLeft | ControlRight | AltLeft | AltRight | SuperLeft | SuperRight)
}

fn coloured(ui: &Ui, text: &str, height: f32, words: &[(Range<usize>, Highlight)], marks: &Marks) -> LayoutJob {
    let (palette, errors) = (Palette::of(ui), || marks.errors.iter().map(|(range, _)| range));
    let plain = TextFormat {
        line_height: Some(height),
        ..TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), palette.colour_of(None))
    };
    let ranges = words.iter().map(|(range, _)| range).chain(&marks.selected).chain(errors());
    let borders: BTreeSet<_> = ranges.flat_map(|range| [range.start, range.end]).chain([0, text.len()]).collect();
    let mut job = LayoutJob::default();
    for [start, end] in Vec::from_iter(borders).array_windows() {
        let word = words
            .get(words.partition_point(|(range, _)| range.end <= *start))
            .filter(|(range, _)| range.contains(start));
        let is_selected = marks.selected.iter().any(|range| range.contains(start));
        let is_faulty = errors().any(|range| range.contains(start));
        let format = TextFormat {
            color: palette.colour_of(word.map(|(_, highlight)| *highlight)),
            background: if is_selected { palette.accent.gamma_multiply(0.18) } else { Color32::TRANSPARENT },
            underline: if is_faulty { Stroke::new(2.0, palette.fault) } else { Stroke::NONE },
            ..plain.clone()
        };
        job.append(&text[*start..*end], 0.0, format);
    }
    if text.is_empty() {
        job.append("", 0.0, plain);
    }
    job
}

/// Numbers the lines in sight, and writes the first error of each line behind it or, with no room there, below.
fn annotate(ui: &Ui, output: &TextEditOutput, first_line: usize, text: &str, errors: &[(Range<usize>, String)]) {
    let (palette, font) = (Palette::of(ui), TextStyle::Monospace.resolve(ui.style()));
    let errors: Vec<_> =
        errors.iter().map(|(at, it)| (first_line + text[..at.start].matches('\n').count(), it)).collect();
    let rows = output.galley.rows.iter().map(|row| row.rect().translate(output.galley_pos.to_vec2()));
    for (line, row) in (first_line..).zip(rows).filter(|(_, row)| row.y_range().intersects(ui.clip_rect().y_range())) {
        let error = errors.iter().find(|(own, _)| *own == line).map(|(_, error)| (*error).clone());
        let colour = if error.is_some() { palette.fault } else { palette.outline };
        ui.painter().text(pos2(output.galley_pos.x - 8.0, row.top()), Align2::RIGHT_TOP, line, font.clone(), colour);
        if let Some(error) = error {
            let (font, clip) = (TextStyle::Body.resolve(ui.style()), ui.clip_rect());
            let words = ui.painter().layout(error, font, palette.fault, clip.width() - 2.0 * f32::from(MARGIN.left));
            let corner = match row.right() + 16.0 + words.size().x < clip.right() {
                true => pos2(row.right() + 16.0, row.top()),
                false => pos2(clip.right() - words.size().x - 16.0, row.bottom() + 4.0),
            };
            let backing = Rect::from_min_size(corner, words.size()).expand2([4.0, 1.0].into());
            ui.painter().rect_filled(backing, 3, palette.control);
            ui.painter().galley(corner, words, palette.fault);
        }
    }
}
