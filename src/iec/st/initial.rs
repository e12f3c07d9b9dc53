//! Initial values.

use super::lexer::tokens;
use crate::iec::project::Initial;
use crate::limits;
use crate::value::Name;

/// An initial value as text, which may be a list such as `[1, 2(0)]` or `(PT := T#1s)`.
pub fn initial(text: &str) -> Initial {
    nested_initial(text.trim(), 0).unwrap_or_else(|| Initial::Simple(text.trim().to_owned()))
}

fn nested_initial(text: &str, depth: usize) -> Option<Initial> {
    let inner = |text: &str| nested_initial(text.trim(), depth + 1).unwrap_or(Initial::Simple(text.trim().to_owned()));
    let run = |item: &str| {
        let repeated =
            item.split_once('(').and_then(|(count, rest)| Some((count.trim().parse().ok()?, rest.strip_suffix(')')?)));
        let (count, value) = repeated.unwrap_or((1, item));
        (count, (!value.trim().is_empty()).then(|| inner(value)))
    };
    let member = |item: &str| item.split_once(":=").map(|(name, value)| (Name::new(name.trim()), inner(value)));
    match (text.chars().next()?, text.chars().next_back()?) {
        _ if depth > limits::DEPTH => None,
        ('[', ']') => Some(Initial::Array(items(&text[1..text.len() - 1]).map(run).collect())),
        ('(', ')') => items(&text[1..text.len() - 1]).map(member).collect::<Option<_>>().map(Initial::Struct),
        _ => None,
    }
}

/// What stands between the commas that are in no bracket and no string.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut starts) = (0, vec![0]);
    for token in tokens(list) {
        match token.text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            "," if depth == 0 => starts.push(token.range.end),
            _ => {}
        }
    }
    starts.push(list.len() + 1);
    (1..starts.len()).map(move |at| list[starts[at - 1]..starts[at] - 1].trim())
}
