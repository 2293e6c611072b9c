package dev.precis.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.precis.message.BadInputException;
import dev.precis.session.Event;
import dev.precis.topology.Cluster;
import dev.precis.topology.KafkaSettings;
import dev.precis.topology.ServiceSettings;
import dev.precis.wire.Wire;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Finds each {@code session.delete} that is on the input topic and that no service has taken. */
final class PendingDeletions {
  private PendingDeletions() {}

  /** The ids of their sessions. */
  static Set<String> in(ServiceSettings settings, Wire wire) {
    String group = KafkaSettings.applicationId(settings);
    Map<TopicPartition, OffsetAndMetadata> taken =
        Cluster.ask(settings, admin -> Cluster.committed(admin, group));
    Set<String> ids = new HashSet<>();
    try (ReplayTopic input = new ReplayTopic(settings, settings.topics().events())) {
      input.read(
          taken,
          record -> {
            if (record.key() != null && deletes(record, wire)) {
              ids.add(new String(record.key(), UTF_8));
            }
          });
    }
    return ids;
  }

  private static boolean deletes(ConsumerRecord<byte[], byte[]> record, Wire wire) {
    try {
      return ReplayTopic.patiently(() -> wire.readEvent(record.value())).event()
          instanceof Event.Delete;
    } catch (BadInputException deadLetter) {
      return false;
    }
  }
}
