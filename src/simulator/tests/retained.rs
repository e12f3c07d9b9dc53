use super::{program, session};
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
