//! Whatever the rungs or the chart, no text lies on another or on a line.

use super::*;
use crate::iec::WrittenPou;
use crate::source::FileId;
use crate::value::Name;

fn figure(body: &str) -> Figure {
    let pou = WrittenPou::read(body, Span::new(FileId::MAIN, 0..body.len()), &Name::new("Main"), true);
    let drawing = pou.unwrap_or_else(|error| panic!("{error} in {body}")).unwrap().drawing;
    drawing.chart.map_or_else(|| Figure::of_rungs(&drawing.rungs, None, 40.0), |chart| Figure::of_chart(&chart, None))
}

#[track_caller]
fn assert_is_clear(body: &str) {
    let (figure, mut texts, mut lines) = (figure(body), Vec::new(), Vec::new());
    let area = |[x, y]: Spot, text: &str, size: TextSize, anchor| {
        let left = x - size.width(text)
            * [Anchor::Start, Anchor::Middle, Anchor::End].iter().position(|it| *it == anchor).unwrap() as f32
            / 2.0;
        [[left, y - 0.4], [left + size.width(text), y + 0.4]]
    };
    for shape in figure.bands.iter().flat_map(|band| &band.shapes) {
        match shape {
            Shape::Mark(Mark::Text { at, text, size, anchor, .. }) => {
                texts.push((text, area(*at, text, *size, *anchor)))
            }
            Shape::Term { at, text, .. } => texts.push((text, area(*at, text, TextSize::Normal, Anchor::Start))),
            Shape::Line { points, is_heavy: false, .. } => {
                lines.extend(
                    points
                        .array_windows()
                        .map(|[a, b]| [[a[0].min(b[0]), a[1].min(b[1])], [a[0].max(b[0]), a[1].max(b[1])]]),
                );
            }
            _ => {}
        }
    }
    let overlap = |a: &[Spot; 2], b: &[Spot; 2]| (0..2).all(|axis| a[0][axis] < b[1][axis] && b[0][axis] < a[1][axis]);
    for (at, (text, area)) in texts.iter().enumerate() {
        assert!(
            !texts[..at].iter().map(|it| &it.1).chain(&lines).any(|other| overlap(area, other)),
            "`{text}` is covered in\n{body}"
        );
        assert!(
            (0..2).all(|axis| area[0][axis] >= 0.0 && area[1][axis] <= figure.size[axis]),
            "`{text}` is outside in\n{body}"
        );
    }
}

fn name(random: &mut fastrand::Rng) -> String {
    "x".repeat(random.usize(1..14))
}

fn series(random: &mut fastrand::Rng, depth: usize) -> String {
    let item = |random: &mut fastrand::Rng| match random.u8(..if depth < 3 { 8 } else { 5 }) {
        0 | 1 => format!("[/{}]", name(random)),
        2 => format!("(S {})", name(random)),
        3 => format!("(= {})", name(random)),
        4 => format!("TON {}(-IN, PT := {}, Q-, ET =>)", name(random), name(random)),
        5 => format!(
            "CTUD c(-CU, R := <{}>, PV := 3, QU-, QD => <{}>)",
            series(random, depth + 1),
            series(random, depth + 1)
        ),
        _ => format!("<{} | {}>", series(random, depth + 1), series(random, depth + 1)),
    };
    (0..random.usize(1..4)).map(|_| item(random)).collect::<Vec<_>>().join(" ")
}

#[test]
fn rungs_are_clear() {
    for mut random in (0..200).map(fastrand::Rng::with_seed) {
        let rungs: String = (0..3)
            .map(|_| format!("// {}\nRUNG {};\n", "word ".repeat(random.usize(..30)), series(&mut random, 0)))
            .collect();
        assert_is_clear(&format!("VAR x AT %IX0.0 : BOOL; xx AT %QX10.7 : BOOL; END_VAR\n{rungs}"));
    }
}

#[test]
fn charts_are_clear() {
    for mut random in (0..300).map(fastrand::Rng::with_seed) {
        let (count, mut text) = (random.usize(1..9), String::new());
        for step in 0..count {
            let actions: String = (0..random.usize(..4)).map(|_| format!("{}(L, T#5s); ", name(&mut random))).collect();
            text += &format!("{}STEP s{step}: {actions}END_STEP\n", if step == 0 { "INITIAL_" } else { "" });
        }
        for _ in 0..random.usize(..12) {
            let [from, to] = [(); 2].map(|()| {
                let first = random.usize(..count);
                if count > 1 && random.u8(..4) == 0 {
                    format!("(s{first}, s{})", (first + 1) % count)
                } else {
                    format!("s{first}")
                }
            });
            text += &format!("TRANSITION FROM {from} TO {to} := {} AND y; END_TRANSITION\n", name(&mut random));
        }
        assert_is_clear(&text);
    }
}

#[test]
fn a_long_chart_with_a_way_out_of_each_step_runs_straight_down() {
    let step = |at: usize| {
        let ways = [0, at + 1].map(|to| format!("TRANSITION FROM s{at} TO s{to} := x; END_TRANSITION\n"));
        format!("{}STEP s{at}: END_STEP\n{}", if at == 0 { "INITIAL_" } else { "" }, ways.concat())
    };
    let figure = figure(&((0..20).map(step).collect::<String>() + "STEP s20: END_STEP"));
    let corners: Vec<_> = (0..=20).map(|step| figure.target(Subject::Step(step)).unwrap().area[0]).collect();
    assert!(corners.array_windows().all(|[upper, lower]| upper[0] == lower[0] && upper[1] < lower[1]));
}
