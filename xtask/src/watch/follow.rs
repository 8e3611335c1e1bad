//! Which solutions a watcher with no id is about: those that have been saved.

use super::list::Watchlist;
use crate::workspace::catalog::{Catalog, Entry};
use cargo_metadata::Metadata;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

/// Solutions go by their main files.
#[derive(Default, Serialize, Deserialize)]
pub struct Follower {
    /// Each solution's time in the last round. None before the first.
    times: Option<BTreeMap<PathBuf, Option<SystemTime>>>,
    last_saved: Option<PathBuf>,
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
        list.add(metadata, metadata.root_package(), entries.iter().map(|it| it.solution().into()));

        let mut times = Vec::from_iter(entries.iter().map(|&entry| (entry, entry.saved())));
        times.sort_by_key(|(_, time)| *time);
        let newest = times.last().map(|(entry, _)| entry.solution());
        let is_saved = |(entry, time): &&(&Entry, _)| match &self.times {
            None => Some(entry.solution()) == newest || *time > list.round_start(),
            // A problem that has only just been made must not take the clipboard from one that is solved.
            Some(before) => {
                before.get(entry.solution()).map_or_else(|| entry.is_edited(), |old| old != time)
            }
        };
        let mut saved =
            Vec::from_iter(times.iter().filter(is_saved).map(|(it, _)| it.solution().to_owned()));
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

    /// For a solution that has had its turn, whether or not it has passed.
    pub fn finish(&mut self, entry: &Entry) {
        self.unfinished.retain(|solution| solution != entry.solution());
    }
}
