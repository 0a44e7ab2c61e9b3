"""The JSON of requests and answers.

Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

Position = Sequence[float]
"""x, y and z, in blocks; y is up. Answers hold lists."""

LEAST_SIZE = {"radius": 0.1, "height": 0.2}
"""The smallest body that the server takes."""


ActionName = Literal["walk", "jump", "climb", "custom", "fly", "swim"]


class Movement(TypedDict):
    """How an agent speeds up and turns."""
    acceleration: NotRequired[float]
    """The share of the walking speed that its effort gains in a tick; 0.15 if absent."""
    deceleration: NotRequired[float]
    """The share that it sheds in a tick; 0.2 if absent."""
    flySpeed: NotRequired[float]
    """In blocks a second; 8 if absent."""
    lookAhead: NotRequired[int]
    """How many waypoints ahead it slows down for; 3 if absent."""
    maxTurn: NotRequired[float]
    """Degrees a tick; 10 if absent."""
    momentum: NotRequired[float]
    """The share of its speed that carries over from tick to tick; 0.85 if absent."""
    slopeSpeed: NotRequired[bool]
    """Whether it is slower uphill and quicker down a gentle slope; true if absent."""
    sprintRange: NotRequired[float]
    """It hurries to a goal at least this many blocks away; 0, as if absent, for never."""
    swimSpeed: NotRequired[float]
    """In blocks a second; 3 if absent."""
    takeoffRange: NotRequired[float]
    """A flyer takes off for a target further than this, although it could walk; 32 if absent."""


Mode = Literal["walk", "swim", "fly", "aquatic"]


Style = Literal["natural", "shortest"]


class TerrainOptions(TypedDict):
    """What the lie of the land costs a walker. An empty object prices slope alone."""
    coverPreference: NotRequired[float]
    """Distance costs `1 + coverPreference × (1 - cover)` times as much; 0 if absent."""
    maxSlope: NotRequired[float]
    """The steepest travel that is allowed, up or down, in degrees."""
    openGroundPenalty: NotRequired[float]
    """The multiplier of distance where cover is under 0.25; 1 if absent."""
    ridgelineRadius: NotRequired[float]
    """Avoids ground that stands above what lies this far to either side; 0, as if absent, does not."""
    slopeCost: NotRequired[float]
    """Distance costs `1 + slopeCost × degrees`; 0.15 if absent."""


class Options(TypedDict):
    """The body, its abilities and its preferences. The defaults are a Minecraft player's."""
    canClimb: NotRequired[bool]
    """Whether it climbs ladders, vines and scaffolding; true if absent."""
    canClimbWalls: NotRequired[bool]
    """Whether every wall is a ladder, as it is to a spider; false if absent."""
    canJump: NotRequired[bool]
    """On, as if absent: steps up to the jump height, and gaps. Off: steps up to the step height."""
    canOpenDoors: NotRequired[bool]
    """Whether doors, gates and hatches count as open; false if absent."""
    costs: NotRequired[Mapping[str, float | Literal["never", "inf", "Infinity"]]]
    """Multipliers of distance by label. In a key, * stands for any run of characters of a block's name."""
    height: NotRequired[float]
    """The body's height, rounded up to 0.1; 1.8 if absent."""
    jumpHeight: NotRequired[float]
    """The highest step of a body that can jump, rounded down to 0.05; 1.2 if absent."""
    margin: NotRequired[float]
    """The room that a natural path keeps beside the body, where there is room; 0.2 if absent."""
    maxDrop: NotRequired[float]
    """The longest single fall, rounded down; 3 if absent."""
    maxGap: NotRequired[int]
    """The widest gap that is jumped; 1 if absent. From 2 up, jumps also go from corner to corner."""
    maxTiles: NotRequired[int]
    """The most tiles that the call may build; 400 if absent in a request, 4096 on the command line."""
    mode: NotRequired[Mode]
    """What the body moves through; walk if absent."""
    opens: NotRequired[Sequence[str]]
    """Which of them do, by names in which * is any run of characters; all that open by hand if absent."""
    partial: NotRequired[bool]
    """Takes a path that falls short of the target instead of none."""
    radius: NotRequired[float]
    """Half the body's width, rounded up to 0.05; 0.3 if absent."""
    smooth: NotRequired[bool]
    """Rounds corners, with a waypoint at each spacing, or 0.5 if that is 0."""
    spacing: NotRequired[float]
    """The longest stretch of walking between waypoints, at least 0.1; 0, as if absent, gives only corners."""
    stepHeight: NotRequired[float]
    """The highest step that needs no jump, rounded down to 0.05; 0.6 if absent."""
    steps: NotRequired[bool]
    """Adds a waypoint just before and just after each rise or fall over 0.6."""
    style: NotRequired[Style]
    """Which of the allowed paths is chosen; natural if absent."""
    terrain: NotRequired[TerrainOptions]
    """Makes slopes and exposed ground cost more to walk."""


class SteeringWeights(TypedDict):
    """The weights of the steering behaviours, and their reach."""
    cohesion: NotRequired[float]
    """Towards the middle of its group; 1 if absent."""
    cohesionDistance: NotRequired[float]
    """How near a member of its group must be to attract it; 10 if absent."""
    flee: NotRequired[float]
    """Away from what it flees; 2 if absent."""
    group: NotRequired[str]
    """Agents of one group keep together."""
    obstacleAvoidance: NotRequired[float]
    """Round bodies that it would run into; 2.5 if absent."""
    seek: NotRequired[float]
    """Towards the path; 1 if absent."""
    separation: NotRequired[float]
    """Away from neighbours; 1.5 if absent."""
    separationDistance: NotRequired[float]
    """How near a neighbour must be to repel it; 2.5 if absent."""


class AgentBody(TypedDict):
    position: Position
    canFly: NotRequired[bool]
    """Whether it takes off for a target that is distant, airborne or out of walking reach."""
    canSwim: NotRequired[bool]
    """Whether it swims, rather than walk along the bottom."""
    movement: NotRequired[Movement]
    options: NotRequired[Options]
    pushable: NotRequired[bool]
    """Whether it makes way for others that press into it; true if absent."""
    sprintSpeed: NotRequired[float]
    """In blocks a second; 1.3 times `walkSpeed` if absent."""
    steering: NotRequired[SteeringWeights]
    waitsAtDoors: NotRequired[bool]
    """Whether it stands before a shut door, after its `door` event, until the world shows that open or gone."""
    walkSpeed: NotRequired[float]
    """In blocks a second; 4.3 if absent."""


class Waypoint(TypedDict):
    """A point of a path. `action` and `label` describe the stretch that leads to it."""
    position: Position
    action: ActionName
    label: str | None
    """The label that sets the stretch's cost; `null` on plain ground."""
    labels: NotRequired[Sequence[str]]
    """Every label of the stretch, dearest first; absent on plain ground."""


class AgentDetail(TypedDict):
    """An agent, and where it is going."""
    id: str
    position: Position
    """The centre of its underside."""
    velocity: Position
    """In blocks a second: how it moved, or how the game should move it if its position was reported."""
    yaw: float
    """In degrees: 0 faces +z, and 90 faces -x."""
    jump: bool
    """Whether it leaves the ground in this tick."""
    walking: bool
    """Whether it is on its way, or waiting for a path."""
    gait: str
    """`hold`, `walk` or `sprint`."""
    phase: str
    """`ground`, `takingOff`, `flying`, `gliding`, `hovering` or `swimming`."""
    order: Mapping[str, Any] | None
    """The command that it is carrying out, as it was given; `null` once that is over."""
    waypoints: Sequence[Waypoint]
    """Those that it has yet to reach."""
    warnings: NotRequired[Sequence[str]]
    """In the answer to a `PUT`: one for each key of `costs` that names no known block or label."""


class AgentEvent(TypedDict):
    type: str
    """`arrived`, `replanned`, `stopped`, `stuck`, `link`, `door`, `fell`, `reached` or `unreachable`. A later release
    may add types.
    """
    agent: str
    position: Position
    """A link's far end, a door's block, or else where the agent was."""
    label: NotRequired[str | None]
    """A link's label."""
    target: NotRequired[int | None]
    """On `arrived`, for a `walkTo` with a list or `within`: the index of the target."""


class AgentReading(TypedDict):
    id: str
    position: Position
    """The centre of its underside."""
    velocity: Position
    """In blocks a second: how it moved, or how the game should move it if its position was reported."""
    yaw: float
    """In degrees: 0 faces +z, and 90 faces -x."""
    jump: bool
    """Whether it leaves the ground in this tick."""
    walking: bool
    """Whether it is on its way, or waiting for a path."""
    gait: str
    """`hold`, `walk` or `sprint`."""
    phase: str
    """`ground`, `takingOff`, `flying`, `gliding`, `hovering` or `swimming`."""
    warnings: NotRequired[Sequence[str]]
    """In the answer to a `PUT`: one for each key of `costs` that names no known block or label."""


class AgentList(TypedDict):
    agents: Sequence[AgentReading]


Code = Literal[
    "malformedBody",
    "unknownField",
    "missingField",
    "invalidValue",
    "unauthorized",
    "foreignOrigin",
    "foreignHost",
    "noSuchRoute",
    "noSuchWorld",
    "noSuchPath",
    "noSuchItem",
    "noSuchAgent",
    "noWay",
    "methodNotAllowed",
    "slowClient",
    "wrongEpoch",
    "bodyTooLarge",
    "tooMany",
    "cacheTooSmall",
    "unsupportedEncoding",
    "internal",
    "busy",
    "timedOut",
    "shuttingDown",
    "notReady",
    "storageUnavailable",
    "fileDiffers"
]


class AgentRefusal(TypedDict):
    """Why an entry of `agents` was refused."""
    id: str
    code: Code
    detail: str


class Event(TypedDict):
    """Something that happened to a kept path."""
    seq: int
    """Counts from 1 in each world."""
    type: str
    """`blocked`, `unblocked`, `expired` or `reset`. Ignore a type that you do not know."""
    path: str | None
    """`null` for `reset`, after which every path should be looked at afresh."""
    index: int | None
    """The waypoint that is blocked or unblocked."""
    revision: int
    """The revision in which it was seen."""


class BatchAnswer(TypedDict):
    revision: int
    """The revision that the writes made, and that every query saw. In a dry run, the one that they were tried on."""
    epoch: str
    results: Sequence[Mapping[str, Any]]
    """One for each query, in order."""
    skipped: int
    """The edits that lay, wholly or partly, in unsent chunks and were skipped there."""
    warnings: Sequence[str]
    """Unknown blocks and properties."""
    events: NotRequired[Sequence[Event] | None]
    """Present with `eventsAfter`."""
    last: NotRequired[int | None]
    """The next batch's `eventsAfter`."""


Fluid = Literal["water", "lava"]


class BlockDefinition(TypedDict):
    boxes: NotRequired[Sequence[Sequence[float]]]
    """Collision boxes as `[x0, y0, z0, x1, y1, z1]`, where the block's cell is 0 to 1. None if absent."""
    climbable: NotRequired[bool]
    door: NotRequired[bool]
    """Whether it is a closed door that opens by hand. Once open it has no boxes."""
    fluid: NotRequired[Fluid]
    hazard: NotRequired[bool]


class ChunkTag(TypedDict):
    x: int
    z: int
    tag: str | None


class ChunkList(TypedDict):
    epoch: str
    revision: int
    chunks: Sequence[ChunkTag]


class Computed(TypedDict):
    """How a search ended."""
    status: str
    """`success`, `closest`, `noPath` or `tooFar`."""
    waypoints: Sequence[Waypoint]
    """The start comes first. Empty for `noPath`, and for `tooFar` without `partial`."""
    length: float
    """In blocks: on the ground plan for walks and jumps, in three dimensions otherwise."""
    cost: float
    """The length, each stretch weighted by the cost of its label."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    missing: NotRequired[Sequence[Sequence[int]]]
    """Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first."""
    target: NotRequired[int | None]
    """When `to` is a list, the index of the target that won."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Culprit(TypedDict):
    at: Position
    state: str


class Edit(TypedDict):
    """One block `at` a place, or all from `min` to `max`, both included."""
    block: str
    """A state such as `minecraft:oak_stairs[facing=east]`."""
    at: NotRequired[Position]
    max: NotRequired[Position]
    min: NotRequired[Position]


class EventList(TypedDict):
    events: Sequence[Event]
    last: int
    """What to read after, next time."""
    epoch: str


class SlopeRemedy(TypedDict):
    maxSlope: float


class Remedy(TypedDict):
    canClimb: NotRequired[bool | None]
    canClimbWalls: NotRequired[bool | None]
    canJump: NotRequired[bool | None]
    canOpenDoors: NotRequired[bool | None]
    costs: NotRequired[Mapping[str, float]]
    """The labels that must be allowed, to merge into `costs`."""
    height: NotRequired[float | None]
    jumpHeight: NotRequired[float | None]
    maxDrop: NotRequired[float | None]
    maxGap: NotRequired[int | None]
    opens: NotRequired[Sequence[str] | None]
    """In place of the request's."""
    radius: NotRequired[float | None]
    stepHeight: NotRequired[float | None]
    terrain: NotRequired[SlopeRemedy | None]
    """To merge into `terrain`."""


Explained = TypedDict(
    "Explained",
    {
        "status": str,
        "cause": str | None,
        "reason": str,
        "at": Position | None,
        "block": Culprit | None,
        "from": Position | None,
        "to": Position | None,
        "closest": Position | None,
        "remedy": Remedy | None,
        "revision": int,
        "epoch": str,
        "tilesBuilt": int,
        "missing": NotRequired[Sequence[Sequence[int]]],
        "target": NotRequired[int | None],
        "cutShort": NotRequired[bool],
        "part": NotRequired[str | None],
        "warnings": NotRequired[Sequence[str]],
    },
)
"""How a search ended."""


class Extent(TypedDict):
    """Both corners are included."""
    min: Position
    max: Position


class Found(TypedDict):
    """How a search ended."""
    status: str
    """`success`, `closest`, `noPath` or `tooFar`."""
    corners: Sequence[Position] | None
    """The path's waypoints without the start. `null` unless the status is `success` or `partial` is set."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    missing: NotRequired[Sequence[Sequence[int]]]
    """Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first."""
    target: NotRequired[int | None]
    """When `to` is a list, the index of the target that won."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class FoundBlock(TypedDict):
    at: Position
    block: str
    """Its state in full, which an edit takes back."""


class FoundBlocks(TypedDict):
    blocks: Sequence[FoundBlock]
    """By y, then z, then x."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    missing: NotRequired[Sequence[Sequence[int]]]
    """The first 1,024 unsent chunks under the box, as `[cx, cz]`."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class KeptPath(TypedDict):
    id: str
    """Opaque, and never used again."""
    status: str
    """`notComputed`, or the status of the last `compute`."""
    blocked: int
    """The first blocked waypoint after `progress`, or -1."""
    progress: int
    """The waypoint from which the path is watched."""
    revision: int
    epoch: str
    waypoints: Sequence[Waypoint]


Link = TypedDict(
    "Link",
    {
        "from": Position,
        "to": Position,
        "bidirectional": NotRequired[bool],
        "cost": NotRequired[float],
        "label": NotRequired[str],
        "teleport": NotRequired[bool],
    },
)
"""A way between two points at any distance."""


class LinkList(TypedDict):
    revision: int
    epoch: str
    links: Mapping[str, Link]


MissingChunks = Literal["unknown", "air"]


class Modifier(TypedDict):
    label: NotRequired[str]
    """The label of the ground in or on the part."""
    passThrough: NotRequired[bool]
    """Whether paths ignore the part although it collides."""


class Model(TypedDict):
    modifier: NotRequired[Modifier]


class ModelList(TypedDict):
    revision: int
    epoch: str
    models: Mapping[str, Model]


class Navmesh(TypedDict):
    radius: float
    height: float
    canJump: bool
    jumpHeight: float
    maxGap: int
    canClimbWalls: bool
    canOpenDoors: bool
    maxDrop: float
    tiles: int
    bytes: int


TooFar = Literal["tooFar"]


class Occlusion(TypedDict):
    blocked: int | None
    """The index of the first waypoint that cannot be reached as its action says, or -1."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    status: NotRequired[TooFar | None]
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Part(TypedDict):
    """A rotated box. `position` is its centre, and `size` its sides before it is rotated."""
    position: Position
    size: Position
    collides: NotRequired[bool]
    """Whether it is in the way; true if absent."""
    model: NotRequired[str]
    """The model whose modifier applies to it, which need not exist yet."""
    modifier: NotRequired[Modifier]
    rotation: NotRequired[Sequence[float]]


class PartList(TypedDict):
    revision: int
    epoch: str
    parts: Mapping[str, Part]


class Place(TypedDict):
    point: Position | None
    """`null` if there is none."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    status: NotRequired[TooFar | None]
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Reachability(TypedDict):
    """How a search ended."""
    status: str
    """`success`, `closest`, `noPath` or `tooFar`."""
    reachable: bool | None
    """True exactly when `compute` gives `success`; `null` for `tooFar`."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    missing: NotRequired[Sequence[Sequence[int]]]
    """Unsent chunks, as `[cx, cz]`, that could overturn a failure; the most promising first."""
    target: NotRequired[int | None]
    """When `to` is a list, the index of the target that won."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Refusal(TypedDict):
    index: int
    """The command's place in `commands`, from 0."""
    code: Code
    detail: str


class ScheduleBlock(TypedDict):
    id: str
    startMinute: int
    location: str
    """A name in `locations`."""
    activity: NotRequired[str]
    behavior: NotRequired[str]


class ScheduleCommand(TypedDict):
    id: str
    """The schedule's id and the block's, with a colon between."""
    source: str | Position
    """The request's `at`."""
    destination: str
    block: str
    """The id of the block that the NPC leaves for."""
    activity: str | None
    behavior: str | None
    departureMinute: int
    arrivalMinute: int
    """It wraps at midnight."""
    waitMinutes: int
    """How long it arrives before the block starts."""
    issued: bool


class ScheduleDay(TypedDict):
    id: str
    blocks: NotRequired[Sequence[ScheduleBlock]]
    """In any order. Each lasts until the next one starts, round the clock."""


class Scheduled(TypedDict):
    state: str | None
    """`atLocation`, `toCurrent`, `toNext` or `unreachable`; `null` for `tooFar`."""
    command: ScheduleCommand | None
    """`null` unless the NPC should go."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    missing: NotRequired[Sequence[Sequence[int]]]
    """Unsent chunks, as `[cx, cz]`, that could overturn `unreachable`."""
    status: NotRequired[TooFar | None]
    waypoints: NotRequired[Sequence[Waypoint]]
    """The command's path, unless `travelMinutes` was given."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Section(TypedDict):
    """16 × 16 × 16 blocks, with x fastest, then z, then y. A palette of one needs neither `runs` nor `data`."""
    y: int
    """The lowest block's y, divided by 16."""
    palette: Sequence[str]
    """Block states."""
    data: NotRequired[str]
    runs: NotRequired[Sequence[int]]
    """`[count, paletteIndex, count, paletteIndex, …]`; the counts add up to 4096."""


class Seen(TypedDict):
    clear: bool | None
    """Whether the ray meets nothing."""
    hit: Position | None
    """The first point on a collision shape, a part or an unsent chunk."""
    block: str | None
    """The state of the block that was hit."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    part: NotRequired[str | None]
    """The id of the part that was hit."""
    status: NotRequired[TooFar | None]
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Snapped(TypedDict):
    position: Position
    """The position that was given, lifted if it was `buried`."""
    verdict: str
    """`standing`, `buried`, `deep` or `airborne`."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    missing: NotRequired[Sequence[Sequence[int]]]
    """The unsent chunk, as `[cx, cz]`, that the position is in. It counts as solid."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


Surveyed = TypedDict(
    "Surveyed",
    {
        "slope": float,
        "class": str,
        "cover": float,
        "ridgeline": bool,
        "revision": int,
        "epoch": str,
        "tilesBuilt": int,
        "warnings": NotRequired[Sequence[str]],
    },
)


class TargetCosts(TypedDict):
    costs: Sequence[float | None] | None
    """One for each target, in order, and `null` for one that is out of reach. The list is `null` for `tooFar`."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    status: NotRequired[TooFar | None]
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class TickAnswer(TypedDict):
    accepted: Sequence[bool]
    """For each command, whether it was taken."""
    errors: Sequence[Refusal]
    """Why each of the others was not."""
    agentErrors: Sequence[AgentRefusal]
    """The entries of the request's `agents` that were refused."""
    agents: Sequence[AgentReading]
    """Every agent, or with `changedOnly` those that have changed."""
    events: Sequence[AgentEvent]
    unknown: Sequence[str]
    """The deleted and reported ids that name no agent, as after a restart."""
    waiting: int
    """How many path searches have been put off."""
    revision: int
    epoch: str
    skipped: int
    """The edits that lay, wholly or partly, in unsent chunks and were skipped there."""
    warnings: Sequence[str]
    """Unknown blocks and properties, and the keys of `costs` that name nothing."""


class Walked(TypedDict):
    clear: bool | None
    """Whether the body arrives."""
    hit: Position | None
    """Where it stops if it does not; `null` also if `from` is no standing place."""
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    status: NotRequired[TooFar | None]
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class Warmed(TypedDict):
    revision: int
    """The one revision that the query saw."""
    epoch: str
    tilesBuilt: int
    """The tiles that it had to build."""
    warnings: NotRequired[Sequence[str]]
    """One for each key of `costs` that names no known block or label. The wording may change."""


class WorldFile(TypedDict):
    format: str
    bytes: int
    chunks: int
    """The chunks that it lists, finished or not."""
    dataVersion: NotRequired[int | None]
    """Minecraft's number for the release that wrote it."""


class WorldHead(TypedDict):
    name: str
    epoch: str
    revision: int


class WorldList(TypedDict):
    worlds: Sequence[WorldHead]


class WorldSettings(TypedDict):
    """An absent field keeps its value."""
    blocks: NotRequired[Mapping[str, BlockDefinition]]
    """The game's own blocks. They merge with those defined before, by name."""
    missingChunks: NotRequired[MissingChunks]


class WorldState(TypedDict):
    name: str
    epoch: str
    revision: int
    missingChunks: MissingChunks
    chunks: int
    """Chunks sent or edited over HTTP; not a file's."""
    parts: int
    models: int
    links: int
    blockDefinitions: int
    """The game's own blocks."""
    bounds: Extent | None
    """A box round the file, the sections that hold blocks and the parts; `null` for an empty world."""
    unknownBlocks: Sequence[str]
    """The names met so far that are neither Minecraft's nor defined. They have their family's shape, or are cubes."""
    paths: int
    """Kept paths."""
    navmeshes: Sequence[Navmesh]
    """The bodies that have tiles in the cache."""
    file: NotRequired[WorldFile | None]
    """The file under the world, if it has one."""


class Written(TypedDict):
    """A write that has been made. Every query sent from now on sees it."""
    revision: int
    epoch: str
    skipped: int
    """The edits that lay, wholly or partly, in unsent chunks and were skipped there."""
    warnings: Sequence[str]
    """Unknown blocks and properties."""
