//! The whole past of a few signals, as the scans in which they changed.

use std::collections::VecDeque;
use std::ops::Range;

use super::{History, Watch};
use crate::compile::{Engine, Program};
use crate::limits;
use crate::source::{Code, Diagnostic, DiagnosticResult, SignalPath, Span};
use crate::value::{Duration, Kind, Scalar, Type, Value};

/// A value that holds until the next point.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub scan: u64,
    /// TIME is in milliseconds. It is NaN while the signal is absent.
    pub value: f64,
    pub is_bad: bool,
    /// Whether the program of that time had no such signal, or none that can be plotted.
    pub is_absent: bool,
}

/// All the values that a signal had in some scans.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub min: f64,
    pub max: f64,
    pub last: f64,
    pub has_bad: bool,
}

pub struct Trend {
    watch: Watch,
    /// Its own, so that filling in an earlier program does not make `watch` look the signal up in each scan.
    past_watch: Watch,
    ty: Type,
    /// Never empty.
    points: VecDeque<Point>,
    present: u64,
}

#[derive(Default)]
pub(super) struct Trends(Vec<Trend>);

impl Point {
    fn read(watch: &mut Watch, engine: &Engine) -> Self {
        let scan = engine.scans() - 1;
        let Some(probe) = watch.probe(engine.program()) else {
            return Self { scan, value: f64::NAN, is_bad: false, is_absent: true };
        };
        let sample = probe.samples(engine)[0];
        let can_be_plotted = !matches!(probe.ty().kind(), Kind::String(_) | Kind::Array(..) | Kind::Struct(..));
        let value = match probe.ty().kind() {
            Kind::Scalar(Scalar::Time) => Duration::from_bits(sample.bits).as_millis(),
            Kind::Scalar(scalar) => scalar.repr().number(sample.bits).as_f64(),
            Kind::Enum(_) | Kind::Command(_) => sample.bits as f64,
            Kind::String(_) | Kind::Array(..) | Kind::Struct(..) => f64::NAN,
        };
        Self { scan, value, is_bad: sample.is_bad, is_absent: !can_be_plotted }
    }

    fn repeats(&self, other: &Self) -> bool {
        self.value.to_bits() == other.value.to_bits()
            && (self.is_bad, self.is_absent) == (other.is_bad, other.is_absent)
    }
}

impl Trend {
    /// A trend of an expression that a user typed has no path.
    pub fn path(&self) -> Option<&SignalPath> {
        self.watch.path()
    }

    pub fn text(&self) -> &str {
        self.watch.text()
    }

    /// As the last program that had the signal declares it.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The scans that it has values for so far.
    #[cfg(test)]
    pub fn known(&self) -> Range<u64> {
        self.points[0].scan..self.present + 1
    }

    /// The points that give the values in `scans`. The first may lie before them.
    pub fn points(&self, scans: Range<u64>) -> impl DoubleEndedIterator<Item = &Point> {
        let first = self.points.partition_point(|point| point.scan <= scans.start).saturating_sub(1);
        let end = self.points.partition_point(|point| point.scan < scans.end);
        self.points.range(if scans.start <= self.present && !scans.is_empty() { first..end } else { 0..0 })
    }

    pub fn at(&self, scan: u64) -> Option<&Point> {
        self.points(scan..scan + 1).next()
    }

    /// None if no finite value is known in `scans`.
    pub fn extent(&self, scans: Range<u64>) -> Option<Extent> {
        let alone = |&Point { value, is_bad, .. }| Extent { min: value, max: value, last: value, has_bad: is_bad };
        self.points(scans).filter(|point| point.value.is_finite()).map(alone).reduce(|all, next| Extent {
            min: all.min.min(next.min),
            max: all.max.max(next.max),
            last: next.last,
            has_bad: all.has_bad || next.has_bad,
        })
    }

    /// `scans` shared out among `count` columns of pixels. Every scan is in a column, so no pulse disappears.
    pub fn columns(&self, scans: Range<u64>, count: usize) -> impl Iterator<Item = Option<Extent>> {
        let length = u128::from(scans.end.saturating_sub(scans.start));
        let edge = move |column: usize| scans.start + (length * column as u128 / count as u128) as u64;
        (0..count).map(move |column| self.extent(edge(column)..edge(column + 1).max(edge(column) + 1)))
    }

    fn extend(&mut self, engine: &Engine) {
        if !self.watch.is_for(engine.program())
            && let Some(probe) = self.watch.probe(engine.program())
        {
            self.ty = probe.ty().clone();
        }
        let point = Point::read(&mut self.watch, engine);
        self.present = point.scan;
        if self.points.back().is_none_or(|last| !last.repeats(&point)) {
            if self.points.len() >= limits::TREND_POINTS {
                self.points.pop_front();
            }
            self.points.push_back(point);
        }
    }

    /// `earlier` has a point for each scan up to the first that is known.
    fn prepend(&mut self, earlier: &[Point]) {
        for point in earlier.iter().rev() {
            if self.points[0].repeats(point) {
                self.points[0].scan = point.scan;
            } else if self.points.len() < limits::TREND_POINTS {
                self.points.push_front(*point);
            } else {
                break;
            }
        }
    }

    /// The newest scan that is still to be filled in.
    fn newest_gap(&self, history: &History) -> Option<u64> {
        let first = self.points[0].scan;
        (first > history.oldest() && self.points.len() < limits::TREND_POINTS).then(|| first - 1)
    }
}

impl Trends {
    pub fn all(&self) -> &[Trend] {
        &self.0
    }

    pub fn add(&mut self, text: &str, program: &Program, live: &Engine) -> DiagnosticResult<()> {
        let ty = program.probe(text)?.ty().clone();
        if Value::default_of(&ty).as_f64().is_none() {
            let error = Diagnostic::error(
                Code::TypeMismatch,
                Span::NOWHERE,
                format!("`{text}` is of type {ty}, which cannot be plotted"),
            );
            return Err(error.hint("choose one number or BOOL in it").into());
        }
        if self.0.iter().all(|trend| trend.text() != text) {
            self.follow(Watch::new(text), ty, live);
        }
        Ok(())
    }

    pub fn keep(&mut self, text: &str, live: &Engine) {
        if self.0.iter().all(|trend| trend.text() != text) {
            self.follow(Watch::new(text), Type::BOOL, live);
        }
    }

    fn follow(&mut self, watch: Watch, ty: Type, live: &Engine) {
        let mut trend = Trend { past_watch: watch.clone(), watch, ty, points: VecDeque::new(), present: 0 };
        trend.extend(live);
        self.0.push(trend);
    }

    /// Follows just the signals that the panel's trends draw. The compiler has checked that each can be plotted.
    pub fn match_panel(&mut self, live: &Engine) {
        let pens = live.program().panel.pens();
        self.0.retain(|trend| pens.iter().any(|pen| trend.path() == Some(&pen.path)));
        for pen in pens {
            if self.0.iter().all(|trend| trend.path() != Some(&pen.path)) {
                self.follow(Watch::at(&pen.path), pen.ty.clone(), live);
            }
        }
    }

    pub fn remove(&mut self, text: &str) {
        self.0.retain(|trend| trend.text() != text);
    }

    pub fn extend(&mut self, live: &Engine, oldest: u64) {
        for trend in &mut self.0 {
            trend.extend(live);
            while trend.points.get(1).is_some_and(|next| next.scan <= oldest) {
                trend.points.pop_front();
            }
        }
    }

    pub fn discard_after(&mut self, live: &Engine) {
        for trend in &mut self.0 {
            trend.points.truncate(trend.points.partition_point(|point| point.scan < live.scans()));
            trend.extend(live);
        }
    }

    pub fn restart(&mut self, live: &Engine) {
        self.0.iter_mut().for_each(|trend| trend.points.clear());
        self.extend(live, 0);
    }

    /// Whether there is more to fill in. A slice is the scans between two snapshots, replayed once for all trends.
    pub fn fill(&mut self, history: &History, slices: usize) -> bool {
        let mut engine = None;
        for _ in 0..slices {
            let Some(newest) = self.0.iter().filter_map(|trend| trend.newest_gap(history)).max() else { break };
            let scans = history.stretch_to(newest);
            let engine = engine.get_or_insert_with(|| history.engine_at(scans.start));
            let mut found = vec![Vec::new(); self.0.len()];
            for scan in scans {
                history.seek(engine, scan);
                for (trend, found) in self.0.iter_mut().zip(&mut found) {
                    if trend.newest_gap(history).is_some_and(|gap| scan <= gap) {
                        found.push(Point::read(&mut trend.past_watch, engine));
                    }
                }
            }
            self.0.iter_mut().zip(&found).for_each(|(trend, found)| trend.prepend(found));
        }
        self.0.iter().any(|trend| trend.newest_gap(history).is_some())
    }
}
