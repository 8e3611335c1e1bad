//! Which of the program's crates the judge has, so that the bundle can leave them out.

use ninebit_program::{
    Crate, Diagnostic, Placement, Program, Provided, Result, Step, Tools, is_program,
};
use ninebit_syntax::CrateId;
use ninebit_toolchain::digest;
use std::collections::BTreeSet;

/// A crate is slow to study from this many bytes of source, counting the crates that it depends on.
const LARGE_CRATE: usize = 500_000;

/// Decides for each crate whether the judge provides it, or it goes into the bundle. A crate that
/// the judge has goes into the bundle all the same if it depends on a `shared` one.
pub fn decide_placements(program: &mut Program, shared: &BTreeSet<CrateId>) {
    let Some(judge) = program.judge else { return };
    for id in program.libraries().rev() {
        let krate = &program.crates[id];
        let is_user = |user: &&Crate| user.placement == Placement::Bundled && user.names(id);
        let users = Vec::from_iter(program.crates.iter().filter(is_user));
        let is_public = krate.package.source.as_ref().is_some_and(|source| source.is_crates_io());
        let offered = judge.crates.iter().find(|it| is_public && it.name == *krate.package.name);
        let not_provided = match offered {
            Some(offered) if !users.is_empty() => {
                mismatch(krate, offered, &users).or_else(|| sharing(program, krate, shared))
            }
            _ => None,
        };
        let placement = match (offered, &not_provided) {
            _ if users.is_empty() => Placement::BehindProvided,
            (Some(_), None) => Placement::Provided,
            _ => Placement::Bundled,
        };
        program.crates[id].placement = placement;
        program.crates[id].not_provided = not_provided;
    }
}

/// If a large dependency of the solution must go into the bundle although the judge has another
/// version of it, tells the user which version to pin. That is said once, before the long first
/// study of the crate.
pub fn announce_large_inlined(program: &Program, tools: &Tools) -> Result<()> {
    for (_, id) in program.crates[program.binary()].named_crates() {
        let krate = &program.crates[id];
        let size: usize = krate.below.iter().chain([&id]).map(|&it| program.crates[it].size).sum();
        if let Some(note) = &krate.not_provided
            && size >= LARGE_CRATE
        {
            tools.cache.entry(digest(("announced", krate.content, &note.cause)), |_| {
                tools.progress.announce(Step::Inlining(note));
                Result::<_>::Ok(())
            })?;
        }
    }
    Ok(())
}

/// The note for a crate that depends on a `shared` one.
fn sharing(program: &Program, krate: &Crate, shared: &BTreeSet<CrateId>) -> Option<Diagnostic> {
    let name = &krate.package.name;
    let other = krate.below.intersection(shared).next()?;
    let other = &program.crates[*other].package.name;
    let cause = format!("`{name}` is inlined, because the judge's has its own `{other}`");
    let way_out = format!("to leave it out, use the judge's `{other}`");
    Some(Diagnostic { place: None, cause, way_out })
}

/// The note for a crate whose version or features the judge's lacks.
fn mismatch(krate: &Crate, offered: &Provided, users: &[&Crate]) -> Option<Diagnostic> {
    let name = &offered.name;
    let version = &offered.version;
    let note = |cause, way_out| Diagnostic { place: None, cause, way_out };
    if krate.package.version != *version {
        let own = &krate.package.version;
        return Some(note(
            format!("`{name}` {own} is inlined, because the judge has {version}"),
            format!("to leave it out, {}", pin(krate, offered, users)),
        ));
    }
    let mut available = BTreeSet::new();
    let mut pending: Vec<&str> = offered.features.iter().map(String::as_str).collect();
    pending.push("default");
    while let Some(feature) = pending.pop() {
        if available.insert(feature) {
            let implied = krate.package.features.get(feature).into_iter().flatten();
            pending.extend(implied.filter_map(|feature| feature.split('/').next()));
        }
    }
    // Only the features that bundled crates ask for count. One that another of the judge's own
    // crates asks for is on at the judge too.
    let mut wanted = users.iter().flat_map(|user| features_asked(user, name));
    let lacking = wanted.find(|feature| !available.contains(feature))?;
    Some(note(
        format!("`{name}` is inlined, because the judge's lacks the feature `{lacking}`"),
        "to leave it out, do without that feature".into(),
    ))
}

/// The advice on how to get the judge's version of a crate. It depends on which of the crate's
/// `users` asks for another version.
fn pin(krate: &Crate, offered: &Provided, users: &[&Crate]) -> String {
    let Provided { name, version, .. } = offered;
    let refuses = |user: &&&Crate| {
        let mut wishes = user.package.dependencies.iter();
        wishes.any(|it| it.name == *name && user.may_use(it.kind) && !it.req.matches(version))
    };
    if let Some(user) = users.iter().filter(|it| it.is_published()).find(refuses) {
        return format!("use a version of `{}` that takes {name} {version}", user.package.name);
    }
    let mut editable = users.iter().filter(|it| !it.is_published());
    let line = format!("{name} = \"={version}\"");
    match editable.clone().find(refuses).or(editable.next()) {
        Some(user) if is_program(user.target) => format!("pin it: {line}"),
        Some(user) => format!("pin it in the Cargo.toml of `{}`: {line}", user.package.name),
        None => {
            format!("pin it: `cargo update {name}@{} --precise {version}`", krate.package.version)
        }
    }
}

/// The features that a crate turns on in its dependency `name`.
fn features_asked<'a>(user: &'a Crate, name: &str) -> Vec<&'a str> {
    let enabled = user.cfg.iter().filter(|atom| atom.name == "feature");
    let implied = enabled.filter_map(|atom| user.package.features.get(atom.value.as_ref()?));
    let passed_on: Vec<_> = implied.flatten().filter_map(|entry| entry.split_once('/')).collect();
    let mut asked = Vec::new();
    for dependency in &user.package.dependencies {
        if dependency.name == name && user.may_use(dependency.kind) {
            let alias = dependency.rename.as_deref().unwrap_or(name);
            let own = passed_on.iter().filter(|(to, _)| to.trim_end_matches('?') == alias);
            asked.extend(dependency.features.iter().map(String::as_str));
            asked.extend(own.map(|(_, feature)| feature));
        }
    }
    asked
}
