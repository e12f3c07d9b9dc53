use super::*;
use crate::source::SignalPath;
use crate::workbench::{Export, Question};

const RECORDING: &str = "/work/run.jsonl";

/// Saves a run that counts 1, is edited to count in tens, and ends at 11. Gives the notice.
fn record_with_an_edit(host: &'static MemoryHost) -> String {
    let mut workbench = open(host, FILE);
    workbench.count_up(1);
    workbench.retype("0, 1)", "0, 10)");
    workbench.count_up(1);
    workbench.export(Export::Recording, Path::new(RECORDING), None, &SignalPath::TOP);
    workbench.settle();
    workbench.notice().unwrap().to_owned()
}

#[test]
fn the_notice_says_when_a_recording_holds_the_sources() {
    let host = host();
    let mut unedited = open(host, FILE);
    unedited.export(Export::Recording, Path::new(RECORDING), None, &SignalPath::TOP);
    unedited.settle();
    assert_eq!(unedited.notice(), Some("Saved /work/run.jsonl"));
    assert!(!host.text(RECORDING).contains("prev total"));

    let notice = record_with_an_edit(host);
    assert_eq!(notice, "Saved /work/run.jsonl, with the diagram's sources in it, since the run has edits");
    assert!(host.text(RECORDING).contains("prev total"));
}

#[test]
fn a_recording_of_other_sources_replays_on_the_diagram_that_the_user_chooses() {
    for (answer, total) in [("Replay it as recorded", "11"), ("Try its actions on my diagram", "200")] {
        let host = host();
        record_with_an_edit(host);
        host.put(FILE, &COUNTER.replace("0, 1)", "0, 100)"));
        let mut workbench = open(host, FILE);
        workbench.replay_to_the_end(RECORDING);
        let question = Question::WhichSources { recording: RECORDING.into(), diagram: FILE.into() };
        assert_eq!((workbench.question(), workbench.session().is_replay()), (Some(question), false));

        workbench.answer(answer);
        assert_eq!((workbench.total(), workbench.runner.is_running()), (total.into(), false));
        workbench.restart();
        workbench.count_up(1);
        assert_eq!(workbench.total(), "111", "a restart runs the open diagram from its stored 11");
    }
}

#[test]
fn a_recording_of_the_same_sources_raises_no_question() {
    let host = host();
    record_with_an_edit(host);
    let mut workbench = open(host, FILE);
    workbench.dismiss_question();
    workbench.replay_to_the_end(RECORDING);
    assert_eq!((workbench.question(), workbench.total()), (None, "11".into()));
}

#[test]
fn a_faulty_stimulus_is_reported_with_its_line_and_the_run_goes_on() {
    let host = host();
    host.put("/work/in.csv", "scan,add\n1,maybe\n");
    let mut workbench = open(host, FILE);
    workbench.replay_to_the_end("/work/in.csv");
    assert!(workbench.problem_text().contains("/work/in.csv:2: in the column `add`") && workbench.runner.is_running());
}
