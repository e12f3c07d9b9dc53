//! What a panel shows, and how large.

use eframe::egui::{Rect, Shape};

use super::*;
use crate::model::panel::image::tests::{plain, svg};

const MARK: &str = "The square whose logic is in view";

/// Each square hides a secret. It can be marked by a right-click, and then does not open.
pub const SQUARES: &str = r#"
block Cell {
    command open
    command mark
    out marked = TOGGLE(mark)
    out opened = RS(S: open and not marked, R1: FALSE)
    out state: INT = SEL(marked, SEL(opened, 0, 1), 2)
}

diagram Squares {
    command open[3]
    command mark[3]
    cell[n < 3] = Cell(open[n], mark[n])

    panel { grid(3) { text[n < 3](cell[n].state, press: open[n], right_press: mark[n], label: "Square", width: 40) } }
}
"#;

impl Window {
    fn square(&self, position: usize) -> Rect {
        self.harness.get_all_by_label_contains("Square: ").nth(position).unwrap().rect()
    }

    pub(super) fn click_square(&mut self, position: usize, button: PointerButton) {
        self.queue_click(self.square(position).center(), button);
        self.frames(6);
    }

    pub(super) fn instance(&self) -> String {
        self.app().views.navigator.instance().to_string()
    }

    pub(super) fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.harness.output().shapes.iter().map(|clipped| &clipped.shape)
    }

    pub(super) fn has_written(&self, wanted: &str) -> bool {
        self.shapes().any(|shape| matches!(shape, Shape::Text(text) if text.galley.text() == wanted))
    }
}

#[test]
fn the_sheet_follows_a_square_only_when_a_primary_click_changes_it() {
    let mut window = Window::of(SQUARES);
    assert_eq!((window.instance(), window.harness.get_by_label(MARK).rect()), ("cell[0]".into(), window.square(0)));

    for button in [PointerButton::Secondary, PointerButton::Primary, PointerButton::Secondary] {
        window.click_square(2, button);
        assert_eq!(window.instance(), "cell[0]");
    }
    window.click_square(2, PointerButton::Primary);
    assert_eq!((window.instance(), window.harness.get_by_label(MARK).rect()), ("cell[2]".into(), window.square(2)));

    window.click("Squares");
    assert!(!window.shows(MARK));
}

#[test]
fn an_automatic_panel_shows_each_address() {
    let window =
        Window::of("diagram D {\n in a[10]: BOOL at %IX0.6\n in n: INT at %IW3\n out q = NOT(a[0]) at %QX1.0\n}");
    let placed = ["%IX0.6", "%IX1.7", "%IW3", "%QX1.0"].map(|address| window.has_written(address));
    assert_eq!(placed, [true; 4]);
}

#[test]
fn a_signal_chooses_the_picture() {
    let pictures = [("small", plain(image::ImageFormat::Png, [8, 8], [200; 3])), ("wide", svg("<circle r=\"9\"/>"))];
    let pictures = pictures.map(|(name, bytes)| crate::fbd::image_declaration(name, &bytes).unwrap()).join("\n");
    let panel =
        r#"panel { image(["small", "wide"], n, width: 40, height: 40) entry("Choice", n) text("😀 💣 🚩 ✔ →") }"#;
    let mut window = Window::of(&format!("diagram D {{\n in n: INT\n {panel}\n}}\n{pictures}\n"));
    let shape_for = |choice| {
        window.enter("Choice", choice);
        window.frames(2);
        window.shapes().find_map(|shape| match shape {
            Shape::Mesh(mesh) if mesh.texture_id != Default::default() => {
                Some(mesh.calc_bounds().aspect_ratio().round())
            }
            _ => None,
        })
    };
    assert_eq!(["1", "0", "2", "-1"].map(shape_for), [Some(2.0), Some(1.0), None, None]);
}

#[test]
fn each_built_in_panel_fills_its_pane_and_the_plants_are_not_shrunk() {
    for name in ["boiler", "tank", "motor_starter", "traffic_light"] {
        let window = Window::built_in(name, false);
        let panel = window.app().views.panel.placed[0];
        assert!(panel.scale >= 0.98, "{name} is drawn at {}", panel.scale);
        let pane = window.harness.get_by_label("diagram").rect().left();
        assert!(panel.rect.width() > pane - 20.0 || panel.rect.height() > 630.0, "{name} takes {}", panel.rect);
    }
}

#[test]
fn a_panel_of_many_inputs_scrolls_and_is_not_shrunk() {
    let inputs: String = (0..200).map(|number| format!("in input_{number}: BOOL\n")).collect();
    let window = Window::of(&format!("diagram D {{\n{inputs}}}"));
    let panel = window.app().views.panel.placed[0];
    assert!(panel.scale >= 1.0 && panel.rect.height() > 720.0 && panel.rect.width() <= 602.0, "{}", panel.rect);
}

#[test]
fn a_loop_is_tuned_and_driven_by_hand_from_its_faceplate() {
    let mut window = Window::built_in("tank", true);
    window.enter("Gain", "2.5");
    window.enter("Integral", "40s");
    window.click("Mode: Manual");
    window.enter("Output", "71.5");
    window.frames(3);
    assert_eq!(window.value("control.gain = 2.5 and control.integral_time = T#40s and control.output = 71.5"), "TRUE");
}
