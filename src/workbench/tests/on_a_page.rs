//! What is different in a web page: links, given files, and results that come back from a worker as text.

use std::io::{Cursor, Write};

use super::*;
use crate::formats::exercise::Exercise;
use crate::iec::BodyLanguage;
use crate::workbench::{Export, TestState};

fn from_link(fragment: &str) -> (Workbench, bool) {
    let host = MemoryHost::leaked_page();
    Workbench::from_link(Setup { host, data_folder: Some("/.data".into()), seed: Some(1) }, host, fragment)
}

fn fragment_of(link: &str) -> &str {
    &link[link.find('#').unwrap()..]
}

fn dropped(files: Vec<(&'static str, Vec<u8>)>) -> Workbench {
    let host = MemoryHost::leaked_page();
    let mut workbench = open(host, "motor_starter");
    *host.offered.lock().unwrap() = files;
    if let Some(file) = workbench.take_dropped() {
        workbench.apply(FileCommand::Open(file));
    }
    workbench
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_link_names_a_built_in_diagram_until_that_is_changed_and_then_carries_it() {
    let (mut workbench, _) = from_link("#open=motor_starter");
    assert_eq!(workbench.share(true).unwrap(), "https://example.org/sim/#open=motor_starter&panel");

    workbench.retype("diagram MotorStarter", "diagram Mine");
    let (friends, is_panel_only) = from_link(fragment_of(&workbench.share(true).unwrap()));
    assert_eq!((friends.name().as_str(), is_panel_only), ("Mine", true));
    assert_eq!(friends.document().main().text, workbench.document().main().text);
}

#[test]
fn a_link_that_is_wrong_says_why() {
    for (fragment, cause) in
        [("#open=minesweper", "no file or built-in"), ("#text=AAAA", "damaged"), ("#opn=x", "`opn`")]
    {
        let problem = from_link(fragment).0.problems()[0].to_string();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn of_several_files_or_a_zipped_folder_the_diagram_opens_and_cannot_go_into_a_link() {
    let (library, main) = ("block Seven { out n: INT = 7 }", "use \"a_lib\"\ndiagram Main { out total = Seven() }");
    let zip = zipped(&[("work/a_lib.fbd", library), ("work/main.fbd", main), ("__MACOSX/._main.fbd", "")]);
    for files in [vec![("work.zip", zip)], vec![("a_lib.fbd", library.into()), ("main.fbd", main.into())]] {
        let mut workbench = dropped(files);
        assert_eq!(workbench.total(), "7");
        assert!(workbench.share(false).is_none() && workbench.problems()[0].to_string().contains("a_lib.fbd"));
    }
    let texts = [
        ("a.st", "FUNCTION F : INT F := 8; END_FUNCTION"),
        ("sub/b.st", "PROGRAM P VAR total : INT; END_VAR total := F(); END_PROGRAM"),
    ];
    assert_eq!(dropped(vec![("texts.zip", zipped(&texts))]).total(), "8");

    let refused = dropped(vec![("notes.zip", zipped(&[("notes.doc", "")]))]);
    assert!(refused.problems()[0].to_string().contains("no diagram, project or Structured Text in notes.zip"));
}

#[test]
fn a_failed_claim_comes_back_from_a_worker_and_replays() {
    let (mut workbench, _) = from_link("#open=course/02_seal_in");
    workbench.retype("motor: BOOL = FALSE", "motor: BOOL = start or (prev motor and stop)");
    workbench.tests.run();
    workbench.settle();
    let failures: Vec<_> = workbench.tests.rows().iter().map(|row| row.state.is_failure()).collect();
    assert_eq!(failures, [false, false, true]);

    workbench.replay_test(2);
    workbench.settle();
    assert_eq!(workbench.session().shows("motor and not stop"), "TRUE");
    workbench.export(Export::Recording, Path::new("run.jsonl"), None, &Default::default());
    workbench.settle();
    assert_eq!(workbench.notice(), Some("Saved run.jsonl"));
}

#[test]
fn an_answer_that_is_half_wired_comes_back_with_its_exercise_running() {
    let host = MemoryHost::leaked_page();
    let mut workbench = open(host, "course/02_seal_in");
    workbench.retype("motor: BOOL = FALSE", "motor: BOOL = AND(start, ?)");
    workbench.flush();
    host.put("/saved.fbd", &workbench.document().main().text);
    drop(workbench);

    let mut recovered = open(host, "motor_starter");
    recovered.apply(FileCommand::Recover);
    for workbench in [recovered, open(host, "/saved.fbd")] {
        assert!(workbench.document().draft().is_only_incomplete());
        assert!(Exercise::of(&workbench.own_program()).unwrap().title.starts_with("2."));
    }
}

#[test]
fn every_exercise_starts_in_each_language_and_its_empty_answer_fails() {
    for source in crate::compile::library::exercises() {
        let (mut workbench, _) = from_link(&format!("#open={}", crate::compile::library::diagram_name(&source)));
        for language in [Some(BodyLanguage::Ladder), Some(BodyLanguage::Text), None] {
            let (before, exercise) = (workbench.own_program(), Exercise::of(&workbench.own_program()).unwrap());
            workbench.start_answer(&exercise, language);
            assert!(workbench.problems().is_empty(), "{}: {}", source.name, workbench.problems()[0]);
            assert!(!std::sync::Arc::ptr_eq(&before, &workbench.own_program()));
            assert_eq!(Exercise::of(&workbench.own_program()).unwrap().pins.len(), exercise.pins.len());
        }
        workbench.settle();
        workbench.tests.run();
        workbench.settle();
        let rows = workbench.tests.rows();
        assert!(
            matches!(rows[0].state, TestState::Ran(_)) && rows.iter().any(|it| it.state.is_failure()),
            "{}",
            source.name
        );
    }
}
