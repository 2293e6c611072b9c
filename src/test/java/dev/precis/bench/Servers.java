package dev.precis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.precis.embedded.Broker;
import dev.precis.topology.Cluster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.utils.Utils;

/**
 * The broker and the scripted models in a JVM of their own, so that their work is counted apart.
 */
final class Servers implements AutoCloseable {
  static final Duration SLOW_CALL = Duration.ofSeconds(5);

  final String broker;
  final String instantModel;
  final String slowModel;
  final String silentModel;
  final Path folder;
  final Admin admin;
  private final Process process;
  private final BufferedReader lines;

  Servers() throws IOException {
    folder = Files.createTempDirectory("precis-bench");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms1g",
                "-Xmx1g",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseParallelGC",
                "-cp",
                System.getProperty("java.class.path"),
                Servers.class.getName(),
                folder.resolve("kafka").toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    lines = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
    broker = lines.readLine();
    instantModel = lines.readLine();
    slowModel = lines.readLine();
    silentModel = lines.readLine();
    admin = Admin.create(Map.of("bootstrap.servers", broker));
  }

  /** Serves until standard input closes, as it does when the benchmark ends in any way. */
  public static void main(String[] args) throws IOException {
    try (Broker broker = Broker.start(Path.of(args[0]), 0);
        LightModel instant = new LightModel(Duration.ZERO);
        LightModel slow = new LightModel(SLOW_CALL);
        LightModel silent = new LightModel(null)) {
      System.out.println(
          String.join("\n", broker.bootstrapServers(), instant.url(), slow.url(), silent.url()));
      while (System.in.read() >= 0) {
        System.out.println(silent.calls());
      }
    }
  }

  /** How many calls the model that never answers has had. */
  int heldCalls() throws IOException {
    process.getOutputStream().write('?');
    process.getOutputStream().flush();
    return Integer.parseInt(lines.readLine());
  }

  Duration cpu() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** The bytes that the broker holds in the topics whose names begin so. */
  long bytesIn(String prefix) {
    return Cluster.await(admin.describeLogDirs(List.of(1)).allDescriptions()).values().stream()
        .flatMap(dirs -> dirs.values().stream())
        .flatMap(dir -> dir.replicaInfos().entrySet().stream())
        .filter(replica -> replica.getKey().topic().startsWith(prefix))
        .mapToLong(replica -> replica.getValue().size())
        .sum();
  }

  void deleteTopics(String prefix) {
    List<String> names =
        Cluster.await(admin.listTopics().names()).stream()
            .filter(name -> name.startsWith(prefix))
            .toList();
    Cluster.await(admin.deleteTopics(names).all());
  }

  @Override
  public void close() throws IOException {
    admin.close();
    process.destroyForcibly().onExit().join();
    Utils.delete(folder.toFile());
  }
}
