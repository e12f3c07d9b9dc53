//! Pushing a routed sheet together from the right. In each row things keep their order, so no wire changes its way.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::drawing::{Inlet, Part, PartKind, PinId, Wire};

/// What moves as one, and the x that it had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Piece {
    x: i32,
    /// The net whose corners at this x it holds. With none, it is the parts that are in line here.
    net: Option<PinId>,
}

/// For each row, the first and last x of the pieces in it.
#[derive(Default)]
struct Rows(FxHashMap<i32, Vec<(i32, i32, Piece)>>);

pub fn squeeze(parts: &mut [Part], wires: &mut [Wire]) {
    let (mut everything, mut boxes) = (Rows::default(), Rows::default());
    for part in &*parts {
        let (left, right) = (part.at.x, part.at.x + part.width);
        for row in 0..part.height() {
            let pin = usize::try_from(row - part.pin_row(0)).unwrap_or(usize::MAX);
            let lead = part.inputs.get(pin).map_or(0, |inlet| inlet.lead());
            let trail = part.outputs.get(pin).map_or(0, |outlet| outlet.trail());
            everything.add(part.at.y + row, left - lead, right + trail, piece_of(part));
            let has_frame = part.inputs.get(pin).and_then(Inlet::link).is_some_and(|link| link.is_connector);
            boxes.add(part.at.y + row, if has_frame { left - lead } else { left }, right + 1, piece_of(part));
        }
        // A box keeps a clear row between itself and a box or a connector below it.
        if !part.is_terminal() {
            boxes.add(part.at.y + part.height(), left, right + 1, piece_of(part));
        }
    }
    for wire in &*wires {
        for [a, b] in wire.points[1..wire.points.len() - 1].array_windows().filter(|[a, b]| a.x == b.x) {
            let piece = Piece { x: a.x, net: Some(wire.from) };
            (a.y.min(b.y)..=a.y.max(b.y)).for_each(|y| everything.add(y, a.x, a.x, piece));
        }
    }

    let mut slack: Vec<_> = everything.slack().chain(boxes.slack()).collect();
    slack.sort_unstable();
    let mut moves = FxHashMap::<Piece, i32>::default();
    for &(piece, neighbour, room) in &slack {
        // A neighbour that comes later can only move further away.
        let most = room + neighbour.and_then(|neighbour| moves.get(&neighbour)).unwrap_or(&0);
        moves.entry(piece).and_modify(|distance| *distance = most.min(*distance)).or_insert(most);
    }
    tighten_turns(wires, &slack, &mut moves);
    for part in &mut *parts {
        part.at.x -= moves[&piece_of(part)];
    }
    for Wire { from, to, points, .. } in wires {
        let [first, corners @ .., last] = &mut points[..] else { continue };
        (*first, *last) = (parts[from.part].output_point(from.pin), parts[to.part].input_point(to.pin));
        corners.iter_mut().for_each(|point| point.x -= moves[&Piece { x: point.x, net: Some(*from) }]);
    }
}

/// Where a wire turns back on its left, nothing holds it from that side, so it is drawn in to what it goes round.
fn tighten_turns(wires: &[Wire], slack: &[(Piece, Option<Piece>, i32)], moves: &mut FxHashMap<Piece, i32>) {
    let reached_from_left = |wire: &Wire| {
        let across = wire.points.array_windows().filter(|[a, b]| a.y == b.y);
        across.map(|[a, b]| Piece { x: a.x.max(b.x), net: Some(wire.from) }).collect::<Vec<_>>()
    };
    let held: FxHashSet<_> = wires.iter().flat_map(reached_from_left).collect();
    let mut on_the_right = BTreeMap::<_, Vec<_>>::new();
    for (piece, neighbour, room) in slack {
        if let Some(turn) = neighbour.filter(|it| it.net.is_some() && it != piece && !held.contains(it)) {
            on_the_right.entry(turn).or_default().push((piece, room));
        }
    }
    for (turn, others) in on_the_right.into_iter().rev() {
        let least = others.into_iter().map(|(piece, room)| moves[piece] - room).max();
        moves.extend(least.map(|distance| (turn, distance)));
    }
}

/// Inputs are in line at their right ends.
fn piece_of(part: &Part) -> Piece {
    Piece { x: part.at.x + if part.kind == PartKind::Input { part.width } else { 0 }, net: None }
}

impl Rows {
    fn add(&mut self, y: i32, left: i32, right: i32, piece: Piece) {
        self.0.entry(y).or_default().push((left, right, piece));
    }

    /// Each piece, its neighbour on the left in some row if it has one, and how much nearer it may come.
    fn slack(self) -> impl Iterator<Item = (Piece, Option<Piece>, i32)> {
        self.0.into_values().flat_map(|mut row| {
            row.sort_unstable();
            row.dedup();
            (0..row.len()).map(move |at| match (row[at], at.checked_sub(1).map(|before| row[before])) {
                ((left, _, piece), Some((_, right, neighbour))) => (piece, Some(neighbour), (left - right - 1).max(0)),
                ((left, _, piece), None) => (piece, None, left.max(0)),
            })
        })
    }
}
