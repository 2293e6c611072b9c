package dev.precis.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.javalin.Javalin;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** One instance passes on the answer of another, which may die in the middle of it. */
class RelayTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Test
  void aWholeAnswerComesWhole() throws Exception {
    assertThat(relayed(500_000, true).body()).hasSize(500_000);
  }

  @Test
  void anAnswerThatBreaksOffBeforeAnyOfItIsSentBecomesA503() throws Exception {
    HttpResponse<String> answer = relayed(1_000, false);

    assertThat(answer.statusCode()).isEqualTo(503);
    assertThat(answer.body()).startsWith("{").contains("owner_unreachable");
  }

  @Test
  void anAnswerThatBreaksOffLaterBreaksTheCallersConnectionToo() {
    assertThatThrownBy(() -> relayed(500_000, false)).isInstanceOf(IOException.class);
  }

  private HttpResponse<String> relayed(int bytes, boolean finished) throws Exception {
    try (ServerSocket owner = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Thread(new FutureTask<>(() -> answer(owner, bytes, finished))).start();
      Javalin passing =
          Javalin.create(
              config -> {
                config.routes.get(
                    "/",
                    http ->
                        Peers.relay(
                            "owner",
                            client.send(get(owner.getLocalPort()), BodyHandlers.ofInputStream()),
                            http));
                Problems.mount(config);
              });
      try {
        return client.send(get(passing.start("127.0.0.1", 0).port()), BodyHandlers.ofString());
      } finally {
        passing.stop();
      }
    }
  }

  private static Void answer(ServerSocket owner, int bytes, boolean finished)
      throws IOException, InterruptedException {
    try (Socket call = owner.accept()) {
      BufferedReader head = new BufferedReader(new InputStreamReader(call.getInputStream(), UTF_8));
      head.lines().takeWhile(line -> !line.isEmpty()).forEach(unused -> {});
      String answer =
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n%s"
              .formatted(bytes, "x".repeat(bytes), finished ? "0\r\n\r\n" : "");
      call.getOutputStream().write(answer.getBytes(UTF_8));
      // The relay must have begun to read before the connection ends.
      Thread.sleep(500);
    }
    return null;
  }

  private static HttpRequest get(int port) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/")).build();
  }
}
