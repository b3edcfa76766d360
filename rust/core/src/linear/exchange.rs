//! Two threads that swap their partial scores at every step.
//!
//! A step takes microseconds, so a thread waits by spinning. That is only cheap while both threads
//! have a core. A thread that has spun in vain therefore sleeps, and one that has lost much of its
//! time in this way ends the exchange, which leaves the fit to a single thread.

use std::hint;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// A longer wait than this means that the other thread has lost its core.
const LONGEST_SPIN: Duration = Duration::from_micros(100);
/// Spins between two looks at the clock.
const SPINS: u32 = 128;
/// A sleeper looks again after this long, in case it missed its call.
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// A thread may lose one part in this many of its time to long waits.
const TOLERATED_SHARE: u32 = 4;
/// What it may lose beyond that share: at the start, and at most after a good stretch.
const FIRST_PATIENCE: Duration = Duration::from_millis(3);
const MOST_PATIENCE: Duration = Duration::from_millis(50);

/// What one thread shows the other, on cache lines of its own.
#[repr(align(128))]
#[derive(Default)]
pub(super) struct Mailbox {
    sent: AtomicU64,
    closed: AtomicBool,
    asleep: AtomicBool,
    /// Two messages, since a thread may write its next before the other has read its last.
    slots: [Vec<AtomicU32>; 2],
    bed: Mutex<()>,
    alarm: Condvar,
}

impl Mailbox {
    pub fn new(lanes: usize) -> Self {
        // The spare lanes keep other data off a message's last cache line.
        let slot = || (0..lanes + 32).map(|_| AtomicU32::new(0)).collect();
        Self { slots: [slot(), slot()], ..Self::default() }
    }

    fn wake(&self) {
        if self.asleep.load(Relaxed) {
            drop(self.bed.lock());
            self.alarm.notify_one();
        }
    }
}

/// One thread's end. Dropping it releases the other thread.
pub(super) struct Exchange<'a> {
    own: &'a Mailbox,
    other: &'a Mailbox,
    /// The time that long waits may still take; `None` once they have taken more.
    patience: Option<Duration>,
    last_long_wait: Instant,
}

impl<'a> Exchange<'a> {
    pub fn new(own: &'a Mailbox, other: &'a Mailbox) -> Self {
        Self { own, other, patience: Some(FIRST_PATIENCE), last_long_wait: Instant::now() }
    }

    /// Adds the other thread's scores to these. Addition commutes, so both get the same bits.
    ///
    /// Returns false if the exchange is over. Both threads learn that at the same step.
    pub fn sum(&mut self, scores: &mut [f32]) -> bool {
        if self.patience.is_none() {
            return false;
        }
        let round = self.own.sent.load(Relaxed) + 1;
        let slot = (round % 2) as usize;
        for (lane, score) in self.own.slots[slot].iter().zip(&*scores) {
            lane.store(score.to_bits(), Relaxed);
        }
        self.own.sent.store(round, Release);
        self.other.wake();
        if !self.spin(round) {
            self.wait(round);
        }
        if self.other.sent.load(Acquire) < round {
            return false;
        }
        for (score, lane) in scores.iter_mut().zip(&self.other.slots[slot]) {
            *score += f32::from_bits(lane.load(Relaxed));
        }
        true
    }

    /// Whether the other thread has sent this round's scores, or never will.
    fn is_answered(&self, round: u64) -> bool {
        self.other.sent.load(Acquire) >= round || self.other.closed.load(Acquire)
    }

    fn spin(&self, round: u64) -> bool {
        for _ in 0..SPINS {
            if self.is_answered(round) {
                return true;
            }
            hint::spin_loop();
        }
        false
    }

    #[cold]
    fn wait(&mut self, round: u64) {
        let start = Instant::now();
        while start.elapsed() < LONGEST_SPIN {
            if self.spin(round) {
                return;
            }
        }
        let mut bed = self.own.bed.lock().expect("nothing panics under this lock");
        self.own.asleep.store(true, Relaxed);
        while !self.is_answered(round) {
            bed = self.own.alarm.wait_timeout(bed, LONGEST_SLEEP).expect("as above").0;
        }
        self.own.asleep.store(false, Relaxed);

        let now = Instant::now();
        let earned = (now - self.last_long_wait) / TOLERATED_SHARE;
        let patience = self.patience.map(|patience| MOST_PATIENCE.min(patience + earned));
        self.patience = patience.and_then(|patience| patience.checked_sub(now - start));
        self.last_long_wait = now;
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        self.own.closed.store(true, Release);
        self.other.wake();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_thread_that_keeps_the_other_waiting_ends_the_exchange_for_both_at_one_step() {
        let (a, b) = (&Mailbox::new(1), &Mailbox::new(1));
        let rounds = |own, other, delay| {
            let mut exchange = Exchange::new(own, other);
            let swap = |&round: &u16| {
                thread::sleep(delay);
                let mut scores = [f32::from(round)];
                let is_open = exchange.sum(&mut scores);
                assert!(!is_open || scores == [2.0 * f32::from(round)]);
                is_open
            };
            (0..1000).take_while(swap).count()
        };
        let (slow, quick) = thread::scope(|scope| {
            let slow = scope.spawn(|| rounds(b, a, Duration::from_millis(2)));
            let quick = rounds(a, b, Duration::ZERO);
            (slow.join().unwrap(), quick)
        });
        assert_eq!(slow, quick);
        assert!((1..1000).contains(&quick));
    }
}
