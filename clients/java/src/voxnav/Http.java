package voxnav;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;

/** Calls to the routes of one world. They block, so only the client's own threads make them. */
final class Http {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();
    private final HttpRequest.Builder template;
    private final String base;

    /** With a null world, the routes are under the list of worlds. */
    Http(String url, String world, String token) {
        base = url.replaceAll("/+$", "") + "/v1/worlds" + (world == null ? "" : "/" + encode(world));
        template = HttpRequest.newBuilder(URI.create(base)).timeout(TIMEOUT).header("Content-Type", "application/json");
        if (token != null) {
            template.header("Authorization", "Bearer " + token);
        }
    }

    static String encode(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** An answer that is a file has its bytes under {@code file}. */
    Map<String, Object> call(String method, String route, Object body) {
        var content = HttpRequest.BodyPublishers.ofString(body == null ? "" : Json.write(body));
        var request = template.copy().uri(URI.create(base + route)).method(method, content).build();
        try {
            var response = client.send(request, HttpResponse.BodyHandlers.ofByteArray());
            if (response.headers().firstValue("Content-Type").orElse("").equals("application/gzip")) {
                return Map.of("file", response.body());
            }
            var answer = Json.map(Json.parse(new String(response.body(), StandardCharsets.UTF_8)));
            if (response.statusCode() >= 300) {
                throw VoxnavException.read(response.statusCode(), answer);
            }
            return answer;
        } catch (IOException | InterruptedException | IllegalArgumentException | ClassCastException cause) {
            throw new VoxnavException(0, "unreachable", "no answer from " + base + ": " + cause);
        }
    }
}
