//! Taking a session's run and its retained values out of the program.

use std::path::Path;
use std::sync::Arc;

use super::retained::Store;
use super::trace::{self, Columns};
use super::{as_test, open, recording, vcd};
use crate::compile::{Options, Program};
use crate::fbd::Workspace;
use crate::host::Desktop;
use crate::simulator::tests::random::{self, Operator};
use crate::simulator::tests::{forgetful_session, program, session};
use crate::simulator::{Retained, Session, testing};

const COUNTER: &str = "diagram Counter {
    command add
    retain in step: INT = 1
    retain out total: INT = prev total + SEL(add, 0, step)
}";

fn counted() -> Session {
    let mut session = session(COUNTER);
    session.act_in(1, "set step = 5");
    session.act_in(2, "send add");
    session
}

fn replayed(text: &str, workspace: &Arc<Workspace>) -> Session {
    recording::read("run", text)
        .unwrap()
        .scenario(workspace, &Options::default(), Some(recording::Replay::Recorded))
        .unwrap()
        .session()
        .unwrap()
}

#[test]
fn a_recording_starts_from_its_retained_values_and_gives_none_back() {
    let mut second = Session::new(program(COUNTER), u64::MAX, counted().retained().unwrap());
    second.act_in(4, "send add");
    let replay = replayed(&recording::write(second.history()).unwrap(), &program(COUNTER).workspace);
    assert_eq!((replay.present(), replay.shows("total"), replay.engine().seed()), (4, "10".into(), u64::MAX));
    assert_eq!(replay.retained(), None);
}

#[test]
fn a_run_that_is_too_long_to_rewind_is_saved_whole_or_not_at_all() {
    let [whole, cut] = [1 << 20, 2000].map(|event_bytes| {
        let mut session = forgetful_session(COUNTER, 1000, event_bytes);
        (1..=100).for_each(|n| session.act_in(n * 5, "send add"));
        assert!(session.oldest() > 0);
        recording::write(session.history())
    });
    assert_eq!(replayed(&whole.unwrap(), &program(COUNTER).workspace).shows("total"), "100");
    assert!(cut.unwrap_err().to_string().contains("from scan 0"));
}

#[test]
fn a_recording_with_edits_needs_none_of_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let load = |step: u8| {
        std::fs::create_dir_all(folder.path().join("lib")).unwrap();
        let main = "use \"lib/a\"\nuse \"step\"\ndiagram D { out n: INT = prev n + STEP + TWICE }";
        let library = "use \"../step\"\nconst TWICE = 2 * STEP";
        for (name, text) in [("d.fbd", main), ("lib/a.fbd", library), ("step.fbd", &format!("const STEP = {step}"))] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Arc::new(open::program(&Desktop, &folder.path().join("d.fbd"), &Options::default()).unwrap())
    };
    let mut session = Session::new(load(1), 0, Retained::default());
    session.edit(load(10));
    let (text, place) = (recording::write(session.history()).unwrap(), folder.path().file_name().unwrap().to_owned());
    folder.close().unwrap();
    assert_eq!(replayed(&text, &program(COUNTER).workspace).shows("n"), "33");
    assert!(!text.contains(place.to_str().unwrap()) && text.contains("\"lib/a.fbd\""), "{text}");
}

#[test]
fn a_recording_holds_no_stored_value_of_a_signal_that_is_gone() {
    let session = Session::new(program(&COUNTER.replace("step", "pace")), 0, counted().retained().unwrap());
    let text = recording::write(session.history()).unwrap();
    assert!(text.contains("total") && !text.contains("step"), "{text}");
}

#[test]
fn a_recording_replays_a_retained_signal_that_an_edit_brought_back() {
    let mut session = Session::new(program("diagram Counter { out x = 1 }"), 0, counted().retained().unwrap());
    session.edit(program(COUNTER));
    assert_eq!(
        replayed(&recording::write(session.history()).unwrap(), &program(COUNTER).workspace).shows("total"),
        "5"
    );
}

#[test]
fn a_second_run_never_overwrites_what_the_first_has_stored() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("values.json");
    let total = |path: &Path| {
        Session::new(program(COUNTER), 0, Store::open(&Desktop, path).unwrap().values().clone()).shows("total")
    };
    let mut idle = session(COUNTER);
    Store::open(&Desktop, &path).unwrap().save(idle.retained().unwrap()).unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Store::open(&Desktop, &path).unwrap());
    first.save(counted().retained().unwrap()).unwrap();
    second.save(idle.retained().unwrap()).unwrap();
    assert_eq!(total(&path), "5");

    idle.act_in(1, "send add");
    assert!(second.save(idle.retained().unwrap()).unwrap_err().to_string().contains("values.json.conflict-1"));
    assert_eq!([total(&path), total(&folder.path().join("values.json.conflict-1"))], ["5", "1"]);
}

#[test]
fn the_values_of_a_renamed_file_are_found_and_those_of_a_copy_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str| {
        std::fs::write(folder.path().join(name), COUNTER).unwrap();
        let program = open::program(&Desktop, &folder.path().join(name), &Options::default()).unwrap();
        (
            Store::open(&Desktop, &folder.path().join(super::retained::file_name(&program)))
                .unwrap()
                .owned_by(&program),
            program,
        )
    };
    open("old.fbd").0.save(counted().retained().unwrap()).unwrap();
    let (store, program) = open("new.fbd");
    assert!(store.orphan_for(&program).is_none());
    std::fs::remove_file(folder.path().join("old.fbd")).unwrap();
    assert!(store.orphan_for(&program).unwrap().description.ends_with("old.fbd"));
}

#[test]
fn a_history_is_exported_with_gaps_where_an_edit_took_a_signal_away() {
    let mut session = counted();
    session.scan();
    session.queue("bad total");
    let columns = Columns::new(session.engine().program(), Some("total,add")).unwrap();
    session.edit(program(&COUNTER.replace("add", "more")));
    let (mut table, mut dump) = (Vec::new(), Vec::new());
    trace::write(session.history(), columns.clone(), &mut table).unwrap();
    vcd::write(session.history(), columns, &mut dump).unwrap();
    assert_eq!(String::from_utf8(table).unwrap(), "scan,total,add\n0,0,0\n1,0,0\n2,5,1\n3,5,0\n4,#N/A,\n");
    let changes = "#20000\nb0000000000000101 !\n1\"\n#30000\n0\"\n#40000\nbxxxxxxxxxxxxxxxx !\nx\"\n#50000\n";
    assert!(String::from_utf8(dump).unwrap().ends_with(changes));
}

fn passes(diagram: &str, test: &str) -> bool {
    let program = program(&format!("{diagram}\n{test}"));
    let script = program.script(program.tests()[0], &program.workspace.sources).unwrap();
    testing::run(&program, &script, 0).ending == testing::Ending::Passed
}

#[test]
fn a_run_becomes_a_test_that_passes_until_the_logic_changes() {
    let mut session = Session::new(program(COUNTER), 0, counted().retained().unwrap());
    session.act_in(4, "send add");
    let test = as_test::write(session.history(), "a \"run\"").unwrap();
    assert!(
        test.contains("period T#10ms {\n    retained \"step\" = 5") && test.contains("expect total = 10"),
        "{test}"
    );
    assert!(passes(COUNTER, &test) && !passes(&COUNTER.replace("+ SEL", "- SEL"), &test));
    session.edit(program(COUNTER));
    assert!(as_test::write(session.history(), "edited").unwrap_err().to_string().contains("cannot edit"));
}

#[test]
fn any_run_becomes_a_test_that_passes() {
    for seed in 0..12 {
        let diagram = random::diagram(seed);
        let mut session = session(&diagram);
        let program = session.engine().program().clone();
        let mut operator = Operator::new(&program, seed);
        (0..60).for_each(|scan| session.scan_with((0..scan % 3).filter_map(|_| operator.action(&program)).collect()));
        assert!(passes(&diagram, &as_test::write(session.history(), "run").unwrap()), "diagram {seed}");
    }
}

#[test]
fn a_store_keeps_entries_that_the_diagram_no_longer_has() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/values.json");
    Store::open(&Desktop, &path).unwrap().save(counted().retained().unwrap()).unwrap();
    Store::open(&Desktop, &path).unwrap().save(session(&COUNTER.replace("total", "sum")).retained().unwrap()).unwrap();
    let next = Session::new(program(COUNTER), 0, Store::open(&Desktop, &path).unwrap().values().clone());
    assert_eq!([next.shows("total"), next.shows("step")], ["5", "1"]);
}

#[test]
fn an_unreadable_store_is_set_aside_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("values.json");
    let damaged = ["{ \"format\": \"fbdsim ret", "{ \"format\": \"fbdsim retained values\", \"version\": 2 }"];
    for (number, text) in (1..).zip(damaged) {
        let mut opened_before = Store::open(&Desktop, &path).unwrap();
        std::fs::write(&path, text).unwrap();
        assert!(opened_before.save(counted().retained().unwrap()).is_err());

        let (store, message) = Store::open_or_set_aside(&Desktop, &path);
        let aside = format!("values.json.unreadable-{number}");
        assert!(store.values().is_empty() && message.unwrap().to_string().contains(&aside));
        assert_eq!(std::fs::read_to_string(folder.path().join(aside)).unwrap(), text);
    }
}

#[test]
fn a_store_belongs_to_a_file_and_a_diagram_name() {
    let name = |program: &Program| super::retained::file_name(program);
    assert_eq!(name(&program(COUNTER)), name(&program(&COUNTER.replace("Counter", "COUNTER").replace("+", "-"))));
    assert_ne!(name(&program(COUNTER)), name(&program(&COUNTER.replace("Counter", "Counter_"))));
    let built_in = open::program(&Desktop, Path::new("motor_starter"), &Options::default()).unwrap();
    assert_eq!(name(&built_in), "motorstarter-c4b282025855c871.json");
}

#[test]
fn many_inputs_of_one_scan_share_a_line_and_replay_in_their_order() {
    let mut session = session("diagram Many { in a[5]: REAL\n in b: BOOL\n out sum = ADD(a) }");
    for steps in [["set a[1] = 0.1", "set a = [1.0, 2.0, 3.0, 4.0, 5.0]", "set a[0] = -7.5", "set b = TRUE"]; 2] {
        session.scan_with(steps.map(|step| crate::simulator::tests::action(session.engine().program(), step)).to_vec());
    }
    let (text, sample) =
        (recording::write(session.history()).unwrap(), include_str!("../../tests/formats/recording-inputs-2.jsonl"));
    assert_eq!(text, sample);
    let replay = replayed(sample, &session.engine().program().workspace);
    assert!(replay.actions().eq(session.actions()) && replay.shows("sum") == "6.5");

    let unnamed = sample.replace("[3,", "[4,");
    let refusal = recording::read("run", &unnamed).unwrap().scenario(
        &session.engine().program().workspace,
        &Options::default(),
        None,
    );
    assert!(refusal.err().unwrap().to_string().contains("run:2: no signal has been given the number 4"));
}
