mod exhaustive;

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::compile::Program;
use crate::host::{Desktop, Host};
use crate::model::script::{Claim, ClaimKind, Condition};
use crate::simulator::tests::program;
use crate::source::{Code, DiagnosticResult, Span};

/// It is so long that no verdict depends on the machine.
const AMPLE: Duration = Duration::from_secs(600);

fn with_budget<T>(time: Duration, work: impl FnOnce(&Budget) -> T) -> T {
    work(&Budget::new(time, &|| Desktop.now(), &|| true))
}

fn decide(program: &Arc<Program>, text: &str, assumed: &[&str]) -> DiagnosticResult<Verdict> {
    decide_within(AMPLE, program, text, assumed)
}

fn decide_within(time: Duration, program: &Arc<Program>, text: &str, assumed: &[&str]) -> DiagnosticResult<Verdict> {
    let condition =
        |text: &str| Condition { text: text.to_owned(), span: Span::NOWHERE, probe: program.condition(text).unwrap() };
    let claim = Claim {
        kind: ClaimKind::Always,
        condition: condition(text),
        assumptions: assumed.iter().map(|it| condition(it)).collect(),
    };
    with_budget(time, |budget| Verdict::of_claim(&Subject::new(program, true), &claim, budget))
}

/// The verdict's word, with its story if it has a run.
fn always(text: &str, claim: &str) -> String {
    let verdict = decide(&program(text), claim, &[]).unwrap();
    let story = verdict.witness.map(|witness| format!(": {}", witness.story));
    verdict.standing.word().to_owned() + &story.unwrap_or_default()
}

/// For a false claim whose run may not be found.
fn assert_is_not_proved(statements: &str, claim: &str) {
    let program = program(&format!("diagram D {{\n{statements}\n}}"));
    let verdict = decide_within(Duration::from_secs(2), &program, claim, &[]).unwrap();
    assert_ne!(verdict.standing, Standing::Proved, "{statements}");
}

const REVERSER: &str = "diagram D {
    in  left: BOOL
    in  right: BOOL
    out a: BOOL = (left or prev a) and not prev b
    out b: BOOL = (right or prev b) and not prev a
}";

#[test]
fn an_interlock_fails_on_two_buttons_at_once_and_holds_if_that_is_ruled_out() {
    assert_eq!(always(REVERSER, "not (a and b)"), "fails: set left = TRUE, set right = TRUE");
    let verdict = decide(&program(REVERSER), "not (a and b)", &["not (left and right)"]);
    assert_eq!(verdict.unwrap().standing, Standing::Proved);
}

#[test]
fn an_assumption_that_nothing_satisfies_is_an_error() {
    for assumed in [&["left and not left"][..], &["a", "not left"], &["FALSE"]] {
        let error = decide(&program(REVERSER), "a", assumed).err().unwrap();
        assert_eq!(error.code, Code::BadAssumption);
    }
}

#[test]
fn an_assumption_that_every_run_breaks_later_proves_nothing() {
    let program = program(
        "diagram D {
            in  on: BOOL
            warm = TON(TRUE, T#100ms)
            hot = TON(TRUE, T#1s)
            held = TON(on, T#100ms)
        }",
    );
    for assumed in ["not warm.Q", "CLOCK() < T#50ms"] {
        assert_eq!(decide(&program, "not hot.Q", &[assumed]).err().unwrap().code, Code::BadAssumption);
    }
    assert_eq!(decide(&program, "warm.Q or not hot.Q", &["not held.Q"]).unwrap().standing, Standing::Proved);
}

#[test]
fn a_fault_that_takes_an_hour_is_found_and_its_run_replays() {
    let text = "diagram D {
        period T#100ms
        in  on: BOOL
        out is_hot = hour.Q
        out is_warned = nearly.Q
        hour = TON(on, T#1h)
        nearly = TON(on, T#59m)
    }";
    let program = program(text);
    let witness = decide(&program, "not is_hot", &[]).unwrap().witness.unwrap();
    assert_eq!(witness.scenario.events.len(), 1);
    assert_eq!(witness.scenario.session().unwrap().shows("is_hot"), "TRUE");
    assert_eq!(witness.scenario.scans(), 36_001);
    assert_eq!(always(text, "is_warned or not is_hot"), "proved");
}

#[test]
fn overflow_bad_values_and_seeds_count() {
    let text = "diagram D {
        in  x: INT
        in  y: INT
        out next = x + 1
        out share = x / y
        out die = MOD(SEED, 6)
    }";
    assert!(always(text, "next > x").starts_with("fails"));
    assert!(always(text, "not IS_BAD(share)").starts_with("fails"));
    assert!(always(text, "die <> 4").starts_with("fails"));
    assert_eq!(always(text, "die < 6"), "proved");
}

#[test]
fn a_retained_value_may_come_from_before_a_restart() {
    let text = "diagram D {
        command go
        retain out kept: BOOL = prev kept or go
        out lost: BOOL = prev lost or go
    }";
    assert!(always(text, "kept = lost").contains("restart"));
    assert_eq!(always(text, "kept or not lost"), "proved");
}

#[test]
fn a_restart_brings_back_just_what_the_store_holds() {
    let command = "command level: INT\nretain out kept = level.value\nout seen: BOOL = level or prev seen";
    let mark = "retain in x: INT at %IW0 timeout T#1s\nretain value was_bad: BOOL = IS_BAD(x)";
    for (statements, claim) in [(command, "seen or kept = 0"), (mark, "IS_BAD(prev x) = prev was_bad")] {
        assert_is_not_proved(&format!("{statements}\nout holds = {claim}"), "holds");
    }
}

#[test]
fn a_writable_wire_that_a_link_can_mark_bad_is_not_taken_to_be_good() {
    let statements = "in a: INT
        out w: INT = a + 1 at %MW2 writable
        device plc(\"127.0.0.1:1\") { read(w, holding_register: 0) }";
    assert_is_not_proved(statements, "not IS_BAD(w)");
}

#[test]
fn a_fault_is_reported_wherever_its_result_can_be_seen() {
    for (statements, faults) in [
        ("out both = flags[n] and flags[n + 1 - 1]", 1),
        ("out either = 9 / n = 0 or 8 / n = 0", 1),
        ("out second = 9 / LIMIT(1, n, 9) + 8 / n", 1),
        ("in table: BOOL[4][6]\nout row = table[n]", 1),
        ("q = 9 / n at %QW0\nout y = SEL(n <> 0, 0, q)", 1),
        ("unread = 9 / n", 1),
        ("out guarded = n <> 0 and 9 / n > 1", 0),
    ] {
        let program = program(&format!("diagram D {{\nin flags: BOOL[4]\nin n: INT\n{statements}\n}}"));
        let verdicts = with_budget(AMPLE, |budget| check_all(&Subject::new(&program, true), &[], budget)).unwrap();
        assert_eq!(verdicts.iter().filter(|it| it.standing == Standing::Fails).count(), faults, "{statements}");
    }
}

#[test]
fn a_loop_of_structured_text_is_followed() {
    let text = "diagram D {
        st {
            VAR_INPUT x : BYTE; END_VAR
            VAR_OUTPUT ones : INT; END_VAR
            VAR i : INT; END_VAR
            ones := 0;
            FOR i := 0 TO 7 DO
                IF (SHR(x, i) AND 1) = 1 THEN ones := ones + 1; END_IF;
            END_FOR;
        }
    }";
    assert_eq!(always(text, "ones <= 8"), "proved");
    assert!(always(text, "ones <= 7").starts_with("fails"));
}

#[test]
fn what_rests_on_real_arithmetic_is_never_proved_by_guessing() {
    assert_is_not_proved("in x: REAL\nout y = x * 3.0 + 1.0", "y <> 123457.0");
}

#[test]
fn the_standard_checks_tell_what_can_happen_from_what_cannot() {
    let text = "diagram D {
        in  n: INT
        in  on: BOOL
        out risky = 100 / n
        out safe = 100 / LIMIT(1, n, 9)
        out dead = on and not on
        out alive = on
    }";
    let verdicts = with_budget(AMPLE, |budget| check_all(&Subject::new(&program(text), true), &[], budget)).unwrap();
    let failing = verdicts.iter().filter(|it| it.standing == Standing::Fails).map(|it| &*it.statement);
    let failing: Vec<_> = failing.collect();
    assert!(matches!(failing[..], [one, other] if one.contains("risky") && other.contains("dead")), "{failing:?}");
    assert!(verdicts.len() > 2 && verdicts.iter().all(|it| it.standing != Standing::Unknown));
}

#[test]
fn one_run_settles_all_the_outputs_that_it_turns_on() {
    let text = "diagram D {
        in  on: BOOL
        out lamps[n < 40] = on and n <> 7
        out horn = on
    }";
    let verdicts = with_budget(AMPLE, |budget| check_all(&Subject::new(&program(text), true), &[], budget)).unwrap();
    let which = |test: fn(&&Verdict) -> bool| verdicts.iter().filter(test).map(|it| &*it.statement).collect::<Vec<_>>();
    assert_eq!(verdicts.len(), 41);
    assert_eq!(which(|it| it.witness.is_some()), ["`horn` can turn on"]);
    assert_eq!(which(|it| it.standing != Standing::Reached), ["`lamps[7]` can turn on"]);
}
