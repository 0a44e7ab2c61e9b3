package voxnav;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The real binary, named by VOXNAV, on loopback. */
record Server(Process process, String url) implements AutoCloseable {
    static Server start(String address, String... flags) throws IOException {
        var command = new ArrayList<>(List.of(System.getenv("VOXNAV"), "serve", "--listen", address));
        command.addAll(List.of("--log-level", "error"));
        command.addAll(List.of(flags));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        return new Server(process, process.inputReader().readLine().replace("listening on ", ""));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
