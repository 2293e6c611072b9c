package dev.precis.http;

import static dev.precis.testing.Http.session;
import static dev.precis.testing.Messages.calls;
import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.result;
import static dev.precis.testing.Messages.system;
import static dev.precis.testing.Messages.user;
import static dev.precis.testing.Messages.words;
import static dev.precis.testing.Stack.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.Json;
import dev.precis.session.Limits;
import dev.precis.testing.Http;
import dev.precis.testing.ScriptedModelReply;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApiTest extends WithRunningApi {
  @Test
  void aReadAfterAPositionHoldsThatAppend() {
    for (int turn = 1; turn <= 5; turn++) {
      JsonNode context = api.get(path + "/context?after=" + api.append(id, chat(turn, 1))).ok();

      assertThat(context.path("messages")).isEqualTo(Json.parse(chat(1, turn).toString()));
      assertThat(context.path("token_estimate").asInt()).isEqualTo(50 * turn);
      assertThat(context.path("checkpoint_id").isNull()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a/b", "a b+c", "100%", "会话 😀", "..", "a?b#c;d", "../../x", "a\\b"})
  void anyIdIsItsOwnSession(String odd) {
    String position = api.append(odd, List.of(user(odd)));

    assertThat(api.get(session(odd) + "?after=" + position).ok().path("id").asText())
        .isEqualTo(odd);
    assertThat(stack.context(odd).messages()).containsExactly(user(odd));
  }

  @Test
  void everyItemSaysWhetherItIsPinned() {
    api.post(
            path + "/messages",
            "{\"pinned\":true,\"messages\":" + List.of(user("Never on Sundays.")) + "}")
        .ok();
    api.post(path + "/compact?after=" + api.append(id, chat(1, 10)), "").ok();

    for (String read :
        List.of(
            "/context?seqs=true",
            "/history?seqs=true",
            "/checkpoints/1?seqs=true",
            "/recall?seq=1,2")) {
      JsonNode answer = api.get(path + read).ok();
      assertThat(answer.path(answer.has("items") ? "items" : "matches"))
          .hasSizeGreaterThan(1)
          .allSatisfy(
              item ->
                  assertThat(item.get("pinned"))
                      .isEqualTo(BooleanNode.valueOf(item.path("seq").asInt() == 1)));
    }
  }

  @Test
  void checkpointsComeWithoutTheirSummariesOnRequest() {
    api.post(path + "/compact?after=" + api.append(id, chat(1, 10)), "").ok();

    ObjectNode whole = (ObjectNode) api.get(path + "/checkpoints").ok().at("/checkpoints/0");

    assertThat(whole.remove("summary").asText()).isNotEmpty();
    assertThat(api.get(path + "/checkpoints?summaries=false").ok().path("checkpoints"))
        .containsExactly(whole);
  }

  @Test
  void aRetriedAppendCountsOnceAndAReusedKeyLosesNothing() {
    Http keyed = api.with("Idempotency-Key", "k-1");
    keyed.append(id, chat(1, 2));
    keyed.append(id, chat(1, 2));

    String position = keyed.append(id, chat(3, 1));

    assertThat(api.get(path + "/context?after=" + position).ok().path("messages")).hasSize(6);
  }

  @Test
  void instructionsSentWithEveryAppendCountOnceAndChangedOnesTakeTheirPlace() {
    String position = "";
    for (String system : List.of("Be kind.", "Be kind.", "Be brief.", "Be kind.")) {
      position =
          api.post(
                  path + "/messages?format=anthropic",
                  "{\"system\":\"" + system + "\",\"messages\":" + chat(1, 1) + "}")
              .ok()
              .path("position")
              .asText();
    }

    JsonNode context = api.get(path + "/context?after=" + position).ok();

    assertThat(context.path("system").asText()).isEqualTo("Be kind.");
    assertThat(context.path("messages")).hasSize(8);
    assertThat(api.get(path + "/context?format=openai").ok().at("/messages/0"))
        .isEqualTo(system("Be kind.").json().tree());
    assertThat(stack.header(id).lastSeq()).isEqualTo(11);
  }

  @Test
  void anthropicsUsageCountsItsCachedTokens() {
    String usage =
        "{\"input_tokens\":10,\"cache_read_input_tokens\":900,\"cache_creation_input_tokens\":65,\"output_tokens\":25}";

    JsonNode appended =
        api.post(path + "/messages", "{\"messages\":" + chat(1, 1) + ",\"usage\":" + usage + "}")
            .ok();

    assertThat(
            api.get(path + "/context?after=" + appended.path("position").asText())
                .ok()
                .path("token_estimate")
                .asInt())
        .isEqualTo(1_000);
  }

  @Test
  void eventsComeBackInEitherProvidersFormat() {
    String events =
        """
        [{"type":"io.input","content":"Weather?"},
         {"type":"tool.invoke","call_id":"c","name":"sky","arguments":{"at":"Oslo"}},
         {"type":"tool.result","call_id":"c","content":"Snow"}]\
        """;
    String after = "&after=" + api.post(path + "/events", events).ok().path("position").asText();

    assertThat(
            api.get(path + "/context?format=openai" + after)
                .ok()
                .at("/messages/2/tool_call_id")
                .asText())
        .isEqualTo("c");
    assertThat(
            api.get(path + "/context?format=anthropic")
                .ok()
                .at("/messages/1/content/0/input/at")
                .asText())
        .isEqualTo("Oslo");
  }

  @Test
  void messagesSentWhileTheModelIsHeldAreInTheContextBeforeAndAfterTheSummary() {
    model.hold();
    api.post(path + "/events", "[{\"type\":\"session.configure\",\"profile\":\"tight\"}]").ok();
    api.append(id, chat(1, 6));
    assertThat(api.get(path + "/context?after=" + api.append(id, chat(7, 1))).ok().path("messages"))
        .hasSize(14);
    assertThat(api.post(path + "/compact?wait=100ms", "").status()).isEqualTo(202);

    model.release();

    eventually(() -> assertThat(api.get(path).ok().path("checkpoints").asInt()).isEqualTo(1));
    List<JsonNode> messages =
        api.get(path + "/context").ok().path("messages").valueStream().toList();
    assertThat(messages.subList(1, messages.size()))
        .containsExactlyElementsOf(Json.parse(chat(5, 3).toString()));
  }

  @Test
  void compactAnswersWithItsOutcomeOnceTheContextShowsIt() {
    api.append(id, chat(1, 10));

    assertThat(api.post(path + "/compact", "{\"force\":false}").ok().path("reason").asText())
        .isEqualTo("below_threshold");
    JsonNode outcome = api.post(path + "/compact", "{\"focus\":\"the third answer\"}").ok();

    assertThat(outcome.path("kind").asText()).isEqualTo("compacted");
    assertThat(api.get(path + "/context").ok().path("checkpoint_id"))
        .isEqualTo(outcome.path("checkpoint_id"));
    assertThat(model.requests()).anyMatch(request -> request.prompt().contains("the third answer"));
  }

  @Test
  void maxTokensGivesAContextThatFitsByFoldingAndShortening() {
    api.append(id, chat(1, 20));
    String position =
        api.append(id, List.of(user("Read it."), calls("a"), result("a", words("Large", 20_000))));

    JsonNode context = api.get(path + "/context?max_tokens=900&after=" + position).ok();

    assertThat(context.path("token_estimate").asInt()).isLessThanOrEqualTo(900);
    assertThat(context.path("messages").toString())
        .hasSizeLessThan(4_400)
        .contains("Summary of the earlier", "archived as seq 43");
  }

  @Test
  void aContextThatCannotFitIsAnErrorThatSaysWhy() {
    String position = api.append(id, List.of(system(words("Rules", 2_000)), user("Hello.")));
    Http.Answer protectedText = api.get(path + "/context?max_tokens=1000&after=" + position);
    assertThat(protectedText.status()).isEqualTo(422);
    assertThat(protectedText.json().path("detail").asText())
        .contains("2002 tokens", "instructions");

    model.always(ScriptedModelReply.text(""));
    Http.Answer failed =
        api.get(path + "/context?max_tokens=2600&after=" + api.append(id, chat(1, 20)));
    assertThat(failed.status()).isEqualTo(503);
    assertThat(failed.header("Retry-After")).isNotNull();
    assertThat(failed.json().path("detail").asText()).contains("empty_summary");
  }

  @Test
  void sessionsAreListedInPagesAndCanBeErased() {
    for (int i = 0; i < 5; i++) {
      api.get(session(id + i) + "?after=" + api.append(id + i, chat(1, 1))).ok();
    }
    assertThat(api.call("DELETE", session(id + 3), "").status()).isEqualTo(200);

    List<String> listed = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = api.get("/v1/sessions?limit=3&q=" + id + "&cursor=" + cursor).ok();
      listed.addAll(page.path("sessions").findValuesAsText("id"));
      cursor = page.path("next").textValue();
    }

    assertThat(listed).containsExactly(id + 0, id + 1, id + 2, id + 4);
    assertThat(api.get(session(id + 3) + "/context").status()).isEqualTo(404);
    assertThat(api.get("/v1/totals").ok().path("sessions").asInt()).isGreaterThanOrEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "/messages|[{'role':'user'|the body: not valid JSON",
        "/messages|{'message':[]}|messages is missing",
        "/messages|[]|holds no messages",
        "/messages|[{'role':'user','content':'a'},{'content':'b'}]|messages[1]: the message has no role",
        "/messages?format=gemini|[{'role':'user','content':'a'}]|format is \"gemini\"",
        "/messages?format=openai|[{'role':'user','content':[{'type':'tool_result'}]}]|messages[0]: the format is given as openai",
        "/messages|{'messages':[{'role':'user'}],'usage':{'prompt_tokens':'9'}}|usage.prompt_tokens",
        "/messages|{'messages':[{'role':'user'}],'checkpoint_id':7}|checkpoint_id must be a string",
        "/events|[{'type':'io.input','content':'a'},{'type':'nope'}]|events[1]",
        "/events|[{'type':'session.configure','profile':'loose'}]|events[0]: profile \"loose\"",
        "/events|[{'type':'session.delete'},{'type':'io.input','content':'a'}]|use DELETE",
        "/compact?wait=soon||wait is \"soon\""
      })
  void aBadRequestNamesItsFieldAndWritesNothing(String call, String body, String detail) {
    Http.Answer answer = api.post(path + call, body == null ? "" : body.replace('\'', '"'));

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.header("Content-Type")).startsWith("application/problem+json");
    assertThat(answer.json().path("detail").asText()).contains(detail);
    assertThat(api.get(path + "/context").status()).isEqualTo(404);
  }

  @Test
  void anOversizedMessageRefusesItsWholeBatch() {
    Http.Answer answer =
        api.post(path + "/messages", List.of(user("Fine."), user("x".repeat(1 << 20))));

    assertThat(answer.status()).isEqualTo(413);
    assertThat(answer.json().path("detail").asText())
        .contains("messages[1]", "limits.max_message_bytes");
    assertThat(api.get(path + "/context").status()).isEqualTo(404);
  }

  @Test
  void aBatchWithOnePinTooManyIsRefusedWhole() {
    api.get(path + "?after=" + api.append(id, List.of(system("Be kind.")))).ok();

    Http.Answer answer =
        api.post(
            path + "/messages",
            "{\"pinned\":true,\"messages\":"
                + Collections.nCopies(Limits.ANCHORS, user("a"))
                + "}");

    assertThat(answer.status()).isEqualTo(413);
    assertThat(answer.json().path("detail").asText()).contains("instructions and pins");
  }

  @Test
  void aPositionFromAnotherClusterWaitsForNothing() {
    Position own = Position.parse(api.append(id, chat(1, 1))).orElseThrow();

    for (int partition : List.of(own.partition(), 99)) {
      Position foreign = new Position(partition, own.offset() + 1_000_000, "0123abcd");
      assertThat(api.get(path + "/context?wait=0&after=" + foreign).ok().path("messages"))
          .hasSize(2);
    }
  }

  @Test
  void anUnknownPathOrMethodIsAProblemToo() {
    assertThat(api.get("/v2").json().path("status").asInt()).isEqualTo(404);
    assertThat(api.call("PUT", path + "/context", "").json().path("status").asInt()).isEqualTo(405);
  }

  @Test
  void aPageFromAnotherSiteIsRefused() throws IOException {
    assertThat(
            api.with("Origin", "http://pages.example")
                .post(path + "/messages", chat(1, 1))
                .status())
        .isEqualTo(403);
    assertThat(api.with("Sec-Fetch-Site", "cross-site").get("/v1/sessions").status())
        .isEqualTo(403);
    assertThat(api.with("Origin", api.root().toString()).get("/v1/sessions").status())
        .isEqualTo(200);

    try (Socket socket = new Socket(api.root().getHost(), api.root().getPort())) {
      socket
          .getOutputStream()
          .write(
              "GET /v1/sessions HTTP/1.1\r\nHost: pages.example\r\nConnection: close\r\n\r\n"
                  .getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403");
    }
  }
}
