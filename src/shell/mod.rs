//! The one bounded parser of shell, and quoting.
//!
//! [`parse`], [`tokens`] and the two functions for a word's pieces are the only ways to the parser, and answer
//! [`Unparsed`] for what could hang it or overflow its stack. A [`Layout`] tells, in one pass over a script of any
//! size, which [`Quoting`] each character stands in, and so how a text must be written there, and
//! splits the script into [`Word`]s.

mod layout;
mod quoting;
mod syntax;
#[cfg(test)]
mod tests;
mod words;

pub use layout::{Layout, Role};
pub use quoting::{Quoting, is_inert};
pub use syntax::{Unparsed, heredoc_pieces, parse, tokens, word_pieces};
pub use words::{Use, Word};
