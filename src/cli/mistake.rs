//! Saying in one sentence what was wrong with a command line.

use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::train::LATER_GAME_FLAGS;

const USAGE: &str = "Usage: crucible [COMMAND] [OPTIONS]";

/// What to print for `error`: a sentence, then the usage if a word was unknown or missing.
pub fn explain(error: &clap::Error, is_training: bool) -> String {
    let context = |kind| match error.get(kind) {
        Some(ContextValue::String(text)) => Some(text.as_str()),
        _ => None,
    };
    let unknown =
        context(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
    if let Some(flag) = unknown.filter(|flag| is_training && LATER_GAME_FLAGS.contains(flag)) {
        return format!(
            "crucible: {flag} is a flag of the WORLD game, which crucible does not play; use the original program for it"
        );
    }
    let text = error.render().to_string();
    let mut clauses = Vec::new();
    let mut usage = None;
    for paragraph in text.split("\n\n").map(str::trim) {
        if paragraph.starts_with("Usage:") {
            usage = paragraph.lines().next();
        } else if !paragraph.starts_with("For more information") {
            // A value may hold a newline, and no line of an error may start with `#`.
            let words = paragraph
                .split_whitespace()
                .filter(|word| !["error:", "tip:"].contains(word));
            clauses.push(words.collect::<Vec<_>>().join(" "));
        }
    }
    let sentence = format!("crucible: {}", clauses.join("; "));
    let lacks_value =
        error.kind() == ErrorKind::InvalidValue && context(ContextKind::InvalidValue) == Some("");
    match usage.or(lacks_value.then_some(USAGE)) {
        Some(usage) => format!("{sentence}\n{usage} (--help lists the options)"),
        None => sentence,
    }
}
