//! What a message calls an element: its rung or network, and what is written on it.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::project::{DrawnElement, ElementKind, Notation, Pou};
use super::tree::Destination;

pub struct Places<'a> {
    elements: &'a [DrawnElement],
    notation: Notation,
    /// The rung or network of each element: from 1 on its own sheet, and so that no two sheets share one.
    numbers: Vec<[usize; 2]>,
}

impl<'a> Places<'a> {
    pub fn new(pou: &'a Pou) -> Self {
        let elements = pou.elements();
        let (is_title, mut numbers) =
            (|element: &DrawnElement| matches!(element.kind, ElementKind::Title(_)), Vec::new());
        for (range, ..) in pou.sheets() {
            let sheet = &elements[range.clone()];
            let count = |titles: &mut usize, element| {
                *titles += usize::from(is_title(element));
                Some((*titles).max(1))
            };
            let own = if sheet.iter().any(is_title) {
                sheet.iter().scan(0, count).collect()
            } else {
                by_wires(sheet, range.start)
            };
            numbers.extend(own.into_iter().map(|number: usize| [number, range.start + number]));
        }
        Self { elements, notation: pou.notation(), numbers }
    }

    pub fn number(&self, element: usize) -> usize {
        self.numbers[element][1]
    }

    pub fn number_on_sheet(&self, element: usize) -> usize {
        self.numbers[element][0]
    }

    /// "rung 3", or "rung 1 of `Fill`" in an action.
    pub fn of(&self, element: usize) -> String {
        let action = self.elements[element].action.as_ref();
        let word = if action.map_or(self.notation, |(_, own)| *own) == Notation::Ladder { "rung" } else { "network" };
        let within = action.map(|(name, _)| format!(" of `{}`", name.as_str())).unwrap_or_default();
        format!("{word} {}{within}", self.numbers[element][0])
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
            ElementKind::Jump(Destination::Label(name)) => named("jump to", name.as_str()),
            ElementKind::Jump(_) => "the RETURN".to_owned(),
            ElementKind::Label(name) => named("label", name.as_str()),
            ElementKind::PowerRail => "the power rail".to_owned(),
            _ => "an element".to_owned(),
        }
    }
}

/// Elements that are wired together, other than by a power rail, share a number. These count from the top. `first` is the
/// position of the first of them in its POU.
fn by_wires(elements: &[DrawnElement], first: usize) -> Vec<usize> {
    let counts = |at: &usize| elements[*at].is_logic();
    let mut groups = UnionFind::new(elements.len());
    for (at, element) in elements.iter().enumerate() {
        element
            .sources()
            .map(|source| source.element - first)
            .filter(counts)
            .for_each(|source| _ = groups.union(at, source));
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
