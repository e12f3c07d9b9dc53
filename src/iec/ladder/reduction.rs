//! Merging the wires of one rung into series and branches. What is neither is cut, and joined again by a named connector.

use std::collections::{BTreeMap, BTreeSet};

use crate::limits;
use crate::model::network::{Item, Series, Symbol};
use crate::value::Name;

/// A point at which wires meet.
pub type Point = usize;

pub const LEFT_RAIL: Point = 0;
pub const RIGHT_RAIL: Point = 1;

/// What lies between two points.
struct Stretch {
    from: Point,
    to: Point,
    series: Series,
    /// The height and the place in the file of its first element, by which branches are sorted.
    rank: Option<Rank>,
    depth: usize,
}

pub type Rank = (i32, usize);

#[derive(Default)]
struct Meeting {
    arriving: BTreeSet<usize>,
    leaving: BTreeSet<usize>,
    /// A rail or a box's pin, which no series runs through.
    is_end: bool,
}

pub struct Wires<'a> {
    stretches: Vec<Option<Stretch>>,
    points: Vec<Meeting>,
    between: BTreeMap<(Point, Point), usize>,
    /// The points at which something has changed.
    due: Vec<Point>,
    /// How many connectors have been made up on this sheet.
    connectors: &'a mut usize,
    is_too_deep: bool,
}

impl<'a> Wires<'a> {
    pub fn new(connectors: &'a mut usize) -> Self {
        let (stretches, points, between, due) = Default::default();
        let mut wires = Self { stretches, points, between, due, connectors, is_too_deep: false };
        [LEFT_RAIL, RIGHT_RAIL].iter().for_each(|_| _ = wires.add_point(true));
        wires
    }

    pub fn add_point(&mut self, is_end: bool) -> Point {
        self.points.push(Meeting { is_end, ..Meeting::default() });
        self.points.len() - 1
    }

    pub fn add(&mut self, from: Point, to: Point, series: Series, rank: Option<Rank>) {
        self.insert(Stretch { from, to, series, rank, depth: 0 });
    }

    pub fn new_connector(&mut self) -> Name {
        *self.connectors += 1;
        Name::new(&format!("_{}", self.connectors))
    }

    /// Leaves only stretches from the left rail to the right one or to an input, and from an output to the right rail.
    /// None if branches lie too deep in one another.
    pub fn reduce(&mut self) -> Option<BTreeMap<(Point, Point), Series>> {
        for point in RIGHT_RAIL + 1..self.points.len() {
            let Meeting { arriving, leaving, is_end } = &self.points[point];
            if leaving.is_empty() && !arriving.is_empty() && !is_end {
                self.add(point, RIGHT_RAIL, Series::new(), None);
            }
        }
        self.cut_loops();
        self.merge_series();
        // Wires from the right are cut first, so that as little as possible is taken out of the rung.
        for point in (RIGHT_RAIL + 1..self.points.len()).rev() {
            while let Some(stretch) = self.surplus_at(point) {
                self.cut(stretch);
                self.merge_series();
            }
        }
        let left = std::mem::take(&mut self.stretches).into_iter().flatten();
        (!self.is_too_deep).then(|| left.map(|it| ((it.from, it.to), it.series)).collect())
    }

    /// A stretch that keeps a point from lying in a series, or an output from having one line to the right rail.
    fn surplus_at(&self, point: Point) -> Option<usize> {
        let Meeting { leaving, is_end, .. } = &self.points[point];
        let stretch = |id: &&usize| self.stretches[**id].as_ref();
        let inward = leaving.iter().filter(|id| stretch(id).is_some_and(|it| it.to != RIGHT_RAIL));
        let is_at_pin = |it: &Stretch| self.points[it.to].is_end;
        let lowest = inward.max_by_key(|id| stretch(id).map(|it| (is_at_pin(it), it.rank)));
        lowest.copied().filter(|_| *is_end || leaving.len() > 1)
    }

    fn cut_loops(&mut self) {
        let (mut is_open, mut is_seen) = (vec![false; self.points.len()], vec![false; self.points.len()]);
        let (mut stack, mut closing) = (Vec::from_iter((0..self.points.len()).rev().map(|it| (it, false))), Vec::new());
        while let Some((point, is_done)) = stack.pop() {
            if is_done {
                is_open[point] = false;
            } else if !std::mem::replace(&mut is_seen[point], true) {
                is_open[point] = true;
                stack.push((point, true));
                for id in self.points[point].leaving.iter().rev() {
                    let Some(Stretch { to, .. }) = &self.stretches[*id] else { continue };
                    if is_open[*to] { closing.push(*id) } else { stack.push((*to, false)) }
                }
            }
        }
        closing.into_iter().for_each(|stretch| self.cut(stretch));
    }

    /// Has a stretch start at the left rail, with a continuation of what it started from.
    fn cut(&mut self, id: usize) {
        let Some(mut stretch) = self.remove(id) else { return };
        let (point, name) = (stretch.from, self.new_connector());
        let Meeting { arriving, leaving, is_end } = &self.points[point];
        if *is_end || leaving.is_empty() || arriving.is_empty() {
            self.add(point, RIGHT_RAIL, vec![Symbol::Connector(name.clone()).into()], stretch.rank);
        } else {
            let before = self.add_point(false);
            for id in self.points[point].arriving.clone() {
                if let Some(arriving) = self.remove(id) {
                    self.insert(Stretch { to: before, ..arriving });
                }
            }
            self.add(before, point, vec![Symbol::Connector(name.clone()).into()], None);
        }
        stretch.series.insert(0, Symbol::Continuation(name).into());
        self.insert(Stretch { from: LEFT_RAIL, rank: stretch.rank.or(Some((i32::MAX, 0))), ..stretch });
    }

    fn merge_series(&mut self) {
        while let Some(point) = self.due.pop() {
            let Meeting { arriving, leaving, is_end: false } = &self.points[point] else { continue };
            let (1, 1, Some(&one), Some(&other)) = (arriving.len(), leaving.len(), arriving.first(), leaving.first())
            else {
                continue;
            };
            if let (Some(mut first), Some(second)) = (self.remove(one), self.remove(other)) {
                first.series.extend(second.series);
                let (rank, depth) = (first.rank.or(second.rank), first.depth.max(second.depth));
                self.insert(Stretch { to: second.to, rank, depth, ..first });
            }
        }
    }

    /// One that has the ends of another becomes a branch beside it.
    fn insert(&mut self, mut stretch: Stretch) {
        if let Some(other) = self.between.get(&(stretch.from, stretch.to)).copied().and_then(|id| self.remove(id)) {
            let mut both = [other, stretch];
            both.sort_by_key(|it| (it.rank.is_none(), it.rank));
            let [upper, lower] = both;
            let ([(mut branches, one), (below, other)], ends) =
                ([(upper.series, upper.depth), (lower.series, lower.depth)].map(as_branches), (upper.from, upper.to));
            branches.extend(below);
            let depth = one.max(other) + 1;
            self.is_too_deep |= depth > limits::BRANCH_DEPTH;
            let series = if self.is_too_deep { Series::new() } else { vec![Item::Parallel(branches)] };
            stretch = Stretch { from: ends.0, to: ends.1, series, rank: upper.rank, depth };
        }
        let id = self.stretches.len();
        self.points[stretch.from].leaving.insert(id);
        self.points[stretch.to].arriving.insert(id);
        self.between.insert((stretch.from, stretch.to), id);
        self.due.extend([stretch.to, stretch.from]);
        self.stretches.push(Some(stretch));
    }

    fn remove(&mut self, id: usize) -> Option<Stretch> {
        let stretch = self.stretches[id].take()?;
        self.points[stretch.from].leaving.remove(&id);
        self.points[stretch.to].arriving.remove(&id);
        self.between.remove(&(stretch.from, stretch.to));
        self.due.extend([stretch.to, stretch.from]);
        Some(stretch)
    }
}

/// Branches beside branches are one set of them.
fn as_branches((mut series, depth): (Series, usize)) -> (Vec<Series>, usize) {
    match &mut series[..] {
        [Item::Parallel(branches)] => (std::mem::take(branches), depth.saturating_sub(1)),
        _ => (vec![series], depth),
    }
}
