//! Compares an output with the answer, token by token.

/// A line's number, from 1, and its text.
pub type Line = (usize, Vec<u8>);

/// Why an output is wrong.
pub enum Difference {
    /// The lines with the first tokens that differ. `None` is the end of the text.
    Token {
        expected: Option<Line>,
        found: Option<Line>,
        position: usize,
    },
    /// The checker's message.
    Rejected(Vec<u8>),
    Flood,
}

pub fn first_difference(
    output: &[u8],
    answer: &[u8],
    tolerance: Option<f64>,
) -> Option<Difference> {
    let (mut found, mut expected) = (tokens(output), tokens(answer));
    loop {
        match (found.next(), expected.next()) {
            (None, None) => return None,
            (Some(found), Some(expected)) if agree(found.text, expected.text, tolerance) => {}
            (found, expected) => {
                let position = expected.or(found).map_or(0, |token| token.position);
                return Some(Difference::Token {
                    expected: expected.map(Token::line),
                    found: found.map(Token::line),
                    position,
                });
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a [u8],
    line: (usize, &'a [u8]),
    /// Among the tokens of its line, from 0.
    position: usize,
}

impl Token<'_> {
    fn line(self) -> Line {
        (self.line.0, self.line.1.into())
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    (1..).zip(text.split(|&byte| byte == b'\n')).flat_map(|line| {
        let words = line.1.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.enumerate().map(move |(position, text)| Token { text, line, position })
    })
}

/// The tolerance is absolute, or relative to the answer where that is larger.
fn agree(found: &[u8], expected: &[u8], tolerance: Option<f64>) -> bool {
    let number = |token| {
        std::str::from_utf8(token).ok()?.parse::<f64>().ok().filter(|number| number.is_finite())
    };
    let is_close = |tolerance| {
        Some(
            (number(found)? - number(expected)?).abs()
                <= tolerance * number(expected)?.abs().max(1.0),
        )
    };
    found == expected || tolerance.and_then(is_close) == Some(true)
}
