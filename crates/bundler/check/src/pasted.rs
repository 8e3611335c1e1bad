//! A proc macro's output must mean as text what it meant as tokens.
//!
//! Text has no hygiene and no invisible groups. If an output had either, the program is also compiled
//! with the calls in place, and every instruction is compared.

use ninebit_ir::altered;
use ninebit_load::{Expansion, Loaded};
use ninebit_program::{ReadingFailure, Result, Tools};
use ninebit_prune::{Study, WorldId};

pub fn check_pasted(
    study: &Study,
    tools: &Tools,
    worlds: impl IntoIterator<Item = WorldId>,
) -> Result<(), ReadingFailure> {
    let Study { program, files, expansion, others, .. } = study;
    let unsure = &expansion.unsure_pastes;
    let Some(&last) = unsure.keys().next_back() else { return Ok(()) };
    let mut texts = study.texts.clone();
    texts.extend(expansion.unpasted.clone());
    let unpasted = Study::new(Loaded {
        program: program.clone(),
        texts,
        files: files.clone(),
        expansion: Expansion::default(),
    });
    for id in worlds {
        let pasted = &study.worlds[id];
        let symbols = match unpasted.study_world(tools, pasted.world.clone(), &others.crates)? {
            Ok(with_calls) => altered(&with_calls.listings, &pasted.listings),
            // The program with its calls in place does not compile, perhaps because a macro rejects
            // the `#[deprecated]` that each item gets for the study. Then nothing shows that the
            // pasted outputs are right.
            Err(_) if id == WorldId::FIRST => return Err(expansion.blame_paste(last, files)),
            Err(_) => continue,
        };
        let Some(symbol) = symbols.first() else { continue };
        // The wrong paste may be in a crate that the function's crate depends on, as in a constant.
        // So the nearest crate with an unsure paste is blamed, from the function's own downward.
        let function = pasted.functions.iter().find(|function| function.symbol == *symbol);
        let nearest = function.and_then(|it| unsure.range(..=it.unit.krate).next_back());
        return Err(expansion.blame_paste(nearest.map_or(last, |(&krate, _)| krate), files));
    }
    Ok(())
}
