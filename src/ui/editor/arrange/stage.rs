//! The widgets as they are on the screen: which one is under the pointer, and where a new one would go.

use eframe::egui::{Pos2, Rect, Vec2, vec2};

use crate::editing::{Edit, EditedBlock, Refusal, WidgetPath, WidgetPlace};
use crate::model::panel::{ProcessKind, Property, WidgetKind};
use crate::ui::panel::Placed;

/// In panel units, as is the margin that a canvas keeps when it grows.
const SNAP: f32 = 5.0;
const MARGIN: f32 = 10.0;
/// A symbol is small, so its shapes snap more finely.
const SNAP_IN_SYMBOL: f32 = 1.0;
/// How near the pointer has to come to a line, in points.
const REACH: f32 = 7.0;

pub struct Stage<'a> {
    /// The version that runs. The spans of drawn widgets point into it.
    pub block: EditedBlock<'a>,
    pub root: WidgetPath,
    pub placed: &'a [Placed],
}

impl<'a> Stage<'a> {
    /// What has been drawn that the root itself declares, bottom first. A part of a faceplate is not among it.
    pub fn declared(&self) -> impl DoubleEndedIterator<Item = (WidgetPath, &'a Placed)> {
        self.placed.iter().filter_map(|placed| Some((self.block.widget_around(&self.root, placed.span)?, placed)))
    }

    /// Each place where a widget is drawn. One that repeats has several.
    pub fn drawn(&self, path: &WidgetPath) -> impl Iterator<Item = &'a Placed> + use<'a> {
        let span = self.block.widget_span(path);
        self.placed.iter().filter(move |placed| Some(placed.span) == span)
    }

    pub fn snapped(&self, units: Vec2) -> Vec2 {
        let step = if self.root.symbol.is_some() { SNAP_IN_SYMBOL } else { SNAP };
        // Adding zero turns -0 into 0.
        (units / step).round() * step + Vec2::ZERO
    }

    /// The corners of a line, a pipe or a polygon on the screen, if they are plain numbers and it is not turned.
    pub fn corners(&self, path: &WidgetPath, placed: &Placed) -> Option<Vec<Pos2>> {
        let has_points =
            matches!(placed.kind, WidgetKind::Line | WidgetKind::Polygon | WidgetKind::Process(ProcessKind::Pipe));
        let setting = |property| has_points.then(|| self.block.setting_of(path, property))?;
        let points = setting(Property::Points)?
            .points()
            .filter(|_| setting(Property::Rotation).is_some_and(|it| it.value.is_none()))?;
        Some(points.into_iter().map(|point| placed.rect.min + Vec2::from(point) * placed.scale).collect())
    }

    pub fn outline(&self, path: &WidgetPath, placed: &Placed) -> Rect {
        self.corners(path, placed).map_or(placed.rect, |corners| Rect::from_points(&corners).expand(REACH))
    }

    /// The topmost widget at `pos`.
    pub fn widget_at(&self, pos: Pos2) -> Option<WidgetPath> {
        let is_hit = |(path, placed): &(WidgetPath, &Placed)| match self.corners(path, placed) {
            Some(corners) if placed.kind == WidgetKind::Polygon => Rect::from_points(&corners).contains(pos),
            Some(corners) => corners.array_windows().any(|[from, to]| distance_to_line(pos, *from, *to) <= REACH),
            None => placed.rect.contains(pos),
        };
        self.declared().rfind(is_hit).map(|(path, _)| path)
    }

    fn is_canvas(&self, path: &WidgetPath) -> bool {
        self.block.widget_kind(path) == Some(WidgetKind::Canvas)
    }

    /// What moves when a widget is dragged: whatever holds it in a canvas or, with no canvas around, itself.
    pub fn mover(&self, path: &WidgetPath) -> WidgetPath {
        let is_in_canvas = |path: &WidgetPath| path.split_last().is_some_and(|(around, _)| self.is_canvas(&around));
        path.outwards().find(is_in_canvas).unwrap_or_else(|| path.clone())
    }

    /// Whether a container is meant to get whatever is added on top of it.
    fn takes_any_widget(&self, path: &WidgetPath) -> bool {
        let is_open =
            self.block.widget_kind(path).is_some_and(|it| it.has_children() && !matches!(it, WidgetKind::Process(_)));
        let is_array = self.block.widget_kind(path) == Some(WidgetKind::Grid)
            && self.block.children(path).iter().any(|child| !child.repeats.is_empty());
        is_open && !is_array && self.block.widget_indices(path).is_empty()
    }

    /// Where a widget goes that is let go at `pos`.
    pub fn place_at(&self, pos: Pos2) -> WidgetPlace {
        self.place_by(&self.widget_at(pos).unwrap_or_else(|| self.root.clone()), Some(pos))
    }

    /// Where a widget goes that is added in or beside another. In a canvas with no `pos`, that is below all the rest.
    pub fn place_by(&self, near: &WidgetPath, pos: Option<Pos2>) -> WidgetPlace {
        let mut container =
            near.outwards().find(|path| self.takes_any_widget(path)).unwrap_or_else(|| self.root.clone());
        // A panel or a page that is one canvas has no other place for a widget, however far outside that it lands.
        if !self.is_canvas(&container)
            && self.block.children(&container).len() == 1
            && self.is_canvas(&container.child(0))
        {
            container = container.child(0);
        }
        let end = self.block.children(&container).len();
        if !self.is_canvas(&container) {
            // An automatic panel has no path to go by, and takes the widget last.
            let position = near.steps.get(container.steps.len()).map_or(end, |sibling| sibling + 1);
            return WidgetPlace { path: container.child(position), at: None };
        }
        let at = self.drawn(&container).next().map_or(Vec2::ZERO, |canvas| {
            let siblings = (0..end).map(|position| container.child(position));
            let bottoms = siblings.flat_map(|path| self.drawn(&path).map(move |placed| placed.rect.bottom()));
            let below = (bottoms.fold(canvas.rect.top(), f32::max) - canvas.rect.top()) / canvas.scale;
            let free = if container.symbol.is_some() { Vec2::ZERO } else { vec2(MARGIN, below + MARGIN) };
            pos.map_or(free, |pos| (pos - canvas.rect.min) / canvas.scale)
        });
        WidgetPlace { path: container.child(end), at: Some(self.snapped(at.max(Vec2::ZERO)).into()) }
    }

    /// A property's number, which is 0 if it is left out.
    pub fn number(&self, path: &WidgetPath, property: Property) -> Result<f32, Refusal> {
        let source = self.block.setting_of(path, property).ok_or(Refusal::NoSuchWidget)?.source;
        let number = if source.is_empty() { Ok(0.0) } else { source.parse() };
        number.map_err(|_| Refusal::ComputedProperty(property.name().to_owned()))
    }

    pub fn moved(&self, path: &WidgetPath, by: Vec2) -> Result<Edit, Refusal> {
        let mut values = Vec::new();
        for (property, by) in [(Property::X, by.x), (Property::Y, by.y)].into_iter().filter(|(_, by)| *by != 0.0) {
            values.push((property.name().to_owned(), (self.number(path, property)? + by).to_string()));
        }
        Ok(Edit::SetProperties { widget: path.clone(), values })
    }

    /// The edit that makes a canvas on the panel large enough for a widget that sticks out of it.
    pub fn room_for(&self, path: &WidgetPath) -> Option<Edit> {
        let widget = self.mover(path);
        let canvas =
            widget.split_last().map(|(around, _)| around).filter(|it| it.symbol.is_none() && self.is_canvas(it))?;
        let (outer, inner) = (self.drawn(&canvas).next()?, self.drawn(&widget).next()?);
        let needed = (inner.rect.max - outer.rect.min) / outer.scale;
        let grown = |(axis, property): (usize, Property)| {
            let stated = self.number(&canvas, property).ok().filter(|stated| *stated > 0.0)?;
            let size = self.snapped(needed + Vec2::splat(MARGIN))[axis];
            (needed[axis] > stated + 0.5).then(|| (property.name().to_owned(), size.to_string()))
        };
        let values: Vec<_> = [Property::Width, Property::Height].into_iter().enumerate().filter_map(grown).collect();
        (!values.is_empty()).then_some(Edit::GrowCanvas { canvas, values })
    }
}

fn distance_to_line(pos: Pos2, from: Pos2, to: Pos2) -> f32 {
    let share = (pos - from).dot(to - from) / (to - from).length_sq().max(f32::EPSILON);
    pos.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
