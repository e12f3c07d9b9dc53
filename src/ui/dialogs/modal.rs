//! The frame around every dialog.

use std::fmt::Debug;
use std::hash::Hash;

use eframe::egui::{Context, Frame, Id, Modal, ScrollArea, Ui};

/// The height that the frame and the button take, with a little to spare.
const MARGINS: f32 = 80.0;

/// Shows `contents` above a button that closes it, and says whether the user has closed it. egui remembers a size for
/// each `kind`.
pub fn is_closed(context: &Context, kind: impl Hash + Debug, button: &str, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = Frame::popup(&context.global_style()).inner_margin(16.0);
    let modal = Modal::new(Id::unique(("dialog", kind))).frame(frame).show(context, |ui| {
        let height = context.content_rect().height() - MARGINS;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents);
        ui.add_space(4.0);
        if ui.button(button).clicked() {
            ui.close();
        }
    });
    modal.should_close()
}
