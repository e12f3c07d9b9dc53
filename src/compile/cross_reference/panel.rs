//! The widgets that show or operate a net.

use std::collections::BTreeSet;

use super::{Direction, Grouped, Location, Reference};
use crate::circuit::{NodeId, Sample, System};
use crate::compile::Program;
use crate::model::NodeValues;
use crate::model::panel::{ProcessKind, Property, PropertyType, WIDGETS, Widget, WidgetKind};
use crate::source::Span;
use crate::value::Bits;

pub fn references(program: &Program, net: &BTreeSet<NodeId>) -> Vec<Reference> {
    let mut search = WidgetSearch { program, net, position: Vec::new(), found: Grouped::new() };
    search.widget(&program.panel, None);
    search.found.references
}

struct WidgetSearch<'a> {
    program: &'a Program,
    net: &'a BTreeSet<NodeId>,
    position: Vec<usize>,
    found: Grouped<(Direction, Span, String)>,
}

impl WidgetSearch<'_> {
    fn widget(&mut self, widget: &Widget, page: Option<&str>) {
        let targets = widget.targets.iter().filter(|(_, target)| target.nodes.iter().any(|it| self.net.contains(it)));
        let (drawn, operated): (Vec<_>, Vec<_>) =
            targets.partition(|(property, _)| property.ty() == PropertyType::Signal);
        let is_shown = !drawn.is_empty() || widget.shown().flat_map(|it| it.sources()).any(|it| self.net.contains(&it));
        for (direction, is_found) in [(Direction::Write, !operated.is_empty()), (Direction::Read, is_shown)] {
            if is_found {
                let detail = page.map_or_else(|| "on the panel".to_owned(), |page| format!("on the page {page}"));
                let (title, location) = (self.title(widget), Location::Widget(self.position.clone()));
                let key = (direction, widget.span, detail.clone());
                self.found.add(key, Reference { direction, location, title, detail, span: widget.span, count: 1 });
            }
        }
        for (position, child) in widget.children.iter().enumerate() {
            let own_page = (widget.kind == WidgetKind::Process(ProcessKind::Pages)).then(|| label_of(child)).flatten();
            self.position.push(position);
            self.widget(child, own_page.as_deref().or(page));
            self.position.pop();
        }
    }

    /// `lamp "Running"`. A symbol's name is only in the text, and the automatic panel has no text.
    fn title(&self, widget: &Widget) -> String {
        let text = self.program.workspace.sources.text(widget.span);
        let written =
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().filter(|it| !it.is_empty());
        let kind =
            written.or(WIDGETS.iter().find(|spec| spec.kind == widget.kind).map(|spec| spec.name)).unwrap_or("widget");
        label_of(widget).map_or_else(|| kind.to_owned(), |label| format!("{kind} \"{label}\""))
    }
}

/// None unless it is a constant.
fn label_of(widget: &Widget) -> Option<String> {
    struct NoRun;
    impl NodeValues for NoRun {
        fn sample(&self, _: NodeId) -> Sample {
            Sample::default()
        }
        fn system(&self, _: System) -> Bits {
            0
        }
    }
    widget.value(Property::Label).filter(|label| label.sources().next().is_none())?.read(&NoRun).value.as_text()
}
