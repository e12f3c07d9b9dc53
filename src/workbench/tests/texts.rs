//! Structured Text in the window, as one file and as a folder.

use super::*;
use crate::host::Host;
use crate::source::{SignalPath, Source};
use crate::workbench::Export;

const MAIN: &str = "PROGRAM Main VAR total: INT; END_VAR total := total + Step(); END_PROGRAM\n";
const STEP: &str = "FUNCTION Step: INT Step := 1; END_FUNCTION\n";
const STEP_FILE: &str = "/plant/parts/step.st";

fn plant() -> &'static MemoryHost {
    let host = host();
    host.put("/plant/main.st", MAIN);
    host.put(STEP_FILE, STEP);
    host
}

impl Workbench {
    /// By how much the total grows in one scan.
    fn step_size(&mut self) -> i32 {
        let before: i32 = self.total().parse().unwrap();
        self.runner.step();
        self.total().parse::<i32>().unwrap() - before
    }

    fn source_called(&self, name: &str) -> Source {
        self.document.draft().sources().iter().find(|(_, source)| source.name == name).unwrap().1.clone()
    }
}

#[test]
fn a_folder_is_reloaded_when_a_file_changes_goes_or_appears() {
    let host = plant();
    let mut workbench = open(host, "/plant");
    host.put(STEP_FILE, &STEP.replace('1', "2"));
    workbench.settle();
    assert_eq!(workbench.step_size(), 2);

    host.remove(Path::new(STEP_FILE)).unwrap();
    workbench.settle();
    assert!(workbench.problem_text().contains("/plant/main.st:1"), "{}", workbench.problem_text());

    host.put("/plant/new/step.st", &STEP.replace('1', "3"));
    workbench.settle();
    assert_eq!((workbench.step_size(), workbench.problem_text()), (3, String::new()));
    assert!(!workbench.document.has_changes() && !workbench.document.can_undo());
}

#[test]
fn a_recording_with_an_edit_replays_without_its_folder() {
    let user = "use \"plant\"\ndiagram Line { out total = Main() }";
    for file in ["/plant", "/line.fbd"] {
        let host = plant();
        host.put("/line.fbd", user);
        let mut workbench = open(host, file);
        host.put(STEP_FILE, &STEP.replace('1', "10"));
        workbench.settle();
        workbench.runner.step();
        workbench.export(Export::Recording, Path::new("/run.jsonl"), None, &SignalPath::TOP);
        workbench.settle();

        let elsewhere = super::host();
        elsewhere.put("/run.jsonl", &host.text("/run.jsonl"));
        let mut other = open(elsewhere, FILE);
        other.replay_to_the_end("/run.jsonl");
        other.answer("Replay it as recorded");
        assert_eq!((other.total(), other.problem_text()), ("21".into(), String::new()), "{file}");
    }
}

#[test]
fn a_text_file_is_edited_and_saved_as_itself() {
    let (host, text) = (host(), format!("(* Ours. *)\r\n{MAIN}{STEP}"));
    host.put("/p.st", &text);
    let mut workbench = open(host, "/p.st");
    workbench.start_editing();
    let main = workbench.document.main().clone();
    workbench.type_text(&main, &text.replace('\r', "").replace(":= 1", ":= 5"), -1.0);
    workbench.settle();
    assert_eq!(workbench.step_size(), 5);
    workbench.apply(FileCommand::Save);
    assert_eq!(host.text("/p.st"), text.replace(":= 1", ":= 5"));

    workbench.undo();
    workbench.settle();
    assert_eq!(workbench.step_size(), 1);
    workbench.apply(FileCommand::SaveAs("/copy.st".into()));
    assert_eq!((host.text("/copy.st"), host.text("/p.st")), (text.clone(), text.replace(":= 1", ":= 5")));
}

#[test]
fn a_file_of_a_folder_outlasts_a_kill_and_is_saved_in_its_place() {
    let host = plant();
    let mut killed = open(host, "/plant");
    killed.type_text(&killed.source_called(STEP_FILE), &STEP.replace('1', "7"), -1.0);
    killed.settle();
    drop(killed);

    let mut workbench = open(host, FILE);
    workbench.apply(FileCommand::Recover);
    assert_eq!((workbench.step_size(), host.text(STEP_FILE)), (7, STEP.into()));
    workbench.apply(FileCommand::Save);
    assert_eq!((host.text(STEP_FILE), host.text("/plant/main.st")), (STEP.replace('1', "7"), MAIN.into()));
}

#[test]
fn what_was_compiled_before_more_was_typed_is_dropped() {
    let mut workbench = open(host(), FILE);
    let (document, main) = (&mut workbench.document, Source::clone(open(host(), FILE).document.main()));
    document.set_text(&main, "diagram Early { }").unwrap();
    let early = document.compilation();
    document.set_text(&main, "diagram Late { }").unwrap();
    assert!(!document.take_compiled(early()) && document.is_stale());
    assert!(document.take_compiled(document.compilation()()));
    assert_eq!(document.take_program().unwrap().0.name().as_str(), "Late");
}
