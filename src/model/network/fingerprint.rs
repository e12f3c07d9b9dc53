//! Whether two networks are the same logic, whatever their gates are called and in whichever order they stand.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{BlockRef, Network, NodeKind, Selector, Term};
use crate::value::{Name, NameMap};

impl Network {
    /// The first of its variables and instances that the other network lacks, or works out in another way.
    pub fn first_difference(&self, other: &Self) -> Option<&Name> {
        let [own, theirs] = [self, other].map(fingerprints);
        let theirs: NameMap<_> = other.nodes.iter().map(|node| node.name.clone()).zip(theirs).collect();
        let named = self.nodes.iter().zip(own).filter(|(node, _)| !node.declaration.is_numbered);
        named.filter(|(node, own)| theirs.get(&node.name) != Some(own)).map(|(node, _)| &node.name).next()
    }
}

/// One for each node, of all that feeds it within a scan.
fn fingerprints(network: &Network) -> Vec<u64> {
    let (mut known, mut is_open) = (vec![0; network.nodes.len()], vec![false; network.nodes.len()]);
    let mut due: Vec<_> = (0..known.len()).map(|node| (node, false)).collect();
    while let Some((at, is_ready)) = due.pop() {
        let node = &network.nodes[at];
        if is_ready {
            let of = |term: &Term| of_term(term, network, &known);
            known[at] = match &node.kind {
                NodeKind::Input => hash(&node.name),
                NodeKind::Constant(value) => hash(value),
                NodeKind::Wire(term) => of(term),
                NodeKind::Box(call) => {
                    let inputs = call.inputs.iter().map(|input| input.term.as_ref().map(of).unwrap_or_default());
                    let typing = if let BlockRef::Primitive(_, typing) = &call.block { Some(typing) } else { None };
                    hash((of_call(call.block.name(), inputs.collect()), typing))
                }
            };
        } else if !std::mem::replace(&mut is_open[at], true) {
            due.push((at, true));
            let reads = node.kind.terms().into_iter().flat_map(Term::reads).filter(|read| !read.is_prev);
            due.extend(reads.map(|read| (read.node, false)));
        }
    }
    known
}

fn of_term(term: &Term, network: &Network, known: &[u64]) -> u64 {
    let of = |term: &Term| of_term(term, network, known);
    let of_steps = |steps: &[Selector]| Vec::from_iter(steps.iter().map(|it| it.index().map_or_else(|| hash(it), of)));
    match term {
        Term::Read(read) if read.is_prev => {
            hash((&network.nodes[read.node].name, of_steps(&read.steps), &read.initial))
        }
        Term::Read(read) if read.steps.is_empty() => known[read.node],
        Term::Read(read) => hash((known[read.node], of_steps(&read.steps))),
        Term::Apply(call) => {
            hash((of_call(&call.block.name, call.arguments.iter().map(of).collect()), Some(&call.typing)))
        }
        Term::With(whole, steps, part) => hash((of(whole), of_steps(steps), of(part))),
        Term::Open | Term::Literal(_) | Term::Formula(..) => hash(term),
    }
}

fn of_call(block: &Name, mut inputs: Vec<u64>) -> u64 {
    if block.is("AND") || block.is("OR") {
        inputs.sort_unstable();
    }
    hash((block, inputs))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
