import java.util.List;
import voxnav.ChunkSource;
import voxnav.Move;
import voxnav.Options;
import voxnav.Section;
import voxnav.Vec;
import voxnav.Walk;
import voxnav.World;

/** Walks round a wall. The client asks for chunks when a search needs them. */
final class Example {
    public static void main(String[] args) throws InterruptedException {
        Section.Blocks blocks = (x, y, z) -> y < 1 || x == 8 && y < 4 && z < 12 ? "stone" : "air";
        ChunkSource chunks = (x, z) -> x == 0 && z == 0 ? List.of(Section.of(0, blocks)) : null;
        try (World world = World.named("example").url(args[0]).chunks(chunks).build()) {
            Vec npc = new Vec(2.5, 1, 2.5);
            Walk walk = world.walkTo(new Vec(13.5, 1, 2.5), 4.3, Options.DEFAULT.radius(0.3).height(1.8));
            while (walk.state() == Walk.State.PLANNING || walk.state() == Walk.State.WALKING) {
                Move move = walk.steer(npc, true, 0.05); // A game gives this velocity to its own physics.
                npc = new Vec(npc.x() + move.x() / 20, 1, npc.z() + move.z() / 20);
                Thread.sleep(1);
            }
            System.out.println(walk.state() + " at " + npc);
        }
    }
}
