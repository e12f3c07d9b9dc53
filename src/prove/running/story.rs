//! A run in words.

use super::player::Run;
use crate::circuit::Op;
use crate::compile::Program;
use crate::model::{Access, ActionKind};
use crate::simulator::Action;
use crate::value::{Duration, Type};

/// A wait of so few scans is only "next".
const MOMENT: u64 = 2;
const LONGEST_REPEAT: usize = 4;
const MOST_PHRASES: usize = 120;

impl Run {
    /// As in "press start; after 6 s press stop and start together".
    pub fn story(&self, program: &Program) -> String {
        let (mut phrases, mut waited, mut releases) = (Vec::new(), 0, Vec::<&Action>::new());
        let after = |scans: u64| {
            if scans > MOMENT { format!("after {} ", spoken(program.period.times(scans))) } else { String::new() }
        };
        for (position, step) in self.steps.iter().enumerate() {
            let mut doings = Vec::new();
            match (position, step.start) {
                (0, Some(0)) | (_, None) => {}
                (0, Some(seed)) => doings.push(format!("start with the seed {seed}")),
                (_, Some(seed)) => doings.push(format!(
                    "restart{}",
                    if seed == 0 { String::new() } else { format!(" with the seed {seed}") }
                )),
            }
            let (released, mut pressed) = (std::mem::take(&mut releases), Vec::new());
            let next = self.steps.get(position + 1).filter(|next| next.start.is_none() && step.scans <= MOMENT);
            for action in step.actions.iter().filter(|action| !released.contains(action)) {
                let release =
                    next.and_then(|next| next.actions.iter().find(|later| is_release(action, later, program)));
                releases.extend(release);
                if release.is_some() || (action.verb() == ActionKind::Send && action.value().is_none()) {
                    pressed.push(action.target().path.to_string());
                } else if action.target().access == Access::Stored && action.verb() == ActionKind::Set {
                    doings.push(action.to_string().replacen("set", "write", 1));
                } else {
                    doings.push(action.to_string());
                }
            }
            if !pressed.is_empty() {
                doings.push(format!(
                    "press {}{}",
                    pressed.join(" and "),
                    if pressed.len() > 1 { " together" } else { "" }
                ));
            }
            if !doings.is_empty() {
                phrases.push(after(std::mem::take(&mut waited)) + &doings.join(", "));
            }
            waited += step.scans;
        }
        if waited > MOMENT {
            phrases.push(format!("wait {}", spoken(program.period.times(waited - 1))));
        } else if phrases.is_empty() {
            phrases.push("do nothing".to_owned());
        }
        let mut phrases = with_repeats(&phrases);
        if phrases.len() > MOST_PHRASES {
            let left_out = phrases.len() - MOST_PHRASES;
            phrases.splice(MOST_PHRASES / 2..MOST_PHRASES / 2 + left_out, [format!("({left_out} more)")]);
        }
        phrases.join("; ")
    }
}

/// Whether `later` puts a BOOL input back to its resting value, which `first` has taken it from.
fn is_release(first: &Action, later: &Action, program: &Program) -> bool {
    let Op::Input { initial } = program.dataflow.node(first.target().nodes[0]).op else { return false };
    let is_button = first.target() == later.target() && first.target().ty == Type::BOOL;
    is_button
        && [first, later].map(|it| (it.verb(), it.scalar()))
            == [initial ^ 1, initial].map(|bits| (ActionKind::Set, Some(bits)))
}

fn with_repeats(mut phrases: &[String]) -> Vec<String> {
    let mut told = Vec::new();
    while let Some(first) = phrases.first() {
        let times = |length: usize| (length, phrases.chunks(length).take_while(|it| **it == phrases[..length]).count());
        let (length, times) =
            (1..=LONGEST_REPEAT.min(phrases.len())).map(times).find(|(_, times)| *times >= 3).unwrap_or((1, 1));
        told.push(match length {
            _ if times == 1 => first.clone(),
            1 => format!("{first}, {times} times"),
            _ => format!("{times} times: ({})", phrases[..length].join("; ")),
        });
        phrases = &phrases[length * times..];
    }
    told
}

fn spoken(time: Duration) -> String {
    let (micros, minute) = (time.as_micros(), 60_000_000);
    let parts = [
        ((micros / (60 * minute)) as f64, "h"),
        ((micros / minute % 60) as f64, "min"),
        ((micros % minute) as f64 / 1e6, "s"),
    ];
    parts
        .iter()
        .filter(|(count, _)| *count > 0.0)
        .map(|(count, unit)| format!("{count} {unit}"))
        .collect::<Vec<_>>()
        .join(" ")
}
