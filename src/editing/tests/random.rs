//! Random edits of the diagrams that come with fbdsim.

use fastrand::Rng;

use super::*;
use crate::compile::library;
use crate::fbd::syntax::ast::Statement;

const EDITS: usize = 24;
/// They do to the text what they do in small diagrams, but each takes long to compile.
const EDITS_OF_LARGE: usize = 8;

fn random_edit(rng: &mut Rng, edited: EditedBlock) -> Option<Edit> {
    let statement = |rng: &mut Rng| rng.choice(&edited.block.statements);
    let name = |rng: &mut Rng| statement(rng).map(|it| it.name.name.clone());
    let some = |rng: &mut Rng| (0..rng.usize(1..4)).map(|_| name(rng)).collect::<Option<Vec<_>>>();
    let pin = |rng: &mut Rng, pins: &dyn Fn(&Statement) -> Vec<Name>| {
        statement(rng).map(|it| Pin { statement: it.name.name.clone(), name: rng.choice(pins(it)) })
    };
    let input = |rng: &mut Rng| {
        pin(rng, &|it| edited.pins(it).into_iter().flat_map(|it| it.inputs).map(|it| it.name).collect())
    };
    let output = |rng: &mut Rng| pin(rng, &|it| edited.pins(it).map(|it| it.callee.outputs()).unwrap_or_default());
    let word = |rng: &mut Rng| {
        let words = ["", "x", "größe 2", "TRUE", "1 +", "T#2s", "a // b", "\"", "}", "in", "3", "INT", "out", "?"];
        words[rng.usize(..words.len())].to_owned()
    };
    let (at, widget) = (
        Point { x: rng.i32(-9..60), y: rng.i32(-9..60) },
        WidgetPath { symbol: None, steps: Vec::from_iter((0..rng.usize(1..3)).map(|_| rng.usize(..2))) },
    );
    Some(match rng.usize(..22) {
        0 => rng.choice(offers(edited))?.edit(at)?,
        1 => Edit::AddTerminal { terminal: rng.choice([Terminal::Input, Terminal::Command, Terminal::Output])?, at },
        2 => Edit::Delete(some(rng)?),
        3 => Edit::Paste { text: edited.copy(&some(rng)?), at },
        4 => Edit::Rename { from: name(rng)?, to: word(rng) },
        5 => {
            let field = rng.choice([Field::Keywords, Field::Repeats, Field::Type, Field::Value, Field::Help])?;
            Edit::Set { statement: name(rng)?, field, text: word(rng) }
        }
        6 => Edit::MakeMacro { statements: some(rng)?, name: format!("Made{}", rng.u16(..)) },
        7 | 8 => Edit::Connect { from: output(rng)?, to: input(rng)? },
        9 => Edit::Feed { to: input(rng)?, text: word(rng) },
        10 => Edit::Invert(input(rng)?),
        11 => Edit::AddInput(name(rng)?),
        12 => Edit::Move { statements: some(rng)?, by: at },
        13 => Edit::Tidy,
        14 => Edit::Note { position: rng.bool().then_some(0), text: word(rng), at },
        15 | 17 => {
            let new = rng.choice(widget_offers(edited, &WidgetPath::default()))?.widget(None);
            Edit::AddWidget { new, place: WidgetPlace { path: widget, at: rng.bool().then_some([5.0, 10.0]) } }
        }
        18 => Edit::ToggleFeedback(input(rng)?),
        19 => Edit::Neighbour {
            to: input(rng)?,
            offset: [rng.i32(-1..2), rng.i32(-1..2)],
            edge: rng.choice([Edge::Off, Edge::Wrap])?,
        },
        20 => Edit::AddEnumeration { name: word(rng), values: format!("A, {}", word(rng)), statement: name(rng)? },
        16 => Edit::SetProperties { widget, values: vec![("x".into(), word(rng))] },
        _ => Edit::DeleteWidget(widget),
    })
}

/// All comments but those in, above or behind the statements and widgets that an edit is aimed at.
fn bystanders(edited: EditedBlock, edit: &Edit) -> Vec<String> {
    let patch = Patch::new(edited);
    let aimed_at = match edit {
        Edit::Delete(names) => names.clone(),
        Edit::Set { statement, .. }
        | Edit::Connect { to: Pin { statement, .. }, .. }
        | Edit::Feed { to: Pin { statement, .. }, .. } => {
            vec![statement.clone()]
        }
        _ => Vec::new(),
    };
    let mut spans: Vec<_> = aimed_at.iter().map(|name| edited.block.statement(name).unwrap().span).collect();
    if let Edit::DeleteWidget(path) = edit {
        spans.extend(edited.widget_span(path));
    }
    let comments = edited.workspace.sources.iter().flat_map(|(file, _)| &edited.workspace.tree(file).comments);
    let comments = comments.filter(|comment| !spans.iter().any(|span| patch.with_comments(*span).contains(**comment)));
    comments.map(|comment| edited.text(*comment).to_owned()).collect()
}

fn texts(desk: &Desk) -> Vec<String> {
    desk.document.draft().sources().iter().map(|(_, source)| source.text.to_string()).collect()
}

/// Gives the number of edits that were accepted.
fn edit_at_random(name: &str, seed: u64) -> usize {
    let (mut desk, rng) = (Desk::open(name), &mut Rng::with_seed(seed));
    let program = desk.document.draft().outcome.clone().unwrap();
    if seed % 2 == 1 {
        desk.view = rng
            .choice(program.top.macros())
            .map_or(desk.view, |unit| View { is_top: unit.name == program.top.name, unit });
    }
    let (original, mut accepted) = (texts(&desk), 0);
    for _ in 0..if program.dataflow.len() > 10_000 { EDITS_OF_LARGE } else { EDITS } {
        let edited = desk.document.draft().edited_block(&desk.view).unwrap();
        let Some(edit) = random_edit(rng, edited) else { continue };
        let (comments, before, context) =
            (bystanders(edited, &edit), texts(&desk), format!("{name}, seed {seed}, {edit:?}"));
        if desk.try_apply(edit).is_err() {
            assert_eq!(texts(&desk), before, "a refusal changed the text: {context}");
            continue;
        }
        accepted += 1;
        assert!(desk.document.draft().workspace.is_some(), "it does not parse: {context}");
        let after = texts(&desk).concat();
        comments.iter().for_each(|comment| assert!(after.contains(comment), "{comment} is lost: {context}"));
    }
    let edited = texts(&desk);
    while desk.document.can_undo() {
        desk.document.undo();
    }
    assert!(texts(&desk) == original && !desk.document.has_changes(), "undo differs: {name}, seed {seed}");
    while desk.document.can_redo() {
        desk.document.redo();
    }
    assert!(texts(&desk) == edited, "redo differs: {name}, seed {seed}");
    accepted
}

/// `FBDSIM_SEEDS=100` searches further.
#[test]
fn the_text_parses_comments_survive_and_undo_restores_every_byte() {
    let seeds = std::env::var("FBDSIM_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let diagrams = library::diagrams();
    let runs = diagrams.iter().flat_map(|diagram| (0..seeds).map(move |seed| (library::diagram_name(diagram), seed)));
    assert!(runs.map(|(name, seed)| edit_at_random(name, seed)).sum::<usize>() > 80);
}
