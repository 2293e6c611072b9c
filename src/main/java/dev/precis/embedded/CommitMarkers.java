package dev.precis.embedded;

import java.lang.reflect.Field;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.metadata.KRaftMetadataCache;
import scala.Option;

/**
 * Keeps a lone broker's transaction coordinator from running while its partitions lose their
 * leader. Kafka 4.4 takes such a partition for deleted, and completes a commit without writing its
 * marker there, so that confirmed records are lost or hang for ever.
 */
final class CommitMarkers {
  /** Several times the broker's session, which is how long the wait should take at most. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private CommitMarkers() {}

  /**
   * After a kill, the broker counts as alive until its old session runs out. Started before that,
   * it would take up its unfinished commits, and be fenced in the middle of them.
   */
  static void beforeStart(KafkaRaftServer server, int node) {
    ControllerServer controller = (ControllerServer) part(server, "controller");
    controller.startup();
    KRaftMetadataCache known = controller.metadataCache();
    Instant limit = Instant.now().plus(PATIENCE);
    while (known.currentImage().isEmpty() || known.hasAliveBroker(node)) {
      if (Instant.now().isAfter(limit)) {
        throw new IllegalStateException("the broker's last session does not run out");
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  /**
   * Turning off {@code controlled.shutdown.enable} would do too, but makes every start wait as
   * after a kill.
   */
  static void beforeStop(KafkaRaftServer server) {
    ((BrokerServer) part(server, "broker")).transactionCoordinator().shutdown();
  }

  private static Object part(KafkaRaftServer server, String name) {
    try {
      Field field = KafkaRaftServer.class.getDeclaredField(name);
      field.setAccessible(true);
      return ((Option<?>) field.get(server)).get();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this version of Kafka keeps its " + name + " elsewhere", e);
    }
  }
}
