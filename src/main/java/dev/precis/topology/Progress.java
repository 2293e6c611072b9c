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
  /** How often the service asks, and so how far behind a partition is when it has a backlog. */
  public static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

  /**
   * A transaction's marker takes an offset, and a reader that has caught up stops before the last.
   */
  static final int MARKER = 1;

  /** Where the committed records end now. */
  public Map<TopicPartition, Long> ends() {
    return offsets(OffsetSpec.latest());
  }

  /** How far the group has got now. Records that are gone count as taken. */
  public Taken taken() {
    Map<TopicPartition, Long> done = offsets(OffsetSpec.earliest());
    Cluster.committed(admin, group)
        .forEach(
            (partition, committed) -> {
              if (partition.topic().equals(topic) && committed != null) {
                done.merge(partition, committed.offset(), Math::max);
              }
            });
    return new Taken(done);
  }

  /** The offset of the next record that the group will take, on each partition. */
  public record Taken(Map<TopicPartition, Long> offsets) {

    /** How many records are left before these ends, where there are any. */
    public Map<TopicPartition, Long> shortOf(Map<TopicPartition, Long> ends) {
      Map<TopicPartition, Long> left = new HashMap<>(ends);
      left.replaceAll((partition, end) -> end - offsets.getOrDefault(partition, 0L));
      left.values().removeIf(records -> records <= MARKER);
      return left;
    }

    long lagBehind(Map<TopicPartition, Long> ends) {
      return shortOf(ends).values().stream().mapToLong(Long::longValue).sum();
    }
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
