//! The comment that starts a bundle, and by which one is recognised.

use cargo_metadata::Edition;
use ninebit_workspace::judges::NO_JUDGE;
use ninebit_workspace::problem::Problem;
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
    } else if let Some(judge) = &problem.judge
        && problem.is_on_another_judge()
    {
        command += &format!(" --judge {}", judge.name);
    }
    if is_whole {
        command += " --no-prune";
    }
    if is_forced {
        command += " --force";
    }
    let mut lines = Vec::new();
    if problem.is_declared {
        lines.extend([problem.heading(), problem.settings.url.clone()]);
        lines.retain(|line| !line.is_empty());
    }
    lines.push(format!("Made by `{command}` for edition {edition}."));
    if is_forced {
        lines.push("It was forced: it compiles, but need not have passed the checks.".into());
    }
    lines
}

pub fn is_bundle(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| {
        let mut start = BufReader::new(file).lines().map_while(Result::ok).take(3);
        start.any(|line| line.starts_with("// Made by `") && line.contains("` for edition "))
    })
}
