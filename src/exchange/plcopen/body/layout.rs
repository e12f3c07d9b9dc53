//! The author's arrangement: where boxes stand, and which box a comment is about.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::exchange::plcopen::model::{Element, ElementKind, Point};
use crate::exchange::plcopen::order::has_positions;

/// The editors' pixels in one unit of our grid. Our boxes are wider than theirs.
const PIXELS: Point = Point { x: 7, y: 14 };
/// A larger body was not arranged by hand.
const MOST_BOXES: usize = 1000;
/// How many boxes above and below a comment are tried as the nearest.
const NEIGHBOURS: usize = 32;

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

/// Each comment, with the nearest element that makes a statement, or with itself if there is none.
pub fn comments(elements: &[Element]) -> Vec<(usize, &str)> {
    let mut makers: Vec<_> =
        (0..elements.len()).filter(|at| elements[*at].is_block() || elements[*at].is_sink()).collect();
    let is_placed = has_positions(elements);
    makers.sort_by_key(|at| elements[*at].position.y);
    let subject = |at: usize| {
        if !is_placed {
            return makers.get(makers.partition_point(|maker| *maker < at));
        }
        let here = elements[at].position;
        let level = makers.partition_point(|maker| elements[*maker].position.y < here.y);
        // A comment more often stands above its subject, or beside it, than below.
        let distance = |there: Point| (there.x - here.x).abs() / 4 + (there.y - here.y).max(2 * (here.y - there.y));
        let near = makers.iter().skip(level.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
        near.min_by_key(|maker| distance(elements[**maker].position))
    };
    let comments = elements.iter().enumerate().filter_map(|(at, element)| match &element.kind {
        ElementKind::Comment(text) => Some((subject(at).copied().unwrap_or(at), text.as_str())),
        _ => None,
    });
    comments.collect()
}
