//! Compares an output with the answer, token by token.

use std::collections::BTreeSet;

/// testlib adds this to a tolerance, so that a difference of exactly the tolerance passes.
const ROUNDING_SLACK: f64 = 1e-15;

/// Which differences between an output and its answer do not count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    /// Numbers may differ by this much, absolutely or relative to the answer's. Two integers may not.
    pub tolerance: Option<f64>,
    /// ASCII letters may differ in case.
    pub ignores_case: bool,
    /// The white space that counts.
    pub layout: Layout,
}

/// How much of the white space counts. That at the end of a line or of the text never does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Layout {
    /// None of it.
    #[default]
    Free,
    /// Whether there is a line break between two tokens. Blank lines do not count.
    LineBreaks,
    /// Each token must be on the line that it has in the answer.
    Lines,
    /// As `Lines`, and the spaces before each token must be the answer's.
    Spaces,
    /// The spaces before each token, and whether there is a line break. Blank lines do not count.
    SpacesAndLineBreaks,
}

/// The first tokens that differ. `None` is the end of the text.
#[derive(Debug)]
pub struct Mismatch {
    /// The answer's.
    pub expected: Option<Token>,
    /// The output's.
    pub found: Option<Token>,
    /// A comparison under which all of the output would pass.
    pub remedy: Option<Remedy>,
}

/// A word in its place.
#[derive(Clone, Copy, Debug)]
pub struct Token<Text = Vec<u8>> {
    /// The word.
    pub text: Text,
    /// The white space before it on its line.
    pub gap: Text,
    /// Its whole line.
    pub line: Text,
    /// The line's number, from 1.
    pub line_number: usize,
    /// How many words come before it on the line.
    pub position: usize,
}

/// One change to a [`Comparison`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// Setting `ignores_case`.
    IgnoreCase,
    /// Setting the `layout` to [`Layout::Free`].
    IgnoreLines,
    /// Setting this `tolerance`.
    Tolerance(f64),
}

type Pair<'a> = [Option<Token<&'a [u8]>>; 2];

impl Comparison {
    /// Where the output goes wrong, if it does.
    pub fn mismatch(self, output: &[u8], answer: &[u8]) -> Option<Mismatch> {
        let pair = self.first_difference(output, answer)?;
        let mut remedies = vec![Remedy::IgnoreCase, Remedy::IgnoreLines];
        if self.tolerance.is_none() {
            remedies.extend([1e-9, 1e-6, 1e-4].map(Remedy::Tolerance));
        }
        let mends = |remedy: &Remedy| self.with(*remedy).first_difference(output, answer).is_none();
        let [found, expected] = pair.map(|token| {
            let Token { text, gap, line, line_number, position } = token?;
            Some(Token {
                text: text.into(),
                gap: gap.into(),
                line: line.into(),
                line_number,
                position,
            })
        });
        Some(Mismatch { expected, found, remedy: remedies.into_iter().find(mends) })
    }

    /// The numbers of the lines that differ, in the output and in the answer.
    pub fn differing_lines(self, output: &[u8], answer: &[u8]) -> [BTreeSet<usize>; 2] {
        let texts = [output, answer].map(<[u8]>::trim_ascii_end);
        let [found, expected] = texts.map(|text| Vec::from_iter(text.split(|&it| it == b'\n')));
        // If both have as many lines, each pair is compared by itself. A surplus token in one line
        // then does not make all later lines differ.
        if found.len() == expected.len() {
            let pairs = (1..).zip(found.into_iter().zip(expected));
            let wrong = pairs.filter(|(_, (a, b))| self.differences(a, b).next().is_some());
            let numbers = BTreeSet::from_iter(wrong.map(|(number, _)| number));
            return [numbers.clone(), numbers];
        }
        [0, 1].map(|side| {
            let tokens = self.differences(output, answer).filter_map(|pair| pair[side]);
            tokens.map(|token| token.line_number).collect()
        })
    }

    fn with(self, remedy: Remedy) -> Comparison {
        match remedy {
            Remedy::IgnoreCase => Comparison { ignores_case: true, ..self },
            Remedy::IgnoreLines => Comparison { layout: Layout::Free, ..self },
            Remedy::Tolerance(tolerance) => Comparison { tolerance: Some(tolerance), ..self },
        }
    }

    fn first_difference<'a>(self, output: &'a [u8], answer: &'a [u8]) -> Option<Pair<'a>> {
        if output == answer { None } else { self.differences(output, answer).next() }
    }

    fn differences<'a>(self, output: &'a [u8], answer: &'a [u8]) -> impl Iterator<Item = Pair<'a>> {
        let mut found = tokens(output);
        let mut expected = tokens(answer);
        let pairs = std::iter::repeat_with(move || [found.next(), expected.next()]);
        pairs.take_while(|pair| pair.iter().any(Option::is_some)).filter(move |pair| match pair {
            [Some(found), Some(expected)] => {
                !(self.stand_alike(found, expected) && self.agree(found.text, expected.text))
            }
            _ => true,
        })
    }

    fn stand_alike(self, found: &Token<&[u8]>, expected: &Token<&[u8]>) -> bool {
        let has_same_break = (found.position == 0) == (expected.position == 0);
        let has_same_line = found.line_number == expected.line_number;
        let has_same_spaces = found.gap == expected.gap;
        match self.layout {
            Layout::Free => true,
            Layout::LineBreaks => has_same_break,
            Layout::Lines => has_same_line,
            Layout::Spaces => has_same_line && has_same_spaces,
            Layout::SpacesAndLineBreaks => has_same_break && has_same_spaces,
        }
    }

    fn agree(self, found: &[u8], expected: &[u8]) -> bool {
        found == expected
            || self.ignores_case && found.eq_ignore_ascii_case(expected)
            || self.tolerance.is_some_and(|tolerance| are_close(found, expected, tolerance))
    }
}

/// Whether two tokens are numbers within the `tolerance`. Two integers must be equal, as they would
/// have to be for a problem's own checker.
fn are_close(found: &[u8], expected: &[u8], tolerance: f64) -> bool {
    if let (Some(found), Some(expected)) = (integer(found), integer(expected)) {
        return found == expected;
    }
    let number = |text| str::from_utf8(text).ok()?.parse::<f64>().ok().filter(|it| it.is_finite());
    let (Some(found), Some(expected)) = (number(found), number(expected)) else { return false };
    (found - expected).abs() <= (tolerance + ROUNDING_SLACK) * expected.abs().max(1.0)
}

/// For an integer of any length: whether it is below zero, and its digits without leading zeros.
fn integer(text: &[u8]) -> Option<(bool, &[u8])> {
    let ([b'-' | b'+', digits @ ..] | digits) = text;
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    let significant = &digits[zeros..];
    Some((text[0] == b'-' && !significant.is_empty(), significant))
}

fn tokens(text: &[u8]) -> impl Iterator<Item = Token<&[u8]>> {
    (1..).zip(text.split(|&byte| byte == b'\n')).flat_map(|(line_number, line)| {
        let mut rest = line;
        (0..).map_while(move |position| {
            let (gap, after) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
            let text = after.split(u8::is_ascii_whitespace).next().filter(|it| !it.is_empty())?;
            rest = &after[text.len()..];
            Some(Token { text, gap, line, line_number, position })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `None` for a pass.
    fn remedy(comparison: Comparison, output: &str, answer: &str) -> Option<Option<Remedy>> {
        comparison.mismatch(output.as_bytes(), answer.as_bytes()).map(|mismatch| mismatch.remedy)
    }

    #[test]
    fn the_tolerance_includes_its_edge() {
        let close = Comparison::default().with(Remedy::Tolerance(1e-6));
        for (output, answer) in [("0.500001", "0.500000"), ("-1000001", "-1e6"), ("a 1", "a 1.0")] {
            assert_eq!(remedy(close, output, answer), None, "{output}");
        }
        for (output, answer) in [("0.5000011", "0.5"), ("1000002", "1e6"), ("NaN", "1"), ("", "0")]
        {
            assert_eq!(remedy(close, output, answer), Some(None), "{output}");
        }
    }

    #[test]
    fn two_integers_must_be_equal_under_any_tolerance() {
        let close = Comparison::default().with(Remedy::Tolerance(1e-6));
        for (output, answer) in [("2.0000001", "2"), ("-0", "0"), ("+07", "7"), ("1000001", "1e6")]
        {
            assert_eq!(remedy(close, output, answer), None, "{output}");
        }
        let long = "9".repeat(50);
        for (output, answer) in
            [("1000000119", "1000000000"), ("-1", "1"), (&format!("{long}1"), &format!("{long}2"))]
        {
            assert_eq!(remedy(close, output, answer), Some(None), "{output}");
        }
        let plain = Comparison::default();
        assert_eq!(remedy(plain, "0.5000001 1000000119", "0.5 1000000000"), Some(None));
    }

    #[test]
    fn a_remedy_is_named_only_if_it_mends_everything() {
        let plain = Comparison::default();
        let strict = Comparison { layout: Layout::Lines, ..plain };
        assert_eq!(remedy(plain, "Yes no", "YES NO"), Some(Some(Remedy::IgnoreCase)));
        assert_eq!(remedy(plain, "Yes no", "YES YES"), Some(None));
        assert_eq!(remedy(plain, "0.3333333", "0.333333333"), Some(Some(Remedy::Tolerance(1e-6))));
        assert_eq!(remedy(plain, "1000000000001", "1000000000000"), Some(None));
        assert_eq!(remedy(plain, "1\n2", "1 2"), None);
        assert_eq!(remedy(strict, "1\n2", "1 2"), Some(Some(Remedy::IgnoreLines)));
        assert_eq!(remedy(strict, "1  2 \r\n\n", "1 2"), None);
    }

    /// Each layout against a plain statement of its rule, on every pair of short texts.
    #[test]
    fn each_layout_minds_its_own_white_space() {
        let texts = Vec::from_iter((0..3usize.pow(5)).map(|code| {
            String::from_iter((0..5).map(|at| [' ', 'a', '\n'][code / 3usize.pow(at) % 3]))
        }));
        let squeezed = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
        let essence = |layout, text: &str| -> Vec<String> {
            let lines = text.trim_end().lines();
            match layout {
                Layout::Free => vec![squeezed(text)],
                Layout::LineBreaks => lines.map(squeezed).filter(|it| !it.is_empty()).collect(),
                Layout::Lines => lines.map(squeezed).collect(),
                Layout::Spaces => lines.map(|line| line.trim_end().into()).collect(),
                Layout::SpacesAndLineBreaks => {
                    lines.map(str::trim_end).filter(|it| !it.is_empty()).map(String::from).collect()
                }
            }
        };
        for layout in [
            Layout::Free,
            Layout::LineBreaks,
            Layout::Lines,
            Layout::Spaces,
            Layout::SpacesAndLineBreaks,
        ] {
            let comparison = Comparison { layout, ..Comparison::default() };
            let known = Vec::from_iter(texts.iter().map(|text| (text, essence(layout, text))));
            for ((output, a), (answer, b)) in
                known.iter().flat_map(|a| known.iter().map(move |b| (a, b)))
            {
                let difference = comparison.first_difference(output.as_bytes(), answer.as_bytes());
                assert_eq!(difference.is_none(), a == b, "{layout:?} {output:?} {answer:?}");
            }
        }
    }

    #[test]
    fn the_lines_that_differ_are_those_that_the_comparison_minds() {
        let lines = |output: &str, answer: &str| {
            let close = Comparison::default().with(Remedy::Tolerance(1e-6));
            close.differing_lines(output.as_bytes(), answer.as_bytes()).map(Vec::from_iter)
        };
        assert_eq!(lines("1 9\n2.0\n4\n", "1\n2\n3\n\n"), [[1, 3], [1, 3]]);
        assert_eq!(lines("1\n5\n3\n", "1 2 3\n"), [[2], [1]]);
        assert_eq!(lines("1\n", "1\n2\n3\n"), [vec![], vec![2, 3]]);
    }
}
