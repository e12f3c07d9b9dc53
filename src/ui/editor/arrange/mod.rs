//! Building the panel, and the symbols on it, with the pointer.

mod adding;
mod commands;
mod dragging;
mod outline;
mod pictures;
mod preview;
mod stage;

use std::path::PathBuf;

use eframe::egui::{Id, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo};

pub use pictures::is_picture;

use super::{EditContext, Editor, Pane, Selection};
use crate::editing::{Edit, PictureUse, Refusal, Signal, SymbolName, WidgetOffer, WidgetPath};
use crate::model::panel::WidgetKind;
use crate::ui::command::Command;
use crate::ui::panel::Placed;
use crate::ui::theme::Palette;
use stage::Stage;

/// Each `Pos2` is where the pointer was, if that was on the panel.
pub enum PanelCommand {
    /// Opens the list of widgets, with the letters that have been typed so far.
    Add(String, Option<Pos2>),
    /// Offers other kinds of widget for the selected one's signal.
    ShowAs,
    AskForPicture(PictureUse),
    OpenSymbol,
    Select(WidgetPath),
    Swap(WidgetPath),
    Nudge(Vec2),
    Copy,
    Cut,
    Paste(String, Option<Pos2>),
    Duplicate,
    Delete,
}

#[derive(Default)]
pub struct Arranger {
    /// Where the panel and its widgets were last drawn.
    area: Option<Rect>,
    placed: Vec<Placed>,
    /// The symbols that have been opened, each from the one before.
    symbols: Vec<SymbolName>,
    lists_widgets: bool,
    drag: Option<dragging::Drag>,
    /// Where the context menu was opened.
    menu_at: Option<Pos2>,
    /// What a key or a button has asked for, until the panel has been drawn.
    pub wanted: Option<PanelCommand>,
    adding: Option<adding::Adding>,
    asking: Option<pictures::PictureQuestion>,
    pub dropped_pictures: Vec<PathBuf>,
    /// Whether the selected widget has just been changed, and may stick out of its canvas.
    has_changed: bool,
}

impl Arranger {
    pub fn holds(&self, pos: Pos2) -> bool {
        self.area.is_some_and(|area| area.contains(pos))
    }

    /// Notes where the panel would be, while the source is shown in its place.
    pub fn cover(&mut self, area: Rect) {
        self.area = Some(area);
    }

    pub fn is_asking(&self) -> bool {
        self.adding.is_some() || self.asking.is_some()
    }

    /// The panel, or the symbol that is open.
    fn root(&self) -> WidgetPath {
        WidgetPath { symbol: self.symbols.last().cloned(), steps: Vec::new() }
    }

    fn stage<'a>(&'a self, editing: &'a EditContext) -> Option<Stage<'a>> {
        Some(Stage { block: editing.running()?, root: self.root(), placed: &self.placed })
    }

    /// The edit for a signal that is dragged from the sheet and let go at `pos`.
    pub fn widget_for(&self, editing: &EditContext, signal: Option<Signal>, pos: Pos2) -> Result<Edit, Refusal> {
        let stage = self.stage(editing).filter(|_| editing.is_live()).ok_or(Refusal::Incomplete)?;
        let signal = signal.ok_or(Refusal::NoSignal)?;
        if let Some(edit) = stage.widget_at(pos).and_then(|under| stage.block.dropped_on(&under, &signal)) {
            return Ok(edit);
        }
        Ok(Edit::AddWidget {
            new: WidgetOffer::fitting(stage.block, &signal).widget(Some(&signal)),
            place: stage.place_at(pos),
        })
    }

    /// Takes note of an edit that has been made, and gives the widget to select, if it concerns one.
    pub fn conclude(&mut self, edit: &Edit) -> Option<WidgetPath> {
        let changed = match edit {
            Edit::AddWidget { place, .. } => place.path.clone(),
            Edit::ShowPicture { used, .. } if used.widget().is_root() => used.widget().child(0),
            Edit::ShowPicture { used, .. } => used.widget().clone(),
            Edit::SetProperties { widget, .. } | Edit::ReplaceWidget { widget, .. } | Edit::SwapWidgets(_, widget) => {
                widget.clone()
            }
            _ => return None,
        };
        self.has_changed = true;
        Some(changed)
    }
}

impl Editor {
    /// Goes back to the panel from any symbol that is open.
    pub(super) fn close_symbols(&mut self, kept: usize) {
        if self.arranger.symbols.len() > kept {
            self.arranger.symbols.truncate(kept);
            self.selection = Selection::Nothing;
        }
    }

    /// To be called once the panel has been drawn into `area`.
    pub fn arrange(
        &mut self,
        ui: &Ui,
        area: Rect,
        placed: Vec<Placed>,
        editing: &EditContext,
        commands: &mut Vec<Command>,
    ) {
        (self.arranger.area, self.arranger.placed) = (Some(area), placed);
        self.arranger.see_symbol_as_canvas(editing);
        let has_changed = std::mem::take(&mut self.arranger.has_changed);
        let Some(stage) = self.arranger.stage(editing) else { return };
        if let Some(selected) = self.selection.widget().filter(|_| has_changed && editing.is_live()) {
            commands.extend(stage.room_for(selected).map(Command::EditPanel));
        }
        let (painter, palette) = (ui.painter_at(area), Palette::of(ui));
        for (path, placed) in stage.declared().filter(|(_, placed)| placed.kind.has_children()) {
            let is_in_use = self.pane == Pane::Arrange || self.drag.is_some();
            if (placed.kind == WidgetKind::Canvas && is_in_use) || stage.block.children(&path).is_empty() {
                painter.rect_stroke(placed.rect, 2, Stroke::new(1.0, palette.outline), StrokeKind::Outside);
            }
        }
        if self.pane == Pane::Arrange {
            let response = ui.interact(area, Id::unique("arranging"), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "widgets"));
            if editing.is_live() {
                self.click_widget(ui, &response, editing);
                self.drag_widget(ui, &response, editing, commands);
                self.widget_menu(&response, editing);
            }
        }
        if let Some(command) = self.arranger.wanted.take()
            && let Err(refusal) = self.perform_on_panel(ui, command, editing, commands)
        {
            self.refusal = Some(refusal);
        }
        self.show_adding(ui, editing, commands);
        self.take_pictures(ui, editing, commands);
    }

    fn click_widget(&mut self, ui: &Ui, response: &Response, editing: &EditContext) {
        let Some(pos) = response.interact_pointer_pos().filter(|_| response.clicked() || response.secondary_clicked())
        else {
            return;
        };
        let under = self.arranger.stage(editing).and_then(|stage| stage.widget_at(pos));
        (self.selection, self.refusal) = (under.map_or(Selection::Nothing, Selection::Widget), None);
        self.arranger.menu_at = Some(pos);
        if response.double_clicked() {
            self.arranger.wanted = Some(PanelCommand::OpenSymbol);
        }
        ui.ctx().request_repaint();
    }
}
