//! Bytes to text, and the places where a character that could not be read would change what a file means.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;
use quick_xml::name::QName;

use super::stimulus;
use crate::fbd::syntax::parse_file;
use crate::source::{FileId, Source};

const REPLACED: char = char::REPLACEMENT_CHARACTER;

pub struct Decoded {
    /// A byte-order mark stays at its start, so that a file which is saved again still has one.
    pub text: String,
    /// Whether every byte could be read. Each that could not is U+FFFD in the text.
    pub is_whole: bool,
    encoding: &'static Encoding,
}

#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: `{excerpt}` has a character that is not {encoding} text; save the file again as UTF-8")]
pub struct Misread {
    file: String,
    line: usize,
    excerpt: String,
    encoding: &'static str,
}

impl Decoded {
    pub fn of(bytes: &[u8]) -> Self {
        let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let (text, has_replacements) = encoding.decode_without_bom_handling(bytes);
        Self { text: text.into_owned(), is_whole: !has_replacements, encoding }
    }

    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    /// Only its comments may hold a replaced character.
    pub fn check_diagram(&self, source: &Source) -> Result<(), Misread> {
        if self.is_whole {
            return Ok(());
        }
        let comments = parse_file(FileId::MAIN, &source.text).0.comments;
        self.refuse_first(source, |at| {
            let next = comments.partition_point(|comment| comment.range().end <= at);
            comments.get(next).is_none_or(|comment| !comment.range().contains(&at))
        })
    }

    /// For a stimulus, where only the rows above the header do not count, and for JSON, where everything does.
    pub fn check_data(&self, file: &str) -> Result<(), Misread> {
        if self.is_whole {
            return Ok(());
        }
        let start = stimulus::start_of_header(&self.text).unwrap_or(0);
        self.refuse_first(&Source::new(file, &self.text), |at| at >= start)
    }

    /// In Structured Text it may stand in a comment.
    pub fn check_text(&self, source: &Source) -> Result<(), Misread> {
        if self.is_whole {
            return Ok(());
        }
        let meaningful: Vec<_> = crate::iec::meaningful_parts(&self.text).collect();
        self.refuse_first(source, |at| is_in_any(&meaningful, at))
    }

    /// All of a level file's notes but its `Title:` lines are comments.
    pub fn check_levels(&self, file: &str) -> Result<(), Misread> {
        const LONGEST_TITLE: usize = 200;
        let is_in_title = |at: usize| {
            let near = &self.text[self.text.ceil_char_boundary(at.saturating_sub(LONGEST_TITLE))..at];
            let line = near.rsplit(['\r', '\n', '\u{feff}']).next().unwrap_or(near);
            line.split_once(':').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("title"))
        };
        if self.is_whole { Ok(()) } else { self.refuse_first(&Source::new(file, &self.text), is_in_title) }
    }

    /// In a project it may stand in what describes the file or its parts, and not in a name, an expression or a value.
    pub fn check_project(&self, source: &Source) -> Result<(), Misread> {
        const PROSE: [&str; 5] = ["documentation", "content", "alternativeText", "fileHeader", "contentHeader"];
        if self.is_whole {
            return Ok(());
        }
        let (mut reader, mut open, mut meaningful) = (quick_xml::Reader::from_str(&self.text), 0_usize, Vec::new());
        let is_prose = |name: QName| PROSE.iter().any(|tag| tag.as_bytes() == name.local_name().as_ref());
        // Its positions do not count a byte-order mark.
        let skipped = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        loop {
            let start = skipped + reader.buffer_position() as usize;
            match reader.read_event() {
                Ok(Event::Start(tag)) if is_prose(tag.name()) => open += 1,
                Ok(Event::End(tag)) if is_prose(tag.name()) => open = open.saturating_sub(1),
                Ok(Event::Empty(tag)) if is_prose(tag.name()) => {}
                Ok(Event::Comment(_)) => {}
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) if open == 0 => meaningful.push(start..skipped + reader.buffer_position() as usize),
                Ok(_) => {}
            }
        }
        self.refuse_first(source, |at| is_in_any(&meaningful, at))
    }

    fn refuse_first(&self, source: &Source, matters: impl Fn(usize) -> bool) -> Result<(), Misread> {
        const BYTES_AROUND: usize = 30;
        let text = &*source.text;
        let Some(at) = text.match_indices(REPLACED).map(|(at, _)| at).find(|at| matters(*at)) else { return Ok(()) };
        let before = text[text.ceil_char_boundary(at.saturating_sub(BYTES_AROUND))..at].rsplit(['\r', '\n']).take(1);
        let after = text[at..text.floor_char_boundary(at + BYTES_AROUND)].split(['\r', '\n']).take(1);
        let excerpt = before.chain(after).collect::<String>().trim().to_owned();
        Err(Misread { file: source.title(), line: source.line_of(at as u32), excerpt, encoding: self.encoding() })
    }
}

/// `parts` are in order.
fn is_in_any(parts: &[std::ops::Range<usize>], at: usize) -> bool {
    parts.get(parts.partition_point(|part| part.end <= at)).is_some_and(|part| part.contains(&at))
}
