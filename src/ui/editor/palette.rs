//! The searchable list of all that can be added to a sheet.

use eframe::egui::{Label, RichText, Ui};

use super::Place;
use super::search::{Listed, SearchList};
use crate::editing::{EditedBlock, Offer, offers};

pub struct Palette {
    pub place: Place,
    list: SearchList<Offer>,
}

impl Palette {
    pub fn new(edited: EditedBlock, query: String, place: Place) -> Self {
        Self { place, list: SearchList::new(offers(edited), query).with_help(help) }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<&Offer> {
        self.list.show(ui, "Search the blocks")
    }
}

impl Listed for Offer {
    fn name(&self) -> &str {
        &self.entry.name
    }

    fn sign(&self) -> Option<&str> {
        Some(Offer::sign(self).unwrap_or_default())
    }

    fn detail(&self) -> &str {
        self.entry.other_names().next().unwrap_or_default()
    }

    fn rank(&self, query: &str) -> Option<usize> {
        Offer::rank(self, query)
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
