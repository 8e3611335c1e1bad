//! What a problem's id or URL tells about it.

use super::address::{Address, without_scheme};
use super::guessed_id::{any_id, slug, typable_id};
use crate::files::check_id;
use crate::judges::{Judges, LetterCase, OnlineJudge};
use crate::terminal::plain;
use anyhow::{Context, Result};

pub struct Identity<'j> {
    pub id: String,
    /// What its package's name starts with.
    prefix: String,
    /// Empty if it is not known.
    pub url: String,
    pub judge: Option<&'j OnlineJudge>,
    /// Whether the id is the judge's own name for the problem, and not our guess.
    pub is_certain: bool,
}

impl<'j> Identity<'j> {
    /// `chosen` is the judge that the user named, which wins over the one that the text suggests.
    pub fn parse(
        id_or_url: &str,
        judges: &'j Judges,
        chosen: Option<&'j OnlineJudge>,
    ) -> Result<Identity<'j>> {
        let text = id_or_url.trim();
        let identity = match Address::parse(text) {
            Some(address) => Identity::of_address(&address, judges)?,
            None => Identity::of_id(text, chosen.map_or(judges.all(), std::slice::from_ref))
                .unwrap_or_else(|| Identity::new(text, String::new(), chosen, None)),
        };
        check_id(&identity.id)?;
        Ok(Identity { judge: chosen.or(identity.judge), ..identity })
    }

    /// For a problem from a web page, which gets an id whatever its URL and title are.
    pub fn of_page(url: &str, title: &str, judges: &'j Judges) -> Self {
        let address = Address::parse(url);
        let judge = address.as_ref().and_then(|address| address.judge(judges));
        let own_url = address.as_ref().zip(judge).and_then(|(address, judge)| {
            let text = format!("{} {title}", address.path);
            let mut forms = judge.shared_pages.iter();
            let path = forms.find_map(|form| form.pattern.fill(&text, &form.path))?;
            Some(format!("https://{}/{path}", address.host))
        });
        let by_url = Address::parse(own_url.as_deref().unwrap_or(url))
            .and_then(|address| Identity::of_address(&address, judges).ok())
            .filter(|identity| check_id(&identity.id).is_ok());
        let by_title = Some(slug(&title.to_lowercase())).filter(|id| check_id(id).is_ok());
        let has_typable_id = address.as_ref().is_some_and(|it| typable_id(it).is_some());
        by_url.filter(|identity| identity.is_certain || has_typable_id).unwrap_or_else(|| {
            Identity::new(by_title.as_deref().unwrap_or("task"), url.into(), judge, None)
        })
    }

    /// Whether both come from the URL of one problem, or of one page.
    pub fn has_address_of(&self, other: &Identity) -> bool {
        if self.is_certain && other.is_certain {
            self.prefix == other.prefix && self.id.eq_ignore_ascii_case(&other.id)
        } else {
            without_scheme(&self.url) == without_scheme(&other.url)
        }
    }

    /// The ids that the problem could have, each with its package's name, best first. The later
    /// ones have the site and then a number in them, for when another problem has the first.
    pub fn names(&self) -> impl Iterator<Item = (String, String)> {
        let site = if self.judge.is_none() { Address::parse(&self.url) } else { None };
        let site = site.map(|address| slug(address.site())).filter(|site| !site.is_empty());
        let start = format!("{}-", site.as_ref().unwrap_or(&self.prefix));
        let longer = slug(&format!("{start}{}", self.id.trim_start_matches(&start)));
        let first = [self.id.clone(), longer.clone()];
        let ids = first.into_iter().chain((2..).map(move |number| format!("{longer}-{number}")));
        ids.map(|id| {
            let name = id.to_lowercase().replace('_', "-");
            let prefix = format!("{}-", self.prefix.to_lowercase());
            let is_prefixed = id != self.id && name.starts_with(&prefix);
            (id, if is_prefixed { name } else { prefix + &name })
        })
    }

    fn new(id: &str, url: String, judge: Option<&'j OnlineJudge>, prefix: Option<&String>) -> Self {
        let prefix = prefix.or(judge.map(|judge| judge.prefix.as_ref().unwrap_or(&judge.name)));
        let prefix = prefix.map_or("problem".into(), |prefix| slug(prefix));
        Identity { id: id.into(), prefix, url, judge, is_certain: false }
    }

    fn certain(self) -> Self {
        Identity { is_certain: true, ..self }
    }

    fn of_id(id: &str, judges: &'j [OnlineJudge]) -> Option<Self> {
        judges.iter().find_map(|judge| {
            let id = in_case_of(judge, id);
            judge.ids.iter().find_map(|form| {
                let url = form.pattern.fill(&id, form.url.as_deref().unwrap_or(""))?;
                Some(Identity::new(&id, url, Some(judge), form.prefix.as_ref()).certain())
            })
        })
    }

    fn of_address(address: &Address, judges: &'j Judges) -> Result<Self> {
        let judge = address.judge(judges);
        let url = address.url.clone();
        let identity = match judge.filter(|judge| !judge.paths.is_empty()) {
            Some(judge) => judge.paths.iter().find_map(|form| {
                let id = in_case_of(judge, &form.pattern.fill(address.path, &form.id)?);
                let id = if check_id(&id).is_ok() { id } else { slug(&id) };
                Some(Identity::new(&id, url.clone(), Some(judge), form.prefix.as_ref()).certain())
            }),
            None => typable_id(address)
                .or_else(|| any_id(address))
                .map(|id| Identity::new(&id, url, judge, None)),
        };
        identity.with_context(|| format!("{} is not the URL of one problem", plain(&address.url)))
    }
}

fn in_case_of(judge: &OnlineJudge, id: &str) -> String {
    match judge.id_case {
        Some(LetterCase::Upper) => id.to_ascii_uppercase(),
        Some(LetterCase::Lower) => id.to_ascii_lowercase(),
        None => id.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The id, the package, the judge and the URL.
    fn parse(text: &str) -> Result<[String; 4]> {
        let judges = Judges::corrected_by(&Default::default())?;
        let identity = Identity::parse(text, &judges, None)?;
        let judge = identity.judge.map_or(String::new(), |judge| judge.name.clone());
        let (id, package) = identity.names().next().unwrap();
        Ok([id, package, judge, identity.url])
    }

    #[test]
    fn an_id_tells_its_judge_and_a_url_only_where_that_is_certain() {
        let url = |path| format!("https://codeforces.com/{path}");
        for (given, expected) in [
            ("4a", ["4A", "cf-4a", "codeforces", &url("problemset/problem/4/A")]),
            ("1846E2", ["1846E2", "cf-1846e2", "codeforces", &url("problemset/problem/1846/E2")]),
            ("102697B", ["102697B", "gym-102697b", "codeforces", &url("gym/102697/problem/B")]),
            ("ABC042_C", ["abc042_c", "atcoder-abc042-c", "atcoder", ""]),
            ("awc0001_a", ["awc0001_a", "atcoder-awc0001-a", "atcoder", ""]),
            ("two_sum", ["two_sum", "problem-two-sum", "", ""]),
        ] {
            assert_eq!(parse(given).unwrap(), expected);
        }
    }

    #[test]
    fn urls_with_and_without_a_scheme() {
        for (address, expected) in [
            ("codeforces.com/contest/275/problem/a?locale=en", "275A cf-275a codeforces"),
            ("m1.codeforces.com/problemset/problem/4/A/", "4A cf-4a codeforces"),
            ("codeforc.es/contest/2050/problem/B1", "2050B1 cf-2050b1 codeforces"),
            ("codeforces.me/contest/4/problem/A", "4A cf-4a codeforces"),
            ("open.kattis.com/challenge/hello", "hello kattis-hello kattis"),
            ("codeforces.ml/contest/921/problem/01", "921-01 cf-921-01 codeforces"),
            ("codeforces.net/gym/102697/problem/053", "102697-053 gym-102697-053 codeforces"),
            ("codeforces.com/problemset/gymProblem/100001/C", "100001C gym-100001c codeforces"),
            ("codeforces.com/group/Ab/contest/219158/problem/Z", "219158Z gym-219158z codeforces"),
            (
                "codeforces.com/problemsets/acmsguru/problem/99999/100",
                "SGU100 cf-sgu100 codeforces",
            ),
            (
                "codeforces.com/edu/course/2/lesson/4/1/practice/contest/273169/problem/A",
                "273169A gym-273169a codeforces",
            ),
            ("atcoder.jp/contests/abc042/tasks/arc058_a#top", "arc058_a atcoder-arc058-a atcoder"),
            ("www.cses.fi/problemset/task/1068/", "1068 cses-1068 cses"),
            ("cses.fi/345/task/B", "345-B cses-345-b cses"),
            ("open.kattis.com/problems/hello", "hello kattis-hello kattis"),
            ("itu.kattis.com/contests/x/problems/itu.seats", "itu-seats kattis-itu-seats kattis"),
            ("judge.yosupo.jp/problem/scc", "scc yosupo-scc library-checker"),
            ("codingame.com/training/easy/onboarding", "onboarding codingame-onboarding codingame"),
            ("acm.timus.ru/problem.aspx?space=1&num=1000", "timus-1-1000 problem-timus-1-1000 "),
            ("judge.example/problem?id=5", "judge-5 problem-judge-5 "),
            ("usaco.org/index.php?page=view&cpid=1347", "usaco-1347 problem-usaco-1347 "),
            ("notcodeforces.com/contest/1/problem/A", "1-A problem-1-a "),
            ("www.luogu.com.cn/problem/P1001?contestId=7", "P1001 luogu-p1001 luogu"),
            ("dmoj.ca/problem/tle17c8p1", "tle17c8p1 dmoj-tle17c8p1 dmoj"),
            ("yukicoder.me/problems/no/9001", "9001 yukicoder-9001 yukicoder"),
        ] {
            let url = format!("https://{address}");
            for given in [address, &url] {
                let found = parse(given).unwrap();
                assert_eq!(found[..3].join(" "), expected);
                assert_eq!(found[3], url);
            }
        }
    }

    #[test]
    fn a_contest_is_no_problem() {
        for url in [
            "https://codeforces.com/contest/2050",
            "https://codeforces.com/contest/2050/problems",
            "https://atcoder.jp/contests/abc349",
            "https://atcoder.jp/contests/abc349/tasks",
            "https://open.kattis.com/contests/x/problems",
            "https://cses.fi/345/list/",
            "https://example.org/contest/7",
            "https://example.org/",
        ] {
            assert!(parse(url).unwrap_err().to_string().contains("not the URL of one problem"));
        }
    }

    #[test]
    fn unsafe_ids_are_refused() {
        for id in
            ["", "..", "../4A", "a/b", "a\\b", "-x", "a b", "é", "NUL", "com1", &"x".repeat(65)]
        {
            assert!(parse(id).unwrap_err().to_string().contains("no safe id"), "{id}");
        }
    }
}
