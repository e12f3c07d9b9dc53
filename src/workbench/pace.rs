//! Keeping scans to the wall clock, whatever the frame rate.

use std::time::Duration;

use crate::host::Host;

/// Lost time beyond this is given up, so that a stall is not followed by a burst that causes the next one.
const LONGEST_DEBT: f64 = 0.25;
/// The share of a frame that scanning may take.
const BUDGET: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    /// Simulated seconds for each real one.
    Times(f64),
    FlatOut,
}

#[derive(Debug, Default)]
pub struct Pace {
    /// The window's time at the last frame, while running.
    last_frame: Option<f64>,
    /// Scans that are due; below 0 after one was run early.
    owed: f64,
    /// Scans that were given up.
    pub overruns: u64,
    /// A running mean, in seconds.
    pub scan_time: f64,
}

impl Pace {
    pub fn pause(&mut self) {
        (self.last_frame, self.owed) = (None, 0.0);
    }

    /// Calls `scan` for each scan that is due at `now`, until it gives `false`. Times are in seconds.
    /// With `is_urgent` the next scan is run early, so that a click shows at once even if the period is long.
    pub fn catch_up(
        &mut self,
        host: &dyn Host,
        now: f64,
        period: f64,
        speed: Speed,
        is_urgent: bool,
        mut scan: impl FnMut() -> bool,
    ) {
        let passed = now - self.last_frame.replace(now).unwrap_or(now);
        let due = match speed {
            Speed::FlatOut => u64::MAX,
            Speed::Times(factor) => {
                let most = (LONGEST_DEBT * factor / period).max(1.0) + 1.0;
                self.owed += passed * factor / period;
                self.overruns += (self.owed - most).max(0.0).round() as u64;
                self.owed = self.owed.min(most);
                (self.owed as u64).max((is_urgent && self.owed >= 0.0).into())
            }
        };
        let (began, mut done) = (host.now(), 0);
        while done < due && (done == 0 || host.now() - began < BUDGET) {
            done += 1;
            if !scan() {
                break;
            }
        }
        if done > 0 {
            let each = (host.now() - began).as_secs_f64() / done as f64;
            self.scan_time += (each - self.scan_time) * if self.scan_time == 0.0 { 1.0 } else { 0.05 };
            self.owed = if speed == Speed::FlatOut { 0.0 } else { self.owed - done as f64 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::MemoryHost;

    fn scans_in(pace: &mut Pace, frames: impl IntoIterator<Item = f64>, period: f64, is_urgent: bool) -> u64 {
        let mut count = 0;
        for now in frames {
            pace.catch_up(&MemoryHost::default(), now, period, Speed::Times(1.0), is_urgent, || {
                count += 1;
                true
            });
        }
        count
    }

    #[test]
    fn the_frame_rate_does_not_change_the_scan_rate() {
        for rate in [7, 60, 240] {
            let frames = (0..=10 * rate).map(|frame| f64::from(frame) / f64::from(rate));
            assert!(
                (999..=1000).contains(&scans_in(&mut Pace::default(), frames, 0.01, false)),
                "at {rate} frames a second"
            );
        }
    }

    #[test]
    fn a_stall_is_counted_and_not_made_up() {
        let mut pace = Pace::default();
        assert_eq!(scans_in(&mut pace, [0.0, 60.0, 60.0], 0.01, false), 26);
        assert_eq!(pace.overruns, 6000 - 26);
    }

    #[test]
    fn a_click_borrows_one_scan_and_pays_it_back() {
        let mut pace = Pace::default();
        assert_eq!(scans_in(&mut pace, [0.0, 0.125, 0.25], 1.0, true), 1);
        assert_eq!(scans_in(&mut pace, [1.0, 1.5, 2.0], 1.0, false), 1);
    }
}
