//! Which element each of the author's comments is about.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::order::has_positions;
use super::places::Places;
use super::project::{DrawnElement, ElementKind, Pixel};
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
    let (first_node, mut spare) = (|element: usize| first_nodes.get(&places.number(element)).copied(), String::new());
    for (text, subject) in subjects(elements, 0..elements.len(), |at| first_node(at).is_some()) {
        append(subject.and_then(first_node).map_or(&mut spare, |node| &mut nodes[node].comment), text);
    }
    spare
}

/// Each comment in a range of the elements, with the nearest element of logic that `can_have` one.
pub fn subjects(
    elements: &[DrawnElement],
    range: Range<usize>,
    can_have: impl Fn(usize) -> bool,
) -> Vec<(&str, Option<usize>)> {
    let (is_placed, mut from_the_top) = (has_positions(&elements[range.clone()]), Vec::from_iter(range));
    from_the_top.sort_by_key(|at| elements[*at].position.y);
    let is_title = |at: &usize| matches!(elements[*at].kind, ElementKind::Title(_));
    let is_subject = |at: &usize| (elements[*at].is_logic() || is_title(at)) && can_have(*at);
    let subjects: Vec<_> = from_the_top.iter().copied().filter(is_subject).collect();
    let with_subject = |at: usize| {
        let (ElementKind::Comment(text) | ElementKind::Title(text)) = &elements[at].kind else { return None };
        let next = || subjects.get(subjects.partition_point(|other| *other < at)).or(subjects.last()).copied();
        let near = || nearest(elements[at].position, &subjects, |other| elements[*other].position);
        Some((
            text.as_str(),
            if is_subject(&at) {
                Some(at)
            } else if is_placed {
                near().copied()
            } else {
                next()
            },
        ))
    };
    from_the_top.into_iter().filter_map(with_subject).collect()
}

/// One line of a comment in text, without its `//` or its brackets.
pub fn without_marks(line: &str) -> &str {
    let line = line.trim();
    line.strip_prefix("//").unwrap_or_else(|| line.trim_start_matches("(*").trim_end_matches("*)"))
}

/// Adds the lines of `text` that are not blank.
pub fn append(comment: &mut String, text: &str) {
    for line in text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
        comment.extend([if comment.is_empty() { "" } else { "\n" }, line]);
    }
}

/// `candidates` are in order from the top.
pub fn nearest<T>(here: Pixel, candidates: &[T], position: impl Fn(&T) -> Pixel) -> Option<&T> {
    let level = candidates.partition_point(|it| position(it).y < here.y);
    // A comment more often stands above its subject, or beside it, than below.
    let distance = |there: Pixel| (there.x - here.x).abs() / 2 + (there.y - here.y).max(3 * (here.y - there.y));
    let near = candidates.iter().skip(level.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
    near.min_by_key(|it| distance(position(it)))
}
