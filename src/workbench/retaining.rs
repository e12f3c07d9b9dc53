//! Keeping the open diagram's retained values in the user's store.

use std::path::PathBuf;

use crate::compile::Program;
use crate::formats::retained::{Orphan, Store, StoreError};
use crate::host::Host;
use crate::simulator::Retained;

pub struct Retainer {
    host: &'static dyn Host,
    /// With no data folder, nothing is stored.
    data_folder: Option<PathBuf>,
    store: Option<Store>,
    /// Values that may be this diagram's, from before it was moved or renamed.
    orphan: Option<Orphan>,
    /// The last thing that went wrong with the store.
    fault: Option<StoreError>,
}

impl Retainer {
    pub fn new(host: &'static dyn Host, data_folder: Option<PathBuf>) -> Self {
        Self { host, data_folder, store: None, orphan: None, fault: None }
    }

    /// Opens the program's store, unless it is open already. A diagram that is saved under another name has another.
    pub fn follow(&mut self, program: &Program) {
        let Some(place) = self.data_folder.as_ref().map(|folder| Store::place_of(folder, program)) else { return };
        if self.store.as_ref().is_none_or(|store| store.path() != place) {
            let (store, fault) = Store::open_or_set_aside(self.host, &place);
            (self.store, self.fault) = (Some(store.owned_by(program)), fault);
        }
    }

    pub fn values(&self) -> Retained {
        self.store.as_ref().map_or_else(Retained::default, |store| store.values().clone())
    }

    /// Nothing is stored while an orphan is on offer, so that the offer comes again if it is never answered.
    pub fn save(&mut self, values: impl FnOnce() -> Option<Retained>) {
        if let Some(store) = self.store.as_mut().filter(|_| self.orphan.is_none())
            && let Some(Err(fault)) = values().map(|values| store.save(values))
        {
            self.fault = Some(fault);
        }
    }

    pub fn fault(&self) -> Option<&StoreError> {
        self.fault.as_ref()
    }

    pub fn look_for_orphan(&mut self, program: &Program) {
        self.orphan = self.store.as_ref().and_then(|store| store.orphan_for(program));
    }

    pub fn orphan(&self) -> Option<&Orphan> {
        self.orphan.as_ref()
    }

    /// Ends the offer, and gives the orphan's values if they are wanted.
    pub fn settle_orphan(&mut self, takes_values: bool) -> Result<Option<Retained>, StoreError> {
        let orphan = self.orphan.take().filter(|_| takes_values);
        orphan.map(|orphan| Ok(Store::open(self.host, &orphan.store)?.values().clone())).transpose()
    }
}
