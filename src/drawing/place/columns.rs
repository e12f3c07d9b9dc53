//! The sheet as columns of slots. A slot is a part, at the same position, or a lane in which a wire passes a column.

use std::collections::BTreeMap;

use crate::drawing::{Part, nets};

pub struct Columns {
    /// The slots of each column, from the top.
    pub slots: Vec<Vec<usize>>,
    /// The rows that each slot takes, with the gap below it.
    pub heights: Vec<i32>,
    /// The stretches of wire in the channel to the right of each column.
    pub channels: Vec<Vec<Stretch>>,
    part_count: usize,
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub net: usize,
    /// The left end comes first. Where a wire turns back, both lie on the same side.
    pub ends: [End; 2],
}

#[derive(Clone, Copy)]
pub struct End {
    pub slot: usize,
    /// Within the slot.
    pub row: i32,
    pub is_left: bool,
}

impl Columns {
    pub fn new(parts: &[Part], ranks: &[usize]) -> Self {
        let count = ranks.iter().max().map_or(0, |last| last + 1);
        let heights = parts.iter().map(|part| part.height() + i32::from(!part.is_terminal())).collect();
        let (slots, channels) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut columns = Self { slots, heights, channels, part_count: parts.len() };
        ranks.iter().enumerate().for_each(|(part, rank)| columns.slots[*rank].push(part));
        for (net, (from, readers)) in nets(parts).into_iter().enumerate() {
            let source = End { slot: from.part, row: parts[from.part].pin_row(from.pin), is_left: true };
            let sink = |part: usize, pin| End { slot: part, row: parts[part].pin_row(pin), is_left: false };
            let sinks: Vec<_> = readers.iter().map(|to| (ranks[to.part], sink(to.part, to.pin))).collect();
            columns.add_net(net, (ranks[from.part], source), &sinks);
        }
        columns
    }

    /// A net has one lane in each column that it passes, forwards or back.
    fn add_net(&mut self, net: usize, (home, source): (usize, End), sinks: &[(usize, End)]) {
        let columns = || sinks.iter().map(|(column, _)| *column);
        let (first, last) = (columns().min().unwrap_or(home), columns().max().unwrap_or(home));
        // Where the net meets each channel, from the side that it comes from.
        let mut arrivals = BTreeMap::from([(home, source)]);
        for column in home + 1..last {
            let slot = self.add_lane(column);
            self.add_stretch(column - 1, net, arrivals[&(column - 1)], End { slot, row: 0, is_left: false });
            arrivals.insert(column, End { slot, row: 0, is_left: true });
        }
        for column in (first..=home).rev() {
            let slot = self.add_lane(column);
            self.add_stretch(column, net, End { slot, row: 0, is_left: true }, arrivals[&column]);
            arrivals.insert(column - 1, End { slot, row: 0, is_left: false });
        }
        for (column, sink) in sinks {
            self.add_stretch(column - 1, net, arrivals[&(column - 1)], *sink);
        }
    }

    fn add_lane(&mut self, column: usize) -> usize {
        self.slots[column].push(self.heights.len());
        self.heights.push(1);
        self.heights.len() - 1
    }

    fn add_stretch(&mut self, channel: usize, net: usize, left: End, right: End) {
        self.channels[channel].push(Stretch { net, ends: [left, right] });
    }

    pub fn is_lane(&self, slot: usize) -> bool {
        slot >= self.part_count
    }

    /// The most nets that run up or down side by side in a channel, given the top row of each slot.
    pub fn tracks(&self, channel: usize, rows: &[i32]) -> i32 {
        let mut spans = BTreeMap::new();
        for Stretch { net, ends } in &self.channels[channel] {
            for row in ends.map(|end| rows[end.slot] + end.row) {
                let (top, bottom) = spans.entry(net).or_insert((row, row));
                (*top, *bottom) = (row.min(*top), row.max(*bottom));
            }
        }
        let bent = spans.into_values().filter(|(top, bottom)| top < bottom);
        let mut changes: Vec<_> = bent.flat_map(|(top, bottom)| [(top, 1), (bottom + 1, -1)]).collect();
        changes.sort_unstable();
        let running = changes.iter().scan(0, |count, (_, change)| {
            *count += change;
            Some(*count)
        });
        running.max().unwrap_or(0)
    }
}

impl Stretch {
    pub fn turns_back(&self) -> bool {
        self.ends[0].is_left == self.ends[1].is_left
    }
}
