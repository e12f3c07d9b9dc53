//! Ranking the entries of a list by what has been typed into its search field.

/// Lower is better, and none is no match. Letter case, hyphens and underscores make no difference.
pub fn rank<'a>(query: &str, name: &str, other_names: impl Iterator<Item = &'a str>, help: &str) -> Option<usize> {
    let (query, name, help) = (plain(query), plain(name), plain(help));
    let other_names: Vec<_> = other_names.map(plain).collect();
    let starts_word = |text: &String| format!(" {text}").contains(&format!(" {query}"));
    let matches = [
        name == query,
        other_names.contains(&query),
        name.starts_with(&query),
        other_names.iter().any(starts_word),
        name.contains(&query),
        help.contains(&query),
        query.split(' ').all(|word| name.contains(word) || help.contains(word)),
    ];
    matches.iter().position(|is_match| *is_match)
}

fn plain(text: &str) -> String {
    let words: Vec<_> = text.split(['-', '_', ' ', '\n']).filter(|word| !word.is_empty()).collect();
    // A minus sign alone is a name of SUB.
    if words.is_empty() { text.trim().to_owned() } else { words.join(" ").to_lowercase() }
}
