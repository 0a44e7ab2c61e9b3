//! A world's crowd of agents, behind an async lock, so that one request uses it at a time.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use navmesh_agents::{Crowd, CrowdLimits};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::config::ServerLimits;
use crate::error::{Code, Problem};

pub struct SharedCrowd {
    crowd: Arc<Mutex<Crowd>>,
    /// Apart from the crowd, so that metrics need not wait for a tick.
    count: Arc<AtomicUsize>,
}

/// The locked crowd. It updates the count when it is dropped.
pub struct CrowdGuard {
    crowd: OwnedMutexGuard<Crowd>,
    count: Arc<AtomicUsize>,
}

impl SharedCrowd {
    pub(super) fn new(server_limits: &ServerLimits) -> Self {
        let mut limits = CrowdLimits::default();
        limits.agents = server_limits.max_agents;
        limits.search_steps = server_limits.search_budget;
        Self { crowd: Arc::new(Mutex::new(Crowd::new(limits))), count: Arc::default() }
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    /// Waits for the calls that came earlier, without holding a thread.
    pub async fn lock(&self, deadline: Instant) -> Result<CrowdGuard, Problem> {
        match tokio::time::timeout_at(deadline.into(), self.crowd.clone().lock_owned()).await {
            Ok(crowd) => Ok(CrowdGuard { crowd, count: self.count.clone() }),
            Err(_) => {
                Err(Problem::new(Code::Busy, "time ran out while earlier ticks of this world were running"))
            }
        }
    }
}

impl Deref for CrowdGuard {
    type Target = Crowd;

    fn deref(&self) -> &Crowd {
        &self.crowd
    }
}

impl DerefMut for CrowdGuard {
    fn deref_mut(&mut self) -> &mut Crowd {
        &mut self.crowd
    }
}

impl Drop for CrowdGuard {
    fn drop(&mut self) {
        self.count.store(self.crowd.count(), Ordering::Relaxed);
    }
}
