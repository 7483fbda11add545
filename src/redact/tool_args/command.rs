//! What the shell's parser says of a command that values go into.

use brush_parser::Token;

use crate::shell;

/// Whether the parser, which has no part in quoting a value, finds the same operators and as many words with it.
pub fn has_same_shape(before: &[u16], after: &[u16]) -> bool {
    let shape = |command: &[u16]| {
        let operator = |token: Token| if let Token::Operator(operator, _) = token { Some(operator) } else { None };
        Some(shell::tokens(&String::from_utf16_lossy(command)).ok()?.into_iter().map(operator).collect::<Vec<_>>())
    };
    shape(before).is_some_and(|before| shape(after) == Some(before))
}
