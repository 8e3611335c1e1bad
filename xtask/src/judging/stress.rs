//! Rounds of generated inputs, one on each core at a time.

use anyhow::Result;
use local_judge::{Failure, Judge, Judgement, Program, Verdict};
use ninebit_toolchain::digest;
use ninebit_workspace::terminal::{self, Activity};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// So many seeds after a failing one are tried for a shorter input that fails.
const SHRINKING_SEEDS: u64 = 100;
/// A generator is taken to have one input only after this many seeds.
const SAMENESS_SEEDS: u64 = 100;

pub struct Stress {
    pub generator: Program,
    pub reference: Option<Program>,
    pub solution: Program,
    pub judge: Judge,
}

/// Which rounds to run. The first runs whatever the time is.
pub struct Extent {
    pub first_seed: u64,
    pub rounds: usize,
    pub time: Option<Duration>,
}

pub enum End {
    Passed {
        rounds: usize,
    },
    /// The generator has printed the same for all seeds, so the rounds have shown nothing.
    OneInput,
    /// The first round that has failed, or a later one that fails on a shorter input.
    Failed(Round, RoundFailure),
}

pub struct Round {
    pub seed: u64,
    pub input: PathBuf,
    answer: PathBuf,
}

pub enum RoundFailure {
    Generator(Failure),
    NoInput,
    Reference(Failure),
    /// The solution was not accepted.
    Judged(Box<Judgement>),
}

/// Hands out the rounds in order. Each that is begun is finished, so no round before a failing one
/// is skipped.
struct Queue<'a> {
    extent: &'a Extent,
    start: Instant,
    begun: AtomicUsize,
    is_closed: AtomicBool,
}

impl Queue<'_> {
    fn next(&self) -> Option<usize> {
        let is_late = self.extent.time.is_some_and(|time| self.start.elapsed() >= time);
        let is_open = !self.is_closed.load(Ordering::SeqCst);
        let take = |begun: usize| {
            (is_open && begun < self.extent.rounds && (begun == 0 || !is_late)).then(|| begun + 1)
        };
        self.begun.fetch_update(Ordering::SeqCst, Ordering::SeqCst, take).ok()
    }
}

/// Whether the generator has printed two different inputs.
#[derive(Default)]
struct Variety {
    first: OnceLock<u64>,
    is_seen: AtomicBool,
}

impl Variety {
    fn note(&self, input: &Path) -> Result<()> {
        if !self.is_seen() {
            let content = digest(fs::read(input)?);
            if *self.first.get_or_init(|| content) != content {
                self.is_seen.store(true, Ordering::SeqCst);
            }
        }
        Ok(())
    }

    fn is_seen(&self) -> bool {
        self.is_seen.load(Ordering::SeqCst)
    }
}

impl Round {
    /// Rounds that go on at the same time must have different names.
    fn in_files(scratch: &Path, name: impl std::fmt::Display) -> Round {
        let [input, answer] = ["input", "answer"].map(|it| scratch.join(format!("{it}-{name}")));
        Round { seed: 0, input, answer }
    }

    fn size(&self) -> Result<u64> {
        Ok(fs::metadata(&self.input)?.len())
    }
}

impl RoundFailure {
    fn is_solutions(&self) -> bool {
        matches!(self, RoundFailure::Judged(it) if !matches!(it.verdict, Verdict::JuryFailure(..)))
    }
}

impl Stress {
    /// The rounds' files are in `scratch`.
    pub fn run(&self, extent: &Extent, scratch: &Path) -> Result<End> {
        let queue = &Queue {
            extent,
            start: Instant::now(),
            begun: AtomicUsize::new(0),
            is_closed: AtomicBool::new(false),
        };
        let variety = &Variety::default();
        let activity = &Activity::start("in the first round");
        let work = |worker: usize| {
            let mut round = Round::in_files(scratch, worker);
            while let Some(index) = queue.next() {
                round.seed = extent.first_seed.wrapping_add(index as u64);
                if let Some(failure) = self.play(&round, variety).transpose() {
                    queue.is_closed.store(true, Ordering::SeqCst);
                    return Some((index, round, failure));
                }
                activity
                    .is_now(format!("stressing, after {}", terminal::count(index + 1, "round")));
            }
            None
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let first_failure = thread::scope(|scope| {
            let workers = Vec::from_iter((0..cores).map(|it| scope.spawn(move || work(it))));
            let failures =
                workers.into_iter().filter_map(|it| it.join().expect("no worker panics"));
            failures.min_by_key(|(index, ..)| *index)
        });
        let Some((_, round, failure)) = first_failure else {
            let rounds = queue.begun.load(Ordering::SeqCst);
            return self.require_variety(extent.first_seed, rounds, variety, scratch);
        };
        let failure = failure?;
        // `--rounds 1` asks to see that very seed again, so no other is tried.
        if !failure.is_solutions() || extent.rounds == 1 {
            return Ok(End::Failed(round, failure));
        }
        activity.is_now("looking for a shorter input that fails");
        self.shrink(round, failure, scratch)
    }

    /// Ends a run in which all `rounds` have passed. That counts only if the generator prints
    /// different inputs. A few rounds may have had the same by chance, so it is first run with
    /// further seeds.
    fn require_variety(
        &self,
        first_seed: u64,
        rounds: usize,
        variety: &Variety,
        scratch: &Path,
    ) -> Result<End> {
        let mut round = Round::in_files(scratch, "further");
        for index in rounds as u64..SAMENESS_SEEDS {
            if variety.is_seen() {
                break;
            }
            round.seed = first_seed.wrapping_add(index);
            if self.generate(&round)?.is_none() {
                variety.note(&round.input)?;
            }
        }
        Ok(if variety.is_seen() { End::Passed { rounds } } else { End::OneInput })
    }

    /// Tries the next seeds for a shorter input that also fails. Only an input that is shorter than
    /// the best so far is judged, so this is quick.
    fn shrink(&self, mut best: Round, mut failure: RoundFailure, scratch: &Path) -> Result<End> {
        let first_seed = best.seed;
        let mut round = Round::in_files(scratch, "shorter");
        for index in 1..=SHRINKING_SEEDS {
            round.seed = first_seed.wrapping_add(index);
            if self.generate(&round)?.is_none()
                && round.size()? < best.size()?
                && let Some(found) = self.compare(&round)?.filter(RoundFailure::is_solutions)
            {
                std::mem::swap(&mut best, &mut round);
                failure = found;
            }
        }
        Ok(End::Failed(best, failure))
    }

    /// The round's answer file, if judging takes one. A checker with no interactor always does,
    /// even if there is no reference and the file is empty.
    pub fn answer_of<'r>(&self, round: &'r Round) -> Option<&'r Path> {
        let rules = self.judge.rules();
        let has_answer =
            self.reference.is_some() || (rules.checker.is_some() && rules.interactor.is_none());
        has_answer.then_some(&round.answer)
    }

    fn play(&self, round: &Round, variety: &Variety) -> Result<Option<RoundFailure>> {
        if let Some(failure) = self.generate(round)? {
            return Ok(Some(failure));
        }
        variety.note(&round.input)?;
        self.compare(round)
    }

    fn generate(&self, round: &Round) -> Result<Option<RoundFailure>> {
        let generator = self.generator.clone().args([round.seed.to_string()]);
        Ok(match self.judge.generate(&generator, &round.input)? {
            Some(failure) => Some(RoundFailure::Generator(failure)),
            None => (round.size()? == 0).then_some(RoundFailure::NoInput),
        })
    }

    fn compare(&self, round: &Round) -> Result<Option<RoundFailure>> {
        let Some(reference) = &self.reference else {
            fs::write(&round.answer, "")?;
            return self.judge_solution(round);
        };
        match self.judge.solve(reference, &round.input, &round.answer)? {
            Some(failure) => Ok(Some(RoundFailure::Reference(failure))),
            None => self.judge_solution(round),
        }
    }

    fn judge_solution(&self, round: &Round) -> Result<Option<RoundFailure>> {
        let judgement = self.judge.judge(&self.solution, &round.input, self.answer_of(round))?;
        let is_sound = match judgement.verdict {
            Verdict::Accepted => true,
            Verdict::Unjudged => self.judge.rules().takes_any_answer,
            _ => false,
        };
        Ok((!is_sound).then(|| RoundFailure::Judged(judgement.into())))
    }
}
