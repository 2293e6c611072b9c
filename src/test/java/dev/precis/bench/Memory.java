package dev.precis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.limits.CappedPrecis;
import dev.precis.message.Json;
import dev.precis.testing.ScriptedModel;
import dev.precis.testing.ScriptedModelReply;
import dev.precis.topology.Cluster;
import dev.precis.wire.Topics;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The memory of {@code precis run}, with its defaults and a 512 MB heap, as it takes in 100,000
 * sessions, goes through ten minutes without its model, and catches up. It needs Linux.
 */
public final class Memory {
  private static final int SESSIONS = Integer.getInteger("memory.sessions", 100_000);
  private static final int OUTAGE_SECONDS = Integer.getInteger("memory.outage.seconds", 600);
  private static final int MESSAGES_EACH = 12;
  private static final int WAVE = 2_000;

  /** The sessions that talk on through the outage. They begin it just under the threshold. */
  private static final int BUSY = Math.min(3_000, SESSIONS);

  private static final int BUSY_MESSAGES = 48;
  private static final int EVENTS_A_SECOND = 300;
  private static final Duration CALL = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final long MOST_RESIDENT_MB = 1_500;

  /** A model role's jobs may hold a quarter of the heap. */
  private static final long JOBS_BUDGET_MB = 128;

  private static final Topics TOPICS = Topics.DEFAULT;

  private final Servers servers;
  private final ScriptedModel model;
  private final CappedPrecis precis;
  private final Producer<byte[], byte[]> producer;
  private final ObjectNode report;
  private final Fleet fleet =
      new Fleet(BUSY_MESSAGES + OUTAGE_SECONDS * EVENTS_A_SECOND / BUSY + 1);
  private long sent;

  private Memory(
      Servers servers,
      ScriptedModel model,
      CappedPrecis precis,
      Producer<byte[], byte[]> producer,
      ObjectNode report) {
    this.servers = servers;
    this.model = model;
    this.precis = precis;
    this.producer = producer;
    this.report = report;
  }

  public static void main(String[] args) throws Exception {
    ObjectNode report = Json.object();
    try (Servers servers = new Servers()) {
      run(servers, report);
    } finally {
      System.out.println(report.toPrettyString());
    }
  }

  static void run(Servers servers, ObjectNode report) throws Exception {
    try (ScriptedModel model = new ScriptedModel().withoutRecording();
        CappedPrecis precis =
            new CappedPrecis(
                servers.folder,
                // Else the collector takes the rest of its heap at some time, in any phase.
                List.of("-Xms512m", "-XX:+AlwaysPreTouch"),
                "run",
                "--set=kafka.bootstrap.servers=" + servers.broker,
                "--set=kafka.state.dir=" + servers.folder.resolve("state"),
                "--set=archive.url=" + servers.folder.resolve("archive"),
                "--set=http.port=0",
                "--set=models.quick.model=scripted",
                "--set=models.quick.base_url=" + model.url());
        Producer<byte[], byte[]> producer =
            new KafkaProducer<>(
                Map.of(
                    "bootstrap.servers",
                    servers.broker,
                    "compression.type",
                    "lz4",
                    "batch.size",
                    256 * 1_024),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
      precis.awaitReady();
      new Memory(servers, model, precis, producer, report.putObject("memory")).measure();
    }
  }

  private void measure() throws IOException, InterruptedException {
    long loaded = load().peakResidentMb();
    long liveBefore = liveHeapMb("load");
    long duringOutage = outage().peakResidentMb();
    long liveAfter = liveHeapMb("outage");
    long duringDrain = drain().peakResidentMb();

    assertThat(precis.metric("precis_dead_letters_total")).as("dead letters").isZero();
    assertThat(List.of(loaded, duringOutage, duringDrain)).allMatch(mb -> mb < MOST_RESIDENT_MB);
    assertThat(duringOutage).as("MB resident in the outage").isLessThan(loaded * 105 / 100);
    assertThat(liveAfter - liveBefore)
        .as("MB of heap that waiting jobs hold")
        .isLessThan(JOBS_BUDGET_MB);
  }

  private long liveHeapMb(String afterPhase) throws IOException, InterruptedException {
    long live = precis.liveHeapBytes() / 1_000_000;
    report.withObjectProperty(afterPhase).put("live_heap_mb", live);
    return live;
  }

  private MemorySamples load() throws IOException, InterruptedException {
    MemorySamples samples = new MemorySamples("load", precis);
    for (int first = 0; first < SESSIONS; first += WAVE) {
      int sessions = Math.min(WAVE, SESSIONS - first);
      fleet.play(producer, TOPICS.events(), first, sessions, MESSAGES_EACH);
      sent += (long) sessions * MESSAGES_EACH;
      samples.take();
    }
    talk(MESSAGES_EACH * BUSY, (BUSY_MESSAGES - MESSAGES_EACH) * BUSY);
    while (precis.metric("precis_events_total") < sent
        || archivedSessions() < SESSIONS
        || precis.metric("precis_archive_lag") > 0) {
      assertThat(samples.elapsed()).isLessThan(PATIENCE);
      samples.take();
    }
    samples.addTo(report).put("sessions", SESSIONS).put("messages", sent);
    report.put("state_folder_mb", bytesUnder("state") / 1_000_000);
    report.put("archive_folder_mb", bytesUnder("archive") / 1_000_000);
    return samples;
  }

  /** The model answers 503 for the first half, and nothing for the second. */
  private MemorySamples outage() throws IOException, InterruptedException {
    MemorySamples samples = new MemorySamples("outage", precis);
    model.always(ScriptedModelReply.error(503));
    int before = model.calls();
    int refused = 0;
    int events = 0;
    for (long second = 0; second < OUTAGE_SECONDS; second = samples.elapsed().toSeconds()) {
      if (second < OUTAGE_SECONDS / 2) {
        refused = model.calls() - before;
      } else {
        model.hold();
      }
      int due = (int) (second + 1) * EVENTS_A_SECOND - events;
      talk(BUSY_MESSAGES * BUSY + events, due);
      events += due;
      samples.take();
    }
    int calls = model.calls() - before;
    samples
        .addTo(report)
        .put("events", events)
        .put("calls_refused", refused)
        .put("calls_left_hanging", calls - refused)
        .put("failed_outcomes", (long) precis.metric("precis_outcomes_total{kind=\"failed\""));
    assertThat(calls).as("calls in the outage").isLessThan(BUSY / 10);
    return samples;
  }

  private MemorySamples drain() throws IOException, InterruptedException {
    MemorySamples samples = new MemorySamples("drain", precis);
    long back = System.currentTimeMillis();
    int jobs = (int) precis.metric("precis_jobs_pending");
    model.always(ScriptedModelReply.summary().after(CALL)).release();
    do {
      assertThat(samples.elapsed()).isLessThan(PATIENCE);
      samples.take();
    } while (precis.metric("precis_jobs_pending") > 0);
    samples.take();
    ObjectNode figures = samples.addTo(report).put("jobs", jobs);

    List<LongSummaryStatistics> waits = waitsByPartition(back);
    assertThat(waits.stream().mapToLong(LongSummaryStatistics::getCount).sum())
        .as("sessions compacted")
        .isGreaterThanOrEqualTo(jobs);
    LongSummaryStatistics means =
        waits.stream().mapToLong(each -> (long) each.getAverage()).summaryStatistics();
    figures.put("mean_wait_seconds_of_the_first_partition", means.getMin() / 1_000);
    figures.put("mean_wait_seconds_of_the_last_partition", means.getMax() / 1_000);
    assertThat(means.getMax()).as("a partition's mean wait").isLessThan(2 * means.getMin());
    return samples;
  }

  /** Sends a stretch of the busy sessions' events, which take turns. */
  private void talk(int from, int events) {
    for (int event = from; event < from + events; event++) {
      var unused = producer.send(fleet.event(TOPICS.events(), event % BUSY, event / BUSY));
    }
    producer.flush();
    sent += events;
  }

  /** How long after {@code since} each session had its next compaction. */
  private List<LongSummaryStatistics> waitsByPartition(long since) {
    Map<Integer, LongSummaryStatistics> waits = new HashMap<>();
    Set<String> served = new HashSet<>();
    try (KafkaConsumer<byte[], byte[]> reader =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", servers.broker, "auto.offset.reset", "earliest"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      reader.assign(Cluster.partitionsOf(servers.admin, TOPICS.compacted()));
      Map<TopicPartition, Long> ends = reader.endOffsets(reader.assignment());
      while (ends.keySet().stream().anyMatch(each -> reader.position(each) < ends.get(each))) {
        for (ConsumerRecord<byte[], byte[]> record : reader.poll(Duration.ofMillis(50))) {
          if (record.timestamp() >= since && served.add(new String(record.key(), UTF_8))) {
            waits
                .computeIfAbsent(record.partition(), partition -> new LongSummaryStatistics())
                .accept(record.timestamp() - since);
          }
        }
      }
    }
    return List.copyOf(waits.values());
  }

  private long archivedSessions() throws IOException {
    try (Stream<Path> folders = Files.list(servers.folder.resolve("archive"))) {
      return folders.filter(each -> !each.getFileName().toString().startsWith(".")).count();
    }
  }

  /** A file that goes while the folder is read counts as empty. */
  private long bytesUnder(String folder) {
    return bytesOf(servers.folder.resolve(folder).toFile());
  }

  private static long bytesOf(File file) {
    File[] inside = file.listFiles();
    return inside == null ? file.length() : Stream.of(inside).mapToLong(Memory::bytesOf).sum();
  }
}
