//! Which row and column each step and transition of a chart has. A way that leads back up is drawn as a jump.

use crate::model::network::Chart;
use crate::value::Name;

pub enum Cell {
    Step(usize),
    Transition(usize),
    /// An arrow to the step of this name.
    Jump(Name),
}

pub struct Place {
    pub cell: Cell,
    pub row: usize,
    pub column: usize,
}

/// A line from one place to another below it, by their positions.
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// The one in which it runs down.
    pub column: usize,
}

pub struct Grid {
    /// The steps, the transitions and then the jumps.
    pub places: Vec<Place>,
    /// In the order in which they were found, each branch before the one to its right.
    pub links: Vec<Link>,
}

/// The places and lines that run straight down from where a branch starts.
#[derive(Default)]
struct Lane {
    places: Vec<usize>,
    links: Vec<usize>,
    /// How many columns to the left of the first lane it lies, if it does.
    leftwards: usize,
}

impl Grid {
    pub fn of(chart: &Chart) -> Self {
        let cells = (0..chart.steps.len()).map(Cell::Step).chain((0..chart.transitions.len()).map(Cell::Transition));
        let mut grid =
            Self { places: cells.map(|cell| Place { cell, row: 0, column: 0 }).collect(), links: Vec::new() };
        let (lanes, finished) = grid.follow(chart);
        let mut leaving = vec![Vec::new(); grid.places.len()];
        grid.links.iter().for_each(|link| leaving[link.from].push(link.to));
        for from in finished.into_iter().rev() {
            for to in &leaving[from] {
                grid.places[*to].row = grid.places[*to].row.max(grid.places[from].row + 1);
            }
        }
        let margin = lanes.iter().map(|lane| lane.leftwards).max().unwrap_or(0);
        let mut first_free = vec![margin; grid.places.iter().map(|place| place.row + 1).max().unwrap_or(0)];
        for lane in &lanes {
            let column =
                if lane.leftwards > 0 { margin - lane.leftwards } else { grid.claim_column(lane, &mut first_free) };
            lane.places.iter().for_each(|place| grid.places[*place].column = column);
            lane.links.iter().for_each(|link| grid.links[*link].column = column);
        }
        grid
    }

    /// Goes through the chart depth first. Gives the lanes, and the places in the order in which they were finished.
    fn follow(&mut self, chart: &Chart) -> (Vec<Lane>, Vec<usize>) {
        let (positions, steps) = (chart.positions(), chart.steps.len());
        let mut followers = vec![Vec::<(usize, bool)>::new(); self.places.len()];
        for (at, transition) in chart.transitions.iter().enumerate() {
            transition
                .from
                .iter()
                .filter_map(|name| positions.get(name))
                .for_each(|step| followers[*step].push((steps + at, false)));
            let targets =
                transition.to.iter().filter_map(|name| Some((*positions.get(name)?, transition.jumps.contains(name))));
            followers[steps + at]
                .extend(targets.map(|(step, is_jump)| (step, is_jump || chart.steps[step].is_initial)));
        }
        let mut has_line = vec![false; followers.len()];
        followers.iter().flatten().for_each(|(to, is_jump)| has_line[*to] |= !is_jump);
        let mut starts: Vec<_> = (0..followers.len()).collect();
        starts.sort_by_key(|at| (chart.steps.get(*at).is_none_or(|step| !step.is_initial), has_line[*at]));

        let (mut lanes, mut finished) = (Vec::<Lane>::new(), Vec::new());
        let (mut is_seen, mut is_open) = (vec![false; followers.len()], vec![false; followers.len()]);
        for start in starts {
            if std::mem::replace(&mut is_seen[start], true) {
                continue;
            }
            lanes.push(Lane { places: vec![start], ..Lane::default() });
            let mut stack = vec![(start, lanes.len() - 1, 0)];
            while let Some((from, lane, next)) = stack.pop() {
                is_open[from] = next < followers[from].len();
                let Some((mut to, is_jump)) = followers[from].get(next).copied() else {
                    finished.push(from);
                    continue;
                };
                stack.push((from, lane, next + 1));
                // The first lane runs straight on past ways that only jump away, or a long chart would be a staircase.
                let is_way_out = |(at, _): &(usize, bool)| {
                    at.checked_sub(steps).is_some_and(|own| chart.transitions[own].from.len() == 1)
                        && matches!(followers[*at][..], [(to, is_jump)] if is_jump || is_open[to])
                };
                let straight = followers[from].iter().position(|it| !is_way_out(it)).filter(|_| lane == 0).unwrap_or(0);
                lanes.extend(
                    (next != straight).then(|| Lane { leftwards: straight.saturating_sub(next), ..Lane::default() }),
                );
                let lane = if next == straight { lane } else { lanes.len() - 1 };
                if is_jump || is_open[to] {
                    let name = chart
                        .steps
                        .get(to)
                        .map_or_else(|| chart.transitions[to - steps].to[0].clone(), |step| step.name.clone());
                    to = self.places.len();
                    self.places.push(Place { cell: Cell::Jump(name), row: 0, column: 0 });
                    lanes[lane].places.push(to);
                } else if !std::mem::replace(&mut is_seen[to], true) {
                    lanes[lane].places.push(to);
                    stack.push((to, lane, 0));
                }
                lanes[lane].links.push(self.links.len());
                self.links.push(Link { from, to, column: 0 });
            }
        }
        (lanes, finished)
    }

    /// It goes to the right of all that is in its rows already.
    fn claim_column(&self, lane: &Lane, first_free: &mut [usize]) -> usize {
        let (links, row) = (|| lane.links.iter().map(|link| &self.links[*link]), |place: usize| self.places[place].row);
        let rows: Vec<_> =
            links().flat_map(|it| row(it.from) + 1..row(it.to)).chain(lane.places.iter().map(|it| row(*it))).collect();
        let branches_from = links().next().filter(|first| lane.places.first() != Some(&first.from));
        let least = branches_from.map_or(0, |link| self.places[link.from].column + 1);
        let column = match branches_from.filter(|_| rows.is_empty()) {
            Some(only) => self.places[only.to].column,
            None => rows.iter().map(|row| first_free[*row]).fold(least, usize::max),
        };
        rows.into_iter().for_each(|row| first_free[row] = column + 1);
        column
    }
}
