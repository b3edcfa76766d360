//! Two threads that swap their partial scores at every step.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::{hint, thread};

use crate::{Error, Result};

/// A wait longer than this means that the other thread has lost its core.
const SPINS: u32 = 2000;

/// What one thread shows the other, on cache lines of its own.
#[repr(align(128))]
pub(super) struct Mailbox {
    sent: AtomicU64,
    closed: AtomicBool,
    /// Two messages, since a thread may write its next before the other has read its last.
    slots: [Vec<AtomicU32>; 2],
}

impl Mailbox {
    pub fn new(lanes: usize) -> Self {
        // The spare lanes keep other data off a message's last cache line.
        let slot = || (0..lanes + 32).map(|_| AtomicU32::new(0)).collect();
        Self { sent: AtomicU64::new(0), closed: AtomicBool::new(false), slots: [slot(), slot()] }
    }
}

/// One thread's end. Dropping it releases the other thread.
pub(super) struct Exchange<'a> {
    pub own: &'a Mailbox,
    pub other: &'a Mailbox,
}

impl Exchange<'_> {
    /// Adds the other thread's scores to these. Addition commutes, so both get the same bits.
    pub fn sum(&self, scores: &mut [f32]) -> Result<()> {
        let round = self.own.sent.load(Relaxed) + 1;
        let slot = (round % 2) as usize;
        for (lane, score) in self.own.slots[slot].iter().zip(&*scores) {
            lane.store(score.to_bits(), Relaxed);
        }
        self.own.sent.store(round, Release);
        for spin in (0..SPINS).chain(std::iter::repeat(SPINS)) {
            let closed = self.other.closed.load(Acquire);
            if self.other.sent.load(Acquire) >= round {
                break;
            } else if closed {
                return Err(Error::Interrupted);
            } else if spin < SPINS {
                hint::spin_loop();
            } else {
                thread::yield_now();
            }
        }
        for (score, lane) in scores.iter_mut().zip(&self.other.slots[slot]) {
            *score += f32::from_bits(lane.load(Relaxed));
        }
        Ok(())
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        self.own.closed.store(true, Release);
    }
}
