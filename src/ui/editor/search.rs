//! A list with a search field above it, worked by pointer or keys.

use eframe::egui::{Button, Key, Modifiers, RichText, ScrollArea, Ui, vec2};

use super::prompt::Line;
use crate::drawing::elide;
use crate::editing::rank;

const LIST_WIDTH: f32 = 270.0;
/// About what a row has room for. The name takes what it needs of that, and the detail the rest.
const ROW_LETTERS: usize = 34;
const HELP_WIDTH: f32 = 270.0;
const HEIGHT: f32 = 220.0;
/// The search reaches those beyond.
const MOST_ROWS: usize = 400;

pub trait Listed {
    fn name(&self) -> &str;

    /// What stands before the name, in a list that has a column for signs.
    fn sign(&self) -> Option<&str> {
        None
    }

    /// A word or two at the end of its row.
    fn detail(&self) -> &str;

    /// Lower is better, and none is no match.
    fn rank(&self, query: &str) -> Option<usize>;
}

/// A plain row of a list, and what choosing it means.
pub struct Choice<T> {
    pub name: String,
    detail: String,
    pub value: T,
}

impl<T> Choice<T> {
    pub fn new(name: &str, detail: &str, value: T) -> Self {
        Self { name: name.to_owned(), detail: detail.to_owned(), value }
    }
}

impl<T> Listed for Choice<T> {
    fn name(&self) -> &str {
        &self.name
    }

    fn detail(&self) -> &str {
        &self.detail
    }

    fn rank(&self, query: &str) -> Option<usize> {
        rank(query, &self.name, std::iter::empty(), &self.detail)
    }
}

pub struct SearchList<T> {
    items: Vec<T>,
    query: Line,
    /// The position, among the items that match, of the one that Enter takes.
    highlighted: usize,
    /// Fills a pane beside the list.
    help: Option<fn(&mut Ui, &T)>,
}

impl<T: Listed> SearchList<T> {
    pub fn new(items: Vec<T>, query: String) -> Self {
        Self { items, query: Line::begun(query), highlighted: 0, help: None }
    }

    pub fn with_help(self, help: fn(&mut Ui, &T)) -> Self {
        Self { help: Some(help), ..self }
    }

    /// Gives the item that is chosen in this frame.
    pub fn show(&mut self, ui: &mut Ui, label: &str) -> Option<&T> {
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let (steps, before) = (presses(Key::ArrowDown) - presses(Key::ArrowUp), self.query.text.clone());
        let is_entered = self.query.show(ui, label);
        let mut matches: Vec<_> = self.items.iter().filter_map(|it| Some((it.rank(&self.query.text)?, it))).collect();
        matches.sort_by_key(|(rank, _)| *rank);
        matches.truncate(MOST_ROWS);
        let has_moved = steps != 0 || before != self.query.text;
        let from = if before == self.query.text { self.highlighted } else { 0 };
        self.highlighted = from.saturating_add_signed(steps).min(matches.len().saturating_sub(1));
        let mut chosen = is_entered.then_some(self.highlighted);
        let rows = self.items.len().max(2) as f32 * (ui.spacing().interact_size.y + 3.0);
        let height = if self.help.is_some() { HEIGHT } else { rows.min(HEIGHT) };
        let pane = |name: &str| {
            ScrollArea::vertical().id_salt(name).max_height(height).min_scrolled_height(height).auto_shrink(false)
        };
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(LIST_WIDTH);
                pane("items").show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for (position, (_, item)) in matches.iter().enumerate() {
                        let sign = item.sign().map(|sign| format!("{sign:2} ")).unwrap_or_default();
                        let text = (RichText::new(sign).monospace(), item.name());
                        let detail = elide(item.detail(), ROW_LETTERS.saturating_sub(item.name().chars().count()));
                        let row = Button::selectable(position == self.highlighted, text)
                            .gap(0.0)
                            .right_text(RichText::new(detail).weak())
                            .min_size(vec2(LIST_WIDTH - 12.0, 0.0));
                        let row = ui.add(row.truncate());
                        ui.ctx().accesskit_node_builder(row.id, |node| node.set_label(item.name()));
                        if row.hovered() && ui.input(|input| input.pointer.is_moving()) {
                            self.highlighted = position;
                        }
                        if has_moved && position == self.highlighted {
                            row.scroll_to_me(None);
                        }
                        chosen = chosen.or(row.clicked().then_some(position));
                    }
                    if matches.is_empty() {
                        ui.weak("Nothing matches.");
                    }
                });
            });
            if let Some((help, (_, item))) = self.help.zip(matches.get(self.highlighted)) {
                ui.vertical(|ui| {
                    ui.set_width(HELP_WIDTH);
                    pane("help").show(ui, |ui| help(ui, item));
                });
            }
        });
        chosen.and_then(|position| matches.get(position)).map(|(_, item)| *item)
    }
}
