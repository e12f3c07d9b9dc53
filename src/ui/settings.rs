//! What the window remembers between runs. egui itself keeps the theme and the text size.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::panes::Share;
use super::remembered::RememberedLists;

const MOST_RECENT_FILES: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub shows_tree: bool,
    pub shows_inspector: bool,
    pub panel_share: Share,
    pub inspector_share: Share,
    pub tab: Tab,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub lists: RememberedLists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tab {
    Watch,
    Trends,
    Why,
    Breakpoints,
    Messages,
    Properties,
    Uses,
    Tests,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shows_tree: false,
            shows_inspector: true,
            panel_share: Share::new(0.47),
            inspector_share: Share::new(0.28),
            tab: Tab::Watch,
            recent: Vec::new(),
            lists: RememberedLists::default(),
        }
    }
}

impl Settings {
    pub fn remember(&mut self, file: &Path) {
        // A path that is not UTF-8 cannot be stored, and would keep all the settings from being saved.
        if file.to_str().is_none() {
            return;
        }
        self.recent.retain(|recent| recent != file);
        self.recent.insert(0, file.to_owned());
        self.recent.truncate(MOST_RECENT_FILES);
    }
}
