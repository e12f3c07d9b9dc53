//! The alarm banner, list and history.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use eframe::egui::{Align2, Color32, Id, Pos2, Rect, Role, Sense, Stroke, Vec2, WidgetInfo, pos2, vec2};
use rustc_hash::FxHashMap;

use super::{ROW_TEXT, small};
use crate::compile::Program;
use crate::model::ActionKind;
use crate::model::panel::Property;
use crate::simulator::{Alarm, AlarmEvent, AlarmState, Priority};
use crate::ui::panel::brush::Lettering;
use crate::ui::panel::metrics::text_size;
use crate::ui::panel::{Drawn, Frame, PanelEvent};
use crate::value::{Duration, Scalar, Value};

pub const ROW_HEIGHT: f32 = 28.0;
/// In a narrower list or banner an alarm takes two lines, if the row is tall enough.
const ONE_LINE_WIDTH: f32 = 900.0;
const TWO_LINE_HEIGHT: f32 = 38.0;
const HEADING_HEIGHT: f32 = 34.0;
const DEFAULT_SHELVING: Duration = Duration::from_millis(10 * 60 * 1000);

#[derive(Default)]
pub struct Memory {
    program: Weak<Program>,
    alarms: Rc<[Alarm]>,
    /// The first row in view, for each list.
    first_rows: FxHashMap<Id, usize>,
}

/// An alarm as it is now, with the time and the scan of its onset.
struct Standing<'a> {
    alarm: &'a Alarm,
    event: AlarmEvent,
}

impl Frame<'_> {
    fn alarms(&mut self) -> Rc<[Alarm]> {
        let (memory, program) = (&mut self.panel.process.alarms, self.view.engine.program());
        if memory.program.as_ptr() != Arc::as_ptr(program) {
            (memory.program, memory.alarms) = (Arc::downgrade(program), Alarm::all_in(program).into());
        }
        memory.alarms.clone()
    }

    /// Those that are not normal, the most pressing first.
    fn standing<'a>(&self, alarms: &'a [Alarm]) -> Vec<Standing<'a>> {
        let with_onset = |alarm: &'a Alarm| {
            let now = alarm.read(self.view.engine);
            let onset = self.view.session.alarms().onset(&alarm.path, now.scan);
            let (scan, time) = onset.map_or((now.scan, now.time), |onset| (onset.scan, onset.time));
            Standing { alarm, event: AlarmEvent { scan, time, ..now } }
        };
        let abnormal = alarms.iter().filter(|alarm| alarm.state(self.view.engine) != AlarmState::Normal);
        let mut standing: Vec<_> = abnormal.map(with_onset).collect();
        standing.sort_by_key(|Standing { event, .. }| {
            let is_live = event.state != AlarmState::Shelved;
            Reverse((is_live, event.state.awaits_acknowledgement(), event.priority, event.is_first_out, event.scan))
        });
        standing
    }

    pub(super) fn alarm_banner(&mut self, drawn: &Drawn) {
        let alarms = self.alarms();
        let standing = self.standing(&alarms);
        let live = standing.iter().filter(|each| each.event.state != AlarmState::Shelved).count();
        let top = standing.first().filter(|_| live > 0);
        let urgent = top.filter(|top| top.event.state.awaits_acknowledgement());
        let outline =
            urgent.map_or(Stroke::new(0.7, self.palette.outline), |top| Stroke::new(2.0, colour(top.event.priority)));
        drawn.brush.rect(drawn.rect(), 4.0, self.palette.well, outline);

        let mut row = drawn.rect().shrink(2.0);
        let counts = [(live.saturating_sub(1), "more"), (standing.len() - live, "shelved")];
        for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
            small(
                drawn,
                take(&mut row, 70.0).center(),
                Align2::CENTER_CENTER,
                &format!("{count} {what}"),
                self.palette.text,
            );
        }
        match top {
            Some(top) => self.standing_row(drawn, row, top),
            None => small(
                drawn,
                row.left_center() + vec2(10.0, 0.0),
                Align2::LEFT_CENTER,
                "No alarms",
                self.palette.faint_text,
            ),
        }
    }

    pub(super) fn alarm_list(&mut self, drawn: &Drawn) {
        let alarms = self.alarms();
        let standing = self.standing(&alarms);
        let (button, rows) = self.table(drawn, "Alarms", standing.len());
        let unseen: Vec<_> = standing.iter().filter(|each| each.event.state.awaits_acknowledgement()).collect();
        if !unseen.is_empty() && self.key(drawn, button, ["Acknowledge all"; 2], false) {
            unseen.iter().for_each(|each| self.act(ActionKind::Send, &each.alarm.acknowledge, None));
        }
        let millis = drawn.props.exact(Property::Shelve);
        let shelving = millis.map_or(DEFAULT_SHELVING, |millis| Duration::from_micros((millis * 1000.0) as i64));
        for (position, mut row) in rows {
            let each @ Standing { alarm, event } = &standing[position];
            let (label, command, value) = match event.state {
                AlarmState::Shelved => ("Unshelve".to_owned(), &alarm.unshelve, None),
                _ => (
                    shelving.to_string().replace("T#", "Shelve "),
                    &alarm.shelve,
                    Some(Value::scalar(Scalar::Time, shelving.bits())),
                ),
            };
            if self.key(drawn, take(&mut row, 96.0), [&label, &format!("{label} {}", alarm.path)], false) {
                self.act(ActionKind::Send, command, value);
            }
            self.standing_row(drawn, row, each);
        }
    }

    pub(super) fn alarm_history(&mut self, drawn: &Drawn) {
        let (view, alarms) = (self.view, self.alarms());
        let events: Vec<_> =
            view.session.alarms().events().rev().filter(|event| event.scan < view.engine.scans()).collect();
        let (button, rows) = self.table(drawn, "History", events.len());
        if self.key(drawn, button, ["Export CSV..."; 2], false) {
            self.events.push(PanelEvent::ExportAlarms);
        }
        for (position, mut row) in rows {
            let event = events[position];
            let (button, alarm) = (take(&mut row, 58.0), alarms.iter().find(|alarm| alarm.path == event.path));
            if let Some(alarm) = alarm.filter(|_| event.state == AlarmState::Unacknowledged) {
                self.why(drawn, button, alarm, event.scan);
            }
            self.event_row(drawn, row, event, false);
        }
    }

    /// Draws a list's frame and heading. It gives the place for its button, and the rows that are in view.
    fn table(&mut self, drawn: &Drawn, title: &str, count: usize) -> (Rect, Vec<(usize, Rect)>) {
        let (palette, brush) = (self.palette, drawn.brush);
        brush.rect(drawn.rect(), 4.0, palette.well, Stroke::new(0.7, palette.outline));
        let mut heading = drawn.rect().with_max_y(HEADING_HEIGHT).shrink(3.0);
        let lettering = Lettering { size: 14.0, colour: palette.text, is_bold: true };
        brush.text(
            heading.left_center() + vec2(8.0, 0.0),
            Align2::LEFT_CENTER,
            &format!("{title} ({count})"),
            lettering,
        );
        let button = take(&mut heading, 130.0);

        let row_height = if drawn.size.x < ONE_LINE_WIDTH { TWO_LINE_HEIGHT } else { ROW_HEIGHT };
        let room = (((drawn.size.y - HEADING_HEIGHT) / row_height) as usize).max(1);
        let mut first = self.panel.process.alarms.first_rows.get(&drawn.context.id).copied().unwrap_or(0);
        let (next, previous) = (take(&mut heading, 80.0), take(&mut heading, 80.0));
        if first + room < count && self.key(drawn, next, ["Next", &format!("{title}: next")], false) {
            first += room;
        }
        if first > 0 && self.key(drawn, previous, ["Previous", &format!("{title}: previous")], false) {
            first = first.saturating_sub(room);
        }
        first = first.min(count.saturating_sub(room));
        self.panel.process.alarms.first_rows.insert(drawn.context.id, first);

        let row = |(line, position)| {
            let row = Rect::from_min_size(
                pos2(3.0, HEADING_HEIGHT + row_height * line as f32),
                vec2(drawn.size.x - 6.0, row_height),
            );
            brush.line(&[row.left_top(), row.right_top()], Stroke::new(0.6, palette.outline));
            (position, row)
        };
        (button, (first..count).take(room).enumerate().map(row).collect())
    }

    fn standing_row(&mut self, drawn: &Drawn, mut row: Rect, Standing { alarm, event }: &Standing) {
        self.why(drawn, take(&mut row, 58.0), alarm, event.scan);
        let (button, name) = (take(&mut row, 58.0), format!("Acknowledge {}", alarm.path));
        if event.state.awaits_acknowledgement() && self.key(drawn, button, ["Ack", &name], false) {
            self.act(ActionKind::Send, &alarm.acknowledge, None);
        }
        self.event_row(drawn, row, event, event.state == AlarmState::Unacknowledged);
    }

    fn why(&mut self, drawn: &Drawn, button: Rect, alarm: &Alarm, scan: u64) {
        if self.key(drawn, button, ["Why?", &format!("Why {} in scan {scan}?", alarm.path)], false) {
            self.events.push(PanelEvent::Explain(alarm.condition.path.to_string(), scan));
        }
    }

    fn event_row(&self, drawn: &Drawn, mut row: Rect, event: &AlarmEvent, is_new: bool) {
        let is_active = matches!(event.state, AlarmState::Unacknowledged | AlarmState::Acknowledged);
        let ink = if is_active { self.palette.text } else { self.palette.faint_text };
        let write = |at: Pos2, text: &str| {
            drawn.brush.text(at, Align2::LEFT_CENTER, text, Lettering { size: ROW_TEXT, colour: ink, is_bold: is_new });
        };
        let name = format!("{} {}: {}", event.tag, event.message, event.state.name());
        let response = self.sense(drawn, row, (row.top() as i32, "row"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &name));
        response.on_hover_text(name);

        let (start, seconds) = (row.left_center(), event.time.as_seconds());
        mark(drawn, start + vec2(16.0, 0.0), event.priority, is_active);
        let whole = seconds as u64;
        let clock = format!(
            "{}:{:02}:{:02}.{:02}",
            whole / 3600,
            whole / 60 % 60,
            whole % 60,
            event.time.as_micros() / 10_000 % 100
        );
        if drawn.size.x < ONE_LINE_WIDTH && row.height() >= TWO_LINE_HEIGHT {
            let first_out = if event.is_first_out { "FIRST OUT  " } else { "" };
            let details = self
                .shortened(&format!("{first_out}{}  {clock}  {}", event.tag, event.state.name()), row.width() - 22.0);
            write(start + vec2(34.0, -9.0), &self.shortened(&event.message, row.width() - 38.0));
            return small(drawn, start + vec2(34.0, 9.0), Align2::LEFT_CENTER, &details, ink);
        }
        write(start + vec2(36.0, 0.0), &clock);
        write(start + vec2(120.0, 0.0), &self.shortened(&event.tag, 76.0));
        write(take(&mut row, 126.0).left_center(), event.state.name());
        if event.is_first_out {
            let badge = take(&mut row, 88.0).shrink2(vec2(5.0, 2.0));
            drawn.brush.rect(badge, 2.0, self.palette.text, Stroke::NONE);
            small(drawn, badge.center(), Align2::CENTER_CENTER, "FIRST OUT", self.palette.well);
        }
        write(start + vec2(200.0, 0.0), &self.shortened(&event.message, row.width() - 204.0));
    }

    fn shortened(&self, text: &str, width: f32) -> String {
        let fits = |text: &String| text_size(self.ui, text, ROW_TEXT).x <= width;
        let cuts = text.char_indices().rev().map(|(at, _)| format!("{}...", &text[..at]));
        [text.to_owned()].into_iter().chain(cuts).find(fits).unwrap_or_default()
    }
}

/// Cuts a cell off the right of a row.
fn take(row: &mut Rect, width: f32) -> Rect {
    let cell = row.with_min_x(row.right() - width);
    *row = row.with_max_x(cell.left());
    cell.shrink(2.0)
}

fn colour(priority: Priority) -> Color32 {
    match priority {
        Priority::High => Color32::from_rgb(0xd2, 0x1f, 0x26),
        Priority::Medium => Color32::from_rgb(0xf5, 0x9a, 0x1b),
        Priority::Low => Color32::from_rgb(0xf3, 0xdc, 0x3c),
    }
}

/// Each priority has a shape and a number as well as a colour, the same as the library's `AlarmMark`.
fn mark(drawn: &Drawn, centre: Pos2, priority: Priority, is_active: bool) {
    let (corners, number, ink): (&[[f32; 2]], _, _) = match priority {
        Priority::High => (&[[-9.0, -9.0], [9.0, -9.0], [9.0, 9.0], [-9.0, 9.0]], "1", Color32::WHITE),
        Priority::Medium => (&[[0.0, -12.0], [11.0, 8.0], [-11.0, 8.0]], "2", Color32::BLACK),
        Priority::Low => (&[[0.0, -11.0], [11.0, 0.0], [0.0, 11.0], [-11.0, 0.0]], "3", Color32::BLACK),
    };
    let brush = drawn.brush.clone().faded(if is_active { 1.0 } else { 0.4 });
    let corners: Vec<_> = corners.iter().map(|corner| centre + Vec2::from(*corner)).collect();
    brush.polygon(&corners, colour(priority), Stroke::new(0.8, Color32::BLACK));
    brush.text(centre, Align2::CENTER_CENTER, number, Lettering { size: 12.0, colour: ink, is_bold: true });
}
