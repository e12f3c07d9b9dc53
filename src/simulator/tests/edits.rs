use super::{program, session};
use crate::simulator::{Rename, Session};

const PLANT: &str = "
block Latch {
    in set: BOOL
    out on = RS(S: set)
}
diagram Plant {
    period T#10ms
    command go
    in level: INT
    latch[n < 2] = Latch(go)
    counter = CTU(CU: go, PV: INT#5)
    timer = TON(latch[1], T#1s)
    out total: DINT = prev total + 1
    out high = level > 5
}";

/// In scan 20, ten scans after a command.
fn running() -> Session {
    let mut session = session(PLANT);
    session.act_in(2, "set level = 7");
    session.act_in(3, "force high = FALSE");
    session.act_in(10, "send go");
    session.run_to(20);
    session
}

fn edited(from: &str, to: &str) -> Session {
    assert!(PLANT.contains(from));
    let mut session = running();
    session.edit(program(&PLANT.replace(from, to)));
    session
}

#[test]
fn state_inputs_and_forces_carry_over() {
    let session = edited("command go", "in other: LREAL\n first = TOGGLE(go)\n command go");
    let shown = ["latch[0]", "counter.CV", "timer.ET", "total", "level", "high", "first"].map(|it| session.shows(it));
    assert_eq!(shown, ["TRUE", "1", "T#110ms", "22", "7", "FALSE", "FALSE"]);
}

#[test]
fn another_block_type_or_value_type_starts_afresh() {
    assert_eq!(edited("RS(S: set)", "SR(S1: set)").shows("latch[0]"), "FALSE");
    assert_eq!(edited("INT#5", "DINT#5").shows("counter.CV"), "0");
    assert_eq!(edited("level: INT", "level: DINT").shows("level"), "0");
    assert_eq!(edited("total: DINT", "total: LINT").shows("total"), "1");
}

#[test]
fn an_array_that_grows_keeps_the_elements_that_it_had() {
    assert_eq!(edited("n < 2", "n in 1..3").shows("latch"), "[TRUE, FALSE, FALSE]");
}

#[test]
fn a_new_prev_starts_from_the_last_value() {
    assert_eq!(edited("command go", "command go\n out before = prev level").shows("before"), "7");
}

#[test]
fn a_box_that_is_disabled_by_the_edit_holds_its_outputs() {
    assert_eq!(edited("PV: INT#5", "PV: INT#5, EN: FALSE").shows("counter.CV"), "1");
}

#[test]
fn a_running_timer_is_not_upset_by_a_new_period() {
    assert_eq!(edited("period T#10ms", "period T#1ms").shows("timer.ET"), "T#110ms");
}

#[test]
fn the_clock_runs_on_across_a_new_period() {
    let mut session = running();
    let slow =
        "period T#4ms\n runs = CTU(CU: not prev half) every T#20ms\n half: BOOL = MOVE(not prev half) every T#20ms";
    session.edit(program(&PLANT.replace("period T#10ms", slow)));
    assert_eq!(session.shows("CLOCK()"), "T#210ms");
    session.run_to(41);
    assert_eq!([session.shows("CLOCK()"), session.shows("half.EN")], ["T#290ms", "FALSE"]);
    assert!(session.shows("runs.CV") != "0" && session.history().time_at(20).to_string() == "T#200ms");
}

#[test]
fn what_is_renamed_keeps_its_state() {
    let rename = |block: Option<&str>, from: &str, to: &str| Rename {
        block: block.map(Into::into),
        from: from.into(),
        to: to.into(),
    };
    let renames = vec![rename(None, "Latch", "Memory"), rename(Some("Plant"), "counter", "tally")];
    let mut session = running();
    session.edit_with(program(&PLANT.replace("Latch", "Memory").replace("counter", "tally")), renames, Vec::new());
    assert_eq!([session.shows("latch[0]"), session.shows("tally.CV")], ["TRUE", "1"]);
}

#[test]
fn the_past_keeps_its_own_program() {
    let mut session = edited("+ 1", "+ 100");
    session.run_to(30);
    session.queue("set level = 1");
    session.seek(20);
    assert_eq!(session.shows("total"), "21");
    session.seek(21);
    assert_eq!(session.shows("total"), "121");
    session.seek(19);
    session.run_to(25);
    assert_eq!([session.shows("total"), session.shows("level")], ["26", "1"]);
}
