//! The author's arrangement: where boxes stand, and which box a comment is about.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::formats::plcopen::model::{Element, ElementKind, Point};
use crate::formats::plcopen::order::has_positions;

/// The editors' pixels in one unit of our grid.
const PIXELS: Point = Point { x: 12, y: 16 };
/// A larger body was not arranged by hand.
const MOST_BOXES: usize = 1000;
/// How many boxes above and below a comment are tried as the nearest.
const NEIGHBOURS: usize = 64;

/// A statement to place.
pub struct Figure {
    pub name: String,
    pub position: Point,
    /// In grid units, with the space that it needs around it.
    pub size: Point,
}

/// The `layout` section, in which a box that would overlap another is moved down.
pub fn section(mut figures: Vec<Figure>) -> String {
    if figures.is_empty() || figures.len() > MOST_BOXES {
        return String::new();
    }
    figures.sort_by_key(|figure| (figure.position.y, figure.position.x));
    let (left, top) = (figures.iter().map(|figure| figure.position.x).min().unwrap_or(0), figures[0].position.y);
    let (mut text, mut floors) = ("\n    layout {\n".to_owned(), FxHashMap::<i32, i32>::default());
    for Figure { name, position, size } in figures {
        let x = (position.x - left) / PIXELS.x;
        let floor = (x..x + size.x).filter_map(|column| floors.get(&column).copied());
        let y = floor.fold((position.y - top) / PIXELS.y, i32::max);
        floors.extend((x..x + size.x).map(|column| (column, y + size.y)));
        _ = writeln!(text, "        {name} {x}, {y}");
    }
    text + "    }\n"
}

/// Each comment, with the element that makes the statement which it is about, or with itself if there is none.
pub fn comments(elements: &[Element]) -> Vec<(usize, &str)> {
    let is_maker = |at: &usize| elements[*at].is_block() || elements[*at].is_sink();
    let mut readers = vec![None; elements.len()];
    for (at, element) in elements.iter().enumerate().rev() {
        let wires = element.links().filter(|link| !matches!(elements[link.source].kind, ElementKind::PowerRail));
        wires.for_each(|link| readers[link.source] = Some(at));
    }
    let mut wired: Vec<_> = (0..elements.len()).filter(|at| is_maker(at) || readers[*at].is_some()).collect();
    wired.sort_by_key(|at| elements[*at].position.y);
    let is_placed = has_positions(elements);
    let subject = |at: usize| {
        let next = || wired.get(wired.partition_point(|other| *other < at)).copied();
        let near = if is_placed { nearest(elements[at].position, &wired, elements) } else { next() };
        std::iter::successors(near, |at| readers[*at]).take(NEIGHBOURS).find(is_maker)
    };
    let comments = elements.iter().enumerate().filter_map(|(at, element)| match &element.kind {
        ElementKind::Comment(text) => Some((subject(at).unwrap_or(at), text.as_str())),
        _ => None,
    });
    comments.collect()
}

/// `candidates` are in order from the top.
fn nearest(here: Point, candidates: &[usize], elements: &[Element]) -> Option<usize> {
    let level = candidates.partition_point(|at| elements[*at].position.y < here.y);
    // A comment more often stands above its subject, or beside it, than below.
    let distance = |there: Point| (there.x - here.x).abs() / 2 + (there.y - here.y).max(3 * (here.y - there.y));
    let near = candidates.iter().copied().skip(level.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
    near.min_by_key(|at| distance(elements[*at].position))
}
