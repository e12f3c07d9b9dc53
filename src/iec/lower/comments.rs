//! Which node each of the author's comments stands before.

use rustc_hash::FxHashMap;

use crate::iec::order::has_positions;
use crate::iec::places::Places;
use crate::iec::project::{DrawnElement, ElementKind, Pixel};
use crate::model::network::NetworkNode;

/// How many elements above and below a comment are tried as the nearest.
const NEIGHBOURS: usize = 64;

/// Gives each comment to the first node of the nearest rung or network. `made` pairs elements with the nodes that they
/// became. If they became none, the comments are handed back.
pub fn attach(
    nodes: &mut [NetworkNode],
    elements: &[DrawnElement],
    places: &Places,
    made: impl Iterator<Item = (usize, usize)>,
) -> String {
    let mut first_nodes = FxHashMap::default();
    for (element, node) in made {
        let first = first_nodes.entry(places.number(element)).or_insert(node);
        *first = node.min(*first);
    }
    let first_node = |element: usize| first_nodes.get(&places.number(element)).copied();
    let mut from_the_top: Vec<_> = (0..elements.len()).collect();
    from_the_top.sort_by_key(|at| elements[*at].position.y);
    let is_subject = |at: &usize| elements[*at].is_logic() && first_node(*at).is_some();
    let subjects: Vec<_> = from_the_top.iter().copied().filter(is_subject).collect();

    let (is_placed, mut spare) = (has_positions(elements), String::new());
    for at in from_the_top {
        let (ElementKind::Comment(text) | ElementKind::Title(text)) = &elements[at].kind else { continue };
        let next = || subjects.get(subjects.partition_point(|other| *other < at)).or(subjects.last()).copied();
        let subject = if is_placed { nearest(elements[at].position, &subjects, elements) } else { next() };
        let comment = subject.and_then(first_node).map_or(&mut spare, |node| &mut nodes[node].comment);
        for line in text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
            comment.extend([if comment.is_empty() { "" } else { "\n" }, line]);
        }
    }
    spare
}

/// `candidates` are in order from the top.
fn nearest(here: Pixel, candidates: &[usize], elements: &[DrawnElement]) -> Option<usize> {
    let level = candidates.partition_point(|at| elements[*at].position.y < here.y);
    // A comment more often stands above its subject, or beside it, than below.
    let distance = |there: Pixel| (there.x - here.x).abs() / 2 + (there.y - here.y).max(3 * (here.y - there.y));
    let near = candidates.iter().copied().skip(level.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
    near.min_by_key(|at| distance(elements[*at].position))
}
