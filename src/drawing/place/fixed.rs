//! Honouring a macro's `layout`: making room where it is too tight, and fitting in the parts that it leaves out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::drawing::{Area, Part, PartKind, Point, is_crowded, links};
use crate::model::network::Network;

/// The room for wires between two parts that are placed or parted here.
const CHANNEL: i32 = 3;

/// The parts that the layout names, and where it puts them.
pub fn fixed_positions(network: &Network) -> Vec<(usize, Point)> {
    let nodes = network.signals().enumerate();
    nodes.filter_map(|(part, node)| node.position.map(|[x, y]| (part, Point::within_reach(x, y)))).collect()
}

pub fn arrange(parts: &mut [Part], fixed: &[(usize, Point)], ranks: &[usize]) {
    // Parts at the very same place go one below another.
    let mut sorted = fixed.to_vec();
    sorted.sort_by_key(|(_, at)| *at);
    let mut lowest = FxHashMap::default();
    for (part, at) in sorted {
        let y = lowest.entry(at.x).and_modify(|y: &mut i32| *y = at.y.max(*y + 1)).or_insert(at.y);
        parts[part].at = Point { y: *y, ..at };
    }
    let placed: Vec<_> = fixed.iter().map(|(part, _)| *part).collect();
    spread(parts, &placed);
    fit_in_the_rest(parts, placed, ranks);
}

/// Stretches the sheet where parts overlap. What was in line stays in line, and nothing changes sides.
fn spread(parts: &mut [Part], placed: &[usize]) {
    let areas: Vec<_> = placed.iter().map(|part| (parts[*part].at, parts[*part].footprint())).collect();
    let (mut across, mut down) = (Axis::default(), Axis::default());
    for (position, &(at, area)) in areas.iter().enumerate() {
        across.add(at.x);
        down.add(at.y);
        for &other in areas[..position].iter().filter(|(_, other)| other.overlaps(area)) {
            let [left, right] = if at.x < other.0.x { [(at, area), other] } else { [other, (at, area)] };
            let [upper, lower] = if at.y < other.0.y { [(at, area), other] } else { [other, (at, area)] };
            let (dx, dy) = (right.0.x - left.0.x, lower.0.y - upper.0.y);
            let (width, height) = (dx + left.1.max.x - right.1.min.x + CHANNEL, upper.1.max.y - upper.0.y + 2);
            // They part in the direction in which they are more nearly apart already.
            if dx * height > dy * width {
                across.need(left.0.x, right.0.x, width);
            } else {
                down.need(upper.0.y, lower.0.y, height);
            }
        }
    }
    let (xs, ys) = (across.stretched(), down.stretched());
    for part in placed {
        let at = &mut parts[*part].at;
        *at = Point { x: xs[&at.x], y: ys[&at.y] };
    }
}

/// For each coordinate in use, how far it has to be from some lesser ones.
#[derive(Default)]
struct Axis(BTreeMap<i32, Vec<(i32, i32)>>);

impl Axis {
    fn add(&mut self, coordinate: i32) {
        self.0.entry(coordinate).or_default();
    }

    fn need(&mut self, lesser: i32, greater: i32, distance: i32) {
        self.0.entry(greater).or_default().push((lesser, distance));
    }

    fn stretched(&self) -> FxHashMap<i32, i32> {
        let (mut moved, mut shift) = (FxHashMap::default(), 0);
        for (coordinate, needs) in &self.0 {
            shift = needs.iter().map(|(lesser, distance)| moved[lesser] + distance - coordinate).fold(shift, i32::max);
            moved.insert(*coordinate, coordinate + shift);
        }
        moved
    }
}

/// Puts each part beside one that it is wired to, spreading out from those that have a place.
fn fit_in_the_rest(parts: &mut [Part], mut placed: Vec<usize>, ranks: &[usize]) {
    let mut neighbours = vec![Vec::new(); parts.len()];
    for (to, link) in links(parts) {
        neighbours[to.part].push((link.from, to));
        neighbours[link.from.part].push((link.from, to));
    }
    let mut is_placed = vec![false; parts.len()];
    placed.iter().for_each(|part| is_placed[*part] = true);
    let mut taken: Vec<_> = placed.iter().map(|part| parts[*part].footprint()).collect();
    let whole = taken.iter().copied().reduce(Area::union).unwrap_or_default();
    // On a crowded sheet the edge is too far from the box that a terminal belongs to.
    let has_terminals_at_edges = !is_crowded(parts);
    let mut strays: Vec<_> = (0..parts.len()).collect();
    strays.sort_by_key(|part| std::cmp::Reverse(ranks[*part]));

    for next in 0..parts.len() {
        let mut wishes = Vec::new();
        if next == placed.len() {
            let stray = std::iter::from_fn(|| strays.pop()).find(|part| !is_placed[*part]);
            wishes.extend(stray.map(|part| (part, Point { x: whole.min.x, y: whole.max.y + 2 })));
        }
        let anchor = placed.get(next).copied().or(wishes.first().map(|(part, _)| *part)).unwrap_or_default();
        let mut settle = |parts: &mut [Part], part: usize, wish: Point| {
            if !std::mem::replace(&mut is_placed[part], true) {
                parts[part].at = wish;
                parts[part].at.y += nearest_gap(parts[part].footprint(), &taken);
                taken.push(parts[part].footprint());
                placed.push(part);
            }
        };
        wishes.into_iter().for_each(|(part, wish)| settle(parts, part, wish));
        for (from, to) in &neighbours[anchor] {
            let (source, reader) = (&parts[from.part], &parts[to.part]);
            let rise = reader.pin_row(to.pin) - source.pin_row(from.pin);
            let distance = source.width + source.trail() + CHANNEL + reader.lead();
            let (part, mut wish) = match to.part == anchor {
                true => (from.part, reader.at.moved(-distance, rise)),
                false => (to.part, source.at.moved(distance, -rise)),
            };
            match &parts[part] {
                _ if !has_terminals_at_edges => {}
                it if it.kind == PartKind::Input => wish.x = wish.x.min(whole.min.x - CHANNEL - it.trail() - it.width),
                it if it.kind == PartKind::Output => wish.x = wish.x.max(whole.max.x + CHANNEL + it.lead()),
                _ => {}
            }
            settle(parts, part, wish);
        }
    }
}

/// How far down, or up, an area has to move to be clear of others.
fn nearest_gap(area: Area, taken: &[Area]) -> i32 {
    let area = area.grown(1, i32::from(area.max.y > area.min.y));
    let mut in_line: Vec<_> = taken.iter().filter(|other| other.shares_columns(area)).collect();
    in_line.sort_by_key(|other| other.min.y);
    let down =
        in_line.iter().fold(0, |shift, it| if hits(area, shift, it) { it.max.y + 1 - area.min.y } else { shift });
    let up = gap_above(area, taken);
    if down <= -up { down } else { up }
}

/// How far an area has to move up to be clear of others, as a number below zero.
pub fn gap_above(area: Area, taken: &[Area]) -> i32 {
    let mut in_line: Vec<_> = taken.iter().filter(|other| other.shares_columns(area)).collect();
    in_line.sort_by_key(|other| other.max.y);
    in_line.iter().rfold(0, |shift, it| if hits(area, shift, it) { it.min.y - 1 - area.max.y } else { shift })
}

/// Whether an area shares rows with another once it has moved down by `shift`.
fn hits(area: Area, shift: i32, other: &Area) -> bool {
    other.min.y <= area.max.y + shift && area.min.y + shift <= other.max.y
}
