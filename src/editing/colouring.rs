//! The colours of a part of a long text, found without reading all that is above it each time.

use std::ops::Range;

use crate::fbd::syntax::{Grammar, highlights};
use crate::source::{Highlight, Language};

/// About how much text lies between two places at which reading can start.
const STRETCH_BYTES: usize = 2048;

#[derive(Default)]
pub struct Colouring {
    /// In order. None is inside a comment, so the text can be read from there on.
    starts: Vec<(usize, Grammar)>,
}

impl Colouring {
    /// The text has changed from this byte on.
    pub fn forget_from(&mut self, offset: usize) {
        self.starts.truncate(self.starts.partition_point(|(start, _)| *start < offset).saturating_sub(1));
    }

    /// The highlights of whole lines, counted from the start of `part`.
    pub fn of(&mut self, text: &str, language: Language, part: Range<usize>) -> Vec<(Range<usize>, Highlight)> {
        let first = if language.is_diagram() { Grammar::Diagram } else { Grammar::Text };
        let before = self.starts.iter().rfind(|(start, _)| *start <= part.start);
        let (from, grammar) = before.copied().unwrap_or((0, first));
        let mut found = Vec::new();
        for (range, highlight, grammar) in highlights(&text[from..part.end], grammar) {
            let (start, end) = (from + range.start, from + range.end);
            let last = self.starts.last().map_or(0, |(last, _)| *last);
            if highlight != Highlight::Comment && (last + STRETCH_BYTES..part.start).contains(&start) {
                self.starts.push((start, grammar));
            }
            if end > part.start {
                found.push((start.saturating_sub(part.start)..end - part.start, highlight));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_has_the_colours_that_it_has_in_the_whole_text() {
        let body = "IF a THEN b := TON(1); END_IF; (* IF\n } out *)\n".repeat(60);
        let mut text = format!("block A {{\n st {{\n{body} }}\n}}\n{}", "out a = TON(1) // IF\n".repeat(150)).repeat(2);
        let mut colouring = Colouring::default();
        for _ in 0..2 {
            let lines: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
            let whole = highlights(&text, Grammar::Diagram);
            for part in lines.windows(4).step_by(7).map(|lines| lines[0] + 1..lines[3]) {
                let found = colouring.of(&text, Language::Diagram, part.clone());
                for at in part.clone().filter(|at| !text.as_bytes()[*at].is_ascii_whitespace()) {
                    let own = found.iter().find(|(range, _)| range.contains(&(at - part.start))).map(|it| it.1);
                    assert_eq!(own, whole.iter().find(|it| it.0.contains(&at)).map(|it| it.1), "byte {at}");
                }
            }
            assert!(colouring.starts.len() > 3);
            text.insert_str(lines[3] + 1, "(* ");
            colouring.forget_from(lines[3]);
            text = text.replacen("*)\n }", "*) *)\n }", 1);
        }
    }
}
