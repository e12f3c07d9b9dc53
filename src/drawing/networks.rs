//! Dividing a sheet into networks: groups of parts that are wired together, each small enough to be taken in at once.

use std::collections::BTreeSet;

use petgraph::graph::DiGraph;
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

use super::{Part, PartKind, is_crowded, links};

const MOST_PARTS: usize = 60;
/// A sheet with few boxes is divided only if it would be wider than this.
const WIDEST_SHEET: i32 = 72;
/// The room for wires between two columns.
const CHANNEL: i32 = 2;

/// Why two statements might share a network. The best reason comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// The reader only names a pin of the source as an output.
    Terminal,
    OnlyReader,
    OneOfItsReaders,
}

impl Tie {
    /// How wide a network may grow by it, and how many rows its boxes may take, in grid units. A signal that has several
    /// readers does well as a connector, so for that a network stays within what a small screen shows.
    fn limits(self) -> (i32, i32) {
        if self == Self::OneOfItsReaders { (37, 28) } else { (50, 56) }
    }
}

/// The positions of the parts of each network. They follow the source, except that each comes after those that feed it.
pub fn networks(parts: &[Part]) -> Vec<Vec<usize>> {
    let mut grouping = Grouping::new(parts);
    let is_small = !is_crowded(parts) && grouping.width(&Vec::from_iter(0..parts.len())) <= WIDEST_SHEET;
    if is_small && parts.iter().all(|part| part.comment.is_empty()) {
        return vec![(0..parts.len()).collect()];
    }
    for (tie, source, reader) in ties(parts) {
        let [kept, other] = [source, reader].map(|statement| grouping.group_of[statement]);
        let may_join =
            || !grouping.are_both_commented(kept, other) && (is_small || grouping.fit_together(kept, other, tie));
        if kept != other && (tie == Tie::Terminal || may_join()) {
            grouping.join(kept, other);
        }
    }
    let mut networks = in_order(parts, grouping.groups);
    add_inputs(parts, &mut networks);
    networks
}

/// Each pair of statements of which the second reads the first, those that belong together most coming first.
fn ties(parts: &[Part]) -> Vec<(Tie, usize, usize)> {
    let pairs = links(parts).map(|(to, link)| (parts[link.from.part].member, parts[to.part].member));
    let pairs: BTreeSet<_> = pairs.filter(|(from, to)| from != to && parts[*from].kind != PartKind::Input).collect();
    let tie = |&(from, to): &(usize, usize)| match pairs.range((from, 0)..(from + 1, 0)).nth(1) {
        _ if parts[to].kind == PartKind::Output && parts[from].kind != PartKind::Output => (Tie::Terminal, from, to),
        None => (Tie::OnlyReader, from, to),
        Some(_) => (Tie::OneOfItsReaders, from, to),
    };
    let mut ties: Vec<_> = pairs.iter().map(tie).collect();
    // Statements under one comment join first, or they might end up under a comment that is about something else.
    let commented: BTreeSet<_> = parts.iter().filter(|part| !part.comment.is_empty()).map(|part| part.member).collect();
    let comment_over = |statement: usize| commented.range(..=statement).next_back();
    ties.sort_by_cached_key(|&(tie, from, to)| {
        (tie != Tie::Terminal && comment_over(from) != comment_over(to), tie, from.abs_diff(to))
    });
    ties
}

/// Outputs that no box feeds are put together, since each is only one line.
fn in_order(parts: &[Part], mut groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    groups.retain(|group| group.first().is_some_and(|part| parts[*part].kind != PartKind::Input));
    groups.iter_mut().for_each(|group| group.sort_unstable());
    let first_box =
        |group: &[usize]| group.iter().find(|part| !parts[**part].is_terminal()).map(|it| parts[*it].member);
    let (mut networks, bare): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| first_box(group).is_some());
    networks.sort_by_cached_key(|group| first_box(group));
    let mut networks = sources_first(parts, networks);
    networks.extend(bare.concat().chunks(MOST_PARTS).map(<[usize]>::to_vec));
    networks
}

/// Outputs are mostly declared at the top, and would otherwise be drawn above the logic that gives them.
fn sources_first(parts: &[Part], mut networks: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let members = networks.iter().enumerate().flat_map(|(at, network)| network.iter().map(move |part| (*part, at)));
    let network_of: FxHashMap<_, _> = members.collect();
    let forwards = links(parts).filter(|(_, link)| !link.is_feedback);
    let reads = forwards.filter_map(|(to, link)| Some((*network_of.get(&to.part)?, *network_of.get(&link.from.part)?)));
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = networks.iter().map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(reads.collect::<BTreeSet<_>>().into_iter().map(|(to, from)| (nodes[to], nodes[from])));
    let (mut walk, mut ordered) = (DfsPostOrder::empty(&graph), Vec::new());
    for start in nodes {
        walk.move_to(start);
        while let Some(network) = walk.next(&graph) {
            ordered.push(std::mem::take(&mut networks[network.index()]));
        }
    }
    ordered
}

/// An input stands in the first network that reads it. Those that nothing reads come last.
fn add_inputs(parts: &[Part], networks: &mut Vec<Vec<usize>>) {
    let mut left: BTreeSet<_> = (0..parts.len()).filter(|part| parts[*part].kind == PartKind::Input).collect();
    for network in &mut *networks {
        let inlets = network.iter().flat_map(|part| &parts[*part].inputs);
        let read: Vec<_> = inlets.filter_map(|inlet| left.take(&inlet.link()?.from.part)).collect();
        network.extend(read);
    }
    networks.extend((!left.is_empty()).then(|| Vec::from_iter(left)));
}

struct Grouping<'a> {
    parts: &'a [Part],
    /// For each part. A group has the number of one of its statements.
    group_of: Vec<usize>,
    groups: Vec<Vec<usize>>,
}

impl<'a> Grouping<'a> {
    /// A statement starts out with the expressions on its pins and with its terminal.
    fn new(parts: &'a [Part]) -> Self {
        let mut groups = vec![Vec::new(); parts.len()];
        parts.iter().enumerate().for_each(|(position, part)| groups[part.member].push(position));
        Self { parts, group_of: parts.iter().map(|part| part.member).collect(), groups }
    }

    fn join(&mut self, kept: usize, other: usize) {
        let moved = std::mem::take(&mut self.groups[other]);
        moved.iter().for_each(|part| self.group_of[*part] = kept);
        self.groups[kept].extend(moved);
    }

    /// Two groups that each have a comment were meant as two networks.
    fn are_both_commented(&self, first: usize, second: usize) -> bool {
        [first, second].iter().all(|group| self.groups[*group].iter().any(|part| !self.parts[*part].comment.is_empty()))
    }

    fn fit_together(&self, first: usize, second: usize, tie: Tie) -> bool {
        let (widest, most_rows) = tie.limits();
        let both = [&self.groups[first][..], &self.groups[second][..]];
        if both[0].len() + both[1].len() > MOST_PARTS {
            return false;
        }
        let joined = both.concat();
        let boxes = joined.iter().map(|part| &self.parts[*part]).filter(|part| !part.is_terminal());
        boxes.map(|part| part.height() + 1).sum::<i32>() <= most_rows && self.width(&joined) <= widest
    }

    /// About how wide a network of these parts would be: as wide as its longest chain.
    fn width(&self, group: &[usize]) -> i32 {
        let mut rights = group.iter().map(|part| (*part, None)).collect();
        group.iter().filter_map(|part| self.right_of(*part, &mut rights)).max().unwrap_or(0)
    }

    /// None for a part that is not among the keys of `rights`.
    fn right_of(&self, position: usize, rights: &mut FxHashMap<usize, Option<i32>>) -> Option<i32> {
        let known = rights.get_mut(&position)?;
        if known.is_some() {
            return *known;
        }
        // A loop ends here.
        *known = Some(0);
        let part = &self.parts[position];
        let lefts = part.inputs.iter().map(|inlet| match inlet.link() {
            Some(link) => match self.right_of(link.from.part, rights) {
                Some(source) => source + CHANNEL + inlet.lead(),
                None => link.connector_lead(),
            },
            None => inlet.lead(),
        });
        let right = lefts.max().unwrap_or(0) + part.width + part.trail();
        rights.insert(position, Some(right));
        Some(right)
    }
}
