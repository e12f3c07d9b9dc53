//! The order of the slots in each column, chosen so that few wires cross.

use super::columns::{Columns, End, Stretch};

const SWEEPS: usize = 4;
const MOST_STARTS: usize = 24;
/// How many pairs of stretches may be compared in all. It bounds the time, and gives the same result on any machine.
const BUDGET: usize = 6_000_000;

/// Sorts by the mean height of neighbours. If `is_thorough` it goes on to swap slots, from several starts.
pub fn untangle(columns: &mut Columns, is_thorough: bool) {
    let mut order = Order::new(columns);
    order.sweep();
    let (mut best, mut random) = ((usize::MAX, order.slots.clone()), fastrand::Rng::with_seed(0));
    for _ in 0..if is_thorough { MOST_STARTS } else { 0 } {
        while order.work < BUDGET && order.swap_neighbours() {}
        let crossings = (0..columns.channels.len()).map(|channel| order.crossings(channel)).sum();
        if crossings < best.0 {
            best = (crossings, order.slots.clone());
        }
        if crossings == 0 || order.work > BUDGET {
            break;
        }
        for column in 0..order.slots.len() {
            order.slots[column].sort_by_cached_key(|_| random.u32(..));
            order.stack(column);
        }
        order.sweep();
    }
    columns.slots = best.1;
}

struct Order<'a> {
    columns: &'a Columns,
    slots: Vec<Vec<usize>>,
    /// The top row of each slot if its column were packed and centred.
    rows: Vec<i32>,
    /// The stretches that end at each slot, with their channels.
    touching: Vec<Vec<(usize, Stretch)>>,
    work: usize,
}

impl<'a> Order<'a> {
    fn new(columns: &'a Columns) -> Self {
        let mut touching = vec![Vec::new(); columns.heights.len()];
        for (channel, stretches) in columns.channels.iter().enumerate() {
            for stretch in stretches {
                stretch.ends.iter().for_each(|end| touching[end.slot].push((channel, *stretch)));
            }
        }
        let mut order =
            Self { columns, slots: columns.slots.clone(), rows: vec![0; touching.len()], touching, work: 0 };
        (0..order.slots.len()).for_each(|column| order.stack(column));
        order
    }

    fn stack(&mut self, column: usize) {
        let mut row = -self.slots[column].iter().map(|slot| self.columns.heights[*slot]).sum::<i32>() / 2;
        for slot in &self.slots[column] {
            self.rows[*slot] = row;
            row += self.columns.heights[*slot];
        }
    }

    fn row(&self, end: End) -> i32 {
        self.rows[end.slot] + end.row
    }

    fn sweep(&mut self) {
        for _ in 0..SWEEPS {
            (1..self.slots.len()).for_each(|column| self.sort(column, column - 1));
            (0..self.slots.len().saturating_sub(1)).rev().for_each(|column| self.sort(column, column));
        }
    }

    /// Sorts a column by where its wires in one channel lead.
    fn sort(&mut self, column: usize, channel: usize) {
        let mut slots = std::mem::take(&mut self.slots[column]);
        slots.sort_by_cached_key(|slot| {
            let stretches = self.touching[*slot].iter().filter(|(its, _)| *its == channel);
            let far_ends = stretches.map(|(_, Stretch { ends: [a, b], .. })| if a.slot == *slot { *b } else { *a });
            let (sum, count) = far_ends.fold((0, 0), |(sum, count), end| (sum + i64::from(self.row(end)), count + 1));
            (16 * sum).checked_div(count).unwrap_or(i64::from(16 * self.rows[*slot] + 8 * self.columns.heights[*slot]))
        });
        self.slots[column] = slots;
        self.stack(column);
    }

    /// Moves each slot down, and then up, past those that it is better off beyond. Says whether that helped.
    fn swap_neighbours(&mut self) -> bool {
        let mut has_gained = false;
        for column in 0..self.slots.len() {
            let count = self.slots[column].len();
            for upper in (1..count).chain((1..count).rev()).map(|lower| lower - 1) {
                let before = self.crossings_of_pair(column, upper);
                if before > 0 {
                    self.swap(column, upper);
                    let after = self.crossings_of_pair(column, upper);
                    has_gained |= after < before;
                    if after > before {
                        self.swap(column, upper);
                    }
                }
            }
        }
        has_gained
    }

    fn swap(&mut self, column: usize, upper: usize) {
        let (a, b) = (self.slots[column][upper], self.slots[column][upper + 1]);
        self.rows[b] = self.rows[a];
        self.rows[a] += self.columns.heights[b];
        self.slots[column].swap(upper, upper + 1);
    }

    /// Between the wires of a slot and those of the slot below it.
    fn crossings_of_pair(&mut self, column: usize, upper: usize) -> usize {
        let [above, below] = [upper, upper + 1].map(|position| &self.touching[self.slots[column][position]]);
        self.work += 1 + above.len() * below.len();
        let pairs = above.iter().flat_map(|a| below.iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| a.0 == b.0 && self.cross(&a.1, &b.1)).count()
    }

    fn crossings(&mut self, channel: usize) -> usize {
        let stretches = &self.columns.channels[channel];
        self.work += stretches.len().pow(2) / 2;
        let pairs = stretches.iter().enumerate().flat_map(|(at, a)| stretches[..at].iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| self.cross(a, b)).count()
    }

    /// Two stretches cross if their ends alternate on a walk round the channel.
    fn cross(&self, a: &Stretch, b: &Stretch) -> bool {
        let on_walk = |end: End| if end.is_left { (0, self.row(end)) } else { (1, -self.row(end)) };
        let [from, to] = a.ends.map(on_walk);
        let [first, second] = b.ends.map(|end| (from.min(to)..from.max(to)).contains(&on_walk(end)));
        a.net != b.net && first != second
    }
}
