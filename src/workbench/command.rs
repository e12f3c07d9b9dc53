//! What a user can ask for that opens, saves or drops a document. The answers to questions are among these.

use std::path::PathBuf;

use crate::formats::recording::Replay;

#[derive(Clone, Debug, PartialEq)]
pub enum FileCommand {
    New,
    /// Opens a diagram, or replays a recording or a stimulus.
    Open(PathBuf),
    /// Opens a diagram even if it has errors.
    OpenToEdit(PathBuf),
    Reload,
    Quit,

    Save,
    AskSaveAs,
    /// Saves under this name, but asks before it replaces a file.
    SaveAs(PathBuf),
    SaveOver(PathBuf),
    /// Gives up the unsaved work, and goes on with the command that it held up.
    Discard,
    /// Ends a conflict with the disk.
    Resolve {
        takes_disk: bool,
    },
    /// Opens the unsaved work of a window that was killed.
    Recover,
    DiscardFound,

    /// Replays a recording whose sources differ from the open diagram's.
    Replay(PathBuf, Replay),
    /// Answers the offer of retained values from before a rename.
    SettleOrphan {
        takes_values: bool,
    },
}
