//! The ways through a text body. Each is run on its own values, and where two meet, a SEL chooses between those.

use super::PouLowering;
use super::slots::Moment;
use crate::iec::lower::operand::{Operand, all, negated, select};
use crate::iec::tree::Destination;
use crate::model::network::Term;
use crate::value::Type;

/// More conditions than this get a wire of their own, so that a long ELSIF chain is not written out again and again.
const MOST_CONDITIONS: usize = 8;

/// What all has to be TRUE for a statement to run. None after a RETURN or the like, where nothing does.
pub type Reach = Option<Vec<Term>>;

/// One way through the body, up to some statement.
#[derive(Clone)]
pub struct Way {
    pub reach: Reach,
    writes: Moment,
    accumulator: Option<Operand>,
}

/// The way that is being run, apart from the slots, and those that wait further on.
pub struct Control {
    pub reach: Reach,
    pub accumulator: Option<Operand>,
    pub waiting: Vec<(Destination, Way)>,
}

/// How things stood at the start of a statement that holds others.
pub struct Entry {
    reach: Reach,
    waiting: usize,
}

/// FALSE if there are none.
pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
    let mut terms: Vec<_> = terms.into_iter().collect();
    if terms.len() < 2 { terms.pop().unwrap_or(Term::boolean(false)) } else { Term::call("OR", &Type::BOOL, terms) }
}

impl Way {
    pub fn is_taken(&self) -> Term {
        self.reach.clone().map_or(Term::boolean(false), all)
    }
}

impl Control {
    pub fn new() -> Self {
        Self { reach: Some(Vec::new()), accumulator: None, waiting: Vec::new() }
    }

    pub fn entry(&self) -> Entry {
        Entry { reach: self.reach.clone(), waiting: self.waiting.len() }
    }

    /// Whether the present statement runs.
    pub fn is_reached(&self) -> Term {
        self.reach.clone().map_or(Term::boolean(false), all)
    }
}

impl PouLowering<'_, '_> {
    pub(super) fn present_way(&self) -> Way {
        Way {
            reach: self.control.reach.clone(),
            writes: self.slots.now(),
            accumulator: self.control.accumulator.clone(),
        }
    }

    pub(super) fn go_back_to(&mut self, way: Way) {
        self.slots.go_to(way.writes);
        (self.control.reach, self.control.accumulator) = (way.reach, way.accumulator);
    }

    /// A condition as what chooses a way. It is good whatever it is worked out from, or one bad scan would leave a state
    /// machine bad for ever.
    pub(super) fn decision(&mut self, condition: Term) -> Term {
        let is_one_already = condition.as_node().is_some_and(|node| self.nodes[node].is_decision);
        if condition.as_literal().is_some() || condition == Term::Open || is_one_already {
            return condition;
        }
        let condition = self.named("if", Operand::boolean(Term::call("MARK_GOOD", &Type::BOOL, [condition]))).term;
        if let Some(node) = condition.as_node() {
            self.nodes[node].is_decision = true;
            self.map_statement(node, condition.clone());
        }
        condition
    }

    /// Runs something on a way of its own, as the body of an IF with no ELSE.
    pub(super) fn only_if<T>(&mut self, condition: Term, run: impl FnOnce(&mut Self) -> T) -> T {
        if condition == Term::boolean(true) {
            return run(self);
        }
        let (condition, entry, before) = (self.decision(condition), self.control.entry(), self.present_way());
        self.require(condition.clone());
        let (result, after) = (run(self), self.present_way());
        self.go_back_to(before);
        self.require(negated(condition.clone()));
        self.join(vec![(condition, after)], Some(&entry));
        result
    }

    pub(super) fn leave_if(&mut self, condition: Term, destination: Destination) {
        let (condition, before) = (self.decision(condition), self.present_way());
        self.require(condition.clone());
        self.leave_for(destination);
        self.go_back_to(before);
        self.require(negated(condition));
    }

    /// What follows runs only if `condition` is TRUE.
    pub(super) fn require(&mut self, condition: Term) {
        let Some(mut conditions) = self.control.reach.take() else { return };
        if conditions.len() >= MOST_CONDITIONS {
            conditions = vec![self.named("reached", Operand::boolean(all(conditions))).term];
        }
        conditions.push(condition);
        self.control.reach = Some(conditions);
    }

    /// Ends the present way here. It goes on when its destination is come to.
    pub(super) fn leave_for(&mut self, destination: Destination) {
        if self.control.reach.is_some() {
            self.control.waiting.push((destination, self.present_way()));
            self.control.reach = None;
        }
    }

    /// Joins the ways that have left for this place since `entry`, or else at any time.
    pub(super) fn arrive_at(&mut self, destination: &Destination, entry: Option<&Entry>) {
        let since = entry.map_or(0, |entry| entry.waiting);
        let arrived = self.control.waiting.extract_if(since.., |(bound_for, _)| bound_for == destination);
        let ways = arrived.map(|(_, way)| (way.is_taken(), way)).collect();
        self.join(ways, entry);
    }

    /// Joins other ways to the present one. Each comes with what is TRUE if it was taken and no earlier one was.
    pub(super) fn join(&mut self, ways: Vec<(Term, Way)>, entry: Option<&Entry>) {
        let mut reaches: Vec<_> = self.control.reach.iter().cloned().collect();
        for (is_taken, way) in ways.into_iter().rev() {
            let Some(reach) = &way.reach else { continue };
            reaches.push(reach.clone());
            if self.control.reach.is_some() { self.choose(is_taken, way) } else { self.go_back_to(way) }
        }
        self.control.reach = match entry {
            // No way has left, so all that went in comes out.
            Some(entry) if entry.waiting == self.control.waiting.len() => entry.reach.clone(),
            _ if reaches.len() < 2 => reaches.pop(),
            _ => Some(vec![self.named("reached", Operand::boolean(any(reaches.into_iter().map(all)))).term]),
        };
    }

    fn choose(&mut self, mut is_taken: Term, way: Way) {
        for (slot, theirs) in self.slots.differences(way.writes) {
            let [own, theirs] =
                [self.slots.all[slot].latest, theirs].map(|write| Term::node(self.seen_here(slot, write)));
            let ty = self.slots.all[slot].ty.clone();
            is_taken = self.named("taken", Operand::boolean(is_taken)).term;
            self.write(slot, select(is_taken.clone(), &ty, own, theirs), true);
        }
        let both = self.control.accumulator.take().zip(way.accumulator);
        self.control.accumulator = both.and_then(|(own, theirs)| {
            if own.term == theirs.term {
                return Some(own);
            }
            let ty = if own.is_typed() { own.ty.clone() } else { theirs.ty.clone() };
            let [own, theirs] = [own, theirs].map(|value| value.fitted(&ty, String::new).ok());
            Some(Operand::new(select(is_taken, &ty, own?, theirs?), ty))
        });
    }
}
