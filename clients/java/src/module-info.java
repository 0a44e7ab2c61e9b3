/** A client for the voxnav pathfinding service. Start at {@link voxnav.World}. */
module voxnav {
    requires java.net.http;

    exports voxnav;
}
