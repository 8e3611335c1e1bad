//! A trial: a draft is compiled in one world, and compared with the program that it was made from.

use crate::compile::{BUNDLE_FILE, Compilation};
use crate::places::position_calls;
use cargo_metadata::Edition;
use ninebit_ir::{Behaviour, Change, Difference, Listing, Rename, SourceFacts};
use ninebit_link::{Draft, LinkedText, TIDY_LINTS};
use ninebit_program::{Program, Result, Tools};
use ninebit_prune::{StudiedWorld, WorldId};
use ninebit_syntax::{Conditions, CrateId, Lines, Token, Vocabulary, flatten};
use ninebit_toolchain::{Finding, Flags, Product, Report, digest, read};
use std::path::{Path, PathBuf};

pub struct Trial<'a> {
    pub program: &'a Program<'a>,
    pub tools: &'a Tools<'a>,
    pub draft: &'a Draft,
    pub world: WorldId,
    pub studied: &'a StudiedWorld,
    /// The edition to compile in. It is the draft's, except in a test of whether the edition is to
    /// blame.
    pub edition: Edition,
    pub has_unsafe: bool,
}

/// Why a draft has failed a check: it does not compile, or it does something else than the program.
/// The list is never empty.
pub enum FailedCheck {
    Errors(Vec<Finding>),
    Differences(Vec<Difference>),
}

impl Trial<'_> {
    /// Returns rustc's report, and the path that its outputs have but for their extensions.
    pub fn compile(&self, product: Product) -> Result<(Report, PathBuf)> {
        let (text, flags) = self.text_and_flags()?;
        let aim = if product == Product::Ir { "to compare it" } else { "to check it" };
        self.run(aim, &text, &flags, product)
    }

    /// The errors of a type check. They are cached, for a text that is likely to come again.
    pub fn cached_errors(&self, aim: &str) -> Result<Vec<Finding>> {
        let Trial { program, tools, edition, .. } = *self;
        let (text, flags) = self.text_and_flags()?;
        let on_judge = program.libraries().filter(|&it| program.is_on_judge(it));
        let crates = Vec::from_iter(on_judge.map(|it| program.crates[it].content));
        let compiler = (&tools.rustc.release, edition, program.judge);
        tools.cache.value((&text, &flags, crates, compiler), |_| {
            let (report, _) = self.run(aim, &text, &flags, Product::Check)?;
            report.require_working_machine(&tools.rustc)?;
            Ok(report.errors)
        })
    }

    /// The text and the flags with which rustc compiles the draft as in this world. Items that
    /// cannot be compiled here are blanked, and a `cfg` such as `windows` is renamed so that a flag
    /// can set it.
    fn text_and_flags(&self) -> Result<(String, Flags)> {
        let Trial { program, draft, studied, .. } = *self;
        let LinkedText { source, tokens, .. } = &draft.text;
        let mut text = studied.uncheckable.leave_out(source, &draft.files)?;
        Conditions::find(tokens, &source.text).disguise(&mut text);
        let vocabulary = Vocabulary::of(tokens);
        let flags = studied.world.flags(|word| {
            vocabulary.mentions(word)
                || program.provided().any(|(_, it)| program.may_mention(it, word))
        });
        Ok((text, flags))
    }

    fn run(
        &self,
        aim: &str,
        text: &str,
        flags: &Flags,
        product: Product,
    ) -> Result<(Report, PathBuf)> {
        let Trial { program, tools, studied, edition, .. } = *self;
        let rustc = &tools.rustc;
        let libraries = &studied.compiled.libraries();
        let compilation =
            Compilation { program, tools, rustc, edition, flags, libraries, is_guess: false };
        let lints = TIDY_LINTS.map(|lint| format!("--force-warn={lint}"));
        let name = format!("draft-{:08x}.rs", digest(&self.draft.source().text) >> 32);
        tools.log.keep(&name, &self.draft.source().text);
        let purpose = format!("{name}, {aim} in edition {edition} with {}", studied.world);
        compilation
            .run(&purpose, text, product, |command| command.arg("--cap-lints=allow").args(lints))
    }

    /// How the IR of that `output` differs from the program's.
    pub fn compare(&self, output: &Path, original: &Behaviour) -> Result<Vec<Difference>> {
        let Trial { program, draft, studied, has_unsafe, .. } = *self;
        let is_on_judge = |krate| program.is_on_judge(krate) && studied.linked.contains(&krate);
        let mut listings = studied.compiled.listings(is_on_judge)?;
        listings.push(Listing::new(read(&output.with_extension("ll"))?));
        let name = |krate: CrateId| program.crates[krate].name();
        let libraries = draft.text.modules.libraries.iter();
        let renames = &Vec::from_iter(
            libraries.map(|(module, &it)| Rename::new(&name(program.binary()), module, &name(it))),
        );
        let lines = Lines::of(&draft.source().text);
        let positions = position_calls(draft, &lines);
        let has_capture_fix = self.has_capture_fix();
        let facts = SourceFacts {
            renames,
            uncalled: &[],
            position_calls: &positions.calls,
            position_numbers: &positions.numbers,
            has_capture_fix,
            has_unsafe,
        };
        let mut differences = original.differences(&Behaviour::of(&listings, facts), BUNDLE_FILE);
        // From edition 2021 on, a closure captures only the fields that it uses, which can move a
        // constant between it and the function around it. So in a crate that crosses that edition,
        // the same constants in other places are no difference.
        let captures_otherwise = |line: usize| {
            let owner = draft.text.owner(lines.span(line).map_or(0, |span| span.start));
            (program.crates[owner].edition() < Edition::E2021) != (self.edition < Edition::E2021)
        };
        differences.retain(|it| {
            !(it.change == Change::Arrangement && it.line.is_some_and(captures_otherwise))
        });
        Ok(differences)
    }

    /// Whether the draft has a `let _ = &x;` that rustc's fix for edition 2021 has put into a
    /// closure. Such text is recognised by all its bytes having one origin.
    fn has_capture_fix(&self) -> bool {
        let text = &self.draft.text;
        let origin = |token: &Token| text.source.origin(token.span.start);
        Vec::from_iter(flatten(&text.tokens)).windows(2).any(|pair| {
            let is_inserted =
                pair[0].is("let") && pair[1].is("_") && origin(pair[0]) == origin(pair[1]);
            let owner = &self.program.crates[text.owner(pair[0].span.start)];
            is_inserted && owner.crosses_into(Edition::E2021, self.draft.edition)
        })
    }
}
