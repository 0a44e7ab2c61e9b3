//! A world's one writer. Writes that queue up while it works share one call of the log.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_world::{Applied, World, Write};
use tokio::sync::oneshot;

use super::{Committed, Epoch, Hosted, Snapshot};
use crate::problem::{Code, Problem};
use crate::settings::Bounds;
use crate::wire::excerpt;

/// A group takes no more writes once it has been this long in the making, so that a small write's answer
/// does not wait for the large ones behind it.
const GROUP_TIME: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Queue {
    waiting: VecDeque<Job>,
    /// Whether a thread is working through `waiting`. A world at rest has none.
    draining: bool,
}

struct Job {
    write: Write,
    answer: oneshot::Sender<Result<Committed, Problem>>,
    _held: Box<dyn Send>,
}

/// The world after a write, if it stays within the limits. A world already over one may still shrink.
pub(super) fn apply(world: &World, write: &Write, bounds: &Bounds) -> Result<(World, Applied), Problem> {
    let (next, applied) = Problem::catching(|| Ok(world.apply(write)?))?;
    let (old, new) = (world.counts(), next.counts());
    let limits = [
        ("chunks", old.chunks, new.chunks, bounds.max_chunks, "max-chunks"),
        ("parts", old.parts, new.parts, bounds.max_parts, "max-parts"),
        ("models", old.models, new.models, bounds.max_parts, "max-parts"),
        ("links", old.links, new.links, bounds.max_links, "max-links"),
        ("bytes in the world", old.bytes, new.bytes, bounds.max_world_size, "max-world-size"),
    ];
    for (what, _, new, limit, flag) in limits.into_iter().filter(|(_, old, new, ..)| new > old) {
        Problem::unless_within(what, new, limit, flag)?;
    }
    Ok((next, applied))
}

impl Hosted {
    /// Queues a write and waits for it. `held` is dropped when the write has been made or refused.
    pub async fn write(self: &Arc<Self>, write: Write, held: Box<dyn Send>) -> Result<Committed, Problem> {
        let (answer, answered) = oneshot::channel();
        self.enqueue(Job { write, answer, _held: held })?;
        answered.await.map_err(Problem::internal)?
    }

    /// The writes that wait their turn.
    pub fn queued(&self) -> usize {
        self.queue.lock().waiting.len()
    }

    fn enqueue(self: &Arc<Self>, job: Job) -> Result<(), Problem> {
        let limit = self.shared.bounds.max_queue;
        let mut queue = self.queue.lock();
        if queue.waiting.len() >= limit {
            return Err(Problem::new(
                Code::Busy,
                format!("{limit} writes are waiting in this world (--max-queue)"),
            ));
        }
        queue.waiting.push_back(job);
        if !std::mem::replace(&mut queue.draining, true) {
            let hosted = self.clone();
            tokio::task::spawn_blocking(move || hosted.drain());
        }
        Ok(())
    }

    fn drain(&self) {
        loop {
            // A panic drops its group's jobs, whose callers get an error. The rest must still be served.
            let _ = Problem::catching(|| {
                self.commit_group();
                Ok(())
            });
            let mut queue = self.queue.lock();
            if queue.waiting.is_empty() {
                queue.draining = false;
                return;
            }
        }
    }

    fn commit_group(&self) {
        let retired = self.pen.lock();
        let (mut head, started) = (self.now(), Instant::now());
        let mut group = Vec::new();
        let next_job = || self.queue.lock().waiting.pop_front();
        while let Some(job) = next_job() {
            let outcome =
                if *retired { Err(self.gone()) } else { apply(&head.world, &job.write, &self.shared.bounds) };
            match outcome {
                Ok((world, applied)) => {
                    head.world = world;
                    group.push((job, Committed { snapshot: head.clone(), applied }));
                }
                Err(problem) => drop(job.answer.send(Err(problem))),
            }
            if started.elapsed() > GROUP_TIME {
                break;
            }
        }
        if group.is_empty() {
            return;
        }
        let writes: Vec<_> = group.iter().map(|(job, _)| &job.write).collect();
        let logged = self.shared.log.append(&self.name, &writes, &head);
        if logged.is_ok() {
            self.current.store(Arc::new(head));
            for (_, Committed { snapshot, applied }) in &group {
                self.living.world_changed(&snapshot.world, applied);
            }
        }
        for (job, committed) in group {
            drop(job.answer.send(logged.clone().map(|()| committed)));
        }
    }

    /// Puts all that was written over a file that has been opened again, under a new epoch. This blocks.
    pub(super) fn rebase(&self, opened: &World) -> Result<Epoch, Problem> {
        let retired = self.pen.lock();
        if *retired {
            return Err(self.gone());
        }
        let next = Snapshot { world: self.now().world.rebased_on(opened), epoch: Epoch::new() };
        self.shared.log.begin(&self.name, &next)?;
        let old = self.current.swap(Arc::new(next.clone()));
        self.shared.navigator.forget(&old.world);
        self.living.world_replaced(&next.world);
        Ok(next.epoch)
    }

    /// Refuses every later write. This blocks.
    pub(super) fn retire(&self) -> Result<(), Problem> {
        let mut retired = self.pen.lock();
        self.shared.log.end(&self.name)?;
        *retired = true;
        self.living.close();
        self.shared.navigator.forget(&self.now().world);
        Ok(())
    }

    fn gone(&self) -> Problem {
        Problem::new(Code::NoSuchWorld, format!("the world {} has been deleted", excerpt(&self.name)))
    }
}
