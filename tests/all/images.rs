//! Pictures in a diagram's file, with no window.

use crate::support::Folder;

const DOT: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox='0 0 4 4'>\r\n\t<circle r=\"2\"/>\r\n</svg>\r\n";

fn diagram_with_pictures(widget: &str) -> (Folder, String) {
    let folder = Folder::with(&[("dot.svg", DOT)]);
    image::RgbImage::from_fn(40, 40, |x, y| [(x * y) as u8; 3].into()).save(folder.path("pump on.png")).unwrap();
    let pictures = folder.run(&["image", "dot.svg", "pump on.png"]).ok();
    let text = format!("diagram D {{\n    in on: BOOL\n    in level: REAL\n    panel {{ {widget} }}\n}}\n{pictures}");
    std::fs::write(folder.path("d.fbd"), &text).unwrap();
    (folder, text)
}

#[test]
fn printed_pictures_compile_and_are_left_alone_by_fmt() {
    let (folder, text) = diagram_with_pictures(r#"image(["dot", "pump on"], on)"#);
    folder.run_line("check d.fbd").ok();
    folder.run_line("fmt d.fbd --check").ok();
    assert!(text.contains("<circle r=\"2\"/>'\n") && text.lines().all(|line| line.len() < 120));
}

#[test]
fn a_damaged_picture_is_an_error_at_its_name_even_if_nothing_shows_it() {
    let (folder, text) = diagram_with_pictures("");
    let mut lines: Vec<_> = text.lines().collect();
    let name = lines.iter().position(|line| line.starts_with("image \"pump on\"")).unwrap();
    lines.remove(name + 3);
    std::fs::write(folder.path("d.fbd"), lines.join("\n")).unwrap();
    let ran = folder.run_line("check d.fbd");
    ran.fails_with("error[bad-image]: the picture \"pump on\" is damaged");
    ran.fails_with(&format!("d.fbd:{}:7", name + 1));
}

#[test]
fn a_wrong_name_choice_or_file_is_explained() {
    for (widget, message) in [
        (r#"image("dots")"#, "there is no picture called `dots`"),
        ("image(on)", "expected the name of a picture, in quotes"),
        (r#"image("dot", level)"#, "expected a BOOL, an integer or an enumeration, found REAL"),
    ] {
        diagram_with_pictures(widget).0.run_line("check d.fbd").fails_with(message);
    }
    let ran = diagram_with_pictures("").0.run_line("image dot.svg d.fbd");
    ran.fails_with("the picture \"d\" is not a PNG, a JPEG or an SVG");
    assert_eq!(ran.out, "");
}

#[test]
fn a_file_may_use_the_word_for_something_of_its_own() {
    let text = "symbol image(on: BOOL) { size 9, 9 }\ndiagram D {\n in image: BOOL\n panel { image(image) } }";
    Folder::with(&[("d.fbd", text)]).run_line("check d.fbd").ok();
}
