use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::*;
use crate::compile::{self, Program, library};
use crate::source::Source;

fn workspace(source: Source) -> Arc<Workspace> {
    compile::load(source, &|_, _| Ok(None)).unwrap()
}

fn sheet(text: &str) -> Sheet {
    let workspace = workspace(Source::new("test.fbd", text));
    let program = Program::new(&workspace, &workspace.top(None).unwrap(), None).unwrap();
    let sheet = Sheet::of(&program.top, &workspace);
    assert_sound(&sheet);
    sheet
}

fn part<'a>(sheet: &'a Sheet, name: &str) -> &'a Part {
    sheet.parts.iter().find(|part| part.name == name).unwrap()
}

fn connectors(sheet: &Sheet) -> usize {
    links(&sheet.parts).filter(|(_, link)| link.is_connector).count()
}

/// Parts are apart, every link is drawn, and wires meet other nets only by crossing them at right angles.
#[track_caller]
fn assert_sound(sheet: &Sheet) {
    let title = &sheet.title;
    let mut bodies = FxHashMap::default();
    for part in &sheet.parts {
        let leads = part
            .inputs
            .iter()
            .enumerate()
            .flat_map(|(pin, inlet)| (1..=inlet.lead()).map(move |step| part.input_point(pin).moved(-step, 0)));
        for point in part.body().points().chain(leads) {
            let other = bodies.insert(point, part);
            assert!(other.is_none(), "{title}: {} overlaps {}", part.name, other.unwrap().name);
        }
    }
    assert_eq!(sheet.wires.len() + connectors(sheet), links(&sheet.parts).count(), "{title}");

    let (mut lines, mut corners) = (FxHashMap::default(), FxHashMap::default());
    for Wire { from, to, points, .. } in &sheet.wires {
        let ends = [sheet.parts[from.part].output_point(from.pin), sheet.parts[to.part].input_point(to.pin)];
        assert_eq!([points[0], points[points.len() - 1]], ends, "{title}");
        corners.extend(points.iter().map(|point| (*point, from)));
        for [a, b] in points.array_windows() {
            assert!((a.x == b.x) != (a.y == b.y), "{title}: {a:?} to {b:?} is not along the grid");
            for point in Area::at(*a).union(Area::at(*b)).points() {
                let is_inside = bodies.get(&point).is_some_and(|part| part.body().overlaps(Area::at(point)));
                assert!(!is_inside || ends.contains(&point), "{title}: a wire runs through a part at {point:?}");
                assert_eq!(*lines.entry((point, a.x == b.x)).or_insert(from), from, "{title}: nets share {point:?}");
            }
        }
    }
    for ((point, _), net) in lines {
        assert!(corners.get(&point).is_none_or(|owner| *owner == net), "{title}: nets touch at {point:?}");
    }
}

/// Gates that read random gates before them and, now and then, after them.
fn tangle(random: &mut fastrand::Rng, count: usize, reach: usize) -> String {
    let mut text = String::from("in g0: BOOL\n");
    for gate in 1..=count {
        let mut wire = || match random.u8(..10) {
            0 => format!("prev g{}", random.usize(gate..=count.min(gate + reach))),
            1 => format!("not g{} or g0", random.usize(gate.saturating_sub(reach)..gate)),
            _ => format!("g{}", random.usize(gate.saturating_sub(reach)..gate)),
        };
        writeln!(text, "{}g{gate} = AND({}, {})", if gate % 7 == 0 { "out " } else { "" }, wire(), wire()).unwrap();
    }
    text
}

#[test]
fn every_shipped_macro_is_drawn_soundly() {
    let mut drawn = std::collections::BTreeSet::new();
    for workspace in library::diagrams().into_iter().chain(library::libraries()).map(workspace) {
        for block in workspace.standalone_blocks() {
            for unit in Program::new(&workspace, &block, None).unwrap().top.macros() {
                if drawn.insert((unit.name.to_string(), unit.members.len())) {
                    assert_sound(&Sheet::of(&unit, &workspace));
                }
            }
        }
    }
    assert!(["MemoryCell", "PID"].iter().all(|name| drawn.iter().any(|(drawn, _)| drawn == name)));
}

#[test]
fn random_diagrams_are_drawn_soundly_wherever_their_layout_puts_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..18 {
        let (body, spread) = (tangle(&mut random, 4 + round, 6), [0, 3, 40][round % 3]);
        let placed = (0..4 + round).filter(|gate| spread > 0 && gate % 4 != 3);
        let places = placed.map(|gate| format!("g{gate} {}, {}\n", random.i32(0..spread), random.i32(0..spread)));
        sheet(&format!("diagram Round{round} {{\n{body}layout {{\n{}}}\n}}", places.collect::<String>()));
    }
}

#[test]
fn three_thousand_boxes_are_drawn_soundly_with_connectors_for_the_far_wires() {
    let sheet = sheet(&format!("diagram Large {{\n{}}}", tangle(&mut fastrand::Rng::with_seed(2), 3000, 12)));
    assert!(sheet.wires.len() > 3000 && connectors(&sheet) > 0);
}

#[test]
fn any_wire_can_give_way_to_a_connector_after_routing() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut sheet = sheet(&format!("diagram Small {{\n{}}}", tangle(&mut random, 16, 6)));
    // A net's later wires branch off its earlier ones, so the last goes first.
    while let Some(wire) = sheet.wires.pop() {
        place::insert_connector(&mut sheet.parts, &mut sheet.wires, wire.to);
        assert_sound(&sheet);
    }
}

#[test]
fn a_chain_is_one_straight_line_from_left_to_right() {
    let sheet = sheet("block Chain { out y = NOT(b) \n b = R_TRIG(a) \n a = NOT(x) \n in x: BOOL }");
    assert_eq!(sheet.wires.len(), 4);
    assert!(sheet.wires.iter().all(|wire| matches!(wire.points[..], [a, b] if a.y == b.y && a.x < b.x)));
}

#[test]
fn what_is_written_at_a_pin_decides_how_it_is_drawn() {
    let sheet = sheet(
        "block Pins(top: INT = 3) {
            in  a: BOOL[4]
            in  n: INT
            gate[r < 4] = AND(not a[r], prev gate[r - 1] else FALSE, TRUE, n > top // Why not.
                and n < 9)
            retain out slow = ADD(n, top, EN: gate[0].ENO) every T#20ms
        }",
    );
    let gate = part(&sheet, "gate[r]");
    assert_eq!(gate.inputs.iter().map(Inlet::label).collect::<Vec<_>>(), ["[r]", "[r - 1] else FALSE", "TRUE", ""]);
    assert!(gate.inputs[0].is_inverted && gate.inputs[1].link().unwrap().is_feedback);
    assert_eq!(gate.outputs.iter().map(Outlet::caption).collect::<Vec<_>>(), ["OUT", "ENO"]);
    assert_eq!(gate.indices[0].range_caption(), "r: 0..3");

    let expression = &sheet.parts[gate.inputs[3].link().unwrap().from.part];
    assert_eq!((&expression.heading[..], expression.inputs.len()), (&["n > top and n < 9".to_owned()][..], 1));

    let slow = part(&sheet, "slow");
    assert_eq!(slow.inputs.iter().map(Inlet::caption).collect::<Vec<_>>(), ["EN", "IN1", "IN2"]);
    assert_eq!(slow.notes, ["retain", "every T#20ms"]);
}

#[test]
fn a_layout_is_kept_exactly_if_it_has_room_and_stretched_if_not() {
    let with = |layout: &str| {
        let body = "in x: BOOL \n a = NOT(x) \n b = NOT(a) \n out c = NOT(b)";
        let sheet = sheet(&format!("block Placed {{ {body} \n layout {{ {layout} }} }}"));
        assert_eq!(connectors(&sheet), 0);
        ["a", "b", "c"].map(|name| part(&sheet, name).at).map(|at| (at.x, at.y))
    };
    assert_eq!(with("a 30, 0 \n b 10, 0 \n c 20, 9"), [(30, 0), (10, 0), (20, 9)]);
    let [a, b, c] = with("a 0, 0 \n b 2, 0 \n c 2, 1");
    assert!(a.1 == b.1 && b.0 == c.0 && a.0 < b.0 && b.1 < c.1);
    with("a 0, 0 \n b 0, 0 \n c 0, 0");
}

#[test]
fn an_empty_macro_and_one_that_is_spread_very_far_can_be_drawn() {
    assert!(sheet("diagram Empty { }").parts.is_empty());
    let far = sheet("block Far { in x: BOOL \n out y = NOT(x) \n layout { x 0, 0 \n y 1000000, 1000000 } }");
    assert_eq!(connectors(&far), 1);
}

/// Forty latches, each of which reads the one before it and an input that they share.
fn latches() -> String {
    let latch = |n: usize| {
        format!("in s{n}: BOOL\n// Stage {n}\nout q{n} = RS(S: go{n}, R1: reset)\ngo{n} = AND(s{n}, q{})\n", n - 1)
    };
    format!("diagram Stages {{\nin reset: BOOL\nin q0: BOOL\n{}}}", (1..=40).map(latch).collect::<String>())
}

#[test]
fn a_large_sheet_is_narrow_networks_one_below_another_with_their_comments() {
    let sheet = sheet(&latches());
    assert!(sheet.area.max.x - sheet.area.min.x < 60, "{:?}", sheet.area);
    let comments: Vec<_> = sheet.comments.iter().map(|comment| comment.text.clone()).collect();
    assert!((1..=40).all(|n| comments[n - 1].ends_with(&format!("Stage {n}"))), "{comments:?}");
    let network_of = |at: Point| sheet.dividers.partition_point(|row| *row < at.y);
    assert_eq!(sheet.dividers.len(), 39);
    for n in 1..=40 {
        let names = [format!("s{n}"), format!("go{n}"), format!("q{n}")];
        assert_eq!(names.map(|name| network_of(part(&sheet, &name).at)), [n - 1; 3]);
        assert_eq!(network_of(sheet.comments[n - 1].at), n - 1);
    }
    for wire in &sheet.wires {
        assert!(wire.points.iter().all(|point| network_of(*point) == network_of(wire.points[0])));
    }
    let labels = |name| part(&sheet, name).inputs.iter().map(Inlet::label).collect::<Vec<_>>();
    assert_eq!([labels("q1"), labels("q7"), labels("go7")], [["", ""], ["", "reset"], ["", "q6"]]);
}

#[test]
fn comments_part_even_a_small_sheet_and_a_network_comes_after_those_that_feed_it() {
    let sheet =
        sheet("block B { in x: BOOL\n// Last\nout c = NOT(b)\n// First\na = NOT(x)\n// Second\nb = AND(a, prev c) }");
    assert_eq!(Vec::from_iter(sheet.comments.iter().map(|comment| &*comment.text)), ["First", "Second", "Last"]);
}

#[test]
fn a_box_is_drawn_under_the_comment_that_it_was_written_under() {
    let sheet = sheet(
        "block B { in x: BOOL\n// First\na = NOT(x)\nb = NOT(x)\nc = OR(a, b)\n// Second\nd = NOT(c)\nout e = NOT(d) }",
    );
    let network_of = |name| sheet.dividers.partition_point(|row| *row < part(&sheet, name).at.y);
    assert_eq!(["a", "b", "c", "d", "e"].map(network_of), [0, 0, 0, 1, 1]);
}

#[test]
fn a_comment_is_drawn_whole_and_clear_of_the_boxes_wherever_they_are_put() {
    let text =
        "Runs the pump while the sump is above the upper float, and for as long after that as the lower one is wet.";
    for layout in ["", "layout { x 0, 0 \n a 8, 0 \n b 8, 4 }"] {
        let sheet = sheet(&format!("block Noted {{ in x: BOOL \n a = NOT(x)\n// {text}\nb = NOT(x)\n{layout} }}"));
        let lines = sheet.annotations().filter_map(|mark| match mark {
            marks::Mark::Text { text, .. } => Some(text),
            _ => None,
        });
        assert!(lines.collect::<Vec<_>>().join(" ").ends_with(text));
        let area = sheet.comments[0].area();
        assert!(area.max.y < part(&sheet, "b").at.y && sheet.parts.iter().all(|it| !it.footprint().overlaps(area)));
    }
}

#[test]
fn gates_have_their_signs_and_a_macro_of_the_same_name_has_none() {
    let sheet = sheet(
        "block NOR { in a: BOOL \n out b = a }
        diagram Gates { in x: BOOL \n a = AND(x, x) \n b = or(x, x) \n c = XNOR(x, x) \n d = NOR(x) }",
    );
    let drawn = ["a", "b", "c", "d"].map(|name| part(&sheet, name)).map(|it| (&*it.heading[0], it.inverts(0)));
    assert_eq!(drawn, [("& AND", false), ("≥1 OR", false), ("=1 XNOR", true), ("NOR", false)]);
}

#[test]
fn an_address_stands_on_the_terminal_or_else_in_the_box() {
    let sheet = sheet("diagram Io { in go: BOOL at %IX0.1 \n n = NOT(go) at %MX2.0 \n out on = NOT(n) at %QX0.3 }");
    let addresses: Vec<_> = sheet.parts.iter().filter_map(|it| Some((it.kind, it.address.as_deref()?))).collect();
    assert_eq!(addresses, [(PartKind::Input, "%IX0.1"), (PartKind::Output, "%QX0.3")]);
    assert_eq!((&part(&sheet, "n").notes[..], part(&sheet, "on").notes.len()), (&["%MX2.0".to_owned()][..], 0));
}
