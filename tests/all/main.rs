//! The tests that drive the executable. They share one binary, since each would take seconds to link.

mod allocation;
mod command_line;
mod encodings;
mod export;
mod images;
mod ladder;
mod language;
mod layers;
mod limits;
mod marking;
mod modbus;
mod operator;
mod outputs;
mod pipes;
mod plcopen;
mod process;
mod projects;
mod quality;
mod recordings;
mod render;
mod sfc;
mod shipped;
mod sokoban;
mod st;
mod support;
