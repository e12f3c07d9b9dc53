//! Jumps, RETURN, EXECUTE boxes and actions in drawn bodies.

use super::xml::*;
use super::{refusal, trace};
use crate::support::Folder;

fn jump(id: u32, to: &str, sources: &str) -> String {
    element("jump", id, &format!(r#"label="{to}""#), &wires(sources))
}

fn label(id: u32, name: &str) -> String {
    element("label", id, &format!(r#"label="{name}""#), "")
}

fn execute(id: u32, enable: &str, text: &str) -> String {
    let code = format!("<addData><data><STCode>{text}</STCode></data></addData></block>");
    block(id, "EXECUTE", &[("EN", enable)]).replace("</block>", &code)
}

fn with_action(name: &str, body: &str, project: &str) -> String {
    project.replace(
        "</interface>",
        &format!(r#"</interface><actions><action name="{name}"><body>{body}</body></action></actions>"#),
    )
}

/// For what runs, and has no form as boxes.
#[track_caller]
fn trace_without_import(project: &str, obstacle: &str, stimulus: &str, watch: &str, scans: u32) -> String {
    let folder = Folder::with(&[("p.xml", project), ("in.csv", &format!("scan{}\n", stimulus.replace(' ', "\n")))]);
    folder.run_line("import p.xml -o p.fbd").fails_with(obstacle);
    let out = folder.run_line(&format!("run p.xml --inputs in.csv --watch {watch} --scans {scans}")).ok();
    out.lines().skip(1).map(|row| row.split_once(',').unwrap().1).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_jump_passes_over_coils_timers_and_edges_once_its_own_rung_is_done() {
    let body = ladder(&[
        contact(2, "skip", "1"),
        jump(3, "on", "2"),
        coil(4, "skipping", "2"),
        with(r#"edge="rising""#, contact(6, "a", "1")),
        coil(7, "pulse", "6"),
        contact(9, "a", "1"),
        block(10, "c: CTU", &[("CU", "9"), ("PV", "99")]),
        read(99, "9"),
        label(12, "on"),
        contact(14, "a", "1"),
        coil(15, "copy", "14"),
    ]);
    let project = program(&["skip: BOOL", "skipping: BOOL", "a: BOOL", "pulse: BOOL", "copy: BOOL", "c: CTU"], &body);
    let rows = trace(&project, &[], ",skip,a 1,1,1 2,0,1", "skipping,pulse,c.CV,copy", 4);
    assert_eq!(rows, "0,0,0,0 1,0,0,1 0,1,1,1 0,0,1,1");
}

#[test]
fn a_return_ends_the_body() {
    let body = fbd(&[
        assign(1, "a", "a + 1"),
        read(4, "stop"),
        element("return", 5, "", &wires("4")),
        assign(7, "b", "b + 1"),
    ]);
    assert_eq!(
        trace(&program(&["a: INT", "b: INT", "stop: BOOL"], &body), &[], ",stop 1,1 2,0", "a,b", 3),
        "1,1 2,1 3,2"
    );
}

#[test]
fn a_jump_backwards_repeats_networks_with_their_instances() {
    let body = fbd(&[
        assign(1, "i", "0"),
        label(4, "again"),
        assign(6, "i", "i + 1"),
        read(9, "i MOD 2 = 1"),
        block(10, "c: CTU", &[("CU", "9"), ("PV", "99")]),
        read(99, "9"),
        read(12, "i < n"),
        jump(13, "again", "12"),
    ]);
    let project = program(&["i: INT", "n: INT", "c: CTU"], &body);
    assert_eq!(trace_without_import(&project, "in `Main`", ",n 0,6 1,2", "i,c.CV", 2), "6,3 2,4");
}

#[test]
fn a_jump_needs_its_label() {
    let message = refusal(&program(&["a: BOOL"], &fbd(&[read(1, "a"), jump(2, "away", "1")])));
    assert!(message.contains("network 1: there is no label `away`"), "{message}");
}

#[test]
fn an_execute_box_runs_its_statements_while_it_is_enabled() {
    let code = "FOR i := 1 TO n DO sum := sum + i; END_FOR;";
    let body = ladder(&[contact(2, "go", "1"), execute(3, "2", code), coil(4, "ran", "3.ENO")]);
    let project = program(&["go: BOOL", "ran: BOOL", "i: INT", "n: INT = 3", "sum: INT"], &body);
    assert_eq!(trace(&project, &[], ",go 1,1 3,0", "sum,ran", 4), "0,0 6,1 12,1 12,0");
}

#[test]
fn actions_and_bodies_call_one_another_in_any_language() {
    let (locals, counts) = (["go: BOOL", "n: INT"], fbd(&[assign(1, "n", "n + 1")]));
    let calls = ladder(&[contact(2, "go", "1"), block(3, "Count", &[("EN", "2")]), block(5, "Count", &[("EN", "1")])]);
    let drawn = with_action("Count", &counts, &program(&locals, &calls));
    assert_eq!(trace(&drawn, &[], ",go 1,1", "n", 2), "1 3");

    let in_text = with_action("Count", "<ST>n := n + 1; RETURN; n := 0;</ST>", &program(&locals, &calls));
    assert_eq!(trace(&in_text, &[], ",go 1,1", "n", 2), "1 3");
    let from_text = with_action("Count", &counts, &program(&locals, "<ST>IF go THEN Count(); END_IF; Count();</ST>"));
    assert_eq!(trace(&from_text, &[], ",go 1,1", "n", 2), "1 3");
}
