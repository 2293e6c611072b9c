package dev.precis.testing;

import static org.awaitility.Awaitility.await;

import dev.precis.embedded.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** A real schema registry, Apicurio, in a JVM of its own. All tests share it, and its subjects. */
public final class Registry {
  private static final Path HOME = Path.of("target", "apicurio");
  private static final Path LOG = Path.of("target", "apicurio.log");
  private static Registry shared;

  private final String url;

  private Registry(String url) {
    this.url = url;
  }

  /** Starts it on first use. It stops when this JVM exits. */
  public static synchronized Registry shared() {
    if (shared == null) {
      try {
        shared = start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  /** The root of Confluent's API. */
  public String url() {
    return url;
  }

  private static Registry start() throws IOException {
    int port = Loopback.freePort(0);
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx384m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-jar",
                runner().toString())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(LOG.toFile()))
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    String url = "http://127.0.0.1:" + port + "/apis/ccompat/v6";
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest subjects = HttpRequest.newBuilder(URI.create(url + "/subjects")).build();
    await("the registry; see " + LOG)
        .atMost(Duration.ofMinutes(2))
        .failFast("the registry stopped; see " + LOG, () -> !process.isAlive())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () -> http.send(subjects, HttpResponse.BodyHandlers.discarding()).statusCode() == 200);
    return new Registry(url);
  }

  private static Path runner() throws IOException {
    Needs.require(Files.isDirectory(HOME), "no registry in " + HOME + "; Maven unpacks it there");
    try (Stream<Path> files = Files.walk(HOME, 2)) {
      return files
          .filter(file -> file.toString().endsWith("-runner.jar"))
          .findFirst()
          .orElseThrow();
    }
  }
}
