package dev.precis.http;

import static dev.precis.testing.Messages.calls;
import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.result;
import static dev.precis.testing.Messages.user;
import static dev.precis.testing.Messages.words;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.session.Result;
import dev.precis.summary.Summarizer;
import dev.precis.testing.Http;
import dev.precis.testing.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenApiTest {
  private static final JsonNode DOCUMENT = OpenApi.DOCUMENT.tree();
  private static final String SESSION = "/v1/sessions/{id}";

  private final Set<String> called = new TreeSet<>();

  @Test
  void theDocumentListsExactlyTheCallsThatAreServed() {
    Set<String> served = new TreeSet<>(Set.of("get /health/live", "get /openapi.json"));
    Routes.TABLE.forEach(
        route -> served.add(route.method().name().toLowerCase(Locale.ROOT) + " " + route.path()));

    assertThat(operations()).isEqualTo(served);
    assertThat(DOCUMENT.findValuesAsText("$ref"))
        .isNotEmpty()
        .noneMatch(ref -> DOCUMENT.at(ref.substring(1)).isMissingNode());
  }

  @Test
  void theDocumentListsEveryParameterAndProblemCodeInTheSource() throws IOException {
    StringBuilder source = new StringBuilder();
    try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/precis/http"))) {
      for (Path file : files.toList()) {
        source.append(Files.readString(file));
      }
    }

    assertThat(found("\\b(?:text|flag|number)\\(\"(\\w+)\"", source)).isEqualTo(OpenApi.PARAMETERS);
    assertThat(
            DOCUMENT
                .at("/components/schemas/Problem/properties/code/enum")
                .valueStream()
                .map(JsonNode::asText))
        .containsAll(found("(?:notNow\\(|HttpStatus\\.\\w+,)\\s*\"(\\w+)\"", source));
  }

  @Test
  void everyCallAnswersWithTheFieldsThatAreListedAndNoOthers(@TempDir Path folder) {
    Summarizer summarizer =
        fold ->
            fold.focus() == null
                ? Stack.BRIEF.summarize(fold)
                : new Result.Failed(Result.Cause.MISCONFIGURED, "scripted");
    try (Stack stack = Stack.start(folder, summarizer)) {
      Http api = new Http(stack.instance().url());
      check(api, 404, "get", SESSION, "", "");
      check(api, 400, "post", SESSION + "/messages", "", "[]");
      check(
          api,
          200,
          "post",
          SESSION + "/events",
          "",
          "[{\"type\":\"io.input\",\"role\":\"system\",\"content\":\"Be kind.\"}]");
      check(api, 200, "post", SESSION + "/messages", "", chat(1, 10).toString());
      check(api, 200, "post", SESSION + "/compact", "", "");
      String position =
          api.append("s", List.of(user("Read."), calls("a"), result("a", words("Large", 9_000))));
      check(
          api,
          200,
          "get",
          SESSION + "/context",
          "?format=anthropic&seqs=true&max_tokens=900&after=" + position,
          "");
      check(api, 422, "get", SESSION + "/context", "?max_tokens=1", "");
      check(api, 200, "get", SESSION + "/checkpoints", "", "");
      check(api, 200, "get", SESSION + "/checkpoints", "?summaries=false", "");
      check(api, 200, "get", SESSION + "/checkpoints/{checkpoint}", "?seqs=true&folded=true", "");
      check(api, 200, "get", SESSION + "/history", "?seqs=true&limit=5", "");
      check(api, 200, "get", SESSION + "/recall", "?q=answer", "");
      api.append("s", chat(11, 10));
      check(api, 200, "post", SESSION + "/compact", "?focus=failing", "");
      check(api, 202, "post", SESSION + "/compact", "?wait=0&force=false", "");
      check(api, 503, "get", SESSION + "/context", "?max_tokens=100&wait=0", "");
      for (String path :
          List.of(
              SESSION,
              "/v1/sessions",
              "/v1/totals",
              "/health/live",
              "/metrics",
              "/health/ready",
              "/openapi.json")) {
        check(api, 200, "get", path, "", "");
      }
      check(api, 200, "delete", SESSION, "", "");

      assertThat(called).isEqualTo(operations());
      assertThat(api.get("/openapi.json").ok()).isEqualTo(DOCUMENT);
    }
  }

  private void check(Http api, int status, String method, String path, String query, String body) {
    called.add(method + " " + path);
    Http.Answer answer =
        api.call(
            method.toUpperCase(Locale.ROOT),
            path.replace("{id}", "s").replace("{checkpoint}", "1") + query,
            body);
    assertThat(answer.status()).as(answer.response().body()).isEqualTo(status);
    JsonNode operation = DOCUMENT.path("paths").path(path).path(method);
    String media = answer.header("Content-Type").replaceFirst(";.*", "");
    JsonNode schema =
        resolved(operation.path("responses").path(Integer.toString(status)))
            .path("content")
            .path(media)
            .path("schema");

    assertThat(schema.isMissingNode()).as("%s lists %d as %s", path, status, media).isFalse();
    assertThat(
            operation
                .path("parameters")
                .valueStream()
                .map(each -> resolved(each).path("name").asText()))
        .containsAll(found("[?&](\\w+)=", query));
    if (media.endsWith("json")) {
      assertFits(answer.json(), schema, path + " ");
    }
  }

  private static void assertFits(JsonNode value, JsonNode given, String place) {
    JsonNode schema = resolved(given);
    if (schema.has("oneOf")) {
      assertFits(value, schema.path("oneOf").get(value.isNull() ? 1 : 0), place);
      return;
    }
    Map<String, JsonNode> properties = new HashMap<>();
    for (JsonNode part : partsOf(schema)) {
      String type =
          value.isIntegralNumber()
              ? "integer"
              : value.getNodeType().name().toLowerCase(Locale.ROOT);
      assertThat(part.path("type").toString()).as(place).contains('"' + type + '"');
      if (part.has("enum")) {
        assertThat(part.path("enum")).as(place).contains(value);
      }
      part.path("required")
          .forEach(
              name -> assertThat(value.has(name.asText())).as("%s has %s", place, name).isTrue());
      part.path("properties").forEachEntry(properties::put);
      if (part.has("items")) {
        value.forEach(item -> assertFits(item, part.path("items"), place + "[]"));
      }
    }
    boolean open = properties.isEmpty() || given.path("$ref").asText().endsWith("/Message");
    if (!open) {
      value.forEachEntry(
          (name, field) -> {
            assertThat(properties.keySet()).as(place).contains(name);
            assertFits(field, properties.get(name), place + "." + name);
          });
    }
  }

  private static List<JsonNode> partsOf(JsonNode schema) {
    return schema.has("allOf")
        ? schema
            .path("allOf")
            .valueStream()
            .flatMap(part -> partsOf(resolved(part)).stream())
            .toList()
        : List.of(schema);
  }

  private static JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? DOCUMENT.at(node.path("$ref").asText().substring(1)) : node;
  }

  private static Set<String> operations() {
    Set<String> operations = new TreeSet<>();
    DOCUMENT
        .path("paths")
        .forEachEntry(
            (path, methods) ->
                methods.forEachEntry((method, operation) -> operations.add(method + " " + path)));
    return operations;
  }

  private static Set<String> found(String pattern, CharSequence text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toSet());
  }
}
