//! Work that would stall the window, done on a thread of its own.

use std::sync::mpsc::{Receiver, channel};

use eframe::egui::Context;

/// Dropping a job, or starting another in its place, drops its result.
pub struct Job<T>(Option<Receiver<T>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(context: &Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), context) = (channel(), context.clone());
        std::thread::spawn(move || {
            _ = sender.send(work());
            context.request_repaint();
        });
        Self(Some(receiver))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once.
    pub fn finished(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv().ok()?;
        self.0 = None;
        Some(result)
    }
}
