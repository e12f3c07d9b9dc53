//! When a unit runs.

use crate::circuit::{Builder, Comparison, NodeId, Op, Purpose, System, Wire};
use crate::source::{Code, CompileResult, Span, fail, fail_with_hint};
use crate::value::{Duration, Repr};

/// The period of a diagram that states none.
pub const DEFAULT_PERIOD: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    pub period: Duration,
    /// Whether the unit has an EN, its own or that of a block around it.
    pub is_gated: bool,
}

/// The nodes behind `every`.
#[derive(Debug)]
pub struct Schedule {
    /// TRUE when a run is due.
    pub tick: NodeId,
    /// The register with the time from which the runs are counted.
    pub origin: NodeId,
    /// What is wired to each box's EN, if anything is.
    pub enables: Vec<NodeId>,
}

impl Task {
    /// The task of a box inside a unit that has this one.
    pub fn of_box(self, period: Duration, has_enable: bool) -> Self {
        Self { period, is_gated: self.is_gated || has_enable || period != self.period }
    }

    /// Refuses a period that a box inside this task cannot keep. `scan_period` is that of the whole diagram.
    pub fn check_every(self, asked: Duration, scan_period: Duration, span: Span) -> CompileResult<()> {
        let outer = self.period;
        if asked < outer {
            let message = format!("this cannot run every {asked}, because what holds it runs only every {outer}");
            return fail_with_hint(Code::BadPeriod, span, message, "shorten the period, or lengthen this time");
        }
        if outer != scan_period && asked.as_micros() % outer.as_micros() != 0 {
            return fail(
                Code::BadPeriod,
                span,
                format!("inside a box that runs every {outer}, this has to be a multiple of that"),
            );
        }
        Ok(())
    }
}

impl Schedule {
    /// A run is due in the first scan at or after each multiple of `period`, so the rate holds whatever the two
    /// periods are. `outer` is that of the unit around the box.
    pub fn new(b: &mut Builder, period: Duration, outer: Duration) -> Self {
        let origin = b.next_id();
        let register = b.register(Purpose::Moment("schedule"), Repr::I64, 0);
        let (start, now) = (register.old, b.system(System::Clock));
        b.store(register, start);
        let elapsed = b.op(Op::Sub, &[now, start]);
        let phase = b.op(Op::Mod, &[elapsed, Wire::Constant(Repr::I64, period.bits())]);
        let is_due = b.compare(phase, Comparison::Less, Wire::Constant(Repr::I64, outer.bits()));
        Self { tick: b.node_of(is_due), origin, enables: Vec::new() }
    }

    /// What has to be TRUE for one of its boxes to run. `enable` gets a node of its own, where a command can wait.
    pub fn conditions(&mut self, b: &mut Builder, enable: Option<Wire>) -> impl Iterator<Item = Wire> + use<> {
        let enable = enable.map(|enable| b.own(enable, b.next_id()));
        self.enables.extend(enable.and_then(Wire::node));
        [Wire::Node(Repr::Bool, self.tick)].into_iter().chain(enable)
    }
}
