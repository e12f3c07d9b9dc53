use std::fmt::Write;

use divan::Bencher;
use fbdsim::internals::{Options, Sheet, Source, compile};

/// Placing and routing the game's top level, which is its busiest sheet.
#[divan::bench(sample_count = 20)]
fn minesweeper(bencher: Bencher) {
    let program = crate::minesweeper::program();
    bencher.bench(|| Sheet::of(&program.top, &program.workspace));
}

/// Each gate reads two of the `reach` gates before it.
#[divan::bench(sample_count = 5, args = [12, 3000])]
fn three_thousand_gates(bencher: Bencher, reach: usize) {
    let (mut body, mut random) = (String::from("in g0: BOOL\n"), fastrand::Rng::with_seed(0));
    for gate in 1..=3000_usize {
        let [a, b] = [(); 2].map(|()| random.usize(gate.saturating_sub(reach)..gate));
        writeln!(body, "g{gate} = AND(g{a}, g{b})").expect("a string takes any text");
    }
    let source = Source::new("gates.fbd", &format!("diagram Gates {{\n{body}}}"));
    let program = compile(source, &|_, _| Ok(None), &Options::default()).expect("it is sound");
    bencher.bench(|| Sheet::of(&program.top, &program.workspace));
}
