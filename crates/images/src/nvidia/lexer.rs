//! Splits PTX into tokens, without its comments.

/// Yields words (directives, names and numbers), quoted strings and single punctuation marks.
#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a [u8],
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    pub fn peek(&self) -> Option<&'a [u8]> {
        self.clone().next()
    }

    /// Moves past the brace that closes one just read; false if the text ends first.
    pub fn skip_block(&mut self) -> bool {
        let mut depth = 1_usize;
        while depth > 0 {
            // Bodies are nearly all of a module, so jump to the few bytes that matter in them.
            let matters = |byte: &u8| matches!(byte, b'{' | b'}' | b'/' | b'"');
            self.advance(self.rest.iter().position(matters).unwrap_or(usize::MAX));
            match self.next() {
                Some(b"{") => depth += 1,
                Some(b"}") => depth -= 1,
                Some(_) => {}
                None => return false,
            }
        }
        true
    }

    fn advance(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Moves past `opening` bytes and then past `end`, or to the end of the text.
    fn advance_through(&mut self, opening: usize, end: &[u8]) -> &'a [u8] {
        let found = memchr::memchr_iter(end[0], &self.rest[opening..])
            .map(|at| opening + at)
            .find(|&at| self.rest[at..].starts_with(end));
        self.advance(found.map_or(usize::MAX, |at| at + end.len()))
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            self.rest = self.rest.trim_ascii_start();
            match *self.rest {
                [] => return None,
                [b'/', b'/', ..] | [b'#', ..] => self.advance_through(1, b"\n"),
                [b'/', b'*', ..] => self.advance_through(2, b"*/"),
                [b'"', ..] => return Some(self.advance_through(1, b"\"")),
                [first, ref tail @ ..] if first == b'.' || in_word(first) => {
                    // A dot starts a new word, except in a number such as 8.5.
                    let continues = |&&b: &&u8| in_word(b) || (b == b'.' && first.is_ascii_digit());
                    return Some(self.advance(1 + tail.iter().take_while(continues).count()));
                }
                _ => return Some(self.advance(1)),
            };
        }
    }
}
