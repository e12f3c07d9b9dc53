//! Where the author's boxes stand on our grid.

use rustc_hash::FxHashMap;

use crate::iec::project::Pixel;
use crate::model::network::{NetworkNode, NodeKind};

/// The editors' pixels in one unit of our grid.
const PIXELS: Pixel = Pixel { x: 12, y: 16 };
/// A larger body was not arranged by hand.
const MOST_BOXES: usize = 1000;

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
