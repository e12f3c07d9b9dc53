//! The one queue that all of an operator's actions pass through.

use std::collections::VecDeque;

use super::Action;
use crate::syntax::ast::Verb;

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

    /// The actions for the next scan: up to the first command, or to the first signal that would be changed twice.
    pub fn next_scan(&mut self) -> Vec<Action> {
        let mut due = Vec::<Action>::new();
        if std::mem::take(&mut self.is_idle_scan_due) {
            return due;
        }
        while !self.is_idle_scan_due
            && let Some(next) =
                self.waiting.pop_front_if(|next| due.iter().all(|taken| taken.target().nodes != next.target().nodes))
        {
            self.is_idle_scan_due = next.verb() == Verb::Send;
            due.push(next);
        }
        due
    }
}
