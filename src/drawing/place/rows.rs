//! The row of each slot, chosen so that many wires are straight and the rest are short.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use super::columns::{Columns, Stretch};

/// How many slots may be moved in all before the remaining wires are left bent.
const BUDGET: usize = 400_000;
const SETTLING_PASSES: usize = 6;
const ATTEMPTS: usize = 150;
/// What a bent wire and a row of the sheet's height cost, where a row of vertical wire costs 1.
const BEND: i32 = 9;
const HEIGHT: i32 = 5;

/// The top row of each slot. If `is_thorough`, the best from several orders of straightening.
pub fn rows(columns: &Columns, is_thorough: bool) -> Vec<i32> {
    let packed = Rows::packed(columns);
    let mut across: Vec<_> = columns.channels.iter().flatten().filter(|stretch| !stretch.turns_back()).collect();
    let is_long = |stretch: &Stretch| stretch.ends.iter().all(|end| columns.is_lane(end.slot));
    // Long wires come first. Working from the bottom up pushes the fewest slots.
    across.sort_by_key(|it| (!is_long(it), it.ends[1].row, Reverse(packed.tops[it.ends[1].slot])));
    let long = across.partition_point(|stretch| is_long(stretch));

    let mut best = packed.straightened(&across);
    let (mut random, mut work) = (fastrand::Rng::with_seed(0), best.work);
    for _ in 0..if is_thorough && long < across.len() { ATTEMPTS } else { 0 } {
        let mut order = across.clone();
        for _ in 0..1 + across.len() / 20 {
            order[long..=random.usize(long..across.len())].rotate_right(1);
        }
        let rows = packed.straightened(&order);
        work += rows.work;
        if rows.cost() <= best.cost() {
            (best, across) = (rows, order);
        }
        if work > BUDGET {
            break;
        }
    }
    best.tops
}

#[derive(Clone)]
struct Rows<'a> {
    columns: &'a Columns,
    tops: Vec<i32>,
    above: Vec<Option<usize>>,
    below: Vec<Option<usize>>,
    /// The slots that each has a straight wire to, and so moves with.
    tied: Vec<Vec<usize>>,
    work: usize,
}

impl<'a> Rows<'a> {
    fn packed(columns: &'a Columns) -> Self {
        let count = columns.heights.len();
        let (above, below, tied) = (vec![None; count], vec![None; count], vec![Vec::new(); count]);
        let mut rows = Self { columns, tops: vec![0; count], above, below, tied, work: 0 };
        for &[upper, lower] in columns.slots.iter().flat_map(|slots| slots.array_windows()) {
            rows.tops[lower] = rows.tops[upper] + columns.heights[upper];
            (rows.below[upper], rows.above[lower]) = (Some(lower), Some(upper));
        }
        rows
    }

    fn straightened(&self, stretches: &[&Stretch]) -> Self {
        let mut rows = self.clone();
        stretches.iter().for_each(|stretch| rows.straighten(stretch));
        rows.settle();
        rows
    }

    fn cost(&self) -> i32 {
        let falls = self.columns.channels.iter().flatten().map(|stretch| self.fall(stretch).abs());
        let bottom = self.tops.iter().zip(&self.columns.heights).map(|(top, height)| top + height).max();
        let height = bottom.zip(self.tops.iter().min()).map_or(0, |(bottom, top)| bottom - top);
        falls.map(|fall| fall + BEND * fall.signum()).sum::<i32>() + HEIGHT * height
    }

    /// How much lower a stretch's second end is than its first.
    fn fall(&self, Stretch { ends: [first, second], .. }: &Stretch) -> i32 {
        self.tops[second.slot] + second.row - self.tops[first.slot] - first.row
    }

    fn gap(&self, upper: usize, lower: usize) -> i32 {
        self.tops[lower] - self.tops[upper] - self.columns.heights[upper]
    }

    /// Pushes the higher end down, with all that is in its way, unless that would push the other end too.
    fn straighten(&mut self, stretch: &Stretch) {
        let (fall, [left, right]) = (self.fall(stretch), stretch.ends.map(|end| end.slot));
        let (higher, lower) = if fall > 0 { (left, right) } else { (right, left) };
        let mut pushes = BinaryHeap::from([(fall.abs(), higher)]);
        let mut moves = rustc_hash::FxHashMap::default();
        while let Some((distance, slot)) = pushes.pop().filter(|(distance, _)| *distance > 0) {
            if slot == lower || self.work > BUDGET {
                return;
            }
            if let Entry::Vacant(unmoved) = moves.entry(slot) {
                self.work += 1;
                unmoved.insert(distance);
                pushes.extend(self.tied[slot].iter().map(|other| (distance, *other)));
                pushes.extend(self.below[slot].map(|next| (distance - self.gap(slot, next), next)));
            }
        }
        moves.into_iter().for_each(|(slot, distance)| self.tops[slot] += distance);
        self.tied[left].push(right);
        self.tied[right].push(left);
    }

    /// Slides each group of tied slots, within the room that it has, towards the middle of its bent wires.
    fn settle(&mut self) {
        let (group_of, groups) = self.groups();
        let mut pulls = vec![Vec::new(); groups.len()];
        for stretch in self.columns.channels.iter().flatten() {
            let [first, second] = stretch.ends.map(|end| group_of[end.slot]);
            if first != second {
                pulls[first].push((1, stretch));
                pulls[second].push((-1, stretch));
            }
        }
        for group in (0..SETTLING_PASSES).flat_map(|_| 0..groups.len()) {
            let mut wishes: Vec<_> = pulls[group].iter().map(|(sign, stretch)| sign * self.fall(stretch)).collect();
            wishes.sort_unstable();
            let Some(mut distance) = wishes.get(wishes.len() / 2).copied() else { continue };
            let is_other = |slot: &usize| group_of[*slot] != group;
            for &slot in &groups[group] {
                let up = self.above[slot].filter(is_other).map_or(i32::MAX, |upper| self.gap(upper, slot));
                let down = self.below[slot].filter(is_other).map_or(i32::MAX, |lower| self.gap(slot, lower));
                distance = distance.clamp(-up, down);
            }
            groups[group].iter().for_each(|slot| self.tops[*slot] += distance);
        }
    }

    /// Each slot's group, and each group's slots. The lowest groups come first.
    fn groups(&self) -> (Vec<usize>, Vec<Vec<usize>>) {
        let (mut group_of, mut groups) = (vec![usize::MAX; self.tops.len()], Vec::new());
        let mut slots: Vec<_> = (0..self.tops.len()).collect();
        slots.sort_by_key(|slot| Reverse(self.tops[*slot]));
        for first in slots {
            let (mut open, mut members) = (vec![first], Vec::new());
            while let Some(slot) = open.pop() {
                if group_of[slot] == usize::MAX {
                    group_of[slot] = groups.len();
                    members.push(slot);
                    open.extend(&self.tied[slot]);
                }
            }
            groups.extend(Some(members).filter(|members| !members.is_empty()));
        }
        (group_of, groups)
    }
}
