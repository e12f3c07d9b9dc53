use super::*;

pub fn squares(window: &Window, condition: &str) -> Vec<String> {
    let all = (0..20).flat_map(|row| (0..20).map(move |column| format!("[{row}][{column}]")));
    all.filter(|square| window.value(&condition.replace('@', square)) == "TRUE").collect()
}

fn click_squares(window: &mut Window, squares: &[String], button: PointerButton) {
    let places: Vec<_> =
        squares.iter().map(|square| window.harness.get_by_label(&format!("open{square}")).rect().center()).collect();
    places.into_iter().for_each(|place| window.queue_click(place, button));
    window.frames(2);
    window.until(|window| window.app().workbench.session().waiting().next().is_none());
    window.frames(15);
}

pub fn start_game(window: &mut Window) {
    window.click("New game");
    window.until(|window| window.value("placing") == "FALSE");
    let first = squares(window, "not mine@");
    click_squares(window, &first[..1], PointerButton::Primary);
}

#[test]
fn one_game_of_minesweeper_is_won_and_another_lost_by_clicking() {
    let mut window = Window::built_in("minesweeper", true);
    start_game(&mut window);
    let (mines, safe) = (squares(&window, "mine@"), squares(&window, "not mine@ and status@ = -1"));
    assert_eq!(mines.len(), 60);
    click_squares(&mut window, &mines[..1], PointerButton::Secondary);
    assert!(window.shows("Mines left: 59"));
    assert!(!window.shows("Victory"));
    click_squares(&mut window, &safe, PointerButton::Primary);
    assert!(window.shows("Victory") && !window.shows("Defeat"));

    start_game(&mut window);
    assert!(!window.shows("Victory"));
    let mines = squares(&window, "mine@");
    click_squares(&mut window, &mines[..1], PointerButton::Primary);
    assert!(window.shows("Defeat") && !window.shows("Victory"));
}

#[test]
fn a_click_shows_within_two_frames_even_with_a_long_period() {
    let mut window = Window::of(&PUMP.replace("diagram Pump {", "diagram Pump {\nperiod T#10s"));
    window.queue_click(window.harness.get_by_label("Start").rect().center(), PointerButton::Primary);
    window.frames(2);
    assert!(window.shows("Motor: on"));
}

#[test]
fn clicks_in_one_frame_all_count() {
    let mut window = Window::of(PUMP);
    let [start, jog] = ["Start", "Jog"].map(|label| window.harness.get_by_label(label).rect().center());
    [start, start, start, jog].into_iter().for_each(|place| window.queue_click(place, PointerButton::Primary));
    window.frames(10);
    assert!(window.shows("Starts: 4"));
    assert_eq!(window.value("jog"), "FALSE");
}

#[test]
fn keys_and_switches_reach_the_diagram() {
    let mut window = Window::of(PUMP);
    window.key(Key::S);
    assert!(window.shows("Motor: on"));
    window.click("Stop");
    assert!(window.shows("Motor: off"));
    window.click("Stop");
    assert_eq!(window.value("stop"), "FALSE");
}

#[test]
fn an_entry_takes_only_values_within_its_limits() {
    let mut window = Window::of(PUMP);
    window.enter("Limit", "7");
    assert_eq!(window.value("limit"), "7");
    for refused in ["12", "seven", "2.5"] {
        window.enter("Limit", refused);
        assert_eq!(window.value("limit"), "7");
    }
}

#[test]
fn a_diagram_with_no_panel_gets_one() {
    let mut window = Window::of("diagram D { in `a b`: BOOL\n out q = NOT(`a b`) }");
    assert!(window.shows("q: on"));
    window.harness.get_by_role_and_label(Role::Switch, "a b").click();
    window.frames(3);
    assert!(window.shows("q: off"));
}

#[test]
fn every_built_in_diagram_opens_with_no_missing_glyph() {
    for source in crate::compile::library::diagrams() {
        let window = Window::built_in(crate::compile::library::diagram_name(&source), false);
        assert!(window.shows("diagram") && window.app().workbench.problems().is_empty(), "{}", source.name);
    }
}
