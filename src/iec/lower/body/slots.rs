//! The variables of a body, as far as it has used them.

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

impl Storage {
    pub fn whole(slot: usize) -> Self {
        Self { slot, bits: None }
    }
}
