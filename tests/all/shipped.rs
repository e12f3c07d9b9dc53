//! The diagrams, libraries and docs that come with fbdsim.

use std::fs;

use crate::support::{Folder, project, run_in};

#[test]
fn the_tests_in_every_shipped_file_pass() {
    let out = run_in(project(), &["test", "blocks", "diagrams"]).ok();
    for entry in fs::read_dir(project().join("diagrams")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        assert!(!name.ends_with(".fbd") || out.contains(&format!("{name}: ")), "{name} has no test");
    }
}

#[test]
fn the_claims_of_the_shipped_plants_are_proved() {
    for plant in ["batch", "boiler", "motor_starter", "star_delta", "tank", "traffic_light"] {
        let text = fs::read_to_string(project().join(format!("diagrams/{plant}.fbd"))).unwrap();
        let out = run_in(project(), &["prove", plant, "--time", "5m"]).ok();
        assert_eq!(out.matches("proved: ").count(), text.matches("claim \"").count(), "{plant}: {out}");
    }
}

#[test]
fn no_shipped_file_has_a_warning() {
    let ran = run_in(project(), &["check", "blocks", "diagrams", "exercises/course"]);
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
}

#[test]
fn the_reference_pages_are_current() {
    for page in ["blocks", "widgets", "messages"] {
        let stored = fs::read_to_string(project().join(format!("docs/{page}.md"))).unwrap().replace("\r\n", "\n");
        let made = run_in(project(), &["blocks", "--page", page]).ok();
        assert!(stored == made, "run `fbdsim blocks --page {page} > docs/{page}.md`");
    }
}

#[test]
fn every_diagram_in_the_docs_compiles_and_passes_its_tests() {
    let pages = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([project().join("README.md")]).filter(|page| page.extension().is_some_and(|it| it == "md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        for example in text.split("```fbd").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let command = if example.contains("test \"") { "test" } else { "check" };
            let ran = Folder::with(&[("example.fbd", example)]).run(&[command, "example.fbd"]);
            assert_eq!((ran.code, ran.err.as_str()), (0, ""), "in {}", page.display());
            count += 1;
        }
    }
    assert!(count >= 5);
}

#[test]
fn every_link_and_picture_in_the_docs_is_there() {
    let pages = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([project().join("README.md")]).filter(|page| page.is_file()) {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        for link in prose.flat_map(|part| part.split("](").skip(1)).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(page.parent().unwrap().join(link).exists(), "{link} in {}", page.display());
            count += 1;
        }
    }
    assert!(count > 50);
}
