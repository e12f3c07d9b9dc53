//! An explanation as lines, in which a chain of causes reads straight down.

use std::fmt;

use super::{Kind, Since, Step, Why};

/// The conditions that are printed beside one trigger.
const MOST_CONDITIONS: usize = 3;
const LONGEST_VALUE: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub step: usize,
    /// How many conditions it lies below. Following a trigger adds nothing.
    pub depth: usize,
    /// Its position among the causes of its effect: 0 for a trigger and the root.
    pub rank: usize,
    /// How many causes of the same effect come after it.
    pub rest: usize,
}

impl Why {
    /// Each trigger, then the conditions beside it with their own causes, then what caused the trigger.
    pub fn rows(&self) -> Vec<Row> {
        self.rows_with(usize::MAX)
    }

    fn rows_with(&self, most_conditions: usize) -> Vec<Row> {
        enum Task {
            Show(Row),
            Explain(Row),
        }
        let root = Row { step: 0, depth: 0, rank: 0, rest: 0 };
        let (mut rows, mut tasks) = (Vec::new(), vec![Task::Explain(root), Task::Show(root)]);
        while let Some(task) = tasks.pop() {
            let effect = match task {
                Task::Show(row) => {
                    rows.push(row);
                    continue;
                }
                Task::Explain(row) => row,
            };
            let (causes, depth) = (&self.steps()[effect.step].causes, effect.depth + usize::from(effect.rank > 0));
            let row = |rank: usize| Row { step: causes[rank], depth, rank, rest: causes.len() - rank - 1 };
            if !causes.is_empty() {
                tasks.push(Task::Explain(row(0)));
                let conditions = (1..causes.len()).take(most_conditions).rev().map(row);
                tasks.extend(conditions.flat_map(|row| [Task::Explain(row), Task::Show(row)]));
                tasks.push(Task::Show(row(0)));
            }
        }
        rows
    }
}

impl fmt::Display for Why {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(summary) = &self.summary {
            writeln!(out, "{}\n", summary.sentence)?;
        }
        writeln!(out, "In scan {}, {}", self.steps()[0].scan, self.steps()[0].sentence(self.steps()[0].scan))?;
        for Row { step, depth, rank, rest } in self.rows_with(MOST_CONDITIONS).into_iter().skip(1) {
            let (step, indent) = (&self.steps()[step], " ".repeat(8 * depth));
            let goes_on = if rank == 0 && step.is_folded() { ", and so on" } else { "" };
            let word = if rank == 0 { "because" } else { "    and" };
            write!(out, "{indent}{word}{} {}{goes_on}", step.gap(), step.sentence(self.steps()[0].scan))?;
            if rank == MOST_CONDITIONS && rest > 0 {
                write!(out, ", and {rest} more")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Step {
    /// What follows "because" if signals are left out before it.
    pub fn gap(&self) -> String {
        if self.skipped == 0 { String::new() } else { format!(", through {} more signals,", self.skipped) }
    }

    fn sentence(&self, asked: u64) -> String {
        let Some(mut value) = self.value.as_ref().map(ToString::to_string) else {
            return format!("{}{}", self.path, self.remark(asked));
        };
        if let Some((cut, _)) = value.char_indices().nth(LONGEST_VALUE) {
            value.replace_range(cut.., "...");
        }
        let block = self.origin().map(|origin| format!(" ({origin})")).unwrap_or_default();
        format!("{}{block} = {value}{}", self.path, self.remark(asked))
    }

    /// What follows the value: its quality, and when or how it came about. `asked` is the scan of the root.
    pub fn remark(&self, asked: u64) -> String {
        let when = |scan: Option<u64>| scan.map(|scan| format!(" in scan {scan}")).unwrap_or_default();
        let bad = if self.is_bad { ", bad" } else { "" };
        match self.kind {
            Kind::Wire => format!("{bad} {}", self.stretch(asked)),
            Kind::Fault => format!("{bad} {}; the fault begins here", self.stretch(asked)),
            Kind::Set(scan) => format!(", set in scan {scan}"),
            Kind::Sent(scan) => format!(", sent in scan {scan}"),
            Kind::NotSent => format!(", not sent {}", self.stretch(asked)),
            Kind::Force(scan) => format!(", forced{}", when(scan)),
            Kind::Mark(scan) => format!(", marked bad{}", when(scan)),
            Kind::Released(scan) => format!("{bad}, released in scan {scan}"),
            Kind::MarkedGood(scan) => format!("{bad}, marked good in scan {scan}"),
            Kind::Edit(scan) => format!(" was edited in scan {scan}"),
            Kind::NewInEdit(scan) => format!("{bad}, started afresh by the edit in scan {scan}"),
            Kind::Constant => ", a constant".to_owned(),
            Kind::StartValue => ", its start value".to_owned(),
            Kind::Carried => format!("{bad}, from before scan {}, where the search ends", self.scan),
            Kind::Clock => format!(" in scan {}, by the clock", self.scan),
        }
    }

    fn stretch(&self, asked: u64) -> String {
        let scan = self.until;
        match self.since {
            _ if !self.pass.is_empty() => {
                let numbers: Vec<_> = self.pass.iter().map(u32::to_string).collect();
                format!("in pass {} of scan {scan}", numbers.join("."))
            }
            Since::Start if scan == asked => "since the start".to_owned(),
            Since::Scan(first) if scan == asked => format!("since scan {first}"),
            Since::AtLeast(first) if scan == asked => format!("since scan {first} or before"),
            Since::Start if scan > 0 => format!("in scans 0 to {scan}"),
            Since::Scan(first) if first < scan => format!("in scans {first} to {scan}"),
            Since::AtLeast(first) if first < scan => format!("in scans {first} to {scan} at least"),
            _ => format!("in scan {scan}"),
        }
    }
}
