//! Names for what the author left unnamed. Recordings hold them, so the same project has to give the same names.

use rustc_hash::FxHashSet;

use crate::value::{Name, NameMap};

/// The names that are taken in one network.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<Name>,
    counters: NameMap<usize>,
}

impl Names {
    /// Says whether the name was free.
    pub fn reserve(&mut self, name: &Name) -> bool {
        self.taken.insert(name.clone())
    }

    /// `wanted` itself if that is free.
    pub fn claim(&mut self, wanted: &str) -> Name {
        Some(Name::new(wanted)).filter(|name| self.reserve(name)).unwrap_or_else(|| self.numbered(wanted))
    }

    pub fn numbered(&mut self, stem: &str) -> Name {
        let counter = self.counters.entry(Name::new(stem)).or_default();
        loop {
            *counter += 1;
            let name = Name::new(&format!("{stem}_{counter}"));
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
