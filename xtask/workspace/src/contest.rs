//! Which contest a problem is of, and under which letter, as its id, title and URL tell.

use regex_lite::Regex;
use std::sync::LazyLock;

/// Also `B2`, DMOJ's `P1` and AtCoder's `Ex`.
const LETTER: &str = r"(?:[a-z]\d?|ex)";

static ALONE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{LETTER}$")));
/// `2050A`, `abc349_a`.
static IN_ID: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^(.*\d|.+[-_])({LETTER})$")));
/// `A. Line Breaks`, `Problem A - Sum`.
static IN_TITLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^(?:problem )?({LETTER})(?:[.:]| -) ")));
static CONTEST_IN_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^.*/contests?/([^/?#]+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("the patterns are constant")
}

pub struct Seat {
    /// In lower case.
    pub contest: String,
    /// In upper case.
    pub letter: String,
}

impl Seat {
    /// The title and the URL win over the id, since problem C of abc042 is arc058_a.
    pub fn of(id: &str, title: &str, url: &str) -> Option<Seat> {
        let group = |pattern: &Regex, text: &str, index| {
            Some(pattern.captures(text)?.get(index)?.as_str().to_owned())
        };
        let letter = group(&IN_TITLE, title, 1).or_else(|| group(&IN_ID, id, 2))?;
        let numbered = || Some(id.rsplit_once('-')?.0.to_owned());
        let contest = group(&CONTEST_IN_URL, url, 1).or(group(&IN_ID, id, 1)).or_else(numbered)?;
        let contest = contest.trim_end_matches(['-', '_']).to_lowercase();
        Some(Seat { contest, letter: letter.to_uppercase() })
    }
}

pub fn is_letter(name: &str) -> bool {
    ALONE.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contest_and_the_letter_of_each_form() {
        for (id, title, url, expected) in [
            ("2050A", "", "", "2050 A"),
            ("2050B1", "B1. Sum", "https://codeforces.com/contest/2050/problem/B1", "2050 B1"),
            ("abc042_b", "", "", "abc042 B"),
            ("abc300_h", "Ex - Sum", "", "abc300 EX"),
            (
                "arc058_a",
                "C - Sum",
                "https://atcoder.jp/contests/abc042/tasks/arc058_a",
                "abc042 C",
            ),
            ("sum", "Problem D - Sum", "https://open.kattis.com/contests/x9/problems/sum", "x9 D"),
            ("345-B", "Sum", "https://cses.fi/345/task/B", "345 B"),
            ("tle17c8p1", "P1 - Sum", "https://dmoj.ca/problem/tle17c8p1", "tle17c8 P1"),
            ("timus-340-2", "B. Sum", "", "timus-340 B"),
            ("1068", "A plus B", "https://cses.fi/problemset/task/1068", ""),
            ("hello", "", "", ""),
        ] {
            let seat = Seat::of(id, title, url).map(|it| format!("{} {}", it.contest, it.letter));
            assert_eq!(seat.unwrap_or_default(), expected);
        }
    }
}
