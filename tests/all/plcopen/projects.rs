//! POUs that call one another, data types, tasks, and the ways of other tools.

use super::xml::*;
use super::{refusal, trace};
use crate::support::Folder;

#[test]
fn functions_forget_and_blocks_share_globals_and_in_outs() {
    let sections: &[(&str, &[&str])] =
        &[("returnType", &["INT"]), ("inputVars", &["x: INT"]), ("localVars", &["k: INT = 1"])];
    let twice = pou("function", "Twice", sections, &fbd(&[assign(1, "k", "k + 1"), assign(3, "Twice", "x * k")]));
    let sections: &[(&str, &[&str])] = &[("inOutVars", &["n: INT"]), ("externalVars", &["calls: INT"])];
    let bump =
        pou("functionBlock", "Bump", sections, &fbd(&[assign(1, "n", "n + 1"), assign(3, "calls", "calls + 1")]));
    let body = fbd(&[
        read(1, "count") + &block(2, "a: Bump", &[("n", "1")]) + &block(3, "b: Bump", &[("n", "2.n")]),
        block(4, "Twice", &[("x", "3.n")]) + &write(5, "double", "4.OUT"),
    ]);
    let main = pou("program", "Main", &[("localVars", &["a: Bump", "b: Bump", "count: INT", "double: INT"])], &body);
    let project = project(&(twice + &bump + &main), &section("globalVars", &["calls: INT = 100"]));
    assert_eq!(trace(&project, &[], "", "count,double,calls", 2), "2,4,102 4,8,104");
    assert_eq!(trace(&project, &["--top", "bump"], "", "n,calls", 2), "1,101 2,102");
}

#[test]
fn programs_run_in_their_tasks_and_share_globals_and_addresses() {
    let sections: &[(&str, &[&str])] =
        &[("externalVars", &["n: INT"]), ("localVars", &["step: INT = 1", "lamp: INT @%QW0"])];
    let fast = pou("program", "Fast", sections, &fbd(&[assign(1, "n", "n + step"), assign(3, "lamp", "n")]));
    let sections: &[(&str, &[&str])] =
        &[("externalVars", &["n: INT"]), ("localVars", &["same: INT @%QW0", "seen: INT"])];
    let slow = pou("program", "Slow", sections, &fbd(&[assign(1, "seen", "same"), assign(3, "n", "n + 100")]));
    let resource = task("T#20ms", "Fast") + &task("T#40ms", "Slow") + &section("globalVars", &["n: INT"]);
    let watch = "n,seen,CLOCK()";
    assert_eq!(trace(&project(&(fast + &slow), &resource), &[], ",step 2,5", watch, 3), "101,1,0 102,1,20 207,107,40");
}

#[test]
fn use_offers_the_whole_configuration_as_one_macro() {
    let external: &[(&str, &[&str])] = &[("externalVars", &["count: INT", "copy: INT"])];
    let pous = pou("program", "Count", external, &fbd(&[assign(1, "count", "count + 1")]))
        + &pou("program", "Copy", external, &fbd(&[assign(1, "copy", "count")]));
    let resource =
        task("T#100ms", "Count") + &task("T#100ms", "Copy") + &section("globalVars", &["count: INT", "copy: INT"]);
    let project = project(&pous, &resource).replace(r#"configuration name="c""#, r#"configuration name="Line""#);
    let plant = "use \"line.xml\"\ndiagram Plant {\n period T#10ms\n plc = Line()\n out count = plc.count\n out copy = plc.copy\n}";
    let folder = Folder::with(&[("line.xml", &project), ("plant.fbd", plant)]);
    assert_eq!(folder.run_line("run line.xml --scans 10 --rows last").ok(), "scan,count,copy\n9,10,10\n");
    assert_eq!(folder.run_line("run plant.fbd --scans 100 --rows last").ok(), "scan,count,copy\n99,10,10\n");
}

#[test]
fn codesys_runs_the_tasks_that_are_due_by_their_priority() {
    let append = |name, digit| {
        pou("program", name, &[("externalVars", &["n: INT"])], &fbd(&[assign(1, "n", &format!("n * 10 + {digit}"))]))
    };
    let tasks = task("T#10ms", "Low").replace(r#"priority="0""#, r#"priority="5""#) + &task("T#10ms", "High");
    let project = project(&(append("Low", 1) + &append("High", 2)), &(tasks + &section("globalVars", &["n: INT"])));
    assert_eq!([project.clone(), written_by("CODESYS", &project)].map(|it| trace(&it, &[], "", "n", 1)), ["12", "21"]);
}

#[test]
fn a_program_of_a_library_is_left_out_with_a_warning_and_any_other_has_to_be_there() {
    let main = pou("program", "Main", &[("localVars", &["n: INT"])], &fbd(&[assign(1, "n", "n + 1")]));
    let beside = |program| project(&main, &(task("T#20ms", "Main") + &task("T#50ms", program)));
    assert_eq!(trace(&beside("VisuElems.Visu_Prg"), &[], "", "n,CLOCK()", 2), "1,0 2,20");
    let ran = Folder::with(&[("p.xml", &beside("VisuElems.Visu_Prg"))]).run_line("check p.xml");
    assert!(ran.err.contains("warning[missing-program]: a task runs `VisuElems.Visu_Prg`"), "{ran:?}");
    assert!(refusal(&beside("Pumps")).contains("a task runs the program `Pumps`, which the file does not hold"));
}

#[test]
fn two_resources_never_share_a_global_by_accident() {
    let count = pou("program", "Count", &[("externalVars", &["n: INT"])], &fbd(&[assign(1, "n", "n + 1")]));
    let resource = task("T#10ms", "Count") + &section("globalVars", &["n: INT"]);
    let project = project(&count, &format!(r#"{resource}</resource><resource name="s">{resource}"#));
    assert!(refusal(&project).contains("two resources that each have a global `n`"));
    assert_eq!(trace(&project, &["--top", "Count"], "", "n", 2), "1 2");
}

#[test]
fn structures_arrays_enumerations_and_aliases_keep_their_initial_values() {
    let types = format!(
        r#"<dataTypes>
        <dataType name="Tank"><baseType>{}</baseType></dataType>
        <dataType name="Mode"><baseType><enum><values><value name="Off"/><value name="Fill"/></values></enum></baseType></dataType>
        <dataType name="Level"><baseType><INT/></baseType><initialValue><simpleValue value="50"/></initialValue></dataType>
        <dataType name="Steps"><baseType><array><dimension lower="1" upper="LAST"/><baseType><INT/></baseType></array></baseType>
          <initialValue><arrayValue><value repetitionValue="2"><simpleValue value="4"/></value><value><simpleValue value="9"/></value></arrayValue></initialValue>
        </dataType></dataTypes>"#,
        section("struct", &["level: Level", "mode: Mode = Fill"])
    );
    let body = fbd(&[
        assign(1, "tank.level", "tank.level + steps[i]") + &assign(3, "steps[i]", "0"),
        assign(5, "filling", "tank.mode = Fill") + &assign(7, "tank.mode", "Mode#Off") + &assign(9, "i", "LAST"),
    ]);
    let main =
        pou("program", "Main", &[("localVars", &["tank: Tank", "steps: Steps", "i: INT = 2", "filling: BOOL"])], &body);
    let project =
        project(&main, &section(r#"globalVars constant="true""#, &["LAST: INT = 3"])).replace("<dataTypes/>", &types);
    assert_eq!(trace(&project, &[], "", "tank.level,filling,steps[1]", 3), "54,1,4 63,0,4 63,0,4");
}

/// As CODESYS and TwinCAT write it: all inside vendor data, with no positions.
fn codesys(body: &str) -> String {
    let main = pou("program", "MAIN", &[("localVars", &["latch: RS", "on: BOOL", "q: BOOL", "n: INT"])], body);
    format!(
        r#"<project xmlns="http://www.plcopen.org/xml/tc6_0200"><types/><addData>
        <data name="http://www.3s-software.com/plcopenxml/application"><resource name="App">
        <task name="t" interval="PT0S"><pouInstance name="MAIN" typeName=""/>
          <addData><data><TaskSettings KindOfTask="Cyclic" Interval="5000" IntervalUnit="us"/></data></addData></task>
        {}<addData><data>{}</data></addData></resource></data></addData></project>"#,
        section(r#"globalVars name="GVL""#, &["limit: INT = 9"]),
        main.replace("<position", "<ignored").replace("Id=\"", "Id=\"1000000000")
    )
}

#[test]
fn codesys_networks_run_in_the_order_of_the_file() {
    let assignment = r#"<outputVariables><variable formalParameter="Q1">
        <connectionPointOut><expression>q</expression></connectionPointOut></variable></outputVariables></block>"#;
    let body = fbd(&[
        read(1, "on")
            + &read(2, "")
            + &block(3, "latch: RS", &[("SET", "1"), ("RESET1", "2")]).replace("</block>", assignment),
        read(4, "q") + &read(5, "GVL.limit") + &read(6, "2"),
        block(7, "SUB", &[("EN", "4"), ("In2", "5"), ("In3", "6")]) + &write(8, "n", "7.Out2"),
    ]);
    assert_eq!(trace(&codesys(&body), &[], ",on 1,1", "n,CLOCK()", 2), "0,0 7,5");
}

#[test]
fn a_cfc_runs_strictly_by_its_numbers() {
    let elements = [
        with(r#"executionOrderId="1""#, block(1, "NOT", &[("In1", "4")])),
        element("connector", 2, r#"name="""#, &wires("1.Out1")),
        with(r#"executionOrderId="0""#, write(3, "q", "2")) + &read(4, "on"),
    ];
    let body = format!("<ST/><addData><data><CFC>{}</CFC></data></addData>", elements.concat());
    assert_eq!(trace(&codesys(&body), &[], "", "q", 2), "0 1");
}

#[test]
fn each_thing_that_is_unsupported_is_named_and_top_avoids_it() {
    let body = fbd(&[
        block(1, "a: Text", &[]),
        block(2, "b: Steps", &[]),
        block(3, "c: MC_Power", &[]),
        element("actionBlock", 4, "", ""),
    ]);
    let pous = [
        pou("program", "Main", &[], &body),
        pou("functionBlock", "Text", &[], "<ST>p^ := 1;</ST>"),
        pou("functionBlock", "Steps", &[], "<SFC/>"),
        pou("functionBlock", "Unused", &[], "<SFC/>"),
        pou("functionBlock", "Fine", &[("outputVars", &["n: INT"])], &fbd(&[assign(1, "n", "4")])),
    ];
    let causes = [
        "in `Text`: fbdsim does not support pointers",
        "in `Steps`: the chart has no initial step",
        "in `Main`, network 3: the block `MC_Power`",
        "in `Main`, network 4: fbdsim does not support the element <actionBlock>",
    ];
    let project = project(&pous.concat(), "");
    let message = refusal(&project);
    assert!(causes.iter().all(|cause| message.contains(cause)) && !message.contains("Unused"), "{message}");
    assert_eq!(trace(&project, &["--top", "Fine"], "", "n", 1), "4");
}

#[test]
fn with_no_configuration_the_choices_are_listed() {
    let pous = ["One", "Two"].map(|name| pou("program", name, &[], "<FBD/>")).concat();
    assert!(refusal(&project(&pous, "")).contains("--top: One, Two"));
}
