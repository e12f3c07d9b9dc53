//! Arrays and structures, which no operator of the standard takes, as loops and branches over their parts.

use super::scope::{Place, Scope};
use crate::export::project::{Expression, Statement};
use crate::model::formula::{Counter, Formula, Operator};
use crate::value::Bounds;

/// Up to so many parts are written out one by one.
const FEW: usize = 4;

fn index_at(bounds: Bounds, position: usize) -> Formula {
    Formula::index(bounds.index(position))
}

fn is_stored(formula: &Formula) -> bool {
    match formula.operator {
        Operator::Field(_) | Operator::Element => is_stored(&formula.operands[0]),
        _ => matches!(formula.operator, Operator::Signal(_) | Operator::Previous(..) | Operator::Constant(_, Some(_))),
    }
}

/// The formula with each short array on a numbered input written out.
pub fn spread(operands: &[Formula]) -> Vec<Formula> {
    let parts = |operand: &Formula| match operand.ty.element() {
        Some((bounds, _)) if bounds.count <= FEW || operand.operator == Operator::Compose => {
            spread(&(0..bounds.count).map(|at| operand.clone().element(index_at(bounds, at))).collect::<Vec<_>>())
        }
        _ => vec![operand.clone()],
    };
    operands.iter().flat_map(parts).collect()
}

impl Scope<'_> {
    /// Where its value is. One that has to be worked out gets a variable.
    pub fn place(&mut self, formula: &Formula) -> Place {
        match (&formula.operator, &formula.operands[..]) {
            (Operator::Field(name), [whole]) => self.place(whole).field(name, self.library),
            (Operator::Element, [array, index]) => self.place(array).element(&self.operand(index, true)),
            _ => self.variable_of(formula).map(|text| Place::new(text, &formula.ty)).unwrap_or_else(|| {
                let temporary = self.temporary("whole", &formula.ty);
                self.assign(&temporary, formula);
                temporary
            }),
        }
    }

    /// A value of any type as one expression. A copy is made in `copy`, if one is needed.
    pub fn whole(&mut self, formula: &Formula, copy: impl FnOnce(&mut Self) -> Place) -> Expression {
        if formula.ty.depth() == 0 {
            return self.value(formula);
        }
        let stored =
            (is_stored(formula) || formula.as_constant().is_some()).then(|| self.place(formula).text()).flatten();
        Expression::Text(stored.unwrap_or_else(|| {
            let copy = copy(self);
            self.assign(&copy, formula);
            copy.text().unwrap_or_default()
        }))
    }

    pub fn assign(&mut self, place: &Place, formula: &Formula) {
        let (operands, text) = (&formula.operands, place.text());
        let whole = match &text {
            _ if formula.ty.depth() == 0 => Some(self.value(formula)),
            Some(_) if is_stored(formula) => self.place(formula).text().map(Expression::Text),
            _ => None,
        };
        if let Some((text, whole)) = text.zip(whole) {
            return self.statements.push(Statement::Assign(text, whole));
        }
        match (&formula.operator, formula.ty.element()) {
            (Operator::Block("SEL"), _) => {
                let condition = self.value(&operands[0]);
                let [otherwise, then] = [1, 2].map(|at| self.nested(|this| this.assign(place, &operands[at])));
                self.statements.push(Statement::If(vec![(condition, then)], otherwise));
            }
            (Operator::Block("MUX"), _) => {
                let selector = self.operand(&operands[0], false);
                let branch =
                    |(at, choice): (usize, _)| (at.to_string(), self.nested(|this| this.assign(place, choice)));
                let branches = operands[1..].iter().enumerate().map(branch).collect();
                let otherwise = self.nested(|this| this.assign(place, &Formula::zero(&formula.ty)));
                self.statements.push(Statement::Case(selector, branches, otherwise));
            }
            (Operator::Replace(path), _) => {
                self.assign(place, &operands[0]);
                let (mut part, mut indices) = (place.clone(), operands[3..].iter());
                for step in path {
                    part = match step {
                        Some(field) => part.field(field, self.library),
                        None => indices
                            .next()
                            .into_iter()
                            .fold(part, |array, index| array.element(&self.operand(index, true))),
                    };
                }
                self.when(&operands[2], |this| this.assign(&part, &operands[1]));
            }
            (Operator::Function(_), _) => {
                let value = self.value(formula);
                self.statements.push(Statement::Assign(place.text().unwrap_or_default(), value));
            }
            (_, Some((bounds, _))) if self.goes_one_by_one(formula, bounds) => {
                for index in (0..bounds.count).map(|at| index_at(bounds, at)) {
                    let element = place.clone().element(&self.value(&index));
                    self.assign(&element, &formula.clone().element(index));
                }
            }
            (_, Some((bounds, _))) => {
                let counter = Counter::new(None, bounds);
                self.for_each(std::slice::from_ref(&counter), |this| {
                    let element = place.clone().element(&this.value(&counter.formula()));
                    this.assign(&element, &formula.clone().element(counter.formula()));
                });
            }
            (_, None) => {
                for field in formula.ty.fields() {
                    let part = place.clone().field(&field.name, self.library);
                    self.assign(&part, &formula.clone().field(&field.name));
                }
            }
        }
    }

    /// A constant that no declaration can say has to, unless all its elements are the same.
    fn goes_one_by_one(&self, array: &Formula, bounds: Bounds) -> bool {
        let is_varied = || array.clone().element(Counter::new(None, bounds).formula()).operator == Operator::Element;
        let is_awkward = matches!(array.operator, Operator::Constant(_, None))
            && array.as_constant().is_some_and(|it| !self.library.can_start_at(&it));
        array.operator == Operator::Compose || array.ty.leaf_count() <= FEW || (is_awkward && is_varied())
    }

    pub fn when(&mut self, condition: &Formula, then: impl FnOnce(&mut Self)) {
        if *condition == Formula::boolean(true) {
            return then(self);
        }
        let (condition, body) = (self.value(condition), self.nested(then));
        self.statements.push(Statement::when(condition, body));
    }

    /// A block such as ADD over many values, from the left, as a running result.
    pub fn fold(&mut self, block: &'static str, whole: &Formula, operands: &[Formula]) -> Expression {
        let stems = [
            ("AND", "all_of"),
            ("OR", "any_of"),
            ("ADD", "sum"),
            ("MUL", "product"),
            ("MIN", "least"),
            ("MAX", "most"),
        ];
        let place = self.temporary(stems.iter().find(|it| it.0 == block).map_or("odd", |it| it.1), &whole.ty);
        let (text, mut first) = (place.text().unwrap_or_default(), operands[0].clone());
        while let Some((bounds, _)) = first.ty.element() {
            first = first.element(index_at(bounds, 0));
        }
        let start = match block {
            "MIN" | "MAX" => first,
            "AND" => Formula::zero(&whole.ty).inverted(),
            "MUL" => Formula::number(&whole.ty, 1),
            _ => Formula::zero(&whole.ty),
        };
        self.assign(&place, &start);
        let result = self.formula_of(text.clone(), &whole.ty);
        operands.iter().for_each(|operand| self.fold_in(block, &place, &result, operand));
        Expression::Text(text)
    }

    fn fold_in(&mut self, block: &'static str, place: &Place, result: &Formula, operand: &Formula) {
        let Some((bounds, _)) = operand.ty.element() else {
            return self.assign(place, &result.clone().combined(block, operand.clone()));
        };
        let counter = Counter::new(None, bounds);
        self.for_each(std::slice::from_ref(&counter), |this| {
            this.fold_in(block, place, result, &operand.clone().element(counter.formula()))
        });
    }
}
