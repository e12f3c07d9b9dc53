use super::*;

fn in_view(window: &Window) -> String {
    window.app().views.navigator.instance().to_string()
}

#[test]
fn the_game_opens_beside_a_cell_and_any_square_leads_to_its_own() {
    let mut window = Window::built_in("minesweeper", false);
    assert!(in_view(&window).ends_with("row[0].cell[0]"), "{}", in_view(&window));
    assert!(window.shows("box closed"));

    window.click("Inspect");
    window.click("open[3][4]");
    assert!(in_view(&window).ends_with("row[3].cell[4]"), "{}", in_view(&window));
    assert_eq!(window.app().workbench.session().actions().count(), 0, "inspecting is not playing");

    window.until(|window| window.value("placing") == "FALSE");
    window.click("open[5][6]");
    window.frames(3);
    assert!(in_view(&window).ends_with("row[5].cell[6]"), "the view follows the game");
}

#[test]
fn search_breadcrumbs_and_the_tree_move_the_view() {
    let mut window = Window::of(PUMP);
    window.enter("Search", "starter.o");
    assert_eq!(in_view(&window), "starter");
    window.click("Pump");
    assert_eq!(in_view(&window), "");
    window.click("Tree");
    window.click("starter");
    assert_eq!(in_view(&window), "starter");
}

#[test]
fn it_pauses_steps_and_restarts() {
    let mut window = Window::of(PUMP);
    window.click("Start");
    window.click("Pause");
    let paused_at = window.scan();
    window.frames(5);
    assert_eq!(window.scan(), paused_at);
    window.key(Key::F7);
    assert_eq!(window.scan(), paused_at + 1);
    window.click("Restart");
    assert_eq!((window.scan(), window.value("running").as_str()), (0, "FALSE"));
}

#[test]
fn a_paused_window_asks_for_no_more_frames() {
    let mut window = Window::of(PUMP);
    window.key(Key::F5);
    window.frames(60);
    assert_eq!(window.harness.run(), 1);
}

#[test]
fn slow_motion_runs_fewer_scans() {
    let mut window = Window::of(PUMP);
    window.click("Speed");
    window.click("1/10 speed");
    let before = window.scan();
    window.frames(50);
    assert!((9..=11).contains(&(window.scan() - before)));
}

#[test]
fn a_breakpoint_pauses_in_the_very_scan() {
    let mut window = Window::of(PUMP);
    window.click("Breakpoints");
    window.enter("Signal", "starts >= 2");
    window.click("Start");
    assert!(window.app().workbench.runner.is_running());
    window.click("Start");
    assert!(window.shows("Paused by starts >= 2"));
    assert_eq!(window.value("start"), "TRUE");
}

#[test]
fn a_force_is_plain_to_see_and_one_action_clears_it() {
    let mut window = Window::of(PUMP);
    window.enter("Signal", "starter.stop");
    window.click("Force starter.stop");
    window.click("Force TRUE");
    window.click("Start");
    assert!(window.shows("1 FORCED") && window.shows("forced to TRUE") && window.shows("Motor: off"));
    assert_eq!(window.value("stop"), "FALSE", "only the pin is forced, not the wire that feeds it");
    window.click("Release all");
    window.click("Start");
    assert!(!window.shows("FORCED") && window.shows("Motor: on"));
}

#[test]
fn a_typo_in_a_signal_is_met_with_a_suggestion() {
    let mut window = Window::of(PUMP);
    window.enter("Signal", "runing");
    assert!(window.shows("did you mean `running`?"));
}

#[test]
fn a_trend_added_late_has_its_past_and_a_click_on_it_rewinds() {
    let mut window = Window::of(PUMP);
    window.click("Start");
    window.frames(40);
    window.click("Trends");
    window.enter("Signal", "start");
    let trend = &window.app().workbench.session().trends()[0];
    assert_eq!(trend.extent(0..window.scan()).map(|extent| extent.max), Some(1.0));

    let plot = window.harness.get_by_label("Trend plot").rect();
    let near_the_start = plot.left_center() + eframe::egui::vec2(0.2, 0.0);
    window.harness.hover_at(near_the_start);
    window.frames(1);
    window.queue_click(near_the_start, PointerButton::Primary);
    window.frames(3);
    assert!(window.app().workbench.session().is_rewound() && window.shows("Motor: off"));
}

#[test]
fn the_past_can_be_seen_left_or_gone_on_from() {
    let mut window = Window::of(PUMP);
    window.frames(30);
    window.click("Start");
    let rewind = |window: &mut Window| {
        let timeline = window.harness.get_by_role_and_label(Role::Slider, "Timeline").rect();
        window.harness.drag_at(timeline.center());
        window.harness.drop_at(timeline.center());
        window.frames(2);
    };
    rewind(&mut window);
    assert!(window.shows("In the past") && window.shows("Motor: off"));
    let scan = window.scan();
    window.key(Key::F6);
    assert_eq!(window.scan(), scan - 1);
    window.click("Return to the present");
    assert!(window.shows("Motor: on"));

    rewind(&mut window);
    window.click("Go on from here");
    window.frames(60);
    assert!(window.shows("Motor: off"), "the click lay in the future that was discarded");
}

#[test]
fn why_names_the_click_and_leads_to_its_scan() {
    let mut window = Window::of(PUMP);
    window.click("Start");
    window.frames(20);
    let (clicked_in, _) = window.app().workbench.session().actions().next().unwrap();
    window.click("Why? running");
    window.until(|window| window.shows("because"));
    let app = window.app();
    assert!(!app.views.inspector.highlighted(app.settings.tab, app.workbench.engine()).is_empty());
    window.harness.get_by_role_and_label(Role::Button, "start").click();
    window.frames(3);
    assert_eq!(window.scan(), clicked_in);

    window.click("Go on from here");
    assert!(!window.shows("because"), "the scan that was explained has been discarded");
}
