//! All that the commands print. A closed pipe ends only the printing, and no control character reaches a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Stdout, Write};
use std::path::Path;

use crate::host::desktop::Pipe;
use crate::source::{Report, printable, printable_lines};

/// One line on standard output.
pub fn say(line: impl Display) -> io::Result<()> {
    print(printable(&line.to_string()) + "\n")
}

/// A whole result on standard output.
pub fn print(result: impl AsRef<[u8]>) -> io::Result<()> {
    let mut out = results();
    out.write_all(result.as_ref())?;
    out.flush()
}

pub fn results() -> Pipe<Results> {
    Pipe::new(Results { out: io::stdout(), is_terminal: io::stdout().is_terminal(), last_byte: 0 })
}

pub fn show(report: &Report) {
    if !report.diagnostics.is_empty() {
        complain(&(report.styled() + "\n"));
    }
}

/// A message on standard error.
pub fn note(message: impl Display) {
    complain(&printable_lines(&message.to_string()));
}

pub fn note_backup(file: &Path, backup: Option<impl AsRef<Path>>) {
    if let Some(backup) = backup {
        note(format_args!("note: what {} held is kept as {}", file.display(), backup.as_ref().display()));
    }
}

fn complain(text: &str) {
    // If standard error is closed or full there is nowhere left to say so.
    _ = writeln!(anstream::stderr(), "{text}");
}

/// Standard output. A file or a pipe gets the exact values, and a terminal a question mark for each control character.
pub struct Results {
    out: Stdout,
    is_terminal: bool,
    last_byte: u8,
}

impl Write for Results {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.out.write(bytes);
        }
        self.out.write_all(&without_controls(bytes, &mut self.last_byte)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// It works on bytes, since a write may end inside a character.
fn without_controls(bytes: &[u8], last_byte: &mut u8) -> Vec<u8> {
    let replace = |byte: &u8| match (std::mem::replace(last_byte, *byte), *byte) {
        (_, b'\n' | b'\t') => *byte,
        (_, ..0x20 | 0x7f) => b'?',
        // U+0080 to U+009F become U+00BF, an inverted question mark.
        (0xc2, 0x80..0xa0) => 0xbf,
        _ => *byte,
    };
    bytes.iter().map(replace).collect()
}

#[test]
fn a_terminal_gets_no_control_character_however_the_text_is_cut() {
    let mut last_byte = 0;
    let shown = "ü\x1b[2J\u{9b}°\r\n".as_bytes().chunks(1).flat_map(|byte| without_controls(byte, &mut last_byte));
    assert_eq!(String::from_utf8(shown.collect()).unwrap(), "ü?[2J¿°?\n");
}
