//! The author's arrangement: where boxes stand, and which box a comment is about.

use rustc_hash::FxHashMap;

use crate::iec::order::has_positions;
use crate::iec::project::{DrawnElement, ElementKind, Pixel};
use crate::model::network::{NetworkNode, NodeKind};

/// The editors' pixels in one unit of our grid.
const PIXELS: Pixel = Pixel { x: 12, y: 16 };
/// A larger body was not arranged by hand.
const MOST_BOXES: usize = 1000;
/// How many boxes above and below a comment are tried as the nearest.
const NEIGHBOURS: usize = 64;

/// Gives each node the place of its element, if it has one. A box that would overlap another is moved down.
pub fn place(nodes: &mut [NetworkNode], positions: impl Iterator<Item = Option<Pixel>>) {
    let drawn = nodes.iter_mut().zip(positions).filter(|(node, _)| !matches!(node.kind, NodeKind::Constant(_)));
    let mut figures: Vec<_> = drawn.filter_map(|(node, position)| Some((position?, node))).collect();
    if figures.is_empty() || figures.len() > MOST_BOXES {
        return;
    }
    figures.sort_by_key(|(position, _)| (position.y, position.x));
    let (left, top) = (figures.iter().map(|(position, _)| position.x).min().unwrap_or(0), figures[0].0.y);
    let mut floors = FxHashMap::<i32, i32>::default();
    for (position, node) in figures {
        let (x, [width, height]) = ((position.x - left) / PIXELS.x, room_for(node));
        let floor = (x..x + width).filter_map(|column| floors.get(&column).copied());
        let y = floor.fold((position.y - top) / PIXELS.y, i32::max);
        floors.extend((x..x + width).map(|column| (column, y + height)));
        node.position = Some([x, y]);
    }
}

/// In grid units, with the space that it needs around it.
fn room_for(node: &NetworkNode) -> [i32; 2] {
    let width = node.name.as_str().chars().count().min(40) as i32 / 2 + 4;
    match &node.kind {
        NodeKind::Box(call) => [width.max(8), call.inputs.len().max(call.outputs.len()).clamp(2, 200) as i32 + 3],
        _ => [width.max(5), 2],
    }
}

/// Each comment, with the element that makes the node which it is about, or with itself if there is none.
pub fn comments(elements: &[DrawnElement]) -> Vec<(usize, &str)> {
    let is_maker = |at: &usize| elements[*at].is_block() || elements[*at].target().is_some();
    let mut readers = vec![None; elements.len()];
    for (at, element) in elements.iter().enumerate().rev() {
        let wires = element.sources().filter(|source| !matches!(elements[source.element].kind, ElementKind::PowerRail));
        wires.for_each(|source| readers[source.element] = Some(at));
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
        ElementKind::Comment(text) | ElementKind::Title(text) => Some((subject(at).unwrap_or(at), text.as_str())),
        _ => None,
    });
    comments.collect()
}

/// `candidates` are in order from the top.
fn nearest(here: Pixel, candidates: &[usize], elements: &[DrawnElement]) -> Option<usize> {
    let level = candidates.partition_point(|at| elements[*at].position.y < here.y);
    // A comment more often stands above its subject, or beside it, than below.
    let distance = |there: Pixel| (there.x - here.x).abs() / 2 + (there.y - here.y).max(3 * (here.y - there.y));
    let near = candidates.iter().copied().skip(level.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
    near.min_by_key(|at| distance(elements[*at].position))
}
