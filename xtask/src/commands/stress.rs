use super::{Choice, Debugging};
use crate::judging;
use crate::judging::compile::Compiler;
use crate::judging::helper::Helper;
use crate::judging::recheck::Recheck;
use crate::judging::report::{self, Report};
use crate::judging::stress::{End, Extent, Fault, Round, Stress};
use crate::terminal;
use crate::workspace::problem::{Problem, binaries_of, example_name};
use crate::workspace::project::Project;
use crate::workspace::samples;

use anyhow::{Result, bail};
use cargo_metadata::Target;
use clap::builder::RangedU64ValueParser;
use local_judge::{Tail, Verdict};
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
    let (generator, reference) = helpers(&problem)?;
    let compiler = Compiler::new(&workspace, &problem, args.debugging.debug)?;
    let stress = Stress {
        generator: compiler.helper(Helper::Generator, generator)?,
        reference: reference.map(|name| compiler.helper(Helper::Reference, name)).transpose()?,
        solution: compiler.solution()?,
        judge: judging::judge_for(&compiler)?,
    };
    terminal::status("Stressing", problem.heading());
    let most = args.rounds.unwrap_or(args.seconds.map_or(DEFAULT_ROUNDS, |_| usize::MAX));
    let extent = Extent { first_seed: args.seed, rounds: most, time: args.seconds };
    match stress.run(&extent, compiler.scratch())? {
        End::NoFault { rounds } => {
            let rounds = terminal::count(rounds, "round");
            terminal::print(match problem.settings.any_answer {
                true => {
                    format!("{}: no crash in {rounds}, but `any-answer` judges none", problem.id())
                }
                false => format!("{}: no difference in {rounds}", problem.id()),
            })
        }
        End::OneInput => bail!(
            "the generator `{generator}` prints the same for every seed: make it use the seed in its \
             first argument"
        ),
        End::Fault(round, fault) => {
            let kept = workspace.metadata.target_directory.join("stress").join(problem.file_stem());
            bail!(explain(&compiler, &stress, &round, fault, kept.as_ref())?)
        }
    }
}

/// Shows a fault, saves its case, and returns the closing message. An input on which one of the jury's
/// programs fails would be a false sample, and goes to the folder `kept`.
fn explain(
    compiler: &Compiler,
    stress: &Stress,
    round: &Round,
    fault: Fault,
    kept: &Path,
) -> Result<String> {
    let problem = compiler.problem;
    let rules = stress.judge.rules();
    let seed = round.seed;
    let judgement = match fault {
        Fault::Generator(failure) => {
            return Ok(format!(
                "the generator failed with seed {seed}: {}",
                report::failure(&failure)
            ));
        }
        Fault::NoInput => {
            return Ok(format!(
                "the generator printed nothing with seed {seed}: an input goes to its standard output"
            ));
        }
        Fault::Reference(failure) => {
            let details = report::failure(&failure) + &report::input(&Tail::of(&round.input)?);
            let kept = save(kept, round, None)?;
            return Ok(format!(
                "the reference failed with seed {seed}: {details}\n  the input is kept as {kept}"
            ));
        }
        Fault::Judged(judgement) => judgement,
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
        finding.map(terminal::print).transpose()?;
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

/// The names of the generator and the reference. Writes a start for each that is needed and missing.
fn helpers<'p>(problem: &'p Problem) -> Result<(&'p str, Option<&'p str>)> {
    let settings = &problem.settings;
    let generator = settings.generator.as_deref().or(usual_example(problem, Helper::Generator));
    let reference = settings.reference.as_deref().or(usual_example(problem, Helper::Reference));
    let needs_reference = problem.jury_names().next().is_none() && !settings.any_answer;
    let lacks_reference = needs_reference && reference.is_none();
    if let (Some(generator), false) = (generator, lacks_reference) {
        return Ok((generator, reference));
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

/// The example that is named after the solution and the helper, or else the only one named after the
/// helper that is no other binary's.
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
