//! A chart: steps with their actions beside them, and transitions with their conditions.

use super::chart_grid::{Cell, Grid, Link};
use super::{Band, Figure, LINE_HEIGHT, Light, LightId, OFF, Shape, Subject, Target, comment_lines};
use crate::drawing::TextSize::{Normal, Small};
use crate::drawing::elide;
use crate::drawing::marks::{Anchor, Fill, Ink, Mark, Spot};
use crate::drawing::text::wrap;
use crate::model::network::{Association, Chart, ChartStep, ChartWires, Transition};
use crate::value::NameMap;

const MARGIN: f32 = 1.0;
const STEP_HEIGHT: f32 = 2.6;
const ACTION_HEIGHT: f32 = 1.4;
/// Between a step and its actions, and between two columns.
const GAP: f32 = 1.2;
/// Between two rows, and again for each line that runs across there.
const LEVEL: f32 = 0.7;
const HALF_BAR: f32 = 0.9;
const LETTERS: usize = 44;
const TIME_LETTERS: usize = 11;
const MOST_ACTION_LINES: usize = 6;
const MOST_COMMENT_LINES: usize = 4;
const QUESTION_WIDTH: f32 = 3.2;

/// The room that a step, a transition or a jump takes, around the line that runs down through it.
#[derive(Clone, Copy, Default)]
struct Room {
    left: f32,
    right: f32,
    height: f32,
}

struct Layout<'a> {
    chart: &'a Chart,
    wires: Option<&'a ChartWires>,
    positions: NameMap<usize>,
    grid: Grid,
    /// The x of each column's line, and the top and the bottom of each row.
    columns: Vec<f32>,
    rows: Vec<[f32; 2]>,
    /// For each row, the places in it that lines from other columns lead to. Each has a level of its own above the row.
    merges: Vec<Vec<usize>>,
}

/// An association as it is written beside its step.
struct ActionText {
    qualifier: String,
    lines: Vec<(String, Ink)>,
}

impl Figure {
    /// With `wires` it is live.
    pub fn of_chart(chart: &Chart, wires: Option<&ChartWires>) -> Self {
        let (wires, (columns, rows, merges)) =
            (wires.filter(|it| it.steps.len() == chart.steps.len()), Default::default());
        let mut layout =
            Layout { chart, wires, positions: chart.positions(), grid: Grid::of(chart), columns, rows, merges };
        let size = layout.measure();
        let mut bands: Vec<_> = (0..layout.grid.places.len()).map(|place| layout.band(place)).collect();
        let mut counts = vec![[0, 0]; bands.len()];
        for Link { from, to, .. } in &layout.grid.links {
            counts[*from][0] += 1;
            counts[*to][1] += 1;
        }
        layout
            .grid
            .links
            .iter()
            .for_each(|link| layout.link(link, &mut bands[link.from], [counts[link.from][0], counts[link.to][1]]));
        Self { bands, size }
    }
}

impl Layout<'_> {
    fn measure(&mut self) -> Spot {
        let (places, links) = (&self.grid.places, &self.grid.links);
        let count = |all: &mut dyn Iterator<Item = usize>| all.max().map_or(0, |last| last + 1);
        let mut columns = vec![
            Room::default();
            count(&mut places.iter().map(|it| it.column).chain(links.iter().map(|it| it.column)))
        ];
        let mut heights = vec![0.0_f32; count(&mut places.iter().map(|it| it.row))];
        for place in places {
            let (room, all) = (self.room(&place.cell), &mut columns[place.column]);
            (all.left, all.right) = (all.left.max(room.left), all.right.max(room.right));
            heights[place.row] = heights[place.row].max(room.height);
        }
        let (mut branches, mut merges) = (vec![false; heights.len()], vec![Vec::new(); heights.len()]);
        for link in links {
            branches[places[link.from].row + 1] |= link.column != places[link.from].column;
            let own = &mut merges[places[link.to].row];
            own.extend((link.column != places[link.to].column && !own.contains(&link.to)).then_some(link.to));
        }
        let (mut x, mut y) = (MARGIN, MARGIN - LEVEL);
        for Room { left, right, .. } in columns {
            self.columns.push(x + left);
            x += left + right + GAP;
        }
        for (row, height) in heights.into_iter().enumerate() {
            y += LEVEL * (1 + usize::from(branches[row]) + merges[row].len()) as f32;
            self.rows.push([y, y + height]);
            y += height;
        }
        self.merges = merges;
        [x, y + MARGIN]
    }

    fn room(&self, cell: &Cell) -> Room {
        match cell {
            Cell::Step(step) => {
                let (step, comment) = (
                    &self.chart.steps[*step],
                    comment_lines(&self.chart.steps[*step].comment, LETTERS, MOST_COMMENT_LINES),
                );
                let actions: Vec<_> = step.associations.iter().map(|it| self.action_text(it)).collect();
                let beside =
                    comment.iter().map(|line| Normal.width(line)).fold(table_widths(&actions).iter().sum(), f32::max);
                let height = comment.len() as f32 * LINE_HEIGHT + actions.iter().map(ActionText::height).sum::<f32>();
                Room { left: half_width(step), right: half_width(step) + GAP + beside, height: height.max(STEP_HEIGHT) }
            }
            Cell::Transition(transition) => {
                let lines = condition_lines(&self.chart.transitions[*transition]);
                let right = HALF_BAR + 0.5 + width_of_lines(&lines) + QUESTION_WIDTH;
                Room { left: HALF_BAR + 1.5, right, height: lines.len() as f32 * LINE_HEIGHT }
            }
            Cell::Jump(name) => {
                Room { left: 0.5, right: 0.9 + Normal.width(&elide(name.as_str(), LETTERS)), height: LINE_HEIGHT }
            }
        }
    }

    fn action_text(&self, association: &Association) -> ActionText {
        let action = self.chart.action(&association.action);
        let name = action
            .is_none_or(|it| !it.is_inline || it.text.is_empty())
            .then(|| (elide(association.action.as_str(), LETTERS), Ink::Plain));
        let statements = action.iter().flat_map(|it| it.text.lines()).filter(|line| !line.trim().is_empty());
        let shown = statements
            .enumerate()
            .map(|(at, line)| if at < MOST_ACTION_LINES { elide(&closed_up(line), LETTERS) } else { "…".to_owned() });
        let time = association.time.as_ref().map(|time| format!(" {}", elide(time, LETTERS / 2))).unwrap_or_default();
        ActionText {
            qualifier: format!("{}{time}", association.qualifier.letters()),
            lines: name.into_iter().chain(shown.take(MOST_ACTION_LINES + 1).map(|line| (line, Ink::Literal))).collect(),
        }
    }

    fn band(&self, position: usize) -> Band {
        let place = &self.grid.places[position];
        let (at, mut band) =
            ([self.columns[place.column], self.rows[place.row][0]], Band::new(self.rows[place.row][0]));
        band.bottom = self.rows[place.row][1];
        match &place.cell {
            Cell::Step(step) => self.step(&mut band, *step, at),
            Cell::Transition(transition) => self.transition(&mut band, *transition, at),
            Cell::Jump(name) => {
                let [x, y] = at;
                let corners = vec![[x - 0.45, y + 0.15], [x + 0.45, y + 0.15], [x, y + 0.95]];
                band.line([at, [x, y + 0.15]], OFF);
                band.shapes.push(Shape::Mark(Mark::Tag { corners, fill: Fill::Heading }));
                band.text(
                    [x + 0.8, y + LINE_HEIGHT / 2.0],
                    elide(name.as_str(), LETTERS),
                    Normal,
                    Anchor::Start,
                    Ink::Plain,
                );
            }
        }
        band
    }

    fn is_active(&self, band: &mut Band, step: usize) -> LightId {
        band.reading(self.wires.map(|wires| &wires.steps[step].is_active))
    }

    fn step(&self, band: &mut Band, position: usize, [x, top]: Spot) {
        let (step, wires) = (&self.chart.steps[position], self.wires.map(|it| &it.steps[position]));
        let (is_active, name) = (self.is_active(band, position), step.name.as_str());
        let area = [[x - half_width(step), top], [x + half_width(step), top + STEP_HEIGHT]];
        let inset = |by: f32| [area[0].map(|it| it + by), area[1].map(|it| it - by)];
        for [min, max] in [Some(area), step.is_initial.then(|| inset(0.2))].into_iter().flatten() {
            band.shapes.push(Shape::Mark(Mark::Frame { min, max, fill: Fill::Box }));
        }
        let lamp = inset(if step.is_initial { 0.25 } else { 0.05 });
        band.shapes.push(Shape::Lamp { area: lamp, is_round: false, is_on: is_active, has_power: is_active });
        band.text(
            [x, top + if wires.is_some() { 0.85 } else { STEP_HEIGHT / 2.0 }],
            elide(name, LETTERS),
            Normal,
            Anchor::Middle,
            Ink::Heading,
        );
        band.value([x, top + 1.8], Anchor::Middle, wires.map(|it| &it.time), TIME_LETTERS);
        let signals = vec![format!("{name}.X"), format!("{name}.T")];
        band.targets.push(Target {
            signals,
            doc: step.comment.clone(),
            ..Target::new(area, Subject::Step(position), format!("step {name}"), step.span)
        });

        let actions: Vec<_> = step.associations.iter().map(|it| self.action_text(it)).collect();
        let (left, [first, second], mut y) = (area[1][0] + GAP, table_widths(&actions), top);
        if !actions.is_empty() {
            band.line([[area[1][0], top + ACTION_HEIGHT / 2.0], [left, top + ACTION_HEIGHT / 2.0]], is_active);
        }
        for (at, (association, text)) in step.associations.iter().zip(actions).enumerate() {
            let (term, bottom) = (self.wires.and_then(|it| it.actions.get(&association.action)), y + text.height());
            let (runs, right) = (band.reading(term), left + first + second);
            let has_power = band.light(Light::Both(runs, is_active));
            band.shapes.push(Shape::Mark(Mark::Frame {
                min: [left, y],
                max: [left + first, bottom],
                fill: Fill::Terminal,
            }));
            band.shapes.push(Shape::Mark(Mark::Frame {
                min: [left + first, y],
                max: [right, bottom],
                fill: Fill::Box,
            }));
            let lamp = [[left + first + 0.05, y + 0.05], [right - 0.05, bottom - 0.05]];
            band.shapes.push(Shape::Lamp { area: lamp, is_round: false, is_on: has_power, has_power });
            band.text([left + 0.4, y + ACTION_HEIGHT / 2.0], text.qualifier, Normal, Anchor::Start, Ink::Plain);
            for (row, (line, ink)) in text.lines.into_iter().enumerate() {
                band.text(
                    [left + first + 0.4, y + ACTION_HEIGHT / 2.0 + row as f32 * LINE_HEIGHT],
                    line,
                    Normal,
                    Anchor::Start,
                    ink,
                );
            }
            let (action, is_variable) = (association.action.as_str(), self.chart.action(&association.action).is_none());
            band.targets.push(Target {
                signals: Vec::from_iter(is_variable.then(|| action.to_owned())),
                term: term.cloned(),
                ..Target::new(
                    [[left, y], [right, bottom]],
                    Subject::Association(position, at),
                    format!("action {action}"),
                    association.span,
                )
            });
            y = bottom;
        }
        for (row, line) in comment_lines(&step.comment, LETTERS, MOST_COMMENT_LINES).into_iter().enumerate() {
            band.text([left, y + (row as f32 + 0.6) * LINE_HEIGHT], line, Normal, Anchor::Start, Ink::Comment);
        }
    }

    fn transition(&self, band: &mut Band, position: usize, [x, top]: Spot) {
        let (transition, wires) = (&self.chart.transitions[position], self.wires.map(|it| &it.transitions[position]));
        // One that waits for another branch is asked about too.
        let is_waiting = transition.from.iter().filter_map(|name| self.positions.get(name)).fold(OFF, |any, step| {
            let is_active = self.is_active(band, *step);
            band.light(Light::Either(any, is_active))
        });
        let (y, left, lines) = (top + LINE_HEIGHT / 2.0, x + HALF_BAR + 0.5, condition_lines(transition));
        let (right, bottom) = (left + width_of_lines(&lines), top + lines.len() as f32 * LINE_HEIGHT);
        band.line([[x, top], [x, y]], is_waiting);
        band.shapes.push(Shape::Mark(Mark::Stroke([[x - HALF_BAR, y], [x + HALF_BAR, y]])));
        band.text(
            [x - HALF_BAR - 0.3, y],
            transition.priority.map(|it| it.min(99).to_string()).unwrap_or_default(),
            Small,
            Anchor::End,
            Ink::Faint,
        );
        for (row, (text, term)) in lines.into_iter().enumerate() {
            let is_true = band.reading(wires.and_then(|it| it.terms.get(term)));
            band.shapes.push(Shape::Term { at: [left, y + row as f32 * LINE_HEIGHT], text, is_true, is_waiting });
        }
        let label = format!("transition {}", transition.way().replace('`', ""));
        let own = Target::new(
            [[x - HALF_BAR - 0.2, top - 0.1], [right + 0.2, bottom + 0.1]],
            Subject::Transition(position),
            label,
            transition.span,
        );
        let own = Target { term: wires.map(|it| it.condition.clone()), ..own };
        if wires.is_some() {
            band.shapes.push(Shape::Question { at: [right + 0.8, y], is_waiting });
            let (area, label) = (
                [[right + 0.5, top], [right + QUESTION_WIDTH, top + LINE_HEIGHT]],
                format!("why not {}", transition.way().replace('`', "")),
            );
            band.targets.push(Target { area, subject: Subject::Question(position), label, ..own.clone() });
        }
        band.targets.push(own);
    }

    /// `counts` are the lines that leave its start, and those that arrive at its end. Parallel branches have a double line.
    fn link(&self, link: &Link, band: &mut Band, counts: [usize; 2]) {
        let (from, to) = (&self.grid.places[link.from], &self.grid.places[link.to]);
        let ([start, lane, end], top) =
            ([from.column, link.column, to.column].map(|it| self.columns[it]), self.rows[from.row][0]);
        let (light, leaves_at) = match from.cell {
            Cell::Step(step) => (self.is_active(band, step), top + STEP_HEIGHT),
            _ => (OFF, top + LINE_HEIGHT / 2.0),
        };
        let level = self.merges[to.row].iter().position(|it| *it == link.to).map_or(0, |level| level + 1);
        let arrives_at = self.rows[to.row][0];
        let (upper, lower) = (self.rows[from.row][1] + LEVEL, arrives_at - level as f32 * LEVEL);
        let mut points =
            vec![[start, leaves_at], [start, upper], [lane, upper], [lane, lower], [end, lower], [end, arrives_at]];
        points.dedup();
        band.line(points, light);
        band.bottom = band.bottom.max(arrives_at);
        for (cell, count, ends, y) in
            [(&from.cell, counts[0], [start, lane], upper), (&to.cell, counts[1], [end, lane], lower)]
        {
            if matches!(cell, Cell::Transition(_)) && count > 1 && ends[0] != ends[1] {
                let (left, right) = (ends[0].min(ends[1]) - HALF_BAR, ends[0].max(ends[1]) + HALF_BAR);
                [y, y + 0.22].into_iter().for_each(|y| band.line([[left, y], [right, y]], OFF));
            }
        }
    }
}

impl ActionText {
    fn height(&self) -> f32 {
        ACTION_HEIGHT + (self.lines.len() - 1) as f32 * LINE_HEIGHT
    }
}

/// With its indent, and single spaces after that.
fn closed_up(line: &str) -> String {
    let indent = line[..line.len() - line.trim_start().len()].replace("    ", " ");
    indent + &line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn half_width(step: &ChartStep) -> f32 {
    (Normal.width(&elide(step.name.as_str(), LETTERS)).max(Small.width_of_letters(TIME_LETTERS)) + 1.4) / 2.0
}

/// Those of the qualifiers, and of the names.
fn table_widths(actions: &[ActionText]) -> [f32; 2] {
    let widest =
        |texts: &mut dyn Iterator<Item = &String>| texts.map(|text| Normal.width(text) + 0.8).fold(0.0, f32::max);
    [
        widest(&mut actions.iter().map(|it| &it.qualifier)),
        widest(&mut actions.iter().flat_map(|it| &it.lines).map(|it| &it.0)),
    ]
}

/// Each with the position of the term that it is a part of.
fn condition_lines(transition: &Transition) -> Vec<(String, usize)> {
    let lines = |(at, term): (usize, &String)| {
        let text = if at == 0 { term.clone() } else { format!("AND {term}") };
        wrap(&text, LETTERS, MOST_ACTION_LINES).into_iter().map(move |line| (line, at))
    };
    transition.terms.iter().enumerate().flat_map(lines).collect()
}

fn width_of_lines(lines: &[(String, usize)]) -> f32 {
    lines.iter().map(|(line, _)| Normal.width(line)).fold(0.0, f32::max)
}
