//! Everything that a user can ask the window to do.

use std::path::PathBuf;

use eframe::egui::{Key, KeyboardShortcut, Modifiers};

use super::panes::Panes;
use super::settings::Tab;
use crate::circuit::NodeId;
use crate::editing::{Edit, PictureUse};
use crate::iec::BodyLanguage;
use crate::link::Permission;
use crate::simulator::{Action, BreakOn};
use crate::source::{SignalPath, Source, Span};
use crate::workbench::{ContactChoice, Export, FileCommand, Speed};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    ShowGallery,
    ShowCourse,
    /// Files that have been dropped on the window.
    Drop(Vec<PathBuf>),
    CopyLink {
        is_panel_only: bool,
    },
    File(FileCommand),
    DismissQuestion,
    AskExport(Export),
    Export(Export, PathBuf),

    ToggleEditing,
    /// Changes the macro in view.
    Edit(Edit),
    EditPanel(Edit),
    /// For the editor to place.
    DropPictures(Vec<PathBuf>),
    /// The first file is used as given, and the others join it in the same `image`.
    ShowPictures(Vec<PathBuf>, PictureUse),
    /// A file's text as it has been typed.
    SetText(Source, String),
    /// Go to the part of an exercise that is the student's.
    ShowAnswer,
    /// Replace that with an empty one in this language, or of boxes.
    StartAnswer(Option<BodyLanguage>),
    Undo,
    Redo,

    RunOrPause,
    Step,
    StepBack,
    Seek(u64),
    ReturnToPresent,
    Restart,
    SetSpeed(Speed),
    Act(Action),
    ChooseContact(ContactChoice),
    ReleaseAll,
    ShowLink,
    Connect(Permission),
    Disconnect,

    /// Look into the macro instance with this path.
    Enter(SignalPath),
    GoUp,
    /// Show the box that computes this node.
    Inspect(NodeId),
    /// Show this node's own pin or box.
    Reveal(NodeId),
    /// Bring this member of the macro in view into sight.
    Spot(SignalPath),
    /// Go to an instance, and bring this member of it into sight.
    ShowMember(SignalPath, SignalPath),
    /// Point out a widget, by the positions that lead to it from the panel.
    ShowWidget(Vec<usize>),
    ShowTest(Span),
    Select(String),
    Search,
    Pick,
    Fit,

    Watch(String),
    Unwatch(String),
    Trend(String),
    Untrend(String),
    Why(String),
    /// The view stays where it is, so that running on discards nothing.
    WhyInScan(String, u64),
    AskForce(String),
    Break(String, BreakOn),
    Unbreak(usize),
    FindUses(String),
    RunTests,
    StopTests,
    /// By its position in the list.
    ReplayTest(usize),

    ShowTab(Tab),
    ToggleTree,
    ToggleInspector,
    ToggleOnly(Panes),
    ShowHelp,
}

/// A command as menus, tooltips and the help show it.
pub struct Entry {
    pub command: Command,
    pub label: &'static str,
    pub shortcut: KeyboardShortcut,
}

const fn entry(command: Command, label: &'static str, modifiers: Modifiers, key: Key) -> Entry {
    Entry { command, label, shortcut: KeyboardShortcut::new(modifiers, key) }
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// None of these keys can be bound by a panel. Keys with Shift come first, since those without it match them too.
pub static ENTRIES: [Entry; 24] = [
    entry(Command::File(FileCommand::New), "New diagram", Modifiers::COMMAND, Key::N),
    entry(Command::ShowGallery, "Open...", Modifiers::COMMAND, Key::O),
    entry(Command::File(FileCommand::Reload), "Reload", Modifiers::COMMAND, Key::L),
    entry(Command::File(FileCommand::AskSaveAs), "Save as...", COMMAND_SHIFT, Key::S),
    entry(Command::File(FileCommand::Save), "Save", Modifiers::COMMAND, Key::S),
    entry(Command::AskExport(Export::Recording), "Save recording...", COMMAND_SHIFT, Key::E),
    entry(Command::ToggleEditing, "Edit the diagram", Modifiers::COMMAND, Key::E),
    entry(Command::Redo, "Redo", COMMAND_SHIFT, Key::Z),
    entry(Command::Undo, "Undo", Modifiers::COMMAND, Key::Z),
    entry(Command::File(FileCommand::Quit), "Quit", Modifiers::COMMAND, Key::Q),
    entry(Command::RunOrPause, "Run or pause", Modifiers::NONE, Key::F5),
    entry(Command::StepBack, "One scan back", Modifiers::NONE, Key::F6),
    entry(Command::Step, "One scan", Modifiers::NONE, Key::F7),
    entry(Command::ReturnToPresent, "Return to the present", Modifiers::NONE, Key::F8),
    entry(Command::Restart, "Restart", Modifiers::COMMAND, Key::R),
    entry(Command::ReleaseAll, "Release all forces", Modifiers::COMMAND, Key::U),
    entry(Command::Pick, "Inspect a widget", Modifiers::COMMAND, Key::I),
    entry(Command::Search, "Search", Modifiers::COMMAND, Key::F),
    entry(Command::GoUp, "Out of this macro", Modifiers::ALT, Key::ArrowUp),
    entry(Command::Fit, "Fit the diagram", Modifiers::NONE, Key::F9),
    entry(Command::ToggleTree, "Instance tree", Modifiers::COMMAND, Key::T),
    entry(Command::ToggleInspector, "Inspector", Modifiers::COMMAND, Key::J),
    entry(Command::ToggleOnly(Panes::DiagramOnly), "Diagram only", Modifiers::NONE, Key::F10),
    entry(Command::ToggleOnly(Panes::PanelOnly), "Operator panel only", Modifiers::NONE, Key::F11),
];

impl Entry {
    /// Whether its key does something else in a browser.
    pub fn is_kept_by_browsers(&self) -> bool {
        [Key::N, Key::T, Key::Q, Key::R, Key::F5].contains(&self.shortcut.logical_key)
    }
}

impl Command {
    pub fn entry(&self) -> Option<&'static Entry> {
        ENTRIES.iter().find(|entry| entry.command == *self)
    }
}
