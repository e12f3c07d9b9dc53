//! Which element a wire between two arrays reads, and whether it is feedback.

use super::patch::Patch;
use super::{EditedBlock, Pin, Refusal};
use crate::fbd::syntax::ast::{Expr, Read, Step};
use crate::source::Span;
use crate::value::Name;

/// How a box in an array reads another array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    /// Rows down and columns to the right, from the reader's own element. None if it reads in some other way.
    pub offset: Option<[i32; 2]>,
    pub edge: Edge,
    pub has_rows: bool,
}

/// What an element at the edge of an array reads in place of the neighbour that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// FALSE or 0.
    Off,
    On,
    Wrap,
    /// Some other value, which was typed.
    Typed,
}

/// A path that is written at a pin, perhaps behind `not`.
struct WrittenPath<'a> {
    expr: &'a Expr,
    read: &'a Read,
    /// The names of the reader's indices.
    indices: Vec<&'a Name>,
    /// The steps that choose an element, and the position of the first among all the path's steps.
    subscripts: (usize, &'a [Step]),
}

impl Reach {
    pub fn neighbours(self) -> &'static [(&'static str, [i32; 2])] {
        if !self.has_rows {
            return &[("Its own", [0, 0]), ("Left, the one before", [0, -1]), ("Right, the one after", [0, 1])];
        }
        &[
            ("Its own", [0, 0]),
            ("Above", [-1, 0]),
            ("Below", [1, 0]),
            ("Left", [0, -1]),
            ("Right", [0, 1]),
            ("Above left", [-1, -1]),
            ("Above right", [-1, 1]),
            ("Below left", [1, -1]),
            ("Below right", [1, 1]),
        ]
    }
}

impl<'a> EditedBlock<'a> {
    /// None unless the pin has a plain wire.
    pub fn is_feedback(self, pin: &Pin) -> Option<bool> {
        Some(self.written_path(pin)?.read.is_prev)
    }

    /// None unless the pin is in an array of boxes, and has a plain wire from an array.
    pub fn reach(self, pin: &Pin) -> Option<Reach> {
        let WrittenPath { read, indices, subscripts: (_, subscripts), .. } = self.written_path(pin)?;
        let source = self.block.statement(&read.root.name)?;
        let compiled = self.unit.members.get(&read.root.name).and_then(|member| member.signal.as_ref());
        let is_array = !subscripts.is_empty()
            || !source.repeats.is_empty()
            || compiled.is_some_and(|signal| signal.ty.element().is_some());
        if indices.is_empty() || !is_array {
            return None;
        }
        let distance = |axis: usize| {
            let Some(Step::Index { index, .. }) = subscripts.get(axis) else { return None };
            let text = self.text(index.span).replace(' ', "");
            let rest = text.strip_prefix(&indices[axis].to_string())?;
            if rest.is_empty() { Some(0) } else { rest.parse().ok().filter(|_| rest.starts_with(['+', '-'])) }
        };
        let (last, has_rows) = (indices.len() - 1, indices.len() > 1);
        let down = if has_rows { distance(last - 1) } else { Some(0) };
        let edge = match read.fallback.as_ref().map(|fallback| self.text(fallback.span)) {
            _ if subscripts.iter().any(|step| matches!(step, Step::Index { wraps: true, .. })) => Edge::Wrap,
            Some("TRUE") => Edge::On,
            Some(text) if !OFF.contains(&text) => Edge::Typed,
            _ => Edge::Off,
        };
        Some(Reach { offset: down.zip(distance(last)).map(<[i32; 2]>::from), edge, has_rows })
    }

    fn written_path(self, pin: &Pin) -> Option<WrittenPath<'a>> {
        let written = self.written(pin).ok()??;
        let expr = written.inverted().unwrap_or(written);
        let read = expr.as_read().filter(|read| read.initial.is_none())?;
        self.block.statement(&read.root.name)?;
        let repeats = &self.block.statement(&pin.statement)?.repeats;
        let indices: Option<Vec<_>> = repeats.iter().map(|repeat| Some(&repeat.index.as_ref()?.name)).collect();
        let is_field = |step: &&Step| matches!(step, Step::Field(_));
        let first = read.steps.iter().take_while(is_field).count();
        let indices = indices.unwrap_or_default();
        let count = read.steps[first..].iter().take_while(|step| !is_field(step)).count().min(indices.len());
        Some(WrittenPath { expr, read, indices, subscripts: (first, &read.steps[first..first + count]) })
    }

    fn steps_text(self, steps: &[Step]) -> String {
        let text = |step: &Step| match step {
            Step::Field(field) => format!(".{}", field.name),
            Step::Index { index, wraps } => format!("[{}{}]", if *wraps { "wrap " } else { "" }, self.text(index.span)),
            Step::All(_) => "[*]".to_owned(),
        };
        steps.iter().map(text).collect()
    }
}

/// The literals for [`Edge::Off`]. The one whose type fits is found by trial.
const OFF: [&str; 3] = ["FALSE", "0", "T#0s"];

/// Each way to write a wire from a neighbour. One that would close a loop compiles only with `prev`.
pub fn from_neighbour<'a>(
    edited: EditedBlock<'a>,
    pin: &Pin,
    offset: [i32; 2],
    edge: Edge,
) -> Result<Vec<Patch<'a>>, Refusal> {
    let WrittenPath { expr, read, indices, subscripts: (first, old) } =
        edited.written_path(pin).ok_or(Refusal::PinNotWired)?;
    let subscript = |(axis, index): (usize, &&Name)| {
        let distance = (axis + offset.len()).checked_sub(indices.len()).map_or(0, |axis| offset[axis]);
        let (wrap, sign) = (if edge == Edge::Wrap { "wrap " } else { "" }, if distance < 0 { '-' } else { '+' });
        if distance == 0 { format!("[{index}]") } else { format!("[{wrap}{index} {sign} {}]", distance.abs()) }
    };
    let subscripts: String = indices.iter().enumerate().map(subscript).collect();
    let [before, after] = [&read.steps[..first], &read.steps[first + old.len()..]].map(|it| edited.steps_text(it));
    let fallbacks = match (edge, &read.fallback) {
        _ if offset == [0, 0] => vec![None],
        (Edge::Wrap, _) => vec![None],
        (Edge::On, _) => vec![Some("TRUE")],
        (Edge::Typed, Some(typed)) => vec![Some(edited.text(typed.span))],
        (Edge::Off | Edge::Typed, _) => OFF.map(Some).to_vec(),
    };
    let mut patches = Vec::new();
    for fallback in fallbacks {
        let fallback = fallback.map_or_else(String::new, |value| format!(" else {value}"));
        for prev in &["", "prev "][usize::from(read.is_prev)..] {
            let mut patch = Patch::new(edited);
            patch.replace(expr.span, format!("{prev}{}{before}{subscripts}{after}{fallback}", read.root.name));
            patches.push(patch);
        }
    }
    Ok(patches)
}

impl Patch<'_> {
    pub(super) fn toggle_feedback(&mut self, pin: &Pin) -> Result<(), Refusal> {
        let WrittenPath { expr, read, .. } = self.edited.written_path(pin).ok_or(Refusal::PinNotWired)?;
        let end = read.fallback.as_ref().map_or(read.span.end, |_| expr.span.end);
        let plain = self.edited.text(Span { end, ..read.span });
        self.replace(expr.span, format!("{}{plain}", if read.is_prev { "" } else { "prev " }));
        Ok(())
    }
}
