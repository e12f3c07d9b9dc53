//! The list of all widgets, or of a symbol's shapes. It reaches those that are hidden or take no room.

use eframe::egui::{Button, Panel, RichText, ScrollArea, Ui};

use super::PanelCommand;
use crate::editing::{EditedBlock, WidgetPath};
use crate::ui::editor::{EditContext, Editor, Pane, Selection};

const WIDTH: f32 = 170.0;
const INDENT: f32 = 10.0;

impl Editor {
    /// Takes its room from the left of `ui`, before the panel is drawn.
    pub fn outline(&mut self, ui: &mut Ui, editing: &EditContext) {
        let Some(block) = editing.top_block() else { return };
        // An undo may have taken a symbol away.
        let kept = self.arranger.symbols.iter().take_while(|symbol| block.symbol(symbol).is_some()).count();
        self.close_symbols(if self.pane == Pane::Arrange { kept } else { 0 });
        let root = self.arranger.root();
        if root.symbol.is_some() {
            Panel::top("open symbols").show(ui, |ui| ui.horizontal(|ui| self.symbol_trail(ui)));
        }
        if self.pane == Pane::Arrange && (self.arranger.lists_widgets || root.symbol.is_some()) {
            Panel::left("outline").resizable(true).default_size(WIDTH).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.rows(ui, block, &root, 0.0));
            });
        }
    }

    fn symbol_trail(&mut self, ui: &mut Ui) {
        let mut kept = ui.button("Back to the panel").clicked().then_some(0);
        for (position, symbol) in self.arranger.symbols.iter().enumerate() {
            ui.weak("/");
            if ui.add(Button::new(symbol.name.as_str()).frame_when_inactive(false)).clicked() {
                kept = Some(position + 1);
            }
        }
        ui.weak("Every use follows.");
        if let Some(kept) = kept {
            self.close_symbols(kept);
        }
    }

    fn rows(&mut self, ui: &mut Ui, block: EditedBlock, path: &WidgetPath, indent: f32) {
        let element = block.element(path);
        if let Some(element) = element {
            let first =
                element.arguments.first().filter(|it| it.name.is_none()).map_or("", |it| block.text(it.value.span));
            let label = (element.kind.name.as_str(), RichText::new(first.trim_matches('"')).weak());
            let is_selected = self.selection.widget() == Some(path);
            ui.horizontal(|ui| {
                ui.add_space(indent);
                let row = ui.add(Button::selectable(is_selected, label).truncate());
                if row.clicked() {
                    self.selection = Selection::Widget(path.clone());
                }
                if row.double_clicked() {
                    self.arranger.wanted = Some(PanelCommand::OpenSymbol);
                }
            });
        }
        for position in 0..block.children(path).len() {
            self.rows(ui, block, &path.child(position), if element.is_some() { indent + INDENT } else { indent });
        }
    }
}
