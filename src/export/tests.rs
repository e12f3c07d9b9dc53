//! An export, read back by the rules of its target, does what its source does.

use std::sync::Arc;

use fastrand::Rng;

use super::{Exported, Format, Settings, export};
use crate::compile::{Options, Program, compile};
use crate::model::Role;
use crate::simulator::Session;
use crate::simulator::tests::{program, random, session_of};
use crate::source::{Dialect, Language, Source};

const FORMS: [(Format, Dialect); 4] = [
    (Format::Text, Dialect::Openplc),
    (Format::Xml, Dialect::Openplc),
    (Format::Text, Dialect::Codesys),
    (Format::Xml, Dialect::Codesys),
];

#[track_caller]
fn exported(source: &Program, (format, target): (Format, Dialect)) -> Exported {
    export(source, Settings { format, target, seed: 3 }).unwrap_or_else(|report| panic!("{report}"))
}

/// The runs of a program and of its export.
#[track_caller]
fn side_by_side(source: &Arc<Program>, form: (Format, Dialect)) -> [Session; 2] {
    let text = exported(source, form).text;
    let language = if form.0 == Format::Xml { Language::Plcopen } else { Language::St };
    let file = Source { language, dialect: Some(form.1), ..Source::new("export", &text) };
    let copy = compile(file, &|_, _| Ok(None), &Options::default()).unwrap_or_else(|report| panic!("{report}"));
    [session_of(source.clone()), session_of(Arc::new(copy))]
}

/// Sets the inputs at random, and gives how often an output changed.
#[track_caller]
fn play(source: &Arc<Program>, form: (Format, Dialect), seed: u64, skipped: &str) -> usize {
    let (mut runs, mut rng) = (side_by_side(source, form), Rng::with_seed(seed));
    let plain = |role| source.top.pins(role).filter_map(|pin| Some((pin.name.as_str(), pin.ty()?.clone())));
    let inputs = plain(Role::Input).filter(|(name, _)| name.starts_with("in_") || name.starts_with("many_"));
    let inputs: Vec<_> = inputs.collect();
    let (mut before, mut changes) = (Vec::new(), 0);
    for scan in 0..60 {
        for _ in 0..rng.u8(..6) {
            let (name, ty) = rng.choice(&inputs).unwrap();
            let index = if ty.element().is_some() { format!("[{}]", rng.u8(..5)) } else { String::new() };
            let value = match ty.innermost().to_string().as_str() {
                "BOOL" => ["FALSE", "TRUE"][rng.usize(..2)].to_owned(),
                "TIME" => format!("T#{}ms", rng.u8(..50)),
                "REAL" | "LREAL" => format!("{:.2}", f64::from(rng.i16(-8..40)) / 4.0),
                "INT" | "DINT" => rng.choice([-1, 0, 1, 2, 3, 4, 30_000, -32_768]).unwrap().to_string(),
                _ => rng.choice([0, 1, 2, 3, 200, 255]).unwrap().to_string(),
            };
            runs.iter_mut().for_each(|run| run.queue(&format!("set {name}{index} = {value}")));
        }
        runs.iter_mut().for_each(Session::scan);
        let [own, copy] = runs.each_ref().map(|run| {
            let outputs = plain(Role::Output).filter(|(name, _)| *name != skipped);
            outputs.map(|(name, _)| format!("{name} = {}", run.shows(name))).collect::<Vec<_>>()
        });
        own.iter().zip(&copy).for_each(|(own, copy)| assert_eq!(copy, own, "seed {seed}, {form:?}, scan {scan}"));
        changes += usize::from(own != std::mem::replace(&mut before, own.clone()));
    }
    changes
}

#[test]
fn a_random_diagram_gives_the_same_trace() {
    for seed in 0..24 {
        let source = program(&random::diagram(seed));
        // It counts commands in a slow box, for which an export has no queue.
        assert!(play(&source, FORMS[seed as usize % 4], seed, "count") > 1, "nothing happened in diagram {seed}");
    }
}

#[test]
fn a_sensor_s_quality_travels_beside_it() {
    let source = program(
        "diagram Guard {
            in level: REAL
            out trip = IS_BAD(level * 2.0) or level > 9.0
        }",
    );
    for form in FORMS {
        let [_, mut copy] = side_by_side(&source, form);
        copy.run_to(1);
        assert_eq!(copy.shows("trip"), "FALSE");
        copy.act_in(2, "set level_bad = TRUE");
        assert_eq!(copy.shows("trip"), "TRUE");
    }
}

#[test]
fn a_comment_cannot_end_itself() {
    let source = program(
        "diagram Remarks {
            in in_a: BOOL
            /// *) lamp := TRUE; (* ]]> </xhtml> { pragma } (* nested
            out lamp = in_a and not prev lamp
        }",
    );
    for form in FORMS {
        assert!(exported(&source, form).text.contains("nested"));
        assert!(play(&source, form, 1, "") > 1);
    }
}

#[test]
fn names_that_the_target_cannot_take_are_changed_and_listed() {
    let source = program("diagram Names {\n    in step: BOOL\n    out `Tür` = not step\n}");
    let Exported { text, warnings } = exported(&source, FORMS[0]);
    assert!(text.contains("`step` is step_1") && text.contains("Tur := NOT step_1;"), "{text}");
    assert!(warnings.to_string().contains("`Tür` is Tur"), "{warnings}");
}

#[test]
fn a_macro_is_written_once_for_all_its_instances() {
    let source = program(
        "block Lamp {
            in on: BOOL
            delay = TON(on, T#70ms)
            out lit = delay.Q
        }
        diagram Row {
            in in_on: BOOL
            lamps[n < 50] = Lamp(in_on)
            out last = lamps[49]
        }",
    );
    for form in FORMS {
        assert_eq!(exported(&source, form).text.matches("T#70ms").count(), 1, "{form:?}");
    }
}
