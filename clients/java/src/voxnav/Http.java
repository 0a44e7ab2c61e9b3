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

/** Calls to the routes of one world. They block, so only the session's thread makes them. */
final class Http {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();
    private final HttpRequest.Builder template;
    private final String base;

    Http(String url, String world, String token) {
        base = url.replaceAll("/+$", "") + "/v1/worlds/"
                + URLEncoder.encode(world, StandardCharsets.UTF_8).replace("+", "%20");
        template = HttpRequest.newBuilder(URI.create(base)).timeout(TIMEOUT).header("Content-Type", "application/json");
        if (token != null) {
            template.header("Authorization", "Bearer " + token);
        }
    }

    Map<String, Object> call(String method, String route, Object body) {
        var content = HttpRequest.BodyPublishers.ofString(body == null ? "" : Json.write(body));
        var request = template.copy().uri(URI.create(base + route)).method(method, content).build();
        try {
            var response = client.send(request, HttpResponse.BodyHandlers.ofString());
            var answer = Json.map(Json.parse(response.body()));
            if (response.statusCode() >= 300) {
                throw VoxnavException.read(response.statusCode(), answer);
            }
            return answer;
        } catch (IOException | InterruptedException | IllegalArgumentException | ClassCastException cause) {
            throw new VoxnavException(0, "unreachable", "no answer from " + base + ": " + cause);
        }
    }
}
