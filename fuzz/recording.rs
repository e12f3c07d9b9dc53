#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| _ = fbdsim::fuzzing::recording(text));
