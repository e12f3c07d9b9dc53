//! The afterglow of a wire that has been TRUE, which makes a pulse of one scan last long enough to be seen.

use rustc_hash::FxHashMap;

use super::pen::Pen;
use super::taps::Taps;
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::drawing::{PinId, Sheet};
use crate::model::NodeValues;

const SECONDS: f64 = 0.7;
/// A wire with more BOOLs than this would slow every scan, so it has no afterglow.
const WIDEST: usize = 64;

/// Wires are known by the pins that they lead to.
#[derive(Default)]
pub struct Glow {
    /// The nodes of the wires in sight that no scan has lit since the last frame, with whether each is inverted.
    watched: Vec<(PinId, NodeId, bool)>,
    /// The wires that a scan has lit, and that have not been seen to go out.
    lit: Vec<PinId>,
    /// When each fading wire went out.
    fading: FxHashMap<PinId, f64>,
    now: f64,
}

impl Glow {
    pub fn observe(&mut self, engine: &Engine) {
        self.watched.retain(|(wire, node, is_inverted)| {
            let is_lit = (engine.sample(*node).bits != 0) != *is_inverted;
            self.lit.extend(is_lit.then_some(*wire));
            !is_lit
        });
    }

    /// Once in each frame. Says whether anything is still fading.
    pub fn update(&mut self, now: f64, pen: &Pen, sheet: &Sheet, taps: &Taps, engine: &Engine) -> bool {
        self.now = now;
        self.lit.sort_unstable();
        self.lit.dedup();
        let is_out = |wire: &mut PinId| !taps.carried(sheet, *wire).is_some_and(|carried| carried.is_lit(engine));
        self.fading.extend(self.lit.extract_if(.., is_out).map(|wire| (wire, now)));
        self.fading.retain(|_, since| now - *since < SECONDS);

        self.watched.clear();
        let wires = sheet.wires.iter().filter(|wire| pen.sees(wire)).map(|wire| wire.to);
        for to in wires.chain(pen.connectors(&sheet.parts)).filter(|_| pen.is_detailed()) {
            if let Some(carried) = taps.carried(sheet, to).filter(|it| it.tap.nodes.len() <= WIDEST) {
                self.watched.extend(carried.deciding_nodes().iter().map(|node| (to, *node, carried.is_inverted)));
            }
        }
        !self.fading.is_empty()
    }

    /// From 1 when the wire has just gone out, down to 0.
    pub fn strength(&self, wire: PinId) -> f32 {
        self.fading.get(&wire).map_or(0.0, |since| (1.0 - ((self.now - since) / SECONDS).powi(2)) as f32)
    }
}
