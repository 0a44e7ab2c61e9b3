//! DetourCrowd, with the settings of its own demo at medium quality, and separation as ours has it.
//!
//! Its own path queue expands 100 nodes a tick for all agents together, so most of a large crowd would stand and wait.
//! Each order is therefore searched at once, and the agent is handed its corridor.

use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use navmesh_agents::AgentSpec;
use navmesh_query::Options;
use recastnavigation_sys as sys;

use super::{Mesh, Owned};
use crate::bench_world::Pair;
use crate::crowd::shuttle::Shuttle;

const TICK_SECONDS: f32 = 0.05;
/// Anticipating turns, avoiding obstacles, separation, and both kinds of path optimisation.
const ALL_BEHAVIOURS: u8 = 31;
/// One less than the polygons that `dtCrowd` gives each corridor room for. A longer one is left to its queue.
const LONGEST_CORRIDOR: usize = 255;

pub struct PeerCrowd<'a> {
    crowd: Owned<sys::dtCrowd>,
    mesh: &'a mut Mesh,
    count: i32,
}

impl<'a> PeerCrowd<'a> {
    /// An agent at the start of each pair. `top_speed` is in blocks a second.
    pub fn new(mesh: &'a mut Mesh, body: &Options, top_speed: f64, pairs: &[Pair]) -> Result<Self> {
        let radius = body.radius as f32;
        let count = i32::try_from(pairs.len())?;
        let our_spec = AgentSpec::default();
        let agent = sys::dtCrowdAgentParams {
            radius,
            height: body.height as f32,
            maxAcceleration: 8.0,
            maxSpeed: top_speed as f32,
            collisionQueryRange: our_spec.steering.separation_distance as f32,
            pathOptimizationRange: radius * 30.0,
            separationWeight: our_spec.steering.separation as f32,
            updateFlags: ALL_BEHAVIOURS,
            obstacleAvoidanceType: 0,
            queryFilterType: 0,
            userData: null_mut(),
        };
        // SAFETY: the crowd comes from Detour's allocator and is paired with its deallocator. It keeps a pointer to
        // the mesh, which it only reads and which is borrowed for as long. Filter 0 and settings 0 always exist.
        let crowd = unsafe {
            let crowd = Owned::new(sys::dtAllocCrowd(), sys::dtFreeCrowd)?;
            ensure!(
                sys::dtCrowd_init(crowd.get(), count, radius, mesh.mesh.get()),
                "DetourCrowd did not start"
            );
            let filter = &mut (*crowd.get()).m_filters[0];
            let mut sampling = *sys::dtCrowd_getObstacleAvoidanceParams(crowd.get(), 0);
            filter.m_areaCost = mesh.filter.m_areaCost;
            filter.m_includeFlags = mesh.filter.m_includeFlags;
            sampling.velBias = 0.5;
            sampling.adaptiveDivs = 5;
            sampling.adaptiveRings = 2;
            sampling.adaptiveDepth = 2;
            sys::dtCrowd_setObstacleAvoidanceParams(crowd.get(), 0, &sampling);
            crowd
        };
        for &[from, _] in pairs {
            let (_, start) = mesh.resolve(from).context("a start is off the peer's mesh")?;
            // SAFETY: the crowd is initialised, and the position is three floats.
            ensure!(unsafe { sys::dtCrowd_addAgent(crowd.get(), start.as_ptr(), &agent) } >= 0);
        }
        Ok(Self { crowd, mesh, count })
    }
}

impl Shuttle for PeerCrowd<'_> {
    fn tick(&mut self, orders: &[(usize, [f64; 3])]) -> Result<()> {
        for &(agent, to) in orders {
            // SAFETY: the index is that of an agent that was added, and nothing else refers to it until the update.
            let agent = unsafe { &mut *sys::dtCrowd_getEditableAgent(self.crowd.get(), agent as i32) };
            // SAFETY: an agent's corridor always holds the polygon that it is in.
            let first = unsafe { *agent.corridor.m_path };
            let (last, _) = self.mesh.resolve(to).context("a goal is off the peer's mesh")?;
            self.mesh.search_from(Some((first, agent.npos)), to);
            let (corridor, goal) = self.mesh.corridor();
            agent.targetRef = last;
            agent.targetPos = goal;
            agent.targetReplanTime = 0.0;
            if corridor.last() == Some(&last) && corridor.len() <= LONGEST_CORRIDOR {
                let length = corridor.len() as i32;
                // SAFETY: the goal is three floats, and the agent's corridor has room for the polygons.
                unsafe {
                    sys::dtPathCorridor_setCorridor(
                        &mut agent.corridor,
                        goal.as_ptr(),
                        corridor.as_ptr(),
                        length,
                    )
                };
                agent.partial = false;
                agent.targetState = sys::MoveRequestState_DT_CROWDAGENT_TARGET_VALID as u8;
            } else {
                agent.targetState = sys::MoveRequestState_DT_CROWDAGENT_TARGET_REQUESTING as u8;
            }
        }
        // SAFETY: the crowd is initialised, and its debugging output is optional.
        unsafe { sys::dtCrowd_update(self.crowd.get(), TICK_SECONDS, null_mut()) };
        Ok(())
    }

    fn positions(&self) -> Vec<[f64; 3]> {
        // SAFETY: every index under the count is an agent that was added.
        let position = |agent| unsafe { (*sys::dtCrowd_getAgent(self.crowd.get(), agent)).npos };
        (0..self.count).map(|agent| position(agent).map(f64::from)).collect()
    }
}
