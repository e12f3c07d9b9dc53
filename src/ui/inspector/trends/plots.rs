//! Which trends share a plot, and on what scale.

use crate::simulator::Trend;
use crate::ui::remembered::Plot;
use crate::value::{Kind, Type};

/// The plots that the user has set up. A trend that is in none has a lane to itself.
#[derive(Default)]
pub struct Plots(pub Vec<Plot>);

/// One strip of the view.
pub struct Lane<'a> {
    /// Never empty.
    pub trends: Vec<&'a Trend>,
    pub fixed_range: Option<[f64; 2]>,
}

impl Plots {
    /// Each lane stands where the first of its trends would.
    pub fn lanes<'a>(&self, trends: &'a [Trend]) -> Vec<Lane<'a>> {
        let mut lanes: Vec<(Option<usize>, Lane)> = Vec::new();
        for trend in trends {
            let plot = self.position_of(trend.text());
            match lanes.iter_mut().find(|(other, _)| plot.is_some() && *other == plot) {
                Some((_, lane)) => lane.trends.push(trend),
                None => {
                    lanes.push((plot, Lane { trends: vec![trend], fixed_range: plot.and_then(|at| self.0[at].range) }))
                }
            }
        }
        lanes.into_iter().map(|(_, lane)| lane).collect()
    }

    pub fn share(&mut self, signal: &str, with: &str) {
        self.separate(signal);
        self.plot_of(with).signals.push(signal.to_owned());
    }

    pub fn separate(&mut self, signal: &str) {
        self.0.iter_mut().for_each(|plot| plot.signals.retain(|it| it != signal));
        self.0.retain(|plot| !plot.signals.is_empty());
    }

    pub fn set_range(&mut self, signal: &str, range: Option<[f64; 2]>) {
        self.plot_of(signal).range = range;
    }

    fn position_of(&self, signal: &str) -> Option<usize> {
        self.0.iter().position(|plot| plot.signals.iter().any(|it| it == signal))
    }

    fn plot_of(&mut self, signal: &str) -> &mut Plot {
        let position = self.position_of(signal).unwrap_or_else(|| {
            self.0.push(Plot { signals: vec![signal.to_owned()], range: None });
            self.0.len() - 1
        });
        &mut self.0[position]
    }
}

impl Lane<'_> {
    /// Whether it is one BOOL, which is drawn as a timing diagram.
    pub fn is_digital(&self) -> bool {
        matches!(self.trends[..], [only] if only.ty().widens_to(&Type::BOOL))
    }

    /// Whether it is one enumeration, whose values are written along its line.
    pub fn is_enumeration(&self) -> bool {
        matches!(self.trends[..], [only] if matches!(only.ty().kind(), Kind::Enum(_)))
    }

    /// Whether it has a scale of numbers, and so can be shared.
    pub fn is_analog(&self) -> bool {
        !self.is_digital() && !self.is_enumeration()
    }

    /// The values at its bottom and at its top. None if it has none to show in `scans`.
    pub fn range(&self, scans: std::ops::Range<u64>) -> Option<[f64; 2]> {
        match (self.trends[0].ty().kind(), self.fixed_range) {
            _ if self.is_digital() => Some([0.0, 1.0]),
            (Kind::Enum(all), _) if self.is_enumeration() => Some([0.0, all.variants.len() as f64 - 1.0]),
            (_, Some([one, other])) => Some([one.min(other), one.max(other)]),
            (_, None) => {
                let extents = self.trends.iter().filter_map(|trend| trend.extent(scans.clone()));
                extents.map(|it| [it.min, it.max]).reduce(|all, next| [all[0].min(next[0]), all[1].max(next[1])])
            }
        }
    }
}
