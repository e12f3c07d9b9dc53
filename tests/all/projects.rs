//! Projects as their editors save them, and the files of tools that cannot be read.

use serde_json::{Value, json};

use crate::support::Folder;

fn node(id: &str, kind: &str, [x, y]: [i32; 2], variant: Value, name: &str) -> Value {
    json!({"id": id, "type": kind, "position": {"x": x, "y": y}, "data": {"variant": variant, "variable": {"name": name}}})
}

/// From such as `"a>b b.Q>c"`.
fn edges(list: &str) -> Vec<Value> {
    let end = |end: &str| {
        end.split_once('.').map_or((end.to_owned(), None), |(node, pin)| (node.to_owned(), Some(pin.to_owned())))
    };
    let edge = |edge: &str| {
        let ((source, output), (target, input)) = edge.split_once('>').map(|(from, to)| (end(from), end(to))).unwrap();
        json!({"source": source, "sourceHandle": output, "target": target, "targetHandle": input})
    };
    list.split(' ').map(edge).collect()
}

fn block(id: &str, callee: &str, instance: &str, inputs: &[&str], outputs: &[&str]) -> Value {
    let variant = json!({"name": callee, "type": if instance.is_empty() { "function" } else { "function-block" }});
    let (mut block, handles) = (node(id, "block", [300, 10], variant, instance), |pins: &[&str]| {
        pins.iter().map(|it| json!({"id": it})).collect()
    });
    (block["data"]["inputHandles"], block["data"]["outputHandles"]) = (handles(inputs), handles(outputs));
    block
}

fn openplc_4() -> Folder {
    let base = |name: &str| json!({"definition": "base-type", "value": name});
    let settings = json!({"meta": {"name": "belt line"}, "data": {
        "dataTypes": [
            {"name": "Mode", "derivation": "enumerated", "values": [{"description": "Hand"}, {"description": "Auto"}], "initialValue": "Auto"},
            {"name": "Row", "derivation": "array", "baseType": base("int"), "dimensions": [{"dimension": "1..2"}], "initialValue": "[4, 5]"},
            {"name": "Part", "derivation": "structure", "variable": [{"name": "size", "type": base("int"), "initialValue": {"simpleValue": {"value": "7"}}}]},
        ],
        "pous": [],
        "configuration": {"resource": {
            "tasks": [{"name": "task0", "triggering": "Cyclic", "interval": "T#50ms", "priority": 1}],
            "instances": [{"name": "instance0", "task": "task0", "program": "main"}],
            "globalVariables": [{"name": "start", "type": base("BOOL"), "location": "%IX0.0", "initialValue": null}],
        }},
    }});
    let mut preset = node("preset", "variable", [250, 70], json!("input"), "T#100ms");
    preset["data"]["block"] = json!({"id": "timer", "handleId": "PT"});
    let rail = node("rail", "powerRail", [0, 30], json!("left"), "");
    let rungs = json!({"rungs": [
        {"comment": "Seal-in", "edges": edges("rail>open open>start open>held start>close held>close close>motor"), "nodes": [
            rail, node("open", "parallel", [20, 30], json!(null), ""), node("close", "parallel", [120, 30], json!(null), ""),
            node("start", "contact", [60, 30], json!("default"), "start"), node("held", "contact", [60, 90], json!("default"), "motor"),
            node("motor", "coil", [200, 30], json!("default"), "motor"),
        ]},
        {"comment": "", "edges": edges("rail>motor motor>timer.IN timer.Q>sum.go sum.done>lamp"), "nodes": [
            rail, node("motor", "contact", [60, 30], json!("default"), "motor"), block("timer", "TON", "delay", &["IN", "PT"], &["Q", "ET"]),
            preset, block("sum", "Check", "check", &["go"], &["done"]), node("lamp", "coil", [500, 30], json!("negated"), "lamp"),
        ]},
    ]});
    let main = "(* The belt *)\n\nPROGRAM main\nVAR_EXTERNAL start : bool; END_VAR\n\
                VAR motor : bool AT %QX0.0 := 0; (* The drive *)\nlamp : bool; delay : TON; check : Check; END_VAR";
    let boxes = json!({"rung": {"edges": edges("go>and.IN1 total>and.IN2 and.OUT>out far>done"), "nodes": [
        node("go", "input-variable", [0, 0], json!(null), "go"), node("total", "input-variable", [0, 40], json!(null), "Total(1) = 13"),
        block("and", "AND", "", &["IN1", "IN2"], &["OUT"]), node("out", "connector", [400, 0], json!(null), "w"),
        node("far", "continuation", [0, 90], json!(null), "w"), node("done", "output-variable", [90, 90], json!(null), "done"),
    ]}});
    let check = format!(
        "FUNCTION_BLOCK Check\nVAR_INPUT go : bool; END_VAR\nVAR_OUTPUT done : bool; END_VAR\n\n{boxes:#}\nEND_FUNCTION_BLOCK"
    );
    let total = "FUNCTION Total : int\nVAR_INPUT n : int; END_VAR\nVAR m : Mode; r : Row; p : Part; END_VAR\n\
                 IF m = Auto THEN Total := n + r[2] + p.size; END_IF;\nEND_FUNCTION";
    Folder::with(&[
        ("belt/project.json", &settings.to_string()),
        ("belt/plc.xml", "<project>an old export</project>"),
        ("belt/pous/programs/main.ld", &format!("{main}\n\n{rungs:#}\nEND_PROGRAM")),
        ("belt/pous/function-blocks/Check.fbd", &check),
        (
            "belt/pous/function-blocks/Driver.cpp",
            "FUNCTION_BLOCK Driver\nVAR x : bool; END_VAR\nvoid setup() { }\nEND_FUNCTION_BLOCK",
        ),
        ("belt/pous/functions/Total.st", total),
        ("in.csv", "scan,start\n1,1\n2,0\n"),
    ])
}

#[test]
fn an_openplc_4_folder_runs_as_it_is_by_any_of_its_names() {
    let folder = openplc_4();
    folder.run_line("import belt -o belt.fbd").ok();
    assert!(
        folder.read("belt.fbd").contains("// Seal-in\n        RUNG <[start] | [motor]> (motor);"),
        "{}",
        folder.read("belt.fbd")
    );
    for name in ["belt", "belt/project.json", "belt/pous/programs/main.ld", "belt.fbd"] {
        let rows = folder.run_line(&format!("run {name} --inputs in.csv --watch motor,lamp --scans 4")).ok();
        assert_eq!(rows.lines().skip(1).collect::<Vec<_>>(), ["0,0,1", "1,1,1", "2,1,1", "3,1,0"], "{name}");
    }
    folder.run_line("check belt --top Driver").fails_with("does not support a body in C++");
}

#[test]
fn a_mistake_in_an_openplc_4_folder_is_shown_in_its_file() {
    for (file, old, new, message) in [
        ("pous/programs/main.ld", r#""name": "lamp""#, r#""name": "lmap""#, "rung 2: `lmap` is not declared"),
        ("pous/programs/main.ld", r#""edges""#, "edges", "this is not JSON as OpenPLC Editor 4 writes it"),
        ("project.json", "T#50ms", "soon", "the task interval \"soon\" is not a time"),
    ] {
        let (folder, path) = (openplc_4(), format!("belt/{file}"));
        std::fs::write(folder.path(&path), folder.read(&path).replace(old, new)).unwrap();
        let ran = folder.run_line("check belt");
        ran.fails_with(message);
        assert!(file == "project.json" || ran.err.contains(&path), "{ran:?}");
    }
}

fn object(tag: &str, name: &str, declaration: &str, rest: &str) -> String {
    format!(
        "\u{feff}<TcPlcObject><{tag} Name=\"{name}\"><Declaration><![CDATA[{declaration}]]></Declaration>{rest}</{tag}></TcPlcObject>"
    )
}

fn text(statements: &str) -> String {
    format!("<Implementation><ST><![CDATA[{statements}]]></ST></Implementation>")
}

fn twincat(statements: &str) -> Folder {
    let members = format!(
        "<Action Name=\"Count\">{}</Action><Method Name=\"Spare\">{}</Method>",
        text("IO.n := IO.n + 1;"),
        text("")
    );
    let task = "<TcPlcObject><Task Name=\"T\"><CycleTime>20000</CycleTime><PouCall><Name>MAIN</Name></PouCall></Task></TcPlcObject>";
    let listed = ["POUs\\MAIN.TcPOU", "POUs\\Drawn.TcPOU", "IO.TcGVL", "Phase.TcDUT", "Task.TcTTO"]
        .map(|it| format!("<Compile Include=\"{it}\"/>"));
    let main = object("POU", "MAIN", "PROGRAM MAIN\r\nVAR t : TON; END_VAR\r\n", &(text(statements) + &members));
    Folder::with(&[
        ("lift/PLC/PLC.plcproj", &format!("<Project>{}</Project>", listed.concat())),
        ("lift/PLC/POUs/MAIN.TcPOU", &main),
        ("lift/PLC/POUs/Old.TcPOU", &main),
        (
            "lift/PLC/POUs/Drawn.TcPOU",
            &object("POU", "Drawn", "FUNCTION_BLOCK Drawn", "<Implementation><NWL/></Implementation>"),
        ),
        (
            "lift/PLC/IO.TcGVL",
            &object("GVL", "IO", "{attribute 'qualified_only'}\nVAR_GLOBAL n : INT; phase AT %Q* : Phase; END_VAR", ""),
        ),
        ("lift/PLC/Phase.TcDUT", &object("DUT", "Phase", "TYPE Phase : (Rest := 0, Up := 5); END_TYPE", "")),
        ("lift/PLC/Task.TcTTO", task),
        (
            "Alone.TcPOU",
            &object("POU", "Alone", "FUNCTION_BLOCK Alone VAR_OUTPUT n : INT; END_VAR", &text("n := n + 2;")),
        ),
    ])
}

#[test]
fn a_twincat_project_runs_as_a_folder_or_a_file() {
    let folder = twincat("Count();\r\nt(IN := TRUE, PT := T#40MS);\r\nIF t.Q THEN IO.phase := Phase.Up; END_IF");
    folder.run_line("import lift -o lift.fbd").ok();
    for name in ["lift", "lift/PLC/PLC.plcproj", "lift.fbd"] {
        let rows = folder.run_line(&format!("run {name} --watch n,phase --scans 3")).ok();
        assert_eq!(rows.lines().skip(1).collect::<Vec<_>>(), ["0,1,Rest", "1,2,Rest", "2,3,Up"], "{name}");
    }
    assert!(folder.run_line("run Alone.TcPOU --scans 2").ok().ends_with("1,4\n"));
    folder.run_line("check lift --top Drawn").fails_with("TwinCAT's own form of FBD");
    twincat("Spare();").run_line("check lift").fails_with("does not support methods");
    twincat(";\nIO.m := 1;").run_line("check lift").fails_with("MAIN.TcPOU:4:1");
}

#[test]
fn a_file_of_another_tool_is_named_with_what_to_do() {
    for (file, text, what, advice) in [
        ("a.project", "PK\u{3}\u{4}", "a CODESYS project", "Export PLCopenXML"),
        ("a.L5X", "<RSLogix5000Content/>", "a Rockwell Studio 5000 project", "Structured Text"),
        ("a.xml", "<RSLogix5000Content/>", "a Rockwell Studio 5000 project", "Structured Text"),
        ("b.xml", "<Project xmlns=\"www.iec.ch/public/TC65SC65BWG7TF10\"/>", "IEC 61131-10", "PLCopen XML 2.01"),
        ("c.xml", "<Document><Engineering version=\"V17\"/></Document>", "TIA Portal", "Generate source"),
        ("a.ap15_1", "", "TIA Portal", "Generate source"),
        ("a.lsc", "", "LOGO!", "fbdsim --new"),
    ] {
        let ran = Folder::with(&[(file, text)]).run(&["check", file]);
        ran.fails_with(what);
        assert!(ran.err.contains(advice) && !ran.err.contains("UTF-8"), "{ran:?}");
    }
}
