//! SFC bodies.

use super::xml::*;
use super::*;

fn step(id: u32, name: &str, sources: &str) -> String {
    element("step", id, &format!(r#"name="{name}" initialStep="{}""#, sources.is_empty()), &wires(sources))
}

fn transition(id: u32, source: &str, condition: &str) -> String {
    element("transition", id, "", &format!("{}<condition>{condition}</condition>", wires(source)))
}

fn inline(text: &str) -> String {
    format!("<inline><ST><p><![CDATA[{text}]]></p></ST></inline>")
}

fn actions(id: u32, step: &str, all: &[(&str, String)]) -> String {
    let action = |(attributes, body): &(&str, String)| format!("<action {attributes}>{body}</action>");
    element("actionBlock", id, "", &(wires(step) + &all.iter().map(action).collect::<String>()))
}

fn reference(name: &str) -> String {
    format!(r#"<reference name="{name}"/>"#)
}

/// `others` are the POU's actions and transitions.
fn chart(others: &str, elements: &[String]) -> String {
    let variables = ["go: BOOL", "lamp: BOOL", "n: INT", "delay: TON"];
    program(&variables, &format!("<SFC>{}</SFC>", elements.concat())).replacen("<body>", &format!("{others}<body>"), 1)
}

#[test]
fn branches_jumps_and_actions_in_any_language() {
    let drawn =
        format!(r#"<actions><action name="Light"><body>{}</body></action></actions>"#, ladder(&[coil(2, "lamp", "1")]));
    let project = chart(
        &drawn,
        &[
            step(1, "Idle", ""),
            transition(2, "1", &inline("go")),
            element("simultaneousDivergence", 3, "", &wires("2")),
            step(4, "Left", "3"),
            actions(5, "4", &[(r#"qualifier="P""#, inline("n := n + 1;"))]),
            step(6, "Right", "3"),
            actions(7, "6", &[("", reference("Light"))]),
            element("simultaneousConvergence", 8, "", &(wires("4") + &wires("6"))),
            transition(9, "8", &inline("NOT go")),
            element("jumpStep", 10, r#"targetName="Idle""#, &wires("9")),
            transition(11, "", &inline("TRUE")),
        ],
    );
    assert_eq!(
        trace(&project, OPENPLC, ",go 1,1 3,0", "Idle.X,Left.X,Right.X,n,lamp", 4),
        "1,0,0,0,0 0,1,1,1,1 0,1,1,1,1 1,0,0,1,1"
    );
}

#[test]
fn a_transition_with_a_body_of_its_own() {
    let first_scan_of_next = |body: &str| {
        let named = format!(r#"<transitions><transition name="Ready"><body>{body}</body></transition></transitions>"#);
        let project =
            chart(&named, &[step(1, "Idle", ""), transition(2, "1", &reference("Ready")), step(3, "Next", "2")]);
        let folder = Folder::with(&[("p.xml", &project), ("in.csv", "scan,go\n2,1\n")]);
        folder
            .run_line("run p.xml --inputs in.csv --watch Next.X --scans 6")
            .ok()
            .lines()
            .skip(1)
            .position(|row| row.ends_with('1'))
    };
    assert_eq!(first_scan_of_next("<ST><p>:= go;</p></ST>"), Some(2));
    assert_eq!(first_scan_of_next("<IL><p>LD go</p></IL>"), Some(2));
    assert_eq!(first_scan_of_next(&ladder(&[contact(2, "go", "1"), coil(3, "Ready", "2")])), Some(2));
    // Beremiz runs a box in an action, after the test.
    assert_eq!(
        first_scan_of_next(&fbd(&[read(1, "go"), block(2, "MOVE", &[("IN", "1")]), write(3, "Ready", "2.OUT")])),
        Some(3)
    );
}

#[test]
fn a_timer_that_is_wired_to_a_condition_is_seen_one_scan_late() {
    let timer = [read(5, "go"), read(6, "T#20ms"), block(7, "delay: TON", &[("IN", "5"), ("PT", "6")])];
    let project =
        chart("", &[step(1, "Idle", ""), transition(2, "1", &wires("7.Q")), step(3, "Next", "2"), timer.concat()]);
    assert_eq!(trace(&project, OPENPLC, ",go 0,1", "delay.Q,Next.X", 4), "0,0 0,0 1,0 1,1");
}

#[test]
fn codesys_names_the_actions_of_a_step_in_its_own_data() {
    let action =
        |name: &str, by: u32| format!(r#"<action name="{name}"><body><ST><p>n := n + {by};</p></ST></body></action>"#);
    let marks = [("a6b08bd8", "Enter"), ("700a583f", "Stay"), ("a2621e18", "Leave")];
    let marks: String =
        marks.iter().map(|(guid, name)| format!(r#"<attribute guid="{guid}-0">{name}</attribute>"#)).collect();
    let project = chart(
        &format!("<actions>{}</actions>", [action("Enter", 100), action("Stay", 1), action("Leave", 10)].concat()),
        &[
            step(1, "Idle", "").replace("</step>", &format!("<addData>{marks}</addData></step>")),
            read(2, "go"),
            transition(3, "1", &wires("2")),
            step(4, "Next", "3"),
        ],
    );
    assert_eq!(trace(&project, CODESYS, ",go 1,1", "n", 4), "101 102 112 112");
}
