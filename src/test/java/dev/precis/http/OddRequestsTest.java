package dev.precis.http;

import static dev.precis.testing.Http.session;
import static dev.precis.testing.Messages.calls;
import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.result;
import static dev.precis.testing.Messages.system;
import static dev.precis.testing.Messages.user;
import static dev.precis.testing.Messages.words;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.testing.Http;
import dev.precis.testing.Messages;
import dev.precis.testing.ScriptedModel;
import dev.precis.testing.ScriptedModelReply;
import dev.precis.testing.Stack;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests as people and their tools really send them, and the tightest token limits. */
class OddRequestsTest extends WithRunningApi {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/v1/sessions/100%/context|400|cannot be read",
        "/v1/sessions/%zz/context|400|cannot be read",
        "/v1/sessions/%FF/context|400|cannot be read",
        "/v1/sessions/a b/context|400|cannot be read",
        "/../v1/sessions|400|cannot be read",
        "/v1/sessions/s/recall?q=100%|400|%25",
        "/v1/sessions/s/context?maxTokens=9|400|no parameter \"maxTokens\"",
        "/v1/sessions/s/context?max_tokens=9&max_tokens=99|400|max_tokens is given more than once",
        "/v1/sessions/s/context?max_tokens=-1|400|max_tokens is",
        "/v1/sessions/s/context?seqs=yes|400|seqs is",
        "/v1/sessions/s/context?after=undefined|400|after is",
        "/v1/sessions/s/history?wait=1h|400|wait is",
        "/v1/sessions?cursor=*|400|cursor must",
        "/v1/sessions/s/messages|405|POST"
      })
  void aMalformedTargetIsAProblemThatSaysWhy(String target, int status, String detail)
      throws IOException {
    assertThat(problem(send("GET " + target, "", new byte[0]), status)).contains(detail);
  }

  @Test
  void overlongHeadersAndTargetsAreProblemsButTheLongestIdIsPaged() throws IOException {
    problem(send("GET /v1/sessions", "Cookie: " + "x".repeat(40_000) + "\r\n", new byte[0]), 431);
    problem(send("GET /v1/sessions?q=" + "x".repeat(40_000), "", new byte[0]), 414);

    String longest = "é".repeat(2_048);
    assertThat(
            api.get(session(longest) + "/history?limit=1&after=" + api.append(longest, chat(1, 1)))
                .header("Link"))
        .contains("cursor=2-");
  }

  @Test
  void aBodyWithAByteOrderMarkOrZippedOrLabelledAsAFormIsReadAlike() throws IOException {
    List<Message> sent = List.of(user("1+1=2 & 100% café"));
    byte[] plain = sent.toString().getBytes(UTF_8);

    assertThat(
            List.of(
                append("", ("\uFEFF" + sent + "\r\n").getBytes(UTF_8)),
                append("Content-Encoding: gzip\r\n", zipped(plain)),
                append("Content-Type: application/x-www-form-urlencoded\r\n", plain)))
        .allMatch(answer -> answer.startsWith("HTTP/1.1 200"));

    assertThat(
            api.get(path + "/context?after=" + api.append(id, sent))
                .ok()
                .path("messages")
                .findValuesAsText("content"))
        .hasSize(4)
        .containsOnly("1+1=2 & 100% café");
  }

  @Test
  void aBodyThatIsWronglyOrTooWellZippedIsRefused() throws IOException {
    assertThat(problem(append("Content-Encoding: gzip\r\n", "[]".getBytes(UTF_8)), 400))
        .contains("Content-Encoding");
    assertThat(problem(append("Content-Encoding: br\r\n", "[]".getBytes(UTF_8)), 415))
        .contains("\"br\"");
    assertThat(
            problem(
                append("Content-Encoding: gzip\r\n", zipped(new byte[Body.MOST_BYTES + 1])), 413))
        .contains("32 MiB");
  }

  @Test
  void theDeepestMessageIsKeptAndFoldedAndADeeperOneRefused() {
    IntFunction<String> nested =
        depth ->
            "{\"role\":\"user\",\"content\":\"Deep.\",\"x\":"
                + "[".repeat(depth)
                + "]".repeat(depth)
                + "}";
    String deepest = nested.apply(Json.MAX_DEPTH - 2);

    assertThat(
            api.post(path + "/messages", List.of(nested.apply(100_000)))
                .json()
                .path("detail")
                .asText())
        .contains("nesting depth");
    api.post(path + "/messages", List.of(deepest)).ok();
    api.append(id, chat(1, 10));
    api.post(path + "/compact", "").ok();

    assertThat(api.get(path + "/history").response().body()).contains(deepest);
  }

  @Test
  void callersThatPromiseLargeBodiesAndStallHoldUpNobody() throws IOException {
    List<Socket> stalled = new ArrayList<>();
    try {
      for (int i = 0; i < 40; i++) {
        stalled.add(
            begin("POST " + path + "/messages", "Content-Length: " + Body.MOST_BYTES + "\r\n"));
        stalled.get(i).getOutputStream().write('[');
      }
      assertThat(api.post(path + "/messages", List.of(user("x".repeat(500_000)))).status())
          .isEqualTo(200);
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  @Test
  void headAnswersAsGetWouldAndAWrongMethodIsToldTheRightOnes() {
    assertThat(api.call("HEAD", path, "").status()).isEqualTo(404);
    api.append(id, chat(1, 1));

    Http.Answer head = api.call("HEAD", path, "");

    assertThat(head.status()).isEqualTo(200);
    assertThat(head.response().body()).isEmpty();
    assertThat(api.call("PUT", path, "").header("Allow")).contains("GET", "DELETE");
  }

  @Test
  void withNoWaitMaxTokensStillShortensOrSaysThatNothingCanFit() {
    String position =
        api.append(
            id,
            List.of(
                system(words("Rules", 500)),
                user("Read."),
                calls("a"),
                result("a", words("Large", 9_000))));

    assertThat(api.get(path + "/context?wait=0&max_tokens=900&after=" + position).status())
        .isEqualTo(200);
    Stack.eventually(
        () -> assertThat(api.get(path + "/context?wait=0&max_tokens=400").status()).isEqualTo(422));
  }

  @Test
  void withNoWaitMaxTokensStartsOneSummaryHoweverOftenItIsAsked() {
    int calls = model.calls();
    model.hold();
    String call = path + "/context?wait=0&max_tokens=600&after=" + api.append(id, chat(1, 20));
    for (int i = 0; i < 3; i++) {
      assertThat(api.get(call).json().path("code").asText()).isEqualTo("compacting");
    }
    Stack.eventually(() -> assertThat(model.calls()).isEqualTo(calls + 1));

    model.release();

    Stack.eventually(() -> assertThat(api.get(call).status()).isEqualTo(200));
    assertThat(model.calls()).isEqualTo(calls + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"quick", "plain"})
  void aLimitThatOnlyAShorterSummaryCanMeetGetsOne(String profile) {
    api.post(path + "/events", "[{\"type\":\"session.configure\",\"profile\":\"" + profile + "\"}]")
        .ok();
    String progress =
        IntStream.range(0, 60)
            .mapToObj(i -> "- Finished the chore that came " + i + " days after the fair.")
            .collect(Collectors.joining("\n"));
    model.always(ScriptedModelReply.text(ScriptedModel.SUMMARY.replace("Work began.", progress)));
    for (int i = 0; i < 20; i++) {
      api.append(
          id,
          List.of(
              user(
                  "Order "
                      + i
                      + " must ship by Friday. "
                      + words("It is in src/orders/batch_" + i + ".csv", 150)),
              Messages.assistant("I decided to send order " + i + " by rail.")));
    }
    api.append(id, chat(1, 2));
    api.post(path + "/compact", "").ok();
    int before = api.get(path + "/context").ok().path("token_estimate").asInt();

    JsonNode context = api.get(path + "/context?max_tokens=400").ok();

    assertThat(before).isGreaterThan(400);
    assertThat(context.path("token_estimate").asInt()).isLessThanOrEqualTo(400);
    assertThat(context.path("messages")).hasSize(5);
    assertThat(api.get(path + "/checkpoints/2").ok().at("/counts/folded").asInt()).isZero();
    assertThat(context.at("/messages/0/content").asText()).contains("## Goal", "## Progress");
    assertThat(api.get(path + "/context?max_tokens=110").status()).isEqualTo(422);
  }

  private String append(String headers, byte[] body) throws IOException {
    return send("POST " + path + "/messages", headers, body);
  }

  private static String send(String line, String headers, byte[] body) throws IOException {
    try (Socket socket = begin(line, headers + "Content-Length: " + body.length + "\r\n")) {
      socket.getOutputStream().write(body);
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static Socket begin(String line, String headers) throws IOException {
    Socket socket = new Socket(api.root().getHost(), api.root().getPort());
    socket
        .getOutputStream()
        .write(
            (line + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + headers + "\r\n")
                .getBytes(UTF_8));
    return socket;
  }

  /** Gives the problem's detail. */
  private static String problem(String answer, int status) {
    assertThat(answer)
        .startsWith("HTTP/1.1 " + status)
        .contains("Content-Type: application/problem+json");
    JsonNode problem = Json.parse(answer.substring(answer.indexOf("\r\n\r\n")));
    assertThat(OpenApi.DOCUMENT.tree().at("/components/schemas/Problem/properties/code/enum"))
        .contains(problem.path("code"));
    return problem.path("detail").asText();
  }

  private static byte[] zipped(byte[] bytes) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(bytes);
    }
    return zipped.toByteArray();
  }
}
