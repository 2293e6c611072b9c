package dev.precis.topology;

import dev.precis.session.Fold;
import dev.precis.session.Job;
import dev.precis.session.Plan;
import dev.precis.session.Policy;
import dev.precis.session.Result;
import dev.precis.session.SessionMachine;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Takes a task's job rows to the workers, and sees that each attempt's result comes back.
 *
 * <p>It only reads the stores, and only on the stream thread. Workers leave it news in two queues.
 */
final class AsyncSummarizing implements Ticking.Stage<Emission> {
  private static final int BYTES_A_TOKEN = 4;

  private final SessionMachine machine;
  private final Workers workers;
  private final Mailbox mailbox;
  private final TaskStores stores;
  private final int partition;
  private final Reminders reminders;
  private final Map<String, Long> pendingSince;
  private final Map<String, Ticket> tickets = new HashMap<>();
  private final Queue<Grant> grants = new ConcurrentLinkedQueue<>();
  private final Queue<Delivery> deliveries = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;

  /** The attempt that a session's job row calls for. */
  private static final class Ticket {
    final String sessionId;
    final String jobId;
    final int number;
    @Nullable Attempt attempt;

    Ticket(String sessionId, Job job) {
      this.sessionId = sessionId;
      this.jobId = job.id();
      this.number = job.attempt();
    }

    byte[] finished(Result result) {
      return ResultFormat.finished(jobId, number, result);
    }
  }

  private record Grant(Ticket ticket, Workers.Permit permit) {}

  private record Delivery(Ticket ticket, Result result) {}

  AsyncSummarizing(ProcessingContext context, Shared shared) {
    this.machine = shared.machine();
    this.workers = shared.workers();
    this.mailbox = shared.mailbox();
    this.stores = TaskStores.of(context);
    this.partition = context.taskId().partition();
    this.pendingSince = shared.metrics().pendingJobsOf(partition);
    this.reminders = new Reminders(shared, partition);
    Key.JOB.scan(stores.agenda(), (sessionId, row) -> follow(sessionId, RowFormat.job(row), null));
  }

  @Override
  public void process(Record<String, Emission> record) {
    Emission.JobChanged change = (Emission.JobChanged) record.value();
    follow(record.key(), change.job(), change.fold());
    launchGranted(
        ticket ->
            change.fold() != null && ticket.sessionId.equals(record.key())
                ? change.fold()
                : foldOf(ticket));
  }

  @Override
  public void tick(long now) {
    launchGranted(this::foldOf);
    for (Delivery sent = deliveries.poll(); sent != null; sent = deliveries.poll()) {
      Ticket ticket = sent.ticket();
      if (isCurrent(ticket)) {
        Result result = sent.result();
        reminders.sent(ticket.sessionId, now, () -> ticket.finished(result));
      }
    }
    reminders.sendDue(now);
  }

  /** Attempts that have begun go on: their results reach whoever owns the partition next. */
  @Override
  public void close() {
    closed = true;
    pendingSince.clear();
    releaseGranted();
    tickets.values().stream()
        .map(ticket -> ticket.attempt)
        .filter(Objects::nonNull)
        .forEach(Attempt::withdraw);
  }

  private void follow(String sessionId, @Nullable Job job, @Nullable Fold fold) {
    pendingSince.compute(sessionId, (id, since) -> job == null ? null : job.plan().triggeredAt());
    Ticket old = tickets.get(sessionId);
    if (old != null
        && job != null
        && !job.waiting()
        && old.jobId.equals(job.id())
        && old.number == job.attempt()) {
      return;
    }
    tickets.remove(sessionId);
    reminders.cancel(sessionId);
    if (old != null && old.attempt != null) {
      old.attempt.cancel();
    }
    if (job != null && job.waiting()) {
      reminders.set(sessionId, job.retryAt(), () -> ResultFormat.retry(job.id(), job.attempt()));
    } else if (job != null) {
      Ticket ticket = new Ticket(sessionId, job);
      tickets.put(sessionId, ticket);
      workers
          .attemptAt(job.id(), job.attempt())
          .ifPresentOrElse(
              attempt -> watch(ticket, attempt),
              () -> queue(ticket, job.plan(), fold == null ? policyOf(sessionId) : fold.policy()));
    }
  }

  private Policy policyOf(String sessionId) {
    return machine.policyOf(Objects.requireNonNull(stores.rowsOf(sessionId).header()));
  }

  private void queue(Ticket ticket, Plan plan, Policy policy) {
    workers.ask(
        policy.modelRole(),
        // The summary before has tokens and no row.
        Math.max(plan.taken().passedBytes(), plan.replacedTokens() * BYTES_A_TOKEN),
        permit -> {
          if (closed) {
            return false;
          }
          grants.add(new Grant(ticket, permit));
          return true;
        });
  }

  private void launchGranted(Function<Ticket, Fold> folds) {
    for (Grant grant = grants.peek(); grant != null; grant = grants.peek()) {
      Ticket ticket = grant.ticket();
      // The grant stays queued while rows are read, so that close releases it if a store fails.
      Fold fold = isCurrent(ticket) ? folds.apply(ticket) : null;
      grants.remove();
      if (fold == null) {
        grant.permit().release();
      } else {
        watch(
            ticket,
            grant
                .permit()
                .run(
                    ticket.jobId,
                    ticket.number,
                    fold,
                    result -> mailbox.send(partition, ticket.sessionId, ticket.finished(result))));
      }
    }
  }

  private Fold foldOf(Ticket ticket) {
    StoredRows rows = stores.rowsOf(ticket.sessionId);
    return machine.fold(Objects.requireNonNull(rows.header()), rows);
  }

  private void watch(Ticket ticket, Attempt attempt) {
    ticket.attempt = attempt;
    var unused =
        attempt.result().thenAccept(result -> deliveries.add(new Delivery(ticket, result)));
  }

  private boolean isCurrent(Ticket ticket) {
    return ticket.equals(tickets.get(ticket.sessionId));
  }

  private void releaseGranted() {
    // Grants are made under the workers' lock, so none can slip in after this.
    synchronized (workers) {
      for (Grant grant = grants.poll(); grant != null; grant = grants.poll()) {
        grant.permit().release();
      }
    }
  }
}
