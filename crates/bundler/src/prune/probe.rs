//! Compiles a selection in every world, and compares it with the program before pruning.

use super::draft::{all_but_nameless_methods, blanked, make_private, start_lines};
use super::executed::{Executed, executed_units};
use super::ir::Ir;
use super::reach::Evidence;
use super::unit::{Role, Selection, UnitId, Units};
use crate::error::{Result, at_path};
use crate::predicate::Predicate;
use crate::resolve::Program;
use crate::rustc::{Report, compile, lint, write};
use crate::syntax::Token;
use crate::threads::try_in_parallel;
use crate::world::{Conditions, World};
use cargo_metadata::diagnostic::Diagnostic;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const FILE: &str = "probe.rs";

/// Unoptimised IR has a function for each one that is instantiated, and line tables tell which.
const IR_FLAGS: [&str; 5] = [
    "--emit=llvm-ir",
    "-Ccodegen-units=1",
    "-Cno-prepopulate-passes",
    "-Cdebuginfo=line-tables-only",
    "--cap-lints=allow",
];
const LINTS: [&str; 3] = ["dead_code", "unused_imports", "unused_macros"];

pub enum Outcome {
    Same { unused: HashSet<UnitId> },
    Different,
    Broken(Vec<Diagnostic>),
}

pub struct Prober<'a> {
    program: &'a Program<'a>,
    units: &'a Units<'a>,
    text: String,
    trials: Vec<Trial>,
    /// The error, and its offset, that keeps a likely world from being checked.
    pub blind_spot: Option<(String, Option<usize>)>,
}

/// A world, with the fingerprint that a selection must have there.
struct Trial {
    world: World,
    dir: PathBuf,
    expected: Option<u64>,
}

struct Compiled {
    report: Report,
    ir: Option<(u64, Executed)>,
}

impl<'a> Prober<'a> {
    /// Compiles the program before pruning. There is no evidence if a likely world cannot be checked.
    pub fn start(
        program: &'a Program,
        units: &'a Units,
        tokens: &[Token],
        named: &Selection,
        scratch: &Path,
    ) -> Result<(Prober<'a>, Option<Evidence>)> {
        let mut text = units.source.text.clone();
        let mut conditions = Conditions::find(tokens, &text);
        let by_names = blanked(&text, units, named);
        let is_kept = |offset: &usize| by_names.as_bytes()[*offset] != b' ';
        conditions.predicates.retain(|(_, offset)| is_kept(offset));
        conditions.disguise(&mut text);
        make_private(&mut text, tokens, units);
        start_lines(&mut text, units);
        let trial = |(index, world)| Trial {
            world,
            dir: scratch.join(format!("world{index}")),
            expected: None,
        };
        let trials =
            World::all(&conditions, program.rustc()).into_iter().enumerate().map(trial).collect();
        let mut prober = Prober { program, units, text, trials, blind_spot: None };

        let whole = blanked(&prober.text, units, &all_but_nameless_methods(units));
        // Code that nothing names need not compile in other worlds, or even in this one.
        let by_names = blanked(&prober.text, units, named);
        let mut compiled = try_in_parallel(&prober.trials, |trial| {
            let first = (trial.dir == prober.trials[0].dir)
                .then(|| prober.compile(trial, &whole))
                .transpose()?;
            first
                .filter(|first| first.ir.is_some())
                .map_or_else(|| prober.compile(trial, &by_names), Ok)
        })?;
        for (trial, compiled) in prober.trials.iter_mut().zip(&compiled) {
            trial.expected = compiled.ir.as_ref().map(|(fingerprint, _)| *fingerprint);
        }
        let mut outcomes =
            prober.trials.iter().zip(&compiled).filter(|(trial, _)| trial.world.is_likely);
        let failure = outcomes.find_map(|(_, compiled)| compiled.report.failure());
        prober.blind_spot = failure.map(|(message, offset)| (message.into(), offset));
        prober.trials.retain(|trial| trial.expected.is_some());
        compiled.retain(|compiled| compiled.ir.is_some());
        if prober.blind_spot.is_some() || conditions.loose_atoms.iter().any(is_kept) {
            return Ok((prober, None));
        }
        let evidence = Evidence {
            unused: prober.unused(&compiled),
            unchecked: prober.unchecked(&conditions),
            executed: compiled
                .into_iter()
                .filter_map(|compiled| compiled.ir)
                .flat_map(|(_, executed)| executed)
                .collect(),
            needed: HashSet::new(),
        };
        Ok((prober, Some(evidence)))
    }

    /// The units with or under a `cfg` that is never on, or never off, in the worlds that compile.
    fn unchecked(&self, conditions: &Conditions) -> HashSet<UnitId> {
        let is_constant = |predicate: &Predicate| {
            let mut values =
                self.trials.iter().map(|trial| trial.world.evaluate(predicate).value());
            !predicate.atoms().is_empty()
                && values.next().is_some_and(|first| values.all(|value| value == first))
        };
        let offsets = conditions.predicates.iter().filter(|(predicate, _)| is_constant(predicate));
        offsets.flat_map(|&(_, offset)| self.units.governed_by(offset)).collect()
    }

    pub fn can_check(&self) -> bool {
        !self.trials.is_empty()
    }

    pub fn check(&self, selection: &Selection) -> Result<Outcome> {
        let text = blanked(&self.text, self.units, selection);
        let compiled: Vec<Compiled> =
            try_in_parallel(&self.trials, |trial| self.compile(trial, &text))?;
        let fingerprints = compiled
            .iter()
            .map(|compiled| compiled.ir.as_ref().map(|(fingerprint, _)| *fingerprint));
        Ok(if fingerprints.clone().any(|fingerprint| fingerprint.is_none()) {
            Outcome::Broken(
                compiled.iter().flat_map(|compiled| compiled.report.errors().cloned()).collect(),
            )
        } else if fingerprints.eq(self.trials.iter().map(|trial| trial.expected)) {
            Outcome::Same { unused: self.unused(&compiled) }
        } else {
            Outcome::Different
        })
    }

    fn compile(&self, trial: &Trial, text: &str) -> Result<Compiled> {
        std::fs::create_dir_all(&trial.dir).map_err(at_path(&trial.dir))?;
        write(&trial.dir.join(FILE), text)?;
        let mut command =
            self.program.rustc().command(self.program.crates[self.program.binary()].edition());
        command
            .current_dir(&trial.dir)
            .args(IR_FLAGS)
            .args(LINTS.map(|lint| format!("--force-warn={lint}")));
        trial.world.configure(&mut command);
        let report = compile(&mut command, Path::new(FILE))?;
        let output = trial.dir.join(FILE).with_extension("ll");
        let listing = report
            .succeeded
            .then(|| std::fs::read_to_string(&output))
            .transpose()
            .map_err(at_path(&output))?;
        let ir = listing.as_deref().map(|listing| Ir::parse(listing).summarise(FILE));
        let ir = ir.map(|(fingerprint, functions)| {
            (fingerprint, executed_units(functions, self.units, text))
        });
        Ok(Compiled { report, ir })
    }

    /// The units that a lint calls unused in every world.
    fn unused(&self, compiled: &[Compiled]) -> HashSet<UnitId> {
        let flagged = |Compiled { report, .. }: &Compiled| -> HashSet<UnitId> {
            let warnings =
                report.diagnostics.iter().filter(|diagnostic| lint(diagnostic).is_some());
            let offsets = warnings.flat_map(|warning| report.primary_spans(warning)).flatten();
            // A lint about one item of a macro call says nothing of the others.
            offsets
                .filter_map(|offset| self.units.at(offset))
                .filter(|&id| {
                    !matches!(self.units.all[id].role, Role::Opaque { .. } | Role::Attached)
                })
                .collect()
        };
        compiled.iter().map(flagged).reduce(|a, b| &a & &b).unwrap_or_default()
    }
}
