//! The choices that only the user can make.

use std::path::PathBuf;

use super::command::FileCommand;
use crate::formats::recording::Replay;

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// A command would drop the changes to this file.
    SaveFirst(String),
    /// This file has changed both on disk and here.
    TwoVersions(String),
    Replace(PathBuf),
    /// A window that was killed had changed this file.
    Recover(String),
    /// The retained values of the diagram that is described here fit the open one, which has none.
    TakeOrphan(String),
    WhichSources {
        recording: PathBuf,
        diagram: String,
    },
    /// Answered by [`FileCommand::SaveAs`].
    FileName {
        suggested: PathBuf,
        /// The changed files that come with fbdsim or were imported, and so are not written back.
        copies: Vec<String>,
    },
}

impl Question {
    pub fn title(&self) -> &'static str {
        match self {
            Self::SaveFirst(_) => "Save first?",
            Self::TwoVersions(_) => "Two versions",
            Self::Replace(_) => "Replace the file?",
            Self::Recover(_) => "Unsaved work",
            Self::TakeOrphan(_) => "Moved or renamed?",
            Self::WhichSources { .. } => "Which diagram?",
            Self::FileName { .. } => "Save the diagram",
        }
    }

    /// None if the title says it all.
    pub fn text(&self) -> Option<String> {
        Some(match self {
            Self::SaveFirst(file) => format!("{file} has changes that are not saved."),
            Self::TwoVersions(file) => format!(
                "{file} has changed on disk, and here too. If you take the disk's version, Undo brings yours back."
            ),
            Self::Replace(file) => format!("{} is there already.", file.display()),
            Self::Recover(file) => format!("fbdsim was stopped while {file} had changes that were not saved."),
            Self::TakeOrphan(owner) => format!("This diagram has no retained values yet, and those of {owner} fit it."),
            Self::WhichSources { recording, diagram } => {
                format!("{} holds sources that differ from {diagram}.", recording.display())
            }
            Self::FileName { copies, .. } if copies.is_empty() => return None,
            Self::FileName { copies, .. } => format!(
                "The original of {} stays as it is. Your changes go into the file that you name.",
                copies.join(" and ")
            ),
        })
    }

    /// The label of each button, and the command that it sends.
    pub fn answers(&self) -> Vec<(&'static str, FileCommand)> {
        match self {
            Self::SaveFirst(_) => vec![("Save the changes", FileCommand::Save), ("Discard them", FileCommand::Discard)],
            Self::TwoVersions(_) => vec![
                ("Keep mine", FileCommand::Resolve { takes_disk: false }),
                ("Take the disk's", FileCommand::Resolve { takes_disk: true }),
                ("Save mine as...", FileCommand::AskSaveAs),
            ],
            Self::Replace(file) => {
                vec![
                    ("Replace it", FileCommand::SaveOver(file.clone())),
                    ("Choose another name", FileCommand::AskSaveAs),
                ]
            }
            Self::Recover(_) => {
                vec![("Recover them", FileCommand::Recover), ("Discard them", FileCommand::DiscardFound)]
            }
            Self::TakeOrphan(_) => vec![
                ("Use those values", FileCommand::SettleOrphan { takes_values: true }),
                ("Start afresh", FileCommand::SettleOrphan { takes_values: false }),
            ],
            Self::WhichSources { recording, .. } => vec![
                ("Replay it as recorded", FileCommand::Replay(recording.clone(), Replay::Recorded)),
                ("Try its actions on my diagram", FileCommand::Replay(recording.clone(), Replay::File)),
            ],
            Self::FileName { .. } => Vec::new(),
        }
    }
}
