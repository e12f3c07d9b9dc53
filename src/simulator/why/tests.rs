use super::{Kind, Since, Why, why};
use crate::model::OpenBoxes;
use crate::simulator::tests::{program, session};
use crate::simulator::{Rename, Session};

const PUMP: &str = "diagram Pump {
    command start
    command stop
    in flow: INT = 4
    in permit: BOOL = TRUE
    in power: BOOL = TRUE
    wanted = RS(S: start, R1: stop)
    run = AND(wanted, permit, power)
    delay = TON(run, T#1s)
    ratio = DIV(100, flow)
    out total: INT = prev total + ratio
}";

fn asked(session: &Session, signal: &str) -> Why {
    why(session.history(), signal, session.present(), OpenBoxes::default()).unwrap()
}

fn told(session: &Session, signal: &str) -> Vec<String> {
    asked(session, signal).to_string().lines().map(str::to_owned).collect()
}

fn started() -> Session {
    let mut session = session(PUMP);
    session.act_in(10, "send start");
    session
}

#[test]
fn it_leads_through_a_timer_and_a_trigger_to_the_command() {
    let mut session = started();
    session.run_to(500);
    let lines = [
        "In scan 500, delay.Q (TON) = TRUE since scan 110",
        "because run (AND) = TRUE since scan 10",
        "    and delay.PT = T#1s, a constant",
        "because wanted (RS) = TRUE since scan 10",
        "    and permit = TRUE, its start value",
        "    and power = TRUE, its start value",
        "because start = TRUE, sent in scan 10",
        "    and stop = FALSE, not sent in scans 0 to 10",
    ];
    assert_eq!(told(&session, "delay.Q"), lines);
}

#[test]
fn a_timer_that_is_not_yet_due_says_how_far_it_is() {
    let mut session = started();
    session.run_to(50);
    assert_eq!(told(&session, "delay.Q")[3], "    and delay.ET (TON) = T#400ms since scan 50");
}

#[test]
fn why_not_names_only_the_inputs_that_hold_it_low() {
    let mut session = started();
    session.act_in(20, "set permit = FALSE");
    assert_eq!(told(&session, "run")[1..], ["because permit = FALSE, set in scan 20"]);
    session.act_in(30, "force power = FALSE");
    assert_eq!(told(&session, "run")[2..], ["    and power = FALSE, forced in scan 30"]);
}

#[test]
fn a_forced_pin_is_the_cause_and_hides_its_wire() {
    let mut session = session(PUMP);
    session.act_in(5, "force wanted.S = TRUE");
    session.act_in(6, "release wanted.S");
    session.run_to(40);
    assert_eq!(told(&session, "wanted")[1], "because wanted.S (RS) = TRUE, forced in scan 5");
}

#[test]
fn bad_quality_leads_to_where_it_began() {
    let mut session = session(PUMP);
    session.act_in(20, "set flow = 0");
    session.act_in(21, "set flow = 5");
    session.run_to(90);
    let lines = told(&session, "total");
    assert!(lines[0].ends_with("bad since scan 20"), "{lines:#?}");
    assert_eq!(
        lines[1..],
        ["because ratio (DIV) = 0, bad in scan 20; the fault begins here", "because flow = 0, set in scan 20"]
    );

    session.act_in(95, "bad flow");
    assert_eq!(told(&session, "ratio")[1..], ["because flow = 5, marked bad in scan 95"]);
}

#[test]
fn a_value_that_changes_in_every_scan_is_not_walked_back_scan_by_scan() {
    let mut session = session(PUMP);
    session.run_to(1000);
    let lines = told(&session, "total");
    assert!(lines.len() < 6 && lines[1].ends_with("in scan 999, and so on"), "{lines:#?}");
}

#[test]
fn a_value_loaded_in_scan_0_is_not_taken_for_a_start_value() {
    let mut session =
        session("diagram D {\n in a: INT = 6\n first = FIRST_SCAN()\n out b: INT = SEL(first, prev b, a) }");
    session.run_to(30);
    assert!(told(&session, "b").iter().any(|line| line.ends_with("a = 6, its start value")));
}

#[test]
fn a_condition_is_folded_until_it_is_asked_for() {
    let mut session = started();
    session.act_in(20, "set power = FALSE");
    session.act_in(30, "set power = TRUE");
    let mut why = asked(&session, "run");
    let wanted = why.steps().iter().position(|step| step.path == "wanted").unwrap();
    assert!(why.steps()[wanted].is_folded() && why.steps()[wanted].since == Since::Scan(10));
    let pin = session.engine().program().target("run.IN1").unwrap().nodes[0];
    assert!(why.steps()[wanted].nodes.contains(&pin));

    why.expand(session.history(), wanted);
    assert_eq!(why.steps()[why.steps()[wanted].causes[0]].kind, Kind::Sent(10));
    assert!(why.to_string().contains("\n        because start = TRUE, sent in scan 10\n"), "{why}");
}

#[test]
fn an_expression_is_explained_by_the_signal_that_changed_it() {
    let mut session = started();
    session.act_in(20, "set flow = 9");
    session.act_in(30, "set flow = 9");
    assert_eq!(
        told(&session, "permit and flow > 5")[..2],
        ["In scan 30, permit and flow > 5 = TRUE since scan 20", "because flow = 9, set in scan 20"]
    );
}

#[test]
fn a_rename_hides_no_action() {
    let mut session = started();
    session.run_to(19);
    let rename = Rename { block: Some("Pump".into()), from: "wanted".into(), to: "asked".into() };
    session.edit_with(program(&PUMP.replace("wanted", "asked")), vec![rename], Vec::new());
    session.run_to(40);
    assert_eq!(cause(&session, "asked"), "because start = TRUE, sent in scan 10");

    session.act_in(41, "set flow = 7");
    let rename = Rename { block: Some("Pump".into()), from: "flow".into(), to: "rate".into() };
    session.edit_with(program(&PUMP.replace("wanted", "asked").replace("flow", "rate")), vec![rename], Vec::new());
    assert_eq!(told(&session, "rate"), ["In scan 42, rate = 7, set in scan 41"]);
}

/// The end of the main chain.
fn cause(session: &Session, signal: &str) -> String {
    let lines = told(session, signal);
    lines.iter().rfind(|line| line.starts_with("because")).unwrap_or_else(|| panic!("{lines:#?}")).clone()
}

fn after(statements: &str, steps: &[(u64, &str)]) -> Session {
    let mut session =
        session(&format!("diagram D {{\n in x: INT\n in a: BOOL\n in on: BOOL = TRUE\n command go\n{statements}\n}}"));
    steps.iter().for_each(|(scan, step)| session.act_in(*scan, step));
    session.run_to(99);
    session
}

#[test]
fn an_edit_is_a_cause() {
    let text = "diagram D {\n in x: INT\n out high = x > 80\n t = TON(high, T#50ms)\n out q = t.Q }";
    let mut session = session(text);
    session.act_in(5, "set x = 50");
    session.run_to(19);
    session.edit(program(&text.replace("80", "40")));
    session.run_to(40);
    assert_eq!(cause(&session, "q"), "because the diagram was edited in scan 20");

    session.edit(program(&text.replace("INT", "DINT")));
    assert_eq!(told(&session, "x"), ["In scan 41, x = 0, started afresh by the edit in scan 41"]);
}

#[test]
fn timers_and_toggles_name_the_edge_that_counted() {
    let ramp = [(10, "set x = 50"), (20, "set x = 90"), (50, "set x = 95")];
    assert_eq!(cause(&after("t = TON(x > 80, T#100ms)", &ramp), "t.Q"), "because x = 90, set in scan 20");
    let pulse = [(10, "set a = TRUE"), (30, "set a = FALSE")];
    for (statement, signal, end) in [
        ("t = TOF(a, T#100ms)", "t.Q", "a = FALSE, set in scan 30"),
        ("t = TP(a, T#100ms)", "t.Q", "a = TRUE, set in scan 10"),
        ("t = TOGGLE(a)", "t", "a = TRUE, set in scan 10"),
        ("t = RS(a) every T#70ms", "t", "a = TRUE, set in scan 10"),
    ] {
        assert_eq!(cause(&after(statement, &pulse), signal), format!("because {end}"), "{statement}");
    }
}

#[test]
fn inputs_that_no_action_changed_are_explained_by_the_same_rules() {
    let clocked = "n: INT = prev n + 1\n up = n > 10\n pulse = up and n < 31\n";
    for (statement, signal, first) in [
        ("t = TON(n > 80 or up, T#100ms)", "t.Q", "because up = TRUE in scans 10 to 20"),
        ("t = TOF(pulse or a, T#100ms)", "t.Q", "because pulse = FALSE in scans 30 to 40"),
        ("t = RS(pulse) every T#70ms", "t", "because pulse = TRUE in scans 10 to 14"),
    ] {
        let lines = told(&after(&format!("{clocked}{statement}"), &[]), signal);
        assert_eq!(lines[1], first, "{lines:#?}");
    }
}

#[test]
fn a_force_that_was_released_is_still_named() {
    let session = after("t = RS(go)", &[(10, "force t = TRUE"), (20, "release t")]);
    assert_eq!(cause(&session, "t"), "because t (RS) = TRUE, forced in scan 10");
    let session = after("c = CTU(go, PV: INT#9)", &[(10, "force c.CV = 7"), (20, "release c.CV"), (30, "send go")]);
    assert_eq!(
        told(&session, "c.CV")[1..3],
        ["because go = TRUE, sent in scan 30", "    and c.CV (CTU) = 7, forced in scan 10"]
    );
}

#[test]
fn a_disabled_box_says_that_it_is() {
    let lines = told(&after("m = MOVE(x, EN: on)", &[(5, "set x = 3"), (10, "set on = FALSE")]), "m");
    assert_eq!(lines[1..], ["because x = 3, set in scan 5", "    and on = FALSE, set in scan 10"]);
}

#[test]
fn a_forced_value_is_good_though_it_is_marked_bad() {
    let session = after("", &[(5, "bad x"), (10, "force x = 3")]);
    assert_eq!(told(&session, "x"), ["In scan 99, x = 3, forced in scan 10"]);
    assert_eq!(session.shows("IS_BAD(x)"), "FALSE");
}

#[test]
fn a_held_value_is_followed_across_edits() {
    let sealed = "diagram D {\n command start\n out motor = hold\n hold = OR(start, prev hold)\n}";
    let latched = "diagram D {\n command start\n out motor = RS(start, FALSE)\n}";
    for text in [sealed, latched] {
        let mut session = session(text);
        session.act_in(5, "send start");
        for scan in [19, 29] {
            session.run_to(scan);
            session.edit(program(&text.replacen('{', &format!("{{\n in spare{scan}: INT"), 1)));
        }
        session.run_to(40);
        let lines = told(&session, "motor");
        assert!(lines.iter().any(|line| line.ends_with("start = TRUE, sent in scan 5")), "{lines:#?}");
    }
}

#[test]
fn a_deep_diagram_that_branches_at_every_box_gets_a_bounded_answer() {
    let mut session = session(
        "diagram D {\n in a: BOOL\n out x[n < 5000] = AND(x[n - 1] else a, y[n - 1] else a)
         y[n < 5000] = AND(x[n - 1] else a, y[n - 1] else a) }",
    );
    session.act_in(2, "set a = TRUE");
    let lines = told(&session, "x[4999]");
    assert!(lines.len() < 500 && lines.iter().any(|line| line.contains("more signals")));
    assert_eq!(cause(&session, "x[4999]"), "because a = TRUE, set in scan 2");
}

const LOOP: &str = "level = INT_TO_REAL(x)\n tic = PID(SP: 50.0, PV: level, KP: 2.0)\n out wide = tic > 60.0";

#[test]
fn a_library_box_is_one_step_that_can_be_opened_and_closed_again() {
    let session = after(LOOP, &[(5, "set x = 40"), (10, "set x = 10")]);
    let mut why = asked(&session, "wide");
    let closed = why.to_string();
    let chain: Vec<_> = closed.lines().filter(|line| line.starts_with("because")).collect();
    assert_eq!(
        chain,
        [
            "because tic (PID) = 80.0 since scan 10",
            "because level (INT_TO_REAL) = 10.0 since scan 10",
            "because x = 10, set in scan 10"
        ]
    );
    assert!(!closed.contains("tic.proportional"), "{closed}");

    let tic = why.steps()[1].closed_box.clone().unwrap();
    why.open(session.history(), tic.clone());
    assert!(why.to_string().contains("because tic.proportional (MUL) = 80.0"), "{why}");
    assert_eq!(why.steps()[1].open_box.as_ref(), Some(&tic));
    why.close(session.history(), &tic);
    assert_eq!(why.to_string(), closed);
}

#[test]
fn a_library_box_hides_neither_what_is_asked_about_nor_a_force() {
    let session = after(LOOP, &[(10, "set x = 10")]);
    assert!(told(&session, "tic.wanted").iter().any(|line| line.starts_with("because tic.proportional")));
    let session = after(LOOP, &[(10, "force tic.proportional = 7.0")]);
    assert_eq!(
        told(&session, "tic")[..2],
        ["In scan 99, tic (PID) = 7.0 since scan 10", "because tic.proportional (MUL) = 7.0, forced in scan 10"]
    );
}

#[test]
fn a_library_box_that_only_works_on_its_memory_still_names_its_inputs() {
    let session = after("in rate: REAL = 2.0\n total = INTEGRATOR(rate)", &[]);
    let lines = told(&session, "total.OUT");
    assert!(lines[0].starts_with("In scan 99, total.OUT (INTEGRATOR) = "), "{lines:#?}");
    assert_eq!(lines[1], "because rate = 2.0, its start value");
}

#[test]
fn the_users_own_macro_is_never_closed() {
    let mut session = session(
        "block Both {\n in a: BOOL\n out y = OR(inner, FALSE)\n inner = AND(a, TRUE) }
         diagram D {\n in a: BOOL\n both = Both(a) }",
    );
    session.act_in(5, "set a = TRUE");
    assert_eq!(told(&session, "both")[1], "because both.inner (AND) = TRUE since scan 5");
}

#[test]
fn inputs_that_decided_nothing_are_left_out() {
    let session = after("in y: INT = 3\n most = MAX(x, y)", &[(5, "set x = 7")]);
    assert_eq!(told(&session, "most")[1..], ["because x = 7, set in scan 5"]);
    let bits = "in mask: BYTE = 255\n in word: BYTE = 2\n both = AND(word, mask)\n each = UNPACK(both)";
    let lines = told(&after(bits, &[]), "each[0]");
    assert_eq!(lines[1..], ["because both (AND) = 16#2 since the start", "because word = 16#2, its start value"]);
}
