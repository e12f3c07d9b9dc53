//! The scans in which something happened that is worth a mark on a timeline.

use std::collections::VecDeque;
use std::ops::Range;

use super::{AlarmLog, AlarmState, History};
use crate::model::ActionKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// An input was set, or a command sent.
    Operation,
    /// A force or a mark of bad quality began or ended.
    Force,
    /// An alarm was raised.
    Alarm,
}

/// For each kind, its scans in order. They are kept apart from the events so that none of those has to be searched.
#[derive(Default)]
pub struct Marks([VecDeque<u64>; 3]);

/// Marks of one kind that lie too close together to be told apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkGroup {
    pub kind: MarkKind,
    /// The first of their scans.
    pub scan: u64,
    positions: Range<usize>,
}

impl MarkKind {
    pub const ALL: [Self; 3] = [Self::Operation, Self::Force, Self::Alarm];

    fn of(verb: ActionKind) -> Self {
        if matches!(verb, ActionKind::Set | ActionKind::Send) { Self::Operation } else { Self::Force }
    }
}

impl MarkGroup {
    /// How many scans have a mark.
    pub fn count(&self) -> usize {
        self.positions.len()
    }
}

impl Marks {
    /// Each group has the marks within `width` scans of its first. It takes one binary search, however many those are.
    pub fn groups(&self, kind: MarkKind, width: u64) -> impl Iterator<Item = MarkGroup> {
        let scans = &self.0[kind as usize];
        let group_from = move |first: usize| {
            let scan = *scans.get(first)?;
            Some(MarkGroup {
                kind,
                scan,
                positions: first..scans.partition_point(|it| it.saturating_sub(scan) <= width),
            })
        };
        std::iter::successors(group_from(0), move |last| group_from(last.positions.end))
    }

    /// What happened in a group's scans, in words, oldest first.
    pub fn describe(
        &self,
        group: &MarkGroup,
        history: &History,
        alarms: &AlarmLog,
    ) -> impl Iterator<Item = (u64, String)> {
        let kind = group.kind;
        self.0[kind as usize].range(group.positions.clone()).flat_map(move |&scan| {
            let actions =
                history.events().actions_in(scan..=scan).filter(move |(_, it)| MarkKind::of(it.verb()) == kind);
            let raised = alarms.events_in(scan).filter(move |it| kind == MarkKind::Alarm && is_raised(it.state));
            let raised = raised.map(|alarm| (alarm.scan, format!("alarm {}: {}", alarm.tag, alarm.message)));
            actions.map(|(scan, action)| (scan, action.to_string())).chain(raised)
        })
    }

    /// Call it after each scan, once the history and the alarms have that.
    pub(super) fn extend(&mut self, history: &History, alarms: &AlarmLog) {
        let scan = history.present();
        let actions = history.events().actions_in(scan..=scan).map(|(_, action)| MarkKind::of(action.verb()));
        for kind in actions.chain(alarms.events_in(scan).any(|it| is_raised(it.state)).then_some(MarkKind::Alarm)) {
            let scans = &mut self.0[kind as usize];
            if scans.back() != Some(&scan) {
                scans.push_back(scan);
            }
        }
        let oldest_alarm = alarms.events().next().map_or(0, |event| event.scan);
        for (kind, scans) in MarkKind::ALL.into_iter().zip(&mut self.0) {
            let oldest = history.oldest().max(if kind == MarkKind::Alarm { oldest_alarm } else { 0 });
            while scans.pop_front_if(|first| *first < oldest).is_some() {}
        }
    }

    pub(super) fn discard_after(&mut self, scan: u64) {
        for scans in &mut self.0 {
            scans.truncate(scans.partition_point(|it| *it <= scan));
        }
    }
}

fn is_raised(state: AlarmState) -> bool {
    state == AlarmState::Unacknowledged
}
