//! Structured Text in the editor, and long texts.

use eframe::egui::{Event, MouseWheelSource, MouseWheelUnit, TouchPhase};

use super::*;

impl Window {
    fn on_file(name: &str, text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(name);
        std::fs::write(&file, text).unwrap();
        Self::open(&file, folder, false)
    }

    fn focus_source(&mut self) {
        self.harness.get_by_label("Source text").focus();
        self.frames(2);
    }

    fn type_in_source(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.frames(2);
    }

    fn lines_laid_out(&self) -> String {
        self.harness.get_by_label("Source text").value().unwrap()
    }

    fn until_compiled(&mut self) {
        self.until(|window| !window.app().workbench.document().is_stale());
        self.frames(3);
    }
}

#[test]
fn a_long_text_is_laid_out_only_where_it_is_in_view_and_edited_anywhere() {
    let lines: String = (0..2000).map(|line| format!("; // é {line}\r\n")).collect();
    let text = format!("PROGRAM P VAR n : INT; END_VAR\r\n{lines}n := 1");
    let mut window = Window::on_file("p.st", &format!("{text};"));
    window.shortcut(Key::E);
    window.focus_source();
    assert!(window.lines_laid_out().starts_with("PROGRAM") && window.lines_laid_out().lines().count() < 100);

    window.shortcut(Key::End);
    window.frames(30);
    window.key(Key::ArrowLeft);
    window.point_at(Pos2::new(300.0, 300.0));
    let (source, unit, phase) = (MouseWheelSource::Unknown, MouseWheelUnit::Point, TouchPhase::Move);
    let (delta, modifiers) = ([0.0, 5000.0].into(), Modifiers::NONE);
    window.harness.event(Event::MouseWheel { source, unit, delta, phase, modifiers });
    window.frames(30);
    assert!(!window.lines_laid_out().contains("n := 1"), "the cursor has been scrolled out of view");
    window.type_in_source("5");
    window.frames(30);
    window.until_compiled();
    assert!(window.lines_laid_out().ends_with("n := 15;") && window.lines_laid_out().lines().count() < 100);
    assert_eq!((window.text(), window.value("n")), (&*format!("{text}5;"), "15".into()));

    window.shortcut(Key::Z);
    window.until_compiled();
    assert_eq!(window.value("n"), "1");

    window.shortcut(Key::A);
    window.type_in_source("PROGRAM Q");
    assert_eq!(window.text(), "PROGRAM Q");
}

#[test]
fn a_text_that_has_errors_is_shown_as_text_with_each_at_its_line() {
    let window = Window::on_file("p.st", "PROGRAM P VAR n : INT; END_VAR\nn := 1;\nn := missing;\nEND_PROGRAM");
    let [line, error] = ["3  n := missing;", "`missing` is not declared"].map(|label| {
        window.harness.get_all_by_label_contains(label).map(|it| it.rect().top()).fold(f32::MAX, f32::min)
    });
    assert!((1.0..30.0).contains(&(error - line)) && !window.shows("box n"));
}

#[test]
fn a_new_text_macro_opens_in_the_source() {
    let mut window = Window::editing(PUMP);
    window.click("New macro");
    window.click("ST macro...");
    window.type_in_source("Belt");
    window.key(Key::Enter);
    window.frames(30);
    assert!(window.shows("box belt1") && window.lines_laid_out().contains("done := start;"));
}
