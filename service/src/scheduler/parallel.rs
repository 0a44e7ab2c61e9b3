//! Parallel for-loops over numbered jobs, in which the calling thread takes part.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rayon::ThreadPool;

/// Takes the next job that no thread has taken, until none is left.
fn drain(next: &AtomicUsize, count: usize, job: &impl Fn(usize)) {
    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n < count).for_each(job);
}

/// Runs `job` for each of `0..count`, helped by those of the pool's threads that are free.
///
/// A parallel iterator would wait for the pool, and so put a small batch behind a large one. Here the caller
/// waits only for helpers that have begun.
pub fn on_pool(pool: &ThreadPool, count: usize, job: impl Fn(usize) + Send + Sync + 'static) {
    let next = Arc::new(AtomicUsize::new(0));
    let job = Arc::new(RwLock::new(Some(job)));
    let take_part = {
        let job = job.clone();
        move || {
            if let Some(job) = job.try_read().as_deref().and_then(Option::as_ref) {
                drain(&next, count, job);
            }
        }
    };
    for _ in 1..pool.current_num_threads().min(count) {
        pool.spawn(take_part.clone());
    }
    take_part();
    // The write lock waits for the helpers that are at work. Those that start later find no job.
    job.write().take();
}

/// Runs `job` for each of `0..count` on up to one plain thread a core.
///
/// These jobs wait for tiles that rayon builds. On rayon's own threads, one could be stolen by the very
/// thread that is building the tile it needs.
pub fn on_threads(count: usize, job: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(count) {
            // If the system has no thread to give, the others do its share.
            std::thread::Builder::new().spawn_scoped(scope, || drain(&next, count, &job)).ok();
        }
        drain(&next, count, &job);
    });
}
