//! The popup in which a property's value is chosen: from a list, or as a colour.

use eframe::egui::color_picker::{Alpha, color_picker_hsva_2d};
use eframe::egui::ecolor::Hsva;
use eframe::egui::{Id, Popup, PopupCloseBehavior, Rect, Ui};

use crate::editing::{Edit, PictureUse, WidgetPath};
use crate::ui::command::Command;
use crate::ui::editor::search::{Choice, SearchList};
use crate::value::Name;

#[derive(Clone)]
pub enum Pick {
    Command(Command),
    PictureFile(PictureUse),
    /// Asks for an enumeration, and gives this statement that type.
    NewEnumeration(Name),
}

pub enum Picker {
    List(SearchList<Choice<Pick>>),
    Colour(ColourPicker),
}

pub struct ColourPicker {
    widget: WidgetPath,
    property: String,
    colour: Hsva,
    /// Whether the colour has changed since it was written. It is written when the pointer lets go.
    is_changed: bool,
}

pub struct OpenPicker {
    pub owner: Id,
    pub button: Rect,
    id: Id,
    picker: Picker,
}

impl Picker {
    pub fn of(choices: Vec<Choice<Pick>>) -> Self {
        Self::List(SearchList::new(choices, String::new()))
    }

    pub fn colour(widget: &WidgetPath, property: &str, colour: Option<[u8; 4]>) -> Self {
        let colour = Hsva::from_srgba_unmultiplied(colour.unwrap_or([0x25, 0x63, 0xc9, 0xff]));
        Self::Colour(ColourPicker { widget: widget.clone(), property: property.to_owned(), colour, is_changed: false })
    }
}

impl OpenPicker {
    pub fn new(owner: Id, label: &str, button: Rect, picker: Picker) -> Self {
        Self { owner, button, id: owner.with(("picker", label)), picker }
    }

    /// Gives what is picked in this frame, and whether the picker stays open.
    pub fn show(&mut self, ui: &Ui) -> (Option<Pick>, bool) {
        let mut is_open = true;
        let popup = Popup::new(self.id, ui.ctx().clone(), self.button, ui.layer_id()).open_bool(&mut is_open);
        let shown = popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| match &mut self.picker {
            Picker::List(list) => list.show(ui, "Search").map(|choice| choice.value.clone()),
            Picker::Colour(picker) => picker.show(ui),
        });
        let pick = shown.and_then(|shown| shown.inner);
        let is_done = pick.is_some() && matches!(self.picker, Picker::List(_));
        (pick, is_open && !is_done)
    }
}

impl ColourPicker {
    fn show(&mut self, ui: &mut Ui) -> Option<Pick> {
        ui.spacing_mut().slider_width = 230.0;
        self.is_changed |= color_picker_hsva_2d(ui, &mut self.colour, Alpha::OnlyBlend);
        let text = if ui.button("No colour of its own").clicked() {
            ui.close();
            String::new()
        } else if self.is_changed && !ui.input(|input| input.pointer.any_down()) {
            self.is_changed = false;
            match self.colour.to_srgba_unmultiplied() {
                [red, green, blue, 0xff] => format!("#{red:02x}{green:02x}{blue:02x}"),
                rgba => format!("#{:08x}", u32::from_be_bytes(rgba)),
            }
        } else {
            return None;
        };
        let values = vec![(self.property.clone(), text)];
        Some(Pick::Command(Command::EditPanel(Edit::SetProperties { widget: self.widget.clone(), values })))
    }
}
