//! Memory budgets (`--max-buffered`): one for all request bodies in progress, and one for all answers that
//! wait to be read. A request reserves bytes as it needs them, and is refused with 503 if there are none
//! left.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::HttpBody;
use axum::response::Response;
use bytes::Bytes;

use crate::config::ServerLimits;
use crate::error::{Code, Problem};

/// Up to this size nothing is counted, so that large requests never crowd out small ones. The limit on
/// connections bounds these.
pub(super) const UNCOUNTED_BYTES: usize = 64 * 1024;

pub struct ByteBudget {
    used: AtomicUsize,
    limit: usize,
    /// What fills it, for a refusal.
    holders: &'static str,
}

/// One request's part of a [`ByteBudget`], given back on drop.
pub struct Reservation {
    budget: &'static ByteBudget,
    bytes: AtomicUsize,
}

/// Marks a response that must be sent, since its request has changed something.
#[derive(Clone, Copy)]
pub(super) struct MustBeSent;

/// An answer that counts until the last of it has been written to its socket.
struct CountedBytes {
    bytes: Bytes,
    _reservation: Reservation,
}

impl AsRef<[u8]> for CountedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl ByteBudget {
    pub fn of_bodies(limits: &ServerLimits) -> Self {
        Self {
            used: 0.into(),
            limit: limits.max_buffered.max(limits.max_body),
            holders: "other requests' bodies",
        }
    }

    pub fn of_answers(limits: &ServerLimits) -> Self {
        Self {
            used: 0.into(),
            limit: limits.max_buffered,
            holders: "answers that their clients have not read",
        }
    }

    pub fn in_use(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// Refuses if there is no room for so much just now.
    pub fn check_room(&self, bytes: usize) -> Result<(), Problem> {
        if self.fits(self.in_use(), bytes) { Ok(()) } else { Err(self.full()) }
    }

    /// Refuses if it is full. For a request whose answer, of whatever size, will have to be sent.
    pub fn check_any_room(&self) -> Result<(), Problem> {
        if self.in_use() < self.limit { Ok(()) } else { Err(self.full()) }
    }

    pub(super) fn reservation(&'static self) -> Reservation {
        Reservation { budget: self, bytes: 0.into() }
    }

    /// Counts an answer against the budget until it has been sent, or refuses it. The answer to a change is
    /// never refused.
    pub(super) async fn hold(
        &'static self,
        response: Response,
        is_change: bool,
    ) -> Result<Response, Problem> {
        let size = response.body().size_hint().lower() as usize;
        if size <= UNCOUNTED_BYTES {
            return Ok(response);
        }
        let reservation = self.reservation();
        if is_change || response.extensions().get::<MustBeSent>().is_some() {
            reservation.bytes.store(size, Relaxed);
            self.used.fetch_add(size, Relaxed);
        }
        reservation.grow_to(size)?;
        let (head, body) = response.into_parts();
        let bytes = axum::body::to_bytes(body, size).await.map_err(Problem::internal)?;
        Ok(Response::from_parts(
            head,
            Bytes::from_owner(CountedBytes { bytes, _reservation: reservation }).into(),
        ))
    }

    /// An item of any size fits if it is alone.
    fn fits(&self, others: usize, bytes: usize) -> bool {
        bytes <= UNCOUNTED_BYTES || others == 0 || others.saturating_add(bytes) <= self.limit
    }

    fn full(&self) -> Problem {
        let Self { holders, limit, .. } = self;
        Problem::new(Code::Busy, format!("{holders} fill the limit of {limit} bytes (--max-buffered)"))
    }
}

impl Reservation {
    pub(super) fn is_empty(&self) -> bool {
        self.bytes.load(Relaxed) == 0
    }

    /// A reservation that cannot grow is released in the same atomic step. So of several that grow at once,
    /// one gets through.
    pub(super) fn grow_to(&self, bytes: usize) -> Result<(), Problem> {
        let budget = self.budget;
        let held = self.bytes.load(Relaxed);
        if bytes <= UNCOUNTED_BYTES.max(held) {
            return Ok(());
        }
        let mut kept = 0;
        let _ = budget.used.fetch_update(Relaxed, Relaxed, |used| {
            kept = if budget.fits(used - held, bytes) { bytes } else { 0 };
            Some(used - held + kept)
        });
        self.bytes.store(kept, Relaxed);
        if kept == 0 { Err(budget.full()) } else { Ok(()) }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let held @ 1.. = *self.bytes.get_mut() {
            self.budget.used.fetch_sub(held, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_reservations_that_outgrow_the_budget_together_one_gets_through() {
        let budget: &ByteBudget = Box::leak(Box::new(ByteBudget {
            used: 0.into(),
            limit: 10 * UNCOUNTED_BYTES,
            holders: "others",
        }));
        let (first, second) = (budget.reservation(), budget.reservation());
        assert!(first.grow_to(5 * UNCOUNTED_BYTES).is_ok() && second.grow_to(5 * UNCOUNTED_BYTES).is_ok());
        assert_eq!(first.grow_to(6 * UNCOUNTED_BYTES).unwrap_err().code, Code::Busy);
        assert!(second.grow_to(20 * UNCOUNTED_BYTES).is_ok());
        drop((first, second));
        assert_eq!(budget.in_use(), 0);
    }
}
