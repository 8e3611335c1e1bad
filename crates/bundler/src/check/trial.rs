//! A trial: a draft is compiled in each world, and compared with the program that it was made from.

use crate::compare::{Behaviour, Change, Difference};
use crate::draft::Draft;
use crate::edition;
use crate::error::{Problem, Result};
use crate::ir::Listing;
use crate::program::{BUNDLE_FILE, Fate, Program};
use crate::prune::TIDY_LINTS;
use crate::report::{Finding, Report};
use crate::rustc::{Product, write};
use crate::source::{Origin, line_starts};
use crate::study::View;
use crate::syntax::{ItemKind, Macros, flatten, walk};
use crate::world::Conditions;
use cargo_metadata::Edition;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What they give depends on where they stand, or on how their input is spelled.
const PLACE_MACROS: [&str; 5] = ["line", "column", "file", "module_path", "dbg"];

pub struct Trial<'a> {
    pub program: &'a Program<'a>,
    pub draft: &'a Draft,
    pub view: &'a View,
    pub edition: Edition,
}

pub enum Failure {
    Errors(Vec<Finding>),
    Differences(Vec<Difference>),
}

impl Trial<'_> {
    /// rustc's report, and the folder of its output.
    pub fn compile(&self, product: Product) -> Result<(Report, PathBuf)> {
        let Trial { program, draft, view, edition } = *self;
        let mut text = view.gaps.leave_out(&draft.source, &draft.files)?;
        if text.contains("cfg") {
            Conditions::find(&draft.files.lex(&draft.source)?, &draft.source.text)
                .disguise(&mut text);
        }
        let (dir, flags) = (
            program.scratch_dir()?,
            view.world.flags(|word| {
                draft.source.text.contains(word)
                    || program.provided().any(|(_, it)| program.may_have_word(it, word))
            }),
        );
        write(&dir.join(BUNDLE_FILE), &text)?;
        let mut command = program.for_bundle(
            program.rustc(),
            edition,
            product,
            &flags,
            &view.chain.libraries(),
            &dir,
        );
        command
            .arg("--cap-lints=allow")
            .args(TIDY_LINTS.map(|lint| format!("--force-warn={lint}")));
        Ok((program.runner.compile(&mut command, Path::new(BUNDLE_FILE))?, dir))
    }

    /// How the IR in `dir` differs from the program's.
    pub fn compare(&self, dir: &Path, original: &Behaviour) -> Result<Vec<Difference>> {
        let (program, crates) = (self.program, &self.program.crates);
        let name = crates[program.binary()].name();
        let mut listings = self
            .view
            .chain
            .listings(|krate| program.is_judges(krate) && self.view.linked.contains(&krate))?;
        listings.push(Listing::read(&dir.join(&name).with_extension("ll"))?);
        let renames =
            self.draft.libraries.0.iter().map(|(module, &krate)| {
                (format!("{name}::{module}::"), crates[krate].name() + "::")
            });
        let mut differences =
            original.differences(&Behaviour::of(&listings, &Vec::from_iter(renames), &[]));
        if !differences.is_empty() {
            let lines = self.lines_that_ask_their_place()?;
            differences.retain(|it| {
                it.change != Change::Values || !it.line.is_some_and(|line| lines.contains(&line))
            });
        }
        Ok(differences)
    }

    /// The lines of the functions whose constants are known to change, and have a warning if it matters.
    fn lines_that_ask_their_place(&self) -> Result<BTreeSet<usize>> {
        let Draft { source, files, positions, .. } = self.draft;
        let (tokens, starts) = ([files.lex(source)?], line_starts(&source.text));
        let macros = Macros::index(&tokens);
        let debugging = &macros.reaching(["stringify"]) - &macros.stringifying();
        let (asking, mut lines) = (&macros.reaching(PLACE_MACROS) | &debugging, BTreeSet::new());
        walk(&tokens[0], |spot| {
            let Some(item) = spot
                .item()
                .filter(|it| matches!(it.kind, ItemKind::Function | ItemKind::MacroCall))
            else {
                return;
            };
            let words = Vec::from_iter(flatten(item.tokens));
            if words.windows(2).any(|pair| pair[1].is("!") && asking.contains(pair[0].name()))
                || words.iter().any(|word| positions.contains(&source.origin(word.span.start)))
            {
                let [first, last] = [item.span().start, item.span().end]
                    .map(|at| starts.partition_point(|&it| it <= at));
                lines.extend(first..=last);
            }
        });
        Ok(lines)
    }

    fn offset(&self, failure: &Failure) -> Option<usize> {
        let source = &self.draft.source;
        match failure {
            Failure::Errors(errors) => errors[0].offset(),
            Failure::Differences(differences) => {
                let start = *line_starts(&source.text).get(differences[0].line? - 1)?;
                Some(source.with_space(start..start).end)
            }
        }
    }

    /// The refusal, if the failure is gone in the edition of one of the crates. On the last try,
    /// when nothing that could matter is pruned, it is enough that this cannot be ruled out.
    pub fn blame_edition(
        &self,
        failure: &Failure,
        original: &Behaviour,
        is_last_try: bool,
    ) -> Result<Option<Problem>> {
        let (program, offset) = (self.program, self.offset(failure));
        let owner = self.draft.owner(offset.unwrap_or(0), program.binary())?;
        let with_macros = program.crates[owner].below.iter().copied().rev().filter(|&it| {
            program.crates[it].has_macros && program.crates[it].fate == Fate::Bundled
        });
        let mut tried = BTreeSet::from([self.edition]);
        for krate in [owner].into_iter().chain(with_macros) {
            let edition = program.crates[krate].edition();
            if !tried.insert(edition) {
                continue;
            }
            let trial = Trial { edition, ..*self };
            let (report, dir) = trial.compile(Product::Ir)?;
            // The rest of the bundle need not compile in that edition, and then less can be known.
            let (is_cause, how) = match failure {
                Failure::Errors(errors) => {
                    // An error in syntax or in a name hides those in types, which have numbers.
                    let is_elsewhere = |it: &Finding| {
                        krate == owner
                            && it.offset() != offset
                            && (errors[0].code.is_empty() || !it.code.is_empty())
                    };
                    let is_gone = report.errors.iter().all(is_elsewhere);
                    (
                        is_gone,
                        format!(
                            "does not compile in edition {}: {}",
                            self.edition, errors[0].message
                        ),
                    )
                }
                Failure::Differences(differences) => {
                    let is_gone = match report.errors.is_empty() {
                        true => trial
                            .compare(&dir, original)?
                            .iter()
                            .all(|it| it.function != differences[0].function),
                        false => is_last_try || differences[0].change == Change::Order,
                    };
                    (is_gone, format!("in edition {} {}", self.edition, describe(&differences[0])))
                }
            };
            if is_cause {
                let (name, what) = (
                    &program.crates[krate].package.name,
                    if krate == owner { "this" } else { "a macro of its that is called here" },
                );
                let cause = match failure {
                    Failure::Errors(_) => {
                        format!("`{name}` has edition {edition}, and {what} {how}")
                    }
                    Failure::Differences(_) => format!("`{name}` has edition {edition}, and {how}"),
                };
                let mut way_out = edition::way_out(program, krate);
                if matches!(failure, Failure::Differences(all) if all[0].change == Change::Order) {
                    way_out += ": a temporary that a `let` names is dropped alike in all editions";
                }
                return Ok(Some(self.refusal(failure, cause, &way_out)));
            }
        }
        Ok(None)
    }

    /// The refusal for a failure that is not an edition's doing.
    pub fn explain(&self, failure: &Failure) -> Problem {
        let (cause, way_out) = match failure {
            Failure::Errors(errors) => (
                format!("the bundle does not compile: {}", errors[0].message),
                match errors[0].code.as_str() {
                    "E0034" | "E0282" | "E0283" | "E0284" | "E0790" => {
                        "the crates now share their impls: spell out the type here"
                    }
                    _ => {
                        "the crates now share one file: write out this path, or what a macro makes here"
                    }
                },
            ),
            Failure::Differences(differences) => (
                format!("in the bundle {}", describe(&differences[0])),
                "if a macro here reads its place or its crate, write out what it makes",
            ),
        };
        self.refusal(failure, cause, way_out)
    }

    fn refusal(&self, failure: &Failure, cause: String, way_out: &str) -> Problem {
        let origin =
            self.offset(failure).map_or(Origin::GLUE, |offset| self.draft.source.origin(offset));
        self.draft.files.problem(origin, cause, way_out)
    }
}

fn describe(Difference { change, function, .. }: &Difference) -> String {
    let how = match change {
        Change::Calls => "would call other functions",
        Change::Order => "would drop a value at another time, which the program could notice",
        Change::Values => "would have other constants",
        Change::Presence => "would take the place of another function, or lose its own",
    };
    format!("`{function}` {how}")
}
