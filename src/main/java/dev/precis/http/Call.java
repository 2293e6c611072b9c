package dev.precis.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.BadInputException;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.topology.SessionId;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One request: its parameters, checked, and its answer. A bad parameter is a 400 that names it. */
final class Call {
  private static final Logger log = LoggerFactory.getLogger(Call.class);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  private static final Pattern WAIT = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)(ms|s|m)?");

  private final Context http;
  private final Room.Claim room;
  private final Body body;
  private final long began = System.nanoTime();

  Call(Context http, Room.Claim room) {
    this.http = http;
    this.room = room;
    this.body = new Body(http, room);
  }

  /** A mistyped {@code max_tokens} or {@code after} would else give a wrong answer in silence. */
  void checkQuery() {
    try {
      var unused = URLDecoder.decode(Objects.requireNonNullElse(http.queryString(), ""), UTF_8);
    } catch (IllegalArgumentException e) {
      throw Problem.badRequest("the query has a % that begins no escape; write it as %25");
    }
    http.queryParamMap()
        .forEach(
            (name, values) -> {
              if (!name.isEmpty() && !OpenApi.PARAMETERS.contains(name)) {
                throw Problem.badRequest(
                    "there is no parameter "
                        + BadInputException.quote(name)
                        + "; /openapi.json lists them");
              }
              if (Set.copyOf(values).size() > 1) {
                throw Problem.badRequest(name + " is given more than once");
              }
            });
  }

  Context http() {
    return http;
  }

  Room.Claim room() {
    return room;
  }

  String sessionId() {
    return SessionId.of(http.pathParam("id").getBytes(UTF_8));
  }

  /** An empty parameter is as good as none. */
  Optional<String> text(String name) {
    return Optional.ofNullable(http.queryParam(name)).filter(value -> !value.isEmpty());
  }

  Optional<Format> format() {
    return text("format").map(Format::provider);
  }

  Optional<Integer> number(String name, int least, int most) {
    return text(name)
        .map(
            value -> {
              if (!value.matches("\\d{1,10}")
                  || Long.parseLong(value) < least
                  || Long.parseLong(value) > most) {
                throw refusal(name, value, "a whole number from " + least + " to " + most);
              }
              return Integer.parseInt(value);
            });
  }

  Optional<Boolean> flag(String name) {
    return text(name)
        .map(
            value -> {
              if (!value.matches("(?i)true|false")) {
                throw refusal(name, value, "true or false");
              }
              return Boolean.parseBoolean(value);
            });
  }

  /** When {@code wait} runs out: seconds, or a number with ms, s or m. */
  Deadline deadline() {
    String value = text("wait").orElse("30s");
    Matcher amount = WAIT.matcher(value);
    if (amount.matches()) {
      long unit = "ms".equals(amount.group(2)) ? 1 : "m".equals(amount.group(2)) ? 60_000 : 1_000;
      Duration wait = Duration.ofMillis((long) (Double.parseDouble(amount.group(1)) * unit));
      if (wait.compareTo(LONGEST_WAIT) <= 0) {
        return new Deadline(began + wait.toNanos());
      }
    }
    throw refusal("wait", value, "a time of at most 5m, such as 10, 10s or 500ms");
  }

  Optional<Position> after() {
    return text("after")
        .map(
            value ->
                Position.parse(value)
                    .orElseThrow(
                        () -> refusal("after", value, "the position that an append gave")));
  }

  byte[] body() throws InterruptedException {
    return body.bytes();
  }

  /** The body as JSON; a missing node if there is none. */
  JsonNode json() throws InterruptedException {
    try {
      return body().length == 0 ? MissingNode.getInstance() : Json.parse(body());
    } catch (BadInputException e) {
      throw e.at("the body");
    }
  }

  void answer(JsonNode json) {
    answer(HttpStatus.OK, json);
  }

  void answer(HttpStatus status, JsonNode json) {
    answer(http.status(status), Json.of(json));
  }

  /** An answer that holds room is written as it is made, and never copied whole. */
  void answerWithinRoom(JsonNode json) {
    if (!room.holdsAnswer()) {
      answer(json);
      return;
    }
    try {
      Json.MAPPER.writeValue(http.contentType("application/json").res().getOutputStream(), json);
    } catch (IOException callerLeft) {
      log.debug("A caller left before the end of its answer");
    }
  }

  static void answer(Context http, Json json) {
    http.contentType("application/json").result(json.bytes());
  }

  /** Answers with a page and the cursor of the next, which is also given as a link. */
  void answerPage(ObjectNode page, @Nullable String next) {
    if (next != null) {
      Map<String, List<String>> parameters = new LinkedHashMap<>(http.queryParamMap());
      parameters.put("cursor", List.of(next));
      http.header("Link", "<" + target(parameters) + ">; rel=\"next\"");
    }
    answer(page.put("next", next));
  }

  /** The path and a query, escaped anew: Jetty takes characters that clients would not send. */
  String target(Map<String, List<String>> parameters) {
    return parameters.entrySet().stream()
        .flatMap(
            each ->
                each.getValue().stream()
                    .map(
                        value ->
                            URLEncoder.encode(each.getKey(), UTF_8)
                                + "="
                                + URLEncoder.encode(value, UTF_8)))
        .collect(Collectors.joining("&", http.path() + "?", ""));
  }

  static Problem refusal(String name, String value, String wanted) {
    return Problem.badRequest(
        name + " is " + BadInputException.quote(value) + "; it must be " + wanted);
  }
}
