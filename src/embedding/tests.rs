use std::time::Duration;

use super::*;
use crate::source::Dialect;

const DIAGRAM: &str =
    "diagram D { command add: INT\n in name: STRING[8]\n out sum: INT = prev sum + SEL(add, 0, add.value) }";

#[test]
fn values_go_in_and_come_out() {
    let mut simulator = Simulator::from_source(DIAGRAM).unwrap();
    simulator.set("name", "pump").unwrap();
    simulator.send_value("add", 2).unwrap();
    simulator.send_value("add", 3).unwrap();
    (0..4).for_each(|_| simulator.scan());
    assert_eq!(simulator.read("sum").unwrap().as_f64(), Some(5.0));
    assert_eq!(simulator.read("name").unwrap().as_text().as_deref(), Some("pump"));
    assert!(simulator.read("1 / (sum - 5)").unwrap().is_bad());
}

#[test]
fn misuse_is_an_error_that_says_why() {
    let mut simulator = Simulator::from_source(DIAGRAM).unwrap();
    assert!(simulator.read("sum").unwrap_err().to_string().contains("first scan"));
    assert!(simulator.set("sum", 1).unwrap_err().to_string().contains("only be forced"));
    assert!(simulator.send("add").unwrap_err().to_string().contains("needs a value"));
    assert!(Simulator::from_source("diagram D { out x = y }").unwrap_err().to_string().contains("source:1"));
}

#[test]
fn integers_of_64_bits_are_exact() {
    let mut simulator = Simulator::from_source("diagram D { in a: LINT\n in b: ULINT\n out c: REAL = 1.0 }").unwrap();
    simulator.set("a", i64::MIN + 1).unwrap();
    simulator.set("b", u64::MAX - 1).unwrap();
    simulator.scan();
    let both = |path| simulator.read(path).map(|it| (it.as_i64(), it.as_u64())).unwrap();
    assert_eq!(["a", "b", "c"].map(both), [(Some(i64::MIN + 1), None), (None, Some(u64::MAX - 1)), (None, None)]);
}

#[test]
fn errors_and_warnings_are_data() {
    let error = Simulator::from_source("diagram D { in level: INT\n out x = levl }").unwrap_err();
    let found = error.diagnostics().iter().find(|it| it.is_error).unwrap();
    assert_eq!((found.code, found.hint.as_deref()), ("unknown-name", Some("did you mean `level`?")));
    assert_eq!(found.place, Some(Place { file: "source".into(), line: 2, bytes: 35..39 }));

    let simulator = Simulator::from_source("diagram D { in a: BOOL\n spare = NOT(a)\n out x = a }").unwrap();
    assert!(matches!(&simulator.warnings()[..], [it] if !it.is_error && it.message.contains("spare")));
    let error = simulator.signal("y").unwrap_err();
    assert_eq!((error.diagnostics()[0].code, &error.diagnostics()[0].place), ("unknown-name", &None));
}

#[test]
fn the_builder_chooses_top_period_and_seed() {
    let text = "diagram First { out drawn = SEED\n out now = CLOCK() }\n diagram Last { out x = 1 }";
    let mut simulator =
        Simulator::builder().top("First").period(Duration::from_millis(250)).seed(7).compile(text).unwrap();
    (0..3).for_each(|_| simulator.scan());
    assert_eq!(simulator.read("drawn").unwrap().as_u64(), Some(7));
    assert_eq!(simulator.read("now").unwrap().to_string(), "T#500ms");
    for period in [Duration::ZERO, Duration::from_nanos(1500), Duration::MAX] {
        assert!(
            Simulator::builder().period(period).compile(text).unwrap_err().to_string().contains("cannot be a period")
        );
    }
}

#[test]
fn the_builder_chooses_the_dialect() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("edge.xml");
    let project = r#"<project xmlns="http://www.plcopen.org/xml/tc6_0201"><types><pous><pou name="P" pouType="program">
        <interface><outputVars><variable name="q"><type><BOOL/></type></variable></outputVars>
        <localVars><variable name="edge"><type><derived name="F_TRIG"/></type></variable></localVars></interface>
        <body><FBD><block localId="1" typeName="F_TRIG" instanceName="edge"><position x="0" y="0"/>
        <inputVariables/><inOutVariables/><outputVariables><variable formalParameter="Q"/></outputVariables></block>
        <outVariable localId="2"><position x="200" y="0"/><connectionPointIn><connection refLocalId="1" formalParameter="Q"/>
        </connectionPointIn><expression>q</expression></outVariable></FBD></body></pou></pous></types></project>"#;
    std::fs::write(&file, project).unwrap();
    let first_scan = |dialect| {
        let mut simulator = Simulator::builder().dialect(dialect).open(&file).unwrap();
        simulator.scan();
        simulator.read("q").unwrap().as_bool().unwrap()
    };
    assert_eq!([Dialect::Openplc, Dialect::Codesys].map(first_scan), [true, false]);
}

#[test]
fn a_kept_signal_is_read_forced_and_released() {
    let mut simulator = Simulator::from_source("diagram D { in a: INT\n out b = a * 2\n out c = b + 1 }").unwrap();
    let [a, b, c] = ["a", "b", "c"].map(|path| simulator.signal(path).unwrap());
    let after_scan = |simulator: &mut Simulator| {
        simulator.scan();
        c.read(simulator).unwrap().as_i64().unwrap()
    };
    a.set(&mut simulator, 4).unwrap();
    assert_eq!(after_scan(&mut simulator), 9);
    b.force(&mut simulator, 100).unwrap();
    assert_eq!(after_scan(&mut simulator), 101);
    simulator.release("b").unwrap();
    assert_eq!(after_scan(&mut simulator), 9);
    assert!(simulator.signal("b + c").unwrap().force(&mut simulator, 1).is_err());

    let mut other = Simulator::from_source("diagram E { out c: INT = a - 1\n in z: INT\n in a: INT }").unwrap();
    a.set(&mut other, 4).unwrap();
    assert_eq!(after_scan(&mut other), 3);
    assert!(b.read(&other).is_err());
}
