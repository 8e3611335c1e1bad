//! Which solutions a watcher with no id is about: those that have been saved, or whose manifest, modules
//! or cases have.

use super::list::Watchlist;
use cargo_metadata::Metadata;
use ninebit_toolchain::{dir_of, time_of};
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::entry::Entry;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Keeps track of which solutions were saved. Each is known by the path of its main file.
#[derive(Default, Serialize, Deserialize)]
pub struct Follower {
    /// When each solution had last been saved, as of the last round. It is `None` before the first
    /// round.
    times: Option<BTreeMap<PathBuf, Option<SystemTime>>>,
    last_saved: Option<PathBuf>,
    /// The solutions that were made during the watching, and that the user has not edited yet.
    /// `listen` adds their samples a moment later. That must not count as a save, or the empty
    /// template would replace a solved problem on the clipboard.
    untouched: BTreeSet<PathBuf>,
    /// The solutions that no round has finished since they were saved, the last saved last.
    unfinished: Vec<PathBuf>,
}

impl Follower {
    pub fn has_begun(&self) -> bool {
        self.times.is_some()
    }

    /// The solutions for this round, the last saved first. All others go on the list too, so that
    /// saving one starts the next round.
    pub fn choose<'c, 'w>(
        &mut self,
        catalog: &'c Catalog<'w>,
        metadata: &Metadata,
        list: &mut Watchlist,
    ) -> Vec<&'c Entry<'w>> {
        let entries = catalog.known();
        // A new package shows in the lock file, and a new binary in the current package.
        let mut packages = Vec::from_iter(entries.iter().map(|entry| entry.binary.package));
        packages.dedup_by_key(|package| &package.id);
        packages.extend(metadata.root_package());
        let solutions = entries.iter().map(|entry| entry.solution().into());
        list.add(
            metadata,
            &packages,
            solutions.chain(entries.iter().flat_map(|it| it.case_dirs())),
        );

        let mut times = Vec::from_iter(entries.iter().map(|&entry| (entry, entry.saved())));
        times.sort_by_key(|(_, time)| *time);
        let mut saves = self.saves_of_solutions(&times, list.round_start());
        let oldest_first = Vec::from_iter(times.iter().map(|(entry, _)| *entry));
        for file in list.take_saved() {
            if let Some(entry) = self.owner(&file, &oldest_first, metadata) {
                saves.push((entry.solution(), time_of(&file).or(list.round_start())));
            }
        }
        saves.sort_by_key(|(_, time)| *time);
        let mut saved = Vec::<PathBuf>::new();
        for (solution, _) in saves {
            saved.retain(|earlier| earlier != solution);
            saved.push(solution.into());
            self.untouched.remove(solution);
        }
        if saved.is_empty() {
            saved.extend(self.last_saved.take());
        }
        self.last_saved = saved.last().cloned();
        self.unfinished.retain(|solution| !saved.contains(solution));
        self.unfinished.extend(saved);
        self.times = Some(times.iter().map(|(it, time)| (it.solution().into(), *time)).collect());

        let entry_of =
            |solution: &PathBuf| entries.iter().copied().find(|it| it.solution() == solution);
        self.unfinished.iter().rev().filter_map(entry_of).collect()
    }

    /// The main files that have changed since the last round, with their times. In the first round
    /// that is the newest solution, which is the last of `times`, and any that was saved since the
    /// round began.
    fn saves_of_solutions<'w>(
        &mut self,
        times: &[(&Entry<'w>, Option<SystemTime>)],
        round_start: Option<SystemTime>,
    ) -> Vec<(&'w Path, Option<SystemTime>)> {
        let mut saves = Vec::new();
        for (index, &(entry, time)) in times.iter().enumerate() {
            let is_saved = match self.times.as_ref().map(|before| before.get(entry.solution())) {
                None => index + 1 == times.len() || time > round_start,
                Some(Some(&old)) => old != time,
                Some(None) if entry.is_edited() => true,
                Some(None) => {
                    self.untouched.insert(entry.solution().into());
                    false
                }
            };
            if is_saved {
                saves.push((entry.solution(), time));
            }
        }
        saves
    }

    /// The solution that a changed case, module or manifest belongs to. In a package with several
    /// solutions, a shared file belongs to the one that was saved last. A main file gives `None`,
    /// and so does a file of the workspace's root.
    fn owner<'e, 'w>(
        &self,
        file: &Path,
        oldest_first: &[&'e Entry<'w>],
        metadata: &Metadata,
    ) -> Option<&'e Entry<'w>> {
        let is_in = |dir: &Path| dir.canonicalize().is_ok_and(|dir| file.starts_with(dir));
        let has_case = |entry: &&Entry| entry.case_dirs().iter().any(|dir| is_in(dir));
        let has_module = |entry: &&Entry| {
            let own_dir = Path::new("src/bin").join(&entry.binary.target.name);
            is_in(&dir_of(entry.binary.package).join(own_dir))
        };
        let shares = |entry: &&Entry| {
            let dir = dir_of(entry.binary.package);
            dir != metadata.workspace_root && is_in(dir)
        };
        let newest_first = || oldest_first.iter().copied().rev();
        // The folder of one binary's cases may lie within that of the package's own.
        let depth =
            |entry: &&Entry| entry.case_dirs().map(|dir| is_in(&dir).then(|| dir.iter().count()));
        if let Some(entry) = newest_first().filter(has_case).max_by_key(depth) {
            return (!self.untouched.contains(entry.solution())).then_some(entry);
        }
        if newest_first().any(|entry| is_in(entry.solution())) {
            return None;
        }
        newest_first().find(has_module).or_else(|| newest_first().find(shares))
    }

    /// Notes that a solution was tested or bundled, whether or not it has passed.
    pub fn finish(&mut self, entry: &Entry) {
        self.unfinished.retain(|solution| solution != entry.solution());
    }
}
