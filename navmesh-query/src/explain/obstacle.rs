//! What stops a body.

use glam::DVec3;

/// The rule that stops a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// There is less room above the floor than the body's height.
    LowCeiling,
    /// There is less room between two solids than the body's width.
    NarrowOpening,
    /// A rise is higher than the body steps or jumps.
    HighStep,
    /// A fall is longer than the body's longest, or than a step where it ends on a stalagmite.
    LongDrop,
    /// A gap is too wide, or the body does not jump.
    Gap,
    /// Every way is steeper than the terrain options allow.
    SteepSlope,
    /// A door or gate is shut.
    ClosedDoor,
    /// The way leads over a ladder, and the body does not climb.
    NeedsClimbing,
    /// The way has a label whose cost is "never".
    ForbiddenLabel,
    /// The way leads into a chunk that has not been sent.
    UnsentChunk,
    /// An end has no standing place near it.
    NoStandingPlace,
    /// The target is over or under the closest place, or apart from it in some other way.
    NotJoined,
    /// The body gets near enough, but nowhere has the target in sight.
    NotInSight,
    /// The search would build more tiles than it may.
    TooFar,
}

impl Cause {
    /// Whether its reason names an option, which a reader would take for the remedy.
    pub(super) fn has_an_option(self) -> bool {
        !matches!(
            self,
            Self::Gap | Self::UnsentChunk | Self::NoStandingPlace | Self::NotJoined | Self::NotInSight
        )
    }

    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::LowCeiling => "lowCeiling",
            Self::NarrowOpening => "narrowOpening",
            Self::HighStep => "highStep",
            Self::LongDrop => "longDrop",
            Self::Gap => "gap",
            Self::SteepSlope => "steepSlope",
            Self::ClosedDoor => "closedDoor",
            Self::NeedsClimbing => "needsClimbing",
            Self::ForbiddenLabel => "forbiddenLabel",
            Self::UnsentChunk => "unsentChunk",
            Self::NoStandingPlace => "noStandingPlace",
            Self::NotJoined => "notJoined",
            Self::NotInSight => "notInSight",
            Self::TooFar => "tooFar",
        }
    }
}

pub(super) struct Obstacle {
    pub cause: Cause,
    pub reason: String,
    pub at: DVec3,
    pub block: Option<([i32; 3], String)>,
    pub part: Option<String>,
}

impl Obstacle {
    pub fn new(cause: Cause, at: DVec3, reason: String) -> Self {
        Self { cause, reason, at, block: None, part: None }
    }

    pub fn unsent(at: DVec3, column: DVec3) -> Self {
        let chunk = (column / 16.0).floor().as_ivec3();
        Self::new(Cause::UnsentChunk, at, format!("chunk {}, {} has not been sent", chunk.x, chunk.z))
    }

    pub fn forbidden(at: DVec3, label: &str) -> Self {
        Self::new(Cause::ForbiddenLabel, at, format!("the way leads over {label}, which costs never"))
    }
}

/// A length for people. Four decimals hold every sixteenth.
pub(super) fn figure(length: f64) -> f64 {
    (length * 1e4).round() / 1e4 + 0.0
}
