//! Macros of a diagram whose body is Structured Text.
