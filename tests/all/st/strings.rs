//! Strings and their functions.
