//! A world's single writer, with group commit: writes that queue up while it works share one append to the
//! log.
//!
//! A group is applied to a copy of the world, appended, published and then acknowledged. So no reader sees a
//! write that the log lacks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_world::Write;
use tokio::sync::oneshot;

use super::hosted::{Committed, HostedWorld, Snapshot};
use crate::error::{Code, Problem};
use crate::random::random_u64;
use crate::storage::checkpoint::WorldState;
use crate::storage::ids::CommitId;
use crate::storage::log::{Appended, LogError, LogPosition, MAX_ATTEMPTS, WriteGroup, contended};
use crate::storage::record::Records;

/// A group takes no more writes once it has been this long in the making, so that a small write's answer
/// does not wait for the large ones behind it.
const MAX_GROUP_TIME: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct WriteQueue {
    waiting: VecDeque<Job>,
    /// Whether the log may have writes of other replicas.
    behind: bool,
    /// The requests that wait for the next catch-up. Dropping a sender wakes its request.
    waiting_for_log: Vec<oneshot::Sender<()>>,
    /// Whether a thread is working through `waiting`. A world at rest has none.
    draining: bool,
}

struct Job {
    write: Write,
    answer: oneshot::Sender<Result<Committed, Problem>>,
    _held: Box<dyn Send>,
}

impl HostedWorld {
    /// Queues a write and waits for it. `held` is dropped when the write has been made or refused.
    pub async fn write(self: &Arc<Self>, write: Write, held: Box<dyn Send>) -> Result<Committed, Problem> {
        let (answer, answered) = oneshot::channel();
        self.enqueue(Job { write, answer, _held: held })?;
        answered.await.map_err(Problem::internal)?
    }

    /// How many writes are waiting.
    pub fn queued(&self) -> usize {
        self.queue.lock().waiting.len()
    }

    fn enqueue(self: &Arc<Self>, job: Job) -> Result<(), Problem> {
        let limit = self.shared.limits.max_queue;
        let mut queue = self.queue.lock();
        if queue.waiting.len() >= limit {
            return Err(Problem::new(
                Code::Busy,
                format!("{limit} writes are waiting in this world (--max-queue)"),
            ));
        }
        queue.waiting.push_back(job);
        self.start_draining(&mut queue);
        Ok(())
    }

    /// Asks the writer to catch up with the log soon.
    pub(super) fn request_catch_up(self: &Arc<Self>) {
        let mut queue = self.queue.lock();
        queue.behind = true;
        self.start_draining(&mut queue);
    }

    /// Waits until a replica has all that its log holds now, or has failed to get it.
    pub async fn refresh(self: &Arc<Self>, deadline: Instant) {
        if self.shared.is_replica() {
            let (tell, told) = oneshot::channel();
            self.queue.lock().waiting_for_log.push(tell);
            self.request_catch_up();
            let _ = tokio::time::timeout_at(deadline.into(), told).await;
        }
    }

    fn start_draining(self: &Arc<Self>, queue: &mut WriteQueue) {
        if !std::mem::replace(&mut queue.draining, true) {
            let hosted = self.clone();
            tokio::task::spawn_blocking(move || hosted.drain());
        }
    }

    fn drain(self: &Arc<Self>) {
        loop {
            // A panic drops its group's jobs, whose callers get an error. The rest must still be served.
            let _ = Problem::catch_panic(|| {
                self.write_round();
                Ok(())
            });
            let mut queue = self.queue.lock();
            if queue.waiting.is_empty() && !queue.behind {
                queue.draining = false;
                return;
            }
        }
    }

    /// Catches up with the log if that was asked for, and commits one group.
    fn write_round(self: &Arc<Self>) {
        let mut state = self.write_state.lock();
        let mut queue = self.queue.lock();
        let behind = std::mem::take(&mut queue.behind);
        let waiters = std::mem::take(&mut queue.waiting_for_log);
        drop(queue);
        let caught_up = if behind { self.catch_up(&mut state) } else { Ok(()) };
        drop(waiters);
        let mut jobs = VecDeque::new();
        if let Err(error) = caught_up.and_then(|()| self.commit(&mut state, &mut jobs)) {
            self.update_quota(&state);
            // Those behind would each wait for the same failure.
            jobs.append(&mut self.queue.lock().waiting);
            jobs.into_iter().for_each(|job| drop(job.answer.send(Err(error.clone().into()))));
        }
    }

    /// Commits one group. The jobs that it has taken and not answered are in `jobs`.
    fn commit(self: &Arc<Self>, state: &mut WorldState, jobs: &mut VecDeque<Job>) -> Result<(), LogError> {
        for _ in 0..MAX_ATTEMPTS {
            let made = self.apply_group(state, jobs);
            let Some(last) = made.last() else { return Ok(()) };
            let at = LogPosition {
                revision: last.snapshot.world.revision(),
                commit: CommitId(random_u64()),
                ..state.at
            };
            let next = WorldState { world: last.snapshot.world.clone(), at, origin: state.origin.clone() };
            let Some(log) = self.shared.log.as_deref() else {
                self.acknowledge(state, next, jobs, made);
                return Ok(());
            };

            let mut records = Records::default();
            let mut before = &state.world;
            for (job, Committed { snapshot, applied }) in jobs.iter().zip(&made) {
                records.push(&before.replayable(&job.write, applied));
                before = &snapshot.world;
            }
            let Records { all: records, weight } = records;
            let group = WriteGroup { after: state.at, commit: at.commit, records, weight, origin: None };
            let timer = self.shared.log_metrics.commits.start_timer();
            let Some(appended) = self.shared.log_metrics.observe(log.append(&self.name, group))? else {
                self.catch_up(state)?;
                continue;
            };
            drop(timer);
            self.shared.log_metrics.writes.inc_by(jobs.len() as u64);
            if appended.head.at == at {
                self.acknowledge(state, next, jobs, made);
            } else {
                self.replay_group(state, &appended, jobs)?;
            }
            self.checkpoint_if_due(&appended.head, state);
            return Ok(());
        }
        Err(contended())
    }

    /// Applies the writes of `jobs`, or else the next few that wait, to a copy of the world. It answers those
    /// that are refused, and leaves the others in `jobs`.
    fn apply_group(&self, state: &WorldState, jobs: &mut VecDeque<Job>) -> Vec<Committed> {
        let mut head = Snapshot::of(state);
        let mut made = Vec::new();
        let started = Instant::now();
        let mut again = std::mem::take(jobs);
        let next_in_time =
            || (started.elapsed() < MAX_GROUP_TIME).then(|| self.queue.lock().waiting.pop_front())?;
        while let Some(job) = again.pop_front().or_else(next_in_time) {
            match self.check_usable().and_then(|()| self.account.apply(&head.world, &job.write)) {
                Ok((world, applied)) => {
                    head = Snapshot { world, ..head };
                    made.push(Committed { snapshot: head.clone(), applied });
                    jobs.push_back(job);
                }
                Err(problem) => drop(job.answer.send(Err(problem))),
            }
        }
        made
    }

    /// Publishes a group that is in the log, and answers its requests.
    fn acknowledge(
        &self,
        state: &mut WorldState,
        next: WorldState,
        jobs: &mut VecDeque<Job>,
        made: Vec<Committed>,
    ) {
        *state = next;
        self.publish(state);
        for Committed { snapshot, applied } in &made {
            self.runtime.world_changed(&snapshot.world, applied);
        }
        jobs.drain(..).zip(made).for_each(|(job, committed)| drop(job.answer.send(Ok(committed))));
    }

    /// Answers a group that the log put behind other replicas' writes, by applying them all in its order. No
    /// write has to win a race for its revision, so a slow one is never starved by quick ones.
    fn replay_group(
        &self,
        state: &mut WorldState,
        appended: &Appended,
        jobs: &mut VecDeque<Job>,
    ) -> Result<(), LogError> {
        let last = appended.head.at;
        if !self.replay_entries(state, &appended.between)?
            || state.at.revision + jobs.len() as u64 != last.revision
        {
            return Err(LogError::Unavailable("the log lacks some of its writes".into()));
        }
        for job in jobs.drain(..) {
            let outcome = self.advance(state, &job.write, last.commit);
            drop(
                job.answer.send(outcome.map(|applied| Committed { snapshot: Snapshot::of(state), applied })),
            );
        }
        Ok(())
    }
}
