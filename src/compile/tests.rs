//! Damaged files give a report or a diagram that runs, and never a panic.

use std::panic::catch_unwind;
use std::sync::Arc;

use super::{Program, Workspace, library};
use crate::engine::Engine;
use crate::syntax::{Report, Source};

const SPLINTERS: &str = "( ) [ ] { } , : = . * - \" ` # é \n prev not else wrap with every in out command EN ENO SEED 0 -1 \
                         1.5 TRUE T#0s 18446744073709551615 [*] [0] [n<2] .value BOOL STRING REAL ADD SEL MUX";

const LANGUAGE: [&str; 3] = [
    include_str!("../../tests/language/scan.fbd"),
    include_str!("../../tests/language/types.fbd"),
    include_str!("../../tests/blocks/numbers.fbd"),
];

/// Drops one or two words or symbols, or puts others in their place.
fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'#' | 128..);
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let mut pieces: Vec<&[u8]> = code.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let places: Vec<_> = (0..pieces.len()).filter(|place| pieces[*place] != b" ").collect();
    let words: Vec<_> = places.iter().copied().filter(|place| is_word(&pieces[*place][0])).collect();
    let splinters: Vec<_> = SPLINTERS.split(' ').collect();
    for _ in 0..random.usize(1..3) {
        let [place, word, other] = [&places, &words, &words].map(|among| *random.choice(among).unwrap());
        match random.u8(..6) {
            0 => pieces[place] = b"",
            1 => pieces[place] = random.choice(&splinters).unwrap().as_bytes(),
            2 | 3 => pieces[word] = random.choice(&splinters).unwrap().as_bytes(),
            _ => pieces[word] = pieces[other],
        }
    }
    String::from_utf8(pieces.concat()).unwrap()
}

fn compile_and_scan(source: Source) -> Result<(), Report> {
    let workspace = Workspace::load(source, &|_, _| Ok(None))?;
    for block in workspace.standalone_blocks() {
        let program = Arc::new(Program::new(&workspace, &block, None)?);
        for test in program.tests() {
            program.script(test, &workspace.sources).map_err(|errors| workspace.report(errors))?;
        }
        Engine::new(program, 0).scan();
    }
    Ok(())
}

/// Set `DAMAGED_FILES` for a longer search.
#[test]
fn a_damaged_file_is_reported_or_runs() {
    let rounds = std::env::var("DAMAGED_FILES").map_or(400, |count| count.parse().unwrap());
    let mut sources = library::standard();
    sources.extend(["motor_starter", "traffic_light"].map(|name| library::diagram(name).unwrap()));
    sources.extend(LANGUAGE.map(|text| Source::new("language.fbd", text)));
    let mut refused = 0;
    for (seed, source) in (0..rounds).zip(sources.iter().cycle()) {
        let text = damaged(&source.text, &mut fastrand::Rng::with_seed(seed));
        let shown = catch_unwind(|| compile_and_scan(Source::new("damaged.fbd", &text)).map_err(|it| it.to_string()));
        if let Err(report) = shown.unwrap_or_else(|_| panic!("seed {seed} gave this text:\n{text}")) {
            assert!(report.starts_with("error: ") && report.contains(".fbd:"), "seed {seed}: {report}\n{text}");
            refused += 1;
        }
    }
    assert!(refused > rounds / 2 && refused < rounds, "{refused} were refused");
}
