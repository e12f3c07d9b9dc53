//! What keys, the context menu and the tool bar can ask for on the panel.

use eframe::egui::{Button, Label, Pos2, Response, RichText, Ui, Vec2, ViewportCommand};

use super::PanelCommand;
use super::adding::Adding;
use super::pictures::PictureQuestion;
use super::stage::Stage;
use crate::editing::{Edit, NewWidget, PictureUse, Refusal, WidgetPath, WidgetPlace};
use crate::model::panel::WidgetKind;
use crate::ui::command::Command;
use crate::ui::editor::{EditContext, Editor, Pane, Selection};
use crate::ui::settings::Tab;

/// How far a duplicate lies from its original, in panel units.
const DUPLICATE_OFFSET: f32 = 20.0;

impl Editor {
    /// The buttons beside the tabs, while the panel is being arranged.
    pub(in crate::ui::editor) fn panel_tools(&mut self, ui: &mut Ui, editing: &EditContext) {
        if ui.button("Add widget...").on_hover_text("Or point at the panel and type a widget's name").clicked() {
            self.arranger.wanted = Some(PanelCommand::Add(String::new(), None));
        }
        let root = self.arranger.root();
        if ui.button("Picture...").on_hover_text("A PNG, a JPEG or an SVG. Dropping its file here works too.").clicked()
        {
            let used = self.arranger.stage(editing).map(|stage| self.picture_use(&stage, None));
            self.arranger.wanted = used.map(PanelCommand::AskForPicture);
        }
        if root.symbol.is_none() {
            ui.toggle_value(&mut self.arranger.lists_widgets, "List")
                .on_hover_text("Also of widgets that are out of sight");
            ui.add(Label::new(RichText::new("Right-click for more.").weak()).truncate());
        }
    }

    pub(super) fn widget_menu(&mut self, response: &Response, editing: &EditContext) {
        let (Some(stage), pos, mut chosen) = (self.arranger.stage(editing), self.arranger.menu_at, None) else {
            return;
        };
        response.context_menu(|ui| {
            for (label, keys, command) in offered(&stage, self.selection.widget(), pos) {
                if ui.add(Button::new(label).shortcut_text(keys)).clicked() {
                    chosen = Some(command);
                }
            }
            if ui.add(Button::new("Paste").shortcut_text("Ctrl+V")).clicked() {
                ui.ctx().send_viewport_cmd(ViewportCommand::RequestPaste);
            }
        });
        self.arranger.wanted = chosen.or(self.arranger.wanted.take());
    }

    pub(super) fn perform_on_panel(
        &mut self,
        ui: &Ui,
        command: PanelCommand,
        editing: &EditContext,
        commands: &mut Vec<Command>,
    ) -> Result<(), Refusal> {
        let stage = self.arranger.stage(editing).ok_or(Refusal::Incomplete)?;
        let selected = self.selection.widget().cloned().filter(|path| !path.is_root());
        let near = selected.clone().unwrap_or_else(|| stage.root.clone());
        let mut edit = |edit| commands.push(Command::EditPanel(edit));
        let copy = |path| editing.top_block().and_then(|block| block.copy_widget(path)).ok_or(Refusal::NoSuchWidget);
        let pasted = |text, place| Edit::AddWidget { new: NewWidget { text, library: None }, place };
        let corner = self.arranger.area.map_or(Pos2::ZERO, |area| area.min);
        match (command, &selected) {
            (PanelCommand::Select(path), _) => self.selection = Selection::Widget(path),
            (PanelCommand::Copy, Some(path)) => ui.ctx().copy_text(copy(path)?),
            (PanelCommand::Cut, Some(path)) => {
                ui.ctx().copy_text(copy(path)?);
                edit(Edit::DeleteWidget(path.clone()));
            }
            (PanelCommand::Delete, Some(path)) => edit(Edit::DeleteWidget(path.clone())),
            (PanelCommand::Swap(other), Some(path)) => edit(Edit::SwapWidgets(path.clone(), other)),
            // The rest goes by what is drawn, which is the last version that compiled.
            _ if !editing.is_live() => return Err(Refusal::Incomplete),
            (PanelCommand::Add(query, pos), _) => {
                let near = pos.map_or(near, |pos| stage.widget_at(pos).unwrap_or_else(|| stage.root.clone()));
                self.arranger.adding = Some(Adding::new(&stage, near, pos, pos.unwrap_or(corner), query));
            }
            (PanelCommand::ShowAs, Some(path)) => {
                let at = stage.drawn(path).next().map_or(corner, |placed| placed.rect.left_bottom());
                self.arranger.adding = Some(Adding::replacing(&stage, editing, path, at));
            }
            (PanelCommand::AskForPicture(used), _) => self.arranger.asking = Some(PictureQuestion::new(used)),
            (PanelCommand::OpenSymbol, Some(path)) => {
                if let Some(symbol) = stage.block.element(path).and_then(|element| stage.block.symbol_of(element)) {
                    self.arranger.symbols.push(symbol);
                    (self.selection, self.pane) = (Selection::Nothing, Pane::Arrange);
                }
                commands.push(Command::ShowTab(Tab::Properties));
            }
            (PanelCommand::Nudge(by), Some(path)) => edit(stage.moved(&stage.mover(path), by)?),
            (PanelCommand::Paste(text, pos), _) => {
                edit(pasted(text, pos.map_or_else(|| stage.place_by(&near, None), |pos| stage.place_at(pos))));
            }
            (PanelCommand::Duplicate, Some(path)) => {
                edit(pasted(copy(path)?, beside(&stage, path).ok_or(Refusal::NoSuchWidget)?))
            }
            (_, None) => {}
        }
        Ok(())
    }
}

fn beside(stage: &Stage, path: &WidgetPath) -> Option<WidgetPlace> {
    let (container, position) = path.split_last()?;
    let at = stage.drawn(&container).next().filter(|it| it.kind == WidgetKind::Canvas).map(|canvas| {
        let corner = stage.drawn(path).next().map_or(canvas.rect.min, |placed| placed.rect.min);
        let offset = if path.symbol.is_some() { 1.0 } else { DUPLICATE_OFFSET };
        stage.snapped((corner - canvas.rect.min) / canvas.scale + Vec2::splat(offset)).into()
    });
    Some(WidgetPlace { path: container.child(position + 1), at })
}

fn offered(
    stage: &Stage,
    selected: Option<&WidgetPath>,
    pos: Option<Pos2>,
) -> Vec<(String, &'static str, PanelCommand)> {
    let mut entries = Vec::new();
    let mut offer = |label: &str, keys, command| entries.push((label.to_owned(), keys, command));
    offer("Add a widget...", "", PanelCommand::Add(String::new(), pos));
    if let Some(pos) = pos {
        offer("Add a picture...", "", PanelCommand::AskForPicture(PictureUse::New(stage.place_at(pos))));
    }
    let Some((path, (container, position))) = selected.and_then(|path| Some((path, path.split_last()?))) else {
        return entries;
    };
    let kind = stage.block.widget_kind(path).unwrap_or_default();
    if kind == WidgetKind::Symbol {
        offer("Open the symbol", "", PanelCommand::OpenSymbol);
    }
    if !kind.has_children() {
        let label = if kind == WidgetKind::Image { "Give it another picture..." } else { "Show as a picture..." };
        offer("Show as...", "", PanelCommand::ShowAs);
        offer(label, "", PanelCommand::AskForPicture(PictureUse::In(path.clone(), usize::MAX)));
    }
    let is_layered = stage.block.widget_kind(&container) == Some(WidgetKind::Canvas);
    if position + 1 < stage.block.children(&container).len() {
        offer(
            if is_layered { "Bring forward" } else { "Move later" },
            "",
            PanelCommand::Swap(container.child(position + 1)),
        );
    }
    if position > 0 {
        offer(
            if is_layered { "Send back" } else { "Move earlier" },
            "",
            PanelCommand::Swap(container.child(position - 1)),
        );
    }
    if let Some(around) = stage.block.element(&container) {
        offer(&format!("Select the {} around it", around.kind.name), "", PanelCommand::Select(container));
    }
    offer("Duplicate", "", PanelCommand::Duplicate);
    offer("Delete", "Del", PanelCommand::Delete);
    offer("Cut", "Ctrl+X", PanelCommand::Cut);
    offer("Copy", "Ctrl+C", PanelCommand::Copy);
    entries
}
