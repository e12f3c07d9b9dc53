use std::io::{self, Write};

use clap::{Args, ValueEnum};

use super::{Done, terminal};
use crate::formats::reference::{self, Entry};
use crate::source::{Code, Diagnostic, Span};

/// List the blocks, or explain one
#[derive(Args)]
pub struct Blocks {
    /// The block to explain
    name: Option<String>,
    /// Print a whole reference page as Markdown
    #[arg(long, value_enum, conflicts_with = "name")]
    page: Option<Page>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Page {
    Blocks,
    Widgets,
    Messages,
}

impl Blocks {
    pub fn run(self) -> Done {
        let out = &mut terminal::results();
        match (self.name, self.page) {
            (Some(name), _) => {
                let entries = reference::entries();
                let named: Vec<_> = entries.iter().filter(|entry| entry.name.eq_ignore_ascii_case(&name)).collect();
                if named.is_empty() {
                    let error = Diagnostic::error(
                        Code::UnknownName,
                        Span::NOWHERE,
                        format!("there is no block called `{name}`"),
                    );
                    let word = name.to_lowercase();
                    let is_about_it = |entry: &&Entry| {
                        entry.help.to_lowercase().contains(&word) || word.starts_with(&entry.section.to_lowercase())
                    };
                    let about: Vec<_> = entries.iter().filter(is_about_it).map(|entry| entry.name.as_str()).collect();
                    let error = match about.len() {
                        1..=12 => error.hint(format!("see {}", about.join(", "))),
                        _ => error.suggest(&name, entries.iter().map(|entry| &entry.name)),
                    };
                    return Err(Box::new(error).into());
                }
                named.into_iter().try_for_each(|entry| explain(out, entry))?;
            }
            (None, Some(Page::Blocks)) => out.write_all(reference::blocks_page().as_bytes())?,
            (None, Some(Page::Widgets)) => out.write_all(reference::widgets_page().as_bytes())?,
            (None, Some(Page::Messages)) => out.write_all(reference::messages_page().as_bytes())?,
            (None, None) => list(out)?,
        }
        Ok(())
    }
}

fn list(out: &mut impl Write) -> io::Result<()> {
    for section in reference::listed().chunk_by(|a, b| a.section == b.section) {
        writeln!(out, "{}", section[0].section)?;
        section.iter().try_for_each(|entry| writeln!(out, "  {:<14} {}", entry.name, entry.summary()))?;
    }
    Ok(())
}

fn explain(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    writeln!(out, "{} ({})\n{}\n", entry.name, entry.section, entry.help)?;
    let names = entry.pins.iter().map(|pin| pin.name.len()).max().unwrap_or(0);
    let types = entry.pins.iter().map(|pin| pin.ty.len()).max().unwrap_or(0);
    entry
        .pins
        .iter()
        .try_for_each(|pin| writeln!(out, "  {:<9} {:<names$}  {:<types$}  {}", pin.kind, pin.name, pin.ty, pin.help))
}
