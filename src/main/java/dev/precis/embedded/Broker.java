package dev.precis.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.precis.message.BadInputException;
import dev.precis.topology.KafkaSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real Kafka broker and its KRaft controller in this process, on 127.0.0.1. */
public final class Broker implements AutoCloseable {
  private static final int NODE = 1;
  private static final String CLIENTS = "CLIENTS";
  private static final String CONTROLLER = "CONTROLLER";

  private final KafkaRaftServer server;
  private final FileChannel lock;
  private final String address;

  private Broker(KafkaRaftServer server, FileChannel lock, String address) {
    this.server = server;
    this.lock = lock;
    this.address = address;
  }

  /**
   * Starts on what the folder holds, or on nothing if it is new.
   *
   * @param port 0 for any free one
   * @throws BadInputException if the port or the folder is taken
   */
  public static Broker start(Path dir, int port) {
    return start(dir, port, Map.of());
  }

  /**
   * As {@link #start(Path, int)}, with broker settings over its own. Its listeners are named {@code
   * CLIENTS} and {@code CONTROLLER}.
   */
  public static Broker start(Path dir, int port, Map<String, String> overrides) {
    String address = Loopback.HOST + ":" + Loopback.freePort(port);
    Path logs = dir.toAbsolutePath().resolve("logs");
    FileChannel lock = lock(dir);
    try {
      if (!Files.exists(logs.resolve("meta.properties"))) {
        format(logs);
      }
      Map<String, Object> settings = settings(logs, address);
      settings.putAll(overrides);
      KafkaConfig config = new KafkaConfig(settings, false);
      KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
      try {
        CommitMarkers.beforeStart(server, NODE);
        server.startup();
      } catch (RuntimeException e) {
        server.shutdown();
        throw e;
      }
      return new Broker(server, lock, address);
    } catch (Exception e) {
      release(lock);
      throw new BadInputException("cannot start Kafka in " + dir + ": " + e.getMessage(), e);
    }
  }

  public String bootstrapServers() {
    return address;
  }

  @Override
  public void close() {
    try {
      CommitMarkers.beforeStop(server);
    } finally {
      server.shutdown();
      server.awaitShutdown();
      release(lock);
    }
  }

  /** Kafka locks the folder too, but only after its controller has begun to write there. */
  private static FileChannel lock(Path dir) {
    try {
      FileChannel file =
          FileChannel.open(Files.createDirectories(dir).resolve(".lock"), CREATE, WRITE);
      if (file.tryLock() != null) {
        return file;
      }
      file.close();
    } catch (OverlappingFileLockException e) {
      throw new BadInputException(dir + " is in use by another broker of this process", e);
    } catch (IOException e) {
      throw new BadInputException("cannot keep Kafka's data in " + dir + ": " + e, e);
    }
    throw new BadInputException(dir + " is in use by another Précis; stop it, or choose another");
  }

  private static void release(FileChannel lock) {
    try {
      lock.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void format(Path logs) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(NODE)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(CONTROLLER)
        .setMetadataLogDirectory(logs.toString())
        .addDirectory(logs.toString())
        .run();
  }

  private static Map<String, Object> settings(Path logs, String address) {
    String controller = Loopback.HOST + ":" + Loopback.freePort(0);
    Map<String, Object> settings = new HashMap<>();
    settings.put("process.roles", "broker,controller");
    settings.put("socket.receive.buffer.bytes", KafkaSettings.SIZED_BY_THE_SYSTEM);
    settings.put("socket.send.buffer.bytes", KafkaSettings.SIZED_BY_THE_SYSTEM);
    settings.put("node.id", NODE);
    settings.put("log.dirs", logs.toString());
    settings.put("listeners", CLIENTS + "://" + address + "," + CONTROLLER + "://" + controller);
    settings.put(
        "listener.security.protocol.map", CLIENTS + ":PLAINTEXT," + CONTROLLER + ":PLAINTEXT");
    settings.put("inter.broker.listener.name", CLIENTS);
    settings.put("controller.listener.names", CONTROLLER);
    // A static quorum is not stored, so the folder opens on any port.
    settings.put("controller.quorum.voters", NODE + "@" + controller);
    settings.put("auto.create.topics.enable", false);

    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", 1);
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", 1);
    settings.put("transaction.state.log.num.partitions", 1);
    settings.put("log.cleaner.dedupe.buffer.size", 8 << 20);
    settings.put("num.network.threads", 2);
    settings.put("num.io.threads", 4);

    settings.put("group.initial.rebalance.delay.ms", 0);
    settings.put("group.min.session.timeout.ms", 1000);
    settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1000);
    // Starting and stopping each take a few heartbeats; a start after a kill takes one session.
    settings.put("broker.heartbeat.interval.ms", 100);
    settings.put("broker.session.timeout.ms", 5000);
    return settings;
  }
}
