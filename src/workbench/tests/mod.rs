//! The workbench with no window, on a host whose files are in memory.

mod buttons;
mod on_a_page;
pub mod projects;
mod replaying;
mod retaining;
mod running;
mod saving;
mod testing;
mod texts;

use std::path::Path;

use super::{FileCommand, Setup, Workbench};
use crate::compile::Options;
use crate::host::MemoryHost;
use crate::model::ActionKind;
use crate::simulator::Action;

const FILE: &str = "/work/counter.fbd";
const COUNTER: &str = "diagram Counter {
    command add
    retain out total: INT = prev total + SEL(add, 0, 1)
}
";

/// A host that has [`COUNTER`] in [`FILE`].
fn host() -> &'static MemoryHost {
    let host = MemoryHost::leaked();
    host.put(FILE, COUNTER);
    host
}

fn open(host: &'static MemoryHost, file: &str) -> Workbench {
    let setup = Setup { host, data_folder: Some("/data".into()), seed: Some(1) };
    Workbench::open(setup, Path::new(file), Options::default()).unwrap()
}

impl Workbench {
    /// Collects jobs and changed files. No time passes, so no scan is due.
    fn settle(&mut self) {
        self.advance(0.0, |_| ());
    }

    fn count_up(&mut self, times: usize) {
        for _ in 0..times {
            let add = self.engine().program().target("add").unwrap();
            self.runner.session.push(Action::new(ActionKind::Send, add, None).unwrap());
            self.runner.step();
            self.runner.step();
        }
    }

    fn total(&self) -> String {
        self.engine().program().probe("total").unwrap().read(self.engine()).value.to_string()
    }

    /// Types a change into the source, and lets it be compiled.
    fn retype(&mut self, old: &str, new: &str) {
        let main = self.document.main().clone();
        self.type_text(&main, &main.text.replace(old, new), -1.0);
        self.settle();
    }

    fn replay_to_the_end(&mut self, file: &str) {
        self.apply(FileCommand::Open(file.into()));
        self.settle();
    }

    /// Presses the button with this label.
    #[track_caller]
    fn answer(&mut self, label: &str) {
        let (_, command) = self.question().unwrap().answers().into_iter().find(|(it, _)| *it == label).unwrap();
        self.apply(command);
        self.settle();
    }

    fn problem_text(&self) -> String {
        self.problems().iter().map(ToString::to_string).collect()
    }
}
