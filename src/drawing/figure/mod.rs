//! Rungs and charts as plain geometry. Unlike a sheet, each is laid out by rule and needs no router.

mod chart;
mod chart_grid;
mod extent;
mod ladder;
mod rung_box;
#[cfg(test)]
mod tests;

use unicode_width::UnicodeWidthStr;

pub use chart_grid::{Cell, Grid};

use super::marks::{Anchor, Ink, Mark, Spot};
use super::{TextSize, elide};
use crate::model::network::Term;
use crate::source::Span;

/// In grid units, as are all lengths here.
const LINE_HEIGHT: f32 = 1.15;

#[derive(Debug, Default)]
pub struct Figure {
    pub bands: Vec<Band>,
    /// Its top left corner is at 0, 0.
    pub size: Spot,
}

/// A rung, or a step or a transition with its lines. Only those in sight are looked at.
#[derive(Debug)]
pub struct Band {
    pub top: f32,
    pub bottom: f32,
    /// The position of the innermost loop that it is in, and whether it ran.
    pub in_loop: Option<usize>,
    pub ran: Term,
    /// Each builds only on those before it. The first two are [`OFF`] and [`ON`].
    pub lights: Vec<Light>,
    pub shapes: Vec<Shape>,
    /// The smaller come after those that they lie in.
    pub targets: Vec<Target>,
}

/// A position among a band's lights.
pub type LightId = usize;

pub const OFF: LightId = 0;
/// It is on while the band runs.
pub const ON: LightId = 1;

/// A truth that is shown: power on a wire, a closed contact, an active step.
#[derive(Debug)]
pub enum Light {
    Fixed(bool),
    Reads(Term),
    Both(LightId, LightId),
    Either(LightId, LightId),
}

#[derive(Debug)]
pub enum Shape {
    Mark(Mark),
    Line {
        points: Vec<Spot>,
        light: LightId,
        is_heavy: bool,
    },
    /// An area that is filled while it `is_on`, and more strongly if it also `has_power`.
    Lamp {
        area: [Spot; 2],
        is_round: bool,
        is_on: LightId,
        has_power: LightId,
    },
    /// A live value of so many letters at most. A BOOL has none.
    Value {
        at: Spot,
        anchor: Anchor,
        term: Term,
        letters: usize,
    },
    /// A part of a condition, which shows its truth while its transition `is_waiting`.
    Term {
        at: Spot,
        text: String,
        is_true: LightId,
        is_waiting: LightId,
    },
    /// "why?", which is there only while its transition is waiting.
    Question {
        at: Spot,
        is_waiting: LightId,
    },
}

/// What can be pointed at.
#[derive(Clone, Debug)]
pub struct Target {
    pub area: [Spot; 2],
    pub subject: Subject,
    /// What it is, as in "contact Start".
    pub label: String,
    pub doc: String,
    /// The paths, within its instance, of the signals that it stands for.
    pub signals: Vec<String>,
    /// The very value that it shows, or the box that it is.
    pub term: Option<Term>,
    pub span: Span,
}

/// A part of a drawn body, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Rung(usize),
    /// A rung, and a position among its elements.
    Element(usize, usize),
    /// The same for a box, and a position among its pins.
    Pin(usize, usize, usize),
    Step(usize),
    /// A step, and a position among its associations.
    Association(usize, usize),
    Transition(usize),
    /// Why this transition has not fired.
    Question(usize),
}

impl Figure {
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = &Target> {
        self.bands.iter().flat_map(|band| &band.targets)
    }

    pub fn target(&self, subject: Subject) -> Option<&Target> {
        self.targets().find(|target| target.subject == subject)
    }

    pub fn target_at(&self, [x, y]: Spot) -> Option<&Target> {
        let is_under =
            |Target { area: [min, max], .. }: &&Target| (min[0]..max[0]).contains(&x) && (min[1]..max[1]).contains(&y);
        self.bands_between(y, y).flat_map(|band| &band.targets).rfind(is_under)
    }

    pub fn bands_between(&self, top: f32, bottom: f32) -> impl DoubleEndedIterator<Item = &Band> {
        self.bands.iter().filter(move |band| band.top <= bottom && top <= band.bottom)
    }
}

impl Band {
    fn new(top: f32) -> Self {
        let (lights, (shapes, targets)) = (vec![Light::Fixed(false), Light::Fixed(true)], Default::default());
        Self { top, bottom: top, in_loop: None, ran: Term::boolean(true), lights, shapes, targets }
    }

    /// The state of each light. With `has_run` off, so are they all.
    pub fn lit(&self, has_run: bool, mut read: impl FnMut(&Term) -> bool) -> Vec<bool> {
        let mut lit: Vec<bool> = Vec::with_capacity(self.lights.len());
        for light in &self.lights {
            lit.push(match light {
                _ if !has_run => false,
                Light::Fixed(truth) => *truth,
                Light::Reads(term) => read(term),
                Light::Both(one, other) => lit[*one] && lit[*other],
                Light::Either(one, other) => lit[*one] || lit[*other],
            });
        }
        lit
    }

    fn light(&mut self, light: Light) -> LightId {
        self.lights.push(light);
        self.lights.len() - 1
    }

    fn reading(&mut self, term: Option<&Term>) -> LightId {
        term.map_or(OFF, |term| self.light(Light::Reads(term.clone())))
    }

    fn line(&mut self, points: impl Into<Vec<Spot>>, light: LightId) {
        self.shapes.push(Shape::Line { points: points.into(), light, is_heavy: false });
    }

    fn heavy_line(&mut self, points: impl Into<Vec<Spot>>, light: LightId) {
        self.shapes.push(Shape::Line { points: points.into(), light, is_heavy: true });
    }

    fn text(&mut self, at: Spot, text: impl Into<String>, size: TextSize, anchor: Anchor, ink: Ink) {
        let text = text.into();
        self.shapes.extend((!text.is_empty()).then_some(Shape::Mark(Mark::Text { at, text, size, anchor, ink })));
    }

    fn value(&mut self, at: Spot, anchor: Anchor, term: Option<&Term>, letters: usize) {
        let live = term.filter(|term| term.as_literal().is_none()).cloned();
        self.shapes.extend(live.map(|term| Shape::Value { at, anchor, term, letters }));
    }
}

impl Target {
    fn new(area: [Spot; 2], subject: Subject, label: String, span: Span) -> Self {
        Self { area, subject, label, doc: String::new(), signals: Vec::new(), term: None, span }
    }
}

/// Each line of a comment, broken to so many letters. An ellipsis stands for what goes past `most_lines`.
fn comment_lines(comment: &str, letters: usize, most_lines: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for (at, word) in comment.lines().flat_map(|line| line.split_whitespace().enumerate()) {
        match lines.last_mut() {
            Some(line) if at > 0 && line.width() + word.width() < letters => *line += &format!(" {word}"),
            _ => lines.push(elide(word, letters)),
        }
        if lines.len() > most_lines {
            lines[most_lines] = "…".to_owned();
            break;
        }
    }
    lines
}
