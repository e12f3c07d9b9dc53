//! A chart as an SFC body, on the grid on which the window draws it.

use super::page::{GAP, MARGIN, Outlet, Page, Spot, point_in, point_out, width_of};
use super::tag::Tag;
use crate::drawing::figure::{Cell, Grid};
use crate::model::network::{Association, Chart};

const STEP_HEIGHT: usize = 30;
const ACTION_HEIGHT: usize = 30;
/// Between two rows. It holds a divergence, and a convergence below that.
const BETWEEN: usize = 80;

struct Layout<'a> {
    chart: &'a Chart,
    grid: Grid,
    page: Page,
    /// Half the width of a step, and the distance between two columns.
    half: usize,
    pitch: usize,
    tops: Vec<usize>,
    /// For each link, where it leaves its upper place.
    starts: Vec<Option<Outlet>>,
}

pub fn body(chart: &Chart) -> Tag {
    let grid = Grid::of(chart);
    let half = chart.steps.iter().map(|step| width_of(step.name.as_str())).max().unwrap_or(0).max(60) / 2;
    let texts = chart.transitions.iter().map(|it| width_of(&it.condition()));
    let beside = texts.chain(chart.steps.iter().map(|step| width_of_actions(&step.associations))).max().unwrap_or(0);
    let mut heights = vec![0; grid.places.iter().map(|place| place.row + 1).max().unwrap_or(0)];
    for place in &grid.places {
        let own = if let Cell::Step(step) = place.cell {
            ACTION_HEIGHT * chart.steps[step].associations.len().max(1)
        } else {
            0
        };
        heights[place.row] = heights[place.row].max(own);
    }
    let tops =
        heights.iter().scan(MARGIN, |top, height| Some(std::mem::replace(top, *top + height + BETWEEN))).collect();
    let (starts, pitch) = (vec![None; grid.links.len()], 2 * half + beside + 2 * GAP);
    let mut layout = Layout { chart, grid, page: Page::default(), half, pitch, tops, starts };
    let mut order: Vec<_> = (0..layout.grid.places.len()).collect();
    order.sort_by_key(|place| layout.grid.places[*place].row);
    order.into_iter().for_each(|place| layout.place(place));
    Tag::new("SFC").children(layout.page.elements)
}

fn width_of_actions(associations: &[Association]) -> usize {
    associations
        .iter()
        .map(|it| width_of(it.action.as_str()) + width_of(it.time.as_deref().unwrap_or("")) + GAP)
        .max()
        .unwrap_or(0)
}

impl Layout<'_> {
    fn x_of(&self, column: usize) -> usize {
        MARGIN + self.half + column * self.pitch
    }

    fn place(&mut self, position: usize) {
        let place = &self.grid.places[position];
        let ([x, top], is_transition) =
            ([self.x_of(place.column), self.tops[place.row]], matches!(place.cell, Cell::Transition(_)));
        let arriving = self.grid.links.iter().zip(&self.starts).filter(|(link, _)| link.to == position);
        let sources =
            self.converged(arriving.filter_map(|(_, start)| start.clone()).collect(), [x, top], is_transition);
        let end = match &self.grid.places[position].cell {
            Cell::Step(step) => self.step(*step, [x, top], &sources),
            Cell::Transition(transition) => {
                let (transition, corner) = (&self.chart.transitions[*transition], [x - 10, top]);
                let (tag, element) = self.page.element("transition", corner, [20, 2]);
                let condition = Tag::new("condition")
                    .child(Tag::new("inline").with("name", "").child(Tag::formatted("ST", &transition.condition())));
                let parts = [point_in(corner, [10, 0], &sources), point_out([10, 2]), condition];
                self.page.elements.push(tag.with_any("priority", transition.priority).children(parts));
                Outlet { element, pin: None, at: [x, top + 2] }
            }
            Cell::Jump(name) => {
                let tag = self.page.element("jumpStep", [x - 6, top], [12, 13]).0.with("targetName", name.as_str());
                return self.page.elements.push(tag.child(point_in([x - 6, top], [6, 0], &sources)));
            }
        };
        self.diverge(position, end, is_transition);
    }

    fn step(&mut self, step: usize, [x, top]: Spot, sources: &[Outlet]) -> Outlet {
        let (step, corner, width) = (&self.chart.steps[step], [x - self.half, top], 2 * self.half);
        let (tag, element) = self.page.element("step", corner, [width, STEP_HEIGHT]);
        let inlet = (!sources.is_empty()).then(|| point_in(corner, [self.half, 0], sources));
        let tag = tag.with("name", step.name.as_str()).flag("initialStep", step.is_initial).children(inlet);
        let to_actions = Tag::new("connectionPointOutAction")
            .with("formalParameter", "")
            .child(super::page::spot("relPosition", [width, STEP_HEIGHT / 2]));
        let tag = tag.child(point_out([self.half, STEP_HEIGHT]).with("formalParameter", ""));
        self.page.elements.push(
            tag.children((!step.associations.is_empty()).then_some(to_actions))
                .children(Tag::documentation(&step.comment)),
        );
        if !step.associations.is_empty() {
            let (corner, size) = (
                [x + self.half + GAP, top],
                [width_of_actions(&step.associations), ACTION_HEIGHT * step.associations.len()],
            );
            let action = |it: &Association| {
                let tag = Tag::new("action")
                    .with("localId", 0)
                    .with("qualifier", it.qualifier.letters())
                    .with_any("duration", it.time.as_ref());
                tag.child(super::page::spot("relPosition", [0, 0]))
                    .child(Tag::new("reference").with("name", it.action.as_str()))
            };
            let inlet = point_in(
                corner,
                [0, STEP_HEIGHT / 2],
                &[Outlet { element, pin: None, at: [x + self.half, top + STEP_HEIGHT / 2] }],
            );
            let block = self
                .page
                .element("actionBlock", corner, size)
                .0
                .child(inlet)
                .children(step.associations.iter().map(action));
            self.page.elements.push(block);
        }
        Outlet { element, pin: None, at: [x, top + STEP_HEIGHT] }
    }

    /// Several ways into a transition are parallel ones, and several into a step are alternatives.
    fn converged(&mut self, sources: Vec<Outlet>, [x, top]: Spot, is_parallel: bool) -> Vec<Outlet> {
        if sources.len() < 2 {
            return sources;
        }
        let (left, right) = sources.iter().fold((x, x), |(left, right), it| (left.min(it.at[0]), right.max(it.at[0])));
        let (corner, name) =
            ([left, top - BETWEEN / 4], if is_parallel { "simultaneousConvergence" } else { "selectionConvergence" });
        let (tag, element) = self.page.element(name, corner, [right - left, 1]);
        let inlets =
            sources.iter().map(|source| point_in(corner, [source.at[0] - left, 0], std::slice::from_ref(source)));
        self.page.elements.push(tag.children(inlets).child(point_out([x - left, 1])));
        vec![Outlet { element, pin: None, at: [x, corner[1] + 1] }]
    }

    fn diverge(&mut self, position: usize, end: Outlet, is_parallel: bool) {
        let leaving: Vec<_> =
            (0..self.grid.links.len()).filter(|link| self.grid.links[*link].from == position).collect();
        if let [only] = leaving[..] {
            self.starts[only] = Some(end);
        } else if !leaving.is_empty() {
            let lanes: Vec<_> = leaving.iter().map(|link| self.x_of(self.grid.links[*link].column)).collect();
            let (left, right) =
                lanes.iter().fold((end.at[0], end.at[0]), |(left, right), x| (left.min(*x), right.max(*x)));
            let corner = [left, self.tops[self.grid.places[position].row + 1] - BETWEEN * 3 / 4];
            let (tag, element) = self.page.element(
                if is_parallel { "simultaneousDivergence" } else { "selectionDivergence" },
                corner,
                [right - left, 1],
            );
            let outlets = lanes.iter().map(|x| point_out([x - left, 1]).with("formalParameter", ""));
            self.page.elements.push(tag.child(point_in(corner, [end.at[0] - left, 0], &[end])).children(outlets));
            leaving
                .into_iter()
                .zip(lanes)
                .for_each(|(link, x)| self.starts[link] = Some(Outlet { element, pin: None, at: [x, corner[1] + 1] }));
        }
    }
}
