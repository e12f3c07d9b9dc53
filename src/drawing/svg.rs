//! A body as an SVG picture: its sheet, its rungs or its chart.

use std::io;
use std::ops::Range;

use quick_xml::Writer;
use quick_xml::events::BytesText;

use super::figure::{Figure, Shape};
use super::marks::{Anchor, Fill, Ink, JUNCTION_RADIUS, Mark, Spot};
use super::{Part, Sheet, TextSize, Wire, elide};
use crate::fbd::Workspace;
use crate::model::Unit;
use crate::model::network::Drawing;

/// Pixels to a grid unit.
const SCALE: f32 = 16.0;
const PAPER: &str = "#ffffff";
const LINE: &str = "#3b4656";
const FONTS: &str = "'DejaVu Sans Mono', Menlo, Consolas, 'Liberation Mono', monospace";

/// In grid units. Rungs are at least so wide, and only a wider one sticks out of the others.
const RUNG_WIDTHS: [f32; 2] = [44.0, 72.0];

type Xml = Writer<Vec<u8>>;

/// As its author drew it. The rungs of a chart's actions stand below the chart.
pub fn picture_of(unit: &Unit, workspace: &Workspace) -> io::Result<Vec<u8>> {
    Ok(pages_of(unit, workspace, f32::INFINITY)?.concat())
}

/// The same, cut between networks or rungs into pictures that are at most `tallest` grid units high where they can be.
pub fn pages_of(unit: &Unit, workspace: &Workspace, tallest: f32) -> io::Result<Vec<Vec<u8>>> {
    let drawing = unit.network().map(|network| &network.drawing);
    let is_whole = |it: &&Drawing| it.chart.is_some() || it.rungs.iter().any(|rung| rung.action.is_none());
    let Some(Drawing { rungs, chart }) = drawing.filter(is_whole) else {
        return sheet_pages(&Sheet::of(unit, workspace), tallest);
    };
    let width = Figure::width_of_rungs(rungs).clamp(RUNG_WIDTHS[0], RUNG_WIDTHS[1]);
    let chart = chart.as_ref().map(|chart| Figure::of_chart(chart, None));
    let ladder = (!rungs.is_empty()).then(|| Figure::of_rungs(rungs, None, width));
    let ladder_top = chart.as_ref().map_or(0.0, |chart| chart.size[1]);
    let cuts = ladder.iter().flat_map(|ladder| &ladder.bands).map(|band| ladder_top + band.top);
    let figures: Vec<_> = chart.iter().map(|it| (0.0, it)).chain(ladder.iter().map(|it| (ladder_top, it))).collect();
    let size = figures.iter().fold([0.0_f32; 2], |[width, _], (top, it)| [width.max(it.size[0]), top + it.size[1]]);
    let page = |rows: Range<f32>| {
        document(unit.name.as_str(), [0.0, rows.start], [size[0], rows.end - rows.start], |xml| {
            for (top, figure) in &figures {
                let bands = figure.bands.iter().filter(|it| top + it.bottom > rows.start && top + it.top < rows.end);
                xml.create_element("g")
                    .with_attribute(("transform", &*format!("translate(0 {})", pixels(*top))))
                    .write_inner_content(|xml| bands.flat_map(|band| &band.shapes).try_for_each(|it| shape(xml, it)))?;
            }
            Ok(())
        })
    };
    strips(0.0..size[1], cuts, tallest).into_iter().map(page).collect()
}

/// Each ends at the last of the rising `cuts` that keeps it within `tallest`.
fn strips(whole: Range<f32>, cuts: impl Iterator<Item = f32>, tallest: f32) -> Vec<Range<f32>> {
    let (mut strips, mut open) = (Vec::new(), whole.start..whole.start);
    for cut in cuts.chain([whole.end]) {
        if cut - open.start > tallest && !open.is_empty() {
            strips.push(open.clone());
            open.start = open.end;
        }
        open.end = cut;
    }
    strips.push(open);
    strips
}

fn shape(xml: &mut Xml, shape: &Shape) -> io::Result<()> {
    match shape {
        Shape::Mark(each) => mark(xml, each),
        Shape::Line { points, is_heavy, .. } => polyline(xml, points, if *is_heavy { "2" } else { "1.3" }),
        Shape::Term { at, text, .. } => mark(
            xml,
            &Mark::Text { at: *at, text: text.clone(), size: TextSize::Normal, anchor: Anchor::Start, ink: Ink::Plain },
        ),
        Shape::Lamp { .. } | Shape::Value { .. } | Shape::Question { .. } => Ok(()),
    }
}

fn polyline(xml: &mut Xml, points: &[Spot], width: &str) -> io::Result<()> {
    let points = list(points.iter().copied());
    empty(xml, "polyline", &[("points", &points), ("fill", "none"), ("stroke", LINE), ("stroke-width", width)])
}

fn sheet_pages(sheet: &Sheet, tallest: f32) -> io::Result<Vec<Vec<u8>>> {
    let area = sheet.area.grown(1, 2);
    let ([left, top], [right, bottom]) = (area.min.spot(0.0, 0.0), area.max.spot(0.0, 0.0));
    let page = |rows: Range<f32>| {
        let parts = || sheet.parts.iter().filter(|part| rows.contains(&(part.at.y as f32)));
        let wires = || sheet.wires.iter().filter(|wire| wire.points.iter().any(|it| rows.contains(&(it.y as f32))));
        let is_elsewhere =
            |it: &Mark| matches!(it, Mark::Text { at, .. } | Mark::Divider([at, _]) if !rows.contains(&at[1]));
        document(&sheet.title, [left, rows.start], [right - left, rows.end - rows.start], |xml| {
            parts().flat_map(Part::pin_marks).try_for_each(|each| mark(xml, &each))?;
            wires().rev().try_for_each(|each| wire(xml, each))?;
            for each in wires().filter(|wire| wire.junction > 0) {
                circle(xml, each.branch()[0].spot(0.0, 0.0), JUNCTION_RADIUS, LINE)?;
            }
            sheet.annotations().filter(|it| !is_elsewhere(it)).try_for_each(|each| mark(xml, &each))?;
            parts().flat_map(Part::marks).try_for_each(|each| mark(xml, &each))
        })
    };
    strips(top..bottom, sheet.dividers.iter().map(|row| *row as f32), tallest).into_iter().map(page).collect()
}

fn document(
    title: &str,
    corner: Spot,
    size: Spot,
    draw: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<Vec<u8>> {
    let ([left, top], [width, height]) = (corner.map(pixels), size.map(pixels));
    let size = [("width", &*width), ("height", &*height)];
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 1);
    xml.create_element("svg")
        .with_attributes([("xmlns", "http://www.w3.org/2000/svg"), ("font-family", FONTS)])
        .with_attributes(size)
        .with_attribute(("viewBox", &*format!("{left} {top} {width} {height}")))
        .write_inner_content(|xml| {
            xml.create_element("title").write_text_content(words(&elide(title, 200)))?;
            let paper = xml.create_element("rect").with_attributes([("x", &*left), ("y", &*top), ("fill", PAPER)]);
            paper.with_attributes(size).write_empty()?;
            draw(xml)
        })?;
    Ok([xml.into_inner(), b"\n".to_vec()].concat())
}

fn wire(xml: &mut Xml, wire: &Wire) -> io::Result<()> {
    let points = list(wire.branch().iter().map(|point| point.spot(0.0, 0.0)));
    let mut line = |colour, style: &[(&str, &str)]| {
        let attributes = [("points", &*points), ("fill", "none"), ("stroke", colour)];
        empty(xml, "polyline", &[&attributes, style].concat())
    };
    if !wire.is_feedback {
        return line(LINE, &[("stroke-width", "1.3")]);
    }
    line(LINE, &[("stroke-width", "3.6")])?;
    line(PAPER, &[("stroke-width", "2"), ("stroke-dasharray", "5 5")])
}

fn mark(xml: &mut Xml, mark: &Mark) -> io::Result<()> {
    match mark {
        Mark::Frame { min, max, fill } => {
            let [x, y, width, height] = [min[0], min[1], max[0] - min[0], max[1] - min[1]].map(pixels);
            let place = [("x", &*x), ("y", &y), ("width", &width), ("height", &height)];
            empty(xml, "rect", &[&place[..], &[("fill", fill_colour(*fill)), ("stroke", LINE)]].concat())
        }
        Mark::Tag { corners, fill } => {
            let points = list(corners.iter().copied());
            empty(xml, "polygon", &[("points", &points), ("fill", fill_colour(*fill)), ("stroke", LINE)])
        }
        Mark::Line(ends) => empty(xml, "polyline", &[("points", &list(*ends)), ("stroke", LINE)]),
        Mark::Stroke(ends) => polyline(xml, ends, "2"),
        Mark::Gap([min, max]) => {
            let [x, y, width, height] = [min[0], min[1], max[0] - min[0], max[1] - min[1]].map(pixels);
            empty(xml, "rect", &[("x", &x), ("y", &y), ("width", &width), ("height", &height), ("fill", PAPER)])
        }
        Mark::Divider(ends) => empty(xml, "polyline", &[("points", &list(*ends)), ("stroke", "#c9d0da")]),
        Mark::Ring { centre, radius } => circle(xml, *centre, *radius, PAPER),
        Mark::Text { at: [x, y], text, size, anchor, ink } => {
            let [x, baseline, size] = [*x, y + 0.28 * size.height(), size.height()].map(pixels);
            let anchor = match anchor {
                Anchor::Start => None,
                Anchor::Middle => Some(("text-anchor", "middle")),
                Anchor::End => Some(("text-anchor", "end")),
            };
            xml.create_element("text")
                .with_attributes([("x", &*x), ("y", &baseline), ("font-size", &size), ("fill", ink_colour(*ink))])
                .with_attributes(anchor.into_iter().chain((*ink == Ink::Heading).then_some(("font-weight", "bold"))))
                .write_text_content(words(text))
                .map(drop)
        }
    }
}

fn circle(xml: &mut Xml, [x, y]: Spot, radius: f32, fill: &str) -> io::Result<()> {
    let [x, y, radius] = [x, y, radius].map(pixels);
    empty(xml, "circle", &[("cx", &x), ("cy", &y), ("r", &radius), ("fill", fill), ("stroke", LINE)])
}

fn empty(xml: &mut Xml, name: &str, attributes: &[(&str, &str)]) -> io::Result<()> {
    xml.create_element(name).with_attributes(attributes.iter().copied()).write_empty().map(drop)
}

/// XML has no way to write these two code points.
fn words(text: &str) -> BytesText<'static> {
    BytesText::new(&text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

fn pixels(length: f32) -> String {
    ((length * SCALE * 10.0).round() / 10.0).to_string()
}

fn list(spots: impl IntoIterator<Item = Spot>) -> String {
    spots.into_iter().map(|spot| spot.map(pixels).join(",")).collect::<Vec<_>>().join(" ")
}

fn fill_colour(fill: Fill) -> &'static str {
    match fill {
        Fill::Box => "#f7f9fc",
        Fill::Heading => "#dde6f3",
        Fill::Expression => "#fdf8ea",
        Fill::Terminal => "#e9eef4",
    }
}

fn ink_colour(ink: Ink) -> &'static str {
    match ink {
        Ink::Plain | Ink::Heading => "#18202b",
        Ink::Faint => "#36404e",
        Ink::Comment => "#1f6a5c",
        Ink::Literal | Ink::Range => "#7a3fb0",
    }
}
