//! The desktop's file chooser.

use std::path::PathBuf;

use rfd::FileDialog;

use crate::host::Choice;

pub fn choose(choice: Choice) -> Option<PathBuf> {
    match choice {
        Choice::Open => FileDialog::new().pick_file(),
        Choice::OpenOneOf(kind, extensions) => FileDialog::new().add_filter(kind, extensions).pick_file(),
        Choice::Save(name) => FileDialog::new().set_file_name(name).save_file(),
    }
}
