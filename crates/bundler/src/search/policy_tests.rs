//! Each row of the policy, by the plans that a series of failures leads to.

use super::failure::{Failure, Unexplained};
use super::plan::Plan;
use super::policy::revise;
use cargo_metadata::Edition::{E2021, E2024};
use ninebit_link::{Rewrite, Rewrites};
use ninebit_program::{Diagnostic, Error, LoadMode};
use ninebit_prune::{Extent, OtherWorlds, UnitId};
use ninebit_syntax::{CrateId, Origin};

fn kit() -> CrateId {
    CrateId::from(0)
}

fn diagnostic(cause: &str) -> Diagnostic {
    Diagnostic { place: None, cause: cause.into(), way_out: String::new() }
}

fn unexplained(cause: &str, written_out: Option<CrateId>) -> Failure {
    Failure::Unexplained(Unexplained { diagnostic: diagnostic(cause), written_out })
}

fn edition(cause: &str) -> Failure {
    Failure::Edition(Rewrites::default(), diagnostic(cause))
}

fn missing() -> Failure {
    Failure::MissingImpls([UnitId::root(kit())].into(), diagnostic("missing"))
}

/// For a solution of 2024 with a library of 2021, and a judge that has both. A refusal is its cause.
fn after(failures: impl IntoIterator<Item = Failure>) -> Result<Plan, String> {
    let first = Plan::first(&[E2024, E2021], true);
    failures.into_iter().try_fold(first, revise).map_err(|error| match error {
        Error::Refused(diagnostic) => diagnostic.cause,
        other => panic!("{other}"),
    })
}

#[test]
fn a_crate_keeps_its_calls_is_left_out_and_is_refused() {
    let plan = |count| after((0..count).map(|_| Failure::Crate(kit(), diagnostic("bad"))));
    assert!(plan(1).unwrap().reading.modes[&kit()] == LoadMode::AsWritten(Some(diagnostic("bad"))));
    assert!(plan(2).unwrap().reading.modes[&kit()] == LoadMode::Failed(diagnostic("bad")));
    assert_eq!(plan(3).err().unwrap(), "bad");
}

#[test]
fn a_paste_is_flattened_in_each_mode() {
    let reading = |count| {
        let plan = after((0..count).map(|_| Failure::Paste(kit(), diagnostic("bad")))).unwrap();
        (plan.reading.flattened.len(), plan.reading.modes.len())
    };
    assert_eq!([1, 2, 3].map(reading), [(1, 0), (0, 1), (1, 1)]);
}

#[test]
fn another_reading_forgets_what_was_kept() {
    let worlds = Failure::NewWorlds(OtherWorlds { crates: [kit()].into(), ..Default::default() });
    let reached = Failure::StubsReached([UnitId::root(kit())].into());
    let plan = after([Failure::DraftTooLarge, missing(), reached, worlds]).unwrap();
    let sizes =
        [plan.keep.restored.len(), plan.keep.restored_bodies.len(), plan.worlds.crates.len()];
    assert!(plan.keep.has_stubs && sizes == [1, 1, 1]);
    let plan = revise(plan, Failure::SharedCrate(kit())).unwrap();
    assert!(plan.reading.shared.contains(&kit()));
    assert!(after([Failure::Neighbour]).unwrap().reading.studies_neighbours);
    assert!(!plan.keep.has_stubs && plan.keep.restored.is_empty() && plan.worlds.crates.is_empty());
}

#[test]
fn after_twelve_mends_every_impl_stays() {
    let extent = |count| after((0..count).map(|_| missing())).unwrap().keep.extent;
    assert_eq!([12, 13, 14].map(extent), [Extent::Used, Extent::AllImpls, Extent::AllImpls]);
}

#[test]
fn what_no_extent_mends_is_blamed_on_the_macro_calls_and_then_on_the_edition() {
    let four =
        |written_out| ["a", "b", "c", "in unused code"].map(|it| unexplained(it, written_out));
    let plan = after(four(Some(kit()))).unwrap();
    assert!(plan.reading.modes[&kit()] == LoadMode::AsWritten(Some(diagnostic("c"))));
    assert_eq!((plan.keep.extent, plan.edition), (Extent::Used, E2024));
    assert_eq!(after(four(None)).unwrap().edition, E2021);
    assert_eq!(after(four(None).into_iter().chain(four(None))).err().unwrap(), "c");
}

#[test]
fn a_refused_draft_gets_stubs_and_is_then_final_unless_widening_brought_it() {
    let refused = || Failure::DraftRefused(diagnostic("no"));
    assert!(after([refused()]).unwrap().keep.has_stubs);
    assert_eq!(after([refused(), refused()]).err().unwrap(), "no");
    assert_eq!(after([unexplained("a", None), refused(), refused()]).unwrap().edition, E2021);
}

#[test]
fn a_doubt_is_accepted_once_there_are_stubs_unless_the_libraries_were_made_whole() {
    let accepts = |widenings| {
        let doubt = Failure::DraftInDoubt(diagnostic("maybe"));
        let widening = (0..widenings).map(|_| unexplained("a", None));
        after(widening.chain([doubt])).unwrap().accepts_doubts()
    };
    assert!(!after([]).unwrap().accepts_doubts());
    assert_eq!([0, 2, 3].map(accepts), [true, true, false]);
}

#[test]
fn the_limit_on_runs_is_no_refusal_and_ends_the_search_at_once() {
    let whole = after((0..3).map(|_| unexplained("a", None))).unwrap();
    let limit = Error::from(ninebit_toolchain::Error::TooManyRuns { limit: 7 });
    assert!(matches!(revise(whole, limit.into()), Err(Error::TooManyRuns { limit: 7 })));
}

#[test]
fn a_failure_that_no_remedy_ends_becomes_a_refusal() {
    let failures: [fn() -> Failure; 8] = [
        || Failure::Crate(kit(), diagnostic("a")),
        || Failure::Paste(kit(), diagnostic("a")),
        || Failure::DraftInDoubt(diagnostic("a")),
        || Failure::DraftRefused(diagnostic("a")),
        || unexplained("a", None),
        || unexplained("a", Some(kit())),
        || edition("a"),
        missing,
    ];
    for one in failures {
        for other in failures {
            let in_turn = [one, other].into_iter().cycle().map(|failure| failure());
            assert!(after(in_turn.take(500)).is_err(), "{:?}, {:?}", one(), other());
        }
    }
}

#[test]
fn the_judges_refusal_is_final_unless_the_libraries_were_made_whole() {
    let refused = |widenings| {
        let failures = (0..widenings).map(|_| unexplained("a", None));
        after(failures.chain([Failure::Fatal(Error::Refused(diagnostic("no")))])).err()
    };
    assert_eq!([2, 3].map(refused), [Some("no".into()), None]);
}

#[test]
fn rewrites_come_before_another_edition_and_the_first_editions_problem_is_told() {
    let rewrites = Rewrites([(Origin(0), Rewrite::TailAsLet)].into());
    let plan = after([Failure::Edition(rewrites, diagnostic("a"))]).unwrap();
    assert_eq!((plan.edition, plan.rewrites.0.len()), (E2024, 1));
    let plan = revise(plan, edition("b")).unwrap();
    assert_eq!((plan.edition, plan.rewrites.0.len()), (E2021, 0));
    assert_eq!(after([edition("first"), edition("second")]).err().unwrap(), "first");
}

#[test]
fn the_edition_of_uncheckable_code_is_tried_before_the_first() {
    let uncheckable = || Failure::Uncheckable(E2021, diagnostic("unchecked"));
    assert_eq!(after([uncheckable()]).unwrap().edition, E2021);
    assert_eq!(after([uncheckable(), edition("a")]).unwrap().edition, E2024);
    assert_eq!(after([uncheckable(), edition("a"), edition("b")]).err().unwrap(), "b");
}
