//! `fbdsim render`

use crate::support::{Folder, project, run_in};

const LINE: &str = r#"
block Gain(by: REAL) {
    in  x: REAL
    out y = MUL(x, by)
}

diagram Line {
    in  `<b>größe & "co"`: REAL
    out loud = Gain(`<b>größe & "co"`, by: 2.5)
    out note = MOVE("</text>")
}
"#;

fn texts(svg: &str) -> Vec<String> {
    let picture = roxmltree::Document::parse(svg).unwrap();
    let texts = picture.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().to_owned()).collect()
}

#[test]
fn it_writes_a_picture_in_which_names_and_literals_stay_text() {
    let folder = Folder::with(&[("line.fbd", LINE)]);
    folder.run(&["render", "line.fbd", "-o", "line.svg"]).ok();
    let texts = texts(&std::fs::read_to_string(folder.path("line.svg")).unwrap());
    for text in [r#"<b>größe & "co""#, r#""</text>""#, "Gain", "2.5"] {
        assert!(texts.iter().any(|each| each == text), "{text} is not among {texts:?}");
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_picture() {
    let folder = Folder::with(&[("a.fbd", LINE), ("b.fbd", &format!("\u{feff}{}", LINE.replace('\n', "\r\n")))]);
    assert_eq!(folder.run(&["render", "a.fbd"]).ok(), folder.run(&["render", "b.fbd"]).ok());
}

#[test]
fn a_macro_is_found_by_its_instance_or_else_in_a_library() {
    let folder = Folder::with(&[("line.fbd", LINE)]);
    let has =
        |block, text: &str| texts(&folder.run(&["render", "line.fbd", "--block", block]).ok()).contains(&text.into());
    assert!(has("gain", "MUL") && has("PID", "KP"));

    let slip = folder.run(&["render", "line.fbd", "--block", "Gian"]);
    assert!(slip.code == 1 && slip.err.contains("no macro called `Gian`") && slip.err.contains("Gain"), "{slip:?}");
}

#[test]
fn the_pictures_that_explain_minesweeper_are_current() {
    let page = std::fs::read_to_string(project().join("docs/minesweeper.md")).unwrap();
    let pictures: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("![")?.split_once("](")).collect();
    assert!(!pictures.is_empty());
    for (block, file) in pictures {
        let file = format!("docs/{}", file.trim_end_matches(')'));
        let drawn = run_in(project(), &["render", "minesweeper", "--block", block]).ok();
        let stored = std::fs::read_to_string(project().join(&file)).unwrap();
        assert!(drawn.lines().eq(stored.lines()), "run: fbdsim render minesweeper --block {block} -o {file}");
    }
}
