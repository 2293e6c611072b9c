package dev.precis.summary;

import static dev.precis.summary.Folds.chat;
import static dev.precis.summary.Folds.failed;
import static dev.precis.summary.Folds.written;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.precis.session.Result;
import dev.precis.session.Result.Cause;
import dev.precis.testing.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens below HTTP: kept connections, TLS and proxies. */
class ConnectionsTest {
  private static final String PASSWORD = "changeit";

  private static Path keys;
  private static ServerSocketFactory tls;

  @BeforeAll
  static void makeKeys(@TempDir Path folder)
      throws IOException, InterruptedException, GeneralSecurityException {
    keys = Certificates.selfSigned(folder, PASSWORD);
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(
        KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    tls = context.getServerSocketFactory();
  }

  @Test
  void aKeptConnectionThatTheServerHasClosedFailsNoAttempt() throws IOException {
    try (SocketModel model = new SocketModel(SocketModel::answer)) {
      for (int call = 1; call <= 5; call++) {
        written(summarize(model));
        await().pollInterval(ofMillis(1)).until(() -> model.closed.get() == model.requests.get());
      }

      assertThat(model.requests).hasValue(5);
    }
  }

  @Test
  void nothingIsSentOnAKeptConnectionWhoseServerHasStoppedAnswering() throws IOException {
    // As a distant server looks: its reset would come too late to be noticed.
    SocketModel.Conduct answersOnlyOnce =
        (server, connection) -> {
          server.answer(connection);
          connection.shutdownOutput();
          server.read(connection);
        };
    try (SocketModel model = new SocketModel(answersOnlyOnce)) {
      written(summarize(model));
      await().pollInterval(ofMillis(1)).until(model.connections.get(0)::isOutputShutdown);

      written(summarize(model));

      assertThat(model.requests).hasValue(2);
    }
  }

  @Test
  void aKeptConnectionThatIsClosedAsTheRequestArrivesFailsNoAttempt() throws IOException {
    SocketModel.Conduct leavesTheSecondUnread =
        (server, connection) -> {
          server.answer(connection);
          resetOnArrival(connection);
        };
    try (SocketModel model = new SocketModel(leavesTheSecondUnread)) {
      for (int call = 1; call <= 5; call++) {
        written(summarize(model));
      }

      assertThat(model.requests).hasValue(5);
    }
  }

  @Test
  void aRequestThatWasReadAndThenDroppedIsNotSentAgain() throws IOException {
    SocketModel.Conduct dropsTheSecond =
        (server, connection) -> {
          server.answer(connection);
          server.read(connection);
        };
    try (SocketModel model = new SocketModel(dropsTheSecond)) {
      written(summarize(model));

      assertThat(failed(summarize(model)).detail()).contains("broke");
      assertThat(model.requests).hasValue(2);
      assertThat(model.connections).hasSize(1);
    }
  }

  @Test
  void aNewConnectionThatIsResetFailsTheAttempt() throws IOException {
    try (SocketModel model = new SocketModel((server, connection) -> resetOnArrival(connection))) {
      assertThat(failed(summarize(model)).cause()).isEqualTo(Cause.MODEL_ERROR);
      assertThat(model.connections).hasSize(1);
    }
  }

  @Test
  void anIdleConnectionIsGivenUp() throws IOException {
    SocketModel.Conduct waitsForTheClose =
        (server, connection) -> {
          server.answer(connection);
          connection.getInputStream().readAllBytes();
        };
    try (SocketModel model = new SocketModel(waitsForTheClose)) {
      written(summarize(model));

      await().until(() -> model.connections.get(0).isClosed());
    }
  }

  @Test
  void aRefusalThatComesBeforeTheBodyIsReadIsHeard() throws Exception {
    SocketModel.Conduct refusesAtOnce =
        (server, connection) -> {
          SocketModel.head(connection);
          SocketModel.write(connection, 413, "too large");
        };
    try (SocketModel model = new SocketModel(refusesAtOnce)) {
      assertThat(post(model, ofMinutes(1)).status()).isEqualTo(413);
    }
  }

  @Test
  void theTimeOutCoversARequestThatIsNeverReadAndAHandshakeThatIsNeverAnswered()
      throws IOException {
    try (SocketModel deaf = new SocketModel((server, connection) -> Thread.sleep(60_000))) {
      assertThatThrownBy(() -> post(deaf, ofMillis(200))).hasMessageContaining("timeout");
      assertThat(failed(summarize("https://127.0.0.1:" + deaf.port(), ofMillis(200))).cause())
          .isEqualTo(Cause.TIMEOUT);
    }
  }

  @Test
  void anInterruptEndsAHandshakeThatIsNeverAnswered() throws Exception {
    try (SocketModel deaf = new SocketModel((server, connection) -> Thread.sleep(60_000))) {
      FutureTask<Result> attempt =
          new FutureTask<>(() -> summarize("https://127.0.0.1:" + deaf.port(), ofMinutes(1)));
      Thread worker = new Thread(attempt);
      worker.start();
      await().pollInterval(ofMillis(5)).until(() -> deaf.connections.size() == 1);

      worker.interrupt();

      assertThat(failed(attempt.get()).detail()).contains("interrupted");
    }
  }

  @Test
  void aServerThatIsDownIsNamed() throws IOException {
    SocketModel model = new SocketModel(SocketModel::answer);
    model.close();

    assertThat(failed(summarize(model)).detail()).contains("cannot connect to 127.0.0.1:");
  }

  @Test
  void aCertificateThatIsNotTrustedGetsNoRequest() throws IOException {
    try (SocketModel model = new SocketModel(tls, SocketModel::answer)) {
      Result result = summarize("https://127.0.0.1:" + model.port(), ofMinutes(1));

      assertThat(failed(result).detail()).contains("trust store");
      assertThat(model.requests).hasValue(0);
    }
  }

  @Test
  void theJvmsTrustStoreAndProxyAreUsedAndTheHostsNameIsChecked() throws Exception {
    try (SocketModel model = new SocketModel(tls, SocketModel::answer);
        SocketModel proxy = new SocketModel((server, client) -> tunnel(client, model.port()))) {
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Dhttp.nonProxyHosts="));
      command.addAll(List.of("-Dhttps.proxyHost=127.0.0.1", "-Dhttps.proxyPort=" + proxy.port()));
      command.add("-Djavax.net.ssl.trustStore=" + keys);
      command.add("-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
      command.addAll(List.of("-cp", System.getProperty("java.class.path")));
      command.add(Caller.class.getName());
      String trusted = "https://127.0.0.1:" + model.port();
      command.addAll(List.of(trusted, trusted, "https://localhost:" + model.port()));
      command.add("https://127.0.0.1:" + proxy.port());
      Process caller = new ProcessBuilder(command).redirectErrorStream(true).start();

      assertThat(new String(caller.getInputStream().readAllBytes(), UTF_8))
          .containsSubsequence("written", "written", "TLS with localhost", "cannot connect");
      assertThat(model.requests).hasValue(2);
      assertThat(proxy.connections).hasSize(4);
    }
  }

  /** Calls each URL from a JVM of its own, since the trust store is read once. */
  static final class Caller {
    private Caller() {}

    public static void main(String[] urls) {
      for (String url : urls) {
        Result result = summarize(url, ofMinutes(1));
        System.out.println(result instanceof Result.Failed failed ? failed.detail() : "written");
      }
    }
  }

  /** A proxy that lets a client through to one port. */
  private static void tunnel(Socket client, int port) throws IOException {
    if (!SocketModel.head(client).contains(":" + port + " HTTP/")) {
      SocketModel.write(client, 403, "");
      return;
    }
    try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
      new Thread(
              new FutureTask<>(() -> client.getInputStream().transferTo(server.getOutputStream())))
          .start();
      server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  /** Closes as the system does for a server that has not read what came. */
  private static void resetOnArrival(Socket connection) throws IOException {
    connection.getInputStream().readNBytes(1);
    connection.setSoLinger(true, 0);
  }

  /** Sends more than the system's buffers hold. */
  private static Response post(SocketModel model, Duration timeout)
      throws Failure, InterruptedException {
    URI uri = URI.create("http://127.0.0.1:" + model.port());
    return Post.send(HttpRequest.newBuilder(uri).build(), new byte[32 << 20], timeout);
  }

  private static Result summarize(SocketModel model) {
    return summarize("http://127.0.0.1:" + model.port(), ofMinutes(1));
  }

  private static Result summarize(String url, Duration timeout) {
    return chat()
        .by(
            new ModelSettings(
                ModelSettings.Provider.OPENAI, "m", url, null, 128_000, 4_096, timeout, 1));
  }
}
