//! The searchable list of all that can be added to a sheet.

use eframe::egui::{Button, Key, Label, Modifiers, RichText, ScrollArea, Ui, vec2};

use super::Place;
use super::prompt::Line;
use crate::editing::{EditedBlock, Offer, offers};

const LIST_WIDTH: f32 = 250.0;
const HELP_WIDTH: f32 = 270.0;
const HEIGHT: f32 = 220.0;

pub struct Palette {
    pub place: Place,
    offers: Vec<Offer>,
    query: Line,
    /// The position, among the offers that match, of the one that Enter takes.
    highlighted: usize,
}

impl Palette {
    pub fn new(edited: EditedBlock, query: String, place: Place) -> Self {
        Self { place, offers: offers(edited), query: Line::begun(query), highlighted: 0 }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<&Offer> {
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let (steps, before) = (presses(Key::ArrowDown) - presses(Key::ArrowUp), self.query.text.clone());
        let is_entered = self.query.show(ui, "Search the blocks");
        let mut matches: Vec<_> =
            self.offers.iter().filter_map(|offer| Some((offer.rank(&self.query.text)?, offer))).collect();
        matches.sort_by_key(|(rank, _)| *rank);
        let has_moved = steps != 0 || before != self.query.text;
        let from = if before == self.query.text { self.highlighted } else { 0 };
        self.highlighted = from.saturating_add_signed(steps).min(matches.len().saturating_sub(1));

        let mut chosen = is_entered.then_some(self.highlighted);
        let pane = |name: &str| {
            ScrollArea::vertical().id_salt(name).max_height(HEIGHT).min_scrolled_height(HEIGHT).auto_shrink(false)
        };
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(LIST_WIDTH);
                pane("offers").show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for (position, (_, offer)) in matches.iter().enumerate() {
                        let row =
                            Button::selectable(position == self.highlighted, offer.entry.name.as_str()).right_text("");
                        let row = ui.add(row.min_size(vec2(LIST_WIDTH - 12.0, 0.0)));
                        if row.hovered() && ui.input(|input| input.pointer.is_moving()) {
                            self.highlighted = position;
                        }
                        if has_moved && position == self.highlighted {
                            row.scroll_to_me(None);
                        }
                        chosen = chosen.or(row.clicked().then_some(position));
                    }
                });
            });
            ui.vertical(|ui| {
                ui.set_width(HELP_WIDTH);
                pane("help").show(ui, |ui| match matches.get(self.highlighted) {
                    Some((_, offer)) => help(ui, offer),
                    None => _ = ui.weak("No block has such a name, or such words in its help."),
                });
            });
        });
        chosen.and_then(|position| matches.get(position)).map(|(_, offer)| *offer)
    }
}

fn help(ui: &mut Ui, Offer { entry, .. }: &Offer) {
    ui.weak(&entry.section);
    ui.add(Label::new(entry.help.replace('\n', " ").replace('`', "")).wrap());
    ui.spacing_mut().item_spacing.y = 1.0;
    for pin in &entry.pins {
        let line = RichText::new(format!("{:3} {}: {}", pin.kind, pin.name, pin.ty)).monospace();
        ui.add(Label::new(line).truncate()).on_hover_text(&pin.help);
    }
}
