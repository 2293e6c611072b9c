package dev.precis.topology;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Asks Kafka how far a consumer group has got in a topic. */
public record Progress(Admin admin, String topic, String group) {
  /** A partition that is further behind than this has a backlog, and puts its flushes off. */
  public static final Duration BACKLOG = Duration.ofSeconds(5);

  /**
   * A transaction's marker takes an offset, and a reader that has caught up stops before the last.
   */
  static final int MARKER = 1;

  /** Where the committed records end now. */
  public Map<TopicPartition, Long> ends() {
    return offsets(OffsetSpec.latest());
  }

  /** How many records the group has yet to take before these ends, where there are any. */
  public Map<TopicPartition, Long> shortOf(Map<TopicPartition, Long> ends) {
    Map<TopicPartition, Long> done = offsets(OffsetSpec.earliest());
    committed().forEach((partition, offset) -> done.merge(partition, offset, Math::max));
    Map<TopicPartition, Long> left = new HashMap<>(ends);
    left.replaceAll((partition, end) -> end - done.getOrDefault(partition, 0L));
    left.values().removeIf(records -> records <= MARKER);
    return left;
  }

  Map<TopicPartition, Long> committed() {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Cluster.committed(admin, group)
        .forEach(
            (partition, committed) -> {
              if (partition.topic().equals(topic) && committed != null) {
                offsets.put(partition, committed.offset());
              }
            });
    return offsets;
  }

  private Map<TopicPartition, Long> offsets(OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    Cluster.partitionsOf(admin, topic).forEach(partition -> wanted.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Cluster.await(
            admin.listOffsets(wanted, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all())
        .forEach((partition, info) -> offsets.put(partition, info.offset()));
    return offsets;
  }
}
