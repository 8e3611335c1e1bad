use super::{Choice, Debugging};
use crate::judging;
use crate::judging::compile::Compiler;
use crate::judging::helper::Helper;
use crate::judging::recheck::Recheck;
use crate::judging::report::{self, Report};
use crate::judging::stress::{End, Extent, Round, RoundFailure, Stress};
use anyhow::{Result, bail};
use cargo_metadata::Target;
use clap::builder::RangedU64ValueParser;
use local_judge::{Tail, Verdict};
use ninebit_workspace::problem::{Problem, binaries_of, example_name};
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::terminal;
use std::path::Path;
use std::time::Duration;

const DEFAULT_ROUNDS: usize = 1000;

/// Compare a solution with its naive reference on generated inputs
#[derive(clap::Args)]
#[command(after_help = "\
The generator and the reference are examples of the package, and the first run writes a start for
each; the keys `generator` and `reference` name others, or a program's path. The generator gets a
seed as its argument and prints one input. With a checker or an interactor, the reference is optional.

Examples:
  ninebit stress 1906A
  ninebit stress 1906A --seconds 30
  ninebit stress 1906A --seed 417 --rounds 1 --debug")]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Stop after this many rounds [default: 1000, unless --seconds is given]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    rounds: Option<usize>,
    /// Stop after this many seconds
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The first round's seed; each round adds one
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    debugging: Debugging,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    let workspace = project.open_for(args.choice.id.as_deref())?;
    let problem = args.choice.problem(&workspace)?;
    problem.ensure_judgeable()?;
    let Helpers { generator, reference } = helpers(&problem)?;
    let compiler = Compiler::new(&workspace, &problem, args.debugging.debug)?;
    let stress = Stress {
        generator: compiler.helper(Helper::Generator, generator)?,
        reference: reference.map(|name| compiler.helper(Helper::Reference, name)).transpose()?,
        solution: compiler.solution()?,
        judge: judging::judge_for(&compiler)?,
    };
    terminal::status("Stressing", problem.heading());
    let default_rounds = if args.seconds.is_some() { usize::MAX } else { DEFAULT_ROUNDS };
    let most = args.rounds.unwrap_or(default_rounds);
    let extent = Extent { first_seed: args.seed, rounds: most, time: args.seconds };
    match stress.run(&extent, compiler.scratch())? {
        End::Passed { rounds } => {
            let rounds = terminal::count(rounds, "round");
            let id = problem.id();
            if problem.settings.any_answer {
                terminal::print(format!("{id}: no crash in {rounds}, but `any-answer` judges none"))
            } else {
                terminal::print(format!("{id}: no difference in {rounds}"))
            }
        }
        End::OneInput => bail!(
            "the generator `{generator}` prints the same for every seed: make it use the seed in its \
             first argument"
        ),
        End::Failed(round, failure) => {
            let kept = workspace.metadata.target_directory.join("stress").join(problem.file_stem());
            bail!(explain(&compiler, &stress, &round, failure, kept.as_ref())?)
        }
    }
}

/// Shows how a round has failed, saves its case among the samples, and returns the closing message.
/// If the reference, the checker or the interactor has failed, the case would make a false sample,
/// and goes to the folder `kept` instead.
fn explain(
    compiler: &Compiler,
    stress: &Stress,
    round: &Round,
    failure: RoundFailure,
    kept: &Path,
) -> Result<String> {
    let problem = compiler.problem;
    let rules = stress.judge.rules();
    let seed = round.seed;
    let judgement = match failure {
        RoundFailure::Generator(failure) => {
            return Ok(format!(
                "the generator failed with seed {seed}: {}",
                report::failure(&failure)
            ));
        }
        RoundFailure::NoInput => {
            return Ok(format!(
                "the generator printed nothing with seed {seed}: an input goes to its standard output"
            ));
        }
        RoundFailure::Reference(failure) => {
            let details = report::failure(&failure) + &report::input(&Tail::of(&round.input)?);
            let kept = save(kept, round, None)?;
            return Ok(format!(
                "the reference failed with seed {seed}: {details}\n  the input is kept as {kept}"
            ));
        }
        RoundFailure::Judged(judgement) => judgement,
    };
    let name = &format!("seed {seed}");
    let answer = stress.answer_of(round);
    let has_answer = stress.reference.is_some();
    let shows_stderr = compiler.shows_stderr();
    let report = Report { name, judgement: &judgement, rules, has_answer, shows_stderr };
    terminal::print(format!("{report}{}", report.help(problem).unwrap_or_default()))?;
    Ok(if let Verdict::JuryFailure(role, _) = judgement.verdict {
        let role = report::role(role);
        let kept = save(kept, round, answer)?;
        format!("the {role} failed with seed {seed}; the input is kept as {kept}")
    } else {
        let finding =
            Recheck::new(compiler).finding(&stress.judge, &round.input, answer, &judgement);
        if let Some(finding) = finding {
            terminal::print(finding)?;
        }
        let sample = save(&problem.samples_dir(), round, answer)?;
        format!("{} fails with seed {seed}; the case is saved as {sample}", problem.id())
    })
}

/// Saves the case, unless the folder has it already, and returns its path as it is shown.
fn save(dir: &Path, round: &Round, answer: Option<&Path>) -> Result<String> {
    let input = samples::read(&round.input)?;
    let answer = answer.map(samples::read).transpose()?;
    let twin = samples::with_input(dir, &input)?
        .into_iter()
        .find(|case| case.answer.as_deref().and_then(|path| samples::read(path).ok()) == answer);
    let names = (0..).map(|again| format!("stress-{}{}", round.seed, "-again".repeat(again)));
    let path = match twin.and_then(|twin| twin.input) {
        Some(path) => path,
        None => samples::write(dir, &samples::free_name(dir, names)?, &input, answer.as_deref())?,
    };
    Ok(terminal::path(&path))
}

/// The names of a problem's programs for stress testing.
struct Helpers<'p> {
    generator: &'p str,
    reference: Option<&'p str>,
}

/// Finds the generator and the reference. If one is needed and missing, this writes a skeleton and
/// fails.
fn helpers<'p>(problem: &'p Problem) -> Result<Helpers<'p>> {
    let settings = &problem.settings;
    let generator = settings.generator.as_deref().or(usual_example(problem, Helper::Generator));
    let reference = settings.reference.as_deref().or(usual_example(problem, Helper::Reference));
    let needs_reference = problem.jury_names().next().is_none() && !settings.any_answer;
    let lacks_reference = needs_reference && reference.is_none();
    if let Some(generator) = generator
        && !lacks_reference
    {
        return Ok(Helpers { generator, reference });
    }
    let mut roles = Vec::new();
    let mut paths = Vec::new();
    let needs = [(Helper::Generator, generator.is_none()), (Helper::Reference, lacks_reference)];
    for (helper, _) in needs.into_iter().filter(|(_, is_missing)| *is_missing) {
        let name = example_name(problem.binary.target, helper.name());
        paths.push(problem.start_example(&name, helper.skeleton())?);
        roles.push(helper.name());
    }
    let roles = roles.join(" and no ");
    let paths = paths.join(" and ");
    bail!("{} had no {roles}: finish {paths}, and run this again", problem.id())
}

/// The example that serves as a helper if the manifest names none. For the solution `a`, that is
/// `a_generator`; or else the only example whose name ends in `generator`, unless that is another
/// binary's.
fn usual_example<'w>(problem: &Problem<'w>, helper: Helper) -> Option<&'w str> {
    let is_for = |example: &Target, binary| {
        example.name.replace('-', "_") == example_name(binary, helper.name())
    };
    let own = problem.examples().find(|example| is_for(example, problem.binary.target));
    let unclaimed = problem.examples().filter(|example| {
        let is_claimed = binaries_of(problem.binary.package).any(|it| is_for(example, it));
        problem.owns_package && example.name.ends_with(helper.name()) && !is_claimed
    });
    let example = match Vec::from_iter(unclaimed)[..] {
        [only] => own.or(Some(only)),
        _ => own,
    };
    example.map(|example| example.name.as_str())
}
