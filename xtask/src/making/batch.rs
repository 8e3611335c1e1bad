//! Several problems that are made together. Cargo reads every member each time that it is asked, so it
//! is asked once for all of them.

use super::compilers;
use super::identity::Identity;
use super::scaffold::{Made, Plan, keep_glob_alive, native};
use super::starter::Starter;
use crate::files::Changes;
use crate::workspace::catalog::{Catalog, Entry};
use crate::workspace::judges::{Judges, OnlineJudge};
use crate::workspace::manifest::Manifest;
use crate::workspace::problem::Problem;
use crate::workspace::project::{PROBLEMS, Project};
use anyhow::{Context, Result, ensure};
use cargo_metadata::Metadata;
use ninebit_bundler::Workspace;
use ninebit_toolchain::dir_of;
use std::collections::HashSet;
use std::path::Path;

pub struct Batch<'w> {
    metadata: &'w Metadata,
    catalog: &'w Catalog<'w>,
    root_manifest: Manifest,
    /// The folder for new members, from the workspace's root, and whether the batch makes it.
    place: &'static str,
    is_place_new: bool,
    /// The workspace's problems, and then those of this batch.
    known: Vec<Known<'w>>,
    /// Both in lower case.
    taken_ids: HashSet<String>,
    taken_packages: HashSet<String>,
    pub made: Vec<Made>,
    /// The judges of those.
    judges: Vec<OnlineJudge>,
}

/// A problem that is there already.
pub enum Twin<'w> {
    Stored(Box<Problem<'w>>),
    OfThisBatch(Made),
}

struct Known<'w> {
    home: Home<'w>,
    /// None if its settings cannot be read.
    page: Option<Page<'w>>,
}

enum Home<'w> {
    Stored(&'w Entry<'w>),
    OfThisBatch(Made),
}

/// What tells whether a plan is for a known problem.
struct Page<'w> {
    identity: Identity<'w>,
    title: String,
    judge: Option<String>,
    is_declared: bool,
}

impl<'w> Batch<'w> {
    pub fn new(metadata: &'w Metadata, catalog: &'w Catalog<'w>) -> Result<Batch<'w>> {
        let root = metadata.workspace_root.as_std_path();
        let root_manifest = Manifest::of(root)?;
        let place = root_manifest.place_for_members(PROBLEMS);
        let know = |entry| {
            let page = catalog.open(entry, None).ok().map(|problem| {
                let settings = problem.settings;
                let judge = problem.judge.map(|judge| judge.name);
                let page = Page::new(&settings.url, &settings.title, judge, &catalog.config.judges);
                Page { is_declared: problem.is_declared, ..page }
            });
            Known { home: Home::Stored(entry), page }
        };
        let ids = catalog.entries().iter().flat_map(Entry::ids);
        let packages = metadata.packages.iter().map(|package| package.name.replace('_', "-"));
        Ok(Batch {
            metadata,
            catalog,
            root_manifest,
            place,
            is_place_new: !native(root, place).exists(),
            known: catalog.entries().iter().map(know).collect(),
            taken_ids: ids.map(str::to_ascii_lowercase).collect(),
            taken_packages: packages.map(|name| name.to_ascii_lowercase()).collect(),
            made: Vec::new(),
            judges: Vec::new(),
        })
    }

    /// The problem that is this very one.
    pub fn find(&self, plan: &Plan) -> Result<Option<Twin<'w>>> {
        self.first(|known| {
            let has_id = || known.has_id(&plan.identity.id);
            known.page.as_ref().map_or_else(has_id, |page| page.is_for(plan, has_id))
        })
    }

    pub fn with_id(&self, id: &str) -> Result<Option<Twin<'w>>> {
        self.first(|known| known.has_id(id))
    }

    fn first(&self, fits: impl Fn(&&Known) -> bool) -> Result<Option<Twin<'w>>> {
        let twin = |known: &Known<'w>| match &known.home {
            Home::Stored(entry) => self.catalog.open(entry, None).map(|it| Twin::Stored(it.into())),
            Home::OfThisBatch(made) => Ok(Twin::OfThisBatch(made.clone())),
        };
        self.known.iter().find(fits).map(twin).transpose()
    }

    pub fn create(&mut self, plan: &Plan, changes: &mut Changes) -> Result<Made> {
        let is_free = |(id, package): &(String, String)| {
            !self.taken_ids.contains(&id.to_ascii_lowercase())
                && !self.taken_packages.contains(package)
        };
        let (id, package) = plan.identity.names().find(is_free).context("no id is free")?;
        let made = Made { dir: native(self.root(), self.place).join(&package), id, package };
        let metadata = self.metadata;
        let config = &self.catalog.config;
        let starter = Starter { metadata, config, workspace: &self.root_manifest };
        plan.write(&made, &format!("{}{}", self.place, made.package), &starter, changes)?;

        let judge = plan.identity.judge.map(|judge| judge.name.clone());
        let page = Page::new(&plan.identity.url, &plan.title, judge, &config.judges);
        self.known.push(Known { home: Home::OfThisBatch(made.clone()), page: Some(page) });
        self.taken_ids.insert(made.id.to_ascii_lowercase());
        self.taken_packages.insert(made.package.clone());
        self.made.push(made.clone());
        self.judges.extend(plan.identity.judge.cloned());
        Ok(made)
    }

    /// Makes the new crates members of the workspace, and opens that. Only this shows that their
    /// dependencies go together with the other members'.
    pub fn enrol(&mut self, project: &Project, changes: &mut Changes) -> Result<Workspace> {
        let outsiders = self.outsiders(project)?;
        let place = self.place;
        if !outsiders.is_empty() {
            // With a glob, deleting a problem's folder is enough; but it could take in other folders.
            if self.is_place_new {
                keep_glob_alive(self.root(), changes)?;
            }
            for package in if self.is_place_new { vec!["*".into()] } else { outsiders } {
                self.root_manifest.add_member(&format!("{place}{package}"))?;
            }
            self.root_manifest.save(changes)?;
            ensure!(self.outsiders(project)?.is_empty(), "the workspace's `exclude` hides {place}");
        }
        let workspace = project.open()?;
        if !project.offline {
            compilers::fetch(&workspace.rustc, &self.judges);
        }
        Ok(workspace)
    }

    /// The new packages that are no members.
    fn outsiders(&self, project: &Project) -> Result<Vec<String>> {
        let metadata = project.survey()?;
        let members = HashSet::<&Path>::from_iter(metadata.packages.iter().map(dir_of));
        let outside = self.made.iter().filter(|made| !members.contains(&*made.dir));
        Ok(outside.map(|made| made.package.clone()).collect())
    }

    fn root(&self) -> &'w Path {
        self.metadata.workspace_root.as_std_path()
    }
}

impl Known<'_> {
    fn has_id(&self, id: &str) -> bool {
        match &self.home {
            Home::Stored(entry) => entry.has_id(id),
            Home::OfThisBatch(made) => made.id.eq_ignore_ascii_case(id),
        }
    }
}

impl<'w> Page<'w> {
    fn new(url: &str, title: &str, judge: Option<String>, judges: &'w Judges) -> Page<'w> {
        let identity = Identity::of_page(url, title, judges);
        let judge = judge.or(identity.judge.map(|judge| judge.name.clone()));
        Page { identity, title: title.into(), judge, is_declared: true }
    }

    /// `has_id` tells whether its problem has the plan's id.
    fn is_for(&self, plan: &Plan, has_id: impl Fn() -> bool) -> bool {
        let ours = &plan.identity;
        let theirs = &self.identity;
        if ours.url.is_empty() || theirs.url.is_empty() {
            let is_on_same_judge = match (ours.judge, &self.judge) {
                (Some(ours), Some(theirs)) => ours.name == *theirs,
                _ => ours.url.is_empty() || ours.is_certain && self.is_declared,
            };
            return is_on_same_judge && has_id();
        }
        // Where we cannot tell a problem from its URL, one page may hold several.
        let titles_agree =
            plan.title == self.title || plan.title.is_empty() || self.title.is_empty();
        ours.has_address_of(theirs) && (ours.is_certain || titles_agree)
    }
}
