use std::path::Path;

use super::{Level, diagram, is_level_file, read};

const XSB: &str = "; Two small levels\n\n; Café\n #####\n##@$.#\n# *c#\n####\n\n####\n#+$#\n####\nTitle: Second\n";
const LISTING: &str = "\
*************************************
Maze: 1
File offset: 148C, DS:00FC, table offset: 0000
Size X: 6
Size Y: 4
End: 14BD
Length: 50

 XXXXX
XX@*.X
X & X
XXXX
*************************************
Maze: 2
Size X: 5
Size Y: 3

XXXXX
X.*@X
XXXXX

";

fn levels(text: &str) -> Vec<Level> {
    read::levels(text).unwrap()
}

fn error(text: &str) -> String {
    diagram(Path::new("set.xsb"), text).unwrap_err().to_string()
}

fn first_level() -> Level {
    Level {
        title: "Café".into(),
        columns: 6,
        start: (1, 2),
        walls: vec![0b111110, 0b100011, 0b10001, 0b1111],
        goals: vec![0, 0b10000, 0b100, 0],
        boxes: vec![0, 0b1000, 0b100, 0],
        coins: vec![0, 0, 0b1000, 0],
        solution: None,
    }
}

#[test]
fn reads_ragged_xsb_with_titles_above_or_below() {
    let [first, second] = levels(XSB).try_into().unwrap();
    assert_eq!(first, first_level());
    assert_eq!((second.title.as_str(), second.start, second.goals), ("Second", (1, 1), vec![0, 0b10, 0]));
}

#[test]
fn reads_a_listing() {
    let [first, second] = levels(LISTING).try_into().unwrap();
    assert_eq!(first, Level { title: String::new(), coins: vec![0; 4], ..first_level() });
    assert_eq!((second.start, second.boxes), ((1, 3), vec![0, 0b100, 0]));
}

#[test]
fn other_letters_stand_for_the_same_squares() {
    assert_eq!(levels("#p-b_.B#\n\n#Pb#"), levels("#@ $ .*#\n\n#+$#"));
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    for text in [XSB, LISTING, "#@$.#\n#####\n"] {
        let endings = ["\r\n", "\r", " \t\n"].map(|ending| text.replace('\n', ending));
        for variant in endings.into_iter().chain([format!("\u{feff}{text}"), text.trim_end().into()]) {
            assert_eq!(levels(&variant), levels(text), "{variant:?}");
        }
    }
}

#[test]
fn rules_and_notes_are_no_levels() {
    assert_eq!(levels("-----\n\n*****\n\n# 1 is easy\n#@$.#\nmail me @ home\n...\n").len(), 1);
    assert_eq!(error("just words\n"), "set.xsb holds no Sokoban level, in XSB form or as a DOS listing");
}

#[test]
fn every_faulty_level_is_reported_with_its_number_and_line() {
    let text = "#@$.#\n\n# $.#\n\n#@$.#\n# + #\n\n#@$..#\n\n#####\n#@$.x#\n#####\n\n\t#@$.#";
    let expected = [
        "set.xsb:3: level 2 has no player",
        "set.xsb:6: level 3 has two players",
        "set.xsb:8: level 4 has fewer boxes (1) than goals (2)",
        "set.xsb:11: level 5 has 'x' in column 5, which stands for no square",
        "set.xsb:14: level 6 has '\\t' in column 1, which stands for no square",
    ];
    assert_eq!(error(text), expected.join("\n"));
    assert_eq!(error(&LISTING.replace("X.*@X", "X.* X")), "set.xsb:18: level 2 has no player");
}

#[test]
fn the_limits_are_exact() {
    let wide = |columns: usize| format!("{}@$.", "#".repeat(columns - 3));
    assert_eq!(levels(&wide(64))[0].goals, [1 << 63]);
    assert_eq!(error(&wide(65)), "set.xsb:1: level 1 is 65 by 1 squares, and the limit is 64 by 64");
    assert_eq!(levels(&"#@$.#\n\n".repeat(2000)).len(), 2000);
    assert_eq!(error(&"#@$.#\n\n".repeat(2001)), "set.xsb:4001: there are more than 2000 levels, which is the limit");
}

#[test]
fn a_level_file_is_known_by_its_extension_or_its_rows() {
    let is = |name, text| is_level_file(Path::new(name), text);
    assert!(is("a.SOK", "") && is("maps.txt", LISTING) && is("maps", XSB));
    assert!(!is("a.fbd", XSB) && !is("a.txt", "diagram A {\n    out x = 16#FF\n}"));
}
