//! Each folder of `src/` uses only those below it, and no files or folders use one another in a circle.

mod modules;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::project;
use modules::Modules;

/// From the bottom up. Those in one row may use each other, but not in a circle.
const LAYERS: &[&[&str]] = &[
    &["limits", "value", "source"],
    &["host"],
    &["circuit"],
    &["primitives"],
    &["model"],
    &["engine"],
    &["iec"],
    &["fbd"],
    &["compile"],
    &["simulator", "prove", "export", "drawing"],
    &["formats"],
    &["editing"],
    &["link"],
    &["workbench"],
    &["ui", "cli", "embedding", "fuzzing"],
];

#[test]
fn the_source_keeps_to_its_layers() {
    let modules = Modules::read(&|file| fs::read_to_string(project().join("src").join(file)).ok());
    assert!(modules.imports().len() > 1000, "the source was not read");
    let violations = violations(&modules);
    assert!(violations.is_empty(), "\n{}", violations.join("\n"));
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for text in ["use crate::{ui::App, value};", "use super::ui::App as A;", "fn f() { crate::ui::App::new(); }"] {
        let found = violations_in(&[("lib.rs", "mod model; mod ui;"), ("model.rs", text), ("ui.rs", "")]);
        assert_eq!(found, ["model uses ui, which is in a higher layer"], "{text}");
    }
}

#[test]
fn a_cycle_is_found_through_re_exports() {
    let found = violations_in(&[
        ("lib.rs", "mod model;"),
        ("model/mod.rs", "mod state; mod unit; pub use state::Table; use unit::Unit;"),
        ("model/state/mod.rs", "mod table; pub use table::Table;"),
        ("model/state/table.rs", "use crate::model::Unit;"),
        ("model/unit.rs", "use super::Table;"),
    ]);
    let cycle = "a cycle: model::state::table uses model::unit, and model::unit uses model::state::table";
    assert_eq!(found, [cycle]);
}

#[test]
fn a_folder_with_no_layer_is_found() {
    let found = violations_in(&[("lib.rs", "mod misc; mod value;"), ("misc.rs", ""), ("value.rs", "")]);
    assert_eq!(found, ["misc is in no layer"]);
}

#[test]
fn a_parent_s_own_items_and_tests_and_comments_are_free() {
    let found = violations_in(&[
        ("lib.rs", "mod model; mod ui;"),
        ("model/mod.rs", "mod unit; #[cfg(test)] mod tests; use unit::Unit; struct Shared;"),
        ("model/tests.rs", "use crate::ui;"),
        ("model/unit.rs", "use super::Shared; // crate::ui\nconst Q: (char, &str) = ('\"', \"crate::ui\");"),
        ("ui.rs", "use crate::model::Shared;"),
    ]);
    assert_eq!(found, [""; 0]);
}

fn violations_in(files: &[(&str, &str)]) -> Vec<String> {
    let read = |file: &str| files.iter().find(|(name, _)| *name == file).map(|(_, text)| (*text).to_owned());
    violations(&Modules::read(&read))
}

fn violations(modules: &Modules) -> Vec<String> {
    let layer = |folder: &str| LAYERS.iter().position(|layer| layer.contains(&folder));
    let strays = modules.top_level().filter(|folder| layer(folder).is_none());
    let mut found: Vec<_> = strays.map(|folder| format!("{folder} is in no layer")).collect();

    let mut graph = Graph::new();
    for (user, used) in modules.imports() {
        // Between a module and those inside it, any import is allowed.
        let Some(depth) = user.iter().zip(&used).position(|(a, b)| a != b) else { continue };
        let import = format!("{} uses {}", user.join("::"), used.join("::"));
        if layer(&user[0]).zip(layer(&used[0])).is_some_and(|(user, used)| user < used) {
            found.push(format!("{import}, which is in a higher layer"));
        } else {
            graph.entry(user[..=depth].join("::")).or_default().insert(used[..=depth].join("::"), import);
        }
    }
    let cycles = graph.keys().filter_map(|start| way_back(&graph, start, start, &mut BTreeSet::new()));
    found.extend(cycles.map(|imports| format!("a cycle: {}", imports.join(", and "))));
    found
}

/// For each file or folder, those beside it that it uses, with one import that shows it.
type Graph = BTreeMap<String, BTreeMap<String, String>>;

/// The imports that lead from `at` to `start`. They pass only later names, so that a cycle is reported once.
fn way_back<'a>(graph: &'a Graph, start: &str, at: &str, seen: &mut BTreeSet<&'a str>) -> Option<Vec<&'a str>> {
    graph.get(at)?.iter().find_map(|(next, import)| match next.as_str() {
        next if next == start => Some(vec![import.as_str()]),
        next if next > start && seen.insert(next) => {
            Some([vec![import.as_str()], way_back(graph, start, next, seen)?].concat())
        }
        _ => None,
    })
}
