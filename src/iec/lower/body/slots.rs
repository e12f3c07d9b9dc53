//! The variables of a body, as far as it has used them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bits::BitField;
use crate::iec::project::Variable;
use crate::value::{Name, NameMap, Type};

pub struct Slot {
    pub variable: Variable,
    /// In the network. It is the variable's own unless that is taken.
    pub name: Name,
    pub ty: Type,
    /// The node of its value before the body runs.
    pub start: usize,
    /// The node of the latest write.
    pub latest: Option<usize>,
    /// Whether it holds an array that is too long to be kept for each way through the body. All ways share its writes,
    /// each of which has a condition.
    pub is_shared_by_ways: bool,
}

/// The writes so far on one way through the body, by the last of them.
pub type Moment = Option<usize>;

struct Change {
    after: Moment,
    slot: usize,
    /// The slot's latest write before it, and from then on.
    writes: [Option<usize>; 2],
}

/// Where a variable is kept.
#[derive(Clone)]
pub struct Storage {
    pub slot: usize,
    /// Which of the slot's bits it is, if it shares its memory with a wider variable.
    pub bits: Option<BitField>,
}

#[derive(Default)]
pub struct Slots {
    pub all: Vec<Slot>,
    /// By the name that the body uses.
    pub named: NameMap<Storage>,
    pub globals: NameMap<Storage>,
    pub located: FxHashMap<String, usize>,
    /// Further names for the memory of a slot.
    pub aliases: Vec<(Name, Variable, Storage)>,
    /// A tree, so that to go from one way to another takes only as long as they have been apart.
    changes: Vec<Change>,
    now: Moment,
}

/// Where a variable's value comes from before the body writes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Constant,
    /// An input with the variable's name.
    Input,
    /// An input beside the output that has the variable's name.
    Caller,
    InitialValue,
    PreviousScan,
}

impl Slots {
    pub fn now(&self) -> Moment {
        self.now
    }

    pub fn set_latest(&mut self, slot: usize, node: usize) {
        let writes = [self.all[slot].latest.replace(node), Some(node)];
        if !self.all[slot].is_shared_by_ways {
            self.changes.push(Change { after: self.now.replace(self.changes.len()), slot, writes });
        }
    }

    /// The slots whose latest write was another then, each with that.
    pub fn differences(&self, mut then: Moment) -> BTreeMap<usize, Option<usize>> {
        let (mut now, mut undone, mut redone) = (self.now, BTreeMap::new(), BTreeMap::new());
        // A change comes after those that it follows, so the later of the two cannot be where they meet.
        while let Some(change) = now.max(then).filter(|_| now != then).map(|later| &self.changes[later]) {
            if now > then {
                undone.insert(change.slot, change.writes[0]);
                now = change.after;
            } else {
                redone.entry(change.slot).or_insert(change.writes[1]);
                then = change.after;
            }
        }
        undone.extend(redone);
        undone.retain(|slot, write| self.all[*slot].latest != *write);
        undone
    }

    pub fn go_to(&mut self, then: Moment) {
        self.differences(then).into_iter().for_each(|(slot, write)| self.all[slot].latest = write);
        self.now = then;
    }
}

impl Storage {
    pub fn whole(slot: usize) -> Self {
        Self { slot, bits: None }
    }
}
