package dev.precis.topology;

import dev.precis.session.Effect;
import dev.precis.session.Header;
import dev.precis.session.Input;
import dev.precis.session.Notice;
import dev.precis.session.SessionMachine;
import dev.precis.session.Step;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the state machine over the stores: one input, its rows written, its outputs forwarded. */
final class SessionTracking implements Ticking.Stage<Signal> {
  private static final Logger log = LoggerFactory.getLogger(SessionTracking.class);
  private static final int TICKS_A_FLUSH_WHEN_BEHIND = 5;

  private final ProcessorContext<String, Emission> context;
  private final SessionMachine machine;
  private final Outputs outputs;
  private final TopicLayout layout;
  private final long flushMillis;
  private final Metrics metrics;
  private final TaskStores stores;
  private final Trails.OfTask trails;
  private final Reminders flushes;
  private final Positions.Partition position;
  private long ticksBehind;

  SessionTracking(ProcessorContext<String, Emission> context, Shared shared) {
    this.context = context;
    this.machine = shared.machine();
    this.outputs = shared.outputs();
    this.layout = shared.layout();
    this.flushMillis = shared.flushInterval().toMillis();
    this.metrics = shared.metrics();
    this.position = shared.positions().of(context.taskId().partition());
    this.stores = TaskStores.of(context);
    this.trails = shared.trails().over(stores.sessions());
    this.flushes = new Reminders(shared, context.taskId().partition());
    Key.FLUSH.scan(
        stores.agenda(),
        (id, row) -> flushes.set(id, new Packed.Reader(row).number(), ResultFormat::flush));
  }

  @Override
  public void process(Record<String, Signal> record) {
    // Outputs carry the wall clock: with an input's old time, retention could delete them at once.
    long now = context.currentSystemTimeMs();
    List<Emission> emissions = new ArrayList<>();
    if (record.value() instanceof Signal.Command command) {
      if (command.record() != null) {
        metrics.eventRead();
      }
      apply(record.key(), command, now, emissions);
    } else if (record.value() instanceof Signal.Refused refused) {
      outputs.addDeadLetter(refused.record(), refused.reason(), emissions);
      metrics.refused();
    } else if (record.value() instanceof Signal.Reached reached) {
      position.reached(reached.offset());
    }
    for (Emission emission : emissions) {
      context.forward(new Record<>(record.key(), emission, now));
    }
  }

  @Override
  public void tick(long now) {
    // A flush costs as much as several events, and the backlog will soon outdate most of them.
    if (!position.isCatchingUp()) {
      flushes.sendDue(now);
    } else if (++ticksBehind % TICKS_A_FLUSH_WHEN_BEHIND == 0) {
      flushes.sendDue(now, 1);
    }
  }

  /** Streams also commits the stores of a task that it abandons, and that must wake nobody. */
  @Override
  public void close() {
    position.restart();
    trails.forgetAll();
  }

  private void apply(String id, Signal.Command command, long now, List<Emission> emissions) {
    Trail trail = trails.of(id);
    Header header = trail.header();
    if (header == null) {
      // Only an event can begin a session, so no other input's incarnation is ever seen.
      header =
          Header.first(
              command.input() instanceof Input.Arrived arrived
                  ? layout.incarnation(arrived.origin())
                  : "");
    }
    Step step;
    try {
      step = machine.apply(id, header, trail.ids(), stores.rowsOf(id), command.input(), now);
      outputs.add(id, step, command.record(), now, emissions);
    } catch (KafkaException storeFailure) {
      throw storeFailure;
    } catch (RuntimeException fault) {
      // Nothing has been written yet, so one session's fault need not stop all the others.
      log.error(
          "An input could not be applied on partition {}",
          context.taskId().partition(),
          Trace.of(fault));
      emissions.clear();
      if (command.record() != null) {
        outputs.addDeadLetter(
            command.record(), "internal error: " + fault.getClass().getName(), emissions);
        metrics.refused();
      }
      return;
    }
    if (trail.extend(header, step.header(), step.effects(), stores.sessions())) {
      trails.reweigh(id, trail);
    }
    stores.write(id, step, now + flushMillis);
    for (Effect effect : step.effects()) {
      metrics.count(effect);
      if (effect instanceof Effect.FlushLater) {
        flushes.set(id, now + flushMillis, ResultFormat::flush);
      } else if (effect instanceof Effect.ArchiveCurrent || effect instanceof Effect.Unstage) {
        flushes.cancel(id);
      } else if (effect instanceof Effect.Erase) {
        flushes.cancel(id);
        trails.forget(id);
      } else if (effect instanceof Effect.Tell tell
          && tell.notice() instanceof Notice.Outcome outcome) {
        position.told(outcome);
      }
    }
  }
}
