//! Recordings, retained values, VCD and `why` on the command line. The samples in `tests/formats` have to open for ever.

use crate::support::{Folder, Ran};

const RECORDING: &str = include_str!("../formats/recording-1.jsonl");
const STORE: &str = include_str!("../formats/retained-1.json");

fn folder() -> Folder {
    Folder::with(&[
        ("counter.fbd", include_str!("../formats/counter.fbd")),
        ("run.jsonl", RECORDING),
        ("edited.jsonl", include_str!("../formats/recording-with-edit-1.jsonl")),
        ("store.json", STORE),
        ("add.csv", "scan,add\n2,1\n"),
    ])
}

fn fbdsim(folder: &Folder, line: &str) -> Ran {
    folder.run(&line.split(' ').collect::<Vec<_>>())
}

fn replay(recording: &str) -> Ran {
    let folder = folder();
    std::fs::write(folder.path("run.jsonl"), recording).unwrap();
    fbdsim(&folder, "run counter.fbd --inputs run.jsonl --rows last")
}

#[test]
fn a_recording_brings_its_seed_period_length_and_retained_values() {
    let trace = fbdsim(&folder(), "run counter.fbd --inputs run.jsonl --watch total,IS_BAD(total) --rows changes").ok();
    assert_eq!(trace, "scan,total,IS_BAD(total)\n0,40,0\n1,42,0\n3,9,0\n5,#N/A,1\n");
    assert_eq!(replay(RECORDING).ok(), "scan,total,lucky,now\n6,#N/A,1,120\n");
    let flags = "run counter.fbd --inputs run.jsonl --rows last --seed 1 --period 1s --scans 2";
    assert_eq!(fbdsim(&folder(), flags).ok(), "scan,total,lucky,now\n1,42,0,1000\n");
}

#[test]
fn a_recording_of_version_2_opens_and_is_what_is_written_today() {
    let sample = include_str!("../formats/recording-2.jsonl");
    let folder = Folder::with(&[
        ("counter.fbd", include_str!("../formats/counter.fbd")),
        ("run.jsonl", sample),
        ("store.json", STORE),
    ]);
    let trace = fbdsim(&folder, "run counter.fbd --inputs run.jsonl --watch total,lucky --rows changes").ok();
    assert_eq!(trace, "scan,total,lucky\n0,40,1\n1,43,1\n4,45,1\n");
    let serve =
        "serve counter.fbd --modbus 0 --seed 7 --period 20ms --scans 12 --retained store.json --record new.jsonl";
    fbdsim(&folder, serve).ok();
    let header = sample.lines().next().unwrap().replace("\"events\":3", "\"events\":0");
    assert_eq!(folder.read("new.jsonl"), header + "\n");
}

#[test]
fn a_recording_whose_sources_differ_from_the_file_needs_a_choice() {
    let (folder, run) = (folder(), "run counter.fbd --inputs edited.jsonl");
    let ran = fbdsim(&folder, run);
    assert!(ran.code == 1 && ran.out.is_empty() && ran.err.contains("--replay recorded"), "{ran:?}");
    let as_recorded = "scan,total,shown\n0,40,40\n1,41,41\n2,41,41\n3,,82\n";
    assert_eq!(fbdsim(&folder, &format!("{run} --replay recorded")).ok(), as_recorded);
    assert_eq!(fbdsim(&folder, &format!("{run} --replay file --watch total --rows last")).ok(), "scan,total\n3,41\n");

    let header = std::fs::read_to_string(folder.path("edited.jsonl")).unwrap();
    let header: serde_json::Value = serde_json::from_str(header.lines().next().unwrap()).unwrap();
    std::fs::write(folder.path("counter.fbd"), header["sources"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(fbdsim(&folder, run).ok(), as_recorded);
}

#[test]
fn the_largest_store_that_is_written_is_read_again() {
    let folder =
        Folder::with(&[("d.fbd", "diagram D {\n retain in a: INT[700000]\n}"), ("in.csv", "scan,a[699999]\n0,5\n")]);
    let run = "run d.fbd --retained s.json --scans 1 --watch a[699999]";
    fbdsim(&folder, &format!("{run} --inputs in.csv")).ok();
    assert_eq!(fbdsim(&folder, run).ok(), "scan,a[699999]\n0,5\n");
}

#[test]
fn a_recording_that_an_editor_has_saved_gives_the_same() {
    let saved = format!("\u{feff}{}", RECORDING.trim_end().replace('\n', "\r\n\r\n").replace("step", "STEP"));
    assert_eq!(replay(&saved).ok(), replay(RECORDING).ok());
}

#[test]
fn a_faulty_recording_is_refused_with_its_line_and_the_cause() {
    for (from, to, message) in [
        ("\"version\":1", "\"version\":99", "run.jsonl:1: it is of version 99"),
        ("fbdsim recording", "other", "run.jsonl:1: its `format` is not"),
        ("T#20ms", "T#0s", "run.jsonl:1: the period has to be longer than 0"),
        ("\"value\":\"2\"", "\"value\":\"TRUE\"", "run.jsonl:2: for `step`"),
        ("\"send\"", "\"set\"", "run.jsonl:3: `add` is a command"),
        ("\"force\"", "\"shove\"", "run.jsonl:4: unknown variant `shove`"),
        ("\"scan\":5", "\"scan\":2", "run.jsonl:7: scan 2 comes after scan 4"),
        ("\"scans\":7", "\"scans\":7,\"events\":7", "run.jsonl is cut short: it has 6 of its 7 events"),
        ("true}", "tr", "run.jsonl:6: EOF"),
    ] {
        let ran = replay(&RECORDING.replacen(from, to, 1));
        assert!(ran.code == 1 && ran.out.is_empty() && ran.err.contains(message), "{message}: {ran:?}");
    }
}

#[test]
fn a_store_is_used_only_when_told_and_a_replay_leaves_it_alone() {
    let (folder, add) = (folder(), "run counter.fbd --inputs add.csv --watch total --rows last");
    fbdsim(&folder, "run counter.fbd --inputs run.jsonl --retained store.json").ok();
    assert_eq!(std::fs::read_to_string(folder.path("store.json")).unwrap(), STORE);
    assert_eq!(fbdsim(&folder, &format!("{add} --retained store.json")).ok(), "scan,total\n2,43\n");
    assert_eq!(std::fs::read_to_string(folder.path("store.json")).unwrap(), STORE.replace("40", "43"));
    assert_eq!(fbdsim(&folder, add).ok(), "scan,total\n2,1\n");
    assert_eq!(fbdsim(&folder, &format!("{add} --retained new.json")).ok(), "scan,total\n2,1\n");
    assert_eq!(fbdsim(&folder, &format!("{add} --retained new.json")).ok(), "scan,total\n2,2\n");

    let ran = fbdsim(&folder, &format!("{add} --retained add.csv"));
    assert!(ran.code == 1 && ran.err.contains("cannot use add.csv"), "{ran:?}");
    assert_eq!(std::fs::read_to_string(folder.path("add.csv")).unwrap(), "scan,add\n2,1\n");
}

#[test]
fn a_dump_has_every_change_whichever_rows_are_printed() {
    let folder = Folder::with(&[(
        "d.fbd",
        "diagram D {\n out `is on`: BOOL = not prev `is on`\n out text = SEL(`is on`, \"\", \"a b\")\n out half = 0.5 }",
    )]);
    fbdsim(&folder, "run d.fbd --scans 2 --rows last --vcd d.vcd").ok();
    let dump = std::fs::read_to_string(folder.path("d.vcd")).unwrap();
    assert!(dump.contains("$var wire 1 ! `is_on` $end"), "{dump}");
    assert!(dump.ends_with("#0\n1!\ns\"a\\040b\" \"\nr0.5 #\n#10000\n0!\ns\"\" \"\n#20000\n"), "{dump}");
}

#[test]
fn why_finds_the_first_change_or_says_that_there_is_none() {
    let told = fbdsim(&folder(), "why counter.fbd total --inputs run.jsonl").ok();
    assert!(told.starts_with("In scan 1, total = 42 since scan 1\nbecause add = TRUE, sent in scan 1\n"), "{told}");
    let ran = fbdsim(&folder(), "why counter.fbd total");
    assert!(ran.code == 0 && ran.err.contains("`total` does not change up to scan 99999"), "{ran:?}");
    let ran = fbdsim(&folder(), "why counter.fbd totl");
    assert!(ran.code == 1 && ran.err.contains("`total`"), "{ran:?}");
}

#[test]
fn why_a_game_was_lost_names_the_click_within_one_screen() {
    let folder = Folder::with(&[]);
    let field = fbdsim(&folder, "run minesweeper --scans 200 --rows last --watch mine").ok();
    let [names, values] = [0, 1].map(|row| field.lines().nth(row).unwrap().split(','));
    let squares: Vec<_> = names.zip(values).map(|(name, value)| (name.replace("mine", "open"), value)).collect();
    let [safe, mined] = ["0", "1"].map(|wanted| &squares.iter().find(|(_, value)| *value == wanted).unwrap().0);
    std::fs::write(folder.path("game.csv"), format!("scan,{safe},{mined}\n200,1,\n260,,1\n")).unwrap();

    let told = fbdsim(&folder, "why minesweeper lost --at 400 --inputs game.csv").ok();
    assert!(told.contains(&format!("because {mined} = TRUE, sent in scan 260")), "{told}");
    assert!(told.lines().count() <= 35 && told.lines().all(|line| line.len() <= 100), "{told}");
}
