//! The tests that drive the executable. They share one binary, since each would take seconds to link.

mod modbus;
mod operator;
mod shipped;
mod support;
