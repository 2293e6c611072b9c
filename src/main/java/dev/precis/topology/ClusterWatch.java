package dev.precis.topology;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Kafka every few seconds how far the topology and the sink have got.
 *
 * <p>That gives the two lags and the {@link Backlog}, and shows whether Kafka answers at all, which
 * Streams' own state does not. It also trims the archive topic behind the sink: that topic has no
 * time limit, so a file leaves it only once it is in the archive.
 */
final class ClusterWatch implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ClusterWatch.class);

  private final Admin admin;
  private final ServiceSettings settings;
  private final Backlog backlog;
  private final Progress sink;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "precis-cluster-watch"));
  private final Trouble answers = new Trouble("Kafka answers again");
  private final Trouble trimming = new Trouble("The archive topic is trimmed again");

  private volatile double inputLag = Double.NaN;
  private volatile double archiveLag = Double.NaN;

  ClusterWatch(ServiceSettings settings, Admin admin, Metrics metrics, Positions positions) {
    this.admin = admin;
    this.backlog =
        new Backlog(
            new Progress(admin, settings.topics().events(), KafkaSettings.applicationId(settings)),
            positions);
    this.sink = new Progress(admin, settings.topics().archive(), KafkaSettings.sinkGroup(settings));
    this.settings = settings;
    metrics.gauge(
        "precis.input.lag", "Input records that no instance has committed yet", () -> inputLag);
    metrics.gauge(
        "precis.archive.lag",
        "Records of the archive topic that the sink has yet to write",
        () -> archiveLag);
    metrics.gauge(
        "precis.kafka.up",
        "1 if Kafka answered this instance's last question",
        () -> problem().isEmpty() ? 1 : 0);
    var unused =
        timer.scheduleWithFixedDelay(
            this::look, 1, Progress.BETWEEN_LOOKS.toSeconds(), TimeUnit.SECONDS);
  }

  /** Why Kafka's last answer did not come, if it did not. */
  Optional<String> problem() {
    return Optional.ofNullable(answers.reason);
  }

  private void look() {
    answers.during("", () -> inputLag = (double) backlog.look());
    if (problem().isPresent()) {
      inputLag = Double.NaN;
      archiveLag = Double.NaN;
    } else {
      trimming.during("The archive topic cannot be trimmed: ", this::followTheSink);
    }
  }

  private void followTheSink() {
    Map<TopicPartition, Long> ends = sink.ends();
    Progress.Taken taken = sink.taken();
    archiveLag = (double) taken.lagBehind(ends);
    Map<TopicPartition, RecordsToDelete> archived = new HashMap<>();
    taken
        .offsets()
        .forEach(
            (partition, offset) -> archived.put(partition, RecordsToDelete.beforeOffset(offset)));
    Cluster.await(admin.deleteRecords(archived).all());
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  /** A fault that may last, logged when it begins and when it ends. */
  private final class Trouble {
    private final String over;
    private volatile @Nullable String reason;

    Trouble(String over) {
      this.over = over;
    }

    void during(String what, Runnable work) {
      try {
        work.run();
        if (reason != null) {
          log.info(over);
        }
        reason = null;
      } catch (KafkaException failure) {
        String now = what + Cluster.explain(settings, failure).getMessage();
        if (reason == null && !timer.isShutdown()) {
          log.warn("{}", now);
        }
        reason = now;
      }
    }
  }
}
