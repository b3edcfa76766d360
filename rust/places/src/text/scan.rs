//! Passes over a text that do not branch on each character, which would take most of their time.

use super::script::Script;

/// Calls `visit` with the position of each item that passes `test`.
#[inline(always)]
pub(crate) fn for_each_where<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> bool,
    mut visit: impl FnMut(usize),
) {
    let mut items = items.into_iter();
    for first in (0..).step_by(u64::BITS as usize) {
        let (mut passed, mut count) = (0_u64, 0);
        for item in items.by_ref().take(u64::BITS as usize) {
            passed |= u64::from(test(item)) << count;
            count += 1;
        }
        while passed != 0 {
            visit(first + passed.trailing_zeros() as usize);
            passed &= passed - 1;
        }
        if count < u64::BITS {
            return;
        }
    }
}

/// Calls `visit` with the start of each run of one script.
#[inline(always)]
pub(crate) fn for_each_run(scripts: &[Script], wanted: Script, visit: impl FnMut(usize)) {
    let mut was_wanted = false;
    let starts_run = |&script: &Script| {
        let is_wanted = script == wanted;
        is_wanted & !std::mem::replace(&mut was_wanted, is_wanted)
    };
    if scripts.iter().fold(false, |has, &script| has | (script == wanted)) {
        for_each_where(scripts, starts_run, visit);
    }
}

/// Whether a text has any of some characters.
#[inline(always)]
pub(crate) fn has_any<const N: usize>(text: &[char], wanted: [char; N]) -> bool {
    let is_wanted = |c: char| wanted.iter().fold(false, |is, &other| is | (c == other));
    text.iter().fold(false, |has, &c| has | is_wanted(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn visits_what_a_filter_keeps(items in prop::collection::vec(any::<bool>(), 0..200)) {
            let mut visited = Vec::new();
            super::for_each_where(&items, |&passes| passes, |at| visited.push(at));
            prop_assert_eq!(visited, (0..items.len()).filter(|&at| items[at]).collect::<Vec<_>>());
        }
    }
}
