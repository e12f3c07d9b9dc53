//! From a history to the text of its recording.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::lines::{Aim, Entry, Header, Line, RecordingError, STAMP, Text};
use crate::limits;
use crate::model::ActionKind;
use crate::simulator::{Action, Event, EventLog, History, Retained, Scenario, SourceBundle};
use crate::source::SignalPath;

/// So many inputs that are set one after another in a scan share a line.
const MANY_INPUTS: usize = 4;

/// The run from scan 0 to the present, or why it could not be replayed.
pub fn write(history: &History) -> Result<String, RecordingError> {
    if !history.has_all_events() {
        return Err(RecordingError::EventsLost);
    }
    let start = history.start();
    text(&start.version, start.seed, &start.retained, history.events(), history.present() + 1)
}

pub fn of_scenario(scenario: &Scenario) -> Result<String, RecordingError> {
    text(&SourceBundle::of(&scenario.program), scenario.seed, &scenario.retained, &scenario.events, scenario.scans())
}

fn text(
    first: &SourceBundle,
    seed: u64,
    retained: &Retained,
    log: &EventLog,
    scans: u64,
) -> Result<String, RecordingError> {
    let mut lines = Lines::default();
    for scan in std::iter::successors(log.next_scan(0), |scan| log.next_scan(scan + 1)) {
        let events: Vec<_> = log.in_scans(scan..=scan).map(|(_, event)| event).collect();
        for run in events.chunk_by(|a, b| as_set(a).and(as_set(b)).is_some()) {
            if run.len() >= MANY_INPUTS {
                let entry = lines.inputs(run.iter().filter_map(as_set));
                lines.add(Line { scan, entry })?;
            } else {
                run.iter().try_for_each(|event| lines.add(Line { scan, entry: entry(event) }))?;
            }
        }
    }
    let mut program = Text::of(first);
    if !log.has_edits() {
        program.sources.clear();
    }
    let header =
        json(STAMP.on(Header { seed, scans, events: Some(lines.count), retained: retained.clone(), program }))?;
    lines.text.insert_str(0, &header);
    lines.check_size().map(|()| lines.text)
}

/// Whether a recording of the run holds the text of the diagram, which its owner should know before handing it on.
pub fn embeds_sources(history: &History) -> bool {
    history.events().has_edits()
}

#[derive(Default)]
struct Lines {
    text: String,
    count: usize,
    numbers: FxHashMap<SignalPath, usize>,
}

impl Lines {
    fn add(&mut self, line: Line) -> Result<(), RecordingError> {
        self.text += &json(line)?;
        self.count += 1;
        self.check_size()
    }

    fn check_size(&self) -> Result<(), RecordingError> {
        if self.text.len() > limits::RECORDING_BYTES { Err(RecordingError::TooLarge) } else { Ok(()) }
    }

    fn inputs<'a>(&mut self, sets: impl Iterator<Item = &'a Action>) -> Entry {
        let (mut signals, mut values) = (Vec::new(), Vec::new());
        for set in sets {
            let path = &set.target().path;
            if !self.numbers.contains_key(path) {
                self.numbers.insert(path.clone(), self.numbers.len());
                signals.push(path.to_string());
            }
            values.extend(set.value().map(|value| (self.numbers[path], value.to_string())));
        }
        Entry::Inputs { signals, values }
    }
}

fn json(line: impl Serialize) -> Result<String, RecordingError> {
    Ok(serde_json::to_string(&line).map_err(RecordingError::Unwritable)? + "\n")
}

fn as_set(event: &Event) -> Option<&Action> {
    match event {
        Event::Action(action) if action.verb() == ActionKind::Set => Some(action),
        _ => None,
    }
}

fn entry(event: &Event) -> Entry {
    let action = match event {
        Event::Edit(edit) => {
            let (renames, retained) = (edit.renames.clone(), edit.restored.clone());
            return Entry::Edit { program: Text::of(&edit.version), renames, retained };
        }
        Event::Action(action) => action,
    };
    let aim = Aim { signal: action.target().path.to_string(), value: action.value().map(ToString::to_string) };
    match action.verb() {
        ActionKind::Set => Entry::Set(aim),
        ActionKind::Send => Entry::Send(aim),
        ActionKind::Force => Entry::Force(aim),
        ActionKind::Release => Entry::Release(aim),
        verb @ (ActionKind::MarkBad | ActionKind::MarkGood) => {
            Entry::Quality { signal: aim.signal, bad: verb == ActionKind::MarkBad }
        }
    }
}
