//! How a [`Source`] is serialised. Most origins follow the one before, so they are kept as runs.

use crate::{Origin, Source};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The origins `first`, `first + step`, and so on, `count` in all. The step is 0 or 1.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Run {
    first: u32,
    count: u32,
    step: u32,
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.text, runs(&self.origins)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Source, D::Error> {
        let (text, runs): (String, Vec<Run>) = Deserialize::deserialize(deserializer)?;
        Ok(Source { text, origins: origins(&runs) })
    }
}

fn runs(origins: &[Origin]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for &Origin(origin) in origins {
        match runs.last_mut() {
            // A run's second origin sets its step.
            Some(run) if run.count == 1 && origin.wrapping_sub(run.first) <= 1 => {
                run.step = origin.wrapping_sub(run.first);
                run.count = 2;
            }
            Some(run) if run.first.wrapping_add(run.count * run.step) == origin => run.count += 1,
            _ => runs.push(Run { first: origin, count: 1, step: 0 }),
        }
    }
    runs
}

fn origins(runs: &[Run]) -> Vec<Origin> {
    let mut origins = Vec::new();
    for &Run { first, count, step } in runs {
        origins.extend((0..count).map(|index| Origin(first.wrapping_add(index * step))));
    }
    origins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_of_origins_survives() {
        let values = [0, 1, 2, 7, u32::MAX - 1, u32::MAX];
        for number in 0..6usize.pow(5) {
            let list = Vec::from_iter((0..5).map(|at| Origin(values[number / 6usize.pow(at) % 6])));
            assert_eq!(origins(&runs(&list)), list);
        }
        assert_eq!(
            runs(&Vec::from_iter((5..105).map(Origin))),
            [Run { first: 5, count: 100, step: 1 }]
        );
    }
}
