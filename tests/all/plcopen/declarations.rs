//! Initial values, enumerations, lists of globals and the settings of a configuration.

use super::xml::*;
use super::{CODESYS, OPENPLC, refusal, trace};

#[test]
fn a_subrange_starts_at_its_lower_limit_wherever_it_stands() {
    let (percent, valve) = (ty("INT(10..90)"), section("struct", &["opening: Percent"]));
    let variables =
        ["a: INT(-5..5)", "b: Percent", "c: Percent = 50", "row: Percent[1..2]", "valve: Valve", "n: Percent"];
    let project = program(&variables, &fbd(&[assign(1, "n", "n + 1")]));
    let project = with_types(&[("Percent", &percent), ("Valve", &valve)], &project);
    assert_eq!(trace(&project, &[], "", "a,b,c,row[2],valve.opening,n", 1), "-5,10,50,10,10,11");
}

#[test]
fn an_initial_value_may_be_a_list_in_one_text() {
    let variables = [
        "plain: INT[1..3] = [1, 2, 3]",
        "repeated: INT[0..4] = 2(7), -1",
        "times: TIME[1..2] = [T#1s,T#20ms]",
        "point: Point = (y := 4)",
        "path: Point[1..2] = [(x := 5), (x := 6, y := 7)]",
        "q: INT",
    ];
    let point = section("struct", &["x: INT = 1", "y: INT = 2"]);
    let project = with_types(&[("Point", &point)], &program(&variables, &fbd(&[assign(1, "q", "plain[2]")])));
    assert_eq!(trace(&project, &[], "", "q,repeated,times,point,path", 1), "2,7,7,-1,0,0,1000,20,1,4,5,2,6,7");
}

#[test]
fn an_enumeration_keeps_the_numbers_of_the_file() {
    let (speed, only) = (enumeration(&["Back=-1", "Stop=0", "Slow=10", "Fast"]), enumeration(&["Only=3"]));
    let body = fbd(&[
        assign(1, "first", "TO_INT(unset)") + &assign(3, "slow", "Speed#Slow") + &assign(5, "next", "TO_INT(speed)"),
        assign(7, "chosen", "number") + &assign(9, "is_faster", "speed > chosen"),
        assign(11, "one", "TO_INT(single)") + &assign(13, "same", "one"),
    ]);
    let variables = [
        ["unset: Speed", "speed: Speed = Fast", "chosen: Speed", "single: Single", "same: Single", "one: INT"]
            .as_slice(),
        &["number: INT = 10", "first: INT", "slow: INT", "next: INT", "is_faster: BOOL"],
    ];
    let project = with_types(&[("Speed", &speed), ("Single", &only)], &program(&variables.concat(), &body));
    let run = |dialect| trace(&project, dialect, "", "first,slow,next,chosen,is_faster,one,same", 1);
    assert_eq!([OPENPLC, CODESYS].map(run), ["-1,10,11,Slow,1,3,Only", "0,10,11,Slow,1,3,Only"]);
}

#[test]
fn the_parts_of_a_mixed_list_of_globals_have_their_own_attributes() {
    let parts = section(r#"globalVars name="GVL" constant="true""#, &["LAST: INT = 2"])
        + &section(r#"globalVars name="GVL""#, &["row: INT[1..LAST]", "level: INT"]);
    let list = section(r#"globalVars name="GVL" constant="true""#, &["LAST: INT = 2", "level: INT"]).replace(
        "</globalVars>",
        &format!("<addData><data><MixedAttrsVarList>{parts}</MixedAttrsVarList></data></addData></globalVars>"),
    );
    let body = fbd(&[assign(1, "GVL.level", "level + GVL.LAST"), assign(3, "GVL.row[2]", "GVL.level")]);
    let project = written_by("CODESYS", &project(&pou("program", "Main", &[], &body), &list));
    assert_eq!(trace(&project, &[], "", "row", 2), "0,2 0,4");
}

/// Two instances of a program that steps `total`, and has a function block and a timer inside.
fn two_lines(settings: &[&str]) -> String {
    let scale = function_block("Scale", &[], &["q: INT"], &["gain: INT = 1"], &fbd(&[assign(1, "q", "gain * 10")]));
    let body = fbd(&[
        assign(1, "total", "total + step") + &block(3, "scale: Scale", &[]) + &write(4, "scaled", "3.q"),
        read(5, "TRUE") + &block(6, "delay: TON", &[("IN", "5")]) + &write(7, "late", "6.Q"),
    ]);
    let locals =
        ["step: INT = 1", "total: INT", "scale: Scale", "scaled: INT", "delay: TON = (PT := T#1h)", "late: BOOL"];
    let tasks = ["left", "right"].map(|name| task("T#10ms", "Line").replace("the_Line", name)).concat();
    with_settings(settings, &project(&(scale + &pou("program", "Line", &[("localVars", &locals)], &body)), &tasks))
}

#[test]
fn a_configuration_gives_initial_values_to_one_instance() {
    let project = two_lines(&[
        "r.left.step: INT = 5",
        "c.r.right.total: INT = 100",
        "r.right.scale.gain: INT = 4",
        "r.left.delay.PT: TIME = T#10ms",
    ]);
    let watch = "left.total,right.total,left.scaled,right.scaled,left.late,right.late";
    assert_eq!(trace(&project, &[], "", watch, 2), "5,101,10,40,0,0 10,102,10,40,1,0");
}

#[test]
fn a_setting_that_fits_nothing_is_an_error() {
    for (setting, message) in [
        ("r.left.stpe: INT = 5", "`stpe` is not declared in `Line"),
        ("r.middle.step: INT = 5", "`r.middle.step`: no program has an instance of that name"),
        ("r.left.delay.TP: TIME = T#1s", "`delay` has an initial value for `TP`"),
    ] {
        let told = refusal(&two_lines(&[setting]));
        assert!(told.contains(message), "{told}");
    }
}

#[test]
fn an_interval_may_be_written_in_the_way_of_any_tool() {
    let main = pou("program", "Main", &[("localVars", &["n: INT"])], &fbd(&[assign(1, "n", "n + 1")]));
    for (interval, milliseconds) in
        [("00:00:00.25", 250), ("00:01:02", 62_000), ("PT0.02S", 20), ("t#1s500ms", 1500), ("TIME#0.5s", 500)]
    {
        let found = trace(&project(&main, &task(interval, "Main")), &[], "", "CLOCK()", 2);
        assert_eq!(found, format!("0 {milliseconds}"));
    }
    assert!(refusal(&project(&main, &task("fast", "Main"))).contains(r#"the task interval "fast" is not a time"#));
}
