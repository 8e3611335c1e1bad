//! Tells which units the instantiated functions come from.

use super::ir::Function;
use super::unit::{Role, Unit, UnitId, Units};
use crate::source::{Span, line_starts};
use std::collections::HashSet;

/// The units that have code in the compiled program.
pub type Executed = HashSet<UnitId>;

/// `text` is what was compiled, with the units at their offsets.
pub fn executed_units(mut functions: Vec<Function>, units: &Units, text: &str) -> Executed {
    functions.sort();
    let starts = line_starts(text);
    let within = |unit: &Unit| {
        let [first, last] = [unit.span.start, unit.span.end]
            .map(|offset| starts.partition_point(|&start| start <= offset));
        &functions[functions.partition_point(|f| f.line < first)
            ..functions.partition_point(|f| f.line <= last)]
    };
    let mut executed = Executed::new();
    for (id, unit) in units.all.iter().enumerate() {
        let has = |name| within(unit).iter().any(|function| function.name == name);
        let is_executed = match unit.role {
            Role::Function | Role::TraitItem { .. } | Role::ImplItem { .. } => has(unit.name),
            Role::TraitImpl { .. } if unit.template.is_none() => {
                unit.children.is_empty() && has(derived_method(unit.name))
            }
            Role::TraitImpl { .. } | Role::Opaque { .. } => !within(unit).is_empty(),
            Role::Macro { ref scope } => {
                executed.extend(likeliest_calls(unit.name, scope, within(unit), units));
                false
            }
            _ => false,
        };
        executed.extend(is_executed.then_some(id));
    }
    executed
}

/// For each function from a macro's body, the calls whose arguments its symbol has the most of.
fn likeliest_calls(name: &str, scope: &Span, functions: &[Function], units: &Units) -> Vec<UnitId> {
    let leads_here = |&id: &UnitId| matches!(&units.all[id].role, Role::Opaque { words, .. } if words.contains(name));
    let calls: Vec<UnitId> =
        (0..units.all.len()).take_while(|_| !functions.is_empty()).filter(leads_here).collect();
    let mut likeliest = Vec::new();
    for function in functions {
        let score = |&id: &UnitId| {
            units.all[id]
                .mentions
                .iter()
                .filter(|word| word.len() > 1 && function.symbol.contains(*word))
                .count()
        };
        let best = calls.iter().map(score).max();
        // A call in the definition's scope goes before one of another macro of the same name.
        let tied: Vec<UnitId> =
            calls.iter().copied().filter(|id| Some(score(id)) == best).collect();
        let is_near = |id: &UnitId| scope.contains(&units.all[*id].anchor);
        likeliest.extend(tied.iter().filter(|id| is_near(id) || !tied.iter().any(is_near)));
    }
    likeliest
}

fn derived_method(trait_name: &str) -> &str {
    match trait_name {
        "Clone" => "clone",
        "Debug" => "fmt",
        "Default" => "default",
        "Hash" => "hash",
        "Ord" => "cmp",
        "PartialEq" => "eq",
        "PartialOrd" => "partial_cmp",
        _ => "",
    }
}
