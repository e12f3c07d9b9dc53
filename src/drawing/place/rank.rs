//! Which column each part stands in, so that signals flow from left to right.

use std::collections::BTreeSet;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::{greedy_feedback_arc_set, kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::drawing::{Part, PartKind, wired_links};

/// Column 0 holds the inputs and nothing else.
pub fn ranks(parts: &[Part]) -> Vec<usize> {
    let flow = flow(parts);
    let order = toposort(&flow, None).unwrap_or_else(|_| flow.node_indices().collect());
    let mut ranks = vec![0; parts.len()];
    let around = |ranks: &[usize], node, side| -> Vec<_> {
        flow.neighbors_directed(node, side).map(|other| ranks[other.index()]).collect()
    };
    for node in order.iter().filter(|node| parts[node.index()].kind != PartKind::Input) {
        ranks[node.index()] = around(&ranks, *node, Incoming).into_iter().max().unwrap_or(0) + 1;
    }

    let is_end = |part: &Part| part.kind == PartKind::Output && part.outputs.is_empty();
    let last = parts.iter().zip(&ranks).map(|(part, rank)| rank + usize::from(!is_end(part))).max().unwrap_or(0);
    for node in order.iter().rev() {
        let part = &parts[node.index()];
        let (sources, readers) = (around(&ranks, *node, Incoming), around(&ranks, *node, Outgoing));
        let latest = readers.iter().min().map(|reader| reader - 1);
        let has_few_sources = sources.is_empty() || (sources.len() == 1 && latest != Some(last - 1));
        match part.kind {
            PartKind::Input => {}
            PartKind::Output => ranks[node.index()] = latest.unwrap_or(last),
            _ if part.feeds.is_some() || has_few_sources => ranks[node.index()] = latest.unwrap_or(ranks[node.index()]),
            _ => {}
        }
    }
    ranks
}

/// The links that are to point to the right. A loop is cut at its `prev` if it has one.
fn flow(parts: &[Part]) -> DiGraph<(), ()> {
    let graph_of = |edges: &BTreeSet<(usize, usize)>| {
        let mut graph = DiGraph::<(), ()>::new();
        parts.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges.iter().map(|(from, to)| (NodeIndex::new(*from), NodeIndex::new(*to))));
        graph
    };
    let all = || wired_links(parts).filter(|(to, link)| to.part != link.from.part);
    let loops = kosaraju_scc(&graph_of(&all().map(|(to, link)| (link.from.part, to.part)).collect()));
    let mut loop_of = vec![0; parts.len()];
    for (number, members) in loops.iter().enumerate() {
        members.iter().for_each(|node| loop_of[node.index()] = number);
    }
    let forward = all().filter(|(to, link)| !link.is_feedback || loop_of[to.part] != loop_of[link.from.part]);
    let mut edges = forward.map(|(to, link)| (link.from.part, to.part)).collect();

    // Boxes may still feed one another through unrelated pins.
    let graph = graph_of(&edges);
    for edge in greedy_feedback_arc_set(&graph) {
        edges.remove(&(edge.source().index(), edge.target().index()));
    }
    graph_of(&edges)
}
