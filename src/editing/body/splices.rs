//! Changes to a text, each of which keeps to the indent of the lines around it.

use std::ops::Range;

use crate::editing::patch::indented;
use crate::fbd::syntax::with_line_ends_of;

/// They are apart. Those that start at one place stay in their order.
#[derive(Default)]
pub struct Splices(Vec<(Range<usize>, String)>);

impl Splices {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn replace(&mut self, text: &str, range: Range<usize>, new: &str) {
        self.0.push((range.clone(), indented(new, indent_at(text, range.start))));
    }

    /// On lines of its own below those of `anchor`. `new` may start with a line end, for a blank line before it.
    pub fn insert_after(&mut self, text: &str, anchor: Range<usize>, new: &str) {
        self.insert_indented(text, anchor.end, indent_at(text, anchor.start), new);
    }

    /// The same below the line that goes on from `end`, if the rest of that is a comment.
    pub fn insert_indented(&mut self, text: &str, end: usize, indent: &str, new: &str) {
        let end = end + crate::iec::trailing_comment(&text[end..]).1;
        self.0.push((end..end, indented(&format!("\n{new}"), indent)));
    }

    /// `new` has to end with a line end.
    pub fn insert_before(&mut self, text: &str, start: usize, new: &str) {
        self.0.push((start..start, indented(new, indent_at(text, start)) + indent_at(text, start)));
    }

    /// With its lines, if it has them to itself, and with a blank line that would be left beside another.
    pub fn remove(&mut self, text: &str, range: Range<usize>) {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let (above, below) = (&before[before.trim_end().len()..], &after[..after.len() - after.trim_start().len()]);
        let lines = |gap: &str| gap.matches('\n').count();
        let is_last = after.trim_start().starts_with('}');
        let range = match lines(below) >= lines(above) || is_last {
            true => range.start - above.len()..range.end,
            false => range.start..range.end + below.len(),
        };
        self.0.push((range, String::new()));
    }

    /// All that it takes out of a text.
    pub fn replaced_in(&self, text: &str) -> String {
        self.0.iter().map(|(range, _)| format!("{}\n", &text[range.clone()])).collect()
    }

    pub fn apply(&self, text: &str) -> String {
        let (mut sorted, mut result, mut done) = (Vec::from_iter(&self.0), String::new(), 0);
        sorted.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        for (range, new) in sorted {
            // Two that are removed may both take the white space between them.
            result += &text[done..range.start.max(done)];
            result += &with_line_ends_of(text, new);
            done = done.max(range.end);
        }
        result + &text[done..]
    }
}

pub fn indent_at(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit(['\r', '\n']).next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
