package voxnav;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Makes the calls that no batch can hold, one at a time. Its thread is its own, so a slow query delays no tick. */
final class Caller {
    private static final int MOST_RETRIES = 16;

    private final Session session;
    private final Http http;
    private final ExecutorService executor = Executors.newSingleThreadExecutor(daemon("voxnav-calls"));
    private volatile Thread thread;

    Caller(Session session, Http http) {
        this.session = session;
        this.http = http;
    }

    static ThreadFactory daemon(String name) {
        return task -> {
            var thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Runs a job on this thread, and completes its future on the world's executor. */
    <T> CompletableFuture<T> submit(Supplier<T> job) {
        var future = new CompletableFuture<T>();
        try {
            executor.execute(() -> {
                thread = Thread.currentThread();
                try {
                    T result = job.get();
                    session.callBack(() -> future.complete(result));
                } catch (RuntimeException error) {
                    session.callBack(() -> future.completeExceptionally(error));
                }
            });
        } catch (RejectedExecutionException closed) {
            future.completeExceptionally(VoxnavException.closed());
        }
        // As with a query, a handler gets the failure as the cause of a CompletionException.
        return future.thenApply(result -> result);
    }

    /**
     * For a job: calls a route after the writes made so far. If the server has lost the world, it is sent again, and
     * so is the call, with a new body.
     */
    Map<String, Object> call(String method, String route, Supplier<Object> body) {
        for (int retries = 0; ; retries++) {
            if (retries > 0 || !session.isUpToDate()) {
                // The round that this waits for also finds out what the server has lost.
                session.await(null);
            }
            Object epoch = session.epoch();
            try {
                var answer = http.call(method, route, body.get());
                if (Objects.equals(answer.getOrDefault("epoch", epoch), epoch) || retries == MOST_RETRIES) {
                    return answer;
                }
            } catch (VoxnavException error) {
                if (!error.code().equals("noSuchWorld") || retries == MOST_RETRIES) {
                    throw error;
                }
            }
        }
    }

    void close() {
        executor.shutdown();
        try {
            if (Thread.currentThread() != thread) {
                executor.awaitTermination(Http.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
