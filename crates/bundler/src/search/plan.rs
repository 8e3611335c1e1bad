//! All that can differ between two tries at a bundle.

use super::failure::Unexplained;
use cargo_metadata::Edition;
use ninebit_link::Rewrites;
use ninebit_load::Reading;
use ninebit_program::Diagnostic;
use ninebit_prune::{Extent, Keep, OtherWorlds};

/// All the choices that go into one try at a bundle. The fields up to `rewrites` shape the file.
/// The others record which failures led to this plan, for the next revision and for the user's
/// notes.
#[derive(Clone)]
pub struct Plan {
    /// How each crate is loaded.
    pub reading: Reading,
    /// The worlds that are studied beside the first.
    pub worlds: OtherWorlds,
    /// What stays beyond what is known to be used.
    pub keep: Keep,
    /// The file's edition, and the code that is rewritten for it.
    pub edition: Edition,
    pub rewrites: Rewrites,

    /// The edition that the file has if nothing fails.
    pub first_edition: Edition,
    /// The judge's other editions that are still worth a try.
    pub other_editions: Vec<Edition>,
    /// Why the first edition was left, if it ever was.
    pub edition_diagnostic: Option<Diagnostic>,
    /// How many drafts have had impls put back since `keep.extent` last changed.
    pub mends: usize,
    /// The last failure because of which the libraries were made to keep more.
    pub widened_for: Option<Unexplained>,
    /// What `keep.extent` goes back to when the edition or the reading changes.
    least_extent: Extent,
}

impl Plan {
    /// The plan for the smallest file, in the first of the `editions`.
    pub fn first(editions: &[Edition], prunes: bool) -> Plan {
        let extent = if prunes { Extent::Used } else { Extent::Everything };
        Plan {
            reading: Reading::default(),
            worlds: OtherWorlds::default(),
            keep: Keep { extent, ..Keep::default() },
            edition: editions[0],
            rewrites: Rewrites::default(),
            first_edition: editions[0],
            other_editions: editions[1..].into(),
            edition_diagnostic: None,
            mends: 0,
            widened_for: None,
            least_extent: extent,
        }
    }

    /// Forgets what earlier failures have added to `keep` and `rewrites`. That is due after a
    /// change of the edition, as those failures may not come again.
    pub fn restart_drafts(&mut self) {
        self.keep = Keep { extent: self.least_extent, ..Keep::default() };
        self.rewrites = Rewrites::default();
        self.mends = 0;
        self.widened_for = None;
    }

    /// Forgets what earlier failures have added to `keep`, `rewrites` and `worlds`. That is due
    /// when the crates are loaded in another way, which gives them other texts.
    pub fn restart_study(&mut self) {
        self.worlds = OtherWorlds::default();
        self.restart_drafts();
    }
}
