//! The squares of a grid, whose logic the sheet follows.

use eframe::egui::{Id, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo};

use super::props::{Arguments, Props, node_behind};
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::model::panel::{Contacts, ProcessKind, Property, Widget, WidgetKind};
use crate::ui::theme::Palette;
use crate::value::Bits;

/// A change that comes later than this is not put down to the click.
const SCANS_TO_ANSWER: u64 = 50;

/// The node that is most worth inspecting on a panel that has just been opened: that of its first grid's first cell.
/// A grid on a page may be out of sight.
pub fn first_grid_cell(widget: &Widget) -> Option<NodeId> {
    if widget.kind == WidgetKind::Process(ProcessKind::Pages) {
        return None;
    }
    let own = widget.children.first().filter(|_| widget.kind == WidgetKind::Grid).and_then(node_behind);
    own.or_else(|| widget.children.iter().find_map(first_grid_cell))
}

/// The node that each square of each grid shows.
pub fn grid_cells(panel: &Widget) -> impl Iterator<Item = NodeId> {
    squares(panel).filter_map(|square| square.all().find_map(node_behind))
}

fn squares(panel: &Widget) -> impl Iterator<Item = &Widget> {
    panel.all().filter(|widget| widget.kind == WidgetKind::Grid).flat_map(|grid| &grid.children)
}

/// A click on a square that looks as it did. Its logic may hold what the square hides, so that is not shown yet.
pub struct Click {
    pub node: NodeId,
    scans: u64,
    look: Vec<Bits>,
}

impl Click {
    /// None unless a square shows the node.
    pub fn on(node: NodeId, engine: &Engine) -> Option<Self> {
        let shows_it = |square: &&Widget| square.all().any(|widget| node_behind(widget) == Some(node));
        let (widget, mut look) = (squares(&engine.program().panel).find(shows_it)?, Vec::new());
        add_look(Props { widget, wires: engine, contacts: &Contacts::default() }, &mut look);
        Some(Self { node, scans: engine.scans(), look })
    }

    pub fn has_changed_square(&self, engine: &Engine) -> bool {
        engine.scans() > self.scans && Self::on(self.node, engine).is_some_and(|now| now.look != self.look)
    }

    pub fn is_recent(&self, engine: &Engine) -> bool {
        (self.scans..self.scans + SCANS_TO_ANSWER).contains(&engine.scans())
    }
}

/// The properties of all that is drawn. A symbol's argument counts only where a visible shape uses it.
fn add_look(props: Props, look: &mut Vec<Bits>) {
    if props.flag(Property::Visible) == Some(false) {
        return look.push(0);
    }
    look.push(1);
    look.extend(props.widget.values.iter().flat_map(|(_, probe)| probe.samples(props.wires)).map(|sample| sample.bits));
    if let Some((picture, arguments)) = &props.widget.picture {
        let wires = &Arguments::new(arguments, props.wires);
        picture.shapes.iter().for_each(|widget| add_look(Props { widget, wires, ..props }, look));
    }
    props.widget.children.iter().for_each(|widget| add_look(Props { widget, ..props }, look));
}

/// Two rings, so that one of them shows on whatever colour the square has.
pub fn mark(ui: &Ui, square: Rect) {
    let palette = Palette::of(ui);
    ui.painter().rect_stroke(square.expand(0.5), 3.0, (4.5, palette.text), StrokeKind::Middle);
    ui.painter().rect_stroke(square.expand(0.5), 3.0, (2.5, palette.accent), StrokeKind::Middle);
    let response = ui.interact(square, Id::unique("square in view"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, "The square whose logic is in view"));
}
