//! Enough of Rust's lexical rules to find paths.

/// Words, `::` and single signs, without comments, strings and characters.
pub fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let skipped = comment_length(text).or_else(|| literal_length(text));
        let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        let sign = if text.starts_with("::") { 2 } else { first.len_utf8() };
        let (token, rest) = text.split_at(skipped.unwrap_or(word.max(sign)));
        if skipped.is_none() && !first.is_whitespace() {
            tokens.push(token);
        }
        text = rest;
    }
    tokens
}

fn comment_length(text: &str) -> Option<usize> {
    match text.get(..2)? {
        "//" => text.find('\n').or(Some(text.len())),
        "/*" => Some(text.find("*/")? + 2),
        _ => None,
    }
}

fn literal_length(text: &str) -> Option<usize> {
    if let Some(raw) = text.strip_prefix('r').or_else(|| text.strip_prefix("br")) {
        let hashes = &raw[..raw.find(|letter| letter != '#')?];
        let inside = raw[hashes.len()..].strip_prefix('"')?;
        return Some(text.len() - inside.len() + inside.find(&format!("\"{hashes}"))? + 1 + hashes.len());
    }
    let mut letters = text.char_indices();
    let quote = letters.next().map(|(_, first)| first).filter(|first| matches!(first, '"' | '\''))?;
    let is_lifetime = quote == '\'' && !text[1..].starts_with('\\') && text.chars().nth(2) != Some('\'');
    let mut is_escaped = false;
    let is_end = |(_, letter): &(usize, char)| {
        let is_end = *letter == quote && !is_escaped;
        is_escaped = *letter == '\\' && !is_escaped;
        is_end
    };
    if is_lifetime { None } else { letters.find(is_end).map(|(at, _)| at + 1) }
}
