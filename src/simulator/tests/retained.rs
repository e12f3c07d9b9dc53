use super::{program, session, stateful};
use crate::simulator::{Retained, Session};

const METERS: &str = "
block Meter {
    type Mode = enum { Fresh, Used }
    in pulse: BOOL
    retain out count: INT = counter.CV
    retain mode: Mode = SEL(pulse, prev mode, Mode#Used)
    retain seen = RS(S: pulse)
    counter = CTU(CU: pulse, PV: INT#9)
}
diagram Meters {
    command pulse
    in enabled: BOOL = TRUE
    retain in owner: STRING[20] = \"nobody\"
    retain in limits: REAL[2]
    retain out total: INT = prev total + SEL(pulse, 0, 1)
    out plain: INT = prev plain + SEL(pulse, 0, 1)
    meter[n < 2] = Meter(pulse, EN: enabled)
}";

fn used() -> Session {
    let mut session = session(METERS);
    for step in ["set owner = \"Zoë \\\"Z\\\"\"", "set limits[1] = 0.1", "send pulse", "send pulse"] {
        session.queue(step);
    }
    session.run_to(10);
    session
}

fn started(text: &str, retained: Retained) -> Session {
    Session::new(program(text), 0, retained)
}

#[test]
fn retained_values_come_back_at_any_depth_and_others_do_not() {
    let mut next = started(METERS, used().retained().unwrap());
    let shown = ["owner", "limits", "total", "plain", "meter[1].mode", "meter[0].seen"].map(|it| next.shows(it));
    assert_eq!(shown, ["\"Zoë \\\"Z\\\"\"", "[0.0, 0.1]", "2", "0", "Mode#Used", "TRUE"]);
    next.act_in(3, "send pulse");
    assert_eq!([next.shows("total"), next.shows("meter")], ["3", "[3, 3]"]);
}

#[test]
fn they_survive_edits_to_the_diagram() {
    let wider = METERS.replace("total: INT", "TOTAL: DINT").replace("REAL[2]", "REAL[3]").replace("= TRUE", "= FALSE");
    let next = started(&wider.replace("STRING[20] = \"nobody\"", "INT = 4"), used().retained().unwrap());
    assert_eq!(["total", "limits", "owner", "meter"].map(|it| next.shows(it)), ["2", "[0.0, 0.1, 0.0]", "4", "[2, 2]"]);
}

#[test]
fn they_are_those_of_the_present_and_never_a_forced_input() {
    let mut session = used();
    let present = session.retained();
    session.act_in(11, "force limits[0] = 5.0");
    session.seek(0);
    assert_eq!(session.retained(), present);
    session.restart(1);
    assert_eq!((session.present(), session.shows("total"), session.shows("plain")), (0, "2".into(), "0".into()));
}

#[test]
fn a_run_in_two_parts_ends_as_one_whole_run_does() {
    for seed in 0..60 {
        let (text, actions) = (stateful::diagram(seed, "retain "), stateful::actions(seed, 12));
        let split = 20 + seed % 31;
        let whole = stateful::run(&text, Retained::default(), &actions, 0..stateful::SCANS);
        let first = stateful::run(&text, Retained::default(), &actions, 0..split);
        let stored = serde_json::from_str(&serde_json::to_string(&first.retained()).unwrap()).unwrap();
        // A mark or a force is the operator's, and no part of a box.
        let imposed = first.imposed();
        if imposed.is_empty()
            && !actions.iter().any(|(at, it)| it.starts_with("send") && (split - 8..split).contains(at))
        {
            let second = stateful::run(&text, stored, &actions, split..stateful::SCANS);
            for signal in stateful::outputs(&text) {
                let read = |session: &Session| stateful::reading(session, &signal);
                assert_eq!(
                    read(&second),
                    read(&whole),
                    "{signal} of diagram {seed}, split at {split}:\n{text}\n{actions:?}"
                );
            }
        }
    }
}

#[test]
fn a_retained_wire_keeps_the_boxes_that_it_comes_from() {
    let text = "diagram D {
        count = CTU(CU: TRUE, PV: INT#9)
        meter = INTEGRATOR(LREAL#100.0)
        other = INTEGRATOR(LREAL#100.0)
        retain out presses = count.CV
        retain out doubled = meter.OUT * 2.0
        retain out best: LREAL = MAX(prev best, other.OUT)
    }";
    let mut first = session(text);
    first.run_to(9);
    let second = started(text, first.retained().unwrap());
    assert_eq!(["presses", "doubled", "best", "other.OUT"].map(|it| second.shows(it)), ["1", "22.0", "10.0", "1.0"]);
}

#[test]
fn quality_is_retained_too() {
    let text = "diagram D {\n in d: INT = 1\n retain out sum: INT = prev sum + 10 / d }";
    let mut first = session(text);
    first.act_in(1, "set d = 0");
    assert_eq!(started(text, first.retained().unwrap()).shows("IS_BAD(sum)"), "TRUE");
}

#[test]
fn a_signal_that_is_edited_away_or_given_another_type_comes_back_with_its_value() {
    let without = METERS.replace("retain out total", "out total_");
    for between in [
        without.replace("prev total +", "prev total_ +"),
        METERS.replace("total: INT = prev total + SEL(pulse, 0, 1)", "total = pulse"),
    ] {
        let mut session = used();
        session.edit(program(&between));
        let mut store = used().retained().unwrap();
        store.update(session.retained().unwrap());
        assert_eq!(started(METERS, store).shows("total"), "2");
        session.edit(program(METERS));
        assert_eq!(session.shows("total"), "2");
    }
}

#[test]
fn a_value_that_went_on_in_a_wider_type_is_not_put_back() {
    let (mut store, wide) = (used().retained().unwrap(), METERS.replace("total: INT", "total: REAL"));
    let mut widened = started(&wide, store.clone());
    widened.act_in(1, "send pulse");
    store.update(widened.retained().unwrap());
    assert_eq!(started(METERS, store).shows("total"), "3");
}
