//! A URL as people paste it, with or without its scheme.

use crate::judges::{Judges, OnlineJudge};

pub struct Address<'a> {
    pub url: String,
    pub host: String,
    pub path: &'a str,
    pub query: &'a str,
    pub fragment: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(text: &'a str) -> Option<Address<'a>> {
        let is_web = |scheme: &str| ["http", "https"].contains(&scheme.to_lowercase().as_str());
        let after_scheme = text.split_once("://").filter(|(scheme, _)| is_web(scheme));
        let rest = after_scheme.map_or(text, |(_, rest)| rest);
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = host.split(':').next()?.to_lowercase().trim_start_matches("www.").to_owned();
        let is_domain = host.contains('.') && host.split('.').all(|label| !label.is_empty());
        let url = match after_scheme {
            Some(_) => text.into(),
            None if is_domain && text.contains('/') => format!("https://{text}"),
            None => return None,
        };
        Some(Address { url, host, path: path.trim_matches('/'), query, fragment })
    }

    pub fn judge<'j>(&self, judges: &'j Judges) -> Option<&'j OnlineJudge> {
        let is_under = |host: &String| format!(".{}", self.host).ends_with(&format!(".{host}"));
        judges.all().iter().find(|judge| judge.hosts.iter().any(is_under))
    }

    /// `timus` for `acm.timus.ru`, and `hdu` for `acm.hdu.edu.cn`.
    pub fn site(&self) -> &str {
        let is_category = |label: &&str| ["ac", "co", "com", "edu", "net", "org"].contains(label);
        self.host.rsplit('.').skip(1).find(|label| !is_category(label)).unwrap_or(&self.host)
    }
}

pub fn without_scheme(url: &str) -> &str {
    url.split_once("://").map_or(url, |it| it.1).trim_start_matches("www.").trim_end_matches('/')
}
