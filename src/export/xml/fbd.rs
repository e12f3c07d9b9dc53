//! Assignments and calls as an FBD body: one network for each, from the top down, in the order in which they run.

use super::page::{BlockPin, GAP, MARGIN, Outlet, PIN_STEP, Page, Spot, block_width, width_of};
use super::tag::Tag;
use crate::export::project::{Expression, InstanceCall, Statement};

/// What a block takes above its first pin, with the name of its instance.
const HEAD: usize = 50;

/// An expression or a call as a block with its inputs to the left of it.
struct Tree<'a> {
    block: &'a str,
    instance: Option<&'a str>,
    inputs: Vec<(String, Branch<'a>)>,
    outputs: Vec<&'a str>,
}

enum Branch<'a> {
    Text(String),
    Block(Tree<'a>),
}

/// The room that a branch takes to the left of its end, above its wire and below it.
#[derive(Clone, Copy)]
struct Room {
    width: usize,
    above: usize,
    below: usize,
}

pub fn body(statements: &[Statement]) -> Tag {
    let mut page = Page::default();
    for statement in statements {
        let (branch, targets) = match statement {
            Statement::Assign(variable, value) => (Branch::of(value), vec![variable]),
            Statement::Call(call) => {
                (Branch::of_call(call), call.outputs.iter().map(|(_, variable)| variable).collect())
            }
            Statement::Comment(text) => {
                page.comment(text);
                continue;
            }
            _ => unreachable!("a sheet has no other statements"),
        };
        let room = branch.room();
        let y = page.bottom + MARGIN + room.above;
        let outlets = branch.draw(&mut page, [MARGIN + room.width, y]);
        for (variable, outlet) in targets.into_iter().zip(outlets) {
            let turn = page.next_turn();
            page.writer(variable, [outlet.at[0] + GAP, outlet.at[1]], std::slice::from_ref(&outlet), Some(turn));
        }
        page.bottom = y + room.below;
    }
    Tag::new("FBD").children(page.elements)
}

impl<'a> Branch<'a> {
    fn of(value: &'a Expression) -> Self {
        let (block, inputs): (&str, Vec<_>) = match value {
            // The standard has no function for a sign.
            Expression::Text(_) | Expression::Operator("NEG", _) => return Self::Text(value.to_string()),
            Expression::Operator("NOT", operands) => ("NOT", vec![("IN".to_owned(), Self::of(&operands[0]))]),
            Expression::Operator(name, operands) => {
                (name, (1..).zip(operands).map(|(at, it)| (format!("IN{at}"), Self::of(it))).collect())
            }
            Expression::Function { name, inputs, .. } => {
                (name, inputs.iter().map(|(pin, it)| (pin.clone(), Self::of(it))).collect())
            }
        };
        Self::Block(Tree { block, instance: None, inputs, outputs: vec!["OUT"] })
    }

    fn of_call(call: &'a InstanceCall) -> Self {
        let enable = call.enable.iter().map(|enable| ("EN".to_owned(), Self::of(enable)));
        let inputs = enable.chain(call.inputs.iter().map(|(pin, value)| (pin.clone(), Self::of(value)))).collect();
        let outputs = call.outputs.iter().map(|(pin, _)| &**pin).collect();
        Self::Block(Tree { block: &call.block, instance: Some(&call.instance), inputs, outputs })
    }

    fn room(&self) -> Room {
        let tree = match self {
            Self::Text(text) => return Room { width: width_of(text), above: PIN_STEP / 2, below: PIN_STEP / 2 },
            Self::Block(tree) => tree,
        };
        let inputs: Vec<_> = tree.inputs.iter().map(|(_, input)| input.room()).collect();
        let (above, height) =
            (inputs.first().map_or(0, |first| first.above), inputs.iter().map(|it| it.above + it.below).sum::<usize>());
        Room {
            width: tree.width() + inputs.iter().map(|input| input.width + GAP).max().unwrap_or(0),
            above: above.max(HEAD),
            below: (height - above).max(PIN_STEP * tree.outputs.len()).max(PIN_STEP / 2),
        }
    }

    /// Its first output is at `end`.
    fn draw(&self, page: &mut Page, end: Spot) -> Vec<Outlet> {
        let tree = match self {
            Self::Text(text) => return vec![page.reader(text, end, |tag| tag)],
            Self::Block(tree) => tree,
        };
        let (left, mut inputs, mut bottom) = (end[0] - tree.width(), Vec::new(), None);
        for (pin, input) in &tree.inputs {
            let room = input.room();
            let y = bottom.map_or(end[1], |bottom| bottom + room.above);
            inputs.push(BlockPin::new(pin, y, input.draw(page, [left - GAP, y])));
            bottom = Some(y + room.below);
        }
        let (rows, turn) = (|| tree.outputs.iter().zip((end[1]..).step_by(PIN_STEP)), page.next_turn());
        let outputs = rows().map(|(pin, y)| BlockPin::new(pin, y, Vec::new())).collect();
        let named = |tag: Tag| {
            tag.with("typeName", tree.block).with_any("instanceName", tree.instance).with("executionOrderId", turn)
        };
        let element = page.block(left, tree.width(), inputs, outputs, named);
        rows().map(|(pin, y)| Outlet { element, pin: Some((*pin).to_owned()), at: [end[0], y] }).collect()
    }
}

impl Tree<'_> {
    fn width(&self) -> usize {
        block_width(self.block, self.inputs.iter().map(|(pin, _)| &**pin), self.outputs.iter().copied())
    }
}
