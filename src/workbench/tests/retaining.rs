use super::*;
use crate::host::Host;
use crate::source::SignalPath;
use crate::workbench::{Export, Question};

#[test]
fn values_last_from_one_opening_to_the_next() {
    let host = host();
    let mut workbench = open(host, FILE);
    workbench.count_up(2);
    workbench.apply(FileCommand::Open(FILE.into()));
    assert_eq!(workbench.total(), "2");
    workbench.count_up(1);
    drop(workbench);
    assert_eq!(open(host, FILE).total(), "3");
}

#[test]
fn a_restart_after_a_replay_goes_back_to_the_stored_values_and_keeps_retaining() {
    for inputs in ["/work/once.csv", "/work/once.jsonl"] {
        let host = host();
        host.put("/work/once.csv", "scan,add\n1,1\n");
        let mut workbench = open(host, FILE);
        workbench.count_up(1);
        workbench.export(Export::Recording, Path::new("/work/once.jsonl"), None, &SignalPath::TOP);
        workbench.count_up(4);

        workbench.replay_to_the_end(inputs);
        workbench.flush();
        assert_eq!((workbench.total(), open(host, FILE).total()), ("1".into(), "5".into()), "{inputs}");

        workbench.restart();
        assert_eq!(workbench.total(), "5", "{inputs}");
        workbench.count_up(1);
        drop(workbench);
        assert_eq!(open(host, FILE).total(), "6", "{inputs}");
    }
}

const RENAMED: &str = "/work/tally.fbd";

/// The counter has reached 3, and then its file has been renamed.
fn renamed() -> &'static MemoryHost {
    let host = host();
    open(host, FILE).count_up(3);
    host.rename(Path::new(FILE), Path::new(RENAMED)).unwrap();
    host
}

#[test]
fn the_values_of_a_renamed_file_can_be_taken_over() {
    let host = renamed();
    let mut workbench = open(host, RENAMED);
    assert_eq!(workbench.question(), Some(Question::TakeOrphan(format!("Counter in {FILE}"))));
    workbench.answer("Use those values");
    assert_eq!((workbench.total(), workbench.question()), ("3".into(), None));
    let next = open(host, RENAMED);
    assert_eq!((next.total(), next.question()), ("3".into(), None));
}

#[test]
fn the_values_of_a_renamed_file_can_be_declined() {
    let host = renamed();
    let mut workbench = open(host, RENAMED);
    workbench.answer("Start afresh");
    assert_eq!((workbench.total(), workbench.question()), ("0".into(), None));
    workbench.count_up(1);
    drop(workbench);
    let next = open(host, RENAMED);
    assert_eq!((next.total(), next.question()), ("1".into(), None));
}

#[test]
fn an_offer_that_was_never_answered_comes_again() {
    let host = renamed();
    open(host, RENAMED).count_up(1);
    assert!(matches!(open(host, RENAMED).question(), Some(Question::TakeOrphan(_))));
}
