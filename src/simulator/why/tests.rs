use super::{Kind, Since, why};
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

fn told(session: &Session, signal: &str) -> Vec<String> {
    why(session.history(), signal, session.present()).unwrap().to_string().lines().map(str::to_owned).collect()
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
    let mut why = why(session.history(), "run", 30).unwrap();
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
        ["In scan 30, permit and flow > 5 = TRUE since scan 20", "because flow = 9, set in scan 30"]
    );
}

#[test]
fn the_search_ends_at_an_edit_that_renamed_the_signal_and_says_so() {
    let mut session = started();
    session.run_to(19);
    let rename = Rename { block: Some("Pump".into()), from: "wanted".into(), to: "asked".into() };
    session.edit_with(program(&PUMP.replace("wanted", "asked")), vec![rename], Vec::new());
    session.run_to(40);
    let why = why(session.history(), "asked", 40).unwrap();
    assert_eq!((why.steps()[0].since, why.steps()[1].kind), (Since::AtLeast(20), Kind::Carried), "{why}");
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
    assert!(lines.len() < 500 && lines.iter().any(|line| line.ends_with("and so on")));
}
