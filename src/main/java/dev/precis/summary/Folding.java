package dev.precis.summary;

import dev.precis.session.Author;
import dev.precis.session.Result;
import dev.precis.session.Result.Cause;
import dev.precis.summary.Chunks.Chunk;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One model's attempt at a fold. Each request holds the summary so far and the next chunk, and its
 * checked reply becomes the summary so far.
 */
final class Folding {
  /** For a chat template's own tokens and the note that a repair adds. */
  private static final int MARGIN = 128;

  private static final int LEAST_CHUNK = 128;
  private static final int LEAST_SHRUNK_WINDOW = 2_048;

  private final Model model;
  private final Assignment assignment;
  private final Chunks chunks;
  private final long frame;
  private String soFar;
  private long window;
  private long largestChunk = Integer.MAX_VALUE;
  private long inputTokens;
  private long outputTokens;

  Folding(Model model, Assignment assignment) {
    this.model = model;
    this.assignment = assignment;
    this.chunks = new Chunks(assignment.passages());
    this.frame = Prompt.of(assignment, " ", List.of(), Integer.MAX_VALUE).mostTokens();
    this.soFar = assignment.previous();
    this.window = model.settings().contextWindow();
  }

  Result.Written run() throws Failure, InterruptedException {
    boolean written = false;
    while (!written || !chunks.isEmpty()) {
      Chunk chunk = nextChunk();
      Prompt prompt = Prompt.of(assignment, soFar, chunk.pieces(), targetTokens());
      try {
        soFar = summarize(prompt, chunk);
        chunks.shown(chunk);
        written = true;
      } catch (Overflow overflow) {
        shrink(overflow, prompt, chunk);
      }
    }
    return assignment.written(soFar, new Author(model.name(), inputTokens, outputTokens));
  }

  private Chunk nextChunk() throws Failure {
    long summary = tokens(soFar);
    if (summary > roomForSummary()) {
      chunks.putFirst(new Passage(Passage.Source.EARLIER_SUMMARY, soFar));
      soFar = "";
      summary = 0;
    }
    long room = room() - summary;
    Chunk chunk = chunks.peek(Math.min(room, largestChunk));
    if (room < LEAST_CHUNK || (chunk.pieces().isEmpty() && !chunks.isEmpty())) {
      // A long focus is this job's own fault, and a shrunken window may be this text's.
      boolean settings = window == model.settings().contextWindow() && assignment.focus().isEmpty();
      throw new Failure(
          settings ? Cause.MISCONFIGURED : Cause.INPUT_TRUNCATED,
          "the prompt leaves no room for messages in a window of "
              + window
              + " tokens; shorten it, or use a larger context_window");
    }
    return chunk;
  }

  /** What the summary so far and a chunk can share. */
  private long room() {
    return window - reservedForReply() - frame - MARGIN;
  }

  private long reservedForReply() {
    return Math.min(model.settings().maxTokens(), window / 4);
  }

  /** The most that a summary may take and still have a chunk beside it. */
  private long roomForSummary() {
    return Math.max(room() * 3 / 5, 0);
  }

  private static long tokens(String summary) {
    return Tokens.atMost(Prompt.inert(summary));
  }

  private long targetTokens() {
    return Math.min(assignment.targetTokens(), Math.min(reservedForReply() * 3 / 4, room() / 3));
  }

  /** Asks, and once more if the reply has a fault or is over budget. */
  private String summarize(Prompt prompt, Chunk chunk)
      throws Failure, Overflow, InterruptedException {
    boolean last = chunks.endsWith(chunk);
    String sound = null;
    Failure fault = null;
    for (int asked = 0; asked < 2; asked++) {
      Prompt request = asked == 0 ? prompt : prompt.repairing(advice(fault));
      Reply reply;
      try {
        reply = ask(request);
      } catch (Failure failure) {
        if (sound == null) {
          throw failure;
        }
        break;
      }
      String text = Reading.summaryIn(reply.text());
      String clean = assignment.redaction().of(text);
      Optional<Failure> found = Checks.fault(reply, clean, assignment, prompt, chunk.text());
      fault = found.orElse(null);
      if (found.isEmpty()) {
        sound = clean;
        if (fits(clean, last)) {
          return clean;
        }
      }
    }
    String trimmed = sound == null ? "" : Trim.sections(sound, text -> fitsTrimmed(text, last));
    if (trimmed.isEmpty()) {
      throw fault != null
          ? fault
          : new Failure(Cause.SUMMARY_TOO_LONG, "no summary fits; raise summary_tokens");
    }
    return trimmed;
  }

  private boolean fits(String text, boolean last) {
    return assignment.policy().tokens(text) <= assignment.mostTokens()
        && (last || tokens(text) <= roomForSummary());
  }

  /** A text that must be cut anyway is cut far enough to leave the ledger its share. */
  private boolean fitsTrimmed(String text, boolean last) {
    return fits(text, last) && assignment.policy().tokens(text) <= assignment.targetTokens();
  }

  private static String advice(@Nullable Failure fault) {
    return switch (fault == null ? Cause.SUMMARY_TOO_LONG : fault.reason()) {
      case SUMMARY_TOO_LONG -> "it was too long, so use half as many words";
      case UNFINISHED_SUMMARY -> "it was cut off, so think less and use half as many words";
      case EMPTY_SUMMARY -> "it held no summary";
      default -> "it was not a summary in the form asked for";
    };
  }

  private Reply ask(Prompt prompt) throws Failure, Overflow, InterruptedException {
    Reply reply = model.ask(prompt, outputLimit(prompt));
    inputTokens += reply.inputTokens();
    outputTokens += reply.outputTokens();
    if (reply.ending() == Reply.Ending.WINDOW_FULL) {
      throw new Overflow("the reply ran into the end of the model's window", 0);
    }
    if (reply.missedSomeOf(prompt)) {
      throw new Overflow(
          "the server read only " + reply.tokensRead() + " tokens of a longer request",
          reply.tokensRead());
    }
    return reply;
  }

  /** All of {@code max_tokens} if that much was reserved, or else what the prompt leaves of it. */
  private int outputLimit(Prompt prompt) {
    int most = model.settings().maxTokens();
    return reservedForReply() == most
        ? most
        : (int) Math.min(most, window - prompt.mostTokens() - MARGIN / 4);
  }

  private void shrink(Overflow overflow, Prompt prompt, Chunk chunk) throws Failure {
    long guess = (prompt.mostTokens() + reservedForReply()) * 2 / 3;
    long smaller = Math.max(overflow.window() > 0 ? overflow.window() : guess, LEAST_SHRUNK_WINDOW);
    long sent = Tokens.atMost(chunk.text());
    if (sent <= LEAST_CHUNK && smaller >= window) {
      throw new Failure(
          Cause.INPUT_TRUNCATED,
          overflow.getMessage()
              + ", even with the smallest chunk; set context_window to what the server allows");
    }
    largestChunk = Math.max(sent / 2, LEAST_CHUNK);
    window = Math.min(window, smaller);
  }
}
