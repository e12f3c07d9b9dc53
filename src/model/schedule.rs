//! When a box with `every` runs.

use super::Schedule;
use crate::circuit::{Builder, Comparison, Op, Purpose, System, Wire};
use crate::value::{Duration, Repr};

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
