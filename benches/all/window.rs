//! A frame of the whole window, up to the triangles that would be painted.

use std::path::Path;

use divan::Bencher;
use eframe::egui::{Context, Event, Key, Modifiers, RawInput, Rect, pos2};
use fbdsim::internals::{App, Desktop, Launch, Options, Setup, Workbench};

/// The window opens on a cell, and each level out is a larger macro.
#[divan::bench(args = [0, 1, 2, 3], sample_count = 300)]
fn minesweeper_frame_levels_out(bencher: Bencher, levels: usize) {
    let setup = Setup { host: &Desktop, data_folder: None, seed: Some(1) };
    let workbench = Workbench::open(setup, Path::new("minesweeper"), Options::default()).expect("it is built in");
    let context = Context::default();
    let mut app = App::new(&context, None, Launch { workbench, inputs: None, is_panel_only: false });
    let mut time = 0.0;
    let mut frame = |events| {
        time += 1.0 / 30.0;
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1280.0, 720.0)));
        let mut output =
            context.run_ui(RawInput { screen_rect, time: Some(time), events, ..RawInput::default() }, |ui| {
                app.advance(ui.ctx());
                app.show(ui);
            });
        output.textures_delta.clear();
        context.tessellate(output.shapes, output.pixels_per_point)
    };
    let go_out =
        Event::Key { key: Key::ArrowUp, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::ALT };
    (0..levels).for_each(|_| _ = frame(vec![go_out.clone()]));
    bencher.bench_local(|| frame(Vec::new()));
}
