package dev.precis.topology;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.StreamsConfig;

/**
 * The properties of every Kafka client: Précis's defaults under the user's {@code kafka} settings.
 * A setting with a client's prefix, such as {@code producer.}, reaches only that kind of client.
 */
public final class KafkaSettings {
  /**
   * Kafka's fixed socket buffers are smaller than a batch, and then TCP stalls for 200 ms at a
   * time.
   */
  public static final int SIZED_BY_THE_SYSTEM = -1;

  private KafkaSettings() {}

  public static String applicationId(ServiceSettings settings) {
    return settings.kafka().getOrDefault(StreamsConfig.APPLICATION_ID_CONFIG, "precis");
  }

  public static String bootstrapServers(ServiceSettings settings) {
    return settings.kafka().getOrDefault(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092");
  }

  /** The name of the archive's connector, hosted or external. */
  public static String sinkName(ServiceSettings settings) {
    return applicationId(settings) + "-archive";
  }

  /** The consumer group that Connect gives that connector. */
  public static String sinkGroup(ServiceSettings settings) {
    return "connect-" + sinkName(settings);
  }

  /** For a plain producer of bytes. */
  public static Map<String, Object> producer(ServiceSettings settings) {
    Map<String, Object> properties =
        client(settings, producerDefaults(settings), StreamsConfig.PRODUCER_PREFIX);
    properties.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    properties.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    properties.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    return properties;
  }

  /** For a reader of committed bytes that is in no group, and so can move no offset. */
  public static Map<String, Object> consumer(ServiceSettings settings) {
    Map<String, Object> properties =
        client(
            settings,
            Map.of(ConsumerConfig.RECEIVE_BUFFER_CONFIG, SIZED_BY_THE_SYSTEM),
            StreamsConfig.CONSUMER_PREFIX);
    properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
    properties.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    properties.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    return properties;
  }

  /** For an admin client that gives up on an unreachable broker within seconds. */
  public static Map<String, Object> admin(ServiceSettings settings) {
    Map<String, Object> properties = new HashMap<>(admin(settings.kafka()));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers(settings));
    return properties;
  }

  /** As {@link #admin(ServiceSettings)}, from the user's {@code kafka} settings alone. */
  public static Map<String, String> admin(Map<String, String> kafka) {
    Map<String, String> properties = forClient(kafka, StreamsConfig.ADMIN_CLIENT_PREFIX);
    // One silent address in bootstrap.servers must leave time to try the others.
    properties.putIfAbsent(AdminClientConfig.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG, "3000");
    // Kafka refuses a call's limit that is under a request's, so either one given sets the other.
    String request = AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG;
    String call = AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
    String patience = properties.getOrDefault(call, properties.getOrDefault(request, "10000"));
    properties.putIfAbsent(request, patience);
    properties.putIfAbsent(call, patience);
    return properties;
  }

  /** The user's settings as one kind of client sees them: those with its prefix win. */
  public static Map<String, String> forClient(Map<String, String> kafka, String prefix) {
    Map<String, String> seen = new HashMap<>(kafka);
    seen.keySet().removeIf(key -> key.matches("(admin|consumer|producer)\\..*"));
    kafka.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            seen.put(key.substring(prefix.length()), value);
          }
        });
    return seen;
  }

  /** For Kafka Streams. */
  public static Map<String, Object> streams(ServiceSettings settings, TopicLayout layout) {
    Map<String, Object> properties = new HashMap<>(producerDefaults(settings));
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 * 1_024);
    properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    properties.put("enable.transactional.statestores", true);

    properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, StoreMemory.class);
    // The results topic is mostly empty, and the input must not wait to learn that.
    properties.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, -1);
    properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 50);
    properties.put(StreamsConfig.POLL_MS_CONFIG, 10);
    // A task that has just started is not read until the fetch for the others has run out.
    properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
    properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, SIZED_BY_THE_SYSTEM);
    // With Kafka's 45 seconds, a dead instance's sessions would wait that long for a new owner.
    properties.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    properties.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_500);
    properties.put(
        StreamsConfig.topicPrefix("max.message.bytes"), Integer.toString(layout.recordBytes()));
    // By Kafka's default, the text of a deleted session could stay in a changelog for ever.
    properties.put(
        StreamsConfig.topicPrefix("max.compaction.lag.ms"),
        Long.toString(Duration.ofDays(7).toMillis()));
    properties.putAll(settings.kafka());
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId(settings));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers(settings));
    properties.put(StreamsConfig.STATE_DIR_CONFIG, stateFolder(settings, layout).toString());
    return properties;
  }

  /** Named after the input topic's id, so that state left from another cluster is never opened. */
  public static Path stateFolder(ServiceSettings settings, TopicLayout layout) {
    String fallback = Path.of(System.getProperty("java.io.tmpdir"), "kafka-streams").toString();
    return Path.of(
        settings.kafka().getOrDefault(StreamsConfig.STATE_DIR_CONFIG, fallback),
        "topic-" + layout.topicId());
  }

  private static Map<String, Object> producerDefaults(ServiceSettings settings) {
    int recordBytes = TopicLayout.recordBytesFor(settings.rules().limits());
    return Map.of(
        ProducerConfig.COMPRESSION_TYPE_CONFIG,
        "lz4",
        ProducerConfig.SEND_BUFFER_CONFIG,
        SIZED_BY_THE_SYSTEM,
        ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
        recordBytes,
        ProducerConfig.BUFFER_MEMORY_CONFIG,
        Math.max(32L << 20, 4L * recordBytes));
  }

  private static Map<String, Object> client(
      ServiceSettings settings, Map<String, Object> defaults, String prefix) {
    Map<String, Object> properties = new HashMap<>(defaults);
    properties.putAll(forClient(settings.kafka(), prefix));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers(settings));
    return properties;
  }
}
