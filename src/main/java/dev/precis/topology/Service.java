package dev.precis.topology;

import dev.precis.message.BadInputException;
import dev.precis.session.Result;
import dev.precis.summary.Summarizer;
import dev.precis.wire.Wire;
import dev.precis.wire.WireSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running instance of the topology, with its workers. */
public final class Service implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Service.class);

  private final ServiceSettings settings;
  private final Metrics metrics = new Metrics();
  private final Workers workers;
  private final ResultProducer results;
  private final KafkaStreams streams;
  private final Admin admin;
  private final String name;
  private final Sessions sessions;
  private final ClusterWatch watch;
  private final CompletableFuture<Void> running = new CompletableFuture<>();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile @Nullable BadInputException death;

  private Service(ServiceSettings settings, TopicLayout layout, Wire wire, Summarizer summarizer) {
    this.settings = settings;
    Properties properties = properties(settings, layout);
    this.name =
        KafkaSettings.applicationId(settings)
            + "-"
            + properties.get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
    this.workers = new Workers(summarizer, metrics);
    this.results = new ResultProducer(settings);
    SessionTopology topology = new SessionTopology(settings, layout, wire, workers, results);
    try {
      this.streams = new KafkaStreams(topology.build(), properties);
    } catch (KafkaException unfit) {
      results.close();
      throw refusal(unfit);
    }
    this.admin = Admin.create(KafkaSettings.admin(settings));
    this.sessions =
        new Sessions(
            streams, layout, topology.positions(), new Owners(streams, admin, settings), results);
    this.watch = new ClusterWatch(settings, admin, metrics, topology.positions());
  }

  /**
   * Starts on topics that {@link TopicSetup} has made ready, and returns at once.
   *
   * @throws BadInputException if a setting, the registry or the state folder is unfit
   */
  public static Service start(
      ServiceSettings settings, TopicLayout layout, Wire wire, Summarizer summarizer) {
    wire.registerOutputs();
    try {
      wire.registerEvents();
    } catch (BadInputException taken) {
      // Producers may have registered a schema of their own, and their events are read all the
      // same.
      log.warn("{}", taken.getMessage());
    }
    Service service = new Service(settings, layout, wire, summarizer);
    service.start();
    return service;
  }

  /** The topology that these settings give. It needs no broker, registry or model. */
  public static TopologyDescription describe(ServiceSettings settings) {
    TopicLayout layout =
        new TopicLayout(
            settings.partitions(), "", TopicLayout.recordBytesFor(settings.rules().limits()));
    try (Wire wire = Wire.open(WireSettings.JSON, settings.topics());
        Workers workers =
            new Workers(
                fold -> new Result.Failed(Result.Cause.MISCONFIGURED, "never run"),
                new Metrics())) {
      return new SessionTopology(settings, layout, wire, workers, (partition, id, value) -> {})
          .build()
          .describe();
    }
  }

  /** Waits until the stores are restored and records flow, or throws why they never will. */
  public void awaitRunning() {
    running.join();
    throwIfDead();
  }

  /** A name that no other instance has, and that this one keeps through restarts. */
  public String name() {
    return name;
  }

  /** Why records do not flow just now, if they do not. */
  public Optional<String> problem() {
    KafkaStreams.State state = streams.state();
    return state == KafkaStreams.State.RUNNING
        ? watch.problem()
        : Optional.of("the topology is " + label(state));
  }

  /** Why Kafka does not answer this instance, if it does not. Its stores may then be stale. */
  public Optional<String> kafkaProblem() {
    return watch.problem();
  }

  /** The instance's figures, in Prometheus's text format. */
  public String metrics() {
    return metrics.scrape();
  }

  public Sessions sessions() {
    return sessions;
  }

  /** Waits until the service has been closed, or throws why it died. */
  public void awaitStopped() throws InterruptedException {
    stopped.await();
    throwIfDead();
  }

  /** Throws a {@link BadInputException} with the cause, if a fault has stopped the service. */
  public void throwIfDead() {
    if (death != null) {
      throw death;
    }
  }

  /** Commits what is under way and leaves the group, so that the others take over at once. */
  @Override
  public void close() {
    watch.close();
    streams.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(Duration.ofSeconds(20)));
    workers.close();
    results.close();
    admin.close(Duration.ZERO);
    running.complete(null);
    stopped.countDown();
  }

  private void start() {
    streams.setStateListener(
        (state, previous) -> {
          log.info("The topology is {}", label(state));
          if (state == KafkaStreams.State.RUNNING) {
            running.complete(null);
          }
        });
    streams.setUncaughtExceptionHandler(
        fatal -> {
          log.debug("A stream thread died", fatal);
          if (running.isDone() && mayPass(fatal)) {
            log.warn(
                "A transaction or a call to Kafka took too long; going on from the last commit");
            return StreamThreadExceptionResponse.REPLACE_THREAD;
          }
          // Streams retries all else that can pass by itself. What gets here would only fail again.
          death =
              Cluster.explain(
                  settings,
                  fatal instanceof KafkaException kafka ? kafka : new KafkaException(fatal));
          running.complete(null);
          stopped.countDown();
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.start();
  }

  private static String label(KafkaStreams.State state) {
    return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /**
   * Streams takes these for fatal, but a new thread mends them: a transaction that timed out during
   * a long pause, and a broker that stayed away for longer than {@code task.timeout.ms}.
   */
  static boolean mayPass(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof InvalidTxnStateException
            || failure instanceof TimeoutException
            || mayPass(failure.getCause()));
  }

  private static Properties properties(ServiceSettings settings, TopicLayout layout) {
    Map<String, Object> streams = KafkaSettings.streams(settings, layout);
    Path folder = KafkaSettings.stateFolder(settings, layout);
    streams.computeIfAbsent(
        ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
        unused -> instanceId(folder.resolve(KafkaSettings.applicationId(settings) + ".instance")));
    Properties properties = new Properties();
    properties.putAll(streams);
    return properties;
  }

  /** With the same id after a crash, an instance gets its partitions back with no time-out. */
  private static String instanceId(Path file) {
    try {
      if (!Files.exists(file)) {
        Files.createDirectories(file.getParent());
        Files.writeString(file, UUID.randomUUID().toString());
      }
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw new BadInputException(
          "the state folder " + file.getParent() + " cannot be written; set kafka.state.dir", e);
    }
  }

  private static BadInputException refusal(KafkaException unfit) {
    String said = String.valueOf(unfit.getMessage());
    return new BadInputException(
        said.contains("Unable to initialize state")
            ? "another instance is using the state folder; give each its own kafka.state.dir"
            : "the kafka settings are refused: " + said,
        unfit);
  }
}
