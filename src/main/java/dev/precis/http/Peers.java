package dev.precis.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.message.Json;
import io.javalin.http.Context;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.jspecify.annotations.Nullable;

/** Passes calls to the instances that own their partitions. */
final class Peers {
  /** Marks a call from another instance, which is answered here or not at all. */
  private static final String PASSED_ON = "Precis-Passed-On";

  private static final Duration BEYOND_WAIT = Duration.ofSeconds(6);

  /** An append goes ahead without the figures of an owner that takes longer than this. */
  private static final Duration FIGURES_WITHIN = Duration.ofSeconds(1);

  private final Backend backend;
  private final @Nullable String token;
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .connectTimeout(Duration.ofSeconds(2))
          .build();

  Peers(Backend backend, @Nullable String token) {
    this.backend = backend;
    this.token = token;
  }

  /** Has the owner of the call's session answer it, and says whether that was another instance. */
  boolean passOn(Call call) throws InterruptedException {
    Optional<String> owner =
        backend.sessions().otherOwnerOf(backend.layout().home(call.sessionId()));
    if (owner.isEmpty()) {
      return false;
    }
    if (call.http().header(PASSED_ON) != null) {
      throw Problem.notNow("moving", "the session is moving to another instance");
    }
    HttpResponse<InputStream> answer = send(owner.get(), call, "session");
    relay(owner.get(), answer, call.http());
    return true;
  }

  /**
   * Lets an answer flow through, so that it takes no room. Half of one never passes for a whole.
   */
  static void relay(String owner, HttpResponse<InputStream> answer, Context http) {
    HttpServletResponse out = http.status(answer.statusCode()).res();
    for (String name : List.of("Content-Type", "Retry-After", "Link")) {
      answer.headers().firstValue(name).ifPresent(value -> http.header(name, value));
    }
    try (InputStream body = answer.body()) {
      body.transferTo(out.getOutputStream());
    } catch (IOException broken) {
      if (!out.isCommitted()) {
        out.resetBuffer();
        out.setHeader("Link", null);
        throw unreachable(owner);
      }
      ServletContextRequest.getServletContextRequest(http.req()).getServletChannel().abort(broken);
    }
  }

  /** What its owner says of the session that a call appends to; nothing if it does not say. */
  Optional<JsonNode> figures(String owner, Call append) throws InterruptedException {
    HttpRequest request =
        request(owner, append.http().path().replaceFirst("/\\w+/?$", ""), "session")
            .timeout(FIGURES_WITHIN)
            .build();
    try {
      HttpResponse<byte[]> answer = client.send(request, HttpResponse.BodyHandlers.ofByteArray());
      return answer.statusCode() == 200 ? Optional.of(Json.parse(answer.body())) : Optional.empty();
    } catch (IOException unreachable) {
      return Optional.empty();
    }
  }

  /**
   * Asks every owner the same question about its own partitions, this instance included. A call
   * that was itself passed on is answered for the partitions that it names.
   */
  List<JsonNode> gather(Call call, Function<List<Integer>, JsonNode> local)
      throws InterruptedException {
    String named = call.http().header(PASSED_ON);
    int count = backend.layout().partitions();
    if (named != null) {
      List<String> asked = List.of(named.split(","));
      return List.of(
          local.apply(
              IntStream.range(0, count)
                  .filter(each -> asked.contains(Integer.toString(each)))
                  .boxed()
                  .toList()));
    }
    Map<Optional<String>, List<Integer>> byOwner =
        IntStream.range(0, count)
            .boxed()
            .collect(Collectors.groupingBy(backend.sessions()::otherOwnerOf));
    List<JsonNode> answers = new ArrayList<>();
    for (Map.Entry<Optional<String>, List<Integer>> owned : byOwner.entrySet()) {
      if (owned.getKey().isEmpty()) {
        answers.add(local.apply(owned.getValue()));
        continue;
      }
      String partitions =
          owned.getValue().stream().map(String::valueOf).collect(Collectors.joining(","));
      HttpResponse<InputStream> answer = send(owned.getKey().get(), call, partitions);
      byte[] body = whole(owned.getKey().get(), answer);
      if (answer.statusCode() != 200) {
        throw Problem.notNow(
            "moving",
            "the instance at " + owned.getKey().get() + " answered " + answer.statusCode());
      }
      answers.add(Json.parse(body));
    }
    return answers;
  }

  private HttpResponse<InputStream> send(String address, Call call, String about)
      throws InterruptedException {
    Context http = call.http();
    HttpRequest request =
        request(address, call.target(http.queryParamMap()), about)
            .method(
                http.method().name().replace("HEAD", "GET"),
                HttpRequest.BodyPublishers.ofByteArray(call.body()))
            .timeout(call.deadline().left().plus(BEYOND_WAIT))
            .build();
    try {
      return client.send(request, HttpResponse.BodyHandlers.ofInputStream());
    } catch (IOException e) {
      throw unreachable(address);
    }
  }

  private HttpRequest.Builder request(String address, String target, String about) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://" + address + target)).header(PASSED_ON, about);
    return token == null ? request : request.header("Authorization", "Bearer " + token);
  }

  private static byte[] whole(String address, HttpResponse<InputStream> answer) {
    try (InputStream body = answer.body()) {
      return body.readAllBytes();
    } catch (IOException e) {
      throw unreachable(address);
    }
  }

  private static Problem unreachable(String address) {
    return Problem.notNow(
        "owner_unreachable",
        "the instance at " + address + ", which owns the session, does not answer");
  }
}
