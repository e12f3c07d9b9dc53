//! How a sheet opens, and what stands around it.

use eframe::egui::{FontFamily, Rect, Shape};

use super::*;

impl Window {
    fn sheet(&self) -> Rect {
        ["diagram", "ladder", "chart"].iter().find_map(|label| self.harness.query_by_label(label)).unwrap().rect()
    }

    /// The size of each text on the sheet, in pixels.
    fn text_sizes(&self) -> Vec<f32> {
        let (sheet, density) = (self.sheet(), self.harness.ctx.pixels_per_point());
        let fonts = self.shapes().filter_map(|shape| match shape {
            Shape::Text(it) if sheet.contains(it.pos) => Some(&it.galley.job.sections.first()?.format.font_id),
            _ => None,
        });
        fonts.filter(|font| font.family == FontFamily::Monospace).map(|font| font.size * density).collect()
    }

    fn smallest_text(&self) -> f32 {
        self.text_sizes().into_iter().reduce(f32::min).expect("the sheet has text")
    }
}

#[test]
fn no_built_in_diagram_opens_with_text_under_12_pixels() {
    for entry in std::fs::read_dir("diagrams").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "fbd" {
            let window = Window::built_in(path.file_stem().unwrap().to_str().unwrap(), false);
            assert!(window.text_sizes().len() > 10 && window.smallest_text() >= 12.0, "{}", path.display());
        }
    }
}

#[test]
fn a_larger_text_size_enlarges_the_logic_and_keeps_the_breadcrumbs_clear_of_search() {
    let mut window = Window::of(super::panels::SQUARES);
    let before = (window.smallest_text(), window.sheet().width());
    window.harness.ctx.set_zoom_factor(2.0);
    window.harness.set_size([640.0, 360.0].into());
    window.frames(4);
    assert!(window.smallest_text() >= 24.0 && window.smallest_text() > before.0, "{}", window.smallest_text());
    assert!(window.sheet().width() * 2.0 > 0.85 * before.1, "{}", window.sheet());
    let [search, crumb] = ["Search", "Squares"].map(|label| window.harness.get_by_label(label).rect());
    assert!(!search.intersects(crumb));
}

#[test]
fn a_small_panel_leaves_its_room_to_the_diagram_unless_that_is_being_edited() {
    let mut window = Window::of("diagram Inverter { in a: BOOL \n out b = NOT(a) }");
    assert!(window.sheet().width() > 900.0, "{}", window.sheet());
    window.shortcut(Key::E);
    window.frames(2);
    assert!(window.sheet().width() < 700.0, "{}", window.sheet());
}

#[test]
fn an_upright_screen_gives_the_panel_and_the_diagram_its_whole_width() {
    let mut window = Window::of(PUMP);
    let beside = window.sheet();
    window.harness.set_size([820.0, 1180.0].into());
    window.frames(3);
    let (jog, sheet) = (window.harness.get_by_label("Jog").rect(), window.sheet());
    assert!(sheet.width() == 820.0 && sheet.height() > 300.0 && jog.bottom() < sheet.top(), "{jog} {sheet}");
    window.harness.set_size([1280.0, 720.0].into());
    window.frames(3);
    assert_eq!(window.sheet(), beside);
}

#[test]
fn the_diagram_alone_takes_the_window_until_the_inspector_is_needed() {
    let mut window = Window::of(PUMP);
    window.key(Key::F10);
    assert!(window.sheet().width() == 1280.0 && window.sheet().height() > 640.0 && !window.shows("Jog"));
    window.shortcut(Key::J);
    assert!(window.shows("Jog") && window.shows("Breakpoints"));
}

#[test]
fn a_users_file_opens_on_a_sheet_of_their_own() {
    let lights = "diagram Lights {
        command press[3]
        out lit[n < 3] = TOGGLE(press[n])
        panel { grid(3) { text[n < 3](lit[n], press: press[n], label: \"Square\", width: 40) } }
    }";
    let mut window = Window::of(lights);
    assert_eq!(window.instance(), "");
    window.click("Inspect");
    window.click_square(2, PointerButton::Primary);
    assert_eq!(window.instance(), "");
    assert!(window.has_written("n: 2"));

    assert_eq!(Window::built_in("tank", false).instance(), "");
    assert_eq!(Window::of(&std::fs::read_to_string("diagrams/minesweeper.fbd").unwrap()).instance(), "");
}

#[test]
fn a_project_with_an_error_is_drawn_with_its_message() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("relay.xml");
    std::fs::write(&file, crate::workbench::tests::projects::relay("buton")).unwrap();
    let window = Window::open(&file, folder, false);
    assert!(window.shows("`buton` is not declared") && window.shows("coil lamp"));
    assert!(window.shows("Not started") && !window.shows("Untitled"));
}
