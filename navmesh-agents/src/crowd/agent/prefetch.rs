//! Prefetching: reads what an agent's tick will read, before the tick.
//!
//! A large crowd does not fit the processor's caches, and a tick would wait for memory half a dozen times in a row. Read
//! for several agents together, those waits overlap. That saves a few percent of a tick with 20,000 agents, and
//! changes no answer.

use std::hint::black_box;

use super::Agent;
use crate::crowd::context::TickContext;
use crate::crowd::path_cursor::PathCursor;
use crate::crowd::snapshot::AgentSnapshot;

impl Agent {
    /// Prefetches for some agents, which have these snapshots. Each loop is short, so that the processor is in many of
    /// its rounds at once.
    pub fn prefetch(agents: &[Self], snapshots: &[AgentSnapshot], context: &TickContext) {
        agents.iter().for_each(Self::prefetch_fields);
        agents.iter().for_each(|agent| agent.colliders.prefetch());
        agents.iter().for_each(Self::prefetch_waypoints);
        let now = context.now;
        let all = agents.iter().zip(snapshots);
        let steering = all.filter(|(agent, _)| agent.cursor.is_some() && now >= agent.motion.coast.until);
        steering.clone().for_each(|(agent, me)| agent.prefetch_neighbours(context, me));
        for (_, me) in steering.filter(|(agent, _)| !agent.neighbour_list.serves(now)) {
            context.spatial_hash.prefetch_around(me);
        }
    }

    /// Reads a field of each part of the agent.
    #[inline]
    fn prefetch_fields(&self) {
        black_box(self.stance.floor + self.position.y + self.motion.speed + self.motion.step.x);
        black_box(self.gait.demand + self.colliders.lowest());
        black_box(self.motion.coast.until ^ self.stuck.next_repair ^ u64::from(self.stuck.impatience));
        black_box(self.neighbour_list.slots[0] as usize + self.events.len() + self.doors.len());
        black_box(self.reported.is_some() ^ self.is_buried ^ matches!(self.task, super::Task::Idle));
        black_box(self.last_reading.as_ref().map(|reading| reading.position.x + reading.step.z));
        black_box(
            self.cursor
                .as_ref()
                .map(|cursor| cursor.stretch.from.x + cursor.stretch.to.x + cursor.stretch.beyond),
        );
    }

    #[inline]
    fn prefetch_waypoints(&self) {
        if let Some(ahead) = self.cursor.as_ref().map(PathCursor::ahead) {
            black_box(ahead[0].position[0].to_bits() ^ ahead[1.min(ahead.len() - 1)].position[0].to_bits());
        }
    }

    #[inline]
    fn prefetch_neighbours(&self, context: &TickContext, me: &AgentSnapshot) {
        let read = |slot: u32| context.snapshots.get(slot as usize).unwrap_or(me).slot;
        black_box(self.neighbour_list.slots.map(read).into_iter().fold(0, |a, b| a ^ b));
    }
}
