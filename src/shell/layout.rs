//! Which quoting each character of a script stands in. It takes one pass, and never fails.

use std::ops::Range;

use super::Quoting;

/// What lies deeper is [`Quoting::Code`], and so is all that follows it.
const MAX_DEPTH: u8 = 16;

/// What a character does in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is part of a word's or a heredoc's text.
    Text,
    /// A quote or a backslash, which the shell removes.
    Quote,
    /// A blank, an operator or a heredoc's last line.
    Break,
}

/// Where one character stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub role: Role,
    pub quoting: Quoting,
    /// How many expansions are open.
    pub depth: u8,
}

/// The text that a `<<` brings.
pub struct Heredoc {
    /// Where its `<<` stands.
    pub operator: usize,
    pub tag: Vec<u8>,
    /// `<<-`, which drops the tabs that begin a line.
    pub strips_tabs: bool,
    pub body: Range<usize>,
    quoting: Quoting,
}

/// The place of each byte of a script, and its heredocs in the order of their bodies.
pub struct Layout {
    pub places: Vec<Place>,
    pub heredocs: Vec<Heredoc>,
}

impl Layout {
    pub fn of(script: &[u8]) -> Self {
        let mut reader =
            Reader { script, layout: Self { places: Vec::with_capacity(script.len()), heredocs: Vec::new() } };
        reader.commands(0);
        reader.layout.heredocs.sort_by_key(|heredoc| heredoc.body.start);
        reader.layout
    }
}

struct Reader<'a> {
    /// Cut short while a heredoc's body is read.
    script: &'a [u8],
    layout: Layout,
}

impl<'a> Reader<'a> {
    fn at(&self) -> usize {
        self.layout.places.len()
    }

    fn rest(&self) -> &'a [u8] {
        &self.script[self.at()..]
    }

    fn take(&mut self, count: usize, role: Role, quoting: Quoting, depth: u8) {
        let end = self.script.len().min(self.at().saturating_add(count));
        self.layout.places.resize(end, Place { role, quoting, depth });
    }

    /// Up to the end, or inside an expansion up to the `)` that closes it.
    fn commands(&mut self, depth: u8) {
        let (mut parentheses, mut cases, mut waiting) = (0_usize, 0_usize, Vec::new());
        let mut starts_word = true;
        while let rest @ [first, ..] = self.rest() {
            let is = |word: &[u8]| {
                starts_word
                    && rest.strip_prefix(word).is_some_and(|rest| rest.first().is_none_or(|next| ends_word(*next)))
            };
            cases = (cases + usize::from(is(b"case"))).saturating_sub(is(b"esac").into());
            match rest {
                [b')', ..] if depth > 0 && parentheses == 0 && cases == 0 => return,
                [b'#', ..] if starts_word => {
                    self.take(line_length(rest), Role::Text, Quoting::Comment, depth);
                }
                [b'(', b'(', ..] => self.arithmetic(depth + 1),
                [b'<', b'<', b'<', ..] => self.take(3, Role::Break, Quoting::Bare, depth),
                [b'<', b'<', ..] => waiting.push(self.heredoc_tag(depth)),
                [b'\\', b'\n', ..] => {
                    self.take(2, Role::Quote, Quoting::Bare, depth);
                    continue;
                }
                _ if ends_word(*first) => {
                    parentheses = (parentheses + usize::from(*first == b'(')).saturating_sub((*first == b')').into());
                    self.take(1, Role::Break, Quoting::Bare, depth);
                    if *first == b'\n' {
                        waiting.drain(..).for_each(|heredoc| self.heredoc_body(heredoc, depth));
                    }
                }
                _ => self.piece(Quoting::Bare, depth),
            }
            starts_word = ends_word(*first);
        }
    }

    /// One character, escape, quoted text or expansion.
    fn piece(&mut self, quoting: Quoting, depth: u8) {
        let bare = quoting == Quoting::Bare;
        match self.rest() {
            _ if depth >= MAX_DEPTH => self.take(usize::MAX, Role::Text, Quoting::Code, depth),
            [b'\\', b'\n', ..] => self.take(2, Role::Quote, quoting, depth),
            [b'\\', next, ..] if quoting.escapes(char::from(*next)) => {
                self.take(1, Role::Quote, quoting, depth);
                self.take(1, Role::Text, quoting, depth);
            }
            _ if quoting == Quoting::AnsiC => self.take(1, Role::Text, quoting, depth),
            [b'\'', rest @ ..] if bare => {
                self.take(1, Role::Quote, quoting, depth);
                self.take(memchr::memchr(b'\'', rest).unwrap_or(rest.len()), Role::Text, Quoting::Single, depth);
                self.take(1, Role::Quote, quoting, depth);
            }
            [b'$', b'\'', ..] if bare => self.enclosed(2, b'\'', Quoting::AnsiC, depth),
            [b'"', ..] if bare || quoting == Quoting::Default => self.enclosed(1, b'"', Quoting::Double, depth),
            [b'$', b'$', ..] => self.take(2, Role::Text, quoting, depth),
            [b'$', b'(', b'(', ..] | [b'$', b'[', ..] => self.arithmetic(depth + 1),
            [b'$', b'(', ..] => {
                self.take(2, Role::Break, Quoting::Code, depth + 1);
                self.commands(depth + 1);
                self.take(1, Role::Break, Quoting::Code, depth + 1);
            }
            [b'$', b'{', ..] => self.enclosed(2, b'}', if bare { quoting } else { Quoting::Default }, depth + 1),
            [b'`', rest @ ..] => {
                let mut escaped = false;
                let length = rest.iter().position(|byte| {
                    let closes = *byte == b'`' && !escaped;
                    escaped = *byte == b'\\' && !escaped;
                    closes
                });
                self.take(length.unwrap_or(rest.len()) + 2, Role::Text, Quoting::Code, depth + 1);
            }
            _ => self.take(1, Role::Text, quoting, depth),
        }
    }

    fn enclosed(&mut self, opening: usize, close: u8, quoting: Quoting, depth: u8) {
        self.take(opening, Role::Quote, Quoting::Bare, depth);
        while self.rest().first().is_some_and(|byte| *byte != close) {
            self.piece(quoting, depth);
        }
        self.take(1, Role::Quote, Quoting::Bare, depth);
    }

    fn arithmetic(&mut self, depth: u8) {
        let mut open = 0_usize;
        let length = self.rest().iter().position(|byte| {
            let closes = matches!(byte, b')' | b']');
            open = (open + usize::from(matches!(byte, b'(' | b'['))).saturating_sub(closes.into());
            closes && open == 0
        });
        self.take(length.map_or(usize::MAX, |length| length + 1), Role::Text, Quoting::Code, depth);
    }

    fn heredoc_tag(&mut self, depth: u8) -> Heredoc {
        let (operator, strips_tabs) = (self.at(), self.rest().starts_with(b"<<-"));
        self.take(2 + usize::from(strips_tabs), Role::Break, Quoting::Bare, depth);
        self.take(
            self.rest().iter().take_while(|byte| b" \t".contains(byte)).count(),
            Role::Break,
            Quoting::Bare,
            depth,
        );
        let start = self.at();
        while self.rest().first().is_some_and(|byte| !ends_word(*byte)) {
            self.piece(Quoting::Bare, depth);
        }
        let spelled = self.script[start..].iter().zip(&self.layout.places[start..]);
        let tag: Vec<_> = spelled.filter(|(_, place)| place.role != Role::Quote).map(|(byte, _)| *byte).collect();
        let quoting = if tag.len() == self.at() - start { Quoting::Heredoc } else { Quoting::QuotedHeredoc };
        Heredoc { operator, tag, strips_tabs, body: 0..0, quoting }
    }

    fn heredoc_body(&mut self, heredoc: Heredoc, depth: u8) {
        let is_last = |line: &[u8]| {
            let tabs = line.iter().take_while(|byte| heredoc.strips_tabs && **byte == b'\t').count();
            line[tabs..line_length(line)] == heredoc.tag
        };
        let lines = self.rest().split_inclusive(|byte| *byte == b'\n').take_while(|line| !is_last(line));
        let body = self.at()..self.at() + lines.map(<[u8]>::len).sum::<usize>();
        let whole = self.script;
        self.script = &whole[..body.end];
        if heredoc.quoting == Quoting::QuotedHeredoc {
            self.take(body.len(), Role::Text, heredoc.quoting, depth);
        }
        while !self.rest().is_empty() {
            self.piece(heredoc.quoting, depth);
        }
        self.script = whole;
        self.take(line_length(self.rest()) + 1, Role::Break, Quoting::Code, depth);
        self.layout.heredocs.push(Heredoc { body, ..heredoc });
    }
}

fn ends_word(byte: u8) -> bool {
    b" \t\n;&|<>()".contains(&byte)
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr(b'\n', text).unwrap_or(text.len())
}
