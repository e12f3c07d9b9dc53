//! A text body that has errors and has never run, with each error at its line.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{FontId, Frame, Label, Margin, RichText, ScrollArea, TextFormat, Ui};

use crate::editing::Draft;
use crate::fbd::{Top, Workspace};
use crate::iec::highlights;
use crate::source::{Highlight, Span};
use crate::ui::theme::Palette;

const TEXT_SIZE: f32 = 15.0;
const ROW_HEIGHT: f32 = 21.0;

pub struct FaultyText {
    /// What it was made from.
    workspace: Arc<Workspace>,
    /// None if the body that would run is drawn.
    body: Option<Body>,
}

struct Body {
    text: String,
    highlights: Vec<(Range<usize>, Highlight)>,
    rows: Vec<Row>,
    /// The row to bring into view.
    wanted: Option<usize>,
}

enum Row {
    Line { number: usize, range: Range<usize>, is_faulty: bool },
    Error(String),
}

impl FaultyText {
    pub fn of(draft: &Draft) -> Option<Self> {
        let workspace = draft.workspace.clone()?;
        Some(Self { body: Body::of(draft, &workspace), workspace })
    }

    pub fn is_of(&self, draft: &Draft) -> bool {
        draft.workspace.as_ref().is_some_and(|workspace| Arc::ptr_eq(workspace, &self.workspace))
    }

    /// Says whether there was a text to show.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let Some(body) = &mut self.body else { return false };
        let mut scrolling = ScrollArea::both().id_salt("faulty text").auto_shrink(false);
        if let Some(row) = body.wanted.take() {
            scrolling = scrolling.vertical_scroll_offset(row.saturating_sub(8) as f32 * ROW_HEIGHT);
        }
        Frame::NONE.fill(Palette::of(ui).well).inner_margin(Margin::symmetric(8, 4)).show(ui, |ui| {
            (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (Default::default(), ROW_HEIGHT);
            scrolling.show_rows(ui, ROW_HEIGHT, body.rows.len(), |ui, rows| {
                for row in &body.rows[rows] {
                    ui.horizontal(|ui| body.show_row(ui, row));
                }
            });
        });
        true
    }
}

impl Body {
    /// The first POU that has an error, if its body is text, and otherwise the one that would run.
    fn of(draft: &Draft, workspace: &Workspace) -> Option<Self> {
        let (text, start): (String, Span) = match draft.top()? {
            Top::Block(top) => {
                top.block.text.as_ref().map(|it| (workspace.sources.text(it.inside).to_owned(), it.inside))?
            }
            Top::Network(top) => {
                let mut all = top.callees().into_iter().chain([&top]);
                let faulty = all.find(|network| network.diagnostics.iter().any(|it| it.is_error()));
                let listing = faulty.and_then(|it| it.listing.as_ref()).or(top.listing.as_ref())?;
                (listing.text.clone(), listing.start)
            }
        };
        let source = workspace.sources.get(start.file)?;
        let errors = draft.faults().filter(|error| error.span.file == start.file);
        let errors: Vec<_> = errors.map(|error| (source.line_of(error.span.start), error)).collect();
        let (mut rows, mut end) = (Vec::new(), 0);
        for (number, line) in (source.line_of(start.start)..).zip(text.split_inclusive('\n')) {
            let own = || errors.iter().filter(move |(line, _)| *line == number);
            rows.push(Row::Line { number, range: end..end + line.trim_end().len(), is_faulty: own().next().is_some() });
            rows.extend(own().map(|(_, error)| Row::Error(error.to_string())));
            end += line.len();
        }
        let wanted = rows.iter().position(|row| matches!(row, Row::Error(_)));
        Some(Self { highlights: highlights(&text), text, rows, wanted })
    }

    fn show_row(&self, ui: &mut Ui, row: &Row) {
        let palette = Palette::of(ui);
        let (number, range, is_faulty) = match row {
            Row::Line { number, range, is_faulty } => (number, range, *is_faulty),
            Row::Error(message) => {
                ui.add_space(4.0 * TEXT_SIZE);
                ui.add(Label::new(RichText::new(message).color(palette.fault)).extend());
                return;
            }
        };
        let mut job = LayoutJob::default();
        let mut add =
            |text: &str, colour| job.append(text, 0.0, TextFormat::simple(FontId::monospace(TEXT_SIZE), colour));
        add(&format!("{number:4}  "), if is_faulty { palette.fault } else { palette.faint_text });
        let (first, mut done) = (self.highlights.partition_point(|(word, _)| word.end <= range.start), range.start);
        for (word, highlight) in self.highlights[first..].iter().take_while(|(word, _)| word.start < range.end) {
            let (start, end) = (word.start.max(done), word.end.min(range.end));
            add(&self.text[done..start], palette.colour_of(None));
            add(&self.text[start..end], palette.colour_of(Some(*highlight)));
            done = end;
        }
        add(&self.text[done..range.end], palette.colour_of(None));
        ui.add(Label::new(job).extend());
    }
}
