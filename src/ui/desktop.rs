//! Opening the window on a desktop.

use eframe::egui::{IconData, ViewportBuilder};

use super::app::{App, Launch};

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot open a window: {}\nWith no display, use `fbdsim check`, `test` or `run`; `fbdsim --help` lists them all.",
    root_cause(.0)
)]
pub struct NoWindow(eframe::Error);

/// Returns when the window is closed.
pub fn open(launch: Launch) -> Result<(), NoWindow> {
    let viewport = ViewportBuilder::default()
        .with_app_id("fbdsim")
        .with_icon(IconData::default())
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([640.0, 400.0]);
    let create: eframe::AppCreator =
        Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, creation.storage, launch))));
    eframe::run_native("fbdsim", eframe::NativeOptions { viewport, ..Default::default() }, create).map_err(NoWindow)
}

/// The cause comes last, behind the place in a library's source at which it was met.
fn root_cause(error: &eframe::Error) -> String {
    error.to_string().rsplit(": ").next().unwrap_or_default().to_owned()
}
