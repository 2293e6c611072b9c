package dev.precis.audit;

import dev.precis.topology.KafkaSettings;
import dev.precis.topology.ServiceSettings;
import dev.precis.wire.SchemaUnavailableException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** A topic's committed records, up to where it ended when it was opened. It joins no group. */
final class ReplayTopic implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Long> ends;

  ReplayTopic(ServiceSettings settings, String topic) {
    Map<String, Object> properties = KafkaSettings.consumer(settings);
    properties.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
    consumer = new KafkaConsumer<>(properties);
    try {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      ends = consumer.endOffsets(partitions);
    } catch (RuntimeException failure) {
      consumer.close();
      throw failure;
    }
  }

  /** Decodes a record, and waits for the registry if it must. */
  static <T> T patiently(Supplier<T> decoding) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        return decoding.get();
      } catch (SchemaUnavailableException notYet) {
        if (System.nanoTime() > deadline) {
          throw new UncheckedIOException(new IOException(notYet.getMessage(), notYet));
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }

  boolean hasLostRecords() {
    return consumer.beginningOffsets(ends.keySet()).values().stream().anyMatch(start -> start > 0);
  }

  /** Reads from the start, one partition after another. */
  void read(Consumer<ConsumerRecord<byte[], byte[]>> visit) {
    read(Map.of(), visit);
  }

  /** Reads from these offsets, and from the start of any partition that has none. */
  void read(
      Map<TopicPartition, OffsetAndMetadata> from, Consumer<ConsumerRecord<byte[], byte[]>> visit) {
    ends.forEach(
        (partition, end) -> {
          consumer.assign(List.of(partition));
          OffsetAndMetadata first = from.get(partition);
          if (first == null) {
            consumer.seekToBeginning(List.of(partition));
          } else {
            consumer.seek(partition, first);
          }
          long deadline = System.nanoTime() + PATIENCE.toNanos();
          for (long at; (at = consumer.position(partition)) < end; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(20))) {
              if (record.offset() < end) {
                visit.accept(record);
              }
            }
            if (consumer.position(partition) > at) {
              deadline = System.nanoTime() + PATIENCE.toNanos();
            } else if (System.nanoTime() > deadline) {
              throw new TimeoutException("no record came from " + partition);
            }
          }
        });
  }

  @Override
  public void close() {
    consumer.close();
  }
}
