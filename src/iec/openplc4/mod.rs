//! A project as OpenPLC Editor 4 saves it: `project.json`, and a file for each POU.

mod drawing;
mod settings;

use std::path::Path;

use super::problem::{Checked, Problem};
use super::project::{Notation, PouBody, Project};
use super::st;
use super::written_text::WrittenText;
use crate::source::{Code, Dialect, FileId, Source, Span};
use crate::value::Name;

/// `source` is the one of `files`, or else their folder.
pub fn read(source: &Source, files: &[(FileId, &Source)]) -> Checked<Project> {
    let mut project = Project::new(Name::new("Project"), Dialect::Openplc4, source.dialect);
    for (file, part) in files {
        let (text, first) = (&*part.text, project.pous.len());
        let up_to = |end: usize| WrittenText {
            text: text[..end].to_owned(),
            file: Some(*file),
            offsets: (0..=end as u32).collect(),
        };
        let extension = Path::new(&part.name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if extension == "json" {
            settings::read(*file, text, &mut project)?;
            continue;
        }
        let is_text = ["st", "il"].contains(&extension.as_str());
        let start = if is_text { text.len() } else { start_of_body(text) };
        st::read_into(&mut project, &up_to(start), None)?;
        let Some(pou) = project.pous.get_mut(first) else { continue };
        let before = text[..pou.span.range().start].trim_start_matches('\u{feff}').trim();
        before.trim_start_matches("(*").trim_end_matches("*)").trim().clone_into(&mut pou.doc);
        if is_text || pou.text().is_some_and(|head| !head.problems.is_empty()) {
            continue;
        }
        let unsupported = |what| PouBody::Faulty(Problem::unsupported(what).at(Span::new(*file, start..start)));
        pou.body = match extension.as_str() {
            "ld" => drawing::read(*file, text, start, Notation::Ladder).unwrap_or_else(PouBody::Faulty),
            "fbd" => drawing::read(*file, text, start, Notation::Fbd).unwrap_or_else(PouBody::Faulty),
            "cpp" => unsupported("a body in C++"),
            "py" => unsupported("a body in Python"),
            _ => unsupported("OpenPLC 4's own form of SFC"),
        };
    }
    st::finish(&mut project);
    Ok(project)
}

/// After the last list of variables or, with none, after the POU's first line.
fn start_of_body(text: &str) -> usize {
    let (mut end, mut is_in_list, mut parts) = (0, false, st::meaningful_parts(text));
    if let Some(first) = parts.next() {
        end = text[first.start..].find('\n').map_or(text.len(), |length| first.start + length);
    }
    for part in parts {
        let word = text[part.clone()].to_ascii_uppercase();
        // A JSON body looks like a pragma, so a gap that holds a brace is the end.
        if part.start < end {
            continue;
        } else if !is_in_list && (!word.starts_with("VAR") || text[end..part.start].contains('{')) {
            break;
        }
        (is_in_list, end) = (word != "END_VAR", part.end);
    }
    end
}

/// The JSON value at `start` of a file. What follows it does not count.
fn json<'a, T: serde::Deserialize<'a>>(file: FileId, text: &'a str, start: usize) -> Checked<T> {
    let own = text[start..].trim_start_matches('\u{feff}');
    T::deserialize(&mut serde_json::Deserializer::from_str(own)).map_err(|error| {
        let line: usize = own.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = text.floor_char_boundary(text.len() - own.len() + line + error.column().saturating_sub(1));
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        Problem::new(Code::BadFile, format!("this is not JSON as OpenPLC Editor 4 writes it: {cause}"))
            .at(Span::new(file, at..at))
    })
}

/// Where a piece that was read from a file stands in that.
fn span_of(file: FileId, text: &str, piece: &str) -> Span {
    let start =
        piece.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|start| start + piece.len() <= text.len());
    start.map_or(Span::new(file, 0..0), |start| Span::new(file, start..start + piece.len()))
}
