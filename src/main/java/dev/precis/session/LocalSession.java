package dev.precis.session;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A session whose rows are in memory, for work with no broker. It is for one thread. */
public final class LocalSession implements Rows {
  private final String id;
  private SessionMachine machine;
  private final Map<Long, Entry> entries = new HashMap<>();
  private final List<Checkpoint> checkpoints = new ArrayList<>();
  private final Map<Integer, byte[]> staged = new HashMap<>();
  private RecentIds recentIds = new RecentIds();
  private Header header;
  private @Nullable Job job;

  public LocalSession(String id, String incarnation, Rules rules) {
    this.id = id;
    this.machine = new SessionMachine(rules);
    this.header = Header.first(incarnation);
  }

  /** Applies an input at a time in epoch milliseconds, and gives what came of it. */
  public List<Effect> apply(Input input, long now) {
    Step step = machine.apply(id, header, recentIds, this, input, now);
    header = step.header();
    step.effects().forEach(this::store);
    return step.effects();
  }

  /** Goes on under other rules, as a service does that is started with other settings. */
  public void follow(Rules rules) {
    machine = new SessionMachine(rules);
  }

  /** A session in the same state, which goes its own way under these rules. */
  public LocalSession copy(Rules rules) {
    LocalSession copy = new LocalSession(id, header.incarnation(), rules);
    copy.entries.putAll(entries);
    copy.recentIds = recentIds.copy();
    copy.checkpoints.addAll(checkpoints);
    copy.staged.putAll(staged);
    copy.header = header;
    copy.job = job;
    return copy;
  }

  public Header header() {
    return header;
  }

  public Context context() {
    return Context.of(header, this);
  }

  /** The chain, oldest first. */
  public List<Checkpoint> checkpoints() {
    return List.copyOf(checkpoints);
  }

  public Optional<Job> pendingJob() {
    return Optional.ofNullable(job);
  }

  /** What the summarizer is given for the pending job. */
  public Fold fold() {
    return machine.fold(header, this);
  }

  /** Changes the rows, and leaves the header. */
  void store(Effect effect) {
    if (effect instanceof Effect.Accept accept) {
      entries.put(accept.entry().seq(), accept.entry());
    } else if (effect instanceof Effect.Remember remember) {
      recentIds.add(remember.id());
    } else if (effect instanceof Effect.Schedule schedule) {
      job = schedule.job();
    } else if (effect instanceof Effect.Land land) {
      checkpoints.add(land.checkpoint());
      land.folded().forEach(entries::remove);
      job = null;
    } else if (effect instanceof Effect.Stage stage) {
      staged.put(stage.row(), stage.bytes());
    } else if (effect instanceof Effect.Unstage) {
      staged.clear();
    } else if (effect instanceof Effect.Inherit inherit) {
      checkpoints.addAll(inherit.chain());
    } else if (effect instanceof Effect.Erase) {
      entries.clear();
      recentIds = new RecentIds();
      checkpoints.clear();
      job = null;
      header = Header.first(Digest.of(header.incarnation()).substring(0, 16));
    }
  }

  @Override
  public Entry entry(long seq) {
    return Objects.requireNonNull(entries.get(seq));
  }

  @Override
  public Checkpoint checkpoint(int number) {
    return checkpoints.get(number - 1);
  }

  @Override
  public Job job() {
    return Objects.requireNonNull(job);
  }

  @Override
  public byte[] staged(int row) {
    return staged.getOrDefault(row, new byte[0]);
  }
}
