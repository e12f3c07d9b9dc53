//! What the window controls: the open document, its run and pace, unsaved work, and the questions that these raise.
//!
//! Nothing here draws. A window reads the [`Workbench`], sends it commands, and takes its [`Update`]s.

mod buttons;
mod changing;
mod choosing;
mod command;
mod exporting;
mod linking;
mod opening;
mod pace;
mod question;
mod reloading;
mod replaying;
mod retaining;
mod runner;
mod saving;
mod sharing;
mod state;
mod test_list;
mod testing;
#[cfg(test)]
pub mod tests;
mod unsaved;

pub use choosing::ContactChoice;
pub use command::FileCommand;
pub use exporting::Export;
pub use pace::Speed;
pub use question::Question;
pub use runner::ReplayedTest;
pub use state::{Setup, Update, Workbench};
pub use test_list::{TestList, TestRow, TestState};
