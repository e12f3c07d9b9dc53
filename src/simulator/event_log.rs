//! A run's events in the order of their scans, stored so that a link can set many inputs in every scan.

use std::collections::VecDeque;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Action, Edit};
use crate::circuit::NodeId;
use crate::model::ActionKind;
use crate::value::Bits;

/// Events in one chunk. Adding to a log that has been cloned copies only its last chunk.
const CHUNK: usize = 1 << 14;
const BYTES_PER_EVENT: usize = size_of::<u64>() + size_of::<u16>() + size_of::<Bits>();

/// An action or an edit, which takes effect just before its scan.
#[derive(Clone, Debug)]
pub enum Event {
    Action(Action),
    Edit(Arc<Edit>),
}

/// A clone is cheap.
#[derive(Clone, Default)]
pub struct EventLog {
    /// None is empty.
    chunks: VecDeque<Arc<Chunk>>,
    bytes: usize,
}

/// Actions that differ only in a scalar value share one template.
#[derive(Clone, Default)]
struct Chunk {
    scans: Vec<u64>,
    /// Positions among the templates.
    uses: Vec<u16>,
    scalars: Vec<Bits>,
    /// In the order of their first use.
    templates: Vec<Event>,
    latest_template: FxHashMap<(ActionKind, NodeId, usize), u16>,
}

impl EventLog {
    /// `scan` may not be before that of the last event.
    pub fn push(&mut self, scan: u64, event: Event) {
        if self.chunks.back().is_none_or(|last| last.scans.len() == CHUNK) {
            self.chunks.push_back(Arc::default());
        }
        let last = self.chunks.len() - 1;
        self.bytes += Arc::make_mut(&mut self.chunks[last]).push(scan, event);
    }

    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.scans.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn last_scan(&self) -> Option<u64> {
        self.chunks.back().map(|chunk| chunk.last_scan())
    }

    pub fn has_edits(&self) -> bool {
        self.chunks.iter().flat_map(|chunk| &chunk.templates).any(|event| matches!(event, Event::Edit(_)))
    }

    pub fn in_scans(&self, scans: impl RangeBounds<u64>) -> impl DoubleEndedIterator<Item = (u64, Event)> + Clone {
        let (start, end) = (scans.start_bound().cloned(), scans.end_bound().cloned());
        let is_before = move |scan: &u64| !(start, Bound::Unbounded).contains(scan);
        let is_not_after = move |scan: &u64| (Bound::Unbounded, end).contains(scan);
        let first = self.chunks.partition_point(|chunk| is_before(&chunk.last_scan()));
        let last = self.chunks.partition_point(|chunk| is_not_after(&chunk.scans[0]));
        self.chunks.range(first..last.max(first)).flat_map(move |chunk| {
            let positions = chunk.scans.partition_point(is_before)..chunk.scans.partition_point(is_not_after);
            positions.map(|at| (chunk.scans[at], chunk.event(at)))
        })
    }

    pub fn actions_in(&self, scans: impl RangeBounds<u64>) -> impl DoubleEndedIterator<Item = (u64, Action)> + Clone {
        self.in_scans(scans).filter_map(|(scan, event)| match event {
            Event::Action(action) => Some((scan, action)),
            Event::Edit(_) => None,
        })
    }

    pub fn actions_of(&self, scan: u64) -> Vec<Action> {
        self.actions_in(scan..=scan).map(|(_, action)| action).collect()
    }

    /// An edit is the first event of its scan.
    pub fn edit_in(&self, scan: u64) -> Option<&Edit> {
        let (chunk, at) = self.first_from(scan)?;
        match &chunk.templates[usize::from(chunk.uses[at])] {
            Event::Edit(edit) if chunk.scans[at] == scan => Some(edit),
            _ => None,
        }
    }

    /// The first scan from `scan` on that has an event.
    pub fn next_scan(&self, scan: u64) -> Option<u64> {
        self.first_from(scan).map(|(chunk, at)| chunk.scans[at])
    }

    /// Where the first event from `scan` on is.
    fn first_from(&self, scan: u64) -> Option<(&Chunk, usize)> {
        let chunk = self.chunks.get(self.chunks.partition_point(|chunk| chunk.last_scan() < scan))?;
        Some((chunk, chunk.scans.partition_point(|it| *it < scan)))
    }

    pub(super) fn discard_after(&mut self, scan: u64) {
        while let Some(chunk) = self.chunks.pop_back_if(|chunk| chunk.last_scan() > scan) {
            self.bytes -= chunk.bytes();
            (0..chunk.scans.partition_point(|it| *it <= scan))
                .for_each(|at| self.push(chunk.scans[at], chunk.event(at)));
        }
    }

    /// Drops some of the oldest events, and gives the scan of the last of those.
    pub(super) fn forget_oldest(&mut self) -> Option<u64> {
        let chunk = self.chunks.pop_front()?;
        self.bytes -= chunk.bytes();
        Some(chunk.last_scan())
    }
}

/// Edits are left out.
impl Serialize for EventLog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.actions_in(..))
    }
}

impl<'de> Deserialize<'de> for EventLog {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<(u64, Action)>::deserialize(deserializer).map(Self::from_iter)
    }
}

impl FromIterator<(u64, Action)> for EventLog {
    fn from_iter<I: IntoIterator<Item = (u64, Action)>>(actions: I) -> Self {
        let mut log = Self::default();
        actions.into_iter().for_each(|(scan, action)| log.push(scan, Event::Action(action)));
        log
    }
}

impl Chunk {
    /// Gives the bytes that it has added.
    fn push(&mut self, scan: u64, event: Event) -> usize {
        let (mut scalar, mut shared, fresh) = (0, None, self.templates.len() as u16);
        if let Event::Action(action) = &event {
            let nodes = &action.target().nodes;
            let latest = self.latest_template.entry((action.verb(), nodes[0], nodes.len())).or_insert(fresh);
            match self.templates.get(usize::from(*latest)) {
                Some(Event::Action(template)) if template.differs_only_in_scalar(action) => shared = Some(*latest),
                _ => *latest = fresh,
            }
            scalar = action.scalar().unwrap_or(0);
        }
        self.scans.push(scan);
        self.uses.push(shared.unwrap_or(fresh));
        self.scalars.push(scalar);
        if shared.is_some() {
            return BYTES_PER_EVENT;
        }
        BYTES_PER_EVENT + self.templates.push_mut(event).bytes()
    }

    fn event(&self, at: usize) -> Event {
        match &self.templates[usize::from(self.uses[at])] {
            Event::Action(template) => Event::Action(template.with_scalar(self.scalars[at])),
            edit => edit.clone(),
        }
    }

    fn last_scan(&self) -> u64 {
        self.scans[self.scans.len() - 1]
    }

    fn bytes(&self) -> usize {
        self.scans.len() * BYTES_PER_EVENT + self.templates.iter().map(Event::bytes).sum::<usize>()
    }
}

impl Event {
    fn bytes(&self) -> usize {
        let owned = match self {
            Self::Action(action) => {
                size_of_val(action.target())
                    + size_of_val(action.target().path.steps())
                    + 12 * action.target().nodes.len()
                    + 64
            }
            Self::Edit(edit) => edit.version.sources().map(|source| source.text.len()).sum(),
        };
        size_of::<Self>() + owned
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulator::tests::{action, program};

    #[test]
    fn it_gives_back_what_was_put_in_across_chunks_and_after_a_rewind() {
        let program = program("diagram D { in a: DINT\n in b[2]: DINT\n command go }");
        let step = |n: usize| match n % 4 {
            0 => format!("set a = {n}"),
            1 => format!("set b[0] = {n}"),
            2 => format!("set b = [{}, 1]", n / 1000),
            _ => "send go".to_owned(),
        };
        let plain: Vec<_> = (0..2 * CHUNK + 99).map(|n| (n as u64 / 7, action(&program, &step(n)))).collect();
        let mut log: EventLog = plain.iter().cloned().collect();
        let border = CHUNK as u64 / 7;
        for scans in [0..u64::MAX, 5..5, border..border + 1, border - 1..2 * border + 2] {
            let expected = plain.iter().filter(|(scan, _)| scans.contains(scan)).cloned();
            assert!(log.actions_in(scans.clone()).rev().eq(expected.rev()), "{scans:?}");
        }
        assert!(log.bytes() < 20 * plain.len());

        let before = log.clone();
        log.discard_after(border);
        let kept: EventLog = plain.iter().filter(|(scan, _)| *scan <= border).cloned().collect();
        assert!(log.actions_in(..).eq(kept.actions_in(..)) && log.bytes() == kept.bytes());
        assert_eq!((before.len(), log.next_scan(border + 1)), (plain.len(), None));
    }
}
