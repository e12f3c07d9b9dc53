//! What lies on each point of the grid, and the cheapest way across it for one more wire.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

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
    cells: FxHashMap<Point, Cell>,
    /// The points on the straight way to each pin. Other nets had better not run along them.
    pub approaches: FxHashMap<Point, NetId>,
    /// How many steps all searches have tried.
    pub work: usize,
}

/// A point, and the heading on which a wire reaches it.
type State = (Point, u8);

impl Grid {
    pub fn cell(&self, point: Point) -> Cell {
        self.cells.get(&point).copied().unwrap_or_default()
    }

    pub fn cell_mut(&mut self, point: Point) -> &mut Cell {
        self.cells.entry(point).or_default()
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
        let mut reached = FxHashMap::<State, (i32, Option<State>)>::default();
        let mut open = BinaryHeap::new();
        let branches = tree.filter(|point| self.cell(*point).other_net(net).is_none()).map(|point| (point, BEND));
        let starts = branches.flat_map(|(point, cost)| (0..4).map(move |heading| ((point, heading), cost)));
        for (state, cost) in starts.chain([((source, EAST), 0)]) {
            reached.insert(state, (cost, None));
            open.push((Reverse(cost + estimate(state, goal)), cost, state));
        }
        self.work += open.len() / 4;

        for _ in 0..patience {
            self.work += 1;
            let (_, cost, state @ (point, heading)) = open.pop()?;
            if point == goal {
                let back = std::iter::successors(Some(state), |state| reached[state].1);
                return Some(back.map(|(point, _)| point).collect::<Vec<_>>().into_iter().rev().collect());
            }
            if cost > reached[&state].0 {
                continue;
            }
            let turns: &[u8] = if self.cell(point).other_net(net).is_some() { &[0] } else { &[0, 1, 3] };
            for turn in turns {
                let heading = (heading + turn) % 4;
                let (right, down) = HEADINGS[usize::from(heading)];
                let next = (point.moved(right, down), heading);
                let Some(toll) = self.cell(next.0).toll(net, usize::from(heading % 2)) else { continue };
                let is_in_the_way = down == 0 && self.approaches.get(&next.0).is_some_and(|owner| *owner != net);
                let cost = cost + toll + BEND * (i32::from(*turn != 0) + i32::from(is_in_the_way));
                if reached.get(&next).is_none_or(|(known, _)| cost < *known) {
                    reached.insert(next, (cost, Some(state)));
                    open.push((Reverse(cost + estimate(next, goal)), cost, next));
                }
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
