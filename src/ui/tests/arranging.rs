//! Building a panel, and arrays behind it, with the pointer.

use std::fs;

use eframe::egui::{Event, OutputCommand, vec2};

use super::*;
use crate::ui::command::Command;

const WELL: &str = "diagram Well {
    in  level: REAL = 40.0
    in  mode: BOOL
    out is_high = GT(level, 80.0)

    panel {
        canvas(width: 400, height: 400) {
            lamp(\"High\", is_high, x: 10, y: 10)
        }
    }
}
";
const LIGHTS: &str = "diagram Lights {
    command press[r < 2][c < 2]
    out lit[r < 2][c < 2] = TOGGLE(hit[r][c])
    hit[r < 2][c < 2] = OR(press[r][c], press[r][c])

    panel {
        canvas(width: 200, height: 200)
    }
}
";
const DOT: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 8 8\"><circle r=\"4\"/></svg>";

impl Window {
    fn arranging(text: &str) -> Self {
        let mut window = Self::editing(text);
        window.click("Arrange");
        window
    }

    #[track_caller]
    fn assert_text_has(&self, piece: &str) {
        assert!(self.text().contains(piece), "{piece} is not in:\n{}", self.text());
    }

    /// Presses the button beside a property, and takes an entry of its list.
    #[track_caller]
    fn pick(&mut self, property: &str, entry: &str) {
        self.click(&format!("Choose {property}"));
        self.type_line(entry);
    }

    fn dot(&self, name: &str) -> PathBuf {
        fs::write(self.path(name), DOT).unwrap();
        self.path(name)
    }
}

#[test]
fn a_tank_a_trend_and_an_alarm_list_are_chosen_from_a_list_and_bound() {
    let mut window = Window::arranging(WELL);
    for lines in [&["tank", "level"][..], &["trend", "level"], &["alarm list"]] {
        window.click("Add widget...");
        lines.iter().for_each(|line| window.type_line(line));
    }
    for piece in
        ["use \"process/symbols\"", "Tank(tag: \"Level\", level: level,", "pen(\"Level\", level)", "alarm_list("]
    {
        window.assert_text_has(piece);
    }
    assert!(window.shows("Changes are live") && !window.text().contains("canvas(width: 400, height: 400)"));
}

#[test]
fn a_signal_is_searched_for_and_a_colour_is_picked() {
    let mut window = Window::arranging(WELL);
    window.press(window.centre("High: off"), PointerButton::Primary);
    window.pick("on", "mod");
    window.assert_text_has("lamp(\"High\", mode,");
    window.click("Choose colour");
    window.press(window.centre("No colour of its own") - vec2(0.0, 150.0), PointerButton::Primary);
    window.assert_text_has("colour: #");
}

#[test]
fn an_input_gets_a_new_enumeration_and_then_a_selector() {
    let mut window = Window::editing(WELL);
    window.press(window.centre("input mode"), PointerButton::Primary);
    window.pick("Type", "new");
    window.type_line("Mode");
    window.type_line("Hand, Off, Auto");
    window.pick("Default", "auto");
    window.drag(window.centre("input mode"), Pos2::new(200.0, 400.0));
    window.assert_text_has("selector(\"Mode\", mode,");
    window.assert_text_has("in  mode: Mode = Mode#Auto");
}

#[test]
fn a_widget_is_copied_and_pasted_at_the_pointer() {
    let mut window = Window::arranging(WELL);
    let lamp = window.centre("High: off");
    window.press(lamp, PointerButton::Primary);
    window.harness.event(Event::Copy);
    window.frames(1);
    let copied = (0..2).find_map(|_| {
        window.frames(1);
        let mut commands = window.harness.output().platform_output.commands.iter();
        commands.find_map(|command| if let OutputCommand::CopyText(text) = command { Some(text.clone()) } else { None })
    });
    window.point_at(lamp + vec2(0.0, 200.0));
    window.harness.event(Event::Paste(copied.unwrap()));
    window.frames(4);
    let rows: Vec<_> = window.harness.get_all_by_label("High: off").map(|lamp| lamp.rect().top()).collect();
    assert!(matches!(rows[..], [first, second] if second > first + 150.0), "{rows:?}");
}

#[test]
fn an_array_is_wired_to_its_neighbour_and_dragged_out_as_a_grid_that_can_be_clicked() {
    let mut window = Window::editing(LIGHTS);
    window.choose("into hit.IN2", "Neighbour");
    window.click("Above");
    window.assert_text_has("press[r - 1][c] else FALSE");
    window.drag(window.centre("from press"), Pos2::new(100.0, 200.0));
    let first_cell = Pos2::new(130.0, 230.0);
    window.press(first_cell, PointerButton::Primary);
    let lit = ["[0][0]", "[0][1]", "[1][0]", "[1][1]"].map(|cell| window.value(&format!("lit{cell}")));
    assert_eq!(lit, ["TRUE", "FALSE", "TRUE", "FALSE"], "{}", window.text());
}

#[test]
fn pictures_that_are_dropped_together_become_one_image_that_a_signal_chooses_among() {
    let mut window = Window::of(WELL);
    let (files, context) = (vec![window.dot("off.svg"), window.dot("on.svg")], window.harness.ctx.clone());
    window.harness.state_mut().apply(&context, Command::DropPictures(files));
    window.frames(5);
    window.pick("choice", "is_high");
    window.assert_text_has("image([\"off\", \"on\"],");
    window.assert_text_has("choice: is_high");
}

#[test]
fn a_double_click_opens_a_symbol_and_a_picture_takes_the_place_of_its_shapes() {
    let symbol = "symbol Tile { size 20, 20  rect(0, 0, 20, 20, fill: #00f) }\n";
    let mut window = Window::arranging(&format!("{symbol}diagram D {{ panel {{ Tile(label: \"a tile\") }} }}"));
    let tile = window.centre("widgets");
    window.point_at(tile);
    window.frames(30);
    window.queue_click(tile, PointerButton::Primary);
    window.press(tile, PointerButton::Primary);
    window.click("Picture...");
    let file = window.dot("dot.svg");
    window.enter("Path", file.to_str().unwrap());
    window.click("Back to the panel");
    window.assert_text_has("image(\"dot\", width: 20, height: 20)");
    assert!(!window.text().contains("rect("));
}
