//! Letting other threads ask for a frame, without their knowing egui.

use std::sync::Arc;
use std::task::{Wake, Waker};

use eframe::egui::Context;

pub fn repainter(context: &Context) -> Waker {
    Arc::new(Repainter(context.clone())).into()
}

struct Repainter(Context);

impl Wake for Repainter {
    fn wake(self: Arc<Self>) {
        self.0.request_repaint();
    }
}
