//! Structured Text: loading long files, and scans that loop or write into an array.

use std::sync::Arc;

use divan::Bencher;
use fbdsim::internals::{Engine, Language, Options, Source, compile};

fn engine(text: &str) -> Engine {
    let source = Source { language: Language::St, ..Source::new("workload.st", text) };
    let compiled = compile(source, &|_, _| Ok(None), &Options::default());
    Engine::new(Arc::new(compiled.unwrap_or_else(|report| panic!("{report}"))), 0)
}

/// One POU of about so many lines: sections that each have a timer, a CASE and a loop.
fn sections(lines: usize) -> String {
    let declarations = |n| format!("state{n}, sum{n} : INT; timer{n} : TON;\n");
    let statements = |n| {
        format!(
            "timer{n}(IN := state{n} = 1, PT := T#1s);
            CASE state{n} OF
                0: IF go THEN state{n} := 1; END_IF;
                1: IF timer{n}.Q THEN state{n} := 0; END_IF;
            END_CASE;
            FOR i := 1 TO count DO
                sum{n} := sum{n} + i;
            END_FOR;
            total := total + sum{n} + state{n};\n"
        )
    };
    let [declarations, statements] =
        [declarations, statements].map(|part| String::from_iter((0..lines / 10).map(part)));
    format!(
        "PROGRAM Main VAR_INPUT go : BOOL; count : INT; END_VAR VAR_OUTPUT total : INT; END_VAR
        VAR i : INT; {declarations} END_VAR {statements} END_PROGRAM"
    )
}

/// From the text to an engine that is ready to scan.
#[divan::bench(args = [10_000, 100_000], sample_count = 3)]
fn load(bencher: Bencher, lines: usize) {
    let text = sections(lines);
    bencher.bench_local(|| engine(&text));
}

/// A moving sum, with one read and one write in a scan.
#[divan::bench(args = [100, 10_000], sample_count = 200, sample_size = 1000)]
fn ring(bencher: Bencher, elements: usize) {
    let mut engine = engine(&format!(
        "PROGRAM Main VAR_OUTPUT total : UDINT; END_VAR VAR samples : ARRAY[1..{elements}] OF UDINT; head, noise : UDINT; END_VAR
        noise := noise * 1664525 + 1013904223;
        head := head MOD {elements} + 1;
        total := total - samples[head] + noise;
        samples[head] := noise;
        END_PROGRAM"
    ));
    bencher.bench_local(|| engine.scan());
}
