//! Several problems that are made together. Cargo reads every member each time that it is asked, so it
//! is asked once for all of them.

use super::compilers;
use super::identity::Identity;
use super::scaffold::{Made, Plan, keep_glob_alive, native};
use super::starter::Starter;
use crate::catalog::Catalog;
use crate::entry::Entry;
use crate::files::Changes;
use crate::judges::{Judges, OnlineJudge};
use crate::manifest::Manifest;
use crate::problem::Problem;
use crate::project::{PROBLEMS, Project};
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
    /// The ids and the package names that are in use, in lower case.
    taken_ids: HashSet<String>,
    taken_packages: HashSet<String>,
    pub made: Vec<Made>,
    /// The judges of the problems that were made.
    judges: Vec<OnlineJudge>,
}

/// A problem that is there already.
pub enum Twin<'w> {
    Stored(Box<Problem<'w>>),
    OfThisBatch(Made),
}

struct Known<'w> {
    home: Home<'w>,
    /// What the problem's manifest says of its page. It is `None` if the settings cannot be read.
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

    /// The problem that the plan is for, if the workspace or this batch has it already.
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
            // A folder that this batch has made is listed as a glob, so that deleting a problem's
            // folder is enough. In an older folder a glob could take in other things, so each
            // package is listed.
            if self.is_place_new {
                keep_glob_alive(self.root(), changes)?;
            }
            let members = if self.is_place_new { vec!["*".into()] } else { outsiders };
            for package in members {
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

    /// Whether the plan is for the problem of this page. `has_id` tells whether that problem has
    /// the plan's id, which decides if either has no URL.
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
        // On a site whose URLs are not known, one page may hold several problems. So the titles
        // must agree too.
        let titles_agree =
            plan.title == self.title || plan.title.is_empty() || self.title.is_empty();
        ours.has_address_of(theirs) && (ours.is_certain || titles_agree)
    }
}
