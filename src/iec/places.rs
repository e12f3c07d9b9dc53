//! What a message calls an element: its rung or network, and what is written on it.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::project::{DrawnElement, ElementKind, Notation, Pou};

pub struct Places<'a> {
    elements: &'a [DrawnElement],
    word: &'static str,
    /// The rung or network of each element, from 1.
    numbers: Vec<usize>,
}

impl<'a> Places<'a> {
    pub fn new(pou: &'a Pou) -> Self {
        let elements = pou.elements();
        let is_title = |element: &DrawnElement| matches!(element.kind, ElementKind::Title(_));
        let numbers = if elements.iter().any(is_title) {
            let count = |titles: &mut usize, element| {
                *titles += usize::from(is_title(element));
                Some((*titles).max(1))
            };
            elements.iter().scan(0, count).collect()
        } else {
            by_wires(elements)
        };
        Self { elements, word: if pou.notation() == Notation::Ladder { "rung" } else { "network" }, numbers }
    }

    pub fn number(&self, element: usize) -> usize {
        self.numbers[element]
    }

    /// "rung 3"
    pub fn of(&self, element: usize) -> String {
        format!("{} {}", self.word, self.numbers[element])
    }

    /// "the contact `Stop`"
    pub fn name(&self, element: usize) -> String {
        let named = |kind: &str, text: &str| match text.chars().take(60).collect::<String>() {
            nothing if nothing.is_empty() => format!("a {kind} with no name"),
            text => format!("the {kind} `{text}`"),
        };
        match &self.elements[element].kind {
            ElementKind::Block { callee, instance: Some(instance) } => named(callee.as_str(), instance.as_str()),
            ElementKind::Block { callee, .. } => format!("the {} block", callee.as_str()),
            ElementKind::Variable(text) => named("variable box", text),
            ElementKind::Contact(text, _) => named("contact", text),
            ElementKind::Coil(text) => named("coil", text),
            ElementKind::Junction(name) => named("connector", name.as_str()),
            ElementKind::PowerRail => "the power rail".to_owned(),
            _ => "an element".to_owned(),
        }
    }
}

/// Elements that are wired together, other than by a power rail, share a number. These count from the top.
fn by_wires(elements: &[DrawnElement]) -> Vec<usize> {
    let counts = |at: &usize| elements[*at].is_logic();
    let mut groups = UnionFind::new(elements.len());
    for (at, element) in elements.iter().enumerate() {
        element.sources().map(|source| source.element).filter(counts).for_each(|source| _ = groups.union(at, source));
    }
    let groups = groups.into_labeling();
    let mut sizes = FxHashMap::<usize, usize>::default();
    groups.iter().for_each(|group| *sizes.entry(*group).or_default() += 1);

    let mut from_the_top: Vec<_> = (0..elements.len()).filter(counts).collect();
    from_the_top.sort_by_key(|at| elements[*at].position.y);
    // A coil, a contact or a variable box that has lost its wire belongs to the rung that it stands in.
    let needs_wire = |at: usize| elements[at].passes_power() || matches!(elements[at].kind, ElementKind::Variable(_));
    let is_stray = |at: usize| needs_wire(at) && sizes[&groups[at]] == 1 && elements[at].sources().next().is_none();
    let (mut numbers, mut of_group) = (vec![1; elements.len()], FxHashMap::default());
    for at in from_the_top.iter().copied().filter(|at| !is_stray(*at)) {
        let next = of_group.len() + 1;
        numbers[at] = *of_group.entry(groups[at]).or_insert(next);
    }
    let wired: Vec<_> = from_the_top.iter().copied().filter(|at| !is_stray(*at)).collect();
    for stray in from_the_top.into_iter().filter(|at| is_stray(*at)) {
        let y = elements[stray].position.y;
        let below = wired.partition_point(|at| (elements[*at].position.y, *at) < (y, stray));
        let near =
            wired[below.saturating_sub(1)..].iter().take(2).min_by_key(|at| (elements[**at].position.y - y).abs());
        numbers[stray] = near.map_or(1, |at| numbers[*at]);
    }
    numbers
}
