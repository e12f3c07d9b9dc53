//! The slider that rewinds the run, with marks where something was operated or forced and where an alarm was raised.

use eframe::egui::style::HandleShape;
use eframe::egui::{
    Align, Layout, Painter, Pos2, Rangef, Rect, RichText, Shape, Slider, Stroke, TextWrapMode, Ui, pos2, vec2,
};

use super::command::Command;
use super::theme::Palette;
use crate::simulator::{MarkGroup, MarkKind, Session};

/// Marks of one kind that lie closer together than this are drawn as one, in points.
const MARK_SPACING: f32 = 4.0;
/// How near the pointer has to come to a mark.
const REACH: f32 = 5.0;
/// The events of one kind that a tooltip lists.
const MOST_LINES: usize = 4;
const LONGEST_LINE: usize = 80;

pub fn show(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let mut scan = session.viewed();
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let seconds = session.history().time_at(scan).as_seconds();
        ui.label(
            RichText::new(format!("scan {scan:<7} {:>2}:{:05.2}", seconds as u64 / 60, seconds % 60.0)).monospace(),
        );
        ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(40.0);
        let slider = Slider::new(&mut scan, session.oldest()..=session.present());
        let slider = ui.add(slider.show_value(false).trailing_fill(true).smart_aim(false));
        ui.ctx().accesskit_node_builder(slider.id, |node| node.set_label("Timeline"));

        let marks = marks(session, travel(ui, slider.rect));
        marks
            .iter()
            .for_each(|(x, group)| paint(ui.painter(), group.kind, pos2(*x, slider.rect.center().y), &Palette::of(ui)));
        // The slider itself misses a press and a release that fall in one frame, as a tap's can.
        let is_tap = ui.input(|input| input.pointer.primary_pressed() && input.pointer.primary_released());
        let tapped = slider.hover_pos().filter(|_| is_tap);
        let pointer = slider.interact_pointer_pos().or(slider.hover_pos());
        let pointed = pointer.map(|at| nearest_of_each_kind(&marks, at.x)).unwrap_or_default();

        // A click on a mark goes to its very scan. A drag does not stick to marks.
        let is_click =
            slider.interact_pointer_pos().is_some() && !ui.input(|input| input.pointer.is_decidedly_dragging());
        match (pointed.first().filter(|_| is_click || tapped.is_some()), tapped) {
            (Some(group), _) => commands.push(Command::Seek(group.scan)),
            (None, Some(at)) => commands.push(Command::Seek(scan_at(session, travel(ui, slider.rect), at.x))),
            (None, None) => commands.extend(slider.changed().then_some(Command::Seek(scan))),
        }
        slider.on_hover_ui_at_pointer(|ui| tooltip(ui, session, &pointed));
    });
}

/// Where the middle of the slider's handle can be.
fn travel(ui: &Ui, slider: Rect) -> Rangef {
    let width = match ui.visuals().handle_shape {
        HandleShape::Circle => 1.0,
        HandleShape::Rect { aspect_ratio } => aspect_ratio,
    };
    slider.x_range().shrink(width * slider.height() / 2.5)
}

fn scan_at(session: &Session, travel: Rangef, x: f32) -> u64 {
    let share = f64::from((travel.clamp(x) - travel.min) / travel.span().max(1.0));
    session.oldest() + ((session.present() - session.oldest()) as f64 * share).round() as u64
}

/// Each with its place. Their number is bounded by the slider's length, however long the run is.
fn marks(session: &Session, travel: Rangef) -> Vec<(f32, MarkGroup)> {
    let scans = (session.present() - session.oldest()).max(1) as f64;
    let width = (scans * f64::from(MARK_SPACING / travel.span().max(1.0))) as u64;
    let x = |scan: u64| travel.min + travel.span() * ((scan - session.oldest()) as f64 / scans) as f32;
    MarkKind::ALL.into_iter().flat_map(|kind| session.marks().groups(kind, width)).map(|it| (x(it.scan), it)).collect()
}

/// Those within reach, the nearest first.
fn nearest_of_each_kind(marks: &[(f32, MarkGroup)], x: f32) -> Vec<&MarkGroup> {
    let mut near: Vec<_> = marks.iter().filter(|(at, _)| (at - x).abs() <= REACH).collect();
    near.sort_by(|(one, _), (other, _)| (one - x).abs().total_cmp(&(other - x).abs()));
    let mut groups: Vec<&MarkGroup> = Vec::new();
    for (_, group) in near {
        if groups.iter().all(|nearer| nearer.kind != group.kind) {
            groups.push(group);
        }
    }
    groups
}

/// Each kind has a shape and a height of its own: alarms above the rail, forces on it and operations below.
fn paint(painter: &Painter, kind: MarkKind, rail: Pos2, palette: &Palette) {
    let (corners, colour): (&[(f32, f32)], _) = match kind {
        MarkKind::Operation => (&[(-1.2, 3.0), (1.2, 3.0), (1.2, 12.0), (-1.2, 12.0)], palette.accent),
        MarkKind::Force => (&[(0.0, -5.5), (5.0, 0.0), (0.0, 5.5), (-5.0, 0.0)], palette.caution),
        MarkKind::Alarm => (&[(-5.0, -12.0), (5.0, -12.0), (0.0, -3.0)], palette.fault),
    };
    painter.add(Shape::convex_polygon(
        corners.iter().map(|(x, y)| rail + vec2(*x, *y)).collect(),
        colour,
        Stroke::NONE,
    ));
}

fn tooltip(ui: &mut Ui, session: &Session, pointed: &[&MarkGroup]) {
    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    if pointed.is_empty() {
        ui.label("Drag to rewind");
    }
    for group in pointed {
        let mut lines = session.marks().describe(group, session.history(), session.alarms());
        for (scan, mut text) in lines.by_ref().take(MOST_LINES) {
            if let Some((cut, _)) = text.char_indices().nth(LONGEST_LINE) {
                text.replace_range(cut.., "...");
            }
            ui.label(format!("Scan {scan}: {text}"));
        }
        if lines.next().is_some() {
            ui.weak(if group.count() > 1 {
                format!("and more, in {} scans", group.count())
            } else {
                "and more".into()
            });
        }
    }
}
