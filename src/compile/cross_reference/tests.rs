use std::sync::Arc;

use super::{CrossReference, Direction, Location};
use crate::compile::{Options, Program, compile};
use crate::model::OpenBoxes;
use crate::simulator::tests::program;
use crate::source::{Language, Source};

const PUMP: &str = r#"
block Starter {
    command start
    in  stop: BOOL
    out on = RS(S: start, R1: stop)

    test "stop wins" { set stop = TRUE  send start  expect not on }
}

diagram Pump {
    command start
    in  stop: BOOL at %IX0.1
    in  level: REAL
    in  keys: BOOL[3]
    out running = starter.on
    out idle = not running and level < 1.0
    out was_running = prev running
    out valve = PID(SP: 50.0, PV: level)
    out lit[n < 3] = AND(keys[n], running)
    out slow_count = presses.CV

    starter = Starter(start, stop, EN: level < 99.0)
    presses = CTU(CU: start, PV: INT#3) every T#50ms

    panel {
        button("Start", start)
        pages { page("Motor") { lamp("On", running) } }
        trend(T#10s, 0, 100) { pen("Level", level) }
    }

    test "starts" { send start  expect running  expect running or keys[2] }
}"#;

fn told(program: &Arc<Program>, signal: &str) -> Vec<String> {
    let references = CrossReference::new(program).of(&program.target(signal).unwrap(), OpenBoxes::default());
    let line = |it: super::Reference| {
        let (sign, count) = (if it.direction == Direction::Write { "W" } else { "R" }, it.count);
        format!("{sign} {}: {}{}", it.title, it.detail, if count > 1 { format!(" x{count}") } else { String::new() })
    };
    references.into_iter().map(line).collect()
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

#[test]
fn a_signal_is_followed_through_second_names_to_its_box_and_to_all_that_read_it() {
    let lines = [
        "R idle: in an expression",
        "R lamp \"On\": on the page Motor",
        "R lit[0].IN2: AND x3",
        "R running: a second name",
        "R test \"starts\": expect running x2",
        "R test \"stop wins\": expect not on",
        "R was_running: from the scan before",
        "W starter: RS",
    ];
    assert_eq!(sorted(told(&program(PUMP), "starter.on")), lines);
    let others: Vec<_> = lines.into_iter().filter(|line| !line.contains("second name")).collect();
    assert_eq!(sorted(told(&program(PUMP), "running")), others);
}

#[test]
fn a_command_is_followed_into_the_user_s_macros_and_through_the_queue_of_a_slow_box() {
    let lines = [
        "R presses.CU: CTU",
        "R starter.on.S: RS",
        "R starter.start: Starter",
        "W button \"Start\": on the panel",
        "W start: a command",
        "W test \"starts\": send start",
        "W test \"stop wins\": send start",
    ];
    for pin in ["start", "presses.CU", "starter.on.S"] {
        assert_eq!(sorted(told(&program(PUMP), pin)), lines, "{pin}");
    }
    assert_eq!(told(&program(PUMP), "starter.stop")[0], "W stop: an input at %IX0.1");
}

#[test]
fn a_library_block_is_one_box_unless_the_signal_lies_inside() {
    let pump = program(PUMP);
    let lines = [
        "R idle: in an expression",
        "R pen \"Level\": on the panel",
        "R starter.EN: Starter, in an expression",
        "R valve.PV: PID",
        "W level: an input",
    ];
    assert_eq!(sorted(told(&pump, "level")), lines);
    assert_eq!(told(&pump, "valve"), ["W valve: PID"]);
    assert_eq!(told(&pump, "valve.SP"), ["W valve.SP: a constant"]);
    assert_eq!(told(&pump, "valve.tracks"), ["W valve.tracks: OR", "R valve.updated.G: SEL"]);
}

#[test]
fn one_element_of_an_array_has_only_its_own_readers_and_each_says_where_it_is_drawn() {
    let pump = program(PUMP);
    assert_eq!(told(&pump, "keys[1]"), ["W keys[1]: an input", "R lit[1].IN1: AND"]);
    let references = CrossReference::new(&pump).of(&pump.target("start").unwrap(), OpenBoxes::default());
    let place = |title: &str| match &references.iter().find(|it| it.title == title).unwrap().location {
        Location::Sheet { instance, member } => format!("{member} in `{instance}`"),
        other => format!("{other:?}"),
    };
    assert_eq!(
        ["starter.start", "starter.on.S", "button \"Start\""].map(place),
        ["starter in ``", "on in `starter`", "Widget([0])"]
    );
}

/// Each rung is a contact, and then a coil with these attributes.
fn ladder(name: &str, variables: &str, rungs: &[(&str, &str, &str)]) -> String {
    let element = |tag: &str, id: usize, from: usize, attributes: &str, variable: &str| {
        format!(
            r#"<{tag} localId="{id}" {attributes}><position x="0" y="{id}0"/><connectionPointIn>
            <connection refLocalId="{from}"/></connectionPointIn><variable>{variable}</variable></{tag}>"#
        )
    };
    let rungs = (1..).zip(rungs).map(|(n, (contact, coil, attributes))| {
        element("contact", 2 * n, 1, "", contact) + &element("coil", 2 * n + 1, 2 * n, attributes, coil)
    });
    format!(
        r#"<pou name="{name}" pouType="program"><interface>{variables}</interface><body><LD>
        <leftPowerRail localId="1"><position x="0" y="0"/></leftPowerRail>{}</LD></body></pou>"#,
        rungs.collect::<String>()
    )
}

fn section(tag: &str, names: &[&str]) -> String {
    let variables = names.iter().map(|name| format!(r#"<variable name="{name}"><type><BOOL/></type></variable>"#));
    format!("<{tag}>{}</{tag}>", variables.collect::<String>())
}

#[test]
fn a_project_s_variable_has_every_coil_and_contact_in_every_program() {
    let motor = section("externalVars", &["Motor"]);
    let rungs =
        [("Start", "Motor", r#"storage="set""#), ("Motor", "Echo", ""), ("Stop", "Motor", r#"storage="reset""#)];
    let control = ladder("Control", &(section("localVars", &["Start", "Stop", "Echo"]) + &motor), &rungs);
    let lamps = ladder("Lamps", &(section("localVars", &["Green"]) + &motor), &[("Motor", "Green", "")]);
    let text = format!(
        r#"<project xmlns="http://www.plcopen.org/xml/tc6_0201"><types><pous>{control}{lamps}</pous></types>
        <instances><configurations><configuration name="c"><resource name="r"><task name="t" priority="0" interval="T#10ms">
        <pouInstance name="first" typeName="Control"/><pouInstance name="second" typeName="Lamps"/></task>{}
        </resource></configuration></configurations></instances></project>"#,
        section("globalVars", &["Motor"])
    );
    let source = Source { language: Language::Plcopen, ..Source::new("plant.xml", &text) };
    let project = Arc::new(compile(source, &|_, _| Ok(None), &Options::default()).unwrap_or_else(|it| panic!("{it}")));
    let lines = [
        "R lamp \"Motor\": on the panel",
        "R rung 1: the contact `Motor`: in second (Lamps)",
        "R rung 2: the contact `Motor`: in first (Control)",
        "W rung 1: the coil `Motor`: in first (Control)",
        "W rung 3: the coil `Motor`: in first (Control)",
    ];
    assert_eq!(sorted(told(&project, "Motor")), lines);
    assert_eq!(
        told(&project, "Green"),
        ["W rung 1: the coil `Green`: in second (Lamps)", "R lamp \"Green\": on the panel"]
    );
}
