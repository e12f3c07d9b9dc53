//! Changing a chart. The edit is made on a copy, and only the parts that then differ are written afresh.

use super::splices::Splices;
use super::{Change, Selected, WrittenBody, plain_name};
use crate::drawing::figure::Subject;
use crate::editing::Refusal;
use crate::iec::{plain_words, print_action, print_step, print_transition};
use crate::model::network::{Association, Chart, ChartAction, ChartStep, Qualifier, Transition};
use crate::source::Span;
use crate::value::Name;

const FIRST_CONDITION: &str = "FALSE";
const FIRST_TIME: &str = "T#1s";

#[derive(Clone, Debug, PartialEq)]
pub enum ChartEdit {
    /// With a transition of its own, after a step or a transition.
    AddStep(String),
    /// A step that is active at the same time as this one.
    AddParallel(String),
    /// From this step to the one of this name, which is made if there is none.
    AddTransition(String),
    /// A BOOL variable, the name of an action, or statements.
    AddAction(String),
    /// The name of a step, the condition of a transition, or what an association names.
    SetText(String),
    SetComment(String),
    SetInitial(bool),
    SetQualifier(String),
    SetTime(String),
    SetStatements(String),
    SetPriority(String),
    /// Names with commas between them.
    SetSources(String),
    SetTargets(String),
    Delete,
}

struct Editing<'a> {
    body: &'a WrittenBody,
    chart: Chart,
    change: &'a mut Change,
}

impl ChartEdit {
    pub(super) fn apply(&self, body: &WrittenBody, subject: Subject, change: &mut Change) -> Result<Selected, Refusal> {
        let old = body.pou.drawing.chart.as_ref().ok_or(Refusal::SelectFirst("a step"))?;
        let mut editing = Editing { body, chart: old.clone(), change };
        let selected = match subject {
            Subject::Transition(at) if at < old.transitions.len() => editing.at_transition(self, at)?,
            Subject::Association(step, at) if old.steps.get(step).is_some_and(|it| at < it.associations.len()) => {
                editing.at_association(self, step, at)?
            }
            Subject::Step(step) if step < old.steps.len() => editing.at_step(self, step)?,
            _ => return Err(Refusal::SelectFirst("a step")),
        };
        editing.drop_idle_actions(old);
        write_changes(body.text(), old, &editing.chart, &mut editing.change.splices);
        Ok(selected)
    }
}

impl Editing<'_> {
    fn at_step(&mut self, edit: &ChartEdit, step: usize) -> Result<Selected, Refusal> {
        let name = self.chart.steps[step].name.clone();
        match edit {
            ChartEdit::AddStep(new) => return self.add_step_after(step, new),
            ChartEdit::AddParallel(new) => {
                if !self.chart.transitions.iter().any(|it| it.to.contains(&name)) || self.chart.steps[step].is_initial {
                    return Err(Refusal::SelectFirst("a step that a transition leads to, other than the first,"));
                }
                let new = self.add_step(step, new)?;
                let ends = self.chart.transitions.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]);
                ends.filter(|steps| steps.contains(&name)).for_each(|steps| steps.push(new.clone()));
                return Ok(Selected::Step(new));
            }
            ChartEdit::AddTransition(target) => {
                let known = self.chart.steps.iter().find(|it| it.name.is(target.trim())).map(|it| it.name.clone());
                let target = known.map_or_else(|| self.add_step(step, target), Ok)?;
                self.add_transition(&name, vec![target.clone()]);
                return Ok(Selected::Transition(name, target));
            }
            ChartEdit::AddAction(text) => {
                let action = self.action_for(&name, text)?;
                let own = &mut self.chart.steps[step].associations;
                own.push(Association {
                    action,
                    qualifier: Qualifier::N,
                    time: None,
                    indicators: Vec::new(),
                    span: Span::NOWHERE,
                });
                return Ok(Selected::At(Subject::Association(step, own.len() - 1)));
            }
            ChartEdit::SetText(new) => return self.rename(&name, new).map(Selected::Step),
            ChartEdit::SetComment(comment) => comment.trim().clone_into(&mut self.chart.steps[step].comment),
            ChartEdit::SetInitial(is_initial) => self.chart.steps[step].is_initial = *is_initial,
            ChartEdit::Delete => return self.delete_step(step),
            _ => return Err(Refusal::SelectFirst("a transition or an action")),
        }
        Ok(Selected::Step(name))
    }

    fn at_association(&mut self, edit: &ChartEdit, step: usize, at: usize) -> Result<Selected, Refusal> {
        let (name, mut own) = (self.chart.steps[step].name.clone(), self.chart.steps[step].associations[at].clone());
        match edit {
            ChartEdit::SetText(new) if self.chart.action(&own.action).is_some() && self.free_name(new).is_ok() => {
                self.rename(&own.action, new)?;
            }
            ChartEdit::SetText(text) => own.action = self.action_for(&name, text)?,
            ChartEdit::SetQualifier(letters) => {
                own.qualifier = Qualifier::named(letters.trim()).ok_or(Refusal::NoSuchQualifier)?;
                own.time = own.qualifier.is_timed().then(|| own.time.take().unwrap_or(FIRST_TIME.to_owned()));
            }
            ChartEdit::SetTime(time) if own.qualifier.is_timed() && !time.trim().is_empty() => {
                self.change.uses(self.body, time, "TIME", false);
                own.time = Some(time.trim().to_owned());
            }
            ChartEdit::SetStatements(text)
                if let Some(action) = self.chart.actions.iter_mut().find(|it| it.name == own.action) =>
            {
                self.change.uses(self.body, text, "BOOL", false);
                action.text = as_statements(text);
            }
            ChartEdit::Delete => {
                self.chart.steps[step].associations.remove(at);
                return Ok(Selected::Step(name));
            }
            ChartEdit::SetTime(_) | ChartEdit::SetStatements(_) => return Err(Refusal::CannotBeWritten),
            other => return self.at_step(other, step),
        }
        self.chart.steps[step].associations[at] = own;
        Ok(Selected::At(Subject::Association(step, at)))
    }

    fn at_transition(&mut self, edit: &ChartEdit, at: usize) -> Result<Selected, Refusal> {
        let positions = self.chart.positions();
        let source = *positions.get(&self.chart.transitions[at].from[0]).ok_or(Refusal::SelectFirst("a step"))?;
        let steps = |list: &str| -> Result<Vec<Name>, Refusal> {
            let known =
                |name: Name| if positions.contains_key(&name) { Ok(name) } else { Err(Refusal::NoSuchStep(name)) };
            list.split(',').map(|name| plain_name(name).and_then(known)).collect()
        };
        let transition = &mut self.chart.transitions[at];
        match edit {
            ChartEdit::AddStep(new) => return self.split(at, source, new),
            ChartEdit::SetText(condition) => {
                let condition = condition.trim().trim_end_matches(';');
                self.change.uses(self.body, condition, "BOOL", false);
                transition.terms = vec![condition.to_owned()];
            }
            ChartEdit::SetPriority(number) if number.trim().is_empty() => transition.priority = None,
            ChartEdit::SetPriority(number) => {
                transition.priority = Some(number.trim().parse().map_err(|_| Refusal::NoPriority)?)
            }
            ChartEdit::SetSources(list) => transition.from = steps(list)?,
            ChartEdit::SetTargets(list) => transition.to = steps(list)?,
            ChartEdit::Delete => return Ok(Selected::Step(self.chart.transitions.remove(at).from.remove(0))),
            other => return self.at_step(other, source),
        }
        Ok(Selected::At(Subject::Transition(at)))
    }

    fn free_name(&self, text: &str) -> Result<Name, Refusal> {
        plain_name(text)
            .and_then(|name| if self.body.is_taken(&name) { Err(Refusal::NameTaken(name)) } else { Ok(name) })
    }

    /// It is written below the step at `after`.
    fn add_step(&mut self, after: usize, name: &str) -> Result<Name, Refusal> {
        let (name, (comment, associations)) = (self.free_name(name)?, Default::default());
        self.chart.steps.insert(
            after + 1,
            ChartStep { name: name.clone(), is_initial: false, comment, associations, span: Span::NOWHERE },
        );
        Ok(name)
    }

    /// Alternatives get priorities, since OpenPLC would otherwise take all of them that are TRUE.
    fn add_transition(&mut self, from: &Name, to: Vec<Name>) {
        let (others, terms): (Vec<_>, _) = (self.chart.leaving(from).collect(), vec![FIRST_CONDITION.to_owned()]);
        let mut next = others.iter().filter_map(|at| self.chart.transitions[*at].priority).max().unwrap_or(0);
        let mut take_next = || (next = next.saturating_add(1), next).1;
        others.iter().for_each(|at| _ = self.chart.transitions[*at].priority.get_or_insert_with(&mut take_next));
        let (priority, from) = ((!others.is_empty()).then(take_next), vec![from.clone()]);
        self.chart.transitions.push(Transition {
            name: None,
            from,
            to,
            jumps: Vec::new(),
            priority,
            terms,
            span: Span::NOWHERE,
        });
    }

    fn add_step_after(&mut self, step: usize, name: &str) -> Result<Selected, Refusal> {
        let old = self.chart.steps[step].name.clone();
        let leaving: Vec<_> = self.chart.leaving(&old).collect();
        if let [only] = leaving[..]
            && self.chart.transitions[only].from.len() == 1
        {
            return self.split(only, step, name);
        }
        let new = self.add_step(step, name)?;
        for at in leaving {
            self.chart.transitions[at].from.iter_mut().filter(|it| **it == old).for_each(|it| *it = new.clone());
        }
        self.add_transition(&old, vec![new.clone()]);
        Ok(Selected::Step(new))
    }

    /// The transition leads to a new step, and a new one from there to where it led.
    fn split(&mut self, transition: usize, source: usize, name: &str) -> Result<Selected, Refusal> {
        let new = self.add_step(source, name)?;
        let targets = std::mem::replace(&mut self.chart.transitions[transition].to, vec![new.clone()]);
        self.add_transition(&new, targets);
        Ok(Selected::Step(new))
    }

    /// What led to it then leads to what followed it.
    fn delete_step(&mut self, step: usize) -> Result<Selected, Refusal> {
        if self.chart.steps.len() == 1 {
            return Err(Refusal::OnlyStep);
        }
        let ChartStep { name, is_initial, .. } = self.chart.steps.remove(step);
        let mut own = self.chart.transitions.extract_if(.., |it| it.from == [name.clone()]).collect::<Vec<_>>();
        let followers = own.pop().filter(|_| own.is_empty()).map_or(Vec::new(), |only| only.to);
        let before =
            self.chart.transitions.iter().find(|it| it.to == [name.clone()]).map_or(Vec::new(), |it| it.from.clone());
        for transition in &mut self.chart.transitions {
            for (steps, instead) in [(&mut transition.from, &before), (&mut transition.to, &followers)] {
                if let Some(at) = steps.iter().position(|it| *it == name) {
                    let new: Vec<_> = instead.iter().filter(|it| !steps.contains(it)).cloned().collect();
                    steps.splice(at..=at, new);
                }
            }
        }
        self.chart.transitions.retain(|it| !it.from.is_empty() && !it.to.is_empty());
        let next = self.chart.steps.iter().position(|it| followers.contains(&it.name)).unwrap_or(0);
        self.chart.steps[next].is_initial |= is_initial;
        Ok(Selected::Step(self.chart.steps[step.saturating_sub(1)].name.clone()))
    }

    /// A step or an action, wherever the POU names it, as in `Fill.T`.
    fn rename(&mut self, old: &Name, new: &str) -> Result<Name, Refusal> {
        let new = if old.is(new.trim()) { plain_name(new)? } else { self.free_name(new)? };
        let (text, extent) = (self.body.text(), &self.body.pou.extent);
        for (_, range) in plain_words(&text[extent.clone()]).into_iter().filter(|(word, _)| word == old) {
            self.change.splices.replace(text, extent.start + range.start..extent.start + range.end, new.as_str());
        }
        self.change.renamed = Some((old.clone(), new.clone()));
        Ok(new)
    }

    fn action_for(&mut self, step: &Name, text: &str) -> Result<Name, Refusal> {
        if text.trim().is_empty() {
            return Err(Refusal::EmptyName);
        }
        self.change.uses(self.body, text, "BOOL", true);
        if !text.contains([':', '(', ';']) {
            return Ok(Name::new(text.trim()));
        }
        let name = self.body.numbered_name(&format!("{}_action", step.as_str()));
        self.chart.actions.push(ChartAction {
            name: name.clone(),
            text: as_statements(text),
            is_inline: false,
            span: Span::NOWHERE,
        });
        Ok(name)
    }

    /// An action goes with its last association, unless something else names it.
    fn drop_idle_actions(&mut self, old: &Chart) {
        let count = |chart: &Chart, name: &Name| {
            chart.steps.iter().flat_map(|it| &it.associations).filter(|it| it.action == *name).count()
        };
        let is_freed = |name: &&Name| count(old, name) > 0 && count(&self.chart, name) == 0;
        for name in old.actions.iter().map(|it| &it.name).filter(is_freed).collect::<Vec<_>>() {
            let words = plain_words(&self.body.text()[self.body.pou.extent.clone()]);
            if words.iter().filter(|(word, _)| word == name).count() == count(old, name) + 1 {
                self.chart.actions.retain(|action| action.name != *name);
            }
        }
    }
}

fn as_statements(text: &str) -> String {
    format!("{}{}", text.trim(), if text.contains('\n') || text.trim_end().ends_with(';') { "" } else { ";" })
}

/// A part keeps its span through an edit, and a new one has none.
fn write_changes(text: &str, old: &Chart, new: &Chart, splices: &mut Splices) {
    let parts = |chart: &Chart| -> Vec<(Span, String)> {
        let steps = chart.steps.iter().map(|it| (it.span, print_step(it)));
        let actions = chart.actions.iter().map(|it| (it.span, print_action(&it.name, &it.text)));
        steps.chain(chart.transitions.iter().map(|it| (it.span, print_transition(it)))).chain(actions).collect()
    };
    let (before, after): (_, rustc_hash::FxHashMap<_, _>) = (parts(old), parts(new).into_iter().collect());
    for (span, written) in &before {
        match after.get(span) {
            None => splices.remove(text, span.range()),
            Some(now) if now != written => splices.replace(text, span.range(), now),
            Some(_) => {}
        }
    }
    // What is new stands below the last transition that leaves the step before it.
    let is_new = |span: &Span| *span == Span::NOWHERE;
    let mut anchor = Span::NOWHERE;
    for step in &new.steps {
        let leaving = || new.transitions.iter().filter(|it| it.from[0] == step.name);
        match is_new(&step.span) {
            true => splices.insert_after(text, anchor.range(), &format!("\n{}", print_step(step))),
            false => anchor = leaving().map(|it| it.span).filter(|it| !is_new(it)).fold(step.span, Span::max),
        }
        leaving()
            .filter(|it| is_new(&it.span))
            .for_each(|it| splices.insert_after(text, anchor.range(), &print_transition(it)));
    }
    for action in new.actions.iter().filter(|it| is_new(&it.span)) {
        let last = before.iter().map(|(span, _)| *span).max().unwrap_or_default();
        splices.insert_after(text, last.range(), &format!("\n{}", print_action(&action.name, &action.text)));
    }
}
