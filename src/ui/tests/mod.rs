//! The whole window, driven by pointer and keys with no display.

mod arranging;
mod buttons;
mod debugging;
mod drawn;
mod editing;
mod files;
mod inspecting;
mod listing;
mod operating;
mod panels;
mod sheets;
mod source;
mod tutorial;
mod typing;

use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;

use super::{App, Launch};
use crate::compile::Options;
use crate::host::Desktop;
use crate::workbench::{Setup, Workbench};

const PUMP: &str = r#"
block Starter {
    command start
    in  stop: BOOL
    out on = RS(S: start, R1: stop)
}

diagram Pump {
    command start
    in  stop: BOOL
    in  jog: BOOL
    in  limit: INT = 5
    out running = starter.on
    out starts = counter.CV

    starter = Starter(start, stop)
    counter = CTU(CU: start or jog, PV: limit)

    panel {
        button("Start", start, key: "S")
        button("Jog", jog)
        switch("Stop", stop)
        entry("Limit", limit, min: 1, max: 9)
        lamp("Motor", running)
        readout("Starts", starts)
    }
}
"#;

struct Window {
    harness: Harness<'static, App>,
    folder: TempDir,
}

impl Window {
    fn open(file: &Path, folder: TempDir, is_panel_only: bool) -> Self {
        let setup = Setup { host: &Desktop, data_folder: Some(folder.path().to_owned()), seed: Some(1) };
        let workbench = Workbench::open(setup, file, Options::default()).unwrap();
        let launch = Launch { workbench, inputs: None, is_panel_only };
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(0.02);
        let mut window =
            Self { harness: builder.build_eframe(|creation| App::new(&creation.egui_ctx, None, launch)), folder };
        window.frames(3);
        window
    }

    fn built_in(name: &str, is_panel_only: bool) -> Self {
        Self::open(Path::new(name), tempfile::tempdir().unwrap(), is_panel_only)
    }

    fn of(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("main.fbd"), text).unwrap();
        Self::open(&folder.path().join("main.fbd"), folder, false)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn app(&self) -> &App {
        self.harness.state()
    }

    fn frames(&mut self, count: usize) {
        self.harness.run_steps(count);
    }

    /// For what another thread does. The bound is only there so that a fault fails and does not hang.
    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..6000 {
            self.frames(1);
            if is_done(self) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        panic!("it never happened");
    }

    fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.frames(3);
    }

    /// All within the next frame.
    fn queue_click(&mut self, pos: Pos2, button: PointerButton) {
        let event = |pressed| eframe::egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.harness.input_mut().events.extend([event(true), event(false)]);
    }

    fn key(&mut self, key: Key) {
        self.harness.key_press(key);
        self.frames(2);
    }

    fn shortcut(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.frames(3);
    }

    /// Replaces the text in a field, and presses Enter.
    #[track_caller]
    fn enter(&mut self, field: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::TextInput, field).focus();
        self.frames(1);
        self.shortcut(Key::A);
        self.harness.get_by_role_and_label(Role::TextInput, field).type_text(text);
        self.frames(1);
        self.key(Key::Enter);
    }

    /// In the scan in view.
    #[track_caller]
    fn value(&self, signal: &str) -> String {
        let engine = self.app().workbench.engine();
        engine.program().probe(signal).unwrap().read(engine).value.to_string()
    }

    fn scan(&self) -> u64 {
        self.app().workbench.session().viewed()
    }
}
