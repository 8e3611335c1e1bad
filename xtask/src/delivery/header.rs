//! The comment that starts a bundle, and by which one is recognised.

use crate::workspace::judges::NO_JUDGE;
use crate::workspace::problem::Problem;
use cargo_metadata::Edition;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// How a bundle was asked for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub own_name: &'a str,
    pub problem: &'a Problem<'a>,
    pub is_whole: bool,
    pub is_forced: bool,
}

pub fn lines(
    Request { own_name, problem, is_whole, is_forced }: Request,
    edition: Edition,
) -> Vec<String> {
    let mut command = match problem.binary.target {
        example if example.is_example() => format!("{own_name} bundle --example {}", example.name),
        _ => format!("{own_name} bundle {}", problem.id()),
    };
    if problem.builds_at_home {
        command += &format!(" --judge {NO_JUDGE}");
    } else if let Some(judge) = problem.judge.as_ref().filter(|_| problem.is_on_another_judge()) {
        command += &format!(" --judge {}", judge.name);
    }
    if is_whole {
        command += " --no-prune";
    }
    if is_forced {
        command += " --force";
    }
    let about = [problem.heading(), problem.settings.url.clone()];
    let about = about.into_iter().filter(|line| problem.is_declared && !line.is_empty());
    let forced = is_forced
        .then(|| "It was forced: it compiles, but need not have passed the checks.".into());
    about.chain([format!("Made by `{command}` for edition {edition}.")]).chain(forced).collect()
}

pub fn is_bundle(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| {
        let mut start = BufReader::new(file).lines().map_while(Result::ok).take(3);
        start.any(|line| line.starts_with("// Made by `") && line.contains("` for edition "))
    })
}
