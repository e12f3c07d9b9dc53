use std::sync::Arc;

use eframe::egui::{
    Color32, Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, Shape, TouchPhase, vec2,
};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::circuit::Sample;
use crate::compile::{Options, compile};
use crate::source::{SignalPath, Source};
use crate::value::PathStep;

const PLANT: &str = "
/// Doubles a number.
block Twice {
    /// What to double.
    in  x: INT
    out y: INT = ADD(x, x)
}

diagram Plant {
    in  go: BOOL
    in  divisor: INT = 1
    in  seeds: INT[3] = [111, 222, 333]
    out gate = AND(go, not prev gate)
    out share = DIV(4321, divisor)
    out twice[n < 3] = Twice(seeds[n - 1] else 77)
    out was = prev go and divisor > 0
}";

struct Bench {
    canvas: Canvas,
    engine: Engine,
    instance: SignalPath,
    highlighted: FxHashSet<NodeId>,
    events: Vec<CanvasEvent>,
    is_running: bool,
}

impl Bench {
    fn scan_with(&mut self, input: &str, bits: u64) {
        self.engine.store(self.engine.program().target(input).unwrap().nodes[0], Sample::good(bits));
        self.engine.scan();
        self.canvas.observe(&self.engine);
    }
}

type Window = Harness<'static, Bench>;

fn second_twice() -> SignalPath {
    SignalPath::from(Name::new("twice")).with([PathStep::Index(2)])
}

fn engine(text: &str) -> Engine {
    let program = compile(Source::new("plant.fbd", text), &|_, _| Ok(None), &Options::default());
    let mut engine = Engine::new(Arc::new(program.unwrap()), 0);
    engine.scan();
    engine
}

fn window() -> Window {
    window_on(PLANT)
}

fn window_on(text: &str) -> Window {
    let (canvas, instance, highlighted, events) = Default::default();
    let bench = Bench { canvas, engine: engine(text), instance, highlighted, events, is_running: true };
    let show = |ui: &mut Ui, bench: &mut Bench| {
        let view = CanvasView {
            engine: &bench.engine,
            instance: &bench.instance,
            highlighted: &bench.highlighted,
            explained: &[],
            written: None,
            selected: &[],
            draft: None,
            is_editing: false,
            is_running: bench.is_running,
        };
        bench.events.extend(bench.canvas.show(ui, &view).0);
    };
    Harness::builder().with_size([900.0, 600.0]).with_step_dt(0.05).with_max_steps(60).build_ui_state(show, bench)
}

fn shapes(window: &Window) -> impl Iterator<Item = &Shape> {
    window.output().shapes.iter().map(|clipped| &clipped.shape)
}

fn shows(window: &Window, text: &str) -> bool {
    shapes(window).any(|shape| matches!(shape, Shape::Text(it) if it.galley.text() == text))
}

fn has_wire_in(window: &Window, colour: Color32) -> bool {
    shapes(window).any(|shape| matches!(shape, Shape::Mesh(mesh) if mesh.vertices[0].color == colour))
}

fn palette(window: &Window) -> &'static Palette {
    Palette::of(&window.ctx.global_style().visuals)
}

fn press(window: &mut Window, pos: Pos2, button: PointerButton, pressed: bool) {
    window.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
}

#[test]
fn a_true_wire_is_lit_and_a_number_shows_its_value() {
    let mut window = window();
    assert!(shows(&window, "4321") && !has_wire_in(&window, palette(&window).lit));
    window.state_mut().scan_with("go", 1);
    window.state_mut().scan_with("divisor", 10);
    window.step();
    assert!(shows(&window, "432") && has_wire_in(&window, palette(&window).lit));
}

#[test]
fn a_pulse_between_two_frames_glows_and_then_the_canvas_rests() {
    let mut window = window();
    assert_eq!(window.run(), 1, "a still canvas asks for no repaint");
    [1, 0, 0].into_iter().for_each(|bits| window.state_mut().scan_with("go", bits));
    window.step();
    assert!(has_wire_in(&window, palette(&window).lit));
    assert!(window.run() > 5);
    assert!(!has_wire_in(&window, palette(&window).lit));
}

#[test]
fn bad_quality_and_forces_are_marked_with_letters() {
    let mut window = window();
    assert!(!shows(&window, "?") && !shows(&window, "F"));
    let nodes = window.state().engine.program().target("gate").unwrap().nodes;
    window.state_mut().engine.update_overrides(&nodes, |_, imposed| imposed.forced = Some(1));
    window.state_mut().scan_with("divisor", 0);
    window.step();
    assert!(shows(&window, "?") && shows(&window, "F"));
}

#[test]
fn values_follow_the_picked_element_through_index_arithmetic() {
    let mut window = window();
    assert!(shows(&window, "n: 0") && shows(&window, "77") && shows(&window, "154"));
    window.get_by_label("next n of twice[n]").click();
    window.run();
    assert!(shows(&window, "n: 1") && shows(&window, "111") && shows(&window, "222") && !shows(&window, "154"));
}

#[test]
fn a_double_click_enters_the_selected_element() {
    let mut window = window();
    window.state_mut().canvas.select(&second_twice());
    window.run();
    let pos = window.get_by_label("box twice").rect().center();
    window.hover_at(pos);
    [true, false, true, false].into_iter().for_each(|is_down| press(&mut window, pos, PointerButton::Primary, is_down));
    window.run();
    assert_eq!(window.state().events[0], CanvasEvent::Selected("twice[2]".into()));
    assert_eq!(window.state().events.last(), Some(&CanvasEvent::Enter(second_twice())));

    window.state_mut().instance = second_twice();
    window.run();
    window.get_by_label("input x");
    assert!(shows(&window, "444"));
}

#[test]
fn the_menu_of_a_pin_names_that_pin() {
    let mut window = window();
    let frame = window.get_by_label("box gate").rect();
    let pos = frame.lerp_inside(vec2(0.0, 0.5));
    window.hover_at(pos);
    [true, false].into_iter().for_each(|is_down| press(&mut window, pos, PointerButton::Secondary, is_down));
    window.run();
    window.get_by_label("Why?").click();
    window.run();
    assert_eq!(window.state().events, [CanvasEvent::Why("gate.IN1".into())]);
}

#[test]
fn hovering_over_a_box_gives_its_help_type_and_value() {
    let mut window = window();
    window.get_by_label("box twice").hover();
    window.run_steps(30);
    window.get_by_label("Doubles a number.");
    window.get_by_label("twice[0]: INT = 154");
}

#[test]
fn a_feedback_wire_into_an_expression_carries_the_old_value() {
    let mut window = window();
    let mut is_lit_after = |bits| {
        window.state_mut().scan_with("go", bits);
        let (bench, page) = (window.state(), window.state().canvas.page.as_ref().unwrap());
        let part = page.sheet.parts.iter().position(|part| part.name == "was").unwrap();
        page.taps.carried(&page.sheet, crate::drawing::PinId { part, pin: 0 }).unwrap().is_lit(&bench.engine)
    };
    assert_eq!([1, 0, 0].map(&mut is_lit_after), [false, true, false]);
}

#[test]
fn the_wheel_zooms_dragging_pans_and_fit_undoes_both() {
    let mut window = window();
    let frame = |window: &Window| window.get_by_label("box share").rect();
    let fitted = frame(&window);
    window.hover_at(fitted.center());
    let (source, unit, phase) = (MouseWheelSource::Trackpad, MouseWheelUnit::Point, TouchPhase::Move);
    window.event(Event::MouseWheel { source, unit, delta: vec2(0.0, 60.0), phase, modifiers: Modifiers::NONE });
    window.run_steps(20);
    let zoomed = frame(&window);
    assert!(zoomed.width() > 1.2 * fitted.width() && zoomed.center().distance(fitted.center()) < 1.0);

    press(&mut window, zoomed.center(), PointerButton::Primary, true);
    window.hover_at(zoomed.center() + vec2(40.0, 0.0));
    press(&mut window, zoomed.center() + vec2(40.0, 0.0), PointerButton::Primary, false);
    window.run_steps(2);
    assert!((frame(&window).left() - zoomed.left() - 40.0).abs() < 1.0);

    window.state_mut().canvas.fit();
    window.run_steps(2);
    assert_eq!(frame(&window), fitted);
}

#[test]
fn the_nodes_of_a_why_are_highlighted() {
    let mut window = window();
    let is_ringed = |window: &Window| {
        shapes(window).any(|shape| matches!(shape, Shape::Rect(it) if it.stroke.color == palette(window).highlight))
    };
    assert!(!is_ringed(&window));
    window.state_mut().highlighted =
        window.state().engine.program().target("share").unwrap().nodes.into_iter().collect();
    window.step();
    assert!(is_ringed(&window));
}

#[test]
fn it_follows_a_reload_and_says_when_the_instance_has_gone() {
    let mut window = window();
    window.state_mut().engine = engine("diagram Plant { out only = NOT(TRUE) }");
    window.run();
    window.get_by_label("box only");
    window.state_mut().instance = second_twice();
    window.run();
    assert!(shows(&window, "There is no macro at twice[2]"));
}

/// Thirty counters that all read `go` and `limit`.
fn tall_window() -> Window {
    let counters: String = (0..30).map(|n| format!("count{n} = CTU(CU: go, PV: limit)\n")).collect();
    window_on(&format!("diagram Tall {{ in go: BOOL \n in limit: INT = 4321 \n {counters} }}"))
}

fn is_in_sight(window: &Window, label: &str) -> bool {
    window.query_by_label(label).is_some()
}

fn click(window: &mut Window, pos: Pos2, times: usize) {
    window.hover_at(pos);
    [true, false].repeat(times).into_iter().for_each(|is_down| press(window, pos, PointerButton::Primary, is_down));
    window.run();
}

fn click_the_foot_of_the_map(window: &mut Window) {
    let foot = window.get_by_label("Map of the sheet").rect().center_bottom() - vec2(0.0, 2.0);
    click(window, foot, 1);
}

#[test]
fn a_sheet_that_does_not_fit_opens_on_its_beginning_with_a_map() {
    assert!(!is_in_sight(&window_on("diagram Small { out y = NOT(TRUE) }"), "Map of the sheet"));
    let mut window = tall_window();
    assert!(is_in_sight(&window, "box count0") && !is_in_sight(&window, "box count29"));
    click_the_foot_of_the_map(&mut window);
    assert!(!is_in_sight(&window, "box count0") && is_in_sight(&window, "box count29"));
}

#[test]
fn a_connector_is_live_and_a_double_click_goes_to_its_source() {
    let mut window = tall_window();
    click_the_foot_of_the_map(&mut window);
    let lit_fill = palette(&window).lit_fill;
    let has_lit_tag = |window: &Window| shapes(window).any(|it| matches!(it, Shape::Path(tag) if tag.fill == lit_fill));
    assert!(shows(&window, "4321") && !has_lit_tag(&window) && !is_in_sight(&window, "input limit"));
    window.state_mut().scan_with("go", 1);
    window.step();
    assert!(has_lit_tag(&window));

    let centre_of_limit = |shape: &Shape| match shape {
        Shape::Text(it) if it.galley.text() == "limit" => Some(it.visual_bounding_rect().center()),
        _ => None,
    };
    let connector = shapes(&window).filter_map(centre_of_limit).last().unwrap();
    window.run_steps(20);
    click(&mut window, connector, 2);
    assert!(is_in_sight(&window, "input limit"));
}

#[test]
fn far_out_a_box_has_its_name_and_a_true_wire_is_lit() {
    let mut window = tall_window();
    window.state_mut().canvas.fit();
    window.state_mut().scan_with("go", 1);
    window.run();
    assert!(!shows(&window, "CTU") && shows(&window, "count0") && shows(&window, "count29"));
    assert!(has_wire_in(&window, palette(&window).lit));
    window.state_mut().canvas.fit();
    window.run();
    assert!(shows(&window, "CTU") && !shows(&window, "count29"));
}

#[test]
fn while_paused_a_wire_shows_the_scan_in_view_alone() {
    let mut window = window();
    [1, 0, 0].into_iter().for_each(|bits| window.state_mut().scan_with("go", bits));
    window.state_mut().is_running = false;
    window.step();
    assert!(!has_wire_in(&window, palette(&window).lit));
    assert_eq!(window.run(), 1);
}
