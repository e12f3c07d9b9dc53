//! Running one diagram: when it scans, where it stops, and what it starts from.

use std::sync::Arc;

use super::buttons::Buttons;
use super::pace::{Pace, Speed};
use super::retaining::Retainer;
use crate::compile::Engine;
use crate::compile::Program;
use crate::formats::retained::StoreError;
use crate::host::Host;
use crate::link::Links;
use crate::simulator::testing::TestResult;
use crate::simulator::{BreakOn, Breakpoint, Rename, Retained, Session, watchdog};
use crate::source::DiagnosticResult;

pub struct Runner {
    /// It runs the last version of the document that compiled.
    pub session: Session,
    pub speed: Speed,
    pub(super) links: Links,
    pub(super) retainer: Retainer,
    pub(super) buttons: Buttons,
    pace: Pace,
    breakpoints: Vec<Breakpoint>,
    /// What caused the pause: the text of a breakpoint, or the watchdog.
    stopped_by: Option<String>,
    /// The seed that every start takes, if the user chose one.
    fixed_seed: Option<u64>,
    is_running: bool,
    /// False while the placeholder runs.
    has_started: bool,
    set_aside: Option<SetAside>,
}

/// The user's own run, while a test's is shown in its place.
struct SetAside {
    session: Session,
    was_running: bool,
    test: ReplayedTest,
}

pub struct ReplayedTest {
    pub name: String,
    pub result: Arc<TestResult>,
}

impl Runner {
    /// `placeholder` runs until [`Self::follow`] brings the first program.
    pub(super) fn new(
        placeholder: Arc<Program>,
        retainer: Retainer,
        buttons: Buttons,
        fixed_seed: Option<u64>,
    ) -> Self {
        Self {
            session: Session::new(placeholder, 0, Retained::default()),
            speed: Speed::Times(1.0),
            links: Links::default(),
            retainer,
            buttons,
            pace: Pace::default(),
            breakpoints: Vec::new(),
            stopped_by: None,
            fixed_seed,
            is_running: true,
            has_started: false,
            set_aside: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn pace(&self) -> &Pace {
        &self.pace
    }

    /// Runs on from the scan in view. If that is in the past, the future is discarded.
    pub fn resume(&mut self) {
        // A button may have been down in that scan, and let go in the future that is about to be discarded.
        if self.session.is_rewound() && self.session.waiting().next().is_none() {
            for action in self.buttons.settle_all(&self.session) {
                self.session.push(action);
            }
        }
        (self.is_running, self.stopped_by) = (true, None);
        self.arm_breakpoints();
    }

    pub fn pause(&mut self) {
        self.is_running = false;
        self.pace.pause();
        self.publish();
    }

    /// Goes one scan on. In the past that only moves the view, so nothing is lost.
    pub fn step(&mut self) {
        if self.session.is_rewound() {
            return self.seek(self.session.viewed() + 1);
        }
        self.resume();
        self.scan();
        self.pause();
    }

    pub fn seek(&mut self, scan: u64) {
        self.pause();
        self.stopped_by = None;
        self.session.seek(scan);
    }

    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    pub fn stopped_by(&self) -> Option<&str> {
        self.stopped_by.as_deref()
    }

    pub fn add_breakpoint(&mut self, text: &str, on: BreakOn) -> DiagnosticResult<()> {
        let breakpoint = Breakpoint::new(text, on, self.session.engine())?;
        self.breakpoints.retain(|old| (old.text(), old.on()) != (breakpoint.text(), on));
        self.breakpoints.push(breakpoint);
        Ok(())
    }

    /// Adds one from another run. It waits for its signal if the program does not have that.
    pub fn keep_breakpoint(&mut self, text: &str, on: BreakOn) {
        self.breakpoints.push(Breakpoint::kept(text, on, self.session.engine()));
    }

    pub fn remove_breakpoint(&mut self, position: usize) {
        self.breakpoints.remove(position);
    }

    pub fn replayed_test(&self) -> Option<&ReplayedTest> {
        self.set_aside.as_ref().map(|own| &own.test)
    }

    /// The user's own session, even while a test's is shown.
    pub fn own_session(&self) -> &Session {
        self.set_aside.as_ref().map_or(&self.session, |own| &own.session)
    }

    pub(super) fn show_test(&mut self, replay: Session, test: ReplayedTest) {
        self.leave_test();
        self.save_retained();
        let session = std::mem::replace(&mut self.session, replay);
        (self.set_aside, self.stopped_by) = (Some(SetAside { session, was_running: self.is_running, test }), None);
        self.pause();
        self.arm_breakpoints();
    }

    /// Says whether a test was shown.
    pub(super) fn leave_test(&mut self) -> bool {
        let Some(SetAside { session, was_running, .. }) = self.set_aside.take() else { return false };
        self.pause();
        (self.session, self.is_running, self.stopped_by) = (session, was_running, None);
        self.arm_breakpoints();
        true
    }

    pub fn save_retained(&mut self) {
        self.retainer.save(|| self.session.retained());
    }

    /// Runs the scans that are due at `now`, and shows each to `observe`.
    pub(super) fn advance(&mut self, host: &dyn Host, now: f64, mut observe: impl FnMut(&Engine)) {
        if !self.is_running {
            return;
        }
        let period = self.session.engine().program().period.as_seconds();
        let is_urgent = self.session.waiting().next().is_some();
        let mut pace = std::mem::take(&mut self.pace);
        pace.catch_up(host, now, period, self.speed, is_urgent, || {
            self.scan();
            observe(self.session.engine());
            self.is_running
        });
        self.pace = pace;
        if !self.is_running {
            self.pause();
        }
    }

    /// Lets the links see the present scan, and whether it is running. They see nothing of a test.
    pub(super) fn publish(&mut self) {
        match &self.set_aside {
            Some(own) => self.links.publish(&own.session, false),
            None => self.links.publish(&self.session, self.is_running),
        }
    }

    /// After a replay it goes back to `own_program` and to the stored retained values.
    pub(super) fn restart(&mut self, own_program: Arc<Program>) {
        if self.session.is_replay() {
            self.session.replace_with(Session::new(own_program, self.seed(), self.retainer.values()));
        } else {
            self.session.restart(self.seed());
        }
        self.start_with_buttons_at_rest();
        // Scan 0 has had no inputs from the devices, so its outputs must not reach them.
        self.links.publish(&self.session, false);
        (self.pace, self.stopped_by) = (Pace::default(), None);
        self.arm_breakpoints();
    }

    /// Starts again from the orphan's values, or gives them up.
    pub(super) fn settle_orphan(&mut self, takes_values: bool) -> Result<(), StoreError> {
        if let Some(values) = self.retainer.settle_orphan(takes_values)? {
            self.leave_test();
            let program = self.session.present_engine().program().clone();
            self.session.replace_with(Session::new(program, self.seed(), values));
            self.start_with_buttons_at_rest();
            self.arm_breakpoints();
        }
        self.save_retained();
        Ok(())
    }

    /// Takes over a finished replay, paused at its end.
    pub(super) fn adopt(&mut self, mut replay: Session) {
        self.leave_test();
        self.save_retained();
        self.session.trends().iter().for_each(|trend| replay.keep_trend(trend.text()));
        self.session = replay;
        self.pause();
    }

    /// Goes on with `program` from the present state, and says whether its text differs from that which ran.
    pub(super) fn follow(&mut self, program: Arc<Program>, renames: Vec<Rename>) -> bool {
        let texts = |program: &Program| {
            program.workspace.sources.iter().map(|(_, source)| source.text.clone()).collect::<Vec<_>>()
        };
        let has_changed = texts(&program) != texts(self.own_session().present_engine().program());
        if has_changed {
            self.leave_test();
        }
        self.save_retained();
        self.retainer.follow(&program);
        self.buttons.follow(&program, !self.has_started);
        if !std::mem::replace(&mut self.has_started, true) {
            self.retainer.look_for_orphan(&program);
            self.session.replace_with(Session::new(program, self.seed(), self.retainer.values()));
            self.start_with_buttons_at_rest();
            self.arm_breakpoints();
        } else if has_changed {
            self.session.return_to_present();
            self.session.edit_with(program, renames, Vec::new());
            self.settle_new_buttons();
            self.arm_breakpoints();
        }
        has_changed
    }

    /// Before scan 0, or the diagram would see a normally closed button as pressed for a moment.
    fn start_with_buttons_at_rest(&mut self) {
        let actions = self.buttons.settle_all(&self.session);
        if !actions.is_empty() {
            self.session.start_with(actions);
        }
    }

    pub(super) fn settle_new_buttons(&mut self) {
        for action in self.buttons.settle_new(&self.session) {
            self.session.push(action);
        }
    }

    fn scan(&mut self) {
        if self.set_aside.is_none() {
            self.links.scan(&mut self.session)
        } else {
            self.session.scan()
        }
        if watchdog(self.session.engine()).is_some() {
            (self.is_running, self.stopped_by) = (false, Some("the watchdog".to_owned()));
        }
        for breakpoint in &mut self.breakpoints {
            if breakpoint.hit(self.session.engine()) {
                (self.is_running, self.stopped_by) = (false, Some(breakpoint.text().to_owned()));
            }
        }
    }

    fn arm_breakpoints(&mut self) {
        for breakpoint in &mut self.breakpoints {
            breakpoint.arm(self.session.engine());
        }
    }

    fn seed(&self) -> u64 {
        self.fixed_seed.unwrap_or_else(|| fastrand::u64(..))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.save_retained();
    }
}
