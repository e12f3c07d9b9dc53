//! Finding a diagram's alarms, and keeping their history. Their logic is a macro, in `blocks/process/alarm.fbd`.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::compile::{Engine, Program};
use crate::limits;
use crate::model::{NodeValues, Probe, Target};
use crate::source::SignalPath;
use crate::value::{Duration, Kind, Name, Type};

/// In the order of the macro's `AlarmState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlarmState {
    Normal,
    Unacknowledged,
    Acknowledged,
    Returned,
    Shelved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Low,
    Medium,
    High,
}

/// An instance of a block that is called `Alarm` and has the pins of the library's.
pub struct Alarm {
    pub path: SignalPath,
    /// The pin to ask "why?" of.
    pub condition: Target,
    pub acknowledge: Target,
    pub shelve: Target,
    pub unshelve: Target,
    state: Probe,
    tag: Probe,
    message: Probe,
    priority: Probe,
    first_out: Probe,
    /// TRUE while it stands for a condition of bad quality.
    signal_fault: Option<Probe>,
}

/// An alarm as it was in one scan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlarmEvent {
    pub scan: u64,
    pub time: Duration,
    pub path: SignalPath,
    pub state: AlarmState,
    pub priority: Priority,
    pub tag: String,
    pub message: String,
    pub is_first_out: bool,
}

/// Each change of an alarm's state, oldest first.
pub struct AlarmLog {
    program: Arc<Program>,
    alarms: Vec<(Alarm, Condition)>,
    events: VecDeque<AlarmEvent>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Condition {
    state: AlarmState,
    is_signal_fault: bool,
}

impl AlarmState {
    const ALL: [Self; 5] = [Self::Normal, Self::Unacknowledged, Self::Acknowledged, Self::Returned, Self::Shelved];

    pub fn name(self) -> &'static str {
        ["Normal", "Unacknowledged", "Acknowledged", "Returned", "Shelved"][self as usize]
    }

    pub fn awaits_acknowledgement(self) -> bool {
        matches!(self, Self::Unacknowledged | Self::Returned)
    }
}

impl Priority {
    const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        ["Low", "Medium", "High"][self as usize]
    }
}

impl Alarm {
    pub fn all_in(program: &Program) -> Vec<Self> {
        let states = program.top.find_members(|unit, member| unit.name.is("Alarm") && member.name.is("state"));
        states.iter().filter_map(|(path, _)| Self::at(program, path)).collect()
    }

    fn at(program: &Program, path: &SignalPath) -> Option<Self> {
        let target = |pin: &str| program.target_at(&path.child(&Name::new(pin)));
        let probe =
            |pin: &str, fits: &dyn Fn(&Type) -> bool| target(pin).filter(|it| fits(&it.ty)).map(|it| it.probe());
        let is_text = |ty: &Type| matches!(ty.kind(), Kind::String(_));
        Some(Self {
            path: path.clone(),
            condition: target("condition")?,
            acknowledge: target("acknowledge")?,
            shelve: target("shelve")?,
            unshelve: target("unshelve")?,
            state: probe("state", &|ty| has_variants(ty, &AlarmState::ALL.map(AlarmState::name)))?,
            tag: probe("tag", &is_text)?,
            message: probe("message", &is_text)?,
            priority: probe("priority", &|ty| has_variants(ty, &Priority::ALL.map(Priority::name)))?,
            first_out: probe("first_out", &|ty| *ty == Type::BOOL)?,
            signal_fault: probe("signal_fault", &|ty| *ty == Type::BOOL),
        })
    }

    fn has_signal_fault(&self, wires: &dyn NodeValues) -> bool {
        self.signal_fault.as_ref().is_some_and(|probe| probe.is_true(wires))
    }

    /// All that makes a line in the history when it changes.
    fn condition(&self, wires: &dyn NodeValues) -> Condition {
        let state = self.state(wires);
        let is_active = matches!(state, AlarmState::Unacknowledged | AlarmState::Acknowledged);
        Condition { state, is_signal_fault: is_active && self.has_signal_fault(wires) }
    }

    pub fn state(&self, wires: &dyn NodeValues) -> AlarmState {
        AlarmState::ALL.get(self.state.samples(wires)[0].bits as usize).copied().unwrap_or(AlarmState::Normal)
    }

    /// As it is in the engine's last scan.
    pub fn read(&self, engine: &Engine) -> AlarmEvent {
        let (scan, text) = (engine.scans() - 1, |probe: &Probe| probe.read(engine).value.as_text().unwrap_or_default());
        AlarmEvent {
            scan,
            time: engine.time_at(scan),
            path: self.path.clone(),
            state: self.state(engine),
            priority: Priority::ALL
                .get(self.priority.samples(engine)[0].bits as usize)
                .copied()
                .unwrap_or(Priority::High),
            tag: text(&self.tag),
            message: format!(
                "{}{}",
                if self.has_signal_fault(engine) { "Signal fault: " } else { "" },
                text(&self.message)
            ),
            is_first_out: self.first_out.is_true(engine),
        }
    }
}

fn has_variants(ty: &Type, names: &[&str]) -> bool {
    let Kind::Enum(enumeration) = ty.kind() else { return false };
    enumeration.variants.len() == names.len() && enumeration.variants.iter().zip(names).all(|(own, name)| own.is(name))
}

impl AlarmLog {
    pub fn new(program: &Arc<Program>) -> Self {
        let normal = Condition { state: AlarmState::Normal, is_signal_fault: false };
        let alarms = Alarm::all_in(program).into_iter().map(|alarm| (alarm, normal)).collect();
        Self { program: program.clone(), alarms, events: VecDeque::new() }
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &AlarmEvent> {
        self.events.iter()
    }

    pub fn events_in(&self, scan: u64) -> impl Iterator<Item = &AlarmEvent> {
        let first = self.events.partition_point(|event| event.scan < scan);
        self.events.range(first..).take_while(move |event| event.scan == scan)
    }

    /// Call it after each scan. It gives the events that the scan added.
    pub fn extend(&mut self, engine: &Engine) -> impl Iterator<Item = &AlarmEvent> {
        self.follow(engine.program());
        self.events.drain(..self.events.len().saturating_sub(limits::ALARM_EVENTS));
        let before = self.events.len();
        for (alarm, last) in &mut self.alarms {
            if std::mem::replace(last, alarm.condition(engine)) != *last {
                self.events.push_back(alarm.read(engine));
            }
        }
        self.events.range(before..)
    }

    /// Forgets what happened after the engine's last scan.
    pub fn discard_after(&mut self, engine: &Engine) {
        self.follow(engine.program());
        self.events.truncate(self.events.partition_point(|event| event.scan < engine.scans()));
        self.alarms.iter_mut().for_each(|(alarm, last)| *last = alarm.condition(engine));
    }

    /// Across an edit an alarm keeps its last state, by its path.
    fn follow(&mut self, program: &Arc<Program>) {
        if !Arc::ptr_eq(&self.program, program) {
            let Self { program, mut alarms, .. } = Self::new(program);
            for (alarm, last) in &mut alarms {
                *last = self.alarms.iter().find(|(old, _)| old.path == alarm.path).map_or(*last, |(_, state)| *state);
            }
            (self.program, self.alarms) = (program, alarms);
        }
    }

    /// The event that last raised or shelved an alarm, up to `scan`.
    pub fn onset(&self, path: &SignalPath, scan: u64) -> Option<&AlarmEvent> {
        let is_onset = |state| matches!(state, AlarmState::Unacknowledged | AlarmState::Shelved);
        self.events.iter().rfind(|event| event.scan <= scan && event.path == *path && is_onset(event.state))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Options, compile};
    use crate::model::ActionKind;
    use crate::simulator::{Action, Retained, Session};
    use crate::source::Source;

    fn program(more: &str) -> Arc<Program> {
        let text = format!(
            "use \"process/alarm\"\ndiagram D {{\n late = Alarm(CLOCK() >= T#20ms, \"K\", \"Late\")\n{more} }}"
        );
        Arc::new(compile(Source::new("d.fbd", &text), &|_, _| Ok(None), &Options::default()).unwrap())
    }

    fn changes(session: &Session) -> Vec<(u64, AlarmState)> {
        session.alarms().events().map(|event| (event.scan, event.state)).collect()
    }

    #[test]
    fn the_history_follows_an_edit_and_a_rewind() {
        let mut session = Session::new(program(""), 0, Retained::default());
        (0..4).for_each(|_| session.scan());
        let alarm = Alarm::all_in(session.engine().program()).remove(0);
        session.push(Action::new(ActionKind::Send, alarm.acknowledge, None).unwrap());
        session.scan();
        session.edit(program("out other = 1"));
        assert_eq!(changes(&session), [(2, AlarmState::Unacknowledged), (5, AlarmState::Acknowledged)]);

        session.seek(3);
        (0..4).for_each(|_| session.scan());
        assert_eq!(changes(&session), [(2, AlarmState::Unacknowledged)]);
    }
}
