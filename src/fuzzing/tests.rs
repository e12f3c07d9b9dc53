//! Damaged files give a message or run, and never a panic.

use std::panic::catch_unwind;

use super::*;
use crate::compile::library;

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

/// Gives the messages. Set `FBDSIM_SEEDS` for a longer search.
fn damage(samples: &[&str], read: fn(&str) -> Verdict) -> Vec<String> {
    samples.iter().for_each(|sample| read(sample).unwrap());
    let rounds = std::env::var("FBDSIM_SEEDS").map_or(400, |count| count.parse().unwrap());
    let refusal = |(seed, sample): (u64, &&str)| {
        let text = damaged(sample, &mut fastrand::Rng::with_seed(seed));
        catch_unwind(|| read(&text)).unwrap_or_else(|_| panic!("seed {seed} gave this text:\n{text}")).err()
    };
    let messages: Vec<_> =
        (0..rounds).zip(samples.iter().cycle()).filter_map(refusal).map(|error| error.to_string()).collect();
    assert!((1..rounds as usize).contains(&messages.len()), "{} of {rounds} were refused", messages.len());
    messages
}

#[test]
fn a_damaged_diagram_is_reported_with_its_place_or_runs() {
    let mut sources = library::standard();
    sources
        .extend(["motor_starter", "traffic_light", "star_delta", "batch"].map(|name| library::diagram(name).unwrap()));
    for message in damage(&sources.iter().map(|source| &*source.text).chain(LANGUAGE).collect::<Vec<_>>(), diagram) {
        assert!(message.starts_with("error[") && message.contains(".fbd:"), "{message}");
    }
}

#[test]
fn other_damaged_files_are_reported_or_run() {
    damage(&[include_str!("../../.ci/conveyor.xml")], project);
    damage(
        &[include_str!("../../tests/st/sorter.st"), include_str!("../../tests/st/instructions.st")],
        structured_text,
    );
    let bodies = [
        include_str!("../../tests/st/mixed.fbd"),
        include_str!("../../tests/ladder/elements.fbd"),
        include_str!("../../tests/sfc/qualifiers.fbd"),
    ];
    damage(&bodies, diagram);
    damage(&[include_str!("../../diagrams/sokoban.xsb")], levels);
    damage(&["scan,add,load,level,mode,delay,name\n0,1,,1.5,Auto,T#1s,x\n7,,3,-2,Off,,\n"], stimulus);
    damage(&[include_str!("../../tests/formats/recording-with-edit-1.jsonl")], recording);
}
