package dev.precis.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.session.Checkpoint;
import dev.precis.session.Context;
import dev.precis.session.Entry;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import dev.precis.session.Header;
import dev.precis.session.Notice;
import dev.precis.session.Result;
import dev.precis.session.Rows;
import dev.precis.topology.AwaitedOutcome;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code GET .../context}, {@code POST .../compact} and {@code DELETE} of a session. */
final class ContextRoutes {
  /** An outcome is told just after the position of its commit. */
  private static final Duration OUTCOME_AFTER_COMMIT = Duration.ofMillis(50);

  private final Backend backend;
  private final EventWriter writer;
  private final Reads reads;

  ContextRoutes(Backend backend, EventWriter writer, Reads reads) {
    this.backend = backend;
    this.writer = writer;
    this.reads = reads;
  }

  /**
   * @param entries null if the context is over the caller's limit, and so was not read
   * @param failure then, why the pending job's last attempt failed
   */
  private record Sized(
      @Nullable Checkpoint last,
      @Nullable List<Entry> entries,
      long tokens,
      Result.@Nullable Failed failure) {}

  void context(Call call) throws InterruptedException {
    Format format = call.format().orElse(null);
    boolean seqs = call.flag("seqs").orElse(false);
    Deadline deadline = call.deadline();
    int limit = call.number("max_tokens", 1, Integer.MAX_VALUE).orElse(Integer.MAX_VALUE);
    Optional<Notice.Outcome> last = Optional.empty();
    for (boolean asked = false; ; asked = true) {
      call.room().forContext(reads.read(call, (header, rows) -> header.live()), deadline);
      Sized sized = reads.read(call, (header, rows) -> sized(header, rows, limit));
      if (sized.entries() != null) {
        call.answerWithinRoom(
            Views.context(sized.last(), sized.entries(), format, seqs)
                .put("token_estimate", sized.tokens()));
        return;
      }
      call.room().dropAnswer();
      if (asked && (deadline.passed() || last.filter(ContextRoutes::mayHaveHelped).isEmpty())) {
        throw whyNot(
            "the context has " + sized.tokens() + " tokens, over max_tokens of " + limit,
            last.orElse(null),
            sized.failure());
      }
      last = fit(call.sessionId(), limit, deadline);
    }
  }

  void compact(Call call) throws InterruptedException {
    JsonNode body = call.json();
    if (!body.isMissingNode() && !body.isObject()) {
      throw Problem.badRequest("the body must be an object with force or focus, or empty");
    }
    boolean force =
        call.flag("force")
            .orElse(
                MessageBatch.field(body, "force", "true or false", JsonNode::isBoolean)
                    .asBoolean(true));
    String focus =
        call.text("focus")
            .orElse(MessageBatch.field(body, "focus", "a string", JsonNode::isTextual).textValue());
    Event.Compact event = new Event.Compact(force, focus, null);
    Deadline deadline = call.deadline();
    reads.read(call, (header, rows) -> header);

    ObjectNode answer = Json.object();
    Notice.Outcome outcome;
    try (AwaitedOutcome awaited = backend.sessions().expectOutcome(call.sessionId())) {
      Position position = writer.write(call.sessionId(), new Envelope(awaited.requestId(), event));
      answer.put("request_id", awaited.requestId()).put("position", position.toString());
      outcome = awaited.await(deadline.left()).orElse(null);
    }
    if (outcome == null) {
      call.answer(HttpStatus.ACCEPTED, answer.put("kind", "pending"));
      return;
    }
    answer
        .put("kind", outcome.kind().label())
        .put("reason", outcome.reason())
        .put("detail", outcome.detail());
    call.answer(
        answer.put(
            "checkpoint_id",
            outcome.kind() == Notice.Outcome.Kind.COMPACTED ? outcome.jobId() : null));
  }

  void delete(Call call) throws InterruptedException {
    reads.read(call, (header, rows) -> header);
    Position position = writer.write(call.sessionId(), new Envelope(new Event.Delete()));
    reads.await(position, call.deadline());
    call.answer(Json.object().put("position", position.toString()));
  }

  private Sized sized(Header header, Rows rows, int limit) {
    long tokens = header.tokens(backend.settings().rules().policyOf(header.profile()));
    if (tokens > limit) {
      return new Sized(null, null, tokens, header.jobId() == null ? null : rows.job().failure());
    }
    Checkpoint last = rows.lastCheckpoint(header);
    return new Sized(last, rows.entries(Context.recipeOf(last), header.lastSeq()), tokens, null);
  }

  /** However short the wait, the session gets to say what it can with no model. */
  private Optional<Notice.Outcome> fit(String sessionId, int limit, Deadline deadline)
      throws InterruptedException {
    try (AwaitedOutcome awaited = backend.sessions().expectOutcome(sessionId)) {
      Event.Compact event = new Event.Compact(false, null, limit);
      reads.await(writer.write(sessionId, new Envelope(awaited.requestId(), event)), deadline);
      return awaited.await(deadline.leftOr(OUTCOME_AFTER_COMMIT));
    }
  }

  private static boolean mayHaveHelped(Notice.Outcome outcome) {
    return outcome.kind() == Notice.Outcome.Kind.COMPACTED
        || outcome.reason().equals("below_threshold");
  }

  private static Problem whyNot(
      String over, Notice.@Nullable Outcome outcome, Result.@Nullable Failed failure) {
    if (outcome != null && outcome.reason().equals("nothing_to_fold")) {
      return new Problem(
          HttpStatus.UNPROCESSABLE_CONTENT,
          "does_not_fit",
          over
              + ", and the rest must stay: the instructions, the pins, the current request, calls that await results, the protected recent messages and a short summary");
    }
    return failure == null
        ? Problem.notNow("compacting", over + ", and its compaction has not ended yet")
        : Problem.notNow(
            "compaction_failed",
            over
                + ", and its compaction failed ("
                + failure.cause().label()
                + "): "
                + failure.detail());
  }
}
