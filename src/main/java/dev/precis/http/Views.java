package dev.precis.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.BadInputException;
import dev.precis.message.Conversation;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.session.Checkpoint;
import dev.precis.session.Context;
import dev.precis.session.Entry;
import dev.precis.session.Header;
import dev.precis.session.Rules;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The JSON that several routes share. */
final class Views {
  /** A page ends early once it holds this much. */
  static final int PAGE_BYTES = 8 << 20;

  private Views() {}

  /**
   * A context in a provider's format: the one asked for, or else the one that it came in.
   *
   * @param seqs whether to add {@code items}: each message as it is held, with its {@code seq}
   */
  static ObjectNode context(
      @Nullable Checkpoint checkpoint, List<Entry> entries, @Nullable Format format, boolean seqs) {
    Context context = Context.of(checkpoint, entries);
    ObjectNode view =
        messages(context.messages(), format).put("checkpoint_id", context.checkpointId());
    if (seqs) {
      ArrayNode items = view.putArray("items");
      Set<Long> pins =
          entries.stream().filter(Entry::pinned).map(Entry::seq).collect(Collectors.toSet());
      for (Context.Item item : context.items()) {
        Long seq = item.seq();
        items.add(item(seq, seq != null && pins.contains(seq), item.message()));
      }
    }
    return view;
  }

  /** {@code format}, {@code system} if there is one, and {@code messages}. */
  static ObjectNode messages(List<Message> messages, @Nullable Format asked) {
    Format format = asked != null ? asked : Conversation.formatOf(messages);
    try {
      Conversation conversation = Conversation.of(format, messages);
      ObjectNode view = Json.object().put("format", format.label());
      if (conversation.system() != null) {
        view.set("system", conversation.system());
      }
      ArrayNode list = view.putArray("messages");
      conversation.messages().forEach(message -> list.addPOJO(new Verbatim(message)));
      return view;
    } catch (BadInputException e) {
      throw new Problem(
          HttpStatus.UNPROCESSABLE_CONTENT, "cannot_convert", String.valueOf(e.getMessage()));
    }
  }

  /** One message as it is held, with its text for those who know neither provider's format. */
  static ObjectNode item(Entry entry) {
    return item(entry.seq(), entry.pinned(), entry.message());
  }

  private static ObjectNode item(@Nullable Long seq, boolean pinned, Message message) {
    return Json.object()
        .put("seq", seq)
        .put("pinned", pinned)
        .put("role", message.role().label())
        .put("format", message.format().label())
        .put("text", message.plain())
        .putPOJO("message", new Verbatim(message.json()));
  }

  /** A checkpoint's fields as its meta file has them, and its summary. */
  static ObjectNode checkpoint(Checkpoint checkpoint) {
    ObjectNode view = Json.MAPPER.valueToTree(checkpoint);
    return view.put(
        "summary", checkpoint.summary() == null ? null : checkpoint.summary().content());
  }

  /** A session in a line of the list. */
  static ObjectNode session(String id, Header header, Rules rules) {
    return Json.object()
        .put("id", id)
        .put("profile", header.profile())
        .put("messages", header.messages())
        .put("last_seq", header.lastSeq())
        .put("token_estimate", header.tokens(rules.policyOf(header.profile())))
        .put("tokens_saved", header.head().tokensSaved())
        .put("checkpoints", header.head().number())
        .put("checkpoint_id", header.head().id())
        .put("pending", header.jobId() != null);
  }
}
