//! What the widgets and their arrangement both measure with, in panel units.

use eframe::egui::{Color32, FontId, Ui, Vec2};

use crate::model::panel::Widget;

pub const TEXT_SIZE: f32 = 14.0;
pub const CONTROL_HEIGHT: f32 = 30.0;
pub const GROUP_TITLE_HEIGHT: f32 = 24.0;
pub const ADDRESS_SIZE: f32 = 13.0;
pub const ADDRESS_GAP: f32 = 10.0;

pub struct Arranged<'a> {
    pub widget: &'a Widget,
    /// Among the children of its container, visible or not.
    pub position: usize,
    pub offset: Vec2,
    pub size: Vec2,
    /// How much of its width, on the right, is for an I/O address.
    pub address_width: f32,
    pub children: Vec<Arranged<'a>>,
}

pub fn text_size(ui: &Ui, text: &str, size: f32) -> Vec2 {
    let font = FontId::proportional(TEXT_SIZE);
    ui.painter().layout_no_wrap(text.to_owned(), font, Color32::PLACEHOLDER).size() * (size / TEXT_SIZE)
}
