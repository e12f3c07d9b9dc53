//! A text body with the values of the scan in view: each beside its name, and what did not run dimmed.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Color32, FontId, Frame, Label, Margin, Response, RichText, ScrollArea, Sense, Ui};

use super::CanvasEvent;
use super::pointer::signal_menu;
use super::readout;
use crate::compile::{Engine, Program};
use crate::model::Reading;
use crate::model::network::{ListedName, ListedStatement, Listing, Network};
use crate::simulator::{Moment, StatementRun, TextValues};
use crate::source::{SignalPath, Span};
use crate::ui::theme::Palette;
use crate::value::Type;

const TEXT_SIZE: f32 = 15.0;
const ROW_HEIGHT: f32 = 21.0;
const VALUE_LETTERS: usize = 24;
/// How much of its colour a statement keeps that did not run.
const DIMMED: f32 = 0.4;
/// A scan stays in view for so long for each pass that was looked at, which is about ten times what that takes.
const SECONDS_PER_PASS: f64 = 20e-6;
/// Fewer passes are looked at afresh in each frame.
const FEWEST_PASSES_TO_KEEP: usize = 1000;

/// The text of one instance.
pub struct TextPage {
    program: Arc<Program>,
    path: SignalPath,
    network: Arc<Network>,
    lines: Vec<Range<usize>>,
    /// That of each line in its file.
    numbers: Vec<usize>,
    values: TextValues,
    /// A scan whose loops took long to look into, and the time until which it is shown in place of later ones.
    kept: Option<(Engine, f64)>,
    selected: Option<Span>,
    /// The line to bring into view.
    wanted: Option<usize>,
}

/// A statement in the scan in view.
struct Shown<'a> {
    statement: &'a ListedStatement,
    run: StatementRun<'a>,
}

impl TextPage {
    /// None unless the instance has a text body.
    pub fn of(program: &Arc<Program>, path: &SignalPath) -> Option<Self> {
        let values = TextValues::of(program, path)?;
        let network = values.network.clone();
        let Listing { text, start, statements, line_starts, .. } = network.listing.as_ref()?;
        let starts =
            text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
        let lines: Vec<_> = starts.map(|(start, line)| start..start + line.trim_end().len()).collect();
        let file = program.workspace.sources.get(start.file).map_or("", |source| &source.text);
        let count_on = |(done, number): &mut (usize, usize), start: &u32| {
            *number += file.get(std::mem::replace(done, *start as usize)..*start as usize)?.matches('\n').count();
            Some(*number)
        };
        let numbers = line_starts.iter().scan((0, 1), count_on).collect();
        // The declarations above it have no values to show.
        let wanted = statements.first().map(|first| line_at(&lines, first.range.start));
        let (program, path, (kept, selected)) = (program.clone(), path.clone(), Default::default());
        Some(Self { program, path, network, lines, numbers, values, kept, selected, wanted })
    }

    pub fn is_of(&self, program: &Arc<Program>, path: &SignalPath) -> bool {
        Arc::ptr_eq(&self.program, program) && self.path == *path
    }

    /// After a reload it stays where it was.
    pub fn follow(&mut self, former: &Self) {
        self.wanted.take_if(|_| former.path == self.path);
    }

    /// Marks the statement that made a member, and brings it into view.
    pub fn select(&mut self, member: &SignalPath) -> Option<()> {
        let name = member.names().next()?;
        let span = self.network.nodes.iter().find(|node| node.name == *name)?.declaration.span;
        let statement = self.network.listing.as_ref()?.statements.iter().find(|statement| statement.span == span)?;
        (self.selected, self.wanted) = (Some(span), Some(line_at(&self.lines, statement.range.start)));
        Some(())
    }

    pub fn show(&mut self, ui: &mut Ui, engine: &Engine) -> Vec<CanvasEvent> {
        let (network, mut events) = (self.network.clone(), Vec::new());
        let Some(listing) = &network.listing else { return events };
        let now = ui.input(|input| input.time);
        let is_in_view = |kept: &Engine| kept.scans() == engine.scans() && kept.snapshot() == engine.snapshot();
        let kept = self.kept.take().filter(|(kept, until)| now < *until || is_in_view(kept));
        match &kept {
            Some((kept, until)) if !is_in_view(kept) => ui.ctx().request_repaint_after_secs((until - now) as f32),
            Some(_) => {}
            None => self.values.next_scan(),
        }
        let mut scrolling = ScrollArea::both().id_salt(self.path.to_string()).auto_shrink(false);
        if let Some(line) = self.wanted.take() {
            scrolling = scrolling.vertical_scroll_offset(line.saturating_sub(2) as f32 * ROW_HEIGHT);
        }
        Frame::NONE.fill(Palette::of(ui).well).inner_margin(Margin::symmetric(8, 4)).show(ui, |ui| {
            (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (Default::default(), ROW_HEIGHT);
            scrolling.show_rows(ui, ROW_HEIGHT, self.lines.len(), |ui, rows| {
                for row in rows {
                    ui.horizontal(|ui| {
                        self.line(ui, listing, row, kept.as_ref().map_or(engine, |it| &it.0), &mut events)
                    });
                }
            });
        });
        let until = now + self.values.work as f64 * SECONDS_PER_PASS;
        self.kept = kept.or_else(|| (self.values.work >= FEWEST_PASSES_TO_KEEP).then(|| (engine.clone(), until)));
        events
    }

    fn line(&mut self, ui: &mut Ui, listing: &Listing, row: usize, engine: &Engine, events: &mut Vec<CanvasEvent>) {
        let (palette, line) = (Palette::of(ui), self.lines[row].clone());
        let digits = self.numbers.last().map_or(1, |last| last.to_string().len());
        let number = self.numbers.get(row).copied().unwrap_or(row + 1);
        ui.add(Label::new(code(&format!("{number:digits$}  "), palette.faint_text)).selectable(false));
        // With the statements before and after it, since an END_IF or a comment is dimmed if both of those are.
        let own = overlapping(&listing.statements, |statement| &statement.range, &line);
        let statements = &listing.statements[own.start.saturating_sub(1)..listing.statements.len().min(own.end + 1)];
        let shown: Vec<_> = statements
            .iter()
            .map(|statement| Shown { statement, run: self.values.run_of(statement, engine) })
            .collect();
        let names: Vec<_> =
            shown.iter().flat_map(|it| it.run.names.iter().map(|name| (name, &it.run.moment))).collect();
        let highlights = &listing.highlights[overlapping(&listing.highlights, |(range, _)| range, &line)];

        let ranges = statements.iter().map(|it| &it.range).chain(names.iter().map(|(it, _)| &it.range));
        let ends = ranges.chain(highlights.iter().map(|(range, _)| range)).flat_map(|range| [range.start, range.end]);
        let mut cuts: Vec<_> = ends.filter(|cut| line.contains(cut)).chain([line.start, line.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        for &[start, end] in cuts.array_windows() {
            let around = shown.iter().find(|shown| shown.statement.range.contains(&start));
            let highlight =
                highlights.iter().find(|(range, _)| range.contains(&start)).map(|(_, highlight)| *highlight);
            let before = shown.iter().rfind(|shown| shown.statement.range.start <= start);
            let after = shown.iter().find(|shown| shown.statement.range.end > start);
            let is_skipped = [before, after].iter().all(|near| near.is_some_and(|shown| !shown.run.has_run));
            let strength = if is_skipped { DIMMED } else { 1.0 };
            let mut text = code(&listing.text[start..end], palette.colour_of(highlight).gamma_multiply(strength));
            if around.is_some_and(|shown| Some(shown.statement.span) == self.selected) {
                text = text.background_color(palette.accent.gamma_multiply(0.25));
            }
            let piece = ui.add(Label::new(text).extend().selectable(false).sense(Sense::click()));
            let around = names.iter().filter(|(it, _)| it.range.contains(&start));
            if let Some((name, moment)) = around.min_by_key(|(it, _)| it.range.len()) {
                self.offer(&piece, name, moment, engine, events);
            }
            for (name, moment) in names.iter().filter(|(name, _)| name.range.end == end && !name.is_call) {
                if let Some(value) =
                    self.values.read(&name.term, moment, engine).and_then(|it| value_text(&it, &palette))
                {
                    ui.add_space(4.0);
                    let piece = ui.add(Label::new(value).extend().selectable(false).sense(Sense::click()));
                    self.offer(&piece, name, moment, engine, events);
                }
            }
        }
        let last = shown.iter().rfind(|it| line.contains(&it.statement.range.start)).map(|it| &it.run.moment);
        if let Some((pass, moment)) = last.and_then(Moment::pass).zip(last) {
            let more = if moment.is_cut_short() { ", of more than can be shown" } else { "" };
            let label = Label::new(code(&format!("   {pass}{more}"), palette.faint_text).italics());
            ui.add(label.extend().selectable(false))
                .on_hover_text("The last pass in which this ran, after that of each loop around it.");
        }
    }

    /// What the pointer can do on a name. Why asks about the value at this place, and the rest about the variable.
    fn offer(
        &mut self,
        piece: &Response,
        name: &ListedName,
        moment: &Moment,
        engine: &Engine,
        events: &mut Vec<CanvasEvent>,
    ) {
        let read = name.term.as_read().filter(|read| !read.is_prev);
        if name.is_call {
            let callee = read.map(|read| self.values.callee(read));
            let is_macro = |callee: &SignalPath| self.program.instance(callee).is_some_and(|it| it.unit.is_macro());
            if let Some(callee) = callee.filter(is_macro) {
                let piece = piece.clone().on_hover_text("Double-click to look inside.");
                events.extend(piece.double_clicked().then_some(CanvasEvent::Enter(callee)));
            }
            return;
        }
        piece.context_menu(|ui| {
            let Some(listing) = &self.network.listing else { return };
            let (own, mut chosen) = (listing.text[name.range.clone()].replace(',', "]["), Vec::new());
            let variable = if self.path.is_top() { own } else { format!("{}.{own}", self.path) };
            signal_menu(ui, &variable, &mut chosen);
            events.extend(chosen.into_iter().map(|event| match (event, read) {
                (CanvasEvent::Why(_), Some(read)) => CanvasEvent::Why(self.values.question(read, moment, engine)),
                (event, _) => event,
            }));
        });
    }
}

fn line_at(lines: &[Range<usize>], offset: usize) -> usize {
    lines.partition_point(|line| line.start <= offset).saturating_sub(1)
}

/// The positions of the items that have a part in the line. The items are in order, and apart.
fn overlapping<T>(items: &[T], range_of: fn(&T) -> &Range<usize>, line: &Range<usize>) -> Range<usize> {
    let first = items.partition_point(|item| range_of(item).end <= line.start);
    first..first + items[first..].partition_point(|item| range_of(item).start < line.end)
}

fn code(text: &str, colour: Color32) -> RichText {
    RichText::new(text.replace('\t', "    ")).font(FontId::monospace(TEXT_SIZE)).color(colour)
}

/// None for an array or a structure.
fn value_text(reading: &Reading, palette: &Palette) -> Option<RichText> {
    let truth = (reading.value.ty == Type::BOOL).then(|| reading.value.leaves[0] != 0);
    let (text, colour) = match truth {
        _ if reading.is_bad => ("BAD".to_owned(), palette.fault),
        Some(true) => ("TRUE".to_owned(), palette.on),
        Some(false) => ("FALSE".to_owned(), palette.faint_text),
        None => (readout::short(&reading.value, VALUE_LETTERS)?, palette.accent),
    };
    Some(code(&format!(" {text} "), colour).background_color(colour.gamma_multiply(0.16)))
}
