//! Each row of the table in `docs/mobs.md` does what it says, and links and doors are written as the page says.

use serde_json::{Value, json};

use crate::server::{Server, trip, with};

/// The options in a mob's row.
fn options_of(mob: &str) -> Value {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/mobs.md")).unwrap();
    let row = page.lines().find_map(|line| line.strip_prefix(&format!("| {mob} | `"))).expect(mob);
    serde_json::from_str(row.split('`').next().unwrap()).unwrap()
}

/// A mob that is to cross the floor along x, past what is laid across it.
struct Course {
    server: Server,
    request: Value,
}

impl Course {
    fn new(mob: &str) -> Self {
        let ends = json!({"from": [1.5, 0, 4], "to": [13.5, 0, 4], "options": options_of(mob)});
        Self { server: Server::with_floor(&[]), request: with(trip(), ends) }
    }

    /// Fills the whole width of the floor, between two x and two y.
    fn lay(&self, [first, last]: [i32; 2], [low, high]: [i32; 2], block: &str) -> &Self {
        self.server.edit(json!({"min": [first, low, 0], "max": [last, high, 7], "block": block}));
        self
    }

    /// Clears all that has been laid.
    fn clear(&self) -> &Self {
        self.lay([0, 15], [0, 20], "air").lay([0, 15], [-1, -1], "stone")
    }

    /// Whether it arrives, by a path that is not blocked.
    fn arrives(&self) -> bool {
        let path = self.server.post("compute", self.request.clone()).ok();
        let check = json!({"waypoints": path["waypoints"], "options": self.request["options"]});
        assert_eq!(self.server.post("checkOcclusion", check).ok()["blocked"], -1, "{path}");
        path["status"] == "success"
    }
}

#[test]
fn a_villager_opens_a_door_but_no_gate() {
    let course = Course::new("villager");
    assert!(course.lay([6, 6], [0, 1], "spruce_door[facing=east]").arrives());
    assert!(!course.lay([6, 6], [0, 1], "oak_fence_gate[facing=east]").arrives());
}

#[test]
fn a_zombie_climbs_a_ladder_but_jumps_no_gap() {
    let course = Course::new("zombie");
    assert!(course.lay([6, 6], [0, 2], "stone").lay([5, 5], [0, 2], "ladder[facing=west]").arrives());
    assert!(!course.clear().lay([6, 6], [-1, -1], "air").arrives());
}

#[test]
fn a_spider_climbs_a_wall_and_gets_under_a_low_ceiling() {
    let course = Course::new("spider");
    assert!(course.lay([4, 5], [0, 9], "stone").lay([9, 15], [1, 1], "stone").arrives());
}

#[test]
fn a_golem_steps_up_a_block_and_keeps_out_of_water() {
    let course = Course::new("golem");
    assert!(course.lay([6, 8], [0, 0], "stone").arrives());
    assert!(!course.lay([6, 8], [0, 0], "water").arrives());
}

#[test]
fn a_chicken_flutters_down_a_cliff() {
    let mut course = Course::new("chicken");
    course.request["from"][1] = json!(16);
    assert!(course.lay([0, 4], [0, 15], "stone").arrives());
}

#[test]
fn a_horse_clears_a_fence_and_a_ditch_but_climbs_no_ladder() {
    let course = Course::new("horse");
    assert!(
        course.lay([4, 4], [0, 0], "oak_fence[north=true,south=true]").lay([8, 9], [-1, -1], "air").arrives()
    );
    assert!(!course.clear().lay([6, 6], [0, 2], "stone").lay([5, 5], [0, 2], "vine[east=true]").arrives());
}

#[test]
fn a_fish_never_leaves_the_water() {
    let course = Course::new("fish");
    assert!(course.lay([0, 15], [0, 1], "water").lay([6, 6], [0, 0], "stone").arrives());
    assert!(!course.lay([6, 6], [1, 1], "stone").arrives());
}

#[test]
fn a_bee_flies_over_a_wall_but_not_into_water() {
    let course = Course::new("bee");
    assert!(course.lay([6, 6], [0, 9], "stone").arrives());
    assert!(!course.lay([9, 15], [0, 9], "water").arrives());
}

#[test]
fn a_bot_sprints_over_a_gap_and_opens_a_gate() {
    let course = Course::new("bot");
    assert!(
        course.lay([4, 6], [-1, -1], "air").lay([10, 10], [0, 0], "oak_fence_gate[facing=east]").arrives()
    );
    assert!(!course.lay([7, 7], [-1, -1], "air").arrives());
}

#[test]
fn a_games_own_door_opens() {
    let course = Course::new("bot");
    let define = |door| json!({"blocks": {"mod:portcullis": {"boxes": [[0, 0, 0, 1, 1, 1]], "door": door}}});
    for door in [false, true] {
        course.server.put("", define(door)).ok();
        assert_eq!(course.lay([6, 6], [0, 3], "mod:portcullis").arrives(), door);
    }
}

#[test]
fn a_link_keeps_its_price() {
    let course = Course::new("zombie");
    let link = json!({"from": [2.5, 0.0, 4.0], "to": [12.5, 0.0, 4.0], "cost": 0.5, "teleport": true});
    course.server.put("links/portal", link.clone()).ok();
    assert_eq!(course.server.get("links/portal").ok(), link);
    assert_eq!(course.server.post("compute", course.request.clone()).ok()["cost"], 2.5);
    assert_eq!(course.server.put("links/portal", with(link, json!({"cost": -1}))).status, 400);
}
