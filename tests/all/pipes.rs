//! Standard output and standard error that nobody reads.

use crate::support::{Folder, Ran};

const FAILING: &str = "diagram D {\nretain out n: INT = prev n + 1\n test \"t\" { expect n = 5 }\n}\n";

fn unread() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_run_that_only_prints_ends_with_its_reader() {
    for line in ["run traffic_light --scans 1000000000000", "blocks", "completions bash", "render traffic_light"] {
        let ran = Ran::of(Folder::with(&[]).command(line).stdout(unread()));
        assert_eq!((ran.code, &*ran.err), (0, ""), "{line}");
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let overlap = "diagram D {\n in a: INT at %MW0\n in b: INT at %MW0\n}";
    let folder = Folder::with(&[("a.fbd", FAILING), ("b.fbd", overlap), ("c.fbd", "diagram {")]);
    for line in ["test a.fbd", "check a.fbd c.fbd", "fmt --check a.fbd", "addresses b.fbd"] {
        assert_eq!(Ran::of(folder.command(line).stdout(unread()).stderr(unread())).code, 1, "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_no_work() {
    let folder = Folder::with(&[("a.fbd", FAILING), ("b.fbd", FAILING)]);
    for line in [
        "run a.fbd --scans 20000 --retained s.json --vcd o.vcd",
        "serve a.fbd --modbus 0 --scans 2 --retained s.json --record r.jsonl",
        "fmt a.fbd b.fbd",
    ] {
        Ran::of(folder.command(line).stdout(unread())).ok();
    }
    assert!(folder.read("o.vcd").ends_with("#200000000\n"));
    assert_eq!(folder.run_line("run a.fbd --inputs r.jsonl --rows last").ok(), "scan,n\n1,20002\n");
    folder.run_line("fmt --check b.fbd").ok();
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_error_is_passed_over_and_a_full_standard_output_is_an_error() {
    let full = || std::fs::File::options().write(true).open("/dev/full").unwrap();
    let folder = Folder::with(&[("a.fbd", FAILING), ("b.fbd", FAILING), ("one.xsb", "#####\n#@$.#\n#####\n")]);
    for (line, code) in [("sokoban one.xsb -o b.fbd", 0), ("test a.fbd", 1), ("run", 2)] {
        assert_eq!(Ran::of(folder.command(line).stderr(full())).code, code, "{line}");
    }
    Ran::of(folder.command("run a.fbd --scans 1").stdout(full())).fails_with("cannot write the output");
}
