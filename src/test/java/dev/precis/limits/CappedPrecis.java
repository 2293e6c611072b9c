package dev.precis.limits;

import static dev.precis.testing.Stack.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.testing.Http;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command of the packaged distribution, run through its launcher with a heap of 512 MB. */
public final class CappedPrecis implements AutoCloseable {
  private static final Pattern URL = Pattern.compile("console are at (http://\\S+)");

  private final Process process;
  private final Path output;

  /** Starts a command, with all that it prints going to a file in {@code folder}. */
  public CappedPrecis(Path folder, String... arguments) throws IOException, InterruptedException {
    this(folder, List.of(), arguments);
  }

  /** The same, with more options for the JVM. */
  public CappedPrecis(Path folder, List<String> options, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(launcherIn(folder).toString()));
    command.addAll(List.of(arguments));
    output = Files.createTempFile(folder, arguments[0], ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .put("JAVA_OPTS", "-Xmx512m -XX:+ExitOnOutOfMemoryError " + String.join(" ", options));
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  /** The API of {@code run}, once it is ready. */
  public Http awaitReady() {
    eventually(() -> assertThat(printed()).containsPattern(URL));
    Http http = http();
    eventually(() -> http.get("/health/ready").ok());
    return http;
  }

  public int awaitExit() throws InterruptedException {
    return process.waitFor();
  }

  public String printed() {
    try {
      return Files.readString(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  public void assertAlive() {
    assertThat(isAlive()).as(this::printed).isTrue();
  }

  /** The sum of a metric's series whose name and labels begin so. */
  public double metric(String start) {
    assertAlive();
    return http()
        .get("/metrics")
        .response()
        .body()
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  /** The least after three collections, since the JVM skips one while lz4 is at work. */
  public long liveHeapBytes() throws IOException, InterruptedException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    long least = Long.MAX_VALUE;
    for (int collections = 0; collections < 3; collections++) {
      Process collection = new ProcessBuilder(jcmd, Long.toString(process.pid()), "GC.run").start();
      assertThat(collection.waitFor()).as("jcmd's exit code").isZero();
      least = Math.min(least, heapBytes());
    }
    return least;
  }

  public long heapBytes() {
    long used = (long) metric("jvm_memory_used_bytes{area=\"heap\"");
    assertThat(used).as("the heap's metric").isPositive();
    return used;
  }

  /** As Linux counts it. */
  public long residentBytes() throws IOException {
    return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> 1_024 * Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private Http http() {
    Matcher url = URL.matcher(printed());
    assertThat(url.find()).isTrue();
    return new Http(URI.create(url.group(1)));
  }

  private static Path launcherIn(Path folder) throws IOException, InterruptedException {
    Path home = folder.resolve("distribution");
    if (!Files.exists(home)) {
      String archive = "target/precis-" + System.getProperty("project.version") + ".tar.gz";
      Files.createDirectories(home);
      Process tar =
          new ProcessBuilder("tar", "-xzf", archive, "--strip-components=1", "-C", home.toString())
              .inheritIO()
              .start();
      assertThat(tar.waitFor()).as("unpacking " + archive).isZero();
    }
    return home.resolve("bin/precis");
  }
}
