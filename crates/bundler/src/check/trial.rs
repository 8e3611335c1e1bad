//! A trial: a draft is compiled in one world, and compared with the program that it was made from.

use super::compile::Compilation;
use crate::cfg::Conditions;
use crate::compare::{Behaviour, Change, Difference, Lens, Rename};
use crate::compiler::{Finding, Listing, Product, Report};
use crate::draft::Draft;
use crate::error::Result;
use crate::program::Program;
use crate::prune::TIDY_LINTS;
use crate::source::line_starts;
use crate::study::View;
use crate::syntax::{Item, ItemKind, Macros, Token, flatten, walk};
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
    pub lens: Lens<'a>,
}

pub enum Failure {
    Errors(Vec<Finding>),
    Differences(Vec<Difference>),
}

impl Trial<'_> {
    /// As [`Compilation::run`].
    pub fn compile(&self, product: Product) -> Result<(Report, PathBuf)> {
        let Trial { program, draft: Draft { source, files, .. }, view, edition, .. } = *self;
        let mut text = view.gaps.leave_out(source, files)?;
        Conditions::find(&files.lex(source)?, &source.text).disguise(&mut text);
        let flags = view.world.flags(|word| {
            source.text.contains(word)
                || program.provided().any(|(_, it)| program.may_have_word(it, word))
        });
        let libraries = view.chain.libraries();
        let compilation = Compilation { edition, ..Compilation::of(program, &flags, &libraries) };
        let lints = TIDY_LINTS.map(|lint| format!("--force-warn={lint}"));
        compilation.run(&text, product, |command| command.arg("--cap-lints=allow").args(lints))
    }

    /// How the IR of that `output` differs from the program's.
    pub fn compare(&self, output: &Path, original: &Behaviour) -> Result<Vec<Difference>> {
        let Trial { program, draft, view, .. } = *self;
        let is_judges = |krate| program.is_judges(krate) && view.linked.contains(&krate);
        let mut listings = view.chain.listings(is_judges)?;
        listings.push(Listing::read(&output.with_extension("ll"))?);
        let binary = program.crates[program.binary()].name();
        let renames = &Vec::from_iter(draft.libraries.0.iter().map(|(module, &krate)| Rename {
            module: format!("{binary}::{module}::"),
            krate: program.crates[krate].name() + "::",
        }));
        let bundle = Behaviour::of(&listings, Lens { renames, uncalled: &[], ..self.lens });
        let mut differences = original.differences(&bundle);
        if differences.is_empty() {
            return Ok(differences);
        }
        let (tokens, starts) = ([draft.files.lex(&draft.source)?], line_starts(&draft.source.text));
        let asking = self.lines_that_ask_their_place(&tokens, &starts);
        // From 2021 on a closure captures parts of variables, and so may hold a constant itself.
        let captures_otherwise = |line: usize| {
            let owner = draft.libraries.owner(&tokens[0], starts[line - 1]);
            let own = program.crates[owner.unwrap_or(program.binary())].edition();
            (own < Edition::E2021) != (self.edition < Edition::E2021)
        };
        differences.retain(|difference| match (difference.change, difference.line) {
            (Change::Values, Some(line)) => !asking.contains(&line),
            (Change::Arrangement, Some(line)) => {
                !asking.contains(&line) && !captures_otherwise(line)
            }
            _ => true,
        });
        Ok(differences)
    }

    /// The lines of the functions whose constants are known to change, and have a warning if it matters.
    fn lines_that_ask_their_place(
        &self,
        tokens: &[Vec<Token>],
        starts: &[usize],
    ) -> BTreeSet<usize> {
        let Draft { source, positions, .. } = self.draft;
        let macros = Macros::index(tokens);
        let debugging = &macros.reaching(["stringify"]) - &macros.stringifying();
        let (asking, mut lines) = (&macros.reaching(PLACE_MACROS) | &debugging, BTreeSet::new());
        let has_code = |item: &Item| matches!(item.kind, ItemKind::Function | ItemKind::MacroCall);
        let line_of = |offset| starts.partition_point(|&start| start <= offset);
        walk(&tokens[0], |spot| {
            let Some(item) = spot.item().filter(has_code) else { return };
            let words = Vec::from_iter(flatten(item.tokens));
            if words.windows(2).any(|pair| pair[1].is("!") && asking.contains(pair[0].name()))
                || words.iter().any(|word| positions.contains(&source.origin(word.span.start)))
            {
                lines.extend(line_of(item.span().start)..=line_of(item.span().end));
            }
        });
        lines
    }
}
