//! Finding a way for each wire: never through a part, and never along another net.
//!
//! Nets are laid one by one, each as a tree. Then those that cross are taken up in pairs and laid again.

mod grid;
mod tiles;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Area, LARGE, Part, PinId, Point, Wire, nets};
use grid::{BEND, CROSSING, Grid, NetId};

/// Counted in steps of the search, which bounds the time and gives the same result on any machine.
const PATIENCE: usize = 60_000;
const PATIENCE_WHEN_LARGE: usize = 1_200;
const BUDGET: usize = 1_200_000;
const POLISHING_BUDGET: usize = 350_000;
/// How far in front of a pin other nets can shut it in, in grid units.
const APPROACH: i32 = 2;

pub struct Routed {
    pub wires: Vec<Wire>,
    /// The input pins that no wire could reach.
    pub failed: Vec<PinId>,
}

struct Net {
    from: PinId,
    /// The point in front of the pin, as are those of its sinks.
    source: Point,
    sinks: Vec<Sink>,
}

struct Sink {
    pin: PinId,
    point: Point,
    is_feedback: bool,
}

/// For each sink of a net, every point of the way to it from the branches before.
type Tree = Vec<Option<Vec<Point>>>;

struct Router {
    grid: Grid,
    nets: Vec<Net>,
    trees: Vec<Tree>,
    patience: usize,
}

/// Unless it is the last try, ways are not polished while a pin is out of reach.
pub fn route(parts: &[Part], comments: &[Area], is_last_try: bool) -> Routed {
    let mut nets: Vec<_> = nets(parts).into_iter().map(|(from, readers)| Net::new(parts, from, &readers)).collect();
    nets.sort_by_key(|net| net.sinks.iter().map(|sink| sink.point.distance(net.source)).max());
    let patience = if parts.len() > LARGE { PATIENCE_WHEN_LARGE } else { PATIENCE };
    let mut router =
        Router { grid: obstacles(parts, comments, &nets), trees: vec![Vec::new(); nets.len()], nets, patience };
    for net in 0..router.nets.len() {
        router.find(net);
    }
    router.grid.approaches = Default::default();
    (0..router.nets.len()).for_each(|net| router.rescue(net));
    let limit = router.grid.work + POLISHING_BUDGET;
    let is_worth_it = is_last_try || router.trees.iter().flatten().all(Option::is_some);
    while is_worth_it && parts.len() <= LARGE && router.polish(limit) {}

    let mut routed = Routed { wires: Vec::new(), failed: Vec::new() };
    router.nets.iter().zip(&router.trees).for_each(|(net, tree)| net.add_wires(parts, tree, &mut routed));
    routed
}

fn obstacles(parts: &[Part], comments: &[Area], nets: &[Net]) -> Grid {
    let mut grid = Grid::default();
    comments.iter().flat_map(|area| area.points()).for_each(|point| grid.cell_mut(point).is_blocked = true);
    for part in parts {
        let reach = |from: Point, right: i32| Area::at(from).union(Area::at(from.moved(right, 0)));
        let leads = part.inputs.iter().enumerate().map(|(pin, inlet)| reach(part.input_point(pin), -inlet.lead()));
        let trails = part.outputs.iter().enumerate().map(|(pin, it)| reach(part.output_point(pin), it.trail()));
        for point in leads.chain(trails).chain([part.body()]).flat_map(Area::points) {
            grid.cell_mut(point).is_blocked = true;
        }
    }
    for (id, net) in (0..).zip(nets) {
        for point in net.sinks.iter().map(|sink| sink.point).chain([net.source]) {
            let cell = grid.cell_mut(point);
            (cell.is_blocked, cell.kept_for) = (false, Some(id));
            let outwards = if point == net.source { 1 } else { -1 };
            (1..=APPROACH).for_each(|step| *grid.approaches.get_mut(point.moved(step * outwards, 0)) = Some(id));
        }
    }
    grid
}

impl Router {
    /// Lays a net afresh, and returns its cost.
    fn find(&mut self, id: usize) -> i32 {
        let (net, mut tree, mut cost) = (&self.nets[id], Tree::new(), 0);
        for sink in &net.sinks {
            let patience = if self.grid.work > BUDGET { self.patience / 20 } else { self.patience };
            let laid = tree.iter().flatten().flatten().copied();
            let near = laid.rev().take(patience);
            let way = self.grid.search(id as NetId, (net.source, near), sink.point, patience);
            cost += lay(&mut self.grid, id as NetId, way.as_deref());
            tree.push(way);
        }
        self.trees[id] = tree;
        cost
    }

    fn restore(&mut self, id: usize, tree: Tree) -> i32 {
        let cost = tree.iter().map(|way| lay(&mut self.grid, id as NetId, way.as_deref())).sum();
        self.trees[id] = tree;
        cost
    }

    fn take_up(&mut self, id: usize) -> Tree {
        let tree = std::mem::take(&mut self.trees[id]);
        for point in tree.iter().flatten().flatten() {
            self.grid.cell_mut(*point).lines.iter_mut().for_each(|line| _ = line.take_if(|net| *net == id as NetId));
        }
        tree
    }

    /// If a net has not reached all its pins, lays it again ahead of the nets that may have shut them in.
    fn rescue(&mut self, id: usize) {
        let net = &self.nets[id];
        let missed = net.sinks.iter().zip(&self.trees[id]).filter(|(_, way)| way.is_none());
        let ends = missed.flat_map(|(sink, _)| [sink.point, net.source]);
        let near = ends.flat_map(|end| Area::at(end).grown(APPROACH + 1, APPROACH).points());
        let others: BTreeSet<_> = near.filter_map(|point| self.grid.cell(point).other_net(id as NetId)).collect();
        if !others.is_empty() && self.grid.work < BUDGET {
            self.lay_again(&[id].into_iter().chain(others.into_iter().map(|other| other as usize)).collect::<Vec<_>>());
        }
    }

    /// Says whether anything got better.
    fn polish(&mut self, limit: usize) -> bool {
        let mut has_gained = false;
        for id in 0..self.nets.len() {
            let points = self.trees[id].iter().flatten().flatten();
            let crossed: BTreeSet<_> = points.filter_map(|at| self.grid.cell(*at).other_net(id as NetId)).collect();
            for group in [vec![id]].into_iter().chain(crossed.into_iter().map(|other| vec![id, other as usize])) {
                has_gained |= self.grid.work < limit && self.lay_again(&group);
            }
        }
        has_gained
    }

    /// Keeps the new ways only if they cost less.
    fn lay_again(&mut self, group: &[usize]) -> bool {
        let take_up = |router: &mut Self| group.iter().map(|id| router.take_up(*id)).collect::<Vec<_>>();
        let restore = |router: &mut Self, trees: Vec<Tree>| -> i32 {
            group.iter().zip(trees).map(|(id, tree)| router.restore(*id, tree)).sum()
        };
        let old = take_up(self);
        let old_cost = restore(self, old);
        let old = take_up(self);
        let is_better = group.iter().map(|id| self.find(*id)).sum::<i32>() < old_cost;
        if !is_better {
            take_up(self);
            restore(self, old);
        }
        is_better
    }
}

/// Marks a way on the grid, and returns its cost.
fn lay(grid: &mut Grid, net: NetId, way: Option<&[Point]>) -> i32 {
    const FAILURE: i32 = 10_000;
    let Some(way) = way else { return FAILURE };
    let mut cost = 0;
    for (position, point) in way.iter().enumerate() {
        // Both ends lie on a horizontal lead, or else on a junction.
        let before = position.checked_sub(1).map_or(point.moved(-1, 0), |before| way[before]);
        let after = way.get(position + 1).copied().unwrap_or(point.moved(1, 0));
        let cell = grid.cell_mut(*point);
        let is_corner = before.x != after.x && before.y != after.y;
        cost += 1 + BEND * i32::from(is_corner) + CROSSING * i32::from(cell.other_net(net).is_some());
        match is_corner || position == 0 {
            true => cell.lines = [Some(net); 2],
            false => cell.lines[usize::from(before.x == after.x)] = Some(net),
        }
    }
    cost
}

impl Net {
    fn new(parts: &[Part], from: PinId, readers: &[PinId]) -> Self {
        let source = parts[from.part].output_point(from.pin).moved(parts[from.part].outputs[from.pin].trail(), 0);
        let sink = |to: &PinId| {
            let inlet = &parts[to.part].inputs[to.pin];
            let point = parts[to.part].input_point(to.pin).moved(-inlet.lead(), 0);
            Sink { pin: *to, point, is_feedback: inlet.link().is_some_and(|link| link.is_feedback) }
        };
        let mut sinks: Vec<_> = readers.iter().map(sink).collect();
        // Feedback comes last, so that no plain wire branches off a striped one.
        sinks.sort_by_key(|it| (it.is_feedback, it.point.y != source.y, it.point.distance(source)));
        Self { from, source, sinks }
    }

    fn add_wires(&self, parts: &[Part], tree: &Tree, routed: &mut Routed) {
        let start = parts[self.from.part].output_point(self.from.pin);
        let mut before = FxHashMap::from_iter([(self.source, start)]);
        let mut is_first = true;
        for (sink, way) in self.sinks.iter().zip(tree) {
            let Some(way) = way else {
                routed.failed.push(sink.pin);
                continue;
            };
            before.extend(way.array_windows().map(|[from, to]| (*to, *from)));
            let mut trunk: Vec<_> = std::iter::successors(Some(way[0]), |at| before.get(at).copied()).collect();
            trunk.reverse();
            let end = parts[sink.pin.part].input_point(sink.pin.pin);
            let branch = way[1..].iter().copied().chain([end]);
            let (points, junction) = if std::mem::take(&mut is_first) {
                (corners(trunk.into_iter().chain(branch)), 0)
            } else {
                let mut points = corners(trunk);
                let junction = points.len() - 1;
                points.extend(&corners([way[0]].into_iter().chain(branch))[1..]);
                (points, junction)
            };
            routed.wires.push(Wire { from: self.from, to: sink.pin, is_feedback: sink.is_feedback, points, junction });
        }
    }
}

/// The ends of a line and the points at which it bends.
fn corners(points: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for point in points {
        if let [.., before, _] = kept[..]
            && (before.x == point.x || before.y == point.y)
        {
            kept.pop();
        }
        kept.push(point);
    }
    kept
}
