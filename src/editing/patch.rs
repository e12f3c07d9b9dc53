//! The ranges that one edit replaces, and how lines and arguments are put in and taken out without disturbing others.

use super::EditedBlock;
use crate::fbd::syntax::INDENT;
use crate::fbd::syntax::ast::Argument;
use crate::simulator::Rename;
use crate::source::Span;
use crate::value::Name;

pub struct Patch<'a> {
    pub edited: EditedBlock<'a>,
    replacements: Vec<(Span, String)>,
    pub renames: Vec<Rename>,
    /// The statements that it adds or renames.
    pub made: Vec<Name>,
}

/// Where a new error is a reason to refuse an edit.
pub enum Guard {
    Syntax,
    Statement(Name),
    Everything,
}

impl<'a> Patch<'a> {
    pub fn new(edited: EditedBlock<'a>) -> Self {
        Self { edited, replacements: Vec::new(), renames: Vec::new(), made: Vec::new() }
    }

    /// The replacements in order, with no overlaps. One that lies inside another is dropped, as a mention in a deleted statement is.
    pub fn replacements(&self) -> Vec<(Span, &str)> {
        let mut sorted: Vec<_> = self.replacements.iter().map(|(span, text)| (*span, text.as_str())).collect();
        sorted.sort_by_key(|(span, _)| (span.file, span.start, span.start < span.end, std::cmp::Reverse(span.end)));
        sorted.dedup_by(|(next, _), (kept, _)| next.file == kept.file && next.start < kept.end);
        sorted
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        let text = text.into();
        if self.edited.text(span) != text {
            self.replacements.push((span, text));
        }
    }

    pub fn file_text(&self, span: Span) -> &'a str {
        self.edited.workspace.sources.get(span.file).map_or("", |source| &source.text)
    }

    /// The text between the start of the span's first line and the span.
    fn before(&self, span: Span) -> &'a str {
        let text = &self.file_text(span)[..span.start as usize];
        text.rsplit(['\r', '\n', '\u{feff}']).next().unwrap_or(text)
    }

    /// The text between the span and the end of its last line.
    fn after(&self, span: Span) -> &'a str {
        let text = &self.file_text(span)[span.end as usize..];
        text.split(['\r', '\n']).next().unwrap_or(text)
    }

    pub fn indent_of(&self, span: Span) -> &'a str {
        let line = self.before(span);
        &line[..line.len() - line.trim_start().len()]
    }

    pub fn starts_line(&self, span: Span) -> bool {
        self.before(span).trim().is_empty()
    }

    fn ends_line(&self, span: Span) -> bool {
        let rest = self.after(span).trim();
        rest.is_empty() || rest.starts_with("//")
    }

    /// The `///` lines above something that starts its line, up to its first word.
    pub fn help_of(&self, span: Span) -> Span {
        let mut help = Span { end: span.start, ..span };
        let comments = &self.edited.workspace.tree(span.file).comments;
        for comment in comments[..comments.partition_point(|comment| comment.start < span.start)].iter().rev() {
            let is_next_above = self.file_text(span)[comment.end as usize..help.start as usize].trim().is_empty();
            if !is_next_above || !self.starts_line(*comment) || !self.edited.text(*comment).starts_with("///") {
                break;
            }
            help.start = comment.start;
        }
        help
    }

    /// The span, widened by the help above it and by the comment at the end of its line.
    pub fn with_comments(&self, span: Span) -> Span {
        let is_alone = self.starts_line(span) && self.ends_line(span);
        let comment = if is_alone { self.after(span).trim_end().len() } else { 0 };
        Span { end: span.end + comment as u32, ..self.help_of(span) }
    }

    /// Removes a statement, a widget or a position, and its lines if it has them to itself.
    pub fn remove_entry(&mut self, entry: Span) {
        let span = self.with_comments(entry);
        let rest = &self.file_text(span)[span.end as usize..];
        let mut end = span.end + (rest.len() - rest.trim_start_matches([' ', '\t']).len()) as u32;
        let mut start = span.start;
        if self.starts_line(entry) && self.ends_line(entry) {
            start -= self.before(span).len() as u32;
            end += if self.file_text(span)[end as usize..].starts_with("\r\n") { 2 } else { 1 };
        }
        self.replace(Span { start, end: end.min(self.file_text(span).len() as u32), ..span }, "");
    }

    /// Removes an entry with the blank lines above it.
    pub fn remove_paragraph(&mut self, entry: Span) {
        let kept = self.file_text(entry)[..entry.start as usize].trim_end();
        self.replace(Span { start: kept.len() as u32, ..entry }, if self.ends_line(entry) { "" } else { "\n" });
    }

    /// Puts lines into the braces that end `container`, behind `anchor`. Lines that are empty stay so.
    pub fn insert_after(&mut self, container: Span, anchor: Span, lines: &str) {
        let outer = self.indent_of(container);
        let is_entry =
            self.starts_line(anchor) && anchor.start > container.start && !self.edited.text(anchor).ends_with('{');
        let indent = if is_entry { self.indent_of(anchor).to_owned() } else { format!("{outer}{INDENT}") };
        let (text, rest) = (indented(&format!("\n{lines}"), &indent), self.after(anchor));
        if self.ends_line(anchor) {
            let end = anchor.end + rest.len() as u32;
            return self.replace(Span { end, ..anchor }.behind(), text);
        }
        self.replace(anchor.behind(), text);
        // What followed on the line goes to the next. If that is asked for twice, the second is dropped as an overlap.
        let first = rest.trim_start().chars().next().unwrap_or('}');
        let taken = rest.len() - rest.trim_start().len() + first.len_utf8();
        let moved = format!("\n{}{first}", if first == '}' { outer } else { &indent });
        self.replace(Span { end: anchor.end + taken as u32, ..anchor.behind() }, moved);
    }

    /// Puts lines last into the braces that end `container`.
    pub fn append(&mut self, container: Span, lines: &str) {
        let Some(inside) = self.edited.text(container).strip_suffix('}') else {
            let body = format!(" {{{}\n}}", indented(&format!("\n{lines}"), INDENT));
            return self.replace(container.behind(), indented(&body, self.indent_of(container)));
        };
        let end = container.start + inside.trim_end().len() as u32;
        self.insert_after(container, Span { end, ..container }, lines);
    }

    pub fn append_arguments(&mut self, list: Span, last: Option<&Argument>, text: &str) {
        match last {
            Some(last) => self.replace(last.value.span.behind(), format!(", {text}")),
            None => self.replace(list, format!("({text})")),
        }
    }

    /// Removes some arguments, each with one of the commas beside it.
    pub fn remove_arguments(&mut self, list: Span, arguments: &[Argument], is_removed: impl Fn(&Argument) -> bool) {
        let Some(last_kept) = arguments.iter().rposition(|argument| !is_removed(argument)) else {
            if !arguments.is_empty() {
                self.replace(list, "()");
            }
            return;
        };
        for (position, argument) in arguments.iter().enumerate().filter(|(_, argument)| is_removed(argument)) {
            let span = match position < last_kept {
                true => Span { end: arguments[position + 1].span().start, ..argument.span() },
                false => Span { start: arguments[position - 1].span().end, ..argument.span() },
            };
            self.replace(span, "");
        }
    }
}

/// Indents every line but the first, and but those that are empty.
pub fn indented(lines: &str, indent: &str) -> String {
    let indent_line =
        |(number, line): (usize, &str)| format!("{}{line}", if number == 0 || line.is_empty() { "" } else { indent });
    lines.split('\n').enumerate().map(indent_line).collect::<Vec<_>>().join("\n")
}

/// A piece of a text, with the replacements that lie in it.
pub fn rewritten(text: &str, piece: Span, mut replacements: Vec<(Span, String)>) -> String {
    replacements.sort_by_key(|(span, _)| *span);
    let (mut result, mut next) = (String::new(), piece.start as usize);
    for (span, new) in replacements.iter().filter(|(span, _)| piece.contains(*span)) {
        result += &text[next..span.start as usize];
        result += new;
        next = span.end as usize;
    }
    result + &text[next..piece.end as usize]
}

/// The lines without their indent, and with plain line ends.
pub fn unindented(lines: &str, indent: &str) -> String {
    lines.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}
