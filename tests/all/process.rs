//! Alarms, faceplates and the classroom exercise.

use std::fs;

use crate::support::{Folder, project, run_in};

#[test]
fn the_alarm_history_names_the_first_out() {
    let stimulus = "scan,plant.level_current[0].fault,plant.level_current[1].fault,tripped.cause[0].acknowledge\n\
                    20,Broken,,\n40,,Low,\n50,,,1\n";
    let out = Folder::with(&[("s.csv", stimulus)]).run(&["alarms", "boiler", "--inputs", "s.csv"]).ok();
    assert_eq!(
        out,
        "scan,seconds,alarm,tag,message,priority,state,first_out\n\
         20,1.0,levels[0].fault,LT-201A,Signal out of range,Low,Unacknowledged,0\n\
         40,2.0,tripped.cause[0],B-201,Trip: drum level very low (2 of 3),High,Unacknowledged,1\n\
         50,2.5,tripped.cause[0],B-201,Trip: drum level very low (2 of 3),High,Acknowledged,1\n"
    );
}

#[test]
fn a_message_stays_text_in_a_spreadsheet() {
    let text = "use \"process/alarm\"\ndiagram D { a = Alarm(TRUE, \"@T\", \"=1+1, Füllstand\") }";
    let out = Folder::with(&[("d.fbd", text)]).run(&["alarms", "d.fbd", "--scans", "1"]).ok();
    assert!(out.contains("a,'@T,\"'=1+1, Füllstand\","), "{out}");
}

#[test]
fn a_misused_process_widget_is_named() {
    for (widget, cause) in [
        ("faceplate(motor)", "one instance of a macro"),
        ("faceplate(motor[3])", "the index 3 is outside 1..2"),
        ("faceplate(motor[1].overdue)", "TON has no faceplate"),
        ("faceplate(nothing)", "no box called `nothing`"),
        ("selector(\"S\", on)", "expected an enumeration, found BOOL"),
        ("slider(\"S\", on, 0, 1)", "expected a number, found BOOL"),
        ("bar(\"B\", on, 0, 1)", "expected a number, found BOOL"),
        ("confirm(\"C\", on)", "is an input, which is set and not sent"),
        ("trend(T#1m, 0, 1) { pen(\"P\", motor[1].tag) }", "expected one number or BOOL"),
    ] {
        let text = format!(
            "use \"process/equipment\"\ndiagram D {{\n in on: BOOL\n motor[1..2] = Motor()\n panel {{ {widget} }}\n}}"
        );
        let ran = Folder::with(&[("d.fbd", &text)]).run(&["check", "d.fbd"]);
        assert!(ran.code == 1 && ran.err.contains(cause), "{widget}: {ran:?}");
    }
}

#[test]
fn the_exercise_passes_its_solution_and_fails_the_empty_controller() {
    let exercise = project().join("exercises/oven");
    let empty = run_in(&exercise, &["test", "oven.fbd"]);
    assert!(empty.code == 1 && empty.out.contains("0 passed, 6 failed"), "{empty:?}");

    let [oven, plant, solution] =
        ["oven", "plant", "solution"].map(|name| fs::read_to_string(exercise.join(format!("{name}.fbd"))).unwrap());
    let solved = Folder::with(&[("oven.fbd", &oven), ("plant.fbd", &plant), ("controller.fbd", &solution)]);
    assert!(solved.run(&["test", "oven.fbd"]).ok().contains("6 passed, 0 failed"));
}
