//! A strip chart. The session keeps its values, so they outlast a change of page and follow a rewind.

use std::ops::Range;

use eframe::egui::{Align2, Color32, Rect, Stroke, pos2, vec2};

use super::{SMALL_TEXT, Scale, figure, small};
use crate::model::panel::Property;
use crate::simulator::Trend;
use crate::ui::panel::metrics::text_size;
use crate::ui::panel::props::Props;
use crate::ui::panel::{Drawn, Frame};
use crate::value::Duration;

const DIVISIONS: [f32; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

impl Frame<'_> {
    pub(super) fn trend(&mut self, drawn: &Drawn) {
        let (Drawn { props, brush, size, .. }, palette, engine) = (drawn, self.palette, self.view.engine);
        let plot = Rect::from_min_max(pos2(36.0, 24.0), (*size - vec2(4.0, 20.0)).max(vec2(37.0, 25.0)).to_pos2());
        let span = Duration::from_micros((props.exact(Property::Span).unwrap_or(0.0).max(1.0) * 1000.0) as i64);
        self.axes(drawn, plot, span);

        // Early in a run there is less past than the chart has room for.
        let length = span.in_scans(engine.program().period).max(1);
        let scans = engine.scans().saturating_sub(length)..engine.scans();
        let filled = plot.with_min_x(plot.right() - plot.width() * (scans.end - scans.start) as f32 / length as f32);
        // Pens differ in weight as well as in colour.
        let strokes = [(2.6, palette.accent), (1.2, palette.text), (1.9, palette.on)];
        let mut legend = pos2(plot.left(), 9.0);
        for (widget, (width, colour)) in props.widget.children.iter().zip(strokes.into_iter().cycle()) {
            let pen = Props { widget, ..*props };
            let Some(signal) = widget.target(Property::Signal).filter(|_| pen.flag(Property::Visible) != Some(false))
            else {
                continue;
            };
            let stroke = Stroke::new(width, pen.colour(Property::Colour).unwrap_or(colour));
            let reading = signal.probe().read(engine);
            let number = reading.value.as_f64().filter(|_| !reading.is_bad);
            let text =
                format!("{}  {}", pen.label(), number.map_or_else(|| "BAD".to_owned(), |number| figure(pen, number)));
            brush.line(&[legend, legend + vec2(18.0, 0.0)], stroke);
            small(
                drawn,
                legend + vec2(23.0, 0.0),
                Align2::LEFT_CENTER,
                &text,
                if reading.is_bad { palette.fault } else { palette.text },
            );
            legend.x += text_size(self.ui, &pen.label(), SMALL_TEXT).x + 104.0;
            if let Some(trend) = self.view.session.pen(&signal.path) {
                self.trace(drawn, trend, scans.clone(), filled, stroke);
            }
        }
    }

    fn axes(&self, drawn: &Drawn, plot: Rect, span: Duration) {
        let (palette, brush, scale) = (&self.palette, drawn.brush, Scale::of(drawn.props));
        let grid = Stroke::new(0.6, palette.outline);
        brush.rect(plot, 0.0, palette.well, Stroke::new(0.8, palette.faint_text));
        for share in DIVISIONS {
            let (x, y) = (plot.right() - share * plot.width(), plot.bottom() - share * plot.height());
            brush.line(&[pos2(plot.left(), y), pos2(plot.right(), y)], grid);
            brush.line(&[pos2(x, plot.top()), pos2(x, plot.bottom())], grid);
            small(drawn, pos2(plot.left() - 4.0, y), Align2::RIGHT_CENTER, &scale.text_at(share), palette.faint_text);
            let ago = Duration::from_micros((span.as_micros() as f64 * f64::from(share)) as i64);
            let (text, anchor) = match ago {
                Duration::ZERO => ("now".to_owned(), Align2::RIGHT_TOP),
                _ if ago.as_micros() % 1_000_000 != 0 => {
                    (format!("-{}s", (ago.as_micros() / 1000) as f64 / 1000.0), Align2::CENTER_TOP)
                }
                _ => (ago.to_string().replace("T#", "-"), Align2::CENTER_TOP),
            };
            small(drawn, pos2(x, plot.bottom() + 4.0), anchor, &text, palette.faint_text);
        }
    }

    /// Where the value was bad the line breaks off, and the time axis is marked.
    fn trace(&self, drawn: &Drawn, trend: &Trend, scans: Range<u64>, area: Rect, stroke: Stroke) {
        let (scale, count) = (Scale::of(drawn.props), (area.width() / 2.0).clamp(1.0, 2000.0) as usize);
        let (width, height) =
            (area.width() / count as f32, |value: f64| area.bottom() - scale.share(value as f32) * area.height());
        let (mut line, mut before) = (Vec::new(), None::<f32>);
        for (column, extent) in trend.columns(scans, count).enumerate() {
            let x = area.left() + width * (column + 1) as f32;
            if let Some(extent) = extent.filter(|extent| !extent.has_bad) {
                // The extreme that is further from the last point, so that a spike is not lost.
                let [top, bottom, last] = [extent.max, extent.min, extent.last].map(height);
                let from = before.unwrap_or(last);
                let y = if (top - from).abs() > (bottom - from).abs() { top } else { bottom };
                line.push(pos2(x, if bottom - top > 2.0 { y } else { last }));
                before = Some(last);
                continue;
            }
            drawn.brush.line(&std::mem::take(&mut line), stroke);
            let mark = if extent.is_some() { self.palette.fault } else { Color32::TRANSPARENT };
            drawn.brush.rect(
                Rect::from_min_max(pos2(x - width, area.bottom() - 4.0), pos2(x, area.bottom())),
                0.0,
                mark,
                Stroke::NONE,
            );
        }
        drawn.brush.line(&line, stroke);
    }
}
