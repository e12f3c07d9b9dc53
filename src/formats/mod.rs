//! Files in and out. Whatever is opened as a diagram becomes text in the diagram language, and nothing else.

pub mod alarms;
pub mod archive;
pub mod as_test;
pub mod contacts;
pub mod decoding;
pub mod exercise;
pub mod files;
pub mod folder;
pub mod given;
pub mod hand_over;
pub mod junit;
pub mod kind;
pub mod levels;
pub mod open;
mod other_tools;
pub mod outputs;
pub mod page_link;
pub mod recording;
pub mod reference;
pub mod retained;
#[cfg(test)]
mod run_tests;
pub mod stamp;
pub mod stimulus;
pub mod table;
pub mod trace;
pub mod typed;
pub mod vcd;
