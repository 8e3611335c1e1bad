//! An id from the URL of a site whose forms are not known.

use super::address::Address;
use crate::files::{check_id, fits_id};

/// Leaves room in an id for the number that tells it from a namesake.
const LONGEST_SLUG: usize = 56;
/// A longer number, in either base, is a database's key and no name.
const LONGEST_NUMBER: usize = 8;
/// The words in a path that only announce the next part, as in `/problem/7`. Their plurals count
/// too.
const SIGNPOSTS: [&str; 3] = ["contest", "problem", "task"];

/// As much of a text as an id can hold.
pub fn slug(text: &str) -> String {
    let words = text.split(|c| !fits_id(c)).map(|word| word.trim_matches(['_', '-']));
    let mut slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    slug.truncate(LONGEST_SLUG);
    slug
}

/// An id that a person would type: the path's last part, or the numbers that a script is given.
pub fn typable_id(address: &Address) -> Option<String> {
    let parts = parts(address);
    let (&last, before) = parts.split_last()?;
    let numbers = numbers_in(address.query);
    let is_lone_letter = matches!(last.as_bytes(), [b'a'..=b'z']) && !numbers.is_empty();
    let is_script = last.is_empty() || last.contains('.') || is_signpost(last) || is_lone_letter;
    let is_key = last.len() > LONGEST_NUMBER && last.chars().all(|c| c.is_ascii_hexdigit());
    let id = if is_script && !numbers.is_empty() {
        format!("{}-{}", address.site(), numbers.join("-"))
    } else if is_script || is_key || is_contest(&parts) || check_id(last).is_err() {
        return None;
    } else if is_index(last) {
        // Every contest has an A, so the contest's name goes before it.
        let names = Vec::from_iter(before.iter().copied().filter(|part| !is_signpost(part)));
        match (names.iter().rposition(|name| has_digit(name)), last.parse::<u8>()) {
            (Some(start), _) => format!("{}-{last}", names[start..].join("-")),
            (None, Ok(_)) => return Some(last.into()),
            (None, Err(_)) => format!("{}-{last}", names.last().unwrap_or(&address.site())),
        }
    } else {
        return Some(last.into());
    };
    Some(slug(&id))
}

/// The last part of the path as an id, however unwieldy. It is for a URL that comes with no title
/// to make one from. A contest's URL has none.
pub fn any_id(address: &Address) -> Option<String> {
    let parts = parts(address);
    Some(slug(parts.last()?)).filter(|id| !id.is_empty() && !is_contest(&parts))
}

/// The parts of the path. Some sites go on with it after the `#`.
fn parts<'a>(address: &Address<'a>) -> Vec<&'a str> {
    let route = address.fragment.trim_matches('/');
    let route = route.contains('/').then(|| route.split('/')).into_iter().flatten();
    address.path.split('/').chain(route).collect()
}

/// The values that are numbers, or else those that have a digit.
fn numbers_in(query: &str) -> Vec<&str> {
    let values = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
    let (numbers, words): (Vec<_>, Vec<_>) =
        values.filter(|value| has_digit(value)).partition(|value| value.parse::<u64>().is_ok());
    if numbers.is_empty() { words } else { numbers }
}

fn is_contest(parts: &[&str]) -> bool {
    matches!(parts, [.., "contest" | "contests", _] | [.., "problems" | "tasks"])
}

fn is_signpost(part: &str) -> bool {
    SIGNPOSTS.contains(&part.strip_suffix('s').unwrap_or(part))
}

/// A problem's place in a contest: `A`, `b2` or `7`.
fn is_index(part: &str) -> bool {
    matches!(part.as_bytes(), [first] | [first, b'0'..=b'9'] if first.is_ascii_alphanumeric())
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_short_and_tells_its_contest() {
        for (url, expected) in [
            ("site.example/problem/spring24p3", "spring24p3"),
            ("site.example/problem/7", "7"),
            ("site.example/p?ID=12", "site-12"),
            ("acm.abc.edu.cn/index.php?page=view2&id=5", "abc-5"),
            ("site.example/show.jsp?id=GRL_1_A&lang=en", "site-GRL_1_A"),
            ("site.example/contest/25/problem/1", "25-1"),
            ("site.example/contest/25/problem/495", "495"),
            ("site.example/contests/spring/problems/B2", "spring-B2"),
            ("site.example/cup/2024/final/problems/A", "2024-final-A"),
            ("site.example/room.html#Spring24/problems/C", "Spring24-C"),
            ("site.example/contest/77#problem/A", "77-A"),
            ("site.example/problem/sum#author=me", "sum"),
            ("site.example/p.rb?digit+sum", ""),
            ("site.example/finals/statement.html", ""),
            ("site.example/problems/00000000004dbbd", ""),
            ("site.example/contest/round/%E6%9C%A8", ""),
            ("site.example/contest/7", ""),
        ] {
            assert_eq!(typable_id(&Address::parse(url).unwrap()).unwrap_or_default(), expected);
        }
    }
}
