//! What a problem's id or URL tells about it.

use crate::terminal::plain;
use anyhow::{Result, ensure};

#[derive(Debug, PartialEq)]
pub struct Identity {
    pub id: String,
    pub package: String,
    /// Empty if the judge is not known.
    pub url: String,
    /// Where the judge takes more than the default.
    pub source_limit_kb: Option<u32>,
}

/// An id becomes a file name, a folder name and a package name, on any system.
pub fn check_id(id: &str) -> Result<()> {
    let is_plain = id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    ensure!(
        is_plain && id.len() <= 64,
        "`{}` is no safe id: use up to 64 letters, digits, `_` and `-`, starting with a letter or digit",
        plain(id)
    );
    let lower = id.to_ascii_lowercase();
    let is_port = lower.len() == 4
        && (lower.starts_with("com") || lower.starts_with("lpt"))
        && is_number(&lower[3..]);
    ensure!(
        !is_port && !["con", "prn", "aux", "nul"].contains(&lower.as_str()),
        "`{id}` is no safe id: Windows reserves the name"
    );
    Ok(())
}

impl Identity {
    pub fn parse(id_or_url: &str) -> Result<Identity> {
        let text = id_or_url.trim();
        let identity = match text.strip_prefix("https://").or(text.strip_prefix("http://")) {
            Some(address) => Identity { url: text.into(), ..Identity::of_address(address) },
            None => Identity::of_id(text),
        };
        check_id(&identity.id).map(|()| identity)
    }

    fn new(judge: &str, id: String, url: String, source_limit_kb: Option<u32>) -> Identity {
        Identity {
            package: format!("{judge}-{}", id.to_lowercase().replace('_', "-")),
            id,
            url,
            source_limit_kb,
        }
    }

    fn of_id(id: &str) -> Identity {
        let (number, index) =
            id.split_at(id.find(|c: char| !c.is_ascii_digit()).unwrap_or(id.len()));
        let is_index = matches!(index.as_bytes(), [letter] | [letter, b'0'..=b'9'] if letter.is_ascii_alphabetic());
        let task = id.to_lowercase();
        let is_contest = |name: &str| {
            ["abc", "arc", "agc", "ahc"]
                .iter()
                .any(|series| name.strip_prefix(series).is_some_and(is_number))
        };
        match task.split_once('_') {
            _ if is_number(number) && is_index => Identity::codeforces(number, index),
            Some((contest, _)) if is_contest(contest) => Identity::atcoder(contest, &task),
            _ => Identity::new("problem", id.into(), String::new(), None),
        }
    }

    fn of_address(address: &str) -> Identity {
        let without_query = address.split(['?', '#']).next().unwrap_or(address);
        let parts: Vec<&str> = without_query
            .trim_start_matches("www.")
            .split('/')
            .filter(|part| !part.is_empty())
            .collect();
        match parts[..] {
            [host, .., "problem", contest, index] | [host, .., contest, "problem", index]
                if host.contains("codeforces") =>
            {
                Identity::codeforces(contest, index)
            }
            ["atcoder.jp", "contests", contest, "tasks", task] => Identity::atcoder(contest, task),
            ["cses.fi", .., task] => Identity::new("cses", task.into(), String::new(), Some(125)),
            ["judge.yosupo.jp", .., task] => {
                Identity::new("yosupo", task.into(), String::new(), Some(1024))
            }
            [_, .., last] => Identity::new("problem", last.into(), String::new(), None),
            _ => Identity::new("problem", address.into(), String::new(), None),
        }
    }

    fn codeforces(contest: &str, index: &str) -> Identity {
        let index = index.to_uppercase();
        // The Gym's contests are numbered from 100,001.
        let (judge, path) = match contest.len() {
            6.. => ("gym", format!("gym/{contest}/problem/{index}")),
            _ => ("cf", format!("problemset/problem/{contest}/{index}")),
        };
        Identity::new(
            judge,
            format!("{contest}{index}"),
            format!("https://codeforces.com/{path}"),
            None,
        )
    }

    fn atcoder(contest: &str, task: &str) -> Identity {
        Identity::new(
            "atcoder",
            task.into(),
            format!("https://atcoder.jp/contests/{contest}/tasks/{task}"),
            Some(512),
        )
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Identity;

    #[test]
    fn ids_and_urls() {
        for (given, id, package, url) in [
            ("4a", "4A", "cf-4a", "https://codeforces.com/problemset/problem/4/A"),
            ("1846E2", "1846E2", "cf-1846e2", "https://codeforces.com/problemset/problem/1846/E2"),
            ("102697B", "102697B", "gym-102697b", "https://codeforces.com/gym/102697/problem/B"),
            (
                "ABC349_E",
                "abc349_e",
                "atcoder-abc349-e",
                "https://atcoder.jp/contests/abc349/tasks/abc349_e",
            ),
            ("two_sum", "two_sum", "problem-two-sum", ""),
        ] {
            let identity = Identity::parse(given).unwrap();
            assert_eq!([identity.id, identity.package, identity.url], [id, package, url]);
        }
        for (url, id, package) in [
            ("https://codeforces.com/contest/275/problem/A?locale=en", "275A", "cf-275a"),
            ("http://m1.codeforces.com/problemset/problem/4/A/", "4A", "cf-4a"),
            ("https://atcoder.jp/contests/dp/tasks/dp_a#top", "dp_a", "atcoder-dp-a"),
            ("https://cses.fi/problemset/task/1068/", "1068", "cses-1068"),
            ("https://open.kattis.com/problems/hello", "hello", "problem-hello"),
        ] {
            let identity = Identity::parse(url).unwrap();
            assert_eq!([identity.id, identity.package, identity.url], [id, package, url]);
        }
    }

    #[test]
    fn unsafe_ids_are_refused() {
        for id in [
            "",
            "..",
            "../4A",
            "a/b",
            "a\\b",
            "-x",
            "a b",
            "é",
            "NUL",
            "com1",
            "https://x.org/",
            "https://x.org/a\"b",
            &"x".repeat(65),
        ] {
            assert!(Identity::parse(id).is_err(), "{id}");
        }
    }
}
