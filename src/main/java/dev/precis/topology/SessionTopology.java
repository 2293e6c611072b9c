package dev.precis.topology;

import dev.precis.session.Limits;
import dev.precis.session.Rules;
import dev.precis.session.SessionMachine;
import dev.precis.wire.Topics;
import dev.precis.wire.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Branched;
import org.apache.kafka.streams.kstream.BranchedKStream;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.Stores;

/**
 * Wires the processors together. Every node is named, so its stores and topics keep their names.
 */
final class SessionTopology {
  private static final String[] STORES = {TaskStores.SESSIONS, TaskStores.AGENDA};
  private static final String REHOME = "rehome";

  private final Topics topics;
  private final TopicLayout layout;
  private final Wire wire;
  private final Limits limits;
  private final Shared shared;

  SessionTopology(
      ServiceSettings settings, TopicLayout layout, Wire wire, Workers workers, Mailbox mailbox) {
    Rules asked = settings.rules();
    this.topics = settings.topics();
    this.layout = layout;
    this.wire = wire;
    this.limits = layout.narrow(asked.limits());
    this.shared =
        new Shared(
            new SessionMachine(
                new Rules(asked.policy(), asked.profiles(), limits, asked.backoff())),
            layout,
            settings.flushInterval(),
            new Outputs(wire, topics.events()),
            workers,
            mailbox,
            new Positions(layout.partitions()),
            new Trails(Runtime.getRuntime().maxMemory() / 8),
            workers.metrics());
  }

  Positions positions() {
    return shared.positions();
  }

  /** The topics that Kafka Streams makes for this topology. */
  static List<String> internalTopics(String applicationId) {
    return List.of(
        applicationId + "-" + TaskStores.SESSIONS + "-changelog",
        applicationId + "-" + TaskStores.AGENDA + "-changelog",
        applicationId + "-" + REHOME + "-repartition");
  }

  Topology build() {
    StreamsBuilder builder = new StreamsBuilder();
    for (String store : STORES) {
      builder.addStateStore(
          Stores.keyValueStoreBuilder(
              Stores.persistentKeyValueStore(store), Serdes.Bytes(), Serdes.ByteArray()));
    }
    builder.addStateStore(new CommitHook.Builder(positions()));

    BranchedKStream<String, Emission> branch =
        events(builder)
            .merge(results(builder), Named.as("events-and-results"))
            .<String, Signal>process(
                () ->
                    new Ticking<>(
                        Duration.ofMillis(250),
                        context -> new EventReading(context, wire, shared.mailbox())),
                Named.as("read-event"),
                STORES)
            .<String, Emission>process(
                () ->
                    new Ticking<>(
                        Duration.ofMillis(50), context -> new SessionTracking(context, shared)),
                Named.as("track-session"),
                STORES)
            .split(Named.as("branch"));
    for (Route route : Route.values()) {
      branch.branch(
          (id, emission) ->
              emission instanceof Emission.Publish publish && publish.route() == route,
          Branched.withConsumer(stream -> publish(stream, route), "-" + route.nodeName));
    }
    branch.branch(
        (id, emission) -> emission instanceof Emission.JobChanged,
        Branched.withConsumer(this::summarize, "-threshold-breached"));
    branch.noDefaultBranch();
    return builder.build();
  }

  /** The agents' records, each on its session's partition. */
  private KStream<String, Signal> events(StreamsBuilder builder) {
    Map<String, KStream<String, Signal>> placed =
        builder.stream(
                topics.events(),
                Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
                    .withTimestampExtractor((record, previous) -> Math.max(record.timestamp(), 1))
                    .withName("session-events"))
            .process(
                () -> new Admission(layout, limits.maxMessageBytes(), positions()),
                Named.as("admit"))
            .split(Named.as("partition"))
            .branch((id, signal) -> signal instanceof Signal.Stray, Branched.as("-foreign"))
            .defaultBranch(Branched.as("-home"));
    KStream<String, Signal> rehomed =
        Objects.requireNonNull(placed.get("partition-foreign"))
            .mapValues(stray -> ((Signal.Stray) stray).record().pack(), Named.as("pack-stray"))
            .repartition(
                Repartitioned.with(Serdes.String(), Serdes.ByteArray())
                    .withName(REHOME)
                    .withNumberOfPartitions(layout.partitions()))
            .mapValues((id, packed) -> Signal.Raw.unpack(id, packed), Named.as("unpack-stray"));
    return Objects.requireNonNull(placed.get("partition-home")).merge(rehomed, Named.as("at-home"));
  }

  /** Streams takes the oldest record first, so a time of 0 puts these ahead of any backlog. */
  private KStream<String, Signal> results(StreamsBuilder builder) {
    return builder.stream(
            topics.results(),
            Consumed.with(Serdes.String(), Serdes.ByteArray())
                .withTimestampExtractor((record, previous) -> 0)
                .withName("results"))
        .flatMapValues(
            (id, value) -> id == null ? List.of() : ResultFormat.read(value).stream().toList(),
            Named.as("read-result"));
  }

  private void publish(KStream<String, Emission> stream, Route route) {
    Serde<Emission> written =
        Serdes.serdeFrom(
            (topic, emission) -> ((Emission.Publish) emission).value(),
            (topic, value) -> new Emission.Publish(route, value));
    stream.to(
        route.topicIn(topics),
        Produced.with(Serdes.String(), written).withName("to-" + route.nodeName));
  }

  private void summarize(KStream<String, Emission> jobs) {
    jobs.<String, Void>process(
        () ->
            new Ticking<>(Duration.ofMillis(10), context -> new AsyncSummarizing(context, shared)),
        Named.as("async-summarizer"),
        TaskStores.SESSIONS,
        TaskStores.AGENDA,
        CommitHook.NAME);
  }
}
