//! Saving a running diagram's retained values without making its scan wait for the disk.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Done, show};
use crate::compile::Engine;
use crate::formats::retained::Store;
use crate::simulator::Retained;
use crate::source::Report;

const BETWEEN_SAVES: Duration = Duration::from_secs(1);

pub struct StoreSaver {
    values: SyncSender<Retained>,
    saver: JoinHandle<Store>,
    last_offer: Instant,
}

impl StoreSaver {
    pub fn start(mut store: Store) -> Self {
        let (values, offered) = mpsc::sync_channel(1);
        let saver = thread::spawn(move || {
            let mut was_failing = false;
            for values in offered {
                let fault = store.save(values).err();
                if let Some(fault) = fault.as_ref().filter(|_| !was_failing) {
                    show(&Report::message(fault));
                }
                was_failing = fault.is_some();
            }
            store
        });
        Self { values, saver, last_offer: Instant::now() }
    }

    pub fn after_scan(&mut self, engine: &Engine) {
        if self.last_offer.elapsed() >= BETWEEN_SAVES {
            self.last_offer = Instant::now();
            // While the disk is still busy with earlier values these are dropped, since newer ones will follow.
            _ = self.values.try_send(Retained::of(engine));
        }
    }

    pub fn finish(self, engine: &Engine) -> Done {
        drop(self.values);
        let mut store = self.saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(store.save(Retained::of(engine))?)
    }
}
