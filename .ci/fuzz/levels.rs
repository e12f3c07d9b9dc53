#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(fbdsim::fuzzing::levels(text)));
