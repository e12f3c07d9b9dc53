//! Pages, their tabs, and the links that turn to them.

use eframe::egui::{Color32, CursorIcon, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, pos2, vec2};

use super::{ProcessKind, ROW_TEXT};
use crate::model::panel::{Property, WidgetKind};
use crate::ui::panel::metrics::{Arranged, text_size};
use crate::ui::panel::props::Props;
use crate::ui::panel::{Drawn, Frame};

const TAB_HEIGHT: f32 = 28.0;
const TAB_GAP: f32 = 4.0;

fn has_tabs(props: Props) -> bool {
    props.flag(Property::Tabs) != Some(false)
}

fn tab_width(ui: &Ui, label: &str) -> f32 {
    (text_size(ui, label, ROW_TEXT).x + 28.0).max(104.0)
}

/// That of the largest page, so that the panel keeps its scale when a page is turned.
pub fn size(ui: &Ui, props: Props, pages: &mut [Arranged]) -> Vec2 {
    let padding = Vec2::splat(props.number(Property::Padding).unwrap_or(0.0));
    let mut tabs = Vec2::ZERO;
    for page in pages.iter().filter(|_| has_tabs(props)) {
        tabs =
            vec2(tabs.x + tab_width(ui, &Props { widget: page.widget, ..props }.label()) + TAB_GAP, TAB_HEIGHT + 12.0);
    }
    pages.iter_mut().for_each(|page| page.offset = padding + vec2(0.0, tabs.y));
    pages.iter().fold(tabs, |size, page| size.max(page.offset + page.size + padding))
}

impl Frame<'_> {
    /// Works the tabs of `pages` or a link. For `pages`, it gives the position of the one child to draw.
    pub(in crate::ui::panel) fn navigate(&mut self, drawn: &Drawn, children: &[Arranged]) -> Option<usize> {
        if let Some(page) = drawn.props.text(Property::Opens) {
            self.link(drawn, &page);
        }
        (drawn.props.widget.kind == WidgetKind::Process(ProcessKind::Pages)).then(|| self.pages(drawn, children))?
    }

    fn pages(&mut self, drawn: &Drawn, pages: &[Arranged]) -> Option<usize> {
        let labels: Vec<_> = pages.iter().map(|page| Props { widget: page.widget, ..drawn.props }.label()).collect();
        if let Some(wanted) = pages.iter().position(|page| self.panel.pointing.wants(page.widget)) {
            self.turn_to(&labels[wanted]);
        }
        let mut visited = self.panel.process.visited.iter().rev();
        let shown = visited.find_map(|visited| labels.iter().position(|label| label == visited)).unwrap_or(0);
        if let Some(fill) = drawn.props.colour(Property::Fill) {
            drawn.brush.rect(drawn.rect(), 4.0, fill, Stroke::new(0.7, self.palette.outline));
        }
        let mut left = 0.0;
        for (position, label) in labels.iter().enumerate().filter(|_| has_tabs(drawn.props)) {
            let tab = Rect::from_min_size(pos2(left, 0.0), vec2(tab_width(self.ui, label), TAB_HEIGHT));
            if self.key(drawn, tab, [label, &format!("Page {}: {label}", position + 1)], position == shown) {
                self.turn_to(label);
            }
            left = tab.right() + TAB_GAP;
        }
        pages.get(shown).map(|page| page.position)
    }

    fn link(&mut self, drawn: &Drawn, page: &str) {
        let response =
            self.sense(drawn, drawn.rect(), "link", Sense::click()).on_hover_cursor(CursorIcon::PointingHand);
        response.widget_info(|| WidgetInfo::labeled(Role::Link, drawn.context.is_enabled, format!("Open {page}")));
        if response.contains_pointer() || response.has_focus() {
            drawn.brush.rect(
                drawn.rect().expand(3.0),
                4.0,
                Color32::TRANSPARENT,
                Stroke::new(1.0, self.palette.faint_text),
            );
        }
        if response.clicked() {
            self.turn_to(page);
        }
    }

    fn turn_to(&mut self, page: &str) {
        let memory = &mut self.panel.process;
        memory.visited.retain(|visited| visited != page);
        memory.visited.push(page.to_owned());
        memory.asking = None;
        self.ui.ctx().request_repaint();
    }
}
