package dev.precis.http;

import dev.precis.archive.Archive;
import dev.precis.archive.DamageException;
import dev.precis.archive.Layout;
import dev.precis.archive.Listing;
import dev.precis.archive.LogLine;
import dev.precis.archive.Owner;
import dev.precis.archive.SessionFolder;
import dev.precis.message.BadInputException;
import dev.precis.session.Checkpoint;
import dev.precis.session.Entry;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the snapshots of checkpoints that the store has, and so the archive must have or be about
 * to get. Each is checked against the store's digest. The work is to tell lag from damage.
 */
final class Snapshots {
  private static final Logger log = LoggerFactory.getLogger(Snapshots.class);
  private static final Duration LONGEST_LAG = Duration.ofSeconds(3);
  private static final long LOOK_AGAIN_MILLIS = 50;

  private final @Nullable Archive archive;
  private final Owner owner;
  private final Deadline deadline;
  private @Nullable SessionFolder folder;
  private int lastNumber;

  Snapshots(@Nullable Archive archive, Owner owner, Deadline deadline) {
    this.archive = archive;
    this.owner = owner;
    this.deadline = deadline;
  }

  /** The number of the checkpoint that was read last, or 0. */
  int lastNumber() {
    return lastNumber;
  }

  /** The wanted originals in a checkpoint's snapshot. The others are not parsed. */
  List<Entry> read(Checkpoint checkpoint, LongPredicate wanted) throws InterruptedException {
    if (archive == null || !checkpoint.policy().persist()) {
      throw new Problem(
          HttpStatus.CONFLICT,
          "not_persisted",
          "checkpoint "
              + checkpoint.number()
              + " folded messages that cannot be had back: "
              + (checkpoint.policy().persist()
                  ? "archive.url is not set"
                  : "the session's policy had persist off"));
    }
    lastNumber = checkpoint.number();
    Deadline patience = Deadline.in(LONGEST_LAG);
    try {
      while (true) {
        Optional<List<Entry>> entries = ifArrived(archive, checkpoint, wanted);
        if (entries.isPresent()) {
          return entries.get();
        }
        if (patience.passed() || deadline.passed()) {
          throw Problem.notNow(
              "archive_behind",
              "the archive does not have "
                  + Layout.folderOf(owner.sessionId())
                  + "/"
                  + Layout.snapshot(checkpoint.stem())
                  + " yet; if this lasts, see whether its sink is running");
        }
        Thread.sleep(LOOK_AGAIN_MILLIS);
      }
    } catch (BadInputException damage) {
      throw new Problem(
          HttpStatus.INTERNAL_SERVER_ERROR,
          "archive_damaged",
          "the archive is damaged: " + damage.getMessage());
    } catch (IOException | UncheckedIOException e) {
      log.warn("The archive cannot be read: {}", e.toString());
      throw Problem.notNow(
          "archive_unavailable", "the archive cannot be read; the service's log says why");
    }
  }

  private Optional<List<Entry>> ifArrived(Archive in, Checkpoint checkpoint, LongPredicate wanted)
      throws IOException {
    if (folder == null) {
      folder = in.folderOf(owner).map(name -> new SessionFolder(in, name, owner)).orElse(null);
    }
    SessionFolder files = folder;
    if (files == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(entries(files, checkpoint, wanted));
    } catch (DamageException absentOrOlder) {
      folder = null;
      // The file may have come between the two looks, so only a second failure is damage.
      return sinkHasPassed(files, checkpoint)
          ? Optional.of(entries(files, checkpoint, wanted))
          : Optional.empty();
    }
  }

  private static List<Entry> entries(
      SessionFolder files, Checkpoint checkpoint, LongPredicate wanted) throws IOException {
    String path = Layout.snapshot(checkpoint.stem());
    List<Entry> entries = new ArrayList<>();
    files.skimSnapshot(
        checkpoint,
        line -> {
          if (wanted.test(line.leadingSeq())
              && line.parsed() instanceof LogLine.Original original) {
            entries.add(files.entry(path, original));
          }
        });
    return entries;
  }

  /** The sink writes a session's files in order, so any later one shows that this is not lag. */
  private static boolean sinkHasPassed(SessionFolder files, Checkpoint checkpoint)
      throws IOException {
    Listing listing = files.list();
    List<Integer> reached = new ArrayList<>(List.of(listing.lastNumber()));
    if (listing.paths().contains(Layout.CURRENT)) {
      files.read(
          Layout.CURRENT,
          line -> {
            if (line instanceof LogLine.SummaryOf summary) {
              reached.add(Checkpoint.numberIn(summary.checkpointId()));
            }
          });
    }
    return Collections.max(reached) >= checkpoint.number();
  }
}
