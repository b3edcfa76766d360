//! The inner loops, written once and compiled for each SIMD level.
//!
//! Lanes are classes and no product is fused with its sum, so every level adds the same numbers in
//! the same order and gives the same bits.

use pulp::Arch;

use crate::sparse::Row;

/// The lanes scored in one pass over a row: as many as stay in registers.
pub(super) const TILE: usize = 64;
/// The `f32`s in a cache line.
pub(super) const LINE: usize = 16;
/// How many entries ahead weights are requested. The loops are bound by memory latency.
pub(super) const AHEAD: usize = 32;

/// The lanes that each feature takes in a weight matrix of `classes` classes.
pub fn stride(classes: usize) -> usize {
    if classes <= LINE {
        classes.next_power_of_two().max(4)
    } else {
        classes.next_multiple_of(LINE)
    }
}

/// The first index of `buffer` that starts a cache line. It is at most [`LINE`].
pub(super) fn first_on_line(buffer: &[f32]) -> usize {
    buffer.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE)
}

/// Runs a closure compiled for `arch`.
///
/// The `FnOnce` bound matters: without it the closure sits behind a shim that is not inlined, and
/// is compiled for the baseline processor.
#[inline(always)]
fn at_level<R>(arch: Arch, kernel: impl FnOnce() -> R) -> R {
    arch.dispatch(kernel)
}

/// Asks for the cache line of `slice[index]`, which need not exist.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T>(slice: &[T], index: usize) {
    let _address = slice.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, and SSE is part of every x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is a hint that never faults, and changes no register, flag or memory.
    // It is assembly because the intrinsic is not stable.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{address}]",
            address = in(reg) _address,
            options(nostack, readonly, preserves_flags),
        );
    }
}

/// Asks for the first entries of a row that is soon needed.
#[inline(always)]
pub(super) fn prefetch_row(row: Row, entries: usize) {
    for index in (0..row.columns.len().min(entries)).step_by(LINE) {
        prefetch(row.columns, index);
        prefetch(row.values, index);
    }
}

/// Sets `scores`, one stride long, to `weights · row`, and warms the cache for `next`.
pub(super) fn score(arch: Arch, weights: &[f32], row: Row, next: Row, scores: &mut [f32]) {
    let stride = scores.len();
    at_level(
        arch,
        #[inline(always)]
        || {
            for (index, scores) in scores.chunks_mut(TILE).enumerate() {
                let weights = &weights[index * TILE..];
                let next = if (index + 1) * TILE < stride { Row::default() } else { next };
                match scores.len() {
                    4 => score_tile::<4>(weights, stride, row, next, scores),
                    8 => score_tile::<8>(weights, stride, row, next, scores),
                    16 => score_tile::<16>(weights, stride, row, next, scores),
                    32 => score_tile::<32>(weights, stride, row, next, scores),
                    48 => score_tile::<48>(weights, stride, row, next, scores),
                    _ => score_tile::<TILE>(weights, stride, row, next, scores),
                }
            }
        },
    );
}

#[inline(always)]
fn score_tile<const N: usize>(
    weights: &[f32],
    stride: usize,
    row: Row,
    next: Row,
    scores: &mut [f32],
) {
    let mut sums = [0.0; N];
    let coming = row.columns.get(AHEAD..).unwrap_or_default();
    for (at, ((&column, &value), &later)) in
        row.columns.iter().zip(row.values).zip(coming).enumerate()
    {
        request::<N>(weights, row.offset(later, stride));
        if at % LINE == 0 {
            prefetch(next.columns, at);
            prefetch(next.values, at);
        }
        add_lanes(&mut sums, &weights[row.offset(column, stride)..], value);
    }
    let rest = coming.len();
    let mut coming = next.columns.iter().take(AHEAD);
    for (&column, &value) in row.columns[rest..].iter().zip(&row.values[rest..]) {
        if let Some(&later) = coming.next() {
            request::<N>(weights, row.offset(later, stride));
        }
        add_lanes(&mut sums, &weights[row.offset(column, stride)..], value);
    }
    scores.copy_from_slice(&sums);
}

#[inline(always)]
fn request<const N: usize>(weights: &[f32], first: usize) {
    for line in 0..N.div_ceil(LINE) {
        prefetch(weights, first + line * LINE);
    }
}

/// No closure, since one that is not inlined is compiled for the baseline processor.
#[inline(always)]
fn add_lanes<const N: usize>(sums: &mut [f32; N], weights: &[f32], value: f32) {
    for (sum, weight) in sums.iter_mut().zip(&weights[..N]) {
        *sum += weight * value;
    }
}

/// The first class with the greatest `scores + margins`, and that sum.
pub(super) fn best(arch: Arch, scores: &mut [f32], margins: &[f32]) -> (usize, f32) {
    at_level(
        arch,
        #[inline(always)]
        || {
            let mut tops = [f32::NEG_INFINITY; 4];
            let fours = scores.as_chunks_mut::<4>().0;
            for (scores, margins) in fours.iter_mut().zip(margins.as_chunks::<4>().0) {
                for ((top, score), margin) in tops.iter_mut().zip(scores).zip(margins) {
                    *score += margin;
                    *top = if *score > *top { *score } else { *top };
                }
            }
            let top = tops.into_iter().fold(f32::NEG_INFINITY, f32::max);
            (scores.iter().position(|&score| score == top).unwrap_or(0), top)
        },
    )
}

/// `‖row‖²`, summed in eight lanes at every SIMD level.
pub(super) fn squared_norm(arch: Arch, row: Row) -> f64 {
    at_level(
        arch,
        #[inline(always)]
        || {
            let square = |&value: &f32| f64::from(value) * f64::from(value);
            let (eights, rest) = row.values.as_chunks::<8>();
            let mut sums = [0.0; 8];
            for values in eights {
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum += square(value);
                }
            }
            sums.into_iter().chain(rest.iter().map(square)).sum()
        },
    )
}

/// Adds `factor · terms` to `sums`.
#[inline]
pub(super) fn add(arch: Arch, sums: &mut [f32], factor: f32, terms: &[f32]) {
    at_level(
        arch,
        #[inline(always)]
        || {
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += factor * term;
            }
        },
    );
}

/// Moves `step · row` from class `from` to class `to`, in weights that were just scored.
pub(super) fn shift(
    weights: &mut [f32],
    stride: usize,
    row: Row,
    from: usize,
    to: usize,
    step: f32,
) {
    // Backwards, since the end of the row is still in the nearest cache.
    for (&column, &value) in row.columns.iter().zip(row.values).rev() {
        let at = row.offset(column, stride);
        let amount = step * value;
        weights[at + to] += amount;
        weights[at + from] -= amount;
    }
}

/// Adds `factors[class] · row` to the classes of some cache lines, each given by its first lane.
pub(super) fn scatter(arch: Arch, weights: &mut [f32], row: Row, factors: &[f32], lines: &[usize]) {
    at_level(
        arch,
        #[inline(always)]
        || match factors.len() {
            4 => scatter_lines::<4>(weights, row, factors, lines),
            8 => scatter_lines::<8>(weights, row, factors, lines),
            _ => scatter_lines::<LINE>(weights, row, factors, lines),
        },
    );
}

#[inline(always)]
fn scatter_lines<const N: usize>(weights: &mut [f32], row: Row, factors: &[f32], lines: &[usize]) {
    let stride = factors.len();
    for &first in lines {
        let factors: [f32; N] = std::array::from_fn(|lane| factors[first + lane]);
        for (&column, &value) in row.columns.iter().zip(row.values) {
            let lanes = &mut weights[row.offset(column, stride) + first..][..N];
            for (weight, factor) in lanes.iter_mut().zip(factors) {
                *weight += factor * value;
            }
        }
    }
}
