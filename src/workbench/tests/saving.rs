use super::*;
use crate::workbench::{Question, Update};

fn changed(host: &'static MemoryHost) -> Workbench {
    let mut workbench = open(host, FILE);
    workbench.retype("INT", "DINT");
    workbench
}

#[test]
fn quitting_waits_until_the_changes_are_saved_or_given_up() {
    for (answer, is_saved) in [("Save the changes", true), ("Discard them", false)] {
        let host = host();
        let mut workbench = changed(host);
        assert!(!workbench.may_close());
        assert_eq!(workbench.question(), Some(Question::SaveFirst(FILE.into())));
        workbench.answer(answer);
        assert!(workbench.take_updates().contains(&Update::Quit) && workbench.may_close());
        assert_eq!(host.text(FILE).contains("DINT"), is_saved);
        drop(workbench);
        assert_eq!(open(host, FILE).question(), None, "no copy is left to recover");
    }
}

#[test]
fn a_dismissed_question_drops_the_command_that_it_held_up() {
    let mut workbench = changed(host());
    workbench.apply(FileCommand::New);
    workbench.dismiss_question();
    workbench.apply(FileCommand::Save);
    assert_eq!((workbench.question(), &*workbench.document().main().name), (None, FILE));
}

#[test]
fn changes_that_were_given_up_for_a_file_that_will_not_open_count_again() {
    let mut workbench = changed(host());
    workbench.apply(FileCommand::Open("/work/missing.fbd".into()));
    workbench.answer("Discard them");
    assert!(workbench.problem_text().contains("cannot read") && !workbench.may_close());
}

#[test]
fn a_new_diagram_asks_for_a_name_and_before_it_replaces_a_file() {
    let host = host();
    let mut workbench = open(host, FILE);
    workbench.apply(FileCommand::New);
    workbench.apply(FileCommand::Save);
    assert_eq!(
        workbench.question(),
        Some(Question::FileName { suggested: "/untitled.fbd".into(), copies: Vec::new() })
    );
    workbench.apply(FileCommand::SaveAs(FILE.into()));
    assert_eq!(host.text(FILE), COUNTER);
    workbench.answer("Replace it");
    assert!(host.text(FILE).contains("diagram Counter {\n    period"));
}

#[test]
fn a_change_on_both_sides_is_a_choice() {
    for (answer, kept) in [("Keep mine", "DINT"), ("Take the disk's", "LINT")] {
        let host = host();
        let mut workbench = changed(host);
        host.put(FILE, &COUNTER.replace("INT", "LINT"));
        workbench.settle();
        workbench.answer(answer);
        workbench.apply(FileCommand::Save);
        assert_eq!(host.text(FILE), COUNTER.replace("INT", kept));
    }
}

#[test]
fn unsaved_work_is_offered_only_once_its_window_has_gone() {
    let host = host();
    let first = changed(host);
    assert_eq!(open(host, "traffic_light").question(), None);
    drop(first);
    let mut next = open(host, "traffic_light");
    next.answer("Recover them");
    assert!(next.document().has_changes() && next.document().main().text.contains("DINT"));
}
