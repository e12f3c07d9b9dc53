//! `fbdsim sokoban`, and level files in the place of diagrams.

use std::fs;

use crate::support::{Folder, project};

fn generated(levels: &str) -> String {
    let folder = Folder::with(&[("levels.xsb", levels)]);
    folder.run(&["sokoban", "levels.xsb", "-o", "levels.fbd"]).ok();
    fs::read_to_string(folder.path("levels.fbd")).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_shipped_diagram_is_made_from_the_shipped_levels_and_tests_a_solution_of_each() {
    let stored = fs::read_to_string(project().join("diagrams/sokoban.fbd")).unwrap().replace("\r\n", "\n");
    let made = generated(&fs::read_to_string(project().join("diagrams/sokoban.xsb")).unwrap());
    assert!(stored == made, "run `fbdsim sokoban diagrams/sokoban.xsb -o diagrams/sokoban.fbd`");
    let solutions = made.matches("test \"the solution of level").count();
    assert!(solutions >= 10 && made.contains(&format!("const LEVEL_COUNT = {solutions}\n")));
}

#[test]
fn a_level_file_runs_just_like_the_diagram_that_is_made_from_it() {
    let listing = "*****\nMaze: 1\nSize X: 6\nSize Y: 1\n\nX@* .X\n";
    let folder = Folder::with(&[("set.txt", listing), ("keys.csv", "scan,right\n2,1\n4,1\n")]);
    folder.run(&["sokoban", "set.txt", "-o", "set.fbd"]).ok();
    for file in ["set.txt", "set.fbd"] {
        let watch = ["--watch", "solved,pushes", "--rows", "changes"];
        let trace = folder.run(&[&["run", file, "--scans", "6", "--inputs", "keys.csv"], &watch[..]].concat()).ok();
        assert_eq!(trace, "scan,solved,pushes\n0,0,0\n2,0,1\n4,1,2\n");
    }
}

#[test]
fn a_title_stays_text_and_a_long_one_is_cut_between_letters() {
    let levels = format!("; \"}} \\ {}\n#@$.#\n", "é".repeat(30));
    let trace = Folder::with(&[("a.xsb", &levels)]).run(&["run", "a.xsb", "--scans", "1", "--watch", "plan.title"]);
    assert_eq!(trace.ok(), format!("scan,plan.title\n0,\"\"\"}} \\ {}\"\n", "é".repeat(17)));
}

#[test]
fn the_last_of_64_columns_can_be_played_and_a_wrong_solution_fails() {
    let level = format!("{}@$.\nSolution: ", "#".repeat(61));
    let folder = Folder::with(&[("good.sok", &format!("{level}R")), ("bad.sok", &format!("{level}l"))]);
    assert!(folder.run(&["test", "good.sok"]).ok().contains("1 passed"));
    assert_eq!(folder.run(&["test", "bad.sok"]).code, 1);
}

#[test]
fn nothing_is_written_for_a_faulty_file_or_over_the_level_file() {
    let folder = Folder::with(&[("bad.xsb", "#$.#"), ("good.xsb", "#@$.#")]);
    let ran = folder.run(&["sokoban", "bad.xsb", "-o", "out.fbd"]);
    assert!(ran.code == 1 && ran.err.contains("bad.xsb:1: level 1 has no player"), "{ran:?}");
    assert!(!folder.path("out.fbd").exists());
    assert_eq!(folder.run(&["sokoban", "good.xsb", "-o", "./good.xsb"]).code, 1);
    assert_eq!(fs::read_to_string(folder.path("good.xsb")).unwrap(), "#@$.#");
}

#[test]
fn levels_go_round_and_each_keeps_its_best_count() {
    let test = "test \"levels\" {
        wait 1 scan
        send right  send left  send right  send right
        expect solved and best = 4
        send restart
        expect not solved and moves = 0
        send right  send right
        expect best = 2
        send previous
        expect choice.number = 2 and best = 0
        send next
        expect choice.number = 1 and best = 2
        send level = 99
        expect choice.number = 2\n}\n";
    let diagram = generated("#@$ .#\n\n#.$@#");
    assert!(Folder::with(&[("a.fbd", &(diagram + test))]).run(&["test", "a.fbd"]).ok().contains("1 passed"));
}
