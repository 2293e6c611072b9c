package dev.precis.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.audit.CheckpointName;
import dev.precis.message.BadInputException;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.session.Checkpoint;
import dev.precis.session.Context;
import dev.precis.session.Entry;
import dev.precis.session.Recipe;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** {@code GET .../checkpoints}, and one checkpoint with its message set. */
final class CheckpointRoutes {
  private static final int PAGE = 1_000;

  private final Backend backend;
  private final Reads reads;

  CheckpointRoutes(Backend backend, Reads reads) {
    this.backend = backend;
    this.reads = reads;
  }

  void list(Call call) throws InterruptedException {
    int limit = call.number("limit", 1, PAGE).orElse(PAGE);
    boolean summaries = call.flag("summaries").orElse(true);
    Originals session = Originals.open(backend, reads, call);
    int last = session.header().head().number();
    long next = PageCursor.of(call, session.owner()).map(PageCursor::next).orElse(1L);
    ObjectNode page = Json.object();
    ArrayNode checkpoints = page.putArray("checkpoints");
    for (long bytes = 0;
        next <= last && checkpoints.size() < limit && bytes < Views.PAGE_BYTES;
        next++) {
      ObjectNode view = Views.checkpoint(session.checkpoint((int) next));
      Json checkpoint = Json.of(summaries ? view : view.without("summary"));
      checkpoints.addPOJO(new Verbatim(checkpoint));
      bytes += checkpoint.size();
    }
    call.answerPage(page, next > last ? null : new PageCursor(next, null).textFor(session.owner()));
  }

  void one(Call call) throws InterruptedException {
    Format format = call.format().orElse(null);
    boolean seqs = call.flag("seqs").orElse(false);
    boolean withFolded = call.flag("folded").orElse(false);
    Originals session = Originals.open(backend, reads, call);
    Checkpoint checkpoint = named(call.http().pathParam("checkpoint"), session);
    long through = checkpoint.range().throughSeq();
    NavigableSet<Long> shown = seqsOf(checkpoint.recipe(), through);
    NavigableSet<Long> wanted = shown;
    if (withFolded) {
      int parent = checkpoint.number() - 1;
      wanted = seqsOf(Context.recipeOf(parent == 0 ? null : session.checkpoint(parent)), through);
    }

    List<Entry> entries = new ArrayList<>();
    ArrayNode folded = Json.array();
    for (long seq : wanted) {
      Entry entry = session.get(seq);
      if (shown.contains(seq)) {
        entries.add(entry);
      } else {
        folded.add(Views.item(entry));
      }
    }
    ObjectNode answer =
        Views.checkpoint(checkpoint).setAll(Views.context(checkpoint, entries, format, seqs));
    call.answer(withFolded ? answer.set("folded", folded) : answer);
  }

  private static Checkpoint named(String name, Originals session) {
    CheckpointName wanted = new CheckpointName(name);
    int number = wanted.number();
    int count = session.header().head().number();
    if (number >= 1 && number <= count) {
      Checkpoint found = session.checkpoint(number);
      if (wanted.names(found)) {
        return found;
      }
    }
    throw new Problem(
        HttpStatus.NOT_FOUND,
        "unknown_checkpoint",
        "there is no checkpoint "
            + BadInputException.quote(name)
            + " among the session's "
            + count);
  }

  private static NavigableSet<Long> seqsOf(Recipe recipe, long through) {
    NavigableSet<Long> seqs = new TreeSet<>(recipe.kept());
    LongStream.rangeClosed(recipe.tailFrom(), through).forEach(seqs::add);
    return seqs;
  }
}
