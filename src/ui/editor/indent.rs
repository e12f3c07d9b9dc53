//! Indenting source as it is typed.

use eframe::egui::{Event, Key, Modifiers};

use crate::fbd::syntax::INDENT;

/// Adds the spaces that go with a frame's keys. `line` is the text between the start of the line and the cursor.
///
/// Enter keeps the line's indent, and adds a level after an opening bracket. A closing bracket that starts a line takes
/// a level away. Tab types spaces.
pub fn indent(events: &mut Vec<Event>, line: &str) {
    let mut line = line.to_owned();
    for event in std::mem::take(events) {
        match &event {
            Event::Key { key: Key::Enter, pressed: true, .. } => {
                let opens = line.trim_end().ends_with(['{', '(', '[']);
                line.truncate(line.len() - line.trim_start().len());
                line += if opens { INDENT } else { "" };
                events.extend([event, Event::Text(line.clone())]);
                continue;
            }
            Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none() => {
                line += INDENT;
                events.push(Event::Text(INDENT.to_owned()));
                continue;
            }
            Event::Key { key: Key::Backspace, pressed: true, .. } => _ = line.pop(),
            Event::Text(text) => {
                if text.starts_with(['}', ')', ']']) && line.trim().is_empty() && line.ends_with(INDENT) {
                    line.truncate(line.len() - INDENT.len());
                    events.extend(INDENT.chars().map(|_| backspace()));
                }
                line += text;
            }
            _ => {}
        }
        events.push(event);
    }
}

fn backspace() -> Event {
    Event::Key { key: Key::Backspace, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
}
