//! Many small shaders in one GLSL file, each under an `#if defined(NAME)`, with its settings in a comment after it.

use std::collections::HashMap;

/// Each case's name, and its words with the name first.
pub fn list(source: &str) -> HashMap<String, Vec<&str>> {
    let body = source.lines().skip_while(|line| !line.starts_with("void "));
    let headings = body.filter_map(|line| line.split_once("defined(")?.1.split_once(')'));
    headings
        .map(|(name, rest)| (name.to_owned(), [name].into_iter().chain(rest.split_whitespace()).collect()))
        .collect()
}

/// The file with one case chosen.
pub fn choose(source: &str, name: &str) -> String {
    source.replacen('\n', &format!("\n#define {name}\n"), 1)
}
