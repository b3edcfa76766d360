//! Fitting the radii: for each basis, the factor that holds most of the true points.

use std::sync::Arc;

use super::example::Example;
use crate::answer::radius::{Radii, quantile};
use crate::linker::Linker;

/// More than nine in ten, since some points are those of another place altogether.
const COVERAGE: f32 = 0.92;
/// A point that is this many times its first radius off is taken to be such a one.
const ANOTHER_PLACE: f32 = 15.0;
const FEWEST_EXAMPLES: usize = 30;

pub(super) fn fit(linker: &Arc<Linker>, examples: &[Example]) -> Radii {
    let mut radii = Radii::default();
    let mut errors = radii.0.map(|_| [Vec::new(), Vec::new()]);
    for example in examples {
        let Some(truth) = example.truth() else { continue };
        let links = linker.link_one(example.text.chars());
        let anchor =
            links.finding(0).and_then(|finding| finding.verdicts.get(finding.anchor?.point));
        if let Some((verdict, best)) = anchor.and_then(|verdict| Some((verdict, verdict.best()?))) {
            let point = best.meaning.point;
            let (basis, scale) = linker.basis(best, verdict.source, point);
            let (basis, column, error) =
                (basis as usize, usize::from(best.is_namesake), point.km_to(truth) / scale);
            if error < ANOTHER_PLACE * radii.0[basis][column] {
                errors[basis][column].push(error);
            }
        }
    }
    for (factor, errors) in radii.0.iter_mut().flatten().zip(errors.into_iter().flatten()) {
        if errors.len() >= FEWEST_EXAMPLES {
            *factor = quantile(errors, COVERAGE).unwrap_or(*factor);
        }
    }
    radii
}
