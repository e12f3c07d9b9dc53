//! A frame of the whole window, up to the triangles that would be painted.

use std::path::Path;

use divan::Bencher;
use eframe::egui::{ClippedPrimitive, Context, Event, Key, Modifiers, RawInput, Rect, pos2};
use fbdsim::internals::{App, Desktop, Launch, Options, Setup, Workbench};

pub const SETUP: Setup = Setup { host: &Desktop, data_folder: None, seed: Some(1) };

/// At 1280 by 720.
pub struct Window {
    pub context: Context,
    app: App,
    pub time: f64,
}

impl Window {
    pub fn of(workbench: Workbench) -> Self {
        let context = Context::default();
        Self {
            app: App::new(&context, None, Launch { workbench, inputs: None, is_panel_only: false }),
            context,
            time: 0.0,
        }
    }

    pub fn frame(&mut self, events: Vec<Event>) -> Vec<ClippedPrimitive> {
        self.time += 1.0 / 30.0;
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1280.0, 720.0)));
        let mut output =
            self.context.run_ui(RawInput { screen_rect, time: Some(self.time), events, ..RawInput::default() }, |ui| {
                self.app.advance(ui.ctx());
                self.app.show(ui);
            });
        output.textures_delta.clear();
        self.context.tessellate(output.shapes, output.pixels_per_point)
    }
}

pub fn key(key: Key, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

/// The window opens on a cell, and each level out is a larger macro.
#[divan::bench(args = [0, 1, 2, 3], sample_count = 300)]
fn minesweeper_frame_levels_out(bencher: Bencher, levels: usize) {
    let mut window =
        Window::of(Workbench::open(SETUP, Path::new("minesweeper"), Options::default()).expect("it is built in"));
    (0..levels).for_each(|_| _ = window.frame(vec![key(Key::ArrowUp, Modifiers::ALT)]));
    bencher.bench_local(|| window.frame(Vec::new()));
}
