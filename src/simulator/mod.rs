//! Running a diagram. The panel, a stimulus, a test and a field bus all reach the engine through an [`Action`].

mod action;
mod alarms;
mod edit;
mod event_log;
mod faults;
mod history;
mod marks;
mod queue;
mod retained;
mod scenario;
mod session;
mod source_bundle;
pub mod testing;
#[cfg(test)]
pub mod tests;
mod text_values;
mod trend;
mod watch;
pub mod why;

pub use action::{Action, ActionError, scan_with};
pub use alarms::{Alarm, AlarmEvent, AlarmLog, AlarmState, Priority};
pub use edit::{Edit, Rename, carry_over, earlier_nodes};
pub use event_log::{Event, EventLog};
pub use faults::{Fault, FaultLog, watchdog};
pub use history::History;
pub use marks::{MarkGroup, MarkKind, Marks};
pub use queue::OperatorQueue;
pub use retained::Retained;
pub use scenario::Scenario;
pub use session::Session;
pub use source_bundle::SourceBundle;
pub use text_values::{Moment, StatementRun, TextValues};
pub use trend::Trend;
use trend::Trends;
pub use watch::{BreakOn, Breakpoint, Watch};
