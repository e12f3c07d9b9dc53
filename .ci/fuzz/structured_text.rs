#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(fbdsim::fuzzing::structured_text(text)));
