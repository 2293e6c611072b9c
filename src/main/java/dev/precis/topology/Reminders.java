package dev.precis.topology;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Records that a task sends to itself when they are due, at most one a session, and sends again
 * until they are cancelled. They are rebuilt from the stores whenever the task starts.
 */
final class Reminders {
  /** How long a record may take to come round before it is taken to be lost. */
  static final long RESEND_MILLIS = 10_000;

  /** Behind a backlog, a record that is late is seldom lost, and a copy makes the others later. */
  static final long RESEND_BEHIND_MILLIS = 60_000;

  /** Keeps a punctuation short when many fall due together. */
  private static final int MOST_AT_ONCE = 500;

  /** Most are cancelled before they are due, so the value is written only when it is sent. */
  private record Reminder(String sessionId, long dueAt, Supplier<byte[]> value) {}

  private final Mailbox mailbox;
  private final int partition;
  private final Positions.Partition position;
  private final Map<String, Reminder> bySession = new HashMap<>();
  private final NavigableSet<Reminder> byTime =
      new TreeSet<>(Comparator.comparingLong(Reminder::dueAt).thenComparing(Reminder::sessionId));

  Reminders(Shared shared, int partition) {
    this.mailbox = shared.mailbox();
    this.position = shared.positions().of(partition);
    this.partition = partition;
  }

  void set(String sessionId, long dueAt, Supplier<byte[]> value) {
    cancel(sessionId);
    Reminder reminder = new Reminder(sessionId, dueAt, value);
    bySession.put(sessionId, reminder);
    byTime.add(reminder);
  }

  /** Notes a record that has just been sent, to send it again if it has no effect. */
  void sent(String sessionId, long now, Supplier<byte[]> value) {
    set(sessionId, now + (position.isCatchingUp() ? RESEND_BEHIND_MILLIS : RESEND_MILLIS), value);
  }

  void cancel(String sessionId) {
    Reminder old = bySession.remove(sessionId);
    if (old != null) {
      byTime.remove(old);
    }
  }

  void sendDue(long now) {
    sendDue(now, MOST_AT_ONCE);
  }

  void sendDue(long now, int most) {
    for (int sent = 0; sent < most && !byTime.isEmpty() && byTime.first().dueAt() <= now; sent++) {
      Reminder due = byTime.first();
      mailbox.send(partition, due.sessionId(), due.value().get());
      sent(due.sessionId(), now, due.value());
    }
  }
}
