//! What lies on each point of the grid, and the cheapest way across it for one more wire.

use std::collections::BTreeMap;

use super::tiles::Tiles;
use crate::drawing::Point;

/// Costs, in steps of one grid unit.
pub const BEND: i32 = 5;
pub const CROSSING: i32 = 9;

const HEADINGS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
const EAST: u8 = 0;

pub type NetId = u32;

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub is_blocked: bool,
    /// The point in front of a pin is kept for that pin's net.
    pub kept_for: Option<NetId>,
    /// The nets that pass across and down. A corner or a junction takes both.
    pub lines: [Option<NetId>; 2],
}

#[derive(Default)]
pub struct Grid {
    cells: Tiles<Cell>,
    /// The points on the straight way to each pin. Other nets had better not run along them.
    pub approaches: Tiles<Option<NetId>>,
    /// How many steps all searches have tried.
    pub work: usize,
}

/// A point, and the heading on which a wire reaches it.
type State = (Point, u8);

/// The least cost so far, and the heading before unless the way starts here.
type Arrival = (i32, Option<u8>);

/// What one search knows.
#[derive(Default)]
struct Frontier {
    /// For each heading.
    reached: Tiles<[Option<Arrival>; 4]>,
    /// By the least that a whole way through them can cost. Of equals, the latest is tried first.
    open: BTreeMap<i32, Vec<(i32, State)>>,
}

impl Frontier {
    fn offer(&mut self, state @ (point, heading): State, cost: i32, before: Option<u8>, goal: Point) {
        let known = &mut self.reached.get_mut(point)[usize::from(heading)];
        if known.is_none_or(|(known, _)| cost < known) {
            *known = Some((cost, before));
            self.open.entry(cost + estimate(state, goal)).or_default().push((cost, state));
        }
    }

    fn take_best(&mut self) -> Option<(i32, State)> {
        let mut best = self.open.first_entry()?;
        let taken = best.get_mut().pop();
        if best.get().is_empty() {
            best.remove();
        }
        taken
    }

    fn known(&self, (point, heading): State) -> Option<Arrival> {
        self.reached.get(point)[usize::from(heading)]
    }

    fn way_to(&self, end: State) -> Vec<Point> {
        let before = |state @ (point, heading): &State| {
            let (right, down) = HEADINGS[usize::from(*heading)];
            Some((point.moved(-right, -down), self.known(*state)?.1?))
        };
        let back: Vec<_> = std::iter::successors(Some(end), before).collect();
        back.into_iter().rev().map(|(point, _)| point).collect()
    }
}

impl Grid {
    pub fn cell(&self, point: Point) -> Cell {
        self.cells.get(point)
    }

    pub fn cell_mut(&mut self, point: Point) -> &mut Cell {
        self.cells.get_mut(point)
    }

    /// Every point of a way to `goal`, from a net's `tree` or, if it has none yet, from its `source`.
    /// The search gives up after `patience` steps.
    pub fn search(
        &mut self,
        net: NetId,
        (source, tree): (Point, impl Iterator<Item = Point>),
        goal: Point,
        patience: usize,
    ) -> Option<Vec<Point>> {
        let mut frontier = Frontier::default();
        frontier.offer((source, EAST), 0, None, goal);
        for point in tree {
            self.work += 1;
            if self.cell(point).other_net(net).is_none() {
                (0..4).for_each(|heading| frontier.offer((point, heading), BEND, None, goal));
            }
        }
        for _ in 0..patience {
            self.work += 1;
            let (cost, state @ (point, before)) = frontier.take_best()?;
            if point == goal {
                return Some(frontier.way_to(state));
            }
            if frontier.known(state).is_some_and(|(known, _)| known < cost) {
                continue;
            }
            let turns: &[u8] = if self.cell(point).other_net(net).is_some() { &[0] } else { &[1, 3, 0] };
            for turn in turns {
                let heading = (before + turn) % 4;
                let (right, down) = HEADINGS[usize::from(heading)];
                let next = point.moved(right, down);
                let Some(toll) = self.cell(next).toll(net, usize::from(heading % 2)) else { continue };
                let is_in_the_way = down == 0 && self.approaches.get(next).is_some_and(|owner| owner != net);
                let cost = cost + toll + BEND * (i32::from(*turn != 0) + i32::from(is_in_the_way));
                frontier.offer((next, heading), cost, Some(before), goal);
            }
        }
        None
    }
}

impl Cell {
    pub fn other_net(self, net: NetId) -> Option<NetId> {
        self.lines.into_iter().flatten().find(|other| *other != net)
    }

    /// What it costs to enter along an axis, if that is allowed.
    fn toll(self, net: NetId, axis: usize) -> Option<i32> {
        let is_closed = self.is_blocked || self.kept_for.is_some_and(|owner| owner != net);
        match (self.lines[axis], self.lines[1 - axis]) {
            (None, None) if !is_closed => Some(1),
            (None, Some(other)) if !is_closed && other != net => Some(1 + CROSSING),
            _ => None,
        }
    }
}

/// The least that the rest of the way can cost. A pin is entered heading east.
fn estimate((point, heading): State, goal: Point) -> i32 {
    let bends = match heading {
        EAST if point.y == goal.y && point.x <= goal.x => 0,
        EAST => 2,
        _ => 1,
    };
    point.distance(goal) + BEND * bends
}
