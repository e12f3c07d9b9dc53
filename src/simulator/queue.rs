//! The one queue that all of an operator's actions pass through.

use std::collections::VecDeque;

use super::Action;
use crate::compile::Program;
use crate::model::ActionKind;

/// Keeps actions in order, and spaces them out so that none is lost or merged with another.
#[derive(Clone, Debug, Default)]
pub struct OperatorQueue {
    waiting: VecDeque<Action>,
    is_idle_scan_due: bool,
}

impl OperatorQueue {
    pub fn push(&mut self, action: Action) {
        self.waiting.push_back(action);
    }

    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = &Action> {
        self.waiting.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn retain(&mut self, keep: impl FnMut(&Action) -> bool) {
        self.waiting.retain(keep);
    }

    /// Aims the waiting actions at the same paths in another program, and drops those that no longer fit.
    pub fn aim_at(&mut self, program: &Program) {
        let aim =
            |old: &Action| Action::new(old.verb(), program.target_at(&old.target().path)?, old.value().cloned()).ok();
        self.waiting = self.waiting.iter().filter_map(aim).collect();
    }

    /// Goes on from a scan that had these actions.
    pub fn resume_after<'a>(&mut self, mut actions: impl Iterator<Item = &'a Action>) {
        self.is_idle_scan_due = actions.any(|action| action.verb() == ActionKind::Send);
    }

    /// The actions for the next scan: up to the first command, or to the first signal that would be changed twice.
    pub fn next_scan(&mut self) -> Vec<Action> {
        let mut due = Vec::<Action>::new();
        if std::mem::take(&mut self.is_idle_scan_due) {
            return due;
        }
        while !self.is_idle_scan_due
            && let Some(next) = self.waiting.pop_front_if(|next| due.iter().all(|taken| !would_hide(next, taken)))
        {
            self.is_idle_scan_due = next.verb() == ActionKind::Send;
            due.push(next);
        }
        due
    }
}

fn would_hide(later: &Action, earlier: &Action) -> bool {
    let lifts = |action: &Action| matches!(action.verb(), ActionKind::Release | ActionKind::MarkGood);
    later.target().nodes == earlier.target().nodes && !(lifts(later) && lifts(earlier))
}
